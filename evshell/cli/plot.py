"""`evshell plot`."""

import click

from evshell.api.knowledge_base import load
from evshell.cli import options as shared
from evshell.consult.inference import Inference
from evshell.engine.options import Options
from evshell.language.reading import read_queries
from evshell.render.report_text import TOP
from evshell.render.terminal import printable, show


@click.command("plot")
@shared.kb_argument
@shared.answers_argument
@click.option("-o", "--output", metavar="FILE", required=True, help="A .png, .svg or .pdf file.")
@click.option(
    "--for",
    "wanted",
    metavar="QUERY",
    multiple=True,
    help="A frame or proposition to draw, in place of the file's queries. May be repeated.",
)
@click.option("--intervals", is_flag=True, help="Intervals, with the other modes (the default).")
@click.option("--arrival", is_flag=True, help="The intervals after each answer in turn.")
@click.option(
    "--sweep",
    metavar="NAME",
    help="The intervals over a number, a rule's mass (RULE:2 is its second) or an answer's "
    "confidence.",
)
@click.option("--between", type=(float, float), metavar="LOW HIGH", help="The ends of the sweep.")
@click.option("--graph", is_flag=True, help="The rule graph, with what fired.")
@click.option("--fired", is_flag=True, help="--graph, with only the rules that fired.")
@click.option(
    "--top",
    type=click.IntRange(min=0),
    metavar="N",
    default=TOP,
    show_default=True,
    help="The most values of a frame for --intervals; 0 draws up to 400.",
)
@shared.encoding_option
@shared.inference_options
def command(
    kb_name: str,
    words: tuple[str, ...],
    output: str,
    wanted: tuple[str, ...],
    sweep: str | None,
    between: tuple[float, float] | None,
    fired: bool,
    top: int,
    encoding: str | None,
    options: Options,
    **kinds: bool,
) -> None:
    """Draw a picture of a consultation.

    KB is a .ev file or a bundled name. ANSWERS are words such as fever=yes. For example:

    \b
      evshell plot flu fever=yes cough=wet --sweep temperature -o flu.png
    """
    kinds |= {"graph": kinds["graph"] or fired, "sweep": sweep is not None}
    kind, *others = [name for name, chosen in kinds.items() if chosen] or ["intervals"]
    if others:
        raise click.UsageError(f"--{kind} and --{others[0]} are different pictures; choose one.")
    if between and sweep is None:
        raise click.UsageError("--between gives the ends of a sweep; name one with --sweep.")
    from evshell.api import pictures

    pictures.check_picture_path(output)
    kb = load(kb_name, encoding)
    inference = Inference(kb, shared.answers_of(kb, words), options)
    queries = [query for text in wanted for query in read_queries(kb, text)]
    with shared.progress_of(options):
        if sweep is not None:
            figure = pictures.sweep(inference, queries, sweep, between)
        elif kind == "arrival":
            figure = pictures.arrival(inference, queries)
        elif kind == "graph":
            figure = pictures.graph(inference, queries, fired)
        else:
            figure = pictures.intervals(inference, queries, top)
    pictures.save_picture(figure, output, inputs=kb.texts)
    show(f"Wrote {printable(output)}", err=True)
