"""Commands that give answers, or take them back."""

import re

from evshell.api.phrases import names_in
from evshell.errors import Error
from evshell.render.questions import answers_block, next_block
from evshell.shell.interview import Interview
from evshell.shell.loop import Shell
from evshell.shell.registry import Registry
from evshell.shell.status import say_status

commands = Registry[Shell]()
GROUP = "Answering"
SHOWN = 5  # questions that `next` lists


@commands.command("consult", GROUP, atomic=False)
def consult(shell: Shell, _: str) -> None:
    """Be asked the best questions until the verdict is settled.

    At a question, `why` says what it is for, `unknown` (or an empty line) passes it, `back` returns
    to the one before, and `stop` ends the round. Other commands work there too. The round ends by
    itself only when no answers to the remaining questions could change the verdict.
    """
    Interview(shell).run()


@commands.command("next [N]", GROUP, "text")
def next_(shell: Shell, argument: str) -> None:
    """Rank the questions that are worth asking now.

    A question's score is how far its answer could separate the leading hypotheses, through chains
    and unlocked questions too, divided by its cost. `next 20` lists more, and `next all` every one.
    """
    wanted = argument.lower() or str(SHOWN)
    if not re.fullmatch(r"all|[1-9][0-9]{0,8}", wanted):
        raise Error("`next` takes how many questions to list, or `all`")
    ranked = shell.consultation.next_questions()
    most = len(ranked) if wanted == "all" else min(int(wanted), len(ranked))
    shell.show(next_block(ranked, shell.consultation.kb, most))


@commands.command("observe NAME=VALUE...", GROUP, "answers")
def observe(shell: Shell, argument: str) -> None:
    """Give answers. The word `observe` may be left out.

    Answers are written `fever=yes`, `cough=dry|wet` (one of these), `cough=dry@0.8` (believed to
    that degree), `temperature=38.5` or `fever=unknown`. A new answer replaces the old one.
    """
    shell.consultation = shell.consultation.answer(argument)
    say_status(shell)


@commands.command("retract NAME...", GROUP, "answered")
def retract(shell: Shell, argument: str) -> None:
    """Take answers back, so that their questions are open again."""
    before = shell.consultation
    shell.consultation = before.retract(*names_in(before.kb, argument))
    if before.given == shell.consultation.given:
        shell.tell("There was no such answer to take back.")
    say_status(shell)


@commands.command("undo", GROUP)
def undo(shell: Shell, _: str) -> None:
    """Take back the last answer, statement or other change."""
    step = shell.consultation.last_step
    shell.consultation = shell.consultation.undo()
    shell.tell(f"Undid {step}.")
    say_status(shell)


@commands.command("reset", GROUP)
def reset(shell: Shell, _: str) -> None:
    """Clear all answers. Typed statements stay."""
    shell.consultation = shell.consultation.reset()
    shell.tell("All answers are cleared; `undo` brings them back.")


@commands.command("answers", GROUP)
def answers(shell: Shell, _: str) -> None:
    """List the answers so far."""
    shell.show(answers_block(shell.consultation.kb, shell.consultation.given))
