"""A document as HTML, for a page or a notebook."""

from collections.abc import Iterator, Sequence

from evshell.render.document import (
    Block,
    Document,
    Heading,
    Intervals,
    Item,
    Items,
    Listing,
    Paragraph,
    Table,
)
from evshell.render.page import Html, joined, table, tag

BELIEVED, POSSIBLE = "#2563b8", "#a8c7f0"
# Scoped, since a notebook's outputs share one page.
STYLE = """
.evshell th, .evshell td { text-align: left !important; }
.evshell .figure { text-align: right !important; font-variant-numeric: tabular-nums; }
.evshell .scroll table { margin-left: 0; table-layout: auto; }
.evshell .grid th, .evshell .grid td { border: 1px solid #8886; white-space: pre-line; }
.evshell .grid th, .evshell .grid td:first-child { font-weight: 600; color: inherit; }
.evshell .faint { opacity: .8; }
.evshell .notice { border-left: 4px solid #c2412d; padding: .5rem .9rem; }
.evshell li { margin: .3rem 0; max-width: 46rem; }
"""
_TONES = {"plain": None, "aside": "faint", "warning": "notice"}
_BAR = "display: inline-block; height: 12px; vertical-align: middle"
_LENGTH = 160  # pixels


def document_html(document: Document, heading: str = "h3") -> Html:
    """One element, for a page that holds `STYLE`."""
    blocks = (_block(block, heading) for block in document)
    # The other two classes tell a notebook's MathJax that `$x$` is no formula.
    return tag("div", *blocks, class_="evshell tex2jax_ignore mathjax_ignore")


def document_cell(document: Document) -> str:
    """A notebook's output."""
    return f"<style>{STYLE}</style>{document_html(document, 'h4')}"


def _block(block: Block, heading: str) -> Html:
    match block:
        case Listing():
            return tag("pre", block.text)
        case Heading(text):
            return tag(heading, text)
        case Paragraph(text, tone):
            return tag("p", text, class_=_TONES[tone])
        case Items(items, numbered):
            return _items(items, "ol" if numbered else "ul")
        case Table(headings, rows, align, grid):
            plain = table(headings, rows, _figures(align))
            return tag("div", plain, class_="grid") if grid else plain
        case Intervals(title, bars, columns):
            lines = ((bar.label, *bar.figures, _bar(bar.bel, bar.pl)) for bar in bars)
            return table((title, *columns, ""), lines, range(1, len(columns) + 1))


def _figures(align: str) -> list[int]:
    return [place for place, side in enumerate(align) if side == "r"]


def _items(items: Sequence[Item], kind: str) -> Html:
    return tag(kind, *(tag("li", *_item(item)) for item in items)) if items else joined(())


def _item(item: Item) -> Iterator[str]:
    yield item.text
    yield from (tag("div", detail, class_="faint") for detail in item.details)
    yield _items(item.items, "ul")


def _bar(bel: float, pl: float) -> Html:
    """Styled in place, since a notebook drops the style sheets of output that it does not trust."""
    parts = (
        tag("span", style=f"{_BAR}; width: {share * _LENGTH:z.1f}px; background-color: {colour}")
        for share, colour in (
            (bel, BELIEVED),
            (pl - bel, POSSIBLE),
            (1 - pl, "rgba(136,136,136,.2)"),
        )
    )
    return tag("span", *parts, style="white-space: nowrap", aria_hidden="true")
