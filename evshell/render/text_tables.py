"""The one layout of a table on a terminal."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import zip_longest

import click

from evshell.render.document import Bar, Block, Paragraph, Table
from evshell.render.terminal import Screen, folded
from evshell.words import columns_of, printable

_GAP = 2
_NARROWEST = 8  # no column of words is squeezed below this
_RANKED_FIGURE = 6  # the least width of a ranked table's figures, with room for a `~`
_SHORTEST_BAR, _BAR, _RANKED_BAR = 10, 20, 30
_COLOURS = {"supported": "green", "possible": "cyan", "against": "red"}


def _glyphs(screen: Screen) -> tuple[str, str, str]:
    """The characters for what is supported, what is possible, and what is ruled out."""
    return ("█", "░", "·") if screen.unicode else ("#", "-", ".")


def bar_key(screen: Screen) -> Paragraph:
    key = "{} supported (Bel), {} possible (up to Pl), {} ruled out"
    return Paragraph(key.format(*_glyphs(screen)), "faint")


def label_width(blocks: Iterable[Block]) -> int:
    """The width of the first column, which all of a document's ranked tables share."""
    ranked = (block for block in blocks if isinstance(block, Table) and block.ranked)
    return max((_widths(table)[0] for table in ranked), default=0)


def fits(table: Table, screen: Screen) -> bool:
    """Whether the table fits across the screen with no cell folded."""
    return sum(_widths(table)) <= _room(table, screen)


def split_to_fit(table: Table, screen: Screen) -> Iterator[Table]:
    """The table or, if it is too wide and may be split, as many as its columns need."""

    def part(places: Sequence[int]) -> Table:
        headings, *rows = ([row[i] for i in places] for row in (table.headings, *table.rows))
        align = "".join(table.align[i] for i in places)
        return replace(table, headings=headings, rows=rows, align=align)

    if not table.split:
        yield table
        return
    places = [0]
    for place in range(1, len(table.align)):
        if len(places) > 1 and not fits(part([*places, place]), screen):
            yield part(places)
            places = [0]
        places.append(place)
    yield part(places)


def table_lines(table: Table, screen: Screen, labels: int = 0) -> Iterator[str]:
    widths, room = _widths(table), _room(table, screen)
    length = 0
    if table.ranked:
        widths[0] = max(widths[0], labels)
        # Labels are folded to leave room for a short bar, unless that leaves them too little.
        for_labels = room - sum(widths[1:]) - _GAP
        widths[0] = min(widths[0], max(for_labels - 15, 12))
        length = min(for_labels - widths[0], _RANKED_BAR)
    elif table.bars and screen.width >= 70:
        length = _BAR
        room -= length + _GAP
    _squeeze(widths, table.align, room)

    beside = [""] * (len(table.rows) + 1)
    if table.bars and length >= _SHORTEST_BAR:
        drawn = (bar_text(bar, table.signed, length, screen) for bar in table.bars)
        beside = [_scale(table.signed, length), *drawn]
    across, down, crossing = "─│┼" if screen.unicode else "-|+"
    between = f" {down} " if table.grid else " " * _GAP
    margin = "" if table.ranked else " " * table.indent
    for place, (row, bar) in enumerate(zip(_cells(table), beside, strict=True)):
        if place and table.grid:
            yield margin + (across + crossing + across).join(across * width for width in widths)
        for cells in _row(row, widths, table.align):
            line = f"{margin}{between.join(cells)}  {bar}".rstrip()
            yield line if place or table.grid else click.style(line, bold=True)
            bar = ""


def _cells(table: Table) -> Iterator[list[list[str]]]:
    """Each row, headings first, as the printable lines of each cell."""
    for place, row in enumerate([table.headings, *table.rows]):
        broken = table.grid or place == 0
        cells = [cell.split("\n") if broken else [cell] for cell in row]
        if place and table.ranked:
            cells[0] = ["  " + row[0]]
        yield [list(map(printable, cell)) for cell in cells]


def _widths(table: Table) -> list[int]:
    least = _RANKED_FIGURE if table.ranked else 0
    columns = zip(*_cells(table), strict=True)
    return [max(least, *(columns_of(x) for cell in column for x in cell)) for column in columns]


def _room(table: Table, screen: Screen) -> int:
    gaps = (_GAP + table.grid) * (len(table.align) - 1)
    return screen.width - 1 - gaps - (0 if table.ranked else table.indent)


def _squeeze(widths: list[int], align: str, room: int) -> None:
    """Narrow the widest columns until they fit: those of words first, then those of figures."""
    widths[:] = [min(width, max(room, _NARROWEST)) for width in widths]
    for side in "lr":
        places = [place for place, own in enumerate(align) if own == side]
        while places and sum(widths) > room:
            widest = max(places, key=widths.__getitem__)
            if widths[widest] <= _NARROWEST:
                break
            widths[widest] -= 1


def _row(row: list[list[str]], widths: list[int], align: str) -> Iterator[list[str]]:
    """The lines of one row, as padded cells."""
    columns = [
        [part for line in cell for part in _fold(line, width)]
        for cell, width in zip(row, widths, strict=True)
    ]
    for line in zip_longest(*columns, fillvalue=""):
        cells = []
        for text, width, side in zip(line, widths, align, strict=True):
            space = " " * (width - columns_of(text))
            cells.append(text + space if side == "l" else space + text)
        yield cells


def _fold(line: str, width: int) -> list[str]:
    if columns_of(line) <= width:
        return [line]
    indent = "  " if line.startswith(" ") else ""
    return folded(line.strip(), width, indent, indent * 2)


def _scale(signed: bool, length: int) -> str:
    half = (length - 1) // 2
    return f"{'-1':<{half}}0{'+1':>{half}}" if signed else f"0{'1':>{length - 1}}"


def bar_text(bar: Bar, signed: bool, length: int, screen: Screen) -> str:
    if not (parts := bar.parts(signed)):
        return ""
    solid, light, empty = _glyphs(screen)
    length = (length - 1) // 2 * 2 if signed else length
    runs, reached = [], 0
    for kind, start, end in parts:
        first, last = round(start * length), round(end * length)
        runs.append(click.style(empty * (first - reached), dim=True))
        glyph = light if kind == "possible" else solid
        run = click.style(glyph * (last - first), fg=_COLOURS[kind])
        if signed:  # the mark of 0
            run = f"{run}|" if kind == "against" else f"|{run}"
        runs.append(run)
        reached = last
    return "".join(runs) + click.style(empty * (length - reached), dim=True)
