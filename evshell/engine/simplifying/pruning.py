"""Dropping the pieces that cannot matter, and splitting the rest into independent parts."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence

import numpy as np

from evshell.engine.pieces import Asks, Part, Piece, conjuncts, values_of
from evshell.engine.tables import grid, truth, worlds
from evshell.language.propositions import FALSE, TRUE, Is, Proposition, mentioned
from evshell.language.variables import Variable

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
                suits &= values_of(outcome, frame) if _is_on(outcome, frame) else 0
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


def connected(pieces: Sequence[Piece]) -> list[list[Piece]]:
    """The rules in groups that share no frame."""
    return [list(part.pieces) for part in split(pieces, {})]
