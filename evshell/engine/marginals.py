"""The combined masses on one frame's sets of values. Always exact."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

from evshell.engine.arithmetic.arrays import Array, Floats
from evshell.engine.arithmetic.wide import ratios
from evshell.engine.evaluation import chunks, weights_of, without_underflow
from evshell.engine.pieces import Part, Piece
from evshell.engine.routes.planner import choose_marginal
from evshell.engine.routes.route import Job, Marginal
from evshell.engine.simplifying.coarsening import coarsen
from evshell.engine.solver import parts_of
from evshell.language.variables import Variable


def marginal(
    pieces: Sequence[Piece], frame: Variable, cases: int, job: Job
) -> tuple[list[int], Iterator[Floats]]:
    """The focal sets, of which some may repeat; and sets by cases, some cases at a time."""
    part = next(part for part in parts_of(pieces, {frame: ()}) if part.asks)
    coarse, coarser = coarsen(part)
    to = coarser.get(frame)
    plan = (_plan if job.cases > 1 else _plan.__wrapped__)(coarse, to.frame if to else frame, job)

    def normalised(weights: Array) -> Floats:
        masses = plan.masses(weights)
        return ratios(masses, masses.sum(0))

    sets = [to.refine(mask) if to else mask for mask in plan.focal_sets()]
    weights = chunks(weights_of(coarse, cases), plan.width)
    return sets, (without_underflow(normalised, chunk) for chunk in weights)


@lru_cache(maxsize=16)
def _plan(pieces: tuple[Piece, ...], frame: Variable, job: Job) -> Marginal:
    return choose_marginal(Part(pieces, {frame: ()}), job)
