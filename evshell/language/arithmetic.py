"""Syntax to numeric expressions, with constants folded."""

import math
from functools import partial

import numpy as np

from evshell.language import limits
from evshell.language.expressions import FUNCTIONS, Call, Constant, Expression, Read
from evshell.language.reporter import each
from evshell.language.scope import Scope
from evshell.language.syntax import Syntax, parts, ungrouped
from evshell.language.variables import Variable
from evshell.words import did_you_mean, listed, shown

ARITHMETIC = ("NUMBER", "signed", "sum", "product", "call")
_ARGUMENTS = {"min": 0, "max": 0, "abs": 1, "sqrt": 1, "exp": 1, "log": 1, "ramp": 3, "scurve": 3}
_LONG_CHAIN = 32


def check_depth(scope: Scope, syntax: Syntax, depth: int) -> None:
    if depth > limits.DEPTH:
        scope.report.refuse(syntax, f"nested deeper than the limit of {limits.DEPTH}")


def expression(scope: Scope, syntax: Syntax, depth: int = 0) -> Expression:
    check_depth(scope, syntax, depth)
    syntax = ungrouped(syntax)
    if syntax.type == "NUMBER":
        return _finite(scope, syntax, float(syntax.text))
    if syntax.type in ("NAME", "STRING"):
        return _named(scope, syntax)
    if syntax.type not in ARITHMETIC:
        scope.report.fail(syntax, "not-a-number", "expected a number, but this is a proposition")
    children, inner = parts(syntax), partial(expression, scope, depth=depth + 1)
    if syntax.type == "signed":
        operand = inner(children[1])
        return _apply(scope, syntax, "negative", operand) if children[0].text == "-" else operand
    if syntax.type == "call":
        return _call(scope, syntax, each(inner, parts(children[2])[::2]))
    _check_hyphens(scope, syntax)
    return _chain(scope, syntax, each(inner, children[::2]), [c.text for c in children[1::2]])


def _check_hyphens(scope: Scope, syntax: Syntax) -> None:
    """`sore-throat` is a subtraction, unless neither side means anything."""
    unknown = (side.type == "NAME" and not scope.find(side) for side in parts(syntax)[::2])
    if all(unknown) and " " not in syntax.text and not scope.excused:
        hint = f'if it is one name, it needs quotes: "{syntax.text}"'
        message = f"{shown(syntax.text)} reads as arithmetic on names that are not declared"
        scope.report.fail(syntax, "unknown-name", message, hint)


def _named(scope: Scope, syntax: Syntax) -> Expression:
    meaning = scope.resolve(syntax)
    if isinstance(meaning, Constant | Read | Call):
        return meaning
    if not isinstance(meaning, Variable):
        message = f"expected a number, but {shown(syntax.text)} is a proposition"
        scope.report.fail(syntax, "not-a-number", message)
    if meaning.kind != "number" and meaning.numbers is None:
        message = f"the values of {shown(meaning.name)} are not numbers"
        hint = f"they are {listed(meaning.values)}; test them with `is` or `in`"
        scope.report.fail(syntax, "not-a-number", message, hint)
    return Read(meaning)


def _call(scope: Scope, syntax: Syntax, arguments: list[Expression]) -> Expression:
    name = parts(syntax)[0]
    function = name.text.lower()
    if function not in _ARGUMENTS:
        hint = did_you_mean(function, _ARGUMENTS) or f"the functions are {listed(_ARGUMENTS)}"
        scope.report.fail(name, "unknown-function", f"{shown(name.text)} is not a function", hint)
    wanted = _ARGUMENTS[function]
    if wanted and len(arguments) != wanted:
        form = f"{function}(x, zero, one)" if wanted == 3 else f"{function}(x)"
        message = f"`{function}` takes {wanted} argument{'s' * (wanted > 1)}, not {len(arguments)}"
        scope.report.fail(syntax, "arguments", message, f"write `{form}`")
    if wanted == 3 and arguments[1] == arguments[2]:
        message = f"the two ends of this `{function}` are equal"
        scope.report.fail(syntax, "arguments", message, "for a step, compare in the premise")
    return _apply(scope, syntax, function, *arguments)


def _chain(scope: Scope, at: Syntax, terms: list[Expression], signs: list[str]) -> Expression:
    """Left to right; a long chain is split in halves, to keep the tree shallow."""
    if len(terms) > _LONG_CHAIN:
        half = len(terms) // 2
        joint, rest = signs[half - 1], signs[half:]
        if joint in "-/":
            rest = [{"+": "-", "-": "+", "*": "/", "/": "*"}[sign] for sign in rest]
        left = _chain(scope, at, terms[:half], signs[: half - 1])
        return _apply(scope, at, joint, left, _chain(scope, at, terms[half:], rest))
    result = terms[0]
    for sign, term in zip(signs, terms[1:], strict=True):
        result = _apply(scope, at, sign, result, term)
    return result


def _apply(scope: Scope, at: Syntax, function: str, *arguments: Expression) -> Expression:
    if function == "/" and arguments[1] == Constant(0):
        scope.report.fail(at, "undefined", "this divides by zero")
    values = [argument.value for argument in arguments if isinstance(argument, Constant)]
    if len(values) < len(arguments):
        return Call(function, arguments)
    with np.errstate(all="ignore"):
        return _finite(scope, at, float(FUNCTIONS[function](*values)))


def _finite(scope: Scope, at: Syntax, value: float) -> Constant:
    if not math.isfinite(value):
        scope.report.fail(at, "undefined", f"{shown(at.text)} is not a finite number")
    return Constant(value)
