"""What a table's columns are: yes/no questions, choices, grades, numbers, or of no use."""

import re
from collections import Counter
from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import polars as pl

from evshell.errors import Error
from evshell.importers.drafting import declaration
from evshell.io.layout import tidy_name
from evshell.io.numbers import Mark
from evshell.io.table import as_text
from evshell.language.answers import choose
from evshell.language.locales import LOCALES
from evshell.language.model import Answer
from evshell.language.tokens import as_number
from evshell.language.variables import YES_NO, Variable
from evshell.language.writing import quote, write_number
from evshell.run.cells import plain_cell
from evshell.run.series import code_series
from evshell.run.ticks import Ticks
from evshell.words import fold

MOST_GRADES = 11  # whole numbers in a narrower range are listed, as on a scale from 0 to 10
MOST_CODES = 40  # a column of more whole numbers holds amounts
MOST_VALUES = 1000  # a column with more holds free text
MOST_TYPOS = 0.1  # the share of words that a column of measurements may hold
_ERROR_CELL = re.compile(r"#[A-Z/0]+[!?]|=[A-Z(].*")  # or a formula that was never computed
_NUMBER = Variable("", "number")
_DEGREE = re.compile(r"\s*@\s*[\d.,]+$")
_NAMES_ROWS = re.compile(r"(?i:(?:^|[\W_])(?:id|uuid|mrn)$|^id[\W_]|^(?:no|nr)\.?$)|[a-z]I[dD]$")


@dataclass(frozen=True, slots=True)
class ColumnKind:
    declaration: str = ""
    unfit: str = ""  # why it should be left out
    codes: bool = False  # its numbers are names of classes, and not amounts


def describe_column(
    cells: pl.Series, name: str, mark: Mark | None, language: str = "en", codes: bool | None = None
) -> ColumnKind:
    """`codes` says whether numbers in it are the names of classes, where the user has."""
    measured = None if codes else _measurements(cells, mark)
    if measured is not None and (codes is False or not _are_codes(measured)):
        return ColumnKind(f"number {quote(name)}", _numbering(name, measured))
    counts = spellings(cells, mark, answers=True)
    if not counts:
        return ColumnKind(unfit="empty")
    numbers = [number for value in counts if (number := as_number(value)) is not None]
    words = [value for value in counts if as_number(value) is None]
    is_measured = not all(number.is_integer() for number in numbers)
    if is_measured and sum(counts[word] for word in words) <= MOST_TYPOS * counts.total():
        for word in words:  # they are reported as bad cells when the rows are read
            del counts[word]
    unfit = _unfit(name, counts, len(cells), numeric=len(numbers) == len(counts) or bool(codes))
    if is_yes_or_no(counts, language):
        return ColumnKind(declaration("input", name), unfit)
    values = sorted(counts, key=_natural)
    if len(values) == 1:  # a second value gives any other answer something to be
        values.append("another" if fold(values[0]) == "other" else "other")
    listing = declaration("input", name, values)
    if len(numbers) < len(counts) or codes:
        return ColumnKind(listing, "" if codes else unfit, bool(codes))
    figures = np.repeat(numbers, list(counts.values()))
    unfit = unfit or _numbering(name, figures)
    if codes is None and _are_codes(figures):
        return ColumnKind(listing, unfit, codes=True)
    low, high = min(numbers), max(numbers)
    are_grades = all(n.is_integer() for n in numbers) and high - low < MOST_GRADES
    if len(numbers) == 1 or (are_grades and codes is None):
        if 2 < len(numbers) == high - low + 1 and abs(high) < 1e9:
            listing = f"input {quote(name)} = {{{int(low)}..{int(high)}}}"
        return ColumnKind(listing, unfit)
    return ColumnKind(f"number {quote(name)}", unfit)


def spellings(cells: pl.Series, mark: Mark | None, answers: bool = False) -> Counter[str]:
    """Each value under its commonest spelling. `answers` may be `a | b`, or have a degree."""
    tally = as_text(cells).rename("cell").drop_nulls().value_counts(name="rows")
    names: dict[str | float, str] = {}
    counts: Counter[str] = Counter()
    for cell, rows in tally.sort("rows", "cell", descending=[True, False]).iter_rows():
        if _ERROR_CELL.fullmatch(cell):
            continue
        for piece in _DEGREE.sub("", cell).split("|") if answers else [cell]:
            text = plain = " ".join(piece.split())
            with suppress(Error):  # an ambiguous number is reported when its row is read
                plain = plain_cell(_NUMBER, text, mark)
            number = as_number(plain)
            if number is not None:
                shown = text if text.isdigit() else write_number(number)  # `007` stays
                counts[names.setdefault(number, shown)] += rows
            elif _as_yes_or_no(plain) is not None and tidy_name(text):
                key = fold(text).removesuffix(".")  # a closing full stop makes no new value
                counts[names.setdefault(key, text)] += rows
    return counts


def hypotheses(cells: pl.Series, mark: Mark | None) -> list[str]:
    counts = spellings(cells, mark)
    meanings = {_as_yes_or_no(value) for value in counts}
    if len(counts) > 2 and all(meanings) and is_yes_or_no(counts) and len(meanings) == 2:
        return list(YES_NO)  # `y` in one row, and `yes` in another
    return sorted(counts, key=_natural)


def _as_yes_or_no(text: str, language: str = "en") -> int | None:
    """1 for yes, 2 for no, 0 for any other answer and None for no answer."""
    try:
        answer = choose(Variable("", "input", YES_NO, language=language), [text])
    except Error:
        return 0
    return answer.mask if isinstance(answer, Answer) else None


def is_yes_or_no(texts: Collection[str], language: str = "en") -> bool:
    """`x` and `v` are marks, unless they stand beside `y`."""
    words = [word for word in map(Ticks([list(texts)]).meaning, texts) if isinstance(word, str)]
    are_answers = all(_as_yes_or_no(word, language) != 0 for word in words)
    letters = set(map(fold, texts))
    return are_answers and not ("y" in letters and letters & {"x", "v"})


def language_of(columns: Iterable[Iterable[str]]) -> str:
    """The one in which most columns say yes and no. Single letters could be any codes."""
    votes: Counter[str] = Counter()
    for column in columns:
        words = {" ".join(text.casefold().split()) for text in column}
        for tag, locale in LOCALES.items():
            own = words.intersection(locale.yes + locale.no) - {"yes", "no"}
            votes[tag] += any(len(word) > 1 for word in own) and is_yes_or_no(words, tag)
    return max(LOCALES, key=votes.__getitem__)


def _natural(value: str) -> tuple[float, str]:
    number = as_number(value)
    return np.inf if number is None else number, fold(value)


def _measurements(cells: pl.Series, mark: Mark | None) -> np.ndarray | None:
    """The figures of a column that has many. A few typos among them do not make it text."""
    coded = code_series(cells, _NUMBER, mark)
    if coded.figures is None:
        return None
    figures = coded.figures[np.isfinite(coded.figures)]
    distinct = len(np.unique(figures))
    return figures if distinct > max(MOST_GRADES, 2 * len(coded.values)) else None


def _are_codes(figures: np.ndarray) -> bool:
    """A few whole numbers, each common, and far and unevenly apart, as in 11, 41, 42, 71."""
    values, counts = np.unique(figures, return_counts=True)
    if not 2 < len(values) <= MOST_CODES or (values % 1).any() or np.median(counts) < 10:
        return False
    step = np.gcd.reduce(np.diff(values).clip(max=2**53).astype(np.int64))
    is_round = step % 5 == 0 and len(values) < 6  # as doses of 0, 10, 50 and 200 are
    return not is_round and bool(np.ptp(values) >= max(MOST_GRADES, 2.5 * step * len(values)))


def _numbering(name: str, figures: np.ndarray) -> str:
    """Row numbers follow the order of a table, which is often the order of its labels."""
    serial = False
    if len(figures) > 4 and (figures % 1 == 0).all() and len(np.unique(figures)) == len(figures):
        rising = len(figures) > 30 and bool((np.diff(figures) > 0).all())
        serial = rising or float(np.ptp(figures)) < 1.3 * len(figures)
    return "an identifier" if serial or _NAMES_ROWS.search(name) else ""


def _unfit(name: str, counts: Counter[str], rows: int, numeric: bool) -> str:
    if len(counts) == 1 and counts.total() == rows:
        return "the same in every row"
    varied = len(counts) > max(7, counts.total() / 2) or len(counts) == counts.total() > 3
    if _NAMES_ROWS.search(name) or (varied and not numeric):
        return "an identifier"
    return "free text" if len(counts) > MOST_VALUES and not numeric else ""
