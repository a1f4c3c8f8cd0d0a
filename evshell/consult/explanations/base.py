"""What every explanation has, whatever its kind."""

from dataclasses import dataclass

from evshell.consult.verdict import Verdict
from evshell.language.model import Mode, Query


@dataclass(frozen=True, slots=True)
class OtherFigure:
    """A figure that stands beside an explanation of Dempster-Shafer intervals.

    It is that of the mode asked for or, where the file has priors, the Bayesian one.
    """

    query: Query
    mode: Mode
    figure: float | None
    reason: str | None  # why there is no figure
    verdict: Verdict | None  # only where it differs from that of the intervals
    error: float


@dataclass(frozen=True, slots=True, kw_only=True)
class Explanation:
    mode: Mode = "ds"  # in which it was asked for
    priors: tuple[str, ...] = ()  # the frames that have one
    beside: OtherFigure | None = None
    error: float = 0.0  # the 95% bound of its estimates; 0 if it is exact

    @property
    def exact(self) -> bool:
        return not self.error
