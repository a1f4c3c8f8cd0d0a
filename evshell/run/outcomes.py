"""What became of each row of a block: its figures, its verdicts and its status."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass, replace

import numpy as np

from evshell.consult.inference import ROUNDING
from evshell.consult.verdict import Verdicts, judge
from evshell.engine.arithmetic.arrays import Flags, Floats
from evshell.engine.blocks import BlockSolver, Figures
from evshell.engine.cases import Cases
from evshell.engine.options import Options
from evshell.language.model import Mode, Query, RuleBase
from evshell.language.queries import column_name
from evshell.language.variables import Variable
from evshell.run.blocks import relay
from evshell.run.cells import Faults, add_faults
from evshell.run.columns import refuse_duplicates, result_columns
from evshell.run.labels import Labels, joined_labels
from evshell.run.pignistic import pignistic
from evshell.words import fold, listed

SHOWN_FAULTS = 5
STATUSES = ("ok", "total conflict", "total conflict with the priors")


@dataclass(frozen=True, slots=True)
class Counts:
    rows: int = 0
    bad: int = 0
    in_conflict: int = 0
    approximate: int = 0
    without_certainty: int = 0

    def __add__(self, other: "Counts") -> "Counts":
        return Counts(*(a + b for a, b in zip(astuple(self), astuple(other), strict=True)))


@dataclass(frozen=True, slots=True)
class Outcomes:
    figures: dict[str, Floats]  # by column; NaN where there is none
    labels: dict[str, Labels]  # the verdicts, and then the status
    faults: Faults
    counts: Counts


class RowSolver:
    """The result columns of a table, a block at a time. It can be shared, and pickled."""

    def __init__(
        self,
        kb: RuleBase,
        modes: Sequence[Mode],
        options: Options,
        pignistic: bool = False,
        queries: Sequence[Query] = (),
    ) -> None:
        self.kb, self.modes, self.pignistic = kb, modes, pignistic
        self.results = result_columns(kb, modes, pignistic, queries=queries)
        self.solver = BlockSolver(
            kb, self.results.propositions, modes, replace(options, progress=relay)
        )
        starts: dict[Variable, int] = {}
        for row, query in enumerate(self.results.queries):
            if query.whole:
                starts.setdefault(query.whole, row)
        verdicts = [
            (f"{column_name(frame.name)}_best" + f"_{mode}" * (mode != modes[0]), frame, mode, row)
            for frame, row in starts.items()
            for mode in modes
        ]
        refuse_duplicates(
            [(c.name, c.query.text) for c in self.results.columns if c.query]
            + [(name, frame.name) for name, frame, _, _ in verdicts]
        )
        self._verdicts = verdicts
        self.figure_names = [column.name for column in self.results.columns]
        self.label_names = [*(name for name, *_ in verdicts), "status"]

    def __call__(self, cases: Cases, faults: Faults) -> Outcomes:
        if not cases.count:
            figures = {name: np.zeros(0) for name in self.figure_names}
            labels = {name: Labels([""], np.zeros(0, np.intp)) for name in self.label_names}
            return Outcomes(figures, labels, {}, Counts())
        found = self.solver(cases)
        add_faults(faults, mass_faults(self.solver, cases, found))
        _withhold(found, list(faults))
        found.conflict[found.conflict < ROUNDING] = 0.0
        betp = None
        if self.pignistic:
            betp = pignistic(self.kb, self.results.propositions, cases, found, self.solver.options)
        labels = {
            name: joined_labels(frame.values, verdicts_of(found, frame, mode, row).best)
            for name, frame, mode, row in self._verdicts
        }
        labels["status"], counts = _status(found, faults)
        figures = {column.name: column.take(found, betp) for column in self.results.columns}
        return Outcomes(figures, labels, faults, counts)

    def renamed(self, columns: Sequence[str]) -> dict[str, str]:
        """New names for the table's own columns that a result would overwrite."""
        results = {fold(name) for name in (*self.figure_names, *self.label_names)}
        taken, names = results | set(map(fold, columns)), {}
        for column in columns:
            if fold(column) in results:
                name = f"input_{column}"
                while fold(name) in taken:
                    name = f"input_{name}"
                taken.add(fold(name))
                names[column] = name
        return names


def renaming_notes(renamed: dict[str, str]) -> list[str]:
    if not renamed:
        return []
    return [
        f"The table's own {listed(renamed)} would clash with a result: "
        f"kept as {listed(renamed.values())}."
    ]


def mode_figures(figures: Figures, mode: Mode) -> list[Floats]:
    """Bel and Pl, or the mode's one figure: propositions by cases."""
    by_mode = {
        "ds": (figures.belief, figures.plausibility),
        "bayes": (figures.probability,),
        "cf": (figures.certainty,),
    }
    return [rows for rows in by_mode[mode] if rows is not None]


def verdicts_of(figures: Figures, frame: Variable, mode: Mode, start: int = 0) -> Verdicts:
    own = slice(start, start + len(frame.values))
    return judge(frame, mode, *(rows[own] for rows in mode_figures(figures, mode)))


def mass_faults(solver: BlockSolver, cases: Cases, figures: Figures) -> list[tuple[int, str]]:
    return [(row, solver.fault(cases, row)) for row in np.flatnonzero(figures.invalid).tolist()]


def is_approximate(figures: Figures) -> Flags:
    return (np.asarray(figures.error) > 0) & ~figures.invalid & ~figures.total_conflict


def _withhold(figures: Figures, rows: list[int]) -> None:
    """A row with a bad cell has no figures: they would be those of another case."""
    if rows:
        figures.conflict[rows], figures.total_conflict[rows] = np.nan, False
        figures.invalid[rows] = True
        for each in (figures.belief, figures.plausibility, figures.probability, figures.certainty):
            if each is not None:
                each[:, rows] = np.nan


def _status(figures: Figures, faults: Faults) -> tuple[Labels, Counts]:
    codes = figures.total_conflict.astype(np.uint8)
    sound = ~(figures.invalid | figures.total_conflict)
    if figures.probability is not None:
        codes[np.isnan(figures.probability).any(axis=0) & sound] = 2
    rough = np.flatnonzero(is_approximate(figures) & (codes == 0))
    bounds = np.broadcast_to(figures.error, codes.shape)[rough].tolist()
    estimates = {
        row: f"approximate, to within {bound:.2g}"
        for row, bound in zip(rough.tolist(), bounds, strict=True)
    }
    gaps = 0 if figures.certainty is None else (np.isnan(figures.certainty).any(0) & sound).sum()
    counts = Counts(len(codes), len(faults), int(np.count_nonzero(codes)), len(rough), int(gaps))
    return Labels(STATUSES, codes).replaced(estimates | faults), counts
