"""Focal sets held as {mask: mass}, and arithmetic on them that cannot underflow.

A mass too small for a float can still decide the result, once later evidence has ruled out its
rivals. So masses are all floats while no product can underflow, and all decimals from then on.
Every mass that is listed is above 0.
"""

import decimal
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from decimal import Decimal
from typing import Any

from evshell.belief.frame import members
from evshell.errors import LimitError, TotalConflict

Focal = Mapping[int, Any]  # a dict, or a `dense.Dense`
MOST_PRODUCTS = 30_000_000
MOST_FOCAL_SETS = 2_000_000  # in a dict
MOST_DENSE = 24  # hypotheses, for an array over all subsets
SMALLEST = 1e-290
_FEW_HYPOTHESES = 64  # past this, walking through the members of a set is slower than an array
WIDE = decimal.Context(prec=20, Emin=decimal.MIN_EMIN, Emax=decimal.MAX_EMAX)


class WorkLimit:
    """The work that a combination may still do, in products of two masses."""

    __slots__ = ("left", "limit")

    def __init__(self, limit: float = MOST_PRODUCTS) -> None:
        self.left = self.limit = limit

    def spend(self, products: int) -> None:
        if products > self.left:
            raise LimitError(f"the combination takes more than {self.limit:,.0f} products")
        self.left -= products


def is_wide(focal: Focal) -> bool:
    return type(focal) is dict and type(next(iter(focal.values()))) is Decimal


def as_floats(focal: Focal) -> Focal:
    return {mask: float(mass) for mask, mass in focal.items()} if is_wide(focal) else focal


def widened(focal: Focal) -> Focal:
    return {mask: Decimal(mass) for mask, mass in focal.items()}


@contextmanager
def multiplying(sources: Sequence[Focal]) -> Iterator[Sequence[Focal]]:
    """The sources, in numbers whose products, one mass from each, cannot underflow."""
    least = 1.0
    for source in sources:
        least *= 0.0 if is_wide(source) else min(source.values())
    with decimal.localcontext(WIDE):
        yield sources if least > SMALLEST else [widened(source) for source in sources]


def normalised(focal: Focal) -> Focal:
    """Without the mass of the empty set, and scaled to sum to 1."""
    if 0 not in focal:
        return focal
    if len(focal) > 1 and hasattr(focal, "normalised"):
        dense: Focal = focal.normalised()
        return dense
    with decimal.localcontext(WIDE):
        return without_conflict(dict(focal))


def without_conflict(products: dict[int, Any]) -> Focal:
    """As `normalised`, for a dict that may be changed."""
    products.pop(0, None)
    if not products:
        raise TotalConflict("total conflict: no hypothesis is allowed by all the mass functions")
    surviving = sum(products.values())  # 1 - conflict would round to 0 long before this does
    return {mask: mass / surviving for mask, mass in products.items()}


def moved(focal: Focal, destination: Callable[[int], int]) -> Focal:
    """Each mass, handed to another set."""
    masses: dict[int, Any] = defaultdict(int)
    with decimal.localcontext(WIDE):
        for mask, mass in focal.items():
            masses[destination(mask)] += mass
    return dict(masses)


def mixture(parts: Iterable[tuple[Any, Focal]]) -> Focal:
    """The sum of mass functions, each times its share."""
    masses: dict[int, Any] = defaultdict(int)
    pairs = [({0: share}, focal) for share, focal in parts if share]
    wide = any(
        is_wide(share) or is_wide(focal) or share[0] * min(focal.values()) <= SMALLEST
        for share, focal in pairs
    )
    with decimal.localcontext(WIDE):
        for pair in pairs:
            share, focal = map(widened, pair) if wide else pair
            for mask, mass in focal.items():
                masses[mask] += share[0] * mass
    return dict(masses)


def either(mask: int, mass: float, other: int) -> Focal:
    """`mass` on one set, and the rest on another."""
    if mask == other:
        return {mask: 1.0}
    return {each: share for each, share in ((mask, mass), (other, 1.0 - mass)) if share}


def totals(focal: Focal, size: int, shared: bool = False) -> list[float]:
    """For each hypothesis, the masses of the sets that hold it: whole, or `shared` evenly."""
    if hasattr(focal, "totals"):
        dense: list[float] = focal.totals(shared)
        return dense
    if size > _FEW_HYPOTHESES:
        return _totals_by_array(focal, size, shared)
    sums = [0.0] * size
    for mask, mass in as_floats(focal).items():
        share = mass / mask.bit_count() if shared and mask else mass
        for place in members(mask):
            sums[place] += share
    return sums


def _totals_by_array(focal: Focal, size: int, shared: bool) -> list[float]:
    import numpy as np

    sums, length = np.zeros(size), -(-size // 8)
    for mask, mass in as_floats(focal).items():
        packed = np.frombuffer(mask.to_bytes(length, "little"), np.uint8)
        share = mass / mask.bit_count() if shared and mask else mass
        sums += share * np.unpackbits(packed, count=size, bitorder="little")
    return list(sums.tolist())
