"""`evshell combine`."""

import click

from evshell.cli import options as shared
from evshell.cli.handouts import Output, output_options


@click.command("combine")
@shared.kb_argument
@shared.answers_argument
@click.option("--for", "frame", metavar="FRAME", help="The frame, if several are queried.")
@output_options()
@shared.json_option
@shared.digits_option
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
    kb = shared.load_kb(kb_name, encoding)
    found = kb.consult(words).result.combine(frame)
    if output.form == "json":
        output.put(found.to_json(), kb.texts)
    else:
        output.handout(kb.title or "Rules of combination", found.document(), inputs=kb.texts)
