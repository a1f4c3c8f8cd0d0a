"""A progress bar on standard error, which appears only when work runs long on a terminal."""

import os
import sys
import time
from typing import Self

from evshell.render.terminal import Screen, folded
from evshell.words import printable

_PATIENCE, _REDRAW = 0.5, 0.1  # seconds
_LENGTH = 20
_ERASE_LINE = "\r\x1b[K"


class ProgressBar:
    """`with ProgressBar() as progress:` gives a callable `progress(what, fraction_done)`."""

    def __init__(self) -> None:
        self._shown = False
        self.__enter__()

    def __enter__(self) -> Self:
        self._began = time.monotonic()
        self._due = self._began + _PATIENCE
        return self

    def __call__(self, what: str, done: float) -> None:
        now = time.monotonic()
        if now < self._due or not sys.stderr.isatty() or os.environ.get("TERM") == "dumb":
            return
        self._due, self._shown = now + _REDRAW, True
        bar = f"[{'#' * round(done * _LENGTH):<{_LENGTH}}] {done:4.0%}"
        if done > 0:
            minutes, seconds = divmod(round((now - self._began) * (1 - done) / done), 60)
            bar += f" {minutes}:{seconds:02} left"
        label = folded(printable(what), Screen.detect().width - len(bar) - 2)[0]
        print(f"{_ERASE_LINE}{label} {bar}", end="", file=sys.stderr, flush=True)

    def __exit__(self, *exception: object) -> None:
        if self._shown:
            print(_ERASE_LINE, end="", file=sys.stderr, flush=True)
            self._shown = False
