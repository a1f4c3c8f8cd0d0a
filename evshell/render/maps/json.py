"""The schema of `evshell map --json`."""

from collections.abc import Sequence
from typing import NotRequired, TypedDict

from evshell.maps.appraisal import Appraisal
from evshell.maps.outputs import MapFiles
from evshell.maps.sites import Sites


class SitesData(TypedDict):
    given: int
    no_place: int  # rows or features without coordinates
    scored: int
    auc: dict[str, float]  # by the figure that ranks the cells


class CurvesData(SitesData):
    file: str


class ZoneData(TypedDict):
    zone: int
    name: str
    low: float | None
    high: float | None
    cells: int
    km2: float | None
    share: float  # of the area
    sites: list[int]  # from each file


class MapsData(TypedDict):
    """The numbers count cells."""

    files: dict[str, str]  # each map's path, by its name
    cells: int
    masked: int
    nodata: int
    unanswered: dict[str, int]  # by question
    unfamiliar: dict[str, int]  # outside what the rules know, by question
    total_conflict: int
    approximate: int
    disagreeing: int  # Bayes names another best value than Dempster-Shafer does
    bad: int
    remarks: list[str]
    subject: NotRequired[str]  # the query that sites and zones stand for
    sites: NotRequired[SitesData]  # the first file's
    curves: NotRequired[list[CurvesData]]  # every file's
    zoned_by: NotRequired[str]
    zones: NotRequired[list[ZoneData]]


def maps_data(written: MapFiles, found: Appraisal | None, remarks: Sequence[str]) -> MapsData:
    counts = written.counts
    data = MapsData(
        files={product.name: str(written.path(product)) for product in written.products},
        cells=counts.cells,
        masked=counts.masked,
        nodata=counts.nodata,
        unanswered=dict(counts.unanswered),
        unfamiliar=dict(counts.unfamiliar),
        total_conflict=counts.total_conflict,
        approximate=counts.approximate,
        disagreeing=counts.disagreeing,
        bad=counts.bad,
        remarks=list(remarks),
    )
    if found:
        data["subject"] = found.query.text
    if found and found.sites:
        data["sites"] = _sites_data(found, found.sites[0])
        data["curves"] = [{"file": each.name, **_sites_data(found, each)} for each in found.sites]
    if found and found.zones and found.zoned_by:
        data["zoned_by"] = found.zoned_by
        data["zones"] = [
            ZoneData(
                zone=zone.number,
                name=zone.name,
                low=zone.low,
                high=zone.high,
                cells=zone.cells,
                km2=zone.km2,
                share=zone.share,
                sites=list(zone.sites),
            )
            for zone in found.zones
        ]
    return data


def _sites_data(found: Appraisal, sites: Sites) -> SitesData:
    scores = found.curves(sites)
    return SitesData(
        given=sites.total,
        no_place=sites.unplaced,
        scored=scores[0].sites if scores else 0,
        auc={score.kind: score.auc for score in scores},
    )
