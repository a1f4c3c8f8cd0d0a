"""Truth tables of propositions, and sets of values as arrays."""

from collections.abc import Iterable, Mapping, Sequence
from math import prod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evshell.engine import limits
from evshell.engine.arithmetic.arrays import Flags, Index
from evshell.language.propositions import And, Is, Join, Proposition, Relation, enough, relates
from evshell.language.variables import Variable

MOST_AXES = 32  # that NumPy broadcasts
HASH_FACTOR = np.uint64(0x9E3779B97F4A7C15)  # Fibonacci hashing: 2 ** 64 over the golden ratio

Sets = NDArray[Any]  # bit masks: uint64 where they fit, else Python's own integers
Axes = Mapping[Variable, Index]  # each frame's value indices, shaped to lie along its own axis


def as_sets(masks: Sequence[int], frame: Variable) -> Sets:
    return np.array(masks, np.uint64 if len(frame.values) <= 64 else object)


def membership(masks: Sequence[int], size: int) -> Flags:
    """Sets by values: whether the set holds the value."""
    length = (size + 7) // 8
    raw = np.frombuffer(b"".join(mask.to_bytes(length, "little") for mask in masks), np.uint8)
    return np.unpackbits(raw.reshape(-1, length), axis=1, count=size, bitorder="little").view(bool)


def along(axis: int, rank: int, array: NDArray[Any]) -> NDArray[Any]:
    return array.reshape((1,) * axis + (-1,) + (1,) * (rank - axis - 1))


def grid(frames: Sequence[Variable]) -> Axes:
    """An axis for each frame, with all its values."""
    return {v: along(i, len(frames), np.arange(len(v.values))) for i, v in enumerate(frames)}


def worlds(frames: Iterable[Variable]) -> int:
    """The number of ways to give each a value."""
    return prod(len(frame.values) for frame in frames)


def can_list(frames: Sequence[Variable]) -> bool:
    """Whether their truth table is small enough to plan with."""
    return len(frames) < MOST_AXES and worlds(frames) <= limits.LARGEST_TRUTH_TABLE


def truth(p: Proposition, axes: Axes) -> Any:
    """Where a proposition over frames holds, as a table that broadcasts over the axes."""
    if isinstance(p, Is):
        size = len(p.variable.values)
        if size < 63:
            return p.holds >> axes[p.variable] & 1 != 0
        return membership([p.holds], size)[0][axes[p.variable]]
    if isinstance(p, Relation):
        return relates(p, lambda frame: np.array(frame.numbers)[axes[frame]])
    assert isinstance(p, Join), "grounding leaves no comparison of numbers"
    if not p.parts:
        return np.bool_(isinstance(p, And))
    return enough(p, (truth(part, axes) for part in p.parts))
