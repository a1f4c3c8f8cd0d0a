"""An explanation as a document, under the name that the manual of 0.1.0 gave."""

from evshell.render.explanations import explanation_document

__all__ = ["explanation_document"]
