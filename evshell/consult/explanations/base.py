"""What every explanation has, whatever its kind."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from evshell.consult.explanations.contributors import Contributor
from evshell.consult.notes import Amount
from evshell.consult.report import Report
from evshell.language.model import Mode, Source
from evshell.language.variables import Variable


@dataclass(frozen=True, slots=True)
class Situation:
    """A row of the table of the frame that is explained."""

    rule: Source
    chance: float  # that it gives to the proposition
    premise: float  # the probability that it is the row that applies, given all that is known


@dataclass(frozen=True, slots=True)
class Surprise:
    """How probable a network finds an answer, or what a rule beside its tables says."""

    contributor: Contributor
    alone: float
    given_others: float


@dataclass(frozen=True, slots=True)
class NetworkFacts:
    """What there is to add on a Bayesian network."""

    at_first: float | None = None  # the figure from the tables alone, if anything else is known
    situations: tuple[Situation, ...] = ()
    chance: float = 1.0  # of all that is known
    surprises: tuple[Surprise, ...] = ()  # the worst fit first


@dataclass(frozen=True, slots=True, kw_only=True)
class Explanation:
    mode: Mode = "ds"  # in which it was asked for
    priors: tuple[str, ...] = ()  # the frames that have one
    # In the mode asked for or, where the file has priors, in mode bayes too. Its first row is
    # what is explained. None if the intervals say it all.
    beside: Report | None = None
    amounts: tuple[Amount, ...] = ()  # the file's queried numbers
    unfamiliar: tuple[str, ...] = ()  # sentences on the answers outside what the rules know
    ordinary_conflict: bool = False  # as in a network or fitted rules, where it is no warning
    # The knowledge base's own, so that what is known by name can be put in words.
    variables: Mapping[str, Variable] = field(default_factory=dict, repr=False)
    all_sources: Sequence[Source] = field(default=(), repr=False)
    network: NetworkFacts | None = None
    error: float = 0.0  # the 95% bound of its estimates; 0 if it is exact

    @property
    def exact(self) -> bool:
        return not self.error
