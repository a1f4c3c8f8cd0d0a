"""Where a proposition holds, as a few boxes: enough logic for lint, and never exponential."""

import math

from evshell.language.expressions import Constant, Read
from evshell.language.propositions import And, Compare, Is, Or, Proposition
from evshell.language.variables import Variable

Extent = int | tuple[float, float]  # a set of values, or a closed range of numbers
Box = dict[Variable, Extent]
_MOST_BOXES = 32
_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "=": "=", "!=": "!="}


def is_impossible(p: Proposition) -> bool:
    """True only if it certainly is."""
    return boxes(p, exact=False) == []


def boxes(p: Proposition, exact: bool = True) -> list[Box] | None:
    """None if they cannot be listed. Unless `exact`, they may cover more than `p`."""
    found: list[Box] | None = None
    if isinstance(p, Is):
        found = [{p.variable: p.holds}] if p.holds else []
    elif isinstance(p, Compare):
        found = _of_comparison(p)
    elif isinstance(p, And):
        found = _of_all(p, exact)
    elif isinstance(p, Or):
        found = _of_any(p, exact)
    return [{}] if found is None and not exact else found


def overlap(a: Extent, b: Extent) -> Extent:
    """What both hold; 0 if nothing."""
    if isinstance(a, tuple) and isinstance(b, tuple):
        low, high = max(a[0], b[0]), min(a[1], b[1])
        return (low, high) if low <= high else 0
    return a & b if isinstance(a, int) and isinstance(b, int) else 0


def _of_any(p: Or, exact: bool) -> list[Box] | None:
    found: list[Box] = []
    for part in p.parts:
        more = boxes(part, exact)
        if more is None or len(found) + len(more) > _MOST_BOXES:
            return None
        found += more
    return found


def _of_all(p: And, exact: bool) -> list[Box] | None:
    found: list[Box] = [{}]
    for part in p.parts:
        more = boxes(part, exact)
        if more is None or len(found) * len(more) > _MOST_BOXES:
            return None
        pairs = [(box if len(more) == 1 else dict(box), other) for box in found for other in more]
        found = [box for box, other in pairs if _narrow(box, other)]
    return found


def _narrow(box: Box, other: Box) -> bool:
    for variable, extent in other.items():
        box[variable] = overlap(box.get(variable, extent), extent)
        if not box[variable]:
            return False
    return True


def _of_comparison(p: Compare) -> list[Box] | None:
    operator, left, right = p.operator, p.left, p.right
    if isinstance(left, Constant):
        operator, left, right = _MIRRORED[operator], right, left
    if not (isinstance(left, Read) and isinstance(right, Constant)):
        return None
    number, value = left.variable, right.value
    below = (-math.inf, math.nextafter(value, -math.inf))
    above = (math.nextafter(value, math.inf), math.inf)
    ranges = {
        "<": [below],
        "<=": [(-math.inf, value)],
        "=": [(value, value)],
        ">=": [(value, math.inf)],
        ">": [above],
        "!=": [below, above],
    }[operator]
    return [{number: inside} for r in ranges if (inside := overlap(r, (number.low, number.high)))]
