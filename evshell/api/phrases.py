"""Reading what people type at a prompt, which is looser than the rule language."""

import re

from evshell.errors import Error
from evshell.language.answers import match_names, match_value
from evshell.language.model import RuleBase
from evshell.language.reading import read_queries, read_reported
from evshell.language.tokens import STATEMENTS as STATEMENTS
from evshell.language.tokens import STRING, unquote
from evshell.language.variables import Variable
from evshell.language.writing import quote, quote_value
from evshell.render.wording import listed

_CONDITION = re.compile(r"(.+?)(?:\s+is\s+(not\s+)?|\s*=\s*)(.+)", re.IGNORECASE)
_COMMENT = re.compile(rf"({STRING})|(?<!\S)#.*")
_ANSWER = re.compile(rf'\s*({STRING}|[^\s="]+)\s*=')


def uncommented(text: str) -> str:
    return _COMMENT.sub(lambda found: found[1] or "", text).strip()


def is_answer(line: str) -> bool:
    """Whether a line begins as `NAME=VALUE` does."""
    return bool(_ANSWER.match(line))


def names_question(kb: RuleBase, text: str) -> bool:
    return bool(match_names(text, kb.questions))


def is_value(kb: RuleBase, name: str, text: str) -> bool:
    """Whether the text is one of a variable's declared values."""
    return match_value(kb.variables[name], text) is not None


def names_in(kb: RuleBase, text: str) -> list[str]:
    """The names in a list such as `fever, "sore throat" cough=dry`."""
    if match_names(text, kb.variables):  # one name with spaces needs no quotation marks
        return [text]
    words = re.findall(rf"{STRING}|[^\s,]+", text)
    return [unquote(w) if re.fullmatch(STRING, w) else w.partition("=")[0] for w in words]


def frame_in(kb: RuleBase, text: str) -> str:
    """The declared name of the one frame that the text names."""
    frame, *others = {query.whole for query in read_queries(kb, spelled_out(kb, text))}
    if frame is None or others:
        raise Error("name one frame here, not a proposition or a list")
    return frame.name


def spelled_out(kb: RuleBase, text: str) -> str:
    """`flu`, `disease=flu` or `disease is Heart attack`, as the rule language writes it.

    Whatever is already in the language, or cannot be put into it, is left alone.
    """
    try:
        if text:
            read_reported(kb, text)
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
