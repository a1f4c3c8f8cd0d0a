"""Turning propositions into what routes answer: sets of one frame's values."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from evshell.engine.pieces import Asks, Piece, piece, tidy
from evshell.language.propositions import FALSE, TRUE, Is, Proposition, mentioned, negate
from evshell.language.variables import Variable


@dataclass(frozen=True, slots=True)
class Target:
    """Bel of a proposition is that of the set `believed` of a frame, and Pl that of `plausible`."""

    frame: Variable
    believed: int
    plausible: int
    pieces: tuple[Piece, ...] = ()


@lru_cache(maxsize=256)
def _probe(p: Proposition) -> Target:
    """A hidden frame that can assert a proposition over several frames, deny it, or stay out.

    It can always stay out, so it changes nothing. Asserting is as plausible as the proposition.
    """
    frame = Variable("the query", "frame", ("asserted", "denied", "idle"))
    claims = {"asserted": (Is(frame, 0b001), p), "denied": (Is(frame, 0b010), negate(p))}
    pieces = (piece(f"query:{name}", on, [claim], [1.0]) for name, (on, claim) in claims.items())
    return Target(frame, 0b101, 0b001, tuple(pieces))


def target(p: Proposition) -> Target:
    if not isinstance(p, Is):
        frames, p = mentioned(p), tidy(p)
        if (p is TRUE or p is FALSE) and frames:
            p = Is(frames[0], 0, negated=p is TRUE)
    return Target(p.variable, p.holds, p.holds) if isinstance(p, Is) else _probe(p)


def asks_of(targets: Sequence[Target]) -> Asks:
    asks: dict[Variable, list[int]] = {}
    for p in {Is(t.frame, mask): None for t in targets for mask in (t.believed, t.plausible)}:
        asks.setdefault(p.variable, []).append(p.mask)
    return {frame: tuple(masks) for frame, masks in asks.items()}


def as_set(p: Proposition) -> Is | None:
    """A proposition as a set of one frame's values, if it is one."""
    found = target(p)
    return None if found.pieces else Is(found.frame, found.plausible)
