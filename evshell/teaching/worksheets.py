"""A lesson on paper: its text and questions, and then their answers."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from evshell.api.teaching.lesson import (
    Lesson,
    LessonLine,
    Prediction,
    Prose,
    ShellLines,
    WritingTask,
)
from evshell.render.document import Block, Document, Heading, Listing, PageBreak, Paragraph
from evshell.render.wording import decimal
from evshell.teaching.script import Script, as_typed, check_lesson


def worksheet(lesson: Lesson, solved: bool) -> Document:
    check_lesson(lesson)
    script, asked = Script(lesson), 0
    sheet: list[Block] = [Heading(lesson.title)]
    answers: list[Block] = [Heading(f"Solutions: {lesson.title}")]
    for step in lesson.steps:
        match step:
            case Prose(text, verbatim):
                sheet.append(Listing(text) if verbatim else Paragraph(text))
            case ShellLines(lines):
                sheet += _transcript(script, lines)
            case Prediction() | WritingTask():
                asked += 1
                sheet.append(Paragraph(f"Question {asked}. {step.text}", "warning"))
                answers += _answer(script, step, f"Question {asked}")
    return [*sheet, PageBreak(), *answers] if solved and asked else sheet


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
