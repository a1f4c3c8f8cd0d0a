"""The colours of each map, for the overview and as a style that QGIS loads."""

from dataclasses import dataclass
from typing import Any
from xml.etree.ElementTree import Element, SubElement, indent, tostring

import matplotlib
import numpy as np
from matplotlib.colors import BoundaryNorm, ListedColormap, Normalize, to_hex

from evshell.maps.grid import Values
from evshell.maps.products import NO_VERDICT, TIED, Product
from evshell.words import printable

_PALETTES = {"width": "cividis", "conflict": "magma", "error": "magma", "cf": "RdBu"}
_TAIL = 0.5  # per cent of the cells that may lie beyond each end of a narrowed scale
_STOPS = 9


@dataclass(frozen=True)
class Colours:
    palette: Any
    scale: Normalize
    narrowed: bool = False  # to less than the figure's whole range


def colours_of(product: Product, sample: Values | None) -> Colours:
    """Where a `sample` of the map spans less than half of the scale, the colours span just it."""
    if product.legend:
        return _class_colours(sorted(product.legend), product.kind == "zones")
    palette = matplotlib.colormaps[_PALETTES.get(product.kind, "viridis")]
    whole = Colours(palette, Normalize(-1 if product.kind == "cf" else 0, 1))
    if sample is None or product.kind == "rule":  # rules are compared with each other
        return whole
    if not len(known := sample[np.isfinite(sample)].astype(float)):
        return whole
    least, low, high, most = np.percentile(known, [0, _TAIL, 100 - _TAIL, 100]).tolist()
    if product.kind in ("layer", "error"):
        return Colours(palette, Normalize(least, most if most > least else least + 1))
    if product.kind == "cf":  # 0 stays white
        high, most = max(high, -low), max(most, -least)
        low, least = -high, -most
    if low == high:
        low, high = least, most
    if 1e-6 * abs(high) < high - low < 0.5:
        return Colours(palette, Normalize(low, high), narrowed=True)
    return whole


def _class_colours(codes: list[int], ordered: bool) -> Colours:
    if ordered:
        colours = list(matplotlib.colormaps["YlOrRd"](np.linspace(0.05, 0.95, len(codes))))
    else:
        table: Any = matplotlib.colormaps["tab20"]
        hues = [c for c in (*table.colors[::2], *table.colors[1::2]) if len(set(c)) > 1]  # no greys
        fixed = {TIED: "black", NO_VERDICT: "white"}
        colours = [fixed.get(code, hues[(code - 1) % len(hues)]) for code in codes]
    bounds = np.r_[codes, codes[-1] + 1] - 0.5
    return Colours(ListedColormap(colours), BoundaryNorm(bounds, len(codes)))


def qgis_style(product: Product, colours: Colours) -> bytes:
    """A .qml file. QGIS applies the one that has the raster's name."""
    root = Element("qgis", version="3.22", styleCategories="Symbology")
    renderer = SubElement(SubElement(root, "pipe"), "rasterrenderer", band="1", opacity="1")
    if product.legend:
        renderer.set("type", "paletted")
        palette = SubElement(renderer, "colorPalette")
        for place, (code, name) in enumerate(sorted(product.legend.items())):
            entry = {"value": str(code), "color": to_hex(colours.palette(place))}
            SubElement(palette, "paletteEntry", entry, label=printable(name), alpha="255")
    else:
        low, high = str(colours.scale.vmin), str(colours.scale.vmax)
        renderer.attrib.update(
            type="singlebandpseudocolor", classificationMin=low, classificationMax=high
        )
        ramp = SubElement(SubElement(renderer, "rastershader"), "colorrampshader", clip="0")
        ramp.attrib.update(colorRampType="INTERPOLATED", minimumValue=low, maximumValue=high)
        for step, figure in enumerate(np.linspace(float(low), float(high), _STOPS).tolist()):
            item = {"value": repr(figure), "color": to_hex(colours.palette(step / (_STOPS - 1)))}
            SubElement(ramp, "item", item, label=f"{figure:.4g}", alpha="255")
    indent(root)
    return tostring(root, "unicode").encode() + b"\n"
