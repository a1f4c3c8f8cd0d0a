"""Propositions, with `not` pushed down to the single conditions."""

import operator
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import reduce
from typing import Any

import numpy as np

from evshell.language.expressions import Expression, evaluate, variables_read
from evshell.language.variables import Variable, members


@dataclass(frozen=True, slots=True)
class Is:
    """A frame or input has one of the values named in `mask` or, if `negated`, none of them.

    Certainty factors tell `x is not a` from naming all other values, so the form is kept.
    """

    variable: Variable
    mask: int
    negated: bool = False

    def __hash__(self) -> int:
        # The hash of 1 << i takes only 61 values, which would make large frames quadratic.
        return hash((self.variable, self.mask, self.mask.bit_length(), self.negated))

    @property
    def holds(self) -> int:
        """The values that make it true."""
        return self.variable.everything ^ self.mask if self.negated else self.mask


@dataclass(frozen=True, slots=True)
class Compare:
    """A comparison over numbers. With a number missing, it and its negation are both false."""

    operator: str  # a key of COMPARISONS
    left: Expression
    right: Expression


@dataclass(frozen=True, slots=True)
class Relation:
    """A comparison over two or more frames whose values are numbers."""

    operator: str
    left: Expression
    right: Expression
    negated: bool = False


@dataclass(frozen=True, slots=True)
class And:
    parts: tuple["Proposition", ...]

    def __reduce__(self) -> str | tuple[Any, ...]:
        return (And, (self.parts,)) if self is not TRUE else "TRUE"  # tested by identity

    @property
    def needed(self) -> int:
        return len(self.parts)


@dataclass(frozen=True, slots=True)
class Or:
    parts: tuple["Proposition", ...]

    def __reduce__(self) -> str | tuple[Any, ...]:
        return (Or, (self.parts,)) if self is not FALSE else "FALSE"

    @property
    def needed(self) -> int:
        return 1


@dataclass(frozen=True, slots=True)
class AtLeast:
    """The `or` of the `and`s of every `needed` of its parts: more than one, and fewer than all."""

    needed: int
    parts: tuple["Proposition", ...]
    at_most: bool = field(default=False, compare=False)  # it was put as a bound on their negations


Condition = Is | Compare | Relation
Join = And | Or | AtLeast  # true when `needed` of its `parts` are
Proposition = Is | Compare | Relation | And | Or | AtLeast
TRUE = And(())
FALSE = Or(())

COMPARISONS: dict[str, Callable[[Any, Any], Any]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "=": operator.eq,
    "!=": lambda a, b: (a < b) | (a > b),  # false for NaN, as the others are
}
_OPPOSITE = {"<": ">=", "<=": ">", ">": "<=", ">=": "<", "=": "!=", "!=": "="}


def all_of(parts: Iterable[Proposition]) -> Proposition:
    flat = [inner for part in parts for inner in (part.parts if isinstance(part, And) else (part,))]
    return flat[0] if len(flat) == 1 else And(tuple(flat))


def any_of(parts: Iterable[Proposition]) -> Proposition:
    flat = [inner for part in parts for inner in (part.parts if isinstance(part, Or) else (part,))]
    return flat[0] if len(flat) == 1 else Or(tuple(flat))


def at_least(needed: int, parts: Iterable[Proposition]) -> Proposition:
    """In its simplest form, which may be an `and`, an `or`, TRUE or FALSE."""
    given = tuple(parts)
    left = tuple(part for part in given if part is not TRUE and part is not FALSE)
    needed -= sum(part is TRUE for part in given)
    if needed <= 0 or needed > len(left):
        return TRUE if needed <= 0 else FALSE
    if needed == 1:
        return any_of(left)
    return all_of(left) if needed == len(left) else AtLeast(needed, left)


def with_parts(p: Join, parts: Iterable[Proposition]) -> Join:
    """The same kind of join, over as many other parts."""
    return replace(p, parts=tuple(parts)) if isinstance(p, AtLeast) else type(p)(tuple(parts))


def enough(p: Join, truths: Iterable[Any]) -> Any:
    """Where a join holds, given where each part does: as bools, or as arrays of them."""
    if isinstance(p, AtLeast):
        return sum(truths) >= p.needed
    if not p.parts:
        return isinstance(p, And)
    return reduce(operator.and_ if isinstance(p, And) else operator.or_, truths)


def has_count(p: Proposition) -> bool:
    return isinstance(p, AtLeast) or (isinstance(p, Join) and any(map(has_count, p.parts)))


def negate(p: Proposition) -> Proposition:
    if isinstance(p, Is):
        return Is(p.variable, p.mask, not p.negated)
    if isinstance(p, Compare):
        return Compare(_OPPOSITE[p.operator], p.left, p.right)
    if isinstance(p, Relation):
        return Relation(p.operator, p.left, p.right, not p.negated)
    if isinstance(p, AtLeast):
        return AtLeast(len(p.parts) - p.needed + 1, tuple(map(negate, p.parts)), not p.at_most)
    return (Or if isinstance(p, And) else And)(tuple(map(negate, p.parts)))


def pin_a_count(least: Proposition, most: Proposition) -> bool:
    """Whether these are the two halves of `exactly`."""
    if not (isinstance(least, Or | AtLeast) and isinstance(most, Or | AtLeast)):
        return False
    opposed = most.parts == tuple(map(negate, least.parts))
    return opposed and least.needed + most.needed == len(least.parts)


def join_input_conditions(p: Proposition) -> Proposition:
    """Take the conditions on one input that `or` joins as one. The last step for a premise."""
    if isinstance(p, And):
        return all_of(map(join_input_conditions, p.parts))
    if isinstance(p, AtLeast):
        return with_parts(p, map(join_input_conditions, p.parts))
    if not isinstance(p, Or):
        return p
    joined: dict[Variable | int, Proposition] = {}
    for place, part in enumerate(p.parts):
        if isinstance(part, Is) and part.variable.kind == "input":
            earlier = joined.get(part.variable)
            joined[part.variable] = (
                Is(part.variable, earlier.holds | part.holds) if isinstance(earlier, Is) else part
            )
        else:
            joined[place] = join_input_conditions(part)
    return any_of(joined.values())


def tidy(p: Proposition) -> Proposition:
    """The same proposition with each frame's conditions joined, and TRUE and FALSE absorbed."""
    if isinstance(p, Is):
        holds = p.holds
        return FALSE if not holds else TRUE if holds == p.variable.everything else p
    if isinstance(p, AtLeast):
        fewer = at_least(p.needed, map(tidy, p.parts))
        return _on_one_frame(fewer) if isinstance(fewer, AtLeast) else tidy(fewer)
    if p is TRUE or not isinstance(p, And | Or):
        return p
    both = isinstance(p, And)
    neutral, absorbing = (TRUE, FALSE) if both else (FALSE, TRUE)
    joined: dict[Variable | int, Proposition] = {}
    for tidied in map(tidy, p.parts):
        for part in tidied.parts if isinstance(tidied, And if both else Or) else (tidied,):
            key = part.variable if isinstance(part, Is) else id(part)
            earlier = joined.get(key)
            if isinstance(earlier, Is) and isinstance(part, Is):
                holds = earlier.holds & part.holds if both else earlier.holds | part.holds
                part = tidy(Is(part.variable, holds))
            if part is absorbing:
                return absorbing
            joined[key] = part
    return (all_of if both else any_of)(joined.values()) if joined else neutral


def _on_one_frame(p: AtLeast) -> Proposition:
    """A count of conditions on a single frame is one set of its values."""
    frame, *others = mentioned(p)
    sets = [part.holds for part in p.parts if isinstance(part, Is)]
    if others or len(sets) < len(p.parts):
        return p
    counts = Counter(value for values in sets for value in members(values))
    return tidy(Is(frame, sum(1 << value for value, n in counts.items() if n >= p.needed)))


def conjuncts(p: Proposition) -> tuple[Proposition, ...]:
    return p.parts if isinstance(p, And) else (p,)


def conditions(p: Proposition) -> Iterator[Condition]:
    if isinstance(p, Join):
        for part in p.parts:
            yield from conditions(part)
    else:
        yield p


def mentioned(p: Proposition) -> tuple[Variable, ...]:
    """The variables of a proposition, once each, in order of appearance."""
    if isinstance(p, Is):
        return (p.variable,)
    if isinstance(p, Join):
        return tuple({variable: None for part in p.parts for variable in mentioned(part)})
    return tuple(dict.fromkeys((*variables_read(p.left), *variables_read(p.right))))


def relates(relation: Relation, read: Callable[[Variable], Any]) -> Any:
    """Where a relation holds. Values are typed as decimals, so 0.1 + 0.2 equals 0.3."""
    with np.errstate(all="ignore"):
        left, right = evaluate(relation.left, read), evaluate(relation.right, read)
        left = np.where(np.isclose(left, right, rtol=1e-14, atol=1e-14), right, left)
        return COMPARISONS[relation.operator](left, right) ^ relation.negated
