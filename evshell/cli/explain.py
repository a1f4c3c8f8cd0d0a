"""`evshell explain`."""

from typing import cast, get_args

import click

from evshell.api.options import ExplanationKind, InferenceOptions, Mode
from evshell.api.result import joined
from evshell.cli import options as shared
from evshell.cli.handouts import Output, output_options
from evshell.errors import TotalConflict
from evshell.render.terminal import show
from evshell.words import printable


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
@click.option("--steps", is_flag=True, help="The working, as by hand, in any mode.")
@click.option("--subsets", is_flag=True, help="Every subset of a small frame: m, Bel and Pl.")
@click.option("--conflict", is_flag=True, help="Who clashes with whom, and by how much.")
@click.option("--compare", is_flag=True, help="The three modes, and why they differ.")
@click.option(
    "--sensitivity", is_flag=True, help="Which masses matter, and what flips the verdict."
)
@click.option("--arithmetic", is_flag=True, help="--compare, with the certainty-factor arithmetic.")
@click.option("--full", is_flag=True, help="--steps, shortened far less.")
@click.option("--by-answers", is_flag=True, help="--steps, in the order of the answers.")
@click.option("--report", metavar="FILE.html", help="Write all of them, with pictures, as a page.")
@click.option(
    "--mode",
    type=click.Choice(get_args(Mode), case_sensitive=False),
    help="Whose figure to explain. Default: ds, with Bayes beside it if the file has priors.",
)
@output_options()
@shared.json_option
@shared.digits_option
@shared.encoding_option
@shared.engine_options
def command(
    kb_name: str,
    words: tuple[str, ...],
    wanted: tuple[str, ...],
    arithmetic: bool,
    full: bool,
    by_answers: bool,
    report: str | None,
    mode: Mode | None,
    output: Output,
    encoding: str | None,
    options: InferenceOptions,
    **kinds: bool,
) -> None:
    """Say why an interval is what it is.

    KB is a .ev file or a bundled name. ANSWERS are words such as fever=yes, cough=dry@0.8 and
    temperature=38.5.
    """
    kinds["compare"] |= arithmetic
    kinds["steps"] |= full or by_answers
    kind = shared.chosen_flag(kinds, "why", "explanations")
    if report is not None and output.chosen:
        raise click.UsageError(
            "--report and -o, --format or --json are different outputs; choose one."
        )
    if report is not None and mode is not None:
        raise click.UsageError("--report shows every mode, so it takes no --mode.")
    kb = shared.load_kb(kb_name, encoding)
    result = kb.consult(words, **options).result
    subject = joined(kb, wanted)
    full |= arithmetic
    if report is not None:
        with shared.progress_of(options):
            result.write_report(report, subject, full=full, replace=output.replace)
        show(f"Wrote {printable(report)}", err=True)
        return
    as_json = output.form == "json"
    try:
        with shared.progress_of(options):
            found = result.explain(
                cast(ExplanationKind, kind), subject, mode=mode, full=full, by_answers=by_answers
            )
            data = found.to_json() if as_json else None
    except TotalConflict as clash:
        if as_json:
            output.put(result.clash_json(clash), kb.texts)
        raise
    if data:
        output.put(data, kb.texts)
    else:
        output.handout(kb.title or "Explanation", found.document(), inputs=kb.texts)
    if kind == "conflict" and getattr(found, "total", False):
        raise SystemExit(TotalConflict.exit_status)
