"""Every error that a user can cause, with the exit status that it earns."""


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
