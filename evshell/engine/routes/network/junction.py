"""Every variable's marginal in a product of tables, by two passes over a binary junction tree.

    marginal(x) = Σ {Π f : all variables but x}

Tables are gathered into small cliques, the leaves. Each other node multiplies its two children and
sums out what nothing else mentions, which is one matrix product. The pass down is the derivative
of the pass up. Shenoy (1997), Binary join trees; Darwiche (2003), A differential approach to
inference in Bayesian networks.

Every array has the cases as its first axis, of length 1 if it is the same for all.
"""

import heapq
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from math import prod

import numpy as np

from evshell.engine import limits
from evshell.engine.arithmetic.arrays import Array, Floats, concatenate
from evshell.engine.routes.route import Unsuited
from evshell.engine.tables import MOST_AXES, worlds
from evshell.language.variables import Variable

Scope = tuple[Variable, ...]
Likelihoods = Sequence[tuple[Variable, Array]]  # each is cases by values
_FLIP = (0, 1, 3, 2)


def _shape(scope: Iterable[Variable]) -> tuple[int, ...]:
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
class _Node:
    shared: Scope  # the axes of its result: the frames that are mentioned outside it
    tables: list[int] = field(default_factory=list)  # of a leaf
    clique: Scope = ()  # of a leaf: the shared frames, and then its own
    children: tuple["_Node", ...] = ()
    parent: "_Node | None" = None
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
        self.axes, self.reordered = _shape(self.shared), _shape(wanted)
        self.order = (0, *(1 + self.shared.index(frame) for frame in wanted))
        self.undo = (0, *(1 + wanted.index(frame) for frame in self.shared))
        self.matrices = -1, worlds(stack), worlds(rows), worlds(columns)


def _gather(scopes: Sequence[Scope]) -> _Node:
    """The root of a tree that joins the tables in the order of elimination."""
    holders: dict[Variable, dict[_Node, None]] = defaultdict(dict)
    roots: list[_Node] = []

    def hold(node: _Node) -> _Node:
        for frame in node.shared:
            holders[frame][node] = None
        return node

    def join(a: _Node, b: _Node) -> _Node:
        for node in a, b:
            for frame in node.shared:
                del holders[frame][node]
        shared = tuple(frame for frame in dict.fromkeys(a.shared + b.shared) if holders[frame])
        clique = tuple(dict.fromkeys(shared + a.clique + b.clique))
        room = max(limits.SMALL_CLIQUE, worlds(a.clique), worlds(b.clique))
        if a.tables and b.tables and worlds(clique) <= room and len(clique) < MOST_AXES - 1:
            return hold(_Node(shared, a.tables + b.tables, clique))
        stack = tuple(frame for frame in shared if frame in a.shared and frame in b.shared)
        rows = tuple(frame for frame in a.shared if frame not in b.shared)
        columns = tuple(frame for frame in b.shared if frame not in a.shared)
        summed = tuple(frame for frame in a.shared if frame not in shared)
        a.arrange(stack, rows, summed)
        b.arrange(stack, summed, columns)
        a.parent = b.parent = parent = _Node(stack + rows + columns, children=(a, b))
        parent.result = -1, worlds(stack), worlds(rows), worlds(columns)
        return hold(parent)

    def join_all(nodes: Iterable[_Node]) -> _Node:
        """The smallest first, and leaves before the rest, so that they can share a clique."""

        def entry(node: _Node) -> tuple[int, bool, int, _Node]:
            serial = next(serials)
            return worlds(node.shared), not node.tables, serial * (-1 if node.tables else 1), node

        heap = sorted(map(entry, nodes))
        while len(heap) > 1:
            heapq.heappush(heap, entry(join(heapq.heappop(heap)[-1], heapq.heappop(heap)[-1])))
        return heap[0][-1]

    serials = iter(range(1 << 62))
    for leaf in [hold(_Node(scope, [i], scope)) for i, scope in enumerate(scopes)]:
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


@dataclass(frozen=True, slots=True)
class Pass:
    """What the pass up leaves, by node: each leaf's clique, and each node's matrices."""

    cliques: dict[int, Array]
    results: dict[int, Array]

    @property
    def total(self) -> Array:
        return self.results[0].reshape((-1,))


class JunctionTree:
    def __init__(self, scopes: Sequence[Scope]) -> None:
        self._scopes = scopes
        self._nodes = [_gather(scopes)]  # each before its children
        for place, node in enumerate(self._nodes):
            node.place = place
            self._nodes += node.children
        self._leaves = [node for node in self._nodes if node.tables]
        self._homes: dict[Variable, _Node] = {}
        for leaf in sorted(self._leaves, key=lambda leaf: worlds(leaf.clique)):
            leaf.result = -1, worlds(leaf.shared), worlds(leaf.clique) // worlds(leaf.shared)
            leaf.reads = [frame for frame in leaf.clique if frame not in self._homes]
            self._homes |= dict.fromkeys(leaf.reads, leaf)
            values = sum(len(frame.values) for frame in leaf.reads)
            if 0 < values * worlds(leaf.clique) <= limits.LARGEST_READER:
                leaf.reader = np.vstack([_reader(leaf.clique, frame) for frame in leaf.reads])
        sizes = [worlds(node.clique or node.shared) for node in self._nodes]
        self.largest, self.width = max(sizes), 3 * sum(sizes)
        inner = [node for node in self._nodes if node.children]
        self.products = sum(worlds(node.shared) * node.children[0].matrices[3] for node in inner)
        if self.width > limits.LARGEST_JUNCTION_TREE:
            raise Unsuited(f"it would hold {self.width:,} numbers at once")

    def up(self, tables: Sequence[Array]) -> Pass:
        """Each table is cases by entries, with the last frame of its scope changing fastest."""
        found = Pass({}, {})
        for leaf in self._leaves:
            first, *others = (self._spread(tables[i], i, leaf) for i in leaf.tables)
            for other in others:
                first = first * other
            found.cliques[leaf.place] = first.reshape(leaf.result)
        return self._raise(found, self._nodes)

    def weighed(self, before: Pass, likelihoods: Likelihoods) -> Pass:
        """The pass up with one more table for some frames. Only the nodes above them are redone."""
        found, changed = Pass(dict(before.cliques), dict(before.results)), {}
        for frame, likelihood in likelihoods:
            leaf = self._homes[frame]
            clique = found.cliques[leaf.place].reshape(_around(leaf.clique, frame))
            clique = clique * likelihood.reshape((-1, 1, len(frame.values), 1))
            found.cliques[leaf.place] = clique.reshape(leaf.result)
            node: _Node | None = leaf
            while node and node.place not in changed:
                changed[node.place], node = node, node.parent
        return self._raise(found, [changed[place] for place in sorted(changed)])

    def _raise(self, found: Pass, nodes: Sequence[_Node]) -> Pass:
        for node in reversed(nodes):
            if node.children:
                a, b = node.children
                result = _product(found.results[a.place], found.results[b.place])
            else:
                result = found.cliques[node.place].sum(2)
            reordered = result.reshape(node.axes).transpose(node.order)
            found.results[node.place] = reordered.reshape(node.matrices)
        return found

    def _down(
        self, found: Pass, unit: Array, leaves: Collection[_Node]
    ) -> Iterable[tuple[_Node, Array]]:
        """Each of these leaves, with the sum of the product of all the tables outside it."""
        wanted: Collection[_Node] = self._nodes
        if len(leaves) < len(self._leaves):
            wanted = dict.fromkeys(leaves)
            for node in reversed(self._nodes):
                if node in wanted and node.parent:
                    wanted[node.parent] = None
        waiting = [(self._nodes[0], unit)]
        while waiting:
            node, outside = waiting.pop()
            outside = outside.reshape(node.reordered).transpose(node.undo)
            if not node.children:
                yield node, outside.reshape((-1, node.result[1], 1))
                continue
            a, b = node.children
            outside = outside.reshape(node.result)
            if wanted is self._nodes or a in wanted:
                waiting.append((a, _product(outside, found.results[b.place].transpose(_FLIP))))
            if wanted is self._nodes or b in wanted:
                waiting.append((b, _product(found.results[a.place].transpose(_FLIP), outside)))

    def marginals(
        self, found: Pass, unit: Array, frames: Collection[Variable] | None = None
    ) -> tuple[list[Variable], Array]:
        """At least these frames, and their values by cases. `unit` is a 1 for each case."""
        leaves = self._leaves if frames is None else {self._homes[frame] for frame in frames}
        read, parts = [], []
        for leaf, outside in self._down(found, unit, leaves):
            read += leaf.reads
            joint = found.cliques[leaf.place] * outside
            if leaf.reader is not None and _is_plain(joint):
                parts.append(leaf.reader @ joint.reshape(len(joint), -1).T)
                continue
            for frame in leaf.reads:
                own = joint.reshape(_around(leaf.clique, frame)).sum(1).sum(2)
                parts.append(own.transpose((1, 0)))
        return read, concatenate(parts)

    def derivatives(
        self, found: Pass, tables: Sequence[Floats], weighed: Likelihoods, wanted: Iterable[int]
    ) -> dict[int, Floats]:
        """Of the total in each entry of the wanted tables, as cases by entries."""
        derivatives, chosen = {}, set(wanted)
        leaves = [leaf for leaf in self._leaves if chosen.intersection(leaf.tables)]
        for leaf, outside in self._down(found, np.ones(len(found.total)), leaves):
            outside = np.broadcast_to(outside, (len(outside), *leaf.result[1:]))
            outside = outside.reshape(_shape(leaf.clique))
            for frame, likelihood in weighed:
                if frame in leaf.reads:
                    outside = outside * _aligned(likelihood, (frame,), leaf.clique)
            for i in chosen.intersection(leaf.tables):
                others = (self._spread(tables[j], j, leaf) for j in leaf.tables if j != i)
                kept = [0, *(1 + leaf.clique.index(frame) for frame in self._scopes[i])]
                summed = np.einsum(prod(others, start=outside), range(outside.ndim), kept)
                derivatives[i] = summed.reshape(len(summed), -1)
        return derivatives

    def _spread(self, table: Array, i: int, leaf: _Node) -> Array:
        return _aligned(table, self._scopes[i], leaf.clique)


def _aligned(table: Array, scope: Scope, clique: Scope) -> Array:
    """A table with an axis for each frame of a clique."""
    order = (0, *(1 + scope.index(frame) for frame in clique if frame in scope))
    shape = (-1, *(len(frame.values) if frame in scope else 1 for frame in clique))
    return table.reshape(_shape(scope)).transpose(order).reshape(shape)


def _around(clique: Scope, frame: Variable) -> tuple[int, ...]:
    """A clique's shape as cases, the frames before this one, this one, and those after."""
    place = clique.index(frame)
    return -1, worlds(clique[:place]), len(frame.values), worlds(clique[place + 1 :])


def _reader(clique: Scope, frame: Variable) -> Floats:
    _, before, size, after = _around(clique, frame)
    return np.tile(np.repeat(np.eye(size), after, axis=1), before)


def _is_plain(array: Array) -> bool:
    return type(array) is np.ndarray and not array.dtype.hasobject


def _product(a: Array, b: Array) -> Array:
    """The matrix product over the last two axes, for any kind of number."""
    if a.shape[3] == 1:
        return a * b
    if _is_plain(a) and _is_plain(b):
        return a @ b
    return (a.reshape((*a.shape, 1)) * b.reshape((*b.shape[:2], 1, *b.shape[2:]))).sum(3)
