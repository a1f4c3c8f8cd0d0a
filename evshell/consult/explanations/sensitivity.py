"""Which masses matter most, and the smallest change to one that flips the verdict.

One mass moves at a time, and what it gives up or takes comes from its source's ignorance. Every
figure is then a ratio of two linear functions of that mass, which three points fix exactly.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from math import inf
from typing import Literal

import numpy as np

from evshell.consult.explanations.witnesses import NOTICEABLE, Interval, Witness, Witnesses
from evshell.consult.inference import Inference
from evshell.consult.report import each_value
from evshell.consult.verdict import Verdict, judge_one
from evshell.engine.arithmetic.arrays import Floats
from evshell.engine.variants import Variant, WithAnswers, WithMasses, vary
from evshell.language.model import TOLERANCE, Answer, Query, Source
from evshell.language.propositions import Is, Proposition, mentioned

NEAREST, MOST_RIVALS = 4, 40  # those tried first, and in all
SURE_FLIPS = 3  # rivals are passed over only if they can have no part in the smallest so many

# A rival draws level with the leader; a Bel falls to 0.5; a Bel rises to 0.5.
Turn = Literal["level", "falls", "rises"]


@dataclass(frozen=True, slots=True)
class Dial:
    """One mass that can be turned: a claim's, after reliability, or a doubtful answer's."""

    witness: Witness
    claim: int
    mass: float
    most: float  # all that its source's other claims leave


@dataclass(frozen=True, slots=True)
class Swing:
    dial: Dial
    at_zero: Interval
    at_most: Interval | None  # None if that would be total conflict
    swing: float  # how far Bel and Pl move between the two, together


@dataclass(frozen=True, slots=True)
class Flip:
    dial: Dial
    to: float  # the mass at which the verdict turns
    turn: Turn
    proposition: Proposition  # the rival, or that whose Bel meets 0.5


@dataclass(frozen=True, slots=True)
class Sensitivity:
    query: Query
    bel: float
    pl: float
    conflict: float
    verdict: Verdict | None  # None over several frames: the verdict is then whether Bel > 0.5
    swings: tuple[Swing, ...]  # the widest first
    flips: tuple[Flip, ...]  # the smallest first, and one at most for each mass
    rivals_left_out: int
    error: float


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
    trial = _Trial(inference)
    nearest = margins if len(margins) <= 2 * NEAREST else margins[:NEAREST]
    bel, pl = trial.run(asked, nearest)
    now = inference.bounds(asked[:1])[0]
    ends = np.stack([bel[:, 0], pl[:, 0]], 1).reshape(-1, 4, 2)
    swings = [_swing(dial, at, now) for dial, at in zip(trial.dials, ends, strict=True)]
    reach, threats = inf, margins[len(nearest) :]
    if threats:
        sizes = sorted(map(_size, trial.flips.values()))
        reach = sizes[SURE_FLIPS - 1] + TOLERANCE if len(sizes) >= SURE_FLIPS else inf
        scores = np.array(inference.bounds(asked)).sum(1)
        leads = (bel[:, 1] + pl[:, 1]).reshape(-1, 4)
        least = scores[1] * _least_share(trial.dials, reach, scores[1], leads) - TOLERANCE
        threats = [margin for margin in threats if scores[margin.place] >= least]
    if tried := threats[: MOST_RIVALS - NEAREST]:
        trial.run(asked, tried)
    return Sensitivity(
        query,
        *now,
        inference.conflict,
        verdict,
        swings=tuple(sorted((s for s in swings if s.swing > NOTICEABLE), key=_width)),
        flips=tuple(sorted((f for f in trial.flips.values() if _size(f) <= reach), key=_size)),
        rivals_left_out=len(threats) - len(tried),
        error=inference.error + trial.error,
    )


class _Trial:
    """Every dial at each end and halfway there, and the smallest flip found so far for each."""

    def __init__(self, inference: Inference) -> None:
        witnesses = Witnesses(inference)
        self.inference, self.dials, self.error = inference, list(dials_of(witnesses)), 0.0
        self.turned = [
            turned_to(witnesses, dial, mass)
            for dial in self.dials
            for mass in (0, dial.mass / 2, (dial.mass + dial.most) / 2, dial.most)
        ]
        self.flips: dict[int, Flip] = {}

    def run(self, asked: list[Proposition], margins: list[_Margin]) -> tuple[Floats, Floats]:
        """Bel and Pl of the first two propositions, and then of those that the margins read."""
        rivals = [asked[margin.place] for margin in margins if margin.place > 1]
        wanted = [*asked[:2], *rivals]
        now = np.array(self.inference.bounds(wanted))
        varied = vary(self.inference, wanted, self.turned)
        self.error = max(self.error, varied.error)
        for margin in margins:
            p = asked[margin.place]
            margin = _Margin(margin.turn, wanted.index(p))
            here = float(margin.of(now[None, :, 0], now[None, :, 1])[0])
            there = margin.of(varied.belief, varied.plausibility).reshape(-1, 4)
            for i, to in _crossings(self.dials, here, there, strictly=margin.turn == "rises"):
                flip = Flip(self.dials[i], to, margin.turn, p)
                if i not in self.flips or _size(flip) < _size(self.flips[i]) - NOTICEABLE:
                    self.flips[i] = flip
        return varied.belief, varied.plausibility


def _least_share(dials: list[Dial], reach: float, lead: float, leads: Floats) -> float:
    """The share of the leader's Bel + Pl that a rival needs, to draw level within `reach`.

    Before normalising, a figure is a sum of a source's masses times amounts that are not negative.
    So moving t from one mass u to another v leaves at least 1 - t/u of it, and at most 1 + t/v.
    No rival can meet a leader whose Bel + Pl stays above 1.
    """
    least = 1.0
    for dial, (at_zero, _, _, at_most) in zip(dials, leads.tolist(), strict=True):
        spare = dial.most - dial.mass
        for giver, taker, end in ((dial.mass, spare, at_zero), (spare, dial.mass, at_most)):
            if giver and not (lead > 1 + TOLERANCE and end > 1 + TOLERANCE):
                moved = min(reach, giver)
                least = min(least, (1 - moved / giver) * taker / (taker + moved))
    return least


def _size(flip: Flip) -> float:
    return abs(flip.to - flip.dial.mass)


def _width(swing: Swing) -> float:
    return -round(swing.swing, 11)


def _standing(
    inference: Inference, p: Proposition
) -> tuple[Verdict | None, list[Proposition], list[_Margin]]:
    """The verdict, the propositions that it rests on after `p`, and the ways it could turn."""
    frame, *others = mentioned(p)
    if others:
        believed = inference.bounds([p])[0][0] > 0.5 + TOLERANCE
        return None, [p], [_Margin("falls" if believed else "rises", 0)]
    verdict = judge_one(frame, "ds", inference.bounds(each_value(frame)))
    places = {value: place for place, value in enumerate(frame.values)}
    asked = [p, *(Is(frame, 1 << places[value]) for value in verdict.ranking)]
    if verdict.undecided:
        return verdict, asked, [_Margin("rises", 1), _Margin("rises", 2)]
    if len(verdict.best) != 1:
        return verdict, [p], []
    if frame.yes is not None:
        return verdict, asked, [_Margin("falls", 1)]
    return verdict, asked, [_Margin("level", place) for place in range(2, len(asked))]


def dials_of(witnesses: Witnesses) -> Iterator[Dial]:
    for source in witnesses.sources:
        masses = witnesses.masses(source)
        spare = max(1 - sum(masses), 0.0)
        for claim, mass in enumerate(masses):
            yield Dial(source, claim, mass, mass + spare)
    for given in witnesses.given:
        if isinstance(given.answer, Answer) and given.answer.confidence < 1:
            yield Dial(given, 0, given.answer.confidence, 1.0)


def turned_to(witnesses: Witnesses, dial: Dial, mass: float) -> Variant:
    witness = dial.witness
    if isinstance(witness, Source):
        masses = list(witnesses.masses(witness))
        masses[dial.claim] = mass
        return WithMasses(witness.name, tuple(masses))
    assert isinstance(witness.answer, Answer)
    return WithAnswers({witness.variable.name: Answer(witness.answer.mask, mass) if mass else None})


def _swing(dial: Dial, at: Floats, now: Interval) -> Swing:
    low, _, _, high = ((bel, pl) for bel, pl in at.tolist())
    most = None if np.isnan(high[0]) else high
    far = most or now  # on the way to total conflict, the figures stand still
    return Swing(dial, low, most, abs(far[0] - low[0]) + abs(far[1] - low[1]))


def _crossings(
    dials: list[Dial], here: float, there: Floats, strictly: bool
) -> Iterator[tuple[int, float]]:
    """Where a margin meets 0, from its value now, at each end of a dial and halfway there.

    The halfway figure gives the ratio of the surviving masses, even if both round to 0.
    """
    for end, half in ((0, 1), (3, 2)):
        crossed = there[:, end] < (-TOLERANCE if strictly else TOLERANCE)
        for i in np.flatnonzero(crossed).tolist():
            far, middle = float(there[i, end]), float(there[i, half])
            near = here * (middle - far)
            whole = near - far * (here - middle)
            share = min(max(near / whole, 0.0), 1.0) if whole else 0.0
            dial = dials[i]
            yield i, dial.mass + share * ((dial.most if end else 0.0) - dial.mass)
