"""Dempster's rule on the joint frame: run the planner's tasks, and join their figures.

    Bel(A) = Σ {m(B) : ∅ ≠ B ⊆ A} / Σ {m(B) : B ≠ ∅}

The divisor is the surviving mass itself, never 1 - conflict, which loses its digits when the
conflict is high. Shafer (1976), A Mathematical Theory of Evidence, chapter 3.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import TypeVar

import numpy as np

from evshell.engine import limits
from evshell.engine.arithmetic.arrays import Array, Flags, Floats
from evshell.engine.arithmetic.wide import Wide, raising_on_underflow, ratios
from evshell.engine.figures import Figures
from evshell.engine.planner import Planner, Task, out_of_reach
from evshell.engine.routes.route import Choice, Unsuited, estimates
from evshell.engine.rules import Component, GroundRule
from evshell.engine.targets import Target, queried_sets
from evshell.language.model import Mode
from evshell.language.propositions import TRUE, Is

T = TypeVar("T")
# A plan's later rows divided by its first; that surviving mass; and where it is truly 0.
_Run = tuple[Floats, Floats, Flags]


def combine(
    rules: Sequence[GroundRule], targets: Sequence[Target], cases: int, planner: Planner
) -> Figures:
    """Bel and Pl of each target, and the conflict."""
    indicators = {rule.name: rule for target in targets for rule in target.rules}
    tasks = planner.tasks([*rules, *indicators.values()], queried_sets(targets), cases)
    found = [_run(task, cases, planner) for task in tasks]
    whole = found[0] if len(found) == 1 else _joined(tasks, found, cases)
    sets = (queried for task in tasks for queried in task.rows)
    place = {queried: row for row, queried in enumerate(sets)}
    whole.belief = _take(whole.belief, [place[Is(t.frame, t.believed)] for t in targets])
    whole.plausibility = _take(
        whole.plausibility, [place[Is(t.frame, t.plausible)] for t in targets]
    )
    return whole


def _joined(tasks: list[Task], found: list[Figures], cases: int) -> Figures:
    """Components are independent: each has its own figures, and all must survive."""
    whole = Figures.blank(cases)
    whole.conflict[:] = 0
    for task, own in zip(tasks, found, strict=True):
        whole.choices += own.choices
        whole.total_conflict |= own.total_conflict
        if not task.repeated:
            whole.conflict += (1 - whole.conflict) * own.conflict
        if own.errors:
            whole.errors["ds"] = np.hypot(whole.error, own.error)
    whole.belief = np.concatenate([own.belief for own in (whole, *found)])
    whole.plausibility = np.concatenate([own.plausibility for own in (whole, *found)])
    whole.belief[:, whole.total_conflict] = whole.plausibility[:, whole.total_conflict] = np.nan
    return whole


def _take(figures: Floats, rows: list[int]) -> Floats:
    """A run of rows is not copied."""
    if rows and rows == list(range(rows[0], rows[0] + len(rows))):
        return figures[rows[0] : rows[0] + len(rows)]
    return figures[rows]


def _run(task: Task, cases: int, planner: Planner) -> Figures:
    """The figures of a task's queried sets, in the order of its rows."""
    if task.choice is None:
        return _case_by_case(task, cases, planner)
    plan = task.choice.plan
    errors: dict[Mode, Floats] = {}
    if estimates(plan):
        try:
            rows, error = plan.estimate(task.component.weights(cases))
        except Unsuited as reason:
            declined = {**task.choice.declined, task.choice.route: str(reason)}
            raise out_of_reach(task.component, declined) from None
        errors = {"ds": error} if error.any() else {}
        runs: Iterable[_Run] = [_normalised(rows)]
    else:
        runs = _exactly(task.choice, task.component, cases)
    belief_rows = [bel for bel, _ in task.rows.values()]
    plausibility_rows = [pl for _, pl in task.rows.values()]
    chunked = []
    for figures, surviving, total_conflict in runs:
        conflict = 1 - surviving
        belief, plausibility = _take(figures, belief_rows), _take(figures, plausibility_rows)
        np.clip(plausibility, 0.0, 1.0, out=plausibility)
        np.minimum(belief, plausibility, out=belief)
        clear_rounding(conflict, limits.ULP * task.component.starts[-1])
        if plan.subtracts:
            clear_rounding(belief, limits.ROUNDING * plausibility)
        chunked.append((conflict, total_conflict, belief, plausibility))
    conflict, total_conflict, belief, plausibility = (
        np.concatenate(arrays, axis=-1) if len(arrays) > 1 else arrays[0]
        for arrays in zip(*chunked, strict=True)
    )
    invalid, none = np.zeros(cases, bool), np.empty((0, cases))
    found = Figures(conflict, total_conflict, invalid, belief, plausibility, none, none)
    found.errors, found.choices = errors, [task.choice]
    return found


def clear_rounding(differences: Floats, rounding: Floats | float) -> None:
    """A difference that is within the rounding of its terms has no true digit, not even a sign."""
    with np.errstate(invalid="ignore"):
        differences *= differences >= rounding
    differences += 0.0  # turns -0.0 into 0.0


def _exactly(choice: Choice, component: Component, cases: int) -> Iterable[_Run]:
    """Some cases at a time, so that each run is finished while it is in the cache."""
    plan = choice.plan
    if cases >= limits.MANY_CASES and plan.work <= limits.SMALL_PLAN:
        with suppress(FloatingPointError), raising_on_underflow():
            surviving, *rows = choice.program(component.weight_rows(), cases)
            figures = np.empty((len(rows), cases))
            with np.errstate(all="ignore"):
                for row, into in zip(rows, figures, strict=True):
                    np.divide(row, surviving, out=into)
            return [(figures, surviving, surviving == 0)]
    weights = chunks(component.weights(cases), plan.width)
    return (_normalised(without_underflow(plan.evaluate, chunk)) for chunk in weights)


def _normalised(rows: Array) -> _Run:
    surviving = rows[0]
    figures = ratios(rows[1:], surviving)
    if isinstance(surviving, Wide):
        return figures, surviving.scaled(0), surviving.fraction == 0
    return figures, surviving, surviving == 0


def without_underflow(compute: Callable[[Array], T], weights: Floats) -> T:
    """A product of a thousand masses is below the smallest float, and yet decides the answer."""
    try:
        with raising_on_underflow():
            return compute(weights)
    except FloatingPointError:
        return compute(Wide.of(weights))


def chunks(weights: Floats, width: int) -> Iterator[Floats]:
    """As many cases at a time as keep a plan in the cache, or enough to be worth a call."""
    worthwhile = min(limits.FEWEST_CASES, limits.LARGEST_BLOCK // width)
    step = max(1, limits.CACHED_NUMBERS // width, worthwhile)
    return (weights[:, start : start + step] for start in range(0, weights.shape[1], step))


def distinct_cases(
    component: Component, cases: int, planner: Planner
) -> Iterator[tuple[list[GroundRule], Array]]:
    """For each distinct case of a block, the rules that fire in it, and where it stands."""
    distinct, kinds = np.unique(component.weights(cases), axis=1, return_inverse=True)
    kinds = kinds.ravel()
    places = np.split(np.argsort(kinds), np.cumsum(np.bincount(kinds)))
    for done, weights in enumerate(distinct.T):
        firing = []
        for rule, start in component.placed():
            stated = zip(rule.outcomes, weights[start : start + len(rule.outcomes)], strict=True)
            happening = [(outcome, float(weight)) for outcome, weight in stated if weight]
            if any(outcome is not TRUE for outcome, _ in happening):
                outcomes, chances = zip(*happening, strict=True)
                firing.append(replace(rule, outcomes=outcomes, weights=chances))
        yield firing, places[done]
        if done > limits.QUIET_CASES:
            planner.options.report("cases, one by one", done / distinct.shape[1])


def _case_by_case(task: Task, cases: int, planner: Planner) -> Figures:
    targets = [Target(queried.variable, queried.mask, queried.mask) for queried in task.rows]
    found = Figures.blank(cases, len(targets))
    alone = replace(planner, plans=None)
    for firing, places in distinct_cases(task.component, cases, planner):
        found.fill(places, combine(firing, targets, 1, alone))
    return found
