"""Slope and aspect, by Horn's (1981) weighted differences on the elevation's own grid.

    a b c     change per column = ((c + 2f + i) - (a + 2d + g)) / 8
    d e f     change per row    = ((g + 2h + i) - (a + 2b + c)) / 8
    g h i

These give the gradient G, in height per metre east and north. The slope is atan |G|, and the
aspect is the bearing of -G. See "Hill shading and the reflectance map", Proc. IEEE 69(1).
"""

import re
from abc import abstractmethod

import numpy as np

from evshell.errors import Error, option
from evshell.maps.crs import Metric, missing_crs
from evshell.maps.grid import Values, Window
from evshell.maps.layer import Layer
from evshell.maps.rasters import Raster
from evshell.words import shown

FLAT = -1  # the aspect of level ground
_CELLS_IN_CACHE = 1 << 15
_METRES = {  # to a unit of height, by a pattern of its spellings
    r"ft|foot|feet": 0.3048,
    r"^dm\b|decimet": 0.1,
    r"^cm\b|centimet": 0.01,
    r"^mm\b|millimet": 0.001,
    r"^km\b|kilomet": 1000.0,
    r"^(m|masl|mamsl|gpm)\b|met(re|er|ro)": 1.0,
}
_NO_UNIT = ("", "unspecified", "unknown", "none")


class _Terrain(Layer):
    def __init__(self, elevation: Raster) -> None:
        self._elevation = elevation
        self.grid = elevation.grid
        self._metric = None if self.grid.crs is None else Metric(self.grid)

    @abstractmethod
    def _measure(self, east: Values, north: Values) -> Values: ...

    def read(self, window: Window) -> Values:
        heights, found = self._with_border(window), np.empty(window.shape, np.float32)
        rows = min(window.height, 64)
        for part in window.split(rows, _CELLS_IN_CACHE // rows):
            gradient = self._gradient(heights[part.slices(window, border=1)], part)
            found[part.slices(window)] = self._measure(*gradient)
        return found

    def _gradient(self, heights: Values, window: Window) -> tuple[Values, Values]:
        """The rise per metre, eastwards and northwards."""
        with np.errstate(invalid="ignore", divide="ignore"):
            per_column, per_row = _horn_difference(heights), _horn_difference(heights.T).T
            a, b, _, d, e, _ = self.grid.transform[:6]
            if self._metric:
                a, b, d, e = self._metric.steps(window)
            area = a * e - b * d
            east = per_column * (e / area) - per_row * (d / area)
            return east, per_row * (a / area) - per_column * (b / area)

    def _with_border(self, window: Window) -> Values:
        """The window's heights, and one cell more on each side: NaN beyond the grid's edge."""
        (top, bottom), (left, right) = window.ranges
        bordered = Window(top - 1, left - 1, window.height + 2, window.width + 2)
        top, left = max(top - 1, 0), max(left - 1, 0)
        bottom, right = min(bottom + 1, self.grid.height), min(right + 1, self.grid.width)
        on_grid = Window(top, left, bottom - top, right - left)
        heights = np.full(bordered.shape, np.nan)
        heights[on_grid.slices(bordered)] = self._elevation.read(on_grid)
        return heights

    def cache_needed(self, height: int, width: int) -> int:
        return self._elevation.cache_needed(height + 2, width + 2)


def _horn_difference(heights: Values) -> Values:
    """From one column to the next, for the cells inside the border."""
    across = heights[:, 2:] - heights[:, :-2]
    if (gaps := np.isnan(across)).any():  # beside an edge or a hole, the one side there is serves
        i, j = np.nonzero(gaps)
        before, here, after = heights[i, j], heights[i, j + 1], heights[i, j + 2]
        across[i, j] = 2 * np.where(np.isnan(after), here - before, after - here)
    rise = across[:-2] + across[2:]
    np.copyto(rise, 2 * across[1:-1], where=np.isnan(rise))
    rise += 2 * across[1:-1]
    rise /= 8
    rise[np.isnan(heights[1:-1, 1:-1])] = np.nan
    return rise


class Aspect(_Terrain):
    """The bearing downhill, in degrees from 0 up to 360."""

    def __init__(self, elevation: Raster) -> None:
        super().__init__(elevation)
        west, south, east, north = self.grid.bounds
        could_be_degrees = max(-west, east) <= 361 and max(-south, north) <= 91
        if self.grid.crs is None and (could_be_degrees or self.grid.transform.is_identity):
            raise missing_crs(self.grid.file, "to tell bearings on it")

    def _measure(self, east: Values, north: Values) -> Values:
        bearing: Values = (np.degrees(np.arctan2(east, north)) + 180).astype(np.float32)
        bearing[bearing == 360] = 0
        bearing[(east == 0) & (north == 0)] = FLAT
        return bearing


class Slope(_Terrain):
    """The steepness in degrees."""

    def __init__(self, elevation: Raster, height_unit: str | None = None) -> None:
        super().__init__(elevation)
        if self._metric is None:
            raise missing_crs(self.grid.file, "to measure slopes in metres")
        stated = _stated_unit(elevation, height_unit)
        if not stated and not self.grid.in_degrees and self._metric.unit != 1:
            raise Error(
                f"{self.grid.file} has a grid that is not in metres, and does not give the unit "
                f"of its heights, so its slopes are ambiguous; {_name_the_unit()}"
            )
        self._metres = stated or 1.0

    def _measure(self, east: Values, north: Values) -> Values:
        steepness = np.sqrt(east * east + north * north) * self._metres
        return np.degrees(np.arctan(steepness)).astype(np.float32)


def _name_the_unit() -> str:
    return "add " + option("--height-unit m or ft", 'height_unit="m" or "ft"')


def _stated_unit(elevation: Raster, given: str | None) -> float | None:
    """Metres to a unit of height, if the user, the band or a vertical CRS says."""
    from pyproj import CRS

    stated = (given or elevation.unit or "").strip().lower()
    for spellings, metres in _METRES.items():
        if re.search(spellings, stated):
            return metres
    if stated not in _NO_UNIT:
        raise Error(f"{elevation.file} has heights in {shown(stated)}; {_name_the_unit()}")
    axes = CRS.from_wkt(elevation.grid.crs.to_wkt()).axis_info
    return next((axis.unit_conversion_factor for axis in axes if axis.direction == "up"), None)
