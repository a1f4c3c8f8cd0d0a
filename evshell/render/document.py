"""A document with no layout. Its text is plain, for each renderer to escape in its own way."""

from dataclasses import dataclass
from typing import Literal

from evshell.render.terminal import printable_lines


@dataclass(frozen=True, slots=True)
class Heading:
    text: str


@dataclass(frozen=True, slots=True)
class Paragraph:
    text: str
    tone: Literal["plain", "aside", "warning"] = "plain"


class Listing(Paragraph):
    """Lines that keep their breaks and spaces, such as rules or what the shell printed."""

    @property
    def lines(self) -> list[str]:
        return printable_lines(self.text).split("\n")

    @property
    def indented(self) -> str:
        return "\n".join(f"    {line}".rstrip() for line in self.lines)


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
