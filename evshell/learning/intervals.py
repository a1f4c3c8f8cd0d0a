"""What keeps a learned file's intervals and shortlist honest."""

from math import ceil, floor, log10

import numpy as np

from evshell.engine import Floats
from evshell.learning.weights import Unseen

MOST_EXCESS = 0.2  # of a value's chance of being wrong, by which its Bel may pass its probability
LINES = (0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99)


def masses_for(odds: Floats) -> list[float]:
    """Masses on single values whose plausibilities are `odds` times the ignorance. None is under 1.

    Plausibilities multiply under Dempster's rule, as the model's odds do. The masses get the
    decimals that leave two digits of the ignorance.
    """
    ignorance = 1 / (1 + (odds - 1).sum())
    decimals = max(2, 1 - floor(log10(ignorance)))
    # Many roundings must not use up the ignorance.
    decimals += int(np.count_nonzero(odds > 1) > 8)
    masses = (odds - 1) * ignorance
    rounded = masses.round(decimals)
    return list((rounded if 1 - rounded.sum() > ignorance / 2 else masses).tolist())


def base_masses(shares: Floats) -> list[float]:
    """Masses with plausibilities in these shares, and as much ignorance as keeps Bel honest.

    All claims are on single values. With a[h] for Pl(h) over the ignorance, and K values,

        1 - Bel(h) ≥ (1 - P(h)) (1 - (K - 2) / Σ a[j]),  summed over the j other than h.

    Rules only ever raise a. So of two values Bel never passes P, and of more it stays near it.
    """
    needed = (len(shares) - 2) / MOST_EXCESS / (1 - shares.max())
    return masses_for(shares * max(needed, 1 / shares.min()))


def shortlist_share(unseen: Unseen, coverage: float) -> float:
    """The probability that the leading values must hold, to have the truth that often.

    It is the conformal quantile of the probability that ranks above the truth, taken a standard
    error higher for the luck of one table. Romano, Sesia and Candès (2020), "Classification with
    valid and adaptive coverage".
    """
    above = np.sort((unseen.chances * (unseen.chances > unseen.of_truth)).sum(axis=0))
    luck = np.sqrt(len(above) * coverage * (1 - coverage))
    misses = floor((len(above) + 1) * (1 - coverage) - luck)
    if misses < 1 or above[-misses] > 1 - 1e-9:
        return 1.0
    left = 1 - float(above[-misses])
    decimals = 1 - floor(log10(left))
    scale = 10.0**decimals
    return round(1 - (ceil(left * scale) - 1) / scale, decimals)


def shortfall(unseen: Unseen) -> tuple[float, float] | None:
    """A line, and the share that were right among cases above it, if that is clearly less."""
    stated, right = unseen.chances.max(axis=0), unseen.chances.argmax(axis=0) == unseen.truths
    for line in LINES:
        own = right[stated >= line]
        if own.sum() < line * len(own) - 2 * np.sqrt(len(own) * line * (1 - line)) - 1:
            return line, float(own.mean())
    return None
