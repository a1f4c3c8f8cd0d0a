"""A class's key: each student's questions, answers and slips.

It holds the figures themselves, so marking never depends on drawing the problems again.
"""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from evshell.api.teaching.questions import ExerciseQuestion
from evshell.api.teaching.roster import Student
from evshell.errors import Error
from evshell.io.files import AnyPath, read_text

FORMAT, VERSION = "evshell key", 1


@dataclass(frozen=True, slots=True)
class Key:
    settings: dict[str, Any]  # the options that the problems were drawn with
    questions: dict[Student, tuple[ExerciseQuestion, ...]]

    def text(self) -> str:
        students = [
            {**asdict(student), "questions": list(map(asdict, questions))}
            for student, questions in self.questions.items()
        ]
        data = {"format": FORMAT, "version": VERSION, "settings": self.settings}
        return json.dumps({**data, "students": students}, indent=1, ensure_ascii=False) + "\n"


def key_path(folder: AnyPath) -> Path:
    return Path(folder, "key", "key.json")


def read_key(folder: AnyPath) -> Key:
    path = key_path(folder)
    if not path.is_file():
        raise Error(f"{folder} has no key/key.json; name the folder that was made from the roster")
    try:
        data = json.loads(read_text(path))
        if data["format"] == FORMAT and data["version"] > VERSION:
            raise Error(f"{path} was written by a later evshell; upgrade to read it")
        questions = {
            Student(str(each["id"]), str(each["name"])): tuple(map(_question, each["questions"]))
            for each in data["students"]
        }
        (_,) = {len(each) for each in questions.values()}
        return Key(dict(data["settings"]), questions)
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        raise Error(f"{path} is damaged; remove it, and make the same sheets again") from None


def _question(data: dict[str, Any]) -> ExerciseQuestion:
    slips = {slip: float(figure) for slip, figure in data["slips"].items()}
    return ExerciseQuestion(
        data["text"], float(data["value"]), data["working"], slips, data["odds"]
    )
