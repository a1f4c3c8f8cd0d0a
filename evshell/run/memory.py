"""Cases in memory: a dict of arrays, or a pandas or polars frame, with a result of the same kind.

Neither library is imported unless the table is one of its own, or holds numbers as text.
"""

import sys
from collections.abc import Callable, Generator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import cache
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from evshell.engine import MANY_CASES, Floats, Progress
from evshell.errors import Error
from evshell.io.layout import unique_names
from evshell.io.numbers import Mark
from evshell.language.variables import Variable
from evshell.run.blocks import BLOCK_ROWS, run_blocks
from evshell.run.cells import Coded, code_array, read_cases
from evshell.run.labels import Labels
from evshell.run.matching import match_columns
from evshell.run.outcomes import Outcomes, RowSolver, renaming_notes
from evshell.words import shown

if TYPE_CHECKING:
    from evshell.io.table import Table

Cutter = Callable[[slice], Coded]  # some rows of one column


@dataclass(frozen=True, slots=True)
class _Work:
    solver: RowSolver

    def __call__(self, block: tuple[dict[str, Coded], int]) -> Outcomes:
        return self.solver(*read_cases(self.solver.kb, *block))


def run_in_memory(
    solver: RowSolver,
    table: Any,
    truth: str | None = None,
    decimal: Mark | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> tuple[Any, list[str]]:
    """The table with its result columns, and notes on how its columns were taken."""
    held = _held(table)
    header = [str(name) for name in held.names]
    matching = match_columns(solver.kb, header, truth)
    cutters = {
        name: _cutter(held.column(place), solver.kb.variables[name], decimal)
        for name, place in matching.answered
    }
    size = solver.solver.best_size
    # The first block runs alone while the plans are made, so it is a short one.
    starts = [0, *range(min(size, MANY_CASES), held.count, size)] if held.count else []
    spans = [slice(*ends) for ends in pairwise([*starts, held.count])]
    blocks = (({n: cut(s) for n, cut in cutters.items()}, s.stop - s.start) for s in spans)
    figures = np.empty((len(solver.figure_names), held.count))
    labels = {name: _Gathered(held.count) for name in solver.label_names}
    with closing(run_blocks(_Work(solver), blocks, scheduler, progress=progress)) as finished:
        for span, found in zip(spans, finished, strict=True):
            for row, column in zip(figures, found.figures.values(), strict=True):
                row[span] = column
            for name, part in found.labels.items():
                labels[name].put(span, part)
            if progress:
                progress("Rows", span.stop / held.count)
    renamed = solver.renamed(header)
    texts = {name: Labels(each.texts, each.codes) for name, each in labels.items()}
    result = held.extended(renamed, solver.figure_names, figures, texts)
    return result, [*matching.notes, *renaming_notes(renamed)]


def blocks_of(table: Any, decimal: Mark | None) -> Generator["Table", None, None]:
    """A table in memory, in blocks like those of a file."""
    from evshell.io.table import Table

    whole = Table.of(as_polars(table), decimal)
    marks = {place: whole.mark(place) for place in range(whole.frame.width)}
    yield from replace(whole, marks=marks).blocks(BLOCK_ROWS)


def as_polars(table: Any) -> Any:
    """A polars frame, in which a column of mixed objects has become text."""
    import polars as pl

    held = _held(table)
    if isinstance(held, _Polars):
        return held.table
    header = [str(name) for name in held.names]
    columns = {}
    for place, name in enumerate(unique_names(header)):
        cells = _as_array(held.column(place))
        if cells.dtype.kind not in "biuf":
            columns[name] = pl.Series(list(map(_cell_text, cells.tolist())), dtype=pl.String)
        else:
            columns[name] = pl.Series(cells)
    return pl.DataFrame(columns)


def _cell_text(cell: Any) -> str | None:
    if isinstance(cell, set | frozenset | list | tuple):
        return "|".join(map(str, cell))
    return None if cell is None else str(cell)


class _Gathered:
    """The blocks' labels, under one numbering."""

    def __init__(self, count: int) -> None:
        self.texts, self.codes = [""], np.empty(count, np.intp)

    def put(self, span: slice, part: Labels) -> None:
        np.add(part.codes, len(self.texts), out=self.codes[span], dtype=np.intp)
        self.texts += part.texts


def _held(table: Any) -> "_Arrays | _Pandas | _Polars":
    pandas, polars = sys.modules.get("pandas"), sys.modules.get("polars")
    if pandas and isinstance(table, pandas.DataFrame):
        return _Pandas(table)
    if polars and isinstance(table, polars.DataFrame | polars.LazyFrame):
        return _Polars(table.collect() if isinstance(table, polars.LazyFrame) else table)
    if isinstance(table, Mapping):
        return _Arrays(table)
    raise Error(
        "a table is a dict of columns, a pandas or polars frame, or a file's path; "
        f"not {type(table).__name__}"
    )


def _cutter(column: Any, variable: Variable, decimal: Mark | None) -> Cutter:
    if type(column).__module__.startswith("polars"):
        from evshell.run.series import code_series

        mark = _mark_of(column, decimal)
        return lambda span: replace(code_series(column[span], variable, mark), mark=mark)
    cells = _as_array(column)

    @cache
    def column_mark() -> Mark | None:
        import polars as pl

        texts = [cell for cell in cells.tolist() if isinstance(cell, str)]
        return _mark_of(pl.Series(texts, dtype=pl.String), decimal)

    def cut(span: slice) -> Coded:
        coded = code_array(cells[span], variable)
        return replace(coded, mark=column_mark()) if coded.has_marks else coded

    return cut


def _mark_of(column: Any, decimal: Mark | None) -> Mark | None:
    """The decimal mark of a whole polars column."""
    from evshell.io.table import Table

    return Table.of(column.to_frame("cells"), decimal).mark(0)


def _as_array(column: Any) -> NDArray[Any]:
    if isinstance(column, np.ma.MaskedArray):
        column = column.filled(np.nan) if column.dtype.kind == "f" else column.tolist()
    if hasattr(column, "isna") and not isinstance(column.dtype, np.dtype):  # pandas' own types
        if column.dtype.kind == "f":
            stored = getattr(column.dtype, "numpy_dtype", None)
            return np.asarray(column.to_numpy(stored, na_value=np.nan))
        if column.dtype == "category" and column.cat.categories.dtype.kind == "f":
            return np.asarray(column)
        plain = column.dtype.kind in "biu" and not column.isna().any()
        return np.asarray(column.to_numpy() if plain else column.to_numpy(object, na_value=None))
    if hasattr(column, "__array__"):
        return np.asarray(column)
    return np.fromiter(column, object, len(column))


class _Arrays:
    def __init__(self, table: Mapping[Any, Any]) -> None:
        self.table, self.names = table, list(table)
        for name, column in table.items():
            listlike = isinstance(column, Sequence) and not isinstance(column, str | bytes)
            if not listlike and len(getattr(column, "shape", ())) != 1:
                raise Error(
                    f"the column {shown(str(name))} must be a list or a flat array, with a cell "
                    "for each case; `infer` takes a single case"
                )
        self.count = len(table[self.names[0]]) if table else 0
        for name, column in table.items():
            if len(column) != self.count:
                raise Error(
                    f"the columns differ in length: {shown(str(self.names[0]))} has "
                    f"{self.count:,} cells, and {shown(str(name))} has {len(column):,}"
                )

    def column(self, place: int) -> Any:
        return self.table[self.names[place]]

    def extended(
        self, renamed: dict[str, str], names: list[str], figures: Floats, labels: dict[str, Labels]
    ) -> Any:
        own = {renamed.get(name, name): column for name, column in self.table.items()}
        texts = {name: column.array() for name, column in labels.items()}
        return own | dict(zip(names, figures, strict=True)) | texts


class _Pandas:
    def __init__(self, table: Any) -> None:
        self.table, self.names, self.count = table, list(table.columns), len(table)

    def column(self, place: int) -> Any:
        return self.table.iloc[:, place]

    def extended(
        self, renamed: dict[str, str], names: list[str], figures: Floats, labels: dict[str, Labels]
    ) -> Any:
        import pandas as pd

        results = pd.DataFrame(figures.T, columns=names, copy=False)
        for name, column in labels.items():
            results[name] = pd.Series(column.texts).array.take(column.codes)
        own = self.table.rename(columns=renamed).reset_index(drop=True)
        return pd.concat([own, results], axis=1).set_axis(self.table.index)


class _Polars:
    def __init__(self, table: Any) -> None:
        self.table, self.names, self.count = table, table.columns, table.height

    def column(self, place: int) -> Any:
        column = self.table.to_series(place)
        if column.dtype.to_python() is bool and not column.has_nulls():
            column = column.to_numpy()  # at once, rather than for each block
        return column

    def extended(
        self, renamed: dict[str, str], names: list[str], figures: Floats, labels: dict[str, Labels]
    ) -> Any:
        from evshell.run.series import result_series

        results = result_series(dict(zip(names, figures, strict=True)), labels)
        return self.table.rename(renamed).hstack(results)
