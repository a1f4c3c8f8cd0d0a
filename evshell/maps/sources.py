"""From what users write, such as `slope:dem.tif` or `0.5`, to layers on one grid."""

import math
import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import numpy as np
from rasterio import Affine
from rasterio.crs import CRS

from evshell.errors import Error, LimitError, option
from evshell.io.numbers import Mark
from evshell.language.answers import check_answerable, find_variable, parse_answer
from evshell.language.model import Answer, RuleBase
from evshell.language.variables import Variable
from evshell.maps.crs import metres_per_unit, missing_crs
from evshell.maps.grid import Grid
from evshell.maps.layer import Layer
from evshell.maps.rasters import GDAL_PREFIX, Raster, onto
from evshell.maps.stack import ClassInput, LayerStack, NumberInput
from evshell.maps.terrain import Aspect, Slope
from evshell.words import did_you_mean, shown

if TYPE_CHECKING:
    from evshell.maps.vectors import Features

DERIVED = ("aspect", "slope", "distance", "inside")
_MOST_CELLS = 10**10  # of a grid that is made from a cell size
_TABLES = (".csv", ".tsv", ".txt", ".xlsx", ".xlsm", ".xls", ".ods", ".parquet", ".jsonl")
_LIKE_A_PATH = re.compile(r"[/\\]|\.[^\W\d]\w*(#|$)")


@dataclass(frozen=True)
class LayerSource:
    """`[DERIVED:]FILE[#PART]...`, where a part is a band, a vector layer or an attribute.

    A part that holds `=`, `<` or `>` is a filter on a vector file's or a table's rows.
    """

    derived: str | None
    file: str
    parts: Sequence[str]
    filters: Sequence[str] = ()

    @classmethod
    def of(cls, text: str) -> "LayerSource":
        prefix, colon, rest = text.partition(":")
        derived = prefix.lower() if colon and prefix.lower() in DERIVED else None
        file, parts = os.path.expanduser(rest.strip() if derived else text), list[str]()
        while "#" in file and not os.path.exists(file):
            file, _, part = file.rpartition("#")
            parts.insert(0, part)
        filters = [part for part in parts if re.search("[=<>]", part)]
        return cls(derived, file, [part for part in parts if part not in filters], filters)

    @property
    def exists(self) -> bool:
        return os.path.exists(self.file) or bool(GDAL_PREFIX.match(self.file))

    @property
    def is_table(self) -> bool:
        return self.file.lower().endswith(_TABLES)

    def found(self) -> "LayerSource":
        if self.exists:
            return self
        prefix, colon, _ = self.file.partition(":")
        if colon and not self.derived and len(prefix) > 1:
            hint = (
                did_you_mean(prefix, DERIVED) or "there are aspect:, slope:, distance: and inside:"
            )
            raise Error(f"there is no derived layer {shown(prefix)}; {hint}")
        if "*" in self.file:
            raise Error(
                f"there is no file {self.file}; to use tiles as one layer, join them first: "
                f"gdalbuildvrt tiles.vrt {self.file}"
            )
        raise Error(f"there is no file {self.file}" if self.file else "a layer needs a file's name")

    def part(self) -> str | None:
        if len(self.parts) > 1:
            raise Error(f"{self.file} takes one `#` here, not {len(self.parts)}")
        return self.parts[0] if self.parts else None


def named_crs(crs: Any) -> Any:
    try:
        code = int(crs) if isinstance(crs, str) and crs.isdecimal() else crs  # of EPSG
        return None if crs is None else CRS.from_user_input(code)
    except ValueError:
        raise Error(f"{shown(str(crs))} is not a CRS; write one such as EPSG:32610") from None


@dataclass(frozen=True)
class Extent:
    """Where to work: on whose grid, with what size of cell in metres, and in what study area."""

    like: str | None = None
    cell_size: float | None = None
    mask: str | None = None


@dataclass(frozen=True)
class Overlay:
    """Layers on one grid."""

    grid: Grid
    layers: Sequence[Layer]
    mask: Layer | None
    rasters: Sequence[Raster]  # that they read

    def close(self) -> None:
        for raster in self.rasters:
            raster.close()


@dataclass(frozen=True)
class LayerReader:
    """Opens sources, and keeps what was read and what a user should hear of it."""

    crs: Any  # of files that have none
    height_unit: str | None
    encoding: str | None  # this and the next are for tables
    decimal: Mark | None
    files: list[str] = field(default_factory=list)  # which no output may replace
    warnings: list[str] = field(default_factory=list)

    def stack(self, kb: RuleBase, given: Iterable[tuple[str, Any]], extent: Extent) -> LayerStack:
        constants, sources = _split_answers(kb, given)
        overlay, inputs = self.overlay(list(sources.values()), extent), []
        for (variable, source), layer in zip(sources.items(), overlay.layers, strict=True):
            kind = NumberInput if variable.kind == "number" else ClassInput
            inputs.append(kind(kb, variable, source.file, layer))
        return LayerStack(overlay.grid, constants, inputs, overlay.rasters, overlay.mask)

    def overlay(self, sources: Sequence[LayerSource], extent: Extent) -> Overlay:
        masks = [] if extent.mask is None else [LayerSource.of(extent.mask).found()]
        if masks and masks[0].derived not in (None, "inside"):
            raise Error(f"a mask is a file of polygons or a raster, not {masks[0].derived}:")
        sources = [*sources, *masks]
        rasters = [self._raster(source) for source in sources]
        if masks and not rasters[-1]:
            sources[-1] = masks[0] = replace(masks[0], derived="inside")
        opened = list(filter(None, rasters))
        if extent.like is not None:
            opened.insert(0, Raster(LayerSource.of(extent.like).found().file, "1", self.crs))
        if extent.cell_size is not None and (opened or sources):
            grid = self._new_grid(opened, masks or sources, extent.cell_size)
        elif opened:
            grid = opened[0].grid
        else:
            raise Error(
                f"no layer is a raster, so there is no grid; name one with "
                f"{option('--like', 'like=')}, or give vector layers a "
                f"{option('--cell-size', 'cell_size=')}"
            )
        layers = [self._layer(*pair, grid) for pair in zip(sources, rasters, strict=True)]
        for raster in opened:
            self.files.extend(raster.files)
        mask = layers.pop() if masks else None
        return Overlay(grid, layers, mask, opened)

    def _new_grid(
        self, rasters: Sequence[Raster], vectors: Sequence[LayerSource], cell_size: float
    ) -> Grid:
        """Over the first raster or else all the vector files, in the first one's CRS."""
        if not isinstance(cell_size, int | float) or not 0 < cell_size < math.inf:
            raise Error(f"the cell size is a number of metres above 0, not {cell_size!r}")
        files = [] if rasters else [self._features_of(source) for source in vectors]
        placed: Sequence[Grid | Features] = files or [rasters[0].grid]
        for each in placed:
            if each.crs is None:
                raise missing_crs(each.file, "to make cells of a size in metres")
        crs = placed[0].crs
        boxes = np.array(
            [each.bounds_in(crs) for each in files] if files else [rasters[0].grid.bounds]
        )
        (west, south), (east, north) = boxes[:, :2].min(axis=0), boxes[:, 2:].max(axis=0)
        tall = wide = cell_size / metres_per_unit(crs)
        if crs.is_geographic:
            wide /= max(math.cos(math.radians((south + north) / 2)), 0.1)
        if not (east - west + wide) / wide * (north - south + tall) / tall < _MOST_CELLS:
            raise LimitError(
                f"cells of {cell_size:g} m over {placed[0].file} would pass the limit of "
                f"{_MOST_CELLS:,} cells. Check the size, and that each file's CRS is right"
            )
        west, north = math.floor(west / wide) * wide, math.ceil(north / tall) * tall
        shape = (max(math.ceil(n), 1) for n in ((north - south) / tall, (east - west) / wide))
        name = f"{placed[0].file} at {cell_size:g} m"
        return Grid(name, crs, Affine(wide, 0, west, 0, -tall, north), *shape)

    def _layer(self, source: LayerSource, raster: Raster | None, grid: Grid) -> Layer:
        if raster is None:
            return self._vector_layer(source, grid)
        if source.derived == "slope":
            return onto(grid, Slope(raster, self.height_unit))
        return onto(grid, Aspect(raster) if source.derived else raster)

    def _raster(self, source: LayerSource) -> Raster | None:
        """None for a vector file."""
        if source.derived in ("distance", "inside"):
            return None
        bands = replace(source, parts=[*source.parts, *source.filters])  # a name may hold `=`
        try:
            return Raster(source.file, bands.part(), self.crs)
        except Error:
            from evshell.maps.vectors import is_vector

            if source.derived or not is_vector(source.file):
                raise
            return None

    def features(self, source: LayerSource, attributes: bool = False) -> "Features":
        if source.is_table:
            from evshell.maps.points import read_points

            found = read_points(source.file, source.part(), self.crs, self.encoding, self.decimal)
        else:
            from evshell.maps.vectors import read_vectors

            attributes = attributes or bool(source.filters)
            found = read_vectors(source.file, source.part(), self.crs, attributes)
        for text in source.filters:
            from evshell.maps.filters import filtered

            found = filtered(found, text)
        self.files.append(source.file)
        self.warnings.extend(found.remarks)
        return found.placed()

    def _features_of(self, source: LayerSource) -> "Features":
        """Of a layer. Unless it is derived, its last part names an attribute."""
        if source.derived:
            return self.features(source)
        return self.features(replace(source, parts=source.parts[:-1]), attributes=True)

    def _vector_layer(self, source: LayerSource, grid: Grid) -> Layer:
        from evshell.maps.distance import Distance
        from evshell.maps.vectors import Attribute, Inside

        features = self._features_of(source)
        if source.derived == "distance":
            distance = Distance(features, grid)
            self.warnings.extend(distance.warnings())
            return distance
        if source.derived:
            return Inside(features, grid)
        return Attribute(features, source.parts[-1] if source.parts else "", grid)


def _closed(variable: Variable) -> Variable:
    return replace(variable, open=False) if variable.open else variable


def _split_answers(
    kb: RuleBase, given: Iterable[tuple[str, Any]]
) -> tuple[dict[str, Answer | float], dict[Variable, LayerSource]]:
    """The answers that hold everywhere, and those that come from files."""
    constants, sources, seen = {}, {}, set()
    for name, value in given:
        variable = find_variable(kb, name)
        check_answerable(kb.questions, variable)
        if variable in seen:
            raise Error(f"{shown(variable.name)} is given twice")
        seen.add(variable)
        value = os.fspath(value) if isinstance(value, os.PathLike) else value
        source = LayerSource.of(value) if isinstance(value, str) else None
        is_file = source and (source.derived or source.exists or _LIKE_A_PATH.search(value))
        try:
            # An open input would take a file's name as one more value that it has not seen.
            answer = parse_answer(kb, _closed(variable) if is_file else variable, value)
            if answer is not None:
                constants[variable.name] = answer
        except Error:
            if not (source and is_file):
                raise
            if source.derived not in (None, "inside") and variable.kind != "number":
                raise Error(
                    f"{source.derived}: gives a measurement, and {shown(variable.name)} is not "
                    "declared as a `number`"
                ) from None
            sources[variable] = source.found()
    return constants, sources
