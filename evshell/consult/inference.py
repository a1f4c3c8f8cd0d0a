"""One consultation in all three modes. Each figure is worked out when first asked for."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from evshell.engine import modes
from evshell.engine.arithmetic.arrays import Floats
from evshell.engine.cases import Cases
from evshell.engine.clash import is_total, total_conflict
from evshell.engine.grounding import ground
from evshell.engine.marginals import marginal
from evshell.engine.options import Options
from evshell.engine.pieces import Piece
from evshell.engine.premises import invalid_masses
from evshell.engine.routes.planner import MOST_WORK, OutOfReach
from evshell.engine.routes.route import Job
from evshell.engine.solver import CHEAP, Solution, Solver
from evshell.errors import Error, LimitError
from evshell.language.model import MODES, Answers, RuleBase
from evshell.language.propositions import Proposition
from evshell.language.variables import Variable

ROUNDING = 1e-14  # what subtraction can leave of a figure that is really 0


class Inference:
    def __init__(self, kb: RuleBase, answers: Answers, options: Options = Options()) -> None:  # noqa: B008
        self.kb, self.answers, self.options = kb, answers, options
        self.errors = dict.fromkeys(MODES, 0.0)
        self.without_certainty: tuple[str, ...] = ()
        self._case = Cases.one(answers)
        self._solver = Solver(options)
        self._conflict: float | None = None
        self._known: dict[str, dict[Proposition, Any]] = defaultdict(dict)

    @property
    def error(self) -> float:
        return max(self.errors.values())

    @cached_property
    def frames_given_a_factor(self) -> set[Variable]:
        from evshell.engine.mycin.trace import trace

        steps = trace(self.kb, self.answers, self.options.threshold).steps
        return {step.frame for step in steps if step.contribution}

    def focal_sets_if_cheap(self, frame: Variable) -> dict[int, float] | None:
        try:
            return None if self.errors["ds"] else self.focal_sets(frame, CHEAP)
        except LimitError:
            return None

    @property
    def exact(self) -> bool:
        return not self.error

    @property
    def plans(self) -> list[str]:
        """Which route each part has taken so far, and why."""
        described = dict.fromkeys(tuple(choice.describe()) for choice in self._solver.choices)
        return [line for lines in described for line in lines]

    @cached_property
    def pieces(self) -> list[Piece]:
        """The evidence in force: the sources that the answers have not silenced."""
        grounding = ground(self.kb, self._case)
        if grounding.invalid:
            raise Error("\n".join(invalid_masses(s, self._case) for s in grounding.invalid))
        return grounding.pieces

    @cached_property
    def total_conflict(self) -> bool:
        return is_total(self.pieces)

    def check(self) -> None:
        """Raise now what any mode would: an invalid mass, or total conflict."""
        if self.total_conflict:
            raise total_conflict(self.kb, self.answers)

    def bounds(self, propositions: Sequence[Proposition]) -> list[tuple[float, float]]:
        """Bel and Pl of each proposition. Asking for many at once costs about as much as one."""

        def compute(missing: list[Proposition]) -> list[tuple[float, float]]:
            found = self._intervals(self._solver, missing)
            return list(zip(_clean(found.belief), _clean(found.plausibility), strict=True))

        return self._recall("ds", propositions, compute)

    def _intervals(self, solver: Solver, propositions: Sequence[Proposition]) -> Solution:
        self.check()
        found = modes.intervals(solver, self.pieces, propositions, 1)
        self.errors["ds"] = max(self.errors["ds"], float(np.max(found.error)))
        if self._conflict is None:
            self._conflict = _clean(1 - found.surviving)[0]
        return found

    @property
    def conflict(self) -> float:
        if self._conflict is None:
            self._intervals(self._solver, [])
        assert self._conflict is not None
        return self._conflict

    @property
    def conflict_if_cheap(self) -> float | None:
        """For the other two modes, which must not wait on a Dempster-Shafer figure."""
        if self.total_conflict:
            return 1.0
        if self._conflict is None:
            try:
                self._intervals(Solver(Options(exact=True), CHEAP), [])
            except OutOfReach:
                return None
        return self._conflict

    def probabilities(self, propositions: Sequence[Proposition]) -> list[float]:
        def compute(missing: list[Proposition]) -> list[float]:
            self.check()
            priors = modes.priors(self.kb)
            if self.kb.priors and is_total([*self.pieces, *priors]):
                raise total_conflict(self.kb, self.answers, priors)
            found = modes.probabilities(self._solver, [*self.pieces, *priors], missing, 1)
            self.errors["bayes"] = max(self.errors["bayes"], float(np.max(found.error)))
            return list(found.plausibility[:, 0].tolist())

        return self._recall("bayes", propositions, compute)

    @property
    def even_odds(self) -> tuple[str, ...]:
        return tuple(frame.name for frame in modes.unweighted(self.kb))

    def certainties(self, propositions: Sequence[Proposition]) -> list[float | None]:
        from evshell.engine.mycin.certainty import certainties

        def compute(missing: list[Proposition]) -> list[float | None]:
            _ = self.pieces  # an invalid mass is an error in every mode
            found = certainties(self.kb, self._case, missing, self.options.threshold)
            self.without_certainty = tuple(dict.fromkeys(self.without_certainty + found.reasons))
            return [None if np.isnan(factor) else factor for factor in found.factors[:, 0].tolist()]

        return self._recall("cf", propositions, compute)

    def focal_sets(self, frame: Variable, most_work: float = MOST_WORK) -> dict[int, float]:
        """The frame's marginal: the mass of each set of its values that has any. Always exact."""
        self.check()
        sets, (masses,) = marginal(self.pieces, frame, 1, Job(1, self.options, most_work))
        # Where frames are tied together, masses are differences.
        least = ROUNDING if any(len(each.frames) > 1 for each in self.pieces) else 0
        found: dict[int, float] = defaultdict(float)
        for mask, mass in zip(sets, masses[:, 0].tolist(), strict=True):
            if mass > least:
                found[mask] += mass
        return dict(found)

    def _recall(
        self,
        mode: str,
        propositions: Sequence[Proposition],
        compute: Callable[[list[Proposition]], list[Any]],
    ) -> list[Any]:
        known = self._known[mode]
        if missing := [p for p in dict.fromkeys(propositions) if p not in known]:
            known.update(zip(missing, compute(missing), strict=True))
        return [known[p] for p in propositions]


def _clean(figures: Floats) -> list[float]:
    snapped = np.where(figures < ROUNDING, 0.0, np.where(figures > 1 - 1e-15, 1.0, figures))
    return list(snapped.ravel().tolist())
