"""A table that names diseases and symptoms in its cells: pairs, lists, or conditions."""

from evshell.errors import Error
from evshell.importers import headings, lists
from evshell.importers.columns import Column, flag
from evshell.importers.headings import DISEASE, SYMPTOM
from evshell.importers.knowledge import Entry, Premise, Rule, key
from evshell.importers.layouts import column_options
from evshell.importers.namings import Naming
from evshell.importers.rows import RowReader
from evshell.words import fold, shown

_DENIALS = {"no", "false", "absent", "never", "rarely", "tidak", "tidak pernah", "jarang"}


class PairReader(RowReader):
    def read(self) -> None:
        """A blank in the first name repeats the one above, as if the cells were merged."""
        layout, sheet = self.layout, self.sheet
        diseases, symptoms = layout.namings[DISEASE], layout.namings[SYMPTOM]
        self.are_ticks = all(column.holds_ticks for column in layout.weights)
        self._check_shape(diseases[0], symptoms[0])
        self.named: dict[tuple[str, ...], list[Entry]] = {}
        self.disease_cells = set(map(key, diseases[0].name.filled))
        self.conditions = self._conditions(symptoms)
        self.lists = {
            *self._list_columns(DISEASE, diseases, symptoms[0].name),
            *self._list_columns(SYMPTOM, symptoms, diseases[0].name),
        }
        order = sheet.columns.index
        leader = SYMPTOM if order(symptoms[0].name) < order(diseases[0].name) else DISEASE
        sources = self._leading_rows(leader)
        self.weight_rows = self._weight_rows(leader, sources)
        unpaired, seen = [], dict[Entry, bool]()
        for row, source in enumerate(sources):
            rows = {DISEASE: row, SYMPTOM: row, leader: source}
            own = self._named(DISEASE, rows[DISEASE])
            self.describe(DISEASE, own, row)
            if rows[SYMPTOM] in self.conditions:
                paired = self._add_rule(self.conditions[rows[SYMPTOM]], own, row)
            else:
                signs = self._named(SYMPTOM, rows[SYMPTOM])
                self.describe(SYMPTOM, signs, row)
                self._check_sets(signs, diseases[0].name.cells[row], seen, row)
                paired = self._add_pairs(signs, own, row)
            if not paired and row not in self.dangling:
                unpaired.append(row)
        if 2 * len(unpaired) > sheet.height:
            raise Error(
                f"most rows of {sheet.name} lack a disease or a symptom "
                f"({sheet.where(unpaired, 5)}); write both on each row"
            )
        if unpaired:
            self.remarks.append(f"No disease or no symptom in {sheet.where(unpaired)}.")
        if repeated := [row for row, source in enumerate(sources) if source != row]:
            self.remarks.append(f"Took the name from the row above in {sheet.where(repeated, 3)}.")
        if not layout.weights and not self.symptom_weights:
            self.remarks.append("There is no column of weights, so each pair weighs 1.")

    def _check_shape(self, disease: Naming, symptom: Naming) -> None:
        sheet, weights = self.sheet, self.layout.weights
        if set(disease.columns) & set(symptom.columns):
            raise Error(
                f"{sheet.name} needs one column of diseases and another of symptoms; "
                f"name them with {column_options()}"
            )
        self.check_ticks(weights)
        self._check_rest()
        if self.symptom_weights and not self.are_ticks and not self._conditions([symptom]):
            raise self.two_weights(weights, self.symptom_weights)
        short, long = sorted((disease.name, symptom.name), key=lambda column: len(column.filled))
        are_unique = short.is_unique and long.is_unique
        stops_early = 1 < len(short.filled) < sheet.height - 1 and all(
            short.cells[: len(short.filled)]
        )
        if are_unique and stops_early and not any(short.cells[len(short.filled) :]):
            raise Error(
                f"{sheet.name} looks like two lists side by side, with nothing to link them; "
                "give each its own sheet or file, and add a table of pairs"
            )

    def _check_rest(self) -> None:
        """Leaving out a column that qualifies each pair would change what the rows say."""
        symptoms, name = self.layout.namings[SYMPTOM], self.sheet.name
        has_operators = any(fold(c.heading) in lists.OPERATORS for c in self.layout.rest)
        if has_operators or (len(symptoms) > 1 and lists.is_premise(symptoms[0].name.heading)):
            raise Error(
                f"{name} spreads its conditions over several columns; write each in one cell, "
                "such as `fever AND cough`"
            )
        for column in self.layout.rest:
            if denials := [cell for cell in column.filled if fold(cell) in _DENIALS]:
                raise Error(
                    f"in {name}, {shown(column.name)} says {shown(denials[0])} of some pairs. "
                    "Put that into their weights, with 0 for no link and less for evidence "
                    f"against; then add {flag('ignore', column.name)}"
                )

    def _leading_rows(self, leader: str) -> list[int]:
        """For each row, the one that holds its first name."""
        sources: list[int] = []
        for row in range(self.sheet.height):
            is_named = any(self.texts(naming, row)[0] for naming in self.layout.namings[leader])
            sources.append(row if is_named or not row else sources[-1])
        return sources

    def _weight_rows(self, leader: str, sources: list[int]) -> list[int]:
        """A symptom's weight may be written once, beside its name, for all of its rows."""
        weights, order = self.layout.weights, self.sheet.columns.index
        carried = [row for row, source in enumerate(sources) if source != row]
        if weights and carried and not any(weights[0].cells[row] for row in carried):
            follower = self.layout.namings[headings.opposite(leader)][0].name
            if len(carried) > 1 or order(weights[0]) < order(follower):
                if leader == SYMPTOM:
                    return sources
                if self.reading.blank is None:
                    raise Error(
                        f"in {self.sheet.name}, {shown(weights[0].name)} has one figure for each "
                        "disease. Write it on every row if it weighs each pair, or else add "
                        f"{flag('ignore', weights[0].name)}"
                    )
        return list(range(self.sheet.height))

    def _is_among(self, column: Column, options: tuple[str, ...]) -> bool:
        return any(column in self.sheet.find(wanted) for wanted in options)

    def _conditions(self, symptoms: list[Naming]) -> dict[int, list[str]]:
        column = symptoms[0].name
        if len(symptoms) > 1 or self._is_among(column, (*self.reading.split, *self.reading.whole)):
            return {}
        names = self.knowledge.symptoms
        read = {cell: lists.condition(cell, column.heading, names) for cell in set(column.cells)}
        return {row: tokens for row, cell in enumerate(column.cells) if (tokens := read[cell])}

    def _list_columns(self, which: str, namings: list[Naming], partner: Column) -> list[Column]:
        column, names = namings[0].name, self.knowledge.names(which)
        if len(namings) > 1 or self._is_among(column, self.reading.whole):
            return []
        skipped = self.conditions if which == SYMPTOM else {}
        plain = Column(column.heading, column.name, list(column.cells))
        for row in skipped:
            plain.cells[row] = ""
        is_split = self._is_among(column, self.reading.split)
        if not is_split and not lists.holds_lists(self.sheet, plain, partner, which, names):
            return []
        if which == SYMPTOM and lists.is_premise(column.heading) and not (is_split or skipped):
            raise Error(
                f"{self.sheet.name}: the lists in {shown(column.name)} could count together or one "
                f"by one. Write AND between them, or else add {flag('split', column.name)}"
            )
        if skipped:
            raise Error(
                f"{self.sheet.name}: {shown(column.name)} has both conditions and lists; write "
                "AND or OR between the symptoms of each list"
            )
        self.remarks.append(f"Read each cell of {shown(column.name)} as a list.")
        return [column]

    def _named(self, which: str, row: int) -> list[Entry]:
        """Most cells repeat, so each is read once. A row with a lost code is noted every time."""
        columns = [column for naming in self.layout.namings[which] for column in naming.columns]
        cells = (which, *(column.cells[row] for column in columns))
        if (found := self.named.get(cells)) is None:
            found = self._read_names(which, row)
            if row not in self.dangling:
                self.named[cells] = found
        return found

    def _read_names(self, which: str, row: int) -> list[Entry]:
        found, names = [], self.knowledge.names(which)
        for naming in self.layout.namings[which]:
            name, label = self.texts(naming, row)
            parts = [name] if name else []
            may_join = which == DISEASE and not self._is_among(naming.name, self.reading.whole)
            if may_join and (joined := lists.condition(name, "", names)):
                if {"not", "("}.isdisjoint(joined):
                    parts = [part for token in joined[::2] for part in lists.items(token)]
            elif naming.name in self.lists and not names.find(name):
                parts = lists.items(naming.name.cells[row])
                if self._is_among(naming.name, self.reading.split):
                    parts = [piece for part in parts for piece in lists.joined_names(part)]
            if may_join:
                parts = [own for part in parts for own in self._alternatives(part)]
            label = label if len(parts) == 1 else ""
            found += [self.entry(which, part, row, naming.name, label) for part in parts]
        return list(dict.fromkeys(filter(None, found)))

    def _alternatives(self, name: str) -> list[str]:
        names, parts = self.knowledge.diseases, lists.alternatives(name)
        are_known = all(key(part) in self.disease_cells or names.find(part) for part in parts)
        return parts if are_known and not names.find(name) else [name]

    def _check_sets(self, signs: list[Entry], cell: str, seen: dict[Entry, bool], row: int) -> None:
        """Several rows of sets for one symptom are its masses, which are not weights."""
        for sign in signs:
            if sign in seen and (seen[sign] or lists.is_set(cell)):
                raise Error(
                    f"{self.sheet.place(row)}: {shown(sign.name)} has several rows of sets. For "
                    "masses, give each source one row, with the sets as headings"
                )
            seen[sign] = lists.is_set(cell)

    def _add_pairs(self, signs: list[Entry], diseases: list[Entry], row: int) -> bool:
        weight = self.weight(self.weight_rows[row]) if self.layout.weights else 1.0
        takes_own = self.symptom_weights and weight and self.are_ticks
        for sign in signs:
            for disease in diseases:
                self.link(sign, disease, sign.weight if takes_own else weight, row)
        return bool(signs and diseases)

    def _add_rule(self, tokens: list[str], diseases: list[Entry], row: int) -> bool:
        column = self.layout.namings[SYMPTOM][0].name
        place, names = self.sheet.place(row, column), self.knowledge.symptoms
        if fault := lists.fault_of(["x" if names.find(token) else token for token in tokens]):
            raise Error(f"{place}: {shown(column.cells[row])} {fault}")
        if self.symptom_weights and not self.layout.weights:
            raise Error(
                f"{place}: this rule joins its symptoms, but {shown(self.symptom_weights)} weighs "
                f"each alone. Add {flag('split', column.name)} to let each count by its "
                f"own weight, or {flag('ignore', self.symptom_weights)} to keep the rules"
            )
        found = [t if t in lists.OPERATORS else self.entry(SYMPTOM, t, row, column) for t in tokens]
        premise: Premise = [part for part in found if part]
        weight = self.weight(self.weight_rows[row]) if self.layout.weights else 1.0
        self.links += 1
        if weight is None:
            self.unweighed.append(row)
            weight = self.reading.blank
        if weight and diseases and len(premise) == len(found):
            self.knowledge.rules.append(Rule(self._rule_name(row), premise, [(diseases, weight)]))
        return bool(diseases)

    def _rule_name(self, row: int) -> str:
        for column in self.sheet.columns:
            if "rule" in column.roles and column.name == column.heading:
                self.layout.uses[column] = "the rule's name"
                return column.cells[row]
        return ""
