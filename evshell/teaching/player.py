"""One pass through a lesson: showing its steps, and answering the learner."""

from dataclasses import replace
from typing import Any

import click

from evshell.api.consultation import Consultation
from evshell.api.teaching.guesses import agrees
from evshell.api.teaching.lesson import (
    Lesson,
    LessonLine,
    LessonStep,
    Pause,
    Prediction,
    Prose,
    ShellLines,
    WritingTask,
)
from evshell.api.teaching.tasks import first_difference
from evshell.errors import Error
from evshell.render.document import Listing
from evshell.render.lexer import highlighted
from evshell.render.terminal import Screen
from evshell.render.text import document_text
from evshell.render.wording import decimal
from evshell.shell.loop import Shell
from evshell.teaching.script import NEW, Script, check_lesson

WIDTH = 80


def lesson_screen(shell: Shell) -> Screen:
    return replace(shell.screen, width=min(shell.screen.width, WIDTH))


def tell(shell: Shell, text: str, **style: Any) -> None:
    """Say a paragraph, if there is one. `style` is for `click.style`."""
    if text:
        shell.say(click.style(lesson_screen(shell).wrap(text), **style))


class Player:
    def __init__(self, lesson: Lesson, shell: Shell) -> None:
        self.lesson, self.shell = lesson, shell
        self.script = Script(lesson, lesson_screen(shell))
        self.waiting: Pause | Prediction | WritingTask | None = None  # None once it is over
        self.total = sum(isinstance(step, Prediction | WritingTask) for step in lesson.steps)
        self.asked = self.right_first_time = 0
        self._steps = iter(lesson.steps)
        self._missed = False  # whether the step in hand has had a wrong try
        self._share_case()

    def advance(self) -> None:
        """Show steps until one needs the learner."""
        if not self._on_own_case():
            tell(self.shell, "(Back to the lesson's own case; `undo` returns to yours.)", dim=True)
            self._share_case()
        for step in self._steps:
            if isinstance(step, Pause) and not self.shell.console.interactive:
                continue
            if isinstance(step, Prediction | WritingTask):
                self.asked, self._missed = self.asked + 1, False
            self._show(step)
            if isinstance(step, Pause | Prediction | WritingTask):
                self.waiting = step
                return
        self.waiting = None

    def guess(self, question: Prediction, guess: float) -> None:
        figure = self.script.figure(question).value
        if agrees(guess, figure):
            self._succeed(f"Right: {decimal(figure)}.", question.working)
        elif self._missed:
            self._reveal(question, "No")
        else:
            self._missed = True
            own = (hint for wrong, hint in question.wrong_guesses if agrees(guess, wrong))
            side = "Too high." if guess > figure else "Too low."
            tell(self.shell, f"{side} {next(own, question.hint)} Try again.", fg="yellow")

    def mark(self, task: WritingTask) -> None:
        """Judge the learner's knowledge base as it now stands."""
        attempt, model = self.shell.consultation, self.script.after(task.model)
        if problem := first_difference(task, attempt, model):
            self._missed |= len(task.model) == 1
            tell(self.shell, f"Not yet: {problem}. `undo` takes a statement back.", fg="yellow")
            return
        keep = self._can_build_on(attempt, model, task)
        self.script.shell.consultation = attempt if keep else model
        self._succeed("That does it.", task.working)

    def _can_build_on(self, attempt: Consultation, model: Consultation, task: WritingTask) -> bool:
        """Not if the learner has answers of their own, or took a name that the lesson needs."""
        try:
            check_lesson(self.lesson, self.lesson.steps.index(task) + 1, attempt)
        except Error:
            return False
        return attempt.answers == model.answers

    def hint(self) -> None:
        hint = self.waiting.hint if isinstance(self.waiting, Prediction | WritingTask) else ""
        tell(self.shell, hint or "There is no hint here.")

    def skip(self) -> None:
        if isinstance(self.waiting, Prediction):
            self._reveal(self.waiting, "Skipped")
            return
        if isinstance(self.waiting, WritingTask):
            tell(self.shell, "One way to write it:")
            self._run(self.waiting.model)
            tell(self.shell, self.waiting.working)
        self.advance()

    def repeat(self) -> None:
        """Put the lesson's case back, and the question again."""
        self._share_case()
        if self.waiting:
            self._show(self.waiting)

    def _succeed(self, praise: str, working: str) -> None:
        self.right_first_time += not self._missed
        tell(self.shell, praise, fg="green", bold=True)
        tell(self.shell, working)
        self.advance()

    def _reveal(self, question: Prediction, opening: str) -> None:
        figure = self.script.figure(question)
        tell(self.shell, f"{opening}: it is {decimal(figure.value)}.", bold=True)
        if question.working:
            tell(self.shell, question.working)
        else:
            self._run((replace(question.figure, text=figure.explanation),))
        self.advance()

    def _show(self, step: LessonStep) -> None:
        if isinstance(step, Pause):
            return
        self.shell.say("")
        match step:
            case Prose(text, verbatim=True):
                self.shell.say(document_text([Listing(text)], self.shell.screen))
            case Prose(text):
                tell(self.shell, text)
            case ShellLines(lines):
                self._run(lines)
            case Prediction() | WritingTask():
                tell(self.shell, f"{self.asked}/{self.total}. {step.text}", bold=True)

    def _run(self, lines: tuple[LessonLine, ...]) -> None:
        for line in lines:
            if line.text.lower() != NEW:
                typed = line.text.replace("\n", "\n    ")
                self.shell.say(highlighted(f"  > {typed}", lesson_screen(self.shell)))
            if shown := self.script.run(line):
                self.shell.say(shown)
        self._share_case()

    def _on_own_case(self) -> bool:
        """Whether the learner's case is still the lesson's."""
        theirs, own = self.shell.consultation, self.script.shell.consultation
        same_view = (theirs.mode, theirs.focus) == (own.mode, own.focus)
        return theirs.kb is own.kb and theirs.answers == own.answers and same_view

    def _share_case(self) -> None:
        """Give the learner the lesson's case to experiment on."""
        if self._on_own_case():
            return
        theirs, own = self.shell.consultation, self.script.shell.consultation
        # Leaving needs no warning about unsaved statements if the lesson typed them all.
        before = theirs.kb.added
        if before in self.shell.safe or own.kb.added[: len(before)] != before:
            self.shell.safe.add(own.kb.added)
        self.shell.consultation = theirs.switch_to(own, "the lesson's last change")
