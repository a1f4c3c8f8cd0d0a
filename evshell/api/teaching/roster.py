"""Who is in a class: reading a roster, and telling students apart however they are written."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import sha256

from evshell.errors import Error, LimitError, option
from evshell.io.files import AnyPath
from evshell.io.layout import loose_name, tidy_name
from evshell.words import did_you_mean, listed, shown

MOST_STUDENTS = 5_000
_NUMBER = re.compile(
    r"((student|candidate|matric\w*|registration|roll|user|sis user) ?)(id|no\.?|number|#)"
    r"|id( number)?|identifier|sid|nim|nis|nisn|npm|nrp|matr[ií]cul[ae]|matrikelnummer"
    r"|学号|學號|학번"
)
_LOGIN = re.compile(r"e ?mail( address)?|user ?name|login")
_NAME = re.compile(
    r"((student|full) ?)?names?|students?|pupils?|nama( lengkap| mahasiswa| siswa)?"
    r"|nom|nome|nombre|naam|имя|фио|姓名|氏名|名前|이름|الاسم"
)
_NAME_PART = re.compile(r"(first|given|last|family) ?name|forename|surname|vorname|nachname|prénom")
_HEADINGS = ("id", "student", "student id", "student number", "name", "email", "nim", "nama")
_RESERVED = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)  # on Windows


@dataclass(frozen=True, slots=True)
class Student:
    id: str
    name: str = ""  # if the roster has one beside the identifier

    @property
    def label(self) -> str:
        return f"{self.name} ({self.id})" if self.name else self.id


def identity(identifier: str) -> str:
    """The same in any letter case, spacing or Unicode form. Leading zeros count."""
    return tidy_name(unicodedata.normalize("NFKC", identifier)).casefold()


def likeness(identifier: str) -> str:
    """What is left when a spreadsheet has taken it for a number, or a namesake's `(2)` is lost."""
    plain = re.sub(r" \(\d+\)$", "", identity(identifier).lstrip("'"))
    number = re.fullmatch(r"0*(\d+?)(?:[.,]0+)?", plain)
    return number[1] if number else plain


def file_stem(identifier: str) -> str:
    """Safe on every system. One that had to change ends in a digest, so that no two are alike."""
    kept = (c if unicodedata.category(c)[0] in "LMN" or c in " -.@_" else "_" for c in identifier)
    stem = "".join(kept)[:50].strip(" .-")
    if stem == identifier and not _RESERVED.fullmatch(stem):
        return stem
    digest = sha256(identity(identifier).encode(errors="replace")).hexdigest()[:8]
    return f"{stem.replace('.', '_').strip('_ -') or 'student'}~{digest}"


def read_roster(
    path: AnyPath, columns: Sequence[str], encoding: str | None, notes: list[str]
) -> list[Student]:
    """`columns` hold the identifier. With none, it is found by its heading."""
    from evshell.io.reading import read_table
    from evshell.io.table import as_text

    table = read_table(path, encoding, expected=columns or _HEADINGS)
    notes += table.notes
    header, rows = table.header, list(zip(*map(as_text, table.frame.iter_columns()), strict=True))
    if not columns and len(header) == 1 and re.search(r"\d|@", header[0]) and not table.notes:
        header, rows = ("id",), [header, *rows]  # a bare list, whose first line is a student
    places = [_place_of(column, header) for column in columns] or _found(header, table.name)
    named = _matching(_NAME_PART, header) or _matching(_NAME, header)[:1]
    students, seen = [], set()
    for number, row in enumerate(rows):
        identifier, name = (tidy_name(" ".join(row[j] or "" for j in x)) for x in (places, named))
        if not identifier:
            raise Error(f"{table.place(number)}: there is no {shown(header[places[0]])}")
        # Two students may share a name, but hardly a number, an address or a whole row.
        whole = tuple(identity(cell or "") for cell in row)
        if whole in seen and (len(row) > 1 or re.search(r"\d|@", identifier)):
            notes.append(f"{identifier} is listed again in just the same way, and has one sheet.")
        else:
            students.append(Student(identifier, "" if set(named) <= set(places) else name))
        seen.add(whole)
    return students


def told_apart(students: Sequence[Student], notes: list[str]) -> list[Student]:
    """The second student with some identifier becomes `ID (2)`."""
    if not students:
        raise Error("the roster has no students")
    if len(students) > MOST_STUDENTS:
        raise LimitError(f"the roster has more than the limit of {MOST_STUDENTS:,} students")
    taken, copies = {identity(student.id) for student in students}, Counter[str]()
    distinct = []
    for student in students:
        key, identifier = identity(student.id), student.id
        copies[key] += 1
        if copies[key] > 1:
            while identity(identifier := f"{student.id} ({copies[key]})") in taken:
                copies[key] += 1
            notes.append(f"{student.id} is on the roster again, so that student is {identifier}.")
        distinct.append(Student(identifier, student.name))
    return distinct


def _matching(pattern: re.Pattern[str], header: Sequence[str]) -> list[int]:
    return [place for place, heading in enumerate(header) if pattern.fullmatch(loose_name(heading))]


def _found(header: Sequence[str], file: str) -> list[int]:
    """Never just the first column, which may number the rows and so change as the roster grows."""
    places = (_matching(_NUMBER, header) or _matching(_LOGIN, header))[:1]
    places = places or _matching(_NAME_PART, header) or _matching(_NAME, header)[:1]
    if not places:
        raise Error(
            f"{file}: cannot tell which column identifies the students; its headings are "
            f"{listed(header)}\nname one with {option('--id', 'id_columns=')} or, if that line is "
            "itself a student, put the heading `student` above it"
        )
    return places


def _place_of(column: str, header: Sequence[str]) -> int:
    names = [loose_name(heading) for heading in header]
    if loose_name(column) not in names:
        hint = did_you_mean(column, header) or f"it has {listed(header)}"
        raise Error(f"the roster has no column {shown(column)}; {hint}")
    return names.index(loose_name(column))
