"""Ground rules as tables of the worlds that each outcome forbids."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from evshell.engine.arithmetic.arrays import Flags
from evshell.engine.rules import GroundRule
from evshell.engine.truth_tables import grid, truth
from evshell.language.variables import Variable

Scope = tuple[Variable, ...]


@dataclass(frozen=True, slots=True)
class Constraint:
    """An axis for each frame and a last one for outcomes: whether it forbids that world."""

    frames: Scope
    table: Flags

    @classmethod
    def of(cls, rule: GroundRule, frames: Scope) -> "Constraint":
        axes = grid(frames)
        table = np.empty((*(len(frame.values) for frame in frames), len(rule.outcomes)), bool)
        fires = truth(rule.premise, axes)
        for i, outcome in enumerate(rule.outcomes):
            table[..., i] = fires & ~truth(outcome, axes)
        return cls(frames, table)


class Upcoming:
    """The constraints of later steps. Those on the same frames are kept as one table."""

    def __init__(self, steps: Sequence[Constraint]) -> None:
        last_seen: dict[Scope, dict[bytes, tuple[int, Flags]]] = defaultdict(dict)
        for step, constraint in reversed(list(enumerate(steps))):
            for outcome in np.moveaxis(constraint.table, -1, 0):
                if outcome.any():
                    last_seen[constraint.frames].setdefault(outcome.tobytes(), (step, outcome))
        self._tables = {}
        self._scopes: dict[Variable, list[Scope]] = defaultdict(list)
        for scope, outcomes in last_seen.items():
            lasts, tables = zip(*outcomes.values(), strict=True)
            self._tables[scope] = -np.array(lasts), np.stack(tables, -1)
            for frame in scope:
                self._scopes[frame].append(scope)

    def after(self, step: int, frames: Iterable[Variable]) -> list[Constraint]:
        """The constraints on these frames from later steps. Steps must be asked for in order."""
        coming = {}
        for frame in frames:
            scopes = self._scopes[frame]
            scopes[:] = [scope for scope in scopes if -self._tables[scope][0][0] > step]
            for scope in scopes:
                lasts, table = self._tables[scope]
                coming[scope] = Constraint(scope, table[..., : lasts.searchsorted(-step)])
        return list(coming.values())
