"""MYCIN's arithmetic for one premise or conclusion.

A factor c is carried as its weight, sign(c) * -log(1 - |c|). The three rules of combination are
then one addition, in any order, and a factor that merely rounds to 1 stays short of certainty.
Weights are ordered as factors are, so minimum, maximum and negation carry over. No factor is NaN,
which is also what +1 meeting -1 adds up to. Call these under `np.errstate(all="ignore")`.
"""

from collections.abc import Iterator, Mapping
from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evshell.engine import limits
from evshell.engine.cases import UNANSWERED, Cases, Choices, PerCase
from evshell.engine.premises import Masses, can_fire
from evshell.language.model import Source
from evshell.language.propositions import (
    And,
    AtLeast,
    Compare,
    Is,
    Join,
    Or,
    Proposition,
    Relation,
    mentioned,
    negate,
)
from evshell.language.variables import Variable, members

Weights = NDArray[np.float64]  # a frame's values by cases; a yes/no frame has one row, for yes
Share = tuple[int, PerCase]  # a set of rows, and the signed mass that each gets


def weight(factor: PerCase) -> PerCase:
    return np.copysign(np.log1p(-abs(factor)), factor)


def factor(weight: PerCase) -> PerCase:
    return np.copysign(np.expm1(-abs(weight)), weight) + 0.0  # adding 0 turns -0.0 into 0.0


def cancels(total: PerCase, size: PerCase) -> PerCase:
    """Whether a sum is only the rounding of terms whose sizes add up to `size`."""
    return abs(total) < limits.ROUNDING * size


def height(frame: Variable) -> int:
    return len(frame.values) if frame.yes is None else 1


def rows(mask: int) -> Any:
    """An index that picks a set's rows."""
    if mask.bit_count() == 1:
        return mask.bit_length() - 1
    packed = np.frombuffer(mask.to_bytes(mask.bit_length() // 8 + 1, "little"), np.uint8)
    return np.unpackbits(packed, bitorder="little").nonzero()[0]


def add(weights: Weights, mask: int, weight: PerCase) -> None:
    # A row at a time is in place; picking many at once copies them, which pays only if short.
    for row in members(mask) if weights.shape[1] > limits.LONG_ROW else (rows(mask),):
        weights[row] += weight


def score(p: Proposition, cases: Cases, weights: Mapping[Variable, Weights]) -> PerCase:
    """The weight of a premise or query."""
    if isinstance(p, Is):
        if p.variable.kind != "frame":
            return _answered(p, cases.choices.get(p.variable.name, UNANSWERED))
        best = _best(p.variable, p.mask, weights[p.variable])
        return -best if p.negated else best
    if isinstance(p, Compare):
        false = np.where(can_fire(negate(p), cases), -np.inf, 0.0)
        return np.where(can_fire(p, cases), np.inf, false)
    if isinstance(p, Relation):
        return np.nan
    if not p.parts:
        return np.inf if isinstance(p, And) else -np.inf
    parts = (score(part, cases, weights) for part in p.parts)
    if isinstance(p, AtLeast):
        # The best `and` takes the highest parts, so the least of those decides.
        ordered = np.sort(np.broadcast_arrays(*parts), axis=0)
        return np.where(np.isnan(ordered[-1]), np.nan, ordered[-p.needed])
    return reduce(np.minimum if isinstance(p, And) else np.maximum, parts)


def _answered(p: Is, answer: Choices) -> PerCase:
    holds = p.holds
    signs = [(not given & ~holds) - (not given & holds) for given in answer.sets]
    if isinstance(answer.confidence, np.ndarray) or isinstance(answer.codes, int):
        return weight(np.array(signs, float)[answer.codes] * answer.confidence)
    return weight(np.array(signs, float) * answer.confidence).take(answer.codes)


def _best(frame: Variable, mask: int, weights: Weights) -> PerCase:
    if not mask:
        return np.where(np.isnan(weights[0]), np.nan, -np.inf)
    if (yes := frame.yes) is not None:
        return abs(weights[0]) if mask == 0b11 else weights[0] if mask == 1 << yes else -weights[0]
    return weights[rows(mask)] if mask.bit_count() == 1 else weights[rows(mask)].max(axis=0)


def related(p: Proposition) -> Iterator[Variable]:
    """The frames that a conclusion ties to one another, by a comparison or by `or`."""
    if isinstance(p, And):
        for part in p.parts:
            yield from related(part)
    elif isinstance(p, Or | AtLeast | Relation) and len(frames := mentioned(p)) > 1:
        yield from frames


def _named(p: Proposition, frame: Variable) -> tuple[int, int]:
    """The values that a conclusion names in its positive and in its negative forms."""
    if isinstance(p, Is) and p.variable is frame:
        return (0, p.mask) if p.negated else (p.mask, 0)
    pro = con = 0
    for part in p.parts if isinstance(p, Join) else ():
        more, against = _named(part, frame)
        pro, con = pro | more, con | against
    return pro, con


def _signed(frame: Variable, pro: int, con: int) -> list[tuple[int, int]]:
    """The rows that get +1 and those that get -1; for `no` is against `yes`."""
    if (yes := frame.yes) is not None:
        no = 1 - yes
        pro, con = (pro >> yes | con >> no) & 1, (con >> yes | pro >> no) & 1
    return [(mask, sign) for mask, sign in ((pro & ~con, 1), (con & ~pro, -1)) if mask]


def shares(source: Source, masses: Masses, frame: Variable) -> list[Share]:
    """What a source gives to a frame if its premise is certain. The sets do not overlap."""
    given = [
        (mask, sign * mass)
        for claim, mass in zip(source.claims, masses.claims, strict=True)
        for mask, sign in _signed(frame, *_named(claim.conclusion, frame))
    ]
    if len(source.claims) == 1:
        return given
    sums: dict[int, PerCase] = {}
    for mask, mass in given:
        for row in members(mask):
            sums[row] = sums.get(row, 0.0) + mass
    # The total is 1 but for rounding. Dividing by it makes a value that every claim names certain.
    total = reduce(np.add, masses.claims) + masses.rest
    return [(1 << row, mass / total) for row, mass in sums.items()]


def answer_shares(frame: Variable, answer: Choices) -> Iterator[Share]:
    """What an answer gives to its frame: for the values that it names, and against the rest."""
    for code, named in enumerate(answer.sets):
        degree = answer.confidence * (answer.codes == code)
        for mask, sign in _signed(frame, named, frame.everything ^ named) if named else ():
            yield mask, sign * degree


def contribution(share: PerCase, premise: PerCase) -> PerCase:
    """The weight of a share times a premise's factor. The premise is a weight, and not negative."""
    scaled = weight(share * -np.expm1(-premise, dtype=float))
    whole = abs(share) == 1  # passes on a premise that is too near 1 for a float
    if isinstance(whole, np.ndarray):
        return np.where(whole, share * premise, scaled) if whole.any() else scaled
    return share * premise if whole else scaled
