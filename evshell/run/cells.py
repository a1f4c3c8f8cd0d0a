"""Columns of cells as a block of cases. Each distinct cell is read once."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evshell.engine import Cases, Choices
from evshell.errors import Error
from evshell.io.numbers import Mark, plain_number
from evshell.language.answers import Given, match_value, parse_answer
from evshell.language.locales import LOCALES
from evshell.language.model import Answer, RuleBase
from evshell.language.variables import Variable
from evshell.run.naming import called
from evshell.words import shown

Faults = dict[int, str]  # what is wrong, by row

FEW = 6  # distinct cells, up to which comparing beats sorting
EXPORTED_BLANKS = frozenset({"#n/a", "null", "<na>"})  # from spreadsheets, databases and pandas
_UNTICKED = frozenset({"0", "0.0", "false"})
_PIECE = re.compile(r"(@?)([^@|]+)")
_MARKED = re.compile(r"\d[.,]\d")


@dataclass(frozen=True, slots=True)
class Coded:
    """Cell i is `values[codes[i]]`, unless `figures[i]` is a number."""

    values: Sequence[Any]
    codes: NDArray[np.integer[Any]]
    figures: NDArray[np.floating[Any]] | None = None
    mark: Mark | None = None  # the column's decimal mark, if anything settles it

    @property
    def has_marks(self) -> bool:
        """Whether the decimal mark could matter to any of the values."""
        return any(isinstance(value, str) and _MARKED.search(value) for value in self.values)


def holds_dates(column: Any) -> bool:
    """Such a column lists no findings, and polars panics on spelling some dates."""
    return "date" in str(getattr(column, "dtype", "")).lower()


def code_array(cells: NDArray[Any], variable: Variable) -> Coded:
    kind = cells.dtype.kind
    if kind == "b":
        return Coded((False, True), cells.view(np.uint8))
    if kind in "iuf" and variable.kind == "number":
        if cells.dtype == np.float16:  # read as the decimal that it prints as
            cells = cells.astype(str)
        figures = cells if cells.dtype == np.float32 else cells.astype(float)
        return Coded((None,), np.zeros(len(cells), np.uint8), figures)
    if kind == "S":
        return code_objects(np.char.decode(cells, "utf-8", "replace").tolist())
    if kind == "O":
        return code_objects(cells.tolist())
    values: list[Any] = []
    codes, left = np.zeros(len(cells), np.uint8), np.ones(len(cells), bool)
    while len(values) < FEW and left.any():
        value = cells[left.argmax()]
        same = cells == value if value == value else cells != cells
        codes += same.view(np.uint8) * np.uint8(len(values))
        left &= ~same
        values.append(value)
    if left.any():
        distinct, places = np.unique(cells, return_inverse=True)
        return Coded(list(distinct), places)
    return Coded(values, codes)


def code_objects(cells: list[Any]) -> Coded:
    try:
        places = {cell: place for place, cell in enumerate(dict.fromkeys(cells))}
    except TypeError:  # some are lists or sets of values
        return Coded(cells, np.arange(len(cells)))
    return Coded(list(places), np.fromiter(map(places.__getitem__, cells), np.intp, len(cells)))


def merged(kb: RuleBase, variable: Variable, columns: Sequence[Coded]) -> Coded:
    """One column from all that answer a question. Where they disagree, the cell is an Error."""
    if len(columns) == 1:
        return columns[0]
    rows = code_objects(list(zip(*(_answers(kb, variable, c) for c in columns), strict=True)))
    return Coded([_agreed(variable, answers) for answers in rows.values], rows.codes)


def _answers(kb: RuleBase, variable: Variable, column: Coded) -> list[Any]:
    read: list[Any] = []
    for cell in column.values:
        try:
            answer = _read_cell(kb, variable, cell, column.mark)
            unticked = variable.yes is not None and str(cell).strip().lower() in _UNTICKED
            read.append(False if unticked else answer)
        except Error as error:
            read.append(error)
    answers = [read[code] for code in column.codes.tolist()]
    if column.figures is not None:
        for row in np.flatnonzero(~np.isnan(column.figures)).tolist():
            answers[row] = float(str(column.figures[row]))
    return answers


def _agreed(variable: Variable, answers: Sequence[Any]) -> Any:
    """A box left unticked gives way to an answer elsewhere in the row; the word `no` does not."""
    given = [answer for answer in answers if answer is not None and answer is not False]
    if errors := [answer for answer in given if isinstance(answer, Error)]:
        return errors[0]
    if len(set(given)) > 1:
        return Error(f"{shown(variable.name)} has two different answers in this row")
    if given:
        return given[0]
    return False if any(answer is False for answer in answers) else None


def read_cases(
    kb: RuleBase, columns: Mapping[str, Coded], count: int, faults: Faults
) -> tuple[Cases, Faults]:
    """A bad cell is left unanswered, and its row gets a fault."""
    choices, numbers = {}, {}
    for name, column in columns.items():
        variable = kb.variables[name]
        answers, complaints = _read_values(kb, variable, column.values, column.mark)
        if complaints:
            rows = np.flatnonzero(np.isin(column.codes, list(complaints)))
            codes = column.codes[rows].tolist()
            add_faults(faults, zip(rows.tolist(), map(complaints.__getitem__, codes), strict=True))
        if variable.kind == "number":
            numbers[name] = _numbers(kb, variable, column, answers, faults)
        else:
            choices[name] = _choices(answers, column.codes)
    return Cases(count, choices, numbers), faults


def add_faults(faults: Faults, more: Iterable[tuple[int, str]]) -> None:
    for row, fault in more:
        if row not in faults:
            faults[row] = fault
        elif len(faults[row]) < 400:
            faults[row] += f". {fault}"
        elif not faults[row].endswith("..."):
            faults[row] += " ..."


def _read_values(
    kb: RuleBase, variable: Variable, values: Iterable[Any], mark: Mark | None
) -> tuple[list[Given], dict[int, str]]:
    answers: list[Given] = []
    complaints = {}
    for code, value in enumerate(values):
        try:
            answers.append(_read_cell(kb, variable, value, mark))
        except Error as error:
            answers.append(None)
            complaints[code] = _complaint(variable, str(error)) + _hint(variable, value)
    return answers, complaints


def _complaint(variable: Variable, message: str) -> str:
    for name in shown(variable.title), shown(variable.name):
        if name in message:
            return message.replace(name, called(variable), 1)
    return f"for {called(variable)}, {message}"


def _hint(variable: Variable, cell: Any) -> str:
    word = str(cell).strip().casefold()
    for tag, locale in LOCALES.items():
        if variable.yes is not None and word in (locale.yes[0], locale.no[0]):
            return f'; to read this word, add `language "{tag}"` to the knowledge base'
    return ""


def _read_cell(kb: RuleBase, variable: Variable, cell: Any, mark: Mark | None) -> Given:
    if isinstance(cell, Error):
        raise Error(str(cell))
    if isinstance(cell, str) and match_value(variable, cell) is None:
        cell = plain_cell(variable, cell, mark)
    elif isinstance(cell, np.floating):  # a float32 means the decimal that it prints as
        cell = float(str(cell))
    return parse_answer(kb, variable, cell)


def plain_cell(variable: Variable, text: str, mark: Mark | None) -> str:
    """A cell as the language would write it. A declared value is never touched."""

    def plain(piece: re.Match[str]) -> str:
        at, figure = piece.groups()
        if at:  # a degree of belief is never in the thousands
            return at + plain_number(figure, "comma" if "," in figure else "point")
        declared = match_value(variable, figure.strip()) is not None
        return figure if declared else plain_number(figure, mark)

    for spelling in (text.strip(), text := " ".join(text.split())):
        if match_value(variable, spelling) is not None:
            return spelling
    return "" if text.lower() in EXPORTED_BLANKS else _PIECE.sub(plain, text)


def _choices(answers: Sequence[Given], codes: NDArray[np.integer[Any]]) -> Choices:
    given = [answer if isinstance(answer, Answer) else Answer(0) for answer in answers]
    confidence: Any = 1.0
    if any(answer.confidence < 1 for answer in given):
        confidence = np.array([answer.confidence for answer in given]).take(codes)
    places: dict[int, int] = {}
    merged = [places.setdefault(answer.mask, len(places)) for answer in given]
    if len(places) < len(given):
        codes = np.array(merged, np.min_scalar_type(len(places))).take(codes)
    return Choices(tuple(places), codes, confidence)


def _numbers(
    kb: RuleBase, variable: Variable, column: Coded, answers: Sequence[Given], faults: Faults
) -> NDArray[Any]:
    figures = column.figures
    if figures is None or any(answer is not None for answer in answers):
        spelled = np.array(answers, float).take(column.codes)
        if figures is None:
            return spelled
        figures = np.where(np.isnan(figures), spelled, figures)
    outside = (figures < variable.low) | (figures > variable.high) | np.isinf(figures)
    if outside.any():
        rows = np.flatnonzero(outside).tolist()
        _, complaints = _read_values(kb, variable, figures[rows], None)
        add_faults(faults, ((rows[i], complaint) for i, complaint in complaints.items()))
        figures = np.where(outside, np.nan, figures)
    return figures
