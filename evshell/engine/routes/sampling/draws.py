"""Drawing outcomes: plainly, or so that they leave some world however high the conflict.

Draws are bits, 64 to a word. They come in islands, which share nothing, so that the spread between
islands shows the error whatever goes on within one. Vergé, Dubarry, Del Moral and Moulines (2015),
On parallel implementation of sequential Monte Carlo methods: the island particle model.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from math import exp
from operator import and_, or_

import numpy as np

from evshell.engine import limits
from evshell.engine.arithmetic.arrays import Flags, Floats
from evshell.engine.routes.route import Unsuited
from evshell.engine.routes.sampling.chaining import Bits
from evshell.engine.rules import Component
from evshell.engine.truth_tables import can_list, grid, truth, worlds

ISLANDS = 32
LEAST_MASS = 1e-200  # a surviving mass this small leaves the same conflict as any smaller one
_WHOLE = 2**32  # the random integers that stand for all of a rule's mass


@dataclass(frozen=True, slots=True)
class Batch:
    happened: Bits  # outcomes by words; a rule's ignorance has no row
    kept: Bits  # the draws that count, if they survive
    surviving: Floats  # by island: the surviving mass, if all its draws were to count


def counted(bits: Bits) -> Floats:
    """How many draws of each island are true. The last axis, of words, becomes one of islands."""
    by_island = np.bitwise_count(bits).reshape(*bits.shape[:-1], ISLANDS, -1)
    counts: Floats = by_island.sum(-1, dtype=np.uint32).astype(float)
    return counts


class Draws:
    """One seeded run of batches, for one case. `spent` is its work so far."""

    def __init__(self, component: Component, weights: Floats, words: int, seed: int) -> None:
        self._component, self.weights = component, weights
        self.random, self.words = np.random.default_rng(seed), words
        self._outcomes = [
            range(start, start + len(rule.outcomes) - (not rule.certain))
            for rule, start in component.placed()
        ]
        self.rows = [row for own in self._outcomes for row in own]
        self.rule_of = np.repeat(np.arange(len(self._outcomes)), [*map(len, self._outcomes)])
        self.true = np.full(ISLANDS * words, ~np.uint64(0))
        self.spent = 0.0

    def by_row(self, happened: Bits) -> dict[int, Bits]:
        return dict(zip(self.rows, happened, strict=True))

    def meeting(self, happened: Bits, conditions: Sequence[Sequence[int]]) -> list[Bits]:
        """For each condition, the draws in which all of its outcomes happen."""
        bits = self.by_row(happened)
        for own, after in zip(self._outcomes, self._component.starts[1:], strict=True):
            if conditions and own.stop < after:
                bits[own.stop] = ~reduce(or_, (bits[row] for row in own), ~self.true)
        return [reduce(and_, (bits[row] for row in rows), self.true) for rows in conditions]

    def spend(self, word_operations: float, calls: float = 0) -> None:
        self.spent += limits.WORD_WORK * word_operations * len(self.true) + limits.CALL_WORK * calls

    def drawn(self, chances: Floats, rules: Sequence[int] = ()) -> Bits:
        """For some rules, or all. `chances` are rows by words, or by 1 if all have the same."""
        outcomes = [self._outcomes[i] for i in rules] or self._outcomes
        happened = np.empty((sum(map(len, outcomes)), len(self.true)), np.uint64)
        into = iter(happened)
        for own in outcomes:
            edges = np.rint(np.cumsum(chances[own.start : own.stop], 0) * _WHOLE)
            draws, below = None, ~self.true
            for edge in edges:
                before, below = below, self.true
                if (edge < _WHOLE).any():
                    if draws is None:
                        raw = self.random.bit_generator.random_raw(32 * len(self.true))
                        draws = raw.view(np.uint32).reshape(-1, 64)
                    less = draws < np.minimum(edge, _WHOLE - 1).astype(np.uint32)[:, None]
                    below = np.packbits(less).view(np.uint64)
                    self.spend(100, 15)
                np.bitwise_and(below, ~before, out=next(into))
        return happened

    def plainly(self) -> Batch:
        """Each rule's outcome by its mass. Wilson (1991), A Monte-Carlo algorithm for belief."""
        return Batch(self.drawn(self.weights[:, None]), self.true, np.ones(ISLANDS))

    def by_world(self, listed: "ListedWorlds") -> Batch:
        """Draw a world by its plausibility, then only outcomes that allow it.

        A draw counts only for the first world that it leaves, and weighs Σ Pl, however small.
        Karp and Luby (1983), Monte-Carlo algorithms for enumeration and reliability problems.
        """
        spots = (np.arange(self.words) + self.random.random((ISLANDS, 1))) / self.words
        chosen = np.searchsorted(listed.edges, spots.ravel(), "right")
        happened = self.drawn(listed.chances[:, chosen])
        left = np.tile(self.true, (chosen.max() + 1, 1))
        for row, bits in self.by_row(happened).items():
            left[listed.broken[row, : len(left)]] &= ~bits
        earlier = np.arange(len(left))[:, None] < chosen
        self.spend(listed.broken[:, : len(left)].sum() * 3, 5 * len(self.rows))
        first = ~np.bitwise_or.reduce(left * earlier)
        return Batch(happened, first, np.full(ISLANDS, listed.total))


def broken_worlds(component: Component) -> Flags | None:
    """Rows by worlds: whether that outcome rules the world out. None if the worlds are too many."""
    frames, rows = component.frames, component.starts[-1]
    if not can_list(frames) or worlds(frames) * rows > limits.LISTED:
        return None
    axes = grid(frames)
    broken = np.zeros((rows, *(len(frame.values) for frame in frames)), bool)
    for rule, start in component.placed():
        for row, outcome in enumerate(rule.outcomes, start):
            broken[row] = truth(rule.premise, axes) & ~truth(outcome, axes)
    return broken.reshape(rows, -1)


class ListedWorlds:
    """Every world of a small component, the most plausible first."""

    def __init__(self, component: Component, broken: Flags, weights: Floats) -> None:
        allowed = np.where(broken, 0, weights[:, None])
        totals = np.add.reduceat(allowed, [0, *component.starts[:-1]])
        with np.errstate(divide="ignore"):
            logs = np.log(totals).sum(0)
        order = np.argsort(-logs.round(9), kind="stable")[: np.isfinite(logs).sum()]
        if not len(order):
            raise Unsuited("no world survives")
        edges = np.cumsum(np.exp(logs[order] - logs.max()))
        self.edges = edges / edges[-1]
        self.total = max(exp(logs.max()) * edges[-1], LEAST_MASS)  # of the plausibilities
        self.broken = broken[:, order]
        sizes = np.diff([0, *component.starts])
        self.chances = allowed[:, order] / np.repeat(totals[:, order], sizes, 0)  # given the world
