"""A sparse multinomial logistic model: how much each condition speaks for each hypothesis.

No weight is negative and there is no intercept. So a condition only ever speaks for a few
hypotheses, which keeps rules short and quick to combine, and no answers mean no evidence.
"""

from math import log, sqrt
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import Bounds, minimize
from scipy.special import log_softmax

from evshell.engine.arithmetic.arrays import Flags, Floats

LEAST_DOUBT = 0.01  # what every rule leaves to ignorance: no finite table earns certainty
LASSO = RIDGE = 0.1
ROUNDS = 3
_SMALL = 0.3  # a condition whose weights are about this small pays the full price of a rule


def fit_weights(holds: Any, truths: NDArray[np.intp], hypotheses: int) -> Floats:
    """Conditions by hypotheses, in a few levels. `holds` is sparse, cases by conditions."""
    actual = np.eye(hypotheses)[truths]
    price = max(1.0, sqrt(len(truths)) / 25)  # of a rule: chance patterns grow with the root
    free = holds.T @ actual > 0
    weights, cost = np.zeros(free.shape), np.full(free.shape, LASSO)
    for _ in range(ROUNDS):
        weights = _minimise(holds, actual, weights, free, cost)
        # Weak rules are made dearer and strong ones cheaper, until the weak ones are gone.
        strength = np.linalg.norm(weights, axis=1, keepdims=True)
        cost, free = np.broadcast_to(LASSO + price / (_SMALL + strength), free.shape), weights > 0
    # The survivors are fitted again without that price, which has shrunk them.
    weights = _minimise(holds, actual, weights, weights > 0.125, np.full(free.shape, LASSO / 3))
    weights -= weights.min(axis=1, keepdims=True)
    step = np.where(weights < 1, 0.25, 0.5)
    return np.round(weights / step) * step


def _minimise(holds: Any, actual: Floats, start: Floats, free: Flags, cost: Floats) -> Floats:
    weights, used = np.zeros(free.shape), np.flatnonzero(free.any(axis=1))
    if not len(used):
        return weights
    holds, own, price = holds[:, used].tocsr(), free[used], cost[free]
    table = np.zeros(own.shape)

    def loss(point: Floats) -> tuple[float, Floats]:
        table[own] = point
        logs = log_softmax(holds @ table, axis=1)
        slopes = (holds.T @ (np.exp(logs) - actual))[own]
        penalty = (point * (price + RIDGE / 2 * point)).sum()
        return penalty - (logs * actual).sum(), slopes + price + RIDGE * point

    bounds, options = Bounds(0, -log(LEAST_DOUBT)), {"maxiter": 150, "ftol": 1e-6}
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
