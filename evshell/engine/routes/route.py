"""What every route provides.

A route is a class. Given a component and a job, it makes a plan and states its cost, or raises
`Unsuited`. Where planning itself is slow, it stops as soon as the job cannot afford it.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol, TypeGuard

import numpy as np

from evshell.engine import limits
from evshell.engine.arithmetic.arrays import Array, Floats, concatenate
from evshell.engine.arithmetic.program import StraightLineProgram
from evshell.engine.options import Options
from evshell.engine.rules import Component


class Unsuited(Exception):
    """A route declines a component: the structure is wrong for it, or the cost too high."""


@dataclass(frozen=True, slots=True)
class Job:
    """What a plan is for. The more cases it will serve, the more planning is worth."""

    cases: int
    options: Options
    most_work: float  # multiplications a case
    differentiate: bool = False  # whether it will run on a tape
    varying: bool = False  # whether a plan with a `varied` of its own may stand in for the tape
    alone: float = 0  # in a block, the work for a case that has to be worked out by itself
    listing: bool = False  # whether it must be a `Marginal`

    def afford(self, work: float) -> None:
        if work > self.most_work:
            raise Unsuited(f"it would take {work:,} multiplications a case")

    def room(self, entries: int) -> float:
        """What is left of a limit on memory, if a tape is to keep every array."""
        return entries / limits.TAPE_OVERHEAD if self.differentiate else entries


class Plan(Protocol):
    """A polynomial in the weights, settled from a component's structure alone."""

    work: int  # multiplications a case
    width: int  # numbers held at once for each case
    subtracts: bool  # whether some of its results are differences, which rounding can swamp

    def reason(self) -> str: ...

    def evaluate(self, weights: Array) -> Array:
        """Unnormalised rows: the surviving mass; then for each queried frame, Bel of each of its
        sets and Pl of each."""


class Marginal(Plan, Protocol):
    """A plan that can also give the masses of the one queried frame."""

    def focal_sets(self) -> Sequence[int]: ...

    def masses(self, weights: Array) -> Array:
        """Unnormalised: a row for each of the focal sets."""


class Estimator(Protocol):
    """A plan whose method depends on the weights, and whose figures may have an error."""

    def estimate(self, weights: Floats) -> tuple[Array, Floats]:
        """A plan's rows; and for each case, the 95% bound of every figure that is read from them.

        The bound is 0 where they are exact. Raises `Unsuited` if these weights defeat it.
        """


def estimates(plan: object) -> TypeGuard[Estimator]:
    return hasattr(plan, "estimate")


@dataclass(frozen=True)
class Choice:
    """The plan that the planner chose for a component."""

    component: Component
    route: str
    plan: Plan
    declined: dict[str, str]  # the routes asked before it, and why each would not do

    @cached_property
    def program(self) -> StraightLineProgram:
        return StraightLineProgram(self.plan.evaluate, self.component.starts[-1])

    def describe(self) -> tuple[str, ...]:
        count = len(self.component.rules)
        sources = f"{count:,} source{'s' * (count != 1)}"
        return (
            f"{self.component.describe()}: {sources}, by the {self.route} route",
            f"  because: {self.plan.reason()}",
            *(f"  not {route}: {reason}" for route, reason in self.declined.items()),
        )


def assemble(
    queried: Sequence[int],
    surviving: Array,
    singles: tuple[Array, Array],
    belief: Callable[[int], Array],
    plausibility: Callable[[int], Array],
) -> Array:
    """A plan's rows, from Bel and Pl of all single values and a row's worth of any other set."""
    size = singles[0].shape[0]
    others = [mask for mask in queried if mask.bit_count() != 1]
    row = {mask: size + i for i, mask in enumerate(others)}
    chosen = np.array(
        [mask.bit_length() - 1 if mask.bit_count() == 1 else row[mask] for mask in queried], np.intp
    )
    beliefs = concatenate([singles[0], *map(belief, others)])
    plausibilities = concatenate([singles[1], *map(plausibility, others)])
    return concatenate([surviving, beliefs[chosen], plausibilities[chosen]])
