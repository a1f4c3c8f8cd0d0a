"""The sampling route: draw an outcome of each rule, and see which worlds survive.

    Bel(A) ≈ (draws that leave some world, and only worlds in A) / (draws that leave some world)

Wilson (1991), A Monte-Carlo algorithm for Dempster-Shafer belief. Draws are bits, 64 to a word.
The figures are estimates, so the planner comes here last.
"""

from itertools import pairwise
from math import inf, sqrt

import numpy as np

from evshell.engine import limits
from evshell.engine.arithmetic.arrays import Floats
from evshell.engine.routes.chaining import ForwardChaining
from evshell.engine.routes.ordering import smallest_first
from evshell.engine.routes.route import Job, Unsuited
from evshell.engine.routes.worlds import Worlds, events
from evshell.engine.rules import Component


class Sampling:
    subtracts = False

    def __init__(self, component: Component, job: Job, most_draws: float = inf) -> None:
        self._random = component.starts[-1] > 1 + len(
            component.rules
        )  # if not, one draw is the answer
        if job.options.exact and self._random:
            raise Unsuited("an exact answer was asked for")
        self._component, self._options = component, job.options
        sizes = {frame: len(frame.values) for frame in component.frames}
        scopes = [*(rule.frames for rule in component.rules), component.frames[:1]]
        planned = smallest_first(scopes, sizes, component.frames[:1], limits.LARGEST_DRAW_TABLE)
        self._worlds = Worlds(component, planned[0]) if planned else ForwardChaining(component)
        held = (
            self._worlds.cells
            + component.starts[-1]
            + 4 * sum(map(len, component.queried.values()))
        )
        words = min(limits.DRAW_WORDS, limits.LARGEST_TABLE // held, most_draws / 64)
        self._words = max(1, int(words)) if self._random else 1
        self.work = self.width = component.starts[-1] + self._worlds.work // 64
        self._most = 1 + int(min(min(limits.SAMPLING_WORK, job.most_work) / self.work, most_draws))
        if self._most < limits.FEWEST_DRAWS * self._random or held > 4 * limits.LARGEST_TABLE:
            raise Unsuited("even a few draws would take too long")

    def reason(self) -> str:
        return (
            f"nothing exact is in reach; an estimate from random draws, seed {self._options.seed}"
        )

    def evaluate(self, weights: Floats) -> Floats:
        return self.estimate(weights)[0]

    def estimate(self, weights: Floats) -> tuple[Floats, Floats]:
        """A plan's rows, and the 95% error bound of each figure that is read from them."""
        random = np.random.default_rng(self._options.seed)
        counts, drawn = self._count(weights[:, 0], random), 64 * self._words
        if not self._random:
            return counts[:, None] / drawn, np.zeros(1)
        while counts[0] < limits.WANTED_DRAWS and drawn < self._most:
            # Stop if too few would survive, even at three standard deviations above this rate.
            at_best = counts[0] + 3 * sqrt(counts[0] + 1)
            if at_best * self._most / drawn < limits.FEWEST_DRAWS:
                break
            if drawn * self.work > limits.REPORTED_WORK:
                done = max(counts[0] / limits.WANTED_DRAWS, drawn / self._most)
                self._options.report("sampling", done)
            counts += self._count(weights[:, 0], random)
            drawn += 64 * self._words
        if counts[0] < limits.FEWEST_DRAWS:
            raise Unsuited(f"the conflict is too high: {counts[0]:,.0f} of {drawn:,} draws survive")
        # Half the width of a 95% interval for a share of one half, where it is widest.
        return counts[:, None] / drawn, 0.98 / np.sqrt(counts[:1])

    def _count(self, weights: Floats, random: "np.random.Generator") -> Floats:
        starts = self._component.starts
        avoided = np.empty((starts[-1], self._words), np.uint64)
        for start, stop in pairwise(starts):
            draws = random.random(64 * self._words, np.float32)
            edges = np.cumsum(weights[start : stop - 1]).astype(np.float32)
            past = np.packbits(draws >= edges[:, None], axis=1).view(np.uint64)
            avoided[start:stop] = 0
            avoided[start : stop - 1] |= past
            avoided[start + 1 : stop] |= ~past
        true = np.full(self._words, ~np.uint64(0))
        rows = events(self._component, *self._worlds(avoided, true))
        counts: Floats = np.bitwise_count(np.array(rows)).sum(1, dtype=float)
        return counts
