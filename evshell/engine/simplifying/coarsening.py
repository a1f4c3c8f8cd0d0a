"""Merging the values of a large frame that no rule tells apart: Shafer (1976), chapter 6."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import count

from evshell.belief.frame import members
from evshell.engine import limits
from evshell.engine.rules import Component, GroundRule, ground_rule
from evshell.language.propositions import (
    And,
    Is,
    Join,
    Proposition,
    Relation,
    conditions,
    mentioned,
    with_parts,
)
from evshell.language.variables import Variable

# For each queried set, the rows of its Bel and Pl among a plan's rows after the first.
FigureRows = dict[Is, tuple[int, int]]


class Coarsening:
    """A frame whose values are the classes of another's values that no rule tells apart."""

    def __init__(self, frame: Variable, classes: Sequence[int]) -> None:
        self.frame = replace(frame, values=tuple(map(str, range(len(classes)))), numbers=None)
        self.classes = classes
        self._class_of = {i: k for k, values in enumerate(classes) for i in members(values)}

    def outer(self, mask: int) -> int:
        """The classes that meet a set."""
        if mask.bit_count() < len(self.classes):
            return sum({1 << self._class_of[i] for i in members(mask)})
        return sum(1 << k for k, values in enumerate(self.classes) if values & mask)

    def inner(self, mask: int) -> int:
        """The classes inside a set."""
        return sum(1 << k for k in members(self.outer(mask)) if not self.classes[k] & ~mask)

    def refine(self, mask: int) -> int:
        return sum(self.classes[k] for k in members(mask))


def _most_classes(size: int) -> int:
    """Worth it if it halves the frame, or lets its sets fit one machine word."""
    return max(size // 2, 64 * (size > 64))


@lru_cache(maxsize=256)
def _coarsening(frame: Variable, sets: frozenset[Is]) -> Coarsening | None:
    size = len(frame.values)
    kinds, fresh = [0] * size, count(1)
    for p in sets:
        moved: dict[int, int] = defaultdict(fresh.__next__)
        for value in members(min(p.mask, frame.everything ^ p.mask, key=int.bit_count)):
            kinds[value] = moved[kinds[value]]
    if len(set(kinds)) > _most_classes(size):
        return None
    classes: dict[int, int] = defaultdict(int)
    for value, kind in enumerate(kinds):
        classes[kind] |= 1 << value
    return Coarsening(frame, list(classes.values()))


def coarsen(component: Component) -> tuple[tuple[GroundRule, ...], dict[Variable, Coarsening]]:
    """The rules over coarser frames, where that is worth it."""
    named: dict[Variable, set[Is]] = {
        v: set() for v in component.frames if len(v.values) > limits.SMALL_FRAME
    }
    if not named:
        return component.rules, {}
    for rule in component.rules:
        for p in conditions(And((rule.premise, *rule.outcomes))):
            if isinstance(p, Relation):
                named = {v: sets for v, sets in named.items() if v not in mentioned(p)}
            elif isinstance(p, Is) and p.variable in named:
                named[p.variable].add(p)
    coarser = {v: c for v, sets in named.items() if (c := _coarsening(v, frozenset(sets)))}

    def rewrite(p: Proposition) -> Proposition:
        if isinstance(p, Is) and (to := coarser.get(p.variable)):
            return Is(to.frame, to.outer(p.mask), p.negated)
        return with_parts(p, map(rewrite, p.parts)) if isinstance(p, Join) else p

    rules = (
        ground_rule(p.name, rewrite(p.premise), map(rewrite, p.outcomes), p.weights)
        for p in component.rules
    )
    return tuple(rules) if coarser else component.rules, coarser


def coarsened(component: Component) -> tuple[Component, FigureRows]:
    """The component over coarser frames, and where a plan for it gives each figure.

    Bel of a set is that of the classes inside it, and Pl that of the classes that meet it.
    """
    rules, coarser = coarsen(component)
    queried, rows, first = {}, {}, 0
    for frame, masks in component.queried.items():
        if to := coarser.get(frame):
            pairs = [(Is(to.frame, to.inner(m)), Is(to.frame, to.outer(m))) for m in masks]
            distinct = {p: None for pair in pairs for p in pair}
            place = {p: i for i, p in enumerate(distinct)}
            own = [(place[inner], place[outer]) for inner, outer in pairs]
            sets = queried[to.frame] = tuple(p.mask for p in place)
        else:
            own = [(i, i) for i in range(len(masks))]
            sets = queried[frame] = masks
        for mask, (inner, outer) in zip(masks, own, strict=True):
            rows[Is(frame, mask)] = first + inner, first + len(sets) + outer
        first += 2 * len(sets)
    return Component(rules, queried) if coarser else component, rows
