"""Building a binary junction tree: an order of elimination, and the nodes that it joins.

This settles the shape of every array. `junction.py` runs the passes.
"""

import heapq
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import count
from math import prod

import numpy as np

from evshell.engine import limits
from evshell.engine.arithmetic.arrays import Floats
from evshell.engine.routes.route import Unsuited
from evshell.engine.truth_tables import MOST_AXES, worlds
from evshell.language.variables import Variable

Scope = tuple[Variable, ...]


def table_shape(scope: Iterable[Variable]) -> tuple[int, ...]:
    return (-1, *(len(frame.values) for frame in scope))


def min_fill(scopes: Sequence[Scope]) -> list[Variable]:
    """Greedily, the frame whose removal adds the lightest links: Kjærulff (1990)."""
    frames = list({frame: None for scope in scopes for frame in scope})
    number = {frame: i for i, frame in enumerate(frames)}
    sizes = [len(frame.values) for frame in frames]
    graph: list[set[int]] = [set() for _ in frames]
    for scope in scopes:
        for frame in scope:
            graph[number[frame]].update(number[other] for other in scope if other is not frame)

    def cost(i: int) -> tuple[float, float, int]:
        around = graph[i]
        if len(around) >= MOST_AXES:
            return np.inf, len(around), i
        fill = sum(sizes[a] * sizes[b] for a in around for b in around - graph[a] if a < b)
        return fill, prod(map(sizes.__getitem__, around), start=sizes[i]), i

    costs = {i: cost(i) for i in range(len(frames))}
    heap, order = sorted(costs.values()), []
    while heap:
        fill, entries, i = best = heapq.heappop(heap)
        if costs.get(i) != best:
            continue
        if fill == np.inf or entries > limits.LARGEST_CLIQUE:
            raise Unsuited(f"a clique would have more than {limits.LARGEST_CLIQUE:,} entries")
        del costs[i]
        order.append(frames[i])
        changed = set(graph[i])
        for a in graph[i]:
            graph[a].discard(i)
            for b in graph[i] - graph[a] - {a}:
                changed |= graph[a] & graph[b]
                graph[a].add(b)
        for a in changed & costs.keys():
            costs[a] = cost(a)
            heapq.heappush(heap, costs[a])
    return order


@dataclass(eq=False, slots=True)
class TreeNode:
    shared: Scope  # the axes of its result: the frames that are mentioned outside it
    tables: list[int] = field(default_factory=list)  # of a leaf
    clique: Scope = ()  # of a leaf: the shared frames, and then its own
    children: tuple["TreeNode", ...] = ()
    parent: "TreeNode | None" = None
    place: int = 0
    reads: list[Variable] = field(default_factory=list)  # the frames whose marginals a leaf gives
    reader: Floats | None = None  # their values by the clique's entries, if that is small
    result: tuple[int, ...] = ()  # the shape in which it is computed
    # Its parent takes it as a stack of matrices, with the axes in another order.
    axes: tuple[int, ...] = ()
    order: tuple[int, ...] = ()
    reordered: tuple[int, ...] = ()
    undo: tuple[int, ...] = ()
    matrices: tuple[int, ...] = ()

    def arrange(self, stack: Scope, rows: Scope, columns: Scope) -> None:
        wanted = stack + rows + columns
        self.axes, self.reordered = table_shape(self.shared), table_shape(wanted)
        self.order = (0, *(1 + self.shared.index(frame) for frame in wanted))
        self.undo = (0, *(1 + wanted.index(frame) for frame in self.shared))
        self.matrices = -1, worlds(stack), worlds(rows), worlds(columns)


def gather(scopes: Sequence[Scope]) -> TreeNode:
    """The root of a tree that joins the tables in the order of elimination."""
    holders: dict[Variable, dict[TreeNode, None]] = defaultdict(dict)
    roots: list[TreeNode] = []

    def hold(node: TreeNode) -> TreeNode:
        for frame in node.shared:
            holders[frame][node] = None
        return node

    def join(a: TreeNode, b: TreeNode) -> TreeNode:
        for node in a, b:
            for frame in node.shared:
                del holders[frame][node]
        shared = tuple(frame for frame in dict.fromkeys(a.shared + b.shared) if holders[frame])
        clique = tuple(dict.fromkeys(shared + a.clique + b.clique))
        room = max(limits.SMALL_CLIQUE, worlds(a.clique), worlds(b.clique))
        if a.tables and b.tables and worlds(clique) <= room and len(clique) < MOST_AXES - 1:
            return hold(TreeNode(shared, a.tables + b.tables, clique))
        stack = tuple(frame for frame in shared if frame in a.shared and frame in b.shared)
        rows = tuple(frame for frame in a.shared if frame not in b.shared)
        columns = tuple(frame for frame in b.shared if frame not in a.shared)
        summed = tuple(frame for frame in a.shared if frame not in shared)
        a.arrange(stack, rows, summed)
        b.arrange(stack, summed, columns)
        a.parent = b.parent = parent = TreeNode(stack + rows + columns, children=(a, b))
        parent.result = -1, worlds(stack), worlds(rows), worlds(columns)
        return hold(parent)

    def join_all(nodes: Iterable[TreeNode]) -> TreeNode:
        """The smallest first, and leaves before the rest, so that they can share a clique."""

        def entry(node: TreeNode) -> tuple[int, bool, int, TreeNode]:
            serial = next(serials)
            return worlds(node.shared), not node.tables, serial * (-1 if node.tables else 1), node

        heap = sorted(map(entry, nodes))
        while len(heap) > 1:
            heapq.heappush(heap, entry(join(heapq.heappop(heap)[-1], heapq.heappop(heap)[-1])))
        return heap[0][-1]

    serials = count()
    for leaf in [hold(TreeNode(scope, [i], scope)) for i, scope in enumerate(scopes)]:
        leaf.shared = tuple(frame for frame in leaf.clique if len(holders[frame]) > 1)
        for frame in set(leaf.clique) - set(leaf.shared):
            holders[frame].clear()
        leaf.clique = tuple(dict.fromkeys(leaf.shared + leaf.clique))
        if not leaf.shared:
            roots.append(leaf)
    for frame in min_fill(scopes):
        if holders[frame] and not (joined := join_all(list(holders[frame]))).shared:
            roots.append(joined)
    root = join_all(roots)
    root.arrange((), (), ())
    return root
