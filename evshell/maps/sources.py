"""From what users write, such as `slope:dem.tif` or `0.5`, to layers on one grid."""

import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from rasterio.crs import CRS

from evshell.errors import Error, option
from evshell.io.numbers import Mark
from evshell.language.answers import check_answerable, find_variable, parse_answer
from evshell.language.model import Answer, RuleBase
from evshell.language.variables import Variable
from evshell.maps.grid import Grid
from evshell.maps.layer import Layer
from evshell.maps.rasters import GDAL_PREFIX, Raster, onto
from evshell.maps.stack import ClassInput, LayerStack, NumberInput
from evshell.maps.terrain import Aspect, Slope
from evshell.words import did_you_mean, shown

if TYPE_CHECKING:
    from evshell.maps.vectors import Features

DERIVED = ("aspect", "slope", "distance")
_TABLES = (".csv", ".tsv", ".txt", ".xlsx", ".xlsm", ".xls", ".ods", ".parquet", ".jsonl")
_LIKE_A_PATH = re.compile(r"[/\\]|\.[^\W\d]\w*(#|$)")


@dataclass(frozen=True)
class LayerSource:
    """`[DERIVED:]FILE[#PART]...`, where a part is a band, a vector layer or an attribute."""

    derived: str | None
    file: str
    parts: Sequence[str]

    @classmethod
    def of(cls, text: str) -> "LayerSource":
        prefix, colon, rest = text.partition(":")
        derived = prefix.lower() if colon and prefix.lower() in DERIVED else None
        file, parts = os.path.expanduser(rest.strip() if derived else text), list[str]()
        while "#" in file and not os.path.exists(file):
            file, _, part = file.rpartition("#")
            parts.insert(0, part)
        return cls(derived, file, parts)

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
            hint = did_you_mean(prefix, DERIVED) or "there are aspect:, slope: and distance:"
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
class LayerReader:
    """Opens sources, and keeps what was read and what a user should hear of it."""

    crs: Any  # of files that have none
    height_unit: str | None
    encoding: str | None  # this and the next are for tables
    decimal: Mark | None
    files: list[str] = field(default_factory=list)  # which no output may replace
    warnings: list[str] = field(default_factory=list)

    def stack(self, kb: RuleBase, given: Iterable[tuple[str, Any]], like: str | None) -> LayerStack:
        constants, sources = _split_answers(kb, given)
        rasters = {variable: self._raster(source) for variable, source in sources.items()}
        opened = list(filter(None, rasters.values()))
        if like is not None:
            opened.insert(0, Raster(LayerSource.of(like).found().file, "1", self.crs))
        if not opened:
            raise Error(
                "no layer is a raster, so there is no grid to map on; "
                f"name one with {option('--like', 'like=')}"
            )
        grid, inputs = opened[0].grid, []
        for variable, source in sources.items():
            if (raster := rasters[variable]) is None:
                layer = self._vector_layer(source, grid)
            elif source.derived == "slope":
                layer = onto(grid, Slope(raster, self.height_unit))
            else:
                layer = onto(grid, Aspect(raster) if source.derived else raster)
            kind = NumberInput if variable.kind == "number" else ClassInput
            inputs.append(kind(kb, variable, source.file, layer))
        for raster in opened:
            self.files.extend(raster.files)
        return LayerStack(grid, constants, inputs, opened)

    def _raster(self, source: LayerSource) -> Raster | None:
        """None for a vector file."""
        if source.derived == "distance":
            return None
        try:
            return Raster(source.file, source.part(), self.crs)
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

            found = read_vectors(source.file, source.part(), self.crs, attributes)
        self.files.append(source.file)
        self.warnings.extend(found.remarks)
        return found.placed()

    def _vector_layer(self, source: LayerSource, grid: Grid) -> Layer:
        from evshell.maps.distance import Distance
        from evshell.maps.vectors import Attribute

        if source.derived:
            distance = Distance(self.features(source), grid)
            self.warnings.extend(distance.warnings())
            return distance
        *layer, attribute = source.parts or [""]
        features = self.features(LayerSource(None, source.file, layer), attributes=True)
        return Attribute(features, attribute, grid)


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
        try:
            if (answer := parse_answer(kb, variable, value)) is not None:
                constants[variable.name] = answer
        except Error:
            if not isinstance(value, str):
                raise
            source = LayerSource.of(value)
            if not (source.derived or source.exists or _LIKE_A_PATH.search(value)):
                raise
            if source.derived and variable.kind != "number":
                raise Error(
                    f"{source.derived}: gives a measurement, and {shown(variable.name)} is not "
                    "declared as a `number`"
                ) from None
            sources[variable] = source.found()
    return constants, sources
