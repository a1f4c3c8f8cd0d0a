"""An evaluation, as a document and as JSON."""
