"""The extra inferences that an explanation or a question can do without, and what they may cost.

Effort is counted in multiplications, never in seconds, so that every machine says the same.
"""

from collections.abc import Sequence
from math import inf

import numpy as np

from evshell.consult.explanations.contributors import Interval
from evshell.consult.inference import Inference
from evshell.engine import modes
from evshell.engine.arithmetic.arrays import Floats
from evshell.engine.cases import Cases
from evshell.engine.grounding import ground
from evshell.engine.mycin.certainty import certainties
from evshell.engine.options import Options
from evshell.engine.pieces import Part
from evshell.engine.routes.planner import Choice
from evshell.engine.solver import Solver
from evshell.errors import LimitError
from evshell.language.model import Mode, RuleBase
from evshell.language.propositions import Proposition

QUICK = 2e7  # for one case: a twentieth of a second
PLANNING = 1e5  # for each piece of a case that is planned alone


class Rationed(Solver):
    """Gives exact figures, or raises LimitError once they would cost more than `ration` in all.

    No one case may cost more than `each`.
    """

    def __init__(self, options: Options, ration: float = inf, each: float = QUICK) -> None:
        super().__init__(Options(exact=True, threshold=options.threshold), each)
        self.ration, self.spent = ration, 0.0

    def _plan(self, part: Part, cases: int) -> Choice | None:
        alone = PLANNING * len(part.pieces)
        self._spend(alone * (cases == 1))
        choice = super()._plan(part, cases)
        if choice:
            self._spend(choice.plan.work * cases)
        else:  # each case will be planned alone, and pay then
            self._spend(0, ahead=alone * cases)
        return choice

    def _spend(self, work: float, ahead: float = 0) -> None:
        self.spent += work
        if self.spent + ahead > self.ration:
            raise LimitError("this would take too long")


def quick_bounds(inference: Inference, asked: Sequence[Proposition]) -> dict[Proposition, Interval]:
    """Exact Bel and Pl of them all, or of none if that would be slow for a case of this size."""
    if not asked:
        return {}
    solver = Rationed(inference.options, each=max(QUICK, PLANNING * len(inference.pieces)))
    try:
        found = modes.intervals(solver, inference.pieces, asked, 1)
    except LimitError:
        return {}
    rows = (figures[:, 0].round(14).tolist() for figures in (found.belief, found.plausibility))
    return {p: (bel, pl) for p, bel, pl in zip(asked, *rows, strict=True)}


def block_figures(
    solver: Solver, kb: RuleBase, cases: Cases, mode: Mode, asked: Sequence[Proposition]
) -> tuple[Floats, Floats, float]:
    """Bel and Pl, or another mode's figure twice, as propositions by cases; and the error bound.

    A case in total conflict has NaN.
    """
    if mode == "cf":
        factors = certainties(kb, cases, asked, solver.options.threshold).factors
        return factors, factors, 0.0
    pieces = ground(kb, cases).pieces
    if mode == "bayes":
        found = modes.probabilities(solver, [*pieces, *modes.priors(kb)], asked, cases.count)
    else:
        found = modes.intervals(solver, pieces, asked, cases.count)
    return found.belief, found.plausibility, float(np.max(found.error))
