"""Cutting a circuit into modules, each of which has a small decision diagram of its own."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

from evshell.engine.routes.gates.circuit import Circuit, Gate


class Modules:
    """The gates that some roots need, with each module standing as one bit in those above it.

    A module shares no bit with the rest, so its chance can be found apart: Dutuit and Rauzy (1996),
    A linear-time algorithm to find modules of fault trees. Node 0 has the roots as its parts.
    """

    def __init__(self, circuit: Circuit, roots: Sequence[int]) -> None:
        self.tied = circuit.tied
        self.gates = _merged(circuit.gates, roots)
        self.modules = self._find()
        self._group(len(circuit.gates))
        self.upwards = [node for node, leaving in self.walk(0, set()) if leaving]

    def is_input(self, node: int) -> bool:
        """Whether the gates above it see it as one bit."""
        return node in self.modules or node in self.tied

    def tops(self) -> list[int]:
        """The roots' node, and then each module of several bits, before those inside it."""
        return [0, *(n for n in reversed(self.upwards) if n in self.modules and self.gates[n][1])]

    def depth(self) -> int:
        """The most inputs that any one diagram has."""
        walks = (self.walk(top, self.modules) for top in self.tops())
        return max(sum(leaving and self.is_input(n) for n, leaving in walk) for walk in walks)

    def uses(self) -> dict[int, list[int]]:
        """For each node, its gates: as signals, negated where they take the node negated."""
        uses = defaultdict(list)
        for node, (_, parts) in self.gates.items():
            for part in parts:
                uses[part >> 1].append(2 * node + (part & 1))
        return uses

    def _find(self) -> set[int]:
        """The nodes whose descendants are all visited between entering and leaving them."""
        entered: dict[int, int] = {}
        left: dict[int, int] = {}
        last: dict[int, int] = {}
        for time, (node, leaving) in enumerate(self.walk(0, set())):
            entered.setdefault(node, time)
            last[node] = time
            if leaving:
                left[node] = time
        spans: dict[int, tuple[int, int]] = {}
        modules = set()
        for node in left:
            below = [spans[part >> 1] for part in self.gates[node][1]]
            start = min((span[0] for span in below), default=entered[node])
            end = max((span[1] for span in below), default=left[node])
            if node in self.tied:
                start = -1
            if entered[node] <= start and end <= left[node]:
                modules.add(node)
            spans[node] = min(start, entered[node]), max(end, last[node])
        return modules - {0}

    def _group(self, fresh: int) -> None:
        """Modules that always stand together in `and`s make one more module."""
        groups = defaultdict(list)
        for node, own in self.uses().items():
            gates = [self.gates[use >> 1] for use in own]
            if node in self.modules and all(needed == len(parts) for needed, parts in gates):
                negated = own[0] & 1
                groups[tuple(use ^ negated for use in own)].append(2 * node + negated)
        for uses, members in groups.items():
            if len(members) < 2 or any(use & 1 for use in uses):
                continue
            if len(uses) == 1 and len(members) == len(self.gates[uses[0] >> 1][1]):
                continue
            self.gates[fresh] = len(members), tuple(members)
            self.modules.add(fresh)
            renamed = dict.fromkeys(members, 2 * fresh)
            for use in uses:
                parts = tuple({renamed.get(p, p): None for p in self.gates[use >> 1][1]})
                self.gates[use >> 1] = len(parts), parts
            fresh += 1

    def walk(
        self, top: int, closed: set[int], key: Callable[[int], float] | None = None
    ) -> Iterator[tuple[int, bool]]:
        """Depth first: each visit to a node, and its leaving. `closed` nodes are not entered."""
        stack, seen = [(top, False)], set()
        while stack:
            node, leaving = stack.pop()
            yield node, leaving
            if not leaving and node not in seen:
                seen.add(node)
                stack.append((node, True))
                if node == top or node not in closed:
                    parts = [part >> 1 for part in self.gates[node][1]]
                    parts = sorted(parts, key=key) if key else parts
                    stack += [(part, False) for part in reversed(parts)]


def _merged(gates: Sequence[Gate], roots: Sequence[int]) -> dict[int, Gate]:
    """The gates under the roots. An `and` takes in those that it alone uses."""
    top = -1, tuple(root for root in dict.fromkeys(roots) if root >> 1)
    uses = [0] * len(gates)
    for node in (0, *range(len(gates) - 1, 0, -1)):
        if not node or uses[node]:
            for part in gates[node][1] if node else top[1]:
                uses[part >> 1] += 1
    merged: dict[int, Gate] = {}
    for node, (needed, parts) in enumerate(gates):
        if not uses[node]:
            continue
        if needed == len(parts):
            flat: list[int] = []
            for part in parts:
                count, inner = merged[part >> 1]
                alone = not part & 1 and uses[part >> 1] == 1 and 0 < count == len(inner)
                flat += merged.pop(part >> 1)[1] if alone else [part]
            parts = tuple(dict.fromkeys(flat))
            needed = len(parts)
        merged[node] = needed, parts
    return merged | {0: top}
