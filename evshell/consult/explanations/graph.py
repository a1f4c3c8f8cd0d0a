"""The rules around some frames, with what each reads and concludes, and which have fired."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from evshell.consult.explanations.contributors import (
    Contributors,
    Interval,
    best_first,
    by_frame,
    concluded,
    frames_in,
)
from evshell.consult.inference import Inference
from evshell.consult.report import each_value
from evshell.consult.verdict import judge_one
from evshell.errors import LimitError, TotalConflict
from evshell.language.model import Answers, Query, Source, numbers_needed
from evshell.language.phrasing import value_names
from evshell.language.propositions import mentioned
from evshell.language.variables import Variable

# A picture stays legible up to about these.
MOST_RULES, RULES_IF_SHORTENED, MOST_DEPTH, MOST_ARROWS = 90, 36, 6, 8
LARGE = 300  # sources in force; from here the frames go without intervals, to keep it quick


@dataclass(frozen=True, slots=True)
class RuleNode:
    source: Source
    reads: tuple[Variable, ...]
    concludes: tuple[Variable, ...]
    masses: tuple[float, ...] | None  # in this case; None unless it has fired


@dataclass(frozen=True, slots=True)
class RuleGraph:
    asked: tuple[Variable, ...]
    rules: tuple[RuleNode, ...]
    answers: Answers
    reached: frozenset[Variable]  # by a rule that fired, drawn or not
    leaders: Mapping[Variable, tuple[str, Interval]]  # of the frames that something is known about
    rules_in_all: int
    fired_in_all: int
    arrows_left_out: bool
    total_conflict: bool
    error: float


def rule_graph(inference: Inference, queries: Sequence[Query], only_fired: bool) -> RuleGraph:
    """With queries, the rules that lead to them; with none, all that touch the file's own."""
    kb, contributors = inference.kb, Contributors(inference)
    asked = frames_in(query.proposition for query in queries or kb.queries)
    masses = {source: contributors.masses(source) for source in contributors.fired}
    sources = [source for source in kb.sources if source in masses or not only_fired]
    kept = list(_outwards(sources, asked, masses, both_ways=not queries))
    if len(kept) > MOST_RULES:
        kept = kept[:RULES_IF_SHORTENED]
    rules = tuple(
        RuleNode(
            s, tuple(_reads(s)[:MOST_ARROWS]), tuple(concluded(s)[:MOST_ARROWS]), masses.get(s)
        )
        for s in sorted(kept, key=kb.sources.index)
    )
    frames = dict.fromkeys(v for r in rules for v in (*r.concludes, *r.reads) if v.kind == "frame")
    shown = [frame for frame in asked if frame in frames] or asked[:MOST_ARROWS]
    try:
        inference.check()
        leaders = dict(
            _leaders(inference, list(frames) if len(inference.evidence.rules) < LARGE else [])
        )
        total = False
    except TotalConflict:
        leaders, total = {}, True
    except LimitError:  # what fired can be drawn even so
        leaders, total = {}, False
    cut = any(max(len(_reads(s)), len(concluded(s))) > MOST_ARROWS for s in kept)
    return RuleGraph(
        asked=tuple(shown),
        rules=rules,
        answers=inference.answers,
        reached=frozenset(frame for source in masses for frame in concluded(source)),
        leaders=leaders,
        rules_in_all=len(kb.sources),
        fired_in_all=len(masses),
        arrows_left_out=cut,
        total_conflict=total,
        error=inference.error,
    )


def _reads(source: Source) -> list[Variable]:
    return list(dict.fromkeys((*mentioned(source.premise), *numbers_needed(source))))


def _outwards(
    sources: Sequence[Source],
    asked: Sequence[Variable],
    masses: Mapping[Source, tuple[float, ...]],
    both_ways: bool,
) -> Iterator[Source]:
    """From the asked frames outwards, always by the weightiest rule that has fired, if any."""

    def touched(place: int, by_premise: bool = both_ways, by_claim: bool = True) -> list[Variable]:
        source = sources[place]
        return concluded(source) * by_claim + frames_in([source.premise]) * by_premise

    def priority(place: int) -> tuple[float, int]:
        return -sum(masses.get(sources[place], (-1,))), place

    touching = by_frame(range(len(sources)), touched)
    leads_to = partial(touched, by_premise=True, by_claim=both_ways)
    return (sources[place] for place in best_first(asked, touching, leads_to, priority, MOST_DEPTH))


def _leaders(
    inference: Inference, frames: list[Variable]
) -> Iterator[tuple[Variable, tuple[str, Interval]]]:
    inference.bounds([p for frame in frames for p in each_value(frame)])  # one pass for them all
    for frame in frames:
        bounds = inference.bounds(each_value(frame))
        verdict = judge_one(frame, "ds", bounds, inference.error)
        if not verdict.nothing_known:
            value = verdict.ranking[0]
            remark = (
                " (too close to call)" if verdict.too_close else " (tied)" * bool(verdict.best[1:])
            )
            name = value_names(frame)[value] + remark
            yield frame, (name, bounds[frame.values.index(value)])
