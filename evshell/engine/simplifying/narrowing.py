"""Cutting rules that span many frames into chains of small ones, by way of hidden frames."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np

from evshell.engine import limits
from evshell.engine.rules import GroundRule, ground_rule, hidden_frame, switch
from evshell.engine.truth_tables import grid, worlds
from evshell.language.expressions import Call, Expression, Read, evaluate, variables_read
from evshell.language.propositions import (
    TRUE,
    And,
    AtLeast,
    Is,
    Join,
    Proposition,
    Relation,
    all_of,
    has_count,
    mentioned,
    negate,
)
from evshell.language.variables import Variable


def narrow(rules: Iterable[GroundRule]) -> list[GroundRule]:
    narrowed: list[GroundRule] = []
    for rule in rules:
        counts = len(rule.frames) > 1 and any(map(has_count, (rule.premise, *rule.outcomes)))
        is_wide = counts or _wide(rule.frames, limits.WIDEST_RULE)
        narrowed += _Chain(rule).rules if is_wide else [rule]
    return narrowed


def _wide(frames: Sequence[Variable], most: int) -> bool:
    return len(frames) > 3 and worlds(frames) > most


@lru_cache(maxsize=4096)
def _chooser(name: str, outcomes: int) -> Variable:
    return hidden_frame(f"{name}:outcome", outcomes + 1)


@lru_cache(maxsize=4096)
def _counter(name: str, most: int) -> list[Is]:
    """For n from 0 to `most`, that a hidden count has reached n."""
    frame = hidden_frame(name, most + 1)
    return [Is(frame, frame.everything >> n << n) for n in range(most + 1)]


@lru_cache(maxsize=4096)
def _results(step: Call) -> Variable | None:
    """A frame of the values that a step on several frames can take, if they are few enough."""
    frames = tuple(dict.fromkeys(variables_read(step)))
    if len(frames) < 2 or worlds(frames) > limits.WIDEST_ROW:
        return None
    axes = grid(frames)
    with np.errstate(all="ignore"):
        values = np.unique(evaluate(step, lambda frame: np.array(frame.numbers)[axes[frame]]))
    if not np.isfinite(values).all():
        return None
    return Variable("a total", "frame", tuple(map(str, values)), numbers=tuple(values.tolist()))


class _Chain:
    def __init__(self, rule: GroundRule) -> None:
        self.name, self.rules = rule.name, list[GroundRule]()
        is_row = rule.certain and isinstance(rule.premise, And)  # of a probability table
        most = limits.WIDEST_ROW if is_row else limits.WIDEST_RULE
        premise = self._shorten(rule.premise, most)
        outcomes = [self._conclude(outcome) for outcome in rule.outcomes]
        if len(outcomes) > 2 and _wide(mentioned(And(tuple(outcomes))), limits.WIDEST_RULE):
            chooser = _chooser(rule.name, len(outcomes))
            for i, outcome in enumerate(outcomes):
                if outcome is not TRUE:
                    outcomes[i] = Is(chooser, 1 << i)
                    self._link(all_of([outcomes[i], premise]), outcome)
            premise = TRUE
        self.rules.append(ground_rule(rule.name, premise, outcomes, rule.weights))

    def _link(self, premise: Proposition, conclusion: Proposition | None = None) -> Is:
        on = switch(f"{self.name}:link {len(self.rules)}")
        self.rules.append(ground_rule(on.variable.name, premise, [conclusion or on], [1.0]))
        return on

    def _shorten(self, p: Proposition, most: int = limits.WIDEST_RULE) -> Proposition:
        """What may stand for a wide premise, such as a switch forced on wherever it holds."""
        if isinstance(p, Relation) and _wide(mentioned(p), limits.WIDEST_ROW):
            return replace(p, left=self._total(p.left), right=self._total(p.right))
        if not isinstance(p, Join) or not (_wide(mentioned(p), most) or has_count(p)):
            return p
        parts = [x if isinstance(x, Is) else self._link(self._shorten(x)) for x in p.parts]
        if isinstance(p, AtLeast):
            return self._count(p.needed, parts)
        chain = parts[0]
        for part in parts[1:]:
            chain = self._link(type(p)((chain, part)))
        return chain

    def _count(self, needed: int, parts: Sequence[Is]) -> Is:
        """A sequential counter (Sinz, 2005): each part that holds forces the count up by one."""
        before: list[Is] = []
        for done, part in enumerate(parts, 1):
            most = min(done, needed)
            reached = _counter(f"{self.name}:count {len(self.rules)}", most)
            # A count too low for the remaining parts to make up is not worth passing on.
            for n in range(max(1, needed - len(parts) + done), most + 1):
                self._link(part if n == 1 else And((before[n - 1], part)), reached[n])
                if n < len(before):
                    self._link(before[n], reached[n])
            before = reached
        return before[needed]

    def _total(self, expression: Expression) -> Expression:
        """A long sum as running totals, each a hidden frame; and any other arithmetic likewise."""
        if not isinstance(expression, Call):
            return expression
        function, arguments = expression.function, expression.arguments
        if function in ("min", "max") and len(arguments) > 2:
            arguments = Call(function, arguments[:-1]), arguments[-1]
        step = Call(function, tuple(map(self._total, arguments)))
        if (result := _results(step)) is None:
            return step
        self._link(TRUE, Relation("=", Read(result), step))
        return Read(result)

    def _conclude(self, p: Proposition) -> Proposition:
        if not (_wide(mentioned(p), limits.WIDEST_RULE) or has_count(p)):
            return p
        if isinstance(p, And):
            # Each part on its own keeps the direction of the rule, which the lattice route needs.
            on = switch(f"{self.name}:all {len(self.rules)}")
            for part in p.parts:
                self._link(on, self._conclude(part))
            return on
        return negate(self._shorten(negate(p)))
