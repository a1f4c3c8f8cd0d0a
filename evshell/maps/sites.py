"""Scoring a map against known locations: the success-rate curve, and the area under it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import shapely
from numpy.typing import NDArray

from evshell.errors import Error
from evshell.maps.grid import Grid, Values
from evshell.maps.mapper import Product
from evshell.maps.outputs import MapFiles
from evshell.maps.vectors import Features

_RANKED = ("bel", "pl", "betp", "p", "cf")


@dataclass(frozen=True)
class Sites:
    file: str
    cells: NDArray[np.intp]  # the rows and columns of those on the grid
    total: int
    unplaced: int  # among the total: rows with no coordinates
    remarks: Sequence[str]  # on how the file was read


@dataclass(frozen=True)
class SuccessCurve:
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
    return Sites(features.file, cells[:, inside], total, features.unplaced, features.remarks)


def score(written: MapFiles, sites: Sites) -> list[SuccessCurve]:
    """The maps of the first query."""
    query = written.products[0].subject
    maps = {p.kind: p for p in written.products if p.subject == query and p.kind in _RANKED}
    rankings = {kind: [product] for kind, product in maps.items()}
    if "bel" in maps:  # verdicts rank by the middle
        rankings = {"middle": [maps["bel"], maps["pl"]]} | rankings
    scores = []
    for kind, products in rankings.items():
        figures = _at_sites(written, products, sites)
        if len(figures):
            curve = _curve(written, products, figures)
            scores.append(SuccessCurve(kind, query, len(figures), *curve))
    return scores


def _at_sites(written: MapFiles, products: Sequence[Product], sites: Sites) -> Values:
    """The figures of the sites that have one."""
    found = []
    for window, block in written.blocks(*products):
        rows, columns = sites.cells - [[window.top], [window.left]]
        inside = (rows >= 0) & (rows < window.height) & (columns >= 0) & (columns < window.width)
        found.append(block[rows[inside], columns[inside]])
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
