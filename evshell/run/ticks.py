"""Ticks and crosses in the columns of yes/no questions. An `x` or a circle may be either."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from evshell.errors import Error
from evshell.language.marks import (
    CIRCLE,
    CROSSES,
    DASHES,
    FILLED,
    TICKS,
    TIMES,
    TYPED_TICKS,
    circle_is_in_doubt,
)
from evshell.run.cells import Coded

_TICKS = TICKS | TYPED_TICKS | {CIRCLE}
_EXES = frozenset(["x", TIMES])
_DENIALS = CROSSES | {"unchecked"}
_MEANINGS = dict.fromkeys(_TICKS | FILLED, "yes") | dict.fromkeys(_DENIALS, "no")
MARKS = frozenset([*_MEANINGS, *_EXES, *DASHES])


def mark_of(cell: Any) -> str:
    """Without the selector that makes an emoji of it."""
    return "" if cell is None else str(cell).replace("\ufe0f", "").strip().lower()


class Ticks:
    """What the marks mean in one table, judged from the cells of its first rows, by column."""

    def __init__(self, columns: Iterable[Sequence[Any]]) -> None:
        marks = [set(map(mark_of, cells)) for cells in columns]
        self._seen = set[str]().union(*marks) & MARKS
        self._meanings = dict(_MEANINGS)
        self.notes: list[str] = []
        if self._seen & (_TICKS | _EXES):
            self._meanings |= dict.fromkeys(DASHES, "no")
        crossed = [own for own in marks if own & _EXES]
        if circle_is_in_doubt(self._seen):
            del self._meanings[CIRCLE]
        elif not self._seen & _TICKS:
            self._meanings |= dict.fromkeys(_EXES, "yes")
        elif crossed and _x_denies(crossed):
            self._meanings |= dict.fromkeys(_EXES, "no")
            self.notes.append("Read `x` as no, since the table has ticks for yes.")

    def meaning(self, cell: Any) -> Any:
        """`yes` or `no` for a mark, and an Error for one that could be either."""
        mark = mark_of(cell) if isinstance(cell, str) else ""
        if mark in _EXES and mark not in self._meanings:
            return Error("an `x` among ticks could mean yes or no; write which")
        if mark == CIRCLE and mark not in self._meanings:
            return Error(f"`{CIRCLE}` beside other marks for yes could mean yes or no; write which")
        return self._meanings.get(mark, cell)

    def read(self, column: Coded) -> Coded:
        self._seen |= MARKS.intersection(map(mark_of, column.values))
        if self._meanings.get("x") == "yes" and self._seen & _TICKS and self._seen & _EXES:
            raise Error(
                "far down the table, both ticks and `x` turn up, so `x` could mean yes or no; "
                "write `yes` or `no` in its place"
            )
        if CIRCLE in self._meanings and circle_is_in_doubt(self._seen):
            raise Error(
                f"far down the table, both `{CIRCLE}` and other marks for yes turn up, so it "
                "could mean yes or no; write `yes` or `no` in its place"
            )
        return replace(column, values=list(map(self.meaning, column.values)))


def _x_denies(columns: list[set[str]]) -> bool:
    """It does if no other mark says no, and it stands beside ticks or is never left blank."""
    others = set[str]().union(*columns) - _EXES - _TICKS
    if not others <= {"", "?", "na", "n/a", "nan"}:
        return False
    return not others or any(own & _TICKS for own in columns)
