"""What the layers hold at the sites and over the study area, read a window at a time."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from evshell.engine import Flags
from evshell.errors import Error
from evshell.maps.grid import Values, Window
from evshell.maps.rasters import set_cache
from evshell.maps.sites import Sites
from evshell.maps.sources import Overlay
from evshell.maps.stack import outside
from evshell.run.blocks import run_blocks

MOST_CODES = 200
_SAMPLE = 100_000  # cells, from which classes are cut
_SIDE, _THREADS = 384, 2
Indices = NDArray[np.intp]


@dataclass(frozen=True)
class Readings:
    """One layer's figures, with NaN where it has none."""

    at_sites: Values  # one for each cell that holds a site
    sample: Values  # of the study area's cells, in a random order that every layer shares
    low: float  # over the whole study area
    high: float
    codes: Values  # its distinct figures on the whole grid, up to one more than MOST_CODES


@dataclass(frozen=True)
class Survey:
    layers: Sequence[Readings]
    cells: int  # in the study area: inside the mask, where some layer has a value
    sites: int  # cells there that hold a site
    outside: int  # sites on the grid, but not in the study area


def survey(overlay: Overlay, sites: Sites, progress: Callable[[float], None]) -> Survey:
    """The sample is the cells with the lowest random keys, so its size never passes a bound."""
    random, count = np.random.default_rng(0), len(overlay.layers)
    keys, limit = np.empty(0), 1.0
    samples, codes, at_sites = ([np.empty(0, np.float32)] * count for _ in range(3))
    low, high = np.full(count, np.inf), np.full(count, -np.inf)
    cells = held = 0
    for window, figures, studied in _windows(overlay, progress):
        places = np.ravel_multi_index(sites.within(window), window.shape)
        places = places[studied[places]]
        held += len(places)
        live, places = np.flatnonzero(studied), np.unique(places)
        cells += len(live)
        drawn = random.random(len(live))
        keys, picked = np.r_[keys, drawn[drawn < limit]], live[drawn < limit]
        order = keys.argsort(kind="stable")[:_SAMPLE]
        keys = keys[order]
        limit = keys[-1] if len(keys) == _SAMPLE else 1.0
        for i, own in enumerate(figures):
            samples[i] = np.concatenate([samples[i], own[picked]])[order]
            at_sites[i] = np.concatenate([at_sites[i], own[places]])
            low[i] = np.fmin.reduce(own[live], initial=low[i])
            high[i] = np.fmax.reduce(own[live], initial=high[i])
            if len(codes[i]) <= MOST_CODES:
                codes[i] = np.union1d(codes[i], own[~np.isnan(own)])[: MOST_CODES + 1]
    if not held:
        raise Error(f"no site in {sites.name} is in the study area, where a layer has a value")
    layers = list(map(Readings, at_sites, samples, low.tolist(), high.tolist(), codes))
    return Survey(layers, cells, len(at_sites[0]), sites.cells.shape[1] - held)


def count_cells(
    overlay: Overlay,
    tallies: Sequence[Callable[[Values], Indices]],
    progress: Callable[[float], None],
) -> list[Indices]:
    """Each layer's tally, summed over every cell of the study area."""
    totals = [tally(np.empty(0)) for tally in tallies]
    for _, figures, studied in _windows(overlay, progress):
        for total, tally, own in zip(totals, tallies, figures, strict=True):
            total += tally(own[studied])
    return totals


def _windows(
    overlay: Overlay, progress: Callable[[float], None]
) -> Iterator[tuple[Window, list[Values], Flags]]:
    """Each layer's figures, row by row, and which cells are in the study area."""

    def read(window: Window) -> tuple[Window, list[Values], Flags]:
        figures = [layer.read(window).ravel() for layer in overlay.layers]
        for layer, own in zip(overlay.layers, figures, strict=True):
            own[np.isinf(own)] = np.nan
            if layer.labels and not layer.labels[0]:  # a blank sorts first, and is no answer
                own[own == 0] = np.nan
        pairs = zip(overlay.layers, figures, strict=True)
        known = [~np.isnan(own) for layer, own in pairs if layer.has_outline]
        studied = np.logical_or.reduce(known) if known else np.ones(len(figures[0]), bool)
        if overlay.mask:
            studied &= ~outside(overlay.mask, window)
        return window, figures, studied

    grid = overlay.grid
    set_cache(sum(layer.cache_needed(_SIDE, _SIDE) for layer in overlay.layers))
    for found in run_blocks(read, grid.window.split(_SIDE, _SIDE), threads=_THREADS):
        progress(found[0].top / grid.height)
        yield found
