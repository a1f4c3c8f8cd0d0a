"""Coordinate systems, and what a metre is on a grid."""

from functools import cached_property, partial
from typing import Any

import numpy as np

from evshell.errors import Error, option
from evshell.maps.grid import Grid, PointTransform, Values, Window

EARTH_RADIUS = 6_371_008.8  # metres, the mean
MOST_STRETCH = 0.02  # of a projection whose own units are taken as true lengths
_SHARE = 0.01  # of a cell, over which its size is measured


def missing_crs(file: str, need: str) -> Error:
    return Error(
        f"{file} has no coordinate reference system (CRS), which is needed {need}. "
        f"Give the file one, or name it with {option('--crs EPSG:32610', 'crs=32610')} or the like"
    )


def crs_of_file(stated: Any, assumed: Any) -> Any:
    """A local CRS, such as IDRISI's `plane`, puts a file nowhere, so it yields to `assumed`."""
    if stated and (stated.is_geographic or stated.is_projected):
        return stated
    return assumed or stated or None


def require_both(file: str, crs: Any, grid: Grid) -> None:
    """A file can be laid on a grid if both have a CRS, or neither has."""
    if (crs is None) != (grid.crs is None):
        lacking, other = (file, grid.file) if crs is None else (grid.file, file)
        raise missing_crs(lacking, f"to line it up with {other}")


def reprojection(file: str, source: Any, target: Any) -> PointTransform:
    if source == target:
        return partial(_moved, None)
    from pyproj import Transformer
    from pyproj.exceptions import ProjError

    try:
        transformer = Transformer.from_crs(source.to_wkt(), target.to_wkt(), always_xy=True)
    except ProjError:
        raise Error(
            f"{file}: there is no conversion between its CRS and the map's. If one of them is a "
            f"local plane, name the real one with {option('--crs', 'crs=')}"
        ) from None
    return partial(_moved, transformer)


def _moved(transformer: Any, *coordinates: Values) -> Values:
    return np.array(transformer.transform(*coordinates) if transformer else coordinates)


def metres_per_unit(crs: Any) -> float:
    """For a degree, along the equator."""
    return float(crs.units_factor[1]) * (EARTH_RADIUS if crs.is_geographic else 1)


class Metric:
    """Lengths on a grid that has a CRS.

    A projection that is true to scale is `flat`: its own plane is measured, as any GIS does.
    Longitude and latitude, and projections that stretch such as Web Mercator, are measured on the
    ellipsoid.
    """

    def __init__(self, grid: Grid) -> None:
        self.grid, self.unit = grid, metres_per_unit(grid.crs)
        self.flat = not grid.in_degrees and not (grid.crs.is_projected and self._stretches())

    @cached_property
    def _geodesy(self) -> tuple[Any, Any, Any]:
        """The ways to longitude and latitude and to Earth-centred metres, and the ellipsoid."""
        from pyproj.crs import CRS, GeocentricCRS, GeographicCRS

        own: Any = CRS.from_wkt(self.grid.crs.to_wkt()).to_2d()
        way_to, datum = partial(reprojection, self.grid.file, own), own.geodetic_crs.datum
        return (
            way_to(GeographicCRS(datum=datum)),
            way_to(GeocentricCRS(datum=datum)),
            own.get_geod(),
        )

    def _stretches(self) -> bool:
        a, b, _, d, e, _ = self.grid.transform[:6]
        east, north = self._steps_at(*self.grid.sample_centres(3)).reshape(2, 2, -1)
        scale = np.hypot(east, north).T / np.hypot([a, b], [d, e]) / self.unit
        return bool((np.abs(scale - 1) > MOST_STRETCH).any())

    def points(self, x: Values, y: Values) -> Values:
        """Coordinates in metres: two in a flat grid's plane, or three from the Earth's centre."""
        if self.flat:
            return np.array([x, y]) * self.unit
        _, to_geocentric, _ = self._geodesy
        points: Values = to_geocentric(x, y, np.zeros_like(x))
        return points

    def cell_points(self, window: Window) -> Values:
        if self.flat:
            return self.points(*self.grid.centres(*window.indices()))
        return self.grid.transformed(window, self.points, tolerance=0.01)

    def arc_lengths(self, straight: Values) -> Values:
        """Lengths on the surface, from chords c between `points`: D asin(c / D).

        D is the ellipsoid's mean diameter.
        """
        if self.flat:
            return straight
        *_, ellipsoid = self._geodesy
        diameter = 2 * ellipsoid.a * (1 - ellipsoid.es / 6)
        arcs: Values = diameter * np.arcsin(np.minimum(straight / diameter, 1))
        return arcs

    def steps(self, window: Window) -> tuple[Any, Any, Any, Any]:
        """Metres east per column and per row, then metres north per column and per row."""
        a, b, _, d, e, _ = self.grid.transform[:6]
        if self.flat:
            return a * self.unit, b * self.unit, d * self.unit, e * self.unit
        if self.grid.in_degrees and not b and not d:  # the same all along a row
            return tuple(self._steps_at(*self.grid.centres(window.indices()[0], 0)))
        size = np.hypot(a, d) * self.unit
        return tuple(self.grid.transformed(window, self._steps_at, tolerance=1e-6 * size))

    def areas(self, window: Window) -> Any:
        """Each cell's area in square metres, in a shape that broadcasts to the window's."""
        east_across, east_down, north_across, north_down = self.steps(window)
        return np.abs(east_across * north_down - east_down * north_across)

    def _steps_at(self, x: Values, y: Values) -> Values:
        """From the geodesics to the points a small share of a column and of a row further on."""
        a, b, _, d, e, _ = self.grid.transform[:6]
        to_degrees, _, ellipsoid = self._geodesy
        here, steps = to_degrees(x, y), []
        for dx, dy in (a, d), (b, e):
            ahead = to_degrees(x + dx * _SHARE, y + dy * _SHARE)
            bearing, _, metres = ellipsoid.inv(*here, *ahead)
            steps.append(metres / _SHARE * np.exp(1j * np.radians(bearing)))  # north + i east
        return np.concatenate([np.imag(steps), np.real(steps)])
