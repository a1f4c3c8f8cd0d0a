"""Draws that are never rejected, however high the conflict.

Draw a value x by its plausibility, and then each rule's outcome among those that spare x. A choice
that leaves n values can be reached in n ways, so it weighs 1 / n:

    surviving = mean(1 / n) Σ Pl(x)        Bel(T) = mean([survivors ⊆ T] / n) Σ Pl(x)

Karp and Luby (1983); Moral and Wilson (1996). Pl of a single value needs no draws, only the
divisor. Outcomes and survivors are bits: rows by words of 64 draws.
"""

from math import inf, sqrt

import numpy as np

from evshell.engine import limits
from evshell.engine.arithmetic.arrays import Floats, Index
from evshell.engine.routes.survivors.claims import Case, Words, packed, unpacked

_UNSEEN = 3  # draws that a kind of choice may be worth, at 95%, although none was made


class Draws:
    """The draws of one case. Each call of `grow` makes more."""

    def __init__(self, case: Case, singles: Floats, seed: int) -> None:
        """`singles` are the logarithms of the single values' Pl, not all of them of 0."""
        self._case = case
        self._random = np.random.default_rng(seed)
        self.scale = float(singles.max())
        self._plausibilities = np.exp(singles - self.scale)
        self._rows, lengths = case.rows, case.lengths
        holds = case.claims.holds[self._rows]
        self._starts = np.cumsum(lengths) - lengths
        self._inner = np.delete(np.arange(len(holds)), self._starts + lengths - 1)
        self._rule_of = np.repeat(np.arange(len(lengths)), lengths - 1)
        running = holds * case.weights[self._rows, None]
        for place in range(1, lengths.max()):
            rows = self._starts[lengths > place] + place
            running[rows] += running[rows - 1]
        totals = running[self._starts + lengths - 1][self._rule_of]
        shares = running[self._inner] / np.where(totals > 0, totals, 1)
        # Given x, a rule is past an outcome if its random number is at or above this edge.
        self._edges = np.rint(shares * 2**31).astype(np.uint32)
        self._killers = [np.flatnonzero(~column) for column in holds.T]
        self.cost = 2 * len(self._inner) + len(self._plausibilities)  # of one draw
        self._batch = 64 * int(np.clip(limits.LARGEST_BLOCK // (32 * self.cost), 1, 64))
        self.work = self.count = 0
        self._kept: list[tuple[Words, Words, Floats]] = []
        self._sums = np.zeros((2, 1 + 2 * case.claims.figures))  # of weights, and of their squares

    def grow(self) -> bool:
        claims, batch = self._case.claims, self._batch
        counts = self._random.multinomial(batch, self._plausibilities / self._plausibilities.sum())
        raw = self._random.bit_generator.random_raw((len(self._starts), batch // 2))
        numbers = raw.view(np.uint32)
        numbers >>= 1
        if len(self._rule_of) > len(numbers) or self._case.lengths.min() < 2:
            numbers = numbers[self._rule_of]
        past = packed(numbers >= self._edges.repeat(counts, axis=1))
        chosen = np.full((len(self._rows), batch // 64), ~np.uint64(0))
        chosen[self._inner] = ~past
        chosen[self._inner + 1] &= past
        alive = ~np.array([np.bitwise_or.reduce(chosen[rows]) for rows in self._killers])
        weights = 1 / unpacked(alive, batch).sum(0, dtype=np.int32)
        lone = np.bitwise_count(alive & packed(weights == 1)).sum(1)
        self._sums[:, 1 : 1 + claims.size] += lone
        others = 1 + claims.size + np.arange(len(claims.asked))
        for row in (0, *others, *(others + claims.figures)):
            scores = self._scores(row, alive, weights)
            self._sums[:, row] += scores.sum(), scores @ scores
        self._kept.append((chosen, alive, weights))
        self.count += batch
        self.work += batch * self.cost + limits.CALLS_WORK
        return True

    def _scores(self, row: int, alive: Words, weights: Floats) -> Floats:
        """Each draw's weight if it counts for a row, and otherwise 0."""
        is_pl, asked = self._case.claims.figure(row)
        found = np.bitwise_or.reduce(alive[asked if is_pl else ~asked])
        return weights * unpacked(found if is_pl else ~found, len(weights))

    @property
    def rows(self) -> Floats:
        claims = self._case.claims
        found: Floats = self._sums[0] * (self._plausibilities.sum() / self.count)
        found[1 + claims.figures :][: claims.size] = self._plausibilities
        return found

    @property
    def bound(self) -> float:
        """Two standard errors of the least certain figure, by the delta method."""
        if not self.count:
            return inf
        sums, squares = self._sums
        figures = sums / sums[0]
        spread = squares * (1 - 2 * figures) + figures**2 * squares[0]
        # The divisor's own error is all that the conflict and the single values' Pl have.
        surviving = self.rows[0]
        largest = max(1 / surviving, surviving * np.exp(self.scale))
        of_divisor = largest**2 * (squares[0] - sums[0] ** 2 / self.count)
        return float((2 * sqrt(max(spread.max(), of_divisor, 0)) + _UNSEEN) / sums[0])

    def slopes(self, wanted: Index) -> Floats:
        """The share of a row that comes from draws of an outcome, over that outcome's weight."""
        sums = np.zeros((len(wanted), len(self._rows)))
        for chosen, alive, weights in self._kept:
            scores = np.array([self._scores(row, alive, weights) for row in wanted], np.float32)
            sums += scores @ unpacked(chosen, len(weights)).astype(np.float32).T
        own = self._case.weights[self._rows]
        found = np.zeros((len(wanted), len(self._case.weights)))
        found[:, self._rows] = sums / np.where(own > 0, own, inf)
        return found * (self._plausibilities.sum() / self.count)

    def widened(self, ratios: Floats) -> Floats:
        return self.bound * np.sqrt(ratios)
