"""A document as terminal text, styled by `click.style`."""

from collections.abc import Iterable, Iterator
from typing import Any

import click

from evshell.render.document import (
    BAR_KEY,
    Blanks,
    Block,
    Group,
    Heading,
    Items,
    Listing,
    Paragraph,
    Picture,
    Room,
    Table,
    Tone,
    flattened,
)
from evshell.render.terminal import Screen
from evshell.render.text_tables import bar_key, label_width, split_to_fit, table_lines

_STYLES: dict[Tone, dict[str, Any]] = {
    "strong": {"bold": True},
    "faint": {"dim": True},
    "aside": {"dim": True},
    "warning": {"fg": "yellow"},
    "success": {"fg": "green", "bold": True},
}


def document_text(document: Iterable[Block], screen: Screen) -> str:
    """A blank line parts the blocks, except after a section's heading and before an aside."""
    blocks = list(document)
    labels = label_width(flattened(blocks))
    lines: list[str] = []
    tight = True
    for block in blocks:
        if own := list(_lines(block, screen, labels)):
            aside = isinstance(block, Paragraph) and block.tone == "aside"
            lines += own if tight or aside else ["", *own]
            tight = isinstance(block, Heading) and block.level > 0
    return "\n".join(lines)


def _lines(block: Block, screen: Screen, labels: int) -> Iterator[str]:
    if block is BAR_KEY:
        block = bar_key(screen)
    match block:
        case Heading(text, level):
            yield click.style(screen.wrap(text), bold=True, underline=level == 1 or None)
        case Paragraph(text, tone, lead, hang):
            if tone == "aside":
                lead = lead or "  "
            if hang is None:
                hang = len(lead) - len(lead.lstrip())
            folded = screen.wrap(text, lead, " " * hang)
            yield click.style(folded, **_STYLES[tone]) if tone in _STYLES else folded
        case Listing():
            yield from ((" " * block.indent + line).rstrip() for line in block.lines)
        case Items():
            for marker, item in block.marked("  "):
                indent = " " * len(marker)
                yield screen.wrap(item.text, marker, indent)
                yield from (screen.wrap(detail, indent) for detail in item.details)
        case Table():
            parts = split_to_fit(block, screen)
            yield "\n\n".join("\n".join(table_lines(part, screen, labels)) for part in parts)
        case Picture(description):
            yield screen.wrap(description)
        case Room(lines):
            yield from [""] * lines
        case Blanks():
            yield screen.wrap(block.words)
        case Group(blocks):
            for member in blocks:
                yield from _lines(member, screen, labels)
