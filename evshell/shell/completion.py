"""Completion: a pure function of the text before the cursor and the session's state."""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass
from glob import escape, glob

from evshell.api.bundled import bundled
from evshell.language.answers import match_names
from evshell.language.model import MODES, RuleBase
from evshell.language.tokens import KEYWORDS, STATEMENTS, STRING, unquote
from evshell.language.variables import Variable
from evshell.language.writing import quote, quote_value
from evshell.shell.consulting import WORDS
from evshell.shell.loop import ALIASES
from evshell.shell.registry import Registry, Takes
from evshell.shell.session import State

Options = dict[str, str]  # what to insert, and a few words about it
_NAME = rf'{STRING}|[^\s"=,|@(){{}}!]+'
_PART_TYPED = re.compile(rf'(?:{STRING}|[^"])*?("[^"]*|[^\s"=,|@(){{}}]*)')
_VALUE_DUE = re.compile(
    rf"({_NAME})\s*(?:!?=\s*(?:(?:{_NAME})\s*\|\s*)*|\sis\s+(?:not\s+)?|\s(?:not\s+)?in\s*\{{[^}}]*)$",
    re.IGNORECASE,
)
_LONGEST = 400  # characters of context that are looked at


@dataclass(frozen=True, slots=True)
class Suggestion:
    text: str
    replaces: int  # characters before the cursor
    about: str = ""


def complete(
    text: str, state: State, commands: Registry, asking: Variable | None = None
) -> list[Suggestion]:
    found = _PART_TYPED.fullmatch(text[-_LONGEST:])
    typed = found[1] if found else ""
    before = text[: len(text) - len(typed)]
    first, _, rest = before.lstrip().partition(" ")
    command = commands.get(ALIASES.get(first.lower(), first.lower()))
    if command and command.takes == "file":
        typed = (rest + typed).removeprefix("--replace").lstrip()
        options = _files(typed) | (dict.fromkeys(bundled(), "bundled") if first == "load" else {})
    elif asking and not command and "=" not in before:
        options = _values(asking) | ({} if before.strip() else WORDS)
    elif not first:
        options = {name: each.summary for name, each in commands.items()}
        if typed:
            options = dict.fromkeys(STATEMENTS, "statement") | options | _questions(state)
    else:
        takes: Takes = "statement" if first.lower() in STATEMENTS else "answers"
        options = _arguments(command.takes if command else takes, before, state, commands)
    start = typed.lower().lstrip('"')
    return [
        Suggestion(option, len(typed), about)
        for option, about in options.items()
        if option.lower().lstrip('"').startswith(start)
    ]


def _arguments(takes: Takes, before: str, state: State, commands: Registry) -> Options:
    kb = state.kb
    frames = _names(name for name, v in kb.variables.items() if v.kind == "frame")
    if takes in ("answers", "proposition", "statement") and (variable := _valued(before, kb)):
        return _values(variable) | ({"unknown": ""} if takes == "answers" else {})
    match takes:
        case "answers":
            return {} if before.rstrip().endswith(("@", "=")) else _questions(state)
        case "answered":
            return _names(state.given)
        case "frame":
            return frames
        case "proposition":
            if before.split()[-1] in frames:
                return dict.fromkeys(("is", "in", "and", "or"), "")
            return frames | _names(kb.lets)
        case "statement":
            return _names([*kb.variables, *kb.lets]) | dict.fromkeys(sorted(KEYWORDS), "")
        case "rule":
            return _names([*(source.name for source in kb.sources), *kb.variables])
        case "mode":
            return dict.fromkeys((*MODES, "all"), "")
        case "command":
            return {name: each.summary for name, each in commands.items()}
    return {}


def _valued(before: str, kb: RuleBase) -> Variable | None:
    """The variable whose value comes next."""
    found = _VALUE_DUE.search(before[-_LONGEST:])
    name = "" if not found else unquote(found[1]) if found[1].startswith('"') else found[1]
    matches = match_names(name, kb.variables)
    return kb.variables[matches[0]] if matches else None


def _names(names: Iterable[str]) -> Options:
    return dict.fromkeys(map(quote, names), "")


def _questions(state: State) -> Options:
    names = sorted(state.kb.questions, key=lambda name: name in state.given)
    return {f"{quote(name)}=": state.kb.questions[name].text or "" for name in names}


def _values(variable: Variable) -> Options:
    labels = variable.labels or [""] * len(variable.values)
    return dict(zip(map(quote_value, variable.values), labels, strict=True))


def _files(typed: str) -> Options:
    stem = os.path.expanduser(typed)
    paths = sorted(glob(escape(stem) + "*")) if typed.isprintable() else []
    return {
        typed + path[len(stem) :] + os.sep * os.path.isdir(path): ""
        for path in paths
        if os.path.isdir(path) or path.lower().endswith(".ev")
    }
