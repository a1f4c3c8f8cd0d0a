"""Where lines come from and text goes. This one serves a pipe; terminal.py adds the editing."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from evshell.language.variables import Variable
from evshell.render.terminal import Screen, printable, show

if TYPE_CHECKING:
    from evshell.shell.loop import Shell


class Console:
    interactive = False

    def __init__(self, lines: Iterable[str] = ()) -> None:
        self._lines = iter(lines)
        self.line_number = 0

    @property
    def screen(self) -> Screen:
        return Screen.detect()

    def read(self, shell: "Shell", prompt: str, asking: Variable | None = None) -> str:
        """A command, or the answer to a question. Raises EOFError when there are no more."""
        for line in self._lines:
            self.line_number += 1
            line = line.rstrip("\r\n").removeprefix("\ufeff")
            if asking and line.lstrip().startswith("#"):
                continue
            if asking:  # so that the questions read as a dialogue
                self.say(printable(prompt + line))
            return line
        raise EOFError

    def say(self, text: str) -> None:
        show(text)

    def warn(self, text: str) -> None:
        show(text, err=True)
