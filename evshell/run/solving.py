"""The figures and verdicts of several modes for a block, but for cases that are out of reach."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from evshell.consult.verdict import Verdicts, judge
from evshell.engine import BlockSolver, Cases, Figures, Flags, Floats, OutOfReach
from evshell.language.model import Mode
from evshell.language.variables import Variable
from evshell.run.cells import Faults, add_faults
from evshell.run.fusion import Fusion

MOST_REFUSALS = 32  # of single cases, while no case of their block has been in reach


@dataclass(slots=True)
class Solved:
    figures: Figures
    missed: dict[Mode, Flags]  # the cases that are out of each mode's reach
    refusal: str = ""  # the engine's word on one of them
    pignistic: Floats | None = None  # under another rule; Dempster's are the engine's to give


def solve_in_reach(solver: BlockSolver | Fusion, cases: Cases, faults: Faults) -> Solved:
    """Cases whose masses are not valid, or do not suit the rule, are added to `faults`."""
    if isinstance(solver, Fusion):
        fused = solver(cases)
        add_faults(faults, fused.faults.items())
        return Solved(fused.figures, {"ds": np.zeros(cases.count, bool)}, "", fused.pignistic)
    try:
        solved = Solved(solver(cases), {mode: np.zeros(cases.count, bool) for mode in solver.modes})
    except OutOfReach:
        solved = _solve_apart(solver, cases)
    invalid = np.flatnonzero(solved.figures.invalid).tolist()
    add_faults(faults, ((row, solver.fault(cases, row)) for row in invalid))
    return solved


def _solve_apart(solver: BlockSolver, cases: Cases) -> Solved:
    shape = len(solver.propositions), cases.count
    whole = Figures.blank(cases.count, shape[0] if "ds" in solver.modes else 0)
    whole.modes = tuple(solver.modes)
    if "bayes" in solver.modes:
        whole.probability = np.full(shape, np.nan)
    if "cf" in solver.modes:
        whole.certainty = np.full(shape, np.nan)
    solved = Solved(whole, {mode: np.ones(cases.count, bool) for mode in solver.modes})
    for mode in solver.modes:
        for rows, part in _parts(replace(solver, modes=[mode]), cases):
            if isinstance(part, OutOfReach):
                solved.refusal = solved.refusal or str(part)
                continue
            solved.missed[mode][rows] = False
            for ours, theirs in zip(whole.of(mode), part.of(mode), strict=True):
                ours[:, rows] = theirs
            known = whole.conflict[rows]
            whole.conflict[rows] = np.where(np.isnan(known), part.conflict, known)
            whole.total_conflict[rows] |= part.total_conflict
            whole.invalid[rows] |= part.invalid
            if mode in part.errors:
                whole.errors.setdefault(mode, np.zeros(cases.count))[rows] = part.errors[mode]
    return solved


def _parts(
    solver: BlockSolver, cases: Cases
) -> Iterator[tuple[NDArray[np.intp], Figures | OutOfReach]]:
    """Halves whatever is refused, down to single cases.

    A half is every other row, so the first cases to be tried alone come from all over the block.
    If they are all refused, the cause is in the rules, and trying the rest would take hours.
    """
    waiting, refused, any_solved = [np.arange(cases.count)], 0, False
    while waiting and (any_solved or refused < MOST_REFUSALS):
        rows = waiting.pop()
        try:
            yield rows, solver(cases.select(rows))
            any_solved = True
        except OutOfReach as refusal:
            if len(rows) > 1:
                waiting += [rows[1::2], rows[::2]]
            else:
                refused += 1
                yield rows, refusal


def verdicts_of(figures: Figures, frame: Variable, start: int = 0) -> dict[Mode, Verdicts]:
    """Each mode's verdicts on a frame whose values are the propositions from `start` on."""
    values = slice(start, start + len(frame.values))
    verdicts = {}
    for mode in figures.modes:
        own = [rows[values] for rows in figures.of(mode)]
        verdicts[mode] = judge(frame, mode, *own, error=figures.error_of(mode))
    return verdicts


def is_approximate(figures: Figures, error: Floats | float) -> Flags:
    """The cases that have figures, and whose `error` is not 0."""
    return (np.asarray(error) > 0) & ~figures.invalid & ~figures.total_conflict
