"""The focal route: on one frame, list the focal sets and combine one rule at a time.

    m(C) = Σ {m₁(A) m₂(B) : A ∩ B = C}

This is the rule as Dempster (1967) states it. Planning finds where each intersection falls, so a
run is one scatter of an array of (outcomes times sets) by cases for each rule.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from evshell.engine import limits
from evshell.engine.arithmetic.arrays import Array, Index, concatenate, scatter
from evshell.engine.arithmetic.memory import expect_large_arrays
from evshell.engine.routes.contour import SinglePlausibilities
from evshell.engine.routes.route import Job, Unsuited, assemble
from evshell.engine.rules import Component, GroundRule, values_of
from evshell.engine.truth_tables import HASH_FACTOR, Sets, as_sets
from evshell.language.variables import Variable

INTERSECTION = 8  # multiplications that take as long as one


def is_denial(rule: GroundRule, frame: Variable) -> bool:
    """Whether it can exclude some values and yet leave most, which doubles the focal sets."""
    sizes = (values_of(outcome, frame).bit_count() for outcome in rule.outcomes)
    return any(len(frame.values) / 2 < size < len(frame.values) for size in sizes)


def _fewest_sets(component: Component) -> int:
    """Each denial that has a value to itself doubles the focal sets."""
    if any(rule.certain for rule in component.rules):
        return 1
    frame, excluded, private = component.frames[0], 0, 0
    claims = {values_of(rule.outcomes[0], frame) for rule in component.rules}
    for claim in sorted(claims, key=int.bit_count, reverse=True):
        own = frame.everything ^ claim
        if (fresh := own & ~excluded) and not own & private:
            excluded, private = excluded | own, private | fresh & -fresh
    return (1 << min(private.bit_count(), 40)) - 1


class _SetIndex:
    """The sets met so far. Set 0 is the empty one, and each keeps its place as more are added.

    Looking sets up by hash is three times quicker than sorting them. When two share a slot, one
    may be listed twice, which splits its mass and changes no sum.
    """

    def __init__(self, frame: Variable) -> None:
        self.sets = as_sets([0, frame.everything], frame)
        self._slots = np.zeros(0, np.intp)

    def _slot(self, sets: Sets) -> Index:
        if sets.dtype == object:  # Python's hash of an integer folds its bits onto one another
            sets = (sets % 0xFFFFFFFFFFFFFFC5).astype(np.uint64)
        hashed = sets * HASH_FACTOR
        hashed >>= np.uint64(65 - len(self._slots).bit_length())
        return hashed.view(np.int64).astype(np.intp, copy=False)

    def place(self, sets: Sets) -> Index:
        if len(self._slots) < 4 * len(self.sets):
            self._slots = np.zeros(8 << max(len(self.sets).bit_length(), 10), np.intp)
            self._slots[self._slot(self.sets)] = np.arange(len(self.sets))
        slots = self._slot(sets)
        places = self._slots.take(slots)
        missing = np.flatnonzero(self.sets.take(places) != sets)
        if len(missing):
            new, found = np.unique(sets[missing], return_inverse=True)
            places[missing] = self._slots[slots[missing]] = found + len(self.sets)
            self.sets = np.concatenate([self.sets, new])
        return places


@dataclass(frozen=True, slots=True)
class _Combination:
    rows: slice  # the weights of the outcomes that say something
    places: Index  # where each of those sends each set
    size: int  # the number of sets afterwards
    stays: bool  # whether the next row of weights leaves every set as it is


class Focal:
    subtracts = False

    def __init__(
        self, component: Component, job: Job, most: float = limits.MOST_INTERSECTIONS
    ) -> None:
        if len(component.frames) != 1:
            raise Unsuited("it takes one frame")
        self._frame = frame = component.frames[0]
        listing = _SetIndex(frame)
        # Past 64 values a set is one of Python's integers, which are slower and larger.
        cost = 1 if len(frame.values) <= 64 else 10 + len(frame.values) // 100
        most = min(
            most / cost, job.room(limits.MOST_INTERSECTIONS) / cost, job.most_work / INTERSECTION
        )
        if (fewest := _fewest_sets(component)) > min(most, job.most_work / INTERSECTION / cost):
            raise Unsuited(f"there are at least {fewest:,} focal sets")
        self._steps: list[_Combination] = []
        intersections = 0
        for rule, start in component.placed():
            at_once = len(listing.sets) * len(rule.outcomes)
            intersections += at_once
            if intersections > most or at_once * cost > limits.LARGEST_TABLE // 2:
                raise Unsuited(f"there are more than {len(listing.sets):,} focal sets")
            if at_once > limits.FEW_SETS:
                expect_large_arrays()
            moving = rule.outcomes if rule.certain else rule.outcomes[:-1]
            claims = as_sets([values_of(outcome, frame) for outcome in moving], frame)
            places = listing.place((claims[:, None] & listing.sets).ravel())
            rows = slice(start, start + len(moving))
            self._steps.append(_Combination(rows, places, len(listing.sets), not rule.certain))
        self._live = np.flatnonzero(listing.sets != 0)
        self._sets = listing.sets[self._live]
        self._queried = component.queried.get(frame, ())
        self._contour = SinglePlausibilities(component) if self._queried else None
        self.work = INTERSECTION * intersections
        self.width = 4 * len(listing.sets) + component.starts[-1]

    def reason(self) -> str:
        return f"one frame, with about {len(self._sets):,} focal sets"

    def focal_sets(self) -> Sequence[int]:
        sets: list[int] = self._sets.tolist()
        return sets

    def masses(self, weights: Array) -> Array:
        masses = scatter(weights[:1], np.ones(1, np.intp), 2)
        for step in self._steps:
            cases = weights.shape[1]
            shares = masses * weights[step.rows].reshape((-1, 1, cases))
            moved = scatter(shares.reshape((-1, cases)), step.places, step.size)
            if step.stays:
                count = masses.shape[0]
                kept = moved[:count] + masses * weights[step.rows.stop]
                moved = concatenate([kept, moved[count:]]) if step.size > count else kept
            masses = moved
        return masses[self._live]

    def evaluate(self, weights: Array) -> Array:
        masses, sets = self.masses(weights), self._sets

        def total(chosen: Index) -> Array:
            return scatter(masses[chosen], np.zeros(len(chosen), np.intp), 1)

        surviving = total(np.arange(len(sets)))
        if self._contour is None:
            return surviving
        single = np.flatnonzero(sets & (sets - 1) == 0)
        values = np.array([int(mask).bit_length() - 1 for mask in sets[single]], np.intp)
        beliefs = scatter(masses[single], values, len(self._frame.values))
        return assemble(
            self._queried,
            surviving,
            (beliefs, self._contour(weights)),
            lambda mask: total(np.flatnonzero(sets & mask == sets)),
            lambda mask: total(np.flatnonzero(sets & mask != 0)),
        )
