"""The terminal: what it can show, keeping users' text harmless on it, and writing to it.

Renderers return text styled by `click.style`, and pass whatever a user wrote through `printable`.
`show` drops the styles for a pipe or under NO_COLOR.
"""

import os
import shutil
import sys
import textwrap
from dataclasses import dataclass
from unicodedata import combining, east_asian_width

import click

from evshell.words import columns_of, printable


@dataclass(frozen=True, slots=True)
class Screen:
    width: int = 80
    unicode: bool = True

    @classmethod
    def detect(cls) -> "Screen":
        """Standard output as it is now."""
        encoding = getattr(sys.stdout, "encoding", None) or "ascii"
        width = min(max(shutil.get_terminal_size().columns, 40), 110)
        return cls(width, encoding.lower().startswith("utf"))

    def wrap(self, text: str, indent: str = "", hanging: str | None = None) -> str:
        """A paragraph of unstyled text, made printable and folded to the width."""
        words = printable(" ".join(text.split()))
        further = indent if hanging is None else hanging
        return "\n".join(folded(words, self.width - 1, printable(indent), further))


def folded(text: str, width: int, indent: str = "", hanging: str = "") -> list[str]:
    """Printable text as lines of at most `width` columns. Wide characters count as two."""
    wrap = textwrap.wrap
    # wcwidth is slow to import, and only wide characters and combining accents need it.
    if any(east_asian_width(c) in ("W", "F") or combining(c) for c in set(text)):
        from wcwidth import wrap
    width = max(width, columns_of(indent) + 2, len(hanging) + 2)
    lines = wrap(
        text, width, initial_indent=indent, subsequent_indent=hanging, break_on_hyphens=False
    )
    return lines or [indent.rstrip()]


def printable_lines(text: str) -> str:
    """As `printable`, but line breaks stay, and a tab is one space so that carets line up."""
    return "\n".join(map(printable, text.replace("\t", " ").split("\n")))


def show(text: str, *, err: bool = False) -> None:
    """Print rendered text to standard output or, with `err`, to standard error."""
    stream = sys.stderr if err else sys.stdout
    if stream is None:  # closed; click would put a message among the results
        return
    encoding = getattr(stream, "encoding", None) or "utf-8"
    plain = os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb"
    text = text.encode(encoding, "backslashreplace").decode(encoding)
    click.echo(text, file=stream, color=False if plain else None)
