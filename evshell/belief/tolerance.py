"""How far rounding may move a figure without changing what it means."""

from typing import Any

TOLERANCE = 1e-9  # scores this close tie, and one mass may stray this far outside 0..1
SLACK = 0.01  # how far rounding by hand may take several masses, or a prior, past 1
SHORTFALL = 1e-11  # what writing several masses to twelve digits can take from their sum


def is_excessive(total: Any) -> Any:
    """Whether a sum of masses, or each of an array of sums, passes 1 by more than rounding can."""
    return total > 1 + SLACK + TOLERANCE


def is_whole(total: Any, count: Any) -> Any:
    """Whether `count` masses with this sum leave no ignorance, and are to be divided by the sum.

    One mass just under 1 is never whole: what it leaves can decide the result under conflict.
    """
    return total >= 1 - SHORTFALL * (count > 1)
