"""Which worlds survive a choice of outcomes, by forward chaining, for many choices at once.

It needs no table over many frames, so it reaches rule bases too tangled for `worlds.py`. A draw is
settled when chaining empties a frame, or when the least troublesome values that it leaves are a
world that breaks no rule. If any draw is not settled, it gives up rather than guess. This is the
test for Horn clauses of Dowling and Gallier (1984), on frames of many values.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache, reduce
from heapq import heapify, heappop, heappush
from operator import and_, or_
from typing import Any

from evshell.engine.routes.lattice.rewriting import reached
from evshell.engine.routes.lattice.states import needs_cases, triggers_of
from evshell.engine.routes.route import Unsuited
from evshell.engine.rules import Component
from evshell.language.propositions import (
    TRUE,
    And,
    Is,
    Or,
    Proposition,
    all_of,
    conditions,
    conjuncts,
    mentioned,
    negate,
)
from evshell.language.variables import Variable, members

Bits = Any  # words of bits, one bit for each draw
Happened = Mapping[int, Bits]  # by row: the draws in which that outcome happens
State = dict[Variable, list[Bits]]  # for each value of each frame, the draws that exclude it


@dataclass(frozen=True, slots=True)
class _Implication:
    """One outcome of one rule."""

    row: int
    premise: Proposition
    excludes: list[tuple[Variable, list[int]]]
    failure: Proposition | None  # of the parts that are not claims, and can only be tested
    broken: Proposition


class ForwardChaining:
    def __init__(self, component: Component) -> None:
        self._component = component
        self._steps = _in_order(list(_steps(component)))
        self._readers: dict[Variable, list[int]] = defaultdict(list)
        claims: dict[Variable, set[int]] = defaultdict(set)
        for i, step in enumerate(self._steps):
            for frame in mentioned(all_of([step.premise, step.failure or TRUE])):
                self._readers[frame].append(i)
            for frame, values in step.excludes:
                claims[frame].add(frame.everything ^ sum(1 << value for value in values))
        self._triggers: dict[Variable, set[int]] = defaultdict(set)
        for rule in component.rules:
            for frame, mask in triggers_of(rule):
                self._triggers[frame].add(mask)
        self.hard = {  # the frames that chaining may fail to settle
            frame
            for frame, triggers in self._triggers.items()
            if needs_cases(len(frame.values), frozenset(claims[frame]), frozenset(triggers))
        }
        self.cells = 2 * sum(len(frame.values) for frame in component.frames)
        self.calls = self.work = self.cells + sum(
            3 + sum(len(values) for _, values in step.excludes) for step in self._steps
        )
        following = (reached([frame], self._children) for frame in component.queried)
        self.reading_work = self.work * sum(map(len, following)) // max(len(component.frames), 1)

    def _children(self, frame: Variable) -> list[Variable]:
        return [v for i in self._readers.get(frame, ()) for v, _ in self._steps[i].excludes]

    def surviving(self, happened: Happened, true: Bits) -> Bits:
        return self._start(happened, true)[0]

    def __call__(self, happened: Happened, true: Bits) -> tuple[Bits, list[list[Bits]]]:
        """As `Worlds` gives."""
        surviving, state = self._start(happened, true)
        possible = []
        for frame in self._component.queried:
            values = [surviving & ~excluded for excluded in state[frame]]
            for value in members(reduce(or_, self._triggers.get(frame, ()), 0)):
                only = [true] * len(values)
                only[value] = state[frame][value]
                supposed = state | {frame: only}
                readers = self._readers[frame]
                values[value] = self._settle(supposed, readers, happened, values[value], true)
            possible.append(values)
        return surviving, possible

    def _start(self, happened: Happened, true: Bits) -> tuple[Bits, State]:
        false = ~true
        state = {frame: [false] * len(frame.values) for frame in self._component.frames}
        return self._settle(state, range(len(self._steps)), happened, true, true), state

    def _settle(
        self, state: State, steps: Iterable[int], happened: Happened, alive: Bits, true: Bits
    ) -> Bits:
        """Those of the draws `alive` in which a world survives. `state` gets new lists."""
        waiting = list(steps)
        queued, narrowed = set(waiting), set[Variable]()
        heapify(waiting)
        while waiting:
            queued.remove(i := heappop(waiting))
            step = self._steps[i]
            fired = happened[step.row]
            if step.premise is not TRUE:
                fired = fired & _surely(step.premise, state, true)
            if step.failure:
                alive = alive & ~(fired & _surely(step.failure, state, true))
            for frame, values in step.excludes:
                before, after = state[frame], state[frame].copy()
                for value in values:
                    after[value] = before[value] | fired
                state[frame] = after
                narrowed.add(frame)
                readers = [j for j in self._readers.get(frame, ()) if j not in queued]
                if readers and any((after[v] != before[v]).any() for v in values):
                    queued.update(readers)
                    for j in readers:
                        heappush(waiting, j)
        for frame in narrowed:
            alive = alive & ~reduce(and_, state[frame])
        if self.hard:
            self._check(state, happened, alive, true)
        return alive

    def _check(self, state: State, happened: Happened, alive: Bits, true: Bits) -> None:
        """Only a rule that reads a hard frame can be broken by the least troublesome values."""
        steps = [self._steps[i] for i in {i for frame in self.hard for i in self._readers[frame]}]
        frames = {frame for step in steps for frame in mentioned(step.broken)}
        world = {frame: self._least_trouble(frame, state[frame], true) for frame in frames}
        for step in steps:
            if (alive & happened[step.row] & _surely(step.broken, world, true)).any():
                raise Unsuited("even one draw needs too large a table, or a search")

    def _least_trouble(self, frame: Variable, excluded: list[Bits], true: Bits) -> list[Bits]:
        """Excludes all but the value that meets the fewest conditions."""
        triggers = self._triggers.get(frame, ())
        only, unplaced = excluded.copy(), true
        for value in sorted(range(len(only)), key=lambda v: sum(t >> v & 1 for t in triggers)):
            only[value] = excluded[value] | ~unplaced
            unplaced = unplaced & excluded[value]
        return only


@lru_cache(maxsize=4096)
def _outside(size: int, mask: int, negated: bool) -> list[int]:
    return [value for value in range(size) if mask >> value & 1 == negated]


def _surely(p: Proposition, state: State, true: Bits) -> Bits:
    if isinstance(p, Is):
        excluded = state[p.variable]
        return reduce(and_, [excluded[v] for v in _outside(len(excluded), p.mask, p.negated)])
    assert isinstance(p, And | Or)
    if not p.parts:
        return true if isinstance(p, And) else ~true
    return reduce(and_ if isinstance(p, And) else or_, [_surely(x, state, true) for x in p.parts])


def _steps(component: Component) -> Iterable[_Implication]:
    for rule, start in component.placed():
        for row, outcome in enumerate(rule.outcomes, start):
            if outcome is TRUE:
                continue
            broken = all_of([rule.premise, negate(outcome)])
            if not all(isinstance(p, Is) for p in conditions(broken)):
                raise Unsuited("even one draw needs too large a table")
            claims = [p for p in conjuncts(outcome) if isinstance(p, Is)]
            tests = [p for p in conjuncts(outcome) if not isinstance(p, Is)]
            excludes = [(p.variable, [*members(p.variable.everything ^ p.holds)]) for p in claims]
            yield _Implication(
                row, rule.premise, excludes, negate(all_of(tests)) if tests else None, broken
            )


def _in_order(steps: list[_Implication]) -> list[_Implication]:
    """Conclusions before the steps that read them, as far as cycles allow. Tests come last."""
    parents: dict[Variable, list[Variable]] = defaultdict(list)
    for step in steps:
        for frame, _ in step.excludes:
            parents[frame] += mentioned(step.premise)
    place: dict[Variable, int] = {}
    entered: set[Variable] = set()
    path = list(parents)
    while path:
        if (frame := path[-1]) in entered:
            place.setdefault(path.pop(), len(place))
        else:
            entered.add(frame)
            path += (parent for parent in parents[frame] if parent not in entered)
    return sorted(steps, key=lambda s: min((place[v] for v, _ in s.excludes), default=len(place)))
