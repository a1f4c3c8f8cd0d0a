"""What the answers alone make of a case: the conditions of its notes, and its computed numbers."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from math import isfinite

import numpy as np

from evshell.consult.inference import Inference
from evshell.engine import Cases, PerCase, as_set, can_fire, ground, number, solve
from evshell.language.expressions import Constant, variables_read
from evshell.language.model import TOLERANCE, Claim, Note, Quantity, RuleBase, Source
from evshell.language.propositions import TRUE, Is, mentioned
from evshell.language.variables import YES_NO, Variable


@dataclass(frozen=True, slots=True)
class Amount:
    quantity: Quantity
    value: float | None  # None if it lacks a number, or is undefined
    missing: tuple[Variable, ...]


def amounts(inference: Inference, quantities: Iterable[Quantity]) -> tuple[Amount, ...]:
    found = []
    for quantity in quantities:
        read = dict.fromkeys(variables_read(quantity.expression))
        missing = tuple(v for v in read if v.name not in inference.answers)
        value = float(number(quantity.expression, inference.evidence.cases))
        found.append(Amount(quantity, value if isfinite(value) and not missing else None, missing))
    return tuple(found)


def passes_line(note: Note, figure: PerCase) -> PerCase:
    # The allowance for rounding is relative, so that a line may be as low as the author likes.
    return figure > (0.5 if note.above is None else note.above) * (1 + TOLERANCE)


def noted_frames(kb: RuleBase) -> list[Variable]:
    """A note needs its frame's verdict if it is on one value, or if a prior could undo it."""
    sets = filter(None, (as_set(note.proposition) for note in kb.notes if note.proposition != TRUE))
    return [s.variable for s in sets if s.holds.bit_count() == 1 or s.variable.name in kb.priors]


def answers_call_for(inference: Inference, note: Note) -> bool:
    """Whether the belief in a note's conditions on inputs and numbers is past its line."""
    return bool(np.all(cases_calling_for(inference.kb, inference.evidence.cases, note)))


def cases_calling_for(kb: RuleBase, cases: Cases, note: Note) -> PerCase:
    met = can_fire(note.when, cases)
    read = {variable.name: variable for variable in mentioned(note.when)}
    choices = {name: cases.choices[name] for name in read if name in cases.choices}
    if not np.any(met) or not any(np.any(each.confidence < 1) for each in choices.values()):
        return met
    # The engine weighs the doubts, as it would for a certain rule with this premise.
    frame, one = Variable("", "frame", YES_NO), Constant(1.0)
    rule = Source("note", note.when, (Claim(Is(frame, 1), one),), one)
    alone = replace(kb, variables=read | {"": frame}, sources=(rule,), priors={})
    evidence = ground(alone, Cases(cases.count, choices, cases.numbers))
    return passes_line(note, solve(evidence, [Is(frame, 1)]).belief[0])
