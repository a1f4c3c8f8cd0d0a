"""Figures that an explanation can do without, and so works out only where that is quick."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from evshell import engine
from evshell.consult.explanations.contributors import ROUNDING, Interval
from evshell.consult.inference import Inference
from evshell.consult.report import each_value
from evshell.engine import Budget, Options, solve
from evshell.errors import LimitError
from evshell.language.propositions import Proposition
from evshell.language.variables import Variable

FEW_VALUES = 8


@dataclass(frozen=True, slots=True)
class Share:
    """The mass on one set of a frame's values."""

    values: tuple[str, ...]
    mass: float


def ranked(frame: Variable, masses: Mapping[int, float], most: int) -> tuple[Share, ...]:
    """The heaviest sets."""
    order = sorted(masses, key=lambda mask: (-masses[mask], mask))
    return tuple(Share(frame.named(mask), float(masses[mask])) for mask in order[:most])


def quick_bounds(inference: Inference, asked: Sequence[Proposition]) -> dict[Proposition, Interval]:
    """Exact Bel and Pl of them all, or of none if that would be slow for a case of this size."""
    if not asked:
        return {}
    budget = Budget(max(Budget.QUICK, Budget.PLANNING * len(inference.evidence.rules)))
    try:
        found = solve(inference.evidence, asked, options=Options(exact=True), budget=budget)
    except LimitError:
        return {}
    intervals = zip(found.belief[:, 0].tolist(), found.plausibility[:, 0].tolist(), strict=True)
    return dict(zip(asked, intervals, strict=True))


def marginal(inference: Inference, frame: Variable) -> dict[int, float] | None:
    """The mass on each set of a frame's values; None if they are too many, or only estimates."""
    if inference.errors["ds"]:
        return None
    rules = () if inference.network else inference.evidence.beside_tables
    tied = any(frame in rule.frames and rule.frames[1:] for rule in rules)
    try:
        if tied and (masses := _from_beliefs(inference, frame)):
            return None if inference.errors["ds"] else masses
        return engine.marginal(
            inference.evidence, frame, inference.options, Budget(4 * Budget.QUICK)
        )
    except LimitError:
        return None


def _from_beliefs(inference: Inference, frame: Variable) -> dict[int, float] | None:
    """The values' own beliefs say it all if there are two values, or if they sum to 1."""
    if len(frame.values) > FEW_VALUES:
        return None
    bounds = inference.bounds(each_value(frame))
    masses = {1 << place: bel for place, (bel, _) in enumerate(bounds) if bel}
    # What the rarer of two values leaves open keeps its digits, however small it is.
    bel, pl = min(bounds, key=lambda bound: bound[1])
    if len(frame.values) == 2 and pl - bel > ROUNDING * pl:
        return masses | {frame.everything: pl - bel}
    return masses if 1 - sum(masses.values()) <= ROUNDING else None
