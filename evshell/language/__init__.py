"""The rule language: text to a checked rule base, and back."""
