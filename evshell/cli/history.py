"""`evshell history`."""

from collections.abc import Sequence
from functools import cache

import click

from evshell.api.history import History
from evshell.cli import options as shared
from evshell.render.document import Paragraph, Table
from evshell.render.terminal import Screen, show
from evshell.render.text import document_text
from evshell.render.wording import counted, value_labels
from evshell.words import printable

_MOST_SHOWN = 20


@click.command("history")
@click.argument("file", metavar="FILE")
@click.option(
    "-o", "--output", metavar="TABLE", help="A .csv, .tsv, .xlsx, .parquet or .jsonl file."
)
@click.option(
    "--confirm",
    type=(str, str),
    metavar="ID VALUE",
    multiple=True,
    help="Record what a case turned out to be: VALUE, or FRAME=VALUE. May be repeated.",
)
@click.option(
    "--superseded", is_flag=True, help="Include results whose answers the visitor then changed."
)
@shared.replace_option
def command(
    file: str,
    output: str | None,
    confirm: tuple[tuple[str, str], ...],
    superseded: bool,
    replace: bool,
) -> None:
    """Show the consultations that `serve --history` stored, or write them as a table.

    `evaluate` and `learn` read the table, in which a frame's own column holds the confirmed
    diagnosis. For example:

    \b
      evshell history visits.db --confirm K7QF-2MXA-5D3T-PW4B flat_battery
      evshell history visits.db -o visits.csv
    """
    history = History(file)
    for id_, diagnosis in confirm:
        for frame, value in history.confirm(id_, diagnosis).items():
            show(printable(f"Confirmed for {id_}: {frame} is {value}."), err=True)
    if output:
        count = history.write(output, superseded=superseded, replace=replace)
        show(f"Wrote {printable(output)}: {counted(count, 'consultation')}.", err=True)
    elif not confirm:
        _show_latest(history, superseded)


def _show_latest(history: History, superseded: bool) -> None:
    records = history.records(superseded=superseded)
    rules_of = cache(history.rules)

    def named(version: str, frame: str, values: Sequence[str]) -> str:
        labels = value_labels(rules_of(version).variables[frame])
        return " | ".join(labels.get(value, value) for value in values) or "none"

    rows = [
        (
            each.id,
            each.time[:16].replace("T", " "),
            "; ".join(named(each.rules, f, best or ()) for f, best in each.verdicts.items()),
            "; ".join(named(each.rules, f, [value]) for f, value in each.confirmed.items()),
        )
        for each in records[-_MOST_SHOWN:]
    ]
    confirmed = sum(bool(record.confirmed) for record in records)
    summary = f"{counted(len(records), 'consultation')}, {confirmed:,} confirmed."
    if len(records) > _MOST_SHOWN:
        summary += f" These are the last {_MOST_SHOWN}; -o writes them all."
    table = [Table(("id", "time (UTC)", "verdict", "confirmed"), rows, "llll")] if rows else []
    show(document_text([*table, Paragraph(summary)], Screen.detect()))
