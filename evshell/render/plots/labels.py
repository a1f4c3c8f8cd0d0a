"""Labels that fit a picture."""

import textwrap

from evshell.words import printable


def folded(text: str, width: int, lines: int = 2) -> str:
    """A label. If it is too long its middle goes, since its end may tell it from the next."""
    text, room = printable(text), width * lines - 6 * (lines - 1)
    if len(text) > room:
        text = f"{text[: room // 2]}…{text[1 - room // 2 :]}"
    return textwrap.fill(text, width)
