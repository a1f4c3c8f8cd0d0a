"""A folder for a class: a sheet for each student, a key kept apart, and a table to fill in."""

import dataclasses
import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass
from hashlib import sha256
from pathlib import Path
from typing import Literal

from evshell.api.teaching import dempster
from evshell.api.teaching.exercises import (
    TITLES,
    AnyProblem,
    Topic,
    check_options,
    draw,
    place_to_answer,
    questions_of,
    statement_of,
    worked,
)
from evshell.api.teaching.handouts import write_table
from evshell.api.teaching.key import Key, key_path, read_key
from evshell.api.teaching.problems import ConflictLevel, Problem, ProblemSize
from evshell.api.teaching.questions import ExerciseQuestion
from evshell.api.teaching.roster import Student, file_stem, identity, read_roster, told_apart
from evshell.errors import Error
from evshell.io.files import AnyPath, WouldReplace, cause_of, check_writable, write_text
from evshell.render.document import Blanks, Block, Heading, PageBreak, Paragraph
from evshell.render.formats import SUFFIXES, rendered
from evshell.render.wording import counted

SheetFormat = Literal["html", "latex", "markdown", "text"]
MOST_PROBLEMS = 10  # on one student's sheet
_DRAWS = 6


@dataclass(frozen=True, slots=True)
class ClassSheets:
    sheets: dict[str, Path]  # by the student's identifier
    all_sheets: Path  # one after another, to print
    key: Path
    solutions: Path
    answers: Path  # the table to fill in
    notes: tuple[str, ...]


def class_sheets(
    roster: AnyPath | Iterable[str | int],
    folder: AnyPath,
    *,
    topic: Topic = "ds",
    seed: int = 0,
    count: int = 1,
    id_columns: str | Sequence[str] = (),
    format: SheetFormat = "html",
    values: int = 3,
    sources: int = 2,
    sets: int = 2,
    conflict: ConflictLevel = "low",
    encoding: str | None = None,
    replace: bool = False,
) -> ClassSheets:
    """`roster` is a table's path, or the identifiers themselves.

    A student's problems follow from their identifier and the options, whoever else is listed.
    """
    shape = ProblemSize(values, sources, sets, conflict)
    check_options(topic, seed, count, shape)
    if count > MOST_PROBLEMS:
        raise Error(f"a student's sheet holds up to {MOST_PROBLEMS} problems, not {count}")
    suffix = next((suffix for suffix, form in SUFFIXES.items() if form == format), None)
    if suffix is None:
        raise Error(f"sheets are html, latex, markdown or text, not {format!r}")
    notes: list[str] = []
    inputs = [roster] if isinstance(roster, str | os.PathLike) else []
    settings = {"topic": topic, "seed": seed, "count": count, **asdict(shape)}
    students = told_apart(_students(roster, id_columns, encoding, notes), notes)
    students += _earlier_students(folder, settings, students, notes)
    problems = {
        student: [_problem_of(student, topic, f"{seed} {n}", shape) for n in range(count)]
        for student in students
    }
    asked = {student: list(map(questions_of, own)) for student, own in problems.items()}
    key = Key(settings, {s: tuple(q for each in own for q in each) for s, own in asked.items()})
    made = ClassSheets(
        {s.id: Path(folder, "sheets", file_stem(s.id) + suffix) for s in students},
        Path(folder, "all-sheets" + suffix),
        key_path(folder),
        Path(folder, "key", "solutions" + suffix),
        Path(folder, "answers.csv"),
        (),
    )
    sheets = [list(_sheet(s, problems[s], asked[s])) for s in students]
    documents = dict(zip(made.sheets.values(), sheets, strict=True))
    documents[made.all_sheets] = [block for sheet in sheets for block in (PageBreak(), *sheet)][1:]
    documents[made.solutions] = [
        block for s in students for block in (Heading(s.label), worked(key.questions[s]))
    ]
    texts = {path: rendered(format, TITLES[topic], blocks) for path, blocks in documents.items()}
    _write_all(texts, inputs, replace)
    write_text(made.key, key.text(), inputs, replace=True)  # it has been read, and nothing is lost
    _write_blank_table(made.answers, key, inputs, notes)
    return dataclasses.replace(made, notes=tuple(notes))


def _students(
    roster: AnyPath | Iterable[str | int],
    columns: str | Sequence[str],
    encoding: str | None,
    notes: list[str],
) -> list[Student]:
    if isinstance(roster, str | os.PathLike):
        named = [columns] if isinstance(columns, str) else columns
        return read_roster(roster, named, encoding, notes)
    students = [Student(" ".join(str(identifier).split())) for identifier in roster]
    if not all(student.id for student in students):
        raise Error("an identifier on the roster is blank")
    return students


def _earlier_students(
    folder: AnyPath, settings: dict[str, object], students: Sequence[Student], notes: list[str]
) -> list[Student]:
    """Those whom only the folder's key has. They may have handed in work, so they stay."""
    if not key_path(folder).exists():
        return []
    key = read_key(folder)
    if changed := [name for name in settings if settings[name] != key.settings.get(name)]:
        was = ", ".join(f"{name} {key.settings.get(name)}" for name in changed)
        raise Error(
            f"{folder} holds the key to other problems, set with {was}; "
            "give those options again to add students, or choose another folder"
        )
    present = {identity(student.id) for student in students}
    gone = [student for student in key.questions if identity(student.id) not in present]
    if gone:
        notes.append(f"Kept {counted(len(gone), 'student')} whom the roster no longer lists.")
    return gone


def _problem_of(student: Student, topic: Topic, salt: str, shape: ProblemSize) -> AnyProblem:
    """If a few draws find one, no answer is 0 or 1, which would be a mark for nothing."""
    digest = sha256(f"{salt} {identity(student.id)}".encode(errors="replace")).digest()
    first = int.from_bytes(digest[:6], "big")
    for seed in range(first, first + _DRAWS):
        problem = draw(topic, seed, shape)
        values = (round(question.value, 9) for question in questions_of(problem))
        if shape.conflict == "none" or not any(value in (0, 1) for value in values):
            break
    return problem


def _sheet(
    student: Student, problems: Sequence[AnyProblem], asked: Sequence[Sequence[ExerciseQuestion]]
) -> Iterator[Block]:
    """It names no seed, which would fetch the solution."""
    yield Heading(f"Sheet for {student.label}", 0)
    yield Blanks(["Name", "Date"])
    yield Paragraph("Work to four decimal places, and give each answer to three.", "faint")
    number = 0
    for problem, questions in zip(problems, asked, strict=True):
        yield Heading(problem.title)
        yield from statement_of(problem)
        if isinstance(problem, Problem):
            yield Paragraph("Combine them by Dempster's rule. The questions are on the result.")
            yield from dempster.empty_grid(problem)
        for question in questions:
            number += 1
            if isinstance(problem, Problem):  # whose working goes under the grid
                yield Blanks([f"{number}. {question.text}"])
            else:
                yield from (Paragraph(f"{number}. {question.text}", "strong"), *place_to_answer())


def _write_all(texts: dict[Path, str], inputs: Sequence[AnyPath], replace: bool) -> None:
    """Every file is checked before any is written."""
    for folder in dict.fromkeys(path.parent for path in texts):
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except (OSError, ValueError) as error:
            raise Error(f"cannot make the folder {folder}: {cause_of(error)}") from None
    texts = {path: text.rstrip() + "\n" for path, text in texts.items()}
    changed = [
        path
        for path, text in texts.items()
        if not path.is_file() or path.read_bytes() != text.encode(errors="backslashreplace")
    ]
    for path in changed:
        check_writable(path, inputs, replace=replace)
    for path in changed:
        write_text(path, texts[path], inputs, replace=replace)


def _write_blank_table(path: Path, key: Key, inputs: Sequence[AnyPath], notes: list[str]) -> None:
    """Never over one that has been filled in, whatever the options."""
    columns: dict[str, list[str | None]] = {"student": [student.id for student in key.questions]}
    if any(student.name for student in key.questions):
        columns["name"] = [student.name for student in key.questions]
    for number in range(1, len(next(iter(key.questions.values()))) + 1):
        columns[f"q{number}"] = [None] * len(key.questions)
    try:
        write_table(path, columns, inputs)
    except WouldReplace:
        notes.append(f"{path} has been edited, so it was left alone; add any new students to it.")
