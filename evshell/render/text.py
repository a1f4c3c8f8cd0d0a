"""A document as terminal text."""

import textwrap
from collections.abc import Iterator, Sequence
from itertools import zip_longest

import click

from evshell.render import bars
from evshell.render.document import (
    Block,
    Document,
    Heading,
    Intervals,
    Item,
    Items,
    Paragraph,
    Table,
)
from evshell.render.terminal import Screen, columns_of, padded, printable


def document_text(document: Document, screen: Screen) -> str:
    parts = []
    for before, block in zip((None, *document), document, strict=False):
        if before is not None:
            aside = isinstance(block, Paragraph) and block.tone == "aside"
            parts.append("\n" if aside or isinstance(before, Heading) else "\n\n")
        parts.append("\n".join(_lines(block, screen)))
    return "".join(parts)


def _lines(block: Block, screen: Screen) -> Iterator[str]:
    match block:
        case Heading(text):
            yield click.style(screen.wrap(text), bold=True, underline=True)
        case Paragraph(text, "aside"):
            yield click.style(screen.wrap(text, "  "), dim=True)
        case Paragraph(text, "warning"):
            yield click.style(screen.wrap(text), fg="yellow")
        case Paragraph(text):
            yield screen.wrap(text)
        case Items(items, numbered):
            for number, item in enumerate(items, 1):
                yield from _item(item, f"  {number}. " if numbered else "  - ", screen)
        case Table(grid=True):
            yield from _grid(block, screen)
        case Table():
            yield from _table(block, screen.width)
        case Intervals():
            yield from _intervals(block, screen)


def _item(item: Item, marker: str, screen: Screen) -> Iterator[str]:
    indent = " " * len(marker)
    yield screen.wrap(item.text, marker, indent)
    for detail in item.details:
        yield screen.wrap(detail, indent)
    for inner in item.items:
        yield from _item(inner, f"{indent}- ", screen)


def _cells(table: Table, room: int) -> tuple[list[list[list[str]]], list[int]]:
    """Each cell's lines, and the columns' widths. The widest words give way, and are folded."""
    rows = [
        [list(map(printable, cell.split("\n") if table.grid else [cell])) for cell in row]
        for row in (table.headings, *table.rows)
    ]
    widths = [
        min(max(columns_of(line) for cell in column for line in cell), room)
        for column in zip(*rows, strict=True)
    ]
    while sum(widths) > room and max(widths) > 8:
        widths[widths.index(max(widths))] -= 1
    folded = [
        [
            [part for line in cell for part in _fold(line, w)]
            for cell, w in zip(row, widths, strict=True)
        ]
        for row in rows
    ]
    return folded, widths


def _fold(line: str, width: int) -> list[str]:
    if columns_of(line) <= width:
        return [line]
    return textwrap.wrap(
        line, max(width * len(line) // columns_of(line), 1), break_on_hyphens=False
    )


def _row(row: Sequence[list[str]], widths: list[int], align: str, between: str) -> Iterator[str]:
    for line in zip_longest(*row, fillvalue=""):
        cells = (
            padded(cell, width) if side == "l" else cell.rjust(width)
            for cell, width, side in zip(line, widths, align, strict=True)
        )
        yield f"  {between.join(cells)}".rstrip()


def _table(table: Table, width: int) -> Iterator[str]:
    (headings, *rows), widths = _cells(table, width - 1 - 2 * len(table.align))
    yield from (click.style(line, bold=True) for line in _row(headings, widths, table.align, "  "))
    for row in rows:
        yield from _row(row, widths, table.align, "  ")


def _grid(table: Table, screen: Screen) -> Iterator[str]:
    across, down, crossing = "─│┼" if screen.unicode else "-|+"
    rows, widths = _cells(table, screen.width - 3 * len(table.align))
    rule = f"{across}{crossing}{across}".join(across * width for width in widths)
    for place, row in enumerate(rows):
        if place:
            yield f"  {rule}"
        yield from _row(row, widths, table.align, f" {down} ")


def _intervals(block: Intervals, screen: Screen) -> Iterator[str]:
    length = 20 if screen.width >= 70 else 0
    rows = tuple((bar.label, *bar.figures) for bar in block.bars)
    table = Table((block.heading, *block.columns), rows, "l" + "r" * len(block.columns))
    cells, widths = _cells(table, screen.width - 9 - length)
    pictures = [bars.bar("ds", (bar.bel, bar.pl), length, screen) for bar in block.bars]
    scale = bars.scale("ds", length) if length else ""
    for place, (row, picture) in enumerate(zip(cells, [scale, *pictures], strict=True)):
        first, *rest = _row(row, widths, table.align, "  ")
        first = f"{first}  {picture}".rstrip()
        yield from (first if place else click.style(first, bold=True), *rest)
