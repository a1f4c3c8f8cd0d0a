"""What became of each row of a block: its figures, its verdicts and its status."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass, replace

import numpy as np

from evshell.engine import BlockSolver, Cases, Figures, Floats, Options
from evshell.language.model import Mode, Query, RuleBase
from evshell.language.queries import column_name
from evshell.language.variables import Variable
from evshell.run.blocks import relay
from evshell.run.cells import Faults
from evshell.run.columns import refuse_duplicates, result_columns
from evshell.run.labels import Labels, joined_labels
from evshell.run.pignistic import pignistic
from evshell.run.solving import is_approximate, solve_in_reach, verdicts_of
from evshell.words import fold, listed

_CONFLICTS = ("", "total conflict", "total conflict with the priors")


@dataclass(frozen=True, slots=True)
class Counts:
    """Numbers of rows."""

    rows: int = 0
    bad: int = 0
    in_conflict: int = 0
    approximate: int = 0
    without_certainty: int = 0
    out_of_reach: int = 0  # of one mode; the others have their figures
    disagreements: int = 0  # between Dempster-Shafer's verdict and Bayes'

    def __add__(self, other: "Counts") -> "Counts":
        return Counts(*map(sum, zip(astuple(self), astuple(other), strict=True)))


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
        digits: int | None = None,
    ) -> None:
        self.kb, self.modes, self.pignistic, self.digits = kb, modes, pignistic, digits
        self.results = result_columns(kb, modes, pignistic, queries=queries)
        options = replace(options, progress=relay)
        self.solver = BlockSolver(kb, self.results.propositions, modes, options)
        self._first_rows: dict[Variable, int] = {}  # of the frames that are queried whole
        for row, query in enumerate(self.results.queries):
            if query.whole:
                self._first_rows.setdefault(query.whole, row)
        verdicts = []
        for frame in self._first_rows:
            verdicts += [(self._best_column(frame, mode), frame.name) for mode in modes]
            if "ds" in modes and "bayes" in modes:
                verdicts.append((_agreement_column(frame), frame.name))
        figures = [(c.name, c.query.text) for c in self.results.columns if c.query]
        refuse_duplicates(figures + verdicts)
        self.figure_names = [column.name for column in self.results.columns]
        self.label_names = [*(name for name, _ in verdicts), "status"]

    def _best_column(self, frame: Variable, mode: Mode) -> str:
        suffix = "" if mode == self.modes[0] else f"_{mode}"
        return f"{column_name(frame.name)}_best{suffix}"

    def __call__(self, cases: Cases, faults: Faults) -> Outcomes:
        labels = dict.fromkeys(self.label_names, Labels([""], np.zeros(cases.count, np.uint8)))
        if not cases.count:
            return Outcomes(dict.fromkeys(self.figure_names, np.zeros(0)), labels, {}, Counts())
        found = solve_in_reach(self.solver, cases, faults)
        if faults:  # without its bad cell, a row would get the figures of another case
            found.withhold(list(faults))
        differing = np.zeros(cases.count, bool)
        for frame, row in self._first_rows.items():
            verdicts = verdicts_of(found, frame, row)
            for mode, verdict in verdicts.items():
                labels[self._best_column(frame, mode)] = joined_labels(frame.values, verdict.best)
            if "ds" in verdicts and "bayes" in verdicts:
                differs = verdicts["ds"].differs_from(verdicts["bayes"])
                compared = verdicts["ds"].best.any(axis=0) & verdicts["bayes"].best.any(axis=0)
                codes = np.where(differs, 2, compared)
                labels[_agreement_column(frame)] = Labels(["", "agree", "disagree"], codes)
                differing |= differs
        labels["status"], counts = self._status(found, faults, int(differing.sum()))
        return Outcomes(self._figures(cases, found), labels, faults, counts)

    def _figures(self, cases: Cases, found: Figures) -> dict[str, Floats]:
        betp = None
        if self.pignistic:
            solver = self.solver
            betp = pignistic(
                self.kb, solver.propositions, cases, found, solver.options, solver.plans
            )
        figures = {column.name: column.take(found, betp) for column in self.results.columns}
        if self.digits is None:
            return figures
        return {name: rounded(column, self.digits) for name, column in figures.items()}

    def _status(self, found: Figures, faults: Faults, disagreements: int) -> tuple[Labels, Counts]:
        sound = ~(found.invalid | found.total_conflict)
        conflicts = found.total_conflict.astype(np.uint8)  # places in _CONFLICTS
        conflicts[np.isnan(found.probability).any(axis=0) & sound] = 2
        missing = [f"mode {mode} is out of reach" for mode in self.modes if mode not in found.modes]

        def status(conflict: int, estimate: str = "") -> str:
            return "; ".join(filter(None, [_CONFLICTS[conflict], *missing, estimate])) or "ok"

        bounds = np.broadcast_to(found.error, sound.shape)
        estimates = {
            row: status(conflicts[row], f"approximate, to within {bounds[row]:.2g}")
            for row in np.flatnonzero(is_approximate(found, bounds)).tolist()
        }
        counts = Counts(
            rows=len(sound),
            bad=len(faults),
            in_conflict=int(np.count_nonzero(conflicts)),
            approximate=len(estimates),
            without_certainty=int((np.isnan(found.certainty).any(axis=0) & sound).sum()),
            out_of_reach=len(sound) - len(faults) if missing else 0,
            disagreements=disagreements,
        )
        statuses = Labels([status(conflict) for conflict in range(len(_CONFLICTS))], conflicts)
        return statuses.replaced(estimates | faults), counts

    def renamed(self, columns: Sequence[str]) -> dict[str, str]:
        """New names for the table's own columns that a result would overwrite."""
        results = {fold(name) for name in (*self.figure_names, *self.label_names)}
        taken = results | set(map(fold, columns))
        names = {}
        for column in columns:
            if fold(column) in results:
                name = f"input_{column}"
                while fold(name) in taken:
                    name = f"input_{name}"
                taken.add(fold(name))
                names[column] = name
        return names


def _agreement_column(frame: Variable) -> str:
    return f"{column_name(frame.name)}_agreement"


def renaming_notes(renamed: dict[str, str]) -> list[str]:
    if not renamed:
        return []
    return [
        f"The table's own {listed(renamed)} would clash with a result: "
        f"kept as {listed(renamed.values())}."
    ]


def rounded(figures: Floats, places: int) -> Floats:
    """To `places` decimals, with halves away from 0, as figures are written on screen.

    A figure that would become 0 or 1 gets the places that it needs to stay apart.
    """
    size = np.abs(figures)
    unit = 10.0**-places
    with np.errstate(all="ignore"):
        for_small = max(2, places - 1) - 1 - np.floor(np.log10(size))
        for_nearly_one = -np.floor(np.log10(1 - size) + 1e-6)
        needed = np.select(
            [size < unit, 1 - size < unit * 0.501], [for_small, for_nearly_one], places
        )
        scale = 10.0**needed
        # 0.85 * 0.75 falls a hair short of 0.6375 in binary, so a hair is added.
        hair = min(1e-14, 10.0 ** -(places + 2))
        result = np.floor(size * (1 + hair) * scale + 0.5) / scale
    # Powers of ten are exact up to 1e22. This also leaves 0, 1 and NaN as they are.
    return np.where(needed <= 22, np.copysign(result, figures), figures)
