"""Completing names and values: pure functions of a consultation and the text so far."""

import re
from collections.abc import Iterable
from typing import Literal

from evshell.api.consultation import Consultation
from evshell.api.options import MODE_CHOICES
from evshell.language.model import RuleBase
from evshell.language.phrasing import value_names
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
    frames = _titled(kb, kb.frames)
    if expected in ("answers", "proposition", "statement") and (variable := _valued(before, kb)):
        return values_of(variable, labels=expected != "statement") | (
            {"unknown": ""} if expected == "answers" else {}
        )
    match expected:
        case "answers":
            if before.rstrip().endswith(("@", "=")):
                return {}
            open_first = sorted(kb.questions, key=lambda name: name in consultation.given)
            return {f"{name}=": about for name, about in _titled(kb, open_first).items()}
        case "answered":
            return _titled(kb, consultation.given)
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


def values_of(variable: Variable, labels: bool = True) -> Candidates:
    """Each value, and then each label, which may be typed in its place."""
    names = {value: "" if name == value else name for value, name in value_names(variable).items()}
    found = {quote_value(value): name for value, name in names.items()}
    return found | {
        quote_value(label): ""
        for label in variable.labels or ()
        if label and labels
        if label not in names
    }


def _titled(kb: RuleBase, names: Iterable[str]) -> Candidates:
    """Each name, and then each label or question, which may be typed in its place."""
    variables = [kb.variables[name] for name in names]
    found = {quote(v.name): v.ask or v.label or "" for v in variables}
    return found | {quote(v.title): "" for v in variables if v.title != v.name}


def _valued(before: str, kb: RuleBase) -> Variable | None:
    """The variable whose value comes next."""
    found = _VALUE_DUE.search(before[-_LONGEST:])
    name = "" if not found else unquote(found[1]) if found[1].startswith('"') else found[1]
    matches = kb.variables_named(name)
    return kb.variables[matches[0]] if matches else None


def _names(names: Iterable[str]) -> Candidates:
    return dict.fromkeys(map(quote, names), "")
