"""The whole power set of a small frame, with the mass, belief and plausibility of each subset."""

from dataclasses import dataclass

from evshell.consult.explanations.base import Explanation
from evshell.consult.explanations.steps import first_frame
from evshell.consult.inference import Inference
from evshell.errors import Error
from evshell.language.phrasing import short_name
from evshell.language.variables import Variable, members
from evshell.words import shown

MOST_VALUES = 8


@dataclass(frozen=True, slots=True)
class Subset:
    values: tuple[str, ...]
    mass: float
    bel: float
    pl: float


@dataclass(frozen=True, slots=True)
class Subsets(Explanation):
    frame: Variable
    subsets: tuple[Subset, ...]  # the smallest first, from the empty set to the whole frame
    conflict: float


def subsets(inference: Inference, frame: Variable | None = None) -> Subsets:
    """Bel(A) sums the masses of the subsets of A, and Pl(A) those of the sets that meet A."""
    frame = frame or first_frame(inference)
    if len(frame.values) > MOST_VALUES:
        raise Error(
            f"{shown(short_name(frame))} has {len(frame.values):,} values, and every subset is "
            f"listed only for {MOST_VALUES} or fewer; `masses` lists the sets that have any mass"
        )
    masses = inference.focal_sets(frame)
    masks = sorted(range(frame.everything + 1), key=lambda a: (a.bit_count(), list(members(a))))
    rows = (
        Subset(
            frame.named(a),
            float(masses.get(a, 0.0)),
            bel=min(float(sum(m for b, m in masses.items() if not b & ~a)), 1.0),
            pl=min(float(sum(m for b, m in masses.items() if b & a)), 1.0),
        )
        for a in masks
    )
    return Subsets(frame, tuple(rows), inference.conflict, error=inference.errors["ds"])
