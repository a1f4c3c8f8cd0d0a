"""`evshell learn`."""

from typing import Any

import click

from evshell.api.building import learn
from evshell.cli import options as shared
from evshell.cli.batch import sheet_option
from evshell.cli.import_ import deliver, output_option
from evshell.render.drafts import validation_json, validation_text
from evshell.render.progress import ProgressBar
from evshell.render.report_json import json_text
from evshell.render.terminal import show


@click.command("learn")
@click.argument("table")
@click.option("--truth", required=True, metavar="COLUMN", help="The column of labels.")
@output_option
@click.option("--folds", type=int, metavar="N", help="Cross-validate; row i is in fold i mod N.")
@click.option("--from", "start", metavar="KB", help="Keep these rules, and fit only their masses.")
@click.option("--for", "target", metavar="FRAME", help="With --from: the frame of the labels.")
@click.option("--ignore", multiple=True, metavar="COLUMN", help="Leave this column out.")
@click.option("--keep", multiple=True, metavar="COLUMN", help="This column is no identifier.")
@shared.mode_option()
@shared.json_option
@sheet_option
@shared.encoding_option
def command(table: str, truth: str, output: str | None, as_json: bool, **options: Any) -> None:
    """Fit a readable file of rules to a TABLE of labelled cases.

    --mode is the one that --folds scores. With --from, `--mode bayes` also counts the priors
    in the fit.
    """
    with ProgressBar() as progress:
        draft = learn(table, truth, progress=progress, **options)
    deliver(draft, output)
    if as_json:
        scores = validation_json(draft.validation) if draft.validation else {}
        show(json_text({"rules": len(draft.kb.sources), "remarks": draft.remarks, **scores}))
    elif draft.validation:
        show(validation_text(draft.validation))
    elif output is None:
        click.echo(draft.text.encode(), nl=False)
