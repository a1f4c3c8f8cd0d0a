"""Vector files, and their polygons laid on a grid."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np
import pyogrio
import shapely
from numpy.typing import NDArray
from pyogrio.errors import DataLayerError, DataSourceError
from rasterio import Affine
from rasterio.crs import CRS
from rasterio.features import rasterize

from evshell.errors import Error
from evshell.language.answers import match_names
from evshell.maps.crs import crs_of_file, metres_per_unit, reprojection, require_both
from evshell.maps.grid import Grid, PointTransform, Values, Window
from evshell.maps.layer import Layer
from evshell.maps.rasters import quietly
from evshell.words import listed, shown

Shapes = Any  # an array of shapely's geometries

_LONGEST_EDGE = 500.0  # metres: so short that it is as straight in any other CRS
_EDGE_CELLS = 32  # the longest edge of a polygon on the grid
_BATCH = 1 << 15  # vertices changed at once: each step copies them
_POLYGON, _FIRST_COLLECTION = 3, 4  # shapely's type ids


@dataclass(frozen=True)
class Features:
    file: str
    crs: Any
    shapes: Shapes
    attributes: dict[str, NDArray[Any]]
    remarks: Sequence[str] = ()  # on how the file was read
    unplaced: int = 0  # its rows or features that have no shape, and are left out

    def placed(self) -> "Features":
        """Those that have a shape."""
        real = ~(shapely.is_missing(self.shapes) | shapely.is_empty(self.shapes))
        if not real.any():
            raise Error(f"{self.file} has no points, lines or polygons")
        shapes = self.shapes[real]
        if self.crs and self.crs.is_geographic and np.abs(shapely.bounds(shapes)).max() > 400:
            raise Error(
                f"{self.file} has a CRS of longitude and latitude, but its figures are not degrees"
            )
        attributes = {name: field[real] for name, field in self.attributes.items()}
        return replace(self, shapes=shapes, attributes=attributes, unplaced=len(real) - len(shapes))

    def batches(self) -> Iterator[tuple[int, "Features"]]:
        """The shapes a few at a time, each batch with the place of its first."""
        batches = np.cumsum(shapely.get_num_coordinates(self.shapes)) // _BATCH
        for first, last in pairwise([0, *(np.flatnonzero(np.diff(batches)) + 1), len(batches)]):
            yield first, replace(self, shapes=self.shapes[first:last])

    def parts(self) -> tuple[Shapes, NDArray[np.intp]]:
        """Single points, lines and polygons, and the feature that each is from."""
        shapes, owners = self.shapes, np.arange(len(self.shapes))
        while (shapely.get_type_id(shapes) >= _FIRST_COLLECTION).any():
            shapes, index = shapely.get_parts(shapes, return_index=True)
            owners = owners[index]
        return shapes, owners

    def polygons(self) -> tuple[Shapes, NDArray[np.intp]]:
        """Mended where a ring crosses itself, which would garble any clipping."""
        shapes, owners = self.parts()
        chosen = shapely.get_type_id(shapes) == _POLYGON
        shapes, broken = shapes[chosen], ~shapely.is_valid(shapes[chosen])
        shapes[broken] = shapely.make_valid(
            shapes[broken], method="structure", keep_collapsed=False
        )
        return shapes, owners[chosen]

    def densified(self, shapes: Shapes, grid: Grid) -> Shapes:
        """With enough vertices to keep their course through a change of coordinates."""
        cell = abs(grid.transform.determinant) ** 0.5 * metres_per_unit(grid.crs)
        longest = max(_LONGEST_EDGE, cell) / metres_per_unit(self.crs)
        return shapely.segmentize(shapes, longest)

    def bounds_in(self, crs: Any) -> Values:
        """Least x, least y, greatest x, greatest y."""
        points = reprojection(self.file, self.crs, crs)(*shapely.get_coordinates(self.shapes).T)
        return np.concatenate([points.min(axis=1), points.max(axis=1)])

    def transform_to(self, grid: Grid) -> PointTransform:
        require_both(self.file, self.crs, grid)
        return reprojection(self.file, self.crs, grid.crs)


def read_vectors(file: str, layer: str | None, assumed_crs: Any, attributes: bool) -> Features:
    try:
        with quietly():  # it warns of measures and heights, which are not used
            meta, _, stored, fields = pyogrio.raw.read(
                file,
                layer=_choose_layer(file, layer),
                columns=None if attributes else [],
                force_2d=True,
                datetime_as_string=True,
            )
    except (DataSourceError, DataLayerError) as error:
        cause = str(error).partition("; It might help")[0]  # advice for pyogrio's own callers
        if "SHAPE_RESTORE_SHX" in cause:
            cause = "its .shx file is missing. A shapefile's .shp, .shx, .dbf and .prj go together"
        raise Error(f"cannot read {file} as a vector file: {cause}") from None
    shapes = shapely.from_wkb([] if stored is None else stored, on_invalid="fix")
    crs = crs_of_file(meta["crs"] and CRS.from_user_input(meta["crs"]), assumed_crs)
    return Features(file, crs, shapes, dict(zip(meta["fields"], fields, strict=True)))


def is_vector(file: str) -> bool:
    try:
        return any(kind for _, kind in pyogrio.list_layers(file))
    except (DataSourceError, DataLayerError):
        return False


def _choose_layer(file: str, wanted: str | None) -> str | None:
    layers = {name: kind for name, kind in pyogrio.list_layers(file) if kind}
    if wanted is None:
        if len(layers) > 1:
            raise Error(f"{file} has the layers {listed(layers)}; choose one, as in {file}#LAYER")
        return next(iter(layers), None)
    if not (names := match_names(wanted, layers)):
        raise Error(f"{file} has no layer {shown(wanted)}; it has {listed(layers)}")
    return names[0]


class Polygons:
    """Which feature holds each cell's centre: the last in the file, where they overlap."""

    def __init__(self, features: Features, grid: Grid) -> None:
        convert = features.transform_to(grid)
        batches = [_on_grid(batch, first, grid, convert) for first, batch in features.batches()]
        shapes, self.owners = map(np.concatenate, zip(*batches, strict=True))
        self._tree = shapely.STRtree(shapes)

    def read(self, window: Window) -> NDArray[np.int32]:
        """Features' places in the file, and -1 outside them all."""
        (top, bottom), (left, right) = window.ranges
        near = np.sort(self._tree.query(shapely.box(left, top, right, bottom)))
        shapes = _clipped(self._tree.geometries[near], window)
        pairs = zip(shapes, self.owners[near].tolist(), strict=True)
        found = np.full(window.shape, -1, np.int32)
        if burnt := [(shape, owner) for shape, owner in pairs if shape.area]:
            # GDAL takes an identity transform for none, so the rows are flipped back afterwards.
            with quietly():  # it swaps the warning filters too
                rasterize(burnt, out=found, transform=Affine(1, 0, left, 0, -1, bottom))
        return found[::-1]


def _on_grid(
    features: Features, first: int, grid: Grid, convert: PointTransform
) -> tuple[Shapes, NDArray[np.intp]]:
    """The polygons that reach the grid, in its columns and rows, and their places in the file."""
    shapes, owners = features.polygons()
    if features.crs != grid.crs and len(shapes):
        shapes = features.densified(_near(shapes, features, grid), grid)
    turns = (0, -360, 360) if grid.in_degrees else (0,)
    shapes = shapely.transform(shapes, lambda points: convert(*points.T).T)
    copies = [
        shapely.transform(
            shapes, lambda xy, turn=turn: grid.position(xy[:, 0] + turn, xy[:, 1])[::-1].T
        )
        for turn in turns
    ]
    shapes, owners = np.stack(copies, axis=1).ravel(), owners.repeat(len(turns))
    shapes = _clipped(shapes, grid.window)
    kept = shapely.intersects(shapely.envelope(shapes), shapely.box(0, 0, grid.width, grid.height))
    # With short edges, clipping to a window's surroundings moves none that crosses the window.
    return shapely.segmentize(shapes[kept], _EDGE_CELLS), owners[kept] + first


def _clipped(shapes: Shapes, window: Window) -> Shapes:
    (top, bottom), (left, right) = window.ranges
    margin = _EDGE_CELLS + 1
    return _within(shapes, left - margin, top - margin, right + margin, bottom + margin)


def _within(shapes: Shapes, *box: float) -> Shapes:
    try:
        return shapely.clip_by_rect(shapes, *box)
    except shapely.errors.GEOSException:  # a sliver, or a ring that crosses itself
        return shapely.intersection(shapely.make_valid(shapes), shapely.box(*box))


def _near(shapes: Shapes, features: Features, grid: Grid) -> Shapes:
    """Cut to the grid's surroundings, since a projection garbles the far side of the world."""
    rows, columns = (np.linspace(-2, size + 1, 65) for size in (grid.height, grid.width))
    back = reprojection(features.file, grid.crs, features.crs)
    around = back(*grid.centres(rows[:, None], columns)).reshape(2, -1)
    if not np.isfinite(around).all():
        return shapes
    low, high = around.min(axis=1), around.max(axis=1)
    return _within(shapes, *(low - (high - low) / 10), *(high + (high - low) / 10))


class Inside(Layer):
    """1 where a cell's centre is in a polygon, and 0 elsewhere."""

    has_outline = False
    prefers_tiles = True

    def __init__(self, features: Features, grid: Grid) -> None:
        _require_polygons(features)
        self.grid, self._polygons = grid, _overlapping(features, grid)

    def read(self, window: Window) -> Values:
        return (self._polygons.read(window) >= 0).astype(np.float32)


def _require_polygons(features: Features) -> None:
    file = features.file
    if not (shapely.get_dimensions(features.shapes) == 2).any():
        raise Error(f"{file} has no polygons; for the distance to it, write distance:{file}")


def _overlapping(features: Features, grid: Grid) -> Polygons:
    file, polygons = features.file, Polygons(features, grid)
    if not len(polygons.owners):
        raise Error(f"{file} does not overlap {grid.file}. Check that each file's CRS is right")
    return polygons


class Attribute(Layer):
    """One attribute of the polygon under each cell."""

    prefers_tiles = True

    def __init__(self, features: Features, name: str, grid: Grid) -> None:
        file = features.file
        _require_polygons(features)
        if not (names := match_names(name, features.attributes)):
            fault = f"has no attribute {shown(name)}" if name else "is a vector file"
            raise Error(
                f"{file} {fault}; write distance:{file}, inside:{file}, or {file}#ATTRIBUTE "
                f"with one of its attributes: {listed(features.attributes, 30) or 'it has none'}"
            )
        self.grid, self._polygons = grid, _overlapping(features, grid)
        field = features.attributes[names[0]]
        if field.dtype.kind not in "biuf":
            texts, field = np.unique([str(text or "") for text in field], return_inverse=True)
            self.labels = tuple(texts.tolist())
        self._figures = np.append(field, np.nan).astype(np.result_type(field.dtype, np.float32))

    def read(self, window: Window) -> Values:
        return self._figures.take(self._polygons.read(window))
