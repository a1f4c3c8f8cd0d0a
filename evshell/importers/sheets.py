"""A symptom table, long or matrix, as a weight for each pair of symptom and disease."""

import re
from collections import Counter
from dataclasses import dataclass, field, replace

import numpy as np

from evshell.errors import Error, LimitError, option
from evshell.importers import headings
from evshell.importers.headings import BLANKS, MARKS, Naming
from evshell.io.layout import tidy_name
from evshell.io.numbers import plain_number
from evshell.io.table import Table
from evshell.language.tokens import as_number
from evshell.words import fold, listed, shown

MOST_CELLS = 5_000_000
_CODED = re.compile(r"([A-Za-z]{1,3}\d+) ?(?:[:=\u2013] ?|- |\((?=.*\)$))(.+)")
_TOTALS = ("total", "sum", "jumlah")
_RATES = ("prior", "priors", "prior probability", "prevalence", "incidence", "base rate")


@dataclass(frozen=True, slots=True)
class Reading:
    """How to read a table, where its headings do not tell."""

    disease: str | None = None
    symptom: str | None = None
    weight: str | None = None
    rows: str | None = None  # `diseases` or `symptoms`: the table is a matrix
    scale: float = 1.0  # the weight that stands for certainty
    blank: float | None = None  # the weight of a listed pair that has none


class Names:
    """Diseases or symptoms in order of appearance. Letter case and spacing make no new one."""

    def __init__(self) -> None:
        self.labels: dict[str, str] = {}
        self._by_key: dict[str, str] = {}

    def add(self, code: str | None, label: str | None, place: str) -> str:
        code, label = tidy_name(code or ""), tidy_name(label or "")
        key = fold(code or label).rstrip(".")  # a list may end as a sentence does
        name = self._by_key.get(key)
        if name is None and not code:
            name = next((n for n, own in self.labels.items() if fold(own) == fold(label)), None)
        name = self._by_key.setdefault(key, name or code or label)
        known = self.labels.get(name, name)
        if code and label and known != name and fold(known) != fold(label):
            raise Error(f"{place}: {shown(name)} is {shown(label)} here, but {shown(known)} above")
        self.labels[name] = label if code and label and known == name else known
        return name


@dataclass(slots=True)
class Sheet:
    diseases: Names = field(default_factory=Names)
    symptoms: Names = field(default_factory=Names)
    weights: dict[tuple[str, str], float] = field(default_factory=dict)  # by symptom and disease
    remarks: list[str] = field(default_factory=list)


def read_sheet(table: Table, reading: Reading) -> Sheet:
    if not table.frame.height:
        raise Error(f"{table.name} has no rows under its header")
    if table.frame.height * table.frame.width > MOST_CELLS:
        raise LimitError(f"{table.name} passes the limit of {MOST_CELLS:,} cells to import")
    table = _without_footnotes(headings.under_groups(table))
    reader = _Reader(table, reading)
    found = {
        which: headings.namings(table, which, chosen)
        for which, chosen in (("disease", reading.disease), ("symptom", reading.symptom))
        if reading.rows in (None, which + "s")
    }
    sides = [which for which in found if found[which]]
    if reading.rows:
        reader.matrix(reading.rows[:-1], found[reading.rows[:-1]])
    elif len(sides) == 2:
        reader.long(found["disease"], found["symptom"])
    elif sides:
        reader.matrix(sides[0], found[sides[0]])
    else:
        raise Error(
            f"the headings of {table.name} ({listed(table.frame.columns, 4)}) do not say which "
            "are the diseases. For a matrix, add "
            + option("`--rows diseases` or `--rows symptoms`", 'rows="diseases" or rows="symptoms"')
            + "; for a list of pairs, "
            + option("`--disease COLUMN --symptom COLUMN`", "disease= and symptom=")
        )
    return reader.sheet


def _column_options() -> str:
    return option("--disease and --symptom", "disease= and symptom=")


def _without_footnotes(table: Table) -> Table:
    """Lone cells under the table, set off from it by a blank row, name no disease or symptom."""
    cells = sum(column.is_not_null().to_numpy().astype(int) for column in table.frame)
    lone = np.logical_and.accumulate(np.equal(cells, 1)[::-1])[::-1]
    notes = np.logical_or.accumulate(lone & (np.diff(table.lines, prepend=table.lines[0]) > 1))
    if lone.all() or not notes.any():
        return table
    remark = f"Skipped the notes under the table ({table.place(int(notes.argmax()))})."
    return replace(table.only(~notes), notes=(*table.notes, remark))


class _Reader:
    def __init__(self, table: Table, reading: Reading) -> None:
        self.table, self.reading = table, reading
        self.sheet = Sheet(remarks=list(table.notes))
        self.cells: dict[str, list[str | None]] = table.frame.to_dict(as_series=False)
        self.marks = {column: table.mark(place) for place, column in enumerate(self.cells)}
        self.rows: dict[tuple[str, str], int] = {}

    def named(self, names: Names, naming: Naming, row: int) -> str | None:
        code, label = (self.cells[c][row] if c else None for c in (naming.name, naming.label))
        if not tidy_name(code or "") and not tidy_name(label or ""):
            return None
        return names.add(code, label, self.table.place(row))

    def body(self, first: int, names: list[str]) -> range:
        """The rows from `first`, without a last one of totals."""
        totals = any(fold(self.cells[column][-1] or "").rstrip(":") in _TOTALS for column in names)
        return range(first, self.table.frame.height - totals)

    def weight(self, column: str, row: int) -> float | None:
        text = self.cells[column][row] or ""
        if fold(text) in BLANKS or fold(text) in MARKS:
            return MARKS.get(fold(text))
        place = f"{self.table.place(row)}, column {shown(column)}"
        try:
            number = as_number(plain_number(text.removesuffix("%").strip(), self.marks[column]))
        except Error as error:
            raise Error(f"{place}: {error}") from None
        if number is None:
            raise Error(f"{place}: {shown(text)} is not a weight; write a number, `x` or nothing")
        scale = 100 if text.endswith("%") else self.reading.scale
        if abs(number) > scale:
            raise Error(
                f"{place}: the weight {shown(text)} is past {scale:g}; if weights are on "
                f"another scale, give its top, as in `{option('--scale 100', 'scale=100')}`"
            )
        return round(number / scale, 10)

    def add(self, symptom: str, disease: str, weight: float, row: int) -> None:
        pair = symptom, disease
        first = self.rows.setdefault(pair, row)
        if self.sheet.weights.setdefault(pair, weight) != weight:
            raise Error(
                f"{self.table.place(row)}: {shown(symptom)} weighs {weight:g} for {shown(disease)} "
                f"here, but {self.sheet.weights[pair]:g} at {self.where([first])}. "
                "If each row is one case, use `evshell learn`"
            )

    def where(self, rows: list[int], most: int = 20) -> str:
        numbers = ", ".join(str(self.table.lines[row]) for row in rows[:most])
        more = f" and {len(rows) - most:,} more" * (len(rows) > most)
        kind = "line" if self.table.separator else "row"
        return f"{kind}{'s' * (len(rows) > 1)} {numbers}{more}"

    def long(self, diseases: list[Naming], symptoms: list[Naming]) -> None:
        """A row for each pair. A blank in the first name repeats the one above, as if merged."""
        used = [column for naming in (*diseases, *symptoms) for column in naming.columns]
        if len(diseases) > 1 or len(set(used)) < len(used):
            raise Error(
                f"{self.table.name} needs one column of diseases and another of symptoms; "
                f"name them with {_column_options()}"
            )
        column = self.weight_column(used)
        order = self.table.frame.columns.index
        by_symptom = len(symptoms) == 1 and order(symptoms[0].name) < order(diseases[0].name)
        blank, unpaired, repeated = [], [], []
        disease, signs = None, list[str]()
        lists = self.holds_lists(diseases[0], symptoms)
        for row in self.body(0, used):
            own = self.named(self.sheet.diseases, diseases[0], row)
            disease = own or (None if by_symptom else disease)
            own_signs = self.signs(symptoms, row, lists)
            signs = own_signs or (signs if by_symptom else [])
            if disease and signs and not (own and own_signs):
                repeated.append(row)
            weight = self.weight(column, row) if column else 1.0
            if not disease or not signs:
                unpaired.append(row)
            elif weight is None:
                blank.append(row)
            weight = self.reading.blank if weight is None else weight
            if disease and weight is not None:
                for symptom in signs:
                    self.add(symptom, disease, weight, row)
        self.report(blank, unpaired, repeated)

    def holds_lists(self, disease: Naming, symptoms: list[Naming]) -> bool:
        """Whether each disease has one row, with all its symptoms in one cell."""
        frame = self.table.frame
        if len(symptoms) > 1 or symptoms[0].label or not frame[disease.name].is_unique().all():
            return False
        lists = 2 * frame[symptoms[0].name].str.contains("[,;\n]").sum() > frame.height
        if lists:
            self.sheet.remarks.append(f"Read each cell of {shown(symptoms[0].name)} as a list.")
        return lists

    def signs(self, symptoms: list[Naming], row: int, lists: bool) -> list[str]:
        names = self.sheet.symptoms
        if lists:
            items = re.split("[,;\n]", self.cells[symptoms[0].name][row] or "")
            return [names.add(item, None, "") for item in items if tidy_name(item)]
        return [name for naming in symptoms if (name := self.named(names, naming, row))]

    def weight_column(self, used: list[str]) -> str | None:
        if self.reading.weight is not None:
            return headings.find_column(self.table, self.reading.weight)
        others = [c for c in self.table.frame.drop(used) if not headings.counts_rows(c)]
        found = [c.name for c in others if "weight" in headings.roles(c.name)]
        found = found or [c.name for c in others if c.count() and headings.holds_weights(c)]
        if len(found) > 1:
            raise Error(
                f"{self.table.name} has several columns that could be the weight: "
                f"{listed(found)}; choose one with {option('--weight', 'weight=')}"
            )
        if not found:
            self.sheet.remarks.append("There is no column of weights, so each pair weighs 1.")
        return found[0] if found else None

    def report(self, blank: list[int], unpaired: list[int], repeated: list[int]) -> None:
        if blank:
            giving = option("--blank 0.5", "blank=0.5")
            fate = f"Those pairs are left out; `{giving}` would give them a weight."
            if self.reading.blank is not None:
                fate = f"Those pairs were given {self.reading.blank:g}."
            count = f"{len(blank):,} blank weight{'s' * (len(blank) > 1)}"
            self.sheet.remarks.append(f"{count} ({self.where(blank)}). {fate}")
        if repeated:
            self.sheet.remarks.append(
                f"Took the name from the row above in {self.where(repeated, 3)}."
            )
        if unpaired:
            self.sheet.remarks.append(f"No disease or no symptom in {self.where(unpaired)}.")

    def matrix(self, which: str, found: list[Naming]) -> None:
        """A row for each of `which`, and a column for each of the others. A blank is no link."""
        if self.reading.weight is not None or self.reading.blank is not None:
            raise Error(
                f"{self.table.name} reads as a matrix, which takes no "
                f"{option('--weight or --blank', 'weight= or blank=')}; "
                f"if it lists pairs, name their columns with {_column_options()}"
            )
        naming = found[0] if found else self.leading_names()
        named = self.table.frame[naming.name].drop_nulls()
        if which == "disease" and len(named) > 2 * named.n_unique():
            raise Error(
                f"{self.table.name} has many rows for each disease, and no column of symptoms. "
                "If each row is one case, use "
                f"{option('`evshell learn` with --truth', 'learn, with the truth in')} "
                f"{shown(naming.name)}; "
                f"if it lists pairs, name their columns with {_column_options()}"
            )
        labelled = self.has_labels_row(naming)
        down, across = self.sheet.diseases, self.sheet.symptoms
        if which == "symptom":
            down, across = across, down
        columns = self.weight_columns(naming, across, labelled)
        names = {row: self.named(down, naming, row) for row in self.body(labelled, naming.columns)}
        copies, twins = Counter(names.values()), len(set(columns.values())) < len(columns)
        for row, name in names.items():
            # Most cells are blank, which matters only where another may give the same pair.
            repeated = twins or copies[name] > 1
            for column, other in columns.items():
                if not repeated and self.cells[column][row] is None:
                    continue
                weight = self.weight(column, row) or 0.0
                if name:
                    self.add(*((name, other) if which == "symptom" else (other, name)), weight, row)
                elif weight:
                    raise Error(f"{self.table.place(row)}: this row has weights, but no {which}")
        self.sheet.remarks.append(f"Read a matrix with a row for each {which}.")

    def leading_names(self) -> Naming:
        columns = [c for c in self.table.frame if not headings.counts_rows(c)]
        if len(columns) < 2 or headings.holds_weights(columns[0]):
            columns = self.table.frame.get_columns()  # the numbers are the names
        labelled = len(columns) > 2 and not headings.holds_weights(columns[1])
        return Naming(columns[0].name, columns[1].name if labelled else None)

    def has_labels_row(self, naming: Naming) -> bool:
        """Whether the header holds codes, and the row under it their labels."""
        frame = self.table.frame
        if frame.width == len(naming.columns) or self.cells[naming.name][0] is not None:
            return False
        return not headings.holds_weights(frame.drop(naming.columns)[0].transpose().to_series())

    def weight_columns(self, naming: Naming, names: Names, labelled: bool) -> dict[str, str]:
        """The name of what each column of weights is about."""
        kept, ignored = {}, []
        for column, heading in zip(self.table.frame, self.table.header, strict=True):
            if column.name in naming.columns or fold(heading) in _TOTALS:
                continue
            if fold(heading) in _RATES:
                self.sheet.remarks.append(
                    f"Left out {shown(heading)}, which is no symptom; a `prior` can state it."
                )
            elif not headings.holds_weights(column[int(labelled) :]):
                ignored.append(column.name)
            elif not headings.counts_rows(column):
                kept[column.name] = heading
        if not kept or (ignored and len(kept) == 1):
            raise Error(
                f"{self.table.name} is no matrix of weights, and its headings do not name both a "
                f"disease and a symptom; name their columns with {_column_options()}"
            )
        if unnamed := [name for name, heading in kept.items() if not heading]:
            raise Error(f"{self.table.name}: {shown(unnamed[0])} has weights, but no heading")
        if ignored:
            self.sheet.remarks.append(f"Left out columns that hold no weights: {listed(ignored)}.")
        coded = not labelled and all(map(_CODED.fullmatch, kept.values()))
        for name, heading in kept.items():
            code, label = heading, self.cells[name][0] if labelled else None
            if coded and (match := _CODED.fullmatch(heading)):
                code, label = match[1], match[2].removesuffix(")" if "(" in heading[:9] else "")
            kept[name] = names.add(code, label, self.table.name)
        return kept
