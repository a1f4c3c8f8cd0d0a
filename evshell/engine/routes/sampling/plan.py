"""The sampling route: draw an outcome of each rule, and see which worlds survive.

    Bel(A) ≈ (draws that leave some world, and only worlds in A) / (draws that leave some world)

`draws.py` and `stages.py` have the ways to draw. The planner comes here last.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from math import inf, sqrt

import numpy as np

from evshell.engine import limits
from evshell.engine.arithmetic.arrays import Floats
from evshell.engine.routes.ordering import smallest_first
from evshell.engine.routes.route import Job, Unsuited
from evshell.engine.routes.sampling.chaining import ForwardChaining
from evshell.engine.routes.sampling.draws import (
    ISLANDS,
    Batch,
    Draws,
    ListedWorlds,
    broken_worlds,
    counted,
)
from evshell.engine.routes.sampling.stages import Population
from evshell.engine.routes.sampling.worlds import Worlds, events
from evshell.engine.rules import Component

HALF_WIDTH = 0.98  # of a 95% interval for a share of one half, times the root of the draws
_STUDENT = 1.04  # how much wider an interval must be if its variance is that of 32 islands


@dataclass(frozen=True, slots=True)
class Sample:
    """Shares are of the surviving mass, as conditions by a plan's rows. The first is none."""

    shares: Floats
    surviving: float
    draws: float  # the number of independent ones that would give the same error

    @property
    def bound(self) -> float:
        return HALF_WIDTH / sqrt(self.draws) if self.draws else 1.0

    @property
    def rows(self) -> Floats:
        rows: Floats = self.shares[0] * self.surviving
        return rows


class Sampling:
    subtracts = False

    def __init__(self, component: Component, job: Job) -> None:
        self._random = component.starts[-1] > 1 + len(component.rules)
        if job.options.exact and self._random:
            raise Unsuited("an exact answer was asked for")
        self._component, self._options, self._most_work = component, job.options, job.most_work
        self._worlds = _worlds(component)
        sets = sum(map(len, component.queried.values()))
        held = self._worlds.cells + component.starts[-1] + 4 * sets
        self._words = min(limits.DRAW_WORDS, limits.LARGEST_TABLE // held // ISLANDS)
        self._words = max(1, self._words) if self._random else 1
        self.work = self.width = component.starts[-1] + self._worlds.work // 64
        self._broken = broken_worlds(component) if self._random else None
        fewest = limits.FEWEST_DRAWS * self._random
        if fewest * self.work > job.most_work or held > 4 * limits.LARGEST_TABLE // ISLANDS:
            raise Unsuited("even a few draws would take too long")

    def reason(self) -> str:
        seed = self._options.seed
        return f"nothing exact is in reach; an estimate from random draws, seed {seed}"

    def evaluate(self, weights: Floats) -> Floats:
        return self.estimate(weights)[0]

    def estimate(self, weights: Floats) -> tuple[Floats, Floats]:
        found = self.sample(weights[:, 0])
        if found.draws < limits.FEWEST_DRAWS:
            raise Unsuited(f"the conflict is too high: its error would be over {found.bound:.1g}")
        return found.rows[:, None], np.array([found.bound])

    def sample(
        self, weights: Floats, conditions: Sequence[Sequence[int]] = (), effort: float = 1.0
    ) -> Sample:
        """A condition is some outcomes that all happen. `effort` is a share of the usual work."""
        draws = self._draws(weights, self._words * effort)
        draw = draws.plainly
        if self._broken is not None:
            listed = ListedWorlds(self._component, self._broken, weights)
            if listed.total < 1:
                draw = partial(draws.by_world, listed)
        tally = _Islands(figures=bool(self._component.queried))
        while True:
            self._count(tally, draws, draw(), conditions)
            found = tally.sample(independent=draw == draws.plainly)
            if not self._random:
                return replace(found, draws=inf)
            if draw == draws.plainly and not tally.has_enough():
                return self._in_stages(weights, conditions, effort)
            # A fair estimate is worth the whole budget, and a finer one only a moment's wait.
            fair = found.draws >= max(effort * limits.FAIR_DRAWS, limits.FEWEST_DRAWS)
            budget = limits.SAMPLING_WORK if fair else self._most_work
            done = max(found.draws / limits.WANTED_DRAWS, draws.spent / budget) / effort
            if done >= 1:
                return found
            if draws.spent > limits.REPORTED_WORK:
                self._options.report("sampling", done)

    def _draws(self, weights: Floats, words: float) -> Draws:
        return Draws(self._component, weights, max(1, round(words)), self._options.seed)

    def _in_stages(
        self, weights: Floats, conditions: Sequence[Sequence[int]], effort: float
    ) -> Sample:
        draws = self._draws(weights, min(self._words, max(4, limits.STAGED_WORDS * effort)))
        population = Population(draws, self._worlds, self._most_work, self._options)
        tally = _Islands(figures=bool(self._component.queried))
        if self._component.queried:
            population.move()
        self._count(tally, draws, population.batch(), conditions)
        return tally.after_moves()

    def _count(
        self, tally: "_Islands", draws: Draws, batch: Batch, conditions: Sequence[Sequence[int]]
    ) -> None:
        judge = self._worlds
        surviving, possible = judge(draws.by_row(batch.happened), draws.true)
        rows = np.array(events(self._component, surviving, possible)) & batch.kept
        met = [draws.true, *draws.meeting(batch.happened, conditions)]
        counts = np.array([counted(rows & each) for each in met])
        tally.add(counts, batch.surviving, 64 * draws.words)
        work = judge.work + judge.reading_work + 4 * len(rows) * len(met)
        draws.spend(work, judge.calls + judge.reading_work / 64 + 10 * len(met))


def _worlds(component: Component) -> Worlds | ForwardChaining:
    """Chaining where it is sure to settle every draw, or where no tables would fit."""
    with suppress(Unsuited):
        if not (chaining := ForwardChaining(component)).hard:
            return chaining
    sizes = {frame: len(frame.values) for frame in component.frames}
    scopes = [*(rule.frames for rule in component.rules), component.frames[:1]]
    planned = smallest_first(scopes, sizes, component.frames[:1], limits.LARGEST_DRAW_TABLE)
    return Worlds(component, planned[0]) if planned else ForwardChaining(component)


class _Islands:
    """The islands so far. Without `figures`, only the conflict is wanted."""

    def __init__(self, figures: bool) -> None:
        self._figures = figures
        self._totals: Floats = np.zeros(())  # conditions by rows
        self._counts: list[Floats] = []  # rows by islands
        self._surviving: list[Floats] = []  # by island
        self._drawn = 0

    def add(self, counts: Floats, surviving: Floats, size: int) -> None:
        """`counts` are conditions by rows by islands, each of `size` draws."""
        self._totals = self._totals + counts.sum(-1)
        self._counts.append(counts[0])
        self._surviving.append(surviving * counts[0, 0] / size)
        self._drawn += size * ISLANDS

    def has_enough(self) -> bool:
        """Whether enough draws survive to go on drawing plainly."""
        return bool(self._totals[0, 0] > limits.PLAIN_SHARE * self._drawn * self._figures)

    def sample(self, independent: bool) -> Sample:
        kept = float(self._totals[0, 0])
        shares = self._totals / max(kept, 1)
        draws = kept if self._figures or not kept else self._drawn
        if not independent:
            draws = min(draws, _worth(self._spread() / (ISLANDS * len(self._counts))))
        return Sample(shares, float(np.mean(self._surviving)), draws)

    def after_moves(self) -> Sample:
        """Islands that vary far more than by chance may share a bias, which no mean removes."""
        found = self.sample(independent=False)
        excess = self._spread() - limits.AGREEMENT * 0.25 * ISLANDS / self._drawn
        return replace(found, draws=1 / (1 / found.draws + 1 / _worth(excess / 4)))

    def _spread(self) -> float:
        """The variance between islands of the least steady figure, the conflict included."""
        counts = np.hstack(self._counts)
        shares = counts.sum(1, keepdims=True) / max(counts[0].sum(), 1)
        departures = (counts - shares * counts[0]) / max(counts[0].mean(), 1)
        departures[0] = np.hstack(self._surviving)
        return float(departures.var(1, ddof=1).max())


def _worth(variance: float) -> float:
    """The independent draws whose share would have this variance, allowing for its own error."""
    return 0.25 / max(variance * _STUDENT**2, 1e-12)
