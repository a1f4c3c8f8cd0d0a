"""Putting a block's answers into the sources, which leaves ground rules over frames alone.

Doubt about an input becomes a switch: a hidden frame, on with the answer's confidence, that
every condition on that input needs. Rules that share the answer then share its doubt.
"""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from functools import reduce
from math import prod
from operator import and_, or_

import numpy as np

from evshell.engine.cases import Cases, Choices, PerCase
from evshell.engine.premises import anywhere, can_fire, masses
from evshell.engine.rules import GroundRule, even_odds, ground_rule, prior, switch
from evshell.language.model import RuleBase, Source, numbers_needed
from evshell.language.propositions import (
    FALSE,
    TRUE,
    And,
    AtLeast,
    Compare,
    Is,
    Or,
    Proposition,
    Relation,
    all_of,
    any_of,
    at_least,
    conjuncts,
    enough,
    mentioned,
)
from evshell.language.variables import Variable


def answer_name(variable: str) -> str:
    return f"answer:{variable}"


def without_prior(kb: RuleBase) -> list[Variable]:
    """The frames that get even odds: those with no prior, and that no conclusion mentions."""
    claims = (claim for source in kb.stated for claim in source.claims)
    concluded = {frame for claim in claims for frame in mentioned(claim.conclusion)}
    concluded.update(table.frame for table in kb.tables)
    frames = (v for v in kb.variables.values() if v.kind == "frame")
    return [v for v in frames if v.name not in kb.priors and v not in concluded]


def priors(kb: RuleBase) -> list[GroundRule]:
    stated = [prior(f"prior:{name}", kb.variables[name], p) for name, p in kb.priors.items()]
    return stated + [even_odds(frame) for frame in without_prior(kb)]


@dataclass
class Grounding:
    rules: list[GroundRule] = field(default_factory=list)
    invalid: dict[Source, PerCase] = field(default_factory=dict)  # where its masses are bad
    # A switch that one rule alone needs is folded into that rule's weights.
    folded: dict[str, str] = field(default_factory=dict)  # by switch: the rule's name
    shares: dict[str, PerCase] = field(default_factory=dict)  # by rule: its switches' product


class Grounder:
    """Grounds one block. Variants of a case extend it, to keep a handle on more things."""

    def __init__(self, kb: RuleBase, cases: Cases) -> None:
        self.kb, self.cases = kb, cases
        self.grounding = Grounding()
        self.switches: dict[str, tuple[Is, PerCase]] = {}
        self.doubts: dict[str, PerCase] = {
            name: column.confidence
            for name, column in cases.choices.items()
            if anywhere(column.confidence < 1) and kb.variables[name].kind == "input"
        }

    def ground(self) -> Grounding:
        for source in self.kb.sources:
            self.add_source(source)
        for name, column in self.cases.choices.items():
            if (frame := self.kb.variables[name]).kind == "frame":
                self.add_answer(frame, column)
        if self.switches:
            self._add_switches()
        return self.grounding

    def add_source(self, source: Source) -> None:
        fires = True if source.premise is TRUE else can_fire(source.premise, self.cases)
        if not isinstance(fires, np.ndarray) and not fires:
            return
        found = masses(source, self.cases, fires)
        if anywhere(found.invalid):
            self.grounding.invalid[source] = found.invalid
        premise = self.residue(source.premise, source.name, whole=True)
        needs = self.trust(numbers_needed(source)) if self.doubts else []
        premise = all_of([premise if isinstance(premise, Proposition) else TRUE, *needs])
        conclusions = [claim.conclusion for claim in source.claims]
        self.add(source.name, premise, conclusions, found.claims, found.rest)

    def add_answer(self, frame: Variable, column: Choices) -> None:
        given = [mask for mask in dict.fromkeys(column.sets) if mask]
        weights = [
            column.where([other == mask for other in column.sets]) * column.confidence
            for mask in given
        ]
        conclusions: list[Proposition] = [Is(frame, mask) for mask in given]
        self.add(answer_name(frame.name), TRUE, conclusions, weights, 1.0 - sum(weights))

    def add(
        self,
        name: str,
        premise: Proposition,
        conclusions: list[Proposition],
        weights: list[PerCase],
        rest: PerCase,
    ) -> None:
        # A weight that varies stays even where it is all 0, so that blocks share one plan.
        kept = [i for i, w in enumerate(weights) if isinstance(w, np.ndarray) or w]
        if len(kept) < len(weights):
            conclusions, weights = [conclusions[i] for i in kept], [weights[i] for i in kept]
        if anywhere(rest):
            conclusions, weights = [*conclusions, TRUE], [*weights, rest]
        if kept:
            self.grounding.rules.append(ground_rule(name, premise, conclusions, weights))

    def residue(self, p: Proposition, name: str, whole: bool = False) -> Proposition | PerCase:
        """What a premise still needs of the frames or, if nothing, where it is true.

        The `whole` premise's own truth is already in the weights, so it is not worked out again.
        """
        if isinstance(p, Relation) or (isinstance(p, Is) and p.variable.kind == "frame"):
            return p
        if isinstance(p, Is | Compare):
            return self.condition(p, name, whole)
        both = isinstance(p, And)
        # An `and` passes `whole` on to its parts, and an `or` cannot.
        if whole and not both and not self.doubts and all(v.kind != "frame" for v in mentioned(p)):
            return True
        parts = [self.residue(part, name, whole and both) for part in p.parts]
        if isinstance(p, AtLeast):
            return self._count(p, parts, name)
        truths = [part for part in parts if not isinstance(part, Proposition)]
        truth = reduce(and_ if both else or_, truths) if truths else both
        return self._join(both, truth, [x for x in parts if isinstance(x, Proposition)], name)

    def _count(self, p: AtLeast, parts: list[PerCase], name: str) -> Proposition | PerCase:
        if not any(isinstance(part, Proposition) for part in parts):
            return enough(p, parts)
        for i, part in enumerate(parts):
            if isinstance(part, np.ndarray):
                parts[i] = self.switch(f"{name}:{len(self.switches)}", part * 1.0)
            elif not isinstance(part, Proposition):
                parts[i] = TRUE if part else FALSE
        left = at_least(p.needed, parts)
        return left is TRUE if left is TRUE or left is FALSE else left

    def condition(self, p: Is | Compare, name: str, whole: bool) -> Proposition | PerCase:
        truth = whole or can_fire(p, self.cases)
        return self._join(True, truth, self.trust(mentioned(p)), name) if self.doubts else truth

    def _join(
        self, both: bool, truth: PerCase, needs: list[Proposition], name: str
    ) -> Proposition | PerCase:
        if not needs:
            return truth
        if isinstance(truth, np.ndarray):
            needs = [*needs, self.switch(f"{name}:{len(self.switches)}", truth * 1.0)]
        elif truth != both:
            return truth
        return all_of(needs) if both else any_of(needs)

    def trust(self, variables: tuple[Variable, ...]) -> list[Proposition]:
        doubted = (v.name for v in variables if v.name in self.doubts)
        return [self.switch(answer_name(name), self.doubts[name]) for name in doubted]

    def switch(self, name: str, chance: PerCase) -> Is:
        if name not in self.switches:
            self.switches[name] = switch(name), chance
        return self.switches[name][0]

    def _add_switches(self) -> None:
        rules = self.grounding.rules
        used = {frame for rule in rules for frame in rule.frames}
        unfolded = {on.variable: chance for on, chance in self.switches.values()}
        private = {
            frame: unfolded.pop(frame) for frame in _unshared(rules, unfolded, self.cases.count)
        }
        for i, rule in enumerate(rules):
            own = {
                p.variable: private[p.variable]
                for p in conjuncts(rule.premise)
                if isinstance(p, Is) and p.variable in private
            }
            if own:
                rules[i] = self._fold(rule, own)
        for frame, chance in unfolded.items():
            if frame in used:
                rules.append(
                    ground_rule(frame.name, TRUE, [Is(frame, 1), TRUE], [chance, 1 - chance])
                )

    def _fold(self, rule: GroundRule, chances: dict[Variable, PerCase]) -> GroundRule:
        if rule.certain:
            rule = replace(rule, outcomes=(*rule.outcomes, TRUE), weights=(*rule.weights, 0.0))

        self.grounding.folded |= {frame.name: rule.name for frame in chances}
        share = self.grounding.shares[rule.name] = prod(chances.values())
        others = [
            p for p in conjuncts(rule.premise) if not (isinstance(p, Is) and p.variable in chances)
        ]
        return ground_rule(
            rule.name, all_of(others), rule.outcomes, discounted(rule.weights, share)
        )


def discounted(weights: tuple[PerCase, ...], share: PerCase) -> tuple[PerCase, ...]:
    """The weights of a rule that applies only with that chance. The last says nothing."""
    return (*(weight * share for weight in weights[:-1]), weights[-1] * share + (1 - share))


def _unshared(
    rules: list[GroundRule], switches: Collection[Variable], cases: int
) -> list[Variable]:
    """The switches that no case needs twice, as with `if s` and `if not s` in a block."""
    users = defaultdict(list)
    for rule in rules:
        for frame in rule.frames:
            if frame in switches:
                users[frame].append(rule)

    def fires(rule: GroundRule) -> PerCase:
        return rule.certain or sum(rule.weights[:-1]) > 0

    return [
        frame
        for frame, own in users.items()
        if len(own) == 1 or (cases > 1 and not anywhere(sum(map(fires, own)) > 1))
        if all(_only_once(rule.premise, Is(frame, 1)) for rule in own)
    ]


def _only_once(premise: Proposition, condition: Is) -> bool:
    others = (p for p in conjuncts(premise) if isinstance(p, Or | AtLeast))
    return condition in conjuncts(premise) and all(
        condition.variable not in mentioned(p) for p in others
    )
