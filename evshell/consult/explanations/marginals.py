"""A frame's combined evidence as a ranked list of sets, where that is quick to get."""

from collections.abc import Mapping
from dataclasses import dataclass

from evshell.consult.explanations.budgets import QUICK
from evshell.consult.explanations.contributors import ROUNDING
from evshell.consult.inference import Inference
from evshell.consult.report import each_value
from evshell.engine.solver import parts_of
from evshell.errors import LimitError
from evshell.language.propositions import Is, conditions
from evshell.language.variables import Variable

MOST_SETS, FEW_VALUES = 3000, 8


@dataclass(frozen=True, slots=True)
class Share:
    """The mass on one set of a frame's values."""

    values: tuple[str, ...]
    mass: float


def ranked(frame: Variable, masses: Mapping[int, float], most: int) -> tuple[Share, ...]:
    """The heaviest sets."""
    order = sorted(masses, key=lambda mask: (-masses[mask], mask))
    return tuple(Share(frame.named(mask), float(masses[mask])) for mask in order[:most])


def marginal(inference: Inference, frame: Variable) -> dict[int, float] | None:
    """None if there are too many sets to list, or only estimates."""
    if not inference.exact or _too_many(inference, frame):
        return None
    part = next(part for part in parts_of(inference.pieces, {frame: ()}) if part.asks)
    try:
        if len(part.frames) > 1:
            if masses := _from_beliefs(inference, frame):
                return masses if inference.exact else None
            return inference.focal_sets(frame, 4 * QUICK)
        return inference.focal_sets(frame)
    except LimitError:
        return None


def _from_beliefs(inference: Inference, frame: Variable) -> dict[int, float] | None:
    """The values' own beliefs say it all if there are two values, or if they sum to 1."""
    if len(frame.values) > FEW_VALUES:
        return None
    masses = {1 << i: bel for i, (bel, _) in enumerate(inference.bounds(each_value(frame))) if bel}
    rest = 1 - sum(masses.values())
    if rest <= ROUNDING:
        return masses
    return masses | {frame.everything: rest} if len(frame.values) == 2 else None


def _too_many(inference: Inference, frame: Variable) -> bool:
    """The engine would try for seconds before it refused, which no explanation is worth."""
    if 1 << len(frame.values) <= MOST_SETS:
        return False
    named = {
        condition.holds: None
        for each in inference.pieces
        if frame in each.frames
        for outcome in each.outcomes
        for condition in conditions(outcome)
        if isinstance(condition, Is) and condition.variable is frame
    }
    sets = {frame.everything}
    for mask in named:
        if mask not in sets:
            sets |= {mask & other for other in sets}
        if len(sets) > MOST_SETS:
            return True
    return False
