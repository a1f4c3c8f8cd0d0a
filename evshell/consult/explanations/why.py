"""Why an interval is what it is: its parts, what each source adds, and the chain that led there."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from evshell.consult.explanations.base import Explanation
from evshell.consult.explanations.contributors import (
    Contributor,
    Contributors,
    Interval,
    Observation,
    best_first,
    by_frame,
    concluded,
    descending,
    frames_in,
    noise,
    varied,
)
from evshell.consult.explanations.marginals import Share, marginal, quick_bounds, ranked
from evshell.consult.inference import Inference
from evshell.engine import Without
from evshell.language.model import Query, Source, numbers_needed
from evshell.language.propositions import Is, Proposition, conditions, mentioned, tidy
from evshell.language.variables import Variable

MOST_LINKS, LINKS_IF_SHORTENED = 12, 8
CLEAR_OF_CHANCE = 2  # times its 95% bound: among a thousand moves, chance seldom makes one this big
MOST_SHARES = 4  # sets listed for each part of the interval
MOST_FINDINGS = 6  # intermediate conclusions whose interval is worked out


@dataclass(frozen=True, slots=True)
class Effect:
    """The interval with one rule, evidence or answer taken out."""

    contributor: Contributor
    bel_without: float
    pl_without: float
    change: float  # how far Bel and Pl move, together
    fired: bool  # False for a rule whose premise nothing points to

    @property
    def name(self) -> str:
        return self.contributor.name


@dataclass(frozen=True, slots=True)
class Portion:
    """The sets that speak for a proposition, those against it, or those that leave it open."""

    shares: tuple[Share, ...]  # the heaviest
    count: int
    mass: float  # of them all


@dataclass(frozen=True, slots=True)
class Makeup:
    frame: Variable
    support: Portion  # sums to Bel
    against: Portion  # sums to 1 - Pl
    open: Portion


@dataclass(frozen=True, slots=True)
class Intermediate:
    """An intermediate conclusion, on all the evidence."""

    proposition: Proposition
    interval: Interval


@dataclass(frozen=True, slots=True)
class ChainLink:
    contributor: Contributor  # a source, or the answer to a frame
    masses: tuple[float, ...]
    answers: tuple[Observation, ...]  # those that it reads
    fired: bool  # if not, it counts case by case, or backwards from its conclusion


@dataclass(frozen=True, slots=True)
class Why(Explanation):
    query: Query
    bel: float
    pl: float
    conflict: float
    makeup: Makeup | None  # None over several frames, or if the sets are too many to list
    sources: tuple[Effect, ...]  # the greatest change first
    chain: tuple[ChainLink, ...]  # premises before conclusions
    links_left_out: int
    findings: tuple[Intermediate, ...]
    findings_left_out: int  # too many, or too costly to work out


def why(inference: Inference, query: Query) -> Why:
    p = query.proposition
    ((bel, pl),) = inference.bounds([p])
    contributors = Contributors(inference)
    sources, error = effects(inference, contributors, p)
    chain, left_out = _chain(contributors, mentioned(p), sources)
    links = tuple(_link(contributors, contributor) for contributor in chain)
    findings, more = _findings(inference, chain, mentioned(p))
    makeup = _makeup(inference, p)
    error = max(error, inference.errors["ds"])
    return Why(
        query,
        bel,
        pl,
        inference.conflict,
        makeup,
        sources,
        links,
        left_out,
        findings,
        more,
        error=error,
    )


def effects(
    inference: Inference, contributors: Contributors, p: Proposition
) -> tuple[tuple[Effect, ...], float]:
    """All whose removal changes the interval or that speak of its frames, and the error bound."""
    ((bel, pl),) = inference.bounds([p])
    asked = set(mentioned(p))
    without = varied(inference, [p], [Without(name) for name in contributors.varying])
    figures = zip(without.belief[0].tolist(), without.plausibility[0].tolist(), strict=True)
    bounds = np.broadcast_to(without.error, without.conflict.shape).tolist()
    found, error = [], 0.0
    for contributor, (low, high), bound in zip(
        contributors.varying.values(), figures, bounds, strict=True
    ):
        change = abs(low - bel) + abs(high - pl)
        fired = contributors.has_fired(contributor)
        clear = max(abs(low - bel), abs(high - pl)) >= CLEAR_OF_CHANCE * bound
        if change > noise(pl, high) and clear:
            found.append(Effect(contributor, low, high, change, fired))
            error = max(error, bound)
        elif not asked.isdisjoint(_conclusions(contributor)):
            found.append(Effect(contributor, bel, pl, 0.0, fired))
            error = max(error, CLEAR_OF_CHANCE * bound)
    found.sort(key=lambda effect: descending(effect.change))
    return tuple(found), error + inference.errors["ds"]


def _conclusions(contributor: Contributor) -> list[Variable]:
    if isinstance(contributor, Source):
        return concluded(contributor)
    return [contributor.variable] if contributor.variable.kind == "frame" else []


def _premises(contributor: Contributor) -> list[Variable]:
    return frames_in([contributor.premise]) if isinstance(contributor, Source) else []


def _makeup(inference: Inference, p: Proposition) -> Makeup | None:
    p = tidy(p)
    if not isinstance(p, Is) or (masses := marginal(inference, p.variable)) is None:
        return None
    frame, holds = p.variable, p.holds
    sides: list[dict[int, float]] = [{}, {}, {}]
    for mask, mass in masses.items():
        sides[0 if not mask & ~holds else 1 if not mask & holds else 2][mask] = mass
    portions = (Portion(ranked(frame, s, MOST_SHARES), len(s), sum(s.values())) for s in sides)
    return Makeup(frame, *portions)


def _chain(
    contributors: Contributors, asked: Sequence[Variable], sources: Sequence[Effect]
) -> tuple[list[Contributor], int]:
    """The weightiest links in the order of telling, and how many more there are."""
    reached = list(_outwards(contributors, asked, {e.name: e.change for e in sources}))
    kept = reached if len(reached) <= MOST_LINKS else reached[:LINKS_IF_SHORTENED]
    told: dict[Contributor, None] = {}
    started: set[Contributor] = set()

    def tell(contributor: Contributor) -> None:
        if contributor not in started:
            started.add(contributor)
            for earlier in kept:
                if not set(_premises(contributor)).isdisjoint(_conclusions(earlier)):
                    tell(earlier)
            told[contributor] = None

    for contributor in kept:
        tell(contributor)
    return list(told), len(reached) - len(kept)


def _outwards(
    contributors: Contributors, asked: Sequence[Variable], change: dict[str, float]
) -> Iterator[Contributor]:
    """From the asked frames outwards, always by the link that changes the interval most.

    A link that changes nothing is followed only backwards: it may be one of two certain rules.
    """
    places = {each: place for place, each in enumerate(contributors.by_name.values())}

    def frames(each: Contributor) -> list[Variable]:
        return [*_premises(each), *_conclusions(each)]

    def reached_from(each: Contributor) -> list[Variable]:
        if change.get(each.name):
            return frames(each)
        return _conclusions(each) if contributors.has_fired(each) else []

    def priority(each: Contributor) -> tuple[float, int]:
        return descending(change.get(each.name, 0.0)), places[each]

    return best_first(asked, by_frame(places, reached_from), frames, priority)


def _link(contributors: Contributors, contributor: Contributor) -> ChainLink:
    if isinstance(contributor, Observation):
        return ChainLink(contributor, (), (), True)
    read = (
        v
        for v in (*mentioned(contributor.premise), *numbers_needed(contributor))
        if v.kind != "frame"
    )
    answers = tuple(given for given in contributors.answers_to(read) if given.answer is not None)
    return ChainLink(
        contributor, contributors.masses(contributor), answers, contributor in contributors.fired
    )


def _findings(
    inference: Inference, chain: Sequence[Contributor], asked: Sequence[Variable]
) -> tuple[tuple[Intermediate, ...], int]:
    needed: dict[Variable, Proposition] = {}
    for contributor in chain:
        for p in conditions(contributor.premise) if isinstance(contributor, Source) else ():
            if isinstance(p, Is) and p.variable.kind == "frame" and p.variable not in asked:
                needed.setdefault(p.variable, p)
    unasked = [p for frame, p in needed.items() if frame.name not in inference.answers]
    found = quick_bounds(inference, unasked[:MOST_FINDINGS])
    return tuple(Intermediate(*pair) for pair in found.items()), len(unasked) - len(found)
