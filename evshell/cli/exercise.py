"""`evshell exercise`."""

from collections.abc import Callable
from typing import Any

import click

from evshell.api.teaching.exercises import LIMITS, TITLE, exercise
from evshell.api.teaching.problems import CONFLICTS
from evshell.cli.handouts import Command, Output, output_options, solution_option
from evshell.render.wording import counted


def _size_option(name: str, default: int, meaning: str) -> Callable[[Command], Command]:
    return click.option(
        f"--{name}", type=click.IntRange(*LIMITS[name]), default=default, help=meaning
    )


@click.command("exercise", context_settings={"show_default": True})
@click.option("--seed", type=click.IntRange(0), help="Which problem. Default: a fresh one.")
@_size_option("count", 1, "How many problems, from consecutive seeds.")
@solution_option
@_size_option("values", 3, "In the frame.")
@_size_option("sources", 2, "To combine.")
@_size_option("sets", 2, "Of each source, besides the whole frame.")
@click.option(
    "--conflict",
    type=click.Choice(list(CONFLICTS), case_sensitive=False),
    default="low",
    help="0, from 0.05 to 0.45, or from 0.5 to 0.9.",
)
@output_options(ev="the problem as a knowledge base")
def command(count: int, output: Output, **options: Any) -> None:
    """Set a problem on Dempster's rule, to work by hand, with its solution.

    The same seed and options always give the same problem:

    \b
      evshell exercise --seed 7 --count 5 --no-solution -o sheet.tex
      evshell exercise --seed 7 --count 5 -o answers.tex
    """
    if output.form == "ev" and count > 1:
        raise click.UsageError("A knowledge base holds one problem; leave out --count.")
    sheet = exercise(count=count, **options)
    first = sheet.problems[0]
    said = f"{counted(count, 'problem')} to {{}} (seed {first.seed})."
    if output.form == "ev":
        output.put(first.rules, said=said)
    else:
        output.handout(TITLE, sheet.document(), said=said)
