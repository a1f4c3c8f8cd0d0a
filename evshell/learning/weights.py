"""A sparse multinomial logistic model: how much each condition speaks for each hypothesis.

No weight is negative and there is no intercept. So a condition only ever speaks for a few
hypotheses, which keeps rules short and quick to combine, and no answers mean no evidence.

With X cases by conditions and W conditions by hypotheses, P(h | case i) = softmax(X W)[i, h]. The
fit minimises -sum log P(truth) + sum (cost W + RIDGE W² / 2). That such a model is Dempster's rule
on simple evidence is shown by Denoeux (2019), "Logistic regression, neural networks and
Dempster-Shafer theory: a new perspective".
"""

from math import log, sqrt
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.optimize import Bounds, minimize

from evshell.engine import Floats

LEAST_DOUBT = 0.01  # what every rule leaves to ignorance: no finite table earns certainty
LASSO = RIDGE = 0.1
ROUNDS = 2
MOST_WORK = 3e7  # of one fit: its steps, times cases, times hypotheses
MASKED_WEIGHT = (
    0.3  # how much the copies of a case with answers hidden count, beside the case itself
)
MOST_EXCESS = 0.1  # by which a rule's belief in a set may pass that set's share of the rule's cases
EXCESS_PENALTY = 5.0  # the price of going further
_NEGLIGIBLE = 0.125  # it would be rounded to 0
Indices = NDArray[np.intp]


def fit_weights(holds: Any, inputs: Indices, truths: Indices, hypotheses: int) -> Floats:
    """Conditions by hypotheses, in a few levels.

    `holds` is sparse, cases by conditions, and `inputs` numbers the input that each one reads.
    """
    actual = np.eye(hypotheses)[truths]
    most = _upper_bounds(holds, actual)
    chosen = _choose(holds, actual, most)
    used = np.flatnonzero(chosen.max(axis=1) > _NEGLIGIBLE)
    seen = holds[:, used].T @ actual
    holds, actual = _with_masked_copies(holds[:, used], inputs[used], actual)
    fitted = _minimise(holds, actual, chosen[used], most[used], LASSO, seen)
    fitted = _minimise(holds, actual, fitted, most[used] * (fitted > _NEGLIGIBLE), LASSO / 3, seen)
    fitted -= fitted.min(axis=1, keepdims=True)
    weights, step = np.zeros(chosen.shape), np.where(fitted < 1, 0.25, 0.5)
    fitted = np.round(fitted / step) * step
    fitted = np.maximum(fitted, fitted.max(axis=1, keepdims=True) - _widest_gaps(fitted, seen))
    weights[used] = fitted - fitted.min(axis=1, keepdims=True)
    return weights


def _widest_gaps(weights: Floats, seen: Floats) -> Floats:
    """How far below a condition's greatest weight each may lie, if its rule is to be true alone.

    Belief in the hypotheses above one is 1 - exp(-gap), and is held to their share of `seen`.
    """
    shares = np.empty(weights.shape)
    for own, counts, share in zip(weights, seen, shares, strict=True):
        _, levels = np.unique(own, return_inverse=True)
        share[:] = np.bincount(levels, counts).cumsum()[levels] / counts.sum()
    gaps: Floats = -np.log(np.maximum(shares - MOST_EXCESS, LEAST_DOUBT))
    return gaps


def _upper_bounds(holds: Any, actual: Floats) -> Floats:
    """A condition never speaks for the hypotheses that show it least: that would read as wrong."""
    rates = holds.T @ actual / np.maximum(actual.sum(axis=0), 1)
    return np.where(rates > rates.min(axis=1, keepdims=True), -log(LEAST_DOUBT), 0.0)


def _choose(holds: Any, actual: Floats, most: Floats) -> Floats:
    """Weak rules are made dearer and strong ones cheaper, until the weak ones are gone."""
    cases = len(actual)
    price = min(cases / 50, max(1.0, sqrt(cases) / 25))  # chance patterns grow with the root
    weights = _minimise(holds, actual, np.zeros(most.shape), most, LASSO)
    for _ in range(ROUNDS):
        strength = np.linalg.norm(weights, axis=1, keepdims=True)
        cost = LASSO + price / (0.3 + strength)
        weights = _minimise(holds, actual, weights, most * (weights > 0), cost)
    return weights


def _with_masked_copies(holds: Any, inputs: Indices, actual: Floats) -> tuple[Any, Floats]:
    """The cases, and copies with most answers hidden, as they are early in a consultation.

    Otherwise a rule could overstate its case, and count on the others to cancel it.
    """
    random, cells, cases = np.random.default_rng(0), holds.tocoo(), len(actual)
    copies = min(max(3000 // cases, 1), 16)
    distinct, inputs = np.unique(inputs, return_inverse=True)
    stacked = [holds]
    for _ in range(copies):
        answered = random.random((cases, len(distinct))) < random.random((cases, 1)) ** 2
        kept = answered[cells.row, inputs[cells.col]]
        places = cells.row[kept], cells.col[kept]
        stacked.append(sparse.coo_array((cells.data[kept], places), holds.shape))
    return sparse.vstack(stacked, "csc"), np.vstack(
        [actual, *[actual * MASKED_WEIGHT / copies] * copies]
    )


def _minimise(
    holds: Any, actual: Floats, start: Floats, most: Floats, cost: Any, seen: Floats | None = None
) -> Floats:
    """With the counts `seen`, a rule pays for overstating its case, in the order of `start`."""
    free = most > 0
    weights, used = np.zeros(free.shape), np.flatnonzero(free.any(axis=1))
    if not len(used):
        return weights
    holds, own, price = holds[:, used].tocsr(), free[used], np.broadcast_to(cost, free.shape)[free]
    table, counts, observed = np.zeros(own.shape), actual.sum(axis=1), (holds.T @ actual)[own]
    tops = np.arange(len(used)), start[used].argmax(axis=1)
    gaps = np.inf if seen is None else _widest_gaps(start[used], seen[used])

    def loss(point: Floats) -> tuple[float, Floats]:
        table[own] = point
        odds = np.ascontiguousarray((holds @ table).T)  # long rows reduce several times faster
        highest = odds.max(axis=0)
        odds -= highest
        total = np.exp(odds, out=odds).sum(axis=0)
        odds *= counts / total
        gradient = (holds.T @ odds.T)[own] - observed
        log_loss = counts @ (highest + np.log(total)) - observed @ point
        penalty = (point * (price + RIDGE / 2 * point)).sum()
        if seen is not None:
            excess = np.maximum(table[tops][:, np.newaxis] - table - gaps, 0)
            penalty += EXCESS_PENALTY / 2 * np.square(excess).sum()
            excess[tops] = -excess.sum(axis=1)
            gradient -= EXCESS_PENALTY * excess[own]
        return log_loss + penalty, gradient + price + RIDGE * point

    # Stopping early would let rounding decide which rules survive. Large tables can afford less.
    steps = int(np.clip(MOST_WORK / actual.size, 60, 500))
    bounds, options = Bounds(0, most[free]), {"maxiter": steps, "ftol": 1e-9}
    weights[free] = minimize(
        loss, start[free], jac=True, method="L-BFGS-B", bounds=bounds, options=options
    ).x
    return weights


def supports(weights: Floats) -> list[float]:
    """The mass that names each hypothesis, so that its plausibility goes with exp(weight).

    Plausibilities multiply under Dempster's rule, as the model's odds do.
    """
    plausibility = np.maximum(np.exp(weights - weights.max()).round(2), LEAST_DOUBT)
    return list((plausibility - plausibility.min()).round(2).tolist())
