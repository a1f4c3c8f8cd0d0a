"""What a block's answers make of a source: whether it can fire, and its masses."""

from dataclasses import dataclass
from functools import reduce
from operator import add, and_, or_

import numpy as np

from evshell.engine.cases import UNANSWERED, Cases, PerCase
from evshell.language.expressions import Constant, Expression, evaluate, variables_read
from evshell.language.model import TOLERANCE, Source
from evshell.language.propositions import COMPARISONS, And, Compare, Is, Or, Proposition
from evshell.language.variables import Variable

FLOAT32_TOLERANCE = 5e-7  # how far past 0 or 1 the rounding of a stored float32 can take a mass


def anywhere(flags: PerCase) -> bool:
    return bool(flags.any() if isinstance(flags, np.ndarray) else flags)


def number(expression: Expression, cases: Cases, precision: type | None = None) -> PerCase:
    """An expression's value, in its columns' own precision unless another is given."""
    if isinstance(expression, Constant):
        return expression.value

    def read(variable: Variable) -> PerCase:
        column = cases.numbers.get(variable.name, np.nan)
        return np.asarray(column, precision) if isinstance(column, np.ndarray) else column

    with np.errstate(all="ignore"):
        return evaluate(expression, read)


def possible(premise: Proposition, cases: Cases) -> PerCase:
    """The cases whose answers have not silenced a premise; its frames may be anything."""
    if isinstance(premise, Is):
        if premise.variable.kind == "frame":
            return True
        return cases.choices.get(premise.variable.name, UNANSWERED).within(premise.holds)
    if isinstance(premise, Compare):
        left, right = number(premise.left, cases), number(premise.right, cases)
        return COMPARISONS[premise.operator](left, right)
    if isinstance(premise, And | Or):
        if not premise.parts:
            return isinstance(premise, And)
        parts = (possible(part, cases) for part in premise.parts)
        return reduce(and_ if isinstance(premise, And) else or_, parts)
    return True


can_fire = possible


def numbers_needed(source: Source) -> tuple[Variable, ...]:
    """The numbers without which a source has no masses."""
    expressions = (source.reliability, *(claim.mass for claim in source.claims))
    return tuple({v: None for expression in expressions for v in variables_read(expression)})


@dataclass(frozen=True, slots=True)
class Masses:
    """A source's discounted masses: 0 where it is silent or its masses are not valid."""

    claims: list[PerCase]
    rest: PerCase
    invalid: PerCase = False


def masses(source: Source, cases: Cases, fires: PerCase = True) -> Masses:
    """The masses of a source in the cases where it `fires`."""
    stated = [number(claim.mass, cases, float) for claim in source.claims]
    reliability = number(source.reliability, cases, float)
    total = reduce(add, stated)
    bounded = [total, reliability, *stated] if len(stated) > 1 else [total, reliability]
    highest = [_highest(figure) for figure in bounded]
    invalid: PerCase = False
    if not all(high <= 1 + TOLERANCE for high in highest) or min(map(_lowest, bounded)) < 0:
        slack = TOLERANCE
        for variable in numbers_needed(source):
            column = cases.numbers.get(variable.name, np.nan)
            fires = fires & ~np.isnan(column)
            slack = FLOAT32_TOLERANCE if np.asarray(column).dtype == np.float32 else slack
        valid = reduce(and_, (np.greater_equal(x, -slack) & (x <= 1 + slack) for x in bounded))
        invalid, fires = fires & ~valid, fires & valid
        *stated, reliability = (np.fmax(np.minimum(x, 1.0), 0.0) for x in (*stated, reliability))
        total = reduce(add, stated)
    if isinstance(reliability, np.ndarray) or reliability != 1:
        stated, total = [mass * reliability for mass in stated], total * reliability
    if not highest[0] * highest[1] < 1 - TOLERANCE or invalid is not False:
        full = total >= 1 - TOLERANCE
        if len(stated) > 1:
            stated = [mass / np.where(full, total, 1.0)[()] for mass in stated]
        total = np.maximum(np.minimum(total, 1.0), full)
    if fires is not True:
        total = fires * total
    if len(stated) == 1:
        return Masses([total], 1.0 - total, invalid)
    return Masses([fires * mass for mass in stated], 1.0 - total, invalid)


def _highest(figure: PerCase) -> float:
    """NaN if any case is."""
    return float(figure.max() if isinstance(figure, np.ndarray) else figure)


def _lowest(figure: PerCase) -> float:
    return float(figure.min() if isinstance(figure, np.ndarray) else figure)


def invalid_masses(source: Source, case: Cases) -> str:
    """What is wrong with a source's masses in one case."""
    stated = [float(np.ravel(number(claim.mass, case))[0]) for claim in source.claims]
    reliability = float(np.ravel(number(source.reliability, case))[0])
    figures = [("a mass", mass) for mass in stated] + [("its reliability", reliability)]
    for what, figure in figures:
        if not -TOLERANCE <= figure <= 1 + TOLERANCE:
            size = "undefined" if np.isnan(figure) else f"{figure:.10g}, not in 0..1"
            fault = f"{what} is {size}"
            break
    else:
        fault = f"its masses sum to {sum(stated):.10g}, more than 1"
    given = case.answers(0)
    read = ", ".join(f"{v.name} = {given[v.name]:g}" for v in numbers_needed(source))
    place = f"{source.span}: " if source.span else ""
    return f"{place}in {source.name}, {fault}" + (f" when {read}" if read else "")
