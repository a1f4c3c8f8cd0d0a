"""Explanations and the next question: data, never printing."""
