"""The verdict on a frame, for a block of cases or for one."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from evshell.language.model import TOLERANCE, Mode
from evshell.language.variables import Variable

Flags = NDArray[np.bool_]


@dataclass(frozen=True, slots=True)
class Verdict:
    """One case's verdict. Values are listed by rank, and tied ones in declared order."""

    frame: Variable
    mode: Mode
    best: tuple[str, ...]  # several if tied; none if undecided or nothing is known
    running: tuple[str, ...]  # the others whose Pl reaches the best Bel
    ranking: tuple[str, ...]  # every value
    nothing_known: bool
    undecided: bool


@dataclass(frozen=True, slots=True)
class Verdicts:
    """A block's verdicts. A case whose figures are NaN has no best and nothing known."""

    frame: Variable
    mode: Mode
    scores: NDArray[np.floating]  # values x cases
    top: Flags  # values x cases: the highest score, whether or not that settles anything
    bounds: tuple[NDArray[np.floating], ...]  # Bel and Pl; none in the other modes
    nothing_known: Flags  # cases
    undecided: Flags  # cases

    @property
    def best(self) -> Flags:
        """Values x cases: `top`, except where undecided or nothing is known."""
        return self.top & ~(self.nothing_known | self.undecided)

    @property
    def running(self) -> Flags:
        """Values x cases: `top`, and the others whose Pl reaches the best Bel."""
        if not self.bounds:
            return self.top
        bel, pl = self.bounds
        running: Flags = self.top | ((pl >= bel.max(axis=0) - TOLERANCE) & (pl > 0))
        return running

    def case(self, column: int = 0) -> Verdict:
        best, running = self.best[:, column], self.running[:, column]
        steps = np.round(self.scores[:, column] / TOLERANCE)  # rounding noise breaks no tie
        order = np.argsort(-np.where(self.top[:, column], np.inf, steps), kind="stable")

        def named(places: NDArray[np.intp]) -> tuple[str, ...]:
            return tuple(self.frame.values[place] for place in places.tolist())

        return Verdict(
            self.frame,
            self.mode,
            best=named(order[best[order]]),
            running=named(order[(running & ~best)[order]]),
            ranking=named(order),
            nothing_known=bool(self.nothing_known[column]),
            undecided=bool(self.undecided[column]),
        )


def judge(frame: Variable, mode: Mode, *figures: NDArray[np.floating]) -> Verdicts:
    """`figures` are Bel and Pl, or the other modes' one figure, each as values x cases."""
    scores = figures[0] + figures[1] if mode == "ds" else figures[0]
    highest = scores.max(axis=0)
    top = scores >= highest - TOLERANCE
    undecided = np.zeros(highest.shape, bool)
    if mode == "ds":
        bel, pl = figures
        best_bel = bel.max(axis=0)
        blank = (best_bel <= TOLERANCE) & (pl.min(axis=0) >= 1 - TOLERANCE)
        if frame.yes is not None:
            undecided = best_bel <= 0.5 + TOLERANCE
    elif mode == "bayes":
        blank = top.all(axis=0) & (len(frame.values) > 1)  # even odds are how Bayes knows nothing
    else:
        blank = np.abs(scores).max(axis=0) <= TOLERANCE
    bounds = figures if mode == "ds" else ()
    return Verdicts(frame, mode, scores, top, bounds, blank | np.isnan(highest), undecided)


def judge_one(frame: Variable, mode: Mode, figures: ArrayLike) -> Verdict:
    """`figures` has an entry for each value: (Bel, Pl), a figure, or None where there is none."""
    columns = np.array(figures, dtype=float).reshape(len(frame.values), -1).T
    return judge(frame, mode, *columns[:, :, np.newaxis]).case()
