"""What a rule may read of one input: a set of its values, or a ramp on a number."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from math import floor, log10

import numpy as np

from evshell.engine import Cases, Floats, can_fire
from evshell.importers.drafting import among
from evshell.language.expressions import FUNCTIONS
from evshell.language.propositions import Is
from evshell.language.variables import Variable
from evshell.language.writing import quote, write_number

CASES_PER_RAMP = 150  # past four ramps on a number, each needs this many
MOST_RAMPS = 8  # side by side
BENDING = 3.0  # how much dearer a ramp on part of the range is than one on all of it
TAIL = 0.002  # the share of cases at each end that may lie beyond the ramps


@dataclass(frozen=True, slots=True)
class Among:
    variable: Variable
    mask: int
    text: str
    words: str  # for its rule's name
    by_value: bool = False  # it lists values, and may be joined with another that does

    def degrees(self, cases: Cases) -> Floats:
        """How far it holds in each case: a doubtful answer counts for less."""
        column = cases.choices.get(self.variable.name)
        holds = can_fire(Is(self.variable, self.mask), cases)
        return np.broadcast_to(holds * (column.confidence if column else 1.0), cases.count)

    def price(self, cases: Cases) -> float:
        return 1.0


@dataclass(frozen=True, slots=True)
class Ramp:
    variable: Variable
    zero: float
    one: float
    whole: bool  # it spans the range

    @property
    def text(self) -> str:
        ends = ", ".join(map(write_number, (self.zero, self.one)))
        return f"ramp({quote(self.variable.name)}, {ends})"

    def degrees(self, cases: Cases) -> Floats:
        return np.nan_to_num(self._heights(cases))

    def price(self, cases: Cases) -> float:
        """What a unit of its weight costs: as if it were standardised."""
        return float(np.nanstd(self._heights(cases))) * (1 if self.whole else BENDING)

    def _heights(self, cases: Cases) -> Floats:
        heights: Floats = FUNCTIONS["ramp"](cases.number(self.variable.name), self.zero, self.one)
        return heights


Condition = Among | Ramp


def one_of(variable: Variable, mask: int) -> Among:
    values = variable.named(mask)
    text = among(variable.name, values)
    if variable.yes is not None and len(values) == 1:
        text = "not " * (mask != 1 << variable.yes) + quote(variable.name)
    return Among(variable, mask, text, " or ".join(values) if len(values) < 3 else "in set", True)


def conditions_on(variable: Variable, cases: Cases, ordered: bool) -> Iterator[Condition]:
    """`ordered` is false for codes, whose numbers are only names."""
    if variable.kind == "number":
        yield from _ramps(variable, _figures(variable, cases))
        return
    yield from (one_of(variable, 1 << i) for i in range(len(variable.values)))
    grades = variable.numbers if ordered and variable.numbers else ()
    for i, grade in list(enumerate(grades))[1:-1]:  # declared in rising order
        up, down = variable.everything >> i << i, (2 << i) - 1
        for operator, word, mask in ((">=", "from", up), ("<=", "to", down)):
            text = f"{quote(variable.name)} {operator} {write_number(grade)}"
            yield Among(variable, mask, text, f"{word} {grade:g}")


def known_range(variable: Variable, cases: Cases) -> tuple[float, float] | None:
    """A number's figures, and as far again on each side. It stays above 0 if they do."""
    figures = _figures(variable, cases)
    if not len(figures):
        return None
    low, high = float(figures.min()), float(figures.max())
    span = high - low or abs(high) or 1.0
    if not np.isfinite(2 * span):
        return low, high
    start, end = (round(end, 1 - floor(log10(span))) for end in (low - span, high + span))
    return max(start, 0.0) if low >= 0 else start, end


def _figures(variable: Variable, cases: Cases) -> Floats:
    figures = np.broadcast_to(cases.number(variable.name), cases.count)
    return np.asarray(figures[~np.isnan(figures)])


def _ramps(variable: Variable, figures: Floats) -> Iterator[Ramp]:
    """Up and down over the whole range, its halves, its quarters and so on, by quantiles."""
    if not len(figures):
        return
    parts = 4
    while parts < MOST_RAMPS and 2 * parts * CASES_PER_RAMP <= len(figures):
        parts *= 2
    shares = np.linspace(0, 1, parts + 1).clip(TAIL, 1 - TAIL)
    knots = np.quantile(figures, shares, method="nearest").tolist()
    if knots[0] == knots[-1]:  # nearly all are alike, and the few others may be the point
        knots[0], knots[-1] = float(figures.min()), float(figures.max())
    knots = _rounded(knots)
    strides = [parts >> level for level in range(parts.bit_length())]
    stretches = dict.fromkeys(ends for stride in strides for ends in pairwise(knots[::stride]))
    for low, high in stretches:
        if low < high and np.ptp(figures.clip(low, high)) > 0:
            whole = (low, high) == (knots[0], knots[-1])
            yield from (Ramp(variable, low, high, whole), Ramp(variable, high, low, whole))


def _rounded(knots: list[float]) -> list[float]:
    """Each to the few digits that tell it from its neighbours."""
    gaps = [min((abs(k - other) for other in knots if other != k), default=1.0) for k in knots]
    pairs = zip(knots, gaps, strict=True)
    return [round(knot, 1 - floor(log10(min(gap, 1e300) / 2))) + 0.0 for knot, gap in pairs]
