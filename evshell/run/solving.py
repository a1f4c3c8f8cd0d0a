"""The figures and verdicts of several modes for a block, without any that is out of reach."""

from dataclasses import replace

import numpy as np

from evshell.consult.verdict import Verdicts, judge
from evshell.engine import BlockSolver, Cases, Figures, Flags, Floats, OutOfReach
from evshell.language.model import Mode
from evshell.language.variables import Variable
from evshell.run.cells import Faults, add_faults


def solve_in_reach(solver: BlockSolver, cases: Cases, faults: Faults) -> Figures:
    """`Figures.modes` tells which modes were in reach. If none is, that is an error.

    Cases whose masses are not valid are added to `faults`.
    """
    try:
        figures = solver(cases)
    except OutOfReach as refusal:
        others = [mode for mode in solver.modes if mode != refusal.mode]
        if not 0 < len(others) < len(solver.modes):
            raise
        return solve_in_reach(replace(solver, modes=others), cases, faults)
    invalid = np.flatnonzero(figures.invalid).tolist()
    add_faults(faults, ((row, solver.fault(cases, row)) for row in invalid))
    return figures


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
