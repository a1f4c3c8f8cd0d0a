"""Why a proposition has no more support: the rules that could give it, and what each lacks."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from evshell.engine.inference import Inference
from evshell.engine.pieces import conjuncts, tidy
from evshell.explain.why import Effect, effects
from evshell.explain.witnesses import NOTICEABLE, Given, Interval, Witnesses, concluded, frames_in
from evshell.language.model import Query, Source
from evshell.language.propositions import Is, Or, Proposition, conditions, mentioned
from evshell.language.variables import Variable

MOST_RULES = (6, 3, 2)  # shown at each depth of the chain
MOST_NESTED = 12  # and below the first depth, in all

# An answer is missing; the answers do not meet it; nothing points to a conclusion that it needs.
Gap = Literal["unanswered", "unmet", "unsupported"]


@dataclass(frozen=True, slots=True)
class Lack:
    condition: Proposition | None  # None if it is the rule's mass that needs the answers
    gap: Gap
    answers: tuple[Given, ...]  # the questions that it turns on, answered or not
    rules: tuple["Candidate", ...] = ()  # those that could establish it
    rules_left_out: int = 0


@dataclass(frozen=True, slots=True)
class Candidate:
    source: Source
    direct: bool  # False if it only narrows the field, or bears on a part of the proposition
    lacks: tuple[Lack, ...]  # none if it applies
    masses: tuple[float, ...]  # in this case, if it applies


@dataclass(frozen=True, slots=True)
class WhyNot:
    query: Query
    bel: float
    pl: float
    conflict: float
    blocked: tuple[Candidate, ...]  # the nearest to firing first
    blocked_left_out: int
    applied: tuple[Candidate, ...]
    against: tuple[Effect, ...]  # those without which Pl would be higher
    beliefs: Mapping[Proposition, Interval]  # of the unsupported conditions of `blocked`
    error: float


def whynot(inference: Inference, query: Query) -> WhyNot:
    p = query.proposition
    ((bel, pl),) = inference.bounds([p])
    witnesses = Witnesses(inference)
    search = _Search(inference, witnesses)
    found = search.candidates(p)
    blocked = [each for each in found if each.lacks]
    shown = tuple(search.deepen(each, 1, set(mentioned(p))) for each in blocked[: MOST_RULES[0]])
    wanted = [
        lack.condition
        for each in shown
        for lack in each.lacks
        if lack.gap == "unsupported" and isinstance(lack.condition, Is)
    ]
    sources, error = effects(inference, witnesses, p) if pl < 1 else ((), 0.0)
    against = [effect for effect in sources if effect.pl_without > pl + NOTICEABLE]
    return WhyNot(
        query,
        bel,
        pl,
        inference.conflict,
        blocked=shown,
        blocked_left_out=len(blocked) - len(shown),
        applied=tuple(each for each in found if not each.lacks),
        against=tuple(sorted(against, key=lambda effect: -round(effect.pl_without, 11))),
        beliefs=dict(zip(wanted, inference.bounds(wanted), strict=True)),
        error=max(error, inference.error),
    )


class _Search:
    def __init__(self, inference: Inference, witnesses: Witnesses) -> None:
        self.witnesses, self.room = witnesses, MOST_NESTED
        self.concluding: dict[Variable, list[Source]] = defaultdict(list)
        for source in inference.kb.sources:
            for frame in concluded(source):
                self.concluding[frame].append(source)

    def candidates(self, p: Proposition) -> list[Candidate]:
        """Those that answers could still complete come before those that answers have barred."""
        found = []
        for source in {s: None for frame in mentioned(p) for s in self.concluding[frame]}:
            goal, claims = tidy(p), [tidy(claim.conclusion) for claim in source.claims]
            if any(_favours(claim, goal) for claim in claims):
                lacks = tuple(self._lacks(source))
                direct = any(_implies(claim, goal) for claim in claims)
                masses = () if lacks else self.witnesses.masses(source)
                found.append(Candidate(source, direct, lacks, masses))
        return sorted(found, key=lambda c: (not c.direct, _barred(c.lacks), len(c.lacks)))

    def _lacks(self, source: Source) -> Iterator[Lack]:
        named: set[Variable] = set()
        for p in conjuncts(source.premise):
            if not self.witnesses.backed(p):
                answers = self.witnesses.answers_to(v for v in mentioned(p) if v.kind != "frame")
                named.update(mentioned(p))
                open_ = any(given.answer is None for given in answers)
                gap: Gap = "unsupported" if frames_in([p]) else "unanswered" if open_ else "unmet"
                yield Lack(p, gap, answers)
        if missing := [v for v in self.witnesses.missing(source) if v not in named]:
            yield Lack(None, "unanswered", self.witnesses.answers_to(missing))

    def deepen(self, candidate: Candidate, depth: int, told: set[Variable]) -> Candidate:
        """With the rules behind each conclusion that it lacks, unless an answer bars it anyway."""
        lacks = []
        for lack in candidate.lacks:
            if lack.gap == "unsupported" and lack.condition is not None:
                behind = [each for each in self.candidates(lack.condition) if each.lacks]
                frames = frames_in([lack.condition])
                follow = depth < len(MOST_RULES) and not _barred(candidate.lacks)
                kept = behind[: min(MOST_RULES[depth], self.room)] if follow else []
                kept = [] if told.issuperset(frames) else kept
                self.room -= len(kept)
                rules = tuple(self.deepen(each, depth + 1, told | {*frames}) for each in kept)
                lack = Lack(lack.condition, lack.gap, lack.answers, rules, len(behind) - len(kept))
            lacks.append(lack)
        return Candidate(candidate.source, candidate.direct, tuple(lacks), candidate.masses)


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
