"""Commands that show figures."""

from evshell.consult.explanations.marginals import marginal
from evshell.consult.report import make_report
from evshell.errors import Error, TotalConflict
from evshell.language.answers import parse_line
from evshell.language.reading import read_queries
from evshell.language.variables import Variable
from evshell.render.questions import clash_text, masses_text, whatif_text
from evshell.render.report_text import plan_text, report_text
from evshell.render.wording import MODE_NAMES
from evshell.shell.loop import Shell
from evshell.shell.naming import spelled_out
from evshell.shell.registry import Registry
from evshell.shell.status import say_status, standing

commands = Registry()
GROUP = "Results"


def frame_named(shell: Shell, text: str) -> Variable:
    queries = read_queries(shell.session.kb, spelled_out(shell.session.kb, text))
    frames = {query.whole for query in queries}
    if len(frames) > 1 or queries[0].whole is None:
        raise Error("name one frame here, not a proposition or a list")
    return queries[0].whole


@commands.command("query [QUERY]", GROUP, "proposition")
def query(shell: Shell, argument: str) -> None:
    """Show the figures and the verdict.

    Alone, it shows the knowledge base's own queries. It also takes frames and propositions:
    `query disease, infection and viral`. To add to the knowledge base's own, type `add query ...`.
    """
    state = shell.session.state
    queries = read_queries(state.kb, spelled_out(state.kb, argument)) if argument else None
    shell.say(report_text(make_report(state.inference, queries, state.modes), shell.screen))
    if not argument:
        standing(shell)


@commands.command("focus [QUERY]", GROUP, "proposition")
def focus(shell: Shell, argument: str) -> None:
    """Choose what to diagnose; alone, go back to the file's queries.

    After `focus Disease`, the figures, `why`, `next` and `consult` are about that frame, and it is
    not itself asked.
    """
    wanted = spelled_out(shell.session.kb, argument)
    shell.session.set_focus(wanted)
    shell.tell(f"The focus is on {wanted or 'the queries of the knowledge base'}.")
    say_status(shell)


@commands.command("masses [FRAME]", GROUP, "frame")
def masses(shell: Shell, argument: str) -> None:
    """Show the combined mass on each set of a frame's values."""
    queried = dict.fromkeys(q.whole for q in shell.session.inference.kb.queries if q.whole)
    frames = [frame_named(shell, argument)] if argument else list(queried)
    if not frames:
        raise Error("no frame is queried whole, so name one: `masses FRAME`")
    inference = shell.session.inference
    found = {f: marginal(inference, f) or inference.focal_sets(f) for f in frames}
    shell.say("\n\n".join(masses_text(f, found[f], shell.screen) for f in frames))


@commands.command("whatif NAME=VALUE...", GROUP, "answers")
def whatif(shell: Shell, argument: str) -> None:
    """Show what other answers would do, without giving them."""
    state = shell.session.state
    supposed = state.answered(parse_line(state.kb, argument))
    try:
        after = make_report(supposed.inference, None, state.modes)
    except TotalConflict as clash:
        shell.tell("Those answers would leave no verdict. Nothing has changed.")
        shell.say(clash_text(clash, shell.screen))
        return
    try:
        before = make_report(state.inference, None, state.modes)
    except TotalConflict:
        shell.say(report_text(after, shell.screen))
    else:
        shell.say(whatif_text(before, after, shell.screen))


@commands.command("mode [MODE]", GROUP, "mode")
def mode(shell: Shell, argument: str) -> None:
    """Reason by ds, bayes or cf, or show all three."""
    if argument:
        shell.session.set_mode(argument.lower())
    state = shell.session.state
    shell.tell(f"Mode {state.mode}: {', '.join(MODE_NAMES[each] for each in state.modes)}.")
    if argument:
        say_status(shell)


@commands.command("plan", GROUP)
def plan(shell: Shell, _: str) -> None:
    """Say how the figures are computed, and why."""
    state = shell.session.state
    fresh = state.answered({})  # its plans are those of the queries alone
    shell.say(plan_text(make_report(fresh.inference, None, state.modes), shell.screen))
