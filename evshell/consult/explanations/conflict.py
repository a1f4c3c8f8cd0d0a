"""Where the conflict comes from: the pairs of sources that clash, and by how much.

Two mass functions have the conflict K = sum of m1(A) m2(B) over the A and B that are disjoint
(Shafer 1976). K need not mean that they disagree: a source that spreads its mass is in conflict
even with a copy of itself (Liu 2006, "Analyzing the degree of conflict among belief functions").
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, product
from typing import Literal

from evshell.consult.explanations.base import Explanation
from evshell.consult.explanations.contributors import (
    ROUNDING,
    Contributor,
    Contributors,
    Observation,
    by_frame,
    descending,
    frames_in,
    noise,
    restricted,
    varied,
)
from evshell.consult.inference import Inference
from evshell.engine import GroundRule, Without
from evshell.errors import TotalConflict
from evshell.language.propositions import FALSE, TRUE, Is, Proposition, all_of, mentioned, tidy

# Their main claims exclude each other; only lesser claims do; an answer bears out a lesser claim.
ClashKind = Literal["disagreement", "spread", "surprise"]

MOST_SUSPECTS = 60  # the sources that are compared in pairs
MOST_PAIRS = 6
MOST_TRIED = 12  # pairs whose conflict is worked out


@dataclass(frozen=True, slots=True)
class Blame:
    contributor: Contributor
    conflict_without: float


@dataclass(frozen=True, slots=True)
class Clash:
    """Two sources, and the weightiest pair of their claims that exclude each other."""

    first: Contributor
    second: Contributor
    first_claim: Proposition
    second_claim: Proposition
    conflict: float  # if only these two spoke of their frames; their premises keep their evidence
    kind: ClashKind


@dataclass(frozen=True, slots=True)
class Conflict(Explanation):
    conflict: float
    total: bool  # if so, `sources` is a clash from which none can be dropped
    clashes: tuple[Clash, ...]  # the greatest first
    more_clashes: bool  # whether there may be others
    sources: tuple[Blame, ...]  # those whose removal lowers the conflict, the most first


def conflict(inference: Inference) -> Conflict:
    contributors = Contributors(inference)
    try:
        whole = inference.conflict
    except TotalConflict as total:
        blamed, error = _blame(inference, contributors, total.clash)
        return Conflict(1.0, True, (), False, tuple(blamed), error=error)
    if not whole:
        return Conflict(0.0, False, (), False, (), error=inference.error)
    blamed, error = _blame(inference, contributors, list(contributors.varying))
    blamed = [each for each in blamed if whole - each.conflict_without > noise(whole) + error]
    blamed.sort(key=lambda each: round(each.conflict_without, 11))
    relief = {each.contributor.name: whole - each.conflict_without for each in blamed}
    clashes, more = _clashes(inference, contributors, relief)
    return Conflict(whole, False, clashes, more, tuple(blamed), error=max(error, inference.error))


def _blame(
    inference: Inference, contributors: Contributors, names: Sequence[str]
) -> tuple[list[Blame], float]:
    without = varied(inference, [], [Without(name) for name in names])
    pairs = zip(names, without.conflict.tolist(), strict=True)
    blamed = [Blame(contributors.by_name[name], figure) for name, figure in pairs]
    return blamed, without.bound + inference.error


def _clashes(
    inference: Inference, contributors: Contributors, relief: dict[str, float]
) -> tuple[tuple[Clash, ...], bool]:
    def takes_part(each: GroundRule) -> bool:
        contributor = contributors.by_name.get(each.name)
        if isinstance(contributor, Observation):
            return contributor.variable.kind == "frame"
        return each.name in relief or contributor in contributors.fired

    suspects = sorted(
        filter(takes_part, inference.evidence.rules),
        key=lambda each: (
            descending(relief.get(each.name, 0.0)),
            -sum(mass for _, mass in _claims(each)),
        ),
    )
    found = []
    for a, b in combinations(suspects[:MOST_SUSPECTS], 2):
        if opposed := list(_opposed(a, b)):
            _, *claims = max(opposed, key=lambda each: each[0])
            direct = a.premise is TRUE and b.premise is TRUE
            amount = sum(each[0] for each in opposed)
            promise = 1.0 if direct else min(relief.get(a.name, 0.0), relief.get(b.name, 0.0))
            found.append((amount * promise, amount if direct else None, a, b, claims))
    found.sort(key=lambda each: -each[0])
    clashes, unknown = [], 0
    for _, known, a, b, claims in found[:MOST_TRIED]:
        if known is None and inference.error and unknown >= 2:  # each try may sample twice
            continue
        between = _between(inference, a, b, claims) if known is None else known
        unknown += between is None
        if between:
            first, second = contributors.by_name[a.name], contributors.by_name[b.name]
            kind = _kind(a, b, answered=Observation in (type(first), type(second)))
            clashes.append(Clash(first, second, claims[0], claims[1], between, kind))
    clashes.sort(key=lambda clash: descending(clash.conflict))
    more = len(clashes) > MOST_PAIRS or len(found) > MOST_TRIED or len(suspects) > MOST_SUSPECTS
    return tuple(clashes[:MOST_PAIRS]), more or unknown > 0


def _claims(rule: GroundRule) -> list[tuple[Proposition, float]]:
    pairs = zip(rule.outcomes, rule.weights, strict=True)
    return [(p, float(mass)) for p, mass in pairs if p not in (TRUE, FALSE)]


def _exclusive(p: Proposition, q: Proposition) -> bool:
    if isinstance(p, Is) and isinstance(q, Is):  # nearly always, and far quicker
        return p.variable is q.variable and not p.holds & q.holds
    return tidy(all_of([p, q])) is FALSE


def _opposed(a: GroundRule, b: GroundRule) -> Iterator[tuple[float, Proposition, Proposition]]:
    if not set(a.frames).isdisjoint(b.frames):
        for (p, x), (q, y) in product(_claims(a), _claims(b)):
            if _exclusive(p, q):
                yield x * y, p, q


def _kind(a: GroundRule, b: GroundRule, answered: bool) -> ClashKind:
    """Two sources fit if they have compatible claims, each among its source's weightiest."""
    pairs = [(x * y, _exclusive(p, q)) for (p, x), (q, y) in product(_claims(a), _claims(b))]
    fitting = max((mass for mass, exclusive in pairs if not exclusive), default=0.0)
    if fitting >= max(pairs)[0] * (1 - ROUNDING):
        return "spread"
    return "surprise" if answered and fitting else "disagreement"


def _between(
    inference: Inference, a: GroundRule, b: GroundRule, claims: list[Proposition]
) -> float | None:
    """The conflict that two rules add to the evidence that leads to their premises.

    None if rounding or sampling would make it less precise than the other figures.
    """
    disputed = {frame for claim in claims for frame in mentioned(claim)}
    others = [each for each in inference.evidence.rules if each is not a and each is not b]
    apart = (each for each in others if disputed.isdisjoint(each.frames))
    concluding = by_frame(apart, lambda each: frames_in(each.outcomes))
    behind: dict[str, GroundRule] = {}
    frames = [*a.frames, *b.frames]
    while frames:
        for each in concluding.pop(frames.pop(), ()):
            behind[each.name] = each
            frames += each.frames
    before = restricted(inference, list(behind.values()))
    after = restricted(inference, [*behind.values(), a, b])
    surviving, remaining = 1 - before.conflict, 1 - after.conflict
    if surviving < 1e-6 or before.error + after.error > 3 * inference.error * surviving:
        return None
    added = 1 - remaining / surviving
    return added if added > ROUNDING / surviving else 0.0
