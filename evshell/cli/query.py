"""`evshell query`."""

import click

from evshell.api.knowledge_base import load
from evshell.cli import options as shared
from evshell.consult.inference import Inference
from evshell.consult.report import make_report, modes_named
from evshell.engine.options import Options
from evshell.errors import TotalConflict
from evshell.language.reading import read_queries
from evshell.render.report_json import json_text, report_data, total_conflict_data
from evshell.render.report_text import TOP, plan_text, report_text
from evshell.render.terminal import Screen, show


@click.command("query")
@shared.kb_argument
@shared.answers_argument
@click.option(
    "--for",
    "wanted",
    metavar="QUERY",
    multiple=True,
    help="A frame or proposition to report, in place of the file's queries. May be repeated.",
)
@shared.mode_option()
@shared.json_option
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
@shared.inference_options
def command(
    kb_name: str,
    words: tuple[str, ...],
    wanted: tuple[str, ...],
    mode: str,
    as_json: bool,
    top: int,
    plan: bool,
    encoding: str | None,
    options: Options,
) -> None:
    """Show belief intervals for one case.

    KB is a .ev file or a bundled name. ANSWERS are words such as fever=yes, cough=dry@0.8,
    'cough=dry|wet' and temperature=38.5.
    """
    kb = load(kb_name, encoding)
    inference = Inference(kb, shared.answers_of(kb, words), options)
    queries = [query for text in wanted for query in read_queries(kb, text)]
    try:
        with shared.progress_of(options):
            report = make_report(inference, queries, modes_named(mode))
    except TotalConflict as clash:
        if as_json:
            conflict = inference.conflict_if_cheap if mode == "bayes" else 1.0
            show(json_text({"conflict": conflict} | total_conflict_data(clash)))
        raise
    if as_json:
        show(json_text(report_data(report) | ({"plan": report.plans} if plan else {})))
    else:
        screen = Screen.detect()
        show(report_text(report, screen, top))
        if plan:
            show("\n" + plan_text(report, screen))
