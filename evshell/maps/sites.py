"""Scoring a map against known locations: the success-rate curve, and the area under it."""

import os
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from evshell.errors import Error, option
from evshell.io.files import AnyPath
from evshell.language.model import Query
from evshell.maps.grid import Grid, Values, Window
from evshell.maps.outputs import MapFiles
from evshell.maps.products import Product
from evshell.maps.sources import LayerReader, LayerSource
from evshell.words import shown

if TYPE_CHECKING:
    from evshell.maps.vectors import Features

# Fewer denials than these are more likely to be remarks on sites than a sample of absences.
_FEWEST_ABSENCES, _LEAST_ABSENT = 5, 0.2
_RANKED = ("bel", "pl", "betp", "p", "cf")
_DENIAL = re.compile(r"0(\.0*)?|false|none|absent|absence|negative|no[tn]?([_ -].*)?")


@dataclass(frozen=True)
class Sites:
    name: str  # as it was given, with any filter
    file: str
    cells: NDArray[np.intp]  # the rows and columns of those on the grid
    total: int
    unplaced: int  # among the total: rows with no coordinates
    remarks: Sequence[str]  # on how the file was read

    @property
    def off_map(self) -> int:
        return int(self.total - self.unplaced - self.cells.shape[1])

    def within(self, window: Window) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """Those in a window, as its own rows and columns."""
        rows, columns = self.cells - [[window.top], [window.left]]
        inside = (rows >= 0) & (rows < window.height) & (columns >= 0) & (columns < window.width)
        return rows[inside], columns[inside]

    def shared_with(self, other: "Sites") -> int:
        """How many are in a cell that holds one of the other's."""
        taken = set(map(tuple, other.cells.T.tolist()))
        return sum(tuple(cell) in taken for cell in self.cells.T.tolist())


@dataclass(frozen=True)
class SuccessCurve:
    """Going down from the highest figure, `area` of the map holds `found` of the sites."""

    kind: str  # a map's kind, or `middle` for the middle of the belief interval
    query: str
    source: str  # the name of the sites
    sites: int  # on cells that have a figure
    area: Values
    found: Values

    @property
    def auc(self) -> float:
        """The chance that a site outranks a cell drawn from the whole map; a tie counts half."""
        return float(np.trapezoid(self.found, self.area))

    def found_in(self, share: float) -> float:
        return float(np.interp(share, self.area, self.found))


def read_sites(reader: LayerReader, given: AnyPath, grid: Grid) -> Sites:
    """Each point is a site, and so is one point on each line or polygon."""
    import shapely

    name = os.fspath(given)
    source = LayerSource.of(name).found()
    features = replace(reader, files=[], warnings=[]).features(source, attributes=True)
    _refuse_absences(name, source, features)
    if source.is_table and features.crs is None:
        features = replace(features, crs=grid.crs)
    parts, _ = features.parts()
    others = features.shapes[shapely.get_dimensions(features.shapes) > 0]
    points = [parts[shapely.get_dimensions(parts) == 0], shapely.point_on_surface(others)]
    x, y = features.transform_to(grid)(*shapely.get_coordinates(np.concatenate(points)).T)
    cells, inside = grid.cells_holding(x, y)
    if not inside.any():
        raise Error(
            f"no site in {features.file} lies on {grid.file}, which covers {grid.extent}. "
            "Check that each file's CRS is right"
        )
    total = len(inside) + features.unplaced
    return Sites(name, source.file, cells[:, inside], total, features.unplaced, features.remarks)


def _refuse_absences(name: str, source: LayerSource, features: "Features") -> None:
    """Surveys often list the places without a site too, and those must not count as sites."""
    from evshell.maps.filters import cell_text

    # A filter by `=` shows that the user has chosen among the kinds of place.
    if any(re.match(r"[^<>]*=", text) for text in source.filters):
        return
    for attribute, cells in features.attributes.items():
        counts = Counter(text for cell in cells.tolist() if (text := cell_text(cell)))
        denials = [text for text in counts if _DENIAL.fullmatch(text.casefold())]
        if len(counts) != 2 or len(denials) != 1:
            continue
        (no,), (yes,) = denials, counts.keys() - denials
        if counts[no] >= max(_FEWEST_ABSENCES, _LEAST_ABSENT * len(cells)):
            raise Error(
                f"{counts[no]:,} places in {source.file} have {shown(no)} under "
                f"{shown(attribute)}, so they may be places without a site. "
                f'Give "{name}#{attribute}={yes}" to leave them out, '
                f'or "{name}#{attribute}={yes}|{no}" if all are sites'
            )


def subject_of(queries: Sequence[Query]) -> tuple[Query, list[str]]:
    """What sites and zones stand for, with a remark if it is in doubt.

    That is the first query. Of a frame queried whole, it is the one value that is not a no.
    """
    frame = queries[0].whole
    if frame is None:
        return queries[0], []
    if frame.yes is not None:
        return queries[frame.yes], []
    sides = [i for i, value in enumerate(frame.values) if not _DENIAL.fullmatch(value.casefold())]
    if len(sides) == 1:
        return queries[sides[0]], []
    first, last = queries[sides[0] if sides else 0], queries[len(frame.values) - 1]
    example = option(f"--for '{last.text}'", f"the query {last.text!r}")
    return first, [f"Sites, zones and support are of {first.text}. For another, give {example}."]


def rankings(products: Sequence[Product], query: Query) -> dict[str, list[Product]]:
    """Each figure that cells can be ranked by, with the maps that it is the mean of."""
    maps = {p.kind: [p] for p in products if p.subject == query.text and p.kind in _RANKED}
    if "bel" in maps:  # verdicts rank by the middle
        return {"middle": maps["bel"] + maps["pl"]} | maps
    return maps


def score(written: MapFiles, query: Query, sites: Sites) -> list[SuccessCurve]:
    scores = []
    for kind, products in rankings(written.products, query).items():
        figures = _at_sites(written, products, sites)
        if len(figures):
            curve = _curve(written, products, figures)
            scores.append(SuccessCurve(kind, query.text, sites.name, len(figures), *curve))
    return scores


def _at_sites(written: MapFiles, products: Sequence[Product], sites: Sites) -> Values:
    """The figures of the sites that have one."""
    found = [block[sites.within(window)] for window, block in written.blocks(*products)]
    figures: Values = np.concatenate(found)
    return figures[~np.isnan(figures)]


def _curve(written: MapFiles, products: Sequence[Product], figures: Values) -> list[Values]:
    """The success-rate curve of Chung and Fabbri (2003), as the x and y of its corners.

    At a level t, x is the share of the cells and y the share of the sites with a figure of at
    least t. Only a site's figure turns the curve, so counting cells at those levels is exact.
    """
    levels, sites = np.unique(figures, return_counts=True)
    total, below, up_to = 0, np.zeros(len(levels)), np.zeros(len(levels))
    for _, block in written.blocks(*products):
        cells = np.sort(block, axis=None)
        total += int(cells.searchsorted(np.float32(np.nan)))
        below += cells.searchsorted(levels, "left")
        up_to += cells.searchsorted(levels, "right")
    # Each level has two corners: before and after the cells that tie at it.
    remaining = np.column_stack([up_to, below])[::-1].ravel()
    found = np.append(0, np.cumsum(sites[::-1])).repeat(2)[1:-1]
    return [np.r_[0, (total - remaining) / total, 1], np.r_[0, found / len(figures), 1]]
