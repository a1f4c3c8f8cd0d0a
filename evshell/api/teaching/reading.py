"""Lesson files: finding them, and reading them into steps."""

import os
import re
import textwrap
from dataclasses import replace
from hashlib import sha256
from pathlib import Path

from evshell.api.bundled import bundled
from evshell.api.teaching.guesses import is_odds, read_guess
from evshell.api.teaching.lesson import (
    Lesson,
    LessonLine,
    LessonStep,
    Pause,
    Prediction,
    Prose,
    ShellLines,
    WritingTask,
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


def lesson_name(lesson: Lesson) -> str:
    """What `find_lesson` finds it by, from any folder."""
    names = (name for name, path in bundled_lessons().items() if path == Path(lesson.path))
    return next(names, os.path.abspath(lesson.path))


def knowledge_base_of(lesson: Lesson, name: str) -> Path:
    """The file that `load NAME` means in a lesson."""
    if name.lower().endswith(".ev"):
        return Path(lesson.path).parent / name
    if name.lower() in bundled():
        return bundled()[name.lower()]
    hint = did_you_mean(name, bundled()) or "name an .ev file, relative to the lesson"
    raise Error(f"there is no bundled knowledge base {shown(name)}\n{hint}")


def read_lesson(path: files.AnyPath) -> Lesson:
    name = os.fspath(path)
    source = re.sub(r"\r\n?", "\n", files.read_text(path, limit=FILE_BYTES))
    groups = _groups(_lines(name, source))
    first = groups[0][0] if groups else LessonLine("", Span(name, 1, 1, 1, 1), source)
    if first.key != "title":
        raise first.mistake("a lesson starts with `title: ...`")
    steps, digest = tuple(map(_step, groups[1:])), sha256(source.encode()).hexdigest()[:12]
    return Lesson(name, first.text, _text(groups[0], "summary"), steps, digest)


def _lines(name: str, source: str) -> list[LessonLine]:
    """Without comments, and with a line that continues a key or a shell line joined to it."""
    lines: list[LessonLine] = []
    for number, raw in enumerate(map(str.rstrip, source.split("\n")), 1):
        if raw.startswith("#"):
            continue
        key, start = _classify(raw)
        span = Span(name, number, start + 1, number, len(raw) + 1)
        line = LessonLine(raw[start:], span, source, key)
        before = lines[-1].key if lines else "blank"
        if before in _KEYS and key in ("prose", "verbatim"):
            _refuse_stray_key(line)
        if key == "verbatim" and before in (*_KEYS, ">"):
            lines[-1] = replace(lines[-1], text=f"{lines[-1].text}\n{raw}".strip())
        else:
            lines.append(line)
    return lines


def _refuse_stray_key(line: LessonLine) -> None:
    found = _KEY.match(line.text.strip())
    word = (found[2] or "").lower() if found else ""
    if word in _KEYS:
        raise line.mistake(f"`{word}:` must start its line, with no space before it")
    if line.key == "verbatim":
        return
    if word:
        hint = did_you_mean(word, _KEYS) or "put a blank line before plain text"
        raise line.mistake(f"there is no key {shown(word + ':')}", hint)
    hint = "indent it to continue that line, or put a blank line before it"
    raise line.mistake("this text comes straight after a key", hint)


def _groups(lines: list[LessonLine]) -> list[list[LessonLine]]:
    """The lines of each step."""
    groups: list[list[LessonLine]] = []
    before = "blank"
    for line in lines:
        if line.key in _KEYS and not line.text:
            raise line.mistake(f"`{line.key}:` needs some text after it")
        if line.key in _KEYS and line.key not in _PARTS:
            _check_part(line, groups[-1] if groups else [])
            groups[-1].append(line)
        elif line.key != "blank":
            if line.key in _PARTS or line.key != before:
                groups.append([])
            groups[-1].append(line)
        before = line.key
    return groups


def _check_part(line: LessonLine, group: list[LessonLine]) -> None:
    if not group or line.key not in _PARTS.get(group[0].key, ()):
        owners = " or ".join(f"`{key}:`" for key in _PARTS if line.key in _PARTS[key])
        word = suggest(group[0].text.partition(":")[0], _PARTS) if group else None
        hint = f"did you mean `{word}:` on line {group[0].span.line}?" if word else None
        raise line.mistake(f"`{line.key}` belongs under {owners}", hint)
    if line.key not in _REPEATABLE and _all(group, line.key):
        raise line.mistake(f"this is a second `{line.key}:`")


def _step(group: list[LessonLine]) -> LessonStep:
    first = group[0]
    hint, working = _text(group, "hint"), _text(group, "working")
    match first.key:
        case "title":
            raise first.mistake("a lesson has one title")
        case "ask":
            figure = _needed(group, "figure", "bel disease is flu")[0]
            wrong_guesses = tuple(_wrong_guess(line, figure) for line in _all(group, "if"))
            return Prediction(first.text, figure, hint, working, wrong_guesses)
        case "task":
            model = _needed(group, "model", "if barks then pet is dog @ 0.9")
            return WritingTask(first.text, model, _all(group, "try"), hint, working)
        case ">":
            return ShellLines(tuple(line for line in group if line.text))
        case "---":
            return Pause()
    whole = "\n".join(line.text for line in group)
    return Prose(textwrap.dedent(whole.expandtabs(4)), verbatim=first.key == "verbatim")


def _needed(group: list[LessonLine], key: str, example: str) -> tuple[LessonLine, ...]:
    if lines := _all(group, key):
        return lines
    raise group[0].mistake(f"this has no `{key}:` line", f"such as `{key}: {example}`")


def _wrong_guess(line: LessonLine, figure: LessonLine) -> tuple[float, str]:
    written, _, hint = line.text.partition(":")
    with placed(line):
        guess = read_guess(written, odds=is_odds(figure.text))
    if guess is None or not hint.strip():
        raise line.mistake("this is written `if 0.5: a hint for that wrong guess`")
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


def _all(group: list[LessonLine], key: str) -> tuple[LessonLine, ...]:
    return tuple(line for line in group if line.key == key)


def _text(group: list[LessonLine], key: str) -> str:
    return " ".join(line.text for line in _all(group, key))
