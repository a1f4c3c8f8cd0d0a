"""From a table of labelled cases to the text of a knowledge base, new or refitted."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import polars as pl

from evshell.engine import Cases
from evshell.errors import Error, option
from evshell.importers import drafting
from evshell.importers.drafting import Written
from evshell.io.layout import tidy_name
from evshell.io.table import DataTable, as_text
from evshell.language.model import RuleBase
from evshell.language.reading import read_text
from evshell.language.variables import Variable
from evshell.language.writing import quote, write_number
from evshell.learning.columns import ColumnKind, describe_column, hypotheses, language_of
from evshell.learning.conditions import known_range
from evshell.learning.lists import findings_in, holds_lists, list_columns
from evshell.learning.new_rules import learn_rules
from evshell.learning.refitting import refit
from evshell.learning.rules import BASE_RATES
from evshell.learning.weights import Truths
from evshell.run.findings import OTHER_FINDINGS
from evshell.run.matching import ListOptions, find_column
from evshell.run.series import cases_of, match_table
from evshell.scoring.truth import read_labels, scored_frame
from evshell.words import fold, in_words, listed, shown

SHOWN_FAULTS = 3


@dataclass(frozen=True, slots=True)
class Learner:
    """What to learn, from whichever rows it is given."""

    truth: str
    frame: Variable
    expert: RuleBase | None = None
    keep: frozenset[str] = frozenset()  # columns to use, whatever they look like
    priors: bool = False  # the expert's masses are fitted for the Bayesian mode
    listing: ListOptions = ListOptions()  # noqa: RUF009
    codes: Mapping[str, bool] = field(default_factory=dict)  # by column: codes, or else amounts
    coverage: float | None = None  # how often the shortlist must hold the truth
    ignored: tuple[str, ...] = ()  # the columns that were taken out of the table

    @classmethod
    def from_scratch(
        cls, table: DataTable, truth: str, keep: frozenset[str], listing: ListOptions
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
        table: DataTable,
        truth: str,
        target: str | None,
        priors: bool,
        listing: ListOptions,
    ) -> "Learner":
        frame = scored_frame(expert, table, find_column(table.header, truth, table.name), target)
        return cls(truth, frame, expert, priors=priors, listing=listing)

    def learn(self, table: DataTable, progress: Callable[[float], None]) -> Written:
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
        if self.expert:
            written = self._refitted(self.expert, table, truths, remarks, progress)
        else:
            written = self._new(table, truths, remarks, progress)
        return replace(written, remarks=tuple(remarks))

    def _cases(self, kb: RuleBase, table: DataTable, remarks: list[str]) -> Cases:
        frame = kb.variables[self.frame.name]
        matching = match_table(kb, table, self.truth, frame, self.listing)
        cases, faults = cases_of(table, matching)
        remarks += matching.notes
        if faults:
            remarks.append(f"Rows with bad cells, which were taken as unanswered: {len(faults):,}.")
            remarks += [f"{table.place(r)}: {faults[r]}" for r in sorted(faults)[:SHOWN_FAULTS]]
        return cases

    def _columns(
        self, table: DataTable, lists: list[int], language: str, remarks: list[str]
    ) -> tuple[dict[str, ColumnKind], list[str]]:
        """Those to learn from, by name, and the names of the others."""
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
            heading, mark = table.header[places[0]], table.mark(places[0])
            column = describe_column(cells, name, mark, language, self.codes.get(heading))
            if self.codes.get(heading) is False and not column.declaration.startswith("number"):
                remarks.append(f"{shown(name)} has too few figures to be taken as a number.")
            if column.codes and heading not in self.codes:
                remarks.append(
                    f"The numbers in {shown(name)} were taken as codes. If they are amounts, "
                    f"name it with {option('--numeric', 'numeric=')}."
                )
            if column.declaration and (not column.unfit or heading in self.keep):
                declared[name] = column
            else:
                unfit.setdefault(column.unfit, []).append(name)
            if holds_lists(table, places[:1]):
                hint = option("--findings", "findings=")
                remarks.append(f"If {shown(name)} lists findings, name it with {hint}.")
        remarks += [f"Left out as {why}: {listed(names)}." for why, names in unfit.items()]
        return declared, [name for name in columns if name not in declared]

    def _new(
        self,
        table: DataTable,
        truths: Truths,
        remarks: list[str],
        progress: Callable[[float], None],
    ) -> Written:
        texts = (as_text(cells).unique().drop_nulls() for cells in table.frame)
        language = language_of(own for own in texts if len(own) <= 20)
        lists = self.listing.places(table.header, table.name)
        columns, left_out = self._columns(table, lists, language, remarks)
        declared = {name: column.declaration for name, column in columns.items()}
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
        codes = [name for name, column in columns.items() if column.codes]
        found = learn_rules(self.frame, inputs, cases, truths, codes, self.coverage, progress)
        rules = found.by_input
        if not rules:
            remarks.append(
                "No rules beat the baseline on unseen cases, so the file has only the base rates."
            )
        elif idle := [variable.name for variable in inputs if variable not in rules]:
            remarks.append(
                f"Not needed, beside the other columns: {in_words(list(map(shown, idle)))}."
            )
        remarks += found.remarks + _label_leaks(cases, truths)
        heading = drafting.comment(
            f"Learned from {cases.count:,} cases ({Path(table.name).name}). The masses were "
            "fitted together: each allows for what the other rules say."
        )
        if self.listing.unlisted == "no":
            heading += drafting.comment("A finding that a case did not list was taken as a no.")
        frame[-1] += " calibrated"
        if found.shortlist is not None:
            frame[-1] += f" shortlist {write_number(found.shortlist)}  # coverage {self.coverage}"
        # Every column stays answerable, whether or not it earned a rule.
        for name in columns:
            declared[name] += _open_clause(kb.variables[name], cases)
        if lists:
            declared.setdefault(OTHER_FINDINGS, f"input {OTHER_FINDINGS} open")
        unread = {*left_out, *map(tidy_name, self.ignored)} - {"", self.frame.name, *declared}
        ignored = [drafting.flowed("ignore ", sorted(map(quote, unread)))] if unread else []
        sections = heading, frame, [*declared.values(), *ignored], found.base, *rules.values()
        return Written(drafting.document(*sections))

    def _refitted(
        self,
        expert: RuleBase,
        table: DataTable,
        truths: Truths,
        remarks: list[str],
        progress: Callable[[float], None],
    ) -> Written:
        cases = self._cases(expert, table, remarks)
        found = refit(expert, self.frame, cases, truths, self.priors, progress)
        remarks.append(f"Rules with new masses: {len(found.changed):,} of {len(expert.stated):,}.")
        if found.has_new_base:
            remarks.append(f"The base rates were added, as the evidence `{BASE_RATES}`.")
        if found.kept:
            remarks.append(
                "A rule is fitted if it has a constant to fit, and bears on the labels in some "
                f"case. Kept as they were: {in_words(list(map(shown, found.kept)))}."
            )
        if expert.priors and not self.priors:
            bayes = option("--mode bayes", 'mode="bayes"')
            remarks.append(
                f"The masses were fitted without the file's priors; {bayes} counts them."
            )
        if found.changed and self.frame.shortlist is not None:
            remarks.append("The `shortlist` was set for the old masses; see `evshell evaluate`.")
        if found.changed and expert.cases:
            remarks.append("The `case` blocks still expect the old figures; see `evshell test`.")
        return Written(found.text)


def _open_clause(variable: Variable, cases: Cases) -> str:
    known = known_range(variable, cases) if variable.kind == "number" else None
    return f" in {'..'.join(map(write_number, known))} open" if known else " open"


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
