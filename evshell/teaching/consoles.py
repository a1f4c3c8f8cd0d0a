"""Consoles for lessons: one that keeps what is shown, and one that keeps what is typed."""

import textwrap
from collections import deque
from collections.abc import Iterable

import click

from evshell.render.document import Block, Listing, Paragraph
from evshell.render.terminal import Screen
from evshell.shell.console import Console, Prompt
from evshell.shell.registry import command_word

# These reach outside the lesson, so they are never played again.
_NOT_KEPT = ("save", "quit", "lesson", "restart")


class Transcript(Console):
    """Keeps blocks, in place of printing them."""

    def __init__(self) -> None:
        super().__init__()
        self._blocks: list[Block] = []

    @property
    def screen(self) -> Screen:
        return Screen()

    def take(self) -> list[Block]:
        """What has been shown since the last time."""
        blocks, self._blocks = self._blocks, []
        return blocks

    def show(self, *blocks: Block) -> None:
        self._blocks += blocks

    def say(self, text: str) -> None:
        if plain := textwrap.dedent(click.unstyle(text)).strip("\n"):
            self.show(Listing(plain, 0))

    def warn(self, text: str) -> None:
        """Lines that point at a mistake must keep their spaces."""
        plain = click.unstyle(text)
        self.show(Listing(plain, 0) if "^" in plain else Paragraph(plain, "warning"))


class Recorder(Console):
    """Stands before another console. It keeps the lines read, and can first give earlier ones."""

    def __init__(self, console: Console) -> None:
        self._console, self.interactive = console, console.interactive
        self.lines: list[str] = []
        self.pending: deque[str] = deque()
        self.replayed = False  # whether the last line was an earlier one
        self.line_number = 0

    def start(self, earlier: Iterable[str]) -> None:
        self.lines, self.pending = [], deque(filter(_is_kept, earlier))

    @property
    def screen(self) -> Screen:
        return self._console.screen

    def read(self, prompt: Prompt) -> str:
        self.replayed = bool(self.pending)
        if self.pending:
            line = self.pending.popleft()
            self._console.echo(prompt, line)
        else:
            line = self._console.read(prompt)
            self.line_number = self._console.line_number
        if _is_kept(line):
            self.lines.append(line)
        return line

    def show(self, *blocks: Block) -> None:
        self._console.show(*blocks)

    def say(self, text: str) -> None:
        self._console.say(text)

    def warn(self, text: str) -> None:
        self._console.warn(text)


def _is_kept(line: str) -> bool:
    first, *_ = line.replace("\\", " ").split() or [""]
    return command_word(first) not in _NOT_KEPT
