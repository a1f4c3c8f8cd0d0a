"""Making the job smaller before any route sees it, without changing a figure."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import count

import numpy as np

from evshell.engine.pieces import Asks, Part, Piece, conjuncts, piece, switch
from evshell.engine.tables import grid, truth, worlds
from evshell.language.propositions import (
    FALSE,
    TRUE,
    And,
    Is,
    Or,
    Proposition,
    Relation,
    conditions,
    mentioned,
    negate,
)
from evshell.language.variables import Variable, members

WIDEST = 1 << 10  # worlds in a proposition's table, past which it is cut into a chain
LARGEST_TABLE = 1 << 20  # worlds that are listed to see whether rules exclude one another


def prune(pieces: Sequence[Piece], asked: Collection[Variable]) -> list[Piece]:
    """Drop the pieces of each unasked frame that can always take a value to suit them all."""
    alive = {i: each for i, each in enumerate(pieces) if _speaks(each)}
    touching: dict[Variable, dict[int, Piece]] = defaultdict(dict)
    for i, each in alive.items():
        for frame in each.frames:
            touching[frame][i] = each
    waiting = dict.fromkeys(touching)
    while waiting:
        frame, _ = waiting.popitem()
        own = touching[frame]
        if frame in asked or not own:
            continue
        if _has_safe_value(frame, own.values()) or _is_barren(frame, own.values()):
            for i in list(own):
                for other in alive.pop(i).frames:
                    del touching[other][i]
                    waiting[other] = None
    return list(alive.values())


def _speaks(each: Piece) -> bool:
    return each.premise is not FALSE and any(outcome is not TRUE for outcome in each.outcomes)


def _has_safe_value(frame: Variable, pieces: Iterable[Piece]) -> bool:
    """Whether one value fails the premise or meets every outcome, of each piece."""
    safe = frame.everything
    for each in pieces:
        suits = safe
        for outcome in each.outcomes:
            if outcome is not TRUE:
                suits &= outcome.holds if _is_on(outcome, frame) else 0  # type: ignore[union-attr]
        for p in conjuncts(each.premise):
            if isinstance(p, Is) and p.variable is frame:
                suits |= safe & ~p.holds
        if not (safe := suits):
            return False
    return True


def _is_on(p: Proposition, frame: Variable) -> bool:
    return isinstance(p, Is) and p.variable is frame


def _is_barren(frame: Variable, pieces: Collection[Piece]) -> bool:
    """Whether it is only ever concluded, by rules that never fire together: a table's child."""
    if not all(p is TRUE or _is_on(p, frame) for each in pieces for p in each.outcomes):
        return False
    parents = list({v: None for each in pieces for v in mentioned(each.premise)})
    if frame in parents or len(parents) > 20 or worlds(parents) > LARGEST_TABLE:
        return False
    axes, fired = grid(parents), np.False_
    for each in pieces:
        fires = truth(each.premise, axes)
        if (fired & fires).any():
            return False
        fired = fired | fires
    return True


def narrow(pieces: Iterable[Piece]) -> list[Piece]:
    """Cut long `and`s and `or`s into chains of switches, so that no table spans many frames."""
    narrowed: list[Piece] = []
    for each in pieces:
        if len(each.frames) > 3 and worlds(each.frames) > WIDEST:
            each = _narrow(each, narrowed)
        narrowed.append(each)
    return narrowed


def _narrow(each: Piece, links: list[Piece]) -> Piece:
    serial = count()

    def implied(p: Proposition) -> Is:
        on = switch(f"{each.name}:link {next(serial)}")
        links.append(piece(on.variable.name, p, [on], [1.0]))
        return on

    def wide(p: Proposition) -> bool:
        frames = mentioned(p)
        return len(frames) > 3 and worlds(frames) > WIDEST

    def shorten(p: Proposition) -> Proposition:
        if not isinstance(p, And | Or) or not wide(p):
            return p
        parts = [implied(shorten(x)) if isinstance(x, And | Or) else x for x in p.parts]
        chain = parts[0]
        for part in parts[1:]:
            chain = implied(type(p)((chain, part)))
        return chain

    def conclude(p: Proposition) -> Proposition:
        return negate(shorten(negate(p))) if wide(p) else p

    return piece(each.name, shorten(each.premise), map(conclude, each.outcomes), each.weights)


def split(pieces: Sequence[Piece], asks: Asks) -> list[Part]:
    """The independent parts. Not by networkx, whose import outlasts most whole inferences."""
    leader: dict[Variable, Variable] = {}

    def find(frame: Variable) -> Variable:
        while (above := leader.setdefault(frame, frame)) is not frame:
            leader[frame] = leader[above]
            frame = above
        return frame

    for each in pieces:
        for frame in each.frames[1:]:
            leader[find(frame)] = find(each.frames[0])
    grouped: dict[Variable | None, list[Piece]] = {find(frame): [] for frame in asks}
    asked: dict[Variable | None, dict[Variable, tuple[int, ...]]] = defaultdict(dict)
    for frame, masks in asks.items():
        asked[find(frame)][frame] = masks
    for each in pieces:
        grouped.setdefault(find(each.frames[0]) if each.frames else None, []).append(each)
    return [Part(tuple(group), asked[key]) for key, group in grouped.items()]


class Coarsening:
    """A frame whose values are the classes of another's values that no piece tells apart."""

    def __init__(self, frame: Variable, classes: Sequence[int]) -> None:
        self.frame = replace(frame, values=tuple(map(str, range(len(classes)))), numbers=None)
        self.classes = classes
        self._class_of = {i: k for k, values in enumerate(classes) for i in members(values)}

    def outer(self, mask: int) -> int:
        """The classes that meet a set."""
        if mask.bit_count() < len(self.classes):
            return sum({1 << self._class_of[i] for i in members(mask)})
        return sum(1 << k for k, values in enumerate(self.classes) if values & mask)

    def inner(self, mask: int) -> int:
        """The classes inside a set."""
        return sum(1 << k for k in members(self.outer(mask)) if not self.classes[k] & ~mask)

    def refine(self, mask: int) -> int:
        return sum(self.classes[k] for k in members(mask))


@lru_cache(maxsize=256)
def _coarsening(frame: Variable, sets: frozenset[int]) -> Coarsening | None:
    size = len(frame.values)
    if sum(mask.bit_count() in (1, size - 1) for mask in sets) > size // 2:
        return None
    classes = [frame.everything]
    for mask in sorted(sets):
        classes = [half for whole in classes for half in (whole & mask, whole & ~mask) if half]
        if len(classes) > max(size // 2, min(64, size - 1) if size > 64 else 0):
            return None
    return Coarsening(frame, classes)


def coarsen(part: Part) -> tuple[tuple[Piece, ...], dict[Variable, Coarsening]]:
    """The pieces over coarser frames, for the large frames that this shrinks by half or more."""
    named: dict[Variable, set[int]] = {v: set() for v in part.frames if len(v.values) > 24}
    if not named:
        return part.pieces, {}
    for each in part.pieces:
        for p in conditions(And((each.premise, *each.outcomes))):
            if isinstance(p, Relation):
                named = {v: sets for v, sets in named.items() if v not in mentioned(p)}
            elif isinstance(p, Is) and p.variable in named:
                named[p.variable].add(p.mask)
    coarser = {v: c for v, sets in named.items() if (c := _coarsening(v, frozenset(sets)))}

    def rewrite(p: Proposition) -> Proposition:
        if isinstance(p, Is) and (to := coarser.get(p.variable)):
            return Is(to.frame, to.outer(p.mask), p.negated)
        return type(p)(tuple(map(rewrite, p.parts))) if isinstance(p, And | Or) else p

    pieces = (
        piece(p.name, rewrite(p.premise), map(rewrite, p.outcomes), p.weights) for p in part.pieces
    )
    return tuple(pieces) if coarser else part.pieces, coarser
