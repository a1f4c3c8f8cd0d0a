"""Slope and aspect, by Horn's (1981) weighted differences on the elevation's own grid."""

from abc import abstractmethod
from dataclasses import replace
from typing import Any

import numpy as np

from evshell.errors import Error
from evshell.maps.grid import Values, Window
from evshell.maps.ground import Ground, missing_crs
from evshell.maps.layer import Layer
from evshell.maps.rasters import Raster

FLAT = -1  # the aspect of level ground
HEIGHT_UNITS = {"m": 1.0, "ft": 0.3048}
_CELLS_IN_CACHE = 1 << 15
_IN_FEET = ("ft", "foot", "feet")


class _Terrain(Layer):
    def __init__(self, elevation: Raster) -> None:
        self._elevation = elevation
        self.grid, self.files = elevation.grid, elevation.files
        self._ground = None if self.grid.crs is None else Ground(self.grid)

    @abstractmethod
    def _measure(self, east: Values, north: Values) -> Values: ...

    def read(self, window: Window) -> Values:
        heights, found = self._with_border(window), np.empty(window.shape, np.float32)
        whole = replace(self.grid, height=window.height, width=window.width)
        rows = min(window.height, 64)
        for part in whole.windows(rows, _CELLS_IN_CACHE // rows):
            (top, bottom), (left, right) = part.ranges
            place = part._replace(top=window.top + top, left=window.left + left)
            gradient = self._gradient(heights[top : bottom + 2, left : right + 2], place)
            found[top:bottom, left:right] = self._measure(*gradient)
        return found

    def _gradient(self, heights: Values, window: Window) -> tuple[Values, Values]:
        """The rise per metre, eastwards and northwards."""
        with np.errstate(invalid="ignore", divide="ignore"):
            per_column, per_row = _rise(heights), _rise(heights.T).T
            a, b, _, d, e, _ = self.grid.transform[:6]
            if self._ground:
                a, b, d, e = self._ground.steps(window)
            area = a * e - b * d
            east = per_column * (e / area) - per_row * (d / area)
            return east, per_row * (a / area) - per_column * (b / area)

    def _with_border(self, window: Window) -> Values:
        (top, bottom), (left, right) = window.ranges
        above, below = int(top > 0), int(bottom < self.grid.height)
        before, after = int(left > 0), int(right < self.grid.width)
        height, width = window.height + above + below, window.width + before + after
        heights = np.full((window.height + 2, window.width + 2), np.nan)
        heights[1 - above :, 1 - before :][:height, :width] = self._elevation.read(
            Window(top - above, left - before, height, width)
        )
        return heights

    def cache_needed(self, height: int, width: int) -> int:
        return self._elevation.cache_needed(height + 2, width + 2)

    def close(self) -> None:
        self._elevation.close()


def _rise(heights: Values) -> Values:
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
        if self._ground is None:
            raise missing_crs(self.grid.file, "to measure slopes in metres")
        stated = HEIGHT_UNITS[height_unit] if height_unit else _stated_unit(elevation)
        if not stated and not self.grid.in_degrees and self._ground.unit != 1:
            raise Error(
                f"{self.grid.file} has a grid that is not in metres, and does not give the unit "
                "of its heights, so its slopes are ambiguous; add --height-unit m or ft"
            )
        self._metres = stated or 1.0

    def _measure(self, east: Values, north: Values) -> Values:
        steepness = np.sqrt(east * east + north * north) * self._metres
        return np.degrees(np.arctan(steepness)).astype(np.float32)


def _stated_unit(elevation: Raster) -> Any:
    """Metres to a unit of height, if the band or a vertical CRS says."""
    from pyproj import CRS

    if unit := (elevation.unit or "").lower():
        if any(word in unit for word in _IN_FEET):
            return HEIGHT_UNITS["ft"]
        if unit in ("m", "metre", "metres", "meter", "meters"):
            return 1.0
    axes = CRS.from_wkt(elevation.grid.crs.to_wkt()).axis_info
    return next((axis.unit_conversion_factor for axis in axes if axis.direction == "up"), None)
