"""What every explanation has, whatever its kind."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from evshell.consult.notes import Amount
from evshell.consult.report import Report
from evshell.language.model import Mode, Source
from evshell.language.variables import Variable


@dataclass(frozen=True, slots=True, kw_only=True)
class Explanation:
    mode: Mode = "ds"  # in which it was asked for
    priors: tuple[str, ...] = ()  # the frames that have one
    # In the mode asked for or, where the file has priors, in mode bayes too. Its first row is
    # what is explained. None if the intervals say it all.
    beside: Report | None = None
    amounts: tuple[Amount, ...] = ()  # the file's queried numbers
    # The knowledge base's own, so that what is known by name can be put in words.
    variables: Mapping[str, Variable] = field(default_factory=dict, repr=False)
    all_sources: Sequence[Source] = field(default=(), repr=False)
    error: float = 0.0  # the 95% bound of its estimates; 0 if it is exact

    @property
    def exact(self) -> bool:
        return not self.error
