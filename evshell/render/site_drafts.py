"""What `learn --sites` found: as a document, as the table for a paper, and as data."""

from collections.abc import Iterator, Sequence
from typing import TypedDict

from evshell.learning.sites.learner import Learned
from evshell.learning.sites.rules import ClassCounts
from evshell.render.document import Block, Group, Paragraph, Table
from evshell.render.drafts import DraftData
from evshell.render.maps.text import csv_text
from evshell.render.wording import counted, decimal


class ClassData(TypedDict):
    layer: str
    name: str
    cells: int
    share_of_cells: float
    sites: int
    share_of_sites: float
    bel: float | None  # these three are the evidential belief function's
    dis: float | None
    unc: float | None


class SiteDraftData(DraftData):
    """The schema of `evshell learn --sites --json`."""

    cells: int  # in the study area
    sites: int  # those of them that hold a site
    auc: float | None  # of the fit, by folds
    classes: list[ClassData]


def _class_data(row: ClassCounts) -> ClassData:
    return ClassData(
        layer=row.layer,
        name=row.title,
        cells=row.cells,
        share_of_cells=row.share_of_cells,
        sites=row.sites,
        share_of_sites=row.share_of_sites,
        bel=row.belief,
        dis=row.disbelief,
        unc=row.uncertainty,
    )


def site_draft_data(rules: int, remarks: Sequence[str], learned: Learned) -> SiteDraftData:
    return SiteDraftData(
        rules=rules,
        remarks=list(remarks),
        cells=learned.cells,
        sites=learned.sites,
        auc=learned.auc,
        classes=list(map(_class_data, learned.table)),
    )


def classes_csv(table: Sequence[ClassCounts]) -> str:
    headings = ["class" if key == "name" else key for key in ClassData.__annotations__]
    return csv_text([headings, *(list(_class_data(row).values()) for row in table)])


def learned_blocks(learned: Learned) -> Iterator[Block]:
    opening = f"Sites are in {learned.sites:,} of {counted(learned.cells, 'cell')}."
    if learned.auc is not None:
        yield Paragraph(
            f"{opening} Left out of the fit in turn, they have an AUC of about "
            f"{decimal(learned.auc, 2)}. Sites that it has never seen are the surer test."
        )
        return
    rows = []
    for row in learned.table:
        masses = row.belief, row.disbelief, row.uncertainty
        figures = ["" if mass is None else decimal(mass) for mass in masses]
        rows.append((row.layer, row.title, f"{row.cells:,}", f"{row.sites:,}", *figures))
    headings = "Layer", "Class", "Cells", "Sites", "Bel", "Dis", "Unc"
    yield Group([Paragraph(opening), Table(headings, rows, "llrrrrr")])
