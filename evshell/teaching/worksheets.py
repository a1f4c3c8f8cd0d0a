"""A lesson on paper: its text and questions, and then their answers."""

from collections.abc import Iterable, Iterator

import click

from evshell.render.document import Block, Document, Heading, Listing, Paragraph
from evshell.render.explanations.english import Figures
from evshell.render.terminal import Screen
from evshell.teaching.figures import figure_of
from evshell.teaching.lesson import Lesson, Line, Prose, Question, Run, Task
from evshell.teaching.script import NEW, Script, rehearse


def worksheet(lesson: Lesson, solved: bool) -> list[Document]:
    rehearse(lesson)
    script, asked = Script(lesson, Screen(unicode=False)), 0
    sheet: list[Block] = [Heading(lesson.title)]
    answers: list[Block] = [Heading(f"Solutions: {lesson.title}")]
    for step in lesson.steps:
        match step:
            case Prose(text, verbatim):
                sheet.append(Listing(text) if verbatim else Paragraph(text))
            case Run(lines):
                sheet += _transcript(script, lines)
            case Question() | Task():
                asked += 1
                sheet.append(Paragraph(f"Question {asked}. {step.text}", "warning"))
                answers += _answer(script, step, f"Question {asked}")
    return [tuple(sheet), tuple(answers)] if solved and asked else [tuple(sheet)]


def _transcript(script: Script, lines: Iterable[Line]) -> list[Block]:
    said = []
    for line in lines:
        if line.text.lower() != NEW:
            said.append("> " + line.text.replace("\n", "\n  "))
        if shown := script.run(line):
            said.append(click.unstyle(shown))
    return [Listing("\n".join(said))] if said else []


def _answer(script: Script, step: Question | Task, name: str) -> Iterator[Block]:
    if isinstance(step, Task):
        yield Paragraph(f"{name}. One way to write it:")
        yield from _transcript(script, step.model)
        if step.working:
            yield Paragraph(step.working)
        return
    figure = figure_of(script.session.inference, step.figure.text)
    yield Paragraph(f"{name}. It is {Figures()(figure.value)}. {step.working}")
    if not step.working:
        yield from _transcript(script, [Line(figure.explanation, step.figure.span)])
