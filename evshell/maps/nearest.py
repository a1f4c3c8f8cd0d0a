"""The exact distance from each point of a lattice to the nearest of many segments.

The lattice is quartered again and again. Each tile hands down only the segments that could be
nearest to some point in it, so that a point is measured against a few.

The offset of a point p from a segment that starts at a and spans s is p - a - t s, where
t = clip((p - a)·s / s·s, 0, 1). Arrays have the coordinates, two or three, on their first axis.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from evshell.maps.grid import Values

Indices = NDArray[np.intp]

_LEAF = 4  # points along the side of the smallest tile
_BUNDLE = 64  # neighbouring segments that are first ruled out together
_MOST_PAIRS = 1 << 15  # of a tile and a segment, before the tiles are taken half at a time
_PAIRS_IN_CACHE = 1 << 11
_SLACK = 1e-6  # metres, against rounding


class Segments:
    """`starts` and `ends` are coordinates by segments. They may be equal, and are taken over."""

    def __init__(self, starts: Values, ends: Values) -> None:
        order = _neighbours_together(starts)
        for row in *starts, *ends:
            row[:] = row.take(order)
        self._starts, self._spans = starts, ends  # the ends, until the bundles are made
        firsts = np.arange(0, len(order), _BUNDLE)
        low, high = (
            pick(*(pick.reduceat(each, firsts, axis=1) for each in (self._starts, self._spans)))
            for pick in (np.minimum, np.maximum)
        )
        self._bundles = _bounding_spheres(low, high)
        self._spans -= self._starts
        lengths = _dot(self._spans, self._spans)
        self._inverse = 1 / np.where(lengths > 0, lengths, np.inf)

    def distances(self, points: Values) -> Values:
        """`points` are coordinates by rows by columns."""
        _, height, width = points.shape
        leaves = _grouped(points, _LEAF, mode="edge")
        _, _, rows, columns = leaves.shape
        levels = _pyramid(leaves.min(axis=1), leaves.max(axis=1))
        leaves = leaves.reshape(len(points), _LEAF**2, -1)
        squares = np.full(leaves.shape[1:], np.inf)
        segments = self._near(*levels[-1][:2])
        waiting = [(len(levels) - 1, np.zeros(len(segments), np.intp), segments)]
        while waiting:
            level, tiles, segments = waiting.pop()
            if halves := _halves(tiles):
                waiting += [(level, tiles[half], segments[half]) for half in halves]
                continue
            centres, radii, children = levels[level]
            kept = self._could_be_nearest(centres, radii, tiles, segments)
            tiles, segments = tiles[kept], segments[kept]
            if level:
                tiles = children.take(tiles, axis=1).ravel()
                real = tiles >= 0
                waiting.append((level - 1, tiles[real], np.tile(segments, 4)[real]))
            else:
                self._measure(leaves, tiles, segments, squares)
        found = np.sqrt(squares).reshape(_LEAF, _LEAF, rows, columns).transpose(2, 0, 3, 1)
        return found.reshape(rows * _LEAF, -1)[:height, :width]

    def _near(self, centre: Values, radius: Values) -> Indices:
        centres, radii = self._bundles
        apart = np.sqrt(_dot(centres - centre, centres - centre))
        bundles = np.flatnonzero(apart - radii <= (apart + radii).min() + 2 * radius + _SLACK)
        segments = (bundles[:, None] * _BUNDLE + np.arange(_BUNDLE)).ravel()
        return segments[segments < len(self._inverse)]

    def _offsets(self, points: Values, segments: Indices) -> Values:
        """Turn points, in place, into their offsets from the segments' nearest points."""
        shape = (len(points), *[1] * (points.ndim - 2), -1)
        spans = self._spans.take(segments, axis=1).reshape(shape)
        points -= self._starts.take(segments, axis=1).reshape(shape)
        along = _dot(points, spans)
        along *= self._inverse.take(segments)
        points -= spans * np.clip(along, 0, 1, out=along)
        return points

    def _could_be_nearest(
        self, centres: Values, radii: Values, tiles: Indices, segments: Indices
    ) -> Indices:
        """Distance to a segment is convex, so it is never below its tangent at the tile's centre.

        The distance to the centre's own nearest segment, d away, is never more than r²/2d above
        its tangent within a radius r. A segment that cannot close the gap is dropped.
        """
        directions = self._offsets(centres.take(tiles, axis=1), segments)
        apart = np.sqrt(_dot(directions, directions))
        directions /= np.maximum(apart, _SLACK)
        least = np.full(len(radii), np.inf)
        np.minimum.at(least, tiles, apart)
        nearest, radius = least.take(tiles), radii.take(tiles)
        winners = np.flatnonzero(apart == nearest)
        best = np.empty(len(radii), np.intp)
        best[tiles[winners]] = winners
        directions -= directions.take(best.take(tiles), axis=1)
        turn = np.sqrt(_dot(directions, directions)) + radius / (2 * np.maximum(nearest, _SLACK))
        return np.flatnonzero(apart - nearest <= radius * np.minimum(turn, 2) + _SLACK)

    def _measure(self, leaves: Values, tiles: Indices, segments: Indices, squares: Values) -> None:
        places = np.arange(len(squares))[:, None] * squares.shape[1]
        for first in range(0, len(tiles), _PAIRS_IN_CACHE):
            part = slice(first, first + _PAIRS_IN_CACHE)
            offsets = self._offsets(leaves.take(tiles[part], axis=2), segments[part])
            where = (places + tiles[part]).ravel()
            np.minimum.at(squares.ravel(), where, _dot(offsets, offsets).ravel())


def _halves(tiles: Indices) -> tuple[Any, ...]:
    """How to divide pairs that are too many to hold: by tile, or else one tile's segments."""
    if len(tiles) <= _MOST_PAIRS:
        return ()
    if (least := tiles.min()) < (most := tiles.max()):
        first = tiles <= (least + most) // 2
        return first, ~first
    half = len(tiles) // 2
    return (slice(half), slice(half, None)) if half > 2 * _MOST_PAIRS else ()


def _dot(one: Values, other: Values) -> Values:
    total: Values = one[0] * other[0]
    for axis in range(1, len(one)):
        total += one[axis] * other[axis]
    return total


def _bounding_spheres(low: Values, high: Values) -> tuple[Values, Values]:
    """The centres and radii that hold boxes."""
    half = (high - low).reshape(len(low), -1) / 2
    return low.reshape(half.shape) + half, np.sqrt(_dot(half, half))


def _neighbours_together(points: Values) -> Indices:
    """An order that runs along bands, each about one bundle wide."""
    narrow, wide = (points[axis] for axis in np.argsort(np.ptp(points, axis=1))[-2:])
    band = np.argsort(np.argsort(wide)) // int((len(wide) * _BUNDLE) ** 0.5)
    return np.lexsort((narrow, band))


def _grouped(lattice: NDArray[Any], side: int, **padding: Any) -> NDArray[Any]:
    """Coordinates, by places in a tile, by the tiles' rows and columns. `padding` is np.pad's."""
    count, height, width = lattice.shape
    if height % side or width % side:
        lattice = np.pad(lattice, ((0, 0), (0, -height % side), (0, -width % side)), **padding)
    rows = lattice.shape[1] // side
    tiles = lattice.reshape(count, rows, side, -1, side).transpose(0, 2, 4, 1, 3)
    return np.ascontiguousarray(tiles).reshape(count, side * side, rows, -1)


def _pyramid(low: Values, high: Values) -> list[tuple[Values, Values, Indices]]:
    """Tiles' centres, radii and four children (-1 for none), from the leaves up to one root."""
    levels: list[tuple[Values, Values, Indices]] = [
        (*_bounding_spheres(low, high), np.empty(0, np.intp))
    ]
    while low[0].size > 1:
        numbers = np.arange(low[0].size).reshape(low[:1].shape)
        children = _grouped(numbers, 2, constant_values=-1).reshape(4, -1)
        low = _grouped(low, 2, mode="edge").min(axis=1)
        high = _grouped(high, 2, mode="edge").max(axis=1)
        levels.append((*_bounding_spheres(low, high), children))
    return levels
