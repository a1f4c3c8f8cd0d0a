"""Dempster's rule on the focal sets that each case really has, for many cases at once.

Step k combines each case's sets with the k-th rule that fires in it. Rules with small claims go
first. A set is put aside as soon as no later rule can change what it counts for: if two of its
values are spared by them all, it will survive, and never as a single value. Denials spare most
values, so they touch only the few sets that lie within their reach.

    m(C) = Σ {m(A) w(B) : A ∩ B = C}        for a rule's outcomes B, with weights w

The sets of all cases lie side by side, as an array of words by sets.
"""

from dataclasses import dataclass

import numpy as np

from evshell.engine.arithmetic.arrays import Flags, Floats, Index, scatter
from evshell.engine.routes.survivors.claims import Claims, Words, packed, runs
from evshell.engine.truth_tables import HASH_FACTOR

_SMALLEST = 1e-280  # a surviving mass above this has lost nothing that shows to underflow


@dataclass(frozen=True, slots=True)
class _Intersections:
    """How one step made its sets, with an entry for each intersection that is not empty."""

    settled: Flags  # of the sets before it
    origins: Index  # among those
    rows: Index  # of the weights
    masses: Floats  # of the origins
    places: Index  # among the sets after it


class ListedSets:
    """`found` has rows by cases, for those that are `done`: they never passed `most` sets a step.

    With `traced`, there is one case, and its derivatives can be had.
    """

    scale = bound = 0.0

    def __init__(
        self, claims: Claims, weights: Floats, fires: Flags, most: float, traced: bool = False
    ) -> None:
        self._claims, self._weights, self._trail = claims, weights, list[_Intersections]()
        self._steps = steps = _steps(claims, fires)
        count = weights.shape[1]
        spared = np.bitwise_and.accumulate(claims.spared[:, steps[::-1]], axis=1)[:, ::-1]
        sides = packed(np.concatenate([claims.asked, ~claims.asked]))[:, :, None]
        cases, masses, sets = np.arange(count), np.ones(count), claims.words[:, :1].repeat(count, 1)
        self.done = np.ones(count, bool)
        # An outcome with no weight still has a derivative.
        some_never_happen = not traced and ((weights == 0) & fires[claims.owners]).any()
        finished = []
        for step, rules in enumerate(steps):
            settled = _settle(sets, spared[:, step].take(cases, axis=1), sides)
            aside = np.flatnonzero(settled)
            finished.append((cases[aside], masses[aside], sets.take(aside, axis=1)))
            lengths = claims.lengths[rules]
            self.done &= np.bincount(cases, ~settled, count) * lengths <= most
            going = np.flatnonzero(~settled & self.done[cases])
            own = cases[going]
            rows = runs(claims.starts[rules][own], lengths[own])
            origins = going.repeat(lengths[own])
            sets = sets.take(origins, axis=1) & claims.words.take(rows, axis=1)
            left = np.flatnonzero(np.bitwise_or.reduce(sets, axis=0) != 0)
            if some_never_happen:
                left = left[weights[rows[left], cases[origins[left]]] > 0]
            origins, rows = origins[left], rows[left]
            cases, before = cases[origins], masses[origins]
            firsts, places = _distinct(cases, sets.take(left, axis=1))
            masses = scatter(before * weights[rows, cases], places, len(firsts))
            cases, sets = cases[firsts], sets.take(left[firsts], axis=1)
            if traced:
                self._trail.append(_Intersections(settled, origins, rows, before, places))
            if not len(cases):
                break
        finished.append((cases, masses, sets))
        cases, masses, self._sets = (np.concatenate(x, -1) for x in zip(*finished, strict=True))
        self.found = np.zeros((1 + 2 * claims.figures, count))
        if self.done.any():
            _sum_up(self.found, claims, cases, masses, self._sets)
            self.found[1 + claims.figures :][: claims.size] = _contour(claims, weights, steps).T
        self.done &= self.found[0] > _SMALLEST

    @property
    def rows(self) -> Floats:
        return self.found[:, 0]

    def derivatives(self, wanted: Index) -> Floats:
        """One pass backwards, in which `worth` is what a unit of mass on a set adds to a row."""
        found = np.zeros((len(wanted), len(self._weights)))
        weights = self._weights[:, 0]
        for row, into in zip(wanted.tolist(), found, strict=True):
            is_pl, asked = self._claims.figure(row)
            if is_pl and row and asked.sum() == 1:
                into[:] = self._contour_derivatives(int(asked.argmax()))
                continue
            counts = _counts(self._sets, packed(asked), is_pl).astype(float)
            end = sum(np.count_nonzero(step.settled) for step in self._trail)
            worth = counts[end:]
            for step in reversed(self._trail):
                onward = worth[step.places]
                into += np.bincount(step.rows, onward * step.masses, len(into))
                onward *= weights[step.rows]
                worth = np.bincount(step.origins, onward, len(step.settled)).astype(float)
                start = end - np.count_nonzero(step.settled)
                worth[step.settled], end = counts[start:end], start
        return found

    def _contour_derivatives(self, value: int) -> Floats:
        """For each outcome that spares the value, the product of the other rules' Pl."""
        claims = self._claims
        spares = claims.holds[:, value]
        own = np.add.reduceat(spares * self._weights[:, 0], claims.starts)
        before, after = np.cumprod([1, *own[:-1]]), np.cumprod([1, *own[:0:-1]])[::-1]
        derivatives: Floats = spares * (before * after)[claims.owners]
        return derivatives

    def widened(self, ratios: Floats) -> Floats:
        return np.zeros(len(ratios))


def _steps(claims: Claims, fires: Flags) -> Index:
    """Steps by cases: the rules that fire, and then rule 0, which says nothing."""
    order = np.argsort(claims.widest, kind="stable")
    cases, places = np.nonzero(fires[order].T)
    counts = np.bincount(cases, minlength=fires.shape[1])
    steps = np.zeros((max(1, counts.max()), len(counts)), np.intp)
    steps[runs(0 * counts, counts), cases] = order[places]
    return steps


def _sizes(sets: Words) -> Index:
    sizes: Index = np.bitwise_count(sets).sum(0, dtype=np.int32)
    return sizes


def _settle(sets: Words, spared: Words, sides: Words) -> Flags:
    """The sets that need no more work. The others lose the values that can no longer matter.

    `sides` are the other queried sets and their complements. One is open while it is not known
    whether it will keep a survivor.
    """
    safe = sets & spared
    lasting = _sizes(safe) > 1
    if not len(sides):
        return lasting
    undecided = np.zeros_like(sets)
    for side in sides:
        undecided |= sets & side * ~(safe & side).any(0)
    sets[:, lasting] = (safe | undecided)[:, lasting]
    settled: Flags = lasting & ~undecided.any(0)
    return settled


def _distinct(cases: Index, sets: Words) -> tuple[Index, Index]:
    """Where one of each case's equal sets is; and which of those each set is.

    If two hashes collide, a set may be listed twice, which splits its mass and changes no sum.
    """
    keys = cases.astype(np.uint64) * HASH_FACTOR
    for word in sets:
        keys ^= word
        keys ^= keys >> np.uint64(31)
        keys *= HASH_FACTOR
    # Sorting numbers is several times quicker than `argsort`, so each key carries its place.
    low = np.uint64((1 << len(keys).bit_length()) - 1)
    keys = np.sort(keys & ~low | np.arange(len(keys), dtype=np.uint64))
    order = (keys & low).astype(np.intp)
    cases, sets = cases[order], sets.take(order, axis=1)
    first = np.ones(len(order), bool)
    first[1:] = (cases[1:] != cases[:-1]) | (sets[:, 1:] != sets[:, :-1]).any(0)
    places = np.empty_like(order)
    places[order] = np.cumsum(first) - 1
    return order[np.flatnonzero(first)], places


def _counts(sets: Words, asked: Words, is_pl: bool) -> Flags:
    """The sets whose mass goes into Pl of the asked set, or into its Bel."""
    met: Flags = np.bitwise_or.reduce(sets & (asked if is_pl else ~asked)[:, None]) != 0
    return met if is_pl else ~met


def _sum_up(found: Floats, claims: Claims, cases: Index, masses: Floats, sets: Words) -> None:
    """Fills every row but the single values' Pl, which sets put aside early cannot give."""
    count = found.shape[1]
    found[0] = np.bincount(cases, masses, count)
    single = np.flatnonzero(_sizes(sets) == 1)
    word, place = np.nonzero(sets[:, single])
    single = single[place]
    values = 64 * word + np.bitwise_count(sets[word, single] - np.uint64(1))
    beliefs = np.bincount(values * count + cases[single], masses[single], claims.size * count)
    found[1 : 1 + claims.size] = beliefs.reshape(-1, count)
    for row, asked in enumerate(packed(claims.asked), 1 + claims.size):
        found[row] = np.bincount(cases, masses * _counts(sets, asked, False), count)
        found[row + claims.figures] = np.bincount(cases, masses * _counts(sets, asked, True), count)


def _contour(claims: Claims, weights: Floats, steps: Index) -> Floats:
    """Cases by values: Pl of a value is the product of each rule's own."""
    product = np.ones((steps.shape[1], claims.size))
    for rules in steps:
        lengths = claims.lengths[rules]
        for length in set(lengths.tolist()):
            cases = np.flatnonzero(lengths == length)[:, None]
            rows = claims.starts[rules[cases]] + np.arange(length)
            product[cases] *= weights[rows, cases][:, None] @ claims.holds[rows].astype(float)
    return product
