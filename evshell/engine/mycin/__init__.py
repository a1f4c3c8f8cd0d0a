"""The certainty-factor mode."""
