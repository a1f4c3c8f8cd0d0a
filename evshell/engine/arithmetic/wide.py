"""Floats with an exponent of their own, for surviving masses below the smallest double."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from evshell.engine.arithmetic.arrays import Floats, Index, scatter

_ZERO = np.int64(-(1 << 50))  # the exponent of 0, so that it never sets the scale of a sum


def raising_on_underflow() -> np.errstate:
    """Raises FloatingPointError where plain floats may not do, so that Wide can take over.

    WebAssembly has no flag for underflow, so in a browser they are never trusted.
    """
    if sys.platform == "emscripten":
        raise FloatingPointError
    return np.errstate(under="raise")


@dataclass(frozen=True, slots=True)
class Wide:
    """An array of `fraction * 2 ** exponent`."""

    fraction: Floats
    exponent: Any
    __array_ufunc__ = None  # NumPy then leaves `matrix @ wide` to __rmatmul__

    @classmethod
    def of(cls, values: Floats, exponent: Any = 0) -> "Wide":
        fraction, more = np.frexp(values)
        return cls(fraction, np.where(fraction == 0, _ZERO, more.astype(np.int64) + exponent))

    def scaled(self, exponent: Any) -> Floats:
        """As plain floats, in units of `2 ** exponent`."""
        shift = np.clip(self.exponent - exponent, -1100, 1000).astype(np.intc)
        with np.errstate(under="ignore"):
            floats: Floats = np.ldexp(self.fraction, shift)
        return floats

    @property
    def shape(self) -> tuple[int, ...]:
        return self.fraction.shape

    def __getitem__(self, index: Any) -> "Wide":
        return Wide(self.fraction[index], self.exponent[index])

    def __setitem__(self, index: Any, rows: "Wide") -> None:
        self.fraction[index], self.exponent[index] = rows.fraction, rows.exponent

    def reshape(self, shape: tuple[int, ...]) -> "Wide":
        return Wide(self.fraction.reshape(shape), self.exponent.reshape(shape))

    def transpose(self, axes: Sequence[int]) -> "Wide":
        return Wide(self.fraction.transpose(axes), self.exponent.transpose(axes))

    def __mul__(self, other: "Wide | Floats") -> "Wide":
        other = other if isinstance(other, Wide) else Wide.of(other)
        return Wide.of(self.fraction * other.fraction, self.exponent + other.exponent)

    def __add__(self, other: "Wide") -> "Wide":
        top = np.maximum(self.exponent, other.exponent)
        return Wide.of(self.scaled(top) + other.scaled(top), top)

    def __sub__(self, other: "Wide") -> "Wide":
        return self + Wide(-other.fraction, other.exponent)

    def sum(self, axis: int | tuple[int, ...], keepdims: bool = False) -> "Wide":
        top = self.exponent.max(axis, keepdims=True)
        total = Wide.of(self.scaled(top).sum(axis, keepdims=True), top)
        return total if keepdims else total.reshape(top.squeeze(axis).shape)

    def __rmatmul__(self, matrix: Floats) -> "Wide":
        rows, columns = np.nonzero(matrix)
        return (self[columns] * matrix[rows, columns, None]).scatter(rows, len(matrix))

    def scatter(self, index: Index, size: int) -> "Wide":
        top = np.full((size, *self.shape[1:]), _ZERO)
        np.maximum.at(top, index, self.exponent)
        return Wide.of(scatter(self.scaled(top[index]), index, size), top)

    @staticmethod
    def concatenate(arrays: Sequence["Wide"]) -> "Wide":
        fractions, exponents = [a.fraction for a in arrays], [a.exponent for a in arrays]
        return Wide(np.concatenate(fractions), np.concatenate(exponents))


def like(model: Any, values: Floats) -> Any:
    """Floats, in the same kind of array as `model`."""
    return Wide.of(values) if isinstance(model, Wide) else values


def ratios(values: Any, unit: Any) -> Floats:
    """`values / unit` as floats, for either kind of array; NaN where the unit is 0."""
    with np.errstate(all="ignore"):
        if isinstance(values, Wide):
            values, unit = values.scaled(unit.exponent), unit.fraction
        quotient: Floats = values / unit
    return quotient
