"""Running a plan on numbers: in floats, or in wide numbers when floats would underflow."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from evshell.engine.arithmetic.arrays import Array, Flags, Floats
from evshell.engine.arithmetic.wide import Wide, ratios
from evshell.engine.cases import PerCase
from evshell.engine.pieces import Piece
from evshell.engine.routes.planner import Choice, out_of_reach
from evshell.engine.routes.route import Unsuited
from evshell.engine.routes.sampling import Sampling

T = TypeVar("T")
CACHED_NUMBERS = 1 << 18  # a plan runs on as many cases at once as keep it in the processor's cache
MANY_CASES, SMALL_PLAN = 2048, 600  # where unrolling a plan pays


# glibc returns freed arrays to the system, to be faulted in again for the next block, until it has
# seen a larger one freed. Showing it one now, untouched, makes blocks up to four times faster.
np.empty(31 << 20, np.uint8)


@dataclass(slots=True)
class Rows:
    """A plan's rows after the first, normalised."""

    figures: Floats
    surviving: Floats
    impossible: Flags
    error: Floats | float = 0.0


def _rows_of(pieces: Sequence[Piece]) -> list[PerCase]:
    return [1.0, *(weight for each in pieces for weight in each.weights)]


def weights_of(pieces: Sequence[Piece], cases: int) -> Floats:
    """Rows by cases: all ones, then a row for each outcome."""
    rows = _rows_of(pieces)
    if cases == 1:
        return np.array(rows)[:, None]
    weights = np.empty((len(rows), cases))
    for i, row in enumerate(rows):
        weights[i] = row
    return weights


def without_underflow(compute: Callable[[Array], T], weights: Floats) -> T:
    """A product of a thousand masses is below the smallest float, and yet decides the answer."""
    try:
        with np.errstate(under="raise"):
            return compute(weights)
    except FloatingPointError:
        return compute(Wide.of(weights))


def evaluate(choice: Choice, pieces: Sequence[Piece], cases: int) -> Rows:
    plan = choice.plan
    if cases >= MANY_CASES and plan.work <= SMALL_PLAN:
        with suppress(FloatingPointError), np.errstate(under="raise"):
            total, *rows = choice.program(_rows_of(pieces), cases)
            figures = np.empty((len(rows), cases))
            with np.errstate(all="ignore"):
                for row, into in zip(rows, figures, strict=True):
                    np.divide(row, total, out=into)
            return Rows(figures, total, total == 0)
    weights = weights_of(pieces, cases)
    if isinstance(plan, Sampling):
        try:
            estimates, error = plan.estimate(weights)
        except Unsuited as reason:
            raise out_of_reach(choice.part, {**choice.declined, "sampling": str(reason)}) from None
        return replace(_normalised(estimates), error=error)
    found = (without_underflow(plan.evaluate, chunk) for chunk in chunks(weights, plan.width))
    return side_by_side(list(map(_normalised, found)))


def chunks(weights: Floats, width: int) -> Iterator[Floats]:
    step = max(1, CACHED_NUMBERS // width, min(64, 16 * CACHED_NUMBERS // width))
    return (weights[:, start : start + step] for start in range(0, weights.shape[1], step))


def _normalised(rows: Array) -> Rows:
    total = rows[0]
    if isinstance(total, Wide):
        return Rows(ratios(rows[1:], total), total.scaled(0), total.fraction == 0)
    return Rows(ratios(rows[1:], total), total, total == 0)


def side_by_side(runs: list[Rows]) -> Rows:
    if len(runs) == 1:
        return runs[0]
    errors = [np.broadcast_to(run.error, run.surviving.shape) for run in runs]
    return Rows(
        np.concatenate([run.figures for run in runs], axis=1),
        np.concatenate([run.surviving for run in runs]),
        np.concatenate([run.impossible for run in runs]),
        np.concatenate(errors) if any(np.any(run.error) for run in runs) else 0.0,
    )


def joined(parts: list[Rows], cases: int) -> Rows:
    """Independent parts: each has its own figures, and all must survive."""
    if len(parts) == 1:
        return parts[0]
    whole = Rows(np.empty((0, cases)), np.ones(cases), np.zeros(cases, bool))
    whole.figures = np.concatenate([whole.figures, *(part.figures for part in parts)])
    for part in parts:
        whole.surviving *= part.surviving
        whole.impossible |= part.impossible
        whole.error = np.hypot(whole.error, part.error)
    whole.figures[:, whole.impossible] = np.nan
    return whole
