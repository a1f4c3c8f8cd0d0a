"""Commands that explain, each in the consultation's mode."""

from evshell.api.options import ExplanationKind
from evshell.api.phrases import spelled_out
from evshell.shell.loop import Shell
from evshell.shell.registry import Registry

commands = Registry[Shell]()
GROUP = "Explanations"
BY_ANSWERS = "--by-answers"


def _explain(shell: Shell, kind: ExplanationKind, argument: str, flag: str = "") -> None:
    """`flag` is the word, if the command has one, that asks for more detail."""
    now = shell.consultation
    by_answers, full = kind == "steps" and BY_ANSWERS in argument, bool(flag) and flag in argument
    subject = argument.replace(flag, "").replace(BY_ANSWERS * by_answers, "").strip()
    found = now.explain(
        kind, spelled_out(now.kb, subject) or None, full=full, by_answers=by_answers
    )
    shell.show(*found.document())


@commands.command("why [PROPOSITION]", GROUP, "proposition")
def why(shell: Shell, argument: str) -> None:
    """Say what an interval rests on; alone, the leader's.

    In modes bayes and cf, it gives the figure without each answer.
    """
    _explain(shell, "why", argument)


@commands.command("whynot PROPOSITION", GROUP, "proposition")
def whynot(shell: Shell, argument: str) -> None:
    """Say what the rules that could support it still lack."""
    _explain(shell, "whynot", argument)


@commands.command("steps [FRAME]", GROUP, "frame")
def steps(shell: Shell, argument: str) -> None:
    """Work the figures out as one would by hand.

    `steps --full` shortens long tables less, and `steps --by-answers` follows the order of the
    answers. It works Dempster's rule, or in the other modes Bayes's rule or the certainty factors.
    """
    _explain(shell, "steps", argument, "--full")


@commands.command("subsets [FRAME]", GROUP, "frame")
def subsets(shell: Shell, argument: str) -> None:
    """List every subset of a small frame, with m, Bel and Pl."""
    _explain(shell, "subsets", argument)


@commands.command("conflict", GROUP)
def conflict(shell: Shell, argument: str) -> None:
    """Say which sources clash, and by how much."""
    _explain(shell, "conflict", argument)


@commands.command("compare [QUERY]", GROUP, "proposition")
def compare(shell: Shell, argument: str) -> None:
    """Set the three modes side by side, and say why they differ.

    `compare --arithmetic` adds the certainty-factor arithmetic.
    """
    _explain(shell, "compare", argument, "--arithmetic")


@commands.command("sensitivity [PROPOSITION]", GROUP, "proposition")
def sensitivity(shell: Shell, argument: str) -> None:
    """Find the masses that matter most to the verdict."""
    _explain(shell, "sensitivity", argument)


@commands.command("combine [FRAME]", GROUP, "frame")
def combine(shell: Shell, argument: str) -> None:
    """Show one frame under every rule of combination."""
    _explain(shell, "combine", argument)
