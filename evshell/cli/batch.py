"""`evshell batch`."""

import sys

import click

from evshell.api.knowledge_base import load
from evshell.cli import options as shared
from evshell.consult.report import modes_named
from evshell.engine.options import Options
from evshell.language.reading import read_queries
from evshell.render.batch import summary_lines
from evshell.render.terminal import printable, printable_lines, show
from evshell.run.batch import run_batch
from evshell.run.outcomes import RowSolver

table_argument = click.argument("table", metavar="TABLE")
sheet_option = click.option(
    "--sheet", metavar="NAME", help="The sheet of a workbook, if not the one that fits best."
)
scheduler_option = click.option(
    "--scheduler", metavar="ADDRESS", help="Run on the Dask cluster whose scheduler is there."
)
table_encoding_option = click.option(
    "--encoding", metavar="NAME", help="The table's encoding, if not UTF-8, UTF-16 or Windows-1252."
)


def file_or_none(_: click.Context, __: click.Parameter, output: str | None) -> str | None:
    return None if output in ("-", "/dev/stdout") else output


@click.command("batch")
@shared.kb_argument
@table_argument
@click.option(
    "-o",
    "--output",
    metavar="OUT",
    callback=file_or_none,
    help="A .csv, .tsv, .xlsx, .parquet or .jsonl file. Without it, CSV goes to standard output.",
)
@shared.mode_option()
@click.option(
    "--for",
    "wanted",
    metavar="QUERY",
    multiple=True,
    help="A frame or proposition to report, in place of the file's queries. May be repeated.",
)
@click.option("--pignistic", is_flag=True, help="Add pignistic probabilities, as NAME_betp.")
@click.option("--truth", metavar="COLUMN", help="A column of labels, never read as answers.")
@click.option(
    "--same-dialect", is_flag=True, help="Write with TABLE's separator, decimal mark and encoding."
)
@sheet_option
@table_encoding_option
@scheduler_option
@shared.inference_options
def command(
    kb_name: str,
    table: str,
    output: str | None,
    mode: str,
    wanted: tuple[str, ...],
    pignistic: bool,
    truth: str | None,
    same_dialect: bool,
    sheet: str | None,
    encoding: str | None,
    scheduler: str | None,
    options: Options,
) -> None:
    """Give a result for each row of a table.

    TABLE is a CSV, TSV, Excel, Parquet or JSON Lines file, or - for standard input. A column that
    names a question holds its answers, and every column is passed through. A row with a bad cell
    is marked in the column `status`, and the run goes on, to end with status 1.
    """
    kb = load(kb_name)
    queries = [query for text in wanted for query in read_queries(kb, text)]
    with shared.progress_of(options) as progress:
        summary = run_batch(
            RowSolver(kb, modes_named(mode), options, pignistic, queries),
            table,
            _print if output is None else output,
            truth=truth,
            encoding=encoding,
            sheet=sheet,
            same_dialect=same_dialect and (output is not None or not sys.stdout.isatty()),
            scheduler=scheduler,
            progress=None if output is None and sys.stdout.isatty() else progress,
        )
    show("\n".join(map(printable, summary_lines(summary, output))), err=True)
    sys.exit(1 if summary.counts.bad else 0)


def _print(data: bytes) -> None:
    if not sys.stdout.isatty():
        click.echo(data, nl=False)
    elif data:
        show(printable_lines(data.decode().removesuffix("\n")))
