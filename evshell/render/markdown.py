"""A document as Markdown, with GitHub's tables."""

import re
from collections.abc import Iterable, Iterator

from click import unstyle

from evshell.render.document import (
    BAR_KEY,
    Blanks,
    Block,
    Heading,
    Items,
    Listing,
    PageBreak,
    Paragraph,
    Picture,
    Room,
    Table,
    outlined,
)
from evshell.render.terminal import Screen
from evshell.render.text_tables import bar_key, bar_text
from evshell.words import columns_of, printable

_MARKUP = re.compile(
    r"[\\`*\[\]<>&|~$#^]"
    r"|(?<![^\W_])_|_(?![^\W_])"  # inside a word, an underscore is no emphasis
    r"|^[-+=:]|:(?=//)|(?<=www)\.|@(?=\w)"  # lists, and bare links
)
_NUMBERED = re.compile(r"^(\d+)([.)])(?=\s|$)")
_BAR = 20
_TONES = {
    "success": "**{}**",
    "strong": "**{}**",
    "faint": "*{}*",
    "aside": "*{}*",
    "warning": "> {}",
    "plain": "{}",
}


def document_markdown(document: Iterable[Block]) -> str:
    return "\n\n".join("\n".join(_lines(block)) for block in outlined(document))


def _escaped(text: str) -> str:
    plain = _MARKUP.sub(r"\\\g<0>", printable(" ".join(text.split())))
    return _NUMBERED.sub(r"\1\\\2", plain)


def _lines(block: Block) -> Iterator[str]:
    if block is BAR_KEY:
        block = bar_key(Screen())
    match block:
        case Heading(text, level):
            yield f"{'#' * (level + 2)} {_escaped(text)}"
        case Paragraph():
            yield _TONES[block.tone].format(_escaped(block.words))
        case Listing():
            yield from (f"    {line}".rstrip() for line in block.lines)
        case Items():
            for marker, item in block.marked():
                line_break = "  \n" + " " * len(marker)
                yield marker + line_break.join(map(_escaped, (item.text, *item.details)))
        case Table():
            yield from _table(block)
        case Room(lines):
            yield "<br>" * lines
        case Blanks():
            yield _escaped(block.words)
        case PageBreak():
            yield "---"
        case Picture(description):
            yield _escaped(description)


def _table(table: Table) -> Iterator[str]:
    headings, *rows = (list(map(_escaped, row)) for row in (table.headings, *table.rows))
    align = table.align
    if table.grid:  # the first column heads the rows
        rows = [[first and f"**{first}**", *rest] for first, *rest in rows]
    if table.bars:
        align += "l"
        headings.append("-1 to 1" if table.signed else "0 to 1")
        for row, bar in zip(rows, table.bars, strict=True):
            drawn = unstyle(bar_text(bar, table.signed, _BAR, Screen()))
            row.append(drawn and f"`{drawn}`".replace("|", r"\|"))
    columns = zip(headings, *rows, strict=True)
    widths = [min(max(3, *map(columns_of, column)), 60) for column in columns]
    rule = ["-" * (w - 1) + "-:"[side == "r"] for w, side in zip(widths, align, strict=True)]
    for row in (headings, rule, *rows):
        cells = (x + " " * (w - columns_of(x)) for x, w in zip(row, widths, strict=True))
        yield f"| {' | '.join(cells)} |"
