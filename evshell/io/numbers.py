"""Numbers as spreadsheets write them: with decimal commas, and with marks between thousands."""

import re
from collections.abc import Iterable
from typing import Literal

from evshell.errors import Error
from evshell.words import shown

Mark = Literal["point", "comma"]

_EITHER = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")  # 1,234 is a thousand times 1,234 elsewhere
_COMMA = re.compile(r"[-+]?(?:\d*|\d{1,3}(?:[.'\u2019\s]\d{3})+),\d+(?:[eE][-+]?\d+)?")
_POINT = re.compile(r"[-+]?(?:\d*|\d{1,3}(?:[,'\u2019\s]\d{3})+)\.\d+(?:[eE][-+]?\d+)?")
_WHOLE = re.compile(r"[-+]?[1-9]\d{0,2}([.,'\u2019\s])\d{3}(?:\1\d{3})*")
_PLAIN = {0x2212: "-"} | {0xFEE0 + ord(c): c for c in "0123456789.,+-"}  # full-width forms
_MARKS = re.compile(r"[.,'\u2019\s]")


def uses_decimal_comma(cells: Iterable[str], separator: str) -> bool:
    figures = {cell.rpartition("@")[2].strip() for cell in cells}
    clear = [figure for figure in figures if not _EITHER.fullmatch(figure)]
    commas, points = (any(map(mark.fullmatch, clear)) for mark in (_COMMA, _POINT))
    if commas or points:
        return commas and (separator == ";" or not points)
    return separator == ";" and not any(map(_POINT.fullmatch, figures))


def plain_number(text: str, mark: Mark | bool | None) -> str:
    """A number with a point and no other mark. Other text comes back as it is."""
    figure = text.strip().translate(_PLAIN)
    if _EITHER.fullmatch(figure):
        if isinstance(mark, bool):
            mark = "comma" if mark else "point"
        if mark is None:
            whole = _MARKS.sub("", figure)
            raise Error(
                f"{shown(figure)} could be {whole} or about {figure[:-4]}; "
                "say which mark is the decimal one with --decimal point or --decimal comma"
            )
        decimal = ("," in figure) == (mark == "comma")
        return figure.replace(",", ".") if decimal else _MARKS.sub("", figure)
    if _WHOLE.fullmatch(figure):
        return _MARKS.sub("", figure)
    for pattern, sign in ((_COMMA, ","), (_POINT, ".")):
        if pattern.fullmatch(figure):
            whole, _, fraction = figure.rpartition(sign)
            return f"{_MARKS.sub('', whole)}.{fraction}"
    return figure if figure.lstrip("-").isdigit() else text
