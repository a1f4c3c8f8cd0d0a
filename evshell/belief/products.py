"""The product of two mass functions: m(C) is the sum of m1(A) m2(B) over the pairs that give C.

A pair gives its intersection in the conjunctive rule (Shafer, 1976), and its union in the
disjunctive one (Smets, 1993).
"""

from typing import Any

from evshell.belief.focal import (
    MOST_DENSE,
    MOST_FOCAL_SETS,
    SMALLEST,
    Focal,
    WorkLimit,
    is_wide,
    multiplying,
    normalised,
    without_conflict,
)
from evshell.belief.frame import Frame
from evshell.errors import LimitError

_FEW_PAIRS = 4096  # up to here, a loop over dicts beats any array


def dempster(first: Focal, second: Focal, frame: Frame) -> Focal:
    """The normalised product, with a short cut for small ones."""
    if len(first) * len(second) <= _FEW_PAIRS and type(first) is dict:
        a, b = min(first.values()), min(second.values())
        if type(a) is float and type(b) is float and a * b > SMALLEST:
            return without_conflict(intersections(first, second))
    return normalised(product(first, second, len(frame), WorkLimit()))


def product(
    first: Focal, second: Focal, size: int, budget: WorkLimit, union: bool = False
) -> Focal:
    """Each pair's product, given to its intersection (the conflict is mask 0) or to its union."""
    pairs = len(first) * len(second)
    if size <= MOST_DENSE and pairs > max(_FEW_PAIRS, min((1 << size) // 4, MOST_FOCAL_SETS)):
        from evshell.belief.dense import convolved

        if found := convolved(first, second, size, budget, union):
            return found
    with multiplying(sorted([first, second], key=len)) as (few, many):
        budget.spend(pairs * (1 + is_wide(few) + size // 256))
        return (unions if union else intersections)(few, dict(many.items()))


def intersections(first: Focal, second: Focal) -> dict[int, Any]:
    products: dict[int, Any] = {}
    for a, x in first.items():
        for b, y in second.items():
            both = a & b
            products[both] = products[both] + x * y if both in products else x * y
        if len(products) > MOST_FOCAL_SETS:
            raise LimitError(f"the combination has more than {MOST_FOCAL_SETS:,} focal sets")
    return products


def unions(first: Focal, second: Focal) -> Focal:
    def complements(focal: Focal) -> Focal:
        return {~mask: mass for mask, mass in focal.items()}

    return complements(intersections(complements(first), complements(second)))
