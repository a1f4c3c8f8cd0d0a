"""Reading a table's rows into the knowledge, once its layout is known."""

import html
import re
from collections import Counter

from evshell.errors import Error, option
from evshell.importers import headings, lists
from evshell.importers.columns import Column, flag, tick
from evshell.importers.headings import DETAILS, DISEASE, SYMPTOM
from evshell.importers.knowledge import Entry, Knowledge, key
from evshell.importers.layouts import SheetLayout
from evshell.importers.namings import Naming, ReadingOptions, follows
from evshell.io.layout import tidy_name
from evshell.language.marks import CIRCLE, TICKS, TYPED_TICKS, circle_is_in_doubt
from evshell.words import did_you_mean, listed, shown

_CODED = re.compile(r"([A-Za-z]{1,3}\d+) ?(?:[:=\u2013] ?|- |\((?=.*\)$))(.+)")
_MARKUP = re.compile(r"</?(?:p|br|b|i|u|em|strong|ul|ol|li|div|span|h\d)\b[^<>]*>", re.I)


def code_and_label(text: str) -> tuple[str, str] | None:
    """From `P01: Blast` or `P01 (Blast)`."""
    match = _CODED.fullmatch(text)
    return (match[1], match[2].removesuffix(")" * ("(" in text[:9]))) if match else None


class RowReader:
    """What every layout needs: names, weights and notes. By itself, it reads a list."""

    def __init__(self, layout: SheetLayout, reading: ReadingOptions, knowledge: Knowledge) -> None:
        self.layout, self.reading, self.knowledge = layout, reading, knowledge
        self.sheet = layout.sheet
        self.details = self._details()
        self.first_rows: dict[tuple[Entry, Entry], int] = {}
        self.symptom_weights = ""  # the column of a list that weighs each symptom, if any
        self.links = 0
        self.unweighed: list[int] = []  # a row for each link that has no weight
        self.dangling: dict[int, str] = {}
        self.remarks: list[str] = []

    def read(self) -> None:
        which, naming = self.layout.side, self.layout.naming
        names = self.knowledge.names(which)
        for row in range(self.sheet.height):
            name, label = self.texts(naming, row)
            if not name:
                continue
            place = self.sheet.place(row)
            if names.listed_in and not label:
                entry = self.entry(which, name, row, naming.name)
            else:
                entry = names.add(name, label, place)
            if entry is None:
                continue
            if naming.id and naming.id.cells[row]:
                names.by_id[key(naming.id.cells[row])] = entry
            self.describe(which, [entry], row)
            self.weigh(entry, self.weight(row) if self.layout.weights else None, row)
        if naming.label or (naming.id and self.sheet.is_database):
            names.listed_in = self.sheet.name

    def weigh(self, symptom: Entry, weight: float | None, row: int) -> None:
        if weight is not None and symptom.weight not in (None, weight):
            raise Error(
                f"{self.sheet.place(row)}: {shown(symptom.name)} weighs {weight:g} here, but "
                f"{symptom.weight:g} before"
            )
        symptom.weight = symptom.weight if weight is None else weight

    def texts(self, naming: Naming, row: int) -> tuple[str, str]:
        name = tidy_name(naming.name.cells[row])
        label = tidy_name(naming.label.cells[row]) if naming.label else ""
        return (name, label) if name else (label, "")

    def entry(
        self, which: str, name: str, row: int, column: Column, label: str = ""
    ) -> Entry | None:
        """None for a link in a database whose disease or symptom has since been deleted."""
        names = self.knowledge.names(which)
        found = names.find(name, "id" in column.roles)
        if found and (not label or key(label) == key(found.label)):
            return found
        if lists.is_set(name):
            raise Error(
                f"{self.sheet.place(row)}: {shown(name)} is a set, not a {which}. For masses, "
                "give each source a row, with the sets as headings"
            )
        if not found and names.listed_in:
            if self.sheet.is_database:
                self.dangling[row] = name
                return None
            known = [text for entry in names.entries for text in (entry.name, entry.label)]
            hint = did_you_mean(name, known) or "add it there"
            raise Error(
                f"{self.sheet.place(row, column)}: the {which} {shown(name)} is not in "
                f"{names.listed_in}; {hint}"
            )
        if not label and re.fullmatch(r"([A-Za-z]+)\d+ ?(?:-|\u2013|s/d|\.\.) ?\1\d+", name):
            raise Error(f"{self.sheet.place(row, column)}: write out the codes in {shown(name)}")
        return names.add(found.name if found else name, label, self.sheet.place(row))

    def weight(self, row: int) -> float | None:
        """The weight of a row, or its MB minus its MD."""
        first, *against = (self.sheet.weight(column, row) for column in self.layout.weights)
        if first is None or not any(against):
            return first
        return round(first - abs(against[0] or 0), 10)

    def link(self, symptom: Entry, disease: Entry, weight: float | None, row: int) -> None:
        self.links += 1
        if weight is None:
            self.unweighed.append(row)
            weight = self.reading.blank
        if weight is None:
            return
        pair = symptom, disease
        first = self.first_rows.setdefault(pair, row)
        before = self.knowledge.weights.setdefault(pair, weight)
        if before != weight:
            there = f"at {self.sheet.where([first])}" if first != row else "elsewhere"
            raise Error(
                f"{self.sheet.place(row)}: {shown(symptom.name)} weighs {weight:g} for "
                f"{shown(disease.name)} here, but {before:g} {there}; keep one of them"
            )

    def _details(self) -> list[tuple[Column, str, str]]:
        """Columns of notes, groups and questions, each with its role and the side that it is of."""
        found = []
        order = self.sheet.columns.index
        for column in self.layout.rest:
            role = next((role for role in DETAILS if role in column.roles), None)
            if not role or column.holds_weights or column.is_code:
                continue
            owners = {
                which: own[0].name
                for which, own in self.layout.namings.items()
                if which in headings.SIDES and len(own) == 1
                if headings.side(column.heading) in (None, which) or len(self.layout.namings) == 1
                if follows(column, own[0].name)
            }
            # A column that could be of either side is of the one that it stands after.
            which = min(owners, key=lambda w: (order(column) - order(owners[w])) % 1e6, default="")
            which = DISEASE if role == "advice" and DISEASE in owners else which
            if which == SYMPTOM or (which and role in ("advice", "description")):
                use = role if role in ("group", "question") else "note"
                self.layout.uses[column] = f"the {which}'s {use}"
                if use == "group" and order(column) == 0:  # a blank is the one above, as if merged
                    for row in range(1, len(column.cells)):
                        column.cells[row] = column.cells[row] or column.cells[row - 1]
                found.append((column, use, which))
        return found

    def describe(self, which: str, entries: list[Entry], row: int) -> None:
        for column, use, owner in self.details:
            text = column.cells[row]
            text = tidy_name(html.unescape(_MARKUP.sub(" ", text)))
            for entry in entries if owner == which and text.strip("-") else ():
                if use == "group":
                    entry.group = entry.group or text
                elif use == "question":
                    entry.question = text
                elif text not in entry.notes:
                    entry.notes.append(text)

    def finish(self) -> None:
        """Says what was lost, and stops if that is most of the table."""
        sheet = self.sheet
        if self.dangling:
            loss = (
                f"{sheet.name} has codes that the lists of diseases and symptoms lack: "
                f"{listed(dict.fromkeys(self.dangling.values()))} "
                f"({sheet.where(list(self.dangling), 5)})"
            )
            if 2 * len(self.dangling) > sheet.height:
                raise Error(f"{loss}. That is most of its rows")
            self.remarks.append(f"{loss}. Those links are left out.")
        if rows := sorted(set(self.unweighed)):
            loss = f"{len(rows):,} blank weight{'s' * (len(rows) > 1)} ({sheet.where(rows)})"
            giving = f"`{option('--blank 0.5', 'blank=0.5')}` would give them a weight"
            if self.reading.blank is not None:
                self.remarks.append(f"{loss}. Those pairs were given {self.reading.blank:g}.")
            elif 2 * len(self.unweighed) > self.links:
                raise Error(f"most pairs in {sheet.name} would be lost: {loss}; {giving}")
            else:
                self.remarks.append(f"{loss}. Those pairs are left out; {giving}.")
        self.knowledge.remarks += [*sheet.table.notes, self.layout.summary(), *self.remarks]

    def check_ticks(self, columns: list[Column]) -> None:
        marks = Counter(cell for column in columns for cell in column.filled if tick(cell))
        if circle_is_in_doubt({mark.lower().removesuffix("\ufe0f") for mark in marks}):
            raise Error(
                f"{self.sheet.name} has `{CIRCLE}` beside other marks for yes, so it could mean "
                "yes or no; write `-` for no, or use one mark for yes"
            )
        others = [mark for mark in marks if key(mark) in TICKS | TYPED_TICKS]
        if others and ("x" in marks or "X" in marks):
            raise Error(
                f"{self.sheet.name} has both {shown(others[0])} and `x`, so `x` could mean yes or "
                "no; write `-` for no, or use one mark for yes"
            )

    def two_weights(self, columns: list[Column], own: str) -> Error:
        """`own` names the symptoms' own weights, as an option would."""
        cure = f"Add {flag('ignore', own)} to use those of the pairs"
        if len(columns) == 1:
            cure += f", or {flag('ignore', self.sheet.qualified(columns[0]))} for the symptoms'"
        return Error(f"{self.sheet.name} weighs each pair, and {shown(own)} each symptom. {cure}")
