"""The `table` statement: a frame's probabilities for each combination of its parents' values."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import product
from math import prod
from typing import NoReturn

import numpy as np

from evshell.belief.tolerance import SLACK, TOLERANCE
from evshell.language import limits
from evshell.language.answers import match_value, no_such_value
from evshell.language.expressions import Constant
from evshell.language.model import Claim, ProbabilityTable, Source
from evshell.language.propositions import Is, all_of
from evshell.language.reporter import attempt, each
from evshell.language.scope import Scope
from evshell.language.syntax import Syntax, Token, parts
from evshell.language.tokens import STRING, as_number, unquote
from evshell.language.variables import Variable
from evshell.language.writing import quote_value, write_condition
from evshell.words import listed, percent_hint, shown

_ROW = re.compile(rf'((?:[^"#:]++|{STRING})*+)(?::([^#]*+))?+')
_VALUE = re.compile(rf'{STRING}|[^\s,"]+')
_FIGURES = re.compile(r"[-+0-9.eE,\s]*")


def tables(scope: Scope, statements: Sequence[Syntax]) -> tuple[ProbabilityTable, ...]:
    found: dict[Variable, ProbabilityTable] = {}
    room = limits.PROBABILITIES

    def add(statement: Syntax) -> None:
        nonlocal room
        _, name, _, *given, rows = parts(statement)
        frame, *parents = frames = each(lambda word: _frame(scope, word), [name, *given[::2]])
        for place, word in enumerate(given[::2], 1):
            if frames[place] in frames[:place]:
                scope.report.fail(word, "bad-table", f"{shown(word.text)} is listed twice")
        if frame in found:
            message = f"{shown(frame.name)} already has a table"
            scope.report.fail(name, "duplicate-table", message, see=found[frame].span)
        room -= prod(len(each.values) for each in frames)
        if room < 0:
            limit = f"{limits.PROBABILITIES:,}"
            scope.report.refuse(name, f"the tables pass the limit of {limit} probabilities")
        found[frame] = _Rows(scope, frame, tuple(parents), rows.whole()).table(name)

    for statement in statements:
        attempt(add, statement)
    return tuple(found.values())


def row_rule(table: ProbabilityTable, row: int) -> Source:
    places = np.unravel_index(row, [len(parent.values) for parent in table.parents])
    given = [Is(v, 1 << int(place)) for v, place in zip(table.parents, places, strict=True)]
    chances = table.chances[row].tolist()
    stated = {Is(table.frame, 1 << i): chance for i, chance in enumerate(chances) if chance}
    values = ", ".join(quote_value(p.variable.named(p.mask)[0]) for p in given)
    claims = ", ".join(f"{write_condition(p)} @ {chance:.12g}" for p, chance in stated.items())
    return Source(
        f"{table.frame.name} given {values}",
        all_of(given),
        tuple(Claim(p, Constant(chance)) for p, chance in stated.items()),
        Constant(1.0),
        text=f"if {' and '.join(map(write_condition, given))} then {claims}",
        span=table.file.span(*table.extents[row]),
    )


def _frame(scope: Scope, word: Syntax) -> Variable:
    frame = scope.resolve(word)
    if not isinstance(frame, Variable) or frame.kind != "frame":
        hint = "a table is over frames; one with `ask` can be answered"
        scope.report.fail(word, "wrong-kind", f"{shown(word.text)} is not a frame", hint)
    return frame


class _Rows:
    """The lines between a table's brackets. They are read in bulk, and never become tokens."""

    def __init__(
        self, scope: Scope, frame: Variable, parents: tuple[Variable, ...], block: Token
    ) -> None:
        self.scope, self.frame, self.parents, self.block = scope, frame, parents, block
        self.places: list[dict[str, int]] = [{} for _ in parents]  # of each value as written
        self.extents: dict[int, tuple[int, int]] = {}  # of each row in the file

    def table(self, name: Syntax) -> ProbabilityTable:
        count = prod(len(parent.values) for parent in self.parents)
        chances = np.empty((count, len(self.frame.values)))
        for extent, values, figures in self._lines():
            row = self._row(extent, values)
            if row in self.extents:
                self._fail(extent, "this row is given twice")
            self.extents[row] = extent
            chances[row] = self._figures(extent, figures)
        if len(self.extents) < count:
            keys = enumerate(product(*(parent.values for parent in self.parents)))
            missing = next(key for row, key in keys if row not in self.extents)
            message = f"this table has no row for {shown(', '.join(map(quote_value, missing)))}"
            self.scope.report.fail(name, "bad-table", message, "for some rows only, write rules")
        for row, column in np.argwhere((chances < 0) | (chances > 1 + SLACK))[:1].tolist():
            hint = percent_hint(chances[row, column])
            self._fail(self.extents[row], "a probability lies from 0 to 1", hint)
        totals = chances.sum(axis=1)
        for row in np.flatnonzero(abs(totals - 1) > SLACK + TOLERANCE)[:1].tolist():
            self._fail(self.extents[row], f"this row sums to {totals[row]:.6g}, not 1")
        chances /= totals[:, None]
        chances.flags.writeable = False
        extents = tuple(self.extents[row] for row in range(count))
        return ProbabilityTable(
            self.frame, self.parents, chances, name.span, self.block.file, extents
        )

    def _lines(self) -> Iterator[tuple[tuple[int, int], str, str]]:
        start = self.block.start + 1
        for line in self.block.written[1:-1].split("\n"):
            found = _ROW.match(line)
            assert found is not None
            extent = start + len(line) - len(line.lstrip()), start + len(found[0].rstrip())
            if found[2] is not None:
                yield extent, found[1], found[2]
            elif line.strip()[:1] not in ("", "#"):
                values = ", ".join(quote_value(parent.values[0]) for parent in self.parents)
                hint = f"each row takes one line, which starts like {shown(f'{values}:')}"
                self._fail((extent[0], start + len(line)), "expected values, then `:`", hint)
            start += len(line) + 1

    def _row(self, extent: tuple[int, int], text: str) -> int:
        words = _VALUE.findall(text)
        if len(words) != len(self.parents):
            names = listed(parent.name for parent in self.parents)
            self._fail(extent, f"a row starts with one value for each of {names}")
        row = 0
        for parent, places, word in zip(self.parents, self.places, words, strict=True):
            if word not in places:
                value = unquote(word) if word.startswith('"') else word
                if (place := match_value(parent, value)) is None:
                    self._fail(extent, *no_such_value(parent, value))
                places[word] = place
            row = row * len(parent.values) + places[word]
        return row

    def _figures(self, extent: tuple[int, int], text: str) -> list[float]:
        words, wanted = text.replace(",", " ").split(), len(self.frame.values)
        if len(words) == wanted and _FIGURES.fullmatch(text):
            with suppress(ValueError):
                return list(map(float, words))
        for word in words:
            if as_number(word) is None:
                self._fail(extent, f"{shown(word)} is not a number")
        message = f"{shown(self.frame.name)} needs {wanted} probabilities, not {len(words)}"
        hint = "decimals take a point, as in 0.8" if re.search(r"\b0,\d+(?![.\d])", text) else None
        self._fail(extent, message, hint)

    def _fail(self, extent: tuple[int, int], message: str, hint: str | None = None) -> NoReturn:
        at = Token("ROWS", "", self.block.file, *extent)
        self.scope.report.fail(at, "bad-table", message, hint)
