"""The result of one consultation."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Literal, cast, overload

from evshell.api.explained import Explained
from evshell.api.options import ExplanationKind, Mode, ModeChoice
from evshell.api.phrases import spelled_out
from evshell.belief.frame import Frame
from evshell.belief.mass import Mass
from evshell.consult.inference import Inference
from evshell.consult.notes import amounts
from evshell.consult.report import (
    Report,
    chosen_modes,
    figures_of,
    make_report,
    modes_named,
    verdict_on,
)
from evshell.consult.verdict import Verdict
from evshell.errors import Error, LimitError, TotalConflict
from evshell.io.files import AnyPath
from evshell.language.answers import find_variable
from evshell.language.model import Query, RuleBase
from evshell.language.propositions import Is, Proposition
from evshell.language.reading import read_proposition, read_queries, read_reported
from evshell.language.variables import Variable
from evshell.language.writing import quote
from evshell.render.formats import Renderable
from evshell.words import shown

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from evshell.api import explained
    from evshell.consult.explanations.base import Explanation
    from evshell.consult.questions.credit import NextQuestion
    from evshell.render.document import Document
    from evshell.render.report.schema import ReportData


class Result(Renderable):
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
        return dict(zip(found.values, self.inference.intervals(found), strict=True))

    def masses(self, frame: str) -> Mass:
        """The combined evidence, as it bears on one frame."""
        from evshell.consult.explanations.marginals import marginal

        found = self._frame(frame)
        masses = marginal(self.inference, found) or self.inference.focal_sets(found)
        return Mass.from_masks(Frame(found.values), masses)

    def probability(self, proposition: str) -> float:
        """The Bayesian mode's figure."""
        return self.inference.probabilities([self._proposition(proposition, "bayes")])[0]

    def certainty(self, proposition: str) -> float | None:
        """The certainty factor, or None where MYCIN's arithmetic gives none."""
        return self.inference.certainties([self._proposition(proposition, "cf")])[0]

    def number(self, name: str) -> float | None:
        """A number, or a `let` that computes one; None if it lacks an answer or is undefined."""
        asked, quantities = read_reported(self.inference.kb, _text(name))
        if asked or len(quantities) != 1:
            raise Error(f"{shown(name)} is not one number, or a `let` that computes one")
        return amounts(self.inference, quantities)[0].value

    def verdict(self, frame: str, mode: Mode | None = None) -> Verdict | None:
        """The best values of a frame and their rivals; None if the mode has no figures for it.

        With no mode it is that of ds, whose `reversal` says if the file's prior overturns it.
        """
        chosen, *others = (None,) if mode is None else modes_named(mode)
        if others:
            raise Error("a verdict is for one mode: ds, bayes or cf")
        return verdict_on(self.inference, self._frame(frame), chosen)

    def report(self, *queries: str, mode: ModeChoice | None = None) -> Report:
        """All that `evshell query` shows, as data. With no queries, the file's own.

        With no mode, it has the figures of ds and, if the file has priors, those of Bayes.
        """
        modes = None if mode is None else modes_named(mode)
        wanted = [read_reported(self.inference.kb, self._spelled_out(text)) for text in queries]
        asked = [query for propositions, _ in wanted for query in propositions]
        quantities = [quantity for _, numbers in wanted for quantity in numbers]
        return make_report(self.inference, asked, modes, quantities)

    def to_dict(self, *queries: str, mode: ModeChoice | None = None) -> ReportData:
        """What `evshell query --json` prints, as dictionaries and lists."""
        from evshell.render.report.json import report_data

        return report_data(self.report(*queries, mode=mode))

    def to_json(self, *queries: str, mode: ModeChoice | None = None) -> str:
        from evshell.render.report.json import json_text

        return json_text(self.to_dict(*queries, mode=mode))

    def clash_json(self, clash: TotalConflict) -> str:
        """What `--json` prints in place of figures, when reading them has raised `clash`."""
        from evshell.render.report.json import json_text, total_conflict_data

        conflict = self.inference.conflict_if_cheap  # under 1 if only a prior is contradicted
        return json_text({"conflict": conflict} | total_conflict_data(clash))

    def explain(
        self,
        kind: ExplanationKind = "why",
        subject: str | None = None,
        *,
        mode: ModeChoice | None = None,
        full: bool = False,
        by_answers: bool = False,
    ) -> Explained[Explanation]:
        """Any explanation in any mode. The methods below are short ways to call it.

        As the subject, a frame's name stands for its leading value, and None for the leader.
        `full` shortens steps far less, and adds the certainty-factor arithmetic to a comparison.
        `by_answers` takes steps in the order of the answers, not of the file.
        """
        from evshell.consult.explanations.dispatch import explain

        about = None if subject is None else self._spelled_out(subject)
        found = explain(self.inference, kind, about, self.first_mode(mode), full, by_answers)
        return Explained(found, self.inference)

    def first_mode(self, mode: ModeChoice | None = None) -> Mode:
        """The mode that leads a report. If none is named, Bayes stands in for ds out of reach."""
        kb = self.inference.kb
        first, *others = chosen_modes(kb, mode)
        if others and mode is None:
            try:
                self.inference.bounds([query.proposition for query in kb.queries])
            except LimitError:
                return others[0]
            except TotalConflict:
                pass  # which is for the caller to raise, or to explain
        return first

    @overload
    def why(
        self, proposition: str | None = None, *, mode: Literal["ds"] = "ds"
    ) -> explained.Why: ...

    @overload
    def why(
        self, proposition: str | None = None, *, mode: Literal["bayes", "cf"]
    ) -> explained.Influence: ...

    def why(self, proposition: str | None = None, *, mode: Mode = "ds") -> Explained[Explanation]:
        """What makes up a figure, and what it would be without each rule or answer."""
        return self.explain("why", proposition, mode=mode)

    def whynot(self, proposition: str | None = None) -> explained.WhyNot:
        """The rules that could have supported a proposition, and what each lacks."""
        return cast("explained.WhyNot", self.explain("whynot", proposition))

    @overload
    def steps(
        self,
        frame: str | None = None,
        full: bool = False,
        *,
        mode: Literal["ds"] = "ds",
        by_answers: bool = False,
    ) -> explained.Steps: ...

    @overload
    def steps(
        self,
        frame: str | None = None,
        full: bool = False,
        *,
        mode: Literal["bayes"],
        by_answers: bool = False,
    ) -> explained.BayesSteps: ...

    @overload
    def steps(
        self,
        frame: str | None = None,
        full: bool = False,
        *,
        mode: Literal["cf"],
        by_answers: bool = False,
    ) -> explained.CertaintySteps: ...

    def steps(
        self,
        frame: str | None = None,
        full: bool = False,
        *,
        mode: Mode = "ds",
        by_answers: bool = False,
    ) -> Explained[Explanation]:
        """The working, as one would do it by hand in that mode. `full` shortens far less."""
        subject = self._declared(frame)
        return self.explain("steps", subject, mode=mode, full=full, by_answers=by_answers)

    def subsets(self, frame: str | None = None) -> explained.Subsets:
        """Every subset of a small frame, with its mass, belief and plausibility."""
        return cast("explained.Subsets", self.explain("subsets", self._declared(frame)))

    def conflicts(self) -> explained.Conflict:
        """Who clashes with whom, and by how much."""
        return cast("explained.Conflict", self.explain("conflict"))

    def compare(self, *queries: str, arithmetic: bool = False) -> explained.Comparison:
        """The three modes side by side, and why they differ."""
        subject = joined(self.inference.kb, queries)
        return cast("explained.Comparison", self.explain("compare", subject, full=arithmetic))

    def sensitivity(self, proposition: str | None = None) -> explained.Sensitivity:
        """Which masses matter most, and the smallest change to one that flips the verdict."""
        return cast("explained.Sensitivity", self.explain("sensitivity", proposition))

    def combine(self, frame: str | None = None) -> explained.Combinations:
        """One frame under every rule of combination."""
        return cast("explained.Combinations", self.explain("combine", self._declared(frame)))

    def next_questions(self, mode: ModeChoice | None = None) -> list[NextQuestion]:
        """The unanswered questions that can be asked now and bear on the queries, best first."""
        from evshell.consult.questions.ranking import next_questions

        return next_questions(self.inference, self.first_mode(mode))

    def plot(self, *queries: str, top: int = 20) -> Figure:
        """The intervals, with Bayes and certainty factors. With no queries, the file's own."""
        from evshell.api import pictures

        return pictures.intervals(self.inference, self._queries(queries), top)

    def plot_arrival(self, *queries: str) -> Figure:
        """The intervals after each answer in turn or, with no answers, after each `evidence`."""
        from evshell.api import pictures

        return pictures.arrival(self.inference, self._queries(queries))

    def plot_sweep(
        self, name: str, *queries: str, between: tuple[float, float] | None = None
    ) -> Figure:
        """The intervals over a number, a rule's mass (`chest:2`: its second) or a confidence."""
        from evshell.api import pictures

        return pictures.sweep(self.inference, self._queries(queries), _text(name), between)

    def plot_graph(self, *queries: str, fired: bool = False) -> Figure:
        """The rules, or those that lead to the queries. `fired` leaves out the rest."""
        from evshell.api import pictures

        return pictures.graph(self.inference, self._queries(queries), fired)

    def write_report(
        self,
        path: AnyPath,
        proposition: str | None = None,
        *,
        full: bool = False,
        replace: bool = False,
    ) -> None:
        """A self-contained HTML page of the case, with pictures and every explanation."""
        from evshell.api.report_page import write_report

        about = None if proposition is None else _text(proposition)
        write_report(self.inference, path, about, full, replace=replace)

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
        try:
            p = read_proposition(self.inference.kb, _text(text)).proposition
        except Error:  # tried second, so that a loop over values reads each only once
            p = read_proposition(self.inference.kb, self._spelled_out(text)).proposition
        if isinstance(p, Is) and p.mask.bit_count() == 1:
            key = mode, p.variable
            if self._visited.setdefault(key, p) not in (p, None):
                self._visited[key] = None
                values = [Is(p.variable, 1 << i, p.negated) for i in range(len(p.variable.values))]
                with suppress(LimitError):  # the one that was asked for may still be in reach
                    figures_of(self.inference, mode, values)
        return p

    def _queries(self, texts: Sequence[str]) -> list[Query]:
        kb = self.inference.kb
        return [query for text in texts for query in read_queries(kb, self._spelled_out(text))]

    def _spelled_out(self, text: str) -> str:
        return spelled_out(self.inference.kb, _text(text))

    def _declared(self, frame: str | None) -> str | None:
        return None if frame is None else self._frame(frame).name

    def _frame(self, name: str) -> Variable:
        variable = find_variable(self.inference.kb, _text(name))
        if variable.kind != "frame":
            raise Error(f"`{variable.name}` is an input, not a frame: it has no belief of its own")
        return variable

    def document(self) -> Document:
        from evshell.render.report.document import titled_blocks

        return tuple(titled_blocks(self.report()))

    def __repr__(self) -> str:
        return f"<Result for {self.inference.kb!r}, answers {len(self.inference.answers)}>"


def joined(kb: RuleBase, queries: Sequence[str]) -> str | None:
    """Several queries as one text. In a list, a name with spaces needs its quotation marks."""
    names = {*kb.variables, *kb.lets}
    return ", ".join(quote(each) if _text(each) in names else each for each in queries) or None


def _text(given: object) -> str:
    if not isinstance(given, str):
        raise Error(f"a frame or proposition is given as text, not as {type(given).__name__}")
    return given
