"""All three modes on many cases: what tables and maps run."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from evshell.engine import modes
from evshell.engine.arithmetic.arrays import Flags, Floats
from evshell.engine.cases import Cases
from evshell.engine.grounding import Grounding, ground
from evshell.engine.mycin.certainty import certainties
from evshell.engine.options import Options
from evshell.engine.premises import invalid_masses
from evshell.engine.routes.planner import OutOfReach
from evshell.engine.solver import CHEAP, Solver
from evshell.language.model import Mode, RuleBase
from evshell.language.propositions import Proposition

MOST_WEIGHTS = 1 << 22  # held at once for a block
# Threads gain only if each NumPy call outlasts the handing over of the interpreter's lock.
MOST_CASES = 1 << 17


@dataclass(slots=True)
class Figures:
    """Propositions by cases, for the modes asked for. NaN where a case has no such figure."""

    conflict: Floats  # 1 where it is total; NaN where it is out of reach outside the ds mode
    total_conflict: Flags
    invalid: Flags  # some source's masses are not valid: see `BlockSolver.fault`
    error: Floats | float = 0.0  # each case's 95% bound; 0 where it is exact
    belief: Floats | None = None
    plausibility: Floats | None = None
    probability: Floats | None = None  # NaN also where the priors leave no world
    certainty: Floats | None = None


class BlockSolver:
    """Plans once and keeps its plans. Threads may share one; a pickled copy plans again."""

    def __init__(
        self,
        kb: RuleBase,
        propositions: Sequence[Proposition],
        asked: Sequence[Mode] = ("ds",),
        options: Options = Options(),  # noqa: B008
    ) -> None:
        self.kb, self.propositions, self.modes, self.options = kb, propositions, asked, options
        self._solver = Solver(options)
        self._cheap: Solver | None = Solver(Options(exact=True), CHEAP)
        self._priors = modes.priors(kb) if "bayes" in asked else []
        rows = sum(len(source.claims) + 1 for source in kb.sources) + 2 * len(propositions)
        self.best_size = max(64, min(MOST_CASES, MOST_WEIGHTS // max(rows, 1)))  # cases to a call

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return BlockSolver, (self.kb, self.propositions, self.modes, self.options)

    def __call__(self, cases: Cases) -> Figures:
        grounding, count = ground(self.kb, cases), cases.count
        invalid = np.zeros(count, bool)
        for where in grounding.invalid.values():
            invalid |= where
        if "ds" in self.modes:
            found = modes.intervals(self._solver, grounding.pieces, self.propositions, count)
            conflict = np.abs(1 - found.surviving)
            figures = Figures(conflict, found.impossible, invalid, found.error)
            figures.belief, figures.plausibility = found.belief, found.plausibility
        else:
            figures = self._conflict_alone(grounding, invalid)
        if "bayes" in self.modes:
            pieces = [*grounding.pieces, *self._priors]
            found = modes.probabilities(self._solver, pieces, self.propositions, count)
            figures.probability = found.plausibility
            figures.error = np.maximum(figures.error, found.error)
        if "cf" in self.modes:
            threshold = self.options.threshold
            figures.certainty = certainties(self.kb, cases, self.propositions, threshold).factors
        if grounding.invalid:
            figures.conflict[invalid], figures.total_conflict[invalid] = np.nan, False
            for rows in (
                figures.belief,
                figures.plausibility,
                figures.probability,
                figures.certainty,
            ):
                if rows is not None:
                    rows[:, invalid] = np.nan
        return figures

    def _conflict_alone(self, grounding: Grounding, invalid: Flags) -> Figures:
        count = len(invalid)
        if (cheap := self._cheap) is not None:
            try:
                found = cheap.solve(grounding.pieces, [], count)
            except OutOfReach:
                self._cheap = None
            else:
                return Figures(np.maximum(1 - found.surviving, 0.0), found.impossible, invalid)
        return Figures(np.full(count, np.nan), np.zeros(count, bool), invalid)

    def fault(self, cases: Cases, row: int) -> str:
        """What is wrong with the masses in a case that is `invalid`."""
        case = cases.select(slice(row, row + 1))
        return "; ".join(invalid_masses(source, case) for source in ground(self.kb, case).invalid)
