"""`evshell map`."""

import math
import re
import sys
from collections.abc import Iterable
from contextlib import suppress
from importlib import import_module
from typing import Any, get_args

import click

from evshell.api.maps import HeightUnit, Layers, Maps
from evshell.api.options import InferenceOptions, ModeChoice
from evshell.cli import options as shared
from evshell.render.messages import diagnostic_text
from evshell.render.report_json import json_text
from evshell.render.terminal import Screen, show
from evshell.render.text import document_text

_VECTOR_LAYER = re.compile(r"distance:|#(?!\d+$)", re.IGNORECASE)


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
@click.option("--like", metavar="RASTER", help="Take the grid from this, not the first raster.")
@click.option("--crs", metavar="CRS", help="The CRS of files that have none, such as EPSG:32610.")
@click.option(
    "--height-unit",
    type=click.Choice(get_args(HeightUnit)),
    help="The unit of elevations, for slope:.  [default: the file's, or else m]",
)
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
    help="Score the first query against a vector file or table of places.",
)
@click.option("--pignistic", is_flag=True, help="Map pignistic probabilities too (slow).")
@click.option("--save-layers", is_flag=True, help="Write each layer too, as the rules saw it.")
@click.option("--compress", is_flag=True, help="Write smaller files, more slowly.")
@click.option("--preview/--no-preview", default=True, help="Draw overview.png, or leave it out.")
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
    like: str | None,
    crs: str | None,
    mode: ModeChoice | None,
    height_unit: HeightUnit | None,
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
      soils.shp#TEXTURE     an attribute of polygons
      0.5, yes@0.8          an answer that holds everywhere
    """
    if not folder and (point is None or how["sites"]):
        raise click.UsageError("Missing option '-o': name a folder for the maps.")
    if point and as_json:
        raise click.UsageError("--json is for the maps' summary; it cannot go with --explain.")
    if how["sites"] or any(map(_VECTOR_LAYER.search, words)):
        _import_pyogrio_quickly()
    kb = shared.load_kb(kb_name, encoding)
    layers = Layers(
        kb, words, like=like, crs=crs, height_unit=height_unit, encoding=encoding, decimal=decimal
    )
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


def _import_pyogrio_quickly() -> None:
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
