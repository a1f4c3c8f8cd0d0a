"""The three modes side by side, and why they differ in this case."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Literal

from evshell.consult.explanations.base import Explanation
from evshell.consult.explanations.contributors import by_frame, concluded, frames_in
from evshell.consult.explanations.measures import Measures, measures
from evshell.consult.inference import Inference
from evshell.consult.report import Report, each_value, make_report
from evshell.engine import Trace, trace
from evshell.language.model import Answer, Query, Source
from evshell.language.propositions import Is, Proposition, conjuncts, mentioned, tidy
from evshell.language.variables import Variable, members

VISIBLE = 5e-4  # a difference that shows in three decimals
MOST_ANCESTORS = 30  # conclusions that are followed back from one rule, to find shared doubt

Cause = Literal[
    "ignorance",  # Bayes shares out what the interval leaves open. Figures: Bel, Pl, share
    "odds",  # Bayes needs odds for frames that the others leave open. Figures: after, before
    "prior",  # figures: P, and P with no priors
    "counted twice",  # rules that rest on one doubtful thing
    "threshold",  # figures: the premise's factor
    "weakest link",  # `and` takes the minimum of several doubtful conditions. Figures: that
    "sets",  # a conclusion's mass goes in full to each value that it names
    "rivals",  # factors do not compete. Figures: the sum of a frame's positive factors
    "backwards",  # evidence on a conclusion does not flow back to the premise
]


@dataclass(frozen=True, slots=True)
class Difference:
    cause: Cause
    query: Query | None = None
    variable: Variable | None = None
    sources: tuple[Source, ...] = ()
    figures: tuple[float, ...] = ()


@dataclass(frozen=True, slots=True)
class Comparison(Explanation):
    report: Report
    threshold: float
    differences: tuple[Difference, ...]
    arithmetic: Trace | None  # on request; only the rules and steps behind the queries


@dataclass(frozen=True, slots=True)
class CertaintySteps(Explanation):
    arithmetic: Trace
    measures: tuple[Measures, ...]


def compare(
    inference: Inference, queries: Sequence[Query] = (), arithmetic: bool = False
) -> Comparison:
    report = make_report(inference, queries, ("ds", "bayes", "cf"))
    working = trace(inference.kb, inference.answers, inference.options.threshold)
    asked = frames_in(row.query.proposition for row in report.rows)
    chain = _BackwardChain(inference, working, asked)
    differences = (*_bayes(inference, report), *chain.differences(), *_rivals(report, working))
    shown = chain.trace() if arithmetic else None
    return Comparison(report, working.threshold, differences, shown, error=report.error)


def certainty_steps(inference: Inference, queries: Sequence[Query] = ()) -> CertaintySteps:
    working = trace(inference.kb, inference.answers, inference.options.threshold)
    asked = frames_in(query.proposition for query in queries or inference.kb.queries)
    used = _BackwardChain(inference, working, asked).trace()
    return CertaintySteps(used, measures(used))


def _bayes(inference: Inference, report: Report) -> Iterator[Difference]:
    """The way from an interval to Bayes's figure, in three steps that each start from the last.

    Sharing out gives Pl(x) / sum of Pl(y) over the frame's values (Cobb and Shenoy 2006, the
    plausibility transform). Then come even odds on frames that no rule concludes, then the priors.
    """
    rows = [row for row in report.rows if row.figures.get("ds") and row.figures.get("bayes")]
    if not rows:
        return
    queries = [row.query for row in rows]
    asked = [query.proposition for query in queries]
    plain = without_priors(inference)
    even, final = plain.probabilities(asked), inference.probabilities(asked)
    shared = _shared_out(inference, asked, even)
    error = plain.error + inference.error
    intervals = zip(queries, inference.bounds(asked), shared, strict=True)
    if open_ := [row for row in intervals if row[1][1] - row[1][0] > VISIBLE + 2 * error]:
        query, interval, share = max(open_, key=lambda row: (bool(row[0].whole), sum(row[1])))
        yield Difference("ignorance", query, figures=(*interval, share))
    yield from _widest("odds", zip(queries, even, shared, strict=True), error * len(rows))
    yield from _widest("prior", zip(queries, final, even, strict=True), error)


def without_priors(inference: Inference) -> Inference:
    if not inference.kb.priors:
        return inference
    return Inference(replace(inference.kb, priors={}), inference.answers, inference.options)


def _shared_out(inference: Inference, asked: list[Proposition], even: list[float]) -> list[float]:
    """The plausibility transform of each set of values. Over several frames, `even` stands in."""
    bounds = {frame: inference.bounds(each_value(frame)) for frame in frames_in(asked)}
    totals = {frame: sum(pl for _, pl in each) for frame, each in bounds.items()}
    shared = list(even)
    for row, p in enumerate(map(tidy, asked)):
        if isinstance(p, Is):
            shared[row] = (
                sum(bounds[p.variable][i][1] for i in members(p.holds)) / totals[p.variable]
            )
    return shared


def _widest(
    cause: Cause, rows: Iterable[tuple[Query, float, float]], error: float
) -> Iterator[Difference]:
    """The query on which two figures differ most, if they visibly do."""
    widest = max(rows, key=lambda row: round(abs(row[1] - row[2]), 9), default=None)
    if widest and abs(widest[1] - widest[2]) > VISIBLE + error:
        yield Difference(cause, widest[0], figures=widest[1:])


def _rivals(report: Report, working: Trace) -> Iterator[Difference]:
    for frame in frames_in(row.query.proposition for row in report.rows):
        favoured = [factor for factor in working.factors[frame.name] or () if factor > 0]
        # Factors that only repeat a distribution, as a network's first tables do, compete already.
        if len(favoured) > 1 and report.conflict and abs(sum(favoured) - 1) > VISIBLE:
            yield Difference("rivals", variable=frame, figures=(sum(favoured),))


class _BackwardChain:
    """The rules that MYCIN's backward chaining consults for some frames."""

    def __init__(self, inference: Inference, working: Trace, asked: list[Variable]) -> None:
        self.answers, self.working, self.asked = inference.answers, working, asked
        live = [firing for firing in working.firings if firing.outcome != "silent"]
        self.concluding = by_frame(live, lambda firing: concluded(firing.source))
        self.frames = dict.fromkeys(asked)
        waiting = list(asked)
        for frame in waiting:
            for earlier in frames_in(firing.source.premise for firing in self.concluding[frame]):
                if earlier not in self.frames:
                    self.frames[earlier] = None
                    waiting.append(earlier)
        used = {firing.source for frame in self.frames for firing in self.concluding[frame]}
        self.firings = [firing for firing in live if firing.source in used]
        self.unused = [firing.source for firing in live if firing.source not in used]

    def trace(self) -> Trace:
        """The working, cut down to these rules."""
        used = tuple(step for step in self.working.steps if step.frame in self.frames)
        return replace(self.working, firings=tuple(self.firings), steps=used)

    def differences(self) -> Iterator[Difference]:
        for frame in self.frames:
            yield from self._counted_twice(frame)
        for firing in self.firings:
            source, premise = firing.source, firing.premise or 0.0
            if firing.outcome == "under threshold" and premise > 0:
                yield Difference("threshold", sources=(source,), figures=(premise,))
            if firing.outcome == "fired":
                parts = conjuncts(source.premise)
                if premise < 1 and sum(any(map(self._doubtful, mentioned(p))) for p in parts) > 1:
                    yield Difference("weakest link", sources=(source,), figures=(premise,))
                if any(self._names_several(claim.conclusion) for claim in source.claims):
                    yield Difference("sets", sources=(source,))
        yield from self._backwards()

    def _names_several(self, p: Proposition) -> bool:
        if not isinstance(p, Is) or p.negated:
            return False
        return p.mask.bit_count() > 1 and p.variable in self.asked

    def _doubtful(self, variable: Variable) -> bool:
        if variable.kind == "frame":
            return any(0 < abs(f) < 1 for f in self.working.factors[variable.name] or ())
        answer = self.answers.get(variable.name)
        return isinstance(answer, Answer) and answer.confidence < 1

    def _doubts_behind(self, source: Source) -> list[Variable]:
        """The doubtful answers and conclusions that a rule rests on, the nearest first."""
        found = list(filter(self._doubtful, mentioned(source.premise)))
        seen = set(found)
        for variable in islice(found, MOST_ANCESTORS):
            for firing in self.concluding.get(variable, ()):
                for earlier in mentioned(firing.source.premise) if firing.steps else ():
                    if earlier not in seen and self._doubtful(earlier):
                        seen.add(earlier)
                        found.append(earlier)
        return found

    def _counted_twice(self, frame: Variable) -> Iterator[Difference]:
        resting: dict[tuple[Variable, str], dict[Source, None]] = defaultdict(dict)
        for firing in self.concluding[frame] if len(self.concluding[frame]) > 1 else ():
            values = [s.value for s in firing.steps if s.frame is frame and s.contribution]
            for doubt in self._doubts_behind(firing.source) if values else ():
                for value in values:
                    resting[doubt, value][firing.source] = None
        told = set()
        for (doubt, _), sources in resting.items():
            if len(sources) > 1 and (rules := tuple(sources)) not in told:
                told.add(rules)
                yield Difference("counted twice", variable=doubt, sources=rules)

    def _backwards(self) -> Iterator[Difference]:
        reading = (
            s for s in self.unused if not self.frames.keys().isdisjoint(mentioned(s.premise))
        )
        for frame, sources in by_frame(reading, concluded).items():
            if frame.name in self.answers:
                yield Difference("backwards", variable=frame, sources=tuple(sources))
