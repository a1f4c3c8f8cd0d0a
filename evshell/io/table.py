"""Rows of a table, with their places in the file that they came from."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

import numpy as np
import polars as pl
from numpy.typing import NDArray

from evshell.errors import Error
from evshell.io.numbers import Clues, Mark
from evshell.words import shown

Lines = NDArray[np.int64]


@dataclass(frozen=True, slots=True)
class DataTable:
    """A whole table, or one block of it. A blank cell is null."""

    frame: pl.DataFrame
    lines: Lines  # each row's line in the file, or its row in the sheet, from 1
    name: str = "table"
    header: tuple[str, ...] = ()  # the names as typed; the frame's are unique and never blank
    usual_mark: Mark | None = "point"  # the file's decimal mark, for columns that show none
    marks: Mapping[int, Mark | None] = field(default_factory=dict)  # of columns already decided
    separator: str | None = None  # None unless it is delimited text
    encoding: str = "utf_8"
    notes: tuple[str, ...] = ()  # what a user should hear of how it was read
    blank_rows: int = 0  # skipped
    padded: bool = False  # laid out by hand, and its rows of blank cells are still in it
    faults: Mapping[int, str] = field(default_factory=dict)  # by row: cells under no heading
    done: float = 1.0  # the share of the file that has been read

    @classmethod
    def of(cls, frame: pl.DataFrame, decimal: Mark | None = None) -> "DataTable":
        lines = np.arange(1, frame.height + 1)
        return cls(frame, lines, header=tuple(frame.columns)).with_decimal(decimal)

    def with_decimal(self, decimal: Mark | None) -> "DataTable":
        """With the user's word on the decimal mark, which holds for every column."""
        if decimal is None:
            return self
        if decimal not in ("point", "comma"):
            raise Error(f"the decimal mark is `point` or `comma`, not {decimal!r}")
        marks = dict.fromkeys(range(self.frame.width), decimal)
        return replace(self, usual_mark=decimal, marks=marks)

    @property
    def decimal_comma(self) -> bool:
        return self.usual_mark == "comma"

    def mark(self, column: int) -> Mark | None:
        """A column's decimal mark, for `numbers.plain_number`. None if nothing settles it."""
        if column in self.marks:
            return self.marks[column]
        return self.clues(column).mark(self.usual_mark)

    def clues(self, column: int) -> Clues:
        cells = nameless(self.frame.to_series(column))
        is_text = cells.dtype in (pl.String, pl.Categorical, pl.Enum)
        return Clues.of(cells.cast(pl.String)) if is_text else Clues()

    def place(self, row: int) -> str:
        """Such as `cases.csv, line 12`, for the frame's row of that index."""
        return f"{self.name}, {'line' if self.separator else 'row'} {self.lines[row]}"

    def only(self, keep: NDArray[np.bool_]) -> "DataTable":
        if keep.all():
            return self
        moved = np.cumsum(keep) - 1
        faults = {int(moved[row]): fault for row, fault in self.faults.items() if keep[row]}
        return replace(self, frame=self.frame.filter(keep), lines=self.lines[keep], faults=faults)

    def unpadded(self) -> "DataTable":
        """Without the rows that hold nothing, even beyond the last heading."""
        if not self.padded:
            return self
        keep = filled(self.frame)
        keep[list(self.faults)] = True
        skipped = self.blank_rows + int((~keep).sum())
        return replace(self.only(keep), blank_rows=skipped, padded=False)

    def blocks(self, rows: int) -> Iterator["DataTable"]:
        """At least one block, of up to `rows` rows, from a table that has no faults."""
        height = max(self.frame.height, 1)
        for start in range(0, height, rows):
            end = min(start + rows, height)
            yield replace(
                self, frame=self.frame[start:end], lines=self.lines[start:end], done=end / height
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


def as_text(column: pl.Series) -> pl.Series:
    """The cells as text, under no name of their own."""
    column = nameless(printable_column(column))
    if column.dtype.is_nested():
        wrapped = column.to_frame("_").select(pl.struct("_").struct.json_encode()).to_series()
        return wrapped.str.strip_prefix('{"_":').str.strip_suffix("}").replace("null", None)
    if column.dtype == pl.Duration:
        return column.dt.to_string("iso")
    return column.cast(pl.String)


def printable_column(column: pl.Series) -> pl.Series:
    """With bytes in hexadecimal. Refuses the cells on which polars' writers would panic."""
    cause = None
    if column.dtype == pl.Binary:
        return nameless(column).bin.encode("hex").alias(column.name)
    if column.dtype.is_nested() and "Binary" in str(column.dtype):
        cause = "lists or records of bytes"
    elif column.dtype in (pl.Date, pl.Datetime):
        days = nameless(column).cast(pl.Date).to_physical()
        if not days.is_between(-719_162, 2_932_896).all():  # from 1970
            cause = "a date outside the years 1 to 9999"
    if cause:
        raise Error(f"the column {shown(column.name)} holds {cause}, which only Parquet can keep")
    return column
