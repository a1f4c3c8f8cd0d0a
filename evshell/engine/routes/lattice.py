"""The lattice route: commonalities multiply, so chains of rules are a sum of products.

Each frame brings two variables (see `states.py`): a state of its lattice, which rules that
conclude it weigh by commonality, and its witness, which premises read. One frame alone, chains of
confirmed causes and Bayesian networks are all this one computation.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from math import isqrt, prod
from typing import Any

import numpy as np

from evshell.engine.arithmetic.arrays import Array, Index, concatenate, scatter
from evshell.engine.arithmetic.products import Products
from evshell.engine.arithmetic.tape import Tape, Traced
from evshell.engine.pieces import Part, Piece, conjuncts
from evshell.engine.routes.elimination import LARGEST_TABLE, Elimination
from evshell.engine.routes.route import Job, Unsuited
from evshell.engine.routes.states import MOST_COEFFICIENTS, States, closure
from evshell.engine.tables import along, grid, truth, worlds
from evshell.language.propositions import (
    TRUE,
    And,
    Is,
    Proposition,
    all_of,
    conditions,
    mentioned,
    negate,
)
from evshell.language.variables import Variable

MOST_STATES = 6000


@dataclass(frozen=True, slots=True)
class _Outcome:
    """An outcome narrows some frames; what it says of several at once can only be tested."""

    claims: tuple[Is, ...]
    test: Proposition

    @classmethod
    def of(cls, outcome: Proposition) -> "_Outcome":
        parts = conjuncts(outcome)
        claims = tuple(p for p in parts if isinstance(p, Is))
        if len(claims) == len(parts):
            return cls(claims, TRUE)
        return cls(claims, all_of(p for p in parts if not isinstance(p, Is)))


_NOTHING = _Outcome((), TRUE)


class Lattice:
    subtracts = True

    def __init__(self, part: Part, job: Job) -> None:
        self._part = part
        if job.differentiate and len(part.asks) > 1:
            raise Unsuited("it differentiates one asked frame at a time")
        outcomes = [
            [_NOTHING if p is TRUE else _Outcome.of(p) for p in each.outcomes]
            for each in part.pieces
        ]
        self._states = _states(part, outcomes, job)
        # A frame's state is variable 2i and its witness 2i + 1. Those of size 1 are left out.
        self._number = {frame: 2 * i for i, frame in enumerate(part.frames)}
        self._sizes = {}
        for frame, states in self._states.items():
            self._sizes[self._number[frame]] = len(states.sets)
            self._sizes[self._number[frame] + 1] = len(states.witnesses)
        self._kept = next(iter(part.asks)) if len(part.asks) == 1 else None
        if job.listing and self._kept and self._states[self._kept].read:
            raise Unsuited(f"premises read {self._kept.name}")
        self._linked = [frame for frame in part.frames if frame is not self._kept]

        groups: dict[frozenset[int], list[int]] = defaultdict(list)
        for i, each in enumerate(part.pieces):
            groups[self._scope(each, outcomes[i])].append(i)
        cells = sum(len(g) * prod(self._sizes[v] for v in scope) for scope, g in groups.items())
        if cells > MOST_COEFFICIENTS:
            raise Unsuited("the rules' tables are too large")
        scopes = [*map(sorted, groups), *map(self._pair, self._linked)]
        self._schedule = Elimination(
            scopes, self._sizes, self._pair(self._kept), job.options.progress
        )
        self._sums: dict[tuple[int, ...], int] = {}
        self._factors = [
            Products(_layers([self._index(i, outcomes[i], scope) for i in group]), job.cases > 8)
            for group, scope in zip(groups.values(), self._schedule.scopes, strict=False)
        ]
        self._links = [
            self._link(frame, scope)
            for frame, scope in zip(self._linked, self._schedule.scopes[len(groups) :], strict=True)
        ]
        self._addends = np.array([row for rows in self._sums for row in rows], np.intp)
        self._into = np.array([i for i, rows in enumerate(self._sums) for _ in rows], np.intp)
        self.work = self._schedule.work * 3 + sum(factor.work for factor in self._factors)
        self.width = self.work // 2 if len(part.asks) > 1 else self._schedule.largest
        self.width += part.starts[-1] + sum(factor.last.size for factor in self._factors)
        taped = job.differentiate or len(part.asks) > 1  # a tape keeps every table
        if self.work > job.most_work or (taped and self.work > 6 * LARGEST_TABLE):
            raise Unsuited(f"it would take {self.work:,} multiplications a case")

    def reason(self) -> str:
        states = max((len(states.sets) for states in self._states.values()), default=0)
        if len(self._states) <= 1:
            return f"one frame, whose claims intersect in {states:,} ways"
        return (
            f"chains that need no reasoning by cases; at most {states:,} states a frame, "
            f"and the largest table has {self._schedule.largest:,} entries"
        )

    def _pair(self, frame: Variable | None) -> list[int]:
        if frame is None:
            return []
        return [v for v in (self._number[frame], self._number[frame] + 1) if self._sizes[v] > 1]

    def _scope(self, each: Piece, outcomes: Sequence[_Outcome]) -> frozenset[int]:
        scope = {self._number[frame] + 1 for frame in mentioned(each.premise)}
        for outcome in outcomes:
            scope.update(self._number[claim.variable] for claim in outcome.claims)
            if outcome.test is not TRUE:
                scope.update(self._number[frame] + 1 for frame in mentioned(outcome.test))
        return frozenset(v for v in scope if self._sizes[v] > 1)

    def _index(self, i: int, outcomes: Sequence[_Outcome], scope: list[int]) -> Index:
        """A piece's table, as the row that holds the weight of the outcomes met in each cell."""
        each, start = self._part.pieces[i], self._part.starts[i]

        def placed(variable: int, array: Any) -> Any:
            return (
                along(scope.index(variable), len(scope), array) if variable in scope else array[0]
            )

        axes = {v: placed(self._number[v] + 1, self._states[v].witnesses) for v in each.frames}
        met = []
        for outcome in outcomes:
            cells = True if outcome.test is TRUE else truth(outcome.test, axes)
            for claim in outcome.claims:
                inside = self._states[claim.variable].inside(claim.holds)
                inside = placed(self._number[claim.variable], inside)
                cells = inside if cells is True else cells & inside
            met.append(cells)
        if len(met) == 2 and met[1] is True:
            index = np.where(met[0], 0, start + 1)
        else:
            index = self._rows(np.stack(np.broadcast_arrays(*met), -1), start)
        return index if each.premise is TRUE else index * truth(each.premise, axes)

    def _rows(self, met: Any, start: int) -> Index:
        packed = np.packbits(met.reshape(-1, met.shape[-1]), axis=1)
        keys = np.ascontiguousarray(packed).view(f"V{packed.shape[1]}").ravel()
        _, first, pattern = np.unique(keys, return_index=True, return_inverse=True)
        rows = []
        for chosen in met.reshape(-1, met.shape[-1])[first]:
            addends = tuple((start + np.flatnonzero(chosen)).tolist())
            if len(addends) in (1, len(chosen)):
                rows.append(0 if len(addends) == len(chosen) else addends[0])
            else:
                rows.append(self._part.starts[-1] + self._sums.setdefault(addends, len(self._sums)))
        return np.array(rows)[pattern].reshape(met.shape[:-1])

    def _link(self, frame: Variable, scope: list[int]) -> Any:
        link = self._states[frame].link
        return (link.T if scope and scope[0] % 2 else link)[..., None]

    def _contract(self, weights: Array) -> tuple[Array, list[Array]]:
        """The table over the kept frame, and the links that went into it."""
        if self._sums:
            sums = scatter(weights[self._addends], self._into, len(self._sums))
            weights = concatenate([weights, sums])
        ones = weights[0]
        links = [ones * link for link in self._links]
        tables = [factor(weights) for factor in self._factors] + links
        if not tables:
            return weights[:1], links
        return self._schedule(tables).reshape((-1, ones.shape[0])), links

    def evaluate(self, weights: Array) -> Array:
        if len(self._part.asks) <= 1:
            table, _ = self._contract(weights)
            return self._states[self._kept].readout @ table if self._kept else table
        # The slope of the surviving mass in a frame's link is that frame's own table.
        tape = Tape()
        surviving, links = self._contract(tape.record(weights))
        assert isinstance(surviving, Traced)
        asked = links[: len(self._part.asks)]
        slopes = tape.slopes(surviving, np.ones(surviving.shape), asked)
        rows = [surviving.value]
        scopes = self._schedule.scopes[len(self._factors) :]
        for frame, slope, scope in zip(self._part.asks, slopes, scopes, strict=False):
            table = slope.transpose((1, 0, 2)) if scope and scope[0] % 2 else slope
            rows.append(self._states[frame].readout[1:] @ table.reshape((-1, weights.shape[1])))
        return concatenate(rows)

    def focal_sets(self) -> Sequence[int]:
        assert self._kept is not None
        return self._states[self._kept].sets

    def masses(self, weights: Array) -> Array:
        assert self._kept is not None
        return self._states[self._kept].masses(self._contract(weights)[0])


def _layers(indices: list[Index]) -> Index:
    """Tables over one scope, stacked. Rows of a probability table never overlap, and share one."""
    layers = [indices[0]]
    for index in indices[1:]:
        if np.logical_and(layers[-1], index).any():
            layers.append(index)
        else:
            layers[-1] = layers[-1] + index
    return np.stack(layers) if len(layers) > 1 else np.asarray(layers[0])[None]


def _states(part: Part, outcomes: list[list[_Outcome]], job: Job) -> dict[Variable, States]:
    claimed: dict[Variable, set[int]] = defaultdict(set)
    triggers: dict[Variable, set[int]] = defaultdict(set)
    deciders: dict[Variable, list[Piece]] = defaultdict(list)
    parents: dict[Variable, dict[Variable, None]] = defaultdict(dict)
    for each, own in zip(part.pieces, outcomes, strict=True):
        read = dict.fromkeys(mentioned(each.premise))
        tests = [negate(outcome.test) for outcome in own if outcome.test is not TRUE]
        for p in conditions(And((each.premise, *tests))):
            if isinstance(p, Is):
                triggers[p.variable].add(p.holds)
            else:
                for frame in mentioned(p):
                    triggers[frame].update(1 << i for i in range(len(frame.values)))
        for outcome in own:
            for claim in outcome.claims:
                claimed[claim.variable].add(claim.holds)
                parents[claim.variable].update(read)
        if each.certain:
            single = [{c.variable for c in o.claims if c.holds.bit_count() == 1} for o in own]
            for frame in set.intersection(*single):
                deciders[frame].append(each)
    if len(part.frames) > 1:
        try:
            TopologicalSorter(parents).prepare()
        except CycleError as cycle:
            raise Unsuited(f"the rules on {cycle.args[1][0].name} form a cycle") from None
    # Reading figures off n states takes n² steps to plan: alone, a frame has cheaper routes.
    most = MOST_STATES if len(part.frames) > 1 else min(MOST_STATES, 300 * isqrt(job.cases))
    shared: dict[object, States] = {}
    states = {}
    for frame in part.frames:
        size, asks = len(frame.values), part.asks.get(frame, ())
        decided = size == 1 or _always_decided(deciders.get(frame, ()))
        key = size, decided or frozenset(claimed[frame]), frozenset(triggers[frame]), asks
        if decided and size > most:
            raise Unsuited(f"{frame.name} has more than {most:,} states")
        if key not in shared:
            sets = (
                [1 << i for i in range(size)]
                if decided
                else closure(claimed[frame], frame.everything, most)
            )
            shared[key] = States(frame, sets, key[2], asks)
        states[frame] = shared[key]
    return states


def _always_decided(deciders: Sequence[Piece]) -> bool:
    """Whether some piece that names a single value fires, whatever the other frames are."""
    premises = [each.premise for each in deciders]
    if len(premises) < 2 or any(premise is TRUE for premise in premises):
        return any(premise is TRUE for premise in premises)
    frames = mentioned(And(tuple(premises)))
    if len(frames) > 24 or worlds(frames) > LARGEST_TABLE:
        return False
    axes = grid(frames)
    covered = np.False_
    for premise in premises:
        covered = covered | truth(premise, axes)
    return bool(covered.all())
