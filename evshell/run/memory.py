"""Cases in memory: a dict of arrays, or a pandas or polars frame, with a result of the same kind.

Neither library is imported unless the table is one of its own, or holds numbers as text.
"""

import sys
from collections.abc import Callable, Generator, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from functools import cache, partial
from itertools import islice, pairwise
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from evshell.engine import MANY_CASES, Floats, Progress
from evshell.errors import Error
from evshell.io.layout import unique_names
from evshell.io.numbers import Mark
from evshell.language.variables import Variable
from evshell.run.blocks import run_blocks
from evshell.run.cells import Coded, code_array, code_objects, holds_dates
from evshell.run.labels import Labels
from evshell.run.matching import ListOptions, Matching, match_columns
from evshell.run.outcomes import Outcomes, RowSolver, renaming_notes
from evshell.words import shown

if TYPE_CHECKING:
    from evshell.io.table import DataTable

Cutter = Callable[[slice], Coded]  # some rows of one column
_SAMPLE = 4096  # rows that show how the columns are to be read


def _solve(solver: RowSolver, matching: Matching, block: tuple[dict[int, Coded], int]) -> Outcomes:
    return solver(*matching.cases(*block))


def run_in_memory(
    solver: RowSolver,
    table: Any,
    truth: str | None = None,
    decimal: Mark | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
    listing: ListOptions = ListOptions(),  # noqa: B008
) -> tuple[Any, list[str]]:
    """The table with its result columns, and notes on how its columns were taken."""
    table = _checked(table)
    header, columns = _columns(table)

    def sample(place: int, variable: Variable) -> Coded:
        column = columns[place]
        if holds_dates(column):
            return code_objects([])
        if hasattr(column, "head"):
            return _cutter(column.head(_SAMPLE), variable, "point")(slice(None))
        top = column[:_SAMPLE] if isinstance(column, np.ndarray) else [*islice(column, _SAMPLE)]
        return code_array(_as_array(top), variable)

    matching = match_columns(solver.kb, header, sample, truth, listing=listing)
    cutters = {place: _cutter(columns[place], v, decimal) for place, v in matching.used.items()}
    count, size = len(columns[0]), solver.solver.best_size
    # The first block runs alone while the plans are made, so it is a short one.
    edges = [0, *range(min(size, MANY_CASES), count, size), count]
    spans = [slice(*ends) for ends in pairwise(edges)]
    blocks = (({n: cut(s) for n, cut in cutters.items()}, s.stop - s.start) for s in spans)
    figures = np.empty((len(solver.figure_names), count))
    labels = {name: Labels([], np.empty(count, np.intp)) for name in solver.label_names}
    finished = run_blocks(partial(_solve, solver, matching), blocks, scheduler, progress=progress)
    refusal = ""
    with closing(finished):
        for span, found in zip(spans, finished, strict=True):
            refusal = refusal or found.refusal
            for row, column in zip(figures, found.figures.values(), strict=True):
                row[span] = column
            for name, part in found.labels.items():
                labels[name].put(span, part)
            if progress and count:
                progress("Rows", span.stop / count)
    renamed = solver.renamed(header)
    result = _extended(table, renamed, solver.figure_names, figures, labels)
    return result, [*matching.notes, *renaming_notes(renamed), *refusal.splitlines()]


def blocks_of(table: Any, decimal: Mark | None) -> Generator["DataTable", None, None]:
    """A table in memory, in blocks like those of a file."""
    from evshell.io.reading import BLOCK_ROWS

    whole = as_table(table, decimal)
    marks = {place: whole.mark(place) for place in range(whole.frame.width)}
    yield from replace(whole, marks=marks).blocks(BLOCK_ROWS)


def as_table(table: Any, decimal: Mark | None) -> "DataTable":
    from evshell.io.table import DataTable

    table = _checked(table)
    return replace(DataTable.of(as_polars(table), decimal), header=tuple(_columns(table)[0]))


def as_polars(table: Any) -> Any:
    """A polars frame, in which a column of mixed objects has become text."""
    import polars as pl

    table = _checked(table)
    if isinstance(table, pl.DataFrame):
        return table
    header, columns = _columns(table)
    series = {}
    for name, cells in zip(unique_names(header), map(_as_array, columns), strict=True):
        if cells.dtype.kind in "biuf":
            series[name] = pl.Series(cells)
        else:
            series[name] = pl.Series(list(map(_cell_text, cells.tolist())), dtype=pl.String)
    return pl.DataFrame(series)


def _cell_text(cell: Any) -> str | None:
    if isinstance(cell, set | frozenset | list | tuple | np.ndarray):
        return "|".join(map(str, cell))
    return None if cell is None else str(cell)


def _is(thing: object, library: str, kind: str) -> bool:
    return library in sys.modules and isinstance(thing, getattr(sys.modules[library], kind))


def _checked(table: Any) -> Any:
    if _is(table, "polars", "LazyFrame"):
        return table.collect()
    if _is(table, "polars", "DataFrame") or _is(table, "pandas", "DataFrame"):
        return table
    if not isinstance(table, Mapping):
        raise Error(
            "a table is a dict of columns, a pandas or polars frame, or a file's path; "
            f"not {type(table).__name__}"
        )
    first = next(iter(table), None)
    for name, column in table.items():
        listlike = isinstance(column, Sequence) and not isinstance(column, str | bytes)
        if not listlike and len(getattr(column, "shape", ())) != 1:
            raise Error(
                f"the column {shown(str(name))} must be a list or a flat array, with a cell "
                "for each case; `infer` takes a single case"
            )
        if len(column) != len(table[first]):
            raise Error(
                f"the columns differ in length: {shown(str(first))} has "
                f"{len(table[first]):,} cells, and {shown(str(name))} has {len(column):,}"
            )
    return table


def _columns(table: Any) -> tuple[list[str], list[Any]]:
    """The headings, and the columns under them."""
    if _is(table, "polars", "DataFrame"):
        return table.columns, table.get_columns()
    pairs = list(table.items())
    return [str(name) for name, _ in pairs], [column for _, column in pairs]


def _cutter(column: Any, variable: Variable, decimal: Mark | None) -> Cutter:
    # Booleans with no blanks are converted at once, rather than for each block.
    if _is(column, "polars", "Series") and (
        column.dtype.to_python() is not bool or column.has_nulls()
    ):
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
    from evshell.io.table import DataTable

    return DataTable.of(column.to_frame("cells"), decimal).mark(0)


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


def _extended(
    table: Any,
    renamed: dict[str, str],
    names: list[str],
    figures: Floats,
    labels: dict[str, Labels],
) -> Any:
    """A table of the same kind, with the results after its own columns."""
    by_name = dict(zip(names, figures, strict=True))
    if isinstance(table, Mapping):
        own = {renamed.get(name, name): column for name, column in table.items()}
        return own | by_name | {name: column.array() for name, column in labels.items()}
    if _is(table, "polars", "DataFrame"):
        from evshell.run.series import result_series

        return table.rename(renamed).hstack(result_series(by_name, labels))
    import pandas as pd

    results = pd.DataFrame(figures.T, columns=names, copy=False)
    for name, column in labels.items():
        results[name] = pd.Series(column.texts).array.take(column.codes)
    own = table.rename(columns=renamed).reset_index(drop=True)
    return pd.concat([own, results], axis=1).set_axis(table.index)
