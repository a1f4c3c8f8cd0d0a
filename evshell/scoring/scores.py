"""How well one mode's verdicts match the labels: sums over a block, and the scores from them."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from heapq import nlargest

import numpy as np
from numpy.typing import NDArray

from evshell.consult.verdict import Verdicts
from evshell.engine.arithmetic.arrays import Floats
from evshell.language.model import TOLERANCE

BINS = 10
WORST = 10
NO_VERDICT = ""


@dataclass(frozen=True, slots=True)
class Miss:
    line: int
    case: str  # its identifier, if the table has a column of them
    truth: str
    verdict: tuple[str, ...]
    truth_figures: tuple[float, ...]  # Bel and Pl, or the mode's one figure
    verdict_figures: tuple[float, ...]
    margin: float  # the verdict's probability less the truth's


@dataclass(frozen=True, slots=True)
class Bin:
    """The pairs of a case and a value whose probability falls in one tenth of the scale."""

    count: int
    stated: float  # their mean probability
    observed: float  # the share in which the value was the truth
    low: float  # their mean Bel and Pl; the probability again in other modes
    high: float


@dataclass(frozen=True, slots=True)
class Scores:
    """Shares are of all labelled cases, from 0 to 1."""

    accuracy: float  # a tie of k values that holds the truth earns 1/k
    top_three: float
    brier: float  # from 0, the best, to 2
    abstained: float  # no one value is the verdict
    coverage: float  # the values in the running hold the truth
    set_size: float  # how many are in the running, on average
    errors: float  # cases, less what they earned
    no_figures: int = 0  # cases in total conflict, with invalid masses or with no certainty factor
    confusion: Mapping[str, Mapping[str, int]] = field(default_factory=dict)  # truth, verdict
    calibration: tuple[Bin, ...] = ()
    worst: tuple[Miss, ...] = ()


@dataclass(slots=True)
class Sums:
    totals: Floats  # of the first six scores, and the cases with no figures
    bins: Floats  # a row for each field of Bin
    confusion: Counter[tuple[str, str]]
    worst: list[Miss]

    def add(self, other: "Sums") -> None:
        self.totals += other.totals
        self.bins += other.bins
        self.confusion += other.confusion
        self.worst = nlargest(WORST, self.worst + other.worst, key=lambda miss: miss.margin)

    def scores(self, cases: int, values: Sequence[str]) -> Scores:
        accuracy, top_three, brier, abstained, coverage, size, _ = (self.totals / cases).tolist()
        order = {value: place for place, value in enumerate(values)}
        confusion: dict[str, dict[str, int]] = {}
        for truth, verdict in sorted(
            self.confusion, key=lambda pair: [(order.get(v, len(order)), v) for v in pair]
        ):
            confusion.setdefault(truth, {})[verdict] = self.confusion[truth, verdict]
        bins = (Bin(int(n), *(x / n for x in sums)) for n, *sums in self.bins.T.tolist() if n)
        return Scores(
            *(accuracy, top_three, brier, abstained, coverage, size),
            errors=round(cases - float(self.totals[0]), 6),
            no_figures=int(self.totals[6]),
            confusion=confusion,
            calibration=tuple(bins),
            worst=tuple(self.worst),
        )


def probabilities(mode: str, figures: Sequence[Floats]) -> Floats:
    """One probability for each value, to be scored. With no figures, the odds are even.

    Dempster-Shafer: each Bel, plus a share of what is left in proportion to the interval's width
    (Cuzzolin's intersection probability). Certainty factors: the positive ones, scaled to sum to 1.
    """
    weights = np.fmax(figures[0], 0.0)
    if mode == "ds":
        widths = np.fmax(figures[1] - figures[0], 0.0)
        left = np.fmax(1 - weights.sum(axis=0), 0.0)
        weights += widths * (left / np.maximum(widths.sum(axis=0), 1e-300))
    weights[:, weights.sum(axis=0) <= TOLERANCE] = 1.0
    found: Floats = weights / weights.sum(axis=0)
    return found


def sum_block(
    verdicts: Verdicts,
    figures: Sequence[Floats],
    truth: NDArray[np.intp],
    labels: Sequence[str],
    lines: NDArray[np.int64],
    names: Sequence[str | None],
) -> Sums:
    """`truth` indexes `labels`: the frame's values, and then any labels that it lacks."""
    values, scores = verdicts.frame.values, verdicts.scores
    is_truth = np.arange(len(values))[:, np.newaxis] == truth
    figured = ~np.isnan(scores).any(axis=0)
    counted = figured & (truth < len(values))
    own = np.where(is_truth, scores, 0.0).sum(axis=0)
    above = (scores > own + TOLERANCE).sum(axis=0)
    level = np.maximum((np.abs(scores - own) <= TOLERANCE).sum(axis=0), 1)
    earned = (verdicts.top & is_truth).any(axis=0) / np.maximum(verdicts.top.sum(axis=0), 1)
    chances = probabilities(verdicts.mode, figures)
    sole = verdicts.best.sum(axis=0) == 1
    totals = [
        earned.sum(),
        (np.clip((3 - above) / level, 0, 1) * counted).sum(),
        ((chances - is_truth) ** 2).sum() + (truth >= len(values)).sum(),
        (~sole).sum(),
        (verdicts.running & is_truth).sum(),
        verdicts.running.sum(),
        (~figured).sum(),
    ]
    top = verdicts.top.argmax(axis=0)
    names_of = [*values, NO_VERDICT]
    pairs = truth * len(names_of) + np.where(sole, top, len(values))
    confusion = Counter(
        {
            (labels[pair // len(names_of)], names_of[pair % len(names_of)]): count
            for pair, count in zip(*(a.tolist() for a in np.unique_counts(pairs)), strict=True)
        }
    )
    margins = np.round((chances * verdicts.top).max(axis=0) - (chances * is_truth).sum(axis=0), 9)
    missed = np.flatnonzero(counted & (earned == 0))
    worst = [
        Miss(
            int(lines[case]),
            names[case] or "",
            labels[truth[case]],
            tuple(values[i] for i in np.flatnonzero(verdicts.top[:, case])),
            tuple(float(rows[truth[case], case]) for rows in figures),
            tuple(float(rows[top[case], case]) for rows in figures),
            float(margins[case]),
        )
        for case in missed[np.argsort(-margins[missed], kind="stable")[:WORST]].tolist()
    ]
    bounds = figures if verdicts.mode == "ds" else (chances, chances)
    bins = _binned([rows[:, figured].ravel() for rows in (chances, is_truth, *bounds)])
    return Sums(np.array(totals, float), bins, confusion, worst)


def _binned(columns: Sequence[Floats]) -> Floats:
    places = np.minimum((columns[0] * BINS + TOLERANCE).astype(np.intp), BINS - 1)
    return np.array([np.bincount(places, weights, BINS) for weights in (None, *columns)], float)


def majority_scores(counts: Mapping[str, int]) -> Scores:
    """Always naming the commonest label, with the labels' shares as probabilities."""
    cases = sum(counts.values())
    sizes = sorted(counts.values(), reverse=True)
    brier = 1 - sum((size / cases) ** 2 for size in sizes)
    right = sizes[0] / cases
    return Scores(right, sum(sizes[:3]) / cases, brier, 0.0, right, 1.0, cases - sizes[0])
