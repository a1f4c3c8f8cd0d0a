"""The ways in which the steps still to come could rule a world out."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from evshell.engine.arithmetic.arrays import Flags
from evshell.engine.pieces import Piece
from evshell.engine.tables import grid, truth
from evshell.language.variables import Variable

Scope = tuple[Variable, ...]


@dataclass(frozen=True, slots=True)
class Threat:
    """An axis for each frame and a last one for outcomes: whether it rules that world out."""

    frames: Scope
    table: Flags

    @classmethod
    def of(cls, each: Piece, frames: Scope) -> "Threat":
        axes = grid(frames)
        table = np.empty((*(len(frame.values) for frame in frames), len(each.outcomes)), bool)
        fires = truth(each.premise, axes)
        for i, outcome in enumerate(each.outcomes):
            table[..., i] = fires & ~truth(outcome, axes)
        return cls(frames, table)


class Threats:
    """Those on the same frames are kept as one table, with each distinct outcome once."""

    def __init__(self, steps: Sequence[Threat]) -> None:
        last_seen: dict[Scope, dict[bytes, tuple[int, Flags]]] = defaultdict(dict)
        for step, threat in reversed(list(enumerate(steps))):
            for outcome in np.moveaxis(threat.table, -1, 0):
                if outcome.any():
                    last_seen[threat.frames].setdefault(outcome.tobytes(), (step, outcome))
        self._tables = {}
        self._scopes: dict[Variable, list[Scope]] = defaultdict(list)
        for scope, outcomes in last_seen.items():
            lasts, tables = zip(*outcomes.values(), strict=True)
            self._tables[scope] = -np.array(lasts), np.stack(tables, -1)
            for frame in scope:
                self._scopes[frame].append(scope)

    def after(self, step: int, frames: Iterable[Variable]) -> list[Threat]:
        """The threats to these frames from later steps. Steps must be asked for in order."""
        coming = {}
        for frame in frames:
            scopes = self._scopes[frame]
            scopes[:] = [scope for scope in scopes if -self._tables[scope][0][0] > step]
            for scope in scopes:
                lasts, table = self._tables[scope]
                coming[scope] = Threat(scope, table[..., : lasts.searchsorted(-step)])
        return list(coming.values())
