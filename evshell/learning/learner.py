"""From a table of labelled cases to the text of a knowledge base, new or refitted."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import polars as pl
from threadpoolctl import threadpool_limits

from evshell.engine import Cases
from evshell.errors import Error, option
from evshell.importers import drafting
from evshell.importers.drafting import Written
from evshell.io.layout import tidy_name
from evshell.io.table import Table, as_text
from evshell.language.model import RuleBase
from evshell.language.reading import read_text
from evshell.language.variables import Variable
from evshell.learning.columns import describe_column, hypotheses, language_of
from evshell.learning.conditions import Truths
from evshell.learning.lists import findings_in, holds_lists, list_columns
from evshell.learning.refitting import refit
from evshell.learning.rules import learn_rules
from evshell.run.matching import Listing, find_column
from evshell.run.series import cases_of, match_table
from evshell.scoring.truth import read_labels, scored_frame
from evshell.words import fold, listed, shown

SHOWN_FAULTS = 3
_FITTING = threading.RLock()


@dataclass(frozen=True, slots=True)
class Learner:
    """What to learn, from whichever rows it is given."""

    truth: str
    frame: Variable
    expert: RuleBase | None = None
    keep: frozenset[str] = frozenset()  # columns to use, whatever they look like
    priors: bool = False  # the expert's masses are fitted for the Bayesian mode
    listing: Listing = Listing()  # noqa: RUF009

    @classmethod
    def from_scratch(
        cls, table: Table, truth: str, keep: frozenset[str], listing: Listing
    ) -> "Learner":
        place = find_column(table.header, truth, table.name)
        values = hypotheses(table.frame.to_series(place), table.mark(place))
        if len(values) < 2:
            found = f"only {listed(values)}" if values else "no labels"
            raise Error(f"the column {shown(truth)} has {found}; learning needs two or more")
        if len(values) > max(20, table.frame.height / 2):
            raise Error(
                f"the column {shown(truth)} has {len(values):,} different labels in "
                f"{table.frame.height:,} rows; it should name a few kinds, each with many cases"
            )
        name = tidy_name(table.header[place])
        if not listing.columns:
            lists = [table.header[column] for column in list_columns(table, place)]
            listing = replace(listing, columns=[each for each in lists if each not in keep])
        return cls(truth, Variable(name, "frame", tuple(values)), keep=keep, listing=listing)

    @classmethod
    def from_rules(
        cls,
        expert: RuleBase,
        table: Table,
        truth: str,
        target: str | None,
        priors: bool,
        listing: Listing,
    ) -> "Learner":
        frame = scored_frame(expert, table, find_column(table.header, truth, table.name), target)
        return cls(truth, frame, expert, priors=priors, listing=listing)

    def learn(self, table: Table, progress: Callable[[float], None]) -> Written:
        labels, truths = read_labels(
            self.frame, table, find_column(table.header, self.truth, table.name)
        )
        size, remarks = len(self.frame.values), list(table.notes)
        usable = (truths >= 0) & (truths < size)
        if not usable.any():
            raise Error(
                f"no label in the column {shown(self.truth)} is a value of "
                f"{shown(self.frame.name)} ({listed(self.frame.values)})"
            )
        if blank := np.count_nonzero(truths < 0):
            remarks.append(f"Rows left out for want of a label: {blank:,}.")
        if labels[size:]:
            remarks.append(
                f"Rows left out because their label is no value of {shown(self.frame.name)}: "
                f"{np.count_nonzero(truths >= size):,} ({listed(labels[size:])})."
            )
        table, truths = table.only(usable), truths[usable]
        # On the optimiser's short vectors, BLAS's threads only spin. The limit holds for the whole
        # process while it lasts, so fits take turns, and each puts back what it found.
        with _FITTING, threadpool_limits(1):
            if self.expert:
                written = self._refitted(self.expert, table, truths, remarks, progress)
            else:
                written = self._new(table, truths, remarks)
        return replace(written, remarks=tuple(remarks))

    def _cases(self, kb: RuleBase, table: Table, remarks: list[str]) -> Cases:
        frame = kb.variables[self.frame.name]
        matching = match_table(kb, table, self.truth, frame, self.listing)
        cases, faults = cases_of(table, matching)
        remarks += matching.notes
        if faults:
            remarks.append(f"Rows with bad cells, which were taken as unanswered: {len(faults):,}.")
            remarks += [f"{table.place(r)}: {faults[r]}" for r in sorted(faults)[:SHOWN_FAULTS]]
        return cases

    def _declarations(
        self, table: Table, lists: list[int], language: str, remarks: list[str]
    ) -> dict[str, str]:
        label = find_column(table.header, self.truth, table.name)
        declared, unfit, columns = {}, dict[str, list[str]](), dict[str, list[int]]()
        for place, heading in enumerate(table.header):
            name = tidy_name(heading)
            if not name:
                unfit.setdefault("having no heading", []).append(table.frame.columns[place])
            elif place not in (label, *lists) and fold(name) != fold(self.frame.name):
                columns.setdefault(name, []).append(place)
        for name, places in columns.items():
            cells = table.frame.to_series(places[0])
            if len(places) > 1:
                cells = pl.concat([as_text(table.frame.to_series(place)) for place in places])
            column = describe_column(cells, name, table.mark(places[0]), language)
            if column.declaration and (not column.unfit or table.header[places[0]] in self.keep):
                declared[name] = column.declaration
            else:
                unfit.setdefault(column.unfit, []).append(name)
            if holds_lists(table, places[:1]):
                hint = option("--findings", "findings=")
                remarks.append(f"If {shown(name)} lists findings, name it with {hint}.")
        remarks += [f"Left out as {why}: {listed(names)}." for why, names in unfit.items()]
        return declared

    def _new(self, table: Table, truths: Truths, remarks: list[str]) -> Written:
        texts = (as_text(cells).unique().drop_nulls() for cells in table.frame)
        language = language_of(own for own in texts if len(own) <= 20)
        lists = self.listing.places(table.header, table.name)
        declared = self._declarations(table, lists, language, remarks)
        findings = findings_in(table, lists, [self.frame.name, *declared])
        declared |= {name: drafting.declaration("input", name) for name in findings}
        if not declared:
            raise Error(" ".join([f"{table.name} has no column to learn from.", *remarks]))
        frame = [drafting.declaration("frame", self.frame.name, self.frame.values)]
        if language != "en":
            frame.insert(0, f'language "{language}"')
        kb = read_text(drafting.document(frame, declared.values()))
        inputs = [kb.variables[name] for name in declared]
        cases = self._cases(kb, table, remarks)
        rules = learn_rules(self.frame, inputs, cases, truths)
        if not rules:
            remarks.append("No column tells enough about the labels to earn a rule.")
        elif idle := [variable.name for variable in inputs if variable not in rules]:
            remarks.append(f"Not needed, beside the other columns: {listed(idle)}.")
        remarks += _label_leaks(cases, truths)
        heading = drafting.comment(
            f"Learned from {cases.count:,} cases ({Path(table.name).name}). The masses were "
            "fitted together: each allows for what the other rules say."
        )
        if self.listing.unlisted == "no":
            heading += drafting.comment("A finding that a case did not list was taken as a no.")
        # A finding with no rule stays declared, so that lists which hold it can still be read.
        needed = {variable.name for variable in rules or inputs}.union(findings)
        used = [declaration for name, declaration in declared.items() if name in needed]
        return Written(drafting.document(heading, frame, used, *rules.values()))

    def _refitted(
        self,
        expert: RuleBase,
        table: Table,
        truths: Truths,
        remarks: list[str],
        progress: Callable[[float], None],
    ) -> Written:
        cases = self._cases(expert, table, remarks)
        found = refit(expert, self.frame, cases, truths, self.priors, progress)
        remarks.append(f"Rules with new masses: {len(found.changed):,} of {len(expert.sources):,}.")
        if found.kept:
            remarks.append(
                f"Kept as they were: {listed(found.kept)}. A rule is fitted if it stands in the "
                "main file, has constant masses, and bears on the labels in some case."
            )
        if expert.priors and not self.priors:
            bayes = option("--mode bayes", 'mode="bayes"')
            remarks.append(
                f"The masses were fitted without the file's priors; {bayes} counts them."
            )
        if found.changed and expert.cases:
            remarks.append("The `case` blocks still expect the old figures; see `evshell test`.")
        return Written(found.text, folder=expert.program.folder if expert.program else None)


def _label_leaks(cases: Cases, truths: Truths) -> list[str]:
    """A column that is the label under other names makes perfect scores, and a useless file."""
    kinds, remarks = len(np.unique(truths)), []
    for name, column in cases.choices.items():
        alike = len(column.sets) == kinds and cases.count >= 10 * kinds
        if alike and len(np.unique(truths * kinds + column.codes)) == kinds:
            remarks.append(
                f"{shown(name)} gives the label away in every row. If it is only known "
                f"afterwards, leave it out with {option('--ignore', 'ignore=')}."
            )
    return remarks
