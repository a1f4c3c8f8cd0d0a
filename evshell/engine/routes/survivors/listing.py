"""Dempster's rule on the focal sets that each case really has, for many cases at once.

Step k combines each case's sets with the k-th rule that fires in it. Rules with small claims go
first. A set is put aside as soon as no later rule can change what it counts for: if two of its
values are spared by them all, it will survive, and never as a single value. Denials spare most
values, so they touch only the few sets that lie within their reach.

The sets of all cases lie side by side, as an array of words by sets.
"""

import numpy as np

from evshell.engine.arithmetic.arrays import Flags, Floats, Index
from evshell.engine.routes.survivors.claims import Claims, Words, packed, runs

_SPREAD = np.uint64(0x9E3779B97F4A7C15)  # Fibonacci hashing: 2 ** 64 over the golden ratio
_SMALLEST = 1e-280  # a surviving mass above this has lost nothing that shows to underflow


def listed(claims: Claims, weights: Floats, fires: Flags, most: float) -> tuple[Floats, Flags]:
    """Rows by cases, and the cases that have them: those that never pass `most` intersections."""
    count = weights.shape[1]
    steps = _steps(claims, fires)
    spared = np.bitwise_and.accumulate(claims.spared[:, steps[::-1]], axis=1)[:, ::-1]
    sides = packed(np.concatenate([claims.asked, ~claims.asked]))[:, :, None]
    cases, masses, sets = np.arange(count), np.ones(count), claims.words[:, :1].repeat(count, 1)
    done = np.ones(count, bool)
    finished = []
    for step, rules in enumerate(steps):
        settled = _settle(sets, spared[:, step].take(cases, axis=1), sides)
        lengths = claims.lengths[rules]
        done &= np.bincount(cases[~settled], minlength=count) * lengths <= most
        if settled.any():
            finished.append((cases[settled], masses[settled], sets[:, settled]))
        going = np.flatnonzero(~settled & done[cases])
        own = cases[going]
        rows = runs(claims.starts[rules][own], lengths[own])
        origins = going.repeat(lengths[own])
        sets = sets.take(origins, axis=1) & claims.words.take(rows, axis=1)
        left = np.flatnonzero(np.bitwise_or.reduce(sets, axis=0))
        origins = origins[left]
        cases = cases[origins]
        masses = masses[origins] * weights[rows[left], cases]
        cases, masses, sets = _merged(cases, masses, sets.take(left, axis=1))
        if not len(cases):
            break
    finished.append((cases, masses, sets))
    found = np.zeros((1 + 2 * claims.figures, count))
    if done.any():
        _sum_up(found, claims, *(np.concatenate(part, -1) for part in zip(*finished, strict=True)))
        found[1 + claims.figures :][: claims.size] = _contour(claims, weights, steps).T
    return found, done & (found[0] > _SMALLEST)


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


def _merged(cases: Index, masses: Floats, sets: Words) -> tuple[Index, Floats, Words]:
    """Equal sets of a case, as one. If two hashes collide, a set stays split, which is harmless."""
    keys = cases.astype(np.uint64) * _SPREAD
    for word in sets:
        keys ^= word
        keys ^= keys >> np.uint64(31)
        keys *= _SPREAD
    # Sorting numbers is several times quicker than `argsort`, so each key carries its place.
    low = np.uint64((1 << len(keys).bit_length()) - 1)
    keys = np.sort(keys & ~low | np.arange(len(keys), dtype=np.uint64))
    order = (keys & low).astype(np.intp)
    order = order[(masses > 0)[order]]
    cases, sets = cases[order], sets.take(order, axis=1)
    first = np.ones(len(order), bool)
    first[1:] = (cases[1:] != cases[:-1]) | (sets[:, 1:] != sets[:, :-1]).any(0)
    firsts = np.flatnonzero(first)
    return cases[firsts], np.add.reduceat(masses[order], firsts), sets.take(firsts, axis=1)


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
    for row, asked in enumerate(packed(claims.asked)[:, :, None], 1 + claims.size):
        found[row] = np.bincount(cases, masses * ~(sets & ~asked).any(0), count)
        found[row + claims.figures] = np.bincount(cases, masses * (sets & asked).any(0), count)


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
