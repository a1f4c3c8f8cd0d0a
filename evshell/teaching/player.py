"""One pass through a lesson: showing its steps, and answering the learner."""

from dataclasses import replace

import click

from evshell.api.teaching.figures import AskedFigure, figure_of
from evshell.api.teaching.guesses import agrees
from evshell.api.teaching.lesson import (
    Lesson,
    LessonLine,
    LessonStep,
    Pause,
    Prediction,
    Prose,
    ShellLines,
    Task,
    placed,
)
from evshell.api.teaching.tasks import first_difference
from evshell.errors import Error
from evshell.render.document import Listing
from evshell.render.explanations.english import FigureWriter
from evshell.render.lexer import highlighted
from evshell.render.terminal import Screen
from evshell.render.text import document_text
from evshell.shell.loop import Shell
from evshell.shell.session import State
from evshell.teaching.script import NEW, Script, check_lesson

WIDTH = 80


def page_of(shell: Shell) -> Screen:
    return replace(shell.screen, width=min(shell.screen.width, WIDTH))


class Player:
    def __init__(self, lesson: Lesson, shell: Shell) -> None:
        self.lesson, self.shell = lesson, shell
        self.script = Script(lesson, page_of(shell))
        self.waiting: Pause | Prediction | Task | None = None  # None once it is over
        self.total = sum(isinstance(step, Prediction | Task) for step in lesson.steps)
        self.asked = self.right_first_time = 0
        self._steps = iter(lesson.steps)
        self._missed = False  # whether the step in hand has had a wrong try
        self._share_state()

    def advance(self) -> None:
        """Show steps until one needs the learner."""
        if self.shell.session.state is not self.script.session.state:
            self._say("(Back to the lesson's own case; `undo` returns to yours.)", dim=True)
            self._share_state()
        for step in self._steps:
            if isinstance(step, Pause) and not self.shell.console.interactive:
                continue
            if isinstance(step, Prediction | Task):
                self.asked, self._missed = self.asked + 1, False
            self._show(step)
            if isinstance(step, Pause | Prediction | Task):
                self.waiting = step
                return
        self.waiting = None

    def guess(self, question: Prediction, guess: float) -> None:
        figure = self._figure(question)
        if agrees(guess, figure.value):
            self._succeed(f"Right: {_written(figure)}.", question.working)
        elif self._missed:
            self._reveal(question, "No")
        else:
            self._missed = True
            own = (hint for slip, hint in question.wrong_guesses if agrees(guess, slip))
            side = "Too high." if guess > figure.value else "Too low."
            self._say(f"{side} {next(own, question.hint)} Try again.", fg="yellow")

    def mark(self, task: Task) -> None:
        """Judge the learner's knowledge base as it now stands."""
        attempt, model = self.shell.session.state, self.script.after(task.model)
        if problem := first_difference(task, attempt, model):
            self._missed |= len(task.model) == 1
            self._say(f"Not yet: {problem}. `undo` takes a statement back.", fg="yellow")
            return
        self.script.session.state = attempt if self._can_build_on(attempt, model, task) else model
        self._succeed("That does it.", task.working)

    def _can_build_on(self, attempt: State, model: State, task: Task) -> bool:
        """Not if the learner has answers of their own, or took a name that the lesson needs."""
        try:
            check_lesson(self.lesson, self.lesson.steps.index(task) + 1, attempt)
        except Error:
            return False
        return attempt.given.keys() == model.given.keys() and all(
            attempt.given[name] is given for name, given in model.given.items()
        )

    def hint(self) -> None:
        hint = self.waiting.hint if isinstance(self.waiting, Prediction | Task) else ""
        self._say(hint or "There is no hint here.")

    def skip(self) -> None:
        if isinstance(self.waiting, Prediction):
            self._reveal(self.waiting, "Skipped")
            return
        if isinstance(self.waiting, Task):
            self._say("One way to write it:")
            self._run(self.waiting.model)
            self._say(self.waiting.working)
        self.advance()

    def repeat(self) -> None:
        """Put the lesson's case back, and the question again."""
        self._share_state()
        if self.waiting:
            self._show(self.waiting)

    def _figure(self, question: Prediction) -> AskedFigure:
        with placed(question.figure, self.lesson.source):
            return figure_of(self.script.session.inference, question.figure.text)

    def _succeed(self, praise: str, working: str) -> None:
        self.right_first_time += not self._missed
        self._say(praise, fg="green", bold=True)
        self._say(working)
        self.advance()

    def _reveal(self, question: Prediction, opening: str) -> None:
        figure = self._figure(question)
        self._say(f"{opening}: it is {_written(figure)}.", bold=True)
        if question.working:
            self._say(question.working)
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
                self._say(text)
            case ShellLines(lines):
                self._run(lines)
            case Prediction() | Task():
                self._say(f"{self.asked}/{self.total}. {step.text}", bold=True)

    def _run(self, lines: tuple[LessonLine, ...]) -> None:
        for line in lines:
            if line.text.lower() != NEW:
                typed = line.text.replace("\n", "\n    ")
                self.shell.say(highlighted(f"  > {typed}", page_of(self.shell)))
            if shown := self.script.run(line):
                self.shell.say(shown)
        self._share_state()

    def _share_state(self) -> None:
        """Give the learner the lesson's case to experiment on."""
        session, state = self.shell.session, self.script.session.state
        if session.state is state:
            return
        # Leaving needs no warning about unsaved statements if the lesson typed them all.
        before = session.state.typed
        if before in self.shell.safe or state.typed[: len(before)] != before:
            self.shell.safe.add(state.typed)
        session.change("the lesson's last change", state)

    def _say(self, text: str, fg: str | None = None, bold: bool = False, dim: bool = False) -> None:
        if text:
            wrapped = page_of(self.shell).wrap(text)
            self.shell.say(click.style(wrapped, fg=fg, bold=bold or None, dim=dim or None))


def _written(figure: AskedFigure) -> str:
    return FigureWriter()(figure.value)
