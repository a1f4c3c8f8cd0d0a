"""`evshell combine`."""

import click

from evshell.api.knowledge_base import load
from evshell.cli import options as shared
from evshell.cli.handouts import Output, output_options
from evshell.consult.explanations.combinations import combinations
from evshell.consult.inference import Inference
from evshell.render.combinations import combinations_blocks, combinations_data, combinations_text
from evshell.render.report_json import json_text


@click.command("combine")
@shared.kb_argument
@shared.answers_argument
@click.option("--for", "frame", metavar="FRAME", help="The frame, if several are queried.")
@output_options()
@shared.json_option
@shared.encoding_option
def command(
    kb_name: str,
    words: tuple[str, ...],
    frame: str | None,
    output: Output,
    encoding: str | None,
) -> None:
    """Show a case on one frame under every rule of combination.

    The rules differ most where the sources conflict. Try: evshell combine zadeh
    """
    kb = load(kb_name, encoding)
    data = combinations(Inference(kb, shared.answers_of(kb, words)), frame)
    if output.form == "json":
        output.put(json_text(combinations_data(data)), kb.texts)
    elif output.form == "text":
        output.put(combinations_text(data, output.screen), kb.texts)
    else:
        title = kb.title or "Rules of combination"
        output.handout(title, tuple(combinations_blocks(data)), inputs=kb.texts)
