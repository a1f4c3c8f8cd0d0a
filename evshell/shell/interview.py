"""`consult`: one question after another, until no answer could change the verdict."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from evshell.api.consultation import Consultation
from evshell.api.phrases import is_pass, is_value, names_question, ticks_in, uncommented
from evshell.errors import Error, TotalConflict
from evshell.render.document import Paragraph
from evshell.render.questions import (
    checklist_text,
    clash_block,
    prompt_text,
    purpose_text,
    question_text,
    status_text,
)
from evshell.render.report.document import titled_blocks
from evshell.render.wording import counted
from evshell.shell.completion import Asking
from evshell.shell.loop import Shell
from evshell.shell.registry import QUESTION_WORDS
from evshell.shell.status import say_advice, update_leader
from evshell.words import printable

if TYPE_CHECKING:
    from evshell.api.consultation import Checklist, NextQuestion

TOP = 5  # values in the closing table


class _Stop(Exception):
    pass


class _Turn(NamedTuple):
    question: NextQuestion  # the best one
    checklist: Checklist | None  # that it is asked in
    answered: tuple[str, ...] = ()


class Interview:
    def __init__(self, shell: Shell) -> None:
        self.shell = shell
        self.asked: list[_Turn] = []  # those answered in this round
        self.again: _Turn | None = None  # the one to ask next, such as that `back` returned to
        self.one_by_one = False
        self.leader = ""

    def run(self) -> None:
        if not self.shell.consultation.kb.questions:
            raise Error("there is nothing to ask: the knowledge base has no inputs or questions")
        turn = self._choose()
        if turn:
            self.shell.tell("Answer each question, or type why, unknown, back or stop.")
            self.leader = self._leader()
        try:
            while turn:
                self._ask(turn)
                turn = self._choose()
        except (_Stop, EOFError):
            self._close("Stopped. The answers are kept, and `consult` goes on from here.")
        else:
            self._close(self._reason())

    def _choose(self) -> _Turn | None:
        again, self.again = self.again, None
        now = self.shell.consultation
        if again or not now.next_question:
            return again
        return _Turn(now.next_question, None if self.one_by_one else now.checklist)

    def _ask(self, turn: _Turn) -> None:
        """Returns once anything has changed."""
        shell, before, number = self.shell, self.shell.consultation, len(self.asked) + 1
        variable = before.kb.variables[turn.question.name]
        asking: Asking
        if turn.checklist:
            text = checklist_text(number, turn.checklist, before.kb, shell.screen)
            prompt, asking = "which", turn.checklist.names
        else:
            text = question_text(number, turn.question, variable, shell.screen)
            prompt, asking = prompt_text(variable), variable.name
        shell.say("\n" + text)
        while shell.consultation is before and not self.again:
            line = shell.read(f"{printable(prompt)}> ", asking)
            try:
                self._reply(turn, uncommented(line))
            except Error as error:
                shell.complain(error)

    def _reply(self, turn: _Turn, line: str) -> None:
        shell, now = self.shell, self.shell.consultation
        question, checklist = turn.question, turn.checklist
        # A declared value comes first, so `/stop` is there for a question with a value `stop`.
        declared = (
            names_question(now.kb, line) if checklist else is_value(now.kb, question.name, line)
        )
        word = "" if declared else line.lower().removeprefix("/")
        if word == "why":
            if checklist:
                shell.tell(f"The one that would tell most: {now.kb.variables[question.name].title}")
            shell.say(purpose_text(question, now.inference.kb, shell.screen))
        elif word in ("back", "undo"):
            self._back()
        elif word in ("stop", "consult"):
            raise _Stop
        elif word == "help":
            for name, meaning in QUESTION_WORDS.items():
                shell.say(f"   {name:<9}{meaning}")
            doubtful = "NAME @ 0.8" if checklist else "yes @ 0.8"
            shell.tell(f"A doubtful answer is written `{doubtful}`. Commands work here too.")
        elif checklist and word == "ask":
            self.one_by_one, self.again = True, _Turn(question, None)
        elif checklist and word == "list":
            shell.tell("; ".join(sorted(now.kb.variables[name].title for name in checklist.names)))
        else:
            try:
                answered = self._answered(turn, "" if word == "unknown" else line)
            except Error as refusal:
                self._run_command(line, refusal)
            else:
                self._accept(turn, answered)

    def _answered(self, turn: _Turn, line: str) -> Consultation:
        now, checklist = self.shell.consultation, turn.checklist
        if not checklist:
            return now.answer({turn.question.name: line or None})
        if is_pass(now.kb, line):
            return now.answer(dict.fromkeys(checklist.names))
        return now.tick(checklist, ticks_in(now.kb, checklist.shown, line))

    def _run_command(self, line: str, refusal: Error) -> None:
        """A line that is no command either is refused as an answer."""
        try:
            command, _ = self.shell.parse(line)
        except Error:
            raise refusal from None
        if command.name in (
            "add",
            "consult",
            "change",
            "delete",
        ):  # `if only I knew` is no statement
            raise refusal
        kb = self.shell.consultation.kb
        self.shell.execute(line)
        if self.shell.consultation.kb is not kb:
            self.asked.clear()

    def _accept(self, turn: _Turn, answered: Consultation) -> None:
        shell = self.shell
        try:
            report = update_leader(shell, answered)
        except TotalConflict as clash:
            shell.show(clash_block(clash))
            shell.tell("So that answer is not taken. Give another, add `@ 0.9`, or go `back`.")
            return
        new = tuple(name for name in answered.given if name not in shell.consultation.given)
        shell.consultation = answered
        self.asked.append(turn._replace(answered=new))
        if (leader := status_text(report)) != self.leader:
            self.leader = leader
            shell.show(Paragraph(leader, "faint", "   "))
        say_advice(shell, report)

    def _leader(self) -> str:
        return status_text(update_leader(self.shell))

    def _back(self) -> None:
        if not self.asked:
            self.shell.tell("This is the first question.")
            return
        self.again = self.asked.pop()
        self.shell.consultation = self.shell.consultation.retract(*self.again.answered)
        self.leader = self._leader()

    def _reason(self) -> str:
        done = f"Done after {counted(len(self.asked), 'question')}"
        if left := self.shell.consultation.next_step.left:
            return f"{done}: the {left} left could not change the verdict."
        return f"{done}: there is nothing more to ask."

    def _close(self, reason: str) -> None:
        report = replace(self.shell.consultation.report(), title=None)
        self.shell.say("")
        self.shell.show(Paragraph(reason), *titled_blocks(report, TOP, most_tables=None))
