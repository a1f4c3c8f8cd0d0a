"""Every error that a user can cause, with the exit status that it earns."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_AT_COMMAND_LINE = ContextVar("at_command_line", default=False)


class Error(Exception):
    """Bad input or usage."""

    exit_status = 2


class TotalConflict(Error):
    """No world survives. `clash` names sources and answers of which none can be dropped."""

    exit_status = 3

    def __init__(self, message: str, clash: tuple[str, ...] = ()) -> None:
        super().__init__(message)
        self.clash = clash


class LimitError(Error):
    """The input is past a stated limit of size, nesting or work."""

    exit_status = 4


def option(command_line: str, python: str) -> str:
    """An option as the caller writes it, for a message: `option("--for", "queries=")`."""
    return command_line if _AT_COMMAND_LINE.get() else python


@contextmanager
def command_line_words() -> Iterator[None]:
    """Within it, and in this thread alone, messages name options as the command line does."""
    token = _AT_COMMAND_LINE.set(True)
    try:
        yield
    finally:
        _AT_COMMAND_LINE.reset(token)
