"""Marking a class's answers against its key, and naming the slips that the figures show."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal

from evshell.api.teaching.guesses import agrees, means_unsure, read_figure
from evshell.api.teaching.handouts import write_table
from evshell.api.teaching.key import Key, key_path, read_key
from evshell.api.teaching.questions import ExerciseQuestion
from evshell.api.teaching.roster import Student
from evshell.api.teaching.submissions import Register, Submission, latest, read_submissions
from evshell.errors import Error
from evshell.io.files import AnyPath
from evshell.render.document import Block, Heading, Item, Items, Paragraph, Table
from evshell.render.formats import Renderable
from evshell.render.wording import counted, decimal

Outcome = Literal["right", "wrong", "blank", "unreadable"]
_DATE = re.compile(r"\d{4}-\d\d-\d\d.*|\d\d?([-/.])\d\d?\1\d{2,4}|\d\d?[- ][a-z]{3}", re.IGNORECASE)
_THIRD_PLACE = 0.0015  # what rounding on the way may cost a figure of three places


@dataclass(frozen=True, slots=True)
class MarkedAnswer:
    typed: str
    expected: float
    outcome: Outcome
    slips: tuple[str, ...] = ()  # those that lead to this very figure

    @property
    def remark(self) -> str:
        if self.outcome == "unreadable":
            why = "a date, perhaps once a fraction" if _DATE.fullmatch(self.typed) else "no figure"
            return f'"{self.typed[:40]}" is {why}'
        if self.outcome == "wrong":
            likely = f" (likely slip: {', or '.join(self.slips)})" if self.slips else ""
            return f"{self.typed} for {decimal(self.expected)}{likely}"
        return self.outcome


@dataclass(frozen=True, slots=True)
class StudentMark:
    student: str
    name: str
    answers: tuple[MarkedAnswer, ...]  # none if there was nothing to mark
    note: str = ""

    @property
    def score(self) -> int | None:
        return sum(each.outcome == "right" for each in self.answers) if self.answers else None

    @property
    def remarks(self) -> str:
        numbered = enumerate(self.answers, 1)
        missed = [f"q{n}: {each.remark}" for n, each in numbered if each.outcome != "right"]
        return "; ".join(filter(None, [self.note, *missed]))


@dataclass(frozen=True, slots=True)
class Marks(Renderable):
    students: tuple[StudentMark, ...]  # in the order of the roster
    out_of: int
    unmarked: tuple[tuple[str, str], ...]  # rows that are nobody's for sure: as typed, and why
    notes: tuple[str, ...]
    inputs: tuple[AnyPath, ...] = field(repr=False)

    def document(self) -> Iterator[Block]:
        scores = [each.score for each in self.students if each.score is not None]
        mean = f" The mean is {decimal(sum(scores) / len(scores), 1)}." if scores else ""
        yield Paragraph(
            f"Marked {len(scores):,} of {counted(len(self.students), 'student')}, "
            f"out of {self.out_of}.{mean}"
        )
        rows = [
            (f"{s.student} {s.name}".strip(), "" if s.score is None else str(s.score), s.remarks)
            for s in self.students
        ]
        yield Table(("student", "score", "remarks"), rows, "lrl")
        made = ({slip for a in s.answers for slip in a.slips} for s in self.students)
        slips = Counter(slip for own in made for slip in own)
        if slips:
            ranked = sorted(slips.items(), key=lambda item: (-item[1], item[0]))
            yield Table(("likely slip", "students"), [(x, str(n)) for x, n in ranked], "lr")
        if self.unmarked:
            yield Heading("Not marked")
            yield Items([Item(why) for _, why in self.unmarked])

    def write(self, path: AnyPath, *, replace: bool = False) -> None:
        """As a table, with a row for each student, and then one for each row not marked."""
        rows = [*self.students, *(StudentMark(who, "", (), why) for who, why in self.unmarked)]
        columns: dict[str, Sequence[object]] = {"student": [row.student for row in rows]}
        if any(row.name for row in rows):
            columns["name"] = [row.name for row in rows]
        columns |= {"score": [row.score for row in rows], "out_of": [self.out_of] * len(rows)}
        for n in range(self.out_of):
            columns[f"q{n + 1}"] = [
                int(row.answers[n].outcome == "right") if row.answers else None for row in rows
            ]
        columns["remarks"] = [row.remarks or None for row in rows]
        write_table(path, columns, self.inputs, replace=replace)


def mark(folder: AnyPath, answers: AnyPath, *, encoding: str | None = None) -> Marks:
    """Score a table of answers against the key that `class_sheets` left in a folder."""
    key = read_key(folder)
    register, out_of = Register(key.questions), len(next(iter(key.questions.values())))
    notes: list[str] = []
    handed_in: dict[Student, list[Submission]] = defaultdict(list)
    unmarked = []
    for row in read_submissions(answers, register, out_of, encoding, notes):
        if student := register.find(row.who):
            handed_in[student].append(row)
            continue
        alike = " or ".join(each.label for each in register.alike(row.who))
        why = f"could be {alike}" if alike else "is not on the roster"
        unmarked.append((row.who, f'{row.place}: "{row.who}" {why}'))
    marks = (_mark_student(student, key, handed_in, register) for student in key.questions)
    return Marks(tuple(marks), out_of, tuple(unmarked), tuple(notes), (answers, key_path(folder)))


def _mark_student(
    student: Student, key: Key, handed_in: dict[Student, list[Submission]], register: Register
) -> StudentMark:
    rows = handed_in.get(student, [])
    if not rows:
        return StudentMark(student.id, student.name, (), "no answers")
    chosen, note = latest(rows), ""
    # A namesake may have left off the `(2)`, or a spreadsheet the zeros of 007.
    silent = " or ".join(each.id for each in register.alike(student.id) if each not in handed_in)
    if rows[1:] and silent:
        why = f"not marked: of {len(rows)} rows, one may be from {silent}"
        return StudentMark(student.id, student.name, (), why)
    if rows[1:]:
        note = f"the latest of {len(rows)} submissions ({chosen.place.rpartition(', ')[2]})"
    elif silent:
        note = f"check that this is not from {silent}"
    marked = map(mark_answer, chosen.answers, key.questions[student])
    return StudentMark(student.id, student.name, tuple(marked), note)


def mark_answer(typed: str, question: ExerciseQuestion) -> MarkedAnswer:
    if not typed.strip(" -") or means_unsure(typed):
        return MarkedAnswer(typed, question.value, "blank")
    figure = _figure_in(typed)
    if figure is None:
        return MarkedAnswer(typed, question.value, "unreadable")
    slips = [slip for slip, value in question.slips.items() if _matches(figure, value)]
    # Two places are enough, unless a third shows that the figure is a slip's.
    exact_slip = slips and round(figure, 2) != figure and not _matches(figure, question.value)
    if agrees(figure, question.value) and not exact_slip:
        return MarkedAnswer(typed, question.value, "right")
    if not slips and not question.odds and abs(figure) > 1 and agrees(figure / 100, question.value):
        return MarkedAnswer(typed, question.value, "right")  # a percentage without its sign
    # Too many roads lead to 0 and to 1 for either to show which was taken.
    return MarkedAnswer(typed, question.value, "wrong", () if figure in (0, 1) else tuple(slips))


def _figure_in(typed: str) -> float | None:
    """A label may stand before it, as in `Bel = 0.4`."""
    if _DATE.fullmatch(typed):
        return None
    try:
        return read_figure(re.split(r"[=≈~]", typed.lstrip("'"))[-1])
    except Error:
        return None


def _matches(figure: float, value: float) -> bool:
    """To as many places as were given, two at least."""
    if round(figure, 2) == figure:
        return agrees(figure, value)
    return abs(figure - value) <= _THIRD_PLACE * max(1, abs(value))
