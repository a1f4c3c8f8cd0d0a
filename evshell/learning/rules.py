"""Rules from nothing but labelled cases."""

import re
from collections.abc import Sequence
from itertools import count

import numpy as np
from scipy import sparse

from evshell.engine import Cases, Flags, Floats, can_fire
from evshell.errors import LimitError
from evshell.importers import drafting
from evshell.language.propositions import Is
from evshell.language.variables import Variable
from evshell.language.writing import quote_text
from evshell.learning.conditions import Condition, Truths, conditions_on, one_of
from evshell.learning.weights import fit_weights, supports

MOST_WEIGHTS = 2_000_000  # conditions times hypotheses
MOST_SCORES = 50_000_000  # cases times hypotheses


def learn_rules(
    frame: Variable, inputs: Sequence[Variable], cases: Cases, truths: Truths
) -> dict[Variable, list[str]]:
    """The text of the rules on each input that has any."""
    conditions = [c for variable in inputs for c in conditions_on(variable, cases, truths)]
    size = len(frame.values)
    if len(conditions) * size > MOST_WEIGHTS or cases.count * size > MOST_SCORES:
        raise LimitError(
            f"{size:,} hypotheses, {len(conditions):,} conditions and {cases.count:,} cases pass "
            f"the limits of {MOST_WEIGHTS:,} hypotheses times conditions and {MOST_SCORES:,} "
            "hypotheses times cases"
        )
    if not conditions:
        return {}
    places = {variable: place for place, variable in enumerate(inputs)}
    read = np.array([places[condition.variable] for condition in conditions])
    weights = fit_weights(_design_matrix(conditions, cases), read, truths, size)
    rules: dict[Variable, list[str]] = {}
    names: set[str] = set()
    for condition, support in _joined(conditions, weights):
        claims = [
            (drafting.among(frame.name, [frame.values[i] for i in held]), mass)
            for held, mass in drafting.nested(support)
        ]
        seen = truths[_degrees(condition, cases) > 0]
        because = quote_text(_reason(np.array(support) > 0, seen, truths))
        rule = drafting.rule(_name(condition, names), condition.text, claims, f"because {because}")
        rules.setdefault(condition.variable, []).append(rule)
    return rules


def _reason(named: Flags, seen: Truths, truths: Truths) -> str:
    return (
        f"Borne out in {named[seen].sum():,} of {len(seen):,} such cases, "
        f"against {named[truths].mean():.0%} of all."
    )


def _degrees(condition: Condition, cases: Cases) -> Floats:
    """How far it holds in each case: a doubtful answer counts for less."""
    column = cases.choices.get(condition.variable.name)
    degree = can_fire(condition.test, cases) * (column.confidence if column else 1.0)
    return np.broadcast_to(degree, cases.count)


def _design_matrix(conditions: list[Condition], cases: Cases) -> sparse.csc_array:
    rows, degrees = [], []
    for condition in conditions:
        own = _degrees(condition, cases)
        rows.append(np.flatnonzero(own).astype(np.int32))
        degrees.append(own[rows[-1]])
    starts = np.cumsum([0, *map(len, rows)])
    return sparse.csc_array(
        (np.concatenate(degrees), np.concatenate(rows), starts), (cases.count, len(conditions))
    )


def _joined(conditions: list[Condition], weights: Floats) -> list[tuple[Condition, list[float]]]:
    """Values of one input that say the same share a rule."""
    found: dict[object, tuple[Condition, list[float]]] = {}
    for condition, own in zip(conditions, weights, strict=True):
        if own.any():
            key = (condition.variable, own.tobytes()) if condition.by_value else condition
            if key in found:
                tests = found[key][0].test, condition.test
                mask = sum(test.mask for test in tests if isinstance(test, Is))
                condition = one_of(condition.variable, mask)
            found[key] = condition, supports(own)
    return list(found.values())


def _name(condition: Condition, taken: set[str]) -> str:
    words = f"{condition.variable.name} {condition.words}"
    stem = "_".join(re.findall(r"\w+", re.sub(r"(?<= )-(?=\d)", "minus ", words))) or "sign"
    name = next(n for i in count(1) if (n := stem + f"_{i}" * (i > 1)) not in taken)
    taken.add(name)
    return name
