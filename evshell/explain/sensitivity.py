"""Which masses matter most, and the smallest change to one that flips the verdict.

One mass moves at a time, and what it gives up or takes comes from its source's ignorance. Every
figure is then a ratio of two linear functions of that mass, which three points fix exactly.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from evshell.engine.arithmetic.arrays import Floats
from evshell.engine.inference import Inference
from evshell.engine.report import each_value
from evshell.engine.variants import Variant, WithAnswers, WithMasses, vary
from evshell.engine.verdict import Verdict, judge_one
from evshell.explain.witnesses import NOTICEABLE, Interval, Witness, Witnesses
from evshell.language.model import TOLERANCE, Answer, Query, Source
from evshell.language.propositions import Is, Proposition, mentioned

MOST_RIVALS = 40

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
    flips: tuple[Flip, ...]  # the smallest for each mass that has one, the smallest first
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
    now = np.array(inference.bounds(asked))
    witnesses = Witnesses(inference)
    dials = list(dials_of(witnesses))
    settings = [(d, m) for d in dials for m in (0, d.mass / 2, (d.mass + d.most) / 2, d.most)]
    turned = [turned_to(witnesses, dial, mass) for dial, mass in settings]
    varied = vary(inference, asked, turned)
    ends = np.stack([varied.belief[:, 0], varied.plausibility[:, 0]], 1).reshape(-1, 4, 2)
    bel, pl = now[0].tolist()
    swings = [_swing(dial, at, (bel, pl)) for dial, at in zip(dials, ends, strict=True)]
    flips: dict[int, Flip] = {}
    for margin in margins:
        here = float(margin.of(now[None, :, 0], now[None, :, 1])[0])
        there = margin.of(varied.belief, varied.plausibility).reshape(-1, 4)
        for i, to in _crossings(dials, here, there, strictly=margin.turn == "rises"):
            if i not in flips or abs(to - dials[i].mass) < _size(flips[i]) - NOTICEABLE:
                flips[i] = Flip(dials[i], to, margin.turn, asked[margin.place])
    rivals = len(verdict.ranking) - len(asked) + 1 if verdict and margins else 0
    return Sensitivity(
        query,
        bel,
        pl,
        inference.conflict,
        verdict,
        swings=tuple(sorted((s for s in swings if s.swing > NOTICEABLE), key=_width)),
        flips=tuple(sorted(flips.values(), key=_size)),
        rivals_left_out=rivals,
        error=inference.error + varied.error,
    )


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
    ranking = verdict.ranking[: 1 + MOST_RIVALS]
    asked = [p, *(Is(frame, 1 << frame.values.index(value)) for value in ranking)]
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
