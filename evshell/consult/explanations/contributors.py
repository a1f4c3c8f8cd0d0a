"""What contributes to a case: its rules, evidence and answers, and which rules have fired."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from heapq import heappop, heappush
from math import inf
from typing import Any, TypeVar

from evshell.consult.inference import Inference
from evshell.engine import (
    Figures,
    GroundRule,
    Variant,
    answer_name,
    can_fire,
    masses,
    values_of,
    vary,
)
from evshell.language.model import Answer, Source, numbers_needed
from evshell.language.propositions import (
    TRUE,
    Is,
    Join,
    Proposition,
    Relation,
    conditions,
    enough,
    mentioned,
)
from evshell.language.variables import Variable

T = TypeVar("T")
Interval = tuple[float, float]  # Bel and Pl
ROUNDING = 1e-12  # the most that floating point leaves in a figure near 1


@dataclass(frozen=True, slots=True)
class Observation:
    """A question and its answer, or None if it has none."""

    variable: Variable
    answer: Answer | float | None

    @property
    def name(self) -> str:
        return answer_name(self.variable.name)


Contributor = Source | Observation


def noise(*figures: float) -> float:
    """The greatest difference between such figures that may be rounding. Tiny ones have less."""
    return min(ROUNDING, 1e-4 * max(figures))


def descending(figure: float) -> float:
    """A key that sorts the greatest first, and lets no rounding noise break a tie."""
    return -float(f"{figure:.8g}")


def frames_in(propositions: Iterable[Proposition]) -> list[Variable]:
    return list({v: None for p in propositions for v in mentioned(p) if v.kind == "frame"})


def concluded(source: Source) -> list[Variable]:
    return frames_in(claim.conclusion for claim in source.claims)


def restricted(inference: Inference, rules: Sequence[GroundRule]) -> Inference:
    """The same case on only some of its evidence."""
    part = Inference(inference.kb, inference.answers, inference.options)
    part.evidence = replace(inference.evidence, rules=list(rules))
    return part


def varied(
    inference: Inference, asked: Sequence[Proposition], variants: Sequence[Variant]
) -> Figures:
    """The case's figures, with a column for each variant."""
    estimated = (inference.bounds(asked), inference.conflict) if inference.errors["ds"] else None
    return vary(inference.evidence, asked, variants, inference.options, estimated)


def mass_function(rule: GroundRule, frame: Variable) -> dict[int, float]:
    """Of a rule about one frame alone: the mass on each set of its values."""
    found: dict[int, float] = defaultdict(float)
    for outcome, weight in zip(rule.outcomes, rule.weights, strict=True):
        found[values_of(outcome, frame)] += float(weight)
    return {mask: mass for mask, mass in found.items() if mass}


def by_frame(
    items: Iterable[T], frames_of: Callable[[T], Iterable[Variable]]
) -> dict[Variable, list[T]]:
    index = defaultdict(list)
    for item in items:
        for frame in frames_of(item):
            index[frame].append(item)
    return index


def best_first(
    start: Iterable[Variable],
    touching: dict[Variable, list[T]],
    leads_to: Callable[[T], Iterable[Variable]],
    priority: Callable[[T], Any],
    most_depth: float = inf,
) -> Iterator[T]:
    """Best-first search of the rule graph, outwards from some frames. No priorities may tie."""
    frontier: list[tuple[Any, int, T]] = []
    seen: set[T] = set()
    frames, depth = start, 0
    while True:
        for frame in frames if depth < most_depth else ():
            for item in set(touching.pop(frame, ())) - seen:
                seen.add(item)
                heappush(frontier, (priority(item), depth + 1, item))
        if not frontier:
            return
        _, depth, item = heappop(frontier)
        yield item
        frames = leads_to(item)


class Contributors:
    """The sources that the answers have not silenced, and the answers themselves."""

    def __init__(self, inference: Inference) -> None:
        kb, self.answers = inference.kb, inference.answers
        self.case = inference.evidence.cases
        self._masses: dict[Source, tuple[float, ...]] = {}
        active = {each.name for each in inference.evidence.rules}
        self.sources = [s for s in kb.sources if s.name in active or self._weightless(s)]
        self.given = [
            Observation(kb.variables[name], answer) for name, answer in self.answers.items()
        ]
        self.by_name: dict[str, Contributor] = {s.name: s for s in self.sources}
        self.by_name |= {given.name: given for given in self.given}
        structure = inference.evidence.structure
        self.varying = {name: c for name, c in self.by_name.items() if name not in structure}
        # The values of each frame that nothing speaks against.
        self._unopposed: dict[Variable, int] = {
            given.variable: given.answer.mask
            for given in self.given
            if given.variable.kind == "frame" and isinstance(given.answer, Answer)
        }
        # And those that no certain evidence has ruled out.
        self._left: dict[Variable, int] = {}
        for each in inference.evidence.rules:
            if each.premise is TRUE and len(each.outcomes) == 1 and len(each.frames) == 1:
                frame, allowed = each.frames[0], values_of(each.outcomes[0], each.frames[0])
                self._left[frame] = self._left.get(frame, allowed) & allowed
        self.fired = self._fire([source for source in self.sources if source.name in active])

    def _weightless(self, source: Source) -> bool:
        """Of a source that gave no rule: whether that is only because its masses come to 0."""
        return bool(can_fire(source.premise, self.case)) and not self.missing(source)

    def has_fired(self, contributor: Contributor) -> bool:
        return isinstance(contributor, Observation) or contributor in self.fired

    def missing(self, source: Source) -> list[Variable]:
        return [v for v in numbers_needed(source) if v.name not in self.answers]

    def masses(self, source: Source) -> tuple[float, ...]:
        """Its claims' masses in this case, after its reliability."""
        if source not in self._masses:
            self._masses[source] = tuple(map(float, masses(source, self.case).claims))
        return self._masses[source]

    def answers_to(self, variables: Iterable[Variable]) -> tuple[Observation, ...]:
        return tuple(Observation(v, self.answers.get(v.name)) for v in dict.fromkeys(variables))

    def backed(self, p: Proposition) -> bool:
        """Whether answers and fired rules point to a premise, however weakly."""
        if isinstance(p, Join):
            return bool(enough(p, map(self.backed, p.parts)))
        if isinstance(p, Relation):
            return all(frame in self._unopposed for frame in mentioned(p))
        if isinstance(p, Is) and p.variable.kind == "frame":
            rivals = self._unopposed.get(p.variable, p.variable.everything) & ~p.holds
            return not rivals and self.attainable(p)
        return bool(can_fire(p, self.case))

    def attainable(self, p: Proposition) -> bool:
        """Whether a premise could still come true, with no answer taken back."""
        if isinstance(p, Join):
            return bool(enough(p, map(self.attainable, p.parts)))
        if isinstance(p, Is) and p.variable in self._left:
            return bool(self._left[p.variable] & p.holds)
        return bool(can_fire(p, self.case)) or any(v.name not in self.answers for v in mentioned(p))

    def _fire(self, sources: list[Source]) -> set[Source]:
        """Forward chaining. It only sorts rules for the telling; no figure depends on it."""
        fired: set[Source] = set()
        waiting: dict[Variable, dict[Source, None]] = defaultdict(dict)
        while sources:
            source = sources.pop()
            if source in fired:
                continue
            if not self.backed(source.premise):
                for frame in mentioned(source.premise):
                    waiting[frame][source] = None
                continue
            fired.add(source)
            for condition in (c for claim in source.claims for c in conditions(claim.conclusion)):
                holds = condition.holds if isinstance(condition, Is) else 0
                for frame in mentioned(condition):
                    before = self._unopposed.get(frame)
                    self._unopposed[frame] = holds if before is None else before & holds
                    if self._unopposed[frame] != before:
                        sources += waiting.pop(frame, ())
        return fired
