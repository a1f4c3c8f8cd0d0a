"""The order in which variables are eliminated, which decides the size of every table."""

import heapq
from collections.abc import Collection, Hashable, Iterable, Mapping
from math import prod
from typing import TypeVar

Node = TypeVar("Node", bound=Hashable)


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

    def left(node: Node) -> int:
        others = graph[node]
        return prod(map(sizes.__getitem__, others)) if len(others) < 40 else 1 << 62

    current = {node: left(node) for node in nodes if node not in last}
    heap = [(size, serial[node]) for node, size in current.items()]
    heapq.heapify(heap)
    order, tables = [], []
    while heap:
        size, place = heapq.heappop(heap)
        node = nodes[place]
        if current.get(node) != size:
            continue
        if size * sizes[node] > most:
            return None
        order.append(node)
        tables.append(size * sizes[node])
        del current[node]
        others = graph.pop(node)
        for other in others:
            around = graph[other]
            around.update(others)
            del around[node], around[other]
            if other in current and (changed := left(other)) != current[other]:
                current[other] = changed
                heapq.heappush(heap, (changed, serial[other]))
    return [*order, *last], [*tables, prod(sizes[node] for node in last)]


def sweep(scopes: Iterable[Collection[Node]], last: Node) -> list[Node]:
    """One front moving across the graph towards `last`, kept as short as a greedy choice can."""
    graph = neighbours(scopes)
    distance, reached = {last: 0}, [last]
    for node in reached:
        for other in graph[node]:
            if other not in distance:
                distance[other] = distance[node] + 1
                reached.append(other)
    order: list[Node] = []
    seen, front = {last}, {}
    while reached[1:]:
        if not front:
            front[reached[-1]] = None
            seen.add(reached[-1])
        node = min(front, key=lambda n: (sum(o not in seen for o in graph[n]), -distance[n]))
        del front[node]
        front.update({other: None for other in graph[node] if other not in seen})
        seen.update(front)
        order.append(node)
        reached.remove(node)
    return [*order, last]
