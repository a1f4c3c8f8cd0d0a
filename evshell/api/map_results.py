"""What `Layers` gives back."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from evshell.language.model import Answers, RuleBase
from evshell.render.document import Block
from evshell.render.formats import Renderable

if TYPE_CHECKING:
    from evshell.consult.explanations.base import Explanation
    from evshell.maps.appraisal import Appraisal
    from evshell.maps.outputs import MapFiles
    from evshell.maps.sites import SuccessCurve
    from evshell.maps.stack import CellCounts
    from evshell.maps.zones import Zone
    from evshell.render.maps.json import MapsData


@dataclass(frozen=True)
class Maps(Renderable):
    """What `Layers.write` made. `maps["site_bird_bel"]` is a file's path."""

    written: "MapFiles"
    appraisal: "Appraisal | None"
    extras: Sequence[Path]  # the picture and the tables
    remarks: Sequence[str]  # on a mode that was left out, and on styles

    @property
    def scores(self) -> "Sequence[SuccessCurve]":
        """For each file of sites, one for each figure that cells can be ranked by."""
        return self.appraisal.scores if self.appraisal else ()

    @property
    def zones(self) -> "Sequence[Zone]":
        return self.appraisal.zones if self.appraisal else ()

    @property
    def files(self) -> dict[str, Path]:
        return {product.name: self.written.path(product) for product in self.written.products}

    @property
    def counts(self) -> "CellCounts":
        return self.written.counts

    @property
    def earlier(self) -> list[Path]:
        """Maps in the same folder that another run made."""
        return self.written.earlier

    @property
    def warnings(self) -> list[str]:
        """On how the sites were read."""
        files, found = self.appraisal.sites if self.appraisal else (), list[str]()
        for sites in files:
            found += [remark for remark in sites.remarks if remark not in found]
            if sites.off_map:
                found.append(f"{sites.name}: left out as off the map: {sites.off_map:,}.")
            if sites is not files[0] and (shared := sites.shared_with(files[0])):
                found.append(
                    f"{sites.name}: in the same cell as a site of {files[0].name}, "
                    f"and so not held out from it: {shared:,}."
                )
        return found

    @property
    def faults(self) -> list[str]:
        """For each cause of bad cells, a sentence that names the first such place."""
        from evshell.render.maps.text import fault_sentences

        return fault_sentences(self.written)

    def document(self) -> Iterator[Block]:
        from evshell.render.maps.text import appraisal_blocks, summary_block

        yield summary_block(self.written, self.extras, self.remarks)
        if self.appraisal:
            yield from appraisal_blocks(self.appraisal)

    def json(self) -> "MapsData":
        """What `evshell map --json` prints."""
        from evshell.render.maps.json import maps_data

        return maps_data(self.written, self.appraisal, self.remarks)

    def __getitem__(self, name: str) -> Path:
        return self.files[name]

    def __repr__(self) -> str:
        return f"<Maps in {self.written.folder.path}: {', '.join(self.files)}>"


@dataclass(frozen=True)
class Place(Renderable):
    """One cell's answers, and why it has its figures. Made by `Layers.explain`."""

    kb: RuleBase
    point: tuple[float, float]
    answers: Answers
    explanations: "Sequence[Explanation]"

    def document(self) -> Iterator[Block]:
        from evshell.render.explanations import explanation_document
        from evshell.render.maps.text import place_block

        yield place_block(self.kb, self.point, self.answers)
        for explanation in self.explanations:
            yield from explanation_document(explanation)
