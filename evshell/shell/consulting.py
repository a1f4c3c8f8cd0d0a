"""`consult`: one question after another, until no answer could change the verdict."""

from dataclasses import replace

import click

from evshell.consult.questions.outlook import Outlook
from evshell.consult.questions.ranking import NextQuestion, to_ask
from evshell.consult.report import make_report
from evshell.errors import Error, TotalConflict
from evshell.language.answers import Given, match_value, parse_answer
from evshell.language.variables import Variable
from evshell.render.questions import clash_text, purpose_text, question_text, status_text
from evshell.render.report_text import report_text
from evshell.render.terminal import printable
from evshell.render.wording import counted
from evshell.shell.loop import Shell, uncommented
from evshell.shell.status import standing

WORDS = {
    "why": "what this question is for",
    "unknown": "pass it",
    "back": "return to the one before",
    "stop": "end the consultation",
}
TOP = 5  # values in the closing table


class _Stop(Exception):
    pass


class Consultation:
    def __init__(self, shell: Shell) -> None:
        self.shell, self.session = shell, shell.session
        self.asked: list[NextQuestion] = []  # those answered in this round
        self.again: NextQuestion | None = None  # the one that `back` returned to
        self.leader = ""

    def run(self) -> None:
        if not self.session.kb.questions:
            raise Error("there is nothing to ask: the knowledge base has no inputs or questions")
        question = self._choose()
        if question:
            self.shell.tell("Answer each question, or type why, unknown, back or stop.")
            self.leader = self._leader()
        try:
            while question:
                self._ask(question)
                question = self._choose()
        except (_Stop, EOFError):
            self._close("Stopped. The answers are kept, and `consult` goes on from here.")
        else:
            self._close(self._reason())

    def _choose(self) -> NextQuestion | None:
        state = self.session.state
        if self.again:
            again, self.again = self.again, None
            return again
        for mode in state.modes:
            try:
                if question := to_ask(state.inference, mode, state.given):
                    return question
            except TotalConflict:
                if mode == state.modes[0]:
                    raise
        return None

    def _ask(self, question: NextQuestion) -> None:
        """Returns once anything has changed."""
        state, shell = self.session.state, self.shell
        variable = state.kb.variables[question.name]
        shell.say("\n" + question_text(len(self.asked) + 1, question, variable, shell.screen))
        while self.session.state is state:
            line = shell.read(f"{printable(variable.name)}> ", variable)
            try:
                self._reply(question, variable, uncommented(line))
            except Error as error:
                shell.complain(error)

    def _reply(self, question: NextQuestion, variable: Variable, line: str) -> None:
        # A declared value comes first, so `/stop` is there for a question with a value `stop`.
        word = line.lower().removeprefix("/") if match_value(variable, line) is None else ""
        if word == "why":
            self.shell.say(purpose_text(question, self.session.inference.kb, self.shell.screen))
        elif word in ("back", "undo"):
            self._back()
        elif word in ("stop", "consult"):
            raise _Stop
        elif word == "help":
            for name, meaning in WORDS.items():
                self.shell.say(f"   {name:<9}{meaning}")
            self.shell.tell("A doubtful answer is written `yes @ 0.8`. Commands work here too.")
        elif word == "unknown":
            self._answer(question, None)
        else:
            self._answer_or_command(question, variable, line)

    def _answer_or_command(self, question: NextQuestion, variable: Variable, line: str) -> None:
        try:
            given = parse_answer(self.session.kb, variable, line)
        except Error as refusal:
            try:
                command, _ = self.shell.parse(line)
            except Error:
                raise refusal from None
            if command.name in ("add", "consult"):  # `if only I knew` is no statement
                raise
            before = self.session.state
            self.shell.execute(line)
            if self.session.kb is not before.kb:
                self.asked.clear()
        else:
            self._answer(question, given)

    def _answer(self, question: NextQuestion, given: Given) -> None:
        try:
            with self.session.all_or_nothing():
                self.session.observe({question.name: given})
                leader = self._leader()
        except TotalConflict as clash:
            self.shell.say(clash_text(clash, self.shell.screen))
            self.shell.tell("So that answer is not taken. Give another, add `@ 0.9`, or go `back`.")
            return
        self.asked.append(question)
        if leader != self.leader:
            self.leader = leader
            self.shell.say(click.style(self.shell.screen.wrap(leader, "   "), dim=True))

    def _leader(self) -> str:
        return status_text(standing(self.shell))

    def _back(self) -> None:
        if not self.asked:
            self.shell.tell("This is the first question.")
            return
        self.again = self.asked.pop()
        self.session.retract(self.again.name)
        self.leader = self._leader()

    def _reason(self) -> str:
        state = self.session.state
        left = len(Outlook(state.inference, state.modes[0], state.given).open)
        done = f"Done after {counted(len(self.asked), 'question')}"
        if not left:
            return f"{done}: there is nothing more to ask."
        return f"{done}: the {left} left could not change the verdict."

    def _close(self, reason: str) -> None:
        state, screen = self.session.state, self.shell.screen
        report = replace(make_report(state.inference, None, state.modes), title=None)
        self.shell.say(f"\n{screen.wrap(reason)}\n\n{report_text(report, screen, TOP)}")
