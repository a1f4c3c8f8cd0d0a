"""The report of one consultation: as a document, as JSON, and in plain words."""
