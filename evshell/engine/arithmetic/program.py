"""A small plan, unrolled into a list of operations on whole columns of cases.

On a map, moving rows about costs more than the arithmetic. Running the plan once on symbols finds
the few operations that are left when ones, zeros and repeats are taken out.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from evshell.engine.arithmetic.arrays import Array, Floats

Operation = tuple[np.ufunc, int, int | float]  # a float is a constant


@dataclass(frozen=True, slots=True)
class _Term:
    """`scale` times the value in a slot. Slot 0 holds 1."""

    program: "StraightLineProgram"
    slot: int
    scale: float = 1.0

    def _of(self, other: "_Term | float") -> "_Term":
        return other if isinstance(other, _Term) else _Term(self.program, 0, float(other))

    def __mul__(self, factor: "_Term | float") -> "_Term":
        other = self._of(factor)
        low, high = sorted((self.slot, other.slot))
        slot = self.program.slot_of(np.multiply, low, high) if low else high
        return _Term(self.program, slot, self.scale * other.scale)

    def __add__(self, addend: "_Term | float") -> "_Term":
        other = self._of(addend)
        if not self.scale or not other.scale:
            return self if self.scale else other
        if self.slot == other.slot:
            return _Term(self.program, self.slot, self.scale + other.scale)
        a, b = (self, other) if self.scale >= other.scale else (other, self)
        if abs(a.scale) != abs(b.scale):
            a, b = a.settled(), b.settled()
        operation = np.add if a.scale == b.scale else np.subtract
        return _Term(self.program, self.program.slot_of(operation, a.slot, b.slot), a.scale)

    def __sub__(self, other: "_Term") -> "_Term":
        return self + other * -1.0

    def __rsub__(self, other: float) -> "_Term":
        return self * -1.0 + other

    __rmul__, __radd__ = __mul__, __add__

    def settled(self) -> "_Term":
        if self.scale == 1:
            return self
        return _Term(self.program, self.program.slot_of(np.multiply, self.slot, self.scale))


class StraightLineProgram:
    def __init__(self, evaluate: Callable[[Array], Array], rows: int) -> None:
        self._inputs = rows
        self._slots: dict[tuple[Operation, type], int] = {}
        symbols = np.array([[_Term(self, row)] for row in range(rows)])
        one = symbols[0, 0]
        self._outputs = [(one * term).settled().slot for term in evaluate(symbols)[:, 0]]
        # Backwards, to skip what no output needs and to free each column after its last use.
        needed = set(self._outputs)
        self._steps: list[tuple[int, Operation, set[int]]] = []
        for (operation, _), slot in reversed(self._slots.items()):
            if slot in needed:
                last = {x for x in operation[1:] if isinstance(x, int)} - needed
                needed |= last
                self._steps.append((slot, operation, last))
        self._read = [row for row in range(rows) if row in needed]

    def slot_of(self, *operation: Any) -> int:
        key = (operation[0], operation[1], operation[2]), type(operation[2])
        return self._slots.setdefault(key, self._inputs + len(self._slots))

    def __call__(self, weights: Sequence[Any], cases: int) -> list[Floats]:
        """The plan's rows, from a column or a single number for each row of weights."""
        values = {row: np.asarray(weights[row], float) for row in self._read}
        for slot, (operation, a, b), last in reversed(self._steps):
            spare = (values[x] for x in last if x >= self._inputs and values[x].ndim)
            second = values[b] if isinstance(b, int) else b
            values[slot] = operation(values[a], second, out=next(spare, None))
            for spent in last:
                del values[spent]
        rows = (values[slot] for slot in self._outputs)
        return [row if row.ndim else np.broadcast_to(row, cases) for row in rows]
