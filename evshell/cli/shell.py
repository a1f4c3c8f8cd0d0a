"""`evshell [KB]`."""

import sys

import click

from evshell.api.bundled import bundled
from evshell.api.knowledge_base import loads
from evshell.api.options import InferenceOptions, ModeChoice
from evshell.cli import options as shared
from evshell.shell.commands.knowledge import introduce
from evshell.shell.loop import Shell
from evshell.shell.start import new_shell, standard_console


@click.command("shell")
@click.argument("kb_name", metavar="[KB]", required=False)
@shared.answers_argument
@shared.modes_option
@shared.digits_option
@shared.encoding_option
@shared.engine_options
def command(
    kb_name: str | None,
    words: tuple[str, ...],
    mode: ModeChoice | None,
    encoding: str | None,
    options: InferenceOptions,
) -> None:
    """Consult a knowledge base, or build one, a line at a time.

    A saved consultation resumes with its answers and its mode.

    With standard input not a terminal, it runs the lines that it is given. A bad one is reported
    and changes nothing; the rest still run, and the exit status is not 0.
    """
    kb = loads("") if kb_name is None else shared.load_kb(kb_name, encoding)
    consultation = kb.resume(**options)
    if words:
        consultation = consultation.answer(words)
    if mode:
        consultation = consultation.with_mode(mode)
    shell = new_shell(standard_console(), consultation.without_history())
    shell.encoding = encoding
    if shell.console.interactive:
        _greet(shell)
    sys.exit(shell.run())


def _greet(shell: Shell) -> None:
    if shell.consultation.kb.path is None:
        shell.tell(f"Type statements, or `load` a file or one of: {', '.join(bundled())}.")
        shell.tell("`help` lists the commands, and Tab completes.")
        return
    introduce(shell)
    start = "`consult` to begin" if shell.consultation.kb.questions else "`query` for the figures"
    shell.tell(f"Type {start}, or `help`. Tab completes.")
