"""`evshell map`."""

import math
import re
import sys
from collections.abc import Callable, Iterable
from contextlib import suppress
from importlib import import_module
from typing import Any, get_args

import click

from evshell.api.map_results import Maps
from evshell.api.maps import HeightUnit, Layers, Ranking
from evshell.api.options import InferenceOptions, ModeChoice
from evshell.cli import options as shared
from evshell.render.messages import diagnostic_text
from evshell.render.report.json import json_text
from evshell.render.terminal import Screen, show
from evshell.render.text import document_text

_VECTOR_LAYER = re.compile(r"distance:|inside:|#(?!\d+$)", re.IGNORECASE)


def _point(
    context: click.Context, _: click.Parameter, text: str | None
) -> tuple[float, float] | None:
    if text is None:
        return None
    try:
        x, y = map(float, text.replace(",", " ").split())
    except ValueError:
        x = y = math.nan
    if not math.isfinite(x + y):
        raise click.BadParameter("write two coordinates in the grid's CRS, such as 484000,4601000")
    return x, y


def _zones(
    context: click.Context, _: click.Parameter, text: str | None
) -> int | list[float] | None:
    if text is None:
        return None
    try:
        return int(text) if text.isdecimal() else [float(cut) for cut in text.split(",")]
    except ValueError:
        raise click.BadParameter("write a number such as 5, or figures such as 0.2,0.5") from None


GRID_OPTIONS = {
    "mask": click.option("--mask", metavar="FILE", help="The study area: polygons, or a raster."),
    "like": click.option(
        "--like", metavar="RASTER", help="Take the grid from this, not the first raster."
    ),
    "cell_size": click.option(
        "--cell-size", type=float, metavar="METRES", help="Make a grid with cells of this size."
    ),
    "crs": click.option(
        "--crs", metavar="CRS", help="The CRS of files that have none, such as EPSG:32610."
    ),
    "height_unit": click.option(
        "--height-unit",
        type=click.Choice(get_args(HeightUnit)),
        help="The unit of elevations, for slope:.  [default: the file's, or else m]",
    ),
}


def grid_options(command: Callable[..., None]) -> Callable[..., None]:
    for decorate in reversed(GRID_OPTIONS.values()):
        command = decorate(command)
    return command


@click.command("map")
@shared.kb_argument
@click.argument("words", metavar="NAME=LAYER...", nargs=-1)
@click.option("-o", "--output", "folder", metavar="FOLDER", help="Where to write the maps.")
@click.option(
    "--for",
    "wanted",
    metavar="QUERY",
    multiple=True,
    help="A frame or proposition to map, in place of the file's queries. May be repeated.",
)
@shared.modes_option
@grid_options
@click.option(
    "--explain",
    "point",
    metavar="X,Y",
    callback=_point,
    help="Say why one place, given in the grid's CRS, has its figures. Needs no -o.",
)
@click.option(
    "--sites",
    metavar="FILE",
    multiple=True,
    help="Score the map against these places. Give it twice, for training and test sites. "
    "'FILE#year<2000' keeps some of them.",
)
@click.option(
    "--zones",
    metavar="N",
    callback=_zones,
    help="Cut the map into N zones of equal area, or at figures such as 0.2,0.5.",
)
@click.option(
    "--zone-by",
    type=click.Choice(get_args(Ranking)),
    help="The figure that zones follow.  [default: the middle of the interval]",
)
@click.option("--support", is_flag=True, help="Map each rule's support, and all for and against.")
@click.option("--pignistic", is_flag=True, help="Map pignistic probabilities too (slow).")
@click.option("--save-layers", is_flag=True, help="Write each layer too, as the rules saw it.")
@click.option("--compress", is_flag=True, help="Write smaller files, more slowly.")
@click.option("--preview/--no-preview", default=True, help="Write overview.png and QGIS styles.")
@click.option("--threads", type=click.IntRange(1, 256), metavar="N", help="How many threads work.")
@shared.scheduler_option
@shared.json_option
@shared.encoding_option
@shared.decimal_option
@shared.digits_option
@shared.replace_option
@shared.engine_options
def command(
    kb_name: str,
    words: tuple[str, ...],
    folder: str | None,
    wanted: tuple[str, ...],
    mode: ModeChoice | None,
    point: tuple[float, float] | None,
    as_json: bool,
    encoding: str | None,
    decimal: Any,
    options: InferenceOptions,
    **how: Any,
) -> None:
    """Make belief maps from GIS layers.

    KB is a .ev file or a bundled name. Each NAME is one of its questions, and its LAYER is:

    \b
      dem.tif               a raster (scene.tif#2 for one of several bands)
      slope:dem.tif         steepness, in degrees
      aspect:dem.tif        degrees clockwise from north; -1 where flat
      distance:roads.shp    metres to the nearest feature
      inside:park.shp       yes in a polygon, and no elsewhere
      soils.shp#TEXTURE     an attribute of polygons
      0.5, yes@0.8          an answer that holds everywhere
    """
    if not folder and (point is None or how["sites"] or how["zones"] or how["support"]):
        raise click.UsageError("Missing option '-o': name a folder for the maps.")
    if point and as_json:
        raise click.UsageError("--json is for the maps' summary; it cannot go with --explain.")
    if how["sites"] or how["mask"] or any(map(_VECTOR_LAYER.search, words)):
        import_pyogrio_quickly()
    kb = shared.load_kb(kb_name, encoding)
    grid = {name: how.pop(name) for name in GRID_OPTIONS}
    layers = Layers(kb, words, **grid, encoding=encoding, decimal=decimal)
    _tell("warning", layers.warnings)
    maps = None
    if folder:
        if point:
            layers.answers(*point)  # a place off the map is refused before the work
        with shared.progress_of(options):
            maps = layers.write(folder, *wanted, mode=mode, **how, **options)
        _report(maps, as_json)
    if point:
        with shared.progress_of(options):
            place = layers.explain(*point, *wanted, mode=mode, **options)
        show("\n" * bool(maps) + document_text(place.document(), Screen.detect()))
    if maps and maps.counts.bad:
        sys.exit(1)


def import_pyogrio_quickly() -> None:
    """It imports these if it can, which doubles the start, and maps use none of them."""
    hidden: dict[str, Any] = dict.fromkeys({"geopandas", "pandas", "pyarrow"} - sys.modules.keys())
    sys.modules.update(hidden)
    try:
        with suppress(ImportError):  # the API says which extra is missing
            import_module("pyogrio")
    finally:
        for name in hidden:
            del sys.modules[name]


def _report(maps: Maps, as_json: bool) -> None:
    _tell("warning", maps.warnings)
    show(json_text(maps.json()) if as_json else document_text(maps.document(), Screen.detect()))
    _tell("error", maps.faults)


def _tell(level: str, sentences: Iterable[str]) -> None:
    for sentence in sentences:
        show(diagnostic_text(f"{level}: {sentence}"), err=True)
