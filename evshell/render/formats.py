"""The formats that a handout can be written in."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from evshell.render.document import Document, Listing
from evshell.render.terminal import Screen
from evshell.render.text import document_text


def handout_in(form: str, title: str, parts: Sequence[Document], screen: Screen) -> str:
    """In print, each part starts a new page. Only HTML needs a title."""
    if form == "text":
        return "\n\n".join(text for part in parts for text in _texts(part, screen))
    if form == "markdown":
        from evshell.render.markdown import document_markdown

        return "\n\n---\n\n".join(map(document_markdown, parts))
    if form == "latex":
        from evshell.render.latex import document_latex

        return document_latex(*parts)
    from evshell.render.html import STYLE, document_html
    from evshell.render.page import page

    style = f"{STYLE}.evshell + .evshell {{ break-before: page; }}\n"
    return page(title, *(document_html(part, "h2") for part in parts), style=style).rstrip()


def _texts(document: Document, screen: Screen) -> Iterator[str]:
    for listing, blocks in groupby(document, lambda b: b if isinstance(b, Listing) else None):
        if isinstance(listing, Listing):
            yield listing.indented
        else:
            yield document_text(tuple(blocks), screen)
