"""A sheet of an Excel or OpenDocument workbook."""

from collections.abc import Collection, Iterator
from functools import partial

import fastexcel
import numpy as np
import polars as pl

from evshell.errors import Error
from evshell.language.answers import match_names
from evshell.language.diagnostics import listed, shown
from evshell.tables.layout import SAMPLE_ROWS, Layout, find_layout, unique_names
from evshell.tables.numbers import uses_decimal_comma
from evshell.tables.table import Table, filled


def read_workbook(
    path: str, name: str, sheet: str | None, expected: Collection[str], rows: int
) -> Iterator[Table]:
    try:
        with open(path, "rb") as file:
            book = fastexcel.read_excel(file.read())
        table = _read_sheet(book, name, *_choose_sheet(book, name, sheet, expected))
    except fastexcel.FastExcelError as error:
        raise Error(f"cannot read {name} as a workbook: {str(error).splitlines()[0]}") from None
    return table.blocks(rows)


def _choose_sheet(
    book: fastexcel.ExcelReader, name: str, sheet: str | None, expected: Collection[str]
) -> tuple[str, Layout]:
    """The sheet asked for, or else the first of those with most expected names."""
    sheets = book.sheet_names
    if sheet is not None:
        sheets = match_names(sheet, dict.fromkeys(sheets))
        if not sheets:
            raise Error(f"{name} has no sheet {shown(sheet)}; it has {listed(book.sheet_names)}")
    found = []
    for each in sheets:
        top = book.load_sheet(
            each, header_row=None, skip_rows=0, n_rows=SAMPLE_ROWS, dtypes="string"
        ).to_polars()
        if layout := find_layout(top.fill_null("").rows(), expected):
            found.append((each, layout))
    if not found:
        raise Error(f"{name} is empty" if sheet is None else f"{shown(sheet)} in {name} is empty")
    return max(found, key=lambda each: each[1].fit[:2])


def _read_sheet(book: fastexcel.ExcelReader, name: str, sheet: str, layout: Layout) -> Table:
    load = partial(book.load_sheet, sheet, header_row=None, skip_rows=layout.row + 1)
    cells = load(schema_sample_rows=None).to_polars()
    texts = (column for column in cells.iter_columns() if column.dtype == pl.String)
    if mixed := [c for c in texts if c.str.contains(r"^-?(0|\d+\.\d+)$").any()]:
        figures = load(dtypes="float").to_polars()
        cells = cells.with_columns(_in_full(column, figures[column.name]) for column in mixed)
    headings = dict(zip(layout.kept, layout.header, strict=True))
    columns = {j: _narrowed(column) for j, column in enumerate(cells.iter_columns())}
    kept = [j for j, c in columns.items() if j in headings or c.null_count() < len(c)]
    header = tuple(headings.get(j, "") for j in kept)
    frame = pl.DataFrame({n: columns[j] for j, n in zip(kept, unique_names(header), strict=True)})
    keep = filled(frame)
    sample = (cell for row in frame.head(SAMPLE_ROWS).rows() for cell in row)
    notes = [f"Read the sheet {shown(sheet)}; --sheet names another."] * (len(book.sheet_names) > 1)
    if layout.row:
        notes.append(f"Took row {layout.row + 1} as the header, and skipped what is above it.")
    return Table(
        frame.filter(keep),
        np.flatnonzero(keep) + layout.row + 2,
        name,
        header,
        uses_decimal_comma((cell for cell in sample if isinstance(cell, str)), ""),
        notes=tuple(notes),
        blank_rows=int((~keep).sum()),
        whole=True,
    )


def _in_full(texts: pl.Series, figures: pl.Series) -> pl.Series:
    """In a column that also holds text, the reader rounds numbers to nine places."""
    rounded = (texts.cast(pl.Float64, strict=False) != figures) & figures.is_finite()
    return figures.cast(pl.String).zip_with(rounded.fill_null(False), texts)


def _narrowed(column: pl.Series) -> pl.Series:
    """A sheet keeps whole numbers as floats, and dates as moments."""
    if column.dtype == pl.Null:
        return column.cast(pl.String)
    if column.dtype == pl.Float64 and ((column == column.round()) & (column.abs() < 2**53)).all():
        return column.cast(pl.Int64)
    if column.dtype == pl.Datetime and (column == column.dt.truncate("1d")).all():
        return column.cast(pl.Date)
    return column
