"""The order in which variables are eliminated, which decides the size of every table."""

import heapq
from collections.abc import Collection, Hashable, Iterable, Mapping
from math import inf, log2, prod
from typing import TypeVar

from evshell.engine import limits

Node = TypeVar("Node", bound=Hashable)
HOPELESS = 4.0**50  # the cost of a sweep with 50 bits open at once, which no other start will mend


def neighbours(scopes: Iterable[Collection[Node]]) -> dict[Node, dict[Node, None]]:
    """Who shares a scope with whom. Dicts, not sets, so that every run orders alike."""
    graph: dict[Node, dict[Node, None]] = {}
    for scope in scopes:
        together = dict.fromkeys(scope)
        for node in scope:
            graph.setdefault(node, {}).update(together)
    for node, others in graph.items():
        del others[node]
    return graph


def smallest_first(
    scopes: Iterable[Collection[Node]], sizes: Mapping[Node, int], last: Collection[Node], most: int
) -> tuple[list[Node], list[int]] | None:
    """Greedily, the variable that leaves the smallest table; with the size of each step's table.

    None if a table would pass `most` entries.
    """
    graph = neighbours(scopes)
    nodes = list(graph)
    serial = {node: i for i, node in enumerate(nodes)}

    # Hubs and the last variables end up in nearly every table. Dodging them only widens the others.
    hubs = (node for node in nodes if len(graph[node]) >= limits.HUB)
    costs = {**sizes, **dict.fromkeys([*hubs, *last], 2)}

    def left(node: Node) -> int:
        others = graph[node]
        return prod(map(costs.__getitem__, others)) if len(others) < limits.HUB else 1 << 62

    current = {node: left(node) for node in nodes if node not in last}
    heap = [(size, serial[node]) for node, size in current.items()]
    heapq.heapify(heap)
    order, tables = [], []
    while heap:
        size, place = heapq.heappop(heap)
        node = nodes[place]
        if current.get(node) != size:
            continue
        others = graph.pop(node)
        order.append(node)
        tables.append(prod(map(sizes.__getitem__, others), start=sizes[node]))
        if tables[-1] > most:
            return None
        del current[node]
        for other in others:
            around = graph[other]
            around.update(others)
            del around[node], around[other]
            if other in current and (changed := left(other)) != current[other]:
                current[other] = changed
                heapq.heappush(heap, (changed, serial[other]))
    return [*order, *last], [*tables, prod(sizes[node] for node in last)]


def sweep(scopes: Iterable[Collection[Node]], sizes: Mapping[Node, int]) -> list[Node]:
    """An order in which to open variables, so that few wait on unopened ones at any time.

    Greedy, from the first variable of `sizes` or, if that is costly, from the best of several.
    """
    graph = neighbours(scopes)
    bits = {node: log2(size) for node, size in sizes.items()}
    nodes = list(sizes)
    best: tuple[float, list[Node]] = inf, []
    starts = sorted(nodes[1:], key=lambda node: len(graph[node]))
    for start in [*nodes[:1], *starts[: limits.SWEEP_STEPS // len(nodes) if nodes else 0]]:
        found = _sweep_from(start, graph, bits)
        if found[0] < best[0] * limits.BETTER_SWEEP:
            best = found
        if not limits.EASY_SWEEP * len(nodes) <= best[0] < HOPELESS:
            break
    return best[1]


def _sweep_from(
    start: Node, graph: Mapping[Node, Mapping[Node, None]], bits: Mapping[Node, float]
) -> tuple[float, list[Node]]:
    waiting = {node: len(others) for node, others in graph.items()}  # on unopened neighbours
    opened: dict[Node, None] = {}
    candidates = {start: None}  # the latest last
    cost = width = 0.0

    def growth(node: Node) -> float:
        freed = (bits[other] for other in graph[node] if other in opened and waiting[other] == 1)
        return bits[node] * bool(waiting[node]) - sum(freed)

    def urgency(node: Node) -> float:
        """How near it brings open variables to being closed."""
        return sum(1 / waiting[other] for other in graph[node] if other in opened)

    while len(opened) < len(graph):
        recent = list(candidates)[-limits.SWEEP_WINDOW :] or [
            next(n for n in graph if n not in opened)
        ]
        node = min(reversed(recent), key=lambda n: (round(growth(n), 6), -urgency(n), waiting[n]))
        cost += 4.0 ** min(width + bits[node], 200)
        width += growth(node)
        opened[node] = None
        candidates.pop(node, None)
        for other in graph[node]:
            waiting[other] -= 1
            if other not in opened:
                candidates[other] = candidates.pop(other, None)
    return cost, list(opened)
