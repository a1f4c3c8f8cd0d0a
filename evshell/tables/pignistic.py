"""Pignistic probabilities for a block. They need each case's masses, so each is solved alone."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from evshell.engine.arithmetic.arrays import Floats
from evshell.engine.blocks import Figures
from evshell.engine.cases import Cases
from evshell.engine.inference import Inference
from evshell.engine.options import Options
from evshell.engine.targets import target
from evshell.errors import TotalConflict
from evshell.language.model import RuleBase
from evshell.language.propositions import Proposition
from evshell.language.variables import Variable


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
    firsts, copies = _distinct(cases)
    found = np.full((len(propositions), len(firsts)), np.nan)
    options = replace(options, progress=None)
    for column, case in enumerate(firsts):
        if figures.invalid[case] or figures.total_conflict[case]:
            continue
        inference = Inference(kb, cases.answers(case), options)
        for frame, masks in asked.items():
            try:
                shares = [(s, m / s.bit_count()) for s, m in inference.focal_sets(frame).items()]
            except TotalConflict:
                break
            for row, mask in masks.items():
                found[row, column] = sum(share * (s & mask).bit_count() for s, share in shares)
    return found.clip(max=1.0).take(copies, axis=1)


def _distinct(cases: Cases) -> tuple[list[int], np.ndarray]:
    """The first case of each kind, and each case's kind."""
    parts = [part for c in cases.choices.values() for part in (c.codes, c.confidence)]
    varying = [p for p in (*parts, *cases.numbers.values()) if isinstance(p, np.ndarray)]
    table = np.column_stack([np.zeros(cases.count), *varying])
    keys = table.view(np.dtype((np.void, table.shape[1] * table.itemsize))).ravel()
    _, firsts, copies = np.unique(keys, return_index=True, return_inverse=True)
    return firsts.tolist(), copies
