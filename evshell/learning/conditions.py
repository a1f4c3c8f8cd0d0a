"""The conditions on one input that a rule may have as its premise."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from evshell.engine import Cases, Floats
from evshell.importers.drafting import among
from evshell.language.expressions import Constant, Read
from evshell.language.propositions import Compare, Is
from evshell.language.variables import Variable
from evshell.language.writing import quote, write_number, write_proposition

QUANTILES = 8
Truths = NDArray[np.intp]


@dataclass(frozen=True, slots=True)
class Condition:
    variable: Variable
    test: Is | Compare
    text: str
    words: str  # for its rule's name
    by_value: bool = False  # it lists values, and may be joined with another that does


def one_of(variable: Variable, mask: int) -> Condition:
    test, values = Is(variable, mask), variable.named(mask)
    text = among(variable.name, values)
    if variable.yes is not None and len(values) == 1:
        text = "not " * (mask != 1 << variable.yes) + quote(variable.name)
    return Condition(
        variable, test, text, " or ".join(values) if len(values) < 3 else "in set", True
    )


def conditions_on(variable: Variable, cases: Cases, truths: Truths) -> Iterator[Condition]:
    if variable.kind == "number":
        for cut in _cuts(np.asarray(cases.numbers[variable.name], float), truths):
            for operator, word in ((">=", "from"), ("<", "under")):
                test = Compare(operator, Read(variable), Constant(cut))
                yield Condition(variable, test, write_proposition(test), f"{word} {cut:g}")
        return
    yield from (one_of(variable, 1 << i) for i in range(len(variable.values)))
    for i, grade in list(enumerate(variable.numbers or ()))[1:-1]:  # declared in rising order
        up, down = variable.everything >> i << i, (2 << i) - 1
        for operator, word, mask in ((">=", "from", up), ("<=", "to", down)):
            text = f"{quote(variable.name)} {operator} {write_number(grade)}"
            yield Condition(variable, Is(variable, mask), text, f"{word} {grade:g}")


def _cuts(figures: Floats, truths: Truths) -> list[float]:
    """Where the hypotheses part best, and evenly spaced places for a gradual trend."""
    order = np.argsort(figures, kind="stable")[: np.count_nonzero(~np.isnan(figures))]
    figures, truths = figures[order], truths[order]
    rises = np.flatnonzero(figures[1:] > figures[:-1]) + 1
    if not len(rises):
        return []
    best = _gini_splits(truths, rises, 0, len(figures), depth=2)
    even = np.searchsorted(rises, np.arange(1, QUANTILES) * len(figures) / QUANTILES)
    near = len(figures) / QUANTILES / 2
    spread = rises[np.minimum(even, len(rises) - 1)].tolist()
    places = {*best, *(at for at in spread if all(abs(at - other) > near for other in best))}
    return [_roundest(float(figures[at - 1]), float(figures[at])) for at in sorted(places)]


def _gini_splits(truths: Truths, rises: Truths, start: int, stop: int, depth: int) -> list[int]:
    """The splits of least Gini impurity, as a small decision tree would make them."""
    own, places = truths[start:stop], rises[(rises > start) & (rises < stop)] - start
    if not depth or not len(places) or own.min() == own.max():
        return []
    purity = np.zeros(len(places))
    for hypothesis in np.unique(own):
        counts = np.cumsum(own == hypothesis)
        below = counts[places - 1]
        purity += below**2 / places + (counts[-1] - below) ** 2 / (len(own) - places)
    at = start + int(places[purity.argmax()])
    sides = (start, at), (at, stop)
    return [
        at,
        *(place for side in sides for place in _gini_splits(truths, rises, *side, depth - 1)),
    ]


def _roundest(low: float, high: float) -> float:
    """A number above `low` and at most `high`, near their middle and with few digits."""
    middle = low / 2 + high / 2
    rounded = (float(f"{middle:.{digits}g}") for digits in range(1, 17))
    return next((cut for cut in rounded if low < cut <= high), high)
