"""Where lines come from and text goes. This one serves a pipe; terminal.py adds the editing."""

import textwrap
from collections.abc import Callable, Collection, Iterable
from typing import NamedTuple

from evshell.render.document import Block, Listing
from evshell.render.terminal import Screen, show
from evshell.render.text import document_text
from evshell.words import printable


class Suggestion(NamedTuple):
    text: str
    replaces: int  # characters before the cursor
    about: str = ""


class Prompt(NamedTuple):
    """All that a console needs in order to read one line."""

    text: str
    is_question: bool
    status: str  # the line under it
    commands: Collection[str]  # the names to show in bold
    complete: Callable[[str], list[Suggestion]]
    draft: str = ""  # text to start from


class Console:
    interactive = False

    def __init__(self, lines: Iterable[str] = ()) -> None:
        self._lines = iter(lines)
        self.line_number = 0

    @property
    def screen(self) -> Screen:
        return Screen.detect()

    def read(self, prompt: Prompt) -> str:
        """A command, or the answer to a question. Raises EOFError when there are no more."""
        for line in self._lines:
            self.line_number += 1
            line = line.rstrip("\r\n").removeprefix("\ufeff")
            if prompt.is_question and line.lstrip().startswith("#"):
                continue
            if prompt.is_question:  # so that the questions read as a dialogue
                self.echo(prompt, line)
            return line
        raise EOFError

    def echo(self, prompt: Prompt, line: str) -> None:
        """Show a line that nobody saw typed."""
        self.say(printable(prompt.text + line))

    def show(self, *blocks: Block) -> None:
        match blocks:
            case [Listing(text, indent, rules=True)]:
                from evshell.render.lexer import highlighted

                self.say(highlighted(textwrap.indent(text, " " * indent), self.screen))
            case _:
                self.say(document_text(blocks, self.screen))

    def say(self, text: str) -> None:
        show(text)

    def warn(self, text: str) -> None:
        show(text, err=True)
