"""A learner's guess at a figure: reading it, and judging it."""

import math
import re

from evshell.errors import Error

_NUMBER = r"(?:\d{1,20}(?:[.,]\d{0,20})?|[.,]\d{1,20})(?:e-\d{1,2})?"
_GUESS = re.compile(rf"([-+]?{_NUMBER})\s*(?:(%)|/\s*({_NUMBER}))?\.?", re.IGNORECASE)
_SLACK = 1e-9


def read_guess(text: str) -> float | None:
    """The value of 0.62, .62, 0,62, 62% or 31/50; None if the text is no figure."""
    found = _GUESS.fullmatch(text.strip().replace("\N{MINUS SIGN}", "-"))
    if not found:
        return None
    divisor = 100 if found[2] else float((found[3] or "1").replace(",", "."))
    if not divisor:
        raise Error("a fraction cannot have 0 below the line")
    guess = float(found[1].replace(",", ".")) / divisor
    if abs(guess) > 1 + _SLACK:
        percent = f"; for a percentage, type {found[1]}%" if text.strip() == found[1] else ""
        raise Error(f"no figure here is larger than 1{percent}")
    return guess


def agrees(guess: float, figure: float) -> bool:
    """Right to two places, rounded or cut short. Near 0 or 1 it takes more: 0.9999 is not 1."""
    gap = abs(guess - figure)
    cut_short = abs(guess - math.trunc(figure * 100) / 100) < _SLACK and gap < 0.01 - _SLACK
    margin = min(abs(figure), 1 - abs(figure))
    return gap <= margin / 5 + _SLACK and (gap <= 0.005 + _SLACK or cut_short)
