"""Completing names and values: pure functions of a consultation and the text so far."""

import re
from collections.abc import Iterable
from typing import Literal

from evshell.api.consultation import Consultation
from evshell.api.options import MODE_CHOICES
from evshell.language.answers import match_names
from evshell.language.model import RuleBase
from evshell.language.tokens import KEYWORDS, STRING, unquote
from evshell.language.variables import Variable
from evshell.language.writing import quote, quote_value

Expected = Literal["answers", "answered", "proposition", "frame", "mode", "rule", "statement"]
Candidates = dict[str, str]  # what to insert, and a few words about it

_NAME = rf'{STRING}|[^\s"=,|@(){{}}!]+'
_PART_TYPED = re.compile(rf'(?:{STRING}|[^"])*?("[^"]*|[^\s"=,|@(){{}}]*)')
_VALUE_DUE = re.compile(
    rf"({_NAME})\s*(?:!?=\s*(?:(?:{_NAME})\s*\|\s*)*|\sis\s+(?:not\s+)?|\s(?:not\s+)?in\s*\{{[^}}]*)$",
    re.IGNORECASE,
)
_LONGEST = 400  # characters of context that are looked at


def last_word(text: str) -> str:
    """The name or value that is being typed at the end of the text."""
    found = _PART_TYPED.fullmatch(text[-_LONGEST:])
    return found[1] if found else ""


def candidates(consultation: Consultation, expected: Expected, before: str) -> Candidates:
    """All that may follow the text `before`."""
    kb = consultation.kb
    frames = _names(kb.frames)
    if expected in ("answers", "proposition", "statement") and (variable := _valued(before, kb)):
        return values_of(variable) | ({"unknown": ""} if expected == "answers" else {})
    match expected:
        case "answers":
            if before.rstrip().endswith(("@", "=")):
                return {}
            open_first = sorted(kb.questions, key=lambda name: name in consultation.given)
            return {f"{quote(name)}=": kb.questions[name].text or "" for name in open_first}
        case "answered":
            return _names(consultation.given)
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
            return dict.fromkeys((*MODE_CHOICES, "default"), "")


def values_of(variable: Variable) -> Candidates:
    labels = variable.labels or [""] * len(variable.values)
    return dict(zip(map(quote_value, variable.values), labels, strict=True))


def _valued(before: str, kb: RuleBase) -> Variable | None:
    """The variable whose value comes next."""
    found = _VALUE_DUE.search(before[-_LONGEST:])
    name = "" if not found else unquote(found[1]) if found[1].startswith('"') else found[1]
    matches = match_names(name, kb.variables)
    return kb.variables[matches[0]] if matches else None


def _names(names: Iterable[str]) -> Candidates:
    return dict.fromkeys(map(quote, names), "")
