"""Findings that are listed in a cell, or across cells, rather than each under its own heading."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from evshell.errors import Error
from evshell.language.answers import UNKNOWN
from evshell.language.locales import locale_of
from evshell.language.model import RuleBase
from evshell.run.cells import EXPORTED_BLANKS, Coded, Faults, add_faults
from evshell.run.naming import NameFinder, called, spellings_of
from evshell.words import did_you_mean, shown

Listed = tuple[str, str | Error]  # a question and its answer; or the text, and what is wrong
_Reader = Callable[[str], Listed | None]

_PIECE = re.compile(r"(?:[=@]\s*\d+,\d+|[^,;|\n])+")  # a decimal comma parts nothing
_WRAPPING = re.compile(r"""^[\s\[{"']*(?:[-*•]\s+|\d+[.)]\s+)?|[\s\]}"'.]+$""")
_ITEM = re.compile(r"(.*?)\s*(?:(\(\s*[-+]\s*\)|-)|(@.*))?", re.DOTALL)
_DENIAL = re.compile(r"(?i)(?:no|not|without|tidak(?: ada)?|tanpa|tdk)[\s_]+(.+)")
_JOINERS = (re.compile(r"(?i)[+&]|\s(?:and|dan)\s"), re.compile(r"\s"))
OTHER_FINDINGS = "other_findings"  # an `open` input of this name takes those that are not declared
_BLANKS = UNKNOWN | EXPORTED_BLANKS
_NOTHING = frozenset({"-", "\u2013", "0", "none", "nil", "tidak ada"})


def items_of(cell: Any) -> list[str]:
    """The parts of a list, without their bullets and quotes."""
    if isinstance(cell, list | tuple | set | frozenset | np.ndarray):
        return [item for each in cell for item in items_of(each)]
    pieces = _PIECE.findall("" if cell is None else str(cell))
    return [item for piece in pieces if (item := _WRAPPING.sub("", piece))]


def is_filler(item: str) -> bool:
    return item.lower() in _BLANKS or item.lower() in _NOTHING


def subject_of(item: str) -> tuple[str, str]:
    """`fever (-)` is fever and `no`; `fever @ 0.8` is fever and `yes @ 0.8`."""
    parts = _ITEM.fullmatch(item)
    assert parts is not None
    subject, sign, degree = parts.groups("")
    return subject, "no" if "-" in sign else f"yes {degree}".strip()


def denied_by(item: str) -> str | None:
    """`fever`, for `no fever`."""
    denial = _DENIAL.fullmatch(item)
    return denial[1] if denial else None


class ListReader:
    """Reads lists against one knowledge base's questions."""

    def __init__(self, kb: RuleBase) -> None:
        self._questions = {name: kb.variables[name] for name in kb.questions}
        self._names = NameFinder.of(self._questions.values())
        self._blanks = _BLANKS.union(locale_of(kb.language).unknown)
        pieces = (len(_PIECE.findall(text)) for text in spellings_of(self._questions.values()))
        self._takes_others = any(v.open and v.name == OTHER_FINDINGS for v in kb.variables.values())
        self._longest = max(pieces, default=1) or 1

    def in_cell(self, cell: Any) -> list[Listed]:
        return list(self._in_items(items_of(cell), self._one))

    def columns(
        self, lists: Sequence[Coded], count: int, denied: Sequence[str], faults: Faults
    ) -> dict[str, Coded]:
        """A column for each question that is listed. Those in `denied` are otherwise no.

        A row whose lists are blank says nothing, and one with a bad item denies nothing.
        """
        one = lru_cache(None)(self._one)
        said: dict[str, dict[int, str]] = {name: {} for name in denied}
        complete, problems = np.zeros(count, bool), []
        for column in lists:
            cells = list(map(items_of, column.values))
            filled = [any(item.lower() not in self._blanks for item in own) for own in cells]
            complete |= np.array(filled, bool).take(column.codes)
            found = [list(self._in_items(own, one)) for own in cells]
            for row, code in enumerate(column.codes.tolist()):
                for name, answer in found[code]:
                    if isinstance(answer, Error) and name and self._takes_others:
                        said.setdefault(OTHER_FINDINGS, {})[row] = "unfamiliar"
                    elif isinstance(answer, Error):
                        problems.append((row, name, answer))
                    elif said.setdefault(name, {}).setdefault(row, answer) != answer:
                        twice = f"{called(self._questions[name])} is listed with two answers"
                        problems.append((row, "", Error(twice)))
        hint = lru_cache(None)(self._hint)
        for place, (row, text, problem) in enumerate(problems):
            complete[row] = False
            # Searching for a likeness is slow, so only the first few get one.
            add_faults(faults, [(row, f"{problem}{hint(text) if text and place < 100 else ''}")])
        unlisted = dict.fromkeys(denied, complete)
        return {name: _coded(rows, unlisted.get(name), count) for name, rows in said.items()}

    def _hint(self, text: str) -> str:
        guess = did_you_mean(text, spellings_of(self._questions.values()))
        return f"; {guess}" if guess else ""

    def _in_items(self, items: list[str], one: _Reader) -> Iterator[Listed]:
        """A label may hold commas, so the longest run of items that names a question wins."""
        start = 0
        while start < len(items):
            for stop in range(min(start + self._longest, len(items)), start, -1):
                if found := one(", ".join(items[start:stop])):
                    yield found
                    break
            else:
                yield from self._joined(items[start], one)
            start = stop

    def _joined(self, item: str, one: _Reader) -> list[Listed]:
        """`fever and cough`, or `G01 G02`. In `no fever and cough`, the `no` may cover both."""
        if item.lower() in self._blanks or is_filler(item):
            return []
        for joiner in () if denied_by(item) else _JOINERS:
            found = [one(part.strip()) for part in joiner.split(item) if part.strip()]
            if found and all(found):
                return list(filter(None, found))
        return [(item, Error(f"the finding {shown(item)} is not in the knowledge base"))]

    def _one(self, item: str) -> Listed | None:
        try:
            return self._answer(item)
        except Error as error:
            return "", error

    def _answer(self, item: str) -> Listed | None:
        subject, answer = (item, "yes") if item in self._questions else subject_of(item)
        name = self._names.find(subject) if not subject.startswith("-") else None
        if not name and answer.startswith("yes") and (rest := denied_by(subject)):
            name, answer = self._names.find(rest), answer.replace("yes", "no", 1)
        if name and self._questions[name].yes is None:
            raise Error(f"{called(self._questions[name])} is listed without `=` and its answer")
        if name:
            return None if "," in answer.replace("0,", "0.", 1) else (name, answer)
        subject, equals, answer = item.partition("=")
        name = self._names.find(subject.strip()) if equals and ", " not in answer else None
        return (name, answer.strip()) if name else None


def _coded(answers: dict[int, str], unlisted_is_no: Any, count: int) -> Coded:
    values = [None, "no", *sorted(set(answers.values()) - {"no"})]
    places = {value: place for place, value in enumerate(values)}
    codes = np.zeros(count, np.min_scalar_type(len(values)))
    if unlisted_is_no is not None:
        codes[unlisted_is_no] = 1
    codes[list(answers)] = [places[answer] for answer in answers.values()]
    return Coded(values, codes)


def known_share(findings: ListReader, cells: Iterable[Any], numbers: bool) -> float | None:
    """The share of a column's items that name questions; None if it lists nothing.

    Without `numbers`, a figure is taken for a figure, even if some question has it as its code.
    """
    found = [finding for cell in cells for finding in findings.in_cell(cell)]
    known = [n for n, answer in found if isinstance(answer, str) and (numbers or not n.isdigit())]
    return len(known) / len(found) if found else None
