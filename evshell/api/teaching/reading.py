"""Lesson files: finding them, and reading them into steps."""

import os
import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path

from evshell.api.bundled import bundled
from evshell.api.teaching.guesses import read_guess
from evshell.api.teaching.lesson import (
    InvalidLesson,
    Lesson,
    LessonLine,
    LessonStep,
    Pause,
    Prediction,
    Prose,
    ShellLines,
    Task,
    placed,
)
from evshell.errors import Error
from evshell.io import files
from evshell.language.variables import Span
from evshell.words import did_you_mean, shown, suggest

FILE_BYTES = 100 << 10
_FOLDER = Path(__file__).parents[2] / "teaching" / "lessons"
_PARTS = {  # what may follow each opening key
    "title": ("summary",),
    "ask": ("figure", "hint", "if", "working"),
    "task": ("model", "try", "hint", "working"),
}
_KEYS = (*_PARTS, *dict.fromkeys(key for keys in _PARTS.values() for key in keys))
_REPEATABLE = ("if", "model", "try")
_KEY = re.compile(r"(?:(if) +(?=[-\d.])|(\w+) *:) *", re.IGNORECASE)


def bundled_lessons() -> dict[str, Path]:
    """By name, in the order that they are taught."""
    return {path.stem.partition("-")[2]: path for path in sorted(_FOLDER.glob("*.lesson"))}


def find_lesson(name: str) -> Lesson:
    """A teacher's file, or a bundled lesson by its name or number."""
    path, lessons = os.path.expanduser(name), bundled_lessons()
    known = lessons | {str(number): each for number, each in enumerate(lessons.values(), 1)}
    if name.lower() in known:
        return read_lesson(known[name.lower()])
    for candidate in (path, f"{path}.lesson"):
        if os.path.exists(candidate):
            return read_lesson(candidate)
    hint = did_you_mean(name, lessons) or f"choose 1 to {len(lessons)}, or {', '.join(lessons)}"
    raise Error(f"there is no lesson or file {shown(name)}; {hint}")


def knowledge_base_of(lesson: Lesson, name: str) -> Path:
    """The file that `load NAME` means in a lesson."""
    if name.lower().endswith(".ev"):
        return Path(lesson.path).parent / name
    if name.lower() in bundled():
        return bundled()[name.lower()]
    hint = did_you_mean(name, bundled()) or "name an .ev file, relative to the lesson"
    raise Error(f"there is no bundled knowledge base {shown(name)}\n{hint}")


def read_lesson(path: files.AnyPath) -> Lesson:
    source = re.sub(r"\r\n?", "\n", files.read_text(path, limit=FILE_BYTES))
    return _LessonReader(os.fspath(path), source).lesson()


@dataclass(frozen=True, slots=True)
class _Entry:
    key: str  # one of _KEYS, `>`, `---`, `prose`, `verbatim` or `blank`
    line: LessonLine


class _LessonReader:
    def __init__(self, path: str, source: str) -> None:
        self.path, self.source = path, source

    def fail(self, line: LessonLine, message: str, hint: str | None = None) -> InvalidLesson:
        return InvalidLesson(line.span, self.source, message, hint)

    def lesson(self) -> Lesson:
        groups = list(self._groups())
        if not groups or groups[0][0].key != "title":
            line = groups[0][0].line if groups else LessonLine("", Span(self.path, 1, 1, 1, 1))
            raise self.fail(line, "a lesson starts with `title: ...`")
        head, *body = groups
        steps = tuple(self._step(group) for group in body)
        return Lesson(self.path, self.source, head[0].line.text, _text(head, "summary"), steps)

    def _lines(self) -> Iterator[_Entry]:
        for number, raw in enumerate(self.source.split("\n"), 1):
            raw = raw.rstrip()
            if not raw.startswith("#"):
                key, start = _classify(raw)
                span = Span(self.path, number, start + 1, number, len(raw) + 1)
                yield _Entry(key, LessonLine(raw[start:], span))

    def _entries(self) -> list[_Entry]:
        """Lines, with those that continue a key or a shell line joined to it."""
        entries: list[_Entry] = []
        for entry in self._lines():
            last = entries[-1] if entries else _Entry("blank", entry.line)
            if last.key in _KEYS and entry.key in ("prose", "verbatim"):
                self._refuse_stray_key(entry.line)
            if entry.key == "verbatim" and last.key in (*_KEYS, ">"):
                text = f"{last.line.text}\n{entry.line.text}".strip()
                entries[-1] = _Entry(last.key, replace(last.line, text=text))
            else:
                entries.append(entry)
        return entries

    def _refuse_stray_key(self, line: LessonLine) -> None:
        found = _KEY.match(line.text.strip())
        word = (found[2] or "").lower() if found else ""
        if word in _KEYS:
            raise self.fail(line, f"`{word}:` must start its line, with no space before it")
        if word and not line.text[0].isspace():
            hint = did_you_mean(word, _KEYS) or "put a blank line before plain text"
            raise self.fail(line, f"there is no key {shown(word + ':')}", hint)
        if not line.text[0].isspace():
            hint = "indent it to continue that line, or put a blank line before it"
            raise self.fail(line, "this text comes straight after a key", hint)

    def _groups(self) -> Iterator[list[_Entry]]:
        """The entries of each step."""
        groups: list[list[_Entry]] = []
        for key, run in groupby(self._entries(), lambda entry: entry.key):
            if key not in _KEYS:
                groups += [list(run)] if key != "blank" else []
                continue
            for entry in run:
                if not entry.line.text:
                    raise self.fail(entry.line, f"`{key}:` needs some text after it")
                if key in _PARTS:
                    groups.append([])
                else:
                    self._check_part(entry, groups[-1] if groups else [])
                groups[-1].append(entry)
        return iter(groups)

    def _check_part(self, entry: _Entry, group: list[_Entry]) -> None:
        if not group or entry.key not in _PARTS.get(group[0].key, ()):
            owners = " or ".join(f"`{key}:`" for key in _PARTS if entry.key in _PARTS[key])
            word = suggest(group[0].line.text.partition(":")[0], _PARTS) if group else None
            hint = f"did you mean `{word}:` on line {group[0].line.span.line}?" if word else None
            raise self.fail(entry.line, f"`{entry.key}` belongs under {owners}", hint)
        if entry.key not in _REPEATABLE and _all(group, entry.key):
            raise self.fail(entry.line, f"this is a second `{entry.key}:`")

    def _step(self, group: list[_Entry]) -> LessonStep:
        key, first = group[0].key, group[0].line
        whole = "\n".join(entry.line.text for entry in group)
        hint, working = _text(group, "hint"), _text(group, "working")
        match key:
            case "title":
                raise self.fail(first, "a lesson has one title")
            case "ask":
                figure = self._needed(group, "figure", "figure: bel disease is flu")[0]
                wrong_guesses = tuple(map(self._wrong_guess, _all(group, "if")))
                return Prediction(first.text, figure, hint, working, wrong_guesses)
            case "task":
                model = self._needed(group, "model", "model: if barks then pet is dog @ 0.9")
                return Task(first.text, model, _all(group, "try"), hint, working)
            case ">":
                return ShellLines(tuple(entry.line for entry in group if entry.line.text))
            case "---":
                return Pause()
        return Prose(textwrap.dedent(whole.expandtabs(4)), verbatim=key == "verbatim")

    def _needed(self, group: list[_Entry], key: str, example: str) -> tuple[LessonLine, ...]:
        if lines := _all(group, key):
            return lines
        raise self.fail(group[0].line, f"this has no `{key}:` line", f"such as `{example}`")

    def _wrong_guess(self, line: LessonLine) -> tuple[float, str]:
        written, _, hint = line.text.partition(":")
        with placed(line, self.source):
            guess = read_guess(written)
        if guess is None or not hint.strip():
            raise self.fail(line, "this is written `if 0.5: a hint for that wrong guess`")
        return guess, hint.strip()


def _classify(raw: str) -> tuple[str, int]:
    """A line's key, and where the text after it starts."""
    if not raw:
        return "blank", 0
    if re.fullmatch("-{3,}", raw):
        return "---", 0
    if raw.startswith(">"):
        return ">", len(raw) - len(raw[1:].lstrip())
    found = _KEY.match(raw)
    key = (found[1] or found[2]).lower() if found else ""
    if found and key in _KEYS and (key != "if" or re.match(r"if +\S+ *:", raw, re.IGNORECASE)):
        return key, found.end()
    return "verbatim" if raw[0].isspace() else "prose", 0


def _all(group: list[_Entry], key: str) -> tuple[LessonLine, ...]:
    return tuple(entry.line for entry in group if entry.key == key)


def _text(group: list[_Entry], key: str) -> str:
    return " ".join(line.text for line in _all(group, key))
