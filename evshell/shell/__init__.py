"""The interactive shell: one table of commands that drive a consultation, and two consoles."""
