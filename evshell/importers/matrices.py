"""Tables with names as headings: a matrix of weights or ticks, and a row of masses per source."""

from collections import Counter

from evshell.errors import Error, option
from evshell.importers import headings, lists
from evshell.importers.columns import Column, flag, is_weight, tick
from evshell.importers.headings import DISEASE, SYMPTOM
from evshell.importers.knowledge import Entry, Premise, Rule
from evshell.importers.layouts import column_options, names_in_set
from evshell.importers.rows import RowReader, code_and_label
from evshell.words import listed, shown


class MatrixReader(RowReader):
    def read(self) -> None:
        """A blank cell is no link. A tick takes its symptom's weight, if that has one."""
        layout, sheet, which = self.layout, self.sheet, self.layout.side
        naming = layout.naming
        self._check_shape(naming.name)
        firsts = [column.cells[0] for column in layout.across]
        labelled = not naming.name.cells[0] and not any(map(is_weight, firsts))
        across = self._across(labelled)
        rows = list(range(labelled, sheet.height))
        own = self._own_weights(rows, across)
        ticks = [Column("", "", [column.cells[row] for row in rows]) for column in across if own]
        if not all(column.holds_ticks for column in ticks):
            if own is True:
                raise Error(f"{sheet.name} has weights both in its cells and in a row; keep one")
            raise self.two_weights([], str(own))
        texts = {row: self.texts(naming, row) for row in rows}
        down = {
            row: self.entry(which, name, row, naming.name, label)
            for row, (name, label) in texts.items()
            if name
        }
        copies, twins = Counter(down.values()), len(set(across.values())) < len(across)
        for row in rows:
            entry = down.get(row)
            if entry:
                self.describe(which, [entry], row)
                self.weigh(entry, self.weight(row) if layout.weights else None, row)
            # Most cells are blank, which matters only where another may give the same pair.
            repeated = twins or copies[entry] > 1
            for column, other in across.items():
                if not (cell := column.cells[row]) and not repeated:
                    continue
                weight = 1.0 if own and cell == "1" else sheet.weight(column, row, layout.across)
                if entry:
                    symptom, disease = (entry, other) if which == SYMPTOM else (other, entry)
                    self.link(
                        symptom, disease, symptom.weight if own and weight else weight or 0, row
                    )
                elif weight and row not in down:
                    raise Error(f"{sheet.place(row)}: this row has weights, but no {which}")

    def _check_shape(self, names: Column) -> None:
        layout, sheet = self.layout, self.sheet
        if layout.side == DISEASE and len(names.filled) > 2 * len(set(names.filled)):
            raise Error(
                f"{sheet.name} has many rows for each disease, and no column of symptoms. "
                "If each row is one case, use "
                f"{option('`evshell learn` with --truth', 'learn, with the truth in')} "
                f"{shown(names.name)}" + self._pairs_cure()
            )
        texts = [c.name for c in layout.rest if not c.holds_weights and not any(c.roles)]
        if texts and (len(texts) >= len(layout.across) or len(layout.across) == 1):
            raise Error(
                f"{sheet.name} is no matrix of weights: it has words under {listed(texts)}. Write "
                "a number or a tick in each cell" + self._pairs_cure()
            )
        if unnamed := [column.name for column in layout.across if not column.heading]:
            raise Error(f"{sheet.name}: {shown(unnamed[0])} has weights, but no heading")
        if layout.side == DISEASE and layout.weights:
            raise Error(
                f"{sheet.name} has a row for each disease, so {shown(layout.weights[0].name)} "
                f"cannot weigh the symptoms. Add {flag('ignore', layout.weights[0].name)} or, if "
                "it is a symptom, give it a fuller name"
            )
        self.check_ticks(layout.across)
        self._check_stray_figures()

    def _check_stray_figures(self) -> None:
        """One full column of figures among ticks is likely a weight under an unusual heading."""
        layout, sheet = self.layout, self.sheet
        ticks = [column for column in layout.across if column.holds_ticks]
        others = [column for column in layout.across if column not in ticks]
        if len(others) != 1 or len(ticks) < 2 or len(others[0].filled) < max(sheet.height, 2):
            return
        stray = others[0]
        has_marks = any(tick(cell) for column in ticks for cell in column.filled)
        is_coded = [bool(lists.CODE.fullmatch(column.heading)) for column in (stray, *ticks)]
        if is_coded[0] or not (has_marks or all(is_coded[1:]) or "weight" in stray.roles):
            return
        cure = f"If it is no {headings.opposite(layout.side)}, add {flag('ignore', stray.name)}"
        if layout.side == SYMPTOM and not stray.passes(sheet.scale):
            cure += f"; if it weighs each symptom, add {flag('weight', stray.name)}"
        raise Error(
            f"in {sheet.name}, only {shown(stray.name)} holds figures, and the rest ticks. {cure}; "
            "otherwise write each tick as 1.0"
        )

    def _pairs_cure(self) -> str:
        texts = [column for column in self.layout.rest if not column.holds_weights]
        cure = f"; if each row links a disease to a symptom, add {column_options()}"
        return cure if texts and len(self.layout.across) <= 2 else ""

    def _across(self, labelled: bool) -> dict[Column, Entry]:
        """What each column is about. Labels are in the headings, or in the row under them."""
        columns, which = self.layout.across, headings.opposite(self.layout.side)
        coded = [code_and_label(column.heading) for column in columns]
        found = {}
        for column, parts in zip(columns, coded, strict=True):
            name, label = column.heading, column.cells[0] * labelled
            if parts and all(coded) and not labelled:
                name, label = parts
            if entry := self.entry(which, name, 0, column, label):
                found[column] = entry
        return found

    def _own_weights(self, rows: list[int], across: dict[Column, Entry]) -> str | bool:
        """The column that weighs each symptom, or True if a row does, which then leaves `rows`."""
        layout = self.layout
        names = layout.naming
        for row in rows if layout.side == DISEASE else ():
            name = self.texts(names, row)[0]
            if "weight" in headings.roles(name) and headings.is_known(name):
                for column, symptom in across.items():
                    self.weigh(symptom, self.sheet.weight(column, row, layout.across), row)
                rows.remove(row)
                self.remarks.append(f"Took {self.sheet.where([row])} as the symptoms' weights.")
                return True
        return layout.weights[0].name if layout.weights else self.symptom_weights


class MassReader(RowReader):
    def read(self) -> None:
        """Each row is a piece of evidence or, if it is headed by a symptom, that symptom's rule."""
        layout, sheet = self.layout, self.sheet
        sets = {column: self._members(column) for column in layout.across}
        naming = next(iter(layout.namings[layout.side]), None)
        for row in range(sheet.height):
            masses = {column: sheet.weight(column, row, layout.across) or 0 for column in sets}
            total = sum(masses.values())
            states_ignorance = any(not own and c.cells[row] for c, own in sets.items())
            has_ticks = any(tick(column.cells[row]) for column in sets)
            if has_ticks or min(masses.values()) < 0:
                raise Error(f"{sheet.place(row)}: each mass must be a number from 0 to 1")
            if total > 1.01 or (states_ignorance and total < 0.99):
                raise Error(f"{sheet.place(row)}: these masses sum to {total:g}, not 1")
            name, label = self.texts(naming, row) if naming else ("", "")
            premise: Premise = []
            if naming and layout.side == SYMPTOM:
                if not (symptom := name and self.entry(SYMPTOM, name, row, naming.name, label)):
                    raise Error(f"{sheet.place(row)}: this row has masses, but no known symptom")
                self.describe(SYMPTOM, [symptom], row)
                premise = [symptom]
            scale = max(total, 1)  # rounded figures may pass 1 by a little
            claims = [(own, masses[c] / scale) for c, own in sets.items() if own and masses[c]]
            if claims:
                self.knowledge.rules.append(Rule(name, premise, claims))

    def _members(self, column: Column) -> list[Entry]:
        """None for the whole frame."""
        names = names_in_set(column.heading)
        if len(names) == 1 and lists.is_everything(names[0]):
            return []
        if not names or any(mark in column.heading for mark in "∅Ø∩¬~"):
            raise Error(f"{self.sheet.name}: write {shown(column.name)} as a set of named values")
        found = (self.entry(DISEASE, name, 0, column) for name in names)
        return list(filter(None, found))
