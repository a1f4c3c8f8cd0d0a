"""`evshell check`."""

import sys

import click

from evshell.cli import options as shared
from evshell.cli.failures import complain
from evshell.errors import Error
from evshell.render.messages import diagnostic_text
from evshell.render.terminal import show
from evshell.render.wording import counted
from evshell.words import printable


@click.command("check")
@shared.kbs_argument
@shared.encoding_option
def command(kb_names: tuple[str, ...], encoding: str | None) -> None:
    """Find errors and likely mistakes in rule files. Warnings alone leave the exit status 0."""
    status = 0
    for name in kb_names:
        try:
            kb = shared.load_kb(name, encoding)
            warnings = kb.lint()
        except Error as error:
            status = max(status, complain(error))
            continue
        for warning in warnings:
            show(diagnostic_text(warning.text) + "\n")
        found = counted(len(warnings), "warning") if warnings else "no problems"
        show(f"{printable(name)}: {counted(len(kb.sources), 'rule')}, {found}")
    sys.exit(status)
