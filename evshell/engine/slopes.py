"""What a case's figures would be with one piece's weights changed, for all pieces at once.

Before normalising, every figure is linear in each piece's weights. So one backward pass for each
figure gives it exactly under any such change, whatever the route.
"""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from evshell.engine.arithmetic.arrays import Array, Floats, concatenate, scatter
from evshell.engine.arithmetic.tape import Tape
from evshell.engine.arithmetic.wide import like, ratios
from evshell.engine.evaluation import weights_of, without_underflow
from evshell.engine.options import Options
from evshell.engine.pieces import Part, Piece
from evshell.engine.routes.planner import MOST_WORK, OutOfReach, choose, out_of_reach
from evshell.engine.routes.route import Job, Plan, Unsuited
from evshell.engine.routes.sampling import Sampling
from evshell.engine.solver import coarsened, parts_of
from evshell.engine.targets import Target, asks_of, target
from evshell.language.propositions import Is, Proposition

Change = tuple[str, Sequence[float]] | None  # a piece's name and its new weights; None is no change
RESOLUTION = 1e-6  # a change that leaves less of the surviving mass is lost in rounding
TAPED = 1 << 24  # multiplications on one tape, which holds a column for each figure
DRAWS = 32_000  # for each outcome, where the figures are estimated


@dataclass(slots=True)
class Varied:
    """Variants by propositions. A variant in total conflict has NaN for Bel and Pl."""

    belief: Floats
    plausibility: Floats
    conflict: Floats  # one for each variant
    error: float = 0.0  # the 95% bound, if any figure is an estimate


def changed(
    pieces: Sequence[Piece],
    propositions: Sequence[Proposition],
    changes: Sequence[Change],
    options: Options,
    estimate: bool = False,
) -> Varied:
    """Raises OutOfReach where no exact route suits, unless it may `estimate`.

    What rounding would spoil is NaN.
    """
    targets = [target(p) for p in propositions]
    shape = len(changes), len(targets)
    varied = Varied(np.empty(shape), np.empty(shape), np.zeros(len(changes)))
    for turn, frame in enumerate(dict.fromkeys(t.frame for t in targets) or [None]):
        own = {i: t for i, t in enumerate(targets) if t.frame is frame}
        probes = next((t.pieces for t in own.values()), ())
        surviving = np.ones(len(changes))
        for part in parts_of([*pieces, *probes], asks_of(list(own.values()))):
            if part.asks or not turn:
                surviving *= _change_part(
                    part, own if part.asks else {}, changes, options, estimate, varied
                )
        if not turn:
            varied.conflict = np.clip(1 - surviving, 0, 1)
    varied.plausibility = np.clip(varied.plausibility, 0, 1)
    varied.belief = np.clip(varied.belief, 0, varied.plausibility)
    return varied


def _change_part(
    part: Part,
    targets: dict[int, Target],
    changes: Sequence[Change],
    options: Options,
    estimate: bool,
    into: Varied,
) -> Floats:
    part, where = coarsened(part)
    weights = weights_of(part.pieces, 1)
    starts = {each.name: start for each, start in zip(part.pieces, part.starts, strict=False)}
    owners, rows, new = [], [], []
    for i, change in enumerate(changes):
        if change and change[0] in starts:
            for row, weight in enumerate(change[1], starts[change[0]]):
                owners.append(i)
                rows.append(row)
                new.append(weight)
    moved = np.array(rows, np.intp)
    steps = np.array(new)[:, None] - weights[moved]
    wanted = [0]
    for each in targets.values():
        wanted += [
            1 + where[Is(each.frame, each.believed)][0],
            1 + where[Is(each.frame, each.plausible)][1],
        ]
    owner = np.array(owners, np.intp)
    surviving: Floats
    try:
        plan = choose(part, Job(1, options, MOST_WORK / 8, differentiate=True)).plan
    except OutOfReach:
        if not estimate:
            raise
        found, error = _sampled(part, options, moved, np.array(new), owner, len(changes))
        surviving, figures = found[0], ratios(found[wanted[1:]], found[0])
        into.error = max(into.error, error)
    else:
        move = partial(_moved, plan, wanted, moved, steps, owner, len(changes))
        surviving, figures = without_underflow(move, weights)
    into.belief[:, list(targets)] = figures[0::2].T
    into.plausibility[:, list(targets)] = figures[1::2].T
    return surviving


def _sampled(
    part: Part, options: Options, rows: Array, new: Floats, owners: Array, count: int
) -> tuple[Floats, float]:
    """A plan's rows for each change, as a mix of estimates with one outcome made certain.

    All use the same draws, so a piece that does not matter changes nothing at all.
    """
    weights = weights_of(part.pieces, 1)
    needed = np.unique(rows[new > 0]).tolist()
    try:
        work = Sampling(part, Job(1, options, MOST_WORK)).work
        plan = Sampling(part, Job(1, replace(options, progress=None), work * DRAWS))
        unchanged, error = plan.estimate(weights)
    except Unsuited as reason:
        raise out_of_reach(part, {"sampling": str(reason)}) from None
    found = np.tile(unchanged, count)
    found[:, owners] = 0
    for done, row in enumerate(needed):
        forced, place = weights.copy(), bisect_right(part.starts, row)
        forced[part.starts[place - 1] : part.starts[place]] = 0
        forced[row] = 1
        try:
            given, bound = plan.estimate(forced)
        except Unsuited:
            given, bound = np.full_like(unchanged, np.nan), 0.0
        using = (rows == row) & (new > 0)
        found[:, owners[using]] += given * new[using]
        error = max(error, bound)
        if options.progress:
            options.progress("sampling variants", done / len(needed))
    return found, error


def _moved(
    plan: Plan,
    wanted: list[int],
    rows: Array,
    steps: Floats,
    owners: Array,
    count: int,
    weights: Array,
) -> tuple[Floats, Floats]:
    distinct, same_as = np.unique(wanted, return_inverse=True)
    # A column for each figure saves Python's time, which is most of it on small tables.
    width = int(np.clip(TAPED // max(plan.work, plan.width, 1), 1, len(distinct)))
    if width < 4:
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
        (slopes,) = tape.slopes(result, seed, [traced])
        moves = scatter(slopes[rows] * steps, owners, count).transpose((1, 0))
        columns.append(moves[: len(own)] + now[own])
    found = concatenate(columns)[same_as]
    total = found[0]
    surviving = ratios(total, like(total, np.ones(1)))
    surviving[~(ratios(total, now[0]) > RESOLUTION)] = np.nan
    return surviving, ratios(found[1:], total)
