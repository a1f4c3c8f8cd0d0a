"""A document as terminal text, styled by `click.style`."""

from collections.abc import Iterable, Iterator
from typing import Any

import click

from evshell.render.document import (
    BAR_KEY,
    Block,
    Group,
    Heading,
    Item,
    Items,
    Listing,
    Paragraph,
    Picture,
    Table,
    Tone,
    flattened,
)
from evshell.render.terminal import Screen
from evshell.render.text_tables import glyphs, label_width, table_lines

_STYLES: dict[Tone, dict[str, Any]] = {
    "strong": {"bold": True},
    "faint": {"dim": True},
    "aside": {"dim": True},
    "warning": {"fg": "yellow"},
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
        key = "{} supported (Bel), {} possible (up to Pl), {} ruled out"
        block = Paragraph(key.format(*glyphs(screen)), "faint")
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
        case Items(items, numbered):
            for number, item in enumerate(items, 1):
                yield from _item(item, f"  {number}. " if numbered else "  - ", screen)
        case Table():
            yield from table_lines(block, screen, labels)
        case Picture(description):
            yield screen.wrap(description)
        case Group(blocks):
            for member in blocks:
                yield from _lines(member, screen, labels)


def _item(item: Item, marker: str, screen: Screen) -> Iterator[str]:
    indent = " " * len(marker)
    yield screen.wrap(item.text, marker, indent)
    for detail in item.details:
        yield screen.wrap(detail, indent)
    for inner in item.items:
        yield from _item(inner, f"{indent}- ", screen)
