"""Scoring a knowledge base on labelled cases, a block at a time."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from itertools import chain

import numpy as np
import polars as pl

from evshell.consult.inference import ROUNDING
from evshell.consult.report import each_value
from evshell.engine.blocks import BlockSolver
from evshell.engine.options import Options
from evshell.errors import Error
from evshell.io.reading import as_text
from evshell.io.table import Table
from evshell.language.model import TOLERANCE, Mode, RuleBase, Source
from evshell.language.variables import Variable
from evshell.run.blocks import BLOCK_ROWS, relay, run_blocks
from evshell.run.cells import add_faults
from evshell.run.labels import joined_labels
from evshell.run.matching import find_column, match_columns, variable_named
from evshell.run.outcomes import (
    SHOWN_FAULTS,
    is_approximate,
    mass_faults,
    mode_figures,
    verdicts_of,
)
from evshell.run.series import cases_of, coded_columns
from evshell.scoring.firing import fired, frame_conditions
from evshell.scoring.scores import Scores, Sums, majority_scores, sum_block
from evshell.scoring.truth import read_labels, same_frame, scored_frame
from evshell.words import listed, shown


@dataclass(frozen=True, slots=True)
class Change:
    """A case whose verdict an edit changed. Tied values are joined by `|`; none is empty."""

    mode: Mode
    line: int
    case: str
    truth: str
    before: str
    after: str

    @property
    def effect(self) -> str:
        if self.truth in (self.before, self.after):
            return "fixed" if self.after == self.truth else "broken"
        return "changed"


@dataclass(frozen=True, slots=True)
class Evaluation:
    title: str | None
    table: str
    frame: Variable
    cases: int  # those with a label
    labels: Mapping[str, int]  # how many have each, the commonest first
    baseline: Scores  # of always naming the commonest
    modes: Mapping[Mode, Scores]
    never_fired: tuple[Source, ...]
    unlabelled: int  # rows left out
    bad_rows: int  # scored with their bad cells unanswered
    faults: tuple[str, ...]  # of the first few
    approximate: int  # cases whose figures are estimates
    notes: tuple[str, ...]  # on how the table was read
    before: Mapping[Mode, Scores] | None = None  # of the knowledge base that it is set against
    changes: tuple[Change, ...] = ()

    @property
    def foreign_labels(self) -> dict[str, int]:
        """Labels that are not values of the frame. Their cases count as misses."""
        values = set(self.frame.values)
        return {label: count for label, count in self.labels.items() if label not in values}


def evaluate(
    kb: RuleBase,
    frame: pl.DataFrame | Table | Iterable[Table],
    truth: str,
    modes: Sequence[Mode] = ("ds",),
    options: Options = Options(),  # noqa: B008
    *,
    target: str | None = None,
    against: RuleBase | None = None,
    scheduler: str | None = None,
) -> Evaluation:
    """Score `kb` on a table, or on its blocks, whose column `truth` holds the labels.

    `target` names the frame that they are values of, where that is not plain. A bad cell, such as
    a value that `kb` has never seen, is taken as unanswered and counted.
    """
    blocks = _blocks(frame)
    first = next(blocks)
    relayed = replace(options, progress=relay)
    new = _Judge(kb, first, truth, modes, relayed, target)
    old = None
    if against is not None:
        old = _Judge(against, first, truth, modes, relayed, same_frame(against, new.frame))
    scorer = _Scorer(new, old, _identifier(first, new))
    tally = _Tally()
    tallies = run_blocks(scorer, chain([first], blocks), scheduler, progress=options.progress)
    with closing(tallies):
        for each in tallies:
            tally.add(each)
            if options.progress:
                options.progress("Scoring", each.done)
    if not (cases := tally.labels.total()):
        raise Error(f"{first.name} has no row with a label in the column {shown(truth)}")
    guessed = target is None and variable_named(kb, first.header[new.column]) is not new.frame
    if guessed and not tally.labels.keys() & set(new.frame.values):
        raise Error(
            f"no label in the column {shown(truth)} ({listed(tally.labels)}) is a value of "
            f"{shown(new.frame.name)} ({listed(new.frame.values)})"
        )
    return Evaluation(
        title=kb.title,
        table=first.name,
        frame=new.frame,
        cases=cases,
        labels=dict(tally.labels.most_common()),
        baseline=majority_scores(tally.labels),
        modes={mode: tally.sums[0, mode].scores(cases, new.frame.values) for mode in modes},
        never_fired=tuple(source for source in kb.sources if source.name not in tally.fired),
        unlabelled=tally.unlabelled,
        bad_rows=tally.bad_rows,
        faults=tuple(tally.faults),
        approximate=tally.approximate,
        notes=(*first.notes, *new.matching.notes),
        before={m: tally.sums[1, m].scores(cases, old.frame.values) for m in modes}
        if old
        else None,
        changes=tuple(tally.changes),
    )


def _blocks(cases: pl.DataFrame | Table | Iterable[Table]) -> Iterator[Table]:
    if isinstance(cases, pl.DataFrame):
        cases = Table.of(cases)
    return cases.blocks(BLOCK_ROWS) if isinstance(cases, Table) else iter(cases)


@dataclass(slots=True)
class _Tally:
    sums: dict[tuple[int, Mode], Sums] = field(default_factory=dict)  # 0 is new, and 1 old
    labels: Counter[str] = field(default_factory=Counter)
    fired: set[str] = field(default_factory=set)
    changes: list[Change] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)
    unlabelled: int = 0
    bad_rows: int = 0
    approximate: int = 0
    done: float = 1.0

    def add(self, other: "_Tally") -> None:
        for key, sums in other.sums.items():
            if self.sums.setdefault(key, sums) is not sums:
                self.sums[key].add(sums)
        self.labels += other.labels
        self.fired |= other.fired
        self.changes += other.changes
        self.faults = (self.faults + other.faults)[:SHOWN_FAULTS]
        self.unlabelled += other.unlabelled
        self.bad_rows += other.bad_rows
        self.approximate += other.approximate


class _Judge:
    """One knowledge base, set to a table's columns."""

    def __init__(
        self,
        kb: RuleBase,
        first: Table,
        truth: str,
        modes: Sequence[Mode],
        options: Options,
        target: str | None,
    ) -> None:
        self.kb, self.modes = kb, modes
        self.column = find_column(first.header, truth, first.name)
        self.frame = scored_frame(kb, first, self.column, target)
        self.matching = match_columns(kb, first.header, truth, first.name, self.frame)
        self.conditions = frame_conditions(kb)
        self.solver = BlockSolver(kb, [*each_value(self.frame), *self.conditions], modes, options)

    def __call__(
        self, table: Table, names: Sequence[str | None], side: int
    ) -> tuple[_Tally, dict[Mode, np.ndarray]]:
        """Its tally of labelled rows, and each mode's verdicts."""
        cases, faults = cases_of(self.kb, table, coded_columns(self.kb, table, self.matching))
        labels, truth = read_labels(self.frame, table, self.column)
        truth[truth < 0] = len(labels)  # `unknown` is a value in the other version alone
        labels.append("unknown")
        figures, size = self.solver(cases), len(self.frame.values)
        add_faults(faults, mass_faults(self.solver, cases, figures))
        tally, best = _Tally(bad_rows=len(faults)), {}
        for mode in self.modes:
            verdicts, rows = verdicts_of(figures, self.frame, mode), mode_figures(figures, mode)
            own = [each[:size] for each in rows]
            tally.sums[side, mode] = sum_block(verdicts, own, truth, labels, table.lines, names)
            best[mode] = joined_labels(self.frame.values, verdicts.best).array()
        bar = self.solver.options.threshold + TOLERANCE if self.modes[0] == "cf" else ROUNDING
        # A case in total conflict has no figures, but any rule may have had a part in it.
        supported = (mode_figures(figures, self.modes[0])[0][size:] > bar) | figures.total_conflict
        tally.labels.update({labels[i]: n for i, n in enumerate(np.bincount(truth).tolist()) if n})
        tally.fired = fired(self.kb, cases, dict(zip(self.conditions, supported, strict=True)))
        tally.faults = [f"{table.place(r)}: {faults[r]}" for r in sorted(faults)[:SHOWN_FAULTS]]
        tally.approximate = int(is_approximate(figures).sum())
        return tally, best


def _identifier(first: Table, judge: _Judge) -> int | None:
    """The first column that is neither an answer nor the label, and that tells cases apart."""
    used = {judge.column, *(place for _, place in judge.matching.answered)}
    top = first.frame.head(1000)
    spare = (place for place in range(top.width) if place not in used)
    return next((p for p in spare if as_text(top.to_series(p)).n_unique() > 0.9 * top.height), None)


@dataclass(frozen=True, slots=True)
class _Scorer:
    new: _Judge
    old: _Judge | None
    identifier: int | None

    def __call__(self, block: Table) -> _Tally:
        _, truth = read_labels(self.new.frame, block, self.new.column)
        tally = _Tally(unlabelled=int((truth < 0).sum()), done=block.done)
        if tally.unlabelled < len(truth):
            for table in block.only(truth >= 0).blocks(self.new.solver.best_size):
                tally.add(self._score(table))
        return tally

    def _score(self, table: Table) -> _Tally:
        names: list[str | None] = [None] * table.frame.height
        if self.identifier is not None:
            names = as_text(table.frame.to_series(self.identifier)).to_list()
        tally, after = self.new(table, names, 0)
        if self.old:
            older, before = self.old(table, names, 1)
            tally.sums |= older.sums
            tally.approximate = max(tally.approximate, older.approximate)
            labels, truth = read_labels(self.new.frame, table, self.new.column)
            tally.changes = [
                Change(mode, int(table.lines[i]), names[i] or "", labels[truth[i]], was[i], now[i])
                for mode, now in after.items()
                for was in [before[mode]]
                for i in np.flatnonzero(was != now).tolist()
                if set(was[i].split("|")) != set(now[i].split("|"))
            ]
        return tally
