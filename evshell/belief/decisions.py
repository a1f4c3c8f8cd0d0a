"""Choosing among hypotheses or acts, each known by a lower, an upper and a pignistic worth."""

from collections.abc import Hashable, Mapping, Sequence

from evshell.belief.focal import Focal, as_floats
from evshell.belief.frame import members
from evshell.belief.tolerance import TOLERANCE
from evshell.errors import Error

# For each criterion: which worth of a choice must reach the highest of which worth.
CRITERIA = {"bel": (0, 0), "pl": (1, 1), "pignistic": (2, 2), "dominance": (1, 0)}


def expectations(focal: Focal, utilities: Sequence[float]) -> tuple[float, float, float]:
    """Lower, upper and pignistic: each mass earns the least, most or mean utility of its set."""
    lower = upper = mean = 0.0
    for mask, mass in as_floats(focal).items():
        possible = [utilities[place] for place in members(mask)]
        lower += mass * min(possible)
        upper += mass * max(possible)
        mean += mass * sum(possible) / len(possible)
    return lower, upper, mean


def chosen(worths: Mapping[Hashable, Sequence[float]], criterion: str) -> tuple[Hashable, ...]:
    if not isinstance(criterion, str) or criterion not in CRITERIA:
        raise Error(f"no criterion is called {criterion!r}; choose from {', '.join(CRITERIA)}")
    if not worths:
        raise Error("there are no acts to choose from")
    own, rival = CRITERIA[criterion]
    best = max(worth[rival] for worth in worths.values())
    # Ties are relative, so that the unit of utility does not matter.
    slack = TOLERANCE * max(abs(worth[own]) for worth in worths.values())
    return tuple(name for name, worth in worths.items() if worth[own] >= best - slack)
