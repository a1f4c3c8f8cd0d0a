"""Commands that explain. Each imports its explanation when first used."""

from typing import TYPE_CHECKING

from evshell.consult.explanations.leader import subject
from evshell.language.model import Mode, Query
from evshell.language.reading import read_queries
from evshell.shell.commands.showing import frame_named
from evshell.shell.loop import Shell
from evshell.shell.naming import spelled_out
from evshell.shell.registry import Registry

if TYPE_CHECKING:
    from evshell.render.explanations import Explanation

commands = Registry()
GROUP = "Explanations"


def _explain(shell: Shell, explanation: "Explanation") -> None:
    from evshell.render.explanations import explanation_text

    shell.say(explanation_text(explanation, shell.screen))


def _subject(shell: Shell, text: str, mode: Mode = "ds") -> Query:
    return subject(shell.session.inference, spelled_out(shell.session.kb, text) or None, mode)


def _say_ds(shell: Shell) -> None:
    if "ds" not in shell.session.state.modes:
        shell.tell(f"This is about the figures of `mode ds`, not of {shell.session.state.mode}.")


@commands.command("why [PROPOSITION]", GROUP, "proposition")
def why(shell: Shell, argument: str) -> None:
    """Say what an interval rests on; alone, the leader's.

    In modes bayes and cf, it gives the figure without each answer.
    """
    from evshell.consult.explanations.influence import influence
    from evshell.consult.explanations.why import why

    inference, mode = shell.session.inference, shell.session.state.modes[0]
    query = _subject(shell, argument, mode)
    _explain(shell, why(inference, query) if mode == "ds" else influence(inference, query, mode))


@commands.command("whynot PROPOSITION", GROUP, "proposition")
def whynot(shell: Shell, argument: str) -> None:
    """Say what the rules that could support it still lack."""
    from evshell.consult.explanations.whynot import whynot

    _say_ds(shell)
    _explain(shell, whynot(shell.session.inference, _subject(shell, argument)))


@commands.command("steps [FRAME]", GROUP, "frame")
def steps(shell: Shell, argument: str) -> None:
    """Work Dempster's rule as one would by hand.

    `steps --full` shortens long tables less.
    """
    from evshell.consult.explanations.steps import steps

    name = argument.replace("--full", "").strip()
    frame = frame_named(shell, name) if name else None
    _say_ds(shell)
    _explain(shell, steps(shell.session.inference, frame, full=name != argument))


@commands.command("conflict", GROUP)
def conflict(shell: Shell, _: str) -> None:
    """Say which sources clash, and by how much."""
    from evshell.consult.explanations.conflict import conflict

    _explain(shell, conflict(shell.session.inference))


@commands.command("compare [QUERY]", GROUP, "proposition")
def compare(shell: Shell, argument: str) -> None:
    """Set the three modes side by side, and say why they differ.

    `compare --arithmetic` adds the certainty-factor arithmetic.
    """
    from evshell.consult.explanations.compare import compare

    kb, wanted = shell.session.kb, argument.replace("--arithmetic", "").strip()
    queries = read_queries(kb, spelled_out(kb, wanted)) if wanted else ()
    _explain(shell, compare(shell.session.inference, queries, arithmetic=wanted != argument))


@commands.command("sensitivity [PROPOSITION]", GROUP, "proposition")
def sensitivity(shell: Shell, argument: str) -> None:
    """Find the masses that matter most to the verdict."""
    from evshell.consult.explanations.sensitivity import sensitivity

    _say_ds(shell)
    _explain(shell, sensitivity(shell.session.inference, _subject(shell, argument)))


@commands.command("combine [FRAME]", GROUP, "frame")
def combine(shell: Shell, argument: str) -> None:
    """Show one frame under every rule of combination."""
    from evshell.consult.explanations.combinations import combinations
    from evshell.render.combinations import combinations_text

    frame = frame_named(shell, argument) if argument else None
    shell.say(combinations_text(combinations(shell.session.inference, frame), shell.screen))
