"""How much work an inference may do."""

from dataclasses import dataclass
from math import inf

from evshell.engine import limits
from evshell.errors import LimitError


class OutOfReach(LimitError):
    """No route can work out some frames within the budget."""

    mode = "ds"  # the mode that was being solved


@dataclass
class Budget:
    """In multiplications, never in seconds, so that every machine gives the same result."""

    FULL = limits.FULL_WORK
    QUICK = limits.QUICK_WORK
    PLANNING = limits.PLANNING_WORK

    each: float = FULL  # for one plan on one case
    total: float = inf  # for all the calls that are given this budget
    spent: float = 0.0

    def spend(self, work: float, to_come: float = 0) -> None:
        self.spent += work
        if self.spent + to_come > self.total:
            raise LimitError("this would take too long")
