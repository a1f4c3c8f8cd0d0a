"""A progress bar on standard error, which appears only when work runs long on a terminal."""

import sys
import time
from typing import TYPE_CHECKING, Self

from evshell.render.terminal import printable

if TYPE_CHECKING:
    from rich.progress import Progress

_PATIENCE = 0.5  # seconds


class ProgressBar:
    """`with ProgressBar() as progress:` gives a callable `progress(what, fraction_done)`."""

    def __init__(self) -> None:
        self._began = time.monotonic()
        self._display: Progress | None = None

    def __call__(self, what: str, done: float) -> None:
        if self._display is None:
            if time.monotonic() - self._began < _PATIENCE or not sys.stderr.isatty():
                return
            self._display = _display()
            self._display.start()
        self._display.update(self._display.task_ids[0], description=printable(what), completed=done)

    def __enter__(self) -> Self:
        self._began = time.monotonic()
        return self

    def __exit__(self, *exception: object) -> None:
        if self._display is not None:
            self._display.stop()
            self._display = None


def _display() -> "Progress":
    from rich import progress
    from rich.console import Console

    display = progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeRemainingColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
    )
    display.add_task("", total=1.0)
    return display
