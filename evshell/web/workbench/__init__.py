"""The editor, its live figures and the lessons, in a browser."""
