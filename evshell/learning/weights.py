"""A sparse multinomial logistic model: how much each condition speaks for each hypothesis.

With X conditions by cases, W hypotheses by conditions and b the labels' shares,

    P(h | case i) ∝ b[h] exp((W X)[h, i])

No weight is negative, so a condition speaks for a few hypotheses and an unanswered one for none.
The fit minimises -Σ log P(truth) + Σ (s √λ c W + λ c² W² / 2), where c is a condition's price, s
grows with the number of hypotheses, and folds within the cases choose λ. That such a model is
Dempster's rule on simple evidence is shown by Denoeux (2019), "Logistic regression, neural networks
and Dempster-Shafer theory".
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from evshell.engine import Floats
from evshell.learning.descent import minimise

PENALTIES = (100, 30, 10, 3, 1, 0.3, 0.1, 0.03, 0.01)
SPARSITY = 0.1, 0.4, 1.0  # s for each hypothesis, its least and its most; more is a shorter file
FOLDS = 5
FOLD_WORK = (
    2e7  # hypotheses times conditions times cases, over all folds; past it, some are skipped
)
MOST_TRIED = 10_000  # cases on which the penalty is chosen
GAPS_WEIGHT = 0.15  # how much the copies with answers hidden count, beside the cases themselves
LEAST_WEIGHT = 0.1  # a weaker one is not worth its words
MOST_WEIGHT = 7.0  # at a price of 1: odds of 1,000, since no finite table earns certainty
ALONE_WEIGHT = 2.0  # the price, for each of its cases, of one answer's overstating them
ALONE_FLOOR = 0.2  # a probability under this makes no verdict, and may serve to offset others
Truths = NDArray[np.intp]


@dataclass(frozen=True, slots=True)
class Design:
    degrees: NDArray[np.float32]  # conditions by cases: how far each holds
    truths: Truths  # cases
    inputs: NDArray[np.intp]  # conditions: numbers the input that each one reads
    prices: Floats  # conditions
    hypotheses: int
    # Rows of (answer, condition): what holds under each single value, itself a condition.
    implied: NDArray[np.intp]

    def only(self, rows: NDArray[np.intp]) -> "Design":
        return replace(self, degrees=self.degrees.take(rows, axis=1), truths=self.truths[rows])

    def with_gaps(self, count: int) -> "Design":
        """So many copies of cases, each with a random share of its answers hidden."""
        random = np.random.default_rng(0)
        copies = self.only(np.resize(random.permutation(len(self.truths)), count))
        answered = random.random((self.inputs.max(initial=0) + 1, count)) < random.random(count)
        return replace(copies, degrees=copies.degrees * answered[self.inputs])


@dataclass(frozen=True, slots=True)
class Unseen:
    """Probabilities for cases that their fit had not seen."""

    chances: Floats  # hypotheses by cases
    truths: Truths

    @property
    def of_truth(self) -> Floats:
        return self.chances[self.truths, np.arange(len(self.truths))]

    @property
    def surprise(self) -> Floats:
        return -np.log(np.maximum(self.of_truth, 1e-4))


@dataclass(frozen=True, slots=True)
class Fit:
    weights: Floats  # hypotheses by conditions; all 0 if they did not beat the base rates
    unseen: Unseen
    unseen_with_gaps: Unseen


def base_rates(truths: Truths, hypotheses: int) -> Floats:
    """Each label's share, with half a case added so that none is ruled out."""
    counts = np.bincount(truths, minlength=hypotheses) + 0.5
    return np.asarray(counts / counts.sum())


def dealt(truths: Truths) -> NDArray[np.intp]:
    """A place for each case: shuffled, then by label. Every Nth place is a fair sample."""
    shuffled = np.random.default_rng(0).permutation(len(truths))
    return shuffled[np.argsort(truths[shuffled], kind="stable")].argsort()


def sample(truths: Truths, most: int) -> NDArray[np.intp]:
    """At most so many cases, with the labels in their proportions."""
    return np.flatnonzero(dealt(truths) % -(-len(truths) // most) == 0)


def fit(design: Design, progress: Callable[[float], None]) -> Fit:
    penalty, found = _choose(design.only(sample(design.truths, MOST_TRIED)), progress)
    if penalty is None:
        return found
    model = _Model(design)
    weights = model.fit(penalty, found.weights)
    # The others make up for the weak ones that are dropped.
    weights = model.fit(penalty, weights, allowed=weights >= LEAST_WEIGHT)
    return replace(found, weights=weights * (weights >= LEAST_WEIGHT / 2))


def _choose(design: Design, progress: Callable[[float], None]) -> tuple[float | None, Fit]:
    """The penalty that does best on unseen cases, and weights to start from. None is no rules."""
    fold_of = dealt(design.truths) % FOLDS
    affordable = FOLD_WORK // max(design.degrees.size * design.hypotheses / FOLDS, 1)
    folds = range(int(np.clip(affordable, 2, FOLDS)))
    models = [_Model(design.only(np.flatnonzero(fold_of != fold))) for fold in folds]
    held = [design.only(np.flatnonzero(fold_of == fold)) for fold in folds]
    gapped = [cases.with_gaps(2 * len(cases.truths)) for cases in held]

    def unseen(weights: list[Floats], parts: list[Design]) -> Unseen:
        chances = map(_Model.chances, models, weights, parts)
        return Unseen(np.hstack(list(chances)), np.concatenate([part.truths for part in parts]))

    def tried(weights: list[Floats]) -> Fit:
        return Fit(np.mean(weights, axis=0), unseen(weights, held), unseen(weights, gapped))

    weights = [np.zeros((design.hypotheses, len(design.prices))) for _ in folds]
    best = baseline = tried(weights)
    chosen, worse = None, 0
    for done, penalty in enumerate(PENALTIES):
        weights = [model.fit(penalty, own) for model, own in zip(models, weights, strict=True)]
        found = tried(weights)
        gain = best.unseen.surprise.mean() - found.unseen.surprise.mean()
        # A weaker penalty makes a longer file, so it must gain something.
        if gain > max(0.003 * best.unseen.surprise.mean(), 1e-4):
            chosen, best, worse = penalty, found, 0
        elif found.weights.any() and (worse := worse + 1) == 2:
            break
        progress(done / len(PENALTIES))
    gains = baseline.unseen.surprise - best.unseen.surprise
    is_luck = gains.mean() <= gains.std() / np.sqrt(len(gains))
    return (None, baseline) if is_luck else (chosen, best)


class _Model:
    """Some cases to fit, and copies of them with gaps, as there are early in a consultation.

    Without the copies a rule could overstate its case, and count on the others to cancel it.
    """

    def __init__(self, design: Design) -> None:
        cases, self.prices = len(design.truths), design.prices
        copies = design.with_gaps(min(8 * cases, max(cases, 2000), 20_000))
        counts = np.ones(cases + len(copies.truths), np.float32)
        counts[cases:] = GAPS_WEIGHT * cases / max(len(copies.truths), 1)
        self.degrees = np.hstack([design.degrees, copies.degrees])
        self.truths, self.counts = np.append(design.truths, copies.truths), counts
        shares = base_rates(design.truths, design.hypotheses)[:, np.newaxis]
        self.offsets = np.log(shares).astype(np.float32)
        self.curvature = (
            0.1 * cases / design.hypotheses * copies.degrees.var(axis=1) if cases else 0
        )
        each, least, most = SPARSITY
        self.sparsity = min(max(each * design.hypotheses, least), most)
        self.alone = _LoneAnswers(design, shares)

    def chances(self, weights: Floats, cases: Design) -> Floats:
        return _softmax(weights @ cases.degrees + self.offsets)

    def fit(
        self, penalty: float, start: Floats, allowed: NDArray[np.bool_] | None = None
    ) -> Floats:
        def each_weight(by_condition: Floats | float) -> Floats:
            return np.broadcast_to(by_condition, start.shape).ravel()

        lasso, ridge = (
            each_weight(self.sparsity * penalty**0.5 * self.prices),
            each_weight(penalty * self.prices**2),
        )
        is_truth = self.truths, np.arange(len(self.truths))

        def loss(point: Floats) -> tuple[float, Floats]:
            scores = point.reshape(start.shape).astype(np.float32) @ self.degrees + self.offsets
            scores -= scores.max(axis=0)
            odds = np.exp(np.maximum(scores, -40))  # the tiniest floats are slow to multiply
            total = odds.sum(axis=0)
            surprise = ((np.log(total) - scores[is_truth]) * self.counts).sum(dtype=float)
            odds *= self.counts / total
            odds[is_truth] -= self.counts
            excess, by_weight = self.alone(point.reshape(start.shape))
            slope = (by_weight + odds @ self.degrees.T).ravel() + lasso + ridge * point
            return float(surprise + excess + point @ (lasso + ridge / 2 * point)), slope

        most = each_weight(MOST_WEIGHT / self.prices.clip(0.4, 1))
        if allowed is not None:
            most = most * allowed.ravel()
        scales = 1 / (ridge + each_weight(self.curvature))
        return minimise(loss, start.ravel(), 0.0, most, 200, 2e-5, scales).reshape(start.shape)


class _LoneAnswers:
    """What the weights pay where one answer alone makes a hypothesis likelier than its cases do."""

    def __init__(self, design: Design, shares: Floats) -> None:
        answers, self.conditions = design.implied.T
        distinct, self.starts, self.answers = np.unique(answers, True, True)
        is_truth = np.arange(design.hypotheses)[:, np.newaxis] == design.truths
        seen = (is_truth.astype(np.float32) @ design.degrees.T)[:, distinct]
        self.prices, self.offsets = ALONE_WEIGHT * seen.sum(axis=0), np.log(shares)
        self.limits = np.maximum(seen / seen.sum(axis=0).clip(1e-9), shares.clip(ALONE_FLOOR))

    def __call__(self, weights: Floats) -> tuple[float, Floats]:
        slope = np.zeros(weights.shape)
        if not len(self.starts):
            return 0.0, slope
        scores = np.add.reduceat(weights[:, self.conditions], self.starts, axis=1)
        chances = _softmax(scores + self.offsets)
        excess = np.maximum(chances - self.limits, 0)
        pull = 2 * self.prices * excess * chances
        by_score = pull - chances * pull.sum(axis=0)
        np.add.at(slope.T, self.conditions, by_score.T[self.answers])
        return float((self.prices * excess**2).sum()), slope


def _softmax(scores: Floats) -> Floats:
    odds = np.exp(scores - scores.max(axis=0))
    return np.asarray(odds / odds.sum(axis=0))
