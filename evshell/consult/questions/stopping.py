"""Whether the remaining answers, all together, could still change a verdict.

A verdict here is the best values of a queried frame, or whether a queried proposition is believed.
"Settled" is a proof. "Not settled" may only mean that no proof was within reach. Answers that would
end in total conflict leave no verdict, and do not count as changing it.
"""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from math import prod

import numpy as np
from numpy.typing import NDArray

from evshell.consult.inference import Inference
from evshell.consult.questions.certainty import factors_hold
from evshell.consult.questions.completions import Completions, bearing, most_mass, questions_bearing
from evshell.consult.questions.networks import few_ways, network_case, uncertain_questions
from evshell.consult.questions.open_questions import (
    OpenQuestions,
    hypotheses_of,
    rows_of,
    verdicts_of,
)
from evshell.consult.verdict import Verdict, judge
from evshell.engine import Budget, Plans, ground, solve
from evshell.errors import LimitError
from evshell.language.model import TOLERANCE, Mode, Source

MOST_COMPLETIONS = 1 << 16
MOST_PROVING = 1e9  # multiplications, past which asking is quicker than proving
MOST_SIFTING = 1e8  # the same once a verdict is known to be open, to find who can change it
_BLOCK = 2048


@dataclass(frozen=True, slots=True)
class Standing:
    settled: bool
    deciding: frozenset[str]  # the open questions that could take part in changing a verdict


def standing(inference: Inference, mode: Mode = "ds", passed: Collection[str] = ()) -> Standing:
    remaining = OpenQuestions(inference, mode, passed)
    if (case := network_case(remaining)) and not few_ways(remaining, case):
        uncertain = uncertain_questions(remaining, case)
        return Standing(not uncertain, uncertain)
    sources, frames = bearing(remaining)
    questions = frozenset(questions_bearing(remaining, sources, frames))
    if not questions:
        return Standing(True, questions)
    verdicts = [v for v in verdicts_of(inference, mode, remaining.goals) if v]
    if len(verdicts) < len(remaining.goals) or inference.errors[mode]:
        return Standing(False, questions)
    if mode == "cf":
        deciding = frozenset() if factors_hold(remaining, verdicts) else questions
    elif mode == "ds" and _lead_is_safe(remaining, verdicts, sources, bool(frames)):
        deciding = frozenset()
    else:
        found = _deciding(Completions(remaining, sources, frames), verdicts)
        deciding = questions if found is None else frozenset(remaining.with_prerequisites(found))
    return Standing(not deciding, deciding)


def _lead_is_safe(
    remaining: OpenQuestions, verdicts: list[Verdict], sources: list[Source], open_frames: bool
) -> bool:
    """A bound for any number of questions, which holds when they are weak or the lead is certain.

    With chance `quiet`, no waiting source says anything. Otherwise the worst that they can do is
    to give a rival all that is plausible of it now. So, with score = Bel + Pl, the lead holds if

        quiet * (score of the leader - score of the rival) > 2 (1 - quiet) * Pl of the rival
    """
    waiting = (source for source in sources if remaining.awaited(source))
    quiet = 0.0 if open_frames else prod(1 - most_mass(s, remaining.case) for s in waiting)
    for goal, verdict in zip(remaining.goals, verdicts, strict=True):
        if len(verdict.best) != 1:
            return False
        rivals = dict(
            zip(goal.frame.values, remaining.inference.bounds(goal.hypotheses), strict=True)
        )
        lead = sum(rivals.pop(verdict.best[0]))
        for bel, pl in rivals.values():
            margin = quiet * (lead - bel - pl) - 2 * (1 - quiet) * pl
            if goal.frame.yes is not None:  # its Bel must stay above one half
                margin = quiet * (1 - 2 * pl) - (1 - quiet)
            if margin <= 4 * TOLERANCE:
                return False
    return True


def _deciding(completions: Completions, verdicts: list[Verdict]) -> set[str] | None:
    """The questions that make a difference in some completion; None if they are too many to try."""
    if not completions.listed or completions.count > MOST_COMPLETIONS:
        return None
    shape = [len(axis) for axis in completions.axes]
    try:
        changed = np.concatenate(list(_changes(completions, verdicts, shape))).reshape(shape)
    except LimitError:
        return None
    if not changed.any():
        return set()
    return {
        name
        for place, axis in enumerate(completions.axes)
        if (changed != changed.take([0], place)).any()
        for name in axis.questions
    } or None


def _changes(
    completions: Completions, verdicts: list[Verdict], shape: list[int]
) -> Iterator[NDArray[np.bool_]]:
    """Whether each completion changes a verdict, a block at a time."""
    remaining = completions.remaining
    hypotheses, mode = hypotheses_of(remaining.goals), remaining.mode
    exact = replace(remaining.inference.options, exact=True)
    budget, plans = Budget(Budget.QUICK), Plans()
    most = MOST_PROVING
    start, size = 0, 64  # small at first, in case each one is slow
    while start < completions.count:
        places = np.arange(start, min(start + size, completions.count))
        cases = completions.block(np.array(np.unravel_index(places, shape)))
        # Each block has only its share of the work, so that a hopeless proof is dropped at once.
        budget.total = max(most * (start + cases.count) / completions.count, Budget.QUICK)
        found = solve(ground(completions.kb, cases), hypotheses, [mode], exact, budget, plans)
        figures = found.of(mode)
        changed = np.zeros(cases.count, bool)
        for (goal, rows), verdict in zip(rows_of(remaining.goals), verdicts, strict=True):
            best = judge(goal.frame, mode, *(figure[rows] for figure in figures)).best
            now = np.array([value in verdict.best for value in goal.frame.values])
            changed |= (best != now[:, None]).any(axis=0)
        changed &= ~np.isnan(figures[0][0])
        yield changed
        if changed.any():
            most = MOST_SIFTING
        start, size = start + size, min(8 * size, _BLOCK)
