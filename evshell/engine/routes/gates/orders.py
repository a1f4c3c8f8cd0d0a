"""Orders of a circuit's inputs. The size of its diagram turns on them, and none suits all trees."""

from collections.abc import Callable
from functools import cache, partial
from math import inf
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evshell.engine import limits
from evshell.engine.routes.gates.modules import Modules


def orders(tree: Modules) -> list[Callable[[], list[int]]]:
    """Each is worked out when it is first called. Those that are most often good come first."""
    leaves: dict[int, float] = {}  # under each node, as if no gate were shared
    event = dict(tree.tied)  # the gates over one event's own bits count as one leaf
    for node in tree.upwards:
        parts = () if node in tree.modules else tree.gates[node][1]
        leaves[node] = sum(leaves[part >> 1] for part in parts) or 1.0
        own = {event.get(part >> 1) for part in parts}
        if len(own) == 1 and (bits := own.pop()):
            event[node], leaves[node] = bits, 1.0
    uses, finished = tree.uses(), {node: i for i, node in enumerate(tree.upwards)}

    def largest(node: int) -> float:
        alone = node in tree.modules and len(uses[node]) == 1
        return -inf if alone else -leaves[node]

    def most_shared(node: int) -> float:
        return tree.is_input(node) + 1 / len(uses[node])

    keys = leaves.__getitem__, None, largest, most_shared, lambda node: -finished[node]
    ways: list[Callable[[Modules, int], list[int]]]
    ways = [_by_weight, *(partial(_depth_first, key=key) for key in keys)]
    ways.append(partial(_by_attraction, key=largest))
    return [cache(partial(_whole, tree, way)) for way in ways]


def _whole(tree: Modules, way: Callable[[Modules, int], list[int]]) -> list[int]:
    """Module by module, so that each comes before those inside it."""
    found = [node for top in tree.tops() for node in way(tree, top)]
    return list({bit: None for node in found for bit in tree.tied.get(node, (node,))})


def _nodes(tree: Modules, top: int, key: Callable[[int], float] | None = None) -> list[int]:
    return [node for node, leaving in tree.walk(top, tree.modules, key) if leaving]


def _wires(tree: Modules, nodes: list[int]) -> list[tuple[int, int]]:
    """Each gate with each of its parts, as places among the nodes of one module."""
    place = {node: i for i, node in enumerate(nodes)}
    gates = (node for node in nodes if node == nodes[-1] or not tree.is_input(node))
    return [(place[gate], place[part >> 1]) for gate in gates for part in tree.gates[gate][1]]


def _depth_first(tree: Modules, top: int, key: Callable[[int], float] | None) -> list[int]:
    return list(filter(tree.is_input, _nodes(tree, top, key)[:-1]))


def _by_attraction(tree: Modules, top: int, key: Callable[[int], float]) -> list[int]:
    """Again and again, each node moves to the mean of the centres of the gates that it is in.

    Aloul, Markov and Sakallah (2003), who call it FORCE.
    """
    nodes = _nodes(tree, top, key)
    if all(map(tree.is_input, nodes[:-1])):
        return nodes[:-1]
    wires = _wires(tree, nodes)
    gate, member = np.array([*wires, *{(gate, gate): None for gate, _ in wires}]).T
    sizes, places = np.bincount(gate)[gate], np.arange(len(nodes))
    for _ in range(limits.ATTRACTIONS):
        centres = np.bincount(gate, places[member])[gate] / sizes
        order = np.argsort(np.bincount(member, centres) / np.bincount(member), kind="stable")
        places = np.argsort(order)
    return [nodes[i] for i in order if nodes[i] != top and tree.is_input(nodes[i])]


def _by_weight(tree: Modules, top: int) -> list[int]:
    """Each gate shares its weight among its parts; the heaviest input is taken out; and again.

    Minato, Ishiura and Yajima (1990), Shared binary decision diagram with attributed edges.
    """
    nodes = _nodes(tree, top)
    if all(map(tree.is_input, nodes[:-1])):
        return nodes[:-1]
    wires, depths = _wires(tree, nodes), [0] * len(nodes)
    users: list[list[int]] = [[] for _ in nodes]
    for above, below in wires:
        users[below].append(above)
        depths[above] = max(depths[above], depths[below] + 1)
    gate, part = np.array(wires).T
    parts_left = np.bincount(gate)
    live, left, order = np.ones(len(nodes)), np.flatnonzero(parts_left == 0), []
    # In a large circuit, several inputs are taken out at a time.
    step = 1 + len(left) * depths[-1] * (len(wires) + 500) // limits.ORDERING_WORK
    while len(left):
        weights: NDArray[Any] = np.zeros(len(nodes))
        shares = live[part] / np.maximum(parts_left[gate], 1)
        for _ in range(depths[-1]):
            weights[-1] = 1
            weights = np.bincount(part, weights[gate] * shares, len(nodes))
        heaviest = np.argsort(-weights[left], kind="stable")[:step]
        gone, left = left[heaviest].tolist(), np.delete(left, heaviest)
        order += [nodes[i] for i in gone]
        for i in gone:
            live[i] = 0
            for above in users[i]:
                parts_left[above] -= 1
                if not parts_left[above]:
                    gone.append(above)
    return order
