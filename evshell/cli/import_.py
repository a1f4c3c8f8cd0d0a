"""`evshell import`."""

from typing import Any

import click

from evshell.api.building import Draft
from evshell.api.importing import import_file
from evshell.cli import options as shared
from evshell.render.document import Group, Paragraph
from evshell.render.drafts import saved_sentence
from evshell.render.terminal import Screen, show
from evshell.render.text import document_text

output_option = click.option(
    "-o",
    "--output",
    metavar="KB",
    callback=shared.file_or_none,
    help="The .ev file to write.  [default: print it]",
)


def deliver(draft: Draft, output: str | None, replace: bool) -> None:
    """Save it if there is a place to, and pass on its remarks."""
    sentences = list(draft.remarks)
    if output is not None:
        draft.save(output, replace=replace)
        sentences.append(saved_sentence(draft.kb, output))
    if sentences:
        remarks = Group([Paragraph(sentence, hang=2) for sentence in sentences])
        show(document_text([remarks], Screen.detect()), err=True)


@click.command("import")
@click.argument("paths", metavar="FILE...", nargs=-1, required=True)
@output_option
@shared.replace_option
@click.option("--weight", metavar="COLUMN", help="The column of weights, if several could be.")
@click.option("--disease", metavar="COLUMN", help="The column that names the diseases.")
@click.option("--symptom", metavar="COLUMN", help="The column that names the symptoms.")
@click.option("--ignore", metavar="COLUMN", multiple=True, help="Set aside a column, or a sheet.")
@click.option("--split", metavar="COLUMN", multiple=True, help="Its cells are lists of names.")
@click.option("--whole", metavar="COLUMN", multiple=True, help="Its cells are one name each.")
@click.option(
    "--rows",
    type=click.Choice(["diseases", "symptoms"], case_sensitive=False),
    help="Read a matrix, with a row for each of these.",
)
@click.option(
    "--scale", default=1.0, metavar="TOP", help="The weight that means certain, if not 1."
)
@click.option("--blank", type=float, metavar="W", help="The weight of listed pairs that have none.")
@click.option("--reliability", default=1.0, metavar="R", help="Discount every rule, from 0 to 1.")
@click.option("--multiple", is_flag=True, help="Let diseases coincide: each is a yes/no frame.")
@click.option("--other", is_flag=True, help="Add a value for none of these diseases.")
@click.option("--frame", default="disease", metavar="NAME", help="The frame, if not `disease`.")
@click.option("--language", metavar="CODE", help="The language of the tables, such as en or id.")
@click.option(
    "--sheet",
    metavar="NAME",
    multiple=True,
    help="The sheet or table of links, if several could be.",
)
@shared.decimal_option
@shared.encoding_option
def command(paths: tuple[str, ...], output: str | None, replace: bool, **options: Any) -> None:
    """Turn an expert's tables, or a Bayesian network in a .bif file, into rules.

    Lists of diseases and symptoms are joined on their codes with a table that links them: a row
    for each pair or rule, or a matrix. They may be files, a workbook's sheets, a SQLite database
    or a .sql dump. One table of links is enough.
    """
    draft = import_file(*paths, **options)
    deliver(draft, output, replace)
    if output is None:
        click.echo(draft.text.encode(), nl=False)
