"""The arguments and options that commands share."""

from collections.abc import Callable, Mapping
from functools import wraps
from typing import Any

import click

from evshell.api.knowledge_base import KnowledgeBase, load
from evshell.api.options import DEFAULT_OPTIONS, MODE_CHOICES, InferenceOptions
from evshell.render import wording
from evshell.render.progress import ProgressBar
from evshell.render.terminal import show
from evshell.words import printable


def _quieten_dask(context: click.Context, _: click.Parameter, address: str | None) -> str | None:
    """Dask logs a traceback for each failure, which the command reports in its own words."""
    if address:
        import logging

        logging.disable(logging.CRITICAL)
        context.call_on_close(lambda: logging.disable(logging.NOTSET))
    return address


kb_argument = click.argument("kb_name", metavar="KB")
kbs_argument = click.argument("kb_names", metavar="KB...", nargs=-1, required=True)
answers_argument = click.argument("words", metavar="[ANSWERS]...", nargs=-1)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON, figures in full.")
encoding_option = click.option(
    "--encoding", metavar="NAME", help="The encoding of the files read, if it is not Unicode."
)
table_encoding_option = click.option(
    "--encoding", metavar="NAME", help="The table's encoding, if it is not Unicode."
)
table_argument = click.argument("table", metavar="TABLE")
sheet_option = click.option(
    "--sheet", metavar="NAME", help="The sheet of a workbook, if not the one that fits best."
)
scheduler_option = click.option(
    "--scheduler",
    metavar="ADDRESS",
    callback=_quieten_dask,
    help="Run on the Dask cluster whose scheduler is there.",
)
decimal_option = click.option(
    "--decimal",
    type=click.Choice(["point", "comma"], case_sensitive=False),
    help="The decimal mark, if a table leaves it open.",
)
replace_option = click.option(
    "--replace", is_flag=True, help="Write over a file even if it holds someone's own work."
)
digits_option = click.option(
    "--digits",
    type=click.IntRange(1, wording.MOST_DIGITS),
    metavar="N",
    expose_value=False,
    callback=lambda context, _, places: context.with_resource(wording.digits(places)),
    help="The decimal places of figures in text. Default: 3.",
)
modes_option = click.option(
    "--mode",
    type=click.Choice(MODE_CHOICES, case_sensitive=False),
    help="Dempster-Shafer, Bayes, certainty factors, or all side by side. "
    "Default: ds, with Bayes beside it if the file has priors.",
)


def queries_option(name: str, verb: str) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    purpose = f"A frame or proposition to {verb}, in place of the file's queries. May be repeated."
    return click.option("--for", name, metavar="QUERY", multiple=True, help=purpose)


def chosen_flag(flags: Mapping[str, bool], default: str, plural: str) -> str:
    """The one that was given, of some flags that exclude each other."""
    first, *others = [name for name, given in flags.items() if given] or [default]
    if others:
        raise click.UsageError(f"--{first} and --{others[0]} are different {plural}; choose one.")
    return first


def load_kb(name: str, encoding: str | None = None) -> KnowledgeBase:
    """Load a knowledge base, and say on standard error what was assumed in reading it."""
    kb = load(name, encoding)
    for remark in kb.remarks:
        show(printable(remark), err=True)
    return kb


def file_or_none(_: click.Context, __: click.Parameter, output: str | None) -> str | None:
    """A callback for -o, where `-` means standard output."""
    return None if output in ("-", "/dev/stdout") else output


def engine_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Adds --exact, --seed and --threshold, which arrive as `options`, keywords for the API.

    Its `progress` draws on standard error; `with progress_of(options):` clears it after the work.
    """

    @click.option("--exact", is_flag=True, help="Refuse, rather than estimate, what is too hard.")
    @click.option("--seed", default=DEFAULT_OPTIONS.seed, show_default=True, help="For estimates.")
    @click.option(
        "--threshold",
        default=DEFAULT_OPTIONS.threshold,
        show_default=True,
        help="The certainty factor above which a premise fires.",
    )
    @wraps(command)
    def with_options(*args: Any, exact: bool, seed: int, threshold: float, **rest: Any) -> Any:
        with ProgressBar() as bar:
            options = InferenceOptions(exact=exact, seed=seed, threshold=threshold, progress=bar)
            return command(*args, options=options, **rest)

    return with_options


def progress_of(options: InferenceOptions) -> ProgressBar:
    bar = options["progress"]
    assert isinstance(bar, ProgressBar)
    return bar


def port_option(default: int) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    return click.option(
        "--port",
        type=click.IntRange(0, 65535),
        metavar="N",
        default=default,
        show_default=True,
        help="0 takes any free port.",
    )
