"""Importing a knowledge base: from an expert's tables, or from a Bayesian network."""

import os
import re
from collections.abc import Iterable
from numbers import Real
from pathlib import Path
from typing import Literal

from evshell.api.building import Draft
from evshell.errors import Error, option
from evshell.io.files import AnyPath
from evshell.io.numbers import Mark
from evshell.words import in_words

Names = str | Iterable[str] | None


def import_file(
    path: AnyPath,
    *more: AnyPath,
    disease: str | None = None,
    symptom: str | None = None,
    weight: str | None = None,
    ignore: Names = None,
    split: Names = None,
    whole: Names = None,
    rows: Literal["diseases", "symptoms"] | None = None,
    scale: float = 1.0,
    blank: float | None = None,
    frame: str = "disease",
    multiple: bool = False,
    other: bool = False,
    reliability: float = 1.0,
    language: str | None = None,
    sheet: Names = None,
    encoding: str | None = None,
    decimal: Mark | None = None,
) -> Draft:
    """An expert's tables, joined on their codes, or a `.bif` network, as rules.

    The options are those of `evshell import`.
    """
    paths = (path, *more)
    for each in paths:
        if not isinstance(each, str | os.PathLike):
            raise Error(f"import_file takes the paths of files, not a {type(each).__name__}")
    aside, lists, wholes, titles = map(_names, (ignore, split, whole, sheet))
    if networks := [p for p in paths if Path(p).name.lower().endswith((".bif", ".bif.gz"))]:
        from evshell.importers.networks import import_network

        named = disease, symptom, weight, rows, blank, language, decimal
        given = any(each is not None for each in named) or multiple or other or more
        given = given or aside or lists or wholes or titles
        if given or (scale, frame, reliability) != (1, "disease", 1):
            raise Error(
                f"{networks[0]} is a network, and is imported alone; the only option that applies "
                f"to it is {option('--encoding', 'encoding=')}"
            )
        return Draft.of(import_network(path, encoding), path)
    from evshell.importers.columns import Sheet
    from evshell.importers.joining import join
    from evshell.importers.namings import ReadingOptions
    from evshell.importers.symptoms import Shape, write_symptoms
    from evshell.io.reading import DATABASES, read_tables

    _check_number("the scale", scale, 1e-9, 1e9)
    _check_number("the reliability", reliability, 0, 1)
    _check_number("the weight for blanks", blank or 0, 0, 1)
    if rows not in (None, "diseases", "symptoms"):
        raise Error(f"the rows are `diseases` or `symptoms`, not {rows!r}")
    if not isinstance(frame, str) or not frame.strip():
        raise Error("the frame needs a name")
    if language is not None and not re.fullmatch(r"[A-Za-z]{2,3}(-\w+)*", str(language)):
        raise Error(f"the language is a code such as `en` or `id`, not {language!r}")
    if multiple and other:
        raise Error(
            f"{option('--other', 'other=True')} is not needed with "
            f"{option('--multiple', 'multiple=True')}: each disease may already be absent"
        )
    headings = [name for name in (disease, symptom, weight) if name]
    sheets = []
    for each in dict.fromkeys(str(os.fspath(own)) for own in paths):
        tables = read_tables(each, encoding, titles, headings, decimal=decimal)
        is_database = Path(each).suffix.lower() in DATABASES
        sheets += [
            Sheet(table, title or Path(each).stem, each, len(tables) > 1, is_database, scale)
            for title, table in tables.items()
        ]
        if not tables:
            raise Error(f"{each} holds no table")
    reading = ReadingOptions(disease, symptom, weight, rows, blank, aside, lists, wholes, titles)
    shape = Shape(frame, multiple, other, reliability, language)
    origin = in_words([Path(each).name for each in paths])
    return Draft.of(write_symptoms(join(sheets, reading), shape, origin), *paths)


def _names(given: Names) -> tuple[str, ...]:
    return (given,) if isinstance(given, str) else tuple(map(str, given or ()))


def _check_number(what: str, given: object, low: float, high: float) -> None:
    if not isinstance(given, Real) or not low <= float(given) <= high:
        raise Error(f"{what} must be a number from {low:g} to {high:g}, not {given!r}")
