"""Derivatives of figures with respect to the weights of the rules' outcomes.

Before normalising, every figure f is linear in each rule's weights w. So one backward pass gives
it exactly under any change to one rule, whatever the route:

    f(w') = f(w) + Σ (w'ᵢ - wᵢ) ∂f/∂wᵢ

Darwiche (2003), A differential approach to inference in Bayesian networks.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from evshell.engine import limits
from evshell.engine.arithmetic.arrays import Array, Flags, Floats, Index, concatenate, scatter
from evshell.engine.arithmetic.tape import Tape
from evshell.engine.arithmetic.wide import like, ratios
from evshell.engine.budget import OutOfReach
from evshell.engine.evaluation import chunks, clear_rounding, without_underflow
from evshell.engine.evidence import Evidence
from evshell.engine.figures import Figures
from evshell.engine.operations.reweighing import Edits, Reweighing, sampled
from evshell.engine.options import Options
from evshell.engine.planner import EXACT, Gated, choose, components, out_of_reach
from evshell.engine.routes.route import Job, Plan, Unsuited
from evshell.engine.routes.survivors.plan import Survivors
from evshell.engine.rules import Component, GroundRule, even_odds
from evshell.engine.simplifying.coarsening import coarsened
from evshell.engine.targets import queried_sets, target
from evshell.language.model import Mode
from evshell.language.propositions import Is, Proposition
from evshell.language.variables import Variable

LEAST_SHARE = 1e-12  # of a truth that certain rules exclude, which no weights can mend


@dataclass(frozen=True, slots=True)
class Gradient:
    """How surprising the true values of a frame are, as a function of the weights."""

    weights: Floats  # outcomes by cases, as the rules state them
    rows: dict[str, range]  # of the weights, by rule; ignorance, if it has any, comes last
    cases_at_once: int
    _plan: Plan
    _value_rows: Index  # where the plan gives each value's Pl

    def __call__(self, weights: Floats, truths: Index) -> tuple[float, Floats]:
        """The sum of -log(Pl(truth) / Σ Pl) over the cases, and its derivative in each weight."""
        return without_underflow(partial(self._surprise, self._value_rows[truths]), weights)

    def _surprise(self, true_rows: Index, weights: Array) -> tuple[float, Floats]:
        tape = Tape()
        traced = tape.record(weights)
        result = self._plan.evaluate(traced)
        cases, surviving = np.arange(len(true_rows)), result.value[0]
        share = ratios(result.value, surviving)[true_rows, cases]
        possible = share > 0  # and not NaN, as in total conflict
        share = np.where(possible, share, 0) + LEAST_SHARE
        seed = np.zeros(result.shape)
        seed[0] = possible * (1 - LEAST_SHARE / share)
        seed[true_rows, cases] = possible / -share
        (gradients,) = tape.gradients(result, seed, [traced])
        return -float(np.log(share).sum()), np.nan_to_num(ratios(gradients, surviving))


def gradient(evidence: Evidence, frame: Variable, mode: Mode = "ds") -> Gradient:
    # Even odds make each Pl a share of their sum, and the plan far cheaper.
    rules = [*evidence.rules_in(mode), even_odds(frame)]
    values = tuple(1 << i for i in range(len(frame.values)))
    component, rows = coarsened(
        next(each for each in components(rules, {frame: values}) if each.queried)
    )
    cases = evidence.cases.count
    plan = _differentiable(component, Job(cases, Options(), limits.FITTING_WORK))
    return Gradient(
        component.weights(cases),
        {rule.name: range(start, start + len(rule.outcomes)) for rule, start in component.placed()},
        max(limits.FEWEST_TAPED, limits.LARGEST_BLOCK // max(plan.work, plan.width)),
        plan,
        np.array([1 + plausibility for _, plausibility in rows.values()]),
    )


def _differentiable(component: Component, job: Job) -> Plan:
    declined: dict[str, str] = {}
    choice = choose(component, replace(job, differentiate=True), EXACT, declined)
    if not choice:
        raise out_of_reach(component, declined)
    return choice.plan


def changed(
    rules: Sequence[GroundRule],
    propositions: Sequence[Proposition],
    changes: Sequence[Reweighing],
    options: Options,
    estimate: bool,
) -> Figures:
    """A column of figures for each change. Where rounding would spoil it, the conflict is NaN."""
    targets = [target(p) for p in propositions]
    found = Figures.blank(len(changes), len(targets))
    surviving, job = np.ones(len(changes)), Job(1, options, limits.FULL_WORK)
    # A tape serves one queried frame. The first also counts the components that are not queried.
    for turn, frame in enumerate(dict.fromkeys(each.frame for each in targets) or [None]):
        own = {i: each for i, each in enumerate(targets) if each.frame is frame}
        indicators = next((each.rules for each in own.values()), ())
        queried = queried_sets(list(own.values()))
        for component in components([*rules, *indicators], queried, None if estimate else job):
            if turn and not component.queried:
                continue
            component, rows = coarsened(component)
            wanted = [0]
            for each in own.values() if component.queried else ():
                wanted.append(1 + rows[Is(each.frame, each.believed)][0])
                wanted.append(1 + rows[Is(each.frame, each.plausible)][1])
            edits = Edits.of(changes, component)
            left, figures, error = _edited(component, edits, wanted, options, estimate)
            if not isinstance(component, Gated):
                clear_rounding(figures[0::2], limits.ROUNDING * figures[1::2])
            if component.queried:
                found.belief[list(own)] = figures[0::2]
                found.plausibility[list(own)] = figures[1::2]
            if not turn:
                surviving *= left
            if np.any(error):
                found.errors["ds"] = np.maximum(found.error, np.full(len(changes), error))
    found.conflict = 1 - np.maximum(surviving, 0)
    found.plausibility = np.clip(found.plausibility, 0, 1)
    found.belief = np.minimum(found.belief, found.plausibility)
    clear_rounding(found.conflict, limits.ULP * sum(len(rule.outcomes) for rule in rules))
    return found


def _edited(
    component: Component, edits: Edits, wanted: list[int], options: Options, estimate: bool
) -> tuple[Floats, Floats, Floats | float]:
    """The surviving mass under each change; the other wanted rows, normalised; and their error."""
    try:
        plan = _differentiable(component, Job(1, options, limits.VARYING_WORK, varying=True))
    except OutOfReach:
        if not estimate:
            raise
        rows, error = sampled(component, edits, options)
        return rows[0], ratios(rows[wanted[1:]], rows[0]), error
    weights = component.weights(1)
    if isinstance(plan, Survivors):
        variants = np.tile(weights, edits.count)
        variants[edits.rows, edits.changes] = edits.weights
        try:
            surviving, figures, bounds = plan.varied(weights, variants, np.array(wanted))
        except Unsuited as reason:
            raise out_of_reach(component, {"focal": str(reason)}) from None
        return surviving, figures, bounds.max(initial=0)
    steps = edits.weights[:, None] - weights[edits.rows]
    extrapolated = partial(_extrapolated, plan, edits, steps, wanted)
    surviving, figures, shrunk = without_underflow(extrapolated, weights)
    if isinstance(component, Gated) and shrunk.any():
        # A rare event's figure is not left to a difference of larger ones: the plan is run again.
        columns = np.repeat(weights, np.count_nonzero(shrunk), axis=1)
        own = shrunk[edits.changes]
        columns[edits.rows[own], (np.cumsum(shrunk) - 1)[edits.changes[own]]] = edits.weights[own]
        runs = [without_underflow(plan.evaluate, chunk) for chunk in chunks(columns, plan.width)]
        figures[:, shrunk] = np.hstack(
            [ratios(rows[np.array(wanted[1:])], rows[0]) for rows in runs]
        )
    return surviving, figures, 0.0


def _extrapolated(
    plan: Plan, edits: Edits, steps: Floats, wanted: list[int], weights: Array
) -> tuple[Floats, Floats, Flags]:
    """The surviving mass and the figures; and the changes that leave little of some figure."""
    distinct, same_as = np.unique(wanted, return_inverse=True)
    # A column for each figure saves Python's time, which is most of it on small tables.
    width = min(limits.LARGEST_TABLE // max(plan.work, plan.width, 1), len(distinct))
    if width < limits.FEWEST_COLUMNS:
        width = 1
    tape = Tape()
    traced = tape.record(weights * np.ones(width))
    result = plan.evaluate(traced)
    now = result.value[:, :1]
    columns = []
    for start in range(0, len(distinct), width):
        own = distinct[start : start + width]
        seed = np.zeros(result.shape)
        seed[own, np.arange(len(own))] = 1
        (gradients,) = tape.gradients(result, seed, [traced])
        moves = scatter(gradients[edits.rows] * steps, edits.changes, edits.count).transpose((1, 0))
        columns.append(moves[: len(own)] + now[own])
    found = concatenate(columns)[same_as]
    total = found[0]
    figures = ratios(found[1:], total)
    # A figure that a change takes to 0 is left with the rounding of what it was.
    before = ratios(now[wanted[1:]], total)
    clear_rounding(figures, limits.ROUNDING * before)
    surviving = ratios(total, like(total, np.ones(1)))
    surviving[~(ratios(total, now[0]) > limits.LEAST_SURVIVING)] = np.nan
    return surviving, figures, np.asarray((figures < limits.LEAST_FIGURE * before).any(0))
