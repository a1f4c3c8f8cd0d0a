"""Choosing a file's features by their attributes, as in `slides.shp#year<2000`."""

import re
from dataclasses import replace
from typing import Any

import numpy as np

from evshell.errors import Error
from evshell.language.answers import match_names
from evshell.language.propositions import COMPARISONS
from evshell.language.tokens import as_number
from evshell.maps.vectors import Features
from evshell.words import fold, listed, shown

_FILTER = re.compile(r"(.*?)\s*(<=|>=|!=|==?|<|>)\s*(.*)", re.DOTALL)
_DATE = re.compile(r"\d{4}-\d\d-\d\d")


def filtered(features: Features, text: str) -> Features:
    """Those that pass `ATTRIBUTE OPERATOR VALUE`. One with a blank there passes no filter."""
    match = _FILTER.fullmatch(text.strip())
    assert match, "a filter is a part that holds an operator"
    name, operator, wanted = match[1], match[2].replace("==", "="), match[3].strip("\"'")
    if not (names := match_names(name, features.attributes)):
        known = listed(features.attributes, 30) or "none"
        raise Error(f"{features.file} has no attribute {shown(name)}; it has {known}")
    cells = [cell_text(cell) for cell in features.attributes[names[0]]]
    values = [value for value in dict.fromkeys(cells) if value]
    try:
        passing = {value for value in values if _passes(value, operator, wanted)}
    except Error as error:
        raise Error(f"{features.file}#{text}: {error}") from None
    if not passing:
        raise Error(f"nothing in {features.file} has {text}; it has {listed(values) or 'blanks'}")
    kept = np.array([cell in passing for cell in cells])
    attributes = {name: field[kept] for name, field in features.attributes.items()}
    return replace(features, shapes=features.shapes[kept], attributes=attributes)


def cell_text(cell: Any) -> str:
    return "" if cell is None or cell != cell else str(cell).strip()


def _passes(value: str, operator: str, wanted: str) -> bool:
    if operator in ("=", "!="):
        return (_key(value) in map(_key, wanted.split("|"))) == (operator == "=")
    if _DATE.fullmatch(wanted) and (date := _DATE.match(value)):
        return bool(COMPARISONS[operator](date[0], wanted))
    number, bound = as_number(value), as_number(wanted)
    if number is None or bound is None:
        raise Error(
            f"cannot compare {shown(value)} with {shown(wanted)}; `{operator}` takes two numbers "
            "such as 1.5, or two dates such as 2019-12-31"
        )
    return bool(COMPARISONS[operator](number, bound))


def _key(text: str) -> float | str:
    """1.0 is 1, and letter case does not count."""
    number = as_number(text.strip())
    return fold(text.strip()) if number is None else number
