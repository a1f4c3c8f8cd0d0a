"""`evshell evaluate`."""

import sys
from typing import Any

import click

from evshell.api.options import InferenceOptions
from evshell.cli import options as shared
from evshell.cli.batch import findings_option, let_ctrl_c_end_waits, unlisted_option
from evshell.render.batch import fault_lines
from evshell.render.evaluation.document import evaluation_document
from evshell.render.terminal import Screen, show
from evshell.render.text import document_text
from evshell.words import printable


@click.command("evaluate")
@shared.kb_argument
@shared.table_argument
@click.option("--truth", metavar="COLUMN", required=True, help="The column of right answers.")
@shared.modes_option
@click.option("--for", "frame", metavar="FRAME", help="The frame to score, where it is not plain.")
@click.option(
    "--rule",
    metavar="RULE",
    multiple=True,
    callback=lambda _, __, given: [rule.strip() for text in given for rule in text.split(",")],
    help="Another rule of combination, for one frame. Several, or `all`, are set side by side.",
)
@click.option("--against", metavar="OLD", help="An earlier KB: list the verdicts that changed.")
@click.option("--report", metavar="FILE.html", help="Also write a page, with the calibration.")
@shared.replace_option
@shared.json_option
@shared.digits_option
@findings_option
@unlisted_option
@shared.sheet_option
@shared.table_encoding_option
@shared.decimal_option
@shared.scheduler_option
@shared.engine_options
def command(
    kb_name: str,
    against: str | None,
    report: str | None,
    as_json: bool,
    options: InferenceOptions,
    **keywords: Any,
) -> None:
    """Score a knowledge base on labelled cases, beside always naming the commonest label.

    TABLE is read as by `evshell batch`. Rows with no label are left out. A bad cell counts as
    unanswered, and the run ends with status 1.
    """
    kb = shared.load_kb(kb_name)
    old = None if against is None else shared.load_kb(against)
    let_ctrl_c_end_waits()
    with shared.progress_of(options):
        found = kb.evaluate(against=old, report=report, **keywords, **options)
    for message in (*found.notes, *fault_lines(found.faults, found.bad_rows)):
        show(printable(message), err=True)
    screen = Screen.detect()
    show(found.to_json() if as_json else document_text(evaluation_document(found, screen), screen))
    if report:
        show(printable(f"Wrote {report}."), err=True)
    sys.exit(1 if found.bad_rows else 0)
