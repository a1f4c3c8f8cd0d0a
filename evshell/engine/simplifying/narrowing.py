"""Cutting pieces that span many frames into chains of small ones, by way of hidden frames."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np

from evshell.engine.pieces import Piece, piece, switch
from evshell.engine.tables import grid, worlds
from evshell.language.expressions import Call, Expression, Read, evaluate, variables_read
from evshell.language.propositions import (
    TRUE,
    And,
    Is,
    Or,
    Proposition,
    Relation,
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


@lru_cache(maxsize=4096)
def _results(step: Call) -> Variable | None:
    """A frame of the values that a step on several frames can take, if they are few enough."""
    frames = tuple(dict.fromkeys(variables_read(step)))
    if len(frames) < 2 or worlds(frames) > WIDEST_ROW:
        return None
    axes = grid(frames)
    with np.errstate(all="ignore"):
        values = np.unique(evaluate(step, lambda frame: np.array(frame.numbers)[axes[frame]]))
    if not np.isfinite(values).all():
        return None
    return Variable("a total", "frame", tuple(map(str, values)), numbers=tuple(values.tolist()))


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
        """What may stand for a wide premise, such as a switch forced on wherever it holds."""
        if isinstance(p, Relation) and _wide(mentioned(p), WIDEST_ROW):
            return replace(p, left=self._total(p.left), right=self._total(p.right))
        if not isinstance(p, And | Or) or not _wide(mentioned(p), most):
            return p
        parts = [x if isinstance(x, Is) else self._link(self._shorten(x)) for x in p.parts]
        chain = parts[0]
        for part in parts[1:]:
            chain = self._link(type(p)((chain, part)))
        return chain

    def _total(self, expression: Expression) -> Expression:
        """A long sum as running totals, each a hidden frame; and any other arithmetic likewise."""
        if not isinstance(expression, Call):
            return expression
        function, arguments = expression.function, expression.arguments
        if function in ("min", "max") and len(arguments) > 2:
            arguments = Call(function, arguments[:-1]), arguments[-1]
        step = Call(function, tuple(map(self._total, arguments)))
        if (result := _results(step)) is None:
            return step
        self._link(TRUE, Relation("=", Read(result), step))
        return Read(result)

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
