"""The chance of each edge of a decision diagram, from the last level up:

    chance(edge) = Σ {weight(b) chance(the child of edge on branch b) : b}

An edge and its negation each have a chance of their own, so nothing is ever subtracted, and a
figure keeps its digits however small it is. All is in one array of rows by cases: the edges, and
then the branches' weights. The weights of a module's bit are the chances of its own two edges.

Rauzy (1993), New algorithms for fault trees analysis.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count

import numpy as np

from evshell.engine import limits
from evshell.engine.arithmetic.arrays import Array, Index, concatenate, scatter
from evshell.engine.arithmetic.tape import Traced
from evshell.engine.arithmetic.wide import ratios
from evshell.engine.routes.gates.assumed import Assumed
from evshell.engine.routes.gates.building import Built, build
from evshell.engine.routes.gates.circuit import OFF
from evshell.engine.routes.gates.translation import BOTH, SourceBits, Translation
from evshell.engine.routes.gates.weights import Weights
from evshell.engine.routes.route import Job, Unsuited
from evshell.engine.rules import Component
from evshell.engine.simplifying.definitions import mostly_gates


@dataclass(frozen=True)
class _Edges:
    edges: slice
    weights: Index  # the row of each branch's
    children: Index  # branches by edges

    @cached_property
    def reached(self) -> tuple[Index, Index]:
        return np.unique(self.children.ravel(), return_inverse=True)


class Gates:
    def __init__(self, component: Component, job: Job) -> None:
        if not (gates := mostly_gates(component.rules)):
            raise Unsuited("few of its frames are gates")
        if job.listing and any(len(frame.values) > 2 for frame in component.queried):
            raise Unsuited("it lists the sets of two-valued frames only")
        if any(len(frame.values) > limits.SMALL_FRAME for frame in component.frames):
            raise Unsuited("a frame has many values")
        translated = Translation(component, gates)
        built = build(translated, job)
        self._gates, self._edges = len(gates), 2 * len(built.nodes.levels)
        self._weights = Weights(translated.sources)
        self._layers = _layers(built, translated.sources, self._weights.starts)
        self._assumed = Assumed(translated, self._weights)
        self._roots = np.array([built.surviving, OFF, *built.figures])
        self._rows = self._wanted(component, translated, job.listing)
        self.subtracts = self._assumed.subtracts
        self.width = self._edges + 3 * component.starts[-1]
        runs = self._weights.runs + self._assumed.count
        self.work = runs * sum(layer.children.size for layer in self._layers)
        if self._weights.divides:
            self.work += limits.SMALL_PLAN + 1  # a plan that divides cannot be unrolled

    def _wanted(self, component: Component, translated: Translation, listing: bool) -> Index:
        """Where a plan's rows are: among the roots of the low run, the high run, or the assumed."""
        high = (self._weights.runs - 1) * len(self._roots)
        of_roots, of_assumed = count(2, 4), count(high + len(self._roots), 4)
        wanted = [0]
        for frame, masks in component.queried.items():
            found = {0: (1, 1), frame.everything: (0, 0)}
            for mask in [1] if len(frame.values) == 2 else masks:
                assumed = frame in translated.assumed
                first, run = (next(of_assumed), 0) if assumed else (next(of_roots), high)
                found[mask] = first, run + first + 1
                found[frame.everything ^ mask] = run + first + 2, first + 3
            wanted += [
                found[mask][end] for end in (0, 1) for mask in ((1, 2) if listing else masks)
            ]
        return np.array(wanted)

    def reason(self) -> str:
        gates = f"{self._gates:,} gate{'s' * (self._gates != 1)}"
        nodes = self._edges // 2
        return f"{gates} that certain rules determine; a decision diagram of {nodes:,} nodes"

    def evaluate(self, weights: Array) -> Array:
        masses, runs, surviving = self._weights(weights)
        found = list(map(self._run, runs))
        if self._assumed.count:
            found.append(self._assumed(masses, runs[0], lambda b: self._run(b)[:1], self.width))
        return concatenate(found)[self._rows] * surviving

    def focal_sets(self) -> Sequence[int]:
        return [1, 2, BOTH]

    def masses(self, weights: Array) -> Array:
        """What is left open is Pl - Bel of the rarer value, which keeps the most digits."""
        rows = self.evaluate(weights)
        first_is_rarer = ratios(rows[3], rows[0]) < 0.5
        left_open = (rows[3:5] - rows[1:3]) * np.array([first_is_rarer, ~first_is_rarer], float)
        return concatenate([rows[1:3], left_open.sum(0).reshape((1, -1))])

    def _run(self, branches: Array) -> Array:
        """The chances of the roots. A tape takes the whole run as one step."""
        if not isinstance(branches, Traced):
            return self._chances(branches)[self._roots]
        chances = self._chances(branches.value)
        pullback = branches.step, lambda gradient: self._gradient(chances, gradient)
        return branches.tape.record(chances[self._roots], pullback)

    def _chances(self, branches: Array) -> Array:
        # Row 0 of the branches is all ones, and row 1 all zeros: the chances of ON and OFF.
        chances = concatenate([branches[np.minimum(np.arange(self._edges), OFF)], branches])
        for layer in self._layers:
            weights = chances[layer.weights].reshape((len(layer.weights), 1, -1))
            chances[layer.edges] = (chances[layer.children] * weights).sum(0)
        return chances

    def _gradient(self, chances: Array, of_roots: Array) -> Array:
        found = scatter(of_roots, self._roots, chances.shape[0])
        for layer in reversed(self._layers):
            own, (children, places) = found[layer.edges], layer.reached
            found[layer.weights] = found[layer.weights] + (chances[layer.children] * own).sum(1)
            shares = chances[layer.weights].reshape((len(layer.weights), 1, -1)) * own
            flat = shares.reshape((layer.children.size, -1))
            found[children] = found[children] + scatter(flat, places, len(children))
        return found[self._edges :]


def _layers(built: Built, sources: Sequence[SourceBits], starts: Sequence[int]) -> list[_Edges]:
    """A layer for each module and source. The bits of a source are walked as one step."""
    levels, edges, _ = built.nodes
    first_weight = 2 * len(levels)
    level_of = {node: level for level, node in enumerate(built.order)}
    steps = [(level_of[node], [edge, edge ^ 1]) for node, edge in built.modules.items()]
    for source, start in zip(sources, starts, strict=False):
        if source.bits and (level := level_of.get(source.bits[0] >> 1)) is not None:
            steps.append((level, [first_weight + start + i for i in range(len(source.bits) + 1)]))
    # The nodes of a level, and of all below it, end here.
    ends = np.cumsum(np.bincount(levels, minlength=len(built.order) + 1)[::-1])[::-1].tolist()
    layers = []
    for top, weights in sorted(steps, reverse=True):
        start, stop = ends[top + len(weights) - 1], ends[top]
        if start == stop:
            continue
        if len(weights) == 2:
            children = edges[start:stop].T
        else:
            walking, branches = 2 * np.arange(start, stop), []
            for level in range(top, top + len(weights) - 1):
                here, onwards = levels[walking >> 1] == level, edges[walking >> 1].T ^ walking & 1
                on, walking = np.where(here, onwards, walking)
                branches.append(on)
            children = np.array([*branches, walking])
        signed = np.stack([children, children ^ 1], -1).reshape(len(weights), -1)
        layers.append(_Edges(slice(2 * start, 2 * stop), np.array(weights), signed))
    return layers
