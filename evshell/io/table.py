"""Rows of a table, with their places in the file that they came from."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

import numpy as np
import polars as pl
from numpy.typing import NDArray

from evshell.io.numbers import Mark


@dataclass(frozen=True, slots=True)
class Table:
    """A whole table, or one block of it. A blank cell is null."""

    frame: pl.DataFrame
    lines: NDArray[np.int64]  # each row's line in the file, or its row in the sheet, from 1
    name: str = "table"
    header: tuple[str, ...] = ()  # the names as typed; the frame's are unique and never blank
    decimal_comma: bool = False
    separator: str | None = None  # None unless it is delimited text
    encoding: str = "utf_8"
    notes: tuple[str, ...] = ()  # what a user should hear of how it was read
    blank_rows: int = 0  # skipped
    padded: bool = False  # laid out by hand, and its rows of blank cells are still in it
    faults: Mapping[int, str] = field(default_factory=dict)  # by row: cells under no heading
    done: float = 1.0  # the share of the file that has been read
    whole: bool = False  # it is all of the file

    @classmethod
    def of(cls, frame: pl.DataFrame, decimal: Mark | None = None) -> "Table":
        return cls(frame, np.arange(1, frame.height + 1), header=tuple(frame.columns), whole=True)

    def mark(self, column: int) -> Mark | None:
        return "comma" if self.decimal_comma else "point"

    def place(self, row: int) -> str:
        """Such as `cases.csv, line 12`, for the frame's row of that index."""
        return f"{self.name}, {'line' if self.separator else 'row'} {self.lines[row]}"

    def only(self, keep: NDArray[np.bool_]) -> "Table":
        if keep.all():
            return self
        moved = np.cumsum(keep) - 1
        faults = {int(moved[row]): fault for row, fault in self.faults.items() if keep[row]}
        return replace(self, frame=self.frame.filter(keep), lines=self.lines[keep], faults=faults)

    def skipping(self, blank: NDArray[np.bool_]) -> "Table":
        return replace(self.only(~blank), blank_rows=self.blank_rows + int(blank.sum()))

    def blank(self) -> NDArray[np.bool_]:
        """The rows that hold nothing, even beyond the last heading."""
        blank = ~filled(self.frame)
        blank[list(self.faults)] = False
        return blank

    def unpadded(self) -> "Table":
        return replace(self.skipping(self.blank()), padded=False) if self.padded else self

    def blocks(self, rows: int) -> Iterator["Table"]:
        """At least one block, of even sizes up to `rows`."""
        height = max(self.frame.height, 1)
        rows = -(-height // -(-height // rows))
        for start in range(0, height, rows):
            end = min(start + rows, height)
            yield replace(
                self,
                frame=self.frame.slice(start, rows),
                lines=self.lines[start:end],
                faults={row - start: f for row, f in self.faults.items() if start <= row < end},
                blank_rows=0 if start else self.blank_rows,
                done=end / height if self.whole else self.done,
                whole=False,
            )


def nameless(column: pl.Series) -> pl.Series:
    """Polars takes a name such as `*` or `^a$` for a pattern, even in a column's own methods."""
    return column.alias("cells")


def filled(frame: pl.DataFrame) -> NDArray[np.bool_]:
    """The rows that hold more than blanks."""
    found = np.zeros(frame.height, bool)
    for column in map(nameless, frame.iter_columns()):
        if column.dtype == pl.String:
            found |= column.str.contains(r"\S").fill_null(False).to_numpy()
        else:
            found |= column.is_not_null().to_numpy()
        if found.all():  # as a rule after the first column
            break
    return found
