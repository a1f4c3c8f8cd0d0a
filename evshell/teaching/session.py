"""A lesson played a line at a time, with no terminal: lines go in, and blocks come out."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from evshell.api.consultation import Consultation
from evshell.api.teaching.lesson import Lesson, Prediction, WritingTask
from evshell.api.teaching.progress import Progress
from evshell.api.teaching.reading import find_lesson
from evshell.errors import Error
from evshell.render.document import Block
from evshell.shell.console import Prompt, Suggestion
from evshell.shell.loop import Shell
from evshell.teaching.consoles import Transcript
from evshell.teaching.tutor import Tutor

Waiting = Literal["figure", "statement", "enter", "reply", "command"]


@dataclass(frozen=True, slots=True)
class Turn:
    """A typed line and what it showed. The lesson's opening has no line."""

    prompt: str = ""
    line: str | None = None
    blocks: list[Block] = field(default_factory=list)


class _OutOfLines(BaseException):
    """Leaves the shell's loop where a terminal would wait. No handler of errors may catch it."""


class _Page(Transcript):
    interactive = True

    def __init__(self) -> None:
        super().__init__()
        self.turns = [Turn()]
        self.prompt: Prompt | None = None
        self.next_line: str | None = None

    def read(self, prompt: Prompt) -> str:
        line, self.next_line, self.prompt = self.next_line, None, prompt
        if line is None:
            self.turns[-1].blocks.extend(self.take())
            raise _OutOfLines
        self.echo(prompt, line)
        return line

    def echo(self, prompt: Prompt, line: str) -> None:
        self.turns[-1].blocks.extend(self.take())
        self.turns.append(Turn(prompt.text, line))


class LessonSession:
    """The tutorial that the terminal runs, for a caller that cannot wait for a line."""

    def __init__(self, lesson: Lesson | str, progress: Progress | None = None) -> None:
        self._open(find_lesson(lesson) if isinstance(lesson, str) else lesson, progress)

    @classmethod
    def resume(cls, state: object) -> "LessonSession":
        """From `state()`. If the lesson's text has changed since, it says so and starts afresh."""
        progress = Progress.from_dict(state)
        return cls(progress.lesson, progress)

    def _open(self, lesson: Lesson, progress: Progress | None) -> None:
        self._page = _Page()
        self._tutor = Tutor(self._page)
        self._tutor.can_quit = False
        for name in ("save", "quit"):
            command = self._tutor.shell.commands[name]
            self._tutor.shell.commands[name] = replace(command, run=_refuse)
        self._tutor.start(lesson, progress)
        self._run()

    def _run(self) -> None:
        with suppress(_OutOfLines):
            self._tutor.shell.run(self._tutor.handle)

    def send(self, line: str) -> list[Block]:
        """What a line shows. A mistake in it is shown too, not raised."""
        if self.waiting == "reply":  # the command that asked was left, so play up to it again
            progress = self.progress
            self._open(self.lesson, replace(progress, lines=(*progress.lines, line)))
        else:
            self._page.next_line = line
            self._run()
        return self.turns[-1].blocks

    @property
    def turns(self) -> list[Turn]:
        return self._page.turns

    @property
    def prompt(self) -> str:
        return self._page.prompt.text if self._page.prompt else ""

    @property
    def waiting(self) -> Waiting:
        """A `reply` is to a command such as `consult`; a `command` comes after the lesson."""
        player = self._tutor.player
        if self.prompt != self._tutor.shell.prompt:
            return "reply"
        if player is None:
            return "command"
        if isinstance(player.waiting, Prediction):
            return "figure"
        return "statement" if isinstance(player.waiting, WritingTask) else "enter"

    def complete(self, text: str) -> list[Suggestion]:
        return self._page.prompt.complete(text) if self._page.prompt else []

    @property
    def lesson(self) -> Lesson:
        """Enter at the end, and the command `lesson`, move on to another."""
        assert self._tutor.latest
        return self._tutor.latest.lesson

    @property
    def consultation(self) -> Consultation:
        return self._tutor.shell.consultation

    @property
    def progress(self) -> Progress:
        progress = self._tutor.progress
        assert progress
        return progress

    def state(self) -> dict[str, Any]:
        """Small, versioned and fit for JSON."""
        return self.progress.to_dict()


def _refuse(_: Shell, __: str) -> None:
    raise Error("that command is for a terminal; your progress is kept as you go")
