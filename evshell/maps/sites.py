"""Scoring a map against known locations: the success-rate curve, and the area under it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import shapely
from numpy.typing import NDArray

from evshell.errors import Error
from evshell.maps.grid import Grid, Values
from evshell.maps.mapper import Product
from evshell.maps.outputs import Written
from evshell.maps.vectors import Features, is_table

_RANKED = ("bel", "pl", "betp", "p", "cf")


@dataclass(frozen=True)
class Sites:
    file: str
    cells: NDArray[np.intp]  # the rows and columns of those on the grid
    total: int


@dataclass(frozen=True)
class Score:
    """Going down from the highest figure, `area` of the map holds `found` of the sites."""

    kind: str  # a map's kind, or `middle` for the middle of the belief interval
    query: str
    sites: int  # on cells that have a figure
    area: Values
    found: Values

    @property
    def auc(self) -> float:
        """The chance that a site outranks a cell drawn from the whole map; a tie counts half."""
        return float(np.trapezoid(self.found, self.area))

    def found_in(self, share: float) -> float:
        return float(np.interp(share, self.area, self.found))


def locate(features: Features, grid: Grid) -> Sites:
    """Each point is a site, and so is one point on each line or polygon."""
    if features.crs is None and is_table(features.file):
        features = replace(features, crs=grid.crs)
    parts, _ = features.parts()
    others = features.shapes[shapely.get_dimensions(features.shapes) > 0]
    points = [parts[shapely.get_dimensions(parts) == 0], shapely.point_on_surface(others)]
    x, y = features.placing(grid)(*shapely.get_coordinates(np.concatenate(points)).T)
    cells, inside = grid.cells_at(grid.position(grid.wrapped(x), y))
    if not inside.any():
        raise Error(
            f"no site in {features.file} lies on {grid.file}, which covers {grid.extent}. "
            "Check that each file's CRS is right"
        )
    return Sites(features.file, cells[:, inside], len(inside))


def score(written: Written, sites: Sites) -> list[Score]:
    """The maps of the first query."""
    query = written.products[0].subject
    maps = {p.kind: p for p in written.products if p.subject == query and p.kind in _RANKED}
    rankings = {kind: [product] for kind, product in maps.items()}
    if "bel" in maps:  # verdicts rank by the middle
        rankings = {"middle": [maps["bel"], maps["pl"]]} | rankings
    at_sites = {product: written.figures_at(product, *sites.cells) for product in maps.values()}
    scores = []
    for kind, products in rankings.items():
        figures = _mean([at_sites[product] for product in products])
        if len(figures := figures[~np.isnan(figures)]):
            scores.append(Score(kind, query, len(figures), *_curve(written, products, figures)))
    return scores


def _mean(maps: Sequence[Values]) -> Values:
    return maps[0] if len(maps) == 1 else (maps[0] + maps[1]) / 2


def _curve(written: Written, products: Sequence[Product], figures: Values) -> list[Any]:
    """Exact: only a site's figure turns the curve, so cells are counted at and between those."""
    levels, sites = np.unique(figures, return_counts=True)
    total, below, up_to = 0, np.zeros(len(levels)), np.zeros(len(levels))
    for maps in written.blocks(*products):
        cells = np.sort(_mean(maps), axis=None)
        total += int(cells.searchsorted(np.float32(np.nan)))
        below += cells.searchsorted(levels, "left")
        up_to += cells.searchsorted(levels, "right")
    area = (total - np.column_stack([up_to, below])[::-1].ravel()) / total
    found = np.append(0, np.cumsum(sites[::-1])).repeat(2)[1:-1] / len(figures)
    return [np.r_[0, area, 1], np.r_[0, found, 1]]
