"""A learner's guess at a figure: reading it, and judging it."""

import ast
import math
import operator
import re
import unicodedata
from collections.abc import Callable

from evshell.errors import Error

_NUMBER = re.compile(r"(\d+(?:[.,]\d*)?|[.,]\d+)(e[-+]?\d{1,2})?\s*(%)?")
_SIGNS = str.maketrans("x\u00d7\u00b7\u00f7\u2044\u2212\u2013[]", "***//--()")
_OPERATIONS: dict[type, Callable[[float, float], float]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: math.pow,
}
_UNSURE = re.compile(
    r"(i )?(really )?((do ?nt|do not) (know|understand|get it)|dunno|give up)"
    r"|(i have )?no (idea|clue)|(im |i am )?(not sure|unsure|stuck|lost)|idk|pass|unknown"
)
_LONGEST = 200
_SLACK = 1e-9


def read_figure(text: str) -> float | None:
    """The value of 0.62, 0,62, 62%, 31/50 or 0.6 x (1 - 0.2); None if the text is no figure."""
    if len(text) > _LONGEST:
        return None
    plain = unicodedata.normalize("NFKC", text.replace("\u00b2", "^2").replace("\u00b3", "^3"))
    plain = re.sub(r"(?<=[\d%)])\.$", "", plain.strip().lower().removeprefix("="))
    # In `0.6 x 0.5 = 0.3` the last part is the answer.
    *working, value = map(_arithmetic, plain.translate(_SIGNS).replace("^", "**").split("="))
    return None if None in working else value


def _arithmetic(text: str) -> float | None:
    if not re.fullmatch(r"[-+*/()\s0]*", _NUMBER.sub("0", text)):
        return None
    python = _NUMBER.sub(_decimal, text).strip()
    python = re.sub(r"(?<=[\d)])\s*\(", "*(", python)
    try:
        value = _value(ast.parse(python, mode="eval").body)
    except ZeroDivisionError:
        raise Error("a fraction cannot have 0 below the line") from None
    except (SyntaxError, ValueError, OverflowError):
        return None
    return value if math.isfinite(value) else None


def _decimal(found: re.Match[str]) -> str:
    number = float(found[1].replace(",", ".") + (found[2] or ""))
    return f" {number / 100 if found[3] else number!r} "


def _value(node: ast.expr) -> float:
    match node:
        case ast.Constant(float(number)):
            return number
        case ast.UnaryOp(sign, operand):
            return -_value(operand) if isinstance(sign, ast.USub) else _value(operand)
        case ast.BinOp(left, operation, right) if type(operation) in _OPERATIONS:
            return _OPERATIONS[type(operation)](_value(left), _value(right))
    raise ValueError(node)


def read_guess(text: str, *, odds: bool = False) -> float | None:
    """As `read_figure`, but only odds may be larger than 1."""
    guess = read_figure(text)
    if guess is not None and abs(guess) > 1 + _SLACK and not odds:
        bare = _NUMBER.fullmatch(text.strip()) and "%" not in text
        advice = f"for a percentage, type {text.strip()}%" if bare else f"that comes to {guess:.4g}"
        raise Error(f"no figure here is larger than 1; {advice}")
    return guess


def is_odds(figure: str) -> bool:
    """Whether a lesson's `figure:` names odds."""
    return figure.lower().split()[:1] == ["odds"]


def means_unsure(text: str) -> bool:
    """Whether it says "I don't know", in one of the usual ways."""
    words = re.sub(r"['\u2019.!?,]", "", text.lower()).split()
    return bool(_UNSURE.fullmatch(" ".join(words))) or text.startswith("??")


def agrees(guess: float, figure: float) -> bool:
    """Right to two places, rounded or cut short. Near 0 or 1 it takes more: 0.9999 is not 1."""
    gap = abs(guess - figure)
    cut_short = abs(guess - math.trunc(figure * 100) / 100) < _SLACK and gap < 0.01 - _SLACK
    margin = min(abs(figure), abs(1 - abs(figure)))
    return gap <= margin / 5 + _SLACK and (gap <= 0.005 + _SLACK or cut_short)
