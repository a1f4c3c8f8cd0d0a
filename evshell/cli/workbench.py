"""`evshell workbench`."""

import click

from evshell.cli import options as shared
from evshell.render.terminal import show


@click.command("workbench")
@click.argument("kb_name", metavar="[KB]", required=False)
@shared.port_option(8001)
@shared.encoding_option
def command(kb_name: str | None, port: int, encoding: str | None) -> None:
    """Edit rules beside their live figures, and take the lessons, in a browser.

    KB is a .ev file, which Save writes to and which may be new, or a bundled name. For example:

    \b
      evshell workbench flu
      evshell workbench mine.ev
    """
    from evshell.web.server import workbench

    def ready(address: str) -> None:
        show(f"The workbench is at {address}")
        show("Open that in a browser, and keep it to yourself: it holds the key. Ctrl-C stops.")

    workbench(kb_name, port, encoding=encoding, ready=ready)
