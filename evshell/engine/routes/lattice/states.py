"""One frame in the lattice route: the sets it can be narrowed to, and their representatives.

The evidence narrows a frame to a set of values, its state. If one value of the state triggers no
condition that another does not, that value is its representative: if any world survives, one with
the representative does. So a state acts on later rules as that one value does.
"""

from collections.abc import Callable, Iterable
from functools import cached_property, lru_cache
from itertools import pairwise

import numpy as np

from evshell.engine import limits
from evshell.engine.arithmetic.arrays import Array, Flags, Floats, concatenate
from evshell.engine.routes.route import Unsuited
from evshell.engine.rules import GroundRule
from evshell.engine.truth_tables import as_sets, membership
from evshell.language.propositions import TRUE, Is, Join, conjuncts, mentioned, negate
from evshell.language.variables import Variable, members


class NeedsCases(Unsuited):
    """Some state of a frame has no representative."""


def claims_of(rule: GroundRule) -> list[Is]:
    """The parts of its outcomes that narrow one frame. The others can only be tested."""
    return [p for outcome in rule.outcomes for p in conjuncts(outcome) if isinstance(p, Is)]


def triggers_of(rule: GroundRule) -> list[tuple[Variable, int]]:
    """The sets of values that help to meet its premise, or to fail its tests."""
    read = [*conjuncts(rule.premise)]
    for outcome in rule.outcomes:
        if outcome is not TRUE and not isinstance(outcome, Is):
            read += (negate(p) for p in conjuncts(outcome) if not isinstance(p, Is))
    found = []
    for p in read:
        if isinstance(p, Is):
            found.append((p.variable, p.holds))
        elif isinstance(p, Join):
            read += p.parts
        else:
            found += ((v, 1 << i) for v in mentioned(p) for i in range(len(v.values)))
    return found


def reads_of(rule: GroundRule) -> list[Variable]:
    return [frame for frame, _ in triggers_of(rule)]


@lru_cache(maxsize=1024)
def needs_cases(size: int, claims: frozenset[int], triggers: frozenset[int]) -> bool:
    """Whether the claims can leave a frame in a state that has no representative."""
    if len(triggers) < 2:
        return False
    representative = _representative(size, triggers)
    try:
        for state in closure(claims, (1 << size) - 1, limits.MOST_STATES):
            representative(state)
    except Unsuited:
        return True
    return False


def closure(claims: Iterable[int], everything: int, most: int) -> list[int]:
    """Every non-empty intersection of the claims, smallest first."""
    sets = {everything}
    for claim in claims:
        sets |= {claim & other for other in sets}
        if len(sets) > most:
            raise Unsuited(f"the claims intersect in more than {most:,} ways")
    return sorted(sets - {0}, key=lambda mask: (mask.bit_count(), mask))


class States:
    """A frame's lattice of states, with the Möbius coefficients that read figures off it.

    `link[b, r]` weighs the commonality of state b into the mass of the states that are represented
    by `representatives[r]`. `readout` has such a table, flat, for the surviving mass and for each
    Bel and Pl.
    """

    def __init__(
        self, frame: Variable, sets: list[int], triggers: frozenset[int], queried: tuple[int, ...]
    ) -> None:
        self.sets, self._frame, self.read = sets, frame, bool(triggers)
        self._array = as_sets(sets, frame)
        self._inside: dict[int, Flags] = {}
        everything = frame.everything
        wanted = [everything, *(everything ^ mask for mask in queried), *queried]
        if len(wanted) * len(sets) > limits.LARGEST_PLAN:
            raise Unsuited("too many sets are asked of too many states")
        met = self._array[:, None] & as_sets(wanted, frame)
        if triggers:
            representative = _representative(len(frame.values), triggers)
            found = np.array([representative(state) for state in met.ravel().tolist()]).reshape(
                met.shape
            )
            self.representatives = np.array(sorted(set(found.ravel().tolist()) - {-1}))
            if found.size * len(self.representatives) > limits.LARGEST_PLAN:
                raise Unsuited("too many values are told apart")
            shares = found[:, :, None] == self.representatives
        else:
            self.representatives, shares = np.zeros(1, np.intp), (met != 0)[:, :, None]
        table = self._invert(shares.reshape(len(sets), -1)).reshape(shares.shape)
        self.link = table[:, 0].copy()
        table[:, 1 : 1 + len(queried)] = table[:, :1] - table[:, 1 : 1 + len(queried)]
        self.readout = table.transpose(1, 0, 2).reshape(len(wanted), -1)

    def inside(self, claim: int) -> Flags:
        """Which states lie inside a set."""
        if claim not in self._inside:
            self._inside[claim] = self._array & (self._frame.everything ^ claim) == 0
        return self._inside[claim]

    def triggering(self, condition: int) -> Flags:
        """Which representatives lie in a set."""
        return np.array([condition >> value & 1 for value in self.representatives.tolist()], bool)

    @cached_property
    def _levels(self) -> list[slice]:
        """Runs of states of one size, of which none can hold another."""
        sizes = [mask.bit_count() for mask in self.sets]
        starts = [i for i in range(1, len(sizes)) if sizes[i] != sizes[i - 1]]
        return [slice(*ends) for ends in pairwise([0, *starts, len(sizes)])]

    def _holds(self, larger: slice, smaller: slice) -> Floats:
        inner = self._array[smaller]
        holds: Flags = self._array[larger, None] & inner == inner
        return holds.astype(float)

    def _invert(self, values: Flags) -> Floats:
        """The coefficients whose sums over each state's subsets are `values`."""
        table = values.astype(float)
        for level in self._levels[1:]:
            table[level] -= self._holds(level, slice(level.start)) @ table[: level.start]
        return table

    def masses(self, commonalities: Array) -> Array:
        found = commonalities[self._levels[-1]]
        for level in reversed(self._levels[:-1]):
            above = self._holds(slice(level.stop, None), level).T @ found
            found = concatenate([commonalities[level] - above, found])
        return found


def _representative(size: int, triggers: Iterable[int]) -> Callable[[int], int]:
    """A function from a state to the value that triggers least; -1 for the empty state."""
    table = membership(list(triggers), size).T
    triggered = [int.from_bytes(np.packbits(row).tobytes()) for row in table]
    value_of = {met: value for value, met in enumerate(triggered)}
    known = {0: -1}

    def representative(state: int) -> int:
        if state not in known:
            ways = {triggered[value] for value in members(state)}
            fewest = min(ways, key=int.bit_count)
            if any(fewest & ~way for way in ways):
                raise NeedsCases
            known[state] = value_of[fewest]
        return known[state]

    return representative
