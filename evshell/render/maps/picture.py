"""The overview of a folder of maps, as one PNG."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.transforms import Affine2D

from evshell.maps.appraisal import Appraisal
from evshell.maps.grid import Grid, Values
from evshell.maps.outputs import MapFiles
from evshell.maps.products import Product
from evshell.maps.sites import Sites
from evshell.render.maps.styles import Colours, colours_of
from evshell.render.maps.text import KINDS, caption, short_names
from evshell.render.plots.canvas import drawing, folded, picture_bytes
from evshell.render.wording import decimal

_MOST_PANELS, _MOST_CLASSES = 20, 22
_PIXELS = 520  # along a panel's longer side
_NODATA = "#c8c8c8"
_DOTS = ("red", "cyan", "black", "magenta")  # for each file of sites


def thumbnails(written: MapFiles) -> dict[Product, Values]:
    """Of the maps that the overview shows."""
    return {product: _thumbnail(written, product) for product in _chosen(written.products)}


def overview_png(
    title: str | None, written: MapFiles, shown: Mapping[Product, Values], found: Appraisal | None
) -> bytes:
    sites = found.sites if found else ()
    colours = {product: colours_of(product, figures) for product, figures in shown.items()}
    dotted = next((p for p in shown if found and p.subject == found.query.text), None)
    panels = len(shown) + bool(found and found.scores)
    columns = 2 if panels == 4 else min(panels, 3 if panels <= 9 else 4)
    rows = math.ceil(panels / columns)
    west, south, east, north = written.grid.bounds
    tall = min(max((north - south) / (east - west) * _stretch(written.grid), 0.5), 1.4)
    with drawing():
        figure = Figure((4.6 * columns, (3.2 * tall + 0.75) * rows + 0.6), layout="constrained")
        for place, product in enumerate(shown, 1):
            axes = figure.add_subplot(rows, columns, place)
            _draw_map(axes, written.grid, product, shown[product], colours[product])
            for i, each in enumerate(sites if product == dotted else ()):
                x, y = written.grid.centres(*each.cells)
                axes.scatter(x, y, s=7, c=_DOTS[i % 4], edgecolors="white", linewidths=0.3)
        if found and found.scores:
            _draw_curves(figure.add_subplot(rows, columns, panels), found)
        figure.suptitle(folded(title or "Belief maps", 45 * columns), fontsize=13)
        footnote = _footnote(written, list(colours.values()), sites if dotted else ())
        figure.supxlabel(folded(footnote, 75 * columns), fontsize=8)
    return picture_bytes(figure, "png", 110)


def _chosen(products: Sequence[Product]) -> list[Product]:
    """When there are too many, those that sum up the rest come first."""
    rank = dict.fromkeys(["best", "zones", "conflict", "error", "for", "against"], 0)
    rank |= {"bel": 1, "p": 2, "cf": 2, "rule": 4, "layer": 5}
    kept = sorted(products, key=lambda product: rank.get(product.kind, 3))[:_MOST_PANELS]
    return [product for product in products if product in kept]


def _footnote(written: MapFiles, shown: Sequence[Colours], sites: Sequence[Sites]) -> str:
    notes = ["Grey is nodata."]
    for i, name in enumerate(short_names(sites).values()):
        notes.append(f"{_DOTS[i % 4].capitalize()} dots: {name}.")
    if any(colours.narrowed for colours in shown):
        notes.append("Colour scales with pointed ends are narrowed to fit their maps.")
    if written.counts.approximate:
        notes.append(f"Figures are approximate, within {written.counts.error:.2g}.")
    if len(shown) < len(written.products):
        notes.append(f"{len(shown)} of the {len(written.products)} maps are shown.")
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


def _draw_map(axes: Any, grid: Grid, product: Product, figures: Values, colours: Colours) -> None:
    classes, palette, scale = dict(sorted(product.legend.items())), colours.palette, colours.scale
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
    ends = "both" if colours.narrowed else "neither"
    bar = axes.figure.colorbar(image, cax=axes.inset_axes((1.03, 0, 0.04, 1)), extend=ends)
    if classes:
        named = list(classes)[:: math.ceil(len(classes) / _MOST_CLASSES)]
        bar.set_ticks(named, labels=[folded(classes[code], 22, 1) for code in named], fontsize=7)
        bar.minorticks_off()


def _draw_curves(axes: Any, found: Appraisal) -> None:
    """Each figure's curve or, with several files of sites, each file's for the leading figure."""
    scores, names = found.scores, short_names(found.sites)
    labels = [KINDS[score.kind] for score in scores]
    if len(names) > 1:
        scores = [score for score in scores if score.kind == found.zoned_by] or scores
        labels = [folded(names[score.source], 36, 1) for score in scores]
    axes.plot([0, 1], [0, 1], ":", color="grey", label="Chance (AUC 0.500)")
    for score, label in zip(scores, labels, strict=True):
        axes.plot(score.area, score.found, label=f"{label} (AUC {decimal(score.auc)})")
    axes.set(xlim=(0, 1), ylim=(0, 1.01), xlabel="Share of the map, highest figures first")
    axes.set_ylabel("Share of the sites")
    title = "Success rate"
    if len(names) > 1:
        title = f"Success and prediction rates, by the {KINDS[scores[0].kind].lower()}"
    axes.set_title(folded(f"{title}: {scores[0].query}", 42), fontsize=10)
    axes.legend(loc="lower right" if scores[0].auc > 0.4 else "upper left", fontsize=7)
