"""How well one mode's verdicts match the labels: sums over a block, and the scores from them."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from heapq import nlargest

import numpy as np
from numpy.typing import NDArray

from evshell.consult.verdict import Verdicts
from evshell.engine import Floats
from evshell.language.model import TOLERANCE

BINS = 10
WORST = 10
NO_VERDICT = ""
_MEANS = ("accuracy", "top_three", "brier", "abstained", "coverage", "set_size", "log_loss")
LEAST_CHANCE = 1e-15  # what the log loss takes a probability of 0 for, as is usual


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
    log_loss: float  # the mean of -ln of the truth's probability
    auc: float | None  # the mean over the labels, each against the rest; None if there is one label
    no_figures: int = 0  # cases in total conflict, with invalid masses or with no certainty factor
    approximate: int = 0  # cases whose figures are estimates
    confusion: Mapping[str, Mapping[str, int]] = field(default_factory=dict)  # truth, verdict
    calibration: tuple[Bin, ...] = ()
    worst: tuple[Miss, ...] = ()


@dataclass(frozen=True, slots=True)
class Sums:
    """What some cases add to the scores."""

    totals: Counter[str]  # by the name of a field of Scores
    bins: Floats  # the fields of Bin x bins
    confusion: Counter[tuple[str, str]]
    worst: list[Miss]
    # Each block's probabilities and truths. An area under a curve needs the order of all cases.
    ranked: list[tuple[Floats, NDArray[np.intp]]]

    def __add__(self, other: "Sums") -> "Sums":
        return Sums(
            self.totals + other.totals,
            self.bins + other.bins,
            self.confusion + other.confusion,
            nlargest(WORST, self.worst + other.worst, key=lambda miss: miss.margin),
            self.ranked + other.ranked,
        )

    def scores(self, cases: int, values: Sequence[str]) -> Scores:
        order = {value: place for place, value in enumerate(values)}

        def in_declared_order(pair: tuple[str, str]) -> list[tuple[int, str]]:
            return [(order.get(value, len(order)), value) for value in pair]

        confusion: dict[str, dict[str, int]] = {}
        for truth, verdict in sorted(self.confusion, key=in_declared_order):
            confusion.setdefault(truth, {})[verdict] = self.confusion[truth, verdict]
        calibration = tuple(
            Bin(int(count), *(total / count for total in totals))
            for count, *totals in self.bins.T.tolist()
            if count
        )
        return Scores(
            **{name: self.totals[name] / cases for name in _MEANS},
            errors=round(float(cases - self.totals["accuracy"]), 6),
            auc=_mean_auc(self.ranked),
            no_figures=self.totals["no_figures"],
            approximate=self.totals["approximate"],
            confusion=confusion,
            calibration=calibration,
            worst=tuple(self.worst),
        )


def _mean_auc(blocks: Sequence[tuple[Floats, NDArray[np.intp]]]) -> float | None:
    """For each value, the chance that a case of it outranks a case of another. Ties are half."""
    truth = np.concatenate([truths for _, truths in blocks])
    areas = []
    for value in np.unique(truth[truth < len(blocks[0][0])]).tolist():
        # Rounded, so that equal probabilities tie however they were multiplied out.
        chances = np.concatenate([rows[value] for rows, _ in blocks]).round(12)
        own, others = np.sort(chances[truth == value]), np.sort(chances[truth != value])
        if len(others):
            below = np.searchsorted(others, own, "left") + np.searchsorted(others, own, "right")
            areas.append(below.mean() / (2 * len(others)))
    return float(np.mean(areas)) if areas else None


def probabilities(mode: str, figures: Sequence[Floats], calibrated: bool = False) -> Floats:
    """One probability for each value, to be scored. With no figures, the odds are even.

    Dempster-Shafer: each Bel, plus a share of what is left in proportion to the interval's width
    (Cuzzolin's intersection probability). On a `calibrated` frame: each Pl as a share of their sum.
    Certainty factors: the positive ones, scaled to sum to 1.
    """
    weights = np.fmax(figures[-1 if calibrated else 0], 0.0)
    if mode == "ds" and not calibrated:
        widths = np.fmax(figures[1] - figures[0], 0.0)
        left = np.fmax(1 - weights.sum(axis=0), 0.0)
        weights += widths * (left / np.maximum(widths.sum(axis=0), 1e-300))
    weights[:, weights.sum(axis=0) <= TOLERANCE] = 1.0
    found: Floats = weights / weights.sum(axis=0)
    return found


def sum_block(
    verdicts: Verdicts,
    truth: NDArray[np.intp],
    labels: Sequence[str],
    lines: NDArray[np.int64],
    names: Sequence[str | None],
) -> Sums:
    """`truth` indexes `labels`: the frame's values, and then any labels that it lacks."""
    values, scores, figures = verdicts.frame.values, verdicts.scores, verdicts.figures
    is_truth = np.arange(len(values))[:, np.newaxis] == truth
    has_figures = ~np.isnan(scores).any(axis=0)
    ranked = has_figures & (truth < len(values))

    first, slack = verdicts.contenders, verdicts.slack
    earned = (first & is_truth).any(axis=0) / np.maximum(first.sum(axis=0), 1)
    over_truth = scores - np.where(is_truth, scores, 0.0).sum(axis=0)
    above = (over_truth > slack).sum(axis=0)
    level = np.maximum((np.abs(over_truth) <= slack).sum(axis=0), 1)

    chances = probabilities(verdicts.mode, figures, verdicts.frame.calibrated)
    sole = verdicts.best.sum(axis=0) == 1
    per_case = {
        "accuracy": earned,
        "top_three": np.clip((3 - above) / level, 0, 1) * ranked,
        "brier": ((chances - is_truth) ** 2).sum(axis=0) + (truth >= len(values)),
        "log_loss": -np.log(np.maximum((chances * is_truth).sum(axis=0), LEAST_CHANCE)),
        "abstained": ~sole,
        "coverage": verdicts.running & is_truth,
        "set_size": verdicts.running,
        "no_figures": ~has_figures,
        "approximate": has_figures & (verdicts.error > 0),
    }
    totals = Counter({name: each.sum().item() for name, each in per_case.items()})

    leader = verdicts.top.argmax(axis=0)
    margins = np.round((chances * first).max(axis=0) - (chances * is_truth).sum(axis=0), 9)
    missed = np.flatnonzero(ranked & (earned == 0))
    worst = [
        Miss(
            line=int(lines[case]),
            case=names[case] or "",
            truth=labels[truth[case]],
            verdict=tuple(values[place] for place in np.flatnonzero(first[:, case])),
            truth_figures=tuple(float(rows[truth[case], case]) for rows in figures),
            verdict_figures=tuple(float(rows[leader[case], case]) for rows in figures),
            margin=float(margins[case]),
        )
        for case in missed[np.argsort(-margins[missed], kind="stable")[:WORST]].tolist()
    ]
    bounds = figures if verdicts.mode == "ds" else (chances, chances)
    bins = _binned([rows[:, has_figures].ravel() for rows in (chances, is_truth, *bounds)])
    verdict_names = np.array([*values, NO_VERDICT], object)[np.where(sole, leader, len(values))]
    confusion = Counter(zip(np.array(labels, object)[truth], verdict_names, strict=True))
    return Sums(totals, bins, confusion, worst, [(chances, truth)])


def _binned(columns: Sequence[Floats]) -> Floats:
    places = np.minimum((columns[0] * BINS + TOLERANCE).astype(np.intp), BINS - 1)
    return np.array([np.bincount(places, weights, BINS) for weights in (None, *columns)], float)


def majority_scores(counts: Mapping[str, int]) -> Scores:
    """Always naming the commonest label, with the labels' shares as probabilities."""
    cases = sum(counts.values())
    sizes = sorted(counts.values(), reverse=True)
    brier = 1 - sum((size / cases) ** 2 for size in sizes)
    right = sizes[0] / cases
    return Scores(
        accuracy=right,
        top_three=sum(sizes[:3]) / cases,
        brier=brier,
        abstained=0.0,
        coverage=right,
        set_size=1.0,
        errors=cases - sizes[0],
        log_loss=sum(size / cases * math.log(cases / size) for size in sizes),
        auc=0.5 if len(sizes) > 1 else None,
    )
