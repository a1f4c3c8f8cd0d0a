"""`evshell exercise`."""

from pathlib import Path
from random import randrange

import click

from evshell import files
from evshell.teaching.handouts import handout
from evshell.teaching.problems import (
    CONFLICTS,
    MOST_SETS,
    MOST_SOURCES,
    MOST_VALUES,
    Problem,
    Shape,
    draw_problem,
)
from evshell.views.explanations.formats import document_in
from evshell.views.terminal import Screen, printable, show
from evshell.views.wording import counted

MOST_PROBLEMS = 200
_SUFFIXES = {".txt": "text", ".md": "markdown", ".tex": "latex", ".html": "html", ".ev": "ev"}
_USUAL = Shape()


@click.command("exercise", context_settings={"show_default": True})
@click.option("--seed", type=click.IntRange(0), help="Which problem. Default: a fresh one.")
@click.option(
    "--count",
    type=click.IntRange(1, MOST_PROBLEMS),
    default=1,
    help="How many problems, from consecutive seeds.",
)
@click.option("--solution/--no-solution", default=True, help="Add the worked solutions.")
@click.option(
    "--values", type=click.IntRange(2, MOST_VALUES), default=_USUAL.values, help="In the frame."
)
@click.option(
    "--sources", type=click.IntRange(2, MOST_SOURCES), default=_USUAL.sources, help="To combine."
)
@click.option(
    "--sets",
    type=click.IntRange(1, MOST_SETS),
    default=_USUAL.sets,
    help="Of each source, besides the whole frame.",
)
@click.option(
    "--conflict",
    type=click.Choice(list(CONFLICTS), case_sensitive=False),
    default=_USUAL.conflict,
    help="0, from 0.05 to 0.45, or from 0.5 to 0.9.",
)
@click.option(
    "--format",
    "form",
    type=click.Choice(list(_SUFFIXES.values()), case_sensitive=False),
    help="`ev` is the problem as a knowledge base. Default: by the file's suffix, or text.",
)
@click.option("-o", "--output", metavar="FILE", help="Write a handout here.")
def command(
    seed: int | None,
    count: int,
    solution: bool,
    values: int,
    sources: int,
    sets: int,
    conflict: str,
    form: str | None,
    output: str | None,
) -> None:
    """Set a problem on Dempster's rule, to work by hand, with its solution.

    The same seed and options always give the same problem:

    \b
      evshell exercise --seed 7 --count 5 --no-solution -o sheet.tex
      evshell exercise --seed 7 --count 5 -o answers.tex
    """
    form = form or ("text" if output is None else _format_of(output))
    if form == "ev" and count > 1:
        raise click.UsageError("A knowledge base holds one problem; leave out --count.")
    first = randrange(100_000) if seed is None else seed
    shape = Shape(values, sources, sets, conflict)
    problems = [draw_problem(first + place, shape) for place in range(count)]
    if output is None:
        show(_written(problems, solution, form, Screen.detect()))
    else:
        files.write_text(output, click.unstyle(_written(problems, solution, form, Screen())) + "\n")
        show(f"Wrote {counted(count, 'problem')} to {printable(output)} (seed {first}).", err=True)


def _format_of(output: str) -> str:
    if form := _SUFFIXES.get(Path(output).suffix.lower()):
        return form
    raise click.UsageError(f"End the file's name in {', '.join(_SUFFIXES)}, or give --format.")


def _written(problems: list[Problem], solved: bool, form: str, screen: Screen) -> str:
    if form == "ev":
        return problems[0].rules
    document = handout(problems, solved)
    if form != "html":
        return document_in(form, document, screen)
    from evshell.views.explanations.html import STYLE, document_html
    from evshell.views.page import page

    return page("Exercises on Dempster's rule", document_html(document, "h2"), style=STYLE)
