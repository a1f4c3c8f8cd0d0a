"""The model in plain English, with labels in place of codes. `writing.py` gives the language."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import groupby

from evshell.language.expressions import Call, Constant, Expression, Read
from evshell.language.model import Answer, Query, Source, numbers_needed
from evshell.language.propositions import (
    TRUE,
    And,
    AtLeast,
    Compare,
    Is,
    Join,
    Or,
    Proposition,
    Relation,
    conditions,
    mentioned,
    tidy,
)
from evshell.language.tokens import STRING, is_path
from evshell.language.variables import Variable
from evshell.language.writing import quote, write_expression, write_number, write_proposition
from evshell.words import fold, in_words

_COMPARISONS = {
    "<": "is below",
    "<=": "is at most",
    ">": "is above",
    ">=": "is at least",
    "=": "equals",
    "!=": "differs from",
}
_ALL = 1 << 30  # no list is shortened


def brief(figure: float, digits: int = 4) -> str:
    """A strength as one would type it: with no trailing zeros, and never rounded to 1."""
    text = f"{figure:.{digits}g}"
    return f"{figure:.14g}" if text.lstrip("-") == "1" else text


def either(names: Sequence[str], most: int = 6) -> str:
    """`a, b or c`, or the first few and a count of the others."""
    if len(names) > most:
        names = [*names[:4], f"one of {len(names) - 4:,} others"]
    *others, last = names
    return f"{', '.join(others)} or {last}" if others else last


@lru_cache(maxsize=64)  # a sentence may name one value of thousands
def value_names(variable: Variable) -> dict[str, str]:
    """Each value as people read it: its label, with the code only if two labels are the same."""
    pairs = zip(variable.values, variable.labels or variable.values, strict=True)
    names = {value: label or value for value, label in pairs}
    uses = Counter(names.values())
    return {
        v: name if uses[name] == 1 or name == v else f"{name} ({v})" for v, name in names.items()
    }


def values_named(variable: Variable, values: Sequence[str]) -> list[str]:
    names = value_names(variable)
    return [names[value] for value in values]


def _is_question(variable: Variable) -> bool:
    return variable.title != variable.name and (not variable.label or variable.label[-1] == "?")


def _is_finding(variable: Variable) -> bool:
    """A yes/no variable with a label, which applies or does not."""
    return (
        variable.yes is not None and variable.title != variable.name and not _is_question(variable)
    )


def name_of(variable: Variable) -> str:
    """Its title for the middle of a sentence: in quotes if it may be a sentence itself."""
    in_quotes = _is_question(variable) or _is_finding(variable)
    return f'"{variable.title}"' if in_quotes else variable.title


def short_name(variable: Variable) -> str:
    """For a prompt or a message: its label, or else its name unless that looks like a code."""
    is_code = any(letter.isdigit() for letter in variable.name)
    return variable.title if variable.label or is_code else variable.name


def subject_of(variable: Variable) -> str:
    """What stands before `is`."""
    return f"the answer to {name_of(variable)}" if _is_question(variable) else name_of(variable)


def is_labelled(p: Proposition) -> bool:
    """Whether people know any of its names or values by other words."""
    return any(v.title != v.name or v.labels for v in mentioned(p))


def query_words(query: Query) -> str:
    is_let = is_path(query.text) or re.fullmatch(STRING, query.text)
    if query.label or is_let or not is_labelled(query.proposition):
        return query.label or query.text
    return proposition_words(query.proposition)


def set_words(frame: Variable, values: Sequence[str]) -> str:
    """`flu or cold`, `anything but flu`, or `anything`."""
    if len(values) == len(frame.values):
        return "anything"
    outside = fewer_outside(frame, values)
    return "anything but " * bool(outside) + either(values_named(frame, outside or values))


def fewer_outside(frame: Variable, values: Sequence[str]) -> list[str]:
    """The values that a large set leaves out, if those are the shorter way to name it."""
    inside = set(values)
    outside = [value for value in frame.values if value not in inside]
    return outside if len(values) > max(4, len(outside)) else []


def expression_words(e: Expression) -> str:
    def name(part: Read | Call) -> str | None:
        if isinstance(part, Call):
            return part.title
        plain = part.variable.title == part.variable.name
        return quote(part.variable.name) if plain else name_of(part.variable)

    return write_expression(e, name=name)


def proposition_words(p: Proposition) -> str:
    if isinstance(p, Is):
        return _condition(p)
    if isinstance(p, Compare | Relation):
        text = " ".join(_comparison(p))
        return f"it is false that {text}" if isinstance(p, Relation) and p.negated else text
    if isinstance(p, AtLeast):
        return _count(p)
    if len(mentioned(p)) == 1:
        if isinstance(joined := tidy(p), Is) and isinstance(p, Or):
            return proposition_words(joined)
        if span := _range(p):
            return span
    return (" and " if isinstance(p, And) else " or ").join(_parts(p)) or write_proposition(p)


def _condition(p: Is) -> str:
    variable, named = p.variable, p.variable.named(p.holds)
    name = subject_of(variable)
    if len(named) in (0, len(variable.values)):
        if not is_labelled(p):
            return write_proposition(p)
        return f"{name} has {'any' if named else 'no'} value"
    if _is_finding(variable):
        return f"{name} {'applies' if _side(p) else 'does not apply'}"
    if p.negated and variable.yes is None:
        first, *others = denied = values_named(variable, variable.named(p.mask))
        if len(others) > 1:
            return f"{name} is none of {in_words(denied, 6)}"
        return f"{name} is neither {first} nor {others[0]}" if others else f"{name} is not {first}"
    return f"{name} is {set_words(variable, named)}"


def _side(p: Proposition) -> bool | None:
    """Whether a finding applies; None for any other proposition."""
    if isinstance(p, Is) and _is_finding(p.variable) and p.holds.bit_count() == 1:
        return p.holds.bit_length() - 1 == p.variable.yes
    return None


def _findings(parts: Sequence[Proposition]) -> list[str]:
    return [name_of(mentioned(part)[0]) for part in parts]


def _parts(p: And | Or) -> Iterator[str]:
    """Findings that stand together share their verb."""
    for side, run in groupby(p.parts, _side):
        parts = list(run)
        if side is None or len(parts) == 1:
            for part in parts:
                words = proposition_words(part)
                yield f"({words})" if isinstance(part, And | Or) else words
        elif isinstance(p, And):
            yield f"{in_words(_findings(parts), _ALL)} {'apply' if side else 'do not apply'}"
        else:
            yield f"{either(_findings(parts), _ALL)} {'applies' if side else 'does not apply'}"


def _count(p: AtLeast) -> str:
    sides = set(map(_side, p.parts))
    if sides in ({True}, {False}):
        verb = "apply" if True in sides else "do not apply"
        return f"at least {p.needed} of {in_words(_findings(p.parts), _ALL)} {verb}"
    return f"at least {p.needed} of these hold ({'; '.join(map(proposition_words, p.parts))})"


def _comparison(p: Compare | Relation) -> tuple[str, str]:
    """Its subject, and what it says of it."""
    left, right, operator = p.left, p.right, p.operator
    if isinstance(left, Constant):
        left, right, operator = right, left, operator.translate(str.maketrans("<>", "><"))
    asked = isinstance(left, Read) and _is_question(left.variable)
    subject = "the answer to " * asked + expression_words(left)
    return subject, f"{_COMPARISONS[operator]} {expression_words(right)}"


def _range(p: Join) -> str | None:
    """`aspect is above 112 and below 248`."""
    said = [_comparison(part) for part in p.parts if isinstance(part, Compare)]
    if not isinstance(p, And) or len(said) != 2 or len(p.parts) != 2:
        return None
    (subject, first), (other, second) = said
    alike = subject == other and first.startswith("is ")
    return f"{subject} {first} and {second.removeprefix('is ')}" if alike else None


def reply_words(variable: Variable, answer: Answer | float | None) -> str:
    """`yes`, `dry or wet (0.8 sure)` or `38.5`."""
    if not isinstance(answer, Answer):
        return "unknown" if answer is None else write_number(answer)
    doubt = f" ({brief(answer.confidence)} sure)" if answer.confidence < 1 else ""
    return either(values_named(variable, variable.named(answer.mask))) + doubt


def answer_words(variable: Variable, answer: Answer | float | None) -> str:
    """What follows `you answered`: `cough = dry`, or `yes to "Yellow leaves"`."""
    if answer is None:
        return f"{name_of(variable)} is unanswered"
    if _is_question(variable) or _is_finding(variable):
        return f"{reply_words(variable, answer)} to {name_of(variable)}"
    return f"{variable.title} = {reply_words(variable, answer)}"


def source_words(source: Source) -> str:
    """`rule chest`, `evidence at line 7`, or `the rule on "Yellow leaves"` for one named `G01`."""
    kind = "evidence" if source.premise == TRUE else "rule"
    if source.span and source.name.startswith(f"line {source.span.line}"):
        return f"{kind} at {source.name}"
    decoded = _decoded(source)
    return f"the {kind} {decoded}" if decoded else f"{kind} {source.name}"


def source_name(source: Source) -> str:
    """For a box or a list of rules, where the word `rule` goes without saying."""
    return _decoded(source) or source.name


def _decoded(source: Source) -> str | None:
    """The name in words, if it is made of the codes of what the source reads or concludes."""
    read = (*mentioned(source.premise), *numbers_needed(source))
    meanings = {fold(v.name): f"on {name_of(v)}" for v in read if v.title != v.name}
    for claim in source.claims:
        for p in conditions(claim.conclusion):
            if isinstance(p, Is) and p.variable.title != p.variable.name:
                meanings.setdefault(fold(p.variable.name), f"for {name_of(p.variable)}")
            if isinstance(p, Is) and p.variable.labels:
                side, names = "against" if p.negated else "for", value_names(p.variable)
                for value in p.variable.named(p.mask):
                    if names[value] != value:
                        meanings.setdefault(fold(value), f"{side} {names[value]}")
    if whole := meanings.get(fold(source.name)):
        return whole
    # Within a longer name, only a word with letters and digits is surely a code.
    words = re.findall(r"[^\s_,:;()+&>/-]+", source.name)
    codes = [word for word in words if fold(word) in meanings and re.search(r"\d", word)]
    if not codes or (len(codes) == 1 and codes[0].isdigit() and codes[0] != words[0]):
        return None
    rest = [word for word in words if word not in codes and word not in ("for", "against")]
    remark = f" ({' '.join(rest)})" if rest else ""
    return " ".join(meanings[fold(code)] for code in codes) + remark
