"""The leader and the conflict in one line, after each change."""

from evshell.api.consultation import Consultation, Report
from evshell.errors import LimitError, TotalConflict
from evshell.render.questions import clash_block, status_text
from evshell.shell.loop import Shell


def update_leader(shell: Shell, now: Consultation | None = None) -> Report:
    """Work out the present figures, which the line under the prompt shows from now on."""
    now = now or shell.consultation
    try:
        report = now.result.report(mode="ds" if now.mode == "all" else now.mode)
    except TotalConflict:
        shell.leader = now, "total conflict"
        raise
    shell.leader = now, status_text(report)
    return report


def say_advice(shell: Shell, report: Report) -> None:
    """A note on the answers may be urgent, so it is told at once, and only once."""
    notes = shell.consultation.kb.notes
    on_frames = {note.text for note in notes} - {note.text for note in notes if note.on_answers}
    standing = [text for text in report.notes if text not in on_frames]
    for text in standing:
        if text not in shell.advised:
            shell.tell(f"Note: {text}", "strong")
    shell.advised = set(standing)


def say_status(shell: Shell) -> None:
    """A clash or a limit is told here but is no error: the change that led to it stands."""
    kb = shell.consultation.kb
    if not (kb.queries or kb.quantities or kb.notes):
        return
    try:
        report = update_leader(shell)
    except TotalConflict as clash:
        shell.show(clash_block(clash))
        shell.tell("`undo` takes back the last change, and `retract NAME` any answer.")
    except LimitError as limit:
        shell.tell(f"No figures: {limit}")
    else:
        shell.tell(status_text(report))
        say_advice(shell, report)
        if report.high_conflict:
            advice = "The conflict is high. `conflict` shows where it comes from."
            shell.tell(advice, "warning")
