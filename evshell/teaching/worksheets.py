"""A lesson on paper: its text and questions with room to work, and then their answers."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from evshell.api.teaching.exercises import NAME_AND_DATE, place_to_answer
from evshell.api.teaching.lesson import (
    Lesson,
    LessonLine,
    Prediction,
    Prose,
    ShellLines,
    WritingTask,
)
from evshell.render.document import (
    TO_FILL,
    Block,
    Document,
    Heading,
    Listing,
    PageBreak,
    Paragraph,
    Room,
    Table,
)
from evshell.render.wording import decimal
from evshell.teaching.script import NEW, Script, as_typed, check_lesson

_WITHOUT_FIGURES = ("rules", "answers")  # the commands that show only what was given
_FIGURE = re.compile(r"(?<![\w.])(\d*\.\d+|\d+(?= ?%))(?!\.?\d)( ?%)?")
_GAP = "____"


def worksheet(lesson: Lesson, solved: bool) -> Document:
    """What the engine works out, and any answer that the text repeats, waits for the solutions."""
    check_lesson(lesson)
    script, secrets, asked = Script(lesson), _Secrets(), 0
    has_questions = any(isinstance(step, Prediction | WritingTask) for step in lesson.steps)
    sheet: list[Block] = [Heading(lesson.title), *[NAME_AND_DATE] * has_questions]
    answers: list[Block] = [Heading(f"Solutions: {lesson.title}")]
    for step in lesson.steps:
        match step:
            case Prose(text, verbatim):
                text = secrets.hidden(text)
                sheet.append(_grid(text) or Listing(text) if verbatim else Paragraph(text))
            case ShellLines(lines):
                given, worked_out = _split(script, lines, has_questions)
                secrets.give(" ".join(line.text for line in lines))
                sheet += given
                answers += worked_out
            case Prediction() | WritingTask():
                asked += 1
                secrets.give(step.text)
                sheet.append(Paragraph(f"Question {asked}. {step.text}", "strong"))
                if isinstance(step, Prediction):
                    secrets.answers.append(abs(script.figure(step).value))
                    sheet += place_to_answer(3)
                else:
                    sheet.append(Room(2 + len(step.model)))
                answers += _answer(script, step, f"Question {asked}")
    return [*sheet, PageBreak(), *answers] if solved and asked else sheet


class _Secrets:
    """The answers so far, and the figures that the lesson has given as data."""

    def __init__(self) -> None:
        self.answers: list[float] = []
        self._given: set[float] = set()

    def give(self, text: str) -> None:
        self._given.update(_value(found)[0] for found in _FIGURE.finditer(text))

    def hidden(self, text: str) -> str:
        """With a gap wherever it repeats an answer."""
        text = _FIGURE.sub(self._hidden, text)
        self.give(text)
        return text

    def _hidden(self, found: re.Match[str]) -> str:
        value, places = _value(found)
        rounding = 0.5 * 10 ** -max(places, 2) + 1e-9
        repeats = any(abs(answer - value) <= rounding for answer in self.answers)
        return _GAP if repeats and value not in self._given else found[0]


def _value(found: re.Match[str]) -> tuple[float, int]:
    """A figure, and its number of decimal places."""
    shift = 2 if found[2] else 0
    return round(float(found[1]) / 10**shift, 12), len(found[1].partition(".")[2]) + shift


def _grid(text: str) -> Table | None:
    """A table that is drawn with bars and has `?` in its cells, as one to fill in."""
    lines = [line for line in text.split("\n") if line.strip("-+| ")]
    cells = [[cell.strip() for cell in line.split("|")] for line in lines]
    if len(set(map(len, cells))) != 1 or not any("?" in row for row in cells[1:]):
        return None
    rows = [[TO_FILL if cell == "?" else " ".join(cell.split()) for cell in row] for row in cells]
    return Table(rows[0], rows[1:], "l" * len(rows[0]), grid=True)


def _split(
    script: Script, lines: Iterable[LessonLine], has_questions: bool
) -> tuple[list[Block], list[Block]]:
    """What some shell lines give to the student, and what they work out."""
    given: list[Block] = []
    worked_out: list[Block] = []
    for line in lines:
        shown = script.run(line)
        if shown and has_questions and line.text.split()[0].lower() not in _WITHOUT_FIGURES:
            worked_out += (*as_typed(line), *shown)
        elif line.text.lower() == NEW:
            given.append(Paragraph("Start afresh, with only these statements:", "faint"))
        else:
            given += (*as_typed(line), *shown)
    return _joined(given), worked_out


def _joined(blocks: Iterable[Block]) -> list[Block]:
    """With neighbouring listings as one."""
    joined: list[Block] = []
    for block in blocks:
        if isinstance(block, Listing) and joined and isinstance(last := joined[-1], Listing):
            joined[-1] = replace(last, text=f"{last.text}\n{block.text}")
        else:
            joined.append(block)
    return joined


def _transcript(script: Script, lines: Iterable[LessonLine]) -> list[Block]:
    return [block for line in lines for block in (*as_typed(line), *script.run(line))]


def _answer(script: Script, step: Prediction | WritingTask, name: str) -> Iterator[Block]:
    if isinstance(step, WritingTask):
        yield Paragraph(f"{name}. One way to write it:")
        yield from _transcript(script, step.model)
        if step.working:
            yield Paragraph(step.working)
        return
    figure = script.figure(step)
    yield Paragraph(f"{name}. It is {decimal(figure.value)}. {step.working}")
    if not step.working:
        yield from _transcript(script, [replace(step.figure, text=figure.explanation)])
