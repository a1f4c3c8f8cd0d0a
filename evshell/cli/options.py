"""The arguments and options that commands share."""

from collections.abc import Callable, Sequence
from functools import wraps
from typing import Any

import click

from evshell.api.options import DEFAULT_OPTIONS, MODE_CHOICES, InferenceOptions, checked_options
from evshell.engine.options import Options
from evshell.language.answers import parse_words
from evshell.language.model import MODES, Answers, RuleBase
from evshell.render.progress import ProgressBar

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
    "--scheduler", metavar="ADDRESS", help="Run on the Dask cluster whose scheduler is there."
)
decimal_option = click.option(
    "--decimal", type=click.Choice([".", ","]), help="The decimal mark, if a table leaves it open."
)
replace_option = click.option(
    "--replace", is_flag=True, help="Write over a file even if it holds someone's own work."
)
digits_option = click.option(
    "--digits",
    type=click.IntRange(1, 15),
    metavar="N",
    default=3,
    show_default=True,
    help="The decimal places of figures in text.",
)
modes_option = click.option(
    "--mode",
    type=click.Choice(MODE_CHOICES, case_sensitive=False),
    help="Dempster-Shafer, Bayes, certainty factors, or all side by side. "
    "Default: ds, with Bayes beside it if the file has priors.",
)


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
            checked_options(**options)
            return command(*args, options=options, **rest)

    return with_options


def mode_option(default: str = "ds") -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    return click.option(
        "--mode",
        type=click.Choice([*MODES, "all"], case_sensitive=False),
        default=default,
        show_default=True,
        help="Dempster-Shafer, Bayes, certainty factors, or all side by side.",
    )


def inference_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Adds --exact, --seed and --threshold, which the command receives as one `options`.

    Its `progress` draws on standard error; `with progress_of(options):` clears it after the work.
    """
    defaults = Options()

    @click.option("--exact", is_flag=True, help="Refuse, rather than estimate, what is too hard.")
    @click.option("--seed", default=defaults.seed, show_default=True, help="For estimates.")
    @click.option(
        "--threshold",
        default=defaults.threshold,
        show_default=True,
        help="The certainty factor above which a premise fires.",
    )
    @wraps(command)
    def with_options(*args: Any, exact: bool, seed: int, threshold: float, **rest: Any) -> Any:
        with ProgressBar() as bar:
            options = checked_options(exact=exact, seed=seed, threshold=threshold, progress=bar)
            return command(*args, options=options, **rest)

    return with_options


def progress_of(options: InferenceOptions | Options) -> ProgressBar:
    bar = options.progress if isinstance(options, Options) else options["progress"]
    assert isinstance(bar, ProgressBar)
    return bar


def answers_of(kb: RuleBase, words: Sequence[str]) -> Answers:
    """The answers in words such as `fever=yes`."""
    return {name: given for name, given in parse_words(kb, words).items() if given is not None}
