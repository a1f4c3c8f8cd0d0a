"""Draws that are never rejected, however high the conflict.

Draw a value x by its plausibility, and then each rule's outcome among those that spare x. A choice
that leaves n values can be reached in n ways, so it weighs 1 / n. For a figure that counts f(S) of
the survivors S, this is the method of Karp and Luby (1983) and Moral and Wilson (1996):

    figure = mean(f(S) / n) Σ Pl(x)

The series has already summed f(S ∩ H), for the most plausible values H. So x and n range over the
other values alone, and a draw counts f(S) - f(S ∩ H), which is far less to estimate.

Outcomes and survivors are bits: rows by words of 64 draws.
"""

from math import exp, inf, sqrt

import numpy as np

from evshell.engine import limits
from evshell.engine.arithmetic.arrays import Array, Floats, Index
from evshell.engine.routes.survivors.claims import CaseRules, Words, packed, unpacked
from evshell.engine.routes.survivors.series import Series


class WeighedDraws:
    """The draws of one case. Each call of `grow` makes more."""

    def __init__(self, case: CaseRules, series: Series | None, seed: int) -> None:
        self._case, self._series = case, series
        self._random = np.random.default_rng(seed)
        singles = series.singles if series else case.log_plausibilities()
        self.scale = float(singles.max())
        self._plausibilities = np.exp(singles - self.scale)
        self._summed = np.zeros(len(singles), bool)
        self._summed[series.values if series else []] = True
        self._known = series.rows if series else np.zeros(1)
        self._known_bound = series.bound if series else 0.0
        chances = np.exp(np.where(self._summed, -inf, singles - singles[~self._summed].max()))
        self._chances = chances / chances.sum()
        self._total = self._plausibilities[~self._summed].sum()

        self._rows, ends = case.rows, np.cumsum(case.lengths) - 1
        self._inner = np.delete(np.arange(len(self._rows)), ends)
        self._rule_of = np.repeat(np.arange(len(ends)), case.lengths - 1)
        running = case.running_sums()
        totals = running[ends[self._rule_of]]
        # Given x, a rule is past an outcome if its random number is at or above this edge.
        self._edges = (running[self._inner] / (totals + (totals == 0)) * 2**31).astype(np.uint32)
        # The outcomes that exclude each value, value by value. An extra row is never chosen.
        excludes = np.vstack([~case.claims.holds[self._rows], np.ones(len(singles), bool)])
        values, self._excluding = np.divmod(np.flatnonzero(excludes.T), len(excludes))
        self._firsts = np.searchsorted(values, np.arange(len(singles)))
        scoring = len(singles) + 10 * int(self._summed.sum())
        self._cost = len(self._inner) + len(values) // 64 + scoring  # of one draw
        self.work = self._count = 0
        self._kept: list[tuple[Words, Words, Floats]] = []
        # For each row, the sums of its scores, their squares, and their products with row 0's.
        self._sums = np.zeros((3, 1 + 2 * case.claims.figures))

    def grow(self) -> None:
        claims = self._case.claims
        most = min(64, limits.LARGEST_BLOCK // 64 // self._cost)
        words = max(1, min(most, 8 + self._count // 64))
        counts = self._random.multinomial(64 * words, self._chances)
        raw = self._random.bit_generator.random_raw((len(self._case.rules), 32 * words))
        numbers = (raw.view(np.uint32) >> 1)[self._rule_of]
        past = packed(numbers >= self._edges.repeat(counts.astype(np.intp), axis=1))
        chosen = np.full((len(self._rows) + 1, words), ~np.uint64(0))
        chosen[-1] = 0
        chosen[self._inner] = ~past
        chosen[self._inner + 1] &= past
        alive = ~np.bitwise_or.reduceat(chosen.take(self._excluding, axis=0), self._firsts)
        weights = 1 / unpacked(alive[~self._summed], 64 * words).sum(0, dtype=np.int32)

        leaders = unpacked(alive[self._summed], 64 * words)
        leading = leaders.sum(0, dtype=np.int32)
        lone = np.bitwise_count(alive & packed((weights == 1) & (leading == 0))).sum(1)
        self._sums[:, 1 : 1 + claims.size] += lone
        # A leader that the series counted as alone was not.
        spoiled = weights * (leading == 1)
        self._sums[:2, 1 + np.flatnonzero(self._summed)] += [-spoiled, spoiled**2] @ leaders.T
        others = 1 + claims.size + np.arange(len(claims.asked))
        surviving = self._scores(0, alive, weights)
        for row in (0, *others, *(others + claims.figures)):
            scores = self._scores(row, alive, weights)
            self._sums[:, row] += scores.sum(), scores @ scores, scores @ surviving
        self._kept.append((chosen[:-1], alive, weights))
        self._count += 64 * words
        self.work += 64 * words * self._cost + limits.CALLS_WORK

    def _scores(self, row: int, alive: Words, weights: Floats) -> Floats:
        """What each draw adds to a row."""
        is_pl, asked = self._case.claims.figure(row)

        def counts(among: Array) -> Floats:
            meets = np.bitwise_or.reduce(alive[among & asked])
            if not is_pl:
                meets &= ~np.bitwise_or.reduce(alive[among & ~asked])
            return weights * unpacked(meets, len(weights))

        return counts(True) - counts(self._summed)

    @property
    def rows(self) -> Floats:
        claims = self._case.claims
        found: Floats = np.maximum(self._known + self._sums[0] * self._total / self._count, 0)
        found[0] = max(found[0], 1.0)  # the leader's own plausibility
        found[1 + claims.figures :][: claims.size] = self._plausibilities
        return found

    @property
    def bound(self) -> float:
        """Two standard errors of the least certain figure, by the delta method."""
        if not self._count:
            return inf
        (sums, squares, products), rows = self._sums, self.rows
        figures = rows / rows[0]
        figures[0] = 0  # the conflict has the error of row 0 alone, times that row
        spread = squares - 2 * figures * products + figures**2 * squares[0]
        spread -= (sums - figures * sums[0]) ** 2 / self._count
        spread[0] *= (rows[0] * exp(self.scale)) ** 2
        errors = 2 * sqrt(max(spread.max(), 0)) + limits.UNSEEN_DRAWS
        drawn = errors * self._total / self._count / rows[0]
        # An estimate never passes for a proof.
        return float(max(self._known_bound + drawn, limits.PROVEN))

    def derivatives(self, wanted: Index) -> Floats:
        """The share of a row that comes from draws of an outcome, over that outcome's weight."""
        sums = np.zeros((len(wanted), len(self._rows)))
        for chosen, alive, weights in self._kept:
            scores = np.array([self._scores(row, alive, weights) for row in wanted], np.float32)
            sums += scores @ unpacked(chosen, len(weights)).astype(np.float32).T
        own = self._case.weights[self._rows]
        found = np.zeros((len(wanted), len(self._case.weights)))
        found[:, self._rows] = sums / np.where(own > 0, own, inf) * self._total / self._count
        return found + self._series.derivatives(wanted) if self._series else found

    def widened(self, ratios: Floats) -> Floats:
        return self._known_bound * ratios + (self.bound - self._known_bound) * np.sqrt(ratios)
