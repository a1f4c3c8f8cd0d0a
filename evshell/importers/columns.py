"""A table as its author typed it: its columns, and the weights in their cells."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache

import numpy as np

from evshell.errors import Error, LimitError, option
from evshell.importers import headings
from evshell.io.layout import loose_name, tidy_name, unique_names
from evshell.io.numbers import Mark, plain_number
from evshell.io.table import DataTable
from evshell.language.marks import CROSSES, DASHES, FILLED, TICKS, TIMES, TYPED_TICKS
from evshell.language.tokens import as_number
from evshell.words import fold, shown

MOST_CELLS = 5_000_000
_COUNTERS = {"no", "no.", "nr", "nr.", "nomor", "#", "index", "row", "unnamed: 0"}
_FIGURE = re.compile(r"[-+\u2212]?[\d.,]+(?:[eE][-+]?\d+)?\s*%?")
_BLANKS = {"", "?", "na", "n/a", "#n/a", "nan", "null"}
_TOTALS = ("total", "sum", "jumlah")
_TICKS = {
    "x",
    "yes",
    "y",
    "true",
    "*",
    "ya",
    "iya",
    "ada",
    *TICKS,
    *map(fold, TYPED_TICKS),
    *FILLED,
}
_CROSSES = {"no", "n", "false", "unchecked", "tidak", "tdk", "t", TIMES, *CROSSES, *DASHES}


def flag(name: str, value: str) -> str:
    """An option with its value, ready to be typed at the command line or in Python."""
    typed = value if re.fullmatch(r"[\w.]+", value) else f'"{value}"'
    python = f'{name}="{value}"'
    return f"`{option(f'--{name} {typed}', python)}`"


@lru_cache(1 << 16)
def tick(text: str) -> float | None:
    """1 for a tick of any kind, and 0 for a cross or a dash."""
    mark = fold(text).removesuffix("\ufe0f")
    if mark in _CROSSES:
        return 0.0
    is_symbol = len(mark) == 1 and unicodedata.category(mark) in ("So", "Co")
    return 1.0 if mark in _TICKS or is_symbol else None


def is_weight(text: str) -> bool:
    return tick(text) is not None or bool(_FIGURE.fullmatch(text))


@dataclass(eq=False)
class Column:
    heading: str
    name: str  # the heading, made unique
    cells: list[str]
    mark: Mark | None = "point"
    figures: dict[str, float] = field(default_factory=dict)  # the weights read so far, by text

    @property
    def roles(self) -> tuple[str, ...]:
        return headings.roles(self.heading)

    @cached_property
    def is_code(self) -> bool:
        """A column of ticks under `error code 5` is not one."""
        if "id" not in self.roles and "code" not in self.roles:
            return False
        is_plain = headings.is_known(self.heading) or not self.holds_weights
        return is_plain or any(cell.isdecimal() and int(cell[:9]) > 1 for cell in self.filled)

    @cached_property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell and fold(cell) not in _BLANKS]

    @cached_property
    def holds_weights(self) -> bool:
        """Most cells decide, so that a slip of the hand is reported and hides no column."""
        return 2 * sum(map(is_weight, self.filled)) >= len(self.filled)

    @property
    def is_unique(self) -> bool:
        return len(set(self.filled)) == len(self.filled)

    @property
    def holds_ticks(self) -> bool:
        return all(cell in ("0", "1") or tick(cell) is not None for cell in self.filled)

    @property
    def counts_rows(self) -> bool:
        counting = ([str(first + i) for i in range(len(self.cells))] for first in (0, 1))
        in_order = len(self.cells) > 2 and self.cells[2] in ("2", "3") and self.cells in counting
        is_named = headings.WEIGHTS.intersection(self.roles)
        return fold(self.heading) in _COUNTERS or (in_order and not is_named)

    def passes(self, top: float) -> bool:
        """Whether most of its figures, other than noughts, are above `top`."""
        figures = [as_number(cell.replace(",", ".")) for cell in self.filled]
        above = [abs(figure) > top for figure in figures if figure]
        return 2 * sum(above) > len(above)


@dataclass(eq=False)
class Sheet:
    """One table to import, whether it was a file, a sheet or part of a database."""

    table: DataTable
    title: str
    file: str
    is_part: bool = False  # of a workbook or database that has others
    is_database: bool = False
    scale: float = 1.0
    columns: list[Column] = field(default_factory=list)
    ignored: list[Column] = field(default_factory=list)

    def __post_init__(self) -> None:
        if self.table.frame.height * self.table.frame.width > MOST_CELLS:
            raise LimitError(f"{self.name} passes the limit of {MOST_CELLS:,} cells to import")
        if self.height and not self.is_database:
            self.table = _without_footnotes(_under_groups(self.table))
        self.table = table = _without_idle_rows(self.table)
        for place, (heading, own) in enumerate(zip(table.header, table.frame, strict=True)):
            cells = [cell or "" for cell in own.to_list()]
            self.columns.append(Column(heading, own.name, cells, table.mark(place)))

    @property
    def name(self) -> str:
        return self.table.name

    @property
    def height(self) -> int:
        return self.table.frame.height

    def find(self, wanted: str | None) -> list[Column]:
        """The columns that an option names, as `heading` or as `table.heading`."""
        if wanted is None:
            return []
        exact = [column for column in self.columns if column.name == wanted]
        return exact or [
            column
            for column in self.columns
            if loose_name(wanted) in map(loose_name, (column.name, self.qualified(column)))
        ]

    def qualified(self, column: Column) -> str:
        return f"{self.title}.{column.name}"

    def place(self, row: int, column: Column | None = None) -> str:
        return self.table.place(row) + (f", column {shown(column.name)}" if column else "")

    def where(self, rows: Sequence[int], most: int = 20) -> str:
        numbers = ", ".join(str(self.table.lines[row]) for row in rows[:most])
        more = f" and {len(rows) - most:,} more" * (len(rows) > most)
        return f"{'line' if self.table.separator else 'row'}{'s' * (len(rows) > 1)} {numbers}{more}"

    def weight(self, column: Column, row: int, peers: Sequence[Column] = ()) -> float | None:
        """From -1 to 1, or None for a blank. `peers` are the columns on the same scale."""
        text = column.cells[row]
        if text in column.figures:
            return column.figures[text]
        if fold(text) in _BLANKS or tick(text) is not None:
            return tick(text)
        try:
            number = as_number(plain_number(text.removesuffix("%").strip(), column.mark))
        except Error as error:
            raise Error(f"{self.place(row, column)}: {error}") from None
        if number is None:
            cause = f"{shown(text)} is not a weight; write a number, `x` or nothing"
            raise Error(f"{self.place(row, column)}: {cause}")
        scale = 100 if text.endswith("%") else self.scale
        if abs(number) > scale:
            cause = f"the weight {shown(text)} is past {scale:g}; {self._cure(column, peers)}"
            raise Error(f"{self.place(row, column)}: {cause}")
        return column.figures.setdefault(text, round(number / scale, 10))

    def _cure(self, column: Column, peers: Sequence[Column]) -> str:
        """Another scale would shrink every weight, so it is offered only if most are too large."""
        if not column.passes(self.scale):
            return "correct that cell"
        if 2 * sum(peer.passes(self.scale) for peer in peers or [column]) <= len(peers):
            return f"if that column holds no weights, add {flag('ignore', column.name)}"
        giving = option("--scale TOP", "scale=TOP")
        return f"if weights are on another scale, give the one that means certain as `{giving}`"


def _under_groups(table: DataTable) -> DataTable:
    """A first header may only group the columns, and the next row name them."""
    if len(table.lines) < 2:
        return table
    below = tuple(tidy_name(cell or "") for cell in table.frame.row(0))
    spanned = [own for top, own in zip(table.header, below, strict=True) if own and not top]
    if spanned and table.header[0] and not below[0] and not any(map(is_weight, spanned)):
        # One heading, such as `Diseases`, spans the columns that the next row names.
        header = tuple(own or top for top, own in zip(table.header, below, strict=True))
        if any(headings.side(top) and own for top, own in zip(table.header, below, strict=True)):
            return _with_header(table, header, f"Took headings from {table.place(0)} too.")
    naming = [cell for cell in below if headings.side(cell) and headings.is_known(cell)]
    if all(table.header) or any(map(headings.side, table.header)) or not naming:
        return table
    note = f"Took the header from the row under the groups ({table.place(0)})."
    return _with_header(table, below, note)


def _with_header(table: DataTable, header: tuple[str, ...], note: str) -> DataTable:
    body = table.only(table.lines > table.lines[0])
    frame = body.frame.rename(dict(zip(body.frame.columns, unique_names(header), strict=True)))
    return replace(body, frame=frame, header=header, notes=(*table.notes, note))


def _without_footnotes(table: DataTable) -> DataTable:
    """Lone cells under the table, set off from it by a blank row, name no disease or symptom."""
    cells = sum(column.is_not_null().to_numpy().astype(int) for column in table.frame)
    lone = np.logical_and.accumulate(np.equal(cells, 1)[::-1])[::-1]
    notes = np.logical_or.accumulate(lone & (np.diff(table.lines, prepend=table.lines[0]) > 1))
    if lone.all() or not notes.any():
        return table
    remark = f"Skipped the notes under the table ({table.place(int(notes.argmax()))})."
    return replace(table.only(~notes), notes=(*table.notes, remark))


def _without_idle_rows(table: DataTable) -> DataTable:
    """Without a last row of totals, copies of the header, and rows marked as deleted."""
    if not table.frame.height:
        return table
    keep = np.array([row != table.header for row in table.frame.iter_rows()])
    keep[-1] &= not any(fold(cell or "").rstrip(":") in _TOTALS for cell in table.frame.row(-1))
    if "deleted_at" in table.frame.columns:
        keep &= table.frame["deleted_at"].is_null().to_numpy()
    if keep.all():
        return table
    first = table.place(int(keep.argmin()))
    remark = f"Skipped totals, repeated headings and deleted rows: {(~keep).sum():,} ({first})."
    return replace(table.only(keep), notes=(*table.notes, remark))
