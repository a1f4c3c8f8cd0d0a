"""Gates over bits, each kept once.

A signal is twice a node's number, plus one if it is negated. A node comes after its parts.
"""

from collections.abc import Iterable, Sequence
from math import comb

ON, OFF = 0, 1  # node 0 is the `and` of nothing
Gate = tuple[int, tuple[int, ...]]  # on when that many of those signals are


class Circuit:
    def __init__(self) -> None:
        self.gates: list[Gate] = [(0, ())]  # a bit has no parts
        self.tied: dict[int, tuple[int, ...]] = {}  # the bits that must stay side by side
        self._known: dict[tuple[int, frozenset[int]], int] = {}

    def _add(self, needed: int, parts: Sequence[int]) -> int:
        self.gates.append((needed, tuple(parts)))
        return 2 * len(self.gates) - 2

    def bits(self, count: int, tied: bool = False) -> list[int]:
        signals = [self._add(0, ()) for _ in range(count)]
        if tied or count > 1:
            nodes = tuple(signal >> 1 for signal in signals)
            self.tied |= dict.fromkeys(nodes, nodes)
        return signals

    def all_of(self, signals: Iterable[int]) -> int:
        parts = [signal for signal in dict.fromkeys(signals) if signal != ON]
        if OFF in parts:
            return OFF
        if len(parts) < 2:
            return parts[0] if parts else ON
        key = len(parts), frozenset(parts)
        if key not in self._known:
            self._known[key] = self._count_in(parts) or self._add(len(parts), parts)
        return self._known[key]

    def any_of(self, signals: Iterable[int]) -> int:
        return self.all_of(signal ^ 1 for signal in signals) ^ 1

    def at_least(self, needed: int, signals: Sequence[int]) -> int:
        parts = [signal for signal in signals if signal not in (ON, OFF)]
        needed -= signals.count(ON)
        if not 0 < needed <= len(parts):
            return OFF if needed > 0 else ON
        if needed == 1:
            return self.any_of(parts)
        return self.all_of(parts) if needed == len(parts) else self._add(needed, parts)

    def select(self, bits: Sequence[int], signals: Sequence[int]) -> int:
        """The signal of the first bit that is on, or the last signal if none is."""
        chosen = signals[-1]
        for bit, signal in zip(reversed(bits), reversed(signals[:-1]), strict=True):
            if signal != chosen:
                chosen = self.any_of([self.all_of([bit, signal]), self.all_of([bit ^ 1, chosen])])
        return chosen

    def _count_in(self, parts: Sequence[int]) -> int | None:
        """An `and` that denies every way to pick k of n signals is a count, written out."""
        if len(parts) < 3 or not all(part & 1 for part in parts):
            return None
        ways = [self.gates[part >> 1] for part in parts]
        size = ways[0][0]
        if not size or any(needed != size or len(way) != size for needed, way in ways):
            return None
        counted = list({signal: None for _, way in ways for signal in way})
        return self._add(size, counted) ^ 1 if comb(len(counted), size) == len(ways) else None
