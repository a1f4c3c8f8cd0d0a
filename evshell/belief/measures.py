"""Measures of uncertainty, in bits, and the distance between mass functions."""

import math
from typing import Any

import numpy as np

from evshell.belief.focal import Focal, as_floats, totals
from evshell.belief.frame import members
from evshell.errors import LimitError

MOST_COMPARED = 20_000  # focal sets: the distance weighs every pair


def nonspecificity(focal: Focal) -> float:
    """Dubois and Prade: the sum of m(A) log2 |A|."""
    return math.fsum(mass * math.log2(mask.bit_count()) for mask, mass in as_floats(focal).items())


def discord(focal: Focal, size: int) -> float:
    """Klir and Ramer: the sum of -m(A) log2 BetP(A)."""
    chances = totals(focal, size, shared=True)
    return abs(
        math.fsum(
            mass * math.log2(chance)
            for mask, mass in as_floats(focal).items()
            if (chance := sum(chances[place] for place in members(mask)))
        )
    )


def deng_entropy(focal: Focal) -> float:
    """The sum of -m(A) log2 (m(A) / (2^|A| - 1))."""
    return math.fsum(
        mass * (math.log2((1 << mask.bit_count()) - 1) - math.log2(mass))
        for mask, mass in as_floats(focal).items()
        if mass
    )


def jousselme(first: Focal, second: Focal, size: int) -> Any:
    """The root of half of d'Jd, for the difference d and the Jaccard indices J of the sets.

    Masses may be arrays over cases, and the distance is then one too.
    """
    first, second = as_floats(first), as_floats(second)
    if max(len(first), len(second)) > MOST_COMPARED:
        raise LimitError(f"Jousselme's distance is for up to {MOST_COMPARED:,} focal sets")
    sets = list({*first, *second})
    gaps = np.array([first.get(mask, 0.0) - second.get(mask, 0.0) for mask in sets])
    width = -(-size // 64)
    packed = b"".join(mask.to_bytes(8 * width, "little") for mask in sets)
    words = np.frombuffer(packed, np.uint64).reshape(-1, width)
    counts = np.array([float(mask.bit_count()) for mask in sets])
    square = (gaps * gaps).sum(axis=0)
    for i in range(1, len(sets)):
        shared = np.bitwise_count(words[:i] & words[i]).sum(axis=1)
        square += 2 * gaps[i] * ((shared / (counts[:i] + counts[i] - shared)) @ gaps[:i])
    return np.sqrt(np.maximum(square, 0.0) / 2)
