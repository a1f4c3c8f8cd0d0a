"""A checked, immutable rule base: what the engine and the explanations read."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from evshell.belief.tolerance import TOLERANCE as TOLERANCE
from evshell.language.expressions import Expression, variables_read
from evshell.language.frozen import FrozenDict
from evshell.language.propositions import TRUE, Proposition
from evshell.language.syntax import File, Program
from evshell.language.variables import Span, Variable
from evshell.words import by_fold, fold

Mode = Literal["ds", "bayes", "cf"]
MODES: tuple[Mode, ...] = ("ds", "bayes", "cf")


@dataclass(frozen=True, slots=True)
class Answer:
    """One of the values in `mask` is true, believed to the degree `confidence`."""

    mask: int
    confidence: float = 1.0


# By declared name: a float for a number, else an Answer. What is unknown has no entry.
Answers = Mapping[str, Answer | float]


@dataclass(frozen=True, slots=True)
class Claim:
    conclusion: Proposition  # over frames
    mass: Expression  # over numbers; a Constant if it reads none


@dataclass(frozen=True, eq=False, slots=True)
class Source:
    """A rule or, with the premise TRUE, a piece of evidence."""

    name: str  # unique; made from its place if the author gave none
    premise: Proposition
    claims: tuple[Claim, ...]
    reliability: Expression
    because: str | None = None
    text: str = ""  # as the author wrote it
    span: Span | None = None
    weight: float | None = None  # its importance, for the rules of combination that weigh sources
    ratio: float | None = None  # the LS or LN that its one claim was made from


def numbers_needed(source: Source) -> tuple[Variable, ...]:
    """The numbers without which a source has no masses."""
    expressions = (source.reliability, *(claim.mass for claim in source.claims))
    return tuple({v: None for expression in expressions for v in variables_read(expression)})


@dataclass(frozen=True, eq=False, slots=True)
class ProbabilityTable:
    """A frame's probabilities given its parents. It stands for one rule for each row."""

    frame: Variable
    parents: tuple[Variable, ...]
    chances: NDArray[np.float64]  # rows by values; the last parent changes fastest
    span: Span
    file: File
    extents: tuple[tuple[int, int], ...]  # where each row starts and ends in the file


@dataclass(frozen=True, eq=False)
class WithTables(Sequence[Source]):
    """Some sources, and then the rows of tables, which become rules only if they are read."""

    stated: tuple[Source, ...]
    tables: tuple[ProbabilityTable, ...]
    row_rule: Callable[[ProbabilityTable, int], Source]

    @cached_property
    def _all(self) -> tuple[Source, ...]:
        rows = (self.row_rule(t, row) for t in self.tables for row in range(len(t.chances)))
        return (*self.stated, *rows)

    def __len__(self) -> int:
        return len(self.stated) + sum(len(table.chances) for table in self.tables)

    def __iter__(self) -> Iterator[Source]:
        return iter(self._all)

    def __getitem__(self, place: Any) -> Any:
        return self._all[place]


class Kept(dict[str, Any]):
    """What the engine keeps between cases, for some sources and priors. It is not pickled."""

    def __init__(self, sources: object = None, priors: object = None) -> None:
        self.sources, self.priors = sources, priors

    def __reduce__(self) -> tuple[Any, ...]:
        return Kept, (self.sources, self.priors)


@dataclass(frozen=True, slots=True)
class Question:
    text: str | None  # None for an input or number without `ask`
    when: Proposition  # over inputs and numbers; TRUE if not given
    cost: float = 1.0
    group: str | None = None  # the heading of the checklist that it is asked in


@dataclass(frozen=True, slots=True)
class Query:
    text: str  # `disease is flu`, or a `let` name
    column: str  # the stem of its result columns: `disease_flu`, `viral`
    proposition: Proposition  # over frames
    whole: Variable | None = None  # the frame, if this is one value of a frame queried whole
    label: str | None = None  # of a `let`


@dataclass(frozen=True, slots=True)
class Quantity:
    """A number to report, as answered or as computed by a `let`."""

    name: str
    column: str
    expression: Expression  # over numbers
    label: str | None = None


@dataclass(frozen=True, slots=True)
class Note:
    proposition: Proposition  # over frames; TRUE for a note on answers alone
    text: str
    span: Span | None = None
    above: float | None = None  # the figure that calls for it, if the author set one
    when: Proposition = TRUE  # what the answers to inputs and numbers must make true
    sought: bool = True  # whether questions are asked for its sake

    @property
    def on_answers(self) -> bool:
        return self.when != TRUE


@dataclass(frozen=True, slots=True)
class Expectation:
    mode: Mode
    query: Query | None  # None expects the conflict
    figures: tuple[float, ...]  # (Bel, Pl), or one figure; none expects the query as the verdict
    within: float
    span: Span


@dataclass(frozen=True, slots=True)
class Case:
    name: str
    answers: Answers
    expectations: tuple[Expectation, ...]
    span: Span


@dataclass(frozen=True, eq=False, repr=False)
class RuleBase:
    title: str | None
    variables: Mapping[str, Variable]  # in declared order
    questions: Mapping[str, Question]  # every input and number, and each frame with `ask`
    lets: Mapping[str, Proposition | Expression]
    sources: Sequence[Source]
    priors: Mapping[str, tuple[float, ...]]  # by frame, in the order of its values; sum 1
    notes: tuple[Note, ...]
    queries: tuple[Query, ...]  # never empty if there is a frame: the default is filled in
    cases: tuple[Case, ...]
    texts: Mapping[str, str]  # each file that was read, by its Span.file; the main one first
    program: Program | None = None  # what it was checked from, so that it can be extended
    language: str = "en"
    quantities: tuple[Quantity, ...] = ()
    kept: Kept = field(default_factory=Kept)
    let_labels: Mapping[str, str] = field(default_factory=dict)
    ignored: frozenset[str] = frozenset()  # folded names, whose answers are passed over

    def __post_init__(self) -> None:
        for name in ("variables", "questions", "lets", "priors", "texts", "let_labels"):
            if not isinstance(mapping := getattr(self, name), FrozenDict):
                object.__setattr__(self, name, FrozenDict(mapping))
        if self.kept.sources is not self.sources or self.kept.priors is not self.priors:
            object.__setattr__(self, "kept", Kept(self.sources, self.priors))

    @property
    def tables(self) -> tuple[ProbabilityTable, ...]:
        return self.sources.tables if isinstance(self.sources, WithTables) else ()

    @property
    def stated(self) -> Sequence[Source]:
        """The sources that are not rows of a `table`."""
        return self.sources.stated if isinstance(self.sources, WithTables) else self.sources

    @property
    def remarks(self) -> tuple[str, ...]:
        """Sentences on what was assumed in reading its files."""
        return self.program.remarks if self.program else ()

    def variables_named(self, name: str) -> list[str]:
        """The name as written, or else ignoring case, or else as a label or a question."""
        if name in self.variables:
            return [name]
        return list(self._folded.get(fold(name)) or self._titled.get(_plain(name), []))

    def names_for(self, text: str) -> list[str]:
        """As `variables_named`, or else the lets that have this label."""
        lets = (name for name, label in self.let_labels.items() if _plain(label) == _plain(text))
        return self.variables_named(text) or list(lets)

    @cached_property
    def groups(self) -> Mapping[str, tuple[str, ...]]:
        """The questions under each heading, in declared order."""
        members: dict[str, list[str]] = {}
        for name, question in self.questions.items():
            if question.group is not None:
                members.setdefault(question.group, []).append(name)
        return FrozenDict({heading: tuple(names) for heading, names in members.items()})

    @cached_property
    def _titled(self) -> dict[str, list[str]]:
        names: dict[str, list[str]] = {}
        for name, variable in self.variables.items():
            for title in {_plain(text) for text in (variable.label, variable.ask) if text}:
                names.setdefault(title, []).append(name)
        return names

    @cached_property
    def _folded(self) -> dict[str, list[str]]:
        return by_fold(self.variables)


def _plain(title: str) -> str:
    return " ".join(fold(title).strip("¿? ").split())
