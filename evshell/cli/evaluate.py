"""`evshell evaluate`."""

import sys
from contextlib import ExitStack
from dataclasses import fields

import click

from evshell.api.knowledge_base import load
from evshell.cli import options as shared
from evshell.cli.batch import scheduler_option, sheet_option, table_argument, table_encoding_option
from evshell.engine.options import Options
from evshell.io.files import atomic_output
from evshell.render.batch import fault_lines
from evshell.render.evaluation_html import evaluation_page
from evshell.render.evaluation_json import evaluation_data
from evshell.render.evaluation_text import evaluation_text
from evshell.render.report_json import json_text
from evshell.render.terminal import Screen, printable, show


@click.command("evaluate")
@shared.kb_argument
@table_argument
@click.option("--truth", metavar="COLUMN", required=True, help="The column of right answers.")
@shared.mode_option()
@click.option("--for", "frame", metavar="FRAME", help="The frame to score, where it is not plain.")
@click.option("--against", metavar="OLD", help="An earlier KB: list the verdicts that changed.")
@click.option("--report", metavar="FILE.html", help="Also write a page with plots.")
@shared.json_option
@sheet_option
@table_encoding_option
@scheduler_option
@shared.inference_options
def command(
    kb_name: str,
    table: str,
    truth: str,
    mode: str,
    frame: str | None,
    against: str | None,
    report: str | None,
    as_json: bool,
    sheet: str | None,
    encoding: str | None,
    scheduler: str | None,
    options: Options,
) -> None:
    """Score a knowledge base on labelled cases, beside always naming the commonest label.

    TABLE is read as by `evshell batch`. Rows with no label are left out. A bad cell counts as
    unanswered, and the run ends with status 1.
    """
    kb, old = load(kb_name), None if against is None else load(against)
    with ExitStack() as stack:
        inputs = [table, *kb.texts, *(old.texts if old else ())]
        page = None if report is None else stack.enter_context(atomic_output(report, inputs))
        with shared.progress_of(options):
            found = kb.evaluate(
                *(table, truth, mode),
                frame=frame,
                against=old,
                scheduler=scheduler,
                encoding=encoding,
                sheet=sheet,
                **{field.name: getattr(options, field.name) for field in fields(options)},
            )
        if page:
            page.write_text(evaluation_page(found), "utf-8", "backslashreplace")
    if messages := [*found.notes, *fault_lines(found.faults, found.bad_rows)]:
        show("\n".join(map(printable, messages)), err=True)
    show(json_text(evaluation_data(found)) if as_json else evaluation_text(found, Screen.detect()))
    if report:
        show(printable(f"Wrote {report}."), err=True)
    sys.exit(1 if found.bad_rows else 0)
