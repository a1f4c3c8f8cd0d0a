"""An immutable mass function over a frame."""

from collections.abc import Callable, Hashable, Iterator, Mapping
from types import MappingProxyType
from typing import Any

from evshell.belief.dempster import Focal, dempster
from evshell.belief.frame import Frame, Subset, abridged, members
from evshell.errors import Error

_TOLERANCE = 1e-9  # masses that sum to within this of 1 sum to 1


class Mass:
    """`Mass(frame, {("flu", "cold"): 0.6})`. What is left goes to the whole frame."""

    __slots__ = ("_focal", "_frame")
    _frame: Frame
    _focal: Focal

    def __init__(self, frame: Frame, masses: Mapping[Any, float] | None = None) -> None:
        if not isinstance(frame, Frame):
            raise Error(f"a mass function needs a Frame first, not {type(frame).__name__}")
        self._frame = frame
        self._focal = _checked(frame, {} if masses is None else masses, frame.mask)

    @classmethod
    def from_masks(cls, frame: Frame, masses: Mapping[int, float]) -> "Mass":
        """From bit masks, where bit i stands for the frame's hypothesis i."""

        def within_frame(mask: int) -> int:
            if not hasattr(mask, "__index__") or not 0 <= mask <= frame.everything:
                raise Error(f"{mask!r} is not the mask of a subset of {frame!r}")
            return int(mask)

        return _unchecked(frame, _checked(frame, masses, within_frame))

    @property
    def frame(self) -> Frame:
        return self._frame

    @property
    def masks(self) -> Mapping[int, float]:
        """The masses by bit mask."""
        return MappingProxyType({mask: float(mass) for mask, mass in self._focal.items()})

    def bel(self, subset: Subset) -> float:
        """Belief: the mass of the sets inside `subset`."""
        outside, total = ~self._frame.mask(subset), 0.0
        for mask, mass in self._focal.items():
            if not mask & outside:
                total += float(mass)
        return total if total < 1.0 else 1.0

    def pl(self, subset: Subset) -> float:
        """Plausibility: the mass of the sets that meet `subset`."""
        inside, total = self._frame.mask(subset), 0.0
        for mask, mass in self._focal.items():
            if mask & inside:
                total += float(mass)
        return total if total < 1.0 else 1.0

    def interval(self, subset: Subset) -> tuple[float, float]:
        return self.bel(subset), self.pl(subset)

    def pignistic(self) -> dict[Hashable, float]:
        """Smets's betting probabilities: each mass shared evenly among its hypotheses."""
        shares = [0.0] * len(self._frame)
        for mask, mass in self.masks.items():
            share = mass / mask.bit_count()
            for place in members(mask):
                shares[place] += share
        return dict(zip(self._frame, shares, strict=True))

    def items(self) -> list[tuple[frozenset[Hashable], float]]:
        """The focal sets with their masses, the heaviest first."""
        return [(frozenset(self._frame.named(mask)), mass) for mask, mass in self._ranked()]

    def _ranked(self) -> list[tuple[int, float]]:
        return sorted(self.masks.items(), key=lambda item: (-item[1], item[0]))

    def __and__(self, other: "Mass") -> "Mass":
        """Dempster's rule. Raises TotalConflict if no hypothesis survives."""
        if not isinstance(other, Mass):
            return NotImplemented
        if other._frame is not self._frame and other._frame != self._frame:
            raise Error(f"cannot combine masses on {self._frame!r} and on {other._frame!r}")
        return _unchecked(self._frame, dempster(self._focal, other._focal))

    def __getitem__(self, subset: Subset) -> float:
        return float(self._focal.get(self._frame.mask(subset), 0.0))

    def __contains__(self, subset: Subset) -> bool:
        return self._frame.mask(subset) in self._focal

    def __iter__(self) -> Iterator[frozenset[Hashable]]:
        return (subset for subset, _ in self.items())

    def __len__(self) -> int:
        return len(self._focal)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Mass) and (self.frame, self._focal) == (other.frame, other._focal)

    def __hash__(self) -> int:
        return hash((self._frame, frozenset(self._focal.items())))

    def __repr__(self) -> str:
        shown = (f"{_written(self._frame, mask)}: {mass:.6g}" for mask, mass in self._ranked())
        return f"Mass({abridged(shown, len(self))})"


def _unchecked(frame: Frame, focal: Focal) -> Mass:
    mass = object.__new__(Mass)
    mass._frame, mass._focal = frame, focal
    return mass


def _checked(frame: Frame, masses: Mapping[Any, float], mask_of: Callable[[Any], int]) -> Focal:
    if not hasattr(masses, "items"):
        raise Error(f"masses are given as {{subset: mass}}, not as {type(masses).__name__}")
    focal: Focal = {}
    total = 0.0
    for subset, mass in masses.items():
        mask = mask_of(subset)
        try:
            valid = 0.0 <= mass <= 1.0 + _TOLERANCE
        except (TypeError, ValueError, ArithmeticError):
            valid = False
        if not valid:
            raise Error(f"the mass of {_written(frame, mask)} is {mass!r}, not from 0 to 1")
        if mass := float(mass):
            if not mask:
                raise Error("the empty set cannot be given a mass")
            focal[mask] = focal.get(mask, 0.0) + mass
            total += mass
    if total < 1.0 - _TOLERANCE:
        everything = frame.everything
        focal[everything] = focal.get(everything, 0.0) + (1.0 - total)
    elif total > 1.0 + _TOLERANCE:
        raise Error(f"the masses sum to {total:.10g}, which is more than 1")
    elif total != 1.0:
        return {mask: mass / total for mask, mass in focal.items()}
    return focal


def _written(frame: Frame, mask: int) -> str:
    names = (repr(frame.hypotheses[place]) for place in members(mask))
    return f"{{{abridged(names, mask.bit_count())}}}"
