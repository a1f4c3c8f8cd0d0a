"""Masses from fitted weights, and the rule for one class of a layer."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from evshell.engine import Floats
from evshell.language.writing import quote, quote_text, write_number
from evshell.learning.sites.classes import Classes, Ranges, rounded

FRAME = "site"
MOST_WEIGHT = 4.6  # a mass of 0.99: no finite list of sites earns certainty
LEAST_MASS = 0.1  # that is worth a rule
_TOLERANCE = 0.2  # in weight, by which a rule's straight ramp may miss the fitted line


@dataclass(frozen=True)
class ClassCounts:
    """One class of a layer: a row of the table for a paper."""

    layer: str
    title: str
    cells: int
    share_of_cells: float  # of those where the layer has a value
    sites: int  # cells that hold one
    share_of_sites: float
    belief: float | None = None  # these two are the evidential belief function's
    disbelief: float | None = None

    @property
    def uncertainty(self) -> float | None:
        if self.belief is None or self.disbelief is None:
            return None
        return max(round(1 - self.belief - self.disbelief, 15), 0.0)


def rule(name: str, premise: str, claims: str, row: ClassCounts, sites: int) -> str:
    reason = (
        f"{row.sites:,} of {sites:,} sites ({_percent(row.share_of_sites)}), "
        f"on {_percent(row.share_of_cells)} of the area."
    )
    is_fitted, is_for = row.belief is None, claims.startswith(f"{FRAME} is yes")
    if is_fitted and is_for != (row.share_of_sites > row.share_of_cells):
        reason += " The fit as a whole overrules these counts."
    return f"rule {quote(name)}: if {premise} then {claims}\n  because {quote_text(reason)}"


def _percent(share: float) -> str:
    return "under 1%" if 0 < share < 0.01 else "over 99%" if 0.99 < share < 1 else f"{share:.0%}"


def ebf_claims(belief: float, disbelief: float) -> str:
    masses = {"yes": round(belief, 4), "no": round(disbelief, 4)}
    return ", ".join(f"{FRAME} is {side} @ {write_number(m)}" for side, m in masses.items() if m)


def fitted_claims(classes: Classes, weights: Floats) -> tuple[Classes, list[str]]:
    """The classes that the rules are on, and each one's conclusion, which is blank if it is weak.

    A weight w is the mass 1 - exp(-|w|), for a site or against one. Plausibilities multiply under
    Dempster's rule, so it multiplies the odds of a site by exp(w).
    """
    if not isinstance(classes, Ranges):
        return classes, [_claim("", 0, 0, w, w) for w in weights]
    edges, weights = _simplified(classes.edges, weights)
    pieces = zip(pairwise(edges), pairwise(weights), strict=True)
    claims = [_claim(classes.name, *ends, *own) for ends, own in pieces]
    return replace(classes, edges=edges), claims


def _masses(weights: Floats) -> Floats:
    masses: Floats = 1 - np.exp(-np.minimum(np.abs(weights), MOST_WEIGHT))
    return masses


def _claim(name: str, start: float, end: float, first: float, last: float) -> str:
    """For a weight that runs from `first` to `last`, without changing its sign."""
    masses = _masses(np.array([first, last])).round(2).tolist()
    (least, weak_end), (most, strong_end) = sorted(zip(masses, (start, end), strict=True))
    if most < LEAST_MASS:
        return ""
    terms = [write_number(least)] if least else []
    if most > least:
        ramp = f"ramp({quote(name)}, {write_number(weak_end)}, {write_number(strong_end)})"
        terms.append(f"{write_number(round(most - least, 2))} * {ramp}")
    return f"{FRAME} is {'yes' if first + last > 0 else 'no'} @ {' + '.join(terms)}"


def _simplified(edges: Sequence[float], weights: Floats) -> tuple[list[float], Floats]:
    """Few edges between which straight masses follow the line, and the weights there.

    The line's ends and zeros stay. Then the point that is missed by most is added, until none is
    missed by much, as Douglas and Peucker (1973) thin a line.
    """
    line = dict(zip(edges, weights.tolist(), strict=True))
    zeros = []
    for (start, first), (end, last) in pairwise(line.copy().items()):
        for share in 0.25, 0.5, 0.75:
            point = rounded(start + share * (end - start), (end - start) / 2)
            line[point] = float(np.interp(point, edges, weights))
        if first * last < 0:
            zero = start + (end - start) * first / (first - last)
            zeros.append(rounded(zero, (end - start) / max(abs(first - last), 2)))
    points = np.array(sorted({*line, *(zero for zero in zeros if edges[0] < zero < edges[-1])}))
    wanted = np.interp(points, edges, weights).clip(-MOST_WEIGHT, MOST_WEIGHT)
    for i in range(len(points) - 1):  # rounding has moved each zero a little
        if wanted[i] * wanted[i + 1] < 0:
            wanted[i + np.abs(wanted[i : i + 2]).argmin()] = 0
    kept = wanted == 0
    kept[[0, -1]] = True
    while True:
        masses = np.interp(points, points[kept], _masses(wanted[kept]))
        misses = np.abs(np.log(1 - masses) + np.abs(wanted))
        if misses.max() <= _TOLERANCE:
            return points[kept].tolist(), wanted[kept]
        kept[misses.argmax()] = True
