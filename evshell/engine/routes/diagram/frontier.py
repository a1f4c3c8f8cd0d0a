"""The worlds that survive so far, as seen from the rules still to come.

Worlds that the same outcomes could still forbid are one class, and a state is a set of classes.
A class that is forbidden by all that forbids another adds nothing to that other, so it is counted
in whenever the other is. States that must end alike are then equal, and merge.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evshell.engine import limits
from evshell.engine.arithmetic.arrays import Flags, Index
from evshell.engine.routes.diagram.constraints import Constraint
from evshell.engine.routes.route import Unsuited
from evshell.language.variables import Variable

Bits = NDArray[np.uint8]  # a row for each state, a bit for each class


def _packed(flags: Flags, unit: int) -> Bits:
    """Rows of bits, padded to a multiple of `unit` bytes."""
    packed = np.packbits(flags, axis=1, bitorder="little")
    padded = np.zeros((len(flags), -(-max(packed.shape[1], 1) // unit) * unit), np.uint8)
    padded[:, : packed.shape[1]] = packed
    return padded


def distinct(rows: Bits) -> tuple[Index, Index]:
    """The first of each kind of row, and each row's kind. Rows are whole 8-byte words."""
    words = rows.view(np.uint64)
    key = words[:, 0]
    if words.shape[1] > 1:
        mixed = (words ^ words >> 31) * np.uint64(0x9E3779B97F4A7C15)
        mixed ^= mixed >> 29
        key = mixed @ (np.arange(1, 2 * words.shape[1], 2, dtype=np.uint64) ** 11)
    _, first, kind = np.unique(key, return_index=True, return_inverse=True)
    if words.shape[1] > 1 and (words[first[kind]] != words).any():
        _, first, kind = np.unique(words, axis=0, return_index=True, return_inverse=True)
    return first, kind.ravel()


class Frontier:
    def __init__(self) -> None:
        self.values: dict[Variable, Index] = {}  # of each open frame, in one world of each class
        self.states: Bits = np.ones((1, 1), np.uint8)
        self.size = 8  # classes, padded to whole bytes with copies of the first
        self.work = 0  # in multiplications, as measured for each kind of step

    def open(self, frame: Variable) -> None:
        count = len(frame.values)
        if self.size * count * max(64, len(self.states) // 512) > limits.LARGEST_TABLE:
            raise Unsuited(f"more than {self.size * count:,} worlds would be open at once")
        self.values = {v: np.tile(column, count) for v, column in self.values.items()}
        self.values[frame] = np.repeat(np.arange(count), self.size)
        self.states, self.size = np.tile(self.states, count), self.size * count

    def _against(self, constraint: Constraint) -> Flags:
        """Classes by ways in which the constraint could forbid them."""
        known = [i for i, frame in enumerate(constraint.frames) if frame in self.values]
        others = [i for i in range(constraint.table.ndim) if i not in known]
        where = tuple(self.values[constraint.frames[i]] for i in known)
        if not where:
            return np.tile(constraint.table, (self.size, 1))
        return constraint.table.transpose(known + others)[where].reshape(self.size, -1)

    def outcomes(self, constraint: Constraint, among: Any = slice(None)) -> Bits:
        """What each outcome leaves of the states, outcome by outcome."""
        allowed = _packed(~self._against(constraint).T, 1)
        states = self.states[among]
        if allowed.size * len(states) > 16 * limits.LARGEST_TABLE:
            raise Unsuited(f"it would hold more than {len(states):,} states at once")
        left: Bits = allowed[:, None] & states
        return left.reshape(-1, states.shape[1])

    def advance(self, states: Bits, coming: Sequence[Constraint]) -> Index:
        """Make these the states, in the classes that the coming constraints tell apart."""
        forbidden = np.concatenate([np.zeros((self.size, 0), bool), *map(self._against, coming)], 1)
        alive = np.unpackbits(np.bitwise_or.reduce(states), bitorder="little").nonzero()[0]
        alive = alive if len(alive) else np.zeros(1, np.intp)
        first, kind = distinct(_packed(forbidden[alive], 8))
        if len(first) * self.size > limits.LARGEST_TABLE:
            raise Unsuited(f"more than {len(first):,} worlds would be told apart at once")
        own = forbidden[alive[first]].astype(np.float32)
        leads = np.zeros((self.size, len(first)), bool)
        leads[alive] = (own @ (1 - own).T == 0)[kind]
        images = _image(states, leads)
        kept, places = distinct(images)
        width = -(-len(first) // 8)
        chosen = np.resize(alive[first], 8 * width)
        still = {frame for constraint in coming for frame in constraint.frames}
        self.values = {v: column[chosen] for v, column in self.values.items() if v in still}
        mapping = states.size * (4 + images.shape[1] // 8) + 100 * len(states)
        classifying = forbidden.size + own.size * len(own) // 16 + 5 * leads.size
        self.work += (mapping + classifying + 5000 * len(coming)) // 2
        self.states, self.size = np.ascontiguousarray(images[kept, :width]), 8 * width
        return places


def _image(states: Bits, leads: Flags) -> Bits:
    """For each state, the classes that its own lead to."""
    if len(states) * leads.shape[1] < 4096 or len(states) < 64:
        members = np.unpackbits(states, axis=1, bitorder="little").astype(np.float32)
        return _packed(members @ leads.astype(np.float32) > 0, 8)
    # Looking up a byte at a time does the work of eight rows of `leads` in one step.
    rows = _packed(leads, 8).view(np.uint64).reshape(states.shape[1], 8, -1)
    tables = np.zeros((len(rows), 256, rows.shape[2]), np.uint64)
    for bit in range(8):
        np.bitwise_or(tables[:, : 1 << bit], rows[:, bit, None], out=tables[:, 1 << bit : 2 << bit])
    images = np.zeros((len(states), rows.shape[2]), np.uint64)
    used = np.flatnonzero(rows.any((1, 2)))
    step = max(1024, limits.CACHED_NUMBERS // 8 // rows.shape[2])
    for start in range(0, len(states), step):
        columns, into = states[start : start + step].T, images[start : start + step]
        for byte in used:
            into |= tables[byte].take(columns[byte], axis=0)
    return images.view(np.uint8)
