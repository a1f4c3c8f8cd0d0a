"""What is left of the sources once the answers are in: pieces of evidence over frames alone."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import accumulate

import numpy as np

from evshell.engine.arithmetic.arrays import Floats
from evshell.engine.cases import PerCase
from evshell.language.propositions import (
    TRUE,
    Is,
    Proposition,
    any_of,
    mentioned,
    negate,
)
from evshell.language.propositions import conjuncts as conjuncts
from evshell.language.propositions import tidy as tidy
from evshell.language.variables import YES_NO, Variable

# The sets of each frame's values whose Bel and Pl are wanted.
Asks = Mapping[Variable, tuple[int, ...]]


@dataclass(frozen=True, slots=True)
class Piece:
    """Exactly one outcome happens, and then holds wherever the premise does.

    TRUE is the outcome that says nothing. Pieces are equal if their structure is, so that one
    plan serves every block of cases.
    """

    premise: Proposition
    outcomes: tuple[Proposition, ...]
    weights: tuple[PerCase, ...] = field(compare=False)  # one for each outcome; they sum to 1
    name: str = field(compare=False)
    frames: tuple[Variable, ...] = field(compare=False)

    @property
    def certain(self) -> bool:
        return self.outcomes[-1] is not TRUE


GroundRule = Piece


def piece(
    name: str, premise: Proposition, outcomes: Iterable[Proposition], weights: Iterable[PerCase]
) -> Piece:
    """A piece in normal form. One on a single frame has no premise, only sets of values."""
    premise, claims = tidy(premise), tuple(map(tidy, outcomes))
    frames = tuple({v: None for p in (premise, *claims) if p is not TRUE for v in mentioned(p)})
    if len(frames) <= 1 and premise is not TRUE:
        claims = tuple(tidy(any_of([negate(premise), claim])) for claim in claims)
        premise = TRUE
    return Piece(premise, claims, tuple(weights), name, frames)


def values_of(p: Proposition, frame: Variable) -> int:
    """The set of values that an outcome on one frame allows."""
    return p.holds if isinstance(p, Is) else frame.everything if p is TRUE else 0


@lru_cache(maxsize=1 << 16)
def switch(name: str) -> Is:
    """`yes` on a hidden frame. Premises only ever need it on, so unforced is as good as off.

    One name gives one frame, so that the pieces of different blocks compare equal.
    """
    return Is(Variable(name, "frame", YES_NO), 1)


def prior(name: str, frame: Variable, chances: Iterable[float]) -> Piece:
    stated = {Is(frame, 1 << i): chance for i, chance in enumerate(chances) if chance}
    return piece(name, TRUE, stated, stated.values())


def even_odds(frame: Variable) -> Piece:
    return prior(f"even odds:{frame.name}", frame, [1 / len(frame.values)] * len(frame.values))


@dataclass(frozen=True)
class Part:
    """Pieces that hang together, and what is asked of them.

    Its weights are an array of rows by cases: row 0 is all ones, then a row for each outcome.
    """

    pieces: tuple[Piece, ...]
    asks: Asks

    @cached_property
    def frames(self) -> tuple[Variable, ...]:
        return tuple({**dict.fromkeys(self.asks), **{v: 0 for p in self.pieces for v in p.frames}})

    @cached_property
    def starts(self) -> list[int]:
        """The row of each piece's first outcome and, last, the number of rows."""
        return list(accumulate((len(p.outcomes) for p in self.pieces), initial=1))

    def placed(self) -> Iterator[tuple[Piece, int]]:
        """Each rule, with the row of its first outcome."""
        return zip(self.pieces, self.starts, strict=False)

    def weight_rows(self) -> list[PerCase]:
        return [1.0, *(weight for rule in self.pieces for weight in rule.weights)]

    def weights(self, cases: int) -> Floats:
        rows = self.weight_rows()
        if cases == 1:
            return np.array(rows)[:, None]
        weights = np.empty((len(rows), cases))
        for i, row in enumerate(rows):
            weights[i] = row
        return weights

    def describe(self) -> str:
        """Its frames, the asked and the most entangled first."""
        degree = dict.fromkeys(self.frames, 0)
        for each in self.pieces:
            for frame in each.frames:
                degree[frame] += 1
        declared = [frame for frame in self.frames if frame.span] or list(self.frames)
        names = [v.name for v in sorted(declared, key=lambda v: (v not in self.asks, -degree[v]))]
        return ", ".join(names[:6]) + (f" and {len(names) - 6} more" if len(names) > 6 else "")
