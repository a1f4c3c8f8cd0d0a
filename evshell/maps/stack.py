"""Layers' figures as answers: a window of the map becomes a block of cases."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from evshell.consult.caveats import unfamiliar
from evshell.engine import Cases, Choices, Flags
from evshell.errors import Error
from evshell.language.answers import parse_answer
from evshell.language.model import Answer, Answers, RuleBase
from evshell.language.tokens import as_number
from evshell.language.variables import Variable
from evshell.maps.grid import Grid, Values, Window
from evshell.maps.layer import Layer
from evshell.maps.rasters import Raster
from evshell.words import shown

_BAD = object()


class BadCells(NamedTuple):
    """Cells that have no figures for one reason."""

    first: tuple[int, int]  # row and column
    cause: str  # in that cell
    cells: int


@dataclass
class CellAnswers:
    answers: Values | Choices
    unanswered: Flags | None  # None if no cell is, which saves a pass over the window
    bad: Flags | None


@dataclass
class LayerInput(ABC):
    """A layer, and the question that it answers: a number, or a choice by class codes."""

    kb: RuleBase
    variable: Variable
    file: str
    layer: Layer

    @abstractmethod
    def column(self, figures: Values) -> CellAnswers: ...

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


@dataclass
class NumberInput(LayerInput):
    def __post_init__(self) -> None:
        answers = [self._parsed(label) for label in self.layer.labels or ()]
        self._labelled = np.array([np.inf if a is _BAD else a for a in [*answers, None]], float)

    def column(self, figures: Values) -> CellAnswers:
        if self.layer.labels:
            figures = self._labelled.take(np.nan_to_num(figures, nan=-1).astype(np.intp))
        largest = float(np.finfo(figures.dtype).max)
        low, high = max(self.variable.low, -largest), min(self.variable.high, largest)
        if low <= figures.min() and figures.max() <= high:  # false if any is NaN
            return CellAnswers(figures, None, None)
        return CellAnswers(
            figures, _any(np.isnan(figures)), _any((figures < low) | (figures > high))
        )


@dataclass
class ClassInput(LayerInput):
    def __post_init__(self) -> None:
        labels = self.layer.labels
        meanings = dict(enumerate(labels)) if labels else self._codes_in_use()
        parsed = {code: self._parsed(text) for code, text in sorted(meanings.items())}
        known = {code: answer or Answer(0) for code, answer in parsed.items() if answer is not _BAD}
        if not known:
            raise Error(f"no class in {self.file} is an answer: {self.cause(np.float32(0))}")
        self._codes = np.array([*known, np.nan])
        # An open input takes any other code, as one of all its values.
        others = Answer(self.variable.everything if self.variable.open else 0)
        answers = [*known.values(), others, Answer(0)]
        self._sets = tuple(dict.fromkeys([0, *(answer.mask for answer in answers)]))
        places = {mask: place for place, mask in enumerate(self._sets)}
        self._places = np.array([places[answer.mask] for answer in answers], np.int32)
        self._confidence = np.array([answer.confidence for answer in answers])

    def _codes_in_use(self) -> dict[Any, str]:
        texts = ("0", "1", *(self.variable.labels or ()), *self.variable.values)
        return {code: text for text in texts if (code := as_number(text)) is not None}

    def column(self, figures: Values) -> CellAnswers:
        codes = self._codes.astype(figures.dtype)
        found = codes.searchsorted(figures)
        unknown = codes.take(found) != figures
        blank = np.isnan(figures)
        found[unknown] = -2
        found[blank] = -1
        places, bad = self._places.take(found), unknown & ~blank & (not self.variable.open)
        confidence = 1.0 if self._confidence.min() == 1 else self._confidence.take(found)
        return CellAnswers(
            Choices(self._sets, places, confidence), _any((places == 0) & ~bad), _any(bad)
        )


def _any(flags: Flags) -> Flags | None:
    return flags if flags.any() else None


@dataclass
class CellCounts:
    cells: int = 0
    nodata: int = 0  # outside every raster
    masked: int = 0  # outside the study area, whatever the layers hold there
    bad: int = 0
    total_conflict: int = 0
    approximate: int = 0
    disagreeing: int = 0  # Bayes names another best value than Dempster-Shafer does
    error: float = 0.0  # the largest 95% bound
    unanswered: Counter[str] = field(default_factory=Counter)  # by question
    unfamiliar: Counter[str] = field(default_factory=Counter)  # outside an open question's values
    no_figure: Counter[str] = field(default_factory=Counter)  # by map of Bayes or certainty factors
    faults: dict[str, BadCells] = field(default_factory=dict)  # by the layer or rule at fault

    def note(self, subject: str, fault: BadCells) -> None:
        if known := self.faults.get(subject):
            fault = min(known, fault)._replace(cells=known.cells + fault.cells)
        self.faults[subject] = fault

    def add(self, other: "CellCounts") -> None:
        for name in vars(self).keys() - {"error", "faults"}:
            vars(self)[name] += vars(other)[name]
        self.error = max(self.error, other.error)
        for subject, fault in other.faults.items():
            self.note(subject, fault)


@dataclass
class WindowCases:
    """A window's cells, row by row."""

    cases: Cases
    figures: list[Values]  # as each layer gave them
    left_out: Flags | None  # masked, nodata or bad
    masked: Flags | None
    counts: CellCounts


@dataclass
class LayerStack:
    """All that answers a knowledge base's questions, on one grid."""

    grid: Grid
    constants: Mapping[str, Answer | float]
    inputs: Sequence[LayerInput]
    rasters: Sequence[Raster]  # that the layers read
    mask: Layer | None = None

    @property
    def layers(self) -> list[Layer]:
        return [*(each.layer for each in self.inputs), *filter(None, [self.mask])]

    def read(self, window: Window) -> WindowCases:
        figures = [each.layer.read(window).ravel() for each in self.inputs]
        columns = [each.column(own) for each, own in zip(self.inputs, figures, strict=True)]
        masked = _any(outside(self.mask, window)) if self.mask else None
        nodata = _without(self._nodata(columns), masked)
        left_out = blank = _either(nodata, masked)
        counts = CellCounts(window.height * window.width, count(nodata), count(masked))
        cases = Cases.one(self.constants)
        choices, numbers = dict(cases.choices), dict(cases.numbers)
        for each, own, column in zip(self.inputs, figures, columns, strict=True):
            name = each.variable.name
            if isinstance(column.answers, Choices):
                choices[name] = column.answers
            else:
                numbers[name] = column.answers
            counts.unanswered[name] = count(_without(column.unanswered, blank))
            if (bad := _without(column.bad, blank)) is not None:
                first = int(bad.argmax())
                fault = BadCells(window.cell(first), each.cause(own[first]), count(bad))
                counts.note(f"{name} ({each.file})", fault)
                left_out = _either(left_out, bad)
        counts.bad = count(left_out) - count(blank)
        cases = Cases(counts.cells, choices, numbers)
        if self.inputs:
            for variable, flags in unfamiliar(self.inputs[0].kb, cases).items():
                counts.unfamiliar[variable.name] = count(_without(flags, left_out))
        return WindowCases(cases, figures, left_out, masked, counts)

    def answers_at(self, x: float, y: float) -> Answers:
        grid, place = self.grid, f"{x:.10g},{y:.10g}"
        cell, inside = grid.cells_holding(x, y)
        if not inside:
            raise Error(f"{place} is off the map: {grid.file} covers {grid.extent}")
        reading = self.read(Window(int(cell[0]), int(cell[1]), 1, 1))
        if reading.counts.masked:
            raise Error(f"{place} is outside the study area")
        if reading.counts.nodata:
            raise Error(f"{place} is nodata: no raster has a value there")
        for subject, fault in reading.counts.faults.items():
            raise Error(f"{subject} at {place}: {fault.cause}")
        return reading.cases.answers(0)

    def _nodata(self, columns: Sequence[CellAnswers]) -> Flags | None:
        """The cells outside every layer that has an outline."""
        pairs = zip(self.inputs, columns, strict=True)
        gaps: list[Any] = [column.unanswered for each, column in pairs if each.layer.has_outline]
        if not gaps or any(gap is None for gap in gaps):
            return None
        return _any(np.logical_and.reduce(gaps))

    def close(self) -> None:
        for raster in self.rasters:
            raster.close()


def outside(mask: Layer, window: Window) -> Flags:
    """The cells, row by row, where a mask is 0 or has no value."""
    return ~(np.abs(mask.read(window).ravel()) > 0)


def _either(flags: Flags | None, others: Flags | None) -> Flags | None:
    return others if flags is None else flags if others is None else flags | others


def _without(flags: Flags | None, others: Flags | None) -> Flags | None:
    return flags if flags is None or others is None else _any(flags & ~others)


def count(flags: Flags | None) -> int:
    return 0 if flags is None else int(np.count_nonzero(flags))
