"""Choosing the tables that matter, and joining them on their codes."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product

from evshell.errors import Error, option
from evshell.importers import headings
from evshell.importers.columns import Column, Sheet, flag
from evshell.importers.headings import DISEASE, SYMPTOM
from evshell.importers.knowledge import Knowledge, key
from evshell.importers.layouts import SheetLayout, find_weights, sheet_layout, unreadable
from evshell.importers.matrices import MassReader, MatrixReader
from evshell.importers.namings import Naming, ReadingOptions
from evshell.importers.pairs import PairReader
from evshell.importers.rows import RowReader
from evshell.words import did_you_mean, fold, in_words, listed, shown

_READERS = {"list": RowReader, "pairs": PairReader, "matrix": MatrixReader, "masses": MassReader}


def join(sheets: Sequence[Sheet], reading: ReadingOptions) -> Knowledge:
    """The lists of diseases and symptoms are read first, so that the links can name them."""
    _check_options(sheets, reading)
    layouts = _choose(_layouts(sheets, reading), reading)
    links = [layout for layout in layouts if layout.kind != "list"]
    lists = _lists(layouts, reading)
    for layout in links:
        if layout.kind != "masses":
            layout.weights = find_weights(layout, reading, may_guess=layout.kind == "pairs")
    symptom_weights = ""
    for layout in lists:
        if layout.side == SYMPTOM:
            layout.weights = find_weights(layout, reading, not any(own.weights for own in links))
        if layout.weights:
            symptom_weights = layout.sheet.qualified(layout.weights[0])
    knowledge = Knowledge()
    for layout in (*lists, *links):
        _check_whole(layout.sheet)
        reader = _READERS[layout.kind](layout, reading, knowledge)
        reader.symptom_weights = symptom_weights
        reader.read()
        reader.finish()
    used = [layout.sheet for layout in (*lists, *links)]
    joined = [layout.through for layout in links]
    if unused := [sheet.title for sheet in sheets if sheet not in (*used, *joined)]:
        knowledge.remarks.append(f"Left out the tables {listed(unused, 20)}.")
    knowledge.remarks = list(dict.fromkeys(knowledge.remarks))
    entries = [*knowledge.diseases.entries, *knowledge.symptoms.entries]
    titles = [column.heading for sheet in used for column in sheet.columns]
    if headings.is_indonesian(titles, [entry.label or entry.name for entry in entries]):
        knowledge.language = "id"
    return knowledge


def _check_options(sheets: Sequence[Sheet], reading: ReadingOptions) -> None:
    """An option that names nothing is a slip. Also sets aside the columns that are ignored."""
    titles = [sheet.title for sheet in sheets]
    where = _files(sheets)
    for title in reading.sheets:
        if fold(title) not in map(fold, titles):
            raise Error(f"there is no sheet {shown(title)} in {where}; there is {listed(titles)}")
    columns = [column.name for sheet in sheets for column in sheet.columns]
    chosen = (reading.disease, reading.symptom, reading.weight, *reading.split, *reading.whole)
    aside = [name for name in reading.ignore if fold(name) not in map(fold, titles)]
    for name in (*filter(None, chosen), *aside):
        if not any(sheet.find(name) for sheet in sheets):
            hint = did_you_mean(name, columns) or f"the columns are {listed(columns)}"
            raise Error(f"there is no column {shown(name)} in {where}; {hint}")
    for sheet in sheets:
        sheet.ignored = [column for name in reading.ignore for column in sheet.find(name)]
        sheet.columns = [column for column in sheet.columns if column not in sheet.ignored]


def _files(sheets: Sequence[Sheet]) -> str:
    return in_words(list(dict.fromkeys(sheet.file for sheet in sheets)))


def _is_passed_over(sheet: Sheet, reading: ReadingOptions) -> bool:
    if not sheet.is_part or reading.chooses(sheet):
        return False
    is_ignored = fold(sheet.title) in map(fold, reading.ignore)
    return is_ignored or not sheet.height or headings.names_records(sheet.title)


def _names_a_side(sheet: Sheet) -> bool:
    return any(headings.side(column.heading) for column in sheet.columns)


def _layouts(sheets: Sequence[Sheet], reading: ReadingOptions) -> list[SheetLayout]:
    """A file must be understood. A workbook or database may hold other things too."""
    wanted = [sheet for sheet in sheets if not _is_passed_over(sheet, reading)]
    if not any(sheet.is_database or _names_a_side(sheet) for sheet in wanted):
        # A workbook's only table may be on a sheet called `Results`.
        spared = [
            own for own in sheets if not own.is_database and _names_a_side(own) and own.height
        ]
        wanted += [own for own in spared if fold(own.title) not in map(fold, reading.ignore)]
    found, failures = [], []
    for sheet in wanted:
        if not sheet.height:
            raise Error(f"{sheet.name} has no rows under its header")
        try:
            if (layout := sheet_layout(sheet, reading, alone=len(wanted) == 1)) is None:
                raise unreadable(sheet)
            found.append(layout)
        except Error as error:
            is_rival = not reading.sheets and not sheet.is_database and _names_a_side(sheet)
            if not sheet.is_part or reading.chooses(sheet) or is_rival:
                raise
            failures.append((sheet.height * len(sheet.columns), error))
    if any(layout.kind != "list" for layout in found) or _join_through_rules(found):
        return found
    if failures:
        raise max(failures, key=lambda failure: failure[0])[1]
    if len(found) == len(wanted) == 1 and any(_is_unknown(c) for c in found[0].rest):
        raise unreadable(wanted[0])
    cure = "add a table that links them: a row for each pair, or a matrix"
    if passed := [sheet.title for sheet in sheets if sheet not in wanted and sheet.height]:
        naming = option("`--sheet NAME`", "sheet=")
        cure = f"if one of {listed(passed)} does, name it with {naming}"
    where = _files(sheets)
    raise Error(f"no rows in {where} link diseases to symptoms; {cure}")


def _join_through_rules(layouts: list[SheetLayout]) -> bool:
    """One table may give each rule its disease, and another each rule its symptoms."""
    heads = [own for own in layouts if own.side == DISEASE and not own.naming.label]
    bodies = [own for own in layouts if own.side == SYMPTOM and not own.naming.label]
    for head, body in product(heads, bodies):
        if any(headings.WEIGHTS.intersection(column.roles) for column in head.rest):
            continue  # a weight for the whole rule has no place among pairs
        keys = [c for c in (*head.rest, head.naming.id) if c and c.is_code and c.is_unique]
        for own, foreign in product(keys, body.rest):
            title = set(headings.words(head.sheet.title)) if len(own.roles) == 1 else set()
            is_same = fold(own.heading) == fold(foreign.heading) and len(own.roles) > 1
            if foreign.is_code and (is_same or title.intersection(headings.words(foreign.heading))):
                diseases = dict(zip(map(key, own.cells), head.naming.name.cells, strict=True))
                cells = [diseases.get(key(cell), "") for cell in foreign.cells]
                name = head.sheet.qualified(head.naming.name)
                joined = replace(head.naming.name, name=name, cells=cells)
                body.sheet.columns.append(joined)
                body.kind, body.uses[foreign] = "pairs", f"a row of {shown(head.sheet.title)}"
                body.namings = {SYMPTOM: [Naming(body.naming.name)], DISEASE: [Naming(joined)]}
                body.through = head.sheet
                layouts.remove(head)
                return True
    return False


def _likeness_to_a_list(layout: SheetLayout) -> tuple[bool, ...]:
    """A record of past diagnoses has an id of its own beside the disease's, which it repeats."""
    naming = layout.naming
    has_own_id = any(column.roles == ("id",) for column in layout.rest)
    is_titled = headings.side(layout.sheet.title) == layout.side
    return bool(naming.label), naming.name.is_unique, not has_own_id, is_titled


def _lists(layouts: list[SheetLayout], reading: ReadingOptions) -> list[SheetLayout]:
    """The lists, with those that give labels first.

    In a workbook or database, many tables mention a disease or a symptom. A second list counts
    only if it has one row for each, and a title such as `symptom weights` or `treatments`.
    """
    lists = [layout for layout in layouts if layout.kind == "list"]
    lists.sort(key=_likeness_to_a_list, reverse=True)
    kept: list[SheetLayout] = []
    for layout in lists:
        sheet, roles = layout.sheet, set(headings.roles(layout.sheet.title))
        is_first = all(own.side != layout.side for own in kept) and layout.naming.label
        adds = roles & {*headings.DETAILS} or ("weight" in roles and layout.naming.name.is_unique)
        is_own = (
            headings.is_known(sheet.title)
            and layout.naming.name.is_unique
            and not layout.naming.label
        )
        if not sheet.is_part or reading.chooses(sheet) or is_first or adds or is_own:
            kept.append(layout)
    return kept


def _is_unknown(column: Column) -> bool:
    return not column.holds_weights and not headings.is_known(column.heading)


def _choose(layouts: list[SheetLayout], reading: ReadingOptions) -> list[SheetLayout]:
    """Of the tables in one workbook or database, just one links, unless the user names more."""
    has_pairs = any(layout.kind == "pairs" for layout in layouts)
    for layout in layouts:
        # Beside a table of pairs, the one called `diseases` is their list, whatever else it holds.
        is_list = layout.kind == "matrix" and headings.side(layout.sheet.title) == layout.side
        if is_list and has_pairs and not reading.chooses(layout.sheet):
            layout.kind, layout.across = "list", []
    links = [layout for layout in layouts if layout.kind != "list" and layout.sheet.is_part]
    if any(reading.chooses(layout.sheet) for layout in links):
        return [own for own in layouts if own not in links or reading.chooses(own.sheet)]
    for layout in links:
        rivals = [own.sheet.title for own in links if own.sheet.file == layout.sheet.file]
        if len(rivals) > 1:
            cures = " or ".join(flag("sheet", title) for title in rivals)
            raise Error(
                f"several tables in {layout.sheet.file} link diseases to symptoms; add {cures}, "
                "or name each that is to be read"
            )
    return layouts


def _check_whole(sheet: Sheet) -> None:
    """A second table under the first would otherwise be read as more of its rows."""
    for fault in sheet.table.faults.values():
        raise Error(f"{sheet.name}: {fault}")
    for row, cells in enumerate(zip(*(column.cells for column in sheet.columns), strict=True)):
        texts = list(filter(None, cells))
        is_header = len(set(texts)) > 1 and all(map(headings.is_known, texts))
        if is_header and any(map(headings.side, texts)):
            raise Error(
                f"{sheet.place(row)}: a second table seems to start here; give each its own "
                "sheet or file"
            )
