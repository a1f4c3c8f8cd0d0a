"""How far a learner has come: the lines typed in a lesson, which playing again restores."""

import json
from contextlib import suppress
from dataclasses import asdict, dataclass
from hashlib import sha256
from pathlib import Path
from typing import Any

from evshell.errors import Error
from evshell.io.files import read_text, write_text
from evshell.io.fingerprints import state_folder

VERSION = 1
MOST_LINES = 2_000
_FIELDS = {"lesson": str, "digest": str, "asked": int, "total": int, "right": int, "finished": bool}


@dataclass(frozen=True, slots=True)
class Progress:
    lesson: str  # a bundled name, or a path
    digest: str  # of the lesson's text
    lines: tuple[str, ...]
    # The rest follows from the lines. It is kept so that a list of lessons need not play them.
    asked: int
    total: int
    right: int  # at the first try
    finished: bool

    @property
    def standing(self) -> str:
        if self.finished:
            return f"done, {self.right} of {self.total}"
        return f"at {self.asked} of {self.total}" if self.lines else ""

    def to_dict(self) -> dict[str, Any]:
        return {"version": VERSION, **asdict(self), "lines": list(self.lines[:MOST_LINES])}

    @classmethod
    def from_dict(cls, data: object) -> "Progress":
        if not isinstance(data, dict) or data.get("version") != VERSION:
            raise Error("this is not progress that this version of evshell can read")
        lines = data.get("lines")
        if not (
            all(isinstance(data.get(name), kind) for name, kind in _FIELDS.items())
            and isinstance(lines, list)
            and len(lines) <= MOST_LINES
            and all(isinstance(line, str) for line in lines)
        ):
            raise Error("the kept progress is damaged")
        return cls(lines=tuple(lines), **{name: data[name] for name in _FIELDS})


class ProgressStore:
    """A file for each lesson. If the store fails, lessons go on without it."""

    def get(self, lesson: str) -> Progress | None:
        with suppress(Error, OSError, RuntimeError, ValueError):
            return Progress.from_dict(json.loads(read_text(_file(lesson))))
        return None

    def put(self, progress: Progress) -> None:
        with suppress(Error, OSError, RuntimeError):  # there may be no home folder
            path = _file(progress.lesson)
            path.parent.mkdir(0o700, parents=True, exist_ok=True)
            write_text(path, json.dumps(progress.to_dict()), replace=True, precious=True)


def _file(lesson: str) -> Path:
    name = sha256(lesson.encode(errors="replace")).hexdigest()[:16]
    return state_folder() / f"progress-v{VERSION}" / f"{name}.json"
