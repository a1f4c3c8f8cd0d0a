"""A map cut into zones, with the true area of each and the sites that it holds."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from evshell.maps.crs import Metric
from evshell.maps.grid import Values, Window
from evshell.maps.outputs import MapFiles, add_map
from evshell.maps.products import Product
from evshell.maps.sites import Sites

_NAMES = {
    2: ("low", "high"),
    3: ("low", "moderate", "high"),
    4: ("low", "moderate", "high", "very high"),
    5: ("very low", "low", "moderate", "high", "very high"),
}
_HALF = 1 << 16  # the values of half of a float32's bits


@dataclass(frozen=True)
class Zone:
    number: int  # from 1, for the lowest figures
    name: str
    low: float | None  # its least and greatest figures, if it has any cells
    high: float | None
    cells: int
    km2: float | None  # None on a grid that has no CRS
    share: float  # of the mapped area
    sites: tuple[int, ...]  # from each file


def write_zones(
    written: MapFiles,
    product: Product,
    ranking: Sequence[Product],
    zones: int | Sequence[float],
    sites: Sequence[Sites],
) -> tuple[MapFiles, list[Zone]]:
    """`zones` is a number of zones of equal area, or the figures at which new zones start."""
    metric = Metric(written.grid) if written.grid.crs else None

    def blocks() -> Iterator[tuple[Window, Values, Values]]:
        for window, figures in written.blocks(*ranking):
            areas = metric.areas(window) if metric else 1.0
            yield window, figures, np.broadcast_to(areas, window.shape)

    def keyed() -> Iterator[tuple[NDArray[np.int64], Values]]:
        for _, figures, areas in blocks():
            known = ~np.isnan(figures)
            yield _keys(figures[known]), areas[known]

    if isinstance(zones, int):
        cuts = _equal_cuts(keyed(), keyed(), zones)
    else:
        cuts = _keys(np.array(zones, np.float32))
    count = len(cuts) + 1
    cells, area = np.zeros(count, int), np.zeros(count)
    low, high = np.full(count, np.inf, np.float32), np.full(count, -np.inf, np.float32)
    held = np.zeros((len(sites), count + 1), int)

    def zoned() -> Iterator[tuple[Window, Values]]:
        for window, figures, areas in blocks():
            known = ~np.isnan(figures)
            own = figures[known]
            places = cuts.searchsorted(_keys(own), "right")
            cells[:] += np.bincount(places, minlength=count)
            area[:] += np.bincount(places, areas[known], count)
            np.minimum.at(low, places, own)
            np.maximum.at(high, places, own)
            figures[known] = places + 1
            for tally, each in zip(held, sites, strict=True):
                np.add.at(tally, np.nan_to_num(figures[each.within(window)]).astype(int), 1)
            yield window, figures

    names = _NAMES.get(count) or tuple(f"zone {i + 1}" for i in range(count))
    written = add_map(written, replace(product, classes=names), zoned())
    return written, [
        Zone(
            number=i + 1,
            name=names[i],
            low=float(str(low[i])) if cells[i] else None,
            high=float(str(high[i])) if cells[i] else None,
            cells=int(cells[i]),
            km2=float(area[i]) / 1e6 if metric else None,
            share=float(area[i] / (area.sum() or 1)),
            sites=tuple(held[:, i + 1].tolist()),
        )
        for i in range(count)
    ]


def _keys(figures: Values) -> NDArray[np.int64]:
    """Whole numbers below 2³² that are in the order of these float32s."""
    sizes = np.abs(figures).view(np.int32).astype(np.int64)
    return np.where(figures < 0, -sizes, sizes) + (1 << 31)


Pass = Iterator[tuple[NDArray[np.int64], Values]]  # over the map: its cells' keys and areas


def _equal_cuts(first: Pass, second: Pass, zones: int) -> NDArray[np.int64]:
    """The keys at which zones start: exact quantiles by area, in memory that does not grow.

    The first pass finds the high half of each key, and the second its low half. Cells that tie
    stay together, on the side that leaves the areas more even, so there may be fewer zones.
    """
    coarse = np.zeros(_HALF)
    for keys, areas in first:
        coarse += np.bincount(keys // _HALF, areas, _HALF)
    below = np.r_[0, coarse.cumsum()]
    targets = below[-1] * np.arange(1, zones) / zones
    highs = below.searchsorted(targets) - 1
    fine = {high: np.zeros(_HALF) for high in highs.tolist()}
    for keys, areas in second:
        halves = keys // _HALF
        for high, tally in fine.items():
            own = halves == high
            np.add.at(tally, keys[own] % _HALF, areas[own])
    cuts, reached, slack = [], 0.0, below[-1] * 1e-11
    for high, target in zip(highs.tolist(), targets, strict=True):
        under = below[high] + np.r_[0, fine[high].cumsum()]
        misses = np.abs(under - target)
        misses[(under <= slack) | (under >= below[-1] - slack)] = np.inf  # a zone needs cells
        low = int(misses.argmin())
        if np.isfinite(misses[low]) and under[low] > reached + slack:
            cuts.append(high * _HALF + low)
            reached = under[low]
    return np.array(cuts, np.int64)
