"""Explanations on a Bayesian network, whose tables are the model and are never taken out.

A probability that is varied takes from the others of its row in proportion, so that the row still
sums to 1. Chan and Darwiche (2002), When do numbers really matter?
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from heapq import nlargest

import numpy as np

from evshell.consult.explanations.base import Explanation, NetworkFacts, Situation, Surprise
from evshell.consult.explanations.conflict import Blame, Conflict
from evshell.consult.explanations.contributors import (
    ROUNDING,
    Contributor,
    Observation,
    descending,
    noise,
)
from evshell.consult.explanations.sensitivity import Flip, Parameter, Sensitivity, Swing
from evshell.consult.explanations.why import Effect, Why
from evshell.consult.explanations.whynot import WhyNot
from evshell.consult.inference import Inference
from evshell.consult.report import verdict_on
from evshell.engine import Cases, Family, Findings, Flags, Floats, as_set, ground
from evshell.errors import TotalConflict
from evshell.language.model import Query
from evshell.language.propositions import Is, Proposition

MOST_SITUATIONS = 4
MOST_PARAMETERS = 40  # of the swings, and of the flips
MOST_RIVALS = 8  # each costs a pass through the tables
RIVALS_WORK = 1e7  # multiplications, past which only the nearest rival is tried


def explain(inference: Inference, kind: str, query: Query) -> Explanation | None:
    """None unless the knowledge base is a network, and this can be read from its tables."""
    case, asked = inference.network, as_set(query.proposition)
    if not case or not case.can_answer(query.proposition):
        return None
    if kind == "sensitivity":
        return sensitivity(inference, case, query, asked) if asked else None
    return (why if kind == "why" else whynot)(inference, case, query)


def why(inference: Inference, case: Findings, query: Query) -> Why:
    p = query.proposition
    ((chance, _),) = inference.bounds([p])
    facts, effects = _facts(inference, case, p)
    situations = nlargest(MOST_SITUATIONS, _situations(case, p), lambda each: each[0] * each[1])
    return Why(
        query,
        chance,
        chance,
        inference.conflict,
        makeup=None,
        sources=effects,
        chain=(),
        links_left_out=0,
        findings=(),
        findings_left_out=0,
        network=replace(facts, situations=_told(each for each in situations if each[1])),
    )


def whynot(inference: Inference, case: Findings, query: Query) -> WhyNot:
    p = query.proposition
    ((chance, _),) = inference.bounds([p])
    facts, effects = _facts(inference, case, p)
    situations = nlargest(MOST_SITUATIONS, _situations(case, p), lambda each: each[:2])
    return WhyNot(
        query,
        chance,
        chance,
        inference.conflict,
        blocked=(),
        blocked_left_out=0,
        applied=(),
        against=tuple(effect for effect in effects if effect.pl_without > chance),
        beliefs={},
        network=replace(facts, situations=_told(situations)),
    )


def conflict(inference: Inference, case: Findings) -> Conflict:
    contributors = _contributors(inference, case)
    cases = [_without(inference, case, each) for each in contributors]
    totals = [fewer.log_total() for fewer in cases]
    blamed = [Blame(c, max(-np.expm1(x), 0.0)) for c, x in zip(contributors, totals, strict=True)]
    try:
        whole = inference.conflict
    except TotalConflict as total:
        clashing = tuple(each for each in blamed if each.contributor.name in total.clash)
        return Conflict(1.0, True, (), False, clashing, network=NetworkFacts())
    surprises = []
    for contributor, total_without in zip(contributors, totals, strict=True):
        own = [rule for rule in case.rules if rule.name == contributor.name]
        if own:
            alone = np.exp(replace(case, rules=own).log_total())
            given_others = np.exp(case.log_total() - total_without)
            surprises.append(Surprise(contributor, float(alone), float(given_others)))
    surprises.sort(key=lambda each: each.given_others / each.alone)
    blamed = [each for each in blamed if whole - each.conflict_without > noise(whole)]
    blamed.sort(key=lambda each: round(each.conflict_without, 11))
    facts = NetworkFacts(chance=float(np.exp(case.log_total())), surprises=tuple(surprises))
    return Conflict(whole, False, (), False, tuple(blamed), network=facts)


def _contributors(inference: Inference, case: Findings) -> list[Contributor]:
    """The answers, and the rules that speak beside the tables."""
    speaking = {rule.name for rule in case.rules}
    variables = inference.kb.variables
    return [
        *(source for source in case.network.rest.sources if source.name in speaking),
        *(Observation(variables[name], answer) for name, answer in inference.answers.items()),
    ]


def _without(inference: Inference, case: Findings, left_out: Contributor) -> Findings:
    if isinstance(left_out, Observation) and left_out.variable.kind != "frame":
        answers = {n: a for n, a in inference.answers.items() if n != left_out.variable.name}
        fewer = ground(inference.kb, Cases.one(answers)).findings("ds")
        assert fewer is not None
        return fewer
    return replace(case, rules=[rule for rule in case.rules if rule.name != left_out.name])


def _facts(
    inference: Inference, case: Findings, p: Proposition
) -> tuple[NetworkFacts, tuple[Effect, ...]]:
    ((now, _),) = inference.bounds([p])
    effects = []
    for contributor in _contributors(inference, case):
        without = _without(inference, case, contributor).probability(p)
        if (change := abs(without - now)) > noise(now, without):
            effects.append(Effect(contributor, without, without, 2 * change, fired=True))
    effects.sort(key=lambda effect: descending(effect.change))
    at_first = replace(case, rules=[]).probability(p) if case.rules else None
    return NetworkFacts(at_first=at_first), tuple(effects)


_Row = tuple[float, float, Family, int]  # a Situation's two figures, and its rule's place


def _situations(case: Findings, p: Proposition) -> Iterator[_Row]:
    """The rules of a frame's own table that give a set of its values any chance."""
    if (wanted := as_set(p)) is None:
        return
    inside = [wanted.holds >> value & 1 for value in range(len(wanted.variable.values))]
    for family, masses, slopes in case.derivatives([], wanted.variable):
        if len(family.scope) > 1:
            chances, premises = masses @ inside, (masses * slopes[..., 0]).sum(axis=1)
            for place in np.flatnonzero(chances).tolist():
                yield float(chances[place]), float(premises[place]), family, place


def _told(rows: Iterable[_Row]) -> tuple[Situation, ...]:
    return tuple(
        Situation(family.rule(place), min(chance, 1.0), min(premise, 1.0))
        for chance, premise, family, place in rows
    )


def sensitivity(inference: Inference, case: Findings, query: Query, asked: Is) -> Sensitivity:
    frame = asked.variable
    verdict = verdict_on(inference, frame, "ds")
    assert verdict is not None
    ranked = [Is(frame, 1 << frame.values.index(value)) for value in verdict.ranking]
    room = int(np.clip(RIVALS_WORK / case.network.work, 1, MOST_RIVALS))
    contenders = ranked[: 1 + room] if len(verdict.best) == 1 else []
    sets = list(dict.fromkeys([asked, *contenders]))
    now = np.array([1.0, *(chance for chance, _ in inference.bounds(sets))])
    entries = _Entries(case, sets)
    masses, slopes = entries.masses, entries.slopes

    # Each figure is (now + slope * step) / (1 + the surviving mass's slope * step).
    ends = []
    for step in -masses, 1 - masses:
        surviving = 1 + slopes[:, 0] * step
        surviving[surviving < 1e-9] = np.nan  # on the way there, the figures stand still
        held = now[1] + slopes[:, 1] * step
        held[held < ROUNDING * now[1]] = 0  # what is left of two terms that cancel
        ends.append(np.clip(held / surviving, 0, 1))
    low, high = (np.where(np.isnan(end), now[1], end) for end in ends)
    widths = abs(high - low)
    swings = []
    for i in _first(-widths, widths > ROUNDING):
        at_most = None if np.isnan(ends[1][i]) else (float(high[i]),) * 2
        swings.append(Swing(entries.parameter(i), (float(low[i]),) * 2, at_most, 2 * widths[i]))

    flips = []
    if rivals := contenders[1:]:
        lead, behind = 1 + sets.index(contenders[0]), [1 + sets.index(p) for p in rivals]
        with np.errstate(all="ignore"):
            steps = (now[behind] - now[lead]) / (slopes[:, [lead]] - slopes[:, behind])
            reached = masses[:, None] + steps
            possible = (reached >= 0) & (reached <= 1) & (1 + slopes[:, :1] * steps > 1e-9)
        sizes = np.where(possible, abs(steps), np.inf)
        for i in _first(sizes.min(axis=1), possible.any(axis=1)):
            rival = sizes[i].argmin()
            flips.append(Flip(entries.parameter(i), reached[i, rival], "level", rivals[rival]))
    return Sensitivity(
        query,
        float(now[1]),
        float(now[1]),
        inference.conflict,
        verdict,
        tuple(swings),
        tuple(flips),
        rivals_left_out=len(ranked) - len(contenders) if contenders else 0,
        network=NetworkFacts(),
    )


def _first(keys: Floats, among: Flags) -> list[int]:
    places = np.flatnonzero(among)
    order = np.argsort(keys[places].round(12), kind="stable")
    return list(places[order[:MOST_PARAMETERS]].tolist())


class _Entries:
    """The probabilities in all tables but those of 0 and 1, with each figure's slope in each."""

    def __init__(self, case: Findings, sets: Sequence[Is]) -> None:
        self._families, places, masses, slopes = [], [], [], []
        for number, (family, own, derivatives) in enumerate(case.derivatives(sets)):
            varied = (own > 0) & (own < 1)
            if own.shape[1] == 2:  # the second is the same change, seen from the other side
                varied[:, 1] = False
            rules, values = np.nonzero(varied)
            mean = np.einsum("rv,rvf->rf", own, derivatives)
            self._families.append(family)
            places.append(np.stack([np.full(len(rules), number), rules, values], axis=1))
            masses.append(own[varied])
            slopes.append((derivatives[varied] - mean[rules]) / (1 - own[varied, None]))
        self._places = np.concatenate(places)
        self.masses, self.slopes = np.concatenate(masses), np.concatenate(slopes)

    def parameter(self, i: int) -> Parameter:
        number, place, value = self._places[i].tolist()
        source = self._families[number].rule(place)
        sets = (as_set(claim.conclusion) for claim in source.claims)
        claim = [p and p.holds for p in sets].index(1 << value)
        return Parameter(source, claim, float(self.masses[i]), 1.0)
