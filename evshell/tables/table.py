"""Rows of a table, with their places in the file that they came from."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
import polars as pl
from numpy.typing import NDArray


@dataclass(frozen=True, slots=True)
class Table:
    """A whole table, or one block of it. Blank rows are gone, and a blank cell is null."""

    frame: pl.DataFrame
    lines: NDArray[np.int64]  # each row's line in the file, or its row in the sheet, from 1
    name: str = "table"
    header: tuple[str, ...] = ()  # the names as typed; the frame's are unique and never blank
    decimal_comma: bool = False
    separator: str | None = None  # None unless it is delimited text
    encoding: str = "utf_8"
    notes: tuple[str, ...] = ()  # what a user should hear of how it was read
    blank_rows: int = 0
    faults: Mapping[int, str] = field(default_factory=dict)  # by row: cells under no heading
    done: float = 1.0  # the share of the file that has been read

    @classmethod
    def of(cls, frame: pl.DataFrame) -> "Table":
        return cls(frame, np.arange(1, frame.height + 1), header=tuple(frame.columns))

    def place(self, row: int) -> str:
        """Such as `cases.csv, line 12`, for the frame's row of that index."""
        return f"{self.name}, {'line' if self.separator else 'row'} {self.lines[row]}"


def filled(frame: pl.DataFrame) -> NDArray[np.bool_]:
    """The rows that hold more than blanks."""
    found = np.zeros(frame.height, bool)
    for column in frame.iter_columns():
        if column.dtype == pl.String:
            found |= column.str.contains(r"\S").fill_null(False).to_numpy()
        else:
            found |= column.is_not_null().to_numpy()
        if found.all():  # as a rule after the first column
            break
    return found
