"""From layers and sites to a file of rules, by either method."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from evshell.errors import Error, LimitError, option
from evshell.importers import drafting
from evshell.importers.drafting import Written
from evshell.language.writing import write_number
from evshell.learning.sites import density
from evshell.learning.sites.classes import Classes, Codes, Compass, Ranges, ranges
from evshell.learning.sites.ebf import belief_functions
from evshell.learning.sites.rules import FRAME, ClassCounts, ebf_claims, fitted_claims, rule
from evshell.learning.sites.survey import MOST_CODES, Indices, Readings, Survey, count_cells, survey
from evshell.maps.layer import Layer
from evshell.maps.sites import Sites
from evshell.maps.sources import LayerSource, Overlay
from evshell.words import in_words

_FEW_CODES = 20  # whole numbers in a layer, up to which they are taken as classes
_LEAST_SITES = 2 * density.FOLDS
_MEANINGS = {
    "density": "Each rule says how much denser (yes) or sparser (no) sites are than on average: "
    "a mass of 0.5 means twice or half, and 0.9 ten times or a tenth. The layers were fitted "
    "together, so a rule may differ from the plain counts beside it. Belief ranks places; it is "
    "not the chance of a site.",
    "ebf": "The masses are Bel and Dis of Carranza and Hale's evidential belief function, and what "
    "they leave is Unc. Each layer is counted alone, so layers that are alike count twice. Belief "
    "ranks places; it is not the chance of a site.",
}


@dataclass(frozen=True)
class Learned:
    written: Written
    table: Sequence[ClassCounts]
    cells: int
    sites: int
    auc: float | None  # of the fit, by folds


@dataclass(frozen=True)
class SiteLearner:
    sources: Mapping[str, LayerSource]  # by name, in the order of the overlay's layers
    method: str
    categorical: frozenset[str]
    numeric: frozenset[str]
    classes: int  # this and the next cut measurements for the evidential belief function
    breaks: Mapping[str, Sequence[float]]
    remarks: list[str] = field(default_factory=list)

    def learn(
        self, overlay: Overlay, sites: Sites, progress: Callable[[str, float], None]
    ) -> Learned:
        found = survey(overlay, sites, partial(progress, "Sampling"))
        self.remarks.extend(_left_out(sites, found))
        if found.sites == found.cells:
            raise Error("every cell of the study area holds a site, so there is nothing to compare")
        layers = zip(self.sources, overlay.layers, found.layers, strict=True)
        classes = [self._classes(*each) for each in layers]
        claims: list[list[str]] = [[] for _ in classes]
        auc = None
        if self.method == "density":
            classes, claims, auc = self._fitted(classes, found)
        cells = count_cells(overlay, [own.tally for own in classes], partial(progress, "Counting"))
        table, sections = list[ClassCounts](), []
        for own, said, counts, readings in zip(classes, claims, cells, found.layers, strict=True):
            rows = self._rows(own, counts, own.tally(readings.at_sites))
            table += rows.values()
            sections.append(list(_rules(own, rows, said)))
        silent = [own.name for own, rules in zip(classes, sections, strict=True) if not rules]
        if silent and any(sections):
            self.remarks.append(f"No rule on {in_words(silent)}: the sites show no preference.")
        text = drafting.document(*self._opening(sites, found, classes), *sections)
        return Learned(Written(text, tuple(self.remarks)), table, found.cells, found.sites, auc)

    def _classes(self, name: str, layer: Layer, readings: Readings) -> Classes:
        source, codes = self.sources[name], readings.codes
        if np.isnan(readings.at_sites).all():
            raise Error(f"{name} ({source.file}) has no value at any site")
        if readings.low == readings.high:
            raise Error(f"{name} ({source.file}) is the same all over the study area; leave it out")
        is_amount = name in self.numeric or name in self.breaks
        if is_amount and (layer.labels or source.derived == "inside" or name in self.categorical):
            raise Error(f"{name} ({source.file}) holds classes, so it cannot be cut as an amount")
        if source.derived == "inside":
            return Codes(name, ("no", "yes"), (0, 1))
        if source.derived == "aspect" and not is_amount:
            return Compass(name)
        is_few = len(codes) <= _FEW_CODES and not (codes % 1).any()
        if not (layer.labels or name in self.categorical):
            if is_amount or source.derived or not is_few:
                return self._ranges(name, readings)
            self.remarks.append(
                f"Took the {len(codes)} whole numbers of {name} as classes; if they are amounts, "
                f"give {option(f'--numeric {name}', 'numeric=')}."
            )
        if len(codes) > MOST_CODES:
            raise LimitError(f"{name} ({source.file}) passes the limit of {MOST_CODES} classes")
        values = [
            layer.labels[int(code)] if layer.labels else write_number(float(str(code)))
            for code in codes
        ]
        return Codes(name, values, codes.tolist())

    def _ranges(self, name: str, readings: Readings) -> Ranges:
        if self.method == "density":
            return ranges(name, readings, density.quantiles(readings))
        known = readings.sample[~np.isnan(readings.sample)]
        levels = np.arange(1, self.classes) / self.classes
        even = ranges(name, readings, np.quantile(known if len(known) else [readings.low], levels))
        if name not in self.breaks:
            return even
        first, *_, last = even.edges
        inner = sorted({float(cut) for cut in self.breaks[name] if first < cut < last})
        if not inner:
            raise Error(f"no break lies within {name}, which runs from {first:g} to {last:g}")
        return Ranges(name, [first, *inner, last])

    def _fitted(
        self, classes: Sequence[Classes], found: Survey
    ) -> tuple[list[Classes], list[list[str]], float]:
        if found.sites < _LEAST_SITES:
            raise Error(
                f"a fit needs sites in at least {_LEAST_SITES} cells, and there are {found.sites}; "
                f"{option('--method ebf', 'the method `ebf`')} only counts them"
            )
        fit = density.fit(classes, found.layers)
        weights = [own * fit.beats_chance for own in fit.weights]
        if not fit.beats_chance:
            self.remarks.append(
                "These layers place left-out sites no better than chance, so there are no rules."
            )
        fitted = list(map(fitted_claims, classes, weights))
        return [own for own, _ in fitted], [claims for _, claims in fitted], fit.auc

    def _rows(self, classes: Classes, cells: Indices, sites: Indices) -> dict[int, ClassCounts]:
        """By their places, for the classes that the study area has."""
        present, titles = np.flatnonzero(cells), classes.titles()
        masses: list[tuple[float, ...]] = [()] * len(present)
        if self.method == "ebf" and len(present) > 1:
            belief, disbelief = belief_functions(cells[present], sites[present])
            masses = list(zip(belief.tolist(), disbelief.tolist(), strict=True))
            if belief.max() == 1:
                self.remarks.append(
                    f"Every site is in one class of {classes.name}. The formulas make that "
                    "certain, so no other layer can rank the cells there."
                )
        return {
            i: ClassCounts(
                classes.name,
                titles[i],
                int(cells[i]),
                float(cells[i] / cells.sum()),
                int(sites[i]),
                float(sites[i] / sites.sum()),
                *own,
            )
            for i, own in zip(present.tolist(), masses, strict=True)
        }

    def _opening(
        self, sites: Sites, found: Survey, classes: Sequence[Classes]
    ) -> Iterator[list[str]]:
        origin = f"Learned from {found.sites:,} cells with a site of {sites.name}"
        yield drafting.comment(f"{origin}, among {found.cells:,}. {_MEANINGS[self.method]}")
        yield [
            f"frame {FRAME}",
            *(own.declaration() for own in classes),
            f"query {FRAME} is yes",
        ]
        base_rate = drafting.comment(
            "The base rate is the share of the cells that hold a recorded site. The other cells "
            "are not known to lack one, and the share changes with the size of a cell and the "
            "effort of the survey."
            + " The method does not use it, so there is no prior."
            * (self.method == "ebf")
        )
        shares = f"yes: {found.sites}/{found.cells}, no: {found.cells - found.sites}/{found.cells}"
        yield base_rate + [f"prior {FRAME} = {{{shares}}}"] * (self.method == "density")


def _rules(
    classes: Classes, rows: Mapping[int, ClassCounts], fitted: Sequence[str]
) -> Iterator[str]:
    premises, sites = classes.premises(), sum(row.sites for row in rows.values())
    for i, row in rows.items():
        claims = fitted[i] if fitted else ebf_claims(row.belief or 0, row.disbelief or 0)
        if claims:
            yield rule(f"{classes.name}_{i + 1}", premises[i], claims, row, sites)


def _left_out(sites: Sites, found: Survey) -> Iterator[str]:
    yield from sites.remarks
    reasons = {
        "with no place": sites.unplaced,
        "off the map": sites.off_map,
        "outside the study area": found.outside,
        "in a cell with another": sites.cells.shape[1] - found.outside - found.sites,
    }
    if counts := [f"{count:,} {reason}" for reason, count in reasons.items() if count]:
        yield f"Of {sites.total:,} sites in {sites.name}, left out {in_words(counts)}."
