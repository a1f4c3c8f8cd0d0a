"""Reading what people type at a prompt, which is looser than the rule language."""

import re
from collections.abc import Sequence
from itertools import pairwise

from evshell.errors import Error
from evshell.language.answers import find_variable, match_value
from evshell.language.locales import locale_of
from evshell.language.model import RuleBase
from evshell.language.reading import read_queries, read_reported
from evshell.language.source_names import source_words as source_words
from evshell.language.syntax import File
from evshell.language.tokens import STATEMENTS as STATEMENTS
from evshell.language.tokens import STRING, tokenize, unquote
from evshell.language.variables import Variable
from evshell.language.writing import quote as quote
from evshell.language.writing import quote_value
from evshell.words import in_words

_CONDITION = re.compile(r"(.+?)(?:\s+is\s+(not\s+)?|\s*=\s*)(.+)", re.IGNORECASE)
_COMMENT = re.compile(rf"({STRING})|(?<!\S)#.*")
_ANSWER = re.compile(rf'\s*({STRING}|[^\s="]+)\s*=')


def uncommented(text: str) -> str:
    return _COMMENT.sub(lambda found: found[1] or "", text).strip()


def on_one_line(statement: str) -> str:
    """Without its comments and line breaks."""
    words, end = [], 0
    for token in tokenize(File("", statement)):
        words.append(" " * (token.start > end) + re.sub(r"\n\s*", " ", token.written))
        end = token.end
    return "".join(words).strip()


def blocks_open(text: str) -> bool:
    """Whether the text starts with a `begin` that still awaits its `end`, or an open `table`."""
    words = [token.text.lower() for token in tokenize(File("", text)) if token.text]
    if words[:1] == ["table"]:
        return "[" in words  # rows that are closed make one token
    return words[:1] == ["begin"] and len(words) > 1 and ("end", words[1]) not in pairwise(words)


def is_answer(line: str) -> bool:
    """Whether a line begins as `NAME=VALUE` does."""
    return bool(_ANSWER.match(line))


def names_question(kb: RuleBase, text: str) -> bool:
    return any(name in kb.questions for name in kb.variables_named(text))


def is_value(kb: RuleBase, name: str, text: str) -> bool:
    """Whether the text is one of a variable's declared values."""
    return match_value(kb.variables[name], text) is not None


def is_pass(kb: RuleBase, text: str) -> bool:
    return text.lower() in ("", "?", *locale_of(kb.language).unknown) and not names_question(
        kb, text
    )


def names_in(kb: RuleBase, text: str) -> list[str]:
    """The names in a list such as `fever, "sore throat" cough=dry`."""
    if kb.variables_named(text):  # one name with spaces needs no quotation marks
        return [text]
    words = re.findall(rf"{STRING}|[^\s,]+", text)
    return [unquote(w) if re.fullmatch(STRING, w) else w.partition("=")[0] for w in words]


def ticks_in(kb: RuleBase, shown: Sequence[str], text: str) -> dict[str, str]:
    """The answers in a reply to a checklist: `1 3`, or `yellow leaves, G07 @ 0.8`.

    A number is a place among those `shown`, if any are.
    """
    locale = locale_of(kb.language)
    if text.lower() in ("none", "nothing", "no", *locale.no) and not names_question(kb, text):
        return {}
    if shown and text.lower() == "all" and not names_question(kb, text):
        return dict.fromkeys(shown, "yes")
    pieces = re.findall(rf"(?:{STRING}|[^,;])+", text)
    ticks = {}
    while pieces:
        # A label may have commas of its own, so the longest run of pieces that names one wins.
        runs = (
            n
            for n in range(min(len(pieces), 8), 1, -1)
            if names_question(kb, _tick(",".join(pieces[:n]))[0])
        )
        count = next(runs, 1)
        name, answer = _tick(",".join(pieces[:count]))
        del pieces[:count]
        words = name.split()
        several = not names_question(kb, name) and all(
            w.isdecimal() or names_question(kb, w) for w in words
        )
        for word in words if several else [name]:
            ticks[_ticked(kb, shown, word)] = answer
    if not ticks:
        raise Error("name what you see, or type `none`")
    return ticks


def _tick(text: str) -> tuple[str, str]:
    name, answer = text.strip(), "yes"
    if found := re.fullmatch(r'(.*)(@[^@"]+)', name):
        name, answer = found[1].strip(), f"yes {found[2]}"
    return unquote(name) if re.fullmatch(STRING, name) else name, answer


def _ticked(kb: RuleBase, shown: Sequence[str], word: str) -> str:
    if not (shown and word.isdecimal()):
        return find_variable(kb, word).name
    if len(word) > 9 or not 1 <= int(word) <= len(shown):
        raise Error(f"the list runs from 1 to {len(shown)}")
    return shown[int(word) - 1]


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
    if len(names := [n for n in kb.variables_named(text) if n in frames]) == 1:
        return quote(names[0])
    if found := _CONDITION.fullmatch(text):
        names = [n for n in kb.variables_named(found[1]) if n in frames]
        if len(names) == 1 and (meant := _condition(frames[names[0]], found[3], bool(found[2]))):
            return meant
    meanings = [p for v in frames.values() if v.yes is None and (p := _condition(v, text))]
    if len(meanings) > 1:
        raise Error(f"several frames have that value: {in_words([f'`{p}`' for p in meanings])}")
    return next(iter(meanings), None)


def _condition(frame: Variable, value: str, negated: bool = False) -> str | None:
    if (place := match_value(frame, value)) is None:
        return None
    return f"{quote(frame.name)} is {'not ' * negated}{quote_value(frame.values[place])}"
