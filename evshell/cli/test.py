"""`evshell test`."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING

import click

from evshell.api.options import InferenceOptions
from evshell.cli import options as shared
from evshell.cli.failures import complain
from evshell.errors import Error, TotalConflict
from evshell.render.outcomes import failure_text, tally_text
from evshell.render.terminal import show
from evshell.render.wording import counted
from evshell.words import printable

if TYPE_CHECKING:
    from evshell.api.rule_file import Outcome


@click.command("test")
@shared.kbs_argument
@shared.encoding_option
@shared.engine_options
def command(kb_names: tuple[str, ...], encoding: str | None, options: InferenceOptions) -> None:
    """Run the `case` blocks of rule files, and count the `expect` lines that pass."""
    status = 0
    everything: list[Outcome] = []
    for name in kb_names:
        try:
            with shared.progress_of(options):
                outcomes = shared.load_kb(name, encoding).test(**options)
        except Error as error:
            status = max(status, complain(error))
            show(f"{printable(name)}: not run")
            continue
        failures = [outcome for outcome in outcomes if not outcome.passed]
        for failure in failures:
            show(failure_text(failure))
        show(f"{printable(name)}: {_summary(outcomes, len(failures))}")
        status = max([status, *map(_status, failures)])
        everything += outcomes
    show(tally_text(everything))
    sys.exit(status)


def _summary(outcomes: list[Outcome], failed: int) -> str:
    if not outcomes:
        return "no `expect` lines"
    estimated = " (some figures are approximate)" * any(outcome.error for outcome in outcomes)
    return f"{len(outcomes) - failed} of {counted(len(outcomes), 'expectation')} met{estimated}"


def _status(failure: Outcome) -> int:
    """A wrong figure or an unexpected clash is a failed test; a bad mass or a limit is more."""
    problem = failure.problem
    return 1 if problem is None or isinstance(problem, TotalConflict) else problem.exit_status
