"""What calamine does not tell of a sheet: its extent, formulas in .xlsx, merged cells in .ods."""

import re
from collections import defaultdict
from string import digits
from typing import IO
from xml.etree import ElementTree
from xml.parsers import expat
from zipfile import ZipFile

from evshell.errors import LimitError
from evshell.words import shown

MOST_CELLS = 30_000_000  # calamine holds the whole rectangle, at 32 bytes a cell
MOST_BYTES = 2 << 30
_ODS = "urn:oasis:names:tc:opendocument:xmlns:table:1.0 "
_ODS_VALUE = "urn:oasis:names:tc:opendocument:xmlns:office:1.0 value-type"
_FORMULA = re.compile(rb"f(?<=[<:]f)[\s>/]")
_COLUMN = re.compile(rb"""r\s*=\s*["']([A-Za-z]++)[0-9]""")
_FAR_ROW = re.compile(rb"""r\s*=\s*["'][A-Za-z]*+([0-9]{5,20})""")  # past row 9,999
Merge = tuple[tuple[int, int], tuple[int, int]]  # its first and last cell, counting from 0


def find_formulas(path: str, name: str, sheet: str) -> dict[tuple[int, int], tuple[object, ...]]:
    """Each formula's row and column, with the values that would mean it was never computed.

    A program that asks for computing on load may have put 0 in the result's place.
    A sheet that is too large is refused, before calamine tries to hold it.
    """
    formulas: list[str] = []
    last_in_column: dict[str, str] = {}
    cell = "A1"

    def on_element(tag: str, attributes: dict[str, str]) -> None:
        nonlocal cell
        if tag.endswith("main c"):
            cell = attributes.get("r", cell)
        elif tag.endswith(("main v", "main is")):
            last_in_column[cell.rstrip(digits)] = cell
        elif tag.endswith("main f") and "microsoft" not in tag:  # extensions have an `f` too
            formulas.append(cell)
            last_in_column[cell.rstrip(digits)] = cell

    with ZipFile(path) as archive:
        _check_size(archive, name)
        book = ElementTree.fromstring(archive.read("xl/workbook.xml"))
        links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
        targets = {link.get("Id"): link.attrib["Target"] for link in links}
        entry = {each.get("name"): each for each in book.iterfind(".//{*}sheet")}[sheet]
        link = next(value for key, value in entry.items() if key.endswith("}id"))
        member = "xl/" + targets[link].removeprefix("/xl/")
        with archive.open(member) as part:
            if _is_plain(part):
                return {}
        parser = expat.ParserCreate(namespace_separator=" ")
        parser.StartElementHandler = on_element
        with archive.open(member) as part:
            parser.ParseFile(part)
    ends = [_position(end) for end in ("A1", *last_in_column.values())]
    height, width = (max(places) + 1 for places in zip(*ends, strict=True))
    _check_extent(name, sheet, height, width)
    stale = any(each.get("fullCalcOnLoad") in ("1", "true") for each in book.iterfind("{*}calcPr"))
    return dict.fromkeys(map(_position, formulas), (None, 0) if stale else (None,))


def _is_plain(sheet: IO[bytes]) -> bool:
    """Whether it surely has no formula and fits. Searching is far quicker than parsing."""
    columns, height, text = {b"A"}, 9999, b""
    while more := sheet.read(1 << 20):
        text = text[-100:] + more  # a tag may straddle two reads
        if _FORMULA.search(text):
            return False
        columns.update(_COLUMN.findall(text))
        height = max([height, *map(int, set(_FAR_ROW.findall(text)))])
    last = max(columns, key=lambda letters: (len(letters), letters.upper()))
    return len(last) <= 3 and height * (_position(f"{last.decode().upper()}1")[1] + 1) <= MOST_CELLS


def find_ods_merges(path: str, name: str) -> dict[str, list[Merge]]:
    """By sheet. One that is too large is refused, since calamine holds all once it opens them."""
    merges: dict[str, list[Merge]] = defaultdict(list)
    title, row, next_row, column, width = "", 0, 0, 0, 0

    def on_element(tag: str, attributes: dict[str, str]) -> None:
        nonlocal title, row, next_row, column, width

        def count(what: str) -> int:
            return int(attributes.get(f"{_ODS}number-{what}", 1))

        if tag == f"{_ODS}table":
            title, next_row, width = attributes.get(f"{_ODS}name", ""), 0, 0
        elif tag == f"{_ODS}table-row":
            row, next_row, column = next_row, next_row + count("rows-repeated"), 0
        elif tag in (f"{_ODS}table-cell", f"{_ODS}covered-table-cell"):
            last = row + count("rows-spanned") - 1, column + count("columns-spanned") - 1
            if last != (row, column):
                merges[title].append(((row, column), last))
            column += count("columns-repeated")
            if _ODS_VALUE in attributes:
                width = max(width, column)
                _check_extent(name, title, next_row, width)

    parser = expat.ParserCreate(namespace_separator=" ")
    parser.StartElementHandler = on_element
    with ZipFile(path) as archive, archive.open("content.xml") as part:
        _check_size(archive, name)
        parser.ParseFile(part)
    return merges


def _check_size(archive: ZipFile, name: str) -> None:
    if sum(member.file_size for member in archive.infolist()) > MOST_BYTES:
        raise LimitError(f"{name} unpacks past the limit of {MOST_BYTES >> 30} GB")


def _check_extent(name: str, sheet: str, height: int, width: int) -> None:
    if height * width > MOST_CELLS:
        raise LimitError(
            f"the sheet {shown(sheet)} of {name} spans {height:,} rows and {width:,} columns, past "
            f"the limit of {MOST_CELLS:,} cells; delete any stray cell, or save it as CSV"
        )


def _position(cell: str) -> tuple[int, int]:
    """The row and column of a cell such as `AB12`, from 0."""
    letters, column = cell.rstrip(digits), 0
    for letter in letters:
        column = 26 * column + ord(letter) - ord("A") + 1
    return int(cell.removeprefix(letters)) - 1, column - 1
