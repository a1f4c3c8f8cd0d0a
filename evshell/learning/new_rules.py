"""A rule file from nothing but labelled cases."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from evshell.engine import Cases
from evshell.errors import LimitError
from evshell.language.variables import Variable
from evshell.learning.conditions import Among, Condition, conditions_on
from evshell.learning.intervals import shortfall, shortlist_share
from evshell.learning.rules import RuleWriter
from evshell.learning.weights import Design, Fit, Truths, base_rates, fit, sample

MOST_WEIGHTS = 2_000_000  # conditions times hypotheses
MOST_CELLS = 25_000_000  # cases times conditions or hypotheses; past it, a sample is fitted
MOST_CONDITIONS = 20_000


@dataclass(frozen=True, slots=True)
class NewRules:
    base: list[str]  # the rule of the base rates
    by_input: dict[Variable, list[str]]  # for those that earned any
    shortlist: float | None
    remarks: list[str]


def learn_rules(
    frame: Variable,
    inputs: Sequence[Variable],
    cases: Cases,
    truths: Truths,
    codes: Collection[str],
    coverage: float | None,
    progress: Callable[[float], None],
) -> NewRules:
    """`codes` names the inputs whose numbers have no order."""
    conditions = [c for v in inputs for c in conditions_on(v, cases, v.name not in codes)]
    size = len(frame.values)
    if len(conditions) * size > MOST_WEIGHTS or len(conditions) > MOST_CONDITIONS:
        raise LimitError(
            f"{size:,} hypotheses and {len(conditions):,} conditions pass the limits of "
            f"{MOST_CONDITIONS:,} conditions and {MOST_WEIGHTS:,} hypotheses times conditions"
        )
    rows = sample(truths, MOST_CELLS // max(len(conditions), size))
    design = _design(conditions, inputs, cases.select(rows), truths[rows], size)
    found = fit(design, progress)

    writer, by_input = RuleWriter(frame, cases, truths), {}
    for place, variable in enumerate(inputs):
        own = np.flatnonzero(design.inputs == place)
        if rules := writer.rules([conditions[i] for i in own], found.weights[:, own]):
            by_input[variable] = rules
    remarks = _cautions(found) if by_input else []
    if len(rows) < cases.count:
        remarks.append(f"The masses were fitted on a sample of {len(rows):,} of the cases.")
    share = None
    if coverage is not None:
        share = max(
            shortlist_share(own, coverage) for own in (found.unseen, found.unseen_with_gaps)
        )
    if share == 1:
        remarks.append("These cases are too few for that coverage, so every value is shortlisted.")
    return NewRules(writer.base_rule(base_rates(truths, size)), by_input, share, remarks)


def _design(
    conditions: list[Condition], inputs: Sequence[Variable], cases: Cases, truths: Truths, size: int
) -> Design:
    degrees = np.empty((len(conditions), cases.count), np.float32)
    for row, condition in zip(degrees, conditions, strict=True):
        row[:] = condition.degrees(cases)
    places = {variable: place for place, variable in enumerate(inputs)}
    read = np.array([places[condition.variable] for condition in conditions], np.intp)
    prices = np.array([condition.price(cases) for condition in conditions])
    return Design(degrees, truths, read, np.fmax(prices, 0.01), size, _implied(conditions))


def _implied(conditions: list[Condition]) -> NDArray[np.intp]:
    """Pairs of a single value and a condition that it makes true, in order."""
    sets = {i: c for i, c in enumerate(conditions) if isinstance(c, Among)}
    scales: dict[Variable, list[int]] = {}
    for i, condition in sets.items():
        if not condition.by_value:
            scales.setdefault(condition.variable, []).append(i)
    pairs = [
        (i, j)
        for i, value in sets.items()
        if value.by_value
        for j in (i, *scales.get(value.variable, ()))
        if value.mask & sets[j].mask
    ]
    return np.array(pairs, np.intp).reshape(-1, 2)


def _cautions(found: Fit) -> list[str]:
    """Where the folds that chose the penalty show the rules to be less good than they look."""
    remarks, unseen = [], found.unseen
    right = np.count_nonzero(unseen.chances.argmax(axis=0) == unseen.truths)
    if right <= np.bincount(unseen.truths).max():
        remarks.append(
            "On unseen cases these rules did not beat the baseline of always naming the commonest "
            "label, though their probabilities were better."
        )
    for cases, which in ((unseen, "cases"), (found.unseen_with_gaps, "cases with answers hidden")):
        if short := shortfall(cases):
            remarks.append(
                f"Bel overstates on unseen {which}: of those at {short[0]} or more, "
                f"{short[1]:.0%} were right."
            )
    return remarks
