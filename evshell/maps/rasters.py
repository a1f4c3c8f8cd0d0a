"""One band of a raster file, on its own grid or brought onto another."""

import os
import re
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from decimal import Decimal
from typing import Any

import numpy as np
import rasterio
from numpy.typing import NDArray
from rasterio.enums import ColorInterp, MaskFlags
from rasterio.errors import RasterioError

from evshell.engine import Flags
from evshell.errors import Error
from evshell.maps.crs import crs_of_file, reprojection, require_both
from evshell.maps.grid import Grid, Values, Window
from evshell.maps.layer import Layer
from evshell.maps.storage import Nodata, has_plain_rows, mosaic_with_nodata
from evshell.words import listed

# GDAL's own cache is a twentieth of the machine's memory, and a small one is also the quicker.
LEAST_CACHE, MOST_CACHE = 2 << 20, 64 << 20
_MOST_READ = 1 << 20  # cells of a finer raster held at once
_EDGE_MARGIN = 0.02  # of a cell: a centre that seems this near to an edge is reprojected in full
# What comes before the file in a name such as NETCDF:"rain.nc":june or /vsizip/all.zip/dem.tif.
GDAL_PREFIX = re.compile(r'/vsi\w+/|[a-z+]+://|(?:[A-Z][A-Z0-9_]+|netcdf):"?')
_LOCK = threading.RLock()
_caller_caches: list[int] = []  # its size before each run that is under way


@contextmanager
def quietly() -> Iterator[None]:
    """Without GDAL's warnings. Threads share Python's filters, so they take turns to swap them."""
    with _LOCK, warnings.catch_warnings(action="ignore"):
        yield


def open_raster(path: str | os.PathLike[str], mode: str = "r", **profile: Any) -> Any:
    with quietly():
        return rasterio.open(path, mode, **profile)


def _absolute(name: str) -> str:
    """A name that means the same in any working folder, as a cluster's workers need."""
    if prefix := GDAL_PREFIX.match(name):
        rest = name[prefix.end() :]
        is_relative = os.path.exists(re.split(r'[":!/\\]', rest)[0])
        return prefix[0] + os.path.join(os.getcwd(), rest) if is_relative else name
    return os.path.abspath(name)


@contextmanager
def cache_restored() -> Iterator[None]:
    """GDAL has one cache for the whole process, so the last run to end puts its size back."""
    with _LOCK:
        _caller_caches.append(rasterio.env.get_gdal_config("GDAL_CACHEMAX"))
        set_cache(0)
    try:
        yield
    finally:
        with _LOCK:
            rasterio.env.set_gdal_config("GDAL_CACHEMAX", _caller_caches.pop())


def set_cache(needed: int) -> None:
    rasterio.env.set_gdal_config("GDAL_CACHEMAX", min(LEAST_CACHE + needed, MOST_CACHE))


def gdal_cause(error: BaseException) -> str:
    while error.__cause__ is not None:
        error = error.__cause__
    return str(error)


class Raster(Layer):
    """Stored figures with their scale and offset applied, and NaN for nodata."""

    def __init__(self, file: str, band: str | None = None, assumed_crs: Any = None) -> None:
        self.file = file
        self._name = _absolute(file)
        self._open_options: dict[str, str] = {}
        self._lock = threading.Lock()
        self._datasets: dict[bool, Any] = {}  # by whether it is read past the cache
        dataset = self._opened()
        self._band = _choose_band(file, dataset, band)
        at = self._band - 1
        if "complex" in dataset.dtypes[at]:
            raise Error(f"{file} holds complex numbers, which answer nothing")
        if dataset.transform.is_degenerate or (dataset.transform.is_identity and dataset.gcps[0]):
            raise Error(f"{file} is not on a regular grid; put it on one first, with gdalwarp")
        crs = crs_of_file(dataset.crs, assumed_crs)
        self.grid = Grid(file, crs, dataset.transform, *dataset.shape)
        self.files: list[str] = dataset.files
        self.unit: str | None = dataset.units[at]
        self._block: tuple[int, int] = dataset.block_shapes[at]
        self._dtype = np.dtype(dataset.dtypes[at])
        self._cell_bytes: int = self._dtype.itemsize * dataset.count
        self._nodata = Nodata(dataset, self._band)
        # GDAL makes a mask of an alpha band only for some types, and only if there is no nodata.
        self._alphas = [band for band in _alpha_bands(dataset) if band != self._band]
        self._has_mask = MaskFlags.per_dataset in dataset.mask_flag_enums[at]
        self._scale, self._offset = dataset.scales[at], dataset.offsets[at]
        self._plain_rows: bool | None = None
        if mosaic := mosaic_with_nodata(dataset, self._band):
            self._open_options = {"ROOT_PATH": os.path.dirname(os.path.realpath(self._name))}
            self._name = mosaic
            self.close()

    def _opened(self, direct: bool = False) -> Any:
        if direct not in self._datasets:
            try:
                with rasterio.Env(GTIFF_DIRECT_IO=direct):
                    self._datasets[direct] = open_raster(self._name, **self._open_options)
            except RasterioError as error:
                cause = gdal_cause(error).replace(f"'{self._name}' ", "it is ")
                raise Error(f"cannot read {self.file} as a raster: {cause}") from None
        return self._datasets[direct]

    def _reads_directly(self, window: Window) -> bool:
        if window.width < self.grid.width:  # a read for each part of a row is slower
            return False
        if self._plain_rows is None:
            self._plain_rows = has_plain_rows(self._opened())
        return self._plain_rows

    def read(self, window: Window) -> Values:
        try:
            with self._lock:
                dataset = self._opened(self._reads_directly(window))
                stored = dataset.read(self._band, window=window.ranges)
                masks = [dataset.read(band, window=window.ranges) for band in self._alphas]
                if self._has_mask:
                    masks.append(dataset.read_masks(self._band, window=window.ranges))
        except RasterioError as error:
            raise Error(f"cannot read {self.file}: {gdal_cause(error)}") from None
        values = self._scaled(stored)
        self._nodata.blank_out(stored, values)
        for mask in masks:
            values[mask == 0] = np.nan
        return values

    def _scaled(self, stored: NDArray[Any]) -> Values:
        """In the narrowest float that holds what is stored, so that 0.3 stays 0.3."""
        kind = np.result_type(self._dtype, np.float32)
        if (self._scale, self._offset) == (1, 0):
            return stored.astype(kind, copy=False)
        with np.errstate(over="ignore"):  # of a huge nodata value
            values: Values = stored.astype(float) * self._scale + self._offset
            places = max(_decimal_places(self._scale), _decimal_places(self._offset))
            if self._dtype.kind != "f" and places <= 12:
                values = values.round(places)
            return values.astype(kind, copy=False)

    def cache_needed(self, height: int, width: int) -> int:
        rows, columns = self._block
        across = min(self.grid.width, 2 * (width + columns))
        return (height + 2 * rows) * across * self._cell_bytes

    def close(self) -> None:
        with self._lock:
            while self._datasets:
                self._datasets.popitem()[1].close()

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_lock": None, "_datasets": {}}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _lock=threading.Lock())


def _decimal_places(number: float) -> int:
    return -int(Decimal(repr(number)).as_tuple().exponent)


def _alpha_bands(dataset: Any) -> list[int]:
    return [band for band, kind in enumerate(dataset.colorinterp, 1) if kind == ColorInterp.alpha]


def _choose_band(file: str, dataset: Any, wanted: str | None) -> int:
    if not dataset.count:
        raise Error(f"{file} holds several rasters; name one: {listed(dataset.subdatasets)}")
    if wanted is None:
        if dataset.count - len(_alpha_bands(dataset)) > 1:
            names = [name for name in dataset.descriptions if name]
            bands = f"the bands {listed(names)}" if names else f"{dataset.count} bands"
            raise Error(f"{file} has {bands}; choose one, as in {file}#{names[0] if names else 1}")
        return 1
    for band, description in zip(dataset.indexes, dataset.descriptions, strict=True):
        if wanted in (str(band), description):
            return int(band)
    raise Error(f"{file} has no band {wanted!r}; its bands are numbered 1 to {dataset.count}")


def onto(grid: Grid, layer: Layer) -> Layer:
    """A layer of a raster's own grid, as a layer of `grid`."""
    own = layer.grid
    if own.lines_up_with(grid) and (own.crs is None or grid.crs is None or own.crs == grid.crs):
        return layer
    require_both(own.file, own.crs, grid)
    if grid.transform.is_identity or own.transform.is_identity:
        lacking, other = (grid, own) if grid.transform.is_identity else (own, grid)
        raise Error(f"{lacking.file} is not georeferenced, and differs in size from {other.file}")
    return _Resampled(grid, layer)


class _Resampled(Layer):
    """Each cell takes the figure under its centre.

    Nothing is interpolated: a file does not say whether its numbers are classes or bearings.
    """

    def __init__(self, grid: Grid, source: Layer) -> None:
        self.grid, self._source = grid, source
        own = source.grid
        self._reproject = reprojection(own.file, grid.crs, own.crs)
        # Either may be the much smaller, so points of each are looked for in the other.
        back = reprojection(own.file, own.crs, grid.crs)
        _, in_source = own.cells_holding(*self._reproject(*grid.sample_centres(65)))
        _, in_grid = grid.cells_holding(*back(*own.sample_centres(65)))
        if not (in_source.any() or in_grid.any()):
            raise Error(
                f"{own.file} does not overlap {grid.file}: the first covers {own.extent}, "
                f"and the second {grid.extent}. Check that each file's CRS is right"
            )

    def _position(self, x: Values, y: Values) -> Values:
        x, y = self._reproject(x, y)
        return self._source.grid.position(self._source.grid.wrapped(x), y)

    def read(self, window: Window) -> Values:
        if self.grid.crs == self._source.grid.crs:
            position = self._position(*self.grid.centres(*window.indices()))
        else:
            position = self.grid.transformed(window, self._position, _EDGE_MARGIN / 3)
            with np.errstate(invalid="ignore"):
                i, j = np.nonzero((np.abs(position - position.round()) < _EDGE_MARGIN).any(axis=0))
            position[:, i, j] = self._position(*self.grid.centres(i + window.top, j + window.left))
        return self._pick(*self._source.grid.cells_at(position))

    def _pick(self, cells: NDArray[np.intp], inside: Flags) -> Values:
        if not inside.any():
            return np.full(inside.shape, np.nan, np.float32)
        top, left = (int(axis[inside].min()) for axis in cells)
        height, width = int(cells[0].max()) - top + 1, int(cells[1].max()) - left + 1
        if height * width > _MOST_READ:
            axis = int(inside.shape[1] > inside.shape[0])
            halves = np.array_split(cells, 2, axis + 1), np.array_split(inside, 2, axis)
            return np.concatenate(list(map(self._pick, *halves)), axis)
        source = self._source.read(Window(top, left, height, width))
        values: Values = source.take((cells[0] - top) * width + (cells[1] - left), mode="clip")
        values[~inside] = np.nan
        return values

    def cache_needed(self, height: int, width: int) -> int:
        finer = max(1, self._source.grid.height // self.grid.height)
        askew = width // 16  # rows that a turn of a few degrees crosses
        return self._source.cache_needed((height + askew) * finer, width * finer)
