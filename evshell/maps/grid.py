"""A grid of cells, and windows on it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from evshell.engine import Flags

Values = NDArray[np.floating[Any]]  # NaN where there is no value
PointTransform = Callable[
    [Values, Values], Values
]  # x and y to other coordinates, on a new first axis

_STEP = 16  # cells between the nodes at which a change of coordinates is worked out in full
_PROBES = (0, 0.4837), (0.4837, 0), (0.4837, 0.4837)  # odd, so never a whole turn of the globe on


class Window(NamedTuple):
    top: int
    left: int
    height: int
    width: int

    @property
    def shape(self) -> tuple[int, int]:
        return self.height, self.width

    @property
    def ranges(self) -> tuple[tuple[int, int], tuple[int, int]]:
        """As rasterio takes a window."""
        return (self.top, self.top + self.height), (self.left, self.left + self.width)

    def indices(self) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """Row and column numbers, shaped to broadcast."""
        rows, columns = self.ranges
        return np.arange(*rows)[:, None], np.arange(*columns)[None]

    def cell(self, index: int) -> tuple[int, int]:
        """The row and column of a cell, counted row by row through the window."""
        return self.top + index // self.width, self.left + index % self.width

    def split(self, height: int, width: int) -> Iterator["Window"]:
        """Smaller windows that cover this one, row by row."""
        (first_row, bottom), (first_column, right) = self.ranges
        for top in range(first_row, bottom, height):
            for left in range(first_column, right, width):
                yield Window(top, left, min(height, bottom - top), min(width, right - left))

    def slices(self, outer: "Window", border: int = 0) -> tuple[slice, slice]:
        """Its place in an array of `outer`, where both have a border of so many cells."""
        top, left = self.top - outer.top, self.left - outer.left
        return np.s_[top : top + self.height + 2 * border, left : left + self.width + 2 * border]


@dataclass(frozen=True)
class Grid:
    file: str  # that it was taken from, for messages
    crs: Any  # rasterio's, or None
    transform: Any  # affine, from (column, row) to (x, y)
    height: int
    width: int

    @property
    def window(self) -> Window:
        return Window(0, 0, self.height, self.width)

    def centres(self, rows: Any, columns: Any) -> tuple[Values, Values]:
        """The x and y of cells' centres."""
        a, b, c, d, e, f = self.transform[:6]
        rows, columns = rows + 0.5, columns + 0.5
        return a * columns + (b * rows + c), d * columns + (e * rows + f)

    def position(self, x: Any, y: Any) -> Values:
        """Rows and columns with their fractions: the inverse of `transform`."""
        a, b, c, d, e, f = self.transform[:6]
        area = a * e - b * d
        with np.errstate(invalid="ignore"):  # a point beyond a projection's reach is infinite
            x, y = x - c, y - f
            return np.array([(a * y - d * x) / area, (e * x - b * y) / area])

    def cells_at(self, position: Values) -> tuple[NDArray[np.intp], Flags]:
        """The cells that hold positions, and which positions are on the grid at all."""
        cells = np.floor(position + 1e-6)  # so that rounding never picks the side of an edge
        inside = (cells >= 0).all(axis=0) & (cells[0] < self.height) & (cells[1] < self.width)
        return np.where(inside, cells, 0).astype(np.intp), inside

    def cells_holding(self, x: Any, y: Any) -> tuple[NDArray[np.intp], Flags]:
        """As `cells_at`, for points in the grid's CRS."""
        return self.cells_at(self.position(self.wrapped(x), y))

    def sample_centres(self, count: int) -> tuple[Values, Values]:
        """The x and y of `count` by `count` cells, spread from corner to corner."""
        rows, columns = (np.linspace(0, size - 1, count) for size in (self.height, self.width))
        return self.centres(rows[:, None], columns[None, :])

    @property
    def bounds(self) -> tuple[float, float, float, float]:
        """Least x, least y, greatest x, greatest y."""
        x, y = self.centres(np.array([[0], [self.height]]) - 0.5, np.array([0, self.width]) - 0.5)
        return float(x.min()), float(y.min()), float(x.max()), float(y.max())

    @property
    def extent(self) -> str:
        return "x {0:.10g} to {2:.10g} and y {1:.10g} to {3:.10g}".format(*self.bounds)

    @property
    def in_degrees(self) -> bool:
        return self.crs is not None and bool(self.crs.is_geographic)

    def lines_up_with(self, other: "Grid") -> bool:
        """Whether the two have the same cells, if they have the same CRS."""
        if (self.height, self.width) != (other.height, other.width):
            return False
        drift = other.position(*self.sample_centres(2)) - self.position(*self.sample_centres(2))
        return bool(np.abs(drift).max() < 1e-3)

    def wrapped(self, x: Any) -> Any:
        """Longitudes as this grid counts them, which may be from 0 to 360."""
        if not self.in_degrees:
            return x
        west, _, east, _ = self.bounds
        with np.errstate(invalid="ignore"):
            return x - 360 * np.floor((x - (west + east) / 2 + 180) / 360)

    def transformed(self, window: Window, convert: PointTransform, tolerance: float) -> Values:
        """`convert` of each cell's centre, to within `tolerance`, at a fraction of its cost.

        It is worked out at every 16th row and column, and interpolated bilinearly in each square
        where three probes agree with that. The nodes are fixed to the grid, so a cell gets the
        same figures in any window. The result is coordinates by rows by columns.
        """
        rows, columns = window.indices()
        down, across = (np.arange(i.min() // _STEP, i.max() // _STEP + 2) for i in (rows, columns))

        def probe(south: float, east: float) -> Values:
            return convert(*self.centres((down[:, None] + south) * _STEP, (across + east) * _STEP))

        nodes = probe(0, 0)
        i, j = rows[:, 0] // _STEP - down[0], columns[0] // _STEP - across[0]
        with np.errstate(invalid="ignore"):
            lines = _between(nodes[:, :, j], nodes[:, :, j + 1], columns % _STEP / _STEP)
            found = _between(lines[:, i], lines[:, i + 1], rows % _STEP / _STEP)
            smooth = np.ones((len(down) - 1, len(across) - 1), bool)
            for south, east in _PROBES:
                lines = _between(nodes[:, :, :-1], nodes[:, :, 1:], east)
                interpolated = _between(lines[:, :-1], lines[:, 1:], south)
                exact = probe(south, east)[:, :-1, :-1]
                smooth &= (np.abs(interpolated - exact) <= tolerance).all(axis=0)
        if not smooth.all():
            i, j = np.nonzero(~smooth[i][:, j])
            found[:, i, j] = convert(*self.centres(i + window.top, j + window.left))
        return found


def _between(start: Values, end: Values, share: Any) -> Values:
    found = end - start
    found *= share
    found += start
    return found
