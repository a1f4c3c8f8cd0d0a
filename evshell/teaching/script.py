"""A lesson's own shell lines. They can build a case and show it, and nothing else."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from evshell.api.bundled import bundled
from evshell.api.teaching.figures import figure_of
from evshell.api.teaching.lesson import Lesson, LessonLine, Prediction, ShellLines, Task, placed
from evshell.errors import Error, TotalConflict
from evshell.language.answers import parse_line
from evshell.render.questions import clash_text
from evshell.render.terminal import Screen
from evshell.shell.console import Console
from evshell.shell.loop import Shell, uncommented
from evshell.shell.session import Session, State
from evshell.words import did_you_mean, shown

# Lists of what is allowed, so that a command added to the shell is not open to lessons unawares.
CHANGING = ("add", "observe", "retract", "reset", "mode", "load")
SHOWING = (
    "query", "masses", "whatif", "answers", "rules", "check", "next", "plan",
    "why", "whynot", "steps", "conflict", "compare", "sensitivity", "combine",
)  # fmt: skip
NEW = "new"  # empties the knowledge base


class _Transcript(Console):
    def __init__(self, screen: Screen) -> None:
        super().__init__()
        self._screen = screen
        self.said: list[str] = []

    @property
    def screen(self) -> Screen:
        return self._screen

    def say(self, text: str) -> None:
        self.said.append(text)


class Script:
    """Runs lines in a shell of its own, which the learner's experiments cannot disturb."""

    def __init__(self, lesson: Lesson, screen: Screen) -> None:
        self.lesson = lesson
        self._console = _Transcript(screen)
        self._shell = Shell(Session(), self._console)
        self.session = self._shell.session
        self._empty = self.session.state

    def run(self, line: LessonLine) -> str:
        """What the line shows. A change shows nothing, since that would give the figures away."""
        with placed(line, self.lesson.source):
            return self.execute(line.text)

    def execute(self, text: str) -> str:
        if text.lower() == NEW:
            self.session.state = self._empty
            return ""
        command, argument = self._shell.parse(text)
        if command.name not in (*CHANGING, *SHOWING):
            raise Error(f"a lesson cannot run `{command.name}`\nask the learner to type it")
        self._console.said.clear()
        if command.name == "load":
            self.session.load(str(self._knowledge_base(uncommented(argument).strip("\"'"))))
        elif command.name == "add":
            self.session.add(argument)
        else:
            try:
                self._shell.execute(text)
            except TotalConflict as clash:  # which a lesson may well want to show
                self._shell.say(clash_text(clash, self._console.screen))
        return "\n".join(self._console.said) if command.name in SHOWING else ""

    def after(self, lines: Iterable[LessonLine]) -> State:
        """The state that some lines would lead to."""
        before = self.session.state
        try:
            for line in lines:
                self.run(line)
            return self.session.state
        finally:
            self.session.state = before

    def _knowledge_base(self, name: str) -> Path:
        if name.lower().endswith(".ev"):
            return Path(self.lesson.path).parent / name
        if name.lower() in bundled():
            return bundled()[name.lower()]
        hint = did_you_mean(name, bundled()) or "name an .ev file, relative to the lesson"
        raise Error(f"there is no bundled knowledge base {shown(name)}\n{hint}")


def check_lesson(lesson: Lesson, start: int = 0, state: State | None = None) -> None:
    """Go through a lesson unseen, so that its mistakes come out before the class begins."""
    script = Script(lesson, Screen())
    script.session.state = state or script.session.state
    for step in lesson.steps[start:]:
        if isinstance(step, ShellLines):
            for line in step.lines:
                script.run(line)
        elif isinstance(step, Prediction):
            with placed(step.figure, lesson.source):
                figure_of(script.session.inference, step.figure.text)
        elif isinstance(step, Task):
            model = script.session.state = script.after(step.model)
            for trial in step.trials:
                with placed(trial, lesson.source):
                    replace(model, given={}).answered(parse_line(model.kb, trial.text))
