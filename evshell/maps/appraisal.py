"""What is worked out from finished maps: their scores against sites, and their zones."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from numbers import Integral, Real
from typing import Any

from evshell.errors import Error, option
from evshell.language.model import Query
from evshell.maps.outputs import MapFiles
from evshell.maps.products import Product
from evshell.maps.sites import Sites, SuccessCurve, rankings, score
from evshell.maps.zones import Zone, write_zones
from evshell.words import listed

MOST_ZONES = 20


@dataclass(frozen=True)
class Appraisal:
    query: Query  # that the sites and the zones stand for
    sites: Sequence[Sites]
    wanted: int | Sequence[float] | None  # a number of zones, or the figures at which they start
    zoned_by: str | None
    scores: Sequence[SuccessCurve] = ()  # for each file of sites, and each figure that ranks cells
    zones: Sequence[Zone] = ()

    def checked(self, products: Sequence[Product]) -> "Appraisal":
        """With the figure that the zones follow. Call it before the work."""
        kinds = list(rankings(products, self.query))
        if self.zoned_by not in (None, *kinds):
            raise Error(
                f"this run has no {self.zoned_by!r} for {option('--zone-by', 'zone_by=')}; "
                f"it has {listed(kinds)}"
            )
        return replace(self, zoned_by=self.zoned_by or kinds[0])

    def of(self, written: MapFiles) -> tuple[MapFiles, "Appraisal"]:
        scores = [curve for each in self.sites for curve in score(written, self.query, each)]
        zones: list[Zone] = []
        if self.wanted is not None and self.zoned_by:
            product = Product(f"{self.query.column}_zones", "zones", self.query.text)
            ranking = rankings(written.products, self.query)[self.zoned_by]
            written, zones = write_zones(written, product, ranking, self.wanted, self.sites)
        return written, replace(self, scores=scores, zones=zones)

    def curves(self, sites: Sites) -> list[SuccessCurve]:
        return [curve for curve in self.scores if curve.source == sites.name]


def checked_zones(zones: Any) -> int | list[float] | None:
    if zones is None:
        return None
    if isinstance(zones, Integral) and 2 <= int(zones) <= MOST_ZONES:
        return int(zones)
    cuts = list(zones) if hasattr(zones, "__iter__") else []
    are_figures = all(isinstance(cut, Real) and abs(float(cut)) <= 1 for cut in cuts)
    if 0 < len(cuts) < MOST_ZONES and are_figures and all(a < b for a, b in pairwise(cuts)):
        return [float(cut) for cut in cuts]
    raise Error(
        f"{option('--zones', 'zones=')} takes a number from 2 to {MOST_ZONES}, or the rising "
        f"figures at which zones start, such as {option('0.2,0.5', '[0.2, 0.5]')}"
    )
