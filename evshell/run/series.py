"""From polars columns to cases, and from results back to polars columns."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from evshell.engine import Cases
from evshell.io.numbers import Mark
from evshell.io.table import DataTable, nameless
from evshell.language.model import RuleBase
from evshell.language.variables import Variable
from evshell.run.cells import FEW, Coded, Faults, add_faults, code_array, code_objects, holds_dates
from evshell.run.labels import Labels
from evshell.run.matching import ListOptions, Matching, match_columns

SHOWN_FAULTS = 5


def coded_column(table: DataTable, place: int, variable: Variable) -> Coded:
    mark = table.mark(place) if variable.kind == "number" else None
    coded = code_series(table.frame.to_series(place), variable, mark)
    return replace(coded, mark=table.mark(place)) if coded.has_marks else coded


def coded_columns(table: DataTable, matching: Matching) -> dict[int, Coded]:
    return {place: coded_column(table, place, v) for place, v in matching.used.items()}


def match_table(
    kb: RuleBase, first: DataTable, truth: str | None, scored: Variable | None, listing: ListOptions
) -> Matching:
    top = first.unpadded()

    def sample(place: int, variable: Variable) -> Coded:
        if holds_dates(top.frame.to_series(place)):
            return code_objects([])
        return coded_column(top, place, variable)

    return match_columns(kb, first.header, sample, truth, first.name, scored, listing)


def cases_of(
    table: DataTable, matching: Matching, columns: Mapping[int, Coded] | None = None
) -> tuple[Cases, Faults]:
    cases, faults = matching.cases(columns or coded_columns(table, matching), table.frame.height)
    add_faults(faults, table.faults.items())
    return cases, faults


def first_faults(table: DataTable, faults: Faults) -> list[str]:
    return [f"{table.place(row)}: {faults[row]}" for row in sorted(faults)[:SHOWN_FAULTS]]


def code_series(cells: pl.Series, variable: Variable, mark: Mark | None = None) -> Coded:
    cells, dtype = nameless(cells), cells.dtype
    if dtype == pl.Boolean and cells.has_nulls():
        return Coded((False, True, None), cells.cast(pl.UInt8).fill_null(2).to_numpy())
    if dtype == pl.Boolean or dtype.is_float() or (dtype.is_integer() and dtype != pl.Int128):
        return code_array(cells.to_numpy(), variable)
    if dtype.is_nested() or dtype in (pl.Object, pl.Binary, pl.Duration):
        return code_objects(cells.to_list())
    texts = cells.cast(pl.String)
    return _code_figures(texts, mark) if variable.kind == "number" else code_text(texts)


def code_text(texts: pl.Series) -> Coded:
    """Values are sorted, so that a block is always summed in the same order."""
    values = sorted(set(texts.head(200).to_list()) - {None})
    if len(values) <= FEW and (coded := _compared(texts, values)):
        return coded
    values = sorted(set(texts.unique().to_list()) - {None})
    codes = texts.cast(pl.Enum(values)).to_physical().cast(pl.UInt32).fill_null(len(values))
    return Coded(values + [None] * texts.has_nulls(), codes.to_numpy())


def _compared(texts: pl.Series, values: list[str]) -> Coded | None:
    """By one comparison for each value, if these are all that there are."""
    codes, left = np.full(len(texts), len(values), np.uint8), len(texts) - texts.null_count()
    for code, value in enumerate(values):
        same = texts == value
        flags = (same.fill_null(False) if same.has_nulls() else same).to_numpy()
        codes -= flags.view(np.uint8) * np.uint8(len(values) - code)
        left -= int(np.count_nonzero(flags))
    return None if left else Coded([*values, None] if texts.has_nulls() else values, codes)


def _code_figures(texts: pl.Series, mark: Mark | None) -> Coded:
    """Polars reads the plain figures, of which few are alike. The rest are read one by one."""
    bare = texts.str.strip_chars()
    if mark != "point":  # a point could then stand between thousands
        bare = bare.set(bare.str.contains(".", literal=True).fill_null(False), None)
    if mark == "comma":
        bare = bare.str.replace(",", ".", literal=True)
    figures = bare.cast(pl.Float64, strict=False)
    plain = figures.is_finite().fill_null(False)
    rest = code_text(texts.set(plain, None))
    return Coded(rest.values, rest.codes, np.where(plain.to_numpy(), figures.to_numpy(), np.nan))


def result_series(
    figures: Mapping[str, NDArray[Any]], labels: Mapping[str, Labels], blank: str | None = ""
) -> list[pl.Series]:
    """Where there is no figure there is a null, and where there is no verdict a `blank`."""
    found = [pl.Series(name, column, nan_to_null=True) for name, column in figures.items()]
    for name, column in labels.items():
        texts = pl.Series(name, [text or blank for text in column.texts], pl.String)
        found.append(texts.gather(column.codes))
    return found
