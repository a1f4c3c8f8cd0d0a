"""A document with no layout. Its text is plain, for each renderer to escape in its own way."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, slots=True)
class Heading:
    text: str


@dataclass(frozen=True, slots=True)
class Paragraph:
    text: str
    tone: Literal["plain", "aside", "warning"] = "plain"


@dataclass(frozen=True, slots=True)
class Item:
    text: str
    details: tuple[str, ...] = ()  # further lines of the same item
    items: tuple["Item", ...] = ()


@dataclass(frozen=True, slots=True)
class Items:
    items: tuple[Item, ...]
    numbered: bool = False


@dataclass(frozen=True, slots=True)
class Table:
    headings: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]
    align: str  # a letter for each column: l for words, r for figures
    grid: bool = False  # rule off every cell; a cell may then hold line breaks


@dataclass(frozen=True, slots=True)
class Bar:
    label: str
    bel: float
    pl: float
    figures: tuple[str, ...]  # one for each column, as it is to be written


@dataclass(frozen=True, slots=True)
class Intervals:
    heading: str
    bars: tuple[Bar, ...]
    columns: tuple[str, ...] = ("Bel", "Pl")


Block = Heading | Paragraph | Items | Table | Intervals
Document = tuple[Block, ...]
