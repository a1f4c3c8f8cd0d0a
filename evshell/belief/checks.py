"""Checking what users hand to the calculus."""

import math
from collections.abc import Callable, Hashable, Mapping
from typing import TYPE_CHECKING, Any

from evshell.belief.focal import Focal
from evshell.belief.frame import Frame, Subset, abridged, members
from evshell.belief.tolerance import TOLERANCE, is_excessive, is_whole
from evshell.errors import Error

if TYPE_CHECKING:
    from evshell.belief.dense import Vector

_HIGHEST = 1.0 + TOLERANCE
_EMPTY = "the empty set cannot be given a mass, unless `open_world=True`"


def written(frame: Frame, mask: int) -> str:
    names = (repr(frame.hypotheses[place]) for place in members(mask))
    return f"{{{abridged(names, mask.bit_count())}}}"


def checked_frame(frame: object) -> Frame:
    if not isinstance(frame, Frame):
        raise Error(f"a mass function needs a Frame first, not {type(frame).__name__}")
    return frame


def checked_masses(
    frame: Frame, masses: Mapping[Any, float], mask_of: Callable[[Any], int], open_world: bool
) -> Focal:
    """Focal sets that sum to 1: what is left goes to the whole frame."""
    if not hasattr(masses, "items"):
        raise Error(f"masses are given as {{subset: mass}}, not as {type(masses).__name__}")
    focal: dict[int, float] = {}
    total = 0.0
    for subset, mass in masses.items():
        mask = mask_of(subset)
        try:
            valid = 0.0 <= mass <= _HIGHEST
            mass = float(mass) if valid else mass
        except (TypeError, ValueError, ArithmeticError):
            valid = False
        if not valid:
            raise Error(f"the mass of {written(frame, mask)} is {mass!r}, not from 0 to 1")
        if mass:
            if not mask and not open_world:
                raise Error(_EMPTY)
            focal[mask] = focal[mask] + mass if mask in focal else mass
            total += mass
    if total == 1.0:
        return focal
    if rest := _rest(total, len(focal)):
        everything = frame.everything
        focal[everything] = focal.get(everything, 0.0) + rest
        return focal
    return {mask: mass / total for mask, mass in focal.items()}


def _rest(total: float, count: int) -> float:
    """The mass that `count` masses leave to the whole frame."""
    if is_excessive(total):
        raise Error(f"the masses sum to {total:.10g}, which is more than 1")
    return 0.0 if is_whole(total, count) else 1.0 - total


def checked_array(frame: Frame, values: object, kind: str) -> Focal:
    """The focal sets of a function that is given for every subset."""
    import numpy as np

    from evshell.belief import dense, transforms

    transforms.check_kind(kind)
    dense.check_size(len(frame))
    try:
        array: Vector = np.asarray(values).astype(float, casting="same_kind")
    except (TypeError, ValueError):
        raise Error(f"the values of {kind} must be an array of numbers") from None
    if array.shape != (frame.everything + 1,):
        raise Error(
            f"{len(frame)} hypotheses need an array of {frame.everything + 1:,} values, "
            f"not one of shape {array.shape}"
        )
    if not math.isfinite(total := float(array.sum())):
        raise Error(f"the values of {kind} must be finite")
    if kind != "mass":
        return transforms.from_array(array, len(frame), kind)
    for mask in int(array.argmin()), int(array.argmax()):
        if not 0 <= array[mask] <= _HIGHEST:
            raise Error(f"the mass of {written(frame, mask)} is {array[mask]}, not from 0 to 1")
    if rest := _rest(total, int(np.count_nonzero(array))):
        array[-1] += rest
    elif total != 1.0:
        array /= total
    return dense.focal_of(array)


def checked_world(focal: Focal, open_world: bool) -> Focal:
    if 0 in focal and not open_world:
        raise Error(_EMPTY)
    return focal


def number(value: Any, what: str) -> float:
    try:
        if math.isfinite(value):
            return float(value)
    except (TypeError, ValueError, ArithmeticError):
        pass
    raise Error(f"{what} is {value!r}, not a finite number")


def fraction(value: Any, what: str) -> float:
    if not 0 <= (found := number(value, what)) <= 1:
        raise Error(f"{what} is {value!r}, not from 0 to 1")
    return found


def mapping(given: Any, what: str) -> Mapping[Any, Any]:
    if not hasattr(given, "items"):
        raise Error(f"expected {what}, not {type(given).__name__}")
    return dict(given.items())


def by_subset(frame: Frame, given: Any, what: str) -> dict[int, Any]:
    found = {}
    for subset, value in mapping(given, f"{{subset: {what}}}").items():
        if (mask := frame.mask(subset)) in found:
            raise Error(f"{written(frame, mask)} is given more than once")
        found[mask] = value
    return found


def by_hypothesis(frame: Frame, given: Any, what: str) -> list[Any]:
    """A value for every hypothesis, in the frame's order."""
    values = mapping(given, f"{{hypothesis: {what}}}")
    for name in values:
        frame.mask([name])
    if missing := [repr(name) for name in frame if name not in values]:
        raise Error(f"no {what} is given for {abridged(missing, len(missing))}")
    return [values[name] for name in frame]


def partition(coarse: Frame, fine: Frame, parts: Mapping[Hashable, Subset]) -> list[int]:
    """The mask on the fine frame of each coarse hypothesis."""
    masks = [fine.mask(part) for part in by_hypothesis(coarse, parts, "part")]
    seen = 0
    for name, mask in zip(coarse, masks, strict=True):
        if not mask:
            raise Error(f"the part of {name!r} is empty")
        if mask & seen:
            raise Error(f"{written(fine, mask & seen)} is in more than one part")
        seen |= mask
    if seen != fine.everything:
        raise Error(f"{written(fine, fine.everything & ~seen)} is in no part")
    return masks
