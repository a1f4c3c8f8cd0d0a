"""Choosing the tables that matter, and joining them on their codes."""

from collections.abc import Sequence

from evshell.errors import Error, option
from evshell.importers import headings
from evshell.importers.columns import Column, Sheet, flag
from evshell.importers.headings import SYMPTOM
from evshell.importers.knowledge import Knowledge
from evshell.importers.layouts import Layout, find_layout, find_weights, unreadable
from evshell.importers.matrices import MassReader, MatrixReader
from evshell.importers.namings import Reading
from evshell.importers.pairs import PairReader
from evshell.importers.rows import RowReader
from evshell.words import did_you_mean, fold, in_words, listed, shown

_READERS = {"list": RowReader, "pairs": PairReader, "matrix": MatrixReader, "masses": MassReader}


def join(sheets: Sequence[Sheet], reading: Reading) -> Knowledge:
    """The lists of diseases and symptoms are read first, so that the links can name them."""
    _check_options(sheets, reading)
    layouts = _choose(_layouts(sheets, reading), reading)
    links = [layout for layout in layouts if layout.kind != "list"]
    lists = [layout for layout in layouts if layout.kind == "list"]
    lists.sort(key=lambda layout: layout.namings[layout.side][0].label is None)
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
    used = [layout.sheet for layout in layouts]
    if unused := [sheet.title for sheet in sheets if sheet not in used]:
        knowledge.remarks.append(f"Left out the tables {listed(unused, 20)}.")
    knowledge.remarks = list(dict.fromkeys(knowledge.remarks))
    entries = [*knowledge.diseases.entries, *knowledge.symptoms.entries]
    titles = [column.heading for sheet in used for column in sheet.columns]
    if headings.is_indonesian(titles, [entry.label or entry.name for entry in entries]):
        knowledge.language = "id"
    return knowledge


def _check_options(sheets: Sequence[Sheet], reading: Reading) -> None:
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


def _is_chosen(sheet: Sheet, reading: Reading) -> bool:
    return fold(sheet.title) in map(fold, reading.sheets)


def _is_passed_over(sheet: Sheet, reading: Reading) -> bool:
    if not sheet.is_part or _is_chosen(sheet, reading):
        return False
    is_ignored = fold(sheet.title) in map(fold, reading.ignore)
    return is_ignored or not sheet.height or headings.names_records(sheet.title)


def _layouts(sheets: Sequence[Sheet], reading: Reading) -> list[Layout]:
    """A file must be understood. A workbook or database may hold other things too."""
    wanted = [sheet for sheet in sheets if not _is_passed_over(sheet, reading)]
    found, failures = [], []
    for sheet in wanted:
        if not sheet.height:
            raise Error(f"{sheet.name} has no rows under its header")
        try:
            if (layout := find_layout(sheet, reading, alone=len(wanted) == 1)) is None:
                raise unreadable(sheet)
            found.append(layout)
        except Error as error:
            names_it = any(headings.side(column.heading) for column in sheet.columns)
            is_rival = not reading.sheets and not sheet.is_database and names_it
            if not sheet.is_part or _is_chosen(sheet, reading) or is_rival:
                raise
            failures.append((sheet.height * len(sheet.columns), error))
    if any(layout.kind != "list" for layout in found):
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


def _is_unknown(column: Column) -> bool:
    return not column.holds_weights and not headings.is_known(column.heading)


def _choose(layouts: list[Layout], reading: Reading) -> list[Layout]:
    """Of the tables in one workbook or database, just one links, unless the user names more."""
    has_pairs = any(layout.kind == "pairs" for layout in layouts)
    for layout in layouts:
        # Beside a table of pairs, the one called `diseases` is their list, whatever else it holds.
        is_list = layout.kind == "matrix" and headings.side(layout.sheet.title) == layout.side
        if is_list and has_pairs and not _is_chosen(layout.sheet, reading):
            layout.kind, layout.across = "list", []
    links = [layout for layout in layouts if layout.kind != "list" and layout.sheet.is_part]
    if any(_is_chosen(layout.sheet, reading) for layout in links):
        return [own for own in layouts if own not in links or _is_chosen(own.sheet, reading)]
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
