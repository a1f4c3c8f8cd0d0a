"""The combined masses on one frame's sets of values. Always exact."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import cast

import numpy as np

from evshell.engine import limits
from evshell.engine.arithmetic.arrays import Array, Floats
from evshell.engine.arithmetic.wide import ratios
from evshell.engine.budget import Budget, OutOfReach
from evshell.engine.evaluation import chunks, clear_rounding, distinct_cases, without_underflow
from evshell.engine.evidence import Evidence
from evshell.engine.operations.solving import solve
from evshell.engine.options import Options
from evshell.engine.planner import LISTING, Planner, Plans, components
from evshell.engine.routes.lattice.plan import Lattice
from evshell.engine.routes.route import Choice, Job, Marginal
from evshell.engine.rules import Component, GroundRule
from evshell.engine.simplifying.coarsening import coarsen
from evshell.engine.truth_tables import membership
from evshell.language.propositions import Is
from evshell.language.variables import Variable


def marginal(
    evidence: Evidence,
    frame: Variable,
    options: Options = Options(),  # noqa: B008
    budget: Budget | None = None,
    made: Sequence[object] = (),
) -> dict[int, float]:
    """For one case, the mass of each set of the frame's values that has any.

    Plans that were `made` for its figures may serve again.
    """
    if (chances := _on_network(evidence, frame, options, budget)) is not None:
        return {1 << value: p for value, p in enumerate(chances[:, 0].tolist()) if p > 0}
    planner = Planner(options, budget or Budget())
    component = _component(_rules(evidence, frame, planner), frame, planner)
    sets, (masses,) = _masses(component, 1, planner, made)
    found: dict[int, float] = defaultdict(float)
    for mask, mass in zip(sets, masses[:, 0].tolist(), strict=True):
        if mass > 0:
            found[mask] += mass
    return dict(found)


def pignistic(
    evidence: Evidence,
    frame: Variable,
    options: Options = Options(),  # noqa: B008
    plans: Plans | None = None,
) -> Floats:
    """Values by cases: BetP(x) = Σ {m(A) / |A| : x ∈ A}. Smets and Kennes (1994)."""

    def shared_out(component: Component, cases: int, planner: Planner) -> Floats:
        sets, masses = _masses(component, cases, planner)
        held = membership(sets, len(frame.values)).T
        sharing = held / held.sum(axis=0)
        return np.hstack([sharing @ chunk for chunk in masses])

    if (chances := _on_network(evidence, frame, options)) is not None:
        return chances
    planner = Planner(options, Budget(), plans)
    component = _component(_rules(evidence, frame, planner), frame, planner)
    cases = evidence.cases.count
    try:
        return shared_out(component, cases, planner)
    except OutOfReach:
        if cases == 1:
            raise
    found = np.empty((len(frame.values), cases))
    alone = Planner(options, Budget())
    for firing, places in distinct_cases(component, cases, alone):
        found[:, places] = shared_out(_component(firing, frame, alone), 1, alone)
    return found


def _on_network(
    evidence: Evidence, frame: Variable, options: Options, budget: Budget | None = None
) -> Floats | None:
    """Values by cases, for a frame of a network: all its mass is on single values."""
    if findings := evidence.findings("ds", options):
        return findings.posterior("ds", [frame]).of(frame)
    if not evidence.core or frame not in evidence.core.network.frames:
        return None
    values = [Is(frame, 1 << place) for place in range(len(frame.values))]
    return solve(evidence, values, ("ds",), replace(options, exact=True), budget).plausibility


def _rules(evidence: Evidence, frame: Variable, planner: Planner) -> Sequence[GroundRule]:
    """A frame that extends a network needs no row of its tables."""
    border = evidence.border([Is(frame, 1)], "ds", planner)
    return border.rules if border and not border.total_conflict.any() else evidence.rules


def _component(rules: Sequence[GroundRule], frame: Variable, planner: Planner) -> Component:
    job = Job(1, planner.options, planner.budget.each, listing=True)
    return next(each for each in components(rules, {frame: ()}, job) if each.queried)


def _serving(made: Sequence[object], component: Component) -> Choice | None:
    """A plan for the same chains. Another route would seldom be cheaper, and planning is slow."""
    for choice in (each for each in made if isinstance(each, Choice)):
        plan, planned = choice.plan, choice.component
        if isinstance(plan, Lattice) and plan.lists and len(planned.frames) > 1:
            alike = planned.queried.keys() == component.queried.keys()
            if alike and planned.rules == component.rules:
                return choice
    return None


def _masses(
    component: Component, cases: int, planner: Planner, made: Sequence[object] = ()
) -> tuple[list[int], Iterator[Floats]]:
    """The focal sets, of which some may repeat; and sets by cases, some cases at a time."""
    (frame,) = component.queried
    rules, coarser = coarsen(component)
    to = coarser.get(frame)
    coarse = Component(rules, {to.frame if to else frame: ()}) if coarser else component
    options = planner.options
    if options.route not in LISTING:
        options = replace(options, route=None)
    job = replace(planner.job(coarse, cases), options=options, listing=True)
    declined: dict[str, str] = {}
    choice = _serving(made, coarse) or planner.choose(coarse, job, LISTING, declined)
    if not choice or choice.plan.work > job.most_work:
        reasons = "".join(f"\n  {route}: {reason}" for route, reason in declined.items())
        raise OutOfReach(f"The focal sets of {frame.name} cannot be listed.{reasons}")
    plan = cast(Marginal, choice.plan)

    def normalised(weights: Array) -> Floats:
        unnormalised = plan.masses(weights)
        masses = ratios(unnormalised, unnormalised.sum(0))
        if plan.subtracts:
            clear_rounding(masses, limits.ROUNDING)
        return masses

    sets = [to.refine(mask) if to else mask for mask in plan.focal_sets()]
    weights = chunks(coarse.weights(cases), plan.width)
    return sets, (without_underflow(normalised, chunk) for chunk in weights)
