"""From what users write, such as `slope:dem.tif` or `0.5`, to layers on one grid."""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from rasterio.crs import CRS

from evshell.errors import Error
from evshell.language.answers import check_answerable, find_variable, parse_answer
from evshell.language.model import Answer, RuleBase
from evshell.language.variables import Variable
from evshell.maps.feeds import Feed, Stack, feed_of
from evshell.maps.grid import Grid
from evshell.maps.layer import Layer
from evshell.maps.rasters import Raster, onto
from evshell.maps.terrain import HEIGHT_UNITS, Aspect, Slope
from evshell.words import did_you_mean, shown

if TYPE_CHECKING:
    from evshell.maps.vectors import Features

DERIVED = ("aspect", "slope", "distance")
_GDAL_NAME = re.compile(r"/vsi|[A-Z][A-Z0-9_]+:|[a-z+]+://")  # such as NETCDF:"rain.nc":june
_LIKE_A_PATH = re.compile(r"[/\\]|\.[^\W\d]\w*(#|$)")


@dataclass(frozen=True)
class Source:
    """`[DERIVED:]FILE[#PART]...`, where a part is a band, a vector layer or an attribute."""

    derived: str | None
    file: str
    parts: tuple[str, ...]

    @classmethod
    def of(cls, text: str) -> "Source":
        prefix, colon, rest = text.partition(":")
        derived = prefix.lower() if colon and prefix.lower() in DERIVED else None
        file, parts = os.path.expanduser(rest.strip() if derived else text), list[str]()
        while "#" in file and not os.path.exists(file):
            file, _, part = file.rpartition("#")
            parts.insert(0, part)
        return cls(derived, file, tuple(parts))

    @property
    def exists(self) -> bool:
        return os.path.exists(self.file) or bool(_GDAL_NAME.match(self.file))

    def found(self) -> "Source":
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


def stack_of(
    kb: RuleBase,
    given: Iterable[tuple[str, Any]],
    like: str | None = None,
    crs: Any = None,
    height_unit: str | None = None,
) -> Stack:
    """`crs` is for files that have none."""
    if height_unit not in (None, *HEIGHT_UNITS):
        raise Error(f"the unit of height is m or ft, not {height_unit!r}")
    constants, sources = _sort(kb, given)
    rasters = {variable: _raster(source, crs) for variable, source in sources.items()}
    if like is not None:
        grid = Raster(Source.of(like).found().file, "1", crs).grid
    elif first := next(filter(None, rasters.values()), None):
        grid = first.grid
    else:
        raise Error("no layer is a raster, so there is no grid to map on; name one with --like")
    feeds: list[Feed] = []
    for variable, source in sources.items():
        if (raster := rasters[variable]) is None:
            layer = _vector_layer(source, grid, crs)
        elif source.derived == "slope":
            layer = onto(grid, Slope(raster, height_unit))
        else:
            layer = onto(grid, Aspect(raster) if source.derived else raster)
        feeds.append(feed_of(kb, variable, source.file, layer))
    return Stack(grid, constants, feeds)


def _sort(
    kb: RuleBase, given: Iterable[tuple[str, Any]]
) -> tuple[dict[str, Answer | float], dict[Variable, Source]]:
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
            source = Source.of(value)
            if not (source.derived or source.exists or _LIKE_A_PATH.search(value)):
                raise
            if source.derived and variable.kind != "number":
                raise Error(
                    f"{source.derived}: gives a measurement, and {shown(variable.name)} is not "
                    "declared as a `number`"
                ) from None
            sources[variable] = source.found()
    return constants, sources


def _raster(source: Source, crs: Any) -> Raster | None:
    """None for a vector file."""
    if source.derived == "distance":
        return None
    try:
        return Raster(source.file, source.part(), crs)
    except Error:
        from evshell.maps.vectors import is_vector

        if source.derived or not is_vector(source.file):
            raise
        return None


def features_of(source: Source, crs: Any) -> "Features":
    from evshell.maps.vectors import read_features

    return read_features(source.file, source.part(), crs)


def _vector_layer(source: Source, grid: Grid, crs: Any) -> Layer:
    from evshell.maps.distance import Distance
    from evshell.maps.vectors import Attribute, read_features

    if source.derived:
        return Distance(features_of(source, crs), grid)
    layer = Source(None, source.file, source.parts[:-1]).part()
    features = read_features(source.file, layer, crs, attributes=True)
    return Attribute(features, source.parts[-1] if source.parts else None, grid)
