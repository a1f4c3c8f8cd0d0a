"""`evshell map`."""

import math
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import fields
from typing import Any

import click

from evshell.api.knowledge_base import load
from evshell.api.maps import Layers, Maps
from evshell.cli import options as shared
from evshell.consult.inference import Inference
from evshell.engine.options import Options
from evshell.errors import Error
from evshell.language.model import TOLERANCE, Query, RuleBase
from evshell.language.reading import read_queries
from evshell.render.messages import diagnostic_text
from evshell.render.report_json import json_text
from evshell.render.terminal import Screen, show
from evshell.words import shown


def _point(context: click.Context, _: click.Parameter, text: str | None) -> list[float] | None:
    if text is None:
        return None
    try:
        x, y = map(float, text.replace(",", " ").split())
    except ValueError:
        x = y = math.nan
    if not math.isfinite(x + y):
        raise click.BadParameter("write two coordinates in the grid's CRS, such as 484000,4601000")
    return [x, y]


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
@shared.mode_option()
@click.option("--like", metavar="RASTER", help="Take the grid from this, not the first raster.")
@click.option("--crs", metavar="CRS", help="The CRS of files that have none, such as EPSG:32610.")
@click.option(
    "--height-unit",
    type=click.Choice(["m", "ft"]),
    help="The unit of elevations, for slope:.  [default: the file's, or else m]",
)
@click.option(
    "--explain",
    "point",
    metavar="X,Y",
    callback=_point,
    help="Say why one place, given in the grid's CRS, has its interval. Needs no -o.",
)
@click.option("--sites", metavar="FILE", help="Score the first query against known locations.")
@click.option("--pignistic", is_flag=True, help="Map pignistic probabilities too (slow).")
@click.option("--save-layers", is_flag=True, help="Write each layer too, as the rules saw it.")
@click.option("--compress", is_flag=True, help="Write smaller files, more slowly.")
@click.option("--preview/--no-preview", default=True, help="Draw overview.png, or leave it out.")
@click.option("--threads", type=click.IntRange(1, 256), metavar="N", help="How many threads work.")
@click.option("--scheduler", metavar="ADDRESS", help="Run on the Dask cluster at this address.")
@shared.json_option
@shared.encoding_option
@shared.inference_options
def command(
    kb_name: str,
    words: tuple[str, ...],
    folder: str | None,
    wanted: tuple[str, ...],
    like: str | None,
    crs: str | None,
    height_unit: str | None,
    point: list[float] | None,
    as_json: bool,
    encoding: str | None,
    options: Options,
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
    if how["scheduler"] is None:  # Dask does use them
        click.get_current_context().with_resource(_without_data_frames())
    kb = load(kb_name, encoding)
    layers = Layers(kb, _pairs(kb, words), like=like, crs=crs, height_unit=height_unit)
    for warning in layers.warnings:
        show(diagnostic_text(f"warning: {warning}"), err=True)
    if not folder:
        return _explain(layers, point or [], wanted, options)
    if point:
        layers.answers(*point)  # a place off the map is refused before the work
    with shared.progress_of(options):
        chosen = {field.name: getattr(options, field.name) for field in fields(options)}
        maps = layers.write(folder, *wanted, **how, **chosen)
    _report(maps, as_json)
    if point:
        show("")
        _explain(layers, point, wanted, options)
    if maps.counts.bad:
        sys.exit(1)


@contextmanager
def _without_data_frames() -> Iterator[None]:
    """pyogrio imports these if it can, which doubles the start, and maps use none of them."""
    hidden = {"geopandas", "pandas", "pyarrow"} - sys.modules.keys()
    sys.modules.update(dict.fromkeys(hidden))  # type: ignore[arg-type]
    try:
        yield
    finally:
        for name in hidden:
            del sys.modules[name]


def _pairs(kb: RuleBase, words: Sequence[str]) -> Iterator[tuple[str, str]]:
    for word in words:
        declared = (name for name in kb.variables if word.startswith(f"{name}="))
        name = max(declared, key=len, default=word.partition("=")[0])  # a name may hold `=`
        if not name or not (layer := word[len(name) + 1 :].strip()):
            raise Error(f"a layer is written NAME=LAYER, such as `altitude=dem.tif`: {shown(word)}")
        yield name.strip().strip('"'), layer


def _report(maps: Maps, as_json: bool) -> None:
    from evshell.render.map_text import faults_text, maps_data, maps_text, scores_text

    if as_json:
        show(json_text(maps_data(maps.written, maps.sites, maps.scores)))
    else:
        screen = Screen.detect()
        show(maps_text(maps.written, maps.extras, maps.earlier, screen))
        if maps.sites:
            show("\n" + scores_text(maps.sites, maps.scores, screen))
    if maps.counts.faults:
        show(diagnostic_text(faults_text(maps.written)), err=True)


def _explain(layers: Layers, point: list[float], wanted: Sequence[str], options: Options) -> None:
    from evshell.consult.explanations.why import why
    from evshell.render.explanations import explanation_text
    from evshell.render.map_text import place_text

    kb, answers, screen = layers.kb, layers.answers(*point), Screen.detect()
    inference = Inference(kb, answers, options)
    queries = [query for text in wanted for query in read_queries(kb, text)] or kb.queries
    show(place_text(kb, point, answers, screen))
    for query in _worth_explaining(inference, queries):
        with shared.progress_of(options):
            explanation = why(inference, query)
        show("\n" + explanation_text(explanation, screen))


def _worth_explaining(inference: Inference, queries: Sequence[Query]) -> list[Query]:
    """Of a frame that is queried whole, only the leading value."""
    bounds = inference.bounds([query.proposition for query in queries])
    leaders: dict[object, tuple[float, Query]] = {}
    for query, interval in zip(queries, bounds, strict=True):
        if sum(interval) > leaders.get(query.whole or query, (-1.0, query))[0] + TOLERANCE:
            leaders[query.whole or query] = sum(interval), query
    return [query for _, query in leaders.values()]
