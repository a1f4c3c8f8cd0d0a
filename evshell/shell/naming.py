"""Propositions as people type them at a prompt: `flu`, `disease=flu`, `disease is Heart attack`."""

import re

from evshell.errors import Error
from evshell.language.answers import match_names, match_value
from evshell.language.model import RuleBase
from evshell.language.reading import read_queries
from evshell.language.variables import Variable
from evshell.language.writing import quote, quote_value
from evshell.render.wording import listed

_CONDITION = re.compile(r"(.+?)(?:\s+is\s+(not\s+)?|\s*=\s*)(.+)", re.IGNORECASE)


def spelled_out(kb: RuleBase, text: str) -> str:
    """The same in the language. Whatever already is, or cannot be made so, is left alone."""
    try:
        if text:
            read_queries(kb, text)
    except Error:
        return _meant(kb, text) or text
    return text


def _meant(kb: RuleBase, text: str) -> str | None:
    frames = {name: v for name, v in kb.variables.items() if v.kind == "frame"}
    if len(names := match_names(text, frames)) == 1:
        return quote(names[0])
    if found := _CONDITION.fullmatch(text):
        names = match_names(found[1], frames)
        if len(names) == 1 and (meant := _condition(frames[names[0]], found[3], bool(found[2]))):
            return meant
    meanings = [p for v in frames.values() if v.yes is None and (p := _condition(v, text))]
    if len(meanings) > 1:
        raise Error(f"several frames have that value: {listed([f'`{p}`' for p in meanings])}")
    return next(iter(meanings), None)


def _condition(frame: Variable, value: str, negated: bool = False) -> str | None:
    if (place := match_value(frame, value)) is None:
        return None
    return f"{quote(frame.name)} is {'not ' * negated}{quote_value(frame.values[place])}"
