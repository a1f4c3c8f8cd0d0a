"""Ground rules: what is left of the sources once the answers are in. They name frames alone."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import accumulate

import numpy as np

from evshell.engine.arithmetic.arrays import Floats, Index
from evshell.engine.cases import PerCase
from evshell.language.propositions import (
    TRUE,
    Is,
    Proposition,
    any_of,
    mentioned,
    negate,
    tidy,
)
from evshell.language.variables import YES_NO, Variable

# The sets of each frame's values whose Bel and Pl are wanted.
Queried = Mapping[Variable, tuple[int, ...]]


@dataclass(frozen=True, slots=True)
class GroundRule:
    """Exactly one outcome happens, and then holds wherever the premise does.

    TRUE is the outcome that says nothing. Rules are equal if their structure is, so that one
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


def ground_rule(
    name: str, premise: Proposition, outcomes: Iterable[Proposition], weights: Iterable[PerCase]
) -> GroundRule:
    """A rule in normal form. One on a single frame has no premise, only sets of values."""
    premise, claims = tidy(premise), tuple(map(tidy, outcomes))
    frames = tuple({v: None for p in (premise, *claims) if p is not TRUE for v in mentioned(p)})
    if len(frames) <= 1 and premise is not TRUE:
        claims = tuple(tidy(any_of([negate(premise), claim])) for claim in claims)
        premise = TRUE
    return GroundRule(premise, claims, tuple(weights), name, frames)


def values_of(p: Proposition, frame: Variable) -> int:
    """The set of values that an outcome on one frame allows."""
    return p.holds if isinstance(p, Is) else frame.everything if p is TRUE else 0


def hidden_frame(name: str, size: int) -> Variable:
    """A frame that the engine makes for its own use, with numbered values."""
    return Variable(name, "frame", tuple(map(str, range(size))))


@lru_cache(maxsize=1 << 16)
def switch(name: str) -> Is:
    """`yes` on a hidden frame. Premises only ever need it on, so unforced is as good as off.

    One name gives one frame, so that the rules of different blocks compare equal.
    """
    return Is(Variable(name, "frame", YES_NO), 1)


def prior(name: str, frame: Variable, chances: Iterable[float]) -> GroundRule:
    stated = {Is(frame, 1 << i): chance for i, chance in enumerate(chances) if chance}
    return ground_rule(name, TRUE, stated, stated.values())


def even_odds(frame: Variable) -> GroundRule:
    return prior(f"even odds:{frame.name}", frame, [1 / len(frame.values)] * len(frame.values))


@dataclass(frozen=True)
class Component:
    """Rules that hang together, and the sets that are queried.

    Its weights are an array of rows by cases: row 0 is all ones, then a row for each outcome.
    """

    rules: tuple[GroundRule, ...]
    queried: Queried

    @cached_property
    def frames(self) -> tuple[Variable, ...]:
        """The queried ones first."""
        named = (frame for rule in self.rules for frame in rule.frames)
        return tuple(dict.fromkeys([*self.queried, *named]))

    @cached_property
    def starts(self) -> list[int]:
        """The row of each rule's first outcome and, last, the number of rows."""
        return list(accumulate((len(p.outcomes) for p in self.rules), initial=1))

    def placed(self) -> Iterator[tuple[GroundRule, int]]:
        """Each rule, with the row of its first outcome."""
        return zip(self.rules, self.starts, strict=False)

    def rows_of(self, place: int) -> range:
        """The rows of one rule's outcomes."""
        return range(self.starts[place], self.starts[place + 1])

    def part(self, places: Sequence[int], queried: Queried) -> tuple["Component", Index]:
        """Some of its rules as a component, and the rows of these weights that are that one's."""
        rows = [0, *(row for place in places for row in self.rows_of(place))]
        return Component(tuple(self.rules[place] for place in places), queried), np.array(rows)

    def weight_rows(self) -> list[PerCase]:
        return [1.0, *(weight for rule in self.rules for weight in rule.weights)]

    def weights(self, cases: int) -> Floats:
        rows = self.weight_rows()
        if cases == 1:
            return np.array(rows)[:, None]
        weights = np.empty((len(rows), cases))
        for i, row in enumerate(rows):
            weights[i] = row
        return weights

    def describe(self) -> str:
        """Its frames, the queried and the most entangled first."""
        degree = Counter(frame for rule in self.rules for frame in rule.frames)
        declared = [frame for frame in self.frames if frame.span] or list(self.frames)
        names = [
            v.name for v in sorted(declared, key=lambda v: (v not in self.queried, -degree[v]))
        ]
        return ", ".join(names[:6]) + (f" and {len(names) - 6} more" if len(names) > 6 else "")
