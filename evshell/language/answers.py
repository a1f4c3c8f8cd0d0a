"""Answers, written alike in a case, on the command line, at a prompt and in a table cell."""

import re
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from numbers import Integral, Rational
from typing import Any

import numpy as np

from evshell.errors import Error
from evshell.language.expressions import Constant
from evshell.language.locales import locale_of
from evshell.language.marks import CROSSES, TICKS
from evshell.language.model import Answer, RuleBase
from evshell.language.phrasing import short_name, value_names
from evshell.language.tokens import STRING, as_number, unquote
from evshell.language.variables import Variable
from evshell.language.writing import write_number
from evshell.words import did_you_mean, fold, listed, percent_hint, shown

Given = Answer | float | None  # None is unknown

UNKNOWN = frozenset({"", "?", "unknown", "na", "n/a", "nan"})
_SYNONYMS = {
    **dict.fromkeys(("yes", "y", "true", "x", 1.0, *TICKS), ("yes", "true")),
    **dict.fromkeys(("no", "n", "false", 0.0, *CROSSES), ("no", "false")),
}
_STRING = re.compile(rf"(?<!\\){STRING}")


def match_names(name: str, declared: Mapping[str, Any]) -> list[str]:
    """The name as written, or else all that differ from it in letter case alone."""
    if name in declared:
        return [name]
    folded = fold(name)
    return [other for other in declared if fold(other) == folded]


def find_variable(kb: RuleBase, name: str) -> Variable:
    if not isinstance(name, str):
        raise Error(f"a variable is named by text, not by {shown(repr(name))}")
    matches = kb.variables_named(name)
    if len(matches) == 1:
        return kb.variables[matches[0]]
    if matches:
        raise Error(f"{shown(name)} could be any of {listed(matches)}")
    if name in kb.lets:
        raise Error(f"{shown(name)} is defined by `let`; it is not a frame, input or number")
    titles = (variable.title for variable in kb.variables.values())
    hint = did_you_mean(name, [*titles, *kb.variables])
    if not hint and kb.questions:
        hint = (
            f"the questions are {listed(short_name(kb.variables[each]) for each in kb.questions)}"
        )
    raise Error(f"there is no frame, input or number {shown(name)}" + (f"; {hint}" if hint else ""))


def match_value(variable: Variable, text: str) -> int | None:
    """A value's index: as written, else ignoring case, else by number, else by its label."""
    spellings = variable.spellings or _index_spellings(variable)
    if text in spellings:
        return spellings[text]
    folded = fold(text)
    for key in (("value", folded), as_number(text), ("label", text), ("any label", folded)):
        if key in spellings:
            return spellings[key]
    return None


def _index_spellings(variable: Variable) -> dict[object, int | None]:
    spellings: dict[object, int | None] = {}
    for index, value in enumerate(variable.values):
        keys = [value, ("value", fold(value)), as_number(value)]
        if variable.labels:
            keys += [("label", variable.labels[index]), ("any label", fold(variable.labels[index]))]
        for key in keys:
            spellings[key] = None if key in spellings else index  # None marks an ambiguous one
    spellings.pop(None, None)
    variable.spellings.update(spellings)
    return spellings


def no_such_value(variable: Variable, text: str) -> tuple[str, str]:
    """A message and a hint."""
    alike = match_names(text, dict.fromkeys(variable.values))
    if len(alike) > 1:
        return f"{shown(text)} could be any of {listed(alike)}", "write it in its own letter case"
    # A code that looks like another is no misspelling of it.
    names = (*variable.values, *(variable.labels or ())) if as_number(text) is None else ()
    guess = did_you_mean(text, names)
    return (
        f"{shown(text)} is not a value of {shown(short_name(variable))}",
        guess or f"its values are {listed(value_names(variable).values())}",
    )


def parse_answers(kb: RuleBase, mapping: Mapping[str, Any]) -> dict[str, Answer | float]:
    """Only those that are known."""
    return {name: a for name, a in parse_pairs(kb, mapping.items()).items() if a is not None}


def add_answer(answers: dict[str, Given], name: str, answer: Given) -> None:
    """Of two different answers that are given together, neither can be taken for the later."""
    if answers.setdefault(name, answer) != answer:
        raise Error(
            f"{shown(name)} is answered twice; give one answer, "
            "with `a|b` if it is one of several, or `a@0.8` if it is doubtful"
        )


def parse_pairs(kb: RuleBase, pairs: Iterable[tuple[str, Any]]) -> dict[str, Given]:
    answers: dict[str, Given] = {}
    for name, value in pairs:
        if kb.ignored and fold(str(name)) in kb.ignored and not kb.variables_named(str(name)):
            continue
        variable = find_variable(kb, name)
        add_answer(answers, variable.name, parse_answer(kb, variable, value))
    return answers


def parse_answer(kb: RuleBase, variable: Variable, value: Any) -> Given:
    check_answerable(kb.questions, variable)
    if isinstance(value, str):
        return _parse_text(kb, variable, value)
    if isinstance(value, Answer):
        if not 0 < value.mask <= variable.everything:
            raise Error(f"{value} names no values of {shown(variable.name)}")
        return Answer(value.mask, _checked_confidence(variable, value.confidence))
    if isinstance(value, set | frozenset | list | tuple):
        return choose(variable, [_as_text(variable, item) for item in value])
    text = _as_text(variable, value)
    return choose(variable, [text]) if text else None


def check_answerable(questions: Mapping[str, Any], variable: Variable) -> None:
    if variable.name not in questions:
        raise Error(
            f"{shown(variable.name)} is a frame without `ask`, so it cannot be answered; "
            'add `ask "..."` to its declaration, or state `evidence` about it'
        )


def _as_text(variable: Variable, value: Any) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, bool | np.bool_):
        if variable.numbers:
            return str(int(value))
        return "true" if value else "false"
    if value is None or type(value).__name__ == "NAType":  # pandas' missing value
        return ""
    if isinstance(value, Integral) and abs(int(value)) < 10**300:
        return str(value)
    if isinstance(value, float | np.floating | Decimal):
        # Through its text, so that a float32 means the decimal that it prints as.
        return "" if str(value).lower() == "nan" else str(value)
    if isinstance(value, Rational) and abs(int(value.numerator)) < 10**300:
        return repr(float(value))
    raise Error(f"{shown(variable.name)} cannot be answered with this {type(value).__name__}")


def _parse_text(kb: RuleBase, variable: Variable, text: str) -> Given:
    if (index := match_value(variable, text)) is not None:
        return Answer(1 << index)
    text, confidence = text.strip(), None
    at = masked(text).rfind("@")
    if at >= 0 and match_value(variable, text) is None:
        text, confidence = (
            text[:at].strip(),
            _parse_confidence(kb, variable, text[at + 1 :].strip()),
        )
        if not text:
            raise Error(f"the answer to {shown(variable.name)} needs a value before `@`")
    if match_value(variable, text) is not None:
        return choose(variable, [text], confidence)
    pieces = (text[m.start() : m.end()] for m in re.finditer(r"(?<![^|])[^|]*", masked(text)))
    return choose(variable, [unquoted(piece.strip()) for piece in pieces], confidence)


def masked(text: str) -> str:
    """The text with what stands in quotes blanked out, so that symbols can be searched for."""
    return _STRING.sub(lambda match: '"' + "_" * (len(match[0]) - 2) + '"', text)


def unquoted(text: str) -> str:
    return unquote(text) if _STRING.fullmatch(text) else text


def _parse_confidence(kb: RuleBase, variable: Variable, text: str) -> float:
    if (number := as_number(text)) is not None:
        return number
    names = match_names(unquoted(text), kb.lets)
    if len(names) == 1 and isinstance(constant := kb.lets[names[0]], Constant):
        return constant.value
    constants = (name for name, let in kb.lets.items() if isinstance(let, Constant))
    hint = _number_hint(text) or did_you_mean(text, constants) or "write one such as `@ 0.8`"
    raise Error(f"{shown(text)} is not a degree of belief for {shown(variable.name)}; {hint}")


def _number_hint(text: str) -> str | None:
    if text.endswith("%") and (percent := as_number(text[:-1].strip())) is not None:
        return f"write {percent / 100:g} for {text}"
    if as_number(text.replace(",", ".")) is not None:
        return "decimals take a point, and thousands take no mark"
    return None


def _checked_confidence(variable: Variable, confidence: float) -> float:
    if not 0 <= confidence <= 1:
        hint = percent_hint(confidence)
        raise Error(
            f"the degree of belief for {shown(variable.name)} must be from 0 to 1, "
            f"not {write_number(confidence)}" + (f"; {hint}" if hint else "")
        )
    return confidence


def choose(variable: Variable, texts: Sequence[str], confidence: float | None = None) -> Given:
    """The answer that one of `texts` is true."""
    if variable.kind == "number":
        return _measure(variable, texts, confidence)
    if not texts:
        raise Error(f"the answer to {shown(variable.name)} names no value")
    confidence = 1.0 if confidence is None else _checked_confidence(variable, confidence)
    mask = 0
    for text in texts:
        index = _match_answer(variable, text)
        if index is None:
            if len(texts) == 1 and _is_unknown(variable, text):
                return None
            if variable.open and len(variable.values) > 1:
                return Answer(variable.everything)  # it settles no condition
            raise Error(_refusal(variable, text))
        mask |= 1 << index
    return Answer(mask, confidence)


def _match_answer(variable: Variable, text: str) -> int | None:
    if (index := match_value(variable, text)) is not None:
        return index
    if variable.yes is not None:
        locale, word = locale_of(variable.language), " ".join(text.casefold().split())
        if word in locale.yes or word in locale.no:
            return variable.yes if word in locale.yes else 1 - variable.yes
    number = as_number(text)
    for meaning in _SYNONYMS.get(text.lower() if number is None else number, ()):
        if variable.yes is not None:
            return variable.yes if meaning == "yes" else 1 - variable.yes
        if (index := match_value(variable, meaning)) is not None:
            return index
    return None


def _is_unknown(variable: Variable, text: str) -> bool:
    return text.lower() in UNKNOWN or text.lower() in locale_of(variable.language).unknown


def _refusal(variable: Variable, text: str) -> str:
    number = as_number(text)
    if variable.yes is not None and number is not None and 0 < number < 1:
        name = shown(short_name(variable))
        return (
            f"a bare {text} is ambiguous for the yes/no question {name}; "
            f"write `yes @ {text}` or `no @ {text}`"
        )
    return "; ".join(no_such_value(variable, text))


def _measure(variable: Variable, texts: Sequence[str], confidence: float | None) -> float | None:
    if confidence is not None or len(texts) != 1:
        raise Error(f"{shown(variable.name)} is a number: it takes one figure, without `@` or `|`")
    text = texts[0]
    number = as_number(text)
    if number is None:
        if _is_unknown(variable, text):
            return None
        hint = _number_hint(text) if "," in text else None
        message = f"{shown(short_name(variable))} takes a number, not {shown(text)}"
        raise Error(f"{message}; {hint}" if hint else message)
    if not variable.low <= number <= variable.high:
        bounds = f"{write_number(variable.low)}..{write_number(variable.high)}"
        raise Error(
            f"{write_number(number)} is outside the range {bounds} of {shown(short_name(variable))}"
        )
    return number
