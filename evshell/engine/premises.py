"""What a block's answers make of a source: whether it can fire, and its masses."""

from dataclasses import dataclass
from functools import reduce
from operator import add

import numpy as np

from evshell.belief.tolerance import is_excessive, is_whole
from evshell.engine import limits
from evshell.engine.cases import UNANSWERED, Cases, PerCase
from evshell.language.expressions import Call, Constant, Expression, Read, evaluate
from evshell.language.model import Source, numbers_needed
from evshell.language.phrasing import brief, short_name
from evshell.language.propositions import (
    COMPARISONS,
    Compare,
    Is,
    Join,
    Proposition,
    enough,
)
from evshell.language.source_names import given_name, source_name, source_words
from evshell.translation import _, with_local_marks

OVERSHOOT = 5e-7  # how far past 0 or 1 the rounding of a stored float32 can take a mass
ALMOST_ONE = 1 - 4 * limits.ULP  # what arithmetic can make of a mass of 1


def anywhere(flags: PerCase) -> bool:
    return bool(flags.any() if isinstance(flags, np.ndarray) else flags)


def number(expression: Expression, cases: Cases) -> PerCase:
    if isinstance(expression, Constant):
        return expression.value
    with np.errstate(all="ignore"):
        return evaluate(expression, lambda variable: cases.number(variable.name))


def _compared(p: Compare, cases: Cases) -> PerCase:
    compare = COMPARISONS[p.operator]
    for read, other, order in ((p.left, p.right, 1), (p.right, p.left, -1)):
        if isinstance(read, Read) and isinstance(other, Constant):
            column = cases.numbers.get(read.variable.name, np.nan)
            # Float32s are ordered as their decimals are, so a short bound needs no conversion.
            if isinstance(column, np.ndarray) and _is_short(other.value):
                return compare(*(column, other.value)[::order])
    return compare(number(p.left, cases), number(p.right, cases))


def _is_short(bound: float) -> bool:
    with np.errstate(all="ignore"):
        return float(str(np.float32(bound))) == bound


def can_fire(premise: Proposition, cases: Cases) -> PerCase:
    """The cases whose answers have not silenced a premise; its frames may be anything."""
    if isinstance(premise, Is):
        if premise.variable.kind == "frame":
            return True
        return cases.choices.get(premise.variable.name, UNANSWERED).within(premise.holds)
    if isinstance(premise, Compare):
        return _compared(premise, cases)
    if isinstance(premise, Join):
        return enough(premise, (can_fire(part, cases) for part in premise.parts))
    return True


@dataclass(frozen=True, slots=True)
class Masses:
    """A source's discounted masses: 0 where it is silent or its masses are not valid."""

    claims: list[PerCase]
    rest: PerCase
    invalid: PerCase = False


def masses(source: Source, cases: Cases, fires: PerCase = True) -> Masses:
    """The masses of a source in the cases where it `fires`."""
    stated = [number(claim.mass, cases) for claim in source.claims]
    reliability = number(source.reliability, cases)
    total = reduce(add, stated)
    invalid: PerCase = False
    several = len(stated) > 1
    bounded = [*stated, reliability]
    if not all(map(_in_range, bounded)) or (several and anywhere(is_excessive(total))):
        for variable in numbers_needed(source):
            fires = fires & ~np.isnan(cases.numbers.get(variable.name, np.nan))
        valid = np.logical_not(is_excessive(total))
        for figure in bounded:
            valid = valid & (figure >= -OVERSHOOT) & (figure <= 1 + OVERSHOOT)
        invalid, fires = fires & ~valid, fires & valid
        *stated, reliability = (np.fmax(np.minimum(figure, 1.0), 0.0) for figure in bounded)
        total = reduce(add, stated)
    if several and anywhere(whole := is_whole(total, len(stated))):
        divisor = np.where(whole, total, 1.0)[()]
        stated, total = [mass / divisor for mass in stated], total / divisor
    elif not several and isinstance(source.claims[0].mass, Call):
        short = (total >= ALMOST_ONE) & (total < 1)
        total = np.maximum(total, short) if anywhere(short) else total
    share = reliability if fires is True else fires * reliability
    if isinstance(share, np.ndarray) or share != 1:
        total = total * share
    return Masses([mass * share for mass in stated] if several else [total], 1.0 - total, invalid)


def _in_range(figure: PerCase) -> bool:
    """False for NaN."""
    if isinstance(figure, np.ndarray):
        return bool(figure.max() <= 1 and figure.min() >= 0)
    return bool(0 <= figure <= 1)


def called(source: Source) -> str:
    """For a message: its name, or else words for the codes that its name is made of."""
    return given_name(source) if source_name(source) == source.name else source_words(source)


def invalid_masses(source: Source, case: Cases) -> str:
    """What is wrong with a source's masses in one case."""
    stated = [float(np.ravel(number(claim.mass, case))[0]) for claim in source.claims]
    reliability = float(np.ravel(number(source.reliability, case))[0])
    figures = [(_("a mass"), mass) for mass in stated] + [(_("its reliability"), reliability)]
    fault = _("its masses sum to {total}, more than 1", total=brief(sum(stated), 10))
    for what, figure in reversed(figures):  # so that the first fault is the one told
        if np.isnan(figure):
            fault = _("{what} is undefined", what=what)
        elif not -OVERSHOOT <= figure <= 1 + OVERSHOOT:
            fault = _("{what} is {figure}, not in 0..1", what=what, figure=brief(figure, 10))
    given = case.answers(0)
    numbers = {v: with_local_marks(f"{given[v.name]:g}") for v in numbers_needed(source)}
    read = ", ".join(f"{short_name(v)} = {written}" for v, written in numbers.items())
    if read:
        fault = _("{fault} when {answers}", fault=fault, answers=read)
    place = f"{source.span}: " if source.span else ""
    return place + _("in {source}, {fault}", source=called(source), fault=fault)
