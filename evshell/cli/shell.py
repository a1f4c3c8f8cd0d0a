"""`evshell [KB]`."""

import io
import sys

import click

from evshell.api.bundled import bundled
from evshell.cli import options as shared
from evshell.engine.options import Options
from evshell.language.answers import parse_words
from evshell.language.model import MODES
from evshell.shell.commands.knowledge import introduce
from evshell.shell.console import Console
from evshell.shell.loop import Shell
from evshell.shell.session import Session


def standard_console() -> Console:
    """The terminal if standard input is one, or else the lines that it holds."""
    if sys.stdin is not None and sys.stdin.isatty():
        from evshell.shell.terminal import Terminal

        return Terminal()
    if isinstance(sys.stdin, io.TextIOWrapper):
        sys.stdin.reconfigure(errors="surrogateescape")
    return Console(sys.stdin or ())


@click.command("shell")
@click.argument("kb_name", metavar="[KB]", required=False)
@shared.answers_argument
@click.option(
    "--mode",
    type=click.Choice([*MODES, "all"], case_sensitive=False),
    help="The mode to start in: ds, or that of a saved consultation, if not given.",
)
@shared.encoding_option
@shared.inference_options
def command(
    kb_name: str | None,
    words: tuple[str, ...],
    mode: str | None,
    encoding: str | None,
    options: Options,
) -> None:
    """Consult a knowledge base, or build one, a line at a time.

    With standard input not a terminal, it runs the lines that it is given. A bad one is reported
    and changes nothing; the rest still run, and the exit status is not 0.
    """
    session = Session(options, encoding)
    if kb_name is not None:
        session.load(kb_name)
    if words:
        session.observe(parse_words(session.kb, words))
    if mode:
        session.set_mode(mode)
    session.forget_past()
    shell = Shell(session, standard_console())
    if shell.console.interactive:
        _greet(shell)
    sys.exit(shell.run())


def _greet(shell: Shell) -> None:
    if shell.session.state.origin is None:
        shell.tell(f"Type statements, or `load` a file or one of: {', '.join(bundled())}.")
        shell.tell("`help` lists the commands, and Tab completes.")
        return
    introduce(shell)
    start = "`consult` to begin" if shell.session.kb.questions else "`query` for the figures"
    shell.tell(f"Type {start}, or `help`. Tab completes.")
