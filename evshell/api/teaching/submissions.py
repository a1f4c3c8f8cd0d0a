"""A table of answers, as a form or a spreadsheet gives it: who handed in what."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

from evshell.api.teaching.roster import Student, identity, likeness
from evshell.errors import Error
from evshell.io.files import AnyPath
from evshell.io.layout import loose_name
from evshell.words import listed, shown

_QUESTION = re.compile(r"(?:q|question|a|ans|answer|response|no|soal)?[ .#]*(\d{1,3})(?!\d)")
_TIME = re.compile(r"time ?stamp|(completion|submission) time|submitted( at| on)?|date|time")
_CLOCKS = (" %H:%M:%S", " %H:%M", " %I:%M:%S %p", " %I:%M %p", "")
_DATES = ("%Y/%m/%d", "%d/%m/%Y", "%m/%d/%Y", "%d/%m/%y", "%m/%d/%y")


@dataclass(frozen=True, slots=True)
class Submission:
    who: str  # as it was typed
    place: str
    time: str
    answers: tuple[str, ...]


class Register:
    """Finds a student from what was typed."""

    def __init__(self, students: Collection[Student]) -> None:
        self._exact = {identity(student.id): student for student in students}
        self._alike: dict[str, list[Student]] = defaultdict(list)
        for student in students:
            for written in {likeness(x) for x in (student.id, student.name, student.label) if x}:
                self._alike[written].append(student)

    def alike(self, typed: str) -> list[Student]:
        return self._alike.get(likeness(typed), [])

    def is_exact(self, typed: str) -> bool:
        return identity(typed) in self._exact

    def find(self, typed: str) -> Student | None:
        alike = self.alike(typed)
        return self._exact.get(identity(typed)) or (alike[0] if len(alike) == 1 else None)


def read_submissions(
    path: AnyPath,
    register: Register,
    questions: int,
    encoding: str | None,
    notes: list[str],
) -> list[Submission]:
    """In the order of the table. A row with no answer at all is no submission."""
    from evshell.io.reading import read_table
    from evshell.io.table import as_text

    expected = ["student", "timestamp", *(f"q{n}" for n in range(1, questions + 1))]
    table = read_table(path, encoding, expected=expected)
    notes += table.notes
    columns = [[cell or "" for cell in as_text(each)] for each in table.frame.iter_columns()]
    asked = _question_columns(table.header, questions, table.name)
    if not table.frame.height:
        return []

    def known(place: int) -> tuple[int, bool, int]:
        """A column that only numbers the rows may hold identifiers by chance."""
        found = [register.find(cell) for cell in columns[place]]
        counts_rows = columns[place] == [str(n + 1) for n in range(len(found))]
        is_ours = loose_name(table.header[place]) == "student"
        matches = sum(map(bool, found))
        exact = sum(map(register.is_exact, columns[place]))
        return bool(matches) * (1 + 2 * is_ours + (not counts_rows)), bool(exact), matches

    others = [place for place in range(len(columns)) if place not in asked]
    who = max(others, key=known, default=None)
    if who is None or not known(who)[0]:
        raise Error(f"{table.name}: no column holds the identifiers of this class's students")
    timed = [columns[j] for j in others if _TIME.fullmatch(loose_name(table.header[j]))]
    found = (
        Submission(
            columns[who][row],
            table.place(row),
            timed[0][row] if timed else "",
            tuple(columns[place][row] for place in asked),
        )
        for row in range(table.frame.height)
    )
    return [submission for submission in found if any(submission.answers)]


def _question_columns(header: Sequence[str], count: int, file: str) -> list[int]:
    places: dict[int, list[int]] = defaultdict(list)
    for place, heading in enumerate(header):
        if found := _QUESTION.match(loose_name(heading)):
            places[int(found[1])].append(place)
    for number in range(1, count + 1):
        if not places[number]:
            raise Error(
                f"{file}: there is no column for question {number}; start its heading with "
                f"`q{number}`, `{number}.` or `Question {number}`\n"
                f"the headings are {listed(header)}"
            )
        if places[number][1:]:
            first, second = (shown(header[place]) for place in places[number][:2])
            raise Error(f"{file}: both {first} and {second} could be question {number}")
    return [places[number][0] for number in range(1, count + 1)]


def latest(submissions: Sequence[Submission]) -> Submission:
    """By their times, if every way of reading those agrees; or else the last in the table."""
    if len(submissions) == 1:
        return submissions[0]
    # Without a time zone, and with one mark between the parts of a date.
    texts = [re.sub(r"(?<=\d)T|(?<=:\d\d)\.\d+|\s*(GMT|UTC).*", " ", s.time) for s in submissions]
    texts = [re.sub(r"[-.]", "/", text).strip() for text in texts]
    found = set()
    for form in (date + clock for date in _DATES for clock in _CLOCKS):
        with suppress(ValueError):
            times = [(datetime.strptime(text, form), n) for n, text in enumerate(texts)]
            found.add(max(times)[1])
    return submissions[found.pop() if len(found) == 1 else -1]
