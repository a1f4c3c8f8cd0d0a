"""Running a plan on numbers: in floats, or in wide numbers when floats would underflow."""

from collections.abc import Callable, Sequence
from typing import TypeVar

import numpy as np

from evshell.engine.arithmetic.arrays import Array, Floats
from evshell.engine.arithmetic.wide import Wide
from evshell.engine.cases import PerCase
from evshell.engine.pieces import Piece

T = TypeVar("T")


# glibc returns freed arrays to the system, to be faulted in again for the next block, until it has
# seen a larger one freed. Showing it one now, untouched, makes blocks up to four times faster.
np.empty(31 << 20, np.uint8)


def rows_of(pieces: Sequence[Piece]) -> list[PerCase]:
    return [1.0, *(weight for each in pieces for weight in each.weights)]


def weights_of(pieces: Sequence[Piece], cases: int) -> Floats:
    """Rows by cases: all ones, then a row for each outcome."""
    rows = rows_of(pieces)
    if cases == 1 and not any(isinstance(row, np.ndarray) for row in rows):
        return np.array(rows)[:, None]
    weights = np.empty((len(rows), cases))
    for i, row in enumerate(rows):
        weights[i] = row
    return weights


def without_underflow(compute: Callable[[Array], T], weights: Floats) -> T:
    """A product of a thousand masses is below the smallest float, and yet decides the answer."""
    try:
        with np.errstate(under="raise"):
            return compute(weights)
    except FloatingPointError:
        return compute(Wide.of(weights))
