"""A file of cases to a file of results, in memory that does not grow with the rows."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

from evshell.engine.options import Progress
from evshell.io.files import AnyPath
from evshell.io.reading import read_blocks
from evshell.io.table import Table, filled
from evshell.io.writing import Format, Target, could_be_formula, open_output
from evshell.run.blocks import BLOCK_ROWS, run_blocks
from evshell.run.matching import Matching, match_columns
from evshell.run.outcomes import SHOWN_FAULTS, Counts, RowSolver, renaming_notes
from evshell.run.series import cases_of, coded_columns, result_series


@dataclass(frozen=True, slots=True)
class Summary:
    counts: Counts
    blank_rows: int  # skipped
    faults: tuple[str, ...]  # of the first few bad rows, with their places
    notes: tuple[str, ...]  # on how the table was read, and the questions that had no column


@dataclass(frozen=True, slots=True)
class _Done:
    packed: Any
    counts: Counts
    blank_rows: int
    faults: list[str]
    share: float


@dataclass(frozen=True, slots=True)
class _Work:
    solver: RowSolver
    matching: Matching
    renamed: dict[str, str]
    form: Format
    by_position: bool  # nothing but its place tells which case a row is

    def __call__(self, table: Table) -> _Done:
        table = table if self.by_position else table.unpadded()
        columns = coded_columns(self.solver.kb, table, self.matching)
        found = self.solver(*cases_of(self.solver.kb, table, columns))
        results = result_series(
            found.figures, found.labels, None if self.form.kind == "csv" else ""
        )
        frame = table.frame.rename(self.renamed).hstack(results)
        # The distinct answers are at hand, which saves searching most cells for formulas.
        names = frame.columns
        harmless = [
            names[place]
            for name, place in self.matching.answered
            if table.separator and not any(could_be_formula(v or "") for v in columns[name].values)
        ]
        faults = [
            f"{table.place(r)}: {found.faults[r]}" for r in sorted(found.faults)[:SHOWN_FAULTS]
        ]
        packed = self.form.packed(frame, harmless)
        return _Done(packed, found.counts, table.blank_rows, faults, table.done)


def run_batch(
    solver: RowSolver,
    source: AnyPath,
    target: Target,
    *,
    truth: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    same_dialect: bool = False,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> Summary:
    kb, rows = solver.kb, min(solver.solver.best_size, BLOCK_ROWS)
    form = Format.of(target)
    with closing(read_blocks(source, encoding, sheet, kb.questions, rows, padded=True)) as blocks:
        first = next(blocks)
        matching = match_columns(kb, first.header, truth, first.name)
        if same_dialect and first.separator and form.kind == "csv":
            form = Format("csv", first.separator, first.decimal_comma, first.encoding)
        renamed = solver.renamed(first.frame.columns)
        work = _Work(solver, matching, renamed, form, _by_position(first, matching))
        names = [*_headings(first, renamed), *solver.figure_names, *solver.label_names]
        notes = (*first.notes, *matching.notes, *renaming_notes(renamed))
        summary = Summary(Counts(), 0, (), notes)
        finished = run_blocks(work, chain([first], blocks), scheduler, progress=progress)
        with open_output(target, form, names, [source, *kb.texts]) as write, closing(finished):
            for done in finished:
                write(done.packed)
                summary = replace(
                    summary,
                    counts=summary.counts + done.counts,
                    blank_rows=summary.blank_rows + done.blank_rows,
                    faults=(*summary.faults, *done.faults)[:SHOWN_FAULTS],
                )
                if progress:
                    progress(f"{summary.counts.rows:,} rows", done.share)
    return summary


def _by_position(first: Table, matching: Matching) -> bool:
    """Where the cases carry something beside answers, such as a name, a blank row is no case."""
    rows, answers = first.unpadded().frame, {place for _, place in matching.answered}
    others = (rows[:, [place]] for place in range(rows.width) if place not in answers)
    return not any(filled(column).sum() >= 0.9 * rows.height for column in others)


def _headings(table: Table, renamed: dict[str, str]) -> Sequence[str]:
    """As they were typed, where a format allows blank and repeated ones."""
    pairs = zip(table.frame.columns, table.header, strict=True)
    return [renamed.get(column, heading) for column, heading in pairs]
