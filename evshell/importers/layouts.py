"""Which layout a table has, and what each of its columns is for."""

import re
from dataclasses import dataclass, field
from typing import Literal

from evshell.errors import Error, option
from evshell.importers import headings, lists
from evshell.importers.columns import Column, Sheet, flag
from evshell.importers.headings import DETAILS, DISEASE, SIDES, SYMPTOM, WEIGHTS
from evshell.importers.knowledge import key
from evshell.importers.namings import (
    Naming,
    ReadingOptions,
    find_naming,
    find_namings,
    leading_names,
    side_of_title,
)
from evshell.words import fold, in_words, listed, shown

Kind = Literal["pairs", "matrix", "masses", "list"]
_SENTENCE = re.compile(r"(?:if|jika)\s+(.+?),?\s+(?:then|maka)\s+(.+)", re.I | re.S)


@dataclass(slots=True)
class SheetLayout:
    sheet: Sheet
    kind: Kind
    namings: dict[str, list[Naming]]  # by side; `Symptom 1`, `Symptom 2`... are several
    across: list[Column] = field(default_factory=list)  # of a matrix, or of masses
    weights: list[Column] = field(default_factory=list)  # one, or MB and MD
    uses: dict[Column, str] = field(default_factory=dict)  # in words
    through: Sheet | None = None  # the table that gave its rows their diseases

    @property
    def side(self) -> str:
        """What its rows are, unless they are pairs."""
        return next(iter(self.namings))

    @property
    def naming(self) -> Naming:
        return self.namings[self.side][0]

    @property
    def rest(self) -> list[Column]:
        named = [c for own in self.namings.values() for naming in own for c in naming.columns]
        taken = {*named, *self.across, *self.weights, *self.uses}
        return [column for column in self.sheet.columns if column not in taken]

    def summary(self) -> str:
        """What each column was taken for, and which were left out."""
        uses = dict(self.uses)
        for which, own in self.namings.items():
            for naming in own:
                uses |= dict.fromkeys(naming.columns, f"the {which}")
                uses |= {naming.label: "its label"} if naming.label else {}
        weights = ["the weight"] if len(self.weights) == 1 else ["MB", "MD, which is subtracted"]
        uses |= zip(self.weights, weights, strict=False)
        across = "sets" if self.kind == "masses" else f"{headings.opposite(self.side)}s"
        uses |= dict.fromkeys(self.across, across)
        by_use: dict[tuple[str, int], list[str]] = {}
        for place, column in enumerate(c for c in self.sheet.columns if c in uses):
            apart = place if uses[column] == "its label" else 0
            by_use.setdefault((uses[column], apart), []).append(shown(column.name))
        taken = "; ".join(f"{in_words(names)} as {use}" for (use, _), names in by_use.items())
        left = [column.name for column in (*self.rest, *self.sheet.ignored)]
        return f"{self.sheet.name}: took {taken}." + f" Left out {listed(left, 20)}." * bool(left)


def column_options() -> str:
    return option("`--disease COLUMN --symptom COLUMN`", "disease= and symptom=")


def sheet_layout(sheet: Sheet, reading: ReadingOptions, alone: bool) -> SheetLayout | None:
    """None if the headings name neither a disease nor a symptom."""
    _split_sentences(sheet)
    if masses := _masses(sheet, reading):
        return masses
    rows = reading.rows[:-1] if reading.rows else None
    sides = [rows] if rows and alone else SIDES
    namings = {which: own for which in sides if (own := find_namings(sheet, which, reading))}
    if len(namings) == 2:
        return _pairs(SheetLayout(sheet, "pairs", namings), reading)
    if not namings and not alone and (which := side_of_title(sheet, reading)):
        naming = find_naming(sheet, which, [], reading)
        namings = {which: [naming]} if naming else {}
    may_force = alone or reading.chooses(sheet) or not sheet.is_database
    is_forced = not namings and may_force and bool(sheet.columns)
    if rows and is_forced:
        namings = {rows: [leading_names(sheet)]}
    if not namings:
        return None
    layout = SheetLayout(sheet, "list", namings)
    if len(own_namings := namings[layout.side]) > 1:
        raise Error(
            f"{sheet.name} has several columns of {layout.side}s, and nothing to link them to"
        )
    if not alone:
        layout.namings[layout.side] = [_with_label(own_namings[0], layout)]
    chosen = sheet.find(reading.weight)
    across = [c for c in layout.rest if c not in chosen and _is_across(c, layout)]
    if len(across) > (not alone):
        layout.kind, layout.across = "matrix", across
    return None if is_forced and not layout.across and not alone else layout


def _pairs(layout: SheetLayout, reading: ReadingOptions) -> SheetLayout:
    """A wide table of cases may happen to have a column such as `nerve signs`."""
    symptoms = layout.namings[SYMPTOM][0].name
    unknown = [column for column in layout.rest if not any(column.roles)]
    if len(unknown) > 8 and not headings.is_known(symptoms.heading) and not reading.symptom:
        raise Error(
            f"{layout.sheet.name} has too many other columns to be pairs of "
            f"{shown(layout.naming.name.name)} and {shown(symptoms.name)}. If each row is one "
            f"case, use {option('`evshell learn`', 'learn')}"
        )
    return layout


def unreadable(sheet: Sheet) -> Error:
    """Offers only the options that suit the cells."""
    columns = [column for column in sheet.columns if not column.counts_rows]
    texts = [c for c in columns if not c.holds_weights or c.is_code]
    cures = []
    figures = len(columns) - max(len(texts), 1)
    if len(texts) > 1 and len(columns) <= 8 and figures <= 3:
        cures.append(f"if each row links a disease to a symptom, add {column_options()}")
    if figures > (len(texts) > 1) and all(column.is_unique for column in texts):
        rows = f"{flag('rows', 'diseases')} or {flag('rows', 'symptoms')}"
        cures.append(f"if it is a matrix of weights, say what its rows are, with {rows}")
        cures.append("if each row is a mass function, write the headings as sets, such as `{flu}`")
    cure = "; ".join(cures) or (
        "write `disease` and `symptom` over them or, if each row is one case, use "
        + option("`evshell learn`", "learn")
    )
    names = listed((column.name for column in sheet.columns), 4)
    return Error(
        f"the headings of {sheet.name} ({names}) do not say which are the diseases and which the "
        f"symptoms: {cure}"
    )


def _split_sentences(sheet: Sheet) -> None:
    """A column of `IF ... THEN ...` becomes two."""
    for place, column in enumerate(sheet.columns):
        if not column.filled or not _SENTENCE.fullmatch(column.filled[0]):
            continue
        if {"advice", "description"}.intersection(column.roles):
            continue
        found = [_SENTENCE.fullmatch(cell) for cell in column.cells]
        for row, match in enumerate(found):
            if column.cells[row] and (not match or re.search(r"[=%]|\d[.,]\d", match[2])):
                raise Error(
                    f"{sheet.place(row, column)}: expected IF symptoms THEN disease, with any "
                    "weight in a column of its own"
                )
        parts = [
            Column(word, name, [match[i] if match else "" for match in found])
            for i, word, name in ((1, "if", column.name), (2, "then", "THEN"))
        ]
        has_diseases = any(headings.side(c.heading) == DISEASE for c in sheet.columns)
        sheet.columns[place : place + 1] = parts[: 2 - has_diseases]
        return


def names_in_set(heading: str) -> list[str]:
    """The names in a heading such as `{a, b}`, `m(a)` or `a or b`."""
    bare = re.sub(r"^m\d*\s*(?:\((.*)\)|(\{.*\}))$", r"\1\2", heading)
    return lists.items(re.sub(r" or | atau | U |[/+]", ",", bare))


def _masses(sheet: Sheet, reading: ReadingOptions) -> SheetLayout | None:
    """Some heading is a set, or joins the names of other headings."""
    across = [c for c in sheet.columns if c.holds_weights and not c.counts_rows]
    single = {key(column.heading) for column in across}

    def is_set(heading: str) -> bool:
        own = names_in_set(heading)
        joins = len(own) > 1 and single.issuperset(map(key, own))
        return joins or lists.is_set(heading) or bool(re.match(r"m\d*[({]", heading))

    names_diseases = any(
        headings.side(c.heading) == DISEASE for c in sheet.columns if c not in across
    )
    if names_diseases or not any(is_set(column.heading) for column in across):
        return None
    layout = SheetLayout(sheet, "masses", {}, across)
    for column in across:
        if headings.is_known(column.heading) or fold(column.heading) in ("reliability", ""):
            raise Error(
                f"{sheet.name} has sets as headings, but {shown(column.name)} is not one; "
                f"{flag('ignore', column.name)} sets it aside"
            )
    if own := find_namings(sheet, SYMPTOM, reading):
        layout.namings[SYMPTOM] = own
    else:
        names = [column for column in layout.rest if not column.holds_weights]
        layout.namings["source"] = [Naming(column) for column in names[:1]]
    return layout


def _with_label(naming: Naming, layout: SheetLayout) -> Naming:
    """A list of bare codes may call its names `description`."""
    if naming.label or not all(map(lists.CODE.fullmatch, naming.name.filled)):
        return naming
    for column in layout.rest:
        is_short = sum(map(len, column.filled)) < 80 * len(column.filled)
        names_it = "description" in column.roles or headings.side(column.heading) == layout.side
        if names_it and is_short and not column.holds_weights:
            return Naming(naming.name, column, naming.id)
    return naming


def _is_across(column: Column, layout: SheetLayout) -> bool:
    """Whether it is one of a matrix's columns. Its first cell may be a label."""
    sheet, roles = layout.sheet, set(column.roles)
    if column.counts_rows or column.is_code:
        return False
    if lists.CODE.fullmatch(column.heading):
        return True
    if headings.is_known(column.heading):
        is_count = "count" in roles and column.passes(sheet.scale)
        if is_count or roles & {*WEIGHTS, "aside"} or (roles & {*DETAILS} and not column.filled):
            return False
    has_labels = not layout.naming.name.cells[0]
    body = Column(column.heading, column.name, column.cells[1:]) if has_labels else column
    return body.holds_weights


def _may_weigh(column: Column, layout: SheetLayout) -> bool:
    """Beside a pair, `prevalence` or `share of patients` can be its weight. A count cannot."""
    is_other = {"prior", "plausibility"}.intersection(headings.words(column.heading))
    is_count = column.passes(layout.sheet.scale) and not WEIGHTS.intersection(column.roles)
    return layout.kind == "pairs" and column.holds_weights and not is_other and not is_count


def find_weights(layout: SheetLayout, reading: ReadingOptions, may_guess: bool) -> list[Column]:
    """The column of weights, or MB and MD. With `may_guess`, its heading need not say so."""
    sheet = layout.sheet
    if chosen := sheet.find(reading.weight):
        return chosen[:1]
    rest = [c for c in layout.rest if c.filled and not c.counts_rows and not c.is_code]
    doubtful = [c for c in rest if {"count", "aside"}.intersection(c.roles)]
    rest = [c for c in rest if c not in doubtful or _may_weigh(c, layout)]
    named = [c for c in rest if WEIGHTS.intersection(c.roles)]
    named = [c for c in named if c not in doubtful] or named
    named = [c for c in named if c.holds_weights] or named
    against = [column for column in named if "md" in column.roles]
    found = [column for column in named if column not in against]
    if against and not (len(found) == len(against) == 1):
        cures = " or ".join(flag("ignore", c.name) for c in found if "mb" not in c.roles)
        raise Error(
            f"in {sheet.name}, {shown(against[0].name)} needs just one column of MB to be "
            "subtracted from" + f"; for MB minus MD, add {cures}" * bool(cures)
        )
    if not found and may_guess:
        found = [c for c in rest if c.holds_weights and "rule" not in c.roles]
        if len(found) == 1 and found[0].passes(sheet.scale):
            raise Error(
                f"in {sheet.name}, {shown(found[0].name)} holds figures above {sheet.scale:g}. If "
                f"they are no weights, add {flag('ignore', found[0].name)}; if they are, give the "
                f"one that means certain as `{option('--scale TOP', 'scale=TOP')}`"
            )
    empty = [c for c in layout.rest if not c.filled and WEIGHTS.intersection(c.roles)]
    if empty and not found and (may_guess or layout.kind == "matrix"):
        raise Error(
            f"in {sheet.name}, {shown(empty[0].name)} is empty. Fill it in, or add "
            f"{flag('ignore', empty[0].name)} to do without it"
        )
    if len(found) > 1:
        cures = " or ".join(flag("weight", column.name) for column in found[:6])
        raise Error(f"{sheet.name} has several columns that could be the weight; add {cures}")
    return [*found, *against]
