"""The contour route: Pl of a single value is the product of each source's own.

Beside a source that names single values only, such as a prior, that settles every figure.
"""

import numpy as np

from evshell.belief.frame import members
from evshell.engine.arithmetic.arrays import Array, scatter
from evshell.engine.arithmetic.products import Products
from evshell.engine.pieces import Part, values_of
from evshell.engine.routes.route import Job, Unsuited, assemble
from evshell.engine.tables import membership

MOST_CELLS = 30_000_000


class SinglePlausibilities:
    def __init__(self, part: Part) -> None:
        frame = part.frames[0]
        size = len(frame.values)
        self.cells = 1 + len(part.pieces) * size
        if self.cells > MOST_CELLS:
            raise Unsuited("there are too many sources on too many values")
        claims = [values_of(outcome, frame) for each in part.pieces for outcome in each.outcomes]
        single = np.array([claim.bit_count() == 1 for claim in claims], bool)
        others = np.flatnonzero(~single)
        if len(others) * size > 2 * MOST_CELLS:
            raise Unsuited("there are too many claims on too many values")
        outcome, value = np.nonzero(membership([claims[i] for i in others], size))
        outcome = np.concatenate([others[outcome], np.flatnonzero(single)])
        named = [claims[i].bit_length() - 1 for i in np.flatnonzero(single)]
        value = np.concatenate([value, np.array(named, np.intp)])
        owner = np.repeat(np.arange(len(part.pieces)), np.diff(part.starts))
        self._rows = np.append(0, outcome + 1)
        self._into = np.append(0, 1 + owner[outcome] * size + value)
        index = np.arange(1, self.cells).reshape(-1, size)
        self._product = Products(index if len(index) else np.zeros((1, size), np.intp), False)

    def __call__(self, weights: Array) -> Array:
        return self._product(scatter(weights[self._rows], self._into, self.cells))


class Contour:
    subtracts = False

    def __init__(self, part: Part, job: Job) -> None:
        if len(part.frames) != 1:
            raise Unsuited("it takes one frame")
        frame = part.frames[0]
        if not any(
            all(values_of(outcome, frame).bit_count() <= 1 for outcome in each.outcomes)
            for each in part.pieces
        ):
            raise Unsuited("no source names single values only")
        self._asks, self._singles = part.asks.get(frame, ()), SinglePlausibilities(part)
        self.work, self.width = 10 * self._singles.cells, 4 * self._singles.cells
        if self.work > job.most_work:
            raise Unsuited(f"it would take {self.work:,} multiplications a case")

    def reason(self) -> str:
        return "one frame, whose focal sets are all single values"

    def evaluate(self, weights: Array) -> Array:
        masses = self._singles(weights)

        def total(mask: int) -> Array:
            values = np.fromiter(members(mask), np.intp)
            return scatter(masses[values], np.zeros_like(values), 1)

        surviving = masses.sum(0).reshape((1, -1))
        return assemble(self._asks, surviving, (masses, masses), total, total)
