"""`evshell learn`."""

from typing import Any, get_args

import click

from evshell.api.building import check_output, learn
from evshell.api.sites import Method, learn_sites
from evshell.cli import options as shared
from evshell.cli.batch import findings_option, unlisted_option
from evshell.cli.import_ import deliver, output_option
from evshell.cli.map import GRID_OPTIONS, grid_options, import_pyogrio_quickly
from evshell.render.drafts import validation_document
from evshell.render.messages import diagnostic_text
from evshell.render.progress import ProgressBar
from evshell.render.report.json import json_text
from evshell.render.terminal import Screen, show
from evshell.render.text import document_text

_FOR_SITES = {"sites", "method", "classes", "breaks", *GRID_OPTIONS}
_FOR_BOTH = {"categorical", "numeric", "decimal", "encoding"}


def _breaks(
    context: click.Context, _: click.Parameter, texts: tuple[str, ...]
) -> dict[str, list[float]]:
    try:
        pairs = (text.rsplit("=", 1) for text in texts)
        return {name: [float(cut) for cut in cuts.split(",")] for name, cuts in pairs}
    except ValueError:
        raise click.BadParameter("write a layer's name and figures, as in slope=10,20,30") from None


@click.command("learn")
@click.argument("words", metavar="TABLE | --sites FILE NAME=LAYER...", nargs=-1)
@click.option("--truth", metavar="COLUMN", help="The column of labels.")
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
@click.option("--sites", metavar="FILE", help="Learn from GIS layers and these known places.")
@click.option(
    "--method",
    type=click.Choice(get_args(Method), case_sensitive=False),
    default="density",
    help="With --sites: fit the layers together, or count the evidential belief function.",
)
@click.option("--classes", type=int, metavar="N", help="For ebf: classes of equal area (5).")
@click.option(
    "--breaks",
    metavar="NAME=A,B...",
    multiple=True,
    callback=_breaks,
    help="For ebf: where to cut a layer.",
)
@grid_options
@shared.modes_option
@shared.json_option
@shared.digits_option
@findings_option
@unlisted_option
@shared.sheet_option
@shared.decimal_option
@shared.encoding_option
def command(
    words: tuple[str, ...], output: str | None, replace: bool, as_json: bool, **options: Any
) -> None:
    """Fit a readable file of rules to a TABLE of labelled cases, or to layers and known sites.

    --mode is the one that --folds scores. With --from, `--mode ds` also leaves the file's priors
    out of the fit.
    With --sites, each LAYER is as in `evshell map`, and the rules are on the frame `site`.
    """
    if options["sites"] is not None:
        _from_sites(words, output, replace, as_json, _only(options, _FOR_SITES | _FOR_BOTH))
        return
    options = _only(options, options.keys() - _FOR_SITES)
    if len(words) != 1:
        raise click.UsageError("Give one TABLE, or --sites FILE and layers as NAME=LAYER.")
    table, truth = words[0], options.pop("truth")
    if truth is None:
        raise click.UsageError("Missing option '--truth'.")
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


def _only(options: dict[str, Any], usable: set[str]) -> dict[str, Any]:
    """An option of the other kind of learning is refused, rather than passed over."""
    context = click.get_current_context()
    for parameter in context.command.params:
        name = parameter.name or ""
        is_given = context.get_parameter_source(name) is click.core.ParameterSource.COMMANDLINE
        if is_given and name in options.keys() - usable:
            fault = "needs --sites" if name in _FOR_SITES else "is for tables, not for --sites"
            raise click.UsageError(f"{parameter.opts[0]} {fault}.")
    return {name: options[name] for name in usable}


def _from_sites(
    words: tuple[str, ...], output: str | None, replace: bool, as_json: bool, options: Any
) -> None:
    if output is not None:
        check_output(output, replace=replace)
    import_pyogrio_quickly()
    with ProgressBar() as progress:
        draft = learn_sites(layers=words, progress=progress, **options)
    deliver(draft, output, replace)
    if output is not None and (table := draft.table_path(output)):
        show(diagnostic_text(f"Wrote the table of classes to {table}."), err=True)
    if as_json:
        show(json_text(draft.json()))
    elif output is None:
        click.echo(draft.text.encode(), nl=False)
    else:
        show(document_text(draft.document(), Screen.detect()))
