"""What the columns of a symptom table hold, told from their headings and their cells."""

import re
from dataclasses import dataclass, replace

import polars as pl

from evshell.errors import Error
from evshell.io.layout import tidy_name, unique_names
from evshell.io.table import Table
from evshell.run import matching
from evshell.words import fold, listed

_SPELLINGS = {
    "disease": "disease diagnosis diagnoses prognosis condition illness disorder fault cause "
    "hypothesis hypotheses class pest penyakit hama kerusakan krankheit diagnose maladie "
    "enfermedad enfermedades doenca malattia",
    "symptom": "symptom sign finding evidence observation gejala symptome sintoma sintomo",
    "weight": "weight mass belief cf certainty probability confidence score strength "
    "bobot nilai densitas gewicht poids peso",
    "code": "code id kode kd codigo codice",
    "name": "name label nama nom nombre nome",
}
_WORDS = {word: role for role, words in _SPELLINGS.items() for word in words.split()}
_COUNTERS = {"no", "no.", "nr", "nr.", "#", "index", "row", "unnamed: 0"}
_FIGURE = re.compile(r"[-+\u2212]?[\d.,]+(?:[eE][-+]?\d+)?\s*%?")
MARKS = {
    **dict.fromkeys(("x", "yes", "y", "true", "v", "+", "*", "ya", "✓", "✔", "√", "•"), 1.0),
    **dict.fromkeys(("no", "n", "false", "-", "\u2013", "\u2014", "tidak"), 0.0),
}
BLANKS = {"", "?", "na", "n/a", "#n/a", "nan", "null"}


@dataclass(frozen=True, slots=True)
class Naming:
    """The column that names a disease or a symptom and, if that is a code, its label's."""

    name: str
    label: str | None = None

    @property
    def columns(self) -> list[str]:
        return [self.name, self.label] if self.label else [self.name]


def roles(heading: str) -> list[str]:
    """For each word, its role; an empty one if it has none."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z][a-zD])", " ", heading)
    return _roles(heading) if any(_roles(heading)) else _roles(spaced)


def _roles(heading: str) -> list[str]:
    words = re.findall("[a-z]+", re.sub("[\u0300-\u036f]", "", fold(heading)))
    return [_WORDS.get(word) or _WORDS.get(word.removesuffix("s"), "") for word in words]


def side(heading: str) -> str | None:
    """`disease` or `symptom`, whichever comes first: a corner cell names its rows first."""
    return next((role for role in roles(heading) if role in ("disease", "symptom")), None)


def holds_weights(column: pl.Series) -> bool:
    """Most cells decide, so that a slip of the hand is reported rather than hiding its column."""
    cells = [cell for cell in column.drop_nulls() if fold(cell) not in BLANKS]
    return 2 * sum(fold(c) in MARKS or bool(_FIGURE.fullmatch(c)) for c in cells) >= len(cells)


def counts_rows(column: pl.Series) -> bool:
    in_order = column.to_list() in (
        [str(first + i) for i in range(len(column))] for first in (0, 1)
    )
    return fold(column.name) in _COUNTERS or (in_order and len(column) > 2)


def find_column(table: Table, name: str) -> str:
    columns = table.frame.columns
    return columns[matching.find_column(columns, name, table.name)]


def under_groups(table: Table) -> Table:
    """A first header may only group the columns, and the next row name them."""
    below = tuple(tidy_name(cell or "") for cell in table.frame.row(0))
    naming = [cell for cell in below if side(cell) and all(roles(cell))]
    if all(table.header) or any(map(side, table.header)) or not naming or len(table.lines) < 2:
        return table
    body = table.only(table.lines > table.lines[0])
    frame = body.frame.rename(dict(zip(body.frame.columns, unique_names(below), strict=True)))
    note = f"Took the header from the row under the groups ({table.place(0)})."
    return replace(body, frame=frame, header=below, notes=(*table.notes, note))


def namings(table: Table, which: str, chosen: str | None) -> list[Naming]:
    """Where the diseases or the symptoms are named. `Symptom 1`, `Symptom 2`... are several."""
    found = [c.name for c in table.frame.iter_columns() if _names(c, which)]
    codes = [name for name in found if "code" in roles(name)]
    labels = [name for name in found if name not in codes]
    if chosen is not None:
        column = find_column(table, chosen)
        codes, labels = ([column], labels) if column in codes else (codes, [column])
    elif len(labels) > 1 and all(name[-1].isdigit() for name in labels):
        return [Naming(name) for name in labels]
    labels = [name for name in labels if all(roles(name))] or labels
    if len(labels) > 1 or len(codes) > 1:
        raise Error(
            f"in {table.name}, any of {listed(found)} could name the {which}; "
            f"choose one with --{which}"
        )
    if labels and not codes:
        codes = _beside(table, labels[0], -1, "code")
    elif codes and not labels:
        labels = _beside(table, codes[0], 1, "name")
    return [Naming(*codes, *labels)] if codes or labels else []


def _names(column: pl.Series, which: str) -> bool:
    """A matrix may have a column of weights called `Murphy's sign` or `Symptom 1`."""
    own = roles(column.name)
    if side(column.name) != which or "weight" in own:
        return False
    return (all(own) and not column.name[-1].isdigit()) or not holds_weights(column)


def _beside(table: Table, column: str, step: int, role: str) -> list[str]:
    """The neighbouring column, if its heading is a bare `code` or `name`."""
    at = table.frame.columns.index(column) + step
    near = table.frame.columns[at : at + 1] if at >= 0 else []
    return [name for name in near if roles(name) == [role]]
