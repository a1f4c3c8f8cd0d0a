"""Numbers as spreadsheets write them: with decimal commas, and with marks between thousands."""

import re
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from evshell.errors import Error, option
from evshell.words import shown

if TYPE_CHECKING:
    import polars as pl

Mark = Literal["point", "comma"]

_SIGNS: dict[Mark, str] = {"point": ".", "comma": ","}
_PLAIN = {0x2212: "-"} | {0xFEE0 + ord(c): c for c in "0123456789.,+-"}  # full-width forms


def _pattern(decimal: str, thousands: str) -> str:
    group = rf"[{thousands}'\u2019\s]"
    grouped = (
        rf"[1-9]\d{{0,2}}(?:{group}\d{{2,3}})*{group}\d{{3}}"  # 1,200,000 or India's 12,00,000
    )
    fraction = rf"[{decimal}]\d+"
    return rf"[-+\u2212]?(?:(?:\d+|{grouped})(?:{fraction})?|{fraction})(?:[eE][-+]?\d+)?"


_NUMBER: dict[Mark, str] = {"point": _pattern(".", ","), "comma": _pattern(",", ".")}


def plain_number(text: str, mark: Mark | None) -> str:
    """A number with a point and no other mark. Other text comes back as it is.

    The column's `mark` matters only for a number such as `1,500`, which reads both ways.
    """
    figure = text.strip().translate(_PLAIN)
    readings = {
        each: re.sub(rf"[^\deE+\-{sign}]", "", figure).replace(",", ".")
        for each, sign in _SIGNS.items()
        if re.fullmatch(_NUMBER[each], figure)
    }
    if len(set(readings.values())) < 2:
        return next(iter(readings.values()), text)
    if mark is None:
        point, comma = (f"{float(reading):g}" for reading in readings.values())
        raise Error(
            f"{shown(figure)} could be {point} or {comma}, and its column does not settle which; "
            f"give {option('--decimal point', 'decimal=' + repr('point'))} for the first, "
            f"or {option('--decimal comma', 'decimal=' + repr('comma'))}"
        )
    return readings[mark]


@dataclass(frozen=True, slots=True)
class Clues:
    """What some cells show of their decimal mark."""

    proven: frozenset[Mark] = frozenset()  # by cells that read one way: `38,5`, `1.200.000`
    doubtful: frozenset[Mark] = frozenset()  # the marks in cells that read both ways: `1,500`

    @classmethod
    def of(cls, cells: "pl.Series") -> "Clues":
        # A cell with no mark fits both patterns, and so proves nothing.
        fits = {m: cells.str.contains(rf"^\s*{_NUMBER[m]}[\s%]*$") for m in _SIGNS}
        both = fits["point"] & fits["comma"]
        two_ways = cells.filter(both)
        return cls(
            frozenset(m for m in _SIGNS if (fits[m] & ~both).any()),
            frozenset(m for m in _SIGNS if two_ways.str.contains(_SIGNS[m], literal=True).any()),
        )

    def __or__(self, other: "Clues") -> "Clues":
        return Clues(self.proven | other.proven, self.doubtful | other.doubtful)

    def mark(self, usual: Mark | None) -> Mark | None:
        """The one proven mark. With no proof, the file's `usual` one, if no cell has the other."""
        if self.proven:
            return min(self.proven) if len(self.proven) == 1 else None
        return usual if self.doubtful <= {usual} else None
