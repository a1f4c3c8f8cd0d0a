"""A document in any format, and the mixin that gives a result all of them."""

from collections.abc import Iterable
from contextlib import nullcontext
from typing import TYPE_CHECKING

if TYPE_CHECKING:  # every result inherits from this module, and most are never rendered
    from evshell.render.document import Block

SUFFIXES = {".txt": "text", ".md": "markdown", ".tex": "latex", ".html": "html", ".htm": "html"}


def rendered(form: str, title: str, document: Iterable["Block"]) -> str:
    """A whole file, in one of the formats of `SUFFIXES`. Only HTML shows the title."""
    if form == "markdown":
        from evshell.render.markdown import document_markdown

        return document_markdown(document)
    if form == "latex":
        from evshell.render.latex import document_latex

        return document_latex(document)
    if form == "html":
        from evshell.render.html import document_html, page

        return page(title, document_html(document, 2))
    from click import unstyle

    from evshell.render.terminal import Screen
    from evshell.render.text import document_text

    return unstyle(document_text(document, Screen()))


class Renderable:
    """A result that defines `document`, and so can be printed, or shown in a notebook.

    `digits` is the number of decimal places of its figures.
    """

    __slots__ = ()

    def document(self) -> Iterable["Block"]:
        raise NotImplementedError

    def _rendered(self, form: str, digits: int | None = None, title: str = "") -> str:
        from evshell.render import wording

        with wording.digits(digits) if digits else nullcontext():
            return rendered(form, title, self.document())

    def __str__(self) -> str:
        return self._rendered("text")

    def plain_text(self, digits: int | None = None) -> str:
        return self._rendered("text", digits)

    def markdown(self, digits: int | None = None) -> str:
        """As Markdown, with GitHub's tables."""
        return self._rendered("markdown", digits)

    def latex(self, digits: int | None = None) -> str:
        """As a whole LaTeX file."""
        return self._rendered("latex", digits)

    def html(self, title: str = "evshell", digits: int | None = None) -> str:
        """As a self-contained HTML page."""
        return self._rendered("html", digits, title)

    def _repr_html_(self) -> str:
        from evshell.render.html import document_cell

        return document_cell(self.document())
