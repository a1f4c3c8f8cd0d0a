"""`evshell explain`."""

import click

from evshell.api.knowledge_base import load
from evshell.cli import options as shared
from evshell.cli.handouts import Output, output_options
from evshell.consult.explanations.compare import compare
from evshell.consult.explanations.conflict import Conflict, conflict
from evshell.consult.explanations.leader import subject
from evshell.consult.explanations.sensitivity import Sensitivity, sensitivity
from evshell.consult.explanations.steps import steps
from evshell.consult.explanations.why import Why, why
from evshell.consult.explanations.whynot import WhyNot, whynot
from evshell.consult.inference import Inference
from evshell.consult.report import make_report
from evshell.engine.options import Options
from evshell.errors import Error, TotalConflict
from evshell.language.propositions import mentioned
from evshell.language.reading import read_queries
from evshell.render.explanations import Explanation, explanation_document
from evshell.render.explanations.data import explanation_data
from evshell.render.report_json import json_text, total_conflict_data
from evshell.render.terminal import printable, show


@click.command("explain")
@shared.kb_argument
@shared.answers_argument
@click.option(
    "--for",
    "wanted",
    metavar="PROPOSITION",
    multiple=True,
    help="What to explain. A frame stands for its leading value. Default: the leader.",
)
@click.option("--why", is_flag=True, help="What makes up the interval (the default).")
@click.option("--whynot", is_flag=True, help="The rules that could support it, and what they lack.")
@click.option("--steps", is_flag=True, help="The intersection table of each combination.")
@click.option("--conflict", is_flag=True, help="Who clashes with whom, and by how much.")
@click.option("--compare", is_flag=True, help="The three modes, and why they differ.")
@click.option(
    "--sensitivity", is_flag=True, help="Which masses matter, and what flips the verdict."
)
@click.option("--arithmetic", is_flag=True, help="--compare, with the certainty-factor arithmetic.")
@click.option("--full", is_flag=True, help="--steps, shortened far less.")
@click.option("--report", metavar="FILE.html", help="Write all of them, with pictures, as a page.")
@output_options()
@shared.json_option
@shared.encoding_option
@shared.inference_options
def command(
    kb_name: str,
    words: tuple[str, ...],
    wanted: tuple[str, ...],
    arithmetic: bool,
    full: bool,
    report: str | None,
    output: Output,
    encoding: str | None,
    options: Options,
    **kinds: bool,
) -> None:
    """Say why an interval is what it is.

    KB is a .ev file or a bundled name. ANSWERS are words such as fever=yes, cough=dry@0.8 and
    temperature=38.5.
    """
    kinds["compare"] |= arithmetic
    kinds["steps"] |= full
    kind, *others = [name for name, chosen in kinds.items() if chosen] or ["why"]
    if others:
        raise click.UsageError(
            f"--{kind} and --{others[0]} are different explanations; choose one."
        )
    if report is not None and output.chosen:
        raise click.UsageError(
            "--report and -o, --format or --json are different outputs; choose one."
        )
    kb = load(kb_name, encoding)
    inference = Inference(kb, shared.answers_of(kb, words), options)
    if report is not None:
        from evshell.api.consultation import write_report

        with shared.progress_of(options):
            write_report(inference, report, ", ".join(wanted) or None, arithmetic or full)
        show(f"Wrote {printable(report)}", err=True)
        return
    as_json = output.form == "json"
    try:
        with shared.progress_of(options):
            found = _explain(inference, kind, ", ".join(wanted) or None, arithmetic or full)
            data = _json(inference, found) if as_json else None
    except TotalConflict as clash:
        if as_json:
            output.put(json_text({"conflict": 1.0} | total_conflict_data(clash)), kb.texts)
        raise
    if data:
        output.put(data, kb.texts)
    else:
        output.handout(kb.title or "Explanation", explanation_document(found), inputs=kb.texts)
    if isinstance(found, Conflict) and found.total:
        raise SystemExit(TotalConflict.exit_status)


def _explain(inference: Inference, kind: str, wanted: str | None, more: bool) -> Explanation:
    queries = read_queries(inference.kb, wanted) if wanted else ()
    if kind == "conflict":
        return conflict(inference)
    if kind == "compare":
        return compare(inference, queries, more)
    if kind == "steps":
        frames = list({frame: None for query in queries for frame in mentioned(query.proposition)})
        if len(frames) > 1:
            raise Error(f"--steps works through one frame at a time; try --for {frames[0].name}")
        return steps(inference, frames[0] if frames else None, more)
    query = subject(inference, wanted)
    if kind == "sensitivity":
        return sensitivity(inference, query)
    return whynot(inference, query) if kind == "whynot" else why(inference, query)


def _json(inference: Inference, found: Explanation) -> str:
    if isinstance(found, Why | WhyNot | Sensitivity):
        return json_text(explanation_data(found, make_report(inference, [found.query])))
    return json_text(explanation_data(found))
