"""The verdict on a frame, for a block of cases or for one. `render/wording.py` puts it in words."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from heapq import nlargest
from math import fsum
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from evshell.engine import Flags, Floats
from evshell.language.model import TOLERANCE, Mode
from evshell.language.propositions import Is
from evshell.language.variables import Variable

Kind = Literal["nothing_known", "cancelled", "too_close", "undecided", "tied", "narrow", "leads"]
Strength = Literal["none", "faint", "weak", "moderate", "strong", "certain"]

# A strength needs a Bel, probability or factor above its line. The lines change only the wording.
_STRENGTHS: dict[Strength, float] = {"strong": 0.75, "moderate": 0.5, "weak": 0.2, "faint": 0.0}
_LARGEST_TRIED = 10  # values: a longer list is no finding, and would cost another inference
_NARROW = 0.8  # of the leader's score: a runner-up at 0.45 against 0.55 makes the lead narrow


@dataclass(frozen=True, slots=True)
class LeadingSet:
    """Several values that, as a set, have more mass than any single value."""

    values: tuple[str, ...]
    bel: float
    pl: float


@dataclass(frozen=True, slots=True)
class Reversal:
    """With the priors counted, Bayes puts other values first."""

    best: tuple[str, ...]
    by_own_prior: bool  # the evidence is likelier under the old leader, but its prior is lower


@dataclass(frozen=True, slots=True)
class Verdict:
    """One case's verdict. Values are listed by rank, and tied ones in declared order."""

    frame: Variable
    mode: Mode
    kind: Kind
    strength: Strength  # of the support for the first value of the ranking
    best: tuple[str, ...]  # several if `tied`; none unless the kind is that, `narrow` or `leads`
    running: tuple[str, ...]  # the others whose Pl reaches the best Bel, or that error could lift
    ranking: tuple[str, ...]  # every value
    undecided: bool  # a yes/no frame on which neither side has Bel above 0.5
    leading_set: LeadingSet | None = None
    reversal: Reversal | None = None
    precise: bool = False  # in mode ds on a network, where Bel and Pl are one probability

    @property
    def nothing_known(self) -> bool:
        return self.kind == "nothing_known"

    @property
    def too_close(self) -> bool:
        return self.kind == "too_close"


@dataclass(frozen=True, slots=True)
class Verdicts:
    """A block's verdicts. A case whose figures are NaN has no best and nothing known."""

    frame: Variable
    mode: Mode
    scores: Floats  # values x cases
    top: Flags  # values x cases: the highest score, whether or not that settles anything
    figures: tuple[Floats, ...]  # Bel and Pl, or the mode's one figure
    error: Floats | float
    nothing_known: Flags  # cases
    undecided: Flags  # cases
    too_close: Flags  # cases: the error of an estimate could change the verdict

    @property
    def best(self) -> Flags:
        """Values x cases: `top`, in the cases where it settles something."""
        return self.top & ~(self.nothing_known | self.undecided | self.too_close)

    @property
    def slack(self) -> Floats | float:
        """Scores that differ by no more than this could be equal."""
        return _slack(len(self.figures) * self.error)

    @property
    def contenders(self) -> Flags:
        """Values x cases: those that could be `top`, given the error."""
        return _near_top(self.scores, len(self.figures) * self.error)

    @property
    def running(self) -> Flags:
        """Values x cases: those that could be `top`, and those whose Pl reaches the best Bel.

        On a frame with a `shortlist`, the others are those that are `shortlisted`.
        """
        running = self.contenders
        if self.frame.shortlist is not None and self.mode != "cf":
            running |= shortlisted(self.figures[-1], self.frame.shortlist)
        elif self.mode == "ds":
            bel, pl = self.figures
            highest_pl = pl + self.error
            running |= (highest_pl >= bel.max(axis=0) - self.error - TOLERANCE) & (highest_pl > 0)
        return running

    def differs_from(self, other: "Verdicts") -> Flags:
        """The cases in which both have a best value, and they have none in common."""
        own, others = self.best, other.best
        return np.asarray(own.any(axis=0) & others.any(axis=0) & ~(own & others).any(axis=0))

    def case(self, column: int = 0) -> Verdict:
        best = self.best[:, column]
        rivals = self.running[:, column] & ~best
        scores = self.scores[:, column]
        # Rounding noise must break no tie, yet tiny figures have an order too.
        fractions, exponents = np.frexp(scores)
        rounded = np.ldexp(fractions.round(9), exponents)
        order = np.argsort(-np.where(self.top[:, column], np.inf, rounded), kind="stable")

        def named(places: NDArray[np.intp]) -> tuple[str, ...]:
            return tuple(self.frame.values[place] for place in places.tolist())

        return Verdict(
            self.frame,
            self.mode,
            self._kind(column, scores[order]),
            self._strength(column, order),
            best=named(order[best[order]]),
            running=named(order[rivals[order]]),
            ranking=named(order),
            undecided=bool(self.undecided[column]),
        )

    def _kind(self, column: int, ranked_scores: Floats) -> Kind:
        if self.nothing_known[column]:
            return "nothing_known"
        if self.too_close[column]:
            return "too_close"
        if self.undecided[column]:
            return "undecided"
        if self.top[:, column].sum() > 1:
            return "tied"
        return "narrow" if any(ranked_scores[1:2] > _NARROW * ranked_scores[0]) else "leads"

    def _strength(self, column: int, order: NDArray[np.intp]) -> Strength:
        error = np.broadcast_to(self.error, self.undecided.shape)[column]
        support = self.figures[0][order[0], column]
        rivals = self.figures[-1][order[1:], column]
        if support == 1 and not error and not np.any(rivals > 0):
            return "certain"
        passed = (name for name, line in _STRENGTHS.items() if support - error > line + TOLERANCE)
        return next(passed, "faint" if support > 0 else "none")


def judge(frame: Variable, mode: Mode, *figures: Floats, error: Floats | float = 0.0) -> Verdicts:
    """`figures` are Bel and Pl, or the other modes' one figure, each as values x cases.

    `error` bounds every figure of an estimate, for all cases or for each.
    """
    scores = figures[0] + figures[1] if mode == "ds" else figures[0]
    top = _near_top(scores, 0.0)
    undecided = too_close = np.zeros(scores.shape[1], bool)
    if np.any(error):
        contenders = _near_top(scores, len(figures) * error)
        too_close = (contenders.sum(axis=0) > 1) & (error > 0)
    if mode == "ds":
        bel, pl = figures
        best_bel = bel.max(axis=0)
        blank = (best_bel <= TOLERANCE) & (pl.min(axis=0) >= 1 - TOLERANCE)
        if frame.yes is not None:
            undecided = best_bel <= 0.5 + error + TOLERANCE
            too_close = undecided & (best_bel > 0.5 - error + TOLERANCE)
    elif mode == "bayes":
        blank = top.all(axis=0) & (len(frame.values) > 1)  # even odds are how Bayes knows nothing
    else:
        blank = np.abs(scores).max(axis=0) <= TOLERANCE
    blank |= ~top.any(axis=0)  # NaN
    return Verdicts(frame, mode, scores, top, figures, error, blank, undecided, too_close)


def judge_one(frame: Variable, mode: Mode, figures: ArrayLike, error: float = 0.0) -> Verdict:
    """`figures` has an entry for each value: (Bel, Pl), a figure, or None where there is none."""
    columns = np.array(figures, dtype=float).reshape(len(frame.values), -1).T
    return judge(frame, mode, *columns[:, :, np.newaxis], error=error).case()


def with_leading_set(verdict: Verdict, masses: Mapping[int, float]) -> Verdict:
    """Add the heaviest focal set short of the whole frame, if it says more than any one value.

    It must hold the best values, and have most of the belief that is committed to anything.
    """
    frame = verdict.frame
    informative = {mask: mass for mask, mass in masses.items() if mask != frame.everything}
    if not informative:
        return verdict
    heaviest, *second = nlargest(2, informative, informative.__getitem__)
    values = frame.named(heaviest)
    tied = any(masses[other] >= masses[heaviest] - TOLERANCE for other in second)
    if tied or len(values) == 1 or not set(verdict.best) <= set(values):
        return verdict
    bel = fsum(mass for mask, mass in masses.items() if not mask & ~heaviest)
    if bel <= fsum(informative.values()) / 2:
        return verdict
    pl = fsum(mass for mask, mass in masses.items() if mask & heaviest)
    return replace(verdict, leading_set=LeadingSet(values, min(bel, 1.0), min(pl, 1.0)))


def with_majority_set(
    verdict: Verdict,
    intervals: Sequence[tuple[float, ...]],
    bounds_of: Callable[[Is], tuple[float, float] | None],
) -> Verdict:
    """A leading set where the focal sets are too many to list, as after many denials.

    The values above the steepest fall in Pl are tried. They lead if their Bel is above 0.5, and
    more of it is left undivided than any one of them has.
    """
    frame = verdict.frame
    bel, pl = np.array(intervals).T
    order = np.argsort(-pl, kind="stable")[: _LARGEST_TRIED + 1]
    count = 1 + int(np.diff(pl[order]).argmin())
    if count == 1 or pl[order[count]] > 0.5:  # the set's Bel is at most 1 less that Pl
        return verdict
    beliefs = {place: bel[place] for place in order[:count].tolist()}
    mask = sum(1 << place for place in beliefs)
    values = frame.named(mask)
    if not set(verdict.best) <= set(values) or not (bounds := bounds_of(Is(frame, mask))):
        return verdict
    undivided = bounds[0] - sum(beliefs.values())
    if bounds[0] <= 0.5 or undivided <= max(beliefs.values()):
        return verdict
    return replace(verdict, leading_set=LeadingSet(values, *bounds))


def shortlisted(figures: Floats, share: float) -> Flags:
    """Values x cases: the fewest leaders that hold that share of the figures, and their equals."""
    ranked = -np.sort(-figures, axis=0)
    held = ranked.cumsum(axis=0)
    needed = (held < share * held[-1]).sum(axis=0, keepdims=True)
    return np.asarray(figures >= np.take_along_axis(ranked, needed, axis=0) * (1 - TOLERANCE))


def _near_top(scores: Floats, error: Floats | float) -> Flags:
    """The values that could have the highest score, if each score may be off by `error`."""
    near: Flags = scores >= scores.max(axis=0) - _slack(error)
    return near


def _slack(error: Floats | float) -> Floats | float:
    """Each of two scores may be off by `error`."""
    return 2 * error + TOLERANCE
