"""`evshell query`."""

import click

from evshell.api.options import InferenceOptions, ModeChoice
from evshell.cli import options as shared
from evshell.errors import TotalConflict
from evshell.render.report.document import TOP
from evshell.render.report.json import json_text, report_data
from evshell.render.report.text import plan_text, report_text
from evshell.render.terminal import Screen, show


@click.command("query")
@shared.kb_argument
@shared.answers_argument
@shared.queries_option("wanted", "report")
@shared.modes_option
@shared.json_option
@shared.digits_option
@click.option(
    "--top",
    type=click.IntRange(min=0),
    metavar="N",
    default=TOP,
    show_default=True,
    help="The most values of a frame to show; 0 shows all. JSON always has all.",
)
@click.option("--plan", is_flag=True, help="Say how the figures were computed, and why.")
@shared.encoding_option
@shared.engine_options
def command(
    kb_name: str,
    words: tuple[str, ...],
    wanted: tuple[str, ...],
    mode: ModeChoice | None,
    as_json: bool,
    top: int,
    plan: bool,
    encoding: str | None,
    options: InferenceOptions,
) -> None:
    """Show belief intervals for one case.

    KB is a .ev file or a bundled name. ANSWERS are words such as fever=yes, cough=dry@0.8,
    'cough=dry|wet' and temperature=38.5.
    """
    consultation = shared.load_kb(kb_name, encoding).consult(words, mode, **options)
    try:
        with shared.progress_of(options):
            report = consultation.report(*wanted)
    except TotalConflict as clash:
        if as_json:
            show(consultation.result.clash_json(clash))
        raise
    if as_json:
        data = report_data(report)
        if plan:
            data["plan"] = list(report.plans)
        show(json_text(data))
    else:
        screen = Screen.detect()
        show(report_text(report, screen, top))
        if plan:
            show("\n" + plan_text(report, screen))
