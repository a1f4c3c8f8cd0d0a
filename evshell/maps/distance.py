"""Metres from each cell's centre to a vector file's features themselves, on or off the grid."""

from collections.abc import Iterator

import numpy as np
import shapely

from evshell.errors import Error
from evshell.maps.crs import Metric, missing_crs
from evshell.maps.grid import Grid, PointTransform, Values, Window
from evshell.maps.layer import Layer
from evshell.maps.nearest import Segments
from evshell.maps.vectors import Features, Polygons

_WIDEST = 2048  # columns searched at once: a long strip is near to too many segments
_MOST_CELLS = 1 << 17  # searched at once, at about 100 bytes each


class Distance(Layer):
    has_outline = False
    prefers_tiles = True

    def __init__(self, features: Features, grid: Grid) -> None:
        for file, crs in (grid.file, grid.crs), (features.file, features.crs):
            if crs is None:
                raise missing_crs(file, "to measure distances in metres")
        self.grid, self._metric = grid, Metric(grid)
        self._segments = self._segments_of(features)
        self._polygons = Polygons(features, grid)
        self._file = features.file

    def _segments_of(self, features: Features) -> Segments:
        convert = features.transform_to(self.grid)
        batches = [self._ends(batch, convert) for _, batch in features.batches()]
        ends = np.concatenate(batches, axis=2)
        batches.clear()
        if not ends.size:
            raise Error(
                f"{features.file} lies beyond the reach of the CRS of {self.grid.file}. "
                "Check that each file's CRS is right"
            )
        return Segments(*ends)

    def _ends(self, features: Features, convert: PointTransform) -> Values:
        """Starts and ends, by coordinates, by segments."""
        parts = features.parts()[0]
        lines = np.concatenate([parts[shapely.get_dimensions(parts) < 2], shapely.get_rings(parts)])
        if features.crs != self.grid.crs or not self._metric.flat:
            lines = features.densified(lines, self.grid)
        points = self._metric.points(*convert(*shapely.get_coordinates(lines).T))
        # Each vertex starts a segment. A line's last, like a lone point, starts one of no length.
        following, counts = np.arange(points.shape[1]) + 1, shapely.get_num_coordinates(lines)
        following[np.cumsum(counts[counts > 0]) - 1] -= 1
        ends = np.array([points, points.take(following, axis=1)])
        placed = np.isfinite(ends).all(axis=(0, 1))  # no projection reaches the whole world
        return ends.compress(placed, axis=2)

    def warnings(self) -> Iterator[str]:
        """If every feature is farther off than the grid is across, a CRS is probably wrong."""
        points = self._metric.points(*self.grid.sample_centres(3)).reshape(-1, 9, 1, 1)
        least = np.fmin.reduce([self._measure(points[:, place]) for place in range(9)], axis=None)
        diagonal = np.linalg.norm(points[:, 0] - points[:, -1])
        if not self._polygons.owners.size and least > max(diagonal, 1000):
            yield (
                f"{self._file} does not overlap {self.grid.file}: its nearest feature is about "
                f"{least / 1000:,.0f} km away. Check that each file's CRS is right"
            )

    def _measure(self, points: Values) -> Values:
        placed = np.isfinite(points).all(axis=0)
        if not placed.all():  # the corners of a world map are nowhere
            points = np.where(placed, points, 0.0)
        found = self._metric.arc_lengths(self._segments.distances(points))
        found[~placed] = np.nan
        return found

    def read(self, window: Window) -> Values:
        found = np.empty(window.shape, np.float32)
        step = min(_WIDEST, max(_MOST_CELLS // window.height, 1))
        for part in window.split(window.height, step):
            found[part.slices(window)] = self._measure(self._metric.cell_points(part))
        if self._polygons.owners.size:
            found[self._polygons.read(window) >= 0] = 0
        return found
