"""The choices that a caller has over an inference."""

from collections.abc import Callable
from dataclasses import dataclass

Progress = Callable[[str, float], None]  # what is being done, and the share of it that is done
THRESHOLD = 0.2  # MYCIN's own


@dataclass(frozen=True, slots=True)
class Options:
    threshold: float = THRESHOLD  # a rule fires, in the certainty-factor mode, above this
    exact: bool = False  # refuse rather than estimate
    seed: int = 0
    route: str | None = None  # force one route, to test or to compare it
    progress: Progress | None = None  # called during long work only

    def report(self, doing: str, done: float) -> None:
        if self.progress:
            self.progress(doing, done)
