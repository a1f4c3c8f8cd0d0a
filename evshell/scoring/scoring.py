"""Scoring a knowledge base on labelled cases, a block at a time."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import Literal, TypeVar

import numpy as np

from evshell.belief.rules import Rule
from evshell.consult.caveats import unfamiliar
from evshell.consult.report import each_value
from evshell.engine import BlockSolver, Options
from evshell.errors import Error, LimitError
from evshell.io.reading import BLOCK_ROWS
from evshell.io.table import DataTable, as_text
from evshell.language.model import TOLERANCE, Mode, RuleBase, Source
from evshell.language.variables import Variable
from evshell.run.blocks import relay, run_blocks
from evshell.run.fusion import Fusion
from evshell.run.labels import Labels, joined_labels
from evshell.run.matching import ListOptions, find_column, variable_named
from evshell.run.series import SHOWN_FAULTS, cases_of, first_faults, match_table
from evshell.run.solving import is_approximate, solve_in_reach, verdicts_of
from evshell.scoring.firing import fired, frame_conditions
from evshell.scoring.scores import Scores, Sums, majority_scores, sum_block
from evshell.scoring.truth import read_labels, scored_frame
from evshell.words import listed, shown

Key = TypeVar("Key")


@dataclass(frozen=True, slots=True)
class ChangedVerdict:
    """A case whose verdict an edit changed. Tied values are joined by `|`; none is empty."""

    mode: Mode
    line: int
    case: str
    truth: str
    before: str
    after: str

    @property
    def effect(self) -> Literal["fixed", "broken", "changed"]:
        if self.truth == self.after:
            return "fixed"
        return "broken" if self.truth == self.before else "changed"


@dataclass(frozen=True)
class Evaluation:
    title: str | None
    table: str
    frame: Variable
    cases: int  # those with a label
    labels: Mapping[str, int]  # how many have each, the commonest first
    baseline: Scores  # of always naming the commonest
    modes: Mapping[Mode, Scores]
    out_of_reach: tuple[Mode, ...]  # the modes that were asked for and have no scores
    missed: Mapping[Mode, int]  # in the other modes, the cases that are out of reach
    never_fired: tuple[Source, ...]
    unlabelled: int  # rows left out
    bad_rows: int  # scored with their bad cells unanswered
    faults: tuple[str, ...]  # of the first few
    approximate: int  # cases whose figures are estimates
    disagreements: int  # cases in which Dempster-Shafer and Bayes give different verdicts
    notes: tuple[str, ...]  # on how the table was read
    before: Mapping[Mode, Scores] | None  # of the knowledge base that it is set against
    changes: tuple[ChangedVerdict, ...]
    rule: Rule  # of combination, in the mode ds
    rules: Mapping[Rule, Scores]  # of each, if there are several to set side by side

    @property
    def foreign_labels(self) -> dict[str, int]:
        """Labels that are not values of the frame. Their cases count as misses."""
        values = set(self.frame.values)
        return {label: count for label, count in self.labels.items() if label not in values}


def evaluate(
    kb: RuleBase,
    table: DataTable | Iterable[DataTable],
    truth: str,
    modes: Sequence[Mode] = ("ds",),
    options: Options = Options(),  # noqa: B008
    *,
    target: str | None = None,
    against: RuleBase | None = None,
    scheduler: str | None = None,
    listing: ListOptions = ListOptions(),  # noqa: B008
    rules: Sequence[Rule] = ("dempster",),
) -> Evaluation:
    """Score `kb` on a table, or on its blocks, whose column `truth` holds the labels.

    `target` names the frame that they are values of, where that is not plain. A bad cell, such as
    a value that `kb` has never seen, is taken as unanswered and counted.
    """
    blocks = table.blocks(BLOCK_ROWS) if isinstance(table, DataTable) else iter(table)
    first = next(blocks)
    new = _Version(kb, first, truth, modes, options, target, listing, rules[0])
    old = None
    if against is not None:
        same_name = next(iter(against.variables_named(new.frame.name)), None)
        old = _Version(against, first, truth, modes, options, same_name, listing, rules[0])
    rivals = {rules[0]: new} if len(rules) > 1 and "ds" in modes else {}
    for rule in rules if len(rules) > 1 else ():
        if rule not in rivals:
            rivals[rule] = _Version(kb, first, truth, ("ds",), options, target, listing, rule)
    scorer = _Scorer(new, old, rivals, _identifier(first, new))
    tally = _Tally()
    tallies = run_blocks(scorer, chain([first], blocks), scheduler, progress=options.progress)
    with closing(tallies):
        for each in tallies:
            tally.add(each)
            if options.progress:
                options.progress("Scoring", each.done)

    cases = tally.labels.total()
    if not cases:
        raise Error(f"{first.name} has no row with a label in the column {shown(truth)}")
    guessed = target is None and variable_named(kb, first.header[new.column]) is not new.frame
    if guessed and tally.labels.keys().isdisjoint(new.frame.values):
        raise Error(
            f"no label in the column {shown(truth)} ({listed(tally.labels)}) is a value of "
            f"{shown(new.frame.name)} ({listed(new.frame.values)})"
        )
    scored = [mode for mode in modes if tally.missed[mode] < cases]
    if not scored:
        raise LimitError(tally.refusal)
    before = None
    if old is not None:
        before = {mode: tally.before[mode].scores(cases, old.frame.values) for mode in scored}
    return Evaluation(
        title=kb.title,
        table=first.name,
        frame=new.frame,
        cases=cases,
        labels=dict(tally.labels.most_common()),
        baseline=majority_scores(tally.labels),
        modes={mode: tally.sums[mode].scores(cases, new.frame.values) for mode in scored},
        out_of_reach=tuple(mode for mode in modes if mode not in scored),
        missed={mode: tally.missed[mode] for mode in scored if tally.missed[mode]},
        never_fired=tuple(source for source in kb.sources if source.name not in tally.fired),
        unlabelled=tally.rows["unlabelled"],
        bad_rows=tally.rows["bad"],
        faults=tuple(tally.faults),
        approximate=tally.rows["approximate"],
        disagreements=tally.rows["disagreements"],
        notes=(
            *first.notes,
            *new.matching.notes,
            *_unfamiliar_notes(tally),
            *tally.refusal.splitlines(),
        ),
        before=before,
        changes=tuple(change for change in tally.changes if change.mode in scored),
        rule=rules[0],
        rules={rule: sums.scores(cases, new.frame.values) for rule, sums in tally.by_rule.items()},
    )


@dataclass(slots=True)
class _Tally:
    """What some rows add to an evaluation."""

    sums: dict[Mode, Sums] = field(default_factory=dict)
    before: dict[Mode, Sums] = field(default_factory=dict)
    by_rule: dict[Rule, Sums] = field(default_factory=dict)
    missed: Counter[Mode] = field(default_factory=Counter)  # cases that are out of reach
    refusal: str = ""
    labels: Counter[str] = field(default_factory=Counter)
    rows: Counter[str] = field(default_factory=Counter)  # how many are of each kind
    unfamiliar: Counter[str] = field(default_factory=Counter)  # answers, by `open` question
    fired: set[str] = field(default_factory=set)
    changes: list[ChangedVerdict] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)
    done: float = 1.0  # the share of the file that had been read

    def add(self, other: "_Tally") -> None:
        _add_sums(self.sums, other.sums)
        _add_sums(self.before, other.before)
        _add_sums(self.by_rule, other.by_rule)
        self.missed += other.missed
        self.refusal = self.refusal or other.refusal
        self.labels += other.labels
        self.rows += other.rows
        self.unfamiliar += other.unfamiliar
        self.fired |= other.fired
        self.changes += other.changes
        self.faults = (self.faults + other.faults)[:SHOWN_FAULTS]


def _add_sums(ours: dict[Key, Sums], theirs: Mapping[Key, Sums]) -> None:
    for key, sums in theirs.items():
        ours[key] = ours[key] + sums if key in ours else sums


def _unfamiliar_notes(tally: _Tally) -> list[str]:
    if not tally.unfamiliar:
        return []
    return [
        "Answers outside what the rules know, which gave no support: "
        f"{tally.unfamiliar.total():,} (to {listed(tally.unfamiliar)})."
    ]


class _Version:
    """One version of a knowledge base, matched to a table's columns."""

    def __init__(
        self,
        kb: RuleBase,
        first: DataTable,
        truth: str,
        modes: Sequence[Mode],
        options: Options,
        target: str | None,
        listing: ListOptions,
        rule: Rule,
    ) -> None:
        self.kb, self.modes, self.threshold = kb, modes, options.threshold
        self.column = find_column(first.header, truth, first.name)
        self.frame = scored_frame(kb, first, self.column, target)
        self.matching = match_table(kb, first, truth, self.frame, listing)
        self.conditions = frame_conditions(kb)
        asked = [*each_value(self.frame), *self.conditions]
        self.solver: BlockSolver | Fusion = (
            BlockSolver(kb, asked, modes, replace(options, progress=relay))
            if rule == "dempster"
            else Fusion(kb, asked, rule)
        )

    def score(
        self, table: DataTable, names: Sequence[str | None]
    ) -> tuple[_Tally, dict[Mode, Labels]]:
        """The tally of labelled rows, and each mode's verdict on each."""
        cases, faults = cases_of(table, self.matching)
        labels, truth = read_labels(self.frame, table, self.column)
        truth[truth < 0] = len(labels)  # `unknown` is a value in the other version alone
        labels.append("unknown")
        solved = solve_in_reach(self.solver, cases, faults)
        figures, size = solved.figures, len(self.frame.values)
        missed = Counter({mode: int(rows.sum()) for mode, rows in solved.missed.items()})
        tally = _Tally(missed=missed, refusal=solved.refusal)
        verdicts = verdicts_of(figures, self.frame)
        best = {}
        for mode, verdict in verdicts.items():
            tally.sums[mode] = sum_block(verdict, truth, labels, table.lines, names)
            best[mode] = joined_labels(self.frame.values, verdict.best)
        if "ds" in verdicts and "bayes" in verdicts:
            tally.rows["disagreements"] = int(verdicts["ds"].differs_from(verdicts["bayes"]).sum())
        outside = unfamiliar(self.kb, cases)
        tally.unfamiliar.update({v.name: int(rows.sum()) for v, rows in outside.items()})
        tally.rows["bad"] = len(faults)
        tally.rows["approximate"] = int(is_approximate(figures, figures.error).sum())
        tally.labels = +Counter(dict(zip(labels, np.bincount(truth).tolist(), strict=False)))
        tally.faults = first_faults(table, faults)

        mode = min(self.modes, key=missed.__getitem__)
        least = self.threshold + TOLERANCE if mode == "cf" else 0.0
        # In a case that has no figures, any rule may have had a part.
        supported = (
            (figures.of(mode)[0][size:] > least) | figures.total_conflict | solved.missed[mode]
        )
        tally.fired = fired(self.kb, cases, dict(zip(self.conditions, supported, strict=True)))
        return tally, best


def _identifier(first: DataTable, version: _Version) -> int | None:
    """The first column that is neither an answer nor the label, and that tells cases apart."""
    used = {version.column, *version.matching.used}
    top = first.frame.head(1000)
    for place, column in enumerate(top.iter_columns()):
        with suppress(Error):  # it cannot be written as text
            if place not in used and as_text(column).n_unique() > 0.9 * top.height:
                return place
    return None


@dataclass(frozen=True, slots=True)
class _Scorer:
    """The work on one block."""

    new: _Version
    old: _Version | None
    rivals: Mapping[Rule, _Version]  # the new version under each rule that is compared
    identifier: int | None

    def __call__(self, block: DataTable) -> _Tally:
        _, truth = read_labels(self.new.frame, block, self.new.column)
        labelled = truth >= 0
        tally = _Tally(rows=Counter(unlabelled=int((~labelled).sum())), done=block.done)
        if labelled.any():
            for table in block.only(labelled).blocks(self.new.solver.best_size):
                tally.add(self._score(table))
        return tally

    def _score(self, table: DataTable) -> _Tally:
        names: list[str | None] = [None] * table.frame.height
        if self.identifier is not None:
            names = as_text(table.frame.to_series(self.identifier)).to_list()
        tally, after = self.new.score(table, names)
        for rule, version in self.rivals.items():
            own = tally if version is self.new else version.score(table, names)[0]
            tally.by_rule[rule] = own.sums["ds"]
        if self.old is None:
            return tally
        older, before = self.old.score(table, names)
        tally.before = older.sums
        if older.refusal and not tally.refusal:
            tally.refusal = f"Before the edit, some cases are out of reach. {older.refusal}"
        tally.rows["approximate"] = max(tally.rows["approximate"], older.rows["approximate"])
        labels, truth = read_labels(self.new.frame, table, self.new.column)
        for mode in filter(before.__contains__, after):
            old, new = before[mode].array(), after[mode].array()
            for row in np.flatnonzero(old != new).tolist():
                was, now = old[row], new[row]
                if set(was.split("|")) != set(now.split("|")):  # values may have been reordered
                    line, name = int(table.lines[row]), names[row] or ""
                    tally.changes.append(
                        ChangedVerdict(mode, line, name, labels[truth[row]], was, now)
                    )
        return tally
