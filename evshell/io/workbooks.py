"""A sheet of an Excel or OpenDocument workbook."""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date, datetime, time
from typing import Any
from xml.parsers.expat import ExpatError
from zipfile import BadZipFile
from zlib import error as ZlibError

import numpy as np
import polars as pl
import python_calamine as calamine
from numpy.typing import NDArray

from evshell.errors import Error, option
from evshell.io.formulas import Merge, find_formulas, find_ods_merges
from evshell.io.layout import SAMPLE_ROWS, Layout, find_layout, tidy_name, unique_names
from evshell.io.numbers import Clues, Mark
from evshell.io.table import DataTable
from evshell.words import fold, listed, shown

UNCOMPUTED = "#FORMULA NEVER COMPUTED"
_DAMAGE = (
    calamine.CalamineError,
    BadZipFile,
    ZlibError,
    ExpatError,
    SyntaxError,
    KeyError,
    ValueError,
)
_TYPES = {str: pl.String, bool: pl.Boolean, date: pl.Date, datetime: pl.Datetime, time: pl.Time}


@dataclass(frozen=True, slots=True)
class _Sheet:
    title: str
    grid: NDArray[Any]  # rows by columns, from cell A1
    layout: Layout

    def fit(self) -> tuple[int, ...]:
        """By the expected names. With none, by size, so that a page of notes loses."""
        size = len(self.layout.kept) * (len(self.grid) - self.layout.row - 1)
        return *self.layout.fit[:2], 0 if self.layout.matched else size


def read_workbook(
    path: str, name: str, sheet: str | None, expected: Collection[str], decimal: Mark | None
) -> DataTable:
    """The `sheet` named, or else the visible one that fits best."""
    with _opened(path, name, expected) as (book, load):
        titles = _titles(book, name, sheet)
        best = max(filter(None, map(load, titles)), key=_Sheet.fit, default=None)
    if best is None:
        raise Error(f"{name} is empty" if sheet is None else f"{listed(titles)} in {name} is empty")
    choice = f"Read the sheet {shown(best.title)}; {option('--sheet', 'sheet=')} names another."
    return _table(best, name, decimal, [choice] if len(book.sheet_names) > 1 else [])


def read_sheets(
    path: str, name: str, also: Collection[str], expected: Collection[str], decimal: Mark | None
) -> dict[str, DataTable]:
    """The visible sheets that are not empty, and the hidden ones named in `also`."""
    with _opened(path, name, expected) as (book, load):
        named = [title for title in book.sheet_names if fold(title) in map(fold, also)]
        titles = dict.fromkeys([*_titles(book, name, None), *named])
        loaded = list(map(load, titles))
    return {sheet.title: _table(sheet, name, decimal, []) for sheet in loaded if sheet}


@contextmanager
def _opened(
    path: str, name: str, expected: Collection[str]
) -> Iterator[tuple[calamine.CalamineWorkbook, Callable[[str], _Sheet | None]]]:
    """The workbook, and what loads a sheet by its title. Any damage is put into words."""
    try:
        merges = find_ods_merges(path, name) if path.lower().endswith(".ods") else None
        with calamine.load_workbook(path) as book:
            yield book, lambda title: _load(book, path, name, title, expected, merges)
    except _DAMAGE as error:
        raise Error(f"cannot read {name} as a workbook: {error}") from None


def _titles(book: calamine.CalamineWorkbook, name: str, sheet: str | None) -> list[str]:
    sheets = [s for s in book.sheets_metadata if s.typ == calamine.SheetTypeEnum.WorkSheet]
    if sheet is None:
        return [s.name for s in sheets if s.visible == calamine.SheetVisibleEnum.Visible]
    if titles := [s.name for s in sheets if fold(s.name) == fold(sheet)]:
        return titles
    raise Error(f"{name} has no sheet {shown(sheet)}; it has {listed(book.sheet_names)}")


def _load(
    book: calamine.CalamineWorkbook,
    path: str,
    name: str,
    title: str,
    expected: Collection[str],
    ods_merges: dict[str, list[Merge]] | None,
) -> _Sheet | None:
    is_xlsx = path.lower().endswith((".xlsx", ".xlsm"))
    formulas = find_formulas(path, name, title) if is_xlsx else {}
    sheet = book.get_sheet_by_name(title, load_merged_cells=ods_merges is None)
    merges = sheet.merged_cell_ranges if ods_merges is None else ods_merges[title]
    cells = sheet.to_python(skip_empty_area=False, preserve_errors=True, empty_as_none=True)
    grid = np.array(cells, object, ndmin=2)
    # A formula may lie beyond the last cell that has a value.
    beyond = np.maximum(np.max([(0, 0), *formulas], axis=0) + 1 - grid.shape, 0)
    grid = np.pad(grid, [(0, extra) for extra in beyond], "empty")  # with None
    for place, stand_ins in formulas.items():
        if grid[place] in stand_ins:
            grid[place] = UNCOMPUTED
    sample = [[_text(cell) or "" for cell in row] for row in grid[:SAMPLE_ROWS]]
    if (layout := find_layout(sample, expected)) is None:
        return None
    # A merged cell holds for all that it covers, but a title or a note does not spread sideways.
    for (top, left), (bottom, right) in merges:
        if top != layout.row:
            end = right if top > layout.row and left > layout.kept[0] else left
            grid[top : bottom + 1, left : end + 1] = grid[top : top + 1, left : left + 1]
    return _Sheet(title, grid, layout)


def _table(sheet: _Sheet, name: str, decimal: Mark | None, notes: list[str]) -> DataTable:
    grid, layout = sheet.grid, sheet.layout
    header, columns = [], []
    for place, (heading, *cells) in enumerate(grid[layout.row :].T.tolist()):
        if place in layout.kept or any(cell not in (None, "") for cell in cells):
            header.append(tidy_name(_text(heading) or ""))
            columns.append(cells)
    # Only cells of text show how the author writes numbers.
    clues = [Clues.of(_texts_in(cells)) for cells in columns]
    usual: Mark = "comma" if any("comma" in each.proven for each in clues) else "point"
    marks = [decimal or each.mark(usual) for each in clues]
    frame = pl.DataFrame(dict(zip(unique_names(header), map(_column, columns, marks), strict=True)))
    return DataTable(
        frame,
        np.arange(layout.row + 2, len(grid) + 1),
        name,
        tuple(header),
        marks=dict(enumerate(marks)),
        notes=(*notes, *layout.notes("row")),
        padded=True,
    )


def _texts_in(cells: Sequence[Any]) -> pl.Series:
    return pl.Series(list({cell for cell in cells if isinstance(cell, str)}), dtype=pl.String)


def _column(cells: Sequence[Any], mark: Mark | None) -> pl.Series:
    """Cells of one type keep it. Any mixture is text, as when the sheet is saved as CSV."""
    cells = [None if cell == "" else cell for cell in cells]
    kinds = set(map(type, cells)) - {type(None)}
    if kinds and kinds <= {int, float}:
        figures = pl.Series(cells, dtype=pl.Float64)
        is_whole = ((figures == figures.round()) & (figures.abs() < 2**53)).all()
        return figures.cast(pl.Int64) if is_whole else figures
    if len(kinds) == 1 and (dtype := _TYPES.get(kinds.pop())):
        return pl.Series(cells, dtype=dtype)
    return pl.Series([_text(cell, mark) for cell in cells], dtype=pl.String)


def _text(cell: Any, mark: Mark | None = "point") -> str | None:
    if isinstance(cell, calamine.CellError):
        return cell.value
    if isinstance(cell, float):
        text = repr(cell).removesuffix(".0")
        # Beside text with decimal commas, 1.234 would be read as 1234.
        return text + "0" if mark != "point" and text[-4:-3] == "." and "e" not in text else text
    if isinstance(cell, bool):
        return str(cell).lower()
    return None if cell is None else str(cell)
