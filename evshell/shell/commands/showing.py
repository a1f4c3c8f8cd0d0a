"""Commands that show figures."""

from typing import Any

from evshell.api.phrases import frame_in, spelled_out
from evshell.errors import Error, TotalConflict
from evshell.render.questions import clash_block, masses_table, whatif_block
from evshell.render.report.document import plan_blocks, titled_blocks
from evshell.render.wording import MODE_NAMES
from evshell.shell.loop import Shell
from evshell.shell.registry import Registry
from evshell.shell.status import say_status, update_leader

commands = Registry[Shell]()
GROUP = "Results"


@commands.command("query [QUERY]", GROUP, "proposition")
def query(shell: Shell, argument: str) -> None:
    """Show the figures and the verdict.

    Alone, it shows the knowledge base's own queries. It also takes frames and propositions:
    `query disease, infection and viral`. To add to the knowledge base's own, type `add query ...`.
    """
    now = shell.consultation
    report = now.report(spelled_out(now.kb, argument)) if argument else now.report()
    shell.show(*titled_blocks(report, most_tables=None))
    if not argument:
        update_leader(shell)


@commands.command("focus [QUERY]", GROUP, "proposition")
def focus(shell: Shell, argument: str) -> None:
    """Choose what to diagnose; alone, go back to the file's queries.

    After `focus Disease`, the figures, `why`, `next` and `consult` are about that frame, and it is
    not itself asked.
    """
    wanted = spelled_out(shell.consultation.kb, argument)
    shell.consultation = shell.consultation.with_focus(wanted)
    shell.tell(f"The focus is on {wanted or 'the queries of the knowledge base'}.")
    say_status(shell)


@commands.command("masses [FRAME]", GROUP, "frame")
def masses(shell: Shell, argument: str) -> None:
    """Show the combined mass on each set of a frame's values."""
    now = shell.consultation
    queried = dict.fromkeys(each.whole.name for each in now.inference.kb.queries if each.whole)
    names = [frame_in(now.kb, argument)] if argument else list(queried)
    if not names:
        raise Error("no frame is queried whole, so name one: `masses FRAME`")
    tables = [masses_table(now.kb.variables[name], now.result.masses(name).masks) for name in names]
    shell.show(*tables)
    if now.kb.priors:
        shell.tell("Masses leave out the file's priors, which count in `mode bayes`.")


@commands.command("whatif NAME=VALUE...", GROUP, "answers")
def whatif(shell: Shell, argument: str) -> None:
    """Show what other answers would do, without giving them."""
    try:
        after = shell.consultation.answer(argument).report()
    except TotalConflict as clash:
        shell.tell("Those answers would leave no verdict. Nothing has changed.")
        shell.show(clash_block(clash))
        return
    try:
        before = shell.consultation.report()
    except TotalConflict:
        shell.show(*titled_blocks(after, most_tables=None))
    else:
        shell.show(whatif_block(before, after))


@commands.command("mode [MODE]", GROUP, "mode")
def mode(shell: Shell, argument: str) -> None:
    """Reason by ds, bayes or cf, or show all three.

    Until one is named, a knowledge base with priors shows both ds and bayes. `mode default` goes
    back to that.
    """
    if argument:
        name: Any = None if argument.lower() == "default" else argument.lower()
        shell.consultation = shell.consultation.with_mode(name)
    now = shell.consultation
    names = ", ".join(MODE_NAMES[each] for each in now.modes)
    shell.tell(f"Mode {now.mode or ' and '.join(now.modes)}: {names}.")
    if argument:
        say_status(shell)


@commands.command("plan", GROUP)
def plan(shell: Shell, _: str) -> None:
    """Say how the figures are computed, and why."""
    fresh = shell.consultation.answer({})  # its plans are those of the queries alone
    shell.show(*plan_blocks(fresh.report()))
