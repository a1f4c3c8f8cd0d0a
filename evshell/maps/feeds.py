"""Layers' figures as answers: a window of the map becomes a block of cases."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evshell.engine.cases import Cases, Choices
from evshell.errors import Error
from evshell.language.answers import parse_answer
from evshell.language.model import Answer, Answers, RuleBase
from evshell.language.tokens import as_number
from evshell.language.variables import Variable
from evshell.maps.grid import Grid, Values, Window
from evshell.maps.layer import Layer
from evshell.words import listed, shown

Flags = NDArray[np.bool_]
_BAD = object()


@dataclass
class Fault:
    """Cells that have no figures for one reason, and the first of them."""

    subject: str
    cells: int
    first: tuple[int, int]  # row and column
    cause: str  # in that cell

    def __add__(self, other: "Fault") -> "Fault":
        earlier = self if self.first < other.first else other
        return Fault(self.subject, self.cells + other.cells, earlier.first, earlier.cause)


def cell_of(window: Window, index: int) -> tuple[int, int]:
    return window.top + index // window.width, window.left + index % window.width


@dataclass
class Column:
    answers: Values | Choices
    unanswered: Flags | None  # None if no cell is
    bad: Flags | None


class Feed(ABC):
    """A layer, and the question that it answers."""

    def __init__(self, kb: RuleBase, variable: Variable, file: str, layer: Layer) -> None:
        self.kb, self.variable, self.file, self.layer = kb, variable, file, layer

    @abstractmethod
    def column(self, figures: Values) -> Column: ...

    def _parsed(self, text: str) -> Any:
        try:
            return parse_answer(self.kb, self.variable, text)
        except Error:
            return _BAD

    def cause(self, figure: np.floating[Any]) -> str:
        """Why a figure is no answer, in the words that typing it would get."""
        labels = self.layer.labels
        text = labels[int(figure)] if labels else str(figure).removesuffix(".0")
        try:
            parse_answer(self.kb, self.variable, text)
        except Error as error:
            if labels or self.variable.kind == "number" or self.variable.numbers:
                return str(error)
            return f'{error}. Declare class codes as in {{1: "{self.variable.values[0]}"}}'
        return f"{text} is not an answer to {shown(self.variable.name)}"


class _Measured(Feed):
    def __init__(self, kb: RuleBase, variable: Variable, file: str, layer: Layer) -> None:
        super().__init__(kb, variable, file, layer)
        answers = [self._parsed(label) for label in layer.labels or ()]
        self._labelled = np.array([np.inf if a is _BAD else a for a in [*answers, None]], float)

    def column(self, figures: Values) -> Column:
        if self.layer.labels:
            figures = self._labelled.take(np.nan_to_num(figures, nan=-1).astype(np.intp))
        largest = float(np.finfo(figures.dtype).max)
        low, high = max(self.variable.low, -largest), min(self.variable.high, largest)
        if low <= figures.min() and figures.max() <= high:  # false if any is NaN
            return Column(figures, None, None)
        return Column(figures, _any(np.isnan(figures)), _any((figures < low) | (figures > high)))


class _Classed(Feed):
    def __init__(self, kb: RuleBase, variable: Variable, file: str, layer: Layer) -> None:
        super().__init__(kb, variable, file, layer)
        meanings = dict(enumerate(layer.labels)) if layer.labels else self._codes_in_use()
        parsed = {code: self._parsed(text) for code, text in sorted(meanings.items())}
        known = {code: answer or Answer(0) for code, answer in parsed.items() if answer is not _BAD}
        if not known:
            raise Error(
                f"{file}: {self.cause(np.float32(0))}" if layer.labels else self._no_codes()
            )
        self._codes = np.array([*known, np.nan])
        answers = [*known.values(), Answer(0)]
        self._sets = tuple(dict.fromkeys([0, *(answer.mask for answer in answers)]))
        places = {mask: place for place, mask in enumerate(self._sets)}
        self._places = np.array([places[answer.mask] for answer in answers], np.int32)
        self._confidence = np.array([answer.confidence for answer in answers])

    def _codes_in_use(self) -> dict[Any, str]:
        texts = ("0", "1", *(self.variable.labels or ()), *self.variable.values)
        return {code: text for text in texts if (code := as_number(text)) is not None}

    def _no_codes(self) -> str:
        name, values = self.variable.name, self.variable.values
        return (
            f"{self.file} holds class codes, and the values of {shown(name)} are words: "
            f'{listed(values)}. Declare each with its code, as in {{1: "{values[0]}", ...}}'
        )

    def column(self, figures: Values) -> Column:
        codes = self._codes.astype(figures.dtype)
        found = codes.searchsorted(figures)
        unknown = codes.take(found) != figures
        found[unknown] = -1
        places, bad = self._places.take(found), unknown & ~np.isnan(figures)
        confidence = 1.0 if self._confidence.min() == 1 else self._confidence.take(found)
        return Column(
            Choices(self._sets, places, confidence), _any((places == 0) & ~bad), _any(bad)
        )


def _any(flags: Flags) -> Flags | None:
    return flags if flags.any() else None


def feed_of(kb: RuleBase, variable: Variable, file: str, layer: Layer) -> Feed:
    return (_Measured if variable.kind == "number" else _Classed)(kb, variable, file, layer)


@dataclass
class Reading:
    """A window's cells, row by row."""

    cases: Cases
    figures: list[Values]  # as each feed's layer gave them
    blank: Flags | None  # outside every layer
    bad: Flags | None
    faults: list[Fault]
    unanswered: list[int]  # for each feed, among the cells that are not blank


@dataclass
class Stack:
    """All that answers a knowledge base's questions, on one grid."""

    grid: Grid
    constants: Mapping[str, Answer | float]
    feeds: Sequence[Feed]

    @property
    def files(self) -> list[str]:
        return [self.grid.file, *(file for feed in self.feeds for file in feed.layer.files)]

    def read(self, window: Window) -> Reading:
        figures = [feed.layer.read(window).ravel() for feed in self.feeds]
        columns = [feed.column(own) for feed, own in zip(self.feeds, figures, strict=True)]
        blank, everywhere = self._blank(columns), Cases.one(self.constants)
        choices, numbers = dict(everywhere.choices), dict(everywhere.numbers)
        faults, unanswered, bad = [], [], None
        for feed, own, column in zip(self.feeds, figures, columns, strict=True):
            if isinstance(column.answers, Choices):
                choices[feed.variable.name] = column.answers
            else:
                numbers[feed.variable.name] = column.answers
            unanswered.append(count(_without(column.unanswered, blank)))
            if (wrong := _without(column.bad, blank)) is not None:
                first, subject = int(wrong.argmax()), f"{feed.variable.name} ({feed.file})"
                cause = feed.cause(own[first])
                faults.append(Fault(subject, count(wrong), cell_of(window, first), cause))
                bad = wrong if bad is None else bad | wrong
        cases = Cases(window.height * window.width, choices, numbers)
        return Reading(cases, figures, blank, bad, faults, unanswered)

    def answers_at(self, x: float, y: float) -> Answers:
        grid, place = self.grid, f"{x:.10g},{y:.10g}"
        cell, inside = grid.cells_at(grid.position(grid.wrapped(x), y))
        if not inside:
            raise Error(f"{place} is off the map: {grid.file} covers {grid.extent}")
        reading = self.read(Window(int(cell[0]), int(cell[1]), 1, 1))
        if reading.blank is not None:
            raise Error(f"{place} is nodata: no raster has a value there")
        if reading.faults:
            raise Error("\n".join(f"{f.subject} at {place}: {f.cause}" for f in reading.faults))
        return reading.cases.answers(0)

    def _blank(self, columns: Sequence[Column]) -> Flags | None:
        pairs = zip(self.feeds, columns, strict=True)
        gaps: list[Any] = [column.unanswered for feed, column in pairs if feed.layer.has_outline]
        if not gaps or any(gap is None for gap in gaps):
            return None
        return _any(np.logical_and.reduce(gaps))

    def close(self) -> None:
        for feed in self.feeds:
            feed.layer.close()


def _without(flags: Flags | None, others: Flags | None) -> Flags | None:
    return flags if flags is None or others is None else _any(flags & ~others)


def count(flags: Flags | None) -> int:
    return 0 if flags is None else int(np.count_nonzero(flags))
