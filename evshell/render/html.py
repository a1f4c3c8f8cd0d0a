"""A document as HTML: an element to embed, a notebook's output, or a whole page.

The markup has no script and no `style` attribute, so it suits a strict content security policy.
"""

from base64 import b64encode
from collections.abc import Iterable, Iterator, Mapping, Sequence
from html import escape
from importlib.resources import files

from evshell.render.document import (
    BAR_KEY,
    TO_FILL,
    Bar,
    Blanks,
    Block,
    Document,
    Heading,
    Item,
    Items,
    Listing,
    PageBreak,
    Paragraph,
    Picture,
    Room,
    Table,
    outlined,
)
from evshell.translation import _
from evshell.words import printable

# A page can run no script and fetch nothing, whatever it holds.
_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:"
_TONES = {
    "strong": "strong",
    "faint": "faint",
    "aside": "faint",
    "warning": "notice",
    "success": "strong success",
}
BELIEVED, POSSIBLE = "#2563b8", "#a8c7f0"
_COLOURS = {"supported": BELIEVED, "possible": POSSIBLE, "against": "#c2412d"}
_BAR = 160  # pixels
_VOID = ("hr", "img", "input", "link", "meta")


class Html(str):
    """Markup that is safe as it stands. Any other string is escaped."""


def joined(parts: Iterable[str]) -> Html:
    return Html("".join(part if isinstance(part, Html) else _escaped(part) for part in parts))


def _escaped(text: str) -> str:
    return escape("\n".join(map(printable, text.replace("\t", "    ").split("\n"))))


def tag(name: str, /, *content: str, **attributes: object) -> Html:
    """An element. `class_` gives `class`, `aria_label` gives `aria-label`; None is left out."""
    written = "".join(
        f' {key.rstrip("_").replace("_", "-")}="{_escaped(str(value))}"'
        for key, value in attributes.items()
        if value is not None
    )
    closing = "" if name in _VOID else f"</{name}>"
    return Html(f"<{name}{written}>{joined(content)}{closing}")


def stylesheet(name: str = "document") -> str:
    """`document` styles what `document_html` writes, and `page` what stands around it."""
    return (files("evshell.render") / f"{name}.css").read_text(encoding="utf-8")


def document_html(document: Iterable[Block], top: int = 3) -> Html:
    """One element. Its highest headings are `h<top>`, and no level is skipped below that."""
    parts = (_block(block, top) for block in outlined(document))
    # The other two classes tell a notebook's MathJax that `$x$` is no formula.
    return tag("div", *parts, class_="evshell tex2jax_ignore mathjax_ignore")


def document_cell(document: Iterable[Block]) -> str:
    """A notebook's output."""
    return f"<style>{stylesheet()}</style>{document_html(document, 4)}"


def page(title: str, *body: Html) -> str:
    """A self-contained page, headed by its title."""
    return (
        '<!DOCTYPE html>\n<html lang="en">\n<head>\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">\n'
        f"{tag('title', title)}\n<style>{stylesheet('page')}{stylesheet()}</style>\n</head>\n"
        f"<body>\n{tag('main', tag('h1', title), *body)}\n</body>\n</html>\n"
    )


def sectioned_page(title: str, opening: Document, sections: Mapping[str, Document]) -> str:
    """A page with a link to each section at its top."""
    links, parts = [], []
    for heading, blocks in sections.items():
        key = heading.lower().replace(" ", "-")
        links.append(tag("a", heading, href=f"#{key}"))
        parts.append(tag("section", tag("h2", heading), document_html(blocks), id=key))
    return page(title, tag("nav", *links), document_html(opening), *parts)


def _block(block: Block, top: int) -> Html:
    match block:
        case Heading(text, level):
            return tag(f"h{min(top + level, 6)}", text)
        case Paragraph(text) if block is BAR_KEY:
            return tag("p", _(text), class_="faint bar-key")
        case Paragraph():
            return tag("p", block.words, class_=_TONES.get(block.tone))
        case Listing(text, rules=True):
            from evshell.render.lexer import coloured

            pieces = (
                tag("span", x, class_=colour) if colour else x for x, colour in coloured(text)
            )
            return tag("pre", *pieces)
        case Listing(text):
            return tag("pre", text)
        case Items(items, numbered):
            return _items(items, "ol" if numbered else "ul")
        case Table():
            return _table(block)
        case Room(lines):
            return tag("div", *[Html("<br>")] * lines, class_="room")
        case Blanks(labels):
            return tag("p", *(tag("span", label) for label in labels), class_="blanks")
        case PageBreak():
            return tag("hr")
        case Picture(description, svg):
            # As an image, a picture can neither run a script nor restyle the page.
            source = f"data:image/svg+xml;base64,{b64encode(svg).decode()}"
            return tag("figure", tag("img", src=source, alt=description))
    raise TypeError(block)


def _items(items: Sequence[Item], kind: str) -> Html:
    def content(item: Item) -> Iterator[str]:
        yield item.text
        yield from (tag("div", detail, class_="faint") for detail in item.details)
        yield _items(item.items, "ul")

    return tag(kind, *(tag("li", *content(item)) for item in items)) if items else Html()


def _table(table: Table) -> Html:
    def cell(row: int, column: int, text: str) -> Html:
        """Row -1 holds the headings."""
        classes = ["figure"] if table.align[column] == "r" else []
        if text == TO_FILL:
            return tag("td", class_="to-fill")
        if row >= 0 and text.startswith(" "):
            classes.append("inset")
        if (shade := table.shades.get((row, column))) is not None:
            classes.append(f"shade{round(shade * 3 + (shade > 0) - (shade < 0))}")
        scope = "col" if row < 0 else "row" if table.align[0] == "l" and not column else None
        if not text.strip():  # an empty cell heads nothing
            scope = None
        return tag("th" if scope else "td", text, scope=scope, class_=" ".join(classes) or None)

    rows = [
        [cell(row, column, text) for column, text in enumerate(cells)]
        for row, cells in enumerate([table.headings, *table.rows], -1)
    ]
    if table.bars:
        rows[0].append(tag("th", "-1 to 1" if table.signed else _("0 to 1"), scope="col"))
        for cells, bar in zip(rows[1:], table.bars, strict=True):
            cells.append(tag("td", _bar(bar, table.signed), class_="bar"))
    head, *body = (tag("tr", *cells) for cells in rows)
    kind = "grid" if table.grid or table.shades else None
    whole = tag("table", tag("thead", head), tag("tbody", *body), class_=kind)
    # A table that is too wide scrolls, which a keyboard can only do once it has the focus.
    return tag("div", whole, class_="scroll", tabindex=0)


def _bar(bar: Bar, signed: bool) -> Html:
    """It repeats the figures beside it, so a screen reader skips it."""
    if not (parts := bar.parts(signed)):
        return Html()
    shapes = [tag("rect", width="100%", height=12, fill="#8883")]
    for kind, start, end in parts:
        left, width = f"{start:z.1%}", f"{max(end - start, 0):z.1%}"
        shapes.append(tag("rect", x=left, width=width, height=12, fill=_COLOURS[kind]))
    return tag("svg", *shapes, width=_BAR, height=12, aria_hidden="true")
