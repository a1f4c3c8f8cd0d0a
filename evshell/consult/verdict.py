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
    too_close: bool  # the error of an estimate could change the best value


@dataclass(frozen=True, slots=True)
class Verdicts:
    """A block's verdicts. A case whose figures are NaN has no best and nothing known."""

    frame: Variable
    mode: Mode
    scores: NDArray[np.floating]  # values x cases
    top: Flags  # values x cases: the highest score, whether or not that settles anything
    nothing_known: Flags  # cases
    undecided: Flags  # cases
    too_close: Flags  # cases
    running: Flags  # values x cases: `top`, and the others whose Pl reaches the best Bel

    @property
    def best(self) -> Flags:
        """Values x cases: `top`, except where undecided, too close or nothing is known."""
        return self.top & ~(self.nothing_known | self.undecided | self.too_close)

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
            too_close=bool(self.too_close[column]),
        )


def judge(
    frame: Variable, mode: Mode, *figures: NDArray[np.floating], error: float | NDArray = 0.0
) -> Verdicts:
    """`figures` are Bel and Pl, or the other modes' one figure, each as values x cases."""
    scores = figures[0] + figures[1] if mode == "ds" else figures[0]
    highest = scores.max(axis=0)
    running = top = scores >= highest - TOLERANCE
    too_close = undecided = np.zeros(highest.shape, bool)
    if np.any(error):
        running = scores >= highest - 2 * len(figures) * error - TOLERANCE
        too_close = (running.sum(axis=0) > 1) & (error > 0)
    if mode == "ds":
        bel, pl = figures
        best_bel = bel.max(axis=0)
        blank = (best_bel <= TOLERANCE) & (pl.min(axis=0) >= 1 - TOLERANCE)
        running = running | (pl >= best_bel - 2 * error - TOLERANCE) & (pl + error > 0)
        if frame.yes is not None:
            undecided = best_bel <= 0.5 + error + TOLERANCE
    elif mode == "bayes":
        blank = top.all(axis=0) & (len(frame.values) > 1)  # even odds are how Bayes knows nothing
    else:
        blank = np.abs(scores).max(axis=0) <= TOLERANCE
    blank = blank | np.isnan(highest)
    return Verdicts(frame, mode, scores, top, blank, undecided, too_close, running)


def judge_one(frame: Variable, mode: Mode, figures: ArrayLike, error: float = 0.0) -> Verdict:
    """`figures` has an entry for each value: (Bel, Pl), a figure, or None where there is none."""
    columns = np.array(figures, dtype=float).reshape(len(frame.values), -1).T
    return judge(frame, mode, *columns[:, :, np.newaxis], error=error).case()
