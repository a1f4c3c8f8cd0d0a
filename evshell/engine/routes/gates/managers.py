"""Two makers of binary decision diagrams: OxiDD, and a small one for where that cannot run.

Bryant (1986), Graph-based algorithms for Boolean function manipulation; with the negated edges of
Brace, Rudell and Bryant (1990). An edge is a signal: twice a node, plus one if it is negated.
"""

from collections.abc import Collection, Sequence
from functools import reduce
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from evshell.engine import limits
from evshell.engine.arithmetic.arrays import Index
from evshell.engine.routes.gates.circuit import OFF, ON


class Nodes(NamedTuple):
    """A finished diagram. Node 0 is the end, and the others follow from the last level up."""

    levels: Index
    edges: Index  # nodes by two: where each leads if its bit is on, and if it is off
    roots: list[int]


class Plain:
    """In Python alone. It raises MemoryError after `most` steps."""

    def __init__(self, levels: int, most: int) -> None:
        self.on, self._most = ON, most
        self._nodes = [(levels, ON, ON)]
        self._unique: dict[tuple[int, int, int], int] = {}
        self._done: dict[tuple[int, int], int] = {}

    def _edge(self, level: int, high: int, low: int) -> int:
        if high == low:
            return high
        negated = high & 1
        node = level, high ^ negated, low ^ negated
        if (edge := self._unique.get(node)) is None:
            edge = self._unique[node] = 2 * len(self._nodes)
            self._nodes.append(node)
        return edge ^ negated

    def bit(self, level: int) -> int:
        return self._edge(level, ON, OFF)

    def level(self, f: int) -> int:
        return self._nodes[f >> 1][0]

    def negate(self, f: int) -> int:
        return f ^ 1

    def both(self, f: int, g: int) -> int:
        if f > g:
            f, g = g, f
        if f in (ON, g):
            return g
        if f in (OFF, g ^ 1):
            return OFF
        if (found := self._done.get((f, g))) is None:
            if len(self._done) > self._most:
                raise MemoryError
            (f_level, f_on, f_off), (g_level, g_on, g_off) = (
                self._nodes[f >> 1],
                self._nodes[g >> 1],
            )
            f_on, f_off = (f, f) if f_level > g_level else (f_on ^ f & 1, f_off ^ f & 1)
            g_on, g_off = (g, g) if g_level > f_level else (g_on ^ g & 1, g_off ^ g & 1)
            high, low = self.both(f_on, g_on), self.both(f_off, g_off)
            found = self._done[f, g] = self._edge(min(f_level, g_level), high, low)
        return found

    def exists(self, f: int, levels: Collection[int]) -> int:
        found = {ON: ON, OFF: OFF}

        def of(edge: int) -> int:
            if edge not in found:
                level, high, low = self._nodes[edge >> 1]
                high, low = of(high ^ edge & 1), of(low ^ edge & 1)
                either = level in levels
                found[edge] = (
                    self.both(high ^ 1, low ^ 1) ^ 1 if either else self._edge(level, high, low)
                )
            return found[edge]

        return of(f)

    def check(self) -> None:
        """Its steps are counted as they are taken."""

    def export(self, roots: Sequence[int]) -> Nodes:
        needed = {0, *(root >> 1 for root in roots)}
        for node in range(len(self._nodes) - 1, 0, -1):
            if node in needed:
                needed.update(edge >> 1 for edge in self._nodes[node][1:])
        kept = sorted(needed, key=lambda node: (-self._nodes[node][0], node))
        table, renamed = np.array(self._nodes)[kept], np.zeros(2 * len(self._nodes), np.intp)
        renamed.reshape(-1, 2)[kept] = np.arange(2 * len(kept)).reshape(-1, 2)
        return Nodes(table[:, 0], renamed[table[:, 1:]], renamed[list(roots)].tolist())


class Native:
    """In OxiDD, which is some thirty times quicker. It raises MemoryError past `most` nodes."""

    def __init__(self, levels: int, most: int) -> None:
        from oxidd.bcdd import BCDDManager

        # The spare room keeps its collector idle, whose timing would differ from run to run.
        # With a smaller cache, one operation can repeat its own steps for minutes.
        self._manager = BCDDManager(most + most // 4 + (1 << 17), most // 2, 1)
        self._manager.add_vars(levels)
        self.on, self._levels, self._most = self._manager.true(), levels, most

    def bit(self, level: int) -> Any:
        return self._manager.var(level)

    def level(self, f: Any) -> int:
        level = f.node_level()
        return self._levels if level is None else int(level)

    def negate(self, f: Any) -> Any:
        return ~f

    def both(self, f: Any, g: Any) -> Any:
        return f & g

    def exists(self, f: Any, levels: Collection[int]) -> Any:
        """Some bits at a time: with many, it could make and collect nodes without end."""
        upwards = sorted(levels, reverse=True)
        for start in range(0, len(upwards), limits.BITS_AT_ONCE):
            bits = map(self.bit, upwards[start : start + limits.BITS_AT_ONCE])
            f = f.exists(reduce(self.both, bits))
            self.check()
        return f

    def check(self) -> None:
        if self._manager.gc_count() or self._manager.num_inner_nodes() > self._most:
            raise MemoryError

    def export(self, roots: Sequence[Any]) -> Nodes:
        """By way of a DDDMP file, which is several times quicker than asking for each node."""
        from tempfile import TemporaryDirectory

        with TemporaryDirectory() as folder:
            path = Path(folder, "diagram")
            self._manager.export_dddmp(path, roots, ascii=True)
            head, _, body = path.read_bytes().partition(b".nodes\n1 T 0 0\n")
        fields = {line.split()[0]: line.split()[1:] for line in head.decode().splitlines()}
        # A row has a node's number from 1, its place among the bits in use, and its two children.
        rows = np.fromstring(b"1 -1 1 1\n" + body.removesuffix(b".end\n"), np.int32, sep=" ")
        table = rows.reshape(-1, 4)
        levels = np.array([*map(int, fields[".ids"]), self._levels])[table[:, 1]]
        ends = _edges(np.array(fields[".rootids"], np.int32))
        return Nodes(levels, _edges(table[:, 2:]), ends.tolist())


def _edges(numbers: Index) -> Index:
    edges: Index = 2 * (abs(numbers) - 1) + (numbers < 0)
    return edges
