"""Which masses matter most, and the smallest change to one that flips the verdict.

One mass t moves at a time, and what it gives up or takes comes from its source's ignorance. Every
figure is then (a t + b) / (c t + d), which three points fix exactly (Coupe and van der Gaag 2002,
"Properties of sensitivity analysis of Bayesian belief networks").
"""

from collections.abc import Iterator
from dataclasses import dataclass
from math import inf
from typing import Literal

import numpy as np

from evshell.consult.explanations.base import Explanation
from evshell.consult.explanations.contributors import (
    ROUNDING,
    Contributor,
    Contributors,
    Interval,
    descending,
    noise,
    varied,
)
from evshell.consult.inference import Inference
from evshell.consult.report import verdict_on
from evshell.consult.verdict import Verdict
from evshell.engine import Floats, Variant, WithAnswers, WithMasses
from evshell.language.model import TOLERANCE, Answer, Query, Source
from evshell.language.propositions import Is, Proposition, mentioned

NEAREST, MOST_RIVALS = 4, 40  # those tried first, and in all
SURE_FLIPS = 3  # rivals are passed over only if they can have no part in the smallest so many

# A rival draws level with the leader; a Bel falls to 0.5; a Bel rises to 0.5.
Turn = Literal["level", "falls", "rises"]


@dataclass(frozen=True, slots=True)
class Parameter:
    """One mass that can be varied: a claim's, after reliability, or a doubtful answer's."""

    contributor: Contributor
    claim: int
    mass: float
    most: float  # all that its source's other claims leave


@dataclass(frozen=True, slots=True)
class Swing:
    parameter: Parameter
    at_zero: Interval
    at_most: Interval | None  # None if that would be total conflict
    swing: float  # how far Bel and Pl move between the two, together


@dataclass(frozen=True, slots=True)
class Flip:
    parameter: Parameter
    to: float  # the mass at which the verdict turns
    turn: Turn
    proposition: Proposition  # the rival, or that whose Bel meets 0.5


@dataclass(frozen=True, slots=True)
class Sensitivity(Explanation):
    query: Query
    bel: float
    pl: float
    conflict: float
    verdict: Verdict | None  # None over several frames: the verdict is then whether Bel > 0.5
    swings: tuple[Swing, ...]  # the widest first
    flips: tuple[Flip, ...]  # the smallest first, and one at most for each mass
    rivals_left_out: int


@dataclass(frozen=True, slots=True)
class _Margin:
    """What keeps the verdict standing while it is above 0."""

    turn: Turn
    place: int  # among the propositions; the leader's is 1

    def of(self, bel: Floats, pl: Floats) -> Floats:
        if self.turn == "level":
            return bel[:, 1] + pl[:, 1] - bel[:, self.place] - pl[:, self.place]
        return (bel[:, self.place] - 0.5) * (1 if self.turn == "falls" else -1)


def sensitivity(inference: Inference, query: Query) -> Sensitivity:
    verdict, asked, margins = _standing(inference, query.proposition)
    search = _FlipSearch(inference)
    nearest = margins if len(margins) <= 2 * NEAREST else margins[:NEAREST]
    bel, pl = search.run(asked, nearest)
    now = inference.bounds(asked[:1])[0]
    ends = np.stack([bel[:, 0], pl[:, 0]], 1).reshape(-1, 4, 2)
    swings = [
        _swing(parameter, at, now) for parameter, at in zip(search.parameters, ends, strict=True)
    ]
    reach, distant = inf, margins[len(nearest) :]
    if distant:
        sizes = sorted(map(_size, search.flips.values()))
        reach = sizes[SURE_FLIPS - 1] + TOLERANCE if len(sizes) >= SURE_FLIPS else inf
        scores = np.array(inference.bounds(asked)).sum(1)
        leads = (bel[:, 1] + pl[:, 1]).reshape(-1, 4)
        least = scores[1] * _least_share(search.parameters, reach, scores[1], leads) - TOLERANCE
        distant = [margin for margin in distant if scores[margin.place] >= least]
    if tried := distant[: MOST_RIVALS - NEAREST]:
        search.run(asked, tried)
    error = inference.errors["ds"] + search.error
    return Sensitivity(
        query,
        *now,
        inference.conflict,
        verdict,
        swings=tuple(
            sorted((s for s in swings if s.swing > noise(now[1], s.at_zero[1]) + error), key=_width)
        ),
        flips=tuple(sorted((f for f in search.flips.values() if _size(f) <= reach), key=_size)),
        rivals_left_out=len(distant) - len(tried),
        error=error,
    )


class _FlipSearch:
    """Every parameter at each end and halfway there, and the smallest flip yet for each."""

    def __init__(self, inference: Inference) -> None:
        contributors = Contributors(inference)
        self.inference, self.error = inference, 0.0
        self.parameters = list(parameters_of(contributors))
        self.variants = [
            with_mass(contributors, parameter, mass)
            for parameter in self.parameters
            for mass in _trial_masses(parameter)
        ]
        self.flips: dict[int, Flip] = {}

    def run(self, asked: list[Proposition], margins: list[_Margin]) -> tuple[Floats, Floats]:
        """Bel and Pl, as variants by propositions: the first two, then those of the margins."""
        rivals = [asked[margin.place] for margin in margins if margin.place > 1]
        wanted = [*asked[:2], *rivals]
        now = np.array(self.inference.bounds(wanted))
        found = varied(self.inference, wanted, self.variants)
        bel, pl = found.belief.T, found.plausibility.T
        self.error = max(self.error, found.bound)
        for margin in margins:
            p = asked[margin.place]
            margin = _Margin(margin.turn, wanted.index(p))
            here = float(margin.of(now[None, :, 0], now[None, :, 1])[0])
            there = margin.of(bel, pl).reshape(-1, 4)
            # Under an estimate, the far end must be past 0 by more than the error of its figures.
            figures = 4 if margin.turn == "level" else 1
            slack = figures * (self.inference.errors["ds"] + found.bound)
            below = -slack - TOLERANCE if slack or margin.turn == "rises" else TOLERANCE
            for i, to in _crossings(self.parameters, here, there, below):
                flip = Flip(self.parameters[i], to, margin.turn, p)
                if i not in self.flips or _size(flip) < _size(self.flips[i]) - ROUNDING:
                    self.flips[i] = flip
        return bel, pl


def _trial_masses(parameter: Parameter) -> tuple[float, ...]:
    """Each end of its range, and halfway to each from where it stands."""
    return 0, parameter.mass / 2, (parameter.mass + parameter.most) / 2, parameter.most


def _least_share(parameters: list[Parameter], reach: float, lead: float, leads: Floats) -> float:
    """The share of the leader's Bel + Pl that a rival needs, to draw level within `reach`.

    Before normalising, a figure is a sum of a source's masses times amounts that are not negative.
    So moving t from one mass u to another v leaves at least 1 - t/u of it, and at most 1 + t/v.
    No rival can meet a leader whose Bel + Pl stays above 1.
    """
    least = 1.0
    for parameter, (at_zero, _, _, at_most) in zip(parameters, leads.tolist(), strict=True):
        spare = parameter.most - parameter.mass
        for source, sink, end in (
            (parameter.mass, spare, at_zero),
            (spare, parameter.mass, at_most),
        ):
            if source and not (lead > 1 + TOLERANCE and end > 1 + TOLERANCE):
                moved = min(reach, source)
                least = min(least, (1 - moved / source) * sink / (sink + moved))
    return least


def _size(flip: Flip) -> float:
    return abs(flip.to - flip.parameter.mass)


def _width(swing: Swing) -> float:
    return descending(swing.swing)


def _standing(
    inference: Inference, p: Proposition
) -> tuple[Verdict | None, list[Proposition], list[_Margin]]:
    """The verdict, the propositions that it rests on after `p`, and the ways it could turn."""
    frame, *others = mentioned(p)
    if others:
        believed = inference.bounds([p])[0][0] > 0.5 + TOLERANCE
        return None, [p], [_Margin("falls" if believed else "rises", 0)]
    verdict = verdict_on(inference, frame, "ds")
    assert verdict is not None
    places = {value: place for place, value in enumerate(frame.values)}
    asked = [p, *(Is(frame, 1 << places[value]) for value in verdict.ranking)]
    if verdict.undecided:
        return verdict, asked, [_Margin("rises", 1), _Margin("rises", 2)]
    if len(verdict.best) != 1:
        return verdict, [p], []
    if frame.yes is not None:
        return verdict, asked, [_Margin("falls", 1)]
    return verdict, asked, [_Margin("level", place) for place in range(2, len(asked))]


def parameters_of(contributors: Contributors) -> Iterator[Parameter]:
    for source in (each for each in contributors.sources if each.name in contributors.varying):
        masses = contributors.masses(source)
        spare = max(1 - sum(masses), 0.0)
        for claim, mass in enumerate(masses):
            yield Parameter(source, claim, mass, mass + spare)
    for given in contributors.given:
        if isinstance(given.answer, Answer) and given.answer.confidence < 1:
            yield Parameter(given, 0, given.answer.confidence, 1.0)


def with_mass(contributors: Contributors, parameter: Parameter, mass: float) -> Variant:
    contributor = parameter.contributor
    if isinstance(contributor, Source):
        masses = list(contributors.masses(contributor))
        masses[parameter.claim] = mass
        return WithMasses(contributor.name, tuple(masses))
    assert isinstance(contributor.answer, Answer)
    return WithAnswers(
        {contributor.variable.name: Answer(contributor.answer.mask, mass) if mass else None}
    )


def _swing(parameter: Parameter, at: Floats, now: Interval) -> Swing:
    low, _, _, high = ((bel, pl) for bel, pl in at.tolist())
    most = None if np.isnan(high[0]) else high
    far = most or now  # on the way to total conflict, the figures stand still
    return Swing(parameter, low, most, abs(far[0] - low[0]) + abs(far[1] - low[1]))


def _crossings(
    parameters: list[Parameter], here: float, there: Floats, below: float
) -> Iterator[tuple[int, float]]:
    """Where a margin meets 0, from its value now, at each end of a parameter and halfway there.

    The halfway figure gives the ratio of the surviving masses, even if both round to 0.
    """
    for end, half in ((0, 1), (3, 2)):
        crossed = there[:, end] < below
        for i in np.flatnonzero(crossed).tolist():
            far, middle = float(there[i, end]), float(there[i, half])
            near = here * (middle - far)
            whole = near - far * (here - middle)
            share = min(max(near / whole, 0.0), 1.0) if whole else 0.0
            parameter = parameters[i]
            yield i, parameter.mass + share * ((parameter.most if end else 0.0) - parameter.mass)
