"""The two operations that NumPy has no method for, on any kind of array."""

from collections.abc import Sequence
from math import prod
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = Any  # an ndarray, a Wide or a Traced
Index = NDArray[np.integer[Any]]
Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]


def scatter(rows: Array, index: Index, size: int) -> Array:
    """Add row i into row `index[i]` of `size` rows of zeros."""
    if not isinstance(rows, np.ndarray):
        return rows.scatter(index, size)
    if rows.dtype == object:
        sums = np.zeros((size, *rows.shape[1:]), object)
        np.add.at(sums, index, rows)
        return sums
    width = prod(rows.shape[1:])
    flat = index if width == 1 else (index[:, None] * np.intp(width) + np.arange(width)).ravel()
    return np.bincount(flat, rows.ravel(), size * width).reshape(size, *rows.shape[1:])


def concatenate(arrays: Sequence[Array]) -> Array:
    first = arrays[0]
    if len(arrays) == 1:
        return first
    return np.concatenate(arrays) if isinstance(first, np.ndarray) else first.concatenate(arrays)
