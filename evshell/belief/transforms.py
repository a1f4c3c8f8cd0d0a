"""Bel, Pl, commonality, implicability and conjunctive weights, to and from masses.

Each is a sum over subsets or supersets, so it can be taken, and undone, on every subset or on any
family of sets that holds the focal ones.
"""

import decimal
import math
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal

import numpy as np

from evshell.belief.dense import Vector, array_of, check_size, focal_of, transform
from evshell.belief.focal import MOST_DENSE, SMALLEST, WIDE, Focal, as_floats, is_wide, mixture
from evshell.belief.tolerance import TOLERANCE
from evshell.errors import Error, LimitError

KINDS = ("mass", "bel", "pl", "commonality", "implicability", "weights")
MOST_LISTED = 4096
NO_WEIGHT = 1e-12  # a logarithm this near 0 is rounding
_MOST_WIDE = 1 << 16  # sets: beyond that, decimals are too slow
_ROUNDING = 4 * np.finfo(float).eps


class SetFamily:
    """Sets in rising order of mask, from the empty one to the frame: those given, or else all."""

    def __init__(self, size: int, sets: Iterable[int] | None = None) -> None:
        self.size = size
        self._within: Vector | None = None
        if sets is None:
            check_size(size)
            self.sets: Sequence[int] = range(1 << size)
            return
        self.sets = sorted({0, (1 << size) - 1, *sets})
        if len(self.sets) > MOST_LISTED:
            raise LimitError(
                f"a listed transform is for up to {MOST_LISTED:,} sets; "
                f"arrays over all subsets serve frames of up to {MOST_DENSE} hypotheses"
            )
        masks = np.array(self.sets, np.uint64 if size <= 64 else object)
        self._within = np.array([masks & mask == mask for mask in masks])

    @classmethod
    def closed(cls, size: int, sets: Iterable[int]) -> "SetFamily":
        """One that holds every intersection of the sets."""
        closure = {(1 << size) - 1}
        most = min(MOST_LISTED - 1, 1 << size // 2 + 1) if size <= MOST_DENSE else MOST_LISTED
        for mask in sets:
            if mask not in closure:
                closure |= {mask & other for other in closure}
            if len(closure) > most:
                return cls(size, None if size <= MOST_DENSE else closure)
        return cls(size, closure)

    def vector(self, values: Focal) -> Vector:
        if self._within is None:
            return array_of(values, self.size) if values else np.zeros(len(self.sets))
        zero = Decimal(0) if values and is_wide(values) else 0.0
        return np.array([values.get(mask, zero) for mask in self.sets])

    def focal(self, masses: Vector) -> Focal:
        if self._within is None:
            return focal_of(masses)
        return {mask: mass for mask, mass in zip(self.sets, masses.tolist(), strict=True) if mass}

    def sums(self, values: Vector, supersets: bool, inverse: bool = False) -> Vector:
        if self._within is None:
            return transform(values, supersets=supersets, inverse=inverse)
        related = self._within if supersets else self._within.T
        if not inverse:
            return np.array([values[row].sum(axis=0) for row in related])
        found = values * 0
        for place in range(len(values))[:: -1 if supersets else 1]:
            found[place] = values[place] - found[related[place]].sum(axis=0)
        return found


def check_kind(kind: str) -> None:
    if kind not in KINDS:
        raise Error(f"no set function is called {kind!r}; choose from {', '.join(KINDS)}")


def to_array(focal: Focal, size: int, kind: str) -> Vector:
    check_kind(kind)
    if kind == "weights":
        return _weights(_log_weights(focal, SetFamily(size)))
    masses = array_of(as_floats(focal), size).copy()
    if kind == "mass":
        return masses
    values = _summed(masses, SetFamily(size), kind)
    return values[::-1] if kind == "pl" else values


def _summed(masses: Vector, family: SetFamily, kind: str) -> Vector:
    """A function from masses, which it may change; Pl is given for the complement of each set."""
    if kind in ("bel", "pl"):
        masses[0] = 0
    values = family.sums(masses, kind == "commonality")
    clipped: Vector = np.clip(values[-1] - values if kind == "pl" else values, 0, 1)
    return clipped


def to_listing(focal: Focal, size: int, kind: str) -> dict[int, float]:
    """The function on just enough sets to give the masses back."""
    check_kind(kind)
    if kind == "mass":
        return dict(as_floats(focal).items())
    if kind == "weights":
        logs = log_weights(focal, size)
        return dict(zip(logs, _weights(np.array([*logs.values()])).tolist(), strict=True))
    family = SetFamily(size, focal)
    sets = [family.sets[-1] & ~mask for mask in family.sets] if kind == "pl" else family.sets
    values = _summed(family.vector(as_floats(focal)), family, kind)
    return dict(zip(sets, values.tolist(), strict=True))


def from_array(values: Vector, size: int, kind: str) -> Focal:
    if kind == "weights":
        return _from_logs(_logarithms(values), SetFamily(size))
    return _inverted(values[::-1] if kind == "pl" else values, SetFamily(size), kind)


def from_listing(values: Mapping[int, float], size: int, kind: str) -> Focal:
    everything = (1 << size) - 1
    if kind == "weights":
        logs = _logarithms(np.array([*values.values()])).tolist()
        return from_log_weights(dict(zip(values, logs, strict=True)), size)
    if kind == "pl":
        values = {everything & ~mask: value for mask, value in values.items()}
    ends = {0: 1.0, everything: 0.0} if kind in ("pl", "commonality") else {everything: 1.0}
    family = SetFamily(size, values)
    return _inverted(family.vector({**ends, **values}), family, kind)


def _inverted(values: Vector, family: SetFamily, kind: str) -> Focal:
    """Masses from a function; Pl is given for the complement of each set."""
    if values.min() < -TOLERANCE or values.max() > 1 + TOLERANCE:
        raise Error(f"the values of {kind} must be from 0 to 1")
    if kind in ("bel", "pl") and abs(values[0 if kind == "bel" else -1]) > TOLERANCE:
        raise Error(f"{kind} of the empty set must be 0")
    if kind in ("bel", "pl"):  # to implicability
        values = values + (1 - values[-1]) if kind == "bel" else 1 - values
    supersets = kind == "commonality"
    masses = family.sums(values, supersets, inverse=True)
    if abs(masses.sum() - 1) > TOLERANCE:
        raise Error(f"these values of {kind} give masses that sum to {masses.sum():.10g}, not 1")
    if kind != "implicability" and masses[0] <= TOLERANCE:  # it was found as what is left of 1
        masses[0] = 0
    scale = np.ones(len(values)) if kind == "pl" else np.abs(values)
    masses = _cleaned(masses, _ROUNDING * family.sums(scale, supersets), kind)
    return family.focal(masses / masses.sum())


def _cleaned(masses: Vector, rounding: Vector, kind: str) -> Vector:
    if (masses + rounding < -TOLERANCE).any():
        raise Error(f"these values of {kind} need a negative mass, {masses.min():.3g}")
    return np.where(masses > rounding, masses, masses * 0)


def log_weights(focal: Focal, size: int) -> dict[int, float]:
    """ln w of Smets's canonical decomposition, wherever w is not 1."""
    family = SetFamily.closed(size, focal)
    logs = _log_weights(focal, family)
    return {family.sets[i]: float(logs[i]) for i in np.flatnonzero(logs).tolist()}


def _log_weights(focal: Focal, family: SetFamily) -> Vector:
    if family.sets[-1] not in focal:
        raise Error("conjunctive weights need some mass on the whole frame; discount it first")
    with decimal.localcontext(WIDE):
        commonality = family.sums(family.vector(focal), supersets=True)
        wide = commonality.dtype == object
        logs = np.array([q.ln() for q in commonality], float) if wide else np.log(commonality)
    return of_log_commonality(logs, family)


def of_log_commonality(logs: Vector, family: SetFamily) -> Vector:
    """ln w(A) is the Möbius inverse of ln q(frame) - ln q(A). The first axis is the sets'."""
    weights = family.sums(logs[-1] - logs, supersets=True, inverse=True)
    weights[np.abs(weights) < NO_WEIGHT] = 0
    return weights


def _weights(logs: Vector) -> Vector:
    if len(logs) and np.abs(logs).max() > -math.log(SMALLEST):
        raise LimitError("these conjunctive weights are beyond the range of a float")
    weights: Vector = np.exp(logs)
    return weights


def _logarithms(weights: Vector) -> Vector:
    if (weights <= 0).any():
        raise Error("conjunctive weights must be above 0")
    logs: Vector = np.log(weights)
    return logs


def from_log_weights(logs: Mapping[int, float], size: int, normalise: bool = False) -> Focal:
    family = SetFamily.closed(size, logs)
    return _from_logs(family.vector(logs), family, normalise)


def _from_logs(logs: Vector, family: SetFamily, normalise: bool = False) -> Focal:
    logs = np.append(logs[:-1], 0.0)  # the frame's own weight says nothing
    above = family.sums(logs, supersets=True)
    top = above[1:].min()  # commonalities are in units of the greatest, against underflow
    wide = above[1:].max() - top > -math.log(SMALLEST) and len(above) <= _MOST_WIDE
    with decimal.localcontext(WIDE):
        number = Decimal if wide else float
        powers = top - np.append(np.inf, above[1:])
        commonality = np.array([Decimal(x).exp() for x in powers]) if wide else np.exp(powers)
        masses = family.sums(commonality, supersets=True, inverse=True)
        masses[0] = number(0)
        rounding = number(_ROUNDING * (1 + np.abs(above).max()))
        masses = _cleaned(masses, rounding * family.sums(commonality, supersets=True), "weights")
        surviving = above[0] - top + math.log(masses.sum())
        focal = family.focal(masses / masses.sum())
    if surviving > TOLERANCE:
        raise Error("these values of weights need a negative mass on the empty set")
    if normalise or surviving > -NO_WEIGHT:
        return focal
    return mixture([(exponential(surviving), focal), (-math.expm1(surviving), {0: 1.0})])


def exponential(log: float) -> float | Decimal:
    return math.exp(log) if log > math.log(SMALLEST) else WIDE.exp(Decimal(log))
