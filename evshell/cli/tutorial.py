"""`evshell tutorial`."""

import sys

import click

from evshell.api.teaching.progress import ProgressStore
from evshell.api.teaching.reading import find_lesson
from evshell.cli.handouts import Output, output_options, solution_option
from evshell.render.terminal import show
from evshell.shell.console import Console
from evshell.shell.start import standard_console
from evshell.teaching.script import check_lesson
from evshell.teaching.tutor import Tutor, lesson_list
from evshell.teaching.worksheets import worksheet
from evshell.words import printable


@click.command("tutorial")
@click.argument("name", metavar="[LESSON]", required=False)
@click.option("--list", "listing", is_flag=True, help="Only list the lessons.")
@click.option("--check", is_flag=True, help="Only look for mistakes in a lesson file.")
@output_options()
@solution_option
def command(name: str | None, listing: bool, check: bool, output: Output, solution: bool) -> None:
    """Take guided lessons inside the shell: predict a figure, then see it checked.

    LESSON is a name, a number, or a teacher's own file. With none, the lessons are listed and the
    first is offered. Any shell command can be typed along the way. With -o or --format, the lesson
    becomes a worksheet.
    """
    if listing:
        Console().show(lesson_list(ProgressStore()))
    elif check:
        if name is None:
            raise click.UsageError("--check needs a LESSON.")
        check_lesson(find_lesson(name))
        show(f"{printable(name)}: no problems")
    elif output.chosen or not solution:
        if name is None:
            raise click.UsageError("A worksheet needs a LESSON.")
        lesson = find_lesson(name)
        output.handout("Worksheet", worksheet(lesson, solution), inputs=[lesson.path])
    else:
        console = standard_console()
        # Piped lines are a script, which must do the same on every run.
        sys.exit(Tutor(console, ProgressStore() if console.interactive else None).run(name))
