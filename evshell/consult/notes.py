"""What the answers alone make of a case: the conditions of its notes, and its computed numbers."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from math import isfinite

from evshell.consult.inference import Inference
from evshell.engine import can_fire, number
from evshell.language.expressions import Constant, variables_read
from evshell.language.model import TOLERANCE, Answer, Claim, Note, Quantity, Source
from evshell.language.propositions import Is, mentioned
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


def passes_line(note: Note, figure: float) -> bool:
    # The allowance for rounding is relative, so that a line may be as low as the author likes.
    return figure > (0.5 if note.above is None else note.above) * (1 + TOLERANCE)


def answers_call_for(inference: Inference, note: Note) -> bool:
    """Whether the belief in a note's conditions on inputs and numbers is past its line."""
    if not can_fire(note.when, inference.evidence.cases):
        return False
    read = {variable.name: variable for variable in mentioned(note.when)}
    answers = {name: given for name, given in inference.answers.items() if name in read}
    if not any(isinstance(given, Answer) and given.confidence < 1 for given in answers.values()):
        return True
    # The engine weighs the doubts, as it would for a certain rule with this premise.
    frame, one = Variable("", "frame", YES_NO), Constant(1.0)
    rule = Source("note", note.when, (Claim(Is(frame, 1), one),), one)
    alone = replace(inference.kb, variables=read | {"": frame}, sources=(rule,), priors={})
    [(belief, _)] = Inference(alone, answers, inference.options).bounds([Is(frame, 1)])
    return passes_line(note, belief)
