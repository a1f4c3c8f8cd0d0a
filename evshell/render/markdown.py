"""A document as Markdown, with GitHub's tables."""

import re
from collections.abc import Iterable, Iterator

from evshell.render import bars
from evshell.render.document import (
    Block,
    Document,
    Heading,
    Intervals,
    Item,
    Items,
    Listing,
    Paragraph,
    Table,
)
from evshell.render.terminal import Screen, columns_of, padded, printable

_MARKUP = re.compile(
    r"[\\`*\[\]<>&|~$#^]"
    r"|(?<![^\W_])_|_(?![^\W_])"  # inside a word, an underscore is no emphasis
    r"|^[-+=:]|:(?=//)|(?<=www)\.|@(?=\w)"  # lists, and bare links
)
_NUMBERED = re.compile(r"^(\d+)([.)])(?=\s|$)")
_BAR = 20


def document_markdown(document: Document) -> str:
    return "\n\n".join("\n".join(_lines(block)) for block in document)


def _escaped(text: str) -> str:
    plain = _MARKUP.sub(r"\\\g<0>", printable(" ".join(text.split())))
    return _NUMBERED.sub(r"\1\\\2", plain)


def _lines(block: Block) -> Iterator[str]:
    match block:
        case Listing():
            yield block.indented
        case Heading(text):
            yield f"## {_escaped(text)}"
        case Paragraph(text, "aside"):
            yield f"*{_escaped(text)}*"
        case Paragraph(text, "warning"):
            yield f"> {_escaped(text)}"
        case Paragraph(text):
            yield _escaped(text)
        case Items(items, numbered):
            for number, item in enumerate(items, 1):
                yield from _item(item, f"{number}. " if numbered else "- ")
        case Table(headings, rows, align, grid):
            cells = [[_cell(cell) for cell in row] for row in (headings, *rows)]
            if grid:  # the first column heads the rows
                cells[1:] = [[first and f"**{first}**", *rest] for first, *rest in cells[1:]]
            yield from _table(cells, align)
        case Intervals(heading, found, columns):
            cells = [
                [*map(_escaped, (bar.label, *bar.figures)), _bar(bar.bel, bar.pl)] for bar in found
            ]
            top = [*map(_escaped, (heading, *columns)), "0 to 1"]
            yield from _table([top, *cells], f"l{'r' * len(columns)}l")


def _item(item: Item, marker: str) -> Iterator[str]:
    indent = " " * len(marker)
    yield marker + f"  \n{indent}".join(map(_escaped, (item.text, *item.details)))
    for inner in item.items:
        yield from _item(inner, f"{indent}- ")


def _cell(text: str) -> str:
    return " ".join(map(_escaped, text.split("\n")))


def _bar(bel: float, pl: float) -> str:
    solid, open_, empty = bars.glyphs(Screen())
    low, high = round(bel * _BAR), round(pl * _BAR)
    return f"`{solid * low}{open_ * (high - low)}{empty * (_BAR - high)}`"


def _table(rows: list[list[str]], align: str) -> Iterator[str]:
    widths = [min(max(3, *map(columns_of, column)), 60) for column in zip(*rows, strict=True)]

    def line(cells: Iterable[str]) -> str:
        return f"| {' | '.join(map(padded, cells, widths))} |"

    yield line(rows[0])
    yield line("-" * (w - 1) + "-:"[side == "r"] for w, side in zip(widths, align, strict=True))
    yield from map(line, rows[1:])
