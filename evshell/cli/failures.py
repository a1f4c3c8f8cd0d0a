"""The one place where a failure becomes a message and an exit status."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from evshell.errors import Error, LimitError
from evshell.render.messages import error_text
from evshell.render.terminal import show

# As a shell reports SIGINT and SIGPIPE.
INTERRUPTED = 130
PIPE_CLOSED = 141


def complain(error: Error) -> int:
    """Print an error, and give the status that it earns."""
    with suppress(OSError):
        show(error_text(error), err=True)
    return error.exit_status


@contextmanager
def failures_reported() -> Iterator[None]:
    try:
        yield
    except Error as error:
        sys.exit(complain(error))
    except KeyboardInterrupt:
        show("Interrupted.", err=True)
        sys.exit(INTERRUPTED)
    except MemoryError:
        sys.exit(complain(LimitError("this needs more memory than the machine will give")))
    except BrokenPipeError:
        _abandon_output()
        sys.exit(PIPE_CLOSED)
    except OSError as error:
        _abandon_output()
        place = f"{error.filename}: " if error.filename else ""
        sys.exit(complain(Error(f"{place}{error.strerror or error}")))


def _abandon_output() -> None:
    """Python flushes standard output on exit, and would report the same failure again."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
