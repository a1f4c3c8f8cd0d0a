"""`evshell exercise`."""

from random import randrange

import click

from evshell.cli.handouts import Output, output_options, solution_option
from evshell.render.formats import handout_in
from evshell.render.wording import counted
from evshell.teaching.handouts import handout
from evshell.teaching.problems import (
    CONFLICTS,
    MOST_SETS,
    MOST_SOURCES,
    MOST_VALUES,
    Shape,
    draw_problem,
)

MOST_PROBLEMS = 200
_USUAL = Shape()


@click.command("exercise", context_settings={"show_default": True})
@click.option("--seed", type=click.IntRange(0), help="Which problem. Default: a fresh one.")
@click.option(
    "--count",
    type=click.IntRange(1, MOST_PROBLEMS),
    default=1,
    help="How many problems, from consecutive seeds.",
)
@solution_option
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
@output_options(ev="the problem as a knowledge base")
def command(
    seed: int | None,
    count: int,
    solution: bool,
    values: int,
    sources: int,
    sets: int,
    conflict: str,
    output: Output,
) -> None:
    """Set a problem on Dempster's rule, to work by hand, with its solution.

    The same seed and options always give the same problem:

    \b
      evshell exercise --seed 7 --count 5 --no-solution -o sheet.tex
      evshell exercise --seed 7 --count 5 -o answers.tex
    """
    if output.form == "ev" and count > 1:
        raise click.UsageError("A knowledge base holds one problem; leave out --count.")
    first = randrange(100_000) if seed is None else seed
    shape = Shape(values, sources, sets, conflict)
    problems = [draw_problem(first + place, shape) for place in range(count)]
    if output.form == "ev":
        text = problems[0].rules
    else:
        parts = handout(problems, solution)
        text = handout_in(output.form, "Exercises on Dempster's rule", parts, output.screen)
    output.put(text, said=f"{counted(count, 'problem')} to {{}} (seed {first}).")
