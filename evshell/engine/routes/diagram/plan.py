"""The diagram route: a decision diagram over the rules' outcomes, for any structure at all.

It is the one exact route for cycles, relations and reasoning by cases. Each layer holds the states
that the rules so far can leave (see `frontier.py`), with their masses as states by cases:

    mass(t) = Σ {mass(s) weight(o) : outcome o leads from state s to t}

It is built from the top down, so that it sees the cost of a layer before paying it, and can stop.
Kawahara, Inoue, Iwashita and Minato (2017) call this frontier-based search.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from evshell.engine import limits
from evshell.engine.arithmetic.arrays import Array, Index, concatenate, scatter
from evshell.engine.routes.diagram.constraints import Constraint, Upcoming
from evshell.engine.routes.diagram.frontier import Frontier
from evshell.engine.routes.ordering import sweep
from evshell.engine.routes.route import Job, Unsuited
from evshell.engine.rules import Component, GroundRule
from evshell.engine.truth_tables import membership, worlds
from evshell.language.propositions import Is, conjuncts
from evshell.language.variables import Variable

EDGE = 3  # multiplications that take as long as following one
_ONE = np.zeros(1, np.intp)


@dataclass(frozen=True, slots=True)
class _Step:
    constraint: Constraint
    rows: Index  # the weights of its outcomes; only row 0 if it just opens or reads off a frame
    reads_off: bool = False  # whether it gives a queried frame's figures


@dataclass(frozen=True, slots=True)
class _Layer:
    rows: Index
    children: Index  # outcomes by states: where each leads
    size: int  # of the next layer
    # For a queried frame: the states that the evidence itself reaches, and where they lead once
    # the frame is held to each set.
    held: tuple[Variable, Index, Index] | None = None


class Diagram:
    def __init__(self, component: Component, job: Job) -> None:
        listing = job.listing
        self.subtracts = not listing
        self._component, self._layers = component, list[_Layer]()
        steps = _steps(component, listing)
        constraints = [step.constraint for step in steps]
        if listing:
            (listed,) = component.queried
            constraints.append(Constraint((listed,), ~np.eye(len(listed.values), dtype=bool)))
        ahead = Upcoming(constraints)
        frontier, reached, edges = Frontier(), np.zeros(1, np.intp), 0
        budget = min(limits.SEARCH_WORK, job.most_work * job.cases)
        for i, step in enumerate(steps):
            for frame in step.constraint.frames:
                if frame not in frontier.values:
                    frontier.open(frame)
            before, count = frontier.work, len(frontier.states)
            states = frontier.outcomes(step.constraint, reached if step.reads_off else slice(None))
            if step.reads_off:
                states = np.concatenate([frontier.states, states])
            places = frontier.advance(states, ahead.after(i, frontier.values))
            children = places[: len(step.rows) * count].reshape(-1, count)
            held = (step.constraint.frames[0], reached, places[count:]) if step.reads_off else None
            self._layers.append(_Layer(step.rows, children, len(frontier.states), held))
            reached = np.flatnonzero(np.bincount(children[:, reached].ravel()))
            edges += len(places)
            # Layers seldom shrink at once: a third of those to come is a low guess at the cost.
            expected = frontier.work + (frontier.work - before) * ((len(steps) - i) // 3)
            if expected > budget or edges > min(limits.LARGEST_PLAN, job.most_work / EDGE):
                raise Unsuited(
                    f"its decision diagram grows past {len(frontier.states):,} states a layer"
                )
            if frontier.work > limits.REPORTED_WORK:
                job.options.report("building a decision diagram", i / len(steps))
        self._ends = frontier.states.any(1).astype(float)[:, None]
        self._sets = _sets(frontier, listed) if listing else []
        self._widest = max((layer.size for layer in self._layers), default=1)
        self.work = EDGE * edges
        self.width = component.starts[-1] + (
            edges if len(component.queried) > 1 else 8 * self._widest
        )

    def reason(self) -> str:
        return (
            "cycles, relations or reasoning by cases; "
            f"a decision diagram of at most {self._widest:,} states a layer"
        )

    def _forward(self, weights: Array, depth: int) -> tuple[Array, dict[int, Array]]:
        """The mass of each state after `depth` layers, and before each that reads off."""
        masses, before = weights[:1], {}
        for i, layer in enumerate(self._layers[:depth]):
            if layer.held:
                before[i] = masses
            shares = masses * weights[layer.rows].reshape((len(layer.rows), 1, -1))
            flat = shares.reshape((layer.children.size, -1))
            masses = scatter(flat, layer.children.ravel(), layer.size)
        return masses, before

    def evaluate(self, weights: Array) -> Array:
        depth = max((i + 1 for i, layer in enumerate(self._layers) if layer.held), default=0)
        before = self._forward(weights, depth)[1]
        surviving, meeting = weights[0] * self._ends, {}
        for i, layer in reversed(list(enumerate(self._layers))):
            if layer.held:
                frame, reached, places = layer.held
                chances = surviving[places.reshape(-1, len(reached))]
                meeting[frame] = (chances * before[i][reached]).sum(1)
            outcomes = weights[layer.rows].reshape((len(layer.rows), 1, -1))
            surviving = (surviving[layer.children] * outcomes).sum(0)
        rows = [surviving]
        for frame, masks in self._component.queried.items():
            if masks:
                rows += [surviving - meeting[frame][: len(masks)], meeting[frame][len(masks) :]]
        return concatenate(rows)

    def focal_sets(self) -> Sequence[int]:
        return [mask for mask in self._sets if mask]

    def masses(self, weights: Array) -> Array:
        return self._forward(weights, len(self._layers))[0][np.flatnonzero(self._ends)]


def _sets(frontier: Frontier, frame: Variable) -> list[int]:
    """The last states, whose classes are the listed frame's values."""
    values = frontier.values[frame].tolist()
    bits = np.unpackbits(frontier.states, axis=1, bitorder="little")
    return [sum(1 << values[i] for i in np.flatnonzero(state)) for state in bits]


def _steps(component: Component, listing: bool) -> list[_Step]:
    """Frames open one at a time, and a rule comes as soon as all its frames are open."""
    sizes = {frame: len(frame.values) for frame in component.frames}
    order = sweep([*(rule.frames for rule in component.rules), *zip(component.frames)], sizes)
    place = {frame: i for i, frame in enumerate(order)}

    def first_world(rule: GroundRule) -> list[tuple[int, int]]:
        """Rules that bear on the same worlds go together, so that those worlds soon settle."""
        read = {p.variable: p.holds for p in conjuncts(rule.premise) if isinstance(p, Is)}
        return sorted(((place[v], read.get(v, 0)) for v in rule.frames), reverse=True)

    if (
        sum(worlds(rule.frames) * len(rule.outcomes) for rule in component.rules)
        > limits.LARGEST_TABLE
    ):
        raise Unsuited("the rules' tables are too large")
    keyed = []
    for rule, start in component.placed():
        constraint = Constraint.of(rule, tuple(sorted(rule.frames, key=place.__getitem__)))
        keyed.append((first_world(rule), _Step(constraint, start + np.arange(len(rule.outcomes)))))
    closing = {key[0][0] for key, _ in keyed if key}
    for frame, size in sizes.items():
        masks = () if listing else component.queried.get(frame, ())
        if len(masks) * size > limits.LARGEST_TRUTH_TABLE:
            raise Unsuited("too many sets are asked of too many values")
        if masks:
            outside = membership([*masks, *(frame.everything ^ mask for mask in masks)], size).T
            keyed.append(([(place[frame], -1)], _Step(Constraint((frame,), outside), _ONE, True)))
        elif place[frame] not in closing:
            opening = Constraint((frame,), np.zeros((size, 1), bool))
            keyed.append(([(place[frame], -1)], _Step(opening, _ONE)))
    return [step for _, step in sorted(keyed, key=lambda pair: pair[0])]
