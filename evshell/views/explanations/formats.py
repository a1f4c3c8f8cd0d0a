"""The formats that a document can be printed in."""

import click

from evshell.views.explanations.document import Document
from evshell.views.explanations.latex import document_latex
from evshell.views.explanations.markdown import document_markdown
from evshell.views.explanations.text import document_text
from evshell.views.terminal import Screen, show


def document_in(form: str, document: Document, screen: Screen) -> str:
    if form == "text":
        return document_text(document, screen)
    return document_markdown(document) if form == "markdown" else document_latex(document)


def show_in(form: str, document: Document) -> None:
    """Markdown and LaTeX are files, and so UTF-8 whatever the terminal's encoding."""
    text = document_in(form, document, Screen.detect())
    if form == "text":
        show(text)
    else:
        click.echo(text.encode())
