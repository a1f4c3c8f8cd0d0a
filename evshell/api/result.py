"""The result of one consultation."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from evshell.belief.frame import Frame
from evshell.belief.mass import Mass
from evshell.consult.inference import Inference
from evshell.consult.report import (
    Report,
    each_value,
    figures_of,
    make_report,
    modes_named,
    verdict_of,
)
from evshell.consult.verdict import Verdict
from evshell.errors import Error, LimitError
from evshell.io.files import AnyPath
from evshell.language.answers import find_variable
from evshell.language.model import Mode, Query
from evshell.language.propositions import Is, Proposition
from evshell.language.reading import read_proposition, read_queries
from evshell.language.variables import Variable

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from evshell.consult.explanations.compare import Comparison
    from evshell.consult.explanations.conflict import Conflict
    from evshell.consult.explanations.sensitivity import Sensitivity
    from evshell.consult.explanations.steps import Steps
    from evshell.consult.explanations.why import Why
    from evshell.consult.explanations.whynot import WhyNot
    from evshell.consult.questions.ranking import NextQuestion
    from evshell.render.explanations import Explanation

T = TypeVar("T", bound="Explanation")


@dataclass(frozen=True, repr=False)
class Explained(Generic[T]):
    """An explanation that prints as its text. The fields of `data` can be read off it directly."""

    data: T

    def __getattr__(self, name: str) -> Any:
        if name == "data" or name.startswith("_"):
            raise AttributeError(name)
        return getattr(self.data, name)

    def __dir__(self) -> list[str]:
        return ["data", "latex", "markdown", *(field.name for field in fields(self.data))]

    def __repr__(self) -> str:
        from click import unstyle

        from evshell.render.explanations import explanation_text

        return unstyle(explanation_text(self.data))

    def markdown(self) -> str:
        from evshell.render import markdown
        from evshell.render.explanations import explanation_document

        return markdown.document_markdown(explanation_document(self.data))

    def latex(self) -> str:
        """A whole file, ready to compile."""
        from evshell.render import latex
        from evshell.render.explanations import explanation_document

        return latex.document_latex(explanation_document(self.data))

    def _repr_html_(self) -> str:
        from evshell.render import html
        from evshell.render.explanations import explanation_document

        return html.document_cell(explanation_document(self.data))


class Result:
    """Figures are computed when first asked for. `print(result)` shows the file's queries."""

    def __init__(self, inference: Inference) -> None:
        self.inference = inference
        self._visited: dict[tuple[Mode, Variable], Proposition | None] = {}

    def interval(self, proposition: str) -> tuple[float, float]:
        """Bel and Pl of a proposition such as `disease is flu`."""
        return self.inference.bounds([self._proposition(proposition, "ds")])[0]

    def intervals(self, frame: str) -> dict[str, tuple[float, float]]:
        """Bel and Pl of each value of a frame, in declared order."""
        found = self._frame(frame)
        return dict(zip(found.values, self.inference.bounds(each_value(found)), strict=True))

    def masses(self, frame: str) -> Mass:
        """The combined evidence, as it bears on one frame."""
        found = self._frame(frame)
        return Mass.from_masks(Frame(found.values), self.inference.focal_sets(found))

    def probability(self, proposition: str) -> float:
        """The Bayesian mode's figure."""
        return self.inference.probabilities([self._proposition(proposition, "bayes")])[0]

    def certainty(self, proposition: str) -> float | None:
        """The certainty factor, or None where MYCIN's arithmetic gives none."""
        return self.inference.certainties([self._proposition(proposition, "cf")])[0]

    def verdict(self, frame: str, mode: str = "ds") -> Verdict | None:
        """The best values of a frame and their rivals; None if the mode has no figures for it."""
        found, (chosen, *others) = self._frame(frame), modes_named(mode)
        if others:
            raise Error("a verdict is for one mode: ds, bayes or cf")
        return verdict_of(found, chosen, figures_of(self.inference, chosen, each_value(found)))

    def report(self, *queries: str, mode: str = "ds") -> Report:
        """All that `evshell query` shows, as data. With no queries, the file's own."""
        return make_report(self.inference, self._queries(queries), modes_named(mode))

    def why(self, proposition: str | None = None) -> "Explained[Why]":
        """What makes up an interval, and what it would be without each rule and answer.

        Here and below, a frame's name stands for its leading value, and nothing for the leader.
        """
        from evshell.consult.explanations.why import why

        return Explained(why(self.inference, self._subject(proposition)))

    def whynot(self, proposition: str | None = None) -> "Explained[WhyNot]":
        """The rules that could have supported a proposition, and what each lacks."""
        from evshell.consult.explanations.whynot import whynot

        return Explained(whynot(self.inference, self._subject(proposition)))

    def steps(self, frame: str | None = None, full: bool = False) -> "Explained[Steps]":
        """The intersection table of each combination. `full` shortens far less."""
        from evshell.consult.explanations.steps import steps

        return Explained(steps(self.inference, None if frame is None else self._frame(frame), full))

    def conflicts(self) -> "Explained[Conflict]":
        """Who clashes with whom, and by how much."""
        from evshell.consult.explanations.conflict import conflict

        return Explained(conflict(self.inference))

    def compare(self, *queries: str, arithmetic: bool = False) -> "Explained[Comparison]":
        """The three modes side by side, and why they differ."""
        from evshell.consult.explanations.compare import compare

        return Explained(compare(self.inference, self._queries(queries), arithmetic))

    def sensitivity(self, proposition: str | None = None) -> "Explained[Sensitivity]":
        """Which masses matter most, and the smallest change to one that flips the verdict."""
        from evshell.consult.explanations.sensitivity import sensitivity

        return Explained(sensitivity(self.inference, self._subject(proposition)))

    def next_questions(self, mode: str = "ds") -> "list[NextQuestion]":
        """The unanswered questions that can be asked now and bear on the queries, best first."""
        from evshell.consult.questions.ranking import next_questions

        return next_questions(self.inference, modes_named(mode)[0])

    def plot(self, *queries: str, top: int = 20) -> "Figure":
        """The intervals, with Bayes and certainty factors. With no queries, the file's own."""
        from evshell.api import pictures

        return pictures.intervals(self.inference, self._queries(queries), top)

    def plot_arrival(self, *queries: str) -> "Figure":
        """The intervals after each answer in turn or, with no answers, after each `evidence`."""
        from evshell.api import pictures

        return pictures.arrival(self.inference, self._queries(queries))

    def plot_sweep(
        self, name: str, *queries: str, between: tuple[float, float] | None = None
    ) -> "Figure":
        """The intervals over a number, a rule's mass (`chest:2`: its second) or a confidence."""
        from evshell.api import pictures

        return pictures.sweep(self.inference, self._queries(queries), _text(name), between)

    def plot_graph(self, *queries: str, fired: bool = False) -> "Figure":
        """The rules, or those that lead to the queries. `fired` leaves out the rest."""
        from evshell.api import pictures

        return pictures.graph(self.inference, self._queries(queries), fired)

    def write_report(self, path: AnyPath, proposition: str | None = None) -> None:
        """A self-contained HTML page of the case, with pictures and every explanation."""
        from evshell.api.consultation import write_report

        write_report(self.inference, path, None if proposition is None else _text(proposition))

    @property
    def notes(self) -> tuple[str, ...]:
        """The advice that this case calls for."""
        return self.report().notes

    @property
    def conflict(self) -> float:
        """The mass that fell on the empty set, before normalising."""
        return self.inference.conflict

    @property
    def exact(self) -> bool:
        """False if any figure read so far is an estimate."""
        return self.inference.exact

    @property
    def error(self) -> float:
        """A 95% bound on the error of the figures read so far; 0 if they are exact."""
        return self.inference.error

    def _proposition(self, text: str, mode: Mode) -> Proposition:
        """A second value of a frame suggests a loop, so all its values are worked out at once."""
        p = read_proposition(self.inference.kb, _text(text)).proposition
        if isinstance(p, Is) and p.mask.bit_count() == 1:
            key = mode, p.variable
            if self._visited.setdefault(key, p) not in (p, None):
                self._visited[key] = None
                values = [Is(p.variable, 1 << i, p.negated) for i in range(len(p.variable.values))]
                with suppress(LimitError):  # the one that was asked for may still be in reach
                    figures_of(self.inference, mode, values)
        return p

    def _queries(self, texts: Sequence[str]) -> list[Query]:
        return [query for text in texts for query in read_queries(self.inference.kb, _text(text))]

    def _subject(self, text: str | None) -> Query:
        from evshell.consult.explanations.leader import subject

        return subject(self.inference, None if text is None else _text(text))

    def _frame(self, name: str) -> Variable:
        variable = find_variable(self.inference.kb, _text(name))
        if variable.kind != "frame":
            raise Error(f"`{variable.name}` is an input, not a frame: it has no belief of its own")
        return variable

    def __str__(self) -> str:
        from click import unstyle

        from evshell.render.report_text import report_text

        return unstyle(report_text(self.report()))

    def _repr_html_(self) -> str:
        from evshell.render.html import document_cell
        from evshell.render.report_document import titled_blocks

        return document_cell(tuple(titled_blocks(self.report())))

    def __repr__(self) -> str:
        return f"<Result for {self.inference.kb!r}, answers {len(self.inference.answers)}>"


def _text(given: object) -> str:
    if not isinstance(given, str):
        raise Error(f"a frame or proposition is given as text, not as {type(given).__name__}")
    return given
