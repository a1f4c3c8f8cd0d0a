"""The lattice route: commonalities multiply, so chains of rules are a sum of products.

    q(A) = Π qᵢ(A)        m(A) = Σ {μ(A, B) q(B) : B ⊇ A}

Here μ is the Möbius function of the lattice of intersections; see Kennes (1992), Computational
aspects of the Möbius transformation of graphs. Each frame brings two variables (see `states.py`):
a state of its lattice, which rules that conclude it weigh by commonality, and its representative,
which premises read. A table has an axis for each of its variables, and then one for cases.

One frame alone, chains of confirmed causes and Bayesian networks are all this one computation.
Cycles and reasoning by cases are first rewritten as chains (see `preparing.py`).
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from math import prod
from operator import and_
from typing import Any

import numpy as np

from evshell.engine import limits
from evshell.engine.arithmetic.arrays import Array, Flags, Index, concatenate, scatter
from evshell.engine.arithmetic.products import Products
from evshell.engine.arithmetic.tape import Tape, Traced
from evshell.engine.routes.lattice.elimination import Elimination
from evshell.engine.routes.lattice.preparing import Prepared
from evshell.engine.routes.lattice.states import States
from evshell.engine.routes.route import Job, Unsuited
from evshell.engine.rules import Component, GroundRule
from evshell.engine.truth_tables import along, truth
from evshell.language.propositions import (
    TRUE,
    Is,
    Proposition,
    all_of,
    conjuncts,
    mentioned,
)
from evshell.language.variables import Variable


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

    def __init__(self, component: Component, job: Job) -> None:
        if job.differentiate and len(component.queried) > 1:
            raise Unsuited("it differentiates one queried frame at a time")
        asked = component.queried
        self._prepared = Prepared(component, job)
        self._component = component = self._prepared.component
        self._states = self._prepared.states
        outcomes = [
            [_NOTHING if p is TRUE else _Outcome.of(p) for p in rule.outcomes]
            for rule in component.rules
        ]
        # A frame's state is variable 2i, its representative 2i + 1. Those of size 1 are left out.
        self._number = {frame: 2 * i for i, frame in enumerate(component.frames)}
        self._sizes = {}
        for frame, states in self._states.items():
            self._sizes[self._number[frame]] = len(states.sets)
            self._sizes[self._number[frame] + 1] = len(states.representatives)
        self._kept = next(iter(component.queried)) if len(component.queried) == 1 else None
        # Whether it can give the focal sets of the queried frame.
        self.lists = any(v is self._kept and not self._states[v].read for v in asked)
        if job.listing and self._kept and not self.lists:
            raise Unsuited(f"premises read {self._kept.name}")
        self._linked = [frame for frame in component.frames if frame is not self._kept]

        groups: dict[frozenset[int], list[int]] = defaultdict(list)
        for i, rule in enumerate(component.rules):
            groups[self._scope(rule, outcomes[i])].append(i)
        entries = {scope: prod(self._sizes[v] for v in scope) for scope in groups}
        cells = sum(len(group) * entries[scope] for scope, group in groups.items())
        # Indices of half the size are a little slower to use, but twice as many fit.
        self._row_type = np.int32 if cells > limits.LARGEST_TABLE else np.intp
        if cells > 2 * limits.LARGEST_PLAN:
            raise Unsuited("the rules' tables are too large")
        scopes = [*map(sorted, groups), *map(self._pair, self._linked)]
        self._schedule = Elimination(
            scopes, self._sizes, self._pair(self._kept), job.options.progress
        )
        self._unmet: dict[object, Flags] = {}
        self._sums: dict[tuple[int, ...], int] = {}
        self._factors = [
            Products(
                _layers([self._index(i, outcomes[i], scope) for i in group]),
                job.cases >= limits.SHARING_CASES,
            )
            for group, scope in zip(groups.values(), self._schedule.scopes, strict=False)
        ]
        self._links = [
            self._link(frame, scope)
            for frame, scope in zip(self._linked, self._schedule.scopes[len(groups) :], strict=True)
        ]
        self._unmet.clear()
        self._addends = np.array([row for rows in self._sums for row in rows], np.intp)
        self._into = np.array([i for i, rows in enumerate(self._sums) for _ in rows], np.intp)
        self.work = self._schedule.work * 3 + sum(factor.work for factor in self._factors)
        self.width = self.work // 2 if len(component.queried) > 1 else self._schedule.largest
        self.width += component.starts[-1] + sum(factor.last.size for factor in self._factors)
        taped = job.differentiate or len(component.queried) > 1  # a tape keeps every table
        if taped and self.work > limits.LARGEST_TAPE:
            raise Unsuited(f"it would hold {self.work:,} numbers at once")

    def reason(self) -> str:
        states = max((len(states.sets) for states in self._states.values()), default=0)
        if len(self._states) <= 1:
            return f"one frame, whose claims intersect in {states:,} ways"
        return (
            f"{self._prepared.reason()}; at most {states:,} states a frame, "
            f"and the largest table has {self._schedule.largest:,} entries"
        )

    def _pair(self, frame: Variable | None) -> list[int]:
        if frame is None:
            return []
        return [v for v in (self._number[frame], self._number[frame] + 1) if self._sizes[v] > 1]

    def _scope(self, rule: GroundRule, outcomes: Sequence[_Outcome]) -> frozenset[int]:
        scope = {self._number[frame] + 1 for frame in mentioned(rule.premise)}
        for outcome in outcomes:
            scope.update(self._number[claim.variable] for claim in outcome.claims)
            if outcome.test is not TRUE:
                scope.update(self._number[frame] + 1 for frame in mentioned(outcome.test))
        return frozenset(v for v in scope if self._sizes[v] > 1)

    def _index(self, i: int, outcomes: Sequence[_Outcome], scope: list[int]) -> Index:
        """A rule's table, as the row that holds the weight of the outcomes met in each cell."""
        rule, start = self._component.rules[i], self._component.starts[i]

        if len(outcomes) == 2 and outcomes[1] is _NOTHING and outcomes[0].test is TRUE:
            needs = conjuncts(rule.premise)
            if len(read := [p for p in needs if isinstance(p, Is)]) == len(needs):
                unmet = self._simply_unmet(read, outcomes[0].claims, scope)
                return np.multiply(unmet, start + 1, dtype=self._row_type)

        def placed(variable: int, array: Any) -> Any:
            return (
                along(scope.index(variable), len(scope), array) if variable in scope else array[0]
            )

        axes = {
            v: placed(self._number[v] + 1, self._states[v].representatives) for v in rule.frames
        }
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
        return index if rule.premise is TRUE else index * truth(rule.premise, axes)

    def _simply_unmet(self, read: list[Is], claims: Sequence[Is], scope: list[int]) -> Flags:
        """Where all these conditions hold, and not all these claims. Many rules share one."""

        def placed(p: Is, offset: int) -> tuple[States, int, int | None]:
            variable = self._number[p.variable] + offset
            axis = scope.index(variable) if variable in scope else None
            return self._states[p.variable], p.holds, axis

        def lying(flags: Flags, axis: int | None) -> Any:
            return flags[0] if axis is None else along(axis, len(scope), flags)

        key = tuple([placed(p, 1) for p in read]), tuple([placed(p, 0) for p in claims])
        if key not in self._unmet:
            needs = [lying(states.triggering(mask), axis) for states, mask, axis in key[0]]
            met = [lying(states.inside(mask), axis) for states, mask, axis in key[1]]
            all_met: Any = reduce(and_, met, np.True_)
            self._unmet[key] = reduce(and_, needs, ~all_met)
        return self._unmet[key]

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
                rows.append(
                    self._component.starts[-1] + self._sums.setdefault(addends, len(self._sums))
                )
        return np.array(rows)[pattern].reshape(met.shape[:-1])

    def _link(self, frame: Variable, scope: list[int]) -> Any:
        link = self._states[frame].link
        return (link.T if scope and scope[0] % 2 else link)[..., None]

    def _contract(self, weights: Array, tape: Tape | None = None) -> tuple[Array, list[Array]]:
        """The table over the kept frame, and its links. `tape` follows the queried ones."""
        if self._sums:
            sums = scatter(weights[self._addends], self._into, len(self._sums))
            weights = concatenate([weights, sums])
        ones = weights[0]
        # The links are constants, which a tape of the weights need not follow.
        plain = ones.value if isinstance(ones, Traced) and self._factors else ones
        links = [plain * link for link in self._links]
        if tape:
            queried = len(self._component.queried)
            links[:queried] = map(tape.record, links[:queried])
        tables = [factor(weights) for factor in self._factors] + links
        if not tables:
            return weights[:1], links
        return self._schedule(tables).reshape((-1, ones.shape[0])), links

    def evaluate(self, weights: Array) -> Array:
        return self._prepared.wanted(self._evaluate(self._prepared.weights(weights)))

    def _evaluate(self, weights: Array) -> Array:
        if len(self._component.queried) <= 1:
            table, _ = self._contract(weights)
            return self._states[self._kept].readout @ table if self._kept else table
        # The gradient of the surviving mass in a frame's link is that frame's own table.
        tape = Tape()
        surviving, links = self._contract(weights, tape)
        assert isinstance(surviving, Traced)
        own_links = links[: len(self._component.queried)]
        gradients = tape.gradients(surviving, np.ones(surviving.shape), own_links)
        rows = [surviving.value]
        scopes = self._schedule.scopes[len(self._factors) :]
        for frame, gradient, scope in zip(self._component.queried, gradients, scopes, strict=False):
            table = gradient.transpose((1, 0, 2)) if scope and scope[0] % 2 else gradient
            rows.append(self._states[frame].readout[1:] @ table.reshape((-1, weights.shape[1])))
        return concatenate(rows)

    def focal_sets(self) -> Sequence[int]:
        assert self._kept is not None
        return self._states[self._kept].sets

    def masses(self, weights: Array) -> Array:
        assert self._kept is not None
        return self._states[self._kept].masses(self._contract(self._prepared.weights(weights))[0])


def _layers(indices: list[Index]) -> Index:
    """Tables over one scope, stacked. Rows of a probability table never overlap, and share one."""
    layers = [indices[0]]
    for index in indices[1:]:
        if np.logical_and(layers[-1], index).any():
            layers.append(index)
        else:
            layers[-1] = layers[-1] + index
    return np.stack(layers) if len(layers) > 1 else np.asarray(layers[0])[None]
