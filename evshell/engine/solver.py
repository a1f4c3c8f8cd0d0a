"""Dempster's rule on the joint frame: simplify, split, plan each part, and evaluate the plans."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from evshell.engine.arithmetic.arrays import Flags, Floats
from evshell.engine.evaluation import MANY_CASES, Rows, evaluate, joined, side_by_side, weights_of
from evshell.engine.options import Options
from evshell.engine.pieces import Asks, Part, Piece, even_odds
from evshell.engine.routes.planner import MOST_WORK, Choice, OutOfReach, choose
from evshell.engine.routes.route import Job
from evshell.engine.simplifying.coarsening import coarsen
from evshell.engine.simplifying.narrowing import narrow
from evshell.engine.simplifying.pruning import prune, split
from evshell.engine.targets import Target, asks_of
from evshell.language.propositions import TRUE, Is

MOST_PLANS = 512
LARGE_CONTOUR = 1 << 20  # sources times values, past which a hierarchy may well be quicker
CHEAP = 2e7  # multiplications: what the conflict may cost when another mode is the one asked for


@dataclass(slots=True)
class Solution:
    """Targets by cases. Figures are NaN in the cases that are `impossible`."""

    belief: Floats
    plausibility: Floats
    surviving: Floats  # 1 - conflict; it may round to 0 without the conflict being total
    impossible: Flags
    error: Floats | float = 0.0  # the 95% bound of the figures; 0 where they are exact


class Solver:
    """Keeps its plans, so that later blocks of the same structure are only evaluated."""

    def __init__(self, options: Options, most_work: float = MOST_WORK) -> None:
        self.options, self._most_work = options, most_work
        self.choices: list[Choice] = []
        self._plans: dict[object, Choice | None] = {}

    def solve(
        self, pieces: Sequence[Piece], targets: Sequence[Target], cases: int, shares: bool = False
    ) -> Solution:
        """With `shares`, only each Pl's share of its frame's total is wanted, which is easier."""
        asks = asks_of(targets)
        probes = {each.name: each for t in targets for each in t.pieces}
        parts = parts_of([*pieces, *probes.values()], asks)
        found: list[Rows] = []
        offset = 0
        where: dict[Is, tuple[int, int]] = {}
        for part in parts:
            if shares and not part.asks and not any(each.certain for each in part.pieces):
                continue
            coarse, rows = coarsened(part)
            offset += len(found[-1].figures) if found else 0
            where |= {ask: (offset + bel, offset + pl) for ask, (bel, pl) in rows.items()}
            solve = self._solve_shares if shares and len(part.asks) == 1 else self._solve_part
            found.append(solve(coarse, cases))
        whole = joined(found, cases)
        return Solution(
            _take(whole.figures, [where[Is(t.frame, t.believed)][0] for t in targets]),
            _take(whole.figures, [where[Is(t.frame, t.plausible)][1] for t in targets]),
            whole.surviving,
            whole.impossible,
            whole.error,
        )

    def _plan(self, part: Part, cases: int) -> Choice | None:
        """None if the cases are better planned one by one, each with only what fires in it."""
        if cases == 1:
            return choose(part, Job(1, self.options, self._most_work))
        earned = min(cases, MANY_CASES).bit_length() // 4  # more cases earn more planning
        key = part.pieces, tuple(part.asks.items()), earned
        plans = self._plans
        if key not in plans:
            if len(plans) > MOST_PLANS:
                plans = self._plans = {}
            planning_alone = min(self._most_work, 2e6 + 3e4 * len(part.pieces))
            try:
                plans[key] = choose(part, Job(cases, self.options, planning_alone))
            except OutOfReach:
                plans[key] = None
        return plans[key]

    def _solve_shares(self, part: Part, cases: int) -> Rows:
        """Even odds scale every Pl alike, and leave only single values to keep track of."""
        frame = part.frames[0]
        if len(part.frames) == 1 and len(part.pieces) * len(frame.values) > LARGE_CONTOUR:
            with suppress(OutOfReach):
                exactly = Solver(replace(self.options, exact=True), self._most_work / 100)
                rows = exactly._solve_part(part, cases)
                self.choices += exactly.choices
                return rows
        return self._solve_part(Part((*part.pieces, even_odds(frame)), part.asks), cases)

    def _solve_part(self, part: Part, cases: int) -> Rows:
        try:
            choice = self._plan(part, cases)
        except OutOfReach:
            if apart := self._frame_by_frame(part):
                return apart
            raise
        if choice is None:
            return self._one_by_one(part, weights_of(part.pieces, cases))
        if choice.route == "sampling" and (apart := self._frame_by_frame(part)):
            return apart
        if cases == 1 and len(self.choices) < MOST_PLANS:
            self.choices.append(choice)
        return evaluate(choice, part.pieces, cases)

    def _afresh(self, pieces: Sequence[Piece], asks: Asks) -> Rows:
        """The rows of one case, simplified anew."""
        solved = self.solve(pieces, [Target(v, m, m) for v in asks for m in asks[v]], 1)
        ends = np.cumsum([len(masks) for masks in asks.values()])[:-1]
        pairs = zip(np.split(solved.belief, ends), np.split(solved.plausibility, ends), strict=True)
        figures = np.concatenate([rows for pair in pairs for rows in pair])
        return Rows(figures, solved.surviving, solved.impossible, solved.error)

    def _frame_by_frame(self, part: Part) -> Rows | None:
        """Less bears on one frame than on all, so each alone may be within exact reach."""
        if len(part.asks) < 2 or self.options.route:
            return None
        exactly = Solver(replace(self.options, exact=True), self._most_work / len(part.asks))
        try:
            found = [
                exactly._afresh(part.pieces, {v: part.asks[v]}) for v in reversed([*part.asks])
            ]
        except OutOfReach:
            return None
        self.choices += exactly.choices
        return replace(found[0], figures=np.concatenate([rows.figures for rows in found[::-1]]))

    def _one_by_one(self, part: Part, weights: Floats) -> Rows:
        distinct, same_as = np.unique(weights, axis=1, return_inverse=True)
        found = []
        for done, column in enumerate(distinct.T):
            found.append(self._afresh(_happening(part, column.tolist()), part.asks))
            if self.options.progress and done > 20:
                self.options.progress("cases, one by one", done / distinct.shape[1])
        rows, same_as = side_by_side(found), same_as.ravel()
        error = np.broadcast_to(rows.error, rows.surviving.shape)[same_as]
        return Rows(
            rows.figures[:, same_as], rows.surviving[same_as], rows.impossible[same_as], error
        )


def parts_of(pieces: Sequence[Piece], asks: Asks) -> list[Part]:
    return split(narrow(prune(pieces, asks)), asks)


def coarsened(part: Part) -> tuple[Part, dict[Is, tuple[int, int]]]:
    """The part over coarser frames, and the rows of its figures that hold each Bel and Pl."""
    pieces, coarser = coarsen(part)
    asks, rows, first = {}, {}, 0
    for frame, masks in part.asks.items():
        to = coarser.get(frame)
        if to:
            pairs = [(Is(to.frame, to.inner(m)), Is(to.frame, to.outer(m))) for m in masks]
            place = {p: i for i, p in enumerate({p: None for pair in pairs for p in pair})}
            own = [(place[inner], place[outer]) for inner, outer in pairs]
            asked = asks[to.frame] = tuple(p.mask for p in place)
        else:
            own = [(i, i) for i in range(len(masks))]
            asked = asks[frame] = masks
        for mask, (inner, outer) in zip(masks, own, strict=True):
            rows[Is(frame, mask)] = first + inner, first + len(asked) + outer
        first += 2 * len(asked)
    return Part(pieces, asks) if coarser else part, rows


def _happening(part: Part, weights: list[float]) -> list[Piece]:
    """The pieces in one case, with only the outcomes that can happen in it."""
    pieces = []
    for each, start, stop in zip(part.pieces, part.starts, part.starts[1:], strict=False):
        kept = [(p, w) for p, w in zip(each.outcomes, weights[start:stop], strict=True) if w]
        if any(outcome is not TRUE for outcome, _ in kept):
            outcomes, chances = zip(*kept, strict=True)
            pieces.append(replace(each, outcomes=outcomes, weights=chances))
    return pieces


def _take(figures: Floats, rows: list[int]) -> Floats:
    if rows and rows == list(range(rows[0], rows[0] + len(rows))):
        return figures[rows[0] : rows[0] + len(rows)]
    return figures[rows]
