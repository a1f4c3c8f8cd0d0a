"""A sheet of an Excel or OpenDocument workbook."""

import logging
from collections.abc import Collection, Iterator
from functools import partial

import fastexcel
import numpy as np
import polars as pl

from evshell.errors import Error
from evshell.io.layout import SAMPLE_ROWS, Layout, find_layout, unique_names
from evshell.io.numbers import uses_decimal_comma
from evshell.io.sheet_xml import ErrorCells, inspect_sheet
from evshell.io.table import Table
from evshell.language.answers import match_names
from evshell.words import listed, shown

logging.getLogger("fastexcel.types.dtype").setLevel(logging.ERROR)  # it warns of empty columns


def read_workbook(
    path: str, name: str, sheet: str | None, expected: Collection[str], rows: int
) -> Iterator[Table]:
    try:
        with open(path, "rb") as file:
            data = file.read()
        book = fastexcel.read_excel(data)
        errors = {each: inspect_sheet(data, each, name) for each in _sheets(book, name, sheet)}
        chosen, layout = _choose_sheet(book, name, list(errors), expected)
        table = _read_sheet(book, name, chosen, layout, errors[chosen])
    except fastexcel.FastExcelError as error:
        raise Error(f"cannot read {name} as a workbook: {str(error).splitlines()[0]}") from None
    return table.blocks(rows)


def _sheets(book: fastexcel.ExcelReader, name: str, sheet: str | None) -> list[str]:
    if sheet is None:
        return book.sheet_names
    if not (sheets := match_names(sheet, dict.fromkeys(book.sheet_names))):
        raise Error(f"{name} has no sheet {shown(sheet)}; it has {listed(book.sheet_names)}")
    return sheets


def _choose_sheet(
    book: fastexcel.ExcelReader, name: str, sheets: list[str], expected: Collection[str]
) -> tuple[str, Layout]:
    """The first of those with most expected names. With none, the largest: not a page of notes."""
    found = []
    for each in sheets:
        top = book.load_sheet(
            each, header_row=None, skip_rows=0, n_rows=SAMPLE_ROWS, dtypes="string"
        ).to_polars()
        if layout := find_layout(top.fill_null("").rows(), expected):
            size = 0 if layout.matched else len(layout.kept) * (top.height - layout.row - 1)
            found.append(((*layout.fit[:2], size), each, layout))
    if not found:
        whole = sheets == book.sheet_names
        raise Error(f"{name} is empty" if whole else f"{listed(sheets)} in {name} is empty")
    return max(found, key=lambda each: each[0])[1:]


def _read_sheet(
    book: fastexcel.ExcelReader, name: str, sheet: str, layout: Layout, errors: ErrorCells
) -> Table:
    load = partial(book.load_sheet, sheet, header_row=None, skip_rows=layout.row + 1)
    loaded = load(schema_sample_rows=None)
    cells, left = loaded.to_polars(), loaded.selected_columns[0].absolute_index
    del loaded  # it holds every cell again
    texts = (column for column in cells.iter_columns() if column.dtype == pl.String)
    if mixed := [c for c in texts if c.str.contains(r"^-?(0|\d+\.\d+)$").any()]:
        figures = load(dtypes="float").to_polars()
        cells = cells.with_columns(_in_full(column, figures[column.name]) for column in mixed)
    headings = dict(zip(layout.kept, layout.header, strict=True))
    columns = {j: _narrowed(column) for j, column in enumerate(cells.iter_columns())}
    _mark_errors(columns, errors, layout.row + 1, left)
    kept = [j for j, c in columns.items() if j in headings or c.null_count() < len(c)]
    header = tuple(headings.get(j, "") for j in kept)
    frame = pl.DataFrame({n: columns[j] for j, n in zip(kept, unique_names(header), strict=True)})
    sample = (cell for row in frame.head(SAMPLE_ROWS).rows() for cell in row)
    notes = [f"Read the sheet {shown(sheet)}; --sheet names another."] * (len(book.sheet_names) > 1)
    if layout.row:
        notes.append(f"Took row {layout.row + 1} as the header, and skipped what is above it.")
    return Table(
        frame,
        np.arange(frame.height) + layout.row + 2,
        name,
        header,
        uses_decimal_comma((cell for cell in sample if isinstance(cell, str)), ""),
        notes=tuple(notes),
        padded=True,
        whole=True,
    )


def _mark_errors(columns: dict[int, pl.Series], errors: ErrorCells, top: int, left: int) -> None:
    """The reader leaves them blank. They become text, as when the sheet is saved as CSV."""
    by_column: dict[int, dict[int, str]] = {}
    for (row, column), text in errors.items():
        if row >= top:
            by_column.setdefault(column - left, {})[row - top] = text
    for j, texts in by_column.items():
        columns[j] = columns[j].cast(pl.String).scatter(list(texts), list(texts.values()))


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
