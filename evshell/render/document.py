"""Everything that evshell shows is a document: a sequence of the blocks below.

A block's text is plain. Each format escapes it in its own way, so users' text stays text.
Fields that only the terminal heeds, such as indents, say so.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from evshell.render.terminal import printable_lines
from evshell.translation import marked

Tone = Literal["plain", "strong", "faint", "aside", "warning", "success"]
TO_FILL = " " * 14 + "\n"  # a cell of a grid that is left empty, and large enough to write in


@dataclass(frozen=True, slots=True)
class Heading:
    """Level 0 is a title, 1 heads a section, and 2 heads a part of a section."""

    text: str
    level: int = 1


@dataclass(frozen=True, slots=True)
class Paragraph:
    """An `aside` is a faint remark on the block before it.

    `lead` goes before the text: an indent, or a label such as "Verdict: ". The terminal keeps its
    spaces, and indents further lines by `hang` or, by default, as far as `lead` is indented.
    """

    text: str
    tone: Tone = "plain"
    lead: str = ""
    hang: int | None = None

    @property
    def words(self) -> str:
        """As running text, where a colon must do the work of the space after a label."""
        label = self.lead.strip()
        colon = ":" if label[-1:].isalnum() else ""
        return " ".join(f"{label}{colon} {self.text}".split())


@dataclass(frozen=True, slots=True)
class Listing:
    """Lines that keep their breaks and spaces, such as rules or what the shell printed."""

    text: str
    indent: int = 4  # on a terminal
    rules: bool = False  # it is in the rule language, which HTML colours

    @property
    def lines(self) -> list[str]:
        return printable_lines(self.text).split("\n")


@dataclass(frozen=True, slots=True)
class Item:
    text: str
    details: Sequence[str] = ()  # further lines of the same item
    items: Sequence["Item"] = ()


@dataclass(frozen=True, slots=True)
class Items:
    items: Sequence[Item]
    numbered: bool = False

    def marked(self, indent: str = "") -> Iterator[tuple[str, Item]]:
        """Every item at any depth, after its indented number or dash."""
        for number, item in enumerate(self.items, 1):
            marker = indent + (f"{number}. " if self.numbered else "- ")
            yield marker, item
            yield from Items(item.items).marked(" " * len(marker))


@dataclass(frozen=True, slots=True)
class Bar:
    """A row of a `bar_table`. A single figure is both `bel` and `pl`; None draws no bar."""

    label: str
    bel: float | None
    pl: float | None
    figures: Sequence[str]  # one for each column, as it is to be written

    def parts(self, signed: bool) -> list[tuple[str, float, float]]:
        """Each coloured stretch: its kind, and its ends as shares of the bar's length."""
        if self.bel is None or self.pl is None:
            return []
        if not signed:
            return [("supported", 0, self.bel), ("possible", self.bel, self.pl)]
        end = (self.bel + 1) / 2
        return [("against", end, 0.5) if self.bel < 0 else ("supported", 0.5, end)]


@dataclass(frozen=True, slots=True)
class Table:
    """A long cell is folded, never cut. A heading may hold line breaks."""

    headings: Sequence[str]
    rows: Sequence[Sequence[str]]
    align: str  # a letter for each column: l for words, r for figures
    grid: bool = False  # rule off every cell; a cell may then hold line breaks
    bars: Sequence[Bar] = ()  # one for each row
    signed: bool = False  # the bars run from -1 to 1
    # By row and column, for HTML: from -1 (deep red) through 0 (grey) to 1 (deep green).
    shades: Mapping[tuple[int, int], float] = field(default_factory=dict)
    # The rest is for the terminal.
    indent: int = 2
    ranked: bool = False  # a main result: its heading stands out, and its bars are long
    split: bool = False  # if too wide, continue below, repeating the first column


@dataclass(frozen=True, slots=True)
class Picture:
    """Formats other than HTML show only the description."""

    description: str
    svg: bytes


@dataclass(frozen=True, slots=True)
class Room:
    """Space to work in by hand, as deep as some lines of writing."""

    lines: int


@dataclass(frozen=True, slots=True)
class Blanks:
    """A row of labels, each followed by a line to write on."""

    labels: Sequence[str]

    @property
    def words(self) -> str:
        return " ".join(f"{label} {'_' * 16}" for label in self.labels)


class PageBreak:
    """In print, what follows starts a new page."""


@dataclass(frozen=True, slots=True)
class Group:
    """Blocks that belong together. The terminal leaves no blank line between them."""

    blocks: Sequence["Block"]


Block = Heading | Paragraph | Listing | Items | Table | Picture | Room | Blanks | PageBreak | Group
Document = Sequence[Block]


def bar_table(
    heading: str,
    bars: Sequence[Bar],
    columns: Sequence[str] = ("Bel", "Pl"),
    *,
    signed: bool = False,
    ranked: bool = False,
) -> Table:
    """A table whose rows each have a label, figures and a bar."""
    rows = [(bar.label, *bar.figures) for bar in bars]
    align = "l" + "r" * len(columns)
    return Table((heading, *columns), rows, align, bars=bars, signed=signed, ranked=ranked)


# Text and Markdown draw bars with characters, and show those in place of these words.
BAR_KEY = Paragraph(
    marked("Deep blue is supported (Bel), pale blue is possible (up to Pl), grey is ruled out."),
    "faint",
)


def outlined(blocks: Iterable[Block]) -> Iterator[Block]:
    """Flattened, with the headings' levels counted from 0 and none skipped."""
    above: list[int] = []  # the levels of the headings that a block falls under
    for block in flattened(blocks):
        if isinstance(block, Heading):
            above = [*(level for level in above if level < block.level), block.level]
            block = Heading(block.text, len(above) - 1)
        yield block


def flattened(blocks: Iterable[Block]) -> list[Block]:
    """The blocks, with each group replaced by its members."""
    found: list[Block] = []
    for block in blocks:
        found += flattened(block.blocks) if isinstance(block, Group) else [block]
    return found
