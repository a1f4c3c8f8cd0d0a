"""How the density of sites changes with each layer, fitted to all the layers together.

The sites are a Poisson process whose log density is a sum of weights, one for each layer: a broken
line for a measurement, and a figure for each class otherwise. With X sites by terms and B sampled
cells by terms, the fit minimises

    -sum(X w) + sites * log mean(exp(B w)) + strength * w' P w / 2

where P charges for a line's slopes and bends, and for a class's weight. This is the likelihood
behind Maxent: Renner and Warton (2013), "Equivalence of MAXENT and Poisson point process models".
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from evshell.engine import Floats
from evshell.learning.sites.classes import Classes, Ranges
from evshell.learning.sites.survey import Readings
from evshell.maps.grid import Values

PIECES = 6  # of a broken line
TAIL = 0.03  # of the figures at each end, over which it is level, so that outliers do not tilt it
FOLDS = 5
STRENGTHS = (300, 100, 30, 10, 3, 1, 0.3, 0.1, 0.03)
BENDS = 10.0  # their price, beside that of slopes
_BACKGROUND = 10_000  # sampled cells
_SURENESS = 2.0  # standard errors by which held-out sites must beat an even spread


@dataclass(frozen=True)
class DensityFit:
    weights: list[Floats]  # for each layer: at the edges of its ranges, or of each class
    auc: float  # of sites that were left out in turn, against the sampled cells
    beats_chance: bool


def quantiles(readings: Readings) -> Values:
    """Quantiles of the sites and the cells mixed evenly: the line needs detail where either is."""
    levels = np.linspace(0, 1, 201)
    groups = [own[~np.isnan(own)] for own in (readings.at_sites, readings.sample)]
    mixed = np.concatenate([np.quantile(own, levels) for own in groups if len(own)])
    found: Values = np.quantile(mixed, np.linspace(TAIL, 1 - TAIL, PIECES + 1))
    return found


def fit(classes: Sequence[Classes], layers: Sequence[Readings]) -> DensityFit:
    """The strength is the one under which left-out sites are likeliest."""
    at_sites, at_cells = [], []
    for own, readings in zip(classes, layers, strict=True):
        terms = _terms(own, readings.sample[:_BACKGROUND])
        typical = terms.sum(axis=0) / max(terms.sum(), 1)
        at_cells.append(_filled(terms, typical))
        at_sites.append(_filled(_terms(own, readings.at_sites), typical))
    sites, cells = np.hstack(at_sites), np.hstack(at_cells)
    # A rare class that only sites have shown would seem to cover no ground, and be endlessly dense.
    unsampled = sites[:, ~cells.any(axis=0) & sites.any(axis=0)]
    cells = np.vstack([cells, sites[unsampled.argmax(axis=0)]])
    ends = np.cumsum([0, *(terms.shape[1] for terms in at_cells)])
    penalty = np.zeros((ends[-1], ends[-1]))
    for own, start, end in zip(classes, ends, ends[1:], strict=False):
        penalty[start:end, start:end] = _penalty(own)
    gains, ranks = _held_out(sites, cells, penalty)
    best = int(gains.mean(axis=1).argmax())
    weights = _minimise(sites, cells, STRENGTHS[best] * penalty, np.zeros(len(penalty)))
    parts = np.split(weights, ends[1:-1])
    error = gains[best].std() / np.sqrt(len(sites))
    beats_chance = bool(gains[best].mean() > _SURENESS * error + 1e-6)
    parts = _centred(parts, np.split(cells, ends[1:-1], axis=1))
    for i, own in enumerate(classes):
        if isinstance(own, Ranges):
            parts[i] = np.interp(own.edges, _knots(own), parts[i])
    return DensityFit(parts, float(ranks[best].mean()), beats_chance)


def _knots(ranges: Ranges) -> Sequence[float]:
    return ranges.edges[1:-1] if len(ranges.edges) > 3 else ranges.edges


def _terms(classes: Classes, figures: Values) -> Floats:
    """Figures by weights: how much of each weight a figure takes. A gap takes none."""
    if isinstance(classes, Ranges):
        knots = _knots(classes)
        return np.nan_to_num([np.interp(figures, knots, peak) for peak in np.eye(len(knots))]).T
    return np.equal.outer(classes.of(figures), np.arange(len(classes.titles()))).astype(float)


def _filled(terms: Floats, typical: Floats) -> Floats:
    return np.where(terms.any(axis=1, keepdims=True), terms, typical)


def _penalty(classes: Classes) -> Floats:
    if not isinstance(classes, Ranges):
        return np.eye(len(classes.titles()))
    same = np.eye(len(_knots(classes)))
    slopes, bends = np.diff(same, axis=0), np.diff(same, 2, axis=0)
    return slopes.T @ slopes + BENDS * bends.T @ bends + 1e-4 * same  # the last fixes its level


def _held_out(sites: Floats, cells: Floats, penalty: Floats) -> tuple[Floats, Floats]:
    """Strengths by sites: each one's log density over an even one, and its rank among the cells."""
    folds = np.random.default_rng(0).permutation(len(sites)) % FOLDS
    gains, ranks = np.zeros((2, len(STRENGTHS), len(sites)))
    for fold in range(FOLDS):
        left_out, weights = folds == fold, np.zeros(len(penalty))
        for row, strength in enumerate(STRENGTHS):
            weights = _minimise(sites[~left_out], cells, strength * penalty, weights)
            scores, own = np.sort(cells @ weights), sites[left_out] @ weights
            gains[row, left_out] = own - _log_mean_exp(scores)
            # The slack lets equal figures tie, whatever the order of their sums.
            ranks[row, left_out] = scores.searchsorted([own - 1e-9, own + 1e-9]).mean(axis=0)
    return gains, ranks / len(cells)


def _minimise(sites: Floats, cells: Floats, penalty: Floats, weights: Floats) -> Floats:
    """Newton's method, with each step halved until it helps."""
    count, observed = len(sites), sites.sum(axis=0)

    def loss(w: Floats) -> float:
        return float(count * _log_mean_exp(cells @ w) - observed @ w + w @ penalty @ w / 2)

    for _ in range(50):
        scores = cells @ weights
        shares = np.exp(scores - _log_mean_exp(scores)) / len(cells)
        mean = shares @ cells
        spread = (cells.T * shares) @ cells - np.outer(mean, mean)
        gradient = count * mean - observed + penalty @ weights
        step, before = np.linalg.solve(count * spread + penalty, gradient), loss(weights)
        while loss(weights - step) > before + 1e-6:
            step /= 2
        weights = weights - step
        if gradient @ step < 0.01:
            break
    return weights


def _centred(weights: Sequence[Floats], terms: Sequence[Floats]) -> list[Floats]:
    """Shifted so that 0 is the study area's mean density, and a missing layer says nothing.

    Each layer alone keeps that mean. What their overlap adds is shared among them by their spread.
    """
    scores = [own @ w for own, w in zip(terms, weights, strict=True)]
    shifts = np.array([_log_mean_exp(own) for own in scores])
    spreads = np.var(scores, axis=1) + 1e-12
    shifts += (_log_mean_exp(np.sum(scores, axis=0)) - shifts.sum()) * spreads / spreads.sum()
    return [w - shift for w, shift in zip(weights, shifts, strict=True)]


def _log_mean_exp(scores: Floats) -> float:
    return float(scores.max() + np.log(np.exp(scores - scores.max()).mean()))
