"""Reverse-mode differentiation: one backward pass gives a result's gradient."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from operator import methodcaller
from typing import Any

import numpy as np

from evshell.engine.arithmetic.arrays import Array, Floats, Index, concatenate, scatter
from evshell.engine.arithmetic.wide import like

# Takes a result's gradient to an operand's: whole, or as (rows, their gradients) after a gather.
Pullback = Callable[[Array], Any]


class Tape:
    def __init__(self) -> None:
        self._steps: list[tuple[tuple[int, ...], Sequence[tuple[int, Pullback]]]] = []

    def record(self, value: Array, *operands: tuple[int, Pullback]) -> "Traced":
        self._steps.append((value.shape, operands))
        return Traced(self, len(self._steps) - 1, value)

    def gradients(self, result: "Traced", seed: Floats, inputs: Sequence["Traced"]) -> list[Array]:
        """The gradient of `sum(seed * result)` with respect to each input."""
        pending: dict[int, list[Any]] = {result.step: [like(result.value, seed)]}
        found = {x.step: like(x.value, np.zeros(x.shape)) for x in inputs}
        for step in range(result.step, -1, -1):
            if step in pending:
                shape, operands = self._steps[step]
                gradient = _total(pending.pop(step), shape)
                if step in found:
                    found[step] = gradient
                for operand, pullback in operands:
                    pending.setdefault(operand, []).append(pullback(gradient))
        return [found[x.step] for x in inputs]


def _total(shares: list[Any], shape: tuple[int, ...]) -> Array:
    """Thousands of small gathers from one array cost one scatter, not one each."""
    if len(shares) == 1 and not isinstance(shares[0], tuple):
        return shares[0]
    whole = [share for share in shares if not isinstance(share, tuple)]
    if len(whole) < len(shares):
        rows, gradients = zip(*(share for share in shares if isinstance(share, tuple)), strict=True)
        whole.append(scatter(concatenate(gradients), np.concatenate(rows), shape[0]))
    return sum(whole[1:], whole[0])


def _unbroadcast(gradient: Array, shape: tuple[int, ...]) -> Array:
    if gradient.shape == shape:
        return gradient
    padded = (1,) * (len(gradient.shape) - len(shape)) + shape
    axes = tuple(i for i, size in enumerate(padded) if size != gradient.shape[i])
    return gradient.sum(axes, keepdims=True).reshape(shape)


@dataclass(frozen=True, slots=True, eq=False)
class Traced:
    """An array that remembers how it was computed."""

    tape: Tape
    step: int
    value: Array
    __array_ufunc__ = None

    @property
    def shape(self) -> tuple[int, ...]:
        shape: tuple[int, ...] = self.value.shape
        return shape

    def _then(self, value: Array, pullback: Pullback) -> "Traced":
        return self.tape.record(value, (self.step, pullback))

    def __getitem__(self, index: Index | slice | int) -> "Traced":
        shape = self.shape
        rows = np.arange(*index.indices(shape[0])) if isinstance(index, slice) else np.ravel(index)
        return self._then(self.value[index], lambda s: (rows, s.reshape((len(rows), *shape[1:]))))

    def reshape(self, shape: tuple[int, ...]) -> "Traced":
        before, value = self.shape, self.value.reshape(shape)
        return self if value.shape == before else self._then(value, methodcaller("reshape", before))

    def transpose(self, axes: Sequence[int]) -> "Traced":
        return self._then(self.value.transpose(axes), lambda s: s.transpose(np.argsort(axes)))

    def __mul__(self, other: "Traced | Floats") -> "Traced":
        if not isinstance(other, Traced):
            return self._then(self.value * other, lambda s: _unbroadcast(s * other, self.shape))
        return self.tape.record(
            self.value * other.value,
            (self.step, lambda s: _unbroadcast(s * other.value, self.shape)),
            (other.step, lambda s: _unbroadcast(s * self.value, other.shape)),
        )

    def __add__(self, other: "Traced") -> "Traced":
        return self.tape.record(
            self.value + other.value,
            (self.step, lambda s: _unbroadcast(s, self.shape)),
            (other.step, lambda s: _unbroadcast(s, other.shape)),
        )

    def __sub__(self, other: "Traced") -> "Traced":
        return self + other * np.array(-1.0)

    def sum(self, axis: int) -> "Traced":
        shape = self.shape
        kept = (*shape[:axis], 1, *shape[axis + 1 :])
        spread = (slice(None),) * axis + (np.zeros(shape[axis], np.intp),)
        return self._then(self.value.sum(axis), lambda s: s.reshape(kept)[spread])

    def __rmatmul__(self, matrix: Floats) -> "Traced":
        return self._then(matrix @ self.value, lambda s: matrix.T @ s)

    def scatter(self, index: Index, size: int) -> "Traced":
        return self._then(scatter(self.value, index, size), lambda s: s[index])

    def concatenate(self, arrays: Sequence["Traced"]) -> "Traced":
        def rows(start: int, stop: int) -> Pullback:
            return lambda gradient: gradient[start:stop]

        ends = np.cumsum([array.shape[0] for array in arrays])
        operands = [
            (a.step, rows(end - a.shape[0], end)) for a, end in zip(arrays, ends, strict=True)
        ]
        return self.tape.record(concatenate([array.value for array in arrays]), *operands)
