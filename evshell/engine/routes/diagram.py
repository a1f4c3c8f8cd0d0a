"""The diagram route: a decision diagram over the sources' outcomes, for any structure at all.

It is the one exact route for cycles, relations and reasoning by cases. Its size cannot be told
beforehand, so it is built within a fixed number of nodes and given up when they run out.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from evshell.engine.arithmetic.arrays import Array, Index
from evshell.engine.ordering import sweep
from evshell.engine.pieces import Part, Piece, conjuncts
from evshell.engine.routes.route import MOST_FOCAL_SETS, Job, Unsuited
from evshell.engine.routes.worlds import Worlds, belief_rows, events
from evshell.language.propositions import Is
from evshell.language.variables import Variable

MOST_NODES = 1 << 22
MOST_VARIABLES = 5000  # the library recurses once for each
LARGEST_TABLE = 1 << 18
MOST_OPERATIONS = 20_000_000
MOST_EDGES = 40_000_000


def _ranked(pieces: Sequence[Piece], order: Sequence[Variable]) -> list[int]:
    """Pieces that bear on the same worlds go next to each other, which keeps a diagram narrow."""
    place = {frame: i for i, frame in enumerate(order)}

    def first_world(i: int) -> list[tuple[int, int]]:
        read = {p.variable: p.holds for p in conjuncts(pieces[i].premise) if isinstance(p, Is)}
        return sorted(((place[v], read.get(v, 0)) for v in pieces[i].frames), reverse=True)

    return sorted(range(len(pieces)), key=first_world, reverse=True)


class Diagram:
    def __init__(self, part: Part, job: Job, listing: bool = False) -> None:
        """With `listing`, it gives the masses of the one asked frame instead of a plan's rows."""
        from oxidd.util import DDMemoryError

        if not part.frames:
            raise Unsuited("there is no frame")
        self._part, self._listing = part, listing
        self._sets: list[int] = []
        order = sweep([*(each.frames for each in part.pieces), part.frames[:1]], part.frames[0])
        worlds = Worlds(part, order, LARGEST_TABLE)
        self._ranks = _ranked(part.pieces, order)
        self._bits = [(len(part.pieces[i].outcomes) - 1).bit_length() for i in self._ranks]
        if sum(self._bits) > MOST_VARIABLES or worlds.work > MOST_OPERATIONS:
            raise Unsuited("there are too many sources for a decision diagram")
        most = int(min(MOST_NODES, job.most_work / (100 if job.cases == 1 else 1)))
        # A large store takes longer to set up than a small diagram takes to build.
        for nodes in sorted({min(most, 1 << 14), min(most, 1 << 19), most}):
            try:
                roots = self._build(worlds, nodes)
                break
            except DDMemoryError:
                if job.options.progress and nodes > 1 << 14:
                    job.options.progress("building a decision diagram", nodes / most)
        else:
            raise Unsuited(f"its decision diagram has more than {most:,} nodes")
        self._unroll(*_export(roots, most // 2))
        self.work = 3 * sum(children.size for _, children in self._layers)
        self.width = 4 * max(children.size for _, children in self._layers) + part.starts[-1]
        if self.work > job.most_work:
            raise Unsuited(f"it would take {self.work:,} multiplications a case")

    def reason(self) -> str:
        return (
            f"cycles, relations or reasoning by cases; a decision diagram of {self._nodes:,} nodes"
        )

    def _build(self, worlds: Worlds, nodes: int) -> list[Any]:
        from oxidd.bdd import BDDManager

        manager = BDDManager(nodes, nodes // 2, 1)
        variables = iter(manager.add_vars(sum(self._bits)))
        avoided = np.empty((self._part.starts[-1], 1), object)
        for i, bits in zip(self._ranks, self._bits, strict=True):
            codes = [manager.true()]
            for variable in [next(variables) for _ in range(bits)][::-1]:
                codes = [manager.not_var(variable) & c for c in codes] + [
                    manager.var(variable) & c for c in codes
                ]
            start, stop = self._part.starts[i : i + 2]
            for spare in codes[stop - start :]:
                codes[stop - start - 1] |= spare
            avoided[start:stop, 0] = [~code for code in codes[: stop - start]]
        surviving, possible = worlds(avoided, np.array([manager.true()]))
        if not self._listing:
            return [event[0] for event in events(self._part, surviving, possible)]
        exactly = {0: surviving[0]}
        for value, (there,) in enumerate(possible[0]):
            halves = ((m | 1 << value, f & there) for m, f in exactly.items())
            exactly = {**{m: f & ~there for m, f in exactly.items()}, **dict(halves)}
            exactly = {mask: f for mask, f in exactly.items() if f.satisfiable()}
            if len(exactly) > MOST_FOCAL_SETS // 8:
                raise Unsuited(f"there are more than {len(exactly):,} focal sets")
        self._sets = list(exactly)
        return [*exactly.values(), manager.false()]

    def _unroll(self, roots: Index, variable: Index, low: Index, high: Index) -> None:
        """For each piece, where each of its outcomes leads from every node still in play."""
        self._nodes = len(variable)
        current, self._roots = np.unique(roots, return_inverse=True)
        self._layers: list[tuple[slice, Index]] = []
        first = edges = 0
        for i, bits in zip(self._ranks, self._bits, strict=True):
            start, stop = self._part.starts[i : i + 2]
            if (edges := edges + (len(current) << bits)) > MOST_EDGES:
                raise Unsuited(f"its decision diagram has more than {MOST_EDGES:,} edges")
            reached = current[None]
            for level in range(first, first := first + bits):
                asks = variable[reached] == level
                sides = [np.where(asks, side[reached], reached) for side in (low, high)]
                reached = np.stack(sides, 1).reshape(-1, len(current))
            current, children = np.unique(reached[: stop - start], return_inverse=True)
            self._layers.append((slice(start, stop), children.reshape(stop - start, -1)))
        self._layers.append((slice(1), np.arange(len(current))[None]))
        self._ends = current.astype(float)[:, None]  # 0 is false, and 1 is true

    def _chances(self, weights: Array) -> Array:
        values = weights[0] * self._ends
        for rows, children in reversed(self._layers):
            values = (values[children] * weights[rows].reshape((len(children), 1, -1))).sum(0)
        return values[self._roots]

    def evaluate(self, weights: Array) -> Array:
        chances, belief = self._chances(weights), belief_rows(self._part)[:, None] * 1.0
        return chances[0] * belief + chances * (1 - 2 * belief)

    def focal_sets(self) -> Sequence[int]:
        return self._sets

    def masses(self, weights: Array) -> Array:
        return self._chances(weights)[:-1]


def _export(roots: list[Any], most: int) -> tuple[Index, Index, Index, Index]:
    """The roots' numbers, and each node's variable and two children. False is 0 and true is 1."""
    manager = roots[0].manager
    numbers = {manager.false(): 0, manager.true(): 1}
    firsts = [numbers.setdefault(root, len(numbers)) for root in roots]
    nodes = list(numbers)[2:]
    variable, children = [-1, -1], [0, 0, 1, 1]
    for node in nodes:
        variable.append(node.node_var())
        for child in node.cofactors():
            count = len(numbers)
            children.append(number := numbers.setdefault(child, count))
            if number == count:
                nodes.append(child)
        if count > most:
            raise Unsuited(f"its decision diagram has more than {most:,} nodes")
    high, low = np.array(children).reshape(-1, 2).T
    return np.array(firsts), np.array(variable), low, high
