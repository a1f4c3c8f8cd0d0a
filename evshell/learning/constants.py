"""The constants of an expert's source that can be fitted, and where they stand in its text."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import reduce
from typing import NamedTuple

import numpy as np

from evshell.engine import Cases, Floats, number
from evshell.importers.drafting import figure
from evshell.language.expressions import Call, Constant, Expression, Read
from evshell.language.model import TOLERANCE, Claim, Source
from evshell.language.syntax import Syntax, clauses, parts, ungrouped

LEAST_DOUBT = 0.01  # what every rule leaves to ignorance: no finite table earns certainty


class Edit(NamedTuple):
    """A stretch of the text, and what replaces it."""

    start: int
    end: int
    text: str


class _Place(NamedTuple):
    """A constant, and where it is written. One that is only implied needs some words before it."""

    value: float
    start: int
    end: int
    lead: str = ""


@dataclass(frozen=True, eq=False, slots=True)
class Constants:
    """Some that share out 1. Each scales the masses of some claims of one source."""

    source: str
    shares: list[float]  # to start from; what they leave comes last, unless they are a full table
    claims: list[list[int]]  # for each constant
    least: float = LEAST_DOUBT  # of a share, against the greatest
    places: Sequence[_Place] = ()

    def edits(self, shares: Floats) -> list[Edit]:
        pairs = zip(self.places, _rounded(shares), strict=False)
        moved = [(place, new) for place, new in pairs if abs(new - place.value) > TOLERANCE]
        return [Edit(place.start, place.end, place.lead + figure(new)) for place, new in moved]


def reads_columns(statement: Syntax) -> bool:
    return parts(parts(statement)[1])[0].type == "columns"


def constants_of(source: Source, statement: Syntax, cases: Cases) -> tuple[Source, list[Constants]]:
    """Its masses, or their factors, or else its reliability; and the source with room to move."""
    if reads_columns(statement):
        return _reliability(source, statement)
    written = zip(source.claims, parts(parts(statement)[1])[::2], strict=True)
    pairs = [(claim, syntax) for claim, syntax in written if claim.mass != Constant(0)]
    if not pairs:
        return source, []
    source = replace(source, claims=tuple(claim for claim, _ in pairs))
    found = [_mass(claim, syntax) for claim, syntax in pairs]
    factors = [factor for factor in found if factor]
    if len(factors) < len(found):
        return _reliability(source, statement)
    values = [place.value for place, _ in factors]
    are_constant = all(shape is None for _, shape in factors)
    groups = [list(range(len(factors)))]
    if not are_constant and len(factors) > 1 and _take_turns(source, cases):
        groups = [[i] for i in groups[0]]
    elif not are_constant and sum(values) > 1:
        return _reliability(source, statement)

    # A row of a probability table stays one: it leaves nothing to ignorance.
    is_table = are_constant and len(values) > 1 and sum(values) > 1 - TOLERANCE
    claims, constants = list(source.claims), []
    for group in groups:
        total = sum(values[i] for i in group)
        scale = (1 if is_table else min(total, 1 - LEAST_DOUBT)) / total
        for i in group:
            claims[i] = Claim(claims[i].conclusion, _times(values[i] * scale, factors[i][1]))
        shares = [values[i] * scale for i in group] + [1 - total * scale] * (not is_table)
        places = [factors[i][0] for i in group]
        constants.append(Constants(source.name, shares, [[i] for i in group], places=places))
    return replace(source, claims=tuple(claims)), constants


def _mass(claim: Claim, syntax: Syntax) -> tuple[_Place, Expression | None] | None:
    if len(parts(syntax)) > 1:
        return _factor(claim.mass, parts(syntax)[-1])
    return _Place(1.0, syntax.whole().end, syntax.whole().end, " @ "), None


def _reliability(source: Source, statement: Syntax) -> tuple[Source, list[Constants]]:
    written, end = clauses(parts(statement)[2]).get("reliability"), parts(statement)[1].whole().end
    # Only a classifier, which may well say 1, needs the least doubt written out.
    unwritten = 1.0 if reads_columns(statement) else 1 - LEAST_DOUBT
    implied = _Place(unwritten, end, end, " reliability "), None
    found = implied if written is None else _factor(source.reliability, written)
    if found is None:
        return source, []
    place, shape = found
    value, everything = min(place.value, 1 - LEAST_DOUBT), list(range(len(source.claims)))
    constants = Constants(source.name, [value, 1 - value], [everything], places=[place])
    return replace(source, reliability=_times(value, shape)), [constants]


def _factor(share: Expression, syntax: Syntax) -> tuple[_Place, Expression | None] | None:
    """A constant; or the 0.7 of `0.7 * ramp(...)` with the ramp. Either lies from 0 to 1."""
    whole, terms = syntax.whole(), parts(ungrouped(syntax))
    if isinstance(share, Constant):
        return (_Place(share.value, whole.start, whole.end), None) if share.value else None
    if isinstance(share, Call) and share.function == "*" and ungrouped(syntax).type == "product":
        first, *others = _multiplied(share)
        *earlier, last = first, *others
        for constant, term, rest in ((first, terms[0], others), (last, terms[-1], earlier)):
            is_share = isinstance(constant, Constant) and 0 < constant.value <= 1
            if is_share and len(terms) == 2 * len(rest) + 1 and all(map(_is_bounded, rest)):
                assert isinstance(constant, Constant)
                shape = reduce(lambda a, b: Call("*", (a, b)), rest)
                return _Place(constant.value, term.whole().start, term.whole().end), shape
    return None


def _multiplied(share: Expression) -> list[Expression]:
    if isinstance(share, Call) and share.function == "*" and share.title is None:
        return [*_multiplied(share.arguments[0]), share.arguments[1]]
    return [share]


def _is_bounded(share: Expression) -> bool:
    """Whether it lies from 0 to 1 whatever the answers, so that its factor is free to rise."""
    if isinstance(share, Constant):
        return 0 <= share.value <= 1
    if isinstance(share, Read):
        return 0 <= share.variable.low <= share.variable.high <= 1
    keeps_bounds = share.function in ("*", "min", "max")
    keeps_bounds |= share.function == "-" and share.arguments[0] == Constant(1)
    is_ramp = share.function in ("ramp", "scurve")
    return is_ramp or (keeps_bounds and all(map(_is_bounded, share.arguments)))


def _take_turns(source: Source, cases: Cases) -> bool:
    """Whether at most one claim has mass in any case, as with ramps on opposite ends of a scale."""
    speaking = sum(np.greater(number(claim.mass, cases), 0) * 1 for claim in source.claims)
    return bool(np.max(speaking) <= 1)


def _times(constant: float, shape: Expression | None) -> Expression:
    return Constant(constant) if shape is None else Call("*", (Constant(constant), shape))


def _rounded(shares: Floats) -> list[float]:
    """To two decimals, or more where a share would vanish. The largest absorbs the difference."""
    rounded = np.array([round(s, 2) if s >= 0.01 else float(f"{s:.1g}") for s in shares.tolist()])
    rounded = np.maximum(rounded, 1e-6)
    rounded[rounded.argmax()] += 1 - rounded.sum()
    return list((rounded if rounded.min() > 0 else shares).tolist())
