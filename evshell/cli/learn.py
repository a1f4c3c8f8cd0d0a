"""`evshell learn`."""

from typing import Any

import click

from evshell.api.building import check_output, learn
from evshell.cli import options as shared
from evshell.cli.batch import findings_option, unlisted_option
from evshell.cli.import_ import deliver, output_option
from evshell.render.drafts import validation_document
from evshell.render.progress import ProgressBar
from evshell.render.report_json import json_text
from evshell.render.terminal import Screen, show
from evshell.render.text import document_text


@click.command("learn")
@click.argument("table")
@click.option("--truth", required=True, metavar="COLUMN", help="The column of labels.")
@output_option
@shared.replace_option
@click.option("--folds", type=int, metavar="N", help="Cross-validate in N folds.")
@click.option("--from", "start", metavar="KB", help="Keep these rules, and fit only their masses.")
@click.option("--for", "target", metavar="FRAME", help="With --from: the frame of the labels.")
@click.option("--ignore", multiple=True, metavar="COLUMN", help="Leave this column out.")
@click.option("--keep", multiple=True, metavar="COLUMN", help="This column is no identifier.")
@click.option("--categorical", multiple=True, metavar="COLUMN", help="Its numbers are codes.")
@click.option("--numeric", multiple=True, metavar="COLUMN", help="Its numbers are amounts.")
@click.option("--coverage", type=float, metavar="P", help="How often a shortlist has the truth.")
@shared.modes_option
@shared.json_option
@shared.digits_option
@findings_option
@unlisted_option
@shared.sheet_option
@shared.decimal_option
@shared.encoding_option
def command(
    table: str, truth: str, output: str | None, replace: bool, as_json: bool, **options: Any
) -> None:
    """Fit a readable file of rules to a TABLE of labelled cases.

    --mode is the one that --folds scores. With --from, `--mode ds` also leaves the file's priors
    out of the fit.
    """
    if output is not None:
        check_output(output, table, replace=replace)
    with ProgressBar() as progress:
        draft = learn(table, truth, progress=progress, **options)
    deliver(draft, output, replace)
    if as_json:
        show(json_text(draft.json()))
    elif draft.validation:
        show(document_text(validation_document(draft.validation), Screen.detect()))
    elif output is None:
        click.echo(draft.text.encode(), nl=False)
