"""Arrays with an entry for every subset, indexed by mask, and the fast Möbius transform."""

import decimal
from collections.abc import Iterator, Mapping
from decimal import Decimal
from functools import cache, reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evshell.belief.focal import MOST_DENSE, WIDE, Focal, WorkLimit, is_wide, widened
from evshell.errors import LimitError

Vector = NDArray[Any]  # of floats or, where those would underflow, of decimals
_STEP = 4  # hypotheses to a pass: one small matrix product beats that many strided additions
_RUN = 256  # sets to a product: BLAS shares larger ones among threads, at a loss
_LEAST_PLAUSIBILITY = 1e-200
_LEAST_UNION_PLAUSIBILITY = 1e-6


class Dense(Mapping[int, float]):
    """Focal sets so many that an array holds them best. It takes the array over."""

    def __init__(self, array: Vector, count: int) -> None:
        array.flags.writeable = False
        self.array, self._count = array, count

    def __getitem__(self, mask: int) -> float:
        if not 0 <= mask < len(self.array) or not self.array[mask]:
            raise KeyError(mask)
        return float(self.array[mask])

    def __iter__(self) -> Iterator[int]:
        return iter(np.flatnonzero(self.array).tolist())

    def __len__(self) -> int:
        return self._count

    def values(self) -> Any:
        return self.array[self.array > 0].tolist()

    def items(self) -> Any:
        return zip(self, self.values(), strict=True)

    def normalised(self) -> Focal:
        array = self.array / self.array[1:].sum()
        array[0] = 0
        return Dense(array, self._count - (0 in self))

    def total(self, test: Any) -> float:
        """The mass of the sets whose masks pass a test."""
        return float(self.array[test(np.arange(len(self.array), dtype=np.int32))].sum())

    def totals(self, shared: bool) -> list[float]:
        array = self.array
        if shared:
            array = array / np.maximum(np.bitwise_count(np.arange(len(array), dtype=np.int32)), 1)
        return list(contour(array).tolist())


def focal_of(array: Vector) -> Focal:
    """Masses, none of them negative, in whichever form suits their number."""
    count = int(np.count_nonzero(array != 0))
    if count > max(256, len(array) // 16) and array.dtype != object:
        return Dense(array, count)
    masks = np.flatnonzero(array)
    return dict(zip(masks.tolist(), array[masks].tolist(), strict=True))


def check_size(size: int) -> None:
    if size > MOST_DENSE:
        raise LimitError(
            f"an array over all subsets is for up to {MOST_DENSE} hypotheses, not {size:,}"
        )


def array_of(focal: Focal, size: int) -> Vector:
    if isinstance(focal, Dense):
        return focal.array
    check_size(size)
    array = np.full(1 << size, Decimal(0)) if is_wide(focal) else np.zeros(1 << size)
    array[list(focal)] = list(focal.values())
    return array


def contour(masses: Vector) -> Vector:
    """Pl of each hypothesis."""
    sums = []
    while half := len(masses) // 2:
        sums.append(masses[half:].sum())
        masses = masses[:half] + masses[half:]
    return np.array(sums[::-1])


@cache
def _zeta(bits: int, sign: int) -> Vector:
    return reduce(np.kron, [np.array([[1.0, sign], [0.0, 1.0]])] * bits)


def transform(values: Vector, *, supersets: bool, inverse: bool = False) -> Vector:
    """For each set, the sum over its supersets or subsets, or the inverse (Kennes and Smets)."""
    size, sign = len(values).bit_length() - 1, -1 if inverse else 1
    if values.dtype == object:
        values = values.copy()
        for bit in range(size):
            halves = values.reshape(-1, 2, 1 << bit)
            halves[:, int(not supersets)] += sign * halves[:, int(supersets)]
        return values
    spare = None
    for done in range(0, size, _STEP):
        zeta = _zeta(min(_STEP, size - done), sign)
        zeta = zeta if supersets else zeta.T
        out = np.empty(len(values)) if spare is None else spare
        if done:
            run = min(1 << done, _RUN)
            shape = (-1, len(zeta), (1 << done) // run, run)
            np.matmul(zeta, values.reshape(shape).swapaxes(1, 2), out.reshape(shape).swapaxes(1, 2))
        else:
            rows = (-1, min(len(values) // len(zeta), _RUN), len(zeta))
            np.matmul(values.reshape(rows), zeta.T.copy(), out.reshape(rows))
        values, spare = out, values if done else None
    return values


def _convolution(first: Vector, second: Vector, supersets: bool) -> Vector:
    both = transform(first, supersets=supersets)
    both *= transform(second, supersets=supersets)
    return transform(both, supersets=supersets, inverse=True)


def convolved(
    first: Focal, second: Focal, size: int, budget: WorkLimit, union: bool
) -> Focal | None:
    """`products.product` by transforms, or None where they would lose a mass that can matter.

    The error in an intersection's mass is relative to its commonality, which no conflict, now or
    later, can leave above the surviving mass. A union's error is absolute, so it will do only
    while no hypothesis is nearly ruled out.
    """
    budget.spend((1 << size) // 8)
    a, b = array_of(first, size), array_of(second, size)
    wide = is_wide(first) or is_wide(second)
    x, y = contour(a), contour(b)
    if union:
        higher = np.maximum(x, y)
        if wide or ((higher > 0) & (higher < _LEAST_UNION_PLAUSIBILITY)).any():
            return None
    elif wide or ((x > 0) & (y > 0) & (x * y < _LEAST_PLAUSIBILITY)).any():
        budget.spend(4 * size << size)
        a, b = array_of(widened(first), size), array_of(widened(second), size)
    with decimal.localcontext(WIDE):
        masses = _convolution(a, b, not union)
    if not (a[1:].all() and b[1:].all()):
        # Rounding leaves crumbs on sets that no pair reaches. Counting pairs is exact.
        masses[_convolution((a > 0) * 1.0, (b > 0) * 1.0, not union) == 0] = 0
    masses[masses < 0] = 0
    return focal_of(masses)
