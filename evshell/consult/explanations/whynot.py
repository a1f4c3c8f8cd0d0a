"""Why a proposition has no more support: the rules that could give it, and what each lacks."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from evshell.consult.explanations.base import Explanation
from evshell.consult.explanations.contributors import (
    Contributors,
    Interval,
    Observation,
    by_frame,
    concluded,
    descending,
    frames_in,
    noise,
)
from evshell.consult.explanations.marginals import quick_bounds
from evshell.consult.explanations.why import Effect, effects
from evshell.consult.inference import Inference
from evshell.language.model import Query, Source
from evshell.language.propositions import (
    Is,
    Or,
    Proposition,
    any_of,
    conditions,
    conjuncts,
    mentioned,
    tidy,
)
from evshell.language.variables import Variable

MOST_RULES = (6, 3, 2)  # shown at each depth of the chain
MOST_NESTED = 10  # and below the first depth, in all

# An answer is missing; the answers rule it out; nothing points to a conclusion that it needs.
Gap = Literal["unanswered", "unmet", "unsupported"]
# It concludes the proposition; it names it among others, or a part of it; it denies some rival.
Bearing = Literal["direct", "partial", "elimination"]
_BEARINGS: tuple[Bearing, ...] = ("direct", "partial", "elimination")


@dataclass(frozen=True, slots=True)
class Lack:
    condition: Proposition | None  # None if it is the rule's mass that needs the answers
    gap: Gap
    answers: tuple[Observation, ...]  # the questions that it turns on, answered or not
    rules: tuple["Candidate", ...] = ()  # those that could establish it
    rules_left_out: int = 0
    told: bool = False  # whether those rules are listed earlier


@dataclass(frozen=True, slots=True)
class Candidate:
    source: Source
    bearing: Bearing
    lacks: tuple[Lack, ...]  # none if it applies
    masses: tuple[float, ...]  # in this case, if it applies


@dataclass(frozen=True, slots=True)
class WhyNot(Explanation):
    query: Query
    bel: float
    pl: float
    conflict: float
    blocked: tuple[Candidate, ...]  # the nearest to firing first
    blocked_left_out: int
    applied: tuple[Candidate, ...]
    against: tuple[Effect, ...]  # those without which Pl would be higher
    beliefs: Mapping[Proposition, Interval]  # of the unsupported conditions, where that is quick


def whynot(inference: Inference, query: Query) -> WhyNot:
    p = query.proposition
    ((bel, pl),) = inference.bounds([p])
    contributors = Contributors(inference)
    search = _RuleSearch(inference, contributors)
    found = search.candidates(p)
    blocked = [each for each in found if each.lacks]
    naming = [each for each in blocked if each.bearing != "elimination"]
    shown = tuple(search.deepen(each, 1) for each in (naming or blocked)[: MOST_RULES[0]])
    wanted = [
        lack.condition
        for each in shown
        for lack in each.lacks
        if lack.gap == "unsupported" and isinstance(lack.condition, Is)
    ]
    sources, error = effects(inference, contributors, p) if pl < 1 else ((), 0.0)
    against = [each for each in sources if each.pl_without - pl > noise(each.pl_without) + error]
    return WhyNot(
        query,
        bel,
        pl,
        inference.conflict,
        blocked=shown,
        blocked_left_out=len(blocked) - len(shown),
        applied=tuple(each for each in found if not each.lacks),
        against=tuple(sorted(against, key=lambda effect: descending(effect.pl_without))),
        beliefs=quick_bounds(inference, wanted),
        error=max(error, inference.errors["ds"]),
    )


class _RuleSearch:
    def __init__(self, inference: Inference, contributors: Contributors) -> None:
        self.contributors, self.room = contributors, MOST_NESTED
        self.questions = inference.kb.questions
        self.told: set[Proposition] = set()
        self.concluding = by_frame(inference.kb.sources, concluded)

    def candidates(self, p: Proposition) -> list[Candidate]:
        """Those that answers could still complete come before those that answers have barred."""
        found, goal = [], tidy(p)
        for source in {s: None for frame in mentioned(p) for s in self.concluding[frame]}:
            if bearing := _bearing(source, goal):
                lacks = tuple(self._lacks(source))
                masses = () if lacks else self.contributors.masses(source)
                found.append(Candidate(source, bearing, lacks, masses))
        return sorted(
            found, key=lambda c: (_BEARINGS.index(c.bearing), _barred(c.lacks), len(c.lacks))
        )

    def _lacks(self, source: Source) -> Iterator[Lack]:
        contributors = self.contributors
        named: set[Variable] = set()
        for p in conjuncts(source.premise):
            if not contributors.backed(p):
                answers = contributors.answers_to(
                    v for v in mentioned(p) if v.name in self.questions
                )
                named.update(mentioned(p))
                gap: Gap = "unsupported" if frames_in([p]) else "unanswered"
                yield Lack(p, gap if contributors.attainable(p) else "unmet", answers)
        if missing := [v for v in contributors.missing(source) if v not in named]:
            yield Lack(None, "unanswered", contributors.answers_to(missing))

    def deepen(self, candidate: Candidate, depth: int) -> Candidate:
        """With the rules behind each conclusion that it lacks, unless an answer bars it anyway."""
        if _barred(candidate.lacks):
            return candidate
        return replace(
            candidate, lacks=tuple(self._behind(lack, depth) for lack in candidate.lacks)
        )

    def _behind(self, lack: Lack, depth: int) -> Lack:
        if lack.gap != "unsupported" or lack.condition is None:
            return lack
        needed = any_of(p for p in conditions(lack.condition) if frames_in([p]))
        if needed in self.told:
            return replace(lack, told=True)
        behind = [each for each in self.candidates(needed) if each.lacks]
        kept = behind[: min(MOST_RULES[depth], self.room)] if depth < len(MOST_RULES) else []
        if kept:
            self.told.add(needed)
            self.room -= len(kept)
        rules = tuple(self.deepen(each, depth + 1) for each in kept)
        return replace(lack, rules=rules, rules_left_out=len(behind) - len(kept))


def _bearing(source: Source, goal: Proposition) -> Bearing | None:
    claims = [c.conclusion for c in source.claims if _favours(tidy(c.conclusion), goal)]
    if not claims:
        return None
    if any(_implies(tidy(claim), goal) for claim in claims):
        return "direct"
    return "elimination" if all(isinstance(p, Is) and p.negated for p in claims) else "partial"


def _barred(lacks: Sequence[Lack]) -> bool:
    return any(lack.gap == "unmet" for lack in lacks)


def _implies(claim: Proposition, goal: Proposition) -> bool:
    """Judged condition by condition, so it may miss an implication but never invents one."""

    def gives(wanted: Proposition) -> bool:
        if isinstance(wanted, Or):
            return claim == wanted or any(_implies(claim, part) for part in wanted.parts)
        return any(
            said.variable is wanted.variable and not said.holds & ~wanted.holds
            if isinstance(said, Is) and isinstance(wanted, Is)
            else said == wanted
            for said in conjuncts(claim)
        )

    return all(map(gives, conjuncts(goal)))


def _favours(claim: Proposition, goal: Proposition) -> bool:
    """Whether it leaves some of the goal standing and rules out some of its rivals."""
    for said in conditions(claim):
        for wanted in conditions(goal):
            if isinstance(said, Is) and isinstance(wanted, Is):
                rivals = said.variable.everything & ~(said.holds | wanted.holds)
                if said.variable is wanted.variable and said.holds & wanted.holds and rivals:
                    return True
            elif not set(mentioned(said)).isdisjoint(mentioned(wanted)):
                return True
    return False
