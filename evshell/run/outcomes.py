"""What became of each row of a block: its figures, its verdicts and its status."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass, replace

import numpy as np

from evshell.belief.rules import Rule
from evshell.consult.caveats import unfamiliar
from evshell.engine import BlockSolver, Cases, Floats, Options, number
from evshell.language.model import Mode, Quantity, Query, RuleBase
from evshell.language.propositions import Proposition
from evshell.language.queries import column_name
from evshell.language.variables import Variable
from evshell.run.blocks import relay
from evshell.run.cells import Faults
from evshell.run.columns import refuse_duplicates, result_columns
from evshell.run.fusion import Fusion
from evshell.run.labels import Labels, joined_labels
from evshell.run.notes import NoteColumn
from evshell.run.pignistic import pignistic
from evshell.run.solving import Solved, is_approximate, solve_in_reach, verdicts_of
from evshell.words import fold, listed

_CONFLICTS = ("ok", "total conflict", "total conflict with the priors")


@dataclass(frozen=True, slots=True)
class Counts:
    """Numbers of rows."""

    rows: int = 0
    bad: int = 0
    in_conflict: int = 0
    approximate: int = 0
    without_certainty: int = 0
    out_of_reach: int = 0  # of some mode
    unsolved: int = 0  # out of every mode's reach
    disagreements: int = 0  # between Dempster-Shafer's verdict and Bayes'
    unfamiliar: int = 0  # with an answer outside what the rules know

    def __add__(self, other: "Counts") -> "Counts":
        return Counts(*map(sum, zip(astuple(self), astuple(other), strict=True)))


@dataclass(frozen=True, slots=True)
class Outcomes:
    figures: dict[str, Floats]  # by column; NaN where there is none
    labels: dict[str, Labels]  # the verdicts, and then the status
    faults: Faults
    counts: Counts
    refusal: str = ""  # why some row is out of reach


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
        quantities: Sequence[Quantity] = (),
        rule: Rule = "dempster",
        notes: bool = False,
    ) -> None:
        self.kb, self.modes, self.pignistic, self.digits = kb, modes, pignistic, digits
        self.results = result_columns(kb, modes, pignistic, queries=queries)
        options = replace(options, progress=relay)

        def solver_of(propositions: Sequence[Proposition]) -> BlockSolver | Fusion:
            if rule == "dempster":
                return BlockSolver(kb, propositions, modes, options)
            return Fusion(kb, propositions, rule, pignistic)

        self.solver = solver_of(self.results.propositions)
        self.notes = NoteColumn(kb, solver_of) if notes else None
        self._first_rows: dict[Variable, int] = {}  # of the frames that are queried whole
        for row, query in enumerate(self.results.queries):
            if query.whole:
                self._first_rows.setdefault(query.whole, row)
        verdicts = []
        for frame in self._first_rows:
            verdicts += [(self._best_column(frame, mode), frame.name) for mode in modes]
            if frame.labels:
                verdicts.append((_label_column(frame), frame.name))
            if "ds" in modes and "bayes" in modes:
                verdicts.append((_agreement_column(frame), frame.name))
            if frame.shortlist is not None and modes[0] != "cf":
                verdicts.append((_shortlist_column(frame), frame.name))
        if any(variable.open for variable in kb.variables.values()):
            verdicts.append(("unfamiliar", "unfamiliar"))
        if notes:
            verdicts.append(("notes", "notes"))
        figures = [(c.name, c.query.text) for c in self.results.columns if c.query]
        self.quantities = tuple({each.name: each for each in quantities}.values())
        numbers = [(quantity.column, quantity.name) for quantity in self.quantities]
        refuse_duplicates([*figures, *verdicts, *numbers, ("conflict",) * 2, ("status",) * 2])
        self.figure_names = [column.name for column in self.results.columns]
        self.figure_names += [name for name, _ in numbers]
        self.label_names = [*(name for name, _ in verdicts), "status"]

    def _best_column(self, frame: Variable, mode: Mode) -> str:
        suffix = "" if mode == self.modes[0] else f"_{mode}"
        return f"{column_name(frame.name)}_best{suffix}"

    def __call__(self, cases: Cases, faults: Faults) -> Outcomes:
        labels = dict.fromkeys(self.label_names, Labels([""], np.zeros(cases.count, np.uint8)))
        if not cases.count:
            return Outcomes(dict.fromkeys(self.figure_names, np.zeros(0)), labels, {}, Counts())
        solved = solve_in_reach(self.solver, cases, faults)
        found = solved.figures
        if faults:  # without its bad cell, a row would get the figures of another case
            found.withhold(list(faults))
        differing = np.zeros(cases.count, bool)
        for frame, row in self._first_rows.items():
            verdicts = verdicts_of(found, frame, row)
            for mode, verdict in verdicts.items():
                labels[self._best_column(frame, mode)] = joined_labels(frame.values, verdict.best)
            if frame.labels:
                best = verdicts[self.modes[0]].best
                labels[_label_column(frame)] = joined_labels(frame.labels, best)
            if _shortlist_column(frame) in labels:
                running = verdicts[self.modes[0]].running
                labels[_shortlist_column(frame)] = joined_labels(frame.values, running)
            if "ds" in verdicts and "bayes" in verdicts:
                differs = verdicts["ds"].differs_from(verdicts["bayes"])
                compared = verdicts["ds"].best.any(axis=0) & verdicts["bayes"].best.any(axis=0)
                codes = np.where(differs, 2, compared)
                labels[_agreement_column(frame)] = Labels(["", "agree", "disagree"], codes)
                differing |= differs
        labels["status"], counts = self._status(solved, faults, int(differing.sum()))
        if self.notes:
            labels["notes"] = self.notes(cases, found.invalid)
        if outside := unfamiliar(self.kb, cases):
            flags = np.array(list(outside.values()))
            labels["unfamiliar"] = joined_labels([variable.name for variable in outside], flags)
            counts = replace(counts, unfamiliar=int(flags.any(axis=0).sum()))
        return Outcomes(self._figures(cases, solved), labels, faults, counts, solved.refusal)

    def _figures(self, cases: Cases, solved: Solved) -> dict[str, Floats]:
        found, betp, solver = solved.figures, solved.pignistic, self.solver
        if self.pignistic and isinstance(solver, BlockSolver):
            in_reach = replace(found, invalid=found.invalid | solved.missed.get("ds", False))
            betp = pignistic(
                self.kb, solver.propositions, cases, in_reach, solver.options, solver.plans
            )
        figures = {column.name: column.take(found, betp) for column in self.results.columns}
        for quantity in self.quantities:
            amounts = number(quantity.expression, cases)
            is_known = np.isfinite(amounts) & ~found.invalid
            figures[quantity.column] = np.where(is_known, amounts, np.nan)
        if self.digits is None:
            return figures
        return {name: rounded(column, self.digits) for name, column in figures.items()}

    def _status(self, solved: Solved, faults: Faults, disagreements: int) -> tuple[Labels, Counts]:
        found = solved.figures
        sound = ~(found.invalid | found.total_conflict)
        missed = {mode: rows & sound for mode, rows in solved.missed.items()}
        conflicts = found.total_conflict.astype(np.uint8)  # places in _CONFLICTS
        no_chances = np.isnan(found.probability).any(axis=0)
        conflicts[no_chances & sound & np.logical_not(missed.get("bayes", False))] = 2
        bounds = np.broadcast_to(found.error, sound.shape)
        estimated = is_approximate(found, bounds)
        out_of_reach = np.any(list(missed.values()), axis=0)

        def status(row: int) -> str:
            parts = [_CONFLICTS[conflicts[row]]] if conflicts[row] else []
            parts += [f"mode {mode} is out of reach" for mode in missed if missed[mode][row]]
            if estimated[row]:
                parts.append(f"approximate, to within {bounds[row]:.2g}")
            return "; ".join(parts)

        marked = {row: status(row) for row in np.flatnonzero(estimated | out_of_reach).tolist()}
        counts = Counts(
            rows=len(sound),
            bad=len(faults),
            in_conflict=int(np.count_nonzero(conflicts)),
            approximate=int(estimated.sum()),
            without_certainty=int((np.isnan(found.certainty).any(axis=0) & sound).sum()),
            out_of_reach=int(out_of_reach.sum()),
            unsolved=int(np.all(list(missed.values()), axis=0).sum()),
            disagreements=disagreements,
        )
        return Labels(list(_CONFLICTS), conflicts).replaced(marked | faults), counts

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


def _label_column(frame: Variable) -> str:
    return f"{column_name(frame.name)}_best_label"


def _shortlist_column(frame: Variable) -> str:
    return f"{column_name(frame.name)}_shortlist"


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
            [size < unit, (size < 1) & (1 - size < unit * 0.501)],
            [for_small, for_nearly_one],
            places,
        )
        scale = 10.0**needed
        # 0.85 * 0.75 falls a hair short of 0.6375 in binary, so a hair is added.
        hair = min(1e-14, 10.0 ** -(places + 2))
        result = np.floor(size * (1 + hair) * scale + 0.5) / scale
    # Powers of ten are exact up to 1e22. This also leaves 0, 1 and NaN as they are.
    return np.where(needed <= 22, np.copysign(result, figures), figures)
