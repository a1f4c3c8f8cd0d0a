"""The maps that a run writes."""

from dataclasses import dataclass

TIED, NO_VERDICT = -1, 0  # in a map of the best value, where values are numbered from 1


@dataclass(frozen=True)
class Product:
    """One map to be written."""

    name: str
    kind: str  # a result column's kind, or best, zones, for, against, rule, layer or error
    subject: str = ""  # the query, frame or question
    classes: tuple[str, ...] = ()  # what the codes 1, 2, ... stand for

    @property
    def file(self) -> str:
        return f"{self.name}.tif"

    @property
    def style(self) -> str:
        return f"{self.name}.qml"

    @property
    def legend(self) -> dict[int, str]:
        others = {NO_VERDICT: "no verdict", TIED: "tied"} if self.kind == "best" else {}
        return dict(enumerate(self.classes, 1)) | others


ERROR = Product("error", "error")
