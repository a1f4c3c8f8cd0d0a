"""A component that is rewritten around its hard spots, until forward chaining settles it.

A rule may be needed in several copies that share one outcome. It is then split into a draw, which
sets a hidden frame, and certain clauses that read that frame and can be copied freely.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import replace
from itertools import count

import numpy as np

from evshell.engine import limits
from evshell.engine.arithmetic.arrays import Index
from evshell.engine.routes.lattice.states import claims_of, needs_cases, reads_of, triggers_of
from evshell.engine.routes.route import Unsuited
from evshell.engine.rules import Component, GroundRule, ground_rule, hidden_frame
from evshell.language.propositions import (
    FALSE,
    TRUE,
    Is,
    Join,
    Proposition,
    all_of,
    conjuncts,
    negate,
    with_parts,
)
from evshell.language.variables import Variable

Clause = tuple[Proposition, Proposition]  # a premise, and one claim or FALSE


def substituted(p: Proposition, change: Callable[[Is], Proposition]) -> Proposition:
    if isinstance(p, Is):
        return change(p)
    if not isinstance(p, Join):
        raise Unsuited("a relation takes part in a cycle, or in reasoning by cases")
    return with_parts(p, (substituted(part, change) for part in p.parts)) if p.parts else p


class Rewriting:
    """Its rules are numbered, and their weights are rows of the original component's."""

    def __init__(self, component: Component) -> None:
        self.rules: dict[int, GroundRule] = {}
        self.readers: dict[Variable, dict[int, None]] = defaultdict(dict)
        self.concluders: dict[Variable, dict[int, None]] = defaultdict(dict)
        self._concluded: dict[int, list[Variable]] = {}
        self._asked, self._numbers = component.queried, count()
        self._selectors: dict[Variable, tuple[Variable, tuple[int, ...]]] = {}
        self._most = limits.REWRITTEN_GROWTH * len(component.rules) + limits.REWRITTEN_RULES
        for rule, start in component.placed():
            rows = tuple(range(start, start + len(rule.outcomes)))
            self.put(GroundRule(rule.premise, rule.outcomes, rows, rule.name, rule.frames))

    def put(self, rule: GroundRule) -> None:
        number = next(self._numbers)
        self.rules[number] = rule
        self._concluded[number] = [claim.variable for claim in claims_of(rule)]
        for frame in reads_of(rule):
            self.readers[frame][number] = None
        for frame in self._concluded[number]:
            self.concluders[frame][number] = None
        if len(self.rules) > self._most:
            raise Unsuited("its cycles, or its reasoning by cases, reach too many rules")

    def take(self, number: int) -> GroundRule:
        rule = self.rules.pop(number)
        for frame in rule.frames:
            self.readers[frame].pop(number, None)
            self.concluders[frame].pop(number, None)
        return rule

    def add(self, premise: Proposition, conclusion: Proposition) -> None:
        rule = ground_rule("", premise, [conclusion], [0])
        if rule.premise is not FALSE and rule.outcomes[0] is not TRUE:
            self.put(rule)

    def take_clauses(self, number: int) -> list[Clause]:
        """Leave only a rule's draw, and give the clauses that say the rest."""
        rule = self.take(number)
        drawn: list[Proposition] = [TRUE] * len(rule.outcomes)
        if len(drawn) > 1:
            chooser = hidden_frame(f"{rule.name}:outcome", len(drawn) + rule.certain)
            drawn = [p if p is TRUE else Is(chooser, 1 << i) for i, p in enumerate(rule.outcomes)]
            self.put(replace(rule, premise=TRUE, outcomes=tuple(drawn), frames=(chooser,)))
        clauses: list[Clause] = []
        for chosen, outcome in zip(drawn, rule.outcomes, strict=True):
            premise = all_of([chosen, rule.premise])
            for part in conjuncts(outcome):
                if isinstance(part, Is):
                    clauses.append((premise, part))
                else:
                    clauses.append((all_of([premise, negate(part)]), FALSE))
        return clauses

    def children(self, frame: Variable) -> list[Variable]:
        return [child for number in self.readers[frame] for child in self._concluded[number]]

    def parents(self, frame: Variable) -> list[Variable]:
        return [parent for i in self.concluders[frame] for parent in reads_of(self.rules[i])]

    def claims(self, frame: Variable) -> frozenset[int]:
        made = (claim for i in self.concluders[frame] for claim in claims_of(self.rules[i]))
        return frozenset(claim.holds for claim in made if claim.variable is frame)

    def needs_cases(self, frame: Variable) -> bool:
        read = (pair for i in self.readers[frame] for pair in triggers_of(self.rules[i]))
        triggers = frozenset(mask for other, mask in read if other is frame)
        return needs_cases(len(frame.values), self.claims(frame), triggers)

    def ask_from_outside(self, frames: Iterable[Variable]) -> None:
        """Free these frames to be copied: a new frame is queried, whose values each claim a set.

        Its last value claims nothing, so Pl of one of the others is Pl of that value's set.
        """
        for frame in frames:
            if frame not in self._asked or frame in self._selectors:
                continue
            masks = self._asked[frame]
            sets = list(dict.fromkeys([*masks, *(frame.everything ^ mask for mask in masks)]))
            selector = hidden_frame(f"{frame.name}:asked", len(sets) + 1)
            value = {mask: 1 << i for i, mask in enumerate(sets)}
            for mask in sets:
                self.add(Is(selector, value[mask]), Is(frame, mask))
            believed = (selector.everything ^ value[frame.everything ^ mask] for mask in masks)
            self._selectors[frame] = selector, (*believed, *(value[mask] for mask in masks))

    def finished(self) -> tuple[Component, Index, Index]:
        """The component; the original row of each of its weights; and its rows that are wanted."""
        queried, wanted, first = {}, [0], 1
        for frame, masks in self._asked.items():
            asked, sets = self._selectors.get(frame, (frame, masks))
            queried[asked], last = sets, first + 2 * len(sets)
            wanted += [*range(first, first + len(masks)), *range(last - len(masks), last)]
            first = last
        component = Component(tuple(self.rules.values()), queried)
        rows = [0, *component.weight_rows()[1:]]
        return component, np.array(rows), np.array(wanted)


def reached(
    starts: Iterable[Variable], step: Callable[[Variable], Iterable[Variable]]
) -> dict[Variable, None]:
    """The frames that are one step or more away."""
    found: dict[Variable, None] = {}
    waiting = list(starts)
    while waiting:
        for frame in step(waiting.pop()):
            if frame not in found:
                found[frame] = None
                waiting.append(frame)
    return found
