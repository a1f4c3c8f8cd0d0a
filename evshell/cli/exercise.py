"""`evshell exercise`."""

from collections.abc import Callable
from typing import Any

import click

from evshell.api.teaching.exercises import LIMITS, TITLES, exercise
from evshell.api.teaching.problems import CONFLICTS
from evshell.cli.handouts import Command, Output, output_options, solution_option
from evshell.cli.options import encoding_option
from evshell.render.terminal import Screen, show
from evshell.render.wording import counted
from evshell.words import printable


def _size_option(name: str, default: int, meaning: str) -> Callable[[Command], Command]:
    return click.option(
        f"--{name}", type=click.IntRange(*LIMITS[name]), default=default, help=meaning
    )


@click.command("exercise", context_settings={"show_default": True})
@click.option(
    "--topic",
    type=click.Choice(list(TITLES), case_sensitive=False),
    default="ds",
    help="Dempster's rule, Bayes's rule or certainty factors.",
)
@click.option("--roster", metavar="TABLE", help="Make a sheet for each student, in the folder -o.")
@click.option(
    "--id",
    "id_columns",
    metavar="COLUMN",
    multiple=True,
    help="The roster's column of identifiers. Default: found by its heading.",
)
@click.option(
    "--seed", type=click.IntRange(0), help="Which problem. Default: a fresh one, or 0 for a roster."
)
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
@encoding_option
def command(
    count: int,
    output: Output,
    roster: str | None,
    id_columns: tuple[str, ...],
    encoding: str | None,
    **options: Any,
) -> None:
    """Set a problem to work by hand, with its solution; or one for each student of a class.

    The same seed and options always give the same problem:

    \b
      evshell exercise --seed 7 --count 5 --no-solution -o sheet.tex
      evshell exercise --seed 7 --count 5 -o answers.tex
      evshell exercise --topic bayes --roster class.csv -o week3
    """
    if roster is not None:
        _for_class(roster, output, count=count, id_columns=id_columns, encoding=encoding, **options)
        return
    if id_columns:
        raise click.UsageError("--id names a column of the --roster.")
    if output.form == "ev" and count > 1:
        raise click.UsageError("A knowledge base holds one problem; leave out --count.")
    sheet = exercise(count=count, **options)
    first = sheet.problems[0]
    said = f"{counted(count, 'problem')} to {{}} (seed {first.seed})."
    if output.form == "ev":
        output.put(first.rules, said=said)
    else:
        output.handout(TITLES[sheet.topic], sheet.document(), said=said)


def _for_class(roster: str, output: Output, **options: Any) -> None:
    from evshell.api.teaching.classes import class_sheets

    if output.file is None:
        raise click.UsageError("--roster needs -o FOLDER.")
    del options["solution"]  # sheets never have one, and the key always does
    options |= {"seed": options["seed"] or 0, "format": output.form, "replace": output.replace}
    made = class_sheets(roster, output.file, **options)
    for note in made.notes:
        show(Screen.detect().wrap(note), err=True)
    lines = (
        f"Wrote {counted(len(made.sheets), 'sheet')}.",
        f"  To hand out:  {made.all_sheets.with_name('sheets')}, or {made.all_sheets} to print",
        f"  To keep:      {made.key.parent}",
        f"  To fill in:   {made.answers}",
    )
    show("\n".join(map(printable, lines)), err=True)
