"""What the editor shows of a text: its colours, its problems, and what may be typed next."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import Any

from evshell.api import completion
from evshell.api.editing import MAIN, Diagnostic
from evshell.api.knowledge_base import loads
from evshell.render.html import Html, joined, tag
from evshell.render.lexer import coloured
from evshell.render.wording import counted
from evshell.web.workbench import inputs
from evshell.web.workbench.case import Chosen, case_of, reading

_MOST_PROBLEMS, _MOST_COMPLETIONS = 50, 40
Line = list[tuple[str, str]]  # pieces of text, each with its classes


def read(text: str, includes: Mapping[str, str], answers: Chosen) -> dict[str, Any]:
    """All that takes no inference, so that it stays live however costly the case is."""
    found = reading(text, includes)
    problems = found.problems()
    shown = problems[:_MOST_PROBLEMS]
    reply = {
        "lines": _marked(_coloured_lines(text), shown),
        "valid": found.kb is not None,
        "tally": counted(len(problems), problems[0].severity) if problems else "No problems",
        "problems": joined(map(_problem, shown)),
    }
    if found.kb is None:
        return reply
    case = case_of(found.kb, answers)
    return reply | {"answers": inputs.answers(case, answers), "masses": inputs.masses(case)}


def _coloured_lines(text: str) -> list[Line]:
    lines: list[Line] = [[]]
    for colour, run in groupby(coloured(text), key=lambda piece: piece[1]):
        first, *others = "".join(piece for piece, _ in run).split("\n")
        lines[-1].append((first, colour or ""))
        lines += ([(piece, colour or "")] for piece in others)
    return lines


def _marked(lines: list[Line], problems: Sequence[Diagnostic]) -> list[Line]:
    """A problem is underlined on its first line."""
    by_line = defaultdict(list)
    for problem in problems:
        if problem.span.file == MAIN and problem.span.line <= len(lines):
            by_line[problem.span.line - 1].append(problem)
    for number, own in by_line.items():
        letters = [(letter, classes) for piece, classes in lines[number] for letter in piece]
        for problem in own:
            span = problem.span
            end = span.end_column - 1 if span.end_line == span.line else len(letters)
            start = max(0, min(span.column, end, len(letters)) - 1)
            marked = [(x, f"{classes} {problem.severity}") for x, classes in letters[start:end]]
            letters[start:end] = marked
        runs = groupby(letters, key=lambda letter: letter[1])
        lines[number] = [("".join(x for x, _ in run), classes) for classes, run in runs]
    return lines


def _problem(problem: Diagnostic) -> Html:
    span, is_here = problem.span, problem.span.file == MAIN
    place = f"line {span.line}" if is_here else f"{span.file}, line {span.line}"
    words = [tag("strong", f"{problem.severity.capitalize()}, {place}: "), problem.message]
    if problem.related:
        other = "" if problem.related.file == MAIN else f"{problem.related.file}, "
        words.append(f" (see {other}line {problem.related.line})")
    if problem.hint:
        words.append(tag("small", f"Hint: {problem.hint}"))
    if is_here:
        words = [tag("button", *words, data_line=span.line, data_column=span.column)]
    return tag("li", *words, class_=problem.severity)


def complete(text: str, includes: Mapping[str, str], before: str, asked: bool) -> dict[str, Any]:
    """`text` is the last that had no error, and `before` is the line up to the caret.

    Unless the user `asked`, nothing is offered before a word is begun, except a frame's values.
    """
    typed = completion.last_word(before)
    last_colour = [None, *(colour for _, colour in coloured(before))][-1]
    consultation = (reading(text, includes).kb or loads("")).consult()
    found = completion.candidates(consultation, "statement", before.removesuffix(typed))
    values_are_due = found != completion.candidates(consultation, "statement", "")
    in_comment = last_colour == "cyan"
    if in_comment or not (typed or asked or (values_are_due and before.endswith(" "))):
        return {"typed": typed, "choices": []}
    start = typed.lower().removeprefix('"')
    if typed.startswith('"'):  # most strings are sentences, not names
        found = {word: about for word, about in found.items() if word.startswith('"')}
    choices = [pair for pair in found.items() if pair[0].lower().lstrip('"').startswith(start)]
    is_whole = [word for word, _ in choices] == [typed]
    return {"typed": typed, "choices": [] if is_whole else choices[:_MOST_COMPLETIONS]}
