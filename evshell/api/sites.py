"""Rules from GIS layers and known sites, for Python and for `evshell learn --sites`."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from numbers import Integral, Real
from pathlib import Path
from typing import TYPE_CHECKING, Literal, get_args

from evshell.api.building import Draft
from evshell.api.maps import GivenLayers, HeightUnit, extent_of, gdal, layer_reader, named_layers
from evshell.errors import Error, option
from evshell.io import files
from evshell.io.files import AnyPath
from evshell.io.numbers import Mark
from evshell.language.answers import match_names
from evshell.render.document import Block
from evshell.render.formats import Renderable
from evshell.words import fold, listed, shown

if TYPE_CHECKING:
    from evshell.learning.sites.learner import Learned
    from evshell.learning.sites.rules import ClassCounts
    from evshell.maps.sources import LayerSource
    from evshell.render.site_drafts import SiteDraftData

Method = Literal["density", "ebf"]


@dataclass(frozen=True, slots=True, kw_only=True)
class SiteDraft(Draft, Renderable):
    """Rules that `learn_sites` made. It prints as the table of classes, or the fit's score."""

    method: Method
    learned: "Learned" = field(repr=False)

    @property
    def table(self) -> "Sequence[ClassCounts]":
        """Each layer's classes, with their cells and sites and, for `ebf`, their masses."""
        return self.learned.table

    def table_path(self, path: AnyPath) -> Path | None:
        """Where `save` puts the table of classes, which only `ebf` writes."""
        return Path(f"{os.path.splitext(path)[0]}_classes.csv") if self.method == "ebf" else None

    def save(self, path: AnyPath, *, replace: bool = False) -> None:
        """As `Draft.save`. With `ebf`, `rules.ev` gets `rules_classes.csv` beside it."""
        from evshell.render.site_drafts import classes_csv

        if table := self.table_path(path):
            files.check_writable(table, self.sources, replace=replace)  # both, or neither
        Draft.save(self, path, replace=replace)
        if table:
            files.write_text(table, classes_csv(self.table), self.sources, replace=replace)

    def document(self) -> Iterator[Block]:
        from evshell.render.site_drafts import learned_blocks

        return learned_blocks(self.learned)

    def json(self) -> "SiteDraftData":
        """What `evshell learn --sites --json` prints."""
        from evshell.render.site_drafts import site_draft_data

        return site_draft_data(len(self.kb.sources), self.remarks, self.learned)


def learn_sites(
    sites: AnyPath,
    layers: GivenLayers,
    *,
    method: Method = "density",
    mask: AnyPath | None = None,
    categorical: Iterable[str] = (),
    numeric: Iterable[str] = (),
    classes: int | None = None,
    breaks: Mapping[str, Sequence[float]] | None = None,
    like: AnyPath | None = None,
    cell_size: float | None = None,
    crs: object = None,
    height_unit: HeightUnit | None = None,
    encoding: str | None = None,
    decimal: Mark | None = None,
    progress: Callable[[str, float], None] = lambda what, done: None,
) -> SiteDraft:
    """Rules on the frame `site`, from what the layers hold at known sites and everywhere else.

    `layers` and the options of the grid are as in `Layers`. `categorical` and `numeric` name the
    layers whose numbers are codes, and amounts. The method `ebf` cuts each measurement at its
    `breaks`, or else into so many `classes` of equal area: 5 by default.
    """
    if method not in get_args(Method):
        raise Error(f"the method is density or ebf, not {method!r}")
    if method != "ebf" and (classes is not None or breaks):
        raise Error(f"classes and breaks are for {option('--method ebf', 'the method `ebf`')}")
    if classes is not None and not (isinstance(classes, Integral) and 2 <= classes <= 100):
        raise Error(f"the classes are a whole number from 2 to 100, not {classes!r}")
    for name, cuts in (breaks or {}).items():
        if not isinstance(cuts, Iterable) or not all(isinstance(cut, Real) for cut in cuts):
            raise Error(f"the breaks of {name} are a list of numbers, not {cuts!r}")
    with gdal():
        from evshell.learning.sites.learner import SiteLearner
        from evshell.maps.sites import read_sites

        sources = _sources(layers)
        reader = layer_reader(crs, height_unit, encoding, decimal)
        learner = SiteLearner(
            sources,
            method,
            frozenset(_among(categorical, sources)),
            frozenset(_among(numeric, sources)),
            classes or 5,
            {_among(name, sources)[0]: cuts for name, cuts in (breaks or {}).items()},
        )
        overlay = reader.overlay(list(sources.values()), extent_of(like, cell_size, mask))
        with closing(overlay):
            learner.remarks.extend(dict.fromkeys(reader.warnings))
            known = read_sites(reader, sites, overlay.grid)
            learned = learner.learn(overlay, known, progress)
    draft = Draft.of(learned.written, *reader.files, known.file)
    return SiteDraft(
        draft.text, draft.kb, draft.remarks, draft.sources, method=method, learned=learned
    )


def _sources(layers: GivenLayers) -> "dict[str, LayerSource]":
    from evshell.learning.sites.rules import FRAME
    from evshell.maps.sources import LayerSource

    sources: dict[str, LayerSource] = {}
    for name, layer in named_layers(layers):
        if fold(name) == FRAME:
            raise Error(f"{shown(name)} is the name of the frame; give the layer another")
        if match_names(name, sources):
            raise Error(f"{shown(name)} is given twice")
        if not isinstance(layer, str | os.PathLike):
            raise Error(f"{shown(name)} needs a file to learn from, not {layer!r}")
        sources[name] = LayerSource.of(os.fspath(layer)).found()
    if not sources:
        raise Error("name the layers to learn from, such as `slope=slope:dem.tif`")
    return sources


def _among(names: Iterable[str], sources: Mapping[str, object]) -> list[str]:
    found = []
    for name in [names] if isinstance(names, str) else names:
        if not (matches := match_names(name, sources)):
            raise Error(f"there is no layer {shown(name)}; there are {listed(sources)}")
        found.append(matches[0])
    return found
