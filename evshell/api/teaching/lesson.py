"""What a lesson is: a list of steps, each of which knows its place in the file."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from evshell.errors import Error, LimitError
from evshell.language.diagnostics import Diagnostic, InvalidKnowledgeBase, render
from evshell.language.variables import Span


class InvalidLesson(Error):
    pass


@dataclass(frozen=True, slots=True)
class LessonLine:
    text: str
    span: Span
    source: str = field(repr=False)  # the whole file
    key: str = ""  # such as `ask` or `>`; or else `prose`, `verbatim` or `blank`

    def mistake(self, message: str, hint: str | None = None) -> InvalidLesson:
        """An error that points at this line."""
        found = Diagnostic("error", "lesson", self.span, message, hint)
        return InvalidLesson(render(found, {self.span.file: self.source}))


@dataclass(frozen=True, slots=True)
class Prose:
    text: str
    verbatim: bool = False


@dataclass(frozen=True, slots=True)
class ShellLines:
    """Lines for the shell."""

    lines: tuple[LessonLine, ...]


class Pause:
    """Waits for Enter."""


@dataclass(frozen=True, slots=True)
class Prediction:
    """The learner predicts a figure. The lesson only names it: the engine says what it is."""

    text: str
    figure: LessonLine
    hint: str
    working: str
    wrong_guesses: tuple[tuple[float, str], ...]  # likely wrong guesses, each with its own hint


@dataclass(frozen=True, slots=True)
class WritingTask:
    """The learner writes statements, which must behave as the model ones do."""

    text: str
    model: tuple[LessonLine, ...]
    trials: tuple[LessonLine, ...]  # sets of answers to compare the two under
    hint: str
    working: str


LessonStep = Prose | ShellLines | Pause | Prediction | WritingTask


@dataclass(frozen=True, slots=True)
class Lesson:
    path: str
    title: str
    summary: str
    steps: tuple[LessonStep, ...]
    digest: str  # of its text, to tell whether kept progress still fits


@contextmanager
def placed(line: LessonLine) -> Iterator[None]:
    """Blames any error on a line of the lesson."""
    try:
        yield
    except InvalidLesson:
        raise
    except InvalidKnowledgeBase as error:
        first = error.diagnostics[0]
        if not first.span.file.startswith("<"):  # in a rule file, which has its own places
            raise
        raise line.mistake(first.message, first.hint) from None
    except LimitError as error:
        raise LimitError(f"{line.span}: error: {error}") from None
    except Error as error:
        raise line.mistake(*str(error).split("\n", 1)) from None
