"""Pignistic probabilities for a block: each mass is shared equally among its set's values."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from evshell.engine.arithmetic.arrays import Floats
from evshell.engine.blocks import Figures
from evshell.engine.cases import Cases
from evshell.engine.grounding import ground
from evshell.engine.marginals import marginal
from evshell.engine.options import Options
from evshell.engine.routes.planner import MOST_WORK, OutOfReach
from evshell.engine.routes.route import Job
from evshell.engine.tables import membership
from evshell.engine.targets import target
from evshell.language.model import RuleBase
from evshell.language.propositions import Proposition
from evshell.language.variables import Variable, members
from evshell.run.blocks import BLOCK_ROWS

BLOCK_WORK = 2e6  # multiplications a case, past which each is better planned alone


def pignistic(
    kb: RuleBase,
    propositions: Sequence[Proposition],
    cases: Cases,
    figures: Figures,
    options: Options = Options(),  # noqa: B008
) -> Floats:
    """Propositions by cases. NaN over several frames, and for a case that has no masses."""
    asked: dict[Variable, dict[int, int]] = defaultdict(dict)
    for row, each in enumerate(map(target, propositions)):
        if not each.pieces:
            asked[each.frame][row] = each.plausible
    found = np.full((len(propositions), cases.count), np.nan)
    sound = np.flatnonzero(~(figures.invalid | figures.total_conflict))
    if len(sound):
        cases = cases.select(sound)
        for frame, masks in asked.items():
            shares = _shares(kb, frame, cases, options)
            for row, mask in masks.items():
                found[row, sound] = shares[list(members(mask))].sum(axis=0)
    return found.clip(0.0, 1.0)


def _shares(kb: RuleBase, frame: Variable, cases: Cases, options: Options) -> Floats:
    """Values by cases: by one plan for all or, if that is too large, one for each distinct case."""
    with suppress(OutOfReach):
        return _by_one_plan(kb, frame, cases, Job(BLOCK_ROWS, Options(), BLOCK_WORK))
    firsts, copies = _distinct(cases)
    found: list[Floats] = []
    for case in firsts:
        alone = Cases.one(cases.answers(case))
        found.append(_by_one_plan(kb, frame, alone, Job(1, options, MOST_WORK)))
        if options.progress:
            options.progress("pignistic probabilities", len(found) / len(firsts))
    return np.hstack(found).take(copies, axis=1)


def _by_one_plan(kb: RuleBase, frame: Variable, cases: Cases, job: Job) -> Floats:
    sets, masses = marginal(ground(kb, cases).pieces, frame, cases.count, job)
    held = membership(sets, len(frame.values)).T
    sharing = held / held.sum(axis=0)
    return np.hstack([sharing @ chunk for chunk in masses])


def _distinct(cases: Cases) -> tuple[list[int], np.ndarray]:
    """The first case of each kind, and each case's kind."""
    parts = [part for c in cases.choices.values() for part in (c.codes, c.confidence)]
    varying = [p for p in (*parts, *cases.numbers.values()) if isinstance(p, np.ndarray)]
    table = np.column_stack([np.zeros(cases.count), *varying])
    keys = table.view(np.dtype((np.void, table.shape[1] * table.itemsize))).ravel()
    _, firsts, copies = np.unique(keys, return_index=True, return_inverse=True)
    return firsts.tolist(), copies
