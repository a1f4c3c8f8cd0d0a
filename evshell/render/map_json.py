"""The schema of `evshell map --json`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NotRequired, TypedDict

from evshell.maps.outputs import MapFiles

if TYPE_CHECKING:
    from evshell.maps.sites import Sites, SuccessCurve


class SitesData(TypedDict):
    given: int
    no_place: int  # rows or features without coordinates
    scored: int
    auc: dict[str, float]  # by the figure that ranks the cells


class MapsData(TypedDict):
    """The numbers count cells."""

    files: dict[str, str]  # each map's path, by its name
    cells: int
    nodata: int
    unanswered: dict[str, int]  # by question
    total_conflict: int
    approximate: int
    disagreeing: int  # Bayes names another best value than Dempster-Shafer does
    bad: int
    remarks: list[str]
    sites: NotRequired[SitesData]


def maps_data(
    written: MapFiles,
    sites: "Sites | None",
    scores: "Sequence[SuccessCurve]",
    remarks: Sequence[str],
) -> MapsData:
    counts = written.counts
    data = MapsData(
        files={product.name: str(written.path(product)) for product in written.products},
        cells=counts.cells,
        nodata=counts.nodata,
        unanswered=dict(counts.unanswered),
        total_conflict=counts.total_conflict,
        approximate=counts.approximate,
        disagreeing=counts.disagreeing,
        bad=counts.bad,
        remarks=list(remarks),
    )
    if sites:
        data["sites"] = SitesData(
            given=sites.total,
            no_place=sites.unplaced,
            scored=scores[0].sites if scores else 0,
            auc={score.kind: score.auc for score in scores},
        )
    return data
