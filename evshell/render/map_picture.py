"""The overview of a folder of maps, as one PNG."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import matplotlib
import numpy as np
from matplotlib.colors import BoundaryNorm, ListedColormap, Normalize
from matplotlib.figure import Figure
from matplotlib.transforms import Affine2D

from evshell.maps.grid import Grid, Values
from evshell.maps.mapper import NO_VERDICT, TIED, Product
from evshell.maps.outputs import MapFiles
from evshell.render.map_text import KINDS, caption
from evshell.render.plots.canvas import drawing, folded, picture_bytes
from evshell.render.wording import decimal

if TYPE_CHECKING:
    from evshell.maps.sites import Sites, SuccessCurve

_MOST_PANELS, _MOST_CLASSES = 20, 22
_PIXELS = 520  # along a panel's longer side
_NODATA = "#c8c8c8"
_PALETTES = {"width": "cividis", "conflict": "magma", "error": "magma", "cf": "RdBu"}


def overview_png(
    title: str | None, written: MapFiles, sites: "Sites | None", scores: "Sequence[SuccessCurve]"
) -> bytes:
    shown = _chosen(written.products)
    panels = len(shown) + bool(scores)
    columns = 2 if panels == 4 else min(panels, 3 if panels <= 9 else 4)
    rows = math.ceil(panels / columns)
    west, south, east, north = written.grid.bounds
    tall = min(max((north - south) / (east - west) * _stretch(written.grid), 0.5), 1.4)
    with drawing():
        figure = Figure((4.6 * columns, (3.2 * tall + 0.75) * rows + 0.6), layout="constrained")
        for place, product in enumerate(shown, 1):
            axes = figure.add_subplot(rows, columns, place)
            _draw_map(axes, written, product)
            if sites and place == 1:
                x, y = written.grid.centres(*sites.cells)
                axes.scatter(x, y, s=7, c="red", edgecolors="white", linewidths=0.3)
        if scores:
            _draw_curves(figure.add_subplot(rows, columns, panels), scores)
        figure.suptitle(folded(title or "Belief maps", 45 * columns), fontsize=13)
        figure.supxlabel(_footnote(written, len(shown), bool(sites)), fontsize=8)
    return picture_bytes(figure, "png", 110)


def _chosen(products: Sequence[Product]) -> list[Product]:
    """When there are too many, those that sum up the rest come first."""
    rank = {"best": 0, "conflict": 0, "error": 0, "bel": 1, "p": 2, "cf": 2, "layer": 4}
    kept = sorted(products, key=lambda product: rank.get(product.kind, 3))[:_MOST_PANELS]
    return [product for product in products if product in kept]


def _footnote(written: MapFiles, shown: int, has_sites: bool) -> str:
    notes = ["Grey is nodata."]
    if has_sites:
        notes.append("Red dots are the known sites.")
    if written.counts.approximate:
        notes.append(f"Figures are approximate, within {written.counts.error:.2g}.")
    if shown < len(written.products):
        notes.append(f"{shown} of the {len(written.products)} maps are shown.")
    return " ".join(notes)


def _stretch(grid: Grid) -> float:
    """How much longer a unit of y is than one of x."""
    _, south, _, north = grid.bounds
    return 1 / max(math.cos(math.radians((south + north) / 2)), 0.1) if grid.in_degrees else 1.0


def _thumbnail(written: MapFiles, product: Product) -> Values:
    """Every so many rows and columns of a map."""
    step = math.ceil(max(written.grid.window.shape) / _PIXELS)
    bands: dict[int, list[Values]] = {}
    for window, figures in written.blocks(product):
        sample = figures[-window.top % step :: step, -window.left % step :: step]
        bands.setdefault(window.top, []).append(sample.copy())
    return np.block(list(bands.values()))


def _draw_map(axes: Any, written: MapFiles, product: Product) -> None:
    grid, figures = written.grid, _thumbnail(written, product)
    classes = dict(sorted(product.legend.items()))
    palette, scale = _class_colours(list(classes)) if classes else _ramp(product.kind)
    placed = Affine2D(np.array(tuple(grid.transform)).reshape(3, 3)) + axes.transData
    extent = (0, grid.width, grid.height, 0)
    image = axes.imshow(
        figures, palette, scale, interpolation="nearest", extent=extent, transform=placed
    )
    west, south, east, north = grid.bounds
    axes.set(xlim=(west, east), ylim=(south, north), facecolor=_NODATA, aspect=_stretch(grid))
    if grid.transform.is_identity:  # a plain picture counts its rows downwards
        axes.invert_yaxis()
    axes.set_title(folded(caption(product), 42), fontsize=10)
    axes.ticklabel_format(style="plain", useOffset=False)
    axes.locator_params(nbins=3)
    axes.tick_params(labelsize=7)
    ticks = [y for y in axes.get_yticks() if 0.08 < (y - south) / (north - south) <= 1]
    axes.set_yticks(ticks)  # none in the corner, where the two axes' labels would collide
    for label in axes.get_yticklabels():
        label.set(rotation=90, verticalalignment="center")
    bar = axes.figure.colorbar(image, cax=axes.inset_axes((1.03, 0, 0.04, 1)))
    if classes:
        named = list(classes)[:: math.ceil(len(classes) / _MOST_CLASSES)]
        bar.set_ticks(named, labels=[folded(classes[code], 22, 1) for code in named], fontsize=7)
        bar.minorticks_off()


def _ramp(kind: str) -> tuple[Any, Normalize]:
    limits = {"layer": (None, None), "error": (0, None), "cf": (-1, 1)}.get(kind, (0, 1))
    return matplotlib.colormaps[_PALETTES.get(kind, "viridis")], Normalize(*limits)


def _class_colours(codes: list[int]) -> tuple[Any, Normalize]:
    table: Any = matplotlib.colormaps["tab20"]
    hues = [c for c in (*table.colors[::2], *table.colors[1::2]) if len(set(c)) > 1]  # no greys
    fixed = {TIED: "black", NO_VERDICT: "white"}
    colours = [fixed.get(code, hues[(code - 1) % len(hues)]) for code in codes]
    return ListedColormap(colours), BoundaryNorm(np.r_[codes, codes[-1] + 1] - 0.5, len(codes))


def _draw_curves(axes: Any, scores: "Sequence[SuccessCurve]") -> None:
    axes.plot([0, 1], [0, 1], ":", color="grey", label="Chance (AUC 0.500)")
    for score in scores:
        axes.plot(score.area, score.found, label=f"{KINDS[score.kind]} (AUC {decimal(score.auc)})")
    axes.set(xlim=(0, 1), ylim=(0, 1.01), xlabel="Share of the map, highest figures first")
    axes.set_ylabel("Share of the sites")
    axes.set_title(folded(f"Success rate: {scores[0].query}", 42), fontsize=10)
    axes.legend(loc="lower right" if scores[0].auc > 0.4 else "upper left", fontsize=7)
