"""What the workbook reader hides of an .xlsx sheet: its error cells, and how far it reaches."""

import io
import re
import zipfile
import zlib
from xml.etree import ElementTree

from xlsxwriter.utility import xl_cell_to_rowcol, xl_rowcol_to_cell

from evshell.errors import LimitError
from evshell.words import shown

MOST_CELLS = 30_000_000  # the reader holds the whole rectangle, at 32 bytes a cell
MOST_BYTES = 2 << 30
_DIMENSION = re.compile(rb'dimension ref="(?:\w+:)?([A-Z]{1,3}\d+)"')
_FILLED = re.compile(rb'<(?:\w+:)?c r="([A-Z]{1,3}\d+)"[^<>]*(?<!/)><(?!/)')
_ERROR = re.compile(rb'r="([A-Z]{1,3}\d+)"[^<>]*t="e"[^<>]*(?<!/)>.{0,9000}?v>(#[^<]*)<', re.DOTALL)

ErrorCells = dict[tuple[int, int], str]  # such as `#DIV/0!`, by row and column from 0


def inspect_sheet(book: bytes, sheet: str, name: str) -> ErrorCells:
    """Refuses a sheet that is too large. Other kinds of workbook pass, with no error cells."""
    place = f"the sheet {shown(sheet)} of {name}"
    try:
        with zipfile.ZipFile(io.BytesIO(book)) as archive:
            if sum(member.file_size for member in archive.infolist()) > MOST_BYTES:
                raise LimitError(f"{name} unpacks past the limit of {MOST_BYTES >> 30} GB")
            xml = archive.read(_member(archive, sheet))
    except (zipfile.BadZipFile, zlib.error, ElementTree.ParseError, KeyError, RuntimeError):
        return {}  # if it is damaged, the reader says so
    _check_reach(xml, place)
    found = _ERROR.findall(xml) if b't="e"' in xml else []
    return {xl_cell_to_rowcol(cell.decode()): text.decode(errors="replace") for cell, text in found}


def _member(archive: zipfile.ZipFile, sheet: str) -> str:
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    sheets = ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")
    ids = {s.get("name"): v for s in sheets for key, v in s.items() if key.endswith("}id")}
    target = {link.get("Id"): link.get("Target", "") for link in links}[ids[sheet]]
    return target[1:] if target.startswith("/") else f"xl/{target}"


def _check_reach(xml: bytes, place: str) -> None:
    """The stated corner counts cells that only have a format, so a far one is checked."""
    for cells in (_DIMENSION.finditer(xml, 0, 4096), _FILLED.finditer(xml)):
        row = column = 0
        for cell in cells:
            down, across = xl_cell_to_rowcol(cell[1].decode())
            row, column = max(row, down), max(column, across)
        if (row + 1) * (column + 1) <= MOST_CELLS:
            return
    raise LimitError(
        f"{place} reaches to {xl_rowcol_to_cell(row, column)}, past the limit of {MOST_CELLS:,} "
        "cells; clear any stray cell, or save it as CSV"
    )
