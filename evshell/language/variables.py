"""Frames, inputs and numbers. A set of values is an int whose bit i stands for value i."""

import math
from dataclasses import dataclass, field
from typing import Literal

from evshell.belief.frame import members as members
from evshell.language.locales import LOCALES, locale_of

Kind = Literal["frame", "input", "number"]
YES_NO = ("yes", "no")


@dataclass(frozen=True, slots=True)
class Span:
    """A stretch of a file. Lines and columns count from 1; the end is exclusive."""

    file: str
    line: int
    column: int
    end_line: int
    end_column: int

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.column}"


@dataclass(frozen=True, eq=False, slots=True)
class Variable:
    """One declaration; two variables are equal only if they are the same object."""

    name: str
    kind: Kind
    values: tuple[str, ...] = field(default=(), repr=False)
    labels: tuple[str, ...] | None = field(default=None, repr=False)  # of the values
    numbers: tuple[float, ...] | None = field(default=None, repr=False)  # if all values are
    low: float = field(default=-math.inf, repr=False)
    high: float = field(default=math.inf, repr=False)
    span: Span | None = field(default=None, repr=False)
    label: str | None = field(default=None, repr=False)
    ask: str | None = field(default=None, repr=False)
    language: str = field(default="en", repr=False)
    # An open input or number takes any answer, but only its values or its `known` range count.
    open: bool = field(default=False, repr=False)
    known: tuple[float, float] = field(default=(-math.inf, math.inf), repr=False)
    calibrated: bool = field(default=False, repr=False)  # shares of plausibility are probabilities
    shortlist: float | None = field(default=None, repr=False)  # the probability that it must hold
    # Each spelling of a value, filled in when `match_value` first needs it.
    spellings: dict[object, int | None] = field(default_factory=dict, init=False, repr=False)

    @property
    def title(self) -> str:
        """What people know it as: its label, or else its question, or else its name."""
        echoes_name = self.ask is not None and self.ask.rstrip("?").lower() == self.name.lower()
        return self.label or (None if echoes_name else self.ask) or self.name

    @property
    def everything(self) -> int:
        return (1 << len(self.values)) - 1

    @property
    def yes(self) -> int | None:
        """The index of `yes` if the values are yes and no, in English or the file's language."""
        if self.values == YES_NO:
            return 0
        if len(self.values) != 2:
            return None
        folded = [value.casefold() for value in self.values]
        for locale in LOCALES["en"], locale_of(self.language):
            if set(folded) == {locale.yes[0], locale.no[0]}:
                return folded.index(locale.yes[0])
        return None

    def named(self, mask: int) -> tuple[str, ...]:
        return tuple(self.values[i] for i in members(mask))
