"""The model in plain words, with labels in place of codes. `writing.py` gives the language."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache, reduce
from itertools import groupby, pairwise

from evshell.language.expressions import Call, Constant, Expression, Read
from evshell.language.model import Answer, Query
from evshell.language.propositions import (
    And,
    AtLeast,
    Compare,
    Is,
    Join,
    Or,
    Proposition,
    Relation,
    mentioned,
    negate,
    pin_a_count,
    tidy,
)
from evshell.language.tokens import STRING, is_path
from evshell.language.variables import YES_NO, Variable
from evshell.language.writing import quote, write_expression, write_number, write_proposition
from evshell.translation import _, current_language, in_english, marked, plural, with_local_marks
from evshell.words import in_words

# Each as a clause, and as the second half of a range.
_COMPARISONS = {
    "<": (marked("{subject} is below {limit}"), marked("{clause} and below {limit}")),
    "<=": (marked("{subject} is at most {limit}"), marked("{clause} and at most {limit}")),
    ">": (marked("{subject} is above {limit}"), marked("{clause} and above {limit}")),
    ">=": (marked("{subject} is at least {limit}"), marked("{clause} and at least {limit}")),
    "=": (marked("{subject} equals {limit}"), marked("{clause} and equals {limit}")),
    "!=": (marked("{subject} differs from {limit}"), marked("{clause} and differs from {limit}")),
}
_ALL = 1 << 30  # no list is shortened


def brief(figure: float, digits: int = 4) -> str:
    """A strength as one would type it: with no trailing zeros, and never rounded to 1."""
    text = f"{figure:.{digits}g}"
    return with_local_marks(f"{figure:.14g}" if text.lstrip("-") == "1" else text)


def either(names: Sequence[str], most: int = 6) -> str:
    """`a, b or c`, or the first few and a count of the others."""
    if len(names) > most:
        names = [*names[:4], plural("{count} other", "one of {count} others", len(names) - 4)]
    *several, last = names
    return _("{several} or {last}", several=", ".join(several), last=last) if several else last


def value_names(variable: Variable) -> dict[str, str]:
    """Each value as people read it: its label, with the code only if two labels are the same."""
    return _value_names(variable, current_language())


@lru_cache(maxsize=64)  # a sentence may name one value of thousands
def _value_names(variable: Variable, _language: str) -> dict[str, str]:
    pairs = zip(variable.values, variable.labels or variable.values, strict=True)
    names = {value: label or value for value, label in pairs}
    if _is_plain_yes_no(variable):
        names = {"yes": _("yes"), "no": _("no")}
    uses = Counter(names.values())
    return {
        v: name if uses[name] == 1 or name == v else f"{name} ({v})" for v, name in names.items()
    }


def values_named(variable: Variable, values: Sequence[str]) -> list[str]:
    names = value_names(variable)
    return [names[value] for value in values]


def _is_plain_yes_no(variable: Variable) -> bool:
    """Its values are evshell's own words, not the author's."""
    return variable.values == YES_NO and set(variable.labels or ()) <= {"", *YES_NO}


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
    name = name_of(variable)
    return _("the answer to {name}", name=name) if _is_question(variable) else name


def is_labelled(p: Proposition) -> bool:
    """Whether people know any of its names or values by other words."""
    return any(v.title != v.name or v.labels for v in mentioned(p))


def query_words(query: Query) -> str:
    is_let = is_path(query.text) or re.fullmatch(STRING, query.text)
    reads_as_written = in_english() and not is_labelled(query.proposition)
    if query.label or is_let or reads_as_written:
        return query.label or query.text
    return proposition_words(query.proposition)


def set_words(frame: Variable, values: Sequence[str]) -> str:
    """`flu or cold`, `anything but flu`, or `anything`."""
    if len(values) == len(frame.values):
        return _("anything")
    if outside := fewer_outside(frame, values):
        return _("anything but {values}", values=either(values_named(frame, outside)))
    return either(values_named(frame, values))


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

    if isinstance(e, Constant):
        return with_local_marks(write_number(e.value))
    return write_expression(e, name=name)  # in a formula, commas part the arguments


def proposition_words(p: Proposition) -> str:
    if isinstance(p, Is):
        return _condition(p)
    if isinstance(p, Compare | Relation):
        subject, operator, limit = _comparison(p)
        clause = _(_COMPARISONS[operator][0], subject=subject, limit=limit)
        is_denied = isinstance(p, Relation) and p.negated
        return _("it is false that {clause}", clause=clause) if is_denied else clause
    if isinstance(p, AtLeast) and p.at_most:
        return _count(marked("at most {count}"), len(p.parts) - p.needed, [*map(negate, p.parts)])
    if isinstance(p, AtLeast):
        return _count(marked("at least {count}"), p.needed, p.parts)
    if len(mentioned(p)) == 1:
        if isinstance(joined := tidy(p), Is) and isinstance(p, Or):
            return proposition_words(joined)
        if span := _range(p):
            return span
    if not p.parts:
        return write_proposition(p)
    both = marked("{several} and {last}") if isinstance(p, And) else marked("{several} or {last}")
    return reduce(lambda several, last: _(both, several=several, last=last), _parts(p))


def _condition(p: Is) -> str:
    variable, named = p.variable, p.variable.named(p.holds)
    name = subject_of(variable)
    if len(named) in (0, len(variable.values)):
        if in_english() and not is_labelled(p):
            return write_proposition(p)
        return (
            _("{name} has any value", name=name) if named else _("{name} has no value", name=name)
        )
    if _is_finding(variable):
        return _applies(name, bool(finding_side(p)))
    if _is_plain_yes_no(variable):
        return _("{name} is yes", name=name) if "yes" in named else _("{name} is no", name=name)
    if not p.negated or variable.yes is not None:
        return _("{name} is {values}", name=name, values=set_words(variable, named))
    match values_named(variable, variable.named(p.mask)):
        case [value]:
            return _("{name} is not {value}", name=name, value=value)
        case [first, second]:
            return _(
                "{name} is neither {first} nor {second}", name=name, first=first, second=second
            )
        case denied:
            return _("{name} is none of {values}", name=name, values=in_words(denied, 6))


def _applies(finding: str, side: bool) -> str:
    message = marked("{finding} applies") if side else marked("{finding} does not apply")
    return _(message, finding=finding)


def finding_side(p: Proposition) -> bool | None:
    """Whether a finding applies; None for any other proposition."""
    if isinstance(p, Is) and _is_finding(p.variable) and p.holds.bit_count() == 1:
        return p.holds.bit_length() - 1 == p.variable.yes
    return None


def _findings(parts: Sequence[Proposition]) -> list[str]:
    return [name_of(mentioned(part)[0]) for part in parts]


def _parts(p: And | Or) -> Iterator[str]:
    """The halves of an `exactly` are told once. Findings that stand together share their verb."""
    for place, (least, most) in enumerate(pairwise(p.parts if isinstance(p, And) else ())):
        if isinstance(least, Or | AtLeast) and pin_a_count(least, most):
            yield from _parts(And(p.parts[:place]))
            yield _count(marked("exactly {count}"), least.needed, least.parts)
            yield from _parts(And(p.parts[place + 2 :]))
            return
    for side, run in groupby(p.parts, finding_side):
        parts = list(run)
        if side is None or len(parts) == 1:
            for part in parts:
                words = proposition_words(part)
                yield f"({words})" if isinstance(part, And | Or) else words
        elif isinstance(p, And):
            message = marked("{findings} apply") if side else marked("{findings} do not apply")
            yield _(message, findings=in_words(_findings(parts), _ALL))
        else:
            yield _applies(either(_findings(parts), _ALL), side)


def _count(bound: str, count: int, parts: Sequence[Proposition]) -> str:
    sides, number = set(map(finding_side, parts)), _(bound, count=count)
    if sides not in ({True}, {False}):
        clauses = "; ".join(map(proposition_words, parts))
        return plural(
            "{number} of these holds ({clauses})",
            "{number} of these hold ({clauses})",
            count,
            number=number,
            clauses=clauses,
        )
    words = {"number": number, "findings": in_words(_findings(parts), _ALL)}
    if True in sides:
        return plural(
            "{number} of {findings} applies", "{number} of {findings} apply", count, **words
        )
    return plural(
        "{number} of {findings} does not apply",
        "{number} of {findings} do not apply",
        count,
        **words,
    )


def _comparison(p: Compare | Relation) -> tuple[str, str, str]:
    """Its subject, its operator and its limit."""
    left, right, operator = p.left, p.right, p.operator
    if isinstance(left, Constant):
        left, right, operator = right, left, operator.translate(str.maketrans("<>", "><"))
    subject = expression_words(left)
    if isinstance(left, Read) and _is_question(left.variable):
        subject = subject_of(left.variable)
    return subject, operator, expression_words(right)


def _range(p: Join) -> str | None:
    """`aspect is above 112 and below 248`."""
    said = [_comparison(part) for part in p.parts if isinstance(part, Compare)]
    if not isinstance(p, And) or len(said) != 2 or len(p.parts) != 2:
        return None
    (subject, first, _limit), (other, second, limit) = said
    if subject != other or first in ("=", "!="):
        return None
    return _(_COMPARISONS[second][1], clause=proposition_words(p.parts[0]), limit=limit)


def reply_words(variable: Variable, answer: Answer | float | None) -> str:
    """`yes`, `dry or wet (0.8 sure)` or `38.5`."""
    if not isinstance(answer, Answer):
        return _("unknown") if answer is None else with_local_marks(write_number(answer))
    reply = either(values_named(variable, variable.named(answer.mask)))
    if answer.confidence < 1:
        return _("{reply} ({degree} sure)", reply=reply, degree=brief(answer.confidence))
    return reply


def answer_words(variable: Variable, answer: Answer | float | None) -> str:
    """What follows `you answered`: `cough = dry`, or `yes to "Yellow leaves"`."""
    if answer is None:
        return unanswered_words([variable])
    reply = reply_words(variable, answer)
    if _is_question(variable) or _is_finding(variable):
        return _("{reply} to {question}", reply=reply, question=name_of(variable))
    return f"{variable.title} = {reply}"


def unanswered_words(variables: Sequence[Variable]) -> str:
    names = in_words([name_of(variable) for variable in variables])
    return plural("{names} is unanswered", "{names} are unanswered", len(variables), names=names)
