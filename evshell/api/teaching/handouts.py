"""Writing a handout, for front ends, which may not reach into `io`."""

from evshell.io.files import write_text

__all__ = ["write_text"]
