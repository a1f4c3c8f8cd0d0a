"""A file of cases to a file of results, in memory that does not grow with the rows."""

import re
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import chain
from typing import Any, NamedTuple

from evshell.engine import Progress
from evshell.io.files import AnyPath
from evshell.io.numbers import Mark
from evshell.io.reading import BLOCK_ROWS, read_blocks
from evshell.io.table import DataTable, filled
from evshell.io.writing import Format, Target, could_be_formula, open_output
from evshell.run.blocks import run_blocks
from evshell.run.matching import ListOptions, Matching, headings_of
from evshell.run.outcomes import Counts, RowSolver, renaming_notes
from evshell.run.series import (
    SHOWN_FAULTS,
    cases_of,
    coded_columns,
    first_faults,
    match_table,
    result_series,
)
from evshell.words import printable

# In UTF-8, the characters that steer a terminal, and every byte that cannot start one.
_CONTROL = re.compile(rb"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f]|\r(?!\n)|\xc2[\x80-\x9f]")
_ORDINARY = bytes(byte for byte in range(256) if not _CONTROL.match(bytes([byte, 0x80])))


@dataclass(frozen=True, slots=True)
class Summary:
    counts: Counts
    blank_rows: int  # skipped
    faults: tuple[str, ...]  # of the first few bad rows, with their places
    notes: tuple[str, ...]  # on how the table was read, and the questions that had no column


class _Done(NamedTuple):
    packed: Any
    counts: Counts
    blank_rows: int
    faults: list[str]
    share: float  # of the file
    refusal: str


@dataclass(frozen=True, slots=True)
class _Work:
    solver: RowSolver
    matching: Matching
    renamed: dict[str, str]
    form: Format
    by_position: bool  # nothing but its place tells which case a row is
    streamed: bool  # so it may end on a screen

    def __call__(self, table: DataTable) -> _Done:
        table = table if self.by_position else table.unpadded()
        columns = coded_columns(table, self.matching)
        found = self.solver(*cases_of(table, self.matching, columns))
        no_verdict = None if self.form.kind == "csv" else ""
        results = result_series(found.figures, found.labels, no_verdict)
        frame = table.frame.rename(self.renamed).hstack(results)
        # The distinct texts are at hand, which saves searching most cells for formulas.
        distinct: dict[str, Sequence[Any]]
        distinct = {name: labels.texts for name, labels in found.labels.items()}
        if table.separator:
            names = frame.columns
            distinct |= {names[place]: column.values for place, column in columns.items()}
        harmless = [
            name
            for name, texts in distinct.items()
            if not any(could_be_formula(text or "") for text in texts)
        ]
        packed = self.form.packed(frame, harmless)
        if self.streamed:
            packed = _without_controls(packed)
        faults = first_faults(table, found.faults)
        return _Done(packed, found.counts, table.blank_rows, faults, table.done, found.refusal)


def run_batch(
    solver: RowSolver,
    source: AnyPath,
    target: Target,
    *,
    truth: str | None = None,
    listing: ListOptions = ListOptions(),  # noqa: B008
    encoding: str | None = None,
    sheet: str | None = None,
    decimal: Mark | None = None,
    same_dialect: bool = False,
    replace: bool = False,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> Summary:
    kb = solver.kb
    form = Format.of(target)
    rows = min(solver.solver.best_size, BLOCK_ROWS)
    expected, numbers = headings_of(kb), headings_of(kb, numbers_only=True)
    blocks = read_blocks(
        source, encoding, sheet, expected, rows, padded=True, decimal=decimal, numbers=numbers
    )
    with closing(blocks):
        first = next(blocks)
        matching = match_table(kb, first, truth, None, listing)
        if same_dialect and first.separator and form.kind == "csv":
            form = Format("csv", first.separator, first.decimal_comma, first.encoding)
        renamed = solver.renamed(first.frame.columns)
        names = [*_headings(first, renamed), *solver.figure_names, *solver.label_names]
        streamed = callable(target)
        if streamed:
            names = [_without_controls(name.encode()).decode() for name in names]
        work = _Work(solver, matching, renamed, form, _by_position(first, matching), streamed)
        finished = run_blocks(work, chain([first], blocks), scheduler, progress=progress)
        output = open_output(target, form, names, [source, *kb.texts], replace=replace)
        counts, blank_rows, refusal = Counts(), 0, ""
        faults: list[str] = []
        with output as write, closing(finished):
            for done in finished:
                write(done.packed)
                counts += done.counts
                refusal = refusal or done.refusal
                blank_rows += done.blank_rows
                faults = (faults + done.faults)[:SHOWN_FAULTS]
                if progress:
                    progress(f"{counts.rows:,} rows", done.share)
    notes = (*first.notes, *matching.notes, *renaming_notes(renamed), *refusal.splitlines())
    return Summary(counts, blank_rows, tuple(faults), notes)


def _without_controls(text: bytes) -> bytes:
    """They are spelled out, as `\\x1b`. Even through a pipe, they would reach the screen."""
    if not text.translate(None, _ORDINARY):  # far quicker than the search
        return text
    return _CONTROL.sub(lambda match: printable(match[0].decode()).encode(), text)


def _by_position(first: DataTable, matching: Matching) -> bool:
    """Where the cases carry something beside answers, such as a name, a blank row is no case."""
    rows, answers = first.unpadded().frame, matching.used
    others = (rows[:, [place]] for place in range(rows.width) if place not in answers)
    return not any(filled(column).sum() >= 0.9 * rows.height for column in others)


def _headings(table: DataTable, renamed: dict[str, str]) -> Sequence[str]:
    """As they were typed, where a format allows blank and repeated ones."""
    pairs = zip(table.frame.columns, table.header, strict=True)
    return [renamed.get(column, heading) for column, heading in pairs]
