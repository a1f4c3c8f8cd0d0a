"""Belief maps from GIS layers, for Python and for `evshell map`."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

from evshell.api.knowledge_base import load
from evshell.api.options import checked_options
from evshell.api.result import Result
from evshell.consult.inference import Inference
from evshell.consult.report import modes_named
from evshell.engine.options import Options
from evshell.errors import Error
from evshell.extras import needs_extra
from evshell.io.files import AnyPath
from evshell.language.model import Answers, RuleBase
from evshell.language.reading import read_queries

if TYPE_CHECKING:
    from evshell.maps.folder import Folder
    from evshell.maps.mapper import Tally
    from evshell.maps.outputs import Written
    from evshell.maps.sites import Score, Sites

PREVIEW, CURVE = "overview.png", "success_rate.csv"


@dataclass(frozen=True)
class Maps:
    """What `Layers.write` made. `maps["site_bird_bel"]` is a file's path."""

    written: "Written"
    sites: "Sites | None"
    scores: "Sequence[Score]"  # against the sites, one for each figure that cells can be ranked by
    extras: Sequence[Path]  # the picture and the curve

    @property
    def files(self) -> dict[str, Path]:
        return {product.name: self.written.path(product) for product in self.written.products}

    @property
    def counts(self) -> "Tally":
        return self.written.tally

    @property
    def earlier(self) -> list[Path]:
        """Maps in the same folder that another run made."""
        from evshell.maps.outputs import earlier_maps

        return earlier_maps(self.written)

    def __getitem__(self, name: str) -> Path:
        return self.files[name]

    def __repr__(self) -> str:
        return f"<Maps in {self.written.folder.path}: {', '.join(self.files)}>"


class Layers:
    """A knowledge base's questions, answered by GIS layers on one grid.

    `layers` gives each question a raster, `aspect:FILE`, `slope:FILE`, `distance:FILE`,
    `FILE#ATTRIBUTE` or an answer that holds everywhere. The grid is the first raster's, or that
    of `like`. `crs` is for files that have none; `height_unit` (m or ft) is for `slope:`.
    """

    def __init__(
        self,
        kb: RuleBase | AnyPath,
        layers: Mapping[str, Any] | Iterable[tuple[str, Any]],
        *,
        like: AnyPath | None = None,
        crs: Any = None,
        height_unit: str | None = None,
    ) -> None:
        self.kb = kb if isinstance(kb, RuleBase) else load(kb)
        if isinstance(layers, str) or not isinstance(layers, Iterable):
            raise Error('layers are given as {name: layer}, such as {"altitude": "dem.tif"}')
        given = layers.items() if isinstance(layers, Mapping) else layers
        with _gdal():
            from evshell.maps.sources import named_crs, stack_of

            self._crs = named_crs(crs)
            grid_file = None if like is None else os.fspath(like)
            self.stack = stack_of(self.kb, given, grid_file, self._crs, height_unit)
            self.stack.close()

    @property
    def warnings(self) -> list[str]:
        return list(dict.fromkeys(w for feed in self.stack.feeds for w in feed.layer.warnings))

    @contextmanager
    def _opened(self) -> Iterator[None]:
        with _gdal():
            try:
                yield
            finally:
                self.stack.close()

    def answers(self, x: float, y: float) -> Answers:
        """What the layers say in the cell that holds a point, given in the grid's CRS."""
        with self._opened():
            return self.stack.answers_at(x, y)

    def infer(self, x: float, y: float, **options: Any) -> Result:
        """That cell as a consultation, with the options of `KnowledgeBase.infer`."""
        inference = Inference(self.kb, self.answers(x, y), checked_options(**options))
        inference.check()
        return Result(inference)

    def write(
        self,
        folder: AnyPath,
        *queries: str,
        mode: str = "ds",
        sites: AnyPath | None = None,
        preview: bool = True,
        pignistic: bool = False,
        save_layers: bool = False,
        compress: bool = False,
        scheduler: str | None = None,
        threads: int | None = None,
        **options: Any,
    ) -> Maps:
        """Write the maps of `queries`, or of the knowledge base's own. See `evshell map --help`."""
        from evshell.maps.folder import Folder
        from evshell.maps.mapper import Mapper
        from evshell.maps.outputs import write_maps

        chosen: Options = checked_options(**options)
        asked = [query for text in queries for query in read_queries(self.kb, text)]
        if not (asked or self.kb.queries):
            raise Error("the knowledge base has no frame, so there is nothing to map")
        inputs = [*self.stack.files, *self.kb.texts]
        with self._opened():
            if preview and not find_spec("matplotlib"):  # say so before the work, not after
                raise ModuleNotFoundError(name="matplotlib")
            known = None if sites is None else self._sites(sites)
            inputs += [known.file] if known else []
            mapper = Mapper(
                self.kb, self.stack, asked, modes_named(mode), chosen, pignistic, save_layers
            )
            place = Folder(Path(folder).expanduser(), inputs)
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
            return Maps(written, known, scores, extras)

    def _sites(self, file: AnyPath) -> "Sites":
        from evshell.maps.sites import locate
        from evshell.maps.sources import Source, features_of

        grid = self.stack.grid
        return locate(features_of(Source.of(os.fspath(file)).found(), self._crs), grid)

    def _appraise(self, written: "Written", sites: "Sites | None", preview: bool) -> "list[Score]":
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
    from evshell.render.map_text import CURVE_HEADER, PREVIEW_MARK

    for name, mark in (CURVE, CURVE_HEADER), (PREVIEW, PREVIEW_MARK):
        if wanted[name]:
            folder.draft(name)
        elif (folder.path / name).is_file():
            with suppress(OSError), open(folder.path / name, "rb") as old:
                if mark.encode() in old.read(200):
                    folder.outdate(name)
    return [folder.path / name for name in wanted if wanted[name]]


@contextmanager
def _gdal() -> Iterator[None]:
    with needs_extra("maps", "Making maps"):
        import rasterio

        from evshell.maps.rasters import LEAST_CACHE

        with rasterio.Env(GDAL_CACHEMAX=LEAST_CACHE):
            yield
