"""One case in all three modes. Each figure is worked out when it is first asked for."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from math import isnan
from typing import Any

from evshell import engine
from evshell.consult.remedies import remedies
from evshell.engine import Budget, Cases, Evidence, Figures, Options
from evshell.errors import Error, LimitError
from evshell.language.model import MODES, Answers, Mode, RuleBase
from evshell.language.propositions import Is, Proposition
from evshell.language.variables import Variable

_BRIEF_WORK = 3e5  # multiplications: a few milliseconds, and enough for hundreds of focal sets
_BRIEF_SIZE = 50_000  # rules times values, past which even finding out the work takes longer


class Inference:
    def __init__(self, kb: RuleBase, answers: Answers, options: Options = Options()) -> None:  # noqa: B008
        self.kb, self.answers, self.options = kb, answers, options
        self.errors = dict.fromkeys(MODES, 0.0)  # the 95% bound of each mode's figures so far
        self.without_certainty: tuple[str, ...] = ()  # why some certainty factors are missing
        self._conflict: float | None = None
        self._solved: list[Figures] = []
        self._known: dict[Mode, dict[Proposition, Any]] = {mode: {} for mode in MODES}
        self._focal_sets: dict[Variable, dict[int, float] | None] = {}

    @property
    def error(self) -> float:
        return max(self.errors.values())

    @property
    def exact(self) -> bool:
        return not self.error

    @property
    def plans(self) -> list[str]:
        """Which route each component has taken so far, and why."""
        described = dict.fromkeys(lines for found in self._solved for lines in found.describe())
        return [line for lines in described for line in lines]

    @cached_property
    def evidence(self) -> Evidence:
        """The rules with the answers put in. An invalid mass is an error in every mode."""
        evidence = engine.ground(self.kb, Cases.one(self.answers))
        if fault := evidence.fault():
            raise Error(fault)
        return evidence

    @cached_property
    def total_conflict(self) -> bool:
        return self.evidence.in_total_conflict()

    def check(self) -> None:
        """Raise now what any mode would: an invalid mass, or total conflict."""
        if self.total_conflict and (clash := self.evidence.clash()):
            raise clash

    def bounds(self, propositions: Sequence[Proposition]) -> list[tuple[float, float]]:
        """Bel and Pl of each proposition. Asking for many at once costs about as much as one."""
        return self._recall("ds", propositions)

    def intervals(self, frame: Variable) -> list[tuple[float, float]]:
        """Of each value of a frame. A network has them all ready after its first figure."""
        if self._posterior is None:
            return self.bounds([Is(frame, 1 << place) for place in range(len(frame.values))])
        intervals, starts = self._posterior
        return intervals[starts[frame] : starts[frame] + len(frame.values)]

    @cached_property
    def network(self) -> "engine.Findings | None":
        """The case, if the knowledge base is a Bayesian network without the help of priors."""
        return self.evidence.findings("ds", self.options)

    @property
    def fitted(self) -> bool:
        """Whether the masses were fitted to cases, with their conflict allowed for."""
        return any(variable.calibrated for variable in self.kb.variables.values())

    @cached_property
    def _posterior(self) -> tuple[list[tuple[float, float]], Mapping[Variable, int]] | None:
        if self.network is None:
            return None
        self.check()
        posterior = self.network.posterior("ds")
        return [(p, p) for p in posterior.chances[:, 0].tolist()], posterior.starts

    def probabilities(self, propositions: Sequence[Proposition]) -> list[float]:
        return [chance for (chance,) in self._recall("bayes", propositions)]

    def certainties(self, propositions: Sequence[Proposition]) -> list[float | None]:
        return [None if isnan(cf) else cf for (cf,) in self._recall("cf", propositions)]

    @property
    def conflict(self) -> float:
        return self._solve("ds", []).conflict.item() if self._conflict is None else self._conflict

    @property
    def conflict_if_cheap(self) -> float | None:
        """For the other two modes, which must not wait on a Dempster-Shafer figure."""
        if self.total_conflict:
            return 1.0
        if self._conflict is None:
            with suppress(LimitError):
                exactly, budget = Options(exact=True), Budget(Budget.QUICK)
                found = engine.solve(self.evidence, [], options=exactly, budget=budget)
                self._conflict = found.conflict.item()
        return self._conflict

    @property
    def even_odds(self) -> tuple[str, ...]:
        """The frames to which Bayes gives a uniform prior."""
        if self.network:
            return ()
        return tuple(frame.name for frame in engine.without_prior(self.kb))

    @cached_property
    def frames_given_a_factor(self) -> set[Variable]:
        """Those to which some rule or answer adds a certainty factor, whatever the sum."""
        steps = engine.trace(self.kb, self.answers, self.options.threshold).steps
        return {step.frame for step in steps if step.contribution}

    def focal_sets(self, frame: Variable, work: float = Budget.FULL) -> dict[int, float]:
        """The frame's marginal: the mass of each set of its values that has any. Always exact."""
        self.check()
        made = [choice for found in self._solved for choice in found.choices]
        return engine.marginal(self.evidence, frame, self.options, Budget(work), made)

    def focal_sets_if_cheap(self, frame: Variable) -> dict[int, float] | None:
        """For a report, which must take hardly longer with them than without."""
        size = 0 if self.network else len(self.evidence.beside_tables) * len(frame.values)
        if frame not in self._focal_sets and size <= _BRIEF_SIZE and not self.errors["ds"]:
            self._focal_sets[frame] = None
            with suppress(LimitError):
                self._focal_sets[frame] = self.focal_sets(frame, _BRIEF_WORK)
        return self._focal_sets.get(frame)

    def bounds_if_cheap(self, p: Proposition) -> tuple[float, float] | None:
        """Exact, and only beside figures that are exact too."""
        if self.errors["ds"]:
            return None
        exactly, budget = Options(exact=True), Budget(Budget.QUICK)
        try:
            found = engine.solve(self.evidence, [p], options=exactly, budget=budget)
        except LimitError:
            return None
        return found.belief.item(), found.plausibility.item()

    def _recall(self, mode: Mode, propositions: Sequence[Proposition]) -> list[Any]:
        """A tuple of figures for each proposition."""
        known = self._known[mode]
        if missing := [p for p in dict.fromkeys(propositions) if p not in known]:
            columns = [rows[:, 0].tolist() for rows in self._solve(mode, missing).of(mode)]
            known.update(zip(missing, zip(*columns, strict=True), strict=True))
        return [known[p] for p in propositions]

    def _solve(self, mode: Mode, propositions: Sequence[Proposition]) -> Figures:
        if mode != "cf":  # certainty factors take no notice of conflict
            self.check()
        if mode == "bayes" and self.kb.priors and (clash := self.evidence.clash("bayes")):
            raise clash
        try:
            found = engine.solve(self.evidence, propositions, (mode,), self.options)
        except engine.OutOfReach as refusal:
            advice = remedies(self.evidence, propositions, mode, self.options)
            refusal.args = ("\n".join([str(refusal), *advice]),)
            raise
        self._solved.append(found)
        self.errors[mode] = max(self.errors[mode], found.bound)
        self.without_certainty = tuple(dict.fromkeys(self.without_certainty + found.reasons))
        if mode == "ds" and self._conflict is None:
            self._conflict = found.conflict.item()
        return found
