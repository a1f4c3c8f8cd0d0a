"""The diagram route: a decision diagram over the sources' outcomes, for any structure at all.

It is the one exact route for cycles, relations and reasoning by cases. A front sweeps across the
frames, and each layer holds the states that the sources so far can leave (see `front.py`). It is
built from the top down, so that it sees the cost of a layer before paying it, and can stop.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from evshell.engine.arithmetic.arrays import Array, Index, concatenate, scatter
from evshell.engine.pieces import Part, Piece, conjuncts
from evshell.engine.routes.front import Front
from evshell.engine.routes.ordering import sweep
from evshell.engine.routes.route import Job, Unsuited
from evshell.engine.routes.threats import Threat, Threats
from evshell.engine.tables import membership, worlds
from evshell.language.propositions import Is
from evshell.language.variables import Variable

MOST_BUILDING = 6e9  # steps of about a nanosecond
MOST_EDGES = 40_000_000
LARGEST_TABLE = 1 << 22
_ONE = np.zeros(1, np.intp)


@dataclass(frozen=True, slots=True)
class _Step:
    threat: Threat
    rows: Index  # the weights of its outcomes; only row 0 if it just opens or asks of a frame
    asks: bool = False


@dataclass(frozen=True, slots=True)
class _Layer:
    rows: Index
    children: Index  # outcomes by states: where each leads
    size: int  # of the next layer
    # For an asked frame: the states that the evidence itself reaches, and where they lead once
    # the frame is held to each set.
    held: tuple[Variable, Index, Index] | None = None


class Diagram:
    def __init__(self, part: Part, job: Job) -> None:
        listing = job.listing
        self.subtracts = not listing
        self._part, self._layers = part, list[_Layer]()
        steps = _steps(part, listing)
        threats = [step.threat for step in steps]
        if listing:
            (listed,) = part.asks
            threats.append(Threat((listed,), ~np.eye(len(listed.values), dtype=bool)))
        ahead = Threats(threats)
        front, reached, edges = Front(), np.zeros(1, np.intp), 0
        budget = min(MOST_BUILDING, 2 * job.most_work * job.cases)
        for i, step in enumerate(steps):
            for frame in step.threat.frames:
                if frame not in front.values:
                    front.open(frame)
            before, count = front.work, len(front.states)
            states = front.outcomes(step.threat, reached if step.asks else slice(None))
            if step.asks:
                states = np.concatenate([front.states, states])
            places = front.advance(states, ahead.after(i, front.values))
            children = places[: len(step.rows) * count].reshape(-1, count)
            held = (step.threat.frames[0], reached, places[count:]) if step.asks else None
            self._layers.append(_Layer(step.rows, children, len(front.states), held))
            reached = np.flatnonzero(np.bincount(children[:, reached].ravel()))
            edges += len(places)
            # Layers seldom shrink at once: a third of those to come is a low guess at the cost.
            expected = front.work + (front.work - before) * ((len(steps) - i) // 3)
            if expected > budget or edges > min(MOST_EDGES, job.most_work / 3):
                raise Unsuited(
                    f"its decision diagram grows past {len(front.states):,} states a layer"
                )
            if job.options.progress and front.work > 5e8:
                job.options.progress("building a decision diagram", i / len(steps))
        self._ends = front.states.any(1).astype(float)[:, None]
        self._sets = _sets(front, listed) if listing else []
        self._widest = max((layer.size for layer in self._layers), default=1)
        self.work = 3 * edges
        self.width = part.starts[-1] + (edges if len(part.asks) > 1 else 8 * self._widest)

    def reason(self) -> str:
        return (
            "cycles, relations or reasoning by cases; "
            f"a decision diagram of at most {self._widest:,} states a layer"
        )

    def _forward(self, weights: Array, depth: int) -> tuple[Array, dict[int, Array]]:
        """The mass of each state after `depth` layers, and before each layer that asks."""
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
        for frame, masks in self._part.asks.items():
            if masks:
                rows += [surviving - meeting[frame][: len(masks)], meeting[frame][len(masks) :]]
        return concatenate(rows)

    def focal_sets(self) -> Sequence[int]:
        return [mask for mask in self._sets if mask]

    def masses(self, weights: Array) -> Array:
        return self._forward(weights, len(self._layers))[0][np.flatnonzero(self._ends)]


def _sets(front: Front, frame: Variable) -> list[int]:
    """The last states, whose classes are the listed frame's values."""
    values = front.values[frame].tolist()
    bits = np.unpackbits(front.states, axis=1, bitorder="little")
    return [sum(1 << values[i] for i in np.flatnonzero(state)) for state in bits]


def _steps(part: Part, listing: bool) -> list[_Step]:
    """Frames open one at a time, and a piece comes as soon as all its frames are open."""
    sizes = {frame: len(frame.values) for frame in part.frames}
    order = sweep([*(each.frames for each in part.pieces), *zip(part.frames)], sizes)
    place = {frame: i for i, frame in enumerate(order)}

    def first_world(each: Piece) -> list[tuple[int, int]]:
        """Pieces that bear on the same worlds go together, so that those worlds soon settle."""
        read = {p.variable: p.holds for p in conjuncts(each.premise) if isinstance(p, Is)}
        return sorted(((place[v], read.get(v, 0)) for v in each.frames), reverse=True)

    if sum(worlds(each.frames) * len(each.outcomes) for each in part.pieces) > 4 * LARGEST_TABLE:
        raise Unsuited("the rules' tables are too large")
    keyed = []
    for each, start in zip(part.pieces, part.starts, strict=False):
        threat = Threat.of(each, tuple(sorted(each.frames, key=place.__getitem__)))
        keyed.append((first_world(each), _Step(threat, start + np.arange(len(each.outcomes)))))
    closing = {key[0][0] for key, _ in keyed if key}
    for frame, size in sizes.items():
        masks = () if listing else part.asks.get(frame, ())
        if len(masks) * size > LARGEST_TABLE:
            raise Unsuited("too many sets are asked of too many values")
        if masks:
            outside = membership([*masks, *(frame.everything ^ mask for mask in masks)], size).T
            keyed.append(([(place[frame], -1)], _Step(Threat((frame,), outside), _ONE, True)))
        elif place[frame] not in closing:
            opening = Threat((frame,), np.zeros((size, 1), bool))
            keyed.append(([(place[frame], -1)], _Step(opening, _ONE)))
    return [step for _, step in sorted(keyed, key=lambda pair: pair[0])]
