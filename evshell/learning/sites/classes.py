"""A layer cut into classes: ranges of a measurement, points of the compass, or codes."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_EVEN, Decimal
from itertools import pairwise

import numpy as np

from evshell.importers import drafting
from evshell.language.variables import YES_NO
from evshell.language.writing import quote, write_number
from evshell.learning.sites.survey import Indices, Readings
from evshell.maps.grid import Values

_COMPASS = ("north", "northeast", "east", "southeast", "south", "southwest", "west", "northwest")
_BEARINGS = [22.5 + 45 * i for i in range(8)]


@dataclass(frozen=True)
class Classes(ABC):
    name: str  # of the layer

    @abstractmethod
    def titles(self) -> Sequence[str]: ...

    @abstractmethod
    def premises(self) -> Sequence[str]: ...

    @abstractmethod
    def _places(self, figures: Values) -> Indices: ...

    def declaration(self) -> str:
        return f"number {quote(self.name)}"

    def of(self, figures: Values) -> Indices:
        """Each figure's class, or -1 for NaN."""
        return np.where(np.isnan(figures), -1, self._places(figures))

    def tally(self, figures: Values) -> Indices:
        return np.bincount(self.of(figures) + 1, minlength=len(self.titles()) + 1)[1:]


@dataclass(frozen=True)
class Ranges(Classes):
    """Each holds its lower edge, and the last its upper one too."""

    edges: Sequence[float]

    def declaration(self) -> str:
        low, *_, high = map(write_number, self.edges)
        return f"number {quote(self.name)} in {low}..{high} open"

    def titles(self) -> Sequence[str]:
        titles = [f"{low} to {high}" for low, high in pairwise(map(write_number, self.edges))]
        # A spreadsheet would take a leading minus for a formula.
        return [f"from {title}" if title.startswith("-") else title for title in titles]

    def premises(self) -> Sequence[str]:
        last = write_number(self.edges[-1])
        return [
            f"{low} <= {quote(self.name)} {'<=' if high == last else '<'} {high}"
            for low, high in pairwise(map(write_number, self.edges))
        ]

    def _places(self, figures: Values) -> Indices:
        return np.array(self.edges[1:-1], figures.dtype).searchsorted(figures, "right")


class Compass(Classes):
    """A bearing has no low and high end, and -1 is flat."""

    def titles(self) -> Sequence[str]:
        return "flat", *_COMPASS

    def premises(self) -> Sequence[str]:
        name = quote(self.name)
        north = f"0 <= {name} < {_BEARINGS[0]} or {name} >= {_BEARINGS[-1]}"
        return f"{name} < 0", north, *(f"{a} <= {name} < {b}" for a, b in pairwise(_BEARINGS))

    def _places(self, figures: Values) -> Indices:
        return np.where(figures < 0, 0, np.searchsorted(_BEARINGS, figures, "right") % 8 + 1)


@dataclass(frozen=True)
class Codes(Classes):
    values: Sequence[str]
    codes: Sequence[float]  # each value's figure in the layer, in rising order

    def declaration(self) -> str:
        is_yes_no = set(self.values) == set(YES_NO)
        if is_yes_no:
            return drafting.declaration("input", self.name)
        return drafting.declaration("input", self.name, self.values) + " open"

    def titles(self) -> Sequence[str]:
        return self.values

    def premises(self) -> Sequence[str]:
        return [drafting.among(self.name, [value]) for value in self.values]

    def _places(self, figures: Values) -> Indices:
        return np.array(self.codes, figures.dtype).searchsorted(figures)


def ranges(name: str, readings: Readings, quantiles: Values) -> Ranges:
    """Cut near these figures, at round numbers. The ends take in the whole study area."""
    figures = np.r_[readings.low, readings.high, quantiles].astype(readings.sample.dtype)
    between = readings.sample[(figures[0] < readings.sample) & (readings.sample < figures[1])]
    low, high, *cuts = (float(str(figure)) for figure in figures)
    # Where many cells tie at an end, as distances of 0 do, they get a class of their own.
    if low in cuts:
        cuts.append((low + float(between.min(initial=high))) / 2)
    if high in cuts:
        cuts.append((high + float(between.max(initial=low))) / 2)
    points = np.unique([low, *cuts, high])
    gaps = np.diff(points)
    rooms = np.minimum(np.r_[np.inf, gaps], np.r_[gaps, np.inf])
    first, last = rounded(low, gaps[0], ROUND_FLOOR), rounded(high, gaps[-1], ROUND_CEILING)
    if 0 < first < (high - low) / 20:  # a distance could as well have been 0
        first = 0.0
    inner = {rounded(point, room) for point, room in zip(points[1:-1], rooms[1:-1], strict=True)}
    return Ranges(name, [first, *sorted(cut for cut in inner if low < cut < last), last])


def rounded(figure: float, room: float, way: str = ROUND_HALF_EVEN) -> float:
    """To a power of ten that is at most a fifth of `room`."""
    step = Decimal(10) ** math.floor(math.log10(room / 5))
    return float((Decimal(str(figure)) / step).to_integral_value(way) * step) + 0.0
