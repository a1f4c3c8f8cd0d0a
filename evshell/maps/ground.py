"""Coordinate systems, and what a metre is on a grid."""

from functools import cached_property
from typing import Any

import numpy as np

from evshell.errors import Error
from evshell.maps.grid import Grid, Placing, Values, Window

EARTH_RADIUS = 6_371_008.8  # metres, the mean
MOST_STRETCH = 0.02  # of a projection whose own units are taken as lengths on the ground


def missing_crs(file: str, need: str) -> Error:
    return Error(
        f"{file} has no coordinate reference system (CRS), which is needed {need}. "
        "Give the file one, or name it with an option such as --crs EPSG:32610"
    )


def require_both(file: str, crs: Any, grid: Grid) -> None:
    """A file can be laid on a grid if both have a CRS, or neither has."""
    if (crs is None) != (grid.crs is None):
        lacking, other = (file, grid.file) if crs is None else (grid.file, file)
        raise missing_crs(lacking, f"to line it up with {other}")


def reprojection(file: str, source: Any, target: Any) -> Placing:
    if source == target:
        return _unmoved
    from pyproj import Transformer
    from pyproj.exceptions import ProjError

    try:
        return _Moved(Transformer.from_crs(source.to_wkt(), target.to_wkt(), always_xy=True))
    except ProjError:
        raise Error(f"{file}: there is no conversion between its CRS and the map's") from None


def _unmoved(x: Values, y: Values) -> Values:
    return np.array([x, y])


class _Moved:
    def __init__(self, transformer: Any) -> None:
        self._transformer = transformer

    def __call__(self, x: Values, y: Values) -> Values:
        return np.array(self._transformer.transform(x, y))


def metres_per_unit(crs: Any) -> float:
    """For a degree, along the equator."""
    return float(crs.units_factor[1]) * (EARTH_RADIUS if crs.is_geographic else 1)


class Ground:
    """Lengths on a grid that has a CRS.

    A projection that is true to scale is `flat`: its own plane is measured, as any GIS does.
    Longitude and latitude, and projections that stretch such as Web Mercator, are measured on the
    ellipsoid.
    """

    def __init__(self, grid: Grid) -> None:
        self.grid, self.unit = grid, metres_per_unit(grid.crs)
        self.flat = not grid.in_degrees and not (grid.crs.is_projected and self._stretches())

    @cached_property
    def _geodetic(self) -> tuple[Placing, float, float]:
        """The way to longitude and latitude, the equator's radius, and the eccentricity squared."""
        from pyproj import CRS, Transformer
        from pyproj.crs import GeographicCRS

        own: Any = CRS.from_wkt(self.grid.crs.to_wkt()).to_2d()
        degrees = GeographicCRS(datum=own.geodetic_crs.datum)
        major, minor = own.ellipsoid.semi_major_metre, own.ellipsoid.semi_minor_metre
        moved = _Moved(Transformer.from_crs(own, degrees, always_xy=True))
        return moved, major, 1 - (minor / major) ** 2

    def _stretches(self) -> bool:
        x, y = self.grid.survey(3)
        step = 1 / self.unit
        with np.errstate(invalid="ignore"):
            here = self._in_space(x, y)
            ahead = [self._in_space(x + step, y), self._in_space(x, y + step)]
            metres = np.linalg.norm(np.array(ahead) - here, axis=1)
        return bool((np.abs(metres - 1) > MOST_STRETCH).any())

    def _in_space(self, x: Values, y: Values) -> Values:
        to_degrees, radius, eccentricity = self._geodetic
        longitude, latitude = np.radians(to_degrees(x, y))
        with np.errstate(invalid="ignore"):
            sine = np.sin(latitude)
            normal = radius / np.sqrt(1 - eccentricity * sine**2)
            ring, z = normal * np.cos(latitude), normal * (1 - eccentricity) * sine
            return np.array([ring * np.cos(longitude), ring * np.sin(longitude), z])

    def points(self, x: Values, y: Values) -> Values:
        """Coordinates in metres: two in a flat grid's plane, or three from the Earth's centre."""
        return np.array([x, y]) * self.unit if self.flat else self._in_space(x, y)

    def cell_points(self, window: Window) -> Values:
        if self.flat:
            return self.points(*self.grid.centres(*window.indices()))
        return self.grid.placed(window, self._in_space, tolerance=0.01)

    def along_the_ground(self, straight: Values) -> Values:
        """Lengths on the surface, from straight lines between `points`."""
        if self.flat:
            return straight
        _, radius, eccentricity = self._geodetic
        diameter = 2 * radius * (1 - eccentricity / 6)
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
        return tuple(self.grid.placed(window, self._steps_at, tolerance=1e-6 * size))

    def _steps_at(self, x: Values, y: Values) -> Values:
        a, b, _, d, e, _ = (term / 4 for term in self.grid.transform[:6])
        longitude, latitude = np.radians(self._geodetic[0](x, y))
        with np.errstate(invalid="ignore"):
            cosine, sine, rise = np.cos(longitude), np.sin(longitude), np.sin(latitude)
            east = np.array([-sine, cosine, 0 * sine])
            north = np.array([-rise * cosine, -rise * sine, np.cos(latitude)])
            steps = [
                2 * (self._in_space(x + dx, y + dy) - self._in_space(x - dx, y - dy))
                for dx, dy in ((a, d), (b, e))
            ]
            return np.array([(way * step).sum(axis=0) for way in (east, north) for step in steps])
