"""A lesson's own shell lines. They can build a case and show it, and nothing else."""

from collections.abc import Iterable

from evshell.api.consultation import Consultation
from evshell.api.knowledge_base import load, loads
from evshell.api.phrases import uncommented
from evshell.api.teaching.figures import AskedFigure, figure_of
from evshell.api.teaching.lesson import (
    Lesson,
    LessonLine,
    Prediction,
    ShellLines,
    WritingTask,
    placed,
)
from evshell.api.teaching.reading import knowledge_base_of
from evshell.errors import Error, TotalConflict
from evshell.render.document import Block, Listing
from evshell.render.questions import clash_block
from evshell.shell.start import new_shell
from evshell.teaching.consoles import Transcript

# Lists of what is allowed, so that a command added to the shell is not open to lessons unawares.
CHANGING = ("add", "observe", "retract", "reset", "mode", "load")
SHOWING = (
    "query", "masses", "whatif", "answers", "rules", "check", "next", "plan",
    "why", "whynot", "steps", "subsets", "conflict", "compare", "sensitivity", "combine",
)  # fmt: skip
NEW = "new"  # empties the knowledge base


class Script:
    """Runs lines in a shell of its own, which the learner's experiments cannot disturb."""

    def __init__(self, lesson: Lesson) -> None:
        self.lesson = lesson
        self._console = Transcript()
        self.shell = new_shell(self._console)

    def run(self, line: LessonLine) -> list[Block]:
        """What the line shows. A change shows nothing, since that would give the figures away."""
        with placed(line):
            return self._execute(line.text)

    def _execute(self, text: str) -> list[Block]:
        shell = self.shell
        if text.lower() == NEW:
            shell.consultation = loads("").consult()
            return []
        command, argument = shell.parse(text)
        if command.name not in (*CHANGING, *SHOWING):
            raise Error(f"a lesson cannot run `{command.name}`\nask the learner to type it")
        self._console.take()
        if command.name == "load":
            path = knowledge_base_of(self.lesson, uncommented(argument).strip("\"'"))
            shell.consultation = shell.consultation.open(load(path))
        elif command.name == "add":
            shell.consultation = shell.consultation.add(argument)
        else:
            try:
                shell.execute(text)
            except TotalConflict as clash:  # which a lesson may well want to show
                shell.show(clash_block(clash))
        return self._console.take() if command.name in SHOWING else []

    def after(self, lines: Iterable[LessonLine]) -> Consultation:
        """The case that some lines would lead to."""
        before = self.shell.consultation
        for line in lines:
            self.run(line)
        reached, self.shell.consultation = self.shell.consultation, before
        return reached

    def figure(self, prediction: Prediction) -> AskedFigure:
        with placed(prediction.figure):
            return figure_of(self.shell.consultation.result, prediction.figure.text)


def as_typed(line: LessonLine) -> list[Block]:
    """The line as the learner sees it."""
    typed = "> " + line.text.replace("\n", "\n  ")
    return [] if line.text.lower() == NEW else [Listing(typed, 2, rules=True)]


def check_lesson(lesson: Lesson, start: int = 0, case: Consultation | None = None) -> None:
    """Go through a lesson unseen, so that its mistakes come out before the class begins."""
    script = Script(lesson)
    script.shell.consultation = case or script.shell.consultation
    for step in lesson.steps[start:]:
        match step:
            case ShellLines(lines):
                script.shell.consultation = script.after(lines)
            case Prediction():
                script.figure(step)
            case WritingTask():
                model = script.shell.consultation = script.after(step.model)
                for trial in step.trials:
                    with placed(trial):
                        model.reset().answer(trial.text)
