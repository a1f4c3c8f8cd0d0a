"""Belief maps from GIS layers, for Python and for `evshell map`."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Literal, Unpack, get_args

from evshell.api.knowledge_base import load
from evshell.api.map_results import Maps, Place
from evshell.api.options import InferenceOptions, ModeChoice, checked_options
from evshell.api.result import Result
from evshell.consult.inference import Inference
from evshell.consult.report import chosen_modes
from evshell.errors import Error, LimitError, option
from evshell.extras import needs_extra
from evshell.io.files import AnyPath
from evshell.io.numbers import Mark
from evshell.language.model import Answers, Mode, Query, RuleBase
from evshell.language.queries import distinct
from evshell.language.reading import read_queries
from evshell.language.writing import quote
from evshell.words import in_words, shown

if TYPE_CHECKING:
    from evshell.maps.appraisal import Appraisal
    from evshell.maps.folder import Folder
    from evshell.maps.outputs import MapFiles
    from evshell.maps.sources import Extent, LayerReader

PREVIEW, CURVE, ZONES = "overview.png", "success_rate.csv", "zones.csv"
Ranking = Literal["middle", "bel", "pl", "betp", "p", "cf"]
GivenLayers = Mapping[str, object] | Iterable[tuple[str, object] | str]
HeightUnit = Literal["m", "ft", "dm", "cm", "mm", "km"]


class Layers:
    """A knowledge base's questions, answered by GIS layers on one grid.

    `layers` gives each question a raster, `aspect:FILE`, `slope:FILE`, `distance:FILE`,
    `inside:FILE`, `FILE#ATTRIBUTE` or an answer that holds everywhere. The grid is the first
    raster's or that of `like`, or is made from a `cell_size` in metres. `mask` is the study area.
    `crs` is for files that have none, and `height_unit` is for `slope:`. `encoding` and `decimal`
    say how to read tables of points. Words such as `food=0.5` may stand for the mapping.
    """

    def __init__(
        self,
        kb: RuleBase | AnyPath,
        layers: GivenLayers,
        *,
        like: AnyPath | None = None,
        cell_size: float | None = None,
        mask: AnyPath | None = None,
        crs: object = None,
        height_unit: HeightUnit | None = None,
        encoding: str | None = None,
        decimal: Mark | None = None,
    ) -> None:
        self.kb = kb if isinstance(kb, RuleBase) else load(kb, encoding)
        given = named_layers(layers, self.kb.variables)
        with gdal():
            self._reader = layer_reader(crs, height_unit, encoding, decimal)
            self._stack = self._reader.stack(self.kb, given, extent_of(like, cell_size, mask))
            self._stack.close()

    @property
    def warnings(self) -> list[str]:
        """On how the layers were read."""
        return list(dict.fromkeys(self._reader.warnings))

    @contextmanager
    def _opened(self) -> Iterator[None]:
        with gdal(), closing(self._stack):
            yield

    def answers(self, x: float, y: float) -> Answers:
        """What the layers say in the cell that holds a point, given in the grid's CRS."""
        with self._opened():
            return self._stack.answers_at(x, y)

    def infer(self, x: float, y: float, **options: Unpack[InferenceOptions]) -> Result:
        """That cell as a consultation, with the options of `KnowledgeBase.infer`."""
        inference = Inference(self.kb, self.answers(x, y), checked_options(**options))
        inference.check()
        return Result(inference)

    def explain(
        self,
        x: float,
        y: float,
        *queries: str,
        mode: ModeChoice | None = None,
        **options: Unpack[InferenceOptions],
    ) -> Place:
        """Why that cell has its figures. Of a frame queried whole, only the leading value's."""
        from evshell.consult.explanations.dispatch import explain

        answers, first_mode = self.answers(x, y), chosen_modes(self.kb, mode)[0]
        inference = Inference(self.kb, answers, checked_options(**options))
        subjects = [quote(q.whole.name) if q.whole else q.text for q in self._queries(queries)]
        found = [explain(inference, "why", about, first_mode) for about in dict.fromkeys(subjects)]
        return Place(self.kb, (x, y), answers, found)

    def write(
        self,
        folder: AnyPath,
        *queries: str,
        mode: ModeChoice | None = None,
        sites: AnyPath | Sequence[AnyPath] | None = None,
        zones: int | Sequence[float] | None = None,
        zone_by: Ranking | None = None,
        support: bool = False,
        preview: bool = True,
        pignistic: bool = False,
        save_layers: bool = False,
        compress: bool = False,
        replace: bool = False,
        scheduler: str | None = None,
        threads: int | None = None,
        **options: Unpack[InferenceOptions],
    ) -> Maps:
        """Write the maps of `queries`, or of the knowledge base's own. See `evshell map --help`.

        With no `mode` they are Dempster-Shafer's and, if the file has priors, Bayes's too.
        """
        from evshell.maps.appraisal import Appraisal, checked_zones
        from evshell.maps.folder import Folder
        from evshell.maps.mapper import Mapper
        from evshell.maps.outputs import write_maps
        from evshell.maps.sites import read_sites, subject_of

        chosen, asked = checked_options(**options), self._queries(queries)
        modes, zones = chosen_modes(self.kb, mode), checked_zones(zones)
        if zone_by and not zones:
            raise Error(f"{option('--zone-by', 'zone_by=')} needs {option('--zones', 'zones=')}")
        files = [sites] if isinstance(sites, str | os.PathLike) else sites or []
        subject, doubts = subject_of(asked) if files or zones or support else (None, [])

        def write_in(modes: Sequence[Mode], *remarks: str) -> Maps:
            further = pignistic, save_layers, subject if support else None
            mapper = Mapper(self.kb, self._stack, distinct(asked), modes, chosen, *further)
            found = None
            if subject:
                found = Appraisal(subject, known, zones, zone_by).checked(mapper.products)
            place = Folder(Path(folder).expanduser(), inputs, replace)
            with place.changing():
                extras = _extras(place, {CURVE: bool(known), ZONES: bool(zones), PREVIEW: preview})
                written = write_maps(
                    mapper,
                    place,
                    compress=compress,
                    scheduler=scheduler,
                    threads=threads,
                    progress=chosen.progress,
                )
                if found:
                    written, found = found.of(written)
                    _write_tables(place, found)
                remarks += (*doubts, *self._illustrate(written, found, preview))
            return Maps(written, found, extras, remarks)

        with self._opened():
            if preview and not find_spec("matplotlib"):  # say so before the work, not after
                raise ModuleNotFoundError(name="matplotlib")
            names = dict.fromkeys(os.fspath(file) for file in files)
            known = [read_sites(self._reader, name, self._stack.grid) for name in names]
            inputs = [*self._reader.files, *self.kb.texts, *(each.file for each in known)]
            try:
                return write_in(modes)
            except LimitError as error:
                if mode is None and len(modes) > 1:  # one of the two may still be in reach
                    for kept, dropped in modes, modes[::-1]:
                        with suppress(LimitError):
                            return write_in([kept], f"No maps in mode {dropped}: {error}.")
                raise

    def _queries(self, texts: Sequence[str]) -> Sequence[Query]:
        asked = [query for text in texts for query in read_queries(self.kb, text)]
        if not (asked or self.kb.queries):
            raise Error("the knowledge base has no frame, so there is nothing to map")
        return asked or self.kb.queries

    def _illustrate(
        self, written: "MapFiles", found: "Appraisal | None", preview: bool
    ) -> Iterator[str]:
        """Write the overview and the styles. A style that someone has edited always stays."""
        folder = written.folder
        if edited := [p.style for p in written.products if folder.is_edited(p.style)]:
            yield f"Edited styles, left as they were: {in_words(edited, 6)}."
        samples = {}
        if preview:
            from evshell.render.maps.picture import overview_png, thumbnails
            from evshell.render.maps.styles import colours_of, qgis_style

            samples = thumbnails(written)
            folder.write(PREVIEW, overview_png(self.kb.title, written, samples, found))
        for product in written.products:
            has_scale = product in samples or product.legend or product.kind != "layer"
            if preview and has_scale and product.style not in edited:
                folder.draft(product.style)
                colours = colours_of(product, samples.get(product))
                folder.write(product.style, qgis_style(product, colours))
            else:
                folder.outdate(product.style)


def named_layers(layers: GivenLayers, declared: Iterable[str] = ()) -> list[tuple[str, object]]:
    def pair(word: str) -> tuple[str, str]:
        names = (name for name in declared if word.startswith(f"{name}="))
        name = max(names, key=len, default=word.partition("=")[0])  # a name may hold `=`
        layer = word[len(name) + 1 :].strip()
        if not name or not layer:
            raise Error(f"a layer is written NAME=LAYER, such as `altitude=dem.tif`: {shown(word)}")
        return name.strip().strip('"'), layer

    if isinstance(layers, str) or not isinstance(layers, Iterable):
        raise Error('layers are given as {name: layer}, such as {"altitude": "dem.tif"}')
    items = layers.items() if isinstance(layers, Mapping) else layers
    return [pair(item) if isinstance(item, str) else item for item in items]


def layer_reader(
    crs: object, height_unit: HeightUnit | None, encoding: str | None, decimal: Mark | None
) -> "LayerReader":
    from evshell.maps.sources import LayerReader, named_crs

    if height_unit not in (None, *get_args(HeightUnit)):
        raise Error(f"the unit of height is m, ft, dm, cm, mm or km, not {height_unit!r}")
    return LayerReader(named_crs(crs), height_unit, encoding, decimal)


def extent_of(like: AnyPath | None, cell_size: float | None, mask: AnyPath | None) -> "Extent":
    from evshell.maps.sources import Extent

    mask = None if mask is None else os.fspath(mask)
    return Extent(os.fspath(like) if like else None, cell_size, mask)


def _write_tables(folder: "Folder", found: "Appraisal") -> None:
    from evshell.render.maps.text import curve_csv, zones_csv

    if found.sites:
        folder.write(CURVE, curve_csv(found).encode(errors="replace"))
    if found.zones:
        folder.write(ZONES, zones_csv(found).encode(errors="replace"))


def _extras(folder: "Folder", wanted: Mapping[str, bool]) -> list[Path]:
    """Claim their names before the work. Those of an earlier run would describe the old maps."""
    for name in wanted:
        if wanted[name]:
            folder.draft(name)
        else:
            folder.outdate(name)
    return [folder.path / name for name in wanted if wanted[name]]


@contextmanager
def gdal() -> Iterator[None]:
    with needs_extra("maps", "Making maps"):
        import rasterio

        from evshell.maps.rasters import cache_restored

        with cache_restored(), rasterio.Env():
            yield
