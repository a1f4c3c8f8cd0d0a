"""The hierarchy route: evidence for and against nested classes, in time linear in their number.

This is the case of Barnett (1981) and of Shafer and Logan (1987), by messages with no division.
Whatever else bears on the frame is combined first, by another route, and the tree is then
evaluated within each of its focal sets:

    Pl(A) = Σ m_rest(B) Pl_tree(A ∩ B)

A level's messages are arrays of nodes by those focal sets by cases.
"""

from collections import defaultdict
from dataclasses import dataclass, replace

import numpy as np

from evshell.engine import limits
from evshell.engine.arithmetic.arrays import Array, Index, concatenate, scatter
from evshell.engine.arithmetic.products import Products
from evshell.engine.routes.focal import INTERSECTION, Focal, is_denial
from evshell.engine.routes.lattice.plan import Lattice
from evshell.engine.routes.route import Job, Marginal, Unsuited, assemble
from evshell.engine.rules import Component, GroundRule, values_of
from evshell.engine.truth_tables import membership
from evshell.language.variables import Variable, members

# A cell is one value within one focal set of the other evidence.
_CELL_WORK = 50  # multiplications, in one pass over the tree
_CELL_NUMBERS = 12  # that the messages hold at once


@dataclass(slots=True)
class _Class:
    values: int
    children: tuple["_Class", ...] = ()
    height: int = 0


@dataclass(frozen=True, slots=True)
class _Level:
    """The nodes at one depth, the forks before the leaves."""

    forks: int
    places: Index  # where the first children of the forks above are, and then the second
    leaves: Index  # their values
    classes: Index  # for every node, its row among the classes' masses; 0 if nothing names it


def _class_of(rule: GroundRule, frame: Variable) -> int | None:
    """The class that a rule is for or against, if there is just one: the smaller side."""
    if rule.frames != (frame,):
        return None
    sides = set()
    for outcome in rule.outcomes:
        if (claim := values_of(outcome, frame)) not in (0, frame.everything):
            other = frame.everything ^ claim
            sides.add(min(claim, other, key=lambda mask: (mask.bit_count(), mask)))
    return sides.pop() if len(sides) == 1 else None


def _join(nodes: list[_Class]) -> _Class:
    while len(nodes) > 1:
        nodes.sort(key=lambda node: node.height)
        pairs = zip(nodes[::2], nodes[1::2], strict=False)
        joined = [_Class(a.values | b.values, (a, b), b.height + 1) for a, b in pairs]
        nodes = joined + nodes[2 * len(joined) :]
    return nodes[0]


def _tree(frame: Variable, classes: list[int]) -> _Class | None:
    """A binary tree over the values with the classes among its nodes; None if two of them cross."""
    tops = {i: _Class(1 << i) for i in range(len(frame.values))}  # by their lowest value
    for mask in sorted([*classes, frame.everything], key=int.bit_count):
        inside, left = [], mask
        while left:
            top = tops.pop(next(members(left)), None)
            if top is None or top.values & ~left:
                return None
            inside.append(top)
            left ^= top.values
        tops[next(members(mask))] = _join(inside)
    return tops[0]


def _nested(frame: Variable, candidates: list[int]) -> tuple[_Class, set[int]]:
    """A tree of the candidate classes that cross no earlier one, and those classes."""
    if not (root := _tree(frame, candidates)):
        kept: list[int] = []
        for mask in candidates:
            if mask.bit_count() > 1 and all(mask & other in (0, mask, other) for other in kept):
                kept.append(mask)
        return _nested(frame, [*kept, *(mask for mask in candidates if mask.bit_count() == 1)])
    return root, set(candidates)


class Hierarchy:
    subtracts = True

    def __init__(self, component: Component, job: Job) -> None:
        if len(component.queried) > 1 or not component.frames:
            raise Unsuited("it takes one queried frame")
        frame = next(iter(component.queried), None) or max(
            component.frames, key=lambda v: len(v.values)
        )
        self._frame, self._queried = frame, component.queried.get(frame, ())
        about = [_class_of(rule, frame) for rule in component.rules]
        denied = {
            mask: None
            for rule, mask in zip(component.rules, about, strict=True)
            if mask and any(values_of(p, frame) == frame.everything ^ mask for p in rule.outcomes)
        }
        fewest = 0 if job.options.route else limits.FEWEST_DENIED
        if len(denied) < fewest:
            raise Unsuited("few classes have evidence against them")
        root, classes = _nested(frame, list(denied | {mask: None for mask in about if mask}))
        if len(classes & denied.keys()) < fewest:
            raise Unsuited("the classes that have evidence against them are not nested")
        rest = [i for i, mask in enumerate(about) if mask not in classes]
        # Each denial outside the tree doubles the focal sets, and listing them is slow to fail.
        crossing = sum(is_denial(component.rules[i], frame) for i in rest)
        if crossing > limits.MOST_CROSSING:
            raise Unsuited("much of the evidence against classes is not nested")
        if crossing >= limits.FEWEST_DENIED and 3 * crossing > len(classes & denied.keys()):
            most_sets = limits.CROSSED_CELLS / len(frame.values)
            job = replace(job, most_work=min(job.most_work, _CELL_WORK * limits.CROSSED_CELLS))
            most_inner = INTERSECTION * 2 * len(rest) * most_sets
        else:
            most_inner = limits.INNER_WORK
        others, self._rest_rows = component.part(rest, {frame: ()})
        narrow = replace(job, most_work=min(job.most_work, most_inner), listing=True)
        self._rest: Marginal = (Focal if len(others.frames) == 1 else Lattice)(others, narrow)
        sets = self._rest.focal_sets()
        cells = len(sets) * len(frame.values)
        passes = 1 + sum(mask.bit_count() > 1 for mask in self._queried)
        self.work = self._rest.work + _CELL_WORK * cells * passes
        self.width = self._rest.width + _CELL_NUMBERS * cells
        if cells > job.room(limits.LARGEST_BLOCK) or self.work > job.most_work:
            raise Unsuited(f"the evidence outside the hierarchy has {len(sets):,} focal sets")
        self._allowed = membership(sets, len(frame.values)).T[:, :, None].astype(float)
        numbered = {mask: i for i, mask in enumerate(classes, 1)}
        self._levels = _levels(root, numbered)
        self._plan_classes(component, [numbered.get(mask or 0, 0) for mask in about], about)

    def _plan_classes(
        self, component: Component, owners: list[int], about: list[int | None]
    ) -> None:
        """Each rule gets three sums of weights: not against its class, not for it, neither."""
        rows, sums = [0], [0]
        rules_of: dict[int, list[int]] = defaultdict(list)
        everything = self._frame.everything
        for i, (owner, mask) in enumerate(zip(owners, about, strict=True)):
            if owner and mask:
                rules_of[owner].append(1 + 3 * i)
                kinds = {mask: (0,), everything ^ mask: (1,), everything: (0, 1, 2), 0: ()}
                for row, outcome in enumerate(component.rules[i].outcomes, component.starts[i]):
                    for kind in kinds[values_of(outcome, self._frame)]:
                        rows.append(row)
                        sums.append(1 + 3 * i + kind)
        self._sums = np.array(rows), np.array(sums), 1 + 3 * len(owners)
        index = np.zeros((max(map(len, rules_of.values()), default=1), 3, len(rules_of) + 1), int)
        for owner, firsts in rules_of.items():
            index[: len(firsts), :, owner] = np.add.outer(firsts, (0, 1, 2))
        self._classes = Products(index, share=False)

    def reason(self) -> str:
        count, sets = self._classes.last.shape[1] - 1, self._allowed.shape[1]
        within = f", within each of {sets:,} focal sets of the other evidence" if sets > 1 else ""
        return f"evidence for and against {count:,} nested classes{within}"

    def evaluate(self, weights: Array) -> Array:
        rows, sums, size = self._sums
        pooled = self._classes(scatter(weights[rows], sums, size))
        unopposed, unclaimed, silent = (
            pooled[i].reshape((-1, 1, weights.shape[1])) for i in range(3)
        )
        masses = [
            (unopposed[at] - silent[at], unclaimed[at] - silent[at], silent[at])
            for at in (level.classes for level in self._levels)
        ]
        shares, ones = self._rest.masses(weights[self._rest_rows]), weights[0]

        def plausibility(mask: int) -> Array:
            allowed = self._allowed * membership([mask], len(self._allowed))[0][:, None, None]
            return (self._upward(masses, allowed, ones)[0] * shares).sum(1)

        within, below = self._upward(masses, self._allowed, ones)
        surviving = (within * shares).sum(1)
        if not self._queried:
            return surviving
        singles = self._downward(masses, below, shares)
        everything = self._frame.everything
        return assemble(
            self._queried,
            surviving,
            singles,
            lambda mask: surviving - plausibility(everything ^ mask),
            plausibility,
        )

    def _upward(
        self, masses: list[tuple[Array, Array, Array]], allowed: Array, ones: Array
    ) -> tuple[Array, list[tuple[Array, Array]]]:
        """The surviving mass within each focal set; and each level's `empty` and `open` masses.

        The evidence under a node has `claimed` the truth for it and left some value, or is open
        to the outside, with some value of the node `left` or with the node `empty`.
        """
        below: list[tuple[Array, Array]] = []
        left = empty = claimed = unclaimed = ones
        for depth, level in reversed(list(enumerate(self._levels))):
            support, denial, silent = masses[depth]
            nodes = []
            if level.forks:
                a, b = self._levels[depth + 1].places.reshape(2, -1)
                nodes.append((
                    left[a] * unclaimed[b] + empty[a] * left[b],
                    empty[a] * empty[b],
                    claimed[a] * unclaimed[b] + unclaimed[a] * claimed[b],
                ))  # fmt: skip
            if len(level.leaves):
                leaves = allowed[level.leaves]
                nodes.append((ones * leaves, ones * (1 - leaves), ones * (0 * leaves)))
            left, empty, claimed = map(concatenate, zip(*nodes, strict=True))
            claimed = support * (left + claimed) + silent * claimed
            empty = silent * empty + denial * (left + empty)
            left = silent * left
            unclaimed = left + empty
            below.append((empty, unclaimed))
        return left + claimed, below[::-1]

    def _downward(
        self,
        masses: list[tuple[Array, Array, Array]],
        below: list[tuple[Array, Array]],
        shares: Array,
    ) -> tuple[Array, Array]:
        """Bel and Pl of every value: the mass that leaves a node `alone`, or `possible` at all."""
        possible = alone = shares.reshape((1, *shares.shape))
        beliefs, plausibilities = [], []
        for depth, level in enumerate(self._levels):
            support, _, silent = masses[depth]
            if depth:
                child, forks = np.argsort(level.places), len(level.places) // 2
                parent, sibling = child % forks, level.places[child - forks]
                empty, unclaimed = below[depth]
                possible, alone = (
                    possible[parent] * unclaimed[sibling],
                    alone[parent] * empty[sibling],
                )
            possible, alone = possible * (support + silent), alone * silent + possible * support
            if len(level.leaves):
                allowed = self._allowed[level.leaves]
                beliefs.append((alone[level.forks :] * allowed).sum(1))
                plausibilities.append((possible[level.forks :] * allowed).sum(1))
        order = np.argsort(np.concatenate([level.leaves for level in self._levels]))
        return concatenate(beliefs)[order], concatenate(plausibilities)[order]


def _levels(root: _Class, numbered: dict[int, int]) -> list[_Level]:
    levels = []
    nodes = [root]
    while nodes:
        forks = [node for node in nodes if node.children]
        leaves = [node.values.bit_length() - 1 for node in nodes if not node.children]
        order = np.argsort([not node.children for node in nodes], kind="stable")
        classes = np.array([numbered.get(node.values, 0) for node in nodes])[order]
        levels.append(_Level(len(forks), np.argsort(order), np.array(leaves, np.intp), classes))
        nodes = [node.children[side] for side in (0, 1) for node in forks]
    return levels
