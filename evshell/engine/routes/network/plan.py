"""The network route: where each frame has a prior or a full table, masses are probabilities.

    m({w}) ∝ Π Plᵢ({w})

Every choice of outcomes then leaves one world w at most, so Bel and Pl are equal. Any other rule
weighs each world by its plausibility, and a junction tree sums the product. Shenoy and Shafer
(1990), Axioms for probability and belief-function propagation.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from itertools import accumulate

import numpy as np

from evshell.engine import limits
from evshell.engine.arithmetic.arrays import Array, Index, concatenate, scatter
from evshell.engine.routes.contour import SinglePlausibilities
from evshell.engine.routes.network.junction import JunctionTree
from evshell.engine.routes.route import Job, Unsuited
from evshell.engine.rules import Component, GroundRule
from evshell.engine.truth_tables import can_list, grid, truth, worlds
from evshell.language.propositions import TRUE, Is, Proposition, conjuncts, mentioned
from evshell.language.variables import Variable, members


@dataclass(frozen=True, slots=True)
class Rows:
    """Rules of which exactly one fires, whatever the parents are, and names a single value."""

    scope: tuple[Variable, ...]  # the parents, and then the frame
    rules: list[int]  # their places in the component
    outcomes: Index  # a row of the weights for each cell that has one
    cells: Index
    owners: Index  # for each combination of the parents, which of the rules fires

    def __call__(self, weights: Array) -> Array:
        """Cells by cases."""
        return scatter(weights[self.outcomes], self.cells, worlds(self.scope))


def full_tables(component: Component) -> dict[Variable, Rows]:
    """The frames that have a full table or, failing that, a rule that is a prior."""
    rows: dict[Variable, list[int]] = defaultdict(list)
    priors: dict[Variable, list[int]] = {}
    for place, rule in enumerate(component.rules):
        if frame := _decided(rule):
            if rule.premise is TRUE:
                priors.setdefault(frame, [place])
            else:
                rows[frame].append(place)
    tables = {}
    for frame, places in (*rows.items(), *priors.items()):
        if frame not in tables and (table := _table(component, frame, places)):
            tables[frame] = table
    return tables


def _decided(rule: GroundRule) -> Variable | None:
    """The frame of which every outcome names one value."""
    last = rule.outcomes[-1]
    if isinstance(last, Is) and all(
        isinstance(p, Is) and p.variable is last.variable and p.holds.bit_count() == 1
        for p in rule.outcomes
    ):
        return last.variable
    return None


def _table(component: Component, frame: Variable, places: list[int]) -> Rows | None:
    rules = [component.rules[place] for place in places]
    parents = tuple({parent: None for rule in rules for parent in mentioned(rule.premise)})
    if frame in parents or (parents and (len(rules) == 1 or not can_list([*parents, frame]))):
        return None
    outcomes: list[int] = []
    cells: list[int] = []
    owners: dict[int, int] = {}
    for owner, (place, rule) in enumerate(zip(places, rules, strict=True)):
        fired = _rows_where(rule.premise, parents)
        if not fired or not owners.keys().isdisjoint(fired):
            return None
        owners |= dict.fromkeys(fired, owner)
        values = [p.holds.bit_length() - 1 for p in rule.outcomes if isinstance(p, Is)]
        outcomes += [*component.rows_of(place)] * len(fired)
        cells += (row * len(frame.values) + value for row in fired for value in values)
    if len(owners) < worlds(parents):
        return None
    by_row = np.array([owners[row] for row in range(len(owners))])
    return Rows((*parents, frame), places, np.array(outcomes), np.array(cells), by_row)


def _rows_where(premise: Proposition, parents: Sequence[Variable]) -> list[int]:
    parts = conjuncts(premise)
    named = {p.variable: p.holds for p in parts if isinstance(p, Is)}
    if len(named) < len(parts):
        return list(np.flatnonzero(_everywhere(premise, parents)).tolist())
    rows = [0]
    for parent in parents:
        values = list(members(named.get(parent, parent.everything)))
        rows = [row * len(parent.values) + value for row in rows for value in values]
    return rows


def _everywhere(p: Proposition, frames: Sequence[Variable]) -> Array:
    """Its truth in each combination of the frames' values."""
    return np.broadcast_to(truth(p, grid(frames)), [len(frame.values) for frame in frames]).ravel()


def is_acyclic(scopes: Iterable[Sequence[Variable]]) -> bool:
    try:
        TopologicalSorter({scope[-1]: scope[:-1] for scope in scopes}).prepare()
    except CycleError:
        return False
    return True


def describe_tree(tree: JunctionTree) -> str:
    return f"each frame has a prior or a full table; the largest array has {tree.largest:,} entries"


class Network:
    subtracts = False

    def __init__(self, component: Component, job: Job) -> None:
        self._queried = component.queried
        tables = full_tables(component)
        for frame in component.frames:
            if frame not in tables:
                raise Unsuited(f"{frame.name} has no full table, nor a source of single values")
        if not tables or not is_acyclic(table.scope for table in tables.values()):
            raise Unsuited("the tables form a cycle" if tables else "there is no table")
        self._tables = [table for table in tables.values() if len(table.scope) > 1]
        in_tables = {place for table in self._tables for place in table.rules}
        alone: dict[Variable, list[int]] = defaultdict(list)
        self._others = []  # each other rule's outcomes, and the cells in which each is met
        scopes = [table.scope for table in self._tables]
        self.work = sum(map(worlds, scopes))
        for place, rule in enumerate(component.rules):
            if len(rule.frames) == 1:
                alone[rule.frames[0]].append(place)
            elif place not in in_tables:
                self.work += worlds(rule.frames) * len(rule.outcomes)
                if not can_list(rule.frames) or self.work > limits.LARGEST_PLAN:
                    raise Unsuited("the rules' tables are too large")
                silent = ~_everywhere(rule.premise, rule.frames)
                met = np.stack([_everywhere(p, rule.frames) | silent for p in rule.outcomes], 1)
                self._others.append((slice(*component.starts[place : place + 2]), met * 1.0))
                scopes.append(rule.frames)
        self._singles = []  # for each frame with rules of its own: their rows, and their product
        for frame, places in alone.items():
            own, rows = component.part(places, {})
            singles = SinglePlausibilities(own)
            self._singles.append((rows if len(tables) > 1 else slice(None), singles))
            self.work += 10 * singles.cells
            scopes.append((frame,))
        self.width = self.work // 2
        self._tree = JunctionTree(scopes) if len(scopes) > 1 else None
        if self._tree:
            self.work += self._tree.width + self._tree.products
            self.width += self._tree.width
            if job.differentiate and self.work > limits.LARGEST_TAPE:
                raise Unsuited(f"it would hold {self.work:,} numbers at once")

    def reason(self) -> str:
        if self._tree:
            return describe_tree(self._tree)
        return "one frame, whose focal sets are all single values"

    def evaluate(self, weights: Array) -> Array:
        tables = [table(weights) for table in self._tables]
        tables += [met @ weights[rows] for rows, met in self._others]
        tables += [singles(weights[rows]) for rows, singles in self._singles]
        frames, masses = list(self._queried), tables[0]
        if self._tree:
            found = self._tree.up([table.transpose((1, 0)) for table in tables])
            surviving = found.total
            if frames:
                frames, masses = self._tree.marginals(found, weights[0], frames)
        else:
            surviving = masses.sum(0)
        # Each queried frame's sets come twice: for Bel, and for Pl.
        sets = [Is(frame, mask) for frame, masks in self._queried.items() for mask in masks * 2]
        surviving = surviving.reshape((1, -1))
        if not sets:
            return surviving
        return concatenate([surviving, totals(masses, first_rows(frames), sets)])


def first_rows(frames: Sequence[Variable]) -> dict[Variable, int]:
    return dict(zip(frames, accumulate((len(v.values) for v in frames), initial=0), strict=False))


def totals(masses: Array, starts: Mapping[Variable, int], sets: Sequence[Is]) -> Array:
    """The mass of each set, given those of all the values."""
    pairs = [(i, starts[p.variable] + k) for i, p in enumerate(sets) for k in members(p.holds)]
    owners, values = np.array(pairs, np.intp).reshape(-1, 2).T
    if np.array_equal(owners, np.arange(len(sets))):
        return masses[values]
    return scatter(masses[values], owners, len(sets))
