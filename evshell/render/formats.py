"""A document in any format, and the mixin that gives a result all of them."""

from collections.abc import Iterable
from itertools import chain
from typing import Literal

from evshell.render.document import Block

Format = Literal["text", "markdown", "latex", "html"]


def rendered(form: Format, title: str, *parts: Iterable[Block]) -> str:
    """A whole file, as plain text. In print each part starts a page. Only HTML shows the title."""
    if form == "markdown":
        from evshell.render.markdown import document_markdown

        return "\n\n---\n\n".join(map(document_markdown, parts))
    if form == "latex":
        from evshell.render.latex import document_latex

        return document_latex(*parts)
    if form == "html":
        from evshell.render.html import document_html, page

        return page(title, *(document_html(part, 2) for part in parts)).rstrip()
    from click import unstyle

    from evshell.render.terminal import Screen
    from evshell.render.text import document_text

    return unstyle(document_text(chain(*parts), Screen()))


class Renderable:
    """A result that defines `document`, and so can be printed or shown in a notebook."""

    __slots__ = ()

    def document(self) -> Iterable[Block]:
        raise NotImplementedError

    def __str__(self) -> str:
        return rendered("text", "", self.document())

    def markdown(self) -> str:
        """As Markdown, with GitHub's tables."""
        return rendered("markdown", "", self.document())

    def latex(self) -> str:
        """As a whole LaTeX file."""
        return rendered("latex", "", self.document())

    def html(self, title: str = "evshell") -> str:
        """As a self-contained HTML page."""
        return rendered("html", title, self.document())

    def _repr_html_(self) -> str:
        from evshell.render.html import document_cell

        return document_cell(self.document())


def handout_in(form, title, parts, screen):  # type: ignore[no-untyped-def]
    if form == "text":
        from evshell.render.text import document_text

        return document_text(chain(*parts), screen)
    return rendered(form, title, *parts)
