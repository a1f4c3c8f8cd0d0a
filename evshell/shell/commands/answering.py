"""Commands that give answers, or take them back."""

import re

from evshell.errors import Error
from evshell.language.answers import match_names, parse_line
from evshell.language.tokens import STRING, as_number, unquote
from evshell.render.questions import answers_text, next_text
from evshell.shell.consulting import Consultation
from evshell.shell.loop import Shell
from evshell.shell.registry import Registry
from evshell.shell.status import say_status

commands = Registry()
GROUP = "Answering"
SHOWN = 5  # questions that `next` lists


@commands.command("consult", GROUP, atomic=False)
def consult(shell: Shell, _: str) -> None:
    """Be asked the best questions until the verdict is settled.

    At a question, `why` says what it is for, `unknown` (or an empty line) passes it, `back` returns
    to the one before, and `stop` ends the round. Other commands work there too. The round ends by
    itself only when no answers to the remaining questions could change the verdict.
    """
    Consultation(shell).run()


@commands.command("next [N]", GROUP, "text")
def next_(shell: Shell, argument: str) -> None:
    """Rank the questions that are worth asking now.

    A question's score is how far its answer could separate the leading hypotheses, through chains
    and unlocked questions too, divided by its cost. `next 20` lists more, and `next all` every one.
    """
    from evshell.consult.questions.ranking import next_questions

    most = float("inf") if argument.lower() == "all" else as_number(argument or str(SHOWN))
    if most is None or most < 1:
        raise Error("`next` takes how many questions to list, or `all`")
    state = shell.session.state
    ranked = next_questions(state.inference, state.modes[0], state.given)
    shell.say(next_text(ranked, int(min(most, len(ranked))), shell.screen))


@commands.command("observe NAME=VALUE...", GROUP, "answers")
def observe(shell: Shell, argument: str) -> None:
    """Give answers. The word `observe` may be left out.

    Answers are written `fever=yes`, `cough=dry|wet` (one of these), `cough=dry@0.8` (believed to
    that degree), `temperature=38.5` or `fever=unknown`. A new answer replaces the old one.
    """
    answers = parse_line(shell.session.kb, argument)
    if not answers:
        raise Error("an answer is written NAME=VALUE, such as `fever=yes`")
    shell.session.observe(answers)
    say_status(shell)


@commands.command("retract NAME...", GROUP, "answered")
def retract(shell: Shell, argument: str) -> None:
    """Take answers back, so that their questions are open again."""
    names = [argument]
    if not match_names(argument, shell.session.kb.variables):
        words = re.findall(rf"{STRING}|[^\s,]+", argument)
        names = [unquote(w) if re.fullmatch(STRING, w) else w.partition("=")[0] for w in words]
    before = shell.session.state.given
    shell.session.retract(*names)
    if before == shell.session.state.given:
        shell.tell("There was no such answer to take back.")
    say_status(shell)


@commands.command("undo", GROUP)
def undo(shell: Shell, _: str) -> None:
    """Take back the last answer, statement or other change."""
    shell.tell(f"Undid {shell.session.undo()}.")
    say_status(shell)


@commands.command("reset", GROUP)
def reset(shell: Shell, _: str) -> None:
    """Clear all answers. Typed statements stay."""
    shell.session.reset()
    shell.tell("All answers are cleared; `undo` brings them back.")


@commands.command("answers", GROUP)
def answers(shell: Shell, _: str) -> None:
    """List the answers so far."""
    shell.say(answers_text(shell.session.kb, shell.session.state.given, shell.screen))
