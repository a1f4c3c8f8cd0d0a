"""Names that the manual of 0.1.0 gave. New programs use `evshell.render`."""
