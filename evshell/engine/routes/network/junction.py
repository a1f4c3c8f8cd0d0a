"""Every variable's marginal in a product of tables, by two passes over a binary junction tree.

    marginal(x) = Σ {Π f : all variables but x}

Tables are gathered into small cliques, the leaves. Each other node multiplies its two children and
sums out what nothing else mentions, which is one matrix product. The pass down is the derivative
of the pass up. Shenoy (1997), Binary join trees; Darwiche (2003), A differential approach to
inference in Bayesian networks.

Every array has the cases as its first axis, of length 1 if it is the same for all.
"""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from math import prod

import numpy as np

from evshell.engine import limits
from evshell.engine.arithmetic.arrays import Array, Floats, concatenate
from evshell.engine.routes.network.building import Scope, TreeNode, gather, table_shape
from evshell.engine.routes.route import Unsuited
from evshell.engine.truth_tables import worlds
from evshell.language.variables import Variable

Likelihoods = Sequence[tuple[Variable, Array]]  # each is cases by values
_FLIP = (0, 1, 3, 2)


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
        self._nodes = [gather(scopes)]  # each before its children
        for place, node in enumerate(self._nodes):
            node.place = place
            self._nodes += node.children
        self._leaves = [node for node in self._nodes if node.tables]
        self._homes: dict[Variable, TreeNode] = {}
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
            node: TreeNode | None = leaf
            while node and node.place not in changed:
                changed[node.place], node = node, node.parent
        return self._raise(found, [changed[place] for place in sorted(changed)])

    def _raise(self, found: Pass, nodes: Sequence[TreeNode]) -> Pass:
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
        self, found: Pass, unit: Array, leaves: Collection[TreeNode]
    ) -> Iterable[tuple[TreeNode, Array]]:
        """Each of these leaves, with the sum of the product of all the tables outside it."""
        wanted: Collection[TreeNode] = self._nodes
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
            outside = outside.reshape(table_shape(leaf.clique))
            for frame, likelihood in weighed:
                if frame in leaf.reads:
                    outside = outside * _aligned(likelihood, (frame,), leaf.clique)
            for i in chosen.intersection(leaf.tables):
                others = (self._spread(tables[j], j, leaf) for j in leaf.tables if j != i)
                kept = [0, *(1 + leaf.clique.index(frame) for frame in self._scopes[i])]
                summed = np.einsum(prod(others, start=outside), range(outside.ndim), kept)
                derivatives[i] = summed.reshape(len(summed), -1)
        return derivatives

    def _spread(self, table: Array, i: int, leaf: TreeNode) -> Array:
        return _aligned(table, self._scopes[i], leaf.clique)


def _aligned(table: Array, scope: Scope, clique: Scope) -> Array:
    """A table with an axis for each frame of a clique."""
    order = (0, *(1 + scope.index(frame) for frame in clique if frame in scope))
    shape = (-1, *(len(frame.values) if frame in scope else 1 for frame in clique))
    return table.reshape(table_shape(scope)).transpose(order).reshape(shape)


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
