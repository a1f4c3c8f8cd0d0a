"""The `evshell` command, and the registry of its subcommands."""

import os
from importlib import import_module
from typing import Any

import click

from evshell import __version__
from evshell.api.bundled import bundled
from evshell.cli.failures import failures_reported
from evshell.errors import command_line_words
from evshell.words import suggest

# Name: (the module whose `command` it runs, its line in --help). Only the one in use is imported.
COMMANDS = {
    "shell": ("evshell.cli.shell", "Consult interactively (the default)."),
    "query": ("evshell.cli.query", "Show belief intervals for one case."),
    "explain": ("evshell.cli.explain", "Say why an interval is what it is."),
    "serve": ("evshell.cli.serve", "Consult in a browser, with a JSON API."),
    "publish": ("evshell.cli.publish", "Write a static site that needs no server."),
    "workbench": ("evshell.cli.workbench", "Edit rules and take lessons in a browser."),
    "history": ("evshell.cli.history", "Turn stored consultations into a table."),
    "check": ("evshell.cli.check", "Find errors and likely mistakes in rule files."),
    "test": ("evshell.cli.test", "Run the `case` blocks of rule files."),
    "batch": ("evshell.cli.batch", "Give a result for each row of a table."),
    "evaluate": ("evshell.cli.evaluate", "Score a knowledge base on labelled cases."),
    "import": ("evshell.cli.import_", "Turn a symptom table or a BIF network into rules."),
    "learn": ("evshell.cli.learn", "Fit rules to labelled cases."),
    "map": ("evshell.cli.map", "Make belief maps from GIS layers."),
    "combine": ("evshell.cli.combine", "Compare the rules of combination on one frame."),
    "plot": ("evshell.cli.plot", "Draw a picture of a consultation."),
    "tutorial": ("evshell.cli.tutorial", "Take guided lessons."),
    "exercise": ("evshell.cli.exercise", "Set problems, for one student or a class."),
    "mark": ("evshell.cli.mark", "Score a class's answers, and name the likely slips."),
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = import_module(COMMANDS[cmd_name][0]).command
        return command

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if not args or args[0] not in (*COMMANDS, *ctx.help_option_names, "--version"):
            if args:
                _refuse_mistyped_command(ctx, args[0])
            args = ["shell", *args]
        return super().parse_args(ctx, args)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, summary) for name, (_, summary) in COMMANDS.items()])
        with formatter.section("Bundled knowledge bases"):
            formatter.write_text(", ".join(bundled()))

    def invoke(self, ctx: click.Context) -> Any:
        # This comes ahead of click, which gives Ctrl-C and a closed pipe the status 1.
        with failures_reported(), command_line_words():
            return super().invoke(ctx)

    def main(self, *args: Any, **options: Any) -> Any:
        with failures_reported():  # --help and --version print before any command is invoked
            return super().main(*args, **options)


def _refuse_mistyped_command(ctx: click.Context, word: str) -> None:
    if word.startswith("-") or os.path.isfile(word) or word.lower() in bundled():
        return
    if word == "help":
        ctx.fail("No such command 'help'. Did you mean '--help'?")
    close = suggest(word, [*COMMANDS, *bundled()])
    if close in COMMANDS and not word.endswith(".ev"):
        ctx.fail(f"No such command {word!r}. Did you mean {close!r}?")


@click.group(
    "evshell",
    cls=_Commands,
    subcommand_metavar="[KB | COMMAND [ARGS]...]",
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(__version__, message="evshell %(version)s")
def main() -> None:
    """Reason with uncertain evidence: Dempster-Shafer belief intervals from a file of rules,
    with Bayes and certainty factors for comparison.

    KB is the path of a .ev file, or the name of a bundled knowledge base. To begin:

    \b
      evshell query flu fever=yes cough=wet
    """
