"""One window of the map, from layers to results: the work that threads or a cluster share."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from evshell.consult.verdict import Verdicts
from evshell.engine import BlockSolver, Cases, Figures, Options
from evshell.errors import LimitError, option
from evshell.language.model import Mode, Query, RuleBase
from evshell.language.queries import column_name
from evshell.language.variables import Variable
from evshell.maps.grid import Values, Window
from evshell.maps.products import NO_VERDICT, TIED, Product
from evshell.maps.rasters import MOST_CACHE, set_cache
from evshell.maps.stack import BadCells, CellCounts, LayerStack, WindowCases, count
from evshell.maps.support import supports
from evshell.run.blocks import relay
from evshell.run.columns import refuse_duplicates, result_columns
from evshell.run.solving import is_approximate, verdicts_of

MOST_MAPS = 800  # each is an open file
_BLOCK_FIGURES = 3 << 20  # in a window's layers and results together
_LARGEST_TILE, _SMALLEST_TILE = 512, 16


@dataclass
class MappedWindow:
    window: Window
    maps: Values  # products by cells
    counts: CellCounts
    errors: Values | None = None  # if any cell is approximate


class Mapper:
    def __init__(
        self,
        kb: RuleBase,
        stack: LayerStack,
        queries: Sequence[Query],
        modes: Sequence[Mode],
        options: Options,
        pignistic: bool = False,
        save_layers: bool = False,
        support: Query | None = None,
    ) -> None:
        self.stack = stack
        results = result_columns(kb, modes, pignistic, width=True, queries=queries)
        self._columns = results.columns
        self._solver = BlockSolver(
            kb, results.propositions, modes, replace(options, progress=relay)
        )
        self._frames: dict[Variable, int] = {}  # those queried whole, and their first rows
        for row, query in enumerate(results.queries):
            if query.whole:
                self._frames.setdefault(query.whole, row)
        self._saved = stack.inputs if save_layers else ()
        self._supports = list(islice(supports(kb, support, options), MOST_MAPS)) if support else []
        self.products = list(self._products())
        refuse_duplicates((product.name, product.subject) for product in self.products)
        if len(self.products) > MOST_MAPS:
            raise LimitError(
                f"this would be {'at least ' * bool(support)}{len(self.products):,} maps, and the "
                f"limit is {MOST_MAPS}; choose the results with {option('--for', 'queries')}"
                + (f", or leave out {option('--support', 'support=')}" if support else "")
            )

    def _products(self) -> Iterator[Product]:
        for column in self._columns:
            yield Product(column.name, column.kind, column.query.text if column.query else "")
        for frame in self._frames:
            pairs = zip(frame.labels or frame.values, frame.values, strict=True)
            classes = tuple(label or value for label, value in pairs)
            name = f"{column_name(frame.name)}_best"
            yield Product(name, "best", frame.name, classes)
            for mode in self._solver.modes[1:]:
                yield Product(f"{name}_{mode}", "best", f"{frame.name}, in mode {mode}", classes)
        for support in self._supports:
            yield from support.products
        for each in self._saved:
            name = each.variable.name
            yield Product(f"{column_name(name)}_layer", "layer", name, each.layer.labels or ())

    def block_shape(self) -> tuple[int, int]:
        """Whole rows or square tiles, whichever suits the way that the layers are stored."""
        grid, layers = self.stack.grid, self.stack.layers
        side = _LARGEST_TILE
        while side > _SMALLEST_TILE and side**2 * len([*layers, *self.products]) > _BLOCK_FIGURES:
            side //= 2
        tiles, strips = (side, side), (min(side**2 // grid.width, grid.height), grid.width)
        if not strips[0]:
            strips = _SMALLEST_TILE, side**2 // _SMALLEST_TILE
        if min(grid.width, grid.height) <= side // 2 or grid.width <= side:
            return strips
        if any(layer.prefers_tiles for layer in layers) and self._cache(tiles) < MOST_CACHE:
            return tiles
        return min(strips, tiles, key=self._cache)

    def _cache(self, shape: tuple[int, int]) -> int:
        return sum(layer.cache_needed(*shape) for layer in self.stack.layers)

    def __call__(self, window: Window) -> MappedWindow:
        set_cache(self._cache(self.block_shape()))  # here, to reach a cluster's workers too
        reading = self.stack.read(window)
        counts = reading.counts
        maps = np.empty((len(self.products), counts.cells), np.float32)
        if reading.left_out is not None:
            maps.fill(np.nan)
        block = MappedWindow(window, maps, counts)
        for part in self._parts(reading):
            self._solve(reading.cases.select(part), part, block)
        for row, each in enumerate(self._saved, -len(self._saved)):  # they are the last maps
            maps[row] = reading.figures[row] + bool(each.layer.labels)  # classes count from 1
            if reading.masked is not None:
                maps[row][reading.masked] = np.nan
        return block

    def _parts(self, reading: WindowCases) -> Iterator[slice | NDArray[np.intp]]:
        """The cells that have figures, as many at a time as suit the engine."""
        size = self._solver.best_size
        if reading.left_out is None:
            return (slice(first, first + size) for first in range(0, reading.cases.count, size))
        live = np.flatnonzero(~reading.left_out)
        return (live[first : first + size] for first in range(0, len(live), size))

    def _solve(self, cases: Cases, part: slice | NDArray[np.intp], block: MappedWindow) -> None:
        figures, counts = self._solver(cases), block.counts
        clashes, invalid = count(figures.total_conflict), count(figures.invalid)
        for row, found in enumerate(self._results(cases, figures, counts)):
            product = self.products[row]
            if clashes and product.kind not in ("for", "against", "rule"):
                mark = 1.0 if product.kind == "conflict" else np.nan
                found = np.where(figures.total_conflict, mark, found)
            block.maps[row][part] = found
            if product.kind in ("p", "cf"):
                counts.no_figure[product.name] += count(np.isnan(found)) - clashes - invalid
        counts.total_conflict += clashes
        if invalid:
            first = int(figures.invalid.argmax())
            cell = block.window.cell(int(np.arange(counts.cells)[part][first]))
            counts.bad += invalid
            counts.note(
                "a rule's masses", BadCells(cell, self._solver.fault(cases, first), invalid)
            )
        if np.any(figures.error):
            if block.errors is None:
                block.errors = np.zeros(counts.cells, np.float32)
            errors = np.where(is_approximate(figures, figures.error), figures.error, 0)
            block.errors[part] = errors
            counts.approximate += count(errors > 0)
            counts.error = max(counts.error, float(errors.max()))

    def _results(self, cases: Cases, figures: Figures, counts: CellCounts) -> Iterator[Values]:
        solver, betp = self._solver, None
        if any(column.kind == "betp" for column in self._columns):
            from evshell.run.pignistic import pignistic

            betp = pignistic(
                solver.kb, solver.propositions, cases, figures, solver.options, solver.plans
            )
        for column in self._columns:
            yield column.take(figures, betp)
        for frame, row in self._frames.items():
            verdicts = verdicts_of(figures, frame, row)
            codes = {mode: _best(verdicts[mode]) for mode in solver.modes}
            yield from codes.values()
            if "ds" in codes and "bayes" in codes:
                both_name_one = np.minimum(codes["ds"], codes["bayes"]) > NO_VERDICT
                counts.disagreeing += count(both_name_one & (codes["ds"] != codes["bayes"]))
        for support in self._supports:
            yield from np.where(figures.invalid, np.nan, support(cases))


def _best(verdicts: Verdicts) -> Values:
    """Each cell's code in a map of the best value. An estimate too close to call is no verdict."""
    best = verdicts.best
    winners = best.sum(axis=0)
    codes = np.where(winners == 1, best.argmax(axis=0) + 1.0, np.where(winners, TIED, NO_VERDICT))
    codes[np.isnan(verdicts.scores).any(axis=0)] = np.nan
    return codes
