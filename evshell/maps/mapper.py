"""One window of the map, from layers to results: the work that threads or a cluster share."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evshell.consult.verdict import judge
from evshell.engine.blocks import BlockSolver, Figures
from evshell.engine.cases import Cases
from evshell.engine.options import Options
from evshell.errors import LimitError
from evshell.language.model import Mode, Query, RuleBase
from evshell.language.queries import column_name
from evshell.language.variables import Variable
from evshell.maps.feeds import Fault, Reading, Stack, cell_of, count
from evshell.maps.grid import Values, Window
from evshell.maps.rasters import MOST_CACHE, set_cache
from evshell.run.blocks import relay
from evshell.run.columns import refuse_duplicates, result_columns

TIED, NO_VERDICT = -1, 0  # in a map of the best value, where values are numbered from 1
MOST_MAPS = 800  # each is an open file
_BLOCK_FIGURES = 3 << 20  # in a window's layers and results together
_LARGEST_TILE, _SMALLEST_TILE = 512, 16


@dataclass(frozen=True)
class Product:
    """One map to be written."""

    name: str
    kind: str  # a result column's kind, or best, layer or error
    subject: str = ""  # the query, frame or question
    classes: tuple[str, ...] = ()  # what the codes 1, 2, ... stand for

    @property
    def file(self) -> str:
        return f"{self.name}.tif"


ERROR = Product("error", "error")


@dataclass
class Tally:
    """Counts of cells."""

    cells: int = 0
    nodata: int = 0  # outside every raster
    bad: int = 0
    total_conflict: int = 0
    approximate: int = 0
    error: float = 0.0  # the largest 95% bound
    unanswered: Counter[str] = field(default_factory=Counter)  # by question
    no_figure: Counter[str] = field(default_factory=Counter)  # by map of Bayes or certainty factors
    faults: dict[str, Fault] = field(default_factory=dict)

    def note(self, fault: Fault) -> None:
        known = self.faults.get(fault.subject)
        self.faults[fault.subject] = known + fault if known else fault

    def add(self, other: "Tally") -> None:
        self.cells += other.cells
        self.nodata += other.nodata
        self.bad += other.bad
        self.total_conflict += other.total_conflict
        self.approximate += other.approximate
        self.error = max(self.error, other.error)
        self.unanswered += other.unanswered
        self.no_figure += other.no_figure
        for fault in other.faults.values():
            self.note(fault)


@dataclass
class Block:
    window: Window
    maps: Values  # products by cells
    tally: Tally
    errors: Values | None = None  # if any cell is approximate


class Mapper:
    def __init__(
        self,
        kb: RuleBase,
        stack: Stack,
        queries: Sequence[Query],
        modes: Sequence[Mode],
        options: Options,
        pignistic: bool = False,
        save_layers: bool = False,
    ) -> None:
        self.stack = stack
        results = result_columns(kb, modes, pignistic, width=True, queries=queries)
        self._columns = results.columns
        self._solver = BlockSolver(
            kb, results.propositions, modes, replace(options, progress=relay)
        )
        self._frames: dict[Variable, list[int]] = {}
        for row, query in enumerate(results.queries):
            if query.whole:
                self._frames.setdefault(query.whole, []).append(row)
        self._saved = stack.feeds if save_layers else ()
        self.products = list(self._products())
        refuse_duplicates((product.name, product.subject) for product in self.products)
        if len(self.products) > MOST_MAPS:
            raise LimitError(
                f"this would be {len(self.products):,} maps, and the limit is {MOST_MAPS}; "
                "choose the results with --for"
            )

    def _products(self) -> Iterator[Product]:
        for column in self._columns:
            yield Product(column.name, column.kind, column.query.text if column.query else "")
        for frame in self._frames:
            pairs = zip(frame.labels or frame.values, frame.values, strict=True)
            classes = tuple(label or value for label, value in pairs)
            yield Product(f"{column_name(frame.name)}_best", "best", frame.name, classes)
        for feed in self._saved:
            name = feed.variable.name
            yield Product(f"{column_name(name)}_layer", "layer", name, feed.layer.labels or ())

    def block_shape(self) -> tuple[int, int]:
        """Whole rows or square tiles, whichever suits the way that the layers are stored."""
        grid, layers = self.stack.grid, [feed.layer for feed in self.stack.feeds]
        side = _LARGEST_TILE
        while side > _SMALLEST_TILE and side**2 * len([*layers, *self.products]) > _BLOCK_FIGURES:
            side //= 2
        tiles, strips = (side, side), (min(side**2 // grid.width, grid.height), grid.width)
        if not strips[0]:
            strips = _SMALLEST_TILE, side**2 // _SMALLEST_TILE
        if min(grid.width, grid.height) <= side // 2 or grid.width <= side:
            return strips
        if any(layer.likes_tiles for layer in layers) and self._cache(tiles) < MOST_CACHE:
            return tiles
        return min(strips, tiles, key=self._cache)

    def _cache(self, shape: tuple[int, int]) -> int:
        return sum(feed.layer.cache_needed(*shape) for feed in self.stack.feeds)

    def __call__(self, window: Window) -> Block:
        set_cache(self._cache(self.block_shape()))  # here, to reach a cluster's workers too
        reading = self.stack.read(window)
        cells = reading.cases.count
        tally = Tally(cells, count(reading.blank), count(reading.bad))
        names = (feed.variable.name for feed in self.stack.feeds)
        tally.unanswered.update(dict(zip(names, reading.unanswered, strict=True)))
        tally.faults = {fault.subject: fault for fault in reading.faults}
        block = Block(window, np.empty((len(self.products), cells), np.float32), tally)
        if tally.nodata or tally.bad:
            block.maps.fill(np.nan)
        for part in self._parts(reading):
            self._solve(reading.cases.select(part), part, block)
        for row, feed in enumerate(self._saved, len(self.products) - len(self._saved)):
            figures = reading.figures[row - len(self.products)]
            block.maps[row] = figures + 1 if feed.layer.labels else figures
        return block

    def _parts(self, reading: Reading) -> Iterator[slice | NDArray[np.intp]]:
        """The cells that have figures, as many at a time as suit the engine."""
        size = self._solver.best_size
        left_out = [flags for flags in (reading.blank, reading.bad) if flags is not None]
        if not left_out:
            return (slice(first, first + size) for first in range(0, reading.cases.count, size))
        live = np.flatnonzero(~np.logical_or.reduce(left_out))
        return (live[first : first + size] for first in range(0, len(live), size))

    def _solve(self, cases: Cases, part: slice | NDArray[np.intp], block: Block) -> None:
        figures, tally = self._solver(cases), block.tally
        clashes, invalid = count(figures.total_conflict), count(figures.invalid)
        for row, found in enumerate(self._results(cases, figures)):
            product = self.products[row]
            if clashes:
                mark = 1.0 if product.kind == "conflict" else np.nan
                found = np.where(figures.total_conflict, mark, found)
            block.maps[row][part] = found
            if product.kind in ("p", "cf"):
                tally.no_figure[product.name] += count(np.isnan(found)) - clashes - invalid
        tally.total_conflict += clashes
        if invalid:
            first = int(figures.invalid.argmax())
            cell = cell_of(block.window, int(np.arange(tally.cells)[part][first]))
            tally.bad += invalid
            tally.note(Fault("a rule's masses", invalid, cell, self._solver.fault(cases, first)))
        if np.any(figures.error):
            if block.errors is None:
                block.errors = np.zeros(tally.cells, np.float32)
            errors = np.where(figures.invalid | figures.total_conflict, 0, figures.error)
            block.errors[part] = errors
            tally.approximate += count(errors > 0)
            tally.error = max(tally.error, float(errors.max()))

    def _results(self, cases: Cases, figures: Figures) -> Iterator[Values]:
        solver, betp = self._solver, None
        if any(column.kind == "betp" for column in self._columns):
            from evshell.run.pignistic import pignistic

            betp = pignistic(solver.kb, solver.propositions, cases, figures, solver.options)
        for column in self._columns:
            yield column.take(figures, betp)
        for frame, rows in self._frames.items():
            yield _best(frame, solver.modes[0], figures, rows)


def _best(frame: Variable, mode: Mode, figures: Figures, rows: list[int]) -> Values:
    scores: dict[Mode, Any] = {
        "ds": (figures.belief, figures.plausibility),
        "bayes": (figures.probability,),
        "cf": (figures.certainty,),
    }
    verdicts = judge(frame, mode, *(each[rows] for each in scores[mode]))
    best = verdicts.best
    winners = best.sum(axis=0)
    codes = np.where(winners == 1, best.argmax(axis=0) + 1.0, np.where(winners, TIED, NO_VERDICT))
    codes[np.isnan(verdicts.scores).any(axis=0)] = np.nan
    return codes
