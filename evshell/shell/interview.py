"""`consult`: one question after another, until no answer could change the verdict."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

import click

from evshell.api.consultation import Consultation
from evshell.api.phrases import is_value, uncommented
from evshell.errors import Error, TotalConflict
from evshell.render.questions import clash_text, purpose_text, question_text, status_text
from evshell.render.report_text import report_text
from evshell.render.wording import counted
from evshell.shell.loop import Shell
from evshell.shell.registry import QUESTION_WORDS
from evshell.shell.status import update_leader
from evshell.words import printable

if TYPE_CHECKING:
    from evshell.api.consultation import NextQuestion

TOP = 5  # values in the closing table


class _Stop(Exception):
    pass


class Interview:
    def __init__(self, shell: Shell) -> None:
        self.shell = shell
        self.asked: list[NextQuestion] = []  # those answered in this round
        self.again: NextQuestion | None = None  # the one that `back` returned to
        self.leader = ""

    def run(self) -> None:
        if not self.shell.consultation.kb.questions:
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
        again, self.again = self.again, None
        return again or self.shell.consultation.next_question

    def _ask(self, question: NextQuestion) -> None:
        """Returns once anything has changed."""
        shell, before = self.shell, self.shell.consultation
        variable = before.kb.variables[question.name]
        shell.say("\n" + question_text(len(self.asked) + 1, question, variable, shell.screen))
        while shell.consultation is before:
            line = shell.read(f"{printable(question.name)}> ", question.name)
            try:
                self._reply(question, uncommented(line))
            except Error as error:
                shell.complain(error)

    def _reply(self, question: NextQuestion, line: str) -> None:
        shell, now = self.shell, self.shell.consultation
        # A declared value comes first, so `/stop` is there for a question with a value `stop`.
        word = "" if is_value(now.kb, question.name, line) else line.lower().removeprefix("/")
        if word == "why":
            shell.say(purpose_text(question, now.inference.kb, shell.screen))
        elif word in ("back", "undo"):
            self._back()
        elif word in ("stop", "consult"):
            raise _Stop
        elif word == "help":
            for name, meaning in QUESTION_WORDS.items():
                shell.say(f"   {name:<9}{meaning}")
            shell.tell("A doubtful answer is written `yes @ 0.8`. Commands work here too.")
        else:
            try:
                answered = now.answer({question.name: None if word == "unknown" else line})
            except Error as refusal:
                self._run_command(line, refusal)
            else:
                self._accept(question, answered)

    def _run_command(self, line: str, refusal: Error) -> None:
        """A line that is no command either is refused as an answer."""
        try:
            command, _ = self.shell.parse(line)
        except Error:
            raise refusal from None
        if command.name in ("add", "consult"):  # `if only I knew` is no statement
            raise refusal
        kb = self.shell.consultation.kb
        self.shell.execute(line)
        if self.shell.consultation.kb is not kb:
            self.asked.clear()

    def _accept(self, question: NextQuestion, answered: Consultation) -> None:
        shell = self.shell
        try:
            leader = status_text(update_leader(shell, answered))
        except TotalConflict as clash:
            shell.say(clash_text(clash, shell.screen))
            shell.tell("So that answer is not taken. Give another, add `@ 0.9`, or go `back`.")
            return
        shell.consultation = answered
        self.asked.append(question)
        if leader != self.leader:
            self.leader = leader
            shell.say(click.style(shell.screen.wrap(leader, "   "), dim=True))

    def _leader(self) -> str:
        return status_text(update_leader(self.shell))

    def _back(self) -> None:
        if not self.asked:
            self.shell.tell("This is the first question.")
            return
        self.again = self.asked.pop()
        self.shell.consultation = self.shell.consultation.retract(self.again.name)
        self.leader = self._leader()

    def _reason(self) -> str:
        done = f"Done after {counted(len(self.asked), 'question')}"
        if left := self.shell.consultation.next_step.left:
            return f"{done}: the {left} left could not change the verdict."
        return f"{done}: there is nothing more to ask."

    def _close(self, reason: str) -> None:
        screen = self.shell.screen
        report = replace(self.shell.consultation.report(), title=None)
        self.shell.say(f"\n{screen.wrap(reason)}\n\n{report_text(report, screen, TOP)}")
