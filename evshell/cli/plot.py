"""`evshell plot`."""

import click

from evshell.api.options import InferenceOptions
from evshell.cli import options as shared
from evshell.render.report.document import TOP
from evshell.render.terminal import show
from evshell.words import printable


@click.command("plot")
@shared.kb_argument
@shared.answers_argument
@click.option("-o", "--output", metavar="FILE", required=True, help="A .png, .svg or .pdf file.")
@shared.queries_option("wanted", "draw")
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
@shared.digits_option
@shared.replace_option
@shared.engine_options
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
    replace: bool,
    options: InferenceOptions,
    **kinds: bool,
) -> None:
    """Draw a picture of a consultation.

    KB is a .ev file or a bundled name. ANSWERS are words such as fever=yes. For example:

    \b
      evshell plot flu fever=yes cough=wet --sweep temperature -o flu.png
    """
    kinds |= {"graph": kinds["graph"] or fired, "sweep": sweep is not None}
    kind = shared.chosen_flag(kinds, "intervals", "pictures")
    if between and sweep is None:
        raise click.UsageError("--between gives the ends of a sweep; name one with --sweep.")
    from evshell.api import pictures

    pictures.check_picture_path(output, replace=replace)
    kb = shared.load_kb(kb_name, encoding)
    result = kb.consult(words, **options).result
    with shared.progress_of(options):
        if sweep is not None:
            figure = result.plot_sweep(sweep, *wanted, between=between)
        elif kind == "arrival":
            figure = result.plot_arrival(*wanted)
        elif kind == "graph":
            figure = result.plot_graph(*wanted, fired=fired)
        else:
            figure = result.plot(*wanted, top=top)
    pictures.save_picture(figure, output, replace=replace, inputs=kb.texts)
    show(f"Wrote {printable(output)}", err=True)
