"""Dempster's rule on focal sets held as {mask: mass}, safe against underflow."""

import decimal
from decimal import Decimal
from typing import Any

from evshell.errors import LimitError, TotalConflict

# A mass too small for a float can still decide the result, once later evidence has ruled out its
# rivals. So masses are floats while no product can underflow, and decimals from then on.
Focal = dict[int, Any]
MAX_FOCAL_SETS = 5_000_000
_SMALLEST_PRODUCT = 1e-290
_WIDE = decimal.Context(prec=20, Emin=decimal.MIN_EMIN, Emax=decimal.MAX_EMAX)


def dempster(first: Focal, second: Focal) -> Focal:
    """The normalised combination. Every mass, given or returned, is above 0."""
    a, b = min(first.values()), min(second.values())
    if type(a) is float and type(b) is float and a * b > _SMALLEST_PRODUCT:
        return _normalised(intersections(first, second))
    with decimal.localcontext(_WIDE):
        return _normalised(intersections(_widened(first), _widened(second)))


def intersections(first: Focal, second: Focal) -> Focal:
    """The conjunctive combination, with the conflict under the mask 0."""
    products: Focal = {}
    for a, x in first.items():
        for b, y in second.items():
            both = a & b
            products[both] = products[both] + x * y if both in products else x * y
        if len(products) > MAX_FOCAL_SETS:
            raise LimitError(f"the combination has more than {MAX_FOCAL_SETS:,} focal sets")
    return products


def _normalised(products: Focal) -> Focal:
    products.pop(0, None)
    if not products:
        raise TotalConflict("total conflict: no hypothesis is allowed by all the mass functions")
    surviving = sum(products.values())  # 1 - conflict would round to 0 long before this does
    return {mask: mass / surviving for mask, mass in products.items()}


def _widened(focal: Focal) -> Focal:
    return {mask: Decimal(mass) for mask, mass in focal.items()}
