"""What Python users call: loading a knowledge base, and reading its results."""
