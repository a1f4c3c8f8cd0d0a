"""Belief maps from GIS layers, for Python and for `evshell map`."""

import dataclasses
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Literal, Unpack, get_args

from evshell.api.knowledge_base import load
from evshell.api.options import InferenceOptions, ModeChoice, checked_options
from evshell.api.result import Result
from evshell.consult.inference import Inference
from evshell.consult.report import chosen_modes
from evshell.errors import Error, LimitError
from evshell.extras import needs_extra
from evshell.io.files import AnyPath
from evshell.io.numbers import Mark
from evshell.language.model import Answers, Mode, Query, RuleBase
from evshell.language.reading import read_queries
from evshell.language.writing import quote
from evshell.render.document import Block
from evshell.render.formats import Renderable
from evshell.words import shown

if TYPE_CHECKING:
    from evshell.consult.explanations.base import Explanation
    from evshell.maps.folder import Folder
    from evshell.maps.outputs import MapFiles
    from evshell.maps.sites import Sites, SuccessCurve
    from evshell.maps.stack import CellCounts
    from evshell.render.map_json import MapsData

PREVIEW, CURVE = "overview.png", "success_rate.csv"
HeightUnit = Literal["m", "ft", "dm", "cm", "mm", "km"]


@dataclass(frozen=True)
class Maps(Renderable):
    """What `Layers.write` made. `maps["site_bird_bel"]` is a file's path."""

    written: "MapFiles"
    sites: "Sites | None"
    scores: "Sequence[SuccessCurve]"  # one for each figure that cells can be ranked by
    extras: Sequence[Path]  # the picture and the curve
    remarks: Sequence[str]  # on a mode that was left out

    @property
    def files(self) -> dict[str, Path]:
        return {product.name: self.written.path(product) for product in self.written.products}

    @property
    def counts(self) -> "CellCounts":
        return self.written.counts

    @property
    def earlier(self) -> list[Path]:
        """Maps in the same folder that another run made."""
        return self.written.earlier

    @property
    def warnings(self) -> list[str]:
        """On how the sites were read."""
        if not self.sites:
            return []
        found = list(self.sites.remarks)
        if off_map := self.sites.total - self.sites.unplaced - self.sites.cells.shape[1]:
            found.append(f"{self.sites.file}: left out as off the map: {off_map:,}.")
        return found

    @property
    def faults(self) -> list[str]:
        """For each cause of bad cells, a sentence that names the first such place."""
        from evshell.render.map_text import fault_sentences

        return fault_sentences(self.written)

    def document(self) -> Iterator[Block]:
        from evshell.render.map_text import scores_block, summary_block

        yield summary_block(self.written, self.extras, self.remarks)
        if self.sites:
            yield scores_block(self.sites, self.scores)

    def json(self) -> "MapsData":
        """What `evshell map --json` prints."""
        from evshell.render.map_json import maps_data

        return maps_data(self.written, self.sites, self.scores, self.remarks)

    def __getitem__(self, name: str) -> Path:
        return self.files[name]

    def __repr__(self) -> str:
        return f"<Maps in {self.written.folder.path}: {', '.join(self.files)}>"


@dataclass(frozen=True)
class Place(Renderable):
    """One cell's answers, and why it has its figures. Made by `Layers.explain`."""

    kb: RuleBase
    point: tuple[float, float]
    answers: Answers
    explanations: "Sequence[Explanation]"

    def document(self) -> Iterator[Block]:
        from evshell.render.explanations import explanation_document
        from evshell.render.map_text import place_block

        yield place_block(self.kb, self.point, self.answers)
        for explanation in self.explanations:
            yield from explanation_document(explanation)


class Layers:
    """A knowledge base's questions, answered by GIS layers on one grid.

    `layers` gives each question a raster, `aspect:FILE`, `slope:FILE`, `distance:FILE`,
    `FILE#ATTRIBUTE` or an answer that holds everywhere. The grid is the first raster's, or that
    of `like`. `crs` is for files that have none, and `height_unit` is for `slope:`. `encoding` and
    `decimal` say how to read tables of points. Words such as `food=0.5` may stand for the mapping.
    """

    def __init__(
        self,
        kb: RuleBase | AnyPath,
        layers: Mapping[str, object] | Iterable[tuple[str, object] | str],
        *,
        like: AnyPath | None = None,
        crs: object = None,
        height_unit: HeightUnit | None = None,
        encoding: str | None = None,
        decimal: Mark | None = None,
    ) -> None:
        self.kb = kb if isinstance(kb, RuleBase) else load(kb, encoding)
        if isinstance(layers, str) or not isinstance(layers, Iterable):
            raise Error('layers are given as {name: layer}, such as {"altitude": "dem.tif"}')
        if height_unit not in (None, *get_args(HeightUnit)):
            raise Error(f"the unit of height is m, ft, dm, cm, mm or km, not {height_unit!r}")
        items = layers.items() if isinstance(layers, Mapping) else layers
        given = [self._pair(item) if isinstance(item, str) else item for item in items]
        with _gdal():
            from evshell.maps.sources import LayerReader, named_crs

            self._reader = LayerReader(named_crs(crs), height_unit, encoding, decimal)
            self._stack = self._reader.stack(self.kb, given, os.fspath(like) if like else None)
            self._stack.close()

    def _pair(self, word: str) -> tuple[str, str]:
        declared = (name for name in self.kb.variables if word.startswith(f"{name}="))
        name = max(declared, key=len, default=word.partition("=")[0])  # a name may hold `=`
        layer = word[len(name) + 1 :].strip()
        if not name or not layer:
            raise Error(f"a layer is written NAME=LAYER, such as `altitude=dem.tif`: {shown(word)}")
        return name.strip().strip('"'), layer

    @property
    def warnings(self) -> list[str]:
        """On how the layers were read."""
        return list(dict.fromkeys(self._reader.warnings))

    @contextmanager
    def _opened(self) -> Iterator[None]:
        with _gdal(), closing(self._stack):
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
        sites: AnyPath | None = None,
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
        from evshell.maps.folder import Folder
        from evshell.maps.mapper import Mapper
        from evshell.maps.outputs import write_maps

        chosen, asked = checked_options(**options), self._queries(queries)
        modes = chosen_modes(self.kb, mode)

        def write_in(modes: Sequence[Mode], *remarks: str) -> Maps:
            mapper = Mapper(self.kb, self._stack, asked, modes, chosen, pignistic, save_layers)
            place = Folder(Path(folder).expanduser(), inputs, replace)
            with place.changing():
                extras = _extras(place, {CURVE: known is not None, PREVIEW: preview})
                written = write_maps(
                    mapper,
                    place,
                    compress=compress,
                    scheduler=scheduler,
                    threads=threads,
                    progress=chosen.progress,
                )
                scores = self._appraise(written, known, preview)
            return Maps(written, known, scores, extras, remarks)

        with self._opened():
            if preview and not find_spec("matplotlib"):  # say so before the work, not after
                raise ModuleNotFoundError(name="matplotlib")
            known = None if sites is None else self._sites(sites)
            inputs = [*self._reader.files, *self.kb.texts, *([known.file] if known else [])]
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

    def _sites(self, file: AnyPath) -> "Sites":
        from evshell.maps.sites import locate
        from evshell.maps.sources import LayerSource

        source, grid = LayerSource.of(os.fspath(file)).found(), self._stack.grid
        features = dataclasses.replace(self._reader, files=[], warnings=[]).features(source)
        if source.is_table and features.crs is None:
            features = dataclasses.replace(features, crs=grid.crs)
        return locate(features, grid)

    def _appraise(
        self, written: "MapFiles", sites: "Sites | None", preview: bool
    ) -> "list[SuccessCurve]":
        scores = []
        if sites:
            from evshell.maps.sites import score
            from evshell.render.map_text import curve_csv

            scores = score(written, sites)
            written.folder.write(CURVE, curve_csv(scores).encode())
        if preview:
            from evshell.render.map_picture import overview_png

            written.folder.write(PREVIEW, overview_png(self.kb.title, written, sites, scores))
        return scores


def _extras(folder: "Folder", wanted: Mapping[str, bool]) -> list[Path]:
    """Claim their names before the work. Those of an earlier run would describe the old maps."""
    for name in wanted:
        if wanted[name]:
            folder.draft(name)
        else:
            folder.outdate(name)
    return [folder.path / name for name in wanted if wanted[name]]


@contextmanager
def _gdal() -> Iterator[None]:
    with needs_extra("maps", "Making maps"):
        import rasterio

        from evshell.maps.rasters import cache_restored

        with cache_restored(), rasterio.Env():
            yield
