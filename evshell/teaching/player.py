"""One pass through a lesson: showing its steps, and answering the learner."""

from dataclasses import replace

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
from evshell.api.teaching.tasks import Attempt, first_difference
from evshell.errors import Error
from evshell.render.document import Listing, Tone
from evshell.render.wording import decimal
from evshell.shell.loop import Shell
from evshell.teaching.script import Script, as_typed, check_lesson


class Player:
    def __init__(self, lesson: Lesson, shell: Shell) -> None:
        self.lesson, self.shell = lesson, shell
        self.script = Script(lesson)
        self.waiting: Pause | Prediction | WritingTask | None = None  # None once it is over
        self.total = sum(isinstance(step, Prediction | WritingTask) for step in lesson.steps)
        self.asked = self.right_first_time = 0
        self._steps = iter(lesson.steps)
        self._missed = False  # whether the step in hand has had a wrong try
        self._draft = Attempt(shell.consultation)
        self._share_case()

    def advance(self) -> None:
        """Show steps until one needs the learner."""
        if not self._on_own_case():
            self._tell("(Back to the lesson's own case; `undo` returns to yours.)", "faint")
            self._share_case()
        for step in self._steps:
            if isinstance(step, Pause) and not self.shell.console.interactive:
                continue
            if isinstance(step, Prediction | WritingTask):
                self.asked, self._missed = self.asked + 1, False
                self._draft = Attempt(self.shell.consultation)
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
            self._tell(f"{side} {next(own, question.hint)} Try again.", "warning")

    def write(self, task: WritingTask, statement: str) -> None:
        """Add a statement, in place of a mistaken one where that is what the learner means."""
        model = self.script.after(task.model)
        self.shell.consultation, dropped = self._draft.add(
            statement, self.shell.consultation, task, model
        )
        self._tell(f"That replaces `{dropped}`." if dropped else "Added.", "faint")
        self.mark(task)

    def give_up(self) -> None:
        """For "I don't know": first the hint, and then the answer."""
        if self._missed or not getattr(self.waiting, "hint", ""):
            self.skip()
        else:
            self._missed = True
            self.hint()
            self._tell("Have a try, or type `skip` to see the answer.", "faint")

    def mark(self, task: WritingTask) -> None:
        """Judge the learner's knowledge base as it now stands."""
        attempt, model = self.shell.consultation, self.script.after(task.model)
        if problem := first_difference(task, attempt, model):
            self._missed |= len(task.model) == 1
            self._tell(f"Not yet: {problem}. Try again, or type `hint`.", "warning")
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
        self._tell(hint or "There is no hint here.")

    def skip(self) -> None:
        if isinstance(self.waiting, Prediction):
            self._reveal(self.waiting, "Skipped")
            return
        if isinstance(self.waiting, WritingTask):
            self._tell("One way to write it:")
            self._run(self.waiting.model)
            self._tell(self.waiting.working)
        self.advance()

    def repeat(self) -> None:
        """Put the lesson's case back, and the question again."""
        self._share_case()
        if self.waiting:
            self._show(self.waiting)

    def _succeed(self, praise: str, working: str) -> None:
        self.right_first_time += not self._missed
        self._tell(praise, "success")
        self._tell(working)
        self.advance()

    def _reveal(self, question: Prediction, opening: str) -> None:
        figure = self.script.figure(question)
        self._tell(f"{opening}: it is {decimal(figure.value)}.", "strong")
        if question.working:
            self._tell(question.working)
        else:
            self._run((replace(question.figure, text=figure.explanation),))
        self.advance()

    def _show(self, step: LessonStep) -> None:
        if isinstance(step, Pause):
            return
        self.shell.say("")
        match step:
            case Prose(text, verbatim=True):
                self.shell.show(Listing(text))
            case Prose(text):
                self._tell(text)
            case ShellLines(lines):
                self._run(lines)
            case Prediction() | WritingTask():
                self._tell(f"{self.asked}/{self.total}. {step.text}", "strong")

    def _run(self, lines: tuple[LessonLine, ...]) -> None:
        for line in lines:
            if typed := as_typed(line):
                self.shell.show(*typed)
            if shown := self.script.run(line):
                self.shell.show(*shown)
        self._share_case()

    def _tell(self, text: str, tone: Tone = "plain") -> None:
        if text:
            self.shell.tell(text, tone)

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
