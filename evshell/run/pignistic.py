"""Pignistic probabilities for a block: each mass is shared equally among its set's values."""

from collections.abc import Sequence

import numpy as np

from evshell import engine
from evshell.engine import Cases, Figures, Floats, Options, Plans, as_set, ground
from evshell.language.model import RuleBase
from evshell.language.propositions import Proposition
from evshell.language.variables import members


def pignistic(
    kb: RuleBase,
    propositions: Sequence[Proposition],
    cases: Cases,
    figures: Figures,
    options: Options,
    plans: Plans | None = None,
) -> Floats:
    """Propositions by cases. NaN over several frames, and for a case that has no masses."""
    found = np.full((len(propositions), cases.count), np.nan)
    sound = np.flatnonzero(~(figures.invalid | figures.total_conflict))
    if not len(sound):
        return found
    evidence = ground(kb, cases.select(sound))
    sets = {row: values for row, p in enumerate(propositions) if (values := as_set(p))}
    frames = dict.fromkeys(values.variable for values in sets.values())
    shares = {frame: engine.pignistic(evidence, frame, options, plans) for frame in frames}
    for row, values in sets.items():
        found[row, sound] = shares[values.variable][list(members(values.holds))].sum(axis=0)
    return found.clip(0.0, 1.0)
