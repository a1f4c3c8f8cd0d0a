"""Estimates for many changes to one rule each, from the draws of the case as it stands.

A draw in which the rule has outcome o counts w'(o) / w(o) times under the weights w'. So the draws
are counted once for each outcome, and every change is a sum of those counts. Only a change that
needs an outcome which is seldom or never drawn gets draws of its own.
"""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from math import inf, sqrt

import numpy as np

from evshell.engine import limits
from evshell.engine.arithmetic.arrays import Floats, Index
from evshell.engine.options import Options
from evshell.engine.planner import out_of_reach
from evshell.engine.routes.route import Job, Unsuited
from evshell.engine.routes.sampling.plan import HALF_WIDTH, Sample, Sampling
from evshell.engine.rules import Component
from evshell.language.propositions import TRUE, Is, conjuncts
from evshell.language.variables import Variable

Reweighing = (
    tuple[str, Sequence[float]] | None
)  # a rule's name and its new weights; None is no change
_Factors = dict[tuple[int, ...], float]  # what a draw counts, if all these outcomes happen in it


@dataclass(frozen=True, slots=True)
class Edits:
    """Some changes to a component, with an entry for each weight that one of them sets."""

    count: int
    changes: Index
    rows: Index
    weights: Floats

    @classmethod
    def of(cls, changes: Sequence[Reweighing], component: Component) -> "Edits":
        starts = {rule.name: start for rule, start in component.placed()}
        entries = [
            (i, row, weight)
            for i, change in enumerate(changes)
            if change and change[0] in starts
            for row, weight in enumerate(change[1], starts[change[0]])
        ]
        owners, rows, weights = np.reshape(entries, (-1, 3)).T
        return cls(len(changes), owners.astype(np.intp), rows.astype(np.intp), weights)


def sampled(component: Component, edits: Edits, options: Options) -> tuple[Floats, Floats]:
    """A plan's rows for each change, and the 95% bound of each one's move away from the case."""
    weights = component.weights(1)[:, 0]
    changes: dict[int, dict[int, float]] = defaultdict(dict)
    entries = edits.changes.tolist(), edits.rows.tolist(), edits.weights.tolist()
    for i, row, weight in zip(*entries, strict=True):
        changes[i][row] = weight
    silenced = _silenced(component)
    factors = {i: _factors(change, weights, silenced) for i, change in changes.items()}
    conditions = list({rows: None for own in factors.values() for rows in own})
    try:
        plan = Sampling(component, Job(1, options, limits.FULL_WORK))
        sample = plan.sample(weights, conditions)
        if sample.draws < limits.FEWEST_DRAWS / 2:
            raise Unsuited("the conflict is too high")
    except Unsuited as reason:
        raise out_of_reach(component, {"sampling": str(reason)}) from None

    found, errors = np.tile(sample.rows[:, None], edits.count), np.zeros(edits.count)
    shares = dict(zip(conditions, sample.shares[1:], strict=True))
    for i, own in factors.items():
        found[:, i], errors[i] = _reweighed(sample, [shares[rows] for rows in own], [*own.values()])
    afresh = np.flatnonzero(errors > limits.ROUGHEST_VARIANT).tolist()
    quiet = Sampling(component, Job(1, replace(options, progress=None), limits.FULL_WORK))
    for done, i in enumerate(afresh):
        changed = weights.copy()
        changed[list(changes[i])] = list(changes[i].values())
        with suppress(Unsuited):
            drawn = quiet.sample(changed, effort=min(1, limits.AFRESH_EFFORT / len(afresh)))
            if (error := float(np.hypot(drawn.bound, sample.bound))) < errors[i]:
                found[:, i], errors[i] = drawn.rows, error
        options.report("sampling variants", done / len(afresh))
    unknown = errors >= 1
    found[:, unknown], errors[unknown] = np.nan, 0
    return found, errors


def _silenced(component: Component) -> dict[int, tuple[int, ...]]:
    """A switch that is off is as if each rule that needs it had said nothing.

    Gives the rows of those outcomes, by the row of the switch's own ignorance.
    """
    others: dict[Variable, list[int | None]] = defaultdict(list)
    switches = {}
    for rule, start in component.placed():
        last = start + len(rule.outcomes) - 1
        if rule.premise is TRUE and len(rule.frames) == 1:
            (frame,) = rule.frames
            if rule.outcomes == (Is(frame, 1), TRUE) and frame not in switches:
                switches[frame] = last
                continue
        needs = conjuncts(rule.premise)
        for frame in rule.frames:
            others[frame].append(last if Is(frame, 1) in needs and not rule.certain else None)
    return {
        row: tuple(filter(None, others[frame]))
        for frame, row in switches.items()
        if frame.span is None and frame not in component.queried and None not in others[frame]
    }


def _factors(
    change: dict[int, float], weights: Floats, silenced: dict[int, tuple[int, ...]]
) -> _Factors:
    """Empty if the draws can say nothing of this change."""
    if all(weights[row] or not weight for row, weight in change.items()):
        return {(row,): weight / weights[row] for row, weight in change.items() if weight}
    last = max(change)
    if change[last] == 1 and last in silenced and (chance := weights[[*silenced[last]]].prod()):
        return {silenced[last]: 1 / chance}
    return {}


def _reweighed(
    sample: Sample, shares: Sequence[Floats], factors: Sequence[float]
) -> tuple[Floats | float, float]:
    """The rows, and the bound of their move, from the shares of conditions that never overlap."""
    if not factors or not (rows := np.dot(factors, shares))[0]:
        return np.nan, inf
    met = np.array([own[0] for own in shares])
    likely, others = met + limits.UNSEEN_DRAWS / sample.draws, max(1 - met.sum(), 0)
    variance = likely @ (np.array(factors) / rows[0] - 1) ** 2 + others
    if len(rows) == 1:  # only the conflict is asked for
        variance = (likely @ (np.array(factors) - 1) ** 2 + others) * (2 * sample.surviving) ** 2
    return rows * sample.surviving, HALF_WIDTH * sqrt(variance / sample.draws)
