"""Cells that hold more than one name: lists, sets, and conditions with AND and OR."""

import re

from evshell.errors import Error
from evshell.importers.columns import Column, Sheet, flag
from evshell.importers.headings import SYMPTOM, words
from evshell.importers.knowledge import Names, key
from evshell.io.layout import tidy_name
from evshell.words import fold, shown

CODE = re.compile(r"(?:[A-Za-z]{1,4}[-_]?)?\d+")
_UNION = "\u222a"
_SEPARATOR = re.compile(rf"[,;|\n{_UNION}](?![^()]*\))")
_BULLET = re.compile(r"^\s*(?:[-*•]|\d+[.)])\s+")
_EVERYTHING = {"θ", "ω", "theta", "omega", "ignorance", "unknown", "uncertainty", "ketidakpastian"}
OPERATORS = {
    **dict.fromkeys(("and", "dan", "&", "&&", "+", "∧"), "and"),
    **dict.fromkeys(("or", "atau", "\u2228"), "or"),
    **dict.fromkeys(("not", "tidak", "bukan"), "not"),
    "(": "(",
    ")": ")",
}
_JOINER = re.compile(r"(\b(?:and|or|dan|atau)\b|&&?|\+|[∧\u2228])", re.I)
_PREMISE_HEADINGS = {"if", "condition", "premise", "jika", "kondisi", "premis"}


def items(cell: str) -> list[str]:
    """The names of a list or a set. Between codes, even a space or `and` separates."""
    bare = re.sub(r"^\s*[{\[](.*)[}\]]\s*$", r"\1", cell, flags=re.S)
    codes = re.findall(r"[^\s,;|/&+\"']+", re.sub(r"\b(?:and|dan)\b", " ", bare, flags=re.I))
    if codes and all(map(CODE.fullmatch, codes)):
        return codes
    parts = [_BULLET.sub("", part) for part in _SEPARATOR.split(bare)]
    parts[1:] = [re.sub(r"^\s*(?:and|or|dan|atau) ", "", part) for part in parts[1:]]
    return [tidy_name(part) for part in parts if tidy_name(part)]


def is_premise(heading: str) -> bool:
    return not _PREMISE_HEADINGS.isdisjoint(words(heading))


def alternatives(name: str) -> list[str]:
    """`flu/cold` and `flu or cold` are two names, but only if both are known by themselves."""
    return [part.strip() for part in re.split(r"/| (?:and|or|dan|atau|&) ", name)]


def is_everything(text: str) -> bool:
    return fold(text.strip("{} ")) in _EVERYTHING


def is_set(text: str) -> bool:
    """Whether it is written as only a set would be."""
    return text.startswith("{") or _UNION in text or fold(text) in ("θ", "ω", "theta")


def holds_lists(sheet: Sheet, column: Column, partner: Column, which: str, names: Names) -> bool:
    """Whether commas part the column's names, rather than stand within them."""
    cells = [cell for cell in column.filled if not names.find(cell)]
    sizes = {cell: len(items(cell)) for cell in set(cells)}
    several = [cell for cell in cells if sizes[cell] > 1]
    if not several:
        return any(is_set(cell) or cell.startswith('["') for cell in sizes)
    alone = {key(part) for cell in set(cells) - set(several) for part in items(cell)}

    def is_name(part: str) -> bool:
        return key(part) in alone or bool(CODE.fullmatch(part) or names.find(part))

    if any(is_set(cell) or all(map(is_name, items(cell))) for cell in several):
        return True
    most = 2 * len(several) > len(column.filled)
    has_one_row_each = len(set(map(key, partner.cells))) == sheet.height
    if not has_one_row_each and not most:
        return False
    is_plural = column.heading.lower().endswith(("ms", "ns", "es", "gs", "ts"))
    recurs = any(is_name(part) for cell in several for part in items(cell))
    if has_one_row_each and (is_plural or recurs or (most and which == SYMPTOM)):
        return True
    raise Error(
        f"{sheet.place(column.cells.index(several[0]), column)}: {shown(several[0])} could be one "
        f"{which} or several. Add {flag('whole', column.name)} if each cell is one name, or "
        f"{flag('split', column.name)} if cells are lists"
    )


def condition(cell: str, heading: str, names: Names) -> list[str] | None:
    """Its operators and names in order, or None if it is a name such as `nausea and vomiting`."""
    text = re.sub(r"^(?:if|jika)\s+", "", tidy_name(cell), flags=re.I)
    if names.find(text):
        return None
    tokens: list[str] = []
    for place, part in enumerate(_JOINER.split(text)):
        tokens += [OPERATORS[fold(part)]] if place % 2 else _operand(part.strip(), names)
    operands = [token for token in tokens if token not in OPERATORS]
    if len(tokens) < 2 or not operands:
        return None
    shouted = re.search(r"\b(?:AND|OR|NOT|DAN|ATAU)\b", text) and not text.isupper()
    all_known = all(CODE.fullmatch(name) or names.find(name) for name in operands)
    return tokens if shouted or is_premise(heading) or all_known else None


def _operand(text: str, names: Names) -> list[str]:
    """A name, with the brackets and the `not` around it. `tidak nafsu makan` is all name."""
    before, after = [], []
    while text and not names.find(text):
        word, _, rest = text.partition(" ")
        is_operator = word in ("NOT", "TIDAK", "BUKAN") or CODE.match(rest) or names.find(rest)
        if text[0] == "(":
            before.append("(")
            text = text[1:].strip()
        elif text[-1] == ")" and text.count(")") > text.count("("):
            after.append(")")
            text = text[:-1].strip()
        elif OPERATORS.get(fold(word)) == "not" and (is_operator or word == "not"):
            before.append("not")
            text = rest
        else:
            break
    return [*before, *filter(None, [text]), *after]


def fault_of(tokens: list[str]) -> str | None:
    """Why a condition cannot become a premise, if it cannot."""
    levels: list[set[str]] = [set()]
    wants_name = True
    for token in tokens:
        if wants_name == (token in ("and", "or", ")")) or (token == ")" and len(levels) == 1):
            return "has an AND, an OR or a bracket out of place"
        wants_name = token in ("and", "or", "not", "(")
        if token == "(":
            levels.append(set())
        elif token == ")":
            levels.pop()
        elif token in ("and", "or"):
            levels[-1].add(token)
            if len(levels[-1]) > 1:
                return "mixes AND with OR; add brackets to say which is taken first"
        elif re.search(r"[<>=≤≥]", token):
            return (
                "compares a value; write that rule in a file of your own, or list it as a symptom"
            )
        elif len(items(token)) > 1:
            return "mixes a list with AND or OR; write the word between every two symptoms"
    return "is unfinished" if wants_name or len(levels) > 1 else None


def joined_names(text: str) -> list[str]:
    """The names of a condition that is to be read as a list."""
    bare = re.sub(r"^(?:if|jika)\s+", "", text, flags=re.I)
    parts = re.split(r"\s(?:AND|OR|DAN|ATAU|and|or|dan|atau|&|\+)\s", bare)
    return [part.strip("() ") for part in parts] if len(parts) > 1 else parts
