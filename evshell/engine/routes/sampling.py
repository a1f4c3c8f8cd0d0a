"""The sampling route: draw an outcome of each source, and see which worlds survive.

Draws in which no world survives are dropped, as Dempster's rule drops them. The figures are
estimates, so the planner comes here last.
"""

from itertools import pairwise
from math import inf, sqrt

import numpy as np

from evshell.engine.arithmetic.arrays import Floats
from evshell.engine.pieces import Part
from evshell.engine.routes.chaining import Chaining
from evshell.engine.routes.ordering import smallest_first
from evshell.engine.routes.route import Job, Unsuited
from evshell.engine.routes.worlds import Worlds, belief_rows, events

WANTED = 100_000  # surviving draws: an error bound of 0.003
FEWEST = 1_000  # an error bound of 0.03
MOST_WORK = 1.5e9  # steps of about 3 ns
MOST_CELLS, LARGEST_TABLE = 1 << 24, 1 << 18


def error_bound(survivors: float) -> float:
    """Half the width of a 95% interval for a share, at the share where it is widest."""
    return 0.98 / sqrt(survivors)


class Sampling:
    subtracts = False  # it subtracts only counts, which are exact

    def __init__(self, part: Part, job: Job, most_draws: float = inf) -> None:
        self._random = part.starts[-1] > 1 + len(part.pieces)  # if not, one draw is the answer
        if job.options.exact and self._random:
            raise Unsuited("an exact answer was asked for")
        if job.cases > 1 or job.differentiate or not part.frames:
            raise Unsuited("it takes one case at a time")
        self._part, self._options = part, job.options
        sizes = {frame: len(frame.values) for frame in part.frames}
        scopes = [*(each.frames for each in part.pieces), part.frames[:1]]
        planned = smallest_first(scopes, sizes, part.frames[:1], LARGEST_TABLE)
        self._worlds = Worlds(part, planned[0]) if planned else Chaining(part)
        held = self._worlds.cells + part.starts[-1] + 4 * sum(map(len, part.asks.values()))
        self._words = max(1, min(512, MOST_CELLS // held)) if self._random else 1
        self.work = self.width = part.starts[-1] + self._worlds.work // 64
        self._most = 1 + int(min(min(MOST_WORK, job.most_work) / self.work, most_draws))
        if self._most < FEWEST * self._random or held > 4 * MOST_CELLS:
            raise Unsuited("even a few draws would take too long")

    def reason(self) -> str:
        return (
            f"nothing exact is in reach; an estimate from random draws, seed {self._options.seed}"
        )

    def evaluate(self, weights: Floats) -> Floats:
        return self.estimate(weights)[0]

    def estimate(self, weights: Floats) -> tuple[Floats, float]:
        """A plan's rows, and the 95% error bound of each figure that is read from them."""
        random = np.random.default_rng(self._options.seed)
        belief = belief_rows(self._part)
        counts, drawn = np.zeros(len(belief)), 0
        while counts[0] < WANTED and drawn < self._most:
            counts += self._count(weights[:, 0], random)
            drawn += 64 * self._words
            if not self._random:
                break
            # Three more than were seen is the most that chance could well be hiding.
            if (counts[0] + 3 * sqrt(counts[0] + 1)) * max(1, self._most / drawn) < FEWEST:
                break
            if self._options.progress and drawn * self.work > 1e8:
                self._options.progress("sampling", max(counts[0] / WANTED, drawn / self._most))
        if self._random and counts[0] < FEWEST:
            raise Unsuited(f"the conflict is too high: {counts[0]:,.0f} of {drawn:,} draws survive")
        rows = np.where(belief, counts[0] - counts, counts) / drawn
        return rows[:, None], error_bound(counts[0]) if self._random else 0.0

    def _count(self, weights: Floats, random: "np.random.Generator") -> Floats:
        starts = self._part.starts
        avoided = np.empty((starts[-1], self._words), np.uint64)
        for start, stop in pairwise(starts):
            draws = random.random(64 * self._words, np.float32)
            edges = np.cumsum(weights[start : stop - 1]).astype(np.float32)
            past = np.packbits(draws >= edges[:, None], axis=1).view(np.uint64)
            avoided[start:stop] = 0
            avoided[start : stop - 1] |= past
            avoided[start + 1 : stop] |= ~past
        true = np.full(self._words, ~np.uint64(0))
        rows = events(self._part, *self._worlds(avoided, true))
        counts: Floats = np.bitwise_count(np.array(rows)).sum(1, dtype=float)
        return counts
