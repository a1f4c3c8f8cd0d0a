"""Several answers typed together, as words of a command line or as one line of text."""

import re
from collections.abc import Iterable

from evshell.errors import Error
from evshell.language.answers import Given, add_answer, masked, parse_pairs, unquoted
from evshell.language.model import RuleBase
from evshell.language.tokens import RESERVED, STRING
from evshell.language.writing import quote
from evshell.words import shown

_NAMED = re.compile(rf"\s*+({STRING}|[^=]*+)\s*+=(.*)", re.DOTALL)
_NEXT_NAME = re.compile(rf'(?<![^\s,])({STRING}|[^\s,="<>!|@]++)\s*+=')


def parse_words(kb: RuleBase, words: Iterable[str]) -> dict[str, Given]:
    """Words such as `cough=dry@0.8`. An answer may be spread over several: `cough = dry`."""
    groups: list[list[str]] = []
    for word in words:
        if groups and _continues(groups[-1], word):
            groups[-1].append(word)
        else:
            groups.append([word])
    answers: dict[str, Given] = {}
    for word in (" ".join(group).removesuffix(",") for group in groups):
        try:
            found = parse_pairs(kb, [_split_word(kb, word)])
        except Error:
            if word.count("=") < 2:
                raise
            found = parse_line(kb, word)  # `fever=yes,cough=dry`
        for name, answer in found.items():
            add_answer(answers, name, answer)
    return answers


def _continues(group: list[str], word: str) -> bool:
    return (
        word.startswith(("=", "@", "|"))
        or group[-1].endswith(("@", "|"))
        or (group[-1].endswith("=") and "=" not in word.lstrip("<>!="))
    )


def _split_word(kb: RuleBase, word: str) -> tuple[str, str]:
    match = _NAMED.fullmatch(word)
    if not match and word in RESERVED:
        raise Error(f'{shown(word)} is not an answer; a proposition needs quotes: "disease is flu"')
    if not match or not match[1]:
        example = f"{quote(word)}=yes" if kb.variables_named(word) else "fever=yes"
        raise Error(f"an answer is written NAME=VALUE, such as {shown(example)}: {shown(word)}")
    written = match[1].rstrip()
    if not kb.variables_named(written):
        for name in kb.variables:  # the name itself may hold `=`
            if word.startswith(name + "="):
                return name, word[len(name) + 1 :]
    return unquoted(written), match[2]


def parse_line(kb: RuleBase, text: str) -> dict[str, Given]:
    """Answers between spaces or commas: `fever = yes @ 0.8, cough = dry | wet`."""
    line = masked(text)
    starts = [0]
    for match in _NEXT_NAME.finditer(line):
        # In `age = a=b`, `a=` starts the value rather than the next answer.
        before = line[starts[-1] : match.start()].rstrip()
        named = kb.variables_named(unquoted(text[match.start(1) : match.end(1)]))
        if "=" in before and (named or not before.endswith(("=", "|"))):
            starts.append(_name_start(kb, line, starts[-1], match))
    words = (text[a:b].strip(", \t\r\n") for a, b in zip(starts, [*starts[1:], None], strict=True))
    return parse_pairs(kb, (_split_word(kb, word) for word in words if word))


def _name_start(kb: RuleBase, line: str, previous: int, match: re.Match[str]) -> int:
    """After a comma, a name with spaces needs no quotes."""
    after_comma = line.rfind(",", previous, match.start()) + 1
    if after_comma and kb.variables_named(line[after_comma : match.end(1)].strip()):
        return after_comma
    return match.start()
