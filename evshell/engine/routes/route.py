"""What every route provides. Each sets its own limits, which keep it under 2 GB."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np

from evshell.engine.arithmetic.arrays import Array, concatenate
from evshell.engine.arithmetic.program import Program
from evshell.engine.options import Options
from evshell.engine.pieces import Part


class Unsuited(Exception):
    """A route declines a part: the structure is wrong for it, or the cost too high."""


@dataclass(frozen=True, slots=True)
class Job:
    """What a plan is for. The more cases it will serve, the more planning is worth."""

    cases: int
    options: Options
    most_work: float  # multiplications a case
    differentiate: bool = False  # whether it will run on a tape
    listing: bool = False  # whether it must be a `Marginal`

    def afford(self, work: float) -> None:
        if work > self.most_work:
            raise Unsuited(f"it would take {work:,} multiplications a case")


class Plan(Protocol):
    """A polynomial in the weights, settled from a part's structure alone."""

    work: int  # multiplications a case
    width: int  # numbers held at once for each case
    subtracts: bool  # whether some of its results are differences, which rounding can swamp

    def reason(self) -> str: ...

    def evaluate(self, weights: Array) -> Array:
        """Unnormalised rows: the surviving mass; then for each asked frame, Bel of each of its
        sets and Pl of each."""


class Marginal(Plan, Protocol):
    """A plan that can also give the masses of the one asked frame."""

    def focal_sets(self) -> Sequence[int]: ...

    def masses(self, weights: Array) -> Array:
        """Unnormalised: a row for each of the focal sets."""


@dataclass(frozen=True)
class Choice:
    """The plan that the planner chose for a component."""

    part: Part
    route: str
    plan: Plan
    declined: dict[str, str]  # the routes asked before it, and why each would not do

    @cached_property
    def program(self) -> Program:
        return Program(self.plan.evaluate, self.part.starts[-1])

    def describe(self) -> tuple[str, ...]:
        count = len(self.part.pieces)
        sources = f"{count:,} source{'s' * (count != 1)}"
        return (
            f"{self.part.describe()}: {sources}, by the {self.route} route",
            f"  because: {self.plan.reason()}",
            *(f"  not {route}: {reason}" for route, reason in self.declined.items()),
        )


def assemble(
    asks: Sequence[int],
    surviving: Array,
    singles: tuple[Array, Array],
    belief: Callable[[int], Array],
    plausibility: Callable[[int], Array],
) -> Array:
    """A plan's rows, from Bel and Pl of all single values and a row's worth of any other set."""
    size = singles[0].shape[0]
    others = [mask for mask in asks if mask.bit_count() != 1]
    row = {mask: size + i for i, mask in enumerate(others)}
    chosen = np.array(
        [mask.bit_length() - 1 if mask.bit_count() == 1 else row[mask] for mask in asks], np.intp
    )
    beliefs = concatenate([singles[0], *map(belief, others)])
    plausibilities = concatenate([singles[1], *map(plausibility, others)])
    return concatenate([surviving, beliefs[chosen], plausibilities[chosen]])
