"""`evshell combine`."""

import click

from evshell.api.knowledge_base import load
from evshell.cli import options as shared
from evshell.engine.inference import Inference
from evshell.explain.combinations import combinations
from evshell.views.combinations import combinations_blocks, combinations_data, combinations_text
from evshell.views.explanations.formats import show_in
from evshell.views.report_json import json_text
from evshell.views.terminal import Screen, show


@click.command("combine")
@shared.kb_argument
@shared.answers_argument
@click.option("--for", "frame", metavar="FRAME", help="The frame, if several are queried.")
@shared.format_option
@shared.json_option
@shared.encoding_option
def command(
    kb_name: str,
    words: tuple[str, ...],
    frame: str | None,
    form: str,
    as_json: bool,
    encoding: str | None,
) -> None:
    """Show a case on one frame under every rule of combination.

    The rules differ most where the sources conflict. Try: evshell combine zadeh
    """
    if as_json and form != "text":
        raise click.UsageError("--format and --json are different outputs; choose one.")
    kb = load(kb_name, encoding)
    data = combinations(Inference(kb, shared.answers_of(kb, words)), frame)
    if as_json:
        show(json_text(combinations_data(data)))
    elif form == "text":
        show(combinations_text(data, Screen.detect()))
    else:
        show_in(form, tuple(combinations_blocks(data)))
