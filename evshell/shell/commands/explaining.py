"""Commands that explain. Each imports its explanation when first used."""

from typing import Any

from evshell.errors import Error
from evshell.explain.questions_open import goals_of, verdicts_of
from evshell.language.model import Query
from evshell.language.queries import each_value
from evshell.language.reading import read_proposition, read_queries
from evshell.shell.commands.showing import frame_named
from evshell.shell.loop import Shell
from evshell.shell.registry import Registry

commands = Registry()
GROUP = "Explanations"


def _subject(shell: Shell, argument: str) -> Query:
    """The proposition named or, for a frame of several values or nothing at all, the leader."""
    state = shell.session.state
    queries = read_queries(state.kb, argument) if argument else state.kb.queries
    if not queries:
        raise Error("there is nothing to explain: no frame is declared")
    frame = queries[0].whole
    if argument and not (frame and frame.yes is None and all(q.whole is frame for q in queries)):
        return read_proposition(state.kb, argument)
    if frame is None:
        return queries[0]
    (verdict,) = verdicts_of(state.inference, state.modes[0], goals_of(queries)[:1])
    leader = frame.values.index(verdict.ranking[0]) if verdict else 0
    return read_proposition(state.kb, each_value(frame)[leader].text)


def _explain(shell: Shell, explanation: Any) -> None:
    from evshell.views.explanations import explanation_text

    shell.say(explanation_text(explanation, shell.screen))


@commands.command("why [PROPOSITION]", GROUP, "proposition")
def why(shell: Shell, argument: str) -> None:
    """Say what an interval rests on; alone, the leader's."""
    from evshell.explain.why import why

    _explain(shell, why(shell.session.inference, _subject(shell, argument)))


@commands.command("whynot PROPOSITION", GROUP, "proposition")
def whynot(shell: Shell, argument: str) -> None:
    """Say what the rules that could support it still lack."""
    from evshell.explain.whynot import whynot

    _explain(shell, whynot(shell.session.inference, read_proposition(shell.session.kb, argument)))


@commands.command("steps [FRAME]", GROUP, "frame")
def steps(shell: Shell, argument: str) -> None:
    """Work Dempster's rule as one would by hand."""
    from evshell.explain.steps import steps

    frame = frame_named(shell, argument) if argument else None
    _explain(shell, steps(shell.session.inference, frame))


@commands.command("conflict", GROUP)
def conflict(shell: Shell, _: str) -> None:
    """Say which sources clash, and by how much."""
    from evshell.explain.conflict import conflict

    _explain(shell, conflict(shell.session.inference))


@commands.command("compare [QUERY]", GROUP, "proposition")
def compare(shell: Shell, argument: str) -> None:
    """Set the three modes side by side, and say why they differ.

    `compare --arithmetic` adds the certainty-factor arithmetic.
    """
    from evshell.explain.compare import compare

    wanted = argument.replace("--arithmetic", "").strip()
    queries = read_queries(shell.session.kb, wanted) if wanted else ()
    _explain(shell, compare(shell.session.inference, queries, arithmetic=wanted != argument))


@commands.command("sensitivity [PROPOSITION]", GROUP, "proposition")
def sensitivity(shell: Shell, argument: str) -> None:
    """Find the masses that matter most to the verdict."""
    from evshell.explain.sensitivity import sensitivity

    _explain(shell, sensitivity(shell.session.inference, _subject(shell, argument)))


@commands.command("combine [FRAME]", GROUP, "frame")
def combine(shell: Shell, argument: str) -> None:
    """Show one frame under every rule of combination."""
    from evshell.explain.combinations import combinations
    from evshell.views.combinations import combinations_text

    frame = frame_named(shell, argument) if argument else None
    shell.say(combinations_text(combinations(shell.session.inference, frame), shell.screen))
