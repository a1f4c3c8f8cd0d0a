"""Cutting pieces that span many frames into chains of small ones, by way of hidden frames."""

from collections.abc import Iterable, Sequence
from functools import lru_cache

from evshell.engine.pieces import Piece, piece, switch
from evshell.engine.tables import worlds
from evshell.language.propositions import (
    TRUE,
    And,
    Is,
    Or,
    Proposition,
    all_of,
    mentioned,
    negate,
)
from evshell.language.variables import Variable

WIDEST = 1 << 8  # worlds that a proposition may span
WIDEST_ROW = 1 << 14  # and a row of a probability table, which is best kept whole


def narrow(pieces: Iterable[Piece]) -> list[Piece]:
    narrowed: list[Piece] = []
    for each in pieces:
        narrowed += _Chain(each).pieces if _wide(each.frames, WIDEST) else [each]
    return narrowed


def _wide(frames: Sequence[Variable], most: int) -> bool:
    return len(frames) > 3 and worlds(frames) > most


@lru_cache(maxsize=4096)
def _chooser(name: str, outcomes: int) -> Variable:
    return Variable(f"{name}:outcome", "frame", tuple(map(str, range(outcomes + 1))))


class _Chain:
    def __init__(self, each: Piece) -> None:
        self.name, self.pieces = each.name, list[Piece]()
        most = WIDEST_ROW if each.certain and isinstance(each.premise, And) else WIDEST
        premise = self._shorten(each.premise, most)
        outcomes = [self._conclude(outcome) for outcome in each.outcomes]
        if len(outcomes) > 2 and _wide(mentioned(And(tuple(outcomes))), WIDEST):
            chooser = _chooser(each.name, len(outcomes))
            for i, outcome in enumerate(outcomes):
                if outcome is not TRUE:
                    outcomes[i] = Is(chooser, 1 << i)
                    self._link(all_of([outcomes[i], premise]), outcome)
            premise = TRUE
        self.pieces.append(piece(each.name, premise, outcomes, each.weights))

    def _link(self, premise: Proposition, conclusion: Proposition | None = None) -> Is:
        on = switch(f"{self.name}:link {len(self.pieces)}")
        self.pieces.append(piece(on.variable.name, premise, [conclusion or on], [1.0]))
        return on

    def _shorten(self, p: Proposition, most: int = WIDEST) -> Proposition:
        """A switch that is forced on wherever a wide proposition holds."""
        if not isinstance(p, And | Or) or not _wide(mentioned(p), most):
            return p
        parts = [self._link(self._shorten(x)) if isinstance(x, And | Or) else x for x in p.parts]
        chain = parts[0]
        for part in parts[1:]:
            chain = self._link(type(p)((chain, part)))
        return chain

    def _conclude(self, p: Proposition) -> Proposition:
        if not _wide(mentioned(p), WIDEST):
            return p
        if isinstance(p, And):
            # Each part on its own keeps the direction of the rule, which the lattice route needs.
            on = switch(f"{self.name}:all {len(self.pieces)}")
            for part in p.parts:
                self._link(on, self._conclude(part))
            return on
        return negate(self._shorten(negate(p)))
