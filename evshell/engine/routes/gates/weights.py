"""The weights of a diagram's branches, from those of the rules' outcomes.

A diagram skips a source wherever it does not matter, so each source's branches must sum to 1. The
rules on one event are therefore combined by Dempster's rule, and the surviving mass set aside.
"""

from collections.abc import Sequence
from itertools import accumulate

import numpy as np

from evshell.engine.arithmetic.arrays import Array, Index, scatter
from evshell.engine.arithmetic.products import Products
from evshell.engine.arithmetic.tape import Traced
from evshell.engine.arithmetic.wide import Wide
from evshell.engine.routes.gates.translation import SourceBits

_Round = tuple[Index, Index, Index, int]  # masses times weights, added into so many new masses


class Weights:
    def __init__(self, sources: Sequence[SourceBits]) -> None:
        self._rounds: list[_Round] = []
        # Each source's sets so far, with the rows of their masses. Row 0 stays all ones.
        rows = [{-1: 0} for _ in sources]
        clashing = set()
        for turn in range(max([1, *(len(source.rules) for source in sources)])):
            terms, size = [(0, 0, 0)], 1
            for i, source in enumerate(sources):
                outcomes = source.rules[turn] if turn < len(source.rules) else [(-1, 0)]
                after: dict[int, int] = {}
                for left, row in rows[i].items():
                    for mask, weight in outcomes:
                        if left & mask:
                            target = after.setdefault(left & mask, size + len(after))
                            terms.append((row, weight, target))
                        else:
                            clashing.add(i)
                rows[i], size = after, size + len(after)
            masses, weights, targets = np.array(terms).T
            self._rounds.append((masses, weights, targets, size))
        self.divides = bool(clashing)
        places = {source: place for place, source in enumerate(sorted(clashing), 1)}
        # Rows 0 and 1 of the branches are ones and zeros.
        self.starts = list(accumulate((len(source.bits) + 1 for source in sources), initial=2))
        owners, branches = np.zeros(size, np.intp), np.zeros((2, size), np.intp)
        for i, source in enumerate(sources):
            for mask, *own in zip(source.sets, *source.branches, strict=True):
                row = rows[i][mask if source.rules else -1]
                owners[row] = places.get(i, 0)
                branches[:, row] = [self.starts[i] + min(b, len(source.bits)) for b in own]
        # Of each source, the row of each set's mass.
        self.rows = [
            own if s.rules else {s.sets[0]: own[-1]} for s, own in zip(sources, rows, strict=True)
        ]
        self.runs = 1 if (branches[0] == branches[1]).all() else 2
        self._owners, self._branches = owners, branches[: self.runs]
        self._totalled = np.append(0, np.flatnonzero(owners))
        self._totals = len(places) + 1
        self._product = Products(np.arange(self._totals)[:, None], share=False)

    def __call__(self, weights: Array) -> tuple[Array, list[Array], Array]:
        """The masses of the sources' sets; the branches' weights in each run; and what survives."""
        masses = surviving = weights[:1]
        for rows, outcomes, targets, size in self._rounds:
            masses = scatter(masses[rows] * weights[outcomes], targets, size)
        if self.divides:
            totals = scatter(masses[self._totalled], self._owners[self._totalled], self._totals)
            masses, surviving = masses * _inverse(totals)[self._owners], self._product(totals)
        runs = [scatter(masses, rows, self.starts[-1]) for rows in self._branches]
        return masses, runs, surviving


def _inverse(totals: Array) -> Array:
    """1 / totals, or 0 where nothing survives."""
    if isinstance(totals, Traced):
        inverse = _inverse(totals.value)
        derivative = inverse * inverse * np.array(-1.0)
        return totals.tape.record(inverse, (totals.step, lambda gradient: gradient * derivative))
    if isinstance(totals, Wide):
        return Wide.of(_inverse(totals.fraction), -totals.exponent)
    return np.divide(1.0, totals, out=np.zeros_like(totals), where=totals != 0)
