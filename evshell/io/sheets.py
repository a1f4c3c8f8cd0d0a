"""Writing an Excel sheet row by row. Every cell is written by its type, so none is a formula."""

import math
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from decimal import Decimal
from pathlib import Path
from typing import Any

import polars as pl
import xlsxwriter
from xlsxwriter.exceptions import XlsxFileError

from evshell.errors import LimitError
from evshell.io.reading import as_text

MOST_ROWS, MOST_COLUMNS, MOST_CHARACTERS = 1_048_575, 16_384, 32_767
_MOMENTS = {pl.Date: "yyyy-mm-dd", pl.Datetime: "yyyy-mm-dd hh:mm:ss", pl.Time: "hh:mm:ss"}

WriteCell = Callable[[int, int, Any], object]


@contextmanager
def open_sheet(path: Path, names: Sequence[str]) -> Iterator[Callable[[pl.DataFrame], None]]:
    _check(len(names), MOST_COLUMNS, "columns")
    with tempfile.TemporaryDirectory() as folder:
        options = {"constant_memory": True, "tmpdir": folder, "use_zip64": True}
        book = xlsxwriter.Workbook(str(path), options)
        sheet = _Sheet(book, names)
        try:
            yield sheet.write
            book.close()
        except XlsxFileError as error:
            raise OSError(str(error)) from None
        finally:
            with suppress(OSError):
                sheet.sheet.row_data_fh.close()


def _check(size: int, most: int, what: str) -> None:
    if size > most:
        raise LimitError(f"an Excel sheet holds at most {most:,} {what}; write .csv or .parquet")


class _Sheet:
    def __init__(self, book: Any, names: Sequence[str]) -> None:
        self.sheet, self.rows = book.add_worksheet("results"), 0
        self.styles = {kind: book.add_format({"num_format": f}) for kind, f in _MOMENTS.items()}
        self.sheet.freeze_panes(1, 0)
        self.sheet.set_row(0, None, book.add_format({"bold": True}))
        for place, name in enumerate(names):
            self.sheet.set_column(place, place, min(max(len(name) + 2, 12), 40))
            self._text(0, place, name)

    def write(self, frame: pl.DataFrame) -> None:
        _check(self.rows + frame.height, MOST_ROWS, "rows")
        columns, writers = zip(*map(self._prepared, frame.iter_columns()), strict=True)
        for row, cells in enumerate(
            zip(*(c.to_list() for c in columns), strict=True), self.rows + 1
        ):
            for place, cell in enumerate(cells):
                if cell is not None:
                    writers[place](row, place, cell)
        self.rows += frame.height

    def _prepared(self, column: pl.Series) -> tuple[pl.Series, WriteCell]:
        dtype = column.dtype
        if dtype == pl.Boolean:
            return column, self.sheet.write_boolean
        if dtype.is_numeric():
            return column, self._float if dtype.is_float() else self._exact
        style = next((style for kind, style in self.styles.items() if dtype == kind), None)
        if style is None or getattr(dtype, "time_zone", None):  # Excel has no time zones
            return as_text(column), self._text

        def moment(row: int, place: int, cell: Any) -> None:
            if getattr(cell, "year", 1900) < 1900:  # nor any earlier date
                self._text(row, place, str(cell))
            else:
                self.sheet.write_datetime(row, place, cell, style)

        return column, moment

    def _float(self, row: int, place: int, cell: float) -> None:
        if math.isfinite(cell):
            self.sheet.write_number(row, place, cell)
        else:
            self._text(row, place, str(cell))

    def _exact(self, row: int, place: int, cell: int | Decimal) -> None:
        if Decimal(f"{cell:.15g}") == cell:  # Excel keeps 15 digits
            self.sheet.write_number(row, place, float(cell))
        else:
            self._text(row, place, str(cell))

    def _text(self, row: int, place: int, cell: str) -> None:
        _check(len(cell), MOST_CHARACTERS, "characters in a cell")
        if cell.startswith("<r>") and cell.endswith("</r>"):  # XlsxWriter would take it for XML
            self.sheet.write_rich_string(row, place, cell[:1], cell[1:2], cell[2:])
        elif cell:
            self.sheet.write_string(row, place, cell)
