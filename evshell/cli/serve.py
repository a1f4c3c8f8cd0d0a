"""`evshell serve`."""

import os

import click

from evshell.cli import options as shared
from evshell.render.terminal import show
from evshell.words import printable


@click.command("serve")
@shared.kb_argument
@shared.port_option(8000)
@click.option(
    "--host",
    metavar="ADDRESS",
    default="127.0.0.1",
    show_default=True,
    help="Where to listen. 0.0.0.0 lets other machines in.",
)
@click.option("--history", metavar="FILE", help="Keep finished consultations in this SQLite file.")
@click.option(
    "--allow-host",
    "hosts",
    metavar="NAME",
    multiple=True,
    help="A name that the site goes by, besides localhost and IP addresses. May be repeated.",
)
@click.option(
    "--workers",
    type=click.IntRange(1, 32),
    metavar="N",
    default=4,
    show_default=True,
    help="How many cases can be in hand at once.",
)
@click.option(
    "--time-limit",
    type=click.FloatRange(0, 3600, min_open=True),
    metavar="SECONDS",
    default=10.0,
    show_default=True,
    help="Refuse a request that needs more work than this.",
)
@shared.encoding_option
def command(
    kb_name: str,
    port: int,
    host: str,
    history: str | None,
    hosts: tuple[str, ...],
    workers: int,
    time_limit: float,
    encoding: str | None,
) -> None:
    """Consult in a browser, with a JSON API for other programs.

    KB is a .ev file or a bundled name. A program that sends the token in the environment variable
    EVSHELL_TOKEN may add confirmed diagnoses to the history. For example:

    \b
      evshell serve car --history visits.db
    """
    from evshell.web.server import serve

    def ready(address: str) -> None:
        show(f"Serving {printable(kb_name)} at {printable(address)}")
        if host in ("0.0.0.0", "::"):
            show(f"Other machines can reach it, with this machine's IP address in place of {host}.")
        show(f"The API is described at {printable(address)}api/openapi.json. Ctrl-C stops.")

    serve(
        shared.load_kb(kb_name, encoding),
        port,
        host,
        ready=ready,
        history=history,
        token=os.environ.get("EVSHELL_TOKEN"),
        hosts=hosts,
        workers=workers,
        time_limit=time_limit,
    )
