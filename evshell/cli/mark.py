"""`evshell mark`."""

import click

from evshell.api.teaching.marking import mark
from evshell.cli.options import encoding_option, replace_option
from evshell.render.terminal import Screen, show
from evshell.render.text import document_text
from evshell.words import printable


@click.command("mark")
@click.argument("folder")
@click.argument("answers")
@click.option("-o", "--output", metavar="TABLE", help="Also write the marks as a table.")
@replace_option
@encoding_option
def command(
    folder: str, answers: str, output: str | None, replace: bool, encoding: str | None
) -> None:
    """Score a class's answers, and name the likely slips.

    FOLDER was made by `evshell exercise --roster`. ANSWERS is its answers.csv, filled in, or any
    table with a column of students and a column for each question, such as a form gives.
    """
    marks, screen = mark(folder, answers, encoding=encoding), Screen.detect()
    for note in marks.notes:
        show(screen.wrap(note), err=True)
    if output:
        marks.write(output, replace=replace)
    show(document_text(marks.document(), screen))
    if output:
        show(f"Wrote {printable(output)}", err=True)
