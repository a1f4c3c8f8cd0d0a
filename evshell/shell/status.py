"""The leader and the conflict in one line, after each change and under the prompt."""

from typing import TYPE_CHECKING

import click

from evshell.consult.report import HIGH_CONFLICT, Report, make_report
from evshell.errors import LimitError, TotalConflict
from evshell.render.questions import clash_text, status_text
from evshell.render.terminal import printable
from evshell.render.wording import counted

if TYPE_CHECKING:
    from evshell.shell.loop import Shell


def standing(shell: "Shell") -> Report:
    """The present state's figures, which the line under the prompt shows from now on."""
    state = shell.session.state
    try:
        report = make_report(state.inference, None, state.modes[:1])
    except TotalConflict:
        shell.standing = state, "total conflict"
        raise
    shell.standing = state, status_text(report)
    return report


def status_line(shell: "Shell") -> str:
    """It computes nothing, so that the prompt never waits."""
    state, (of, leader) = shell.session.state, shell.standing
    parts = [state.mode, counted(len(state.given), "answer"), *[leader] * (of is state)]
    return printable(" " + " | ".join(parts))


def say_status(shell: "Shell") -> None:
    """A clash or a limit is told here but is no error: the change that led to it stands."""
    if not shell.session.kb.queries:
        return
    try:
        report = standing(shell)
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
