"""The leader and the conflict in one line, after each change and under the prompt."""

from typing import TYPE_CHECKING

import click

from evshell.engine.report import HIGH_CONFLICT, Report, make_report
from evshell.errors import LimitError, TotalConflict
from evshell.shell.session import State
from evshell.views.questions import clash_text, status_text

if TYPE_CHECKING:
    from evshell.shell.loop import Shell


def summary(state: State) -> Report:
    return make_report(state.inference, None, state.modes[:1])


def say_status(shell: "Shell") -> None:
    """A clash or a limit is told here but is no error: the change that led to it stands."""
    if not shell.session.kb.queries:
        return
    try:
        report = summary(shell.session.state)
    except TotalConflict as clash:
        shell.say(clash_text(clash, shell.screen))
        shell.tell("`undo` takes back the last change, and `retract NAME` any answer.")
    except LimitError as limit:
        shell.tell(f"No figures: {limit}")
    else:
        shell.tell(status_text(report))
        if (report.conflict or 0) >= HIGH_CONFLICT:
            advice = "The conflict is high: the evidence disagrees. `conflict` shows where."
            shell.say(click.style(shell.screen.wrap(advice), fg="yellow"))
