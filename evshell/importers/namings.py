"""Which columns name the diseases and the symptoms."""

from dataclasses import dataclass

from evshell.errors import Error
from evshell.importers import headings
from evshell.importers.columns import Column, Sheet, flag
from evshell.importers.headings import DETAILS, DISEASE, SIDES, SYMPTOM, WEIGHTS
from evshell.importers.knowledge import key
from evshell.words import fold


@dataclass(frozen=True, slots=True)
class ReadingOptions:
    """How to read the tables, where their headings do not tell."""

    disease: str | None = None
    symptom: str | None = None
    weight: str | None = None
    rows: str | None = None  # `diseases` or `symptoms`: the table is a matrix
    blank: float | None = None  # the weight of a listed pair that has none
    ignore: tuple[str, ...] = ()
    split: tuple[str, ...] = ()  # columns whose cells are lists
    whole: tuple[str, ...] = ()  # columns whose cells are one name each
    sheets: tuple[str, ...] = ()

    def chosen(self, which: str) -> str | None:
        return self.disease if which == DISEASE else self.symptom

    def chooses(self, sheet: Sheet) -> bool:
        return fold(sheet.title) in map(fold, self.sheets)

    def own_words(self, which: str) -> set[str]:
        return _unknown_words(self.chosen(which) or "")


def _unknown_words(heading: str) -> set[str]:
    return {word for word in headings.words(heading) if not any(headings.roles(word))}


@dataclass(frozen=True, slots=True)
class Naming:
    """The columns that name one disease or symptom: a code, its label, and a database's id."""

    name: Column
    label: Column | None = None
    id: Column | None = None

    @property
    def columns(self) -> list[Column]:
        return [column for column in (self.id, self.name, self.label) if column]


def _side_of(column: Column, sheet: Sheet, reading: ReadingOptions) -> str | None:
    """A matrix may have a column of weights called `Murphy's sign` or `Symptom 1`."""
    for which in SIDES:
        if column in sheet.find(reading.chosen(which)):
            return which
        # With `id_strategy` chosen, `strategy name` in another table is of the same side.
        is_like = reading.own_words(which) == _unknown_words(column.heading) != set()
        if is_like and (column.is_code or "name" in column.roles):
            return which
    roles = set(column.roles)
    if roles & {*WEIGHTS, "count", "aside"} and column.holds_weights:
        return None
    if column.holds_weights and not headings.is_known(column.heading) and not column.is_code:
        return None
    if headings.words(column.heading) in (("condition",), ("conditions",)):
        others = {headings.side(c.heading) for c in sheet.columns if c is not column}
        if DISEASE in others and SYMPTOM not in others and not reading.symptom:
            return SYMPTOM
    return headings.side(column.heading)


def side_of_title(sheet: Sheet, reading: ReadingOptions) -> str | None:
    for which in SIDES:
        if reading.own_words(which).intersection(headings.words(sheet.title)):
            return which
    sides = set(headings.roles(sheet.title)).intersection(SIDES)
    return sides.pop() if len(sides) == 1 else None


def find_namings(sheet: Sheet, which: str, reading: ReadingOptions) -> list[Naming]:
    found = [column for column in sheet.columns if _side_of(column, sheet, reading) == which]
    chosen = sheet.find(reading.chosen(which))
    plain = [c for c in found if c in chosen or not {*DETAILS, "aside"}.intersection(c.roles)]
    # `Type of fault` names the fault where no other column does.
    found = plain or [column for column in found if "group" in column.roles]
    if len(found) > 1 and not chosen and all(column.heading[-1].isdigit() for column in found):
        return [Naming(column) for column in found]
    if len(found) == 1 and found[0].heading and which == SYMPTOM:
        # One heading may span several columns of symptoms.
        spanned = [found[0]]
        for column in sheet.columns[sheet.columns.index(found[0]) + 1 :]:
            if column.heading or column.holds_weights:
                break
            spanned.append(column)
        if len(spanned) > 1:
            return [Naming(column) for column in spanned]
    naming = find_naming(sheet, which, found, reading) if found else None
    return [naming] if naming else []


def find_naming(
    sheet: Sheet, which: str, found: list[Column], reading: ReadingOptions
) -> Naming | None:
    """A bare `code` or `name` joins the column beside it or, in a list, any column."""
    other = headings.opposite(which)
    is_shared = any(_side_of(column, sheet, reading) == other for column in sheet.columns)
    is_shared &= not reading.rows
    places = [sheet.columns.index(column) for column in found]
    chosen = sheet.find(reading.chosen(which))

    def pick(role: str, step: int) -> Column | None:
        own = [
            c for c in found if next((r for r in c.roles if r in ("id", "code")), "name") == role
        ]
        own = [c for c in own if c in chosen] or own
        own = [c for c in own if headings.is_known(c.heading)] or own
        if len(own) > 1:
            cures = " or ".join(flag(which, column.name) for column in own)
            if len({column.heading for column in own}) == 1:
                cures = "other headings: numbered if they are one list, as `symptom 1`, `symptom 2`"
            raise Error(f"in {sheet.name}, several columns could name the {which}; give {cures}")
        near = [
            column
            for place, column in enumerate(sheet.columns)
            if column.roles == (role,) and (not is_shared or place - step in places)
        ]
        # Beside a pair, a bare `id` numbers the row, and a bare `code` may be the rule's.
        if is_shared and role != "name":
            near = [c for c in near if follows(c, found[0]) and follows(found[0], c)]
            near = [c for c in near if not found[0].holds_weights and not found[0].is_code]
        return next(iter(own or near), None)

    row_id, code, label = pick("id", -1), pick("code", -1), pick("name", 1)
    if code and len(code.filled) < len(row_id.filled if row_id else ()):
        code = None
    if code or row_id:
        return Naming(code or row_id or found[0], label, row_id if code else None)
    counter = next((c for c in sheet.columns if c.counts_rows and not is_shared), None)
    return Naming(label, id=counter if counter is not label else None) if label else None


def follows(column: Column, leader: Column) -> bool:
    """Whether each name in `leader` has one text in `column`. A blank name is the one above."""
    texts: dict[str, str] = {}
    name = ""
    for own, text in zip(leader.cells, column.cells, strict=True):
        name = key(own) or name
        if text and texts.setdefault(name, key(text)) != key(text):
            return False
    return True


def leading_names(sheet: Sheet) -> Naming:
    columns = [column for column in sheet.columns if not column.counts_rows]
    if len(columns) < 2 or columns[0].holds_weights:
        columns = sheet.columns  # the numbers are the names
    labelled = len(columns) > 2 and not columns[1].holds_weights
    return Naming(columns[0], columns[1] if labelled else None)
