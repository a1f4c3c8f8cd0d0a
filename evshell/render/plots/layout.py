"""A directed graph laid out in columns, after Sugiyama: few crossings, no line through a box."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import fmean

import networkx as nx
import numpy as np

Edge = tuple[Hashable, Hashable]
_LANE = 0.05  # the height that a passing line takes up
_ROUNDS = 12


@dataclass(frozen=True, slots=True)
class Lane:
    """Where the lines from one node pass through a column."""

    start: Hashable
    column: int
    backwards: bool


@dataclass(frozen=True, slots=True)
class GraphLayout:
    column: Mapping[Hashable, int]
    y: Mapping[Hashable, float]  # of the middle
    paths: Mapping[Edge, Sequence[Hashable]]  # each edge's nodes and lanes, from its start


def layered(heights: Mapping[Hashable, float], edges: Sequence[Edge]) -> GraphLayout:
    """Nodes that come early in `heights` stand furthest right, where a cycle leaves a choice."""
    column = _columns(list(heights), edges)
    paths: dict[Edge, list[Hashable]] = {}
    for start, end in edges:
        step = 1 if column[end] > column[start] else -1
        passed = range(column[start] + step, column[end], step)
        lanes = [Lane(start, place, step < 0) for place in passed]
        column.update((lane, lane.column) for lane in lanes)
        paths[start, end] = [start, *lanes, end]
    graph: nx.Graph[Hashable] = nx.Graph()
    graph.add_nodes_from(column)
    graph.add_edges_from(pair for path in paths.values() for pair in pairwise(path))
    return GraphLayout(column, _rows(graph, column, heights), paths)


def _columns(nodes: list[Hashable], edges: Sequence[Edge]) -> dict[Hashable, int]:
    """Each node as far right as it can go. The edges that close a cycle run backwards."""
    upstream: nx.DiGraph[Hashable] = nx.DiGraph()
    upstream.add_nodes_from(nodes)
    upstream.add_edges_from((end, start) for start, end in edges)
    finished = {node: place for place, node in enumerate(nx.dfs_postorder_nodes(upstream))}
    closing = [(a, b) for a, b in upstream.edges if finished[a] < finished[b]]
    upstream.remove_edges_from(closing)
    generations = list(nx.topological_generations(upstream))[::-1]
    return {node: place for place, each in enumerate(generations) for node in each}


def _rows(
    graph: "nx.Graph[Hashable]", column: Mapping[Hashable, int], heights: Mapping[Hashable, float]
) -> dict[Hashable, float]:
    """Sweep to and fro, moving each node level with its neighbours in the column just placed."""
    columns: list[list[Hashable]] = [[] for _ in range(max(column.values()) + 1)]
    for node, place in column.items():
        columns[place].append(node)
    y = dict.fromkeys(column, 0.0)
    for turn in range(_ROUNDS):
        side = -1 if turn % 2 else 1
        for nodes in columns[::-side]:
            wanted = {}
            for node in nodes:
                near = [y[other] for other in graph[node] if column[other] == column[node] + side]
                wanted[node] = fmean(near or [y[other] for other in graph[node]] or [y[node]])
            nodes.sort(key=wanted.__getitem__)
            sizes = [heights.get(node, _LANE) for node in nodes]
            y.update(zip(nodes, _apart([wanted[node] for node in nodes], sizes), strict=True))
    return y


def _apart(wanted: list[float], sizes: list[float]) -> list[float]:
    """The mean of pushing the boxes down and pushing them up, until none overlap."""
    stacked = np.cumsum(sizes) - np.array(sizes) / 2
    slack = wanted - stacked
    down, up = np.maximum.accumulate(slack), np.minimum.accumulate(slack[::-1])[::-1]
    return list((stacked + (down + up) / 2).tolist())
