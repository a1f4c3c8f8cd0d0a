"""`evshell publish`."""

import shlex
from functools import partial

import click

from evshell.cli import options as shared
from evshell.render.terminal import show
from evshell.words import printable


@click.command("publish")
@click.argument("kb_name", metavar="[KB]", required=False)
@click.option("--workbench", is_flag=True, help="The editor and the lessons, opening on any KB.")
@click.option("-o", "--output", metavar="FOLDER", required=True, help="Where to write the site.")
@shared.replace_option
@shared.encoding_option
def command(
    kb_name: str | None, workbench: bool, output: str, replace: bool, encoding: str | None
) -> None:
    """Write the consultation as a static site, which needs no server and works offline.

    KB is a .ev file or a bundled name. The first run fetches Pyodide with npm, and NumPy with pip.
    For example:

    \b
      evshell publish car -o site
      evshell publish --workbench -o class
    """
    from evshell.web.publishing import publish

    kb = None if kb_name is None else shared.load_kb(kb_name, encoding)
    progress = partial(show, err=True)
    size = publish(kb, output, workbench=workbench, replace=replace, progress=progress)
    lines = [
        f"Wrote {output} ({size / 1e6:.0f} MB). Copy it to any static host, or try it with:",
        f"  python -m http.server --bind 127.0.0.1 --directory {shlex.quote(output)}",
    ]
    if kb:
        lines.append("Visitors can read the whole rule file, with its comments and cases.")
    show("\n".join(map(printable, lines)), err=True)
