"""Numeric expressions, and their values for one case or an array of cases."""

import operator
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import reduce
from typing import Any

import numpy as np

from evshell.language.variables import Variable


@dataclass(frozen=True, slots=True)
class Constant:
    value: float


@dataclass(frozen=True, slots=True)
class Read:
    """A number's answer or, in a relation, a frame's value."""

    variable: Variable


@dataclass(frozen=True, slots=True)
class Call:
    function: str  # a key of FUNCTIONS
    arguments: tuple["Expression", ...]
    title: str | None = field(default=None, compare=False)  # of the `let` that names it


Expression = Constant | Read | Call


def _ramp(x: Any, zero: Any, one: Any) -> Any:
    share = np.divide(x - zero, one - zero)
    return share.clip(0.0, 1.0, out=share if share.ndim else None)


def _scurve(x: Any, zero: Any, one: Any) -> Any:
    return np.sin(_ramp(x, zero, one) * (np.pi / 2)) ** 2


FUNCTIONS: dict[str, Callable[..., Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": np.divide,
    "negative": operator.neg,
    "min": lambda *terms: reduce(np.minimum, terms),
    "max": lambda *terms: reduce(np.maximum, terms),
    "abs": abs,
    "sqrt": np.sqrt,
    "exp": np.exp,
    "log": np.log,
    "ramp": _ramp,
    "scurve": _scurve,
}


def evaluate(expression: Expression, read: Callable[[Variable], Any]) -> Any:
    """A float or an array. Undefined results are NaN or infinite: call under `np.errstate`."""
    if isinstance(expression, Constant):
        return expression.value
    if isinstance(expression, Read):
        return read(expression.variable)
    return FUNCTIONS[expression.function](*(evaluate(a, read) for a in expression.arguments))


def variables_read(expression: Expression) -> Iterator[Variable]:
    if isinstance(expression, Read):
        yield expression.variable
    elif isinstance(expression, Call):
        for argument in expression.arguments:
            yield from variables_read(argument)
