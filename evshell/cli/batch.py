"""`evshell batch`."""

import signal
import sys
import warnings
from typing import Any

import click

from evshell.api.options import InferenceOptions, ModeChoice
from evshell.cli import options as shared
from evshell.render.batch import summary_lines
from evshell.render.terminal import printable_lines, show
from evshell.render.wording import MOST_DIGITS
from evshell.words import printable

findings_option = click.option(
    "--findings",
    metavar="COLUMN",
    multiple=True,
    help="A column that lists findings, where that is not plain. `sign` covers sign_1, sign_2...",
)
unlisted_option = click.option(
    "--unlisted",
    type=click.Choice(["unknown", "no"]),
    default="unknown",
    help="What a finding is when a case's list leaves it out. Default: unknown.",
)


@click.command("batch")
@shared.kb_argument
@shared.table_argument
@click.option(
    "-o",
    "--output",
    metavar="OUT",
    callback=shared.file_or_none,
    help="A .csv, .tsv, .xlsx, .parquet or .jsonl file. Without it, CSV goes to standard output.",
)
@shared.replace_option
@shared.modes_option
@shared.queries_option("queries", "report")
@click.option(
    "--rule",
    metavar="RULE",
    default="dempster",
    help="Another rule of combination, such as yager, pcr6, murphy, deng or er, for one frame.",
)
@click.option("--pignistic", is_flag=True, help="Add pignistic probabilities, as NAME_betp.")
@click.option("--notes", is_flag=True, help="Add the notes that each case calls for, as `notes`.")
@click.option("--truth", metavar="COLUMN", help="A column of labels, never read as answers.")
@click.option(
    "--digits",
    type=click.IntRange(1, MOST_DIGITS),
    metavar="N",
    help="Round figures to N decimal places, but never to 0 or 1. Default: in full.",
)
@click.option(
    "--same-dialect", is_flag=True, help="Write with TABLE's separator, decimal mark and encoding."
)
@findings_option
@unlisted_option
@shared.sheet_option
@shared.table_encoding_option
@shared.decimal_option
@shared.scheduler_option
@shared.engine_options
def command(
    kb_name: str,
    table: str,
    output: str | None,
    mode: ModeChoice | None,
    same_dialect: bool,
    options: InferenceOptions,
    **keywords: Any,
) -> None:
    """Give a result for each row of a table.

    TABLE is a CSV, TSV, Excel, Parquet or JSON Lines file, or - for standard input. A column that
    names a question holds its answers, one such as `symptoms` may list findings, and every column
    is passed through. A row that has a bad cell, or is out of reach, is marked in the column
    `status`, and the run goes on, to end with status 1.
    """
    kb = shared.load_kb(kb_name)
    let_ctrl_c_end_waits()
    on_screen = output is None and sys.stdout.isatty()
    with shared.progress_of(options), warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)  # the summary holds the same remarks
        if on_screen:
            options["progress"] = None
        summary = kb.batch(
            table,
            mode,
            output=_print if output is None else output,
            same_dialect=same_dialect and not on_screen,
            **keywords,
            **options,
        )
    show("\n".join(map(printable, summary_lines(summary, output))), err=True)
    sys.exit(1 if summary.counts.bad or summary.counts.unsolved else 0)


def let_ctrl_c_end_waits() -> None:
    """Importing polars installs a handler that resumes a wait on a pipe after Ctrl-C."""
    import polars  # noqa: F401

    if hasattr(signal, "siginterrupt"):
        signal.siginterrupt(signal.SIGINT, True)


def _print(data: bytes) -> None:
    if not sys.stdout.isatty():
        click.echo(data, nl=False)
    elif data:
        show(printable_lines(data.decode().removesuffix("\n")))
