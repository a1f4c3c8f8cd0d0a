"""Which worlds survive a choice of outcomes, by forward chaining, for many choices at once.

It needs no table over many frames, so it reaches rule bases too tangled for `worlds.py`. A draw is
settled when chaining empties a frame, or when the least troublesome values that it leaves are a
world that breaks no rule. If any draw is not settled, it gives up rather than guess. This is the
test for Horn clauses of Dowling and Gallier (1984), on frames of many values.
"""

from collections import defaultdict
from functools import reduce
from typing import Any

import numpy as np

from evshell.engine.routes.route import Unsuited
from evshell.engine.rules import Component
from evshell.engine.tables import membership
from evshell.language.propositions import (
    TRUE,
    And,
    Is,
    Or,
    Proposition,
    conditions,
    conjuncts,
    negate,
)
from evshell.language.variables import Variable

Bits = Any  # words of bits, one bit for each draw
State = dict[Variable, Bits]  # for each value of each frame, the draws that still allow it


class ForwardChaining:
    def __init__(self, component: Component) -> None:
        self._component = component
        self._rules = [
            (row, rule.premise, outcome, negate(outcome))
            for rule, start in component.placed()
            for row, outcome in enumerate(rule.outcomes, start)
            if outcome is not TRUE
        ]
        self._outside: dict[Is, Any] = {}
        self._readers: dict[Variable, set[int]] = defaultdict(set)
        trouble = {frame: np.zeros(len(frame.values)) for frame in component.frames}
        for i, (_, premise, outcome, denial) in enumerate(self._rules):
            for p in conditions(And((premise, outcome, denial))):
                if not isinstance(p, Is):
                    raise Unsuited("even one draw needs too large a table")
                self._outside[p] = ~membership([p.holds], len(p.variable.values))[0]
            tests = (negate(p) for p in conjuncts(outcome) if not isinstance(p, Is))
            for p in conditions(And((premise, *tests))):
                assert isinstance(p, Is)
                self._readers[p.variable].add(i)
                trouble[p.variable] += ~self._outside[p]
        self._preferred = {frame: np.argsort(t, kind="stable") for frame, t in trouble.items()}
        self.cells = 3 * sum(len(frame.values) for frame in component.frames)
        runs = 1 + sum(len(frame.values) for frame in component.queried if frame in self._readers)
        self.work = 8 * runs * (len(self._rules) + self.cells)

    def __call__(self, avoided: Bits, true: Bits) -> tuple[Bits, list[Bits]]:
        """As `Worlds` gives."""
        state = {frame: np.tile(true, (len(frame.values), 1)) for frame in self._component.frames}
        surviving = self._settle(state, set(range(len(self._rules))), avoided, true)
        possible = []
        for frame in self._component.queried:
            values = state[frame] & surviving
            for value in range(len(values)) if frame in self._readers else ():
                only = np.zeros_like(values)
                only[value] = values[value]
                readers = set(self._readers[frame])
                values[value] = self._settle(state | {frame: only}, readers, avoided, true)
            possible.append(values)
        return surviving, possible

    def _surely(self, p: Proposition, state: State, true: Bits) -> Bits:
        if isinstance(p, Is):
            return ~np.bitwise_or.reduce(state[p.variable][self._outside[p]])
        assert isinstance(p, And | Or)
        parts = (self._surely(part, state, true) for part in p.parts)
        if isinstance(p, And):
            return reduce(np.bitwise_and, parts, true)
        return reduce(np.bitwise_or, parts, ~true)

    def _settle(self, state: State, waiting: set[int], avoided: Bits, true: Bits) -> Bits:
        """The draws in which a world survives. `state` gets new arrays; none is changed."""
        while waiting:
            turn, waiting = sorted(waiting), set()
            for row, premise, outcome, _ in map(self._rules.__getitem__, turn):
                fired = self._surely(premise, state, true) & ~avoided[row]
                for p in conjuncts(outcome):
                    if isinstance(p, Is) and (fired & ~self._surely(p, state, true)).any():
                        values = state[p.variable] = state[p.variable].copy()
                        values[self._outside[p]] &= ~fired
                        waiting |= self._readers.get(p.variable, set())
        alive = reduce(np.bitwise_and, (np.bitwise_or.reduce(x) for x in state.values()), true)
        world = {frame: self._first(frame, values) for frame, values in state.items()}
        unsettled = ~true
        for row, premise, _, denial in self._rules:
            broken = And((premise, denial))
            if (doubt := self._surely(broken, world, true) & ~avoided[row] & alive).any():
                alive = alive & ~(doubt & self._surely(broken, state, true))
                unsettled = unsettled | doubt
        if (unsettled & alive).any():
            raise Unsuited("even one draw needs too large a table, or a search")
        return alive

    def _first(self, frame: Variable, values: Bits) -> Bits:
        order = self._preferred[frame]
        first = values.copy()
        first[order[1:]] &= ~np.bitwise_or.accumulate(values[order[:-1]])
        return first
