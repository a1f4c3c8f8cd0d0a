"""The one form in which the engine gives its results."""

from dataclasses import dataclass, field
from functools import reduce
from typing import Any, Protocol

import numpy as np

from evshell.engine.arithmetic.arrays import Flags, Floats
from evshell.language.model import Mode


class Chosen(Protocol):
    """A plan that was used."""

    @property
    def route(self) -> str: ...

    def describe(self) -> tuple[str, ...]: ...


@dataclass(slots=True)
class Figures:
    """Figures are propositions by cases, with NaN where a case has none.

    A mode that was not asked for has no rows.
    """

    conflict: Floats  # for each case; it may round to 1 without being total
    total_conflict: Flags
    invalid: Flags  # the cases in which some source's masses are not valid
    belief: Floats
    plausibility: Floats
    probability: Floats  # NaN also where the priors leave no world
    certainty: Floats
    modes: tuple[Mode, ...] = ("ds",)
    # The 95% bound of each case, for the modes in which some case is an estimate.
    errors: dict[Mode, Floats] = field(default_factory=dict)
    reasons: tuple[str, ...] = ()  # why some certainty factors are missing
    choices: list[Chosen] = field(default_factory=list)  # the plans that were used

    @classmethod
    def blank(cls, cases: int, rows: int = 0) -> "Figures":
        """Figures that are all unknown, with room for `rows` of Bel and Pl."""
        total_conflict, invalid = np.zeros((2, cases), bool)
        belief, plausibility = np.full((2, rows, cases), np.nan)
        none = np.empty((0, cases))
        conflict = np.full(cases, np.nan)
        return cls(conflict, total_conflict, invalid, belief, plausibility, none, none)

    def of(self, mode: Mode) -> tuple[Floats, ...]:
        """Bel and Pl, or the mode's one figure."""
        if mode == "ds":
            return self.belief, self.plausibility
        return (self.probability if mode == "bayes" else self.certainty,)

    def error_of(self, mode: Mode) -> Floats | float:
        return self.errors.get(mode, 0.0)

    @property
    def error(self) -> Floats | float:
        """Each case's largest bound in any mode; 0 where it is exact."""
        return reduce(np.maximum, self.errors.values()) if self.errors else 0.0

    @property
    def bound(self) -> float:
        return float(np.max(self.error))

    def describe(self) -> list[tuple[str, ...]]:
        """For each component, the route that it took and why."""
        return [choice.describe() for choice in self.choices]

    def withhold(self, cases: Any) -> None:
        """Mark some cases as invalid, and take away their figures."""
        self.invalid[cases] = True
        self.total_conflict[cases] = False
        self.conflict[cases] = np.nan
        for rows in (self.belief, self.plausibility, self.probability, self.certainty):
            rows[:, cases] = np.nan

    def fill(self, cases: Any, found: "Figures") -> None:
        """Copy in the Dempster-Shafer figures of some cases that were solved apart."""
        self.belief[:, cases] = found.belief
        self.plausibility[:, cases] = found.plausibility
        self.conflict[cases] = found.conflict
        self.total_conflict[cases] = found.total_conflict
        if found.errors:
            self.errors.setdefault("ds", np.zeros(len(self.conflict)))[cases] = found.error
