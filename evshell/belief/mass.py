"""An immutable mass function over a frame.

NumPy is imported by the methods that need it, so that small mass functions cost no start-up.
"""

from collections.abc import Callable, Hashable, Iterator, Mapping
from heapq import nsmallest
from types import MappingProxyType
from typing import TYPE_CHECKING, Any

from evshell.belief import checks, decisions
from evshell.belief.focal import (
    Focal,
    WorkLimit,
    as_floats,
    either,
    mixture,
    moved,
    normalised,
    totals,
)
from evshell.belief.frame import Frame, Subset, abridged, members
from evshell.belief.products import dempster, product
from evshell.errors import Error

if TYPE_CHECKING:
    from evshell.belief.dense import Vector


class Mass:
    """`Mass(frame, {("flu", "cold"): 0.6})`. What is left goes to the whole frame.

    The empty set has mass only in an `open_world`, where the truth may lie outside the frame.
    """

    __slots__ = ("_focal", "_frame")
    _frame: Frame
    _focal: Focal

    def __init__(
        self, frame: Frame, masses: Mapping[Any, float] | None = None, *, open_world: bool = False
    ) -> None:
        self._frame = frame if type(frame) is Frame else checks.checked_frame(frame)
        given = {} if masses is None else masses
        self._focal = checks.checked_masses(frame, given, frame.mask, open_world)

    # Other representations. A `kind` is mass, bel, pl, commonality, implicability or weights.

    @classmethod
    def from_masks(
        cls, frame: Frame, masses: Mapping[int, float], *, open_world: bool = False
    ) -> "Mass":
        """From bit masks, where bit i stands for the frame's hypothesis i."""
        everything = checks.checked_frame(frame).everything

        def within_frame(mask: int) -> int:
            if not hasattr(mask, "__index__") or not 0 <= mask <= everything:
                raise Error(f"{mask!r} is not the mask of a subset of {frame!r}")
            return int(mask)

        return unchecked(frame, checks.checked_masses(frame, masses, within_frame, open_world))

    @classmethod
    def from_array(
        cls, frame: Frame, values: Any, kind: str = "mass", *, open_world: bool = False
    ) -> "Mass":
        """From a function's value on every subset, indexed by mask."""
        focal = checks.checked_array(checks.checked_frame(frame), values, kind)
        return unchecked(frame, checks.checked_world(focal, open_world))

    @classmethod
    def from_dict(
        cls,
        frame: Frame,
        values: Mapping[Any, float],
        kind: str = "mass",
        *,
        open_world: bool = False,
    ) -> "Mass":
        """From a function's values on the focal sets (for Pl, on their complements), or more."""
        from evshell.belief import transforms

        transforms.check_kind(kind)
        if kind == "mass":
            return cls(frame, values, open_world=open_world)
        given = checks.by_subset(checks.checked_frame(frame), values, kind)
        numbers = {mask: checks.number(x, f"a value of {kind}") for mask, x in given.items()}
        focal = transforms.from_listing(numbers, len(frame), kind)
        return unchecked(frame, checks.checked_world(focal, open_world))

    def to_array(self, kind: str = "mass") -> "Vector":
        """A function's value on every subset, indexed by mask."""
        from evshell.belief import transforms

        return transforms.to_array(self._focal, len(self._frame), kind)

    def to_dict(self, kind: str = "mass") -> dict[frozenset[Hashable], float]:
        """A function's values on just enough sets for `from_dict`, on a frame of any size."""
        from evshell.belief import transforms

        values = transforms.to_listing(self._focal, len(self._frame), kind)
        return {frozenset(self._frame.named(mask)): value for mask, value in values.items()}

    # Reading

    @property
    def frame(self) -> Frame:
        return self._frame

    @property
    def masks(self) -> Mapping[int, float]:
        """The masses by bit mask."""
        return MappingProxyType(dict(as_floats(self._focal).items()))

    @property
    def conflict(self) -> float:
        """The mass of the empty set."""
        return min(float(self._focal.get(0, 0.0)), 1.0)

    def bel(self, subset: Subset) -> float:
        """Belief: the mass of the non-empty sets inside `subset`."""
        outside, total = ~self._frame.mask(subset), 0.0
        if type(self._focal) is not dict:
            return self._total(lambda mask: (mask & outside == 0) & (mask != 0))
        for mask, mass in self._focal.items():
            if not mask & outside and mask:
                total += float(mass)
        return total if total < 1.0 else 1.0

    def pl(self, subset: Subset) -> float:
        """Plausibility: the mass of the sets that meet `subset`."""
        inside, total = self._frame.mask(subset), 0.0
        if type(self._focal) is not dict:
            return self._total(lambda mask: mask & inside != 0)
        for mask, mass in self._focal.items():
            if mask & inside:
                total += float(mass)
        return total if total < 1.0 else 1.0

    def interval(self, subset: Subset) -> tuple[float, float]:
        return self.bel(subset), self.pl(subset)

    def intervals(self) -> dict[Hashable, tuple[float, float]]:
        """Bel and Pl of each hypothesis."""
        contour = totals(self._focal, len(self._frame))
        return {
            name: (min(float(self._focal.get(1 << place, 0.0)), 1.0), min(pl, 1.0))
            for place, (name, pl) in enumerate(zip(self._frame, contour, strict=True))
        }

    def commonality(self, subset: Subset) -> float:
        """The mass of the sets that hold all of `subset`."""
        inside = self._frame.mask(subset)
        return self._total(lambda mask: mask & inside == inside)

    def implicability(self, subset: Subset) -> float:
        """The mass of the sets inside `subset`, the empty one too."""
        return min(self.bel(subset) + self.conflict, 1.0)

    def _total(self, test: Callable[[Any], Any]) -> float:
        if hasattr(self._focal, "total"):
            return min(float(self._focal.total(test)), 1.0)
        return min(float(sum(mass for mask, mass in self._focal.items() if test(mask))), 1.0)

    def items(self) -> list[tuple[frozenset[Hashable], float]]:
        """The focal sets with their masses, the heaviest first."""
        ranked = self._heaviest(len(self))
        return [(frozenset(self._frame.named(mask)), mass) for mask, mass in ranked]

    def _heaviest(self, count: int) -> list[tuple[int, float]]:
        return nsmallest(count, as_floats(self._focal).items(), lambda item: (-item[1], item[0]))

    # Revising

    def __and__(self, other: "Mass") -> "Mass":
        """Dempster's rule. Raises TotalConflict if no hypothesis survives."""
        if not isinstance(other, Mass):
            return NotImplemented
        frame = self._frame if other._frame is self._frame else same_frame(self, other)
        return unchecked(frame, dempster(self._focal, other._focal, frame))

    def __or__(self, other: "Mass") -> "Mass":
        """The disjunctive rule."""
        if not isinstance(other, Mass):
            return NotImplemented
        frame = same_frame(self, other)
        return unchecked(frame, product(self._focal, other._focal, len(frame), WorkLimit(), True))

    def normalised(self) -> "Mass":
        """With the mass of the empty set shared out among the others, in proportion."""
        return unchecked(self._frame, normalised(self._focal))

    def condition(self, subset: Subset, *, open_world: bool = False) -> "Mass":
        """Dempster's conditioning, on learning that the truth is in `subset`."""
        certain = {self._frame.mask(subset): 1.0}
        focal = product(self._focal, certain, len(self._frame), WorkLimit())
        return unchecked(self._frame, focal if open_world else normalised(focal))

    def discount(self, reliability: float) -> "Mass":
        """Every mass times `reliability`, and the rest to the whole frame."""
        kept = checks.fraction(reliability, "the reliability")
        parts = [(kept, self._focal), (1 - kept, {self._frame.everything: 1.0})]
        return unchecked(self._frame, mixture(parts))

    def discount_by_context(self, reliabilities: Mapping[Any, float]) -> "Mass":
        """Mercier, Quost and Denœux: how reliable the source is when the truth is in each set."""
        frame, focal, budget = self._frame, self._focal, WorkLimit()
        for mask, given in checks.by_subset(frame, reliabilities, "reliability").items():
            kept = checks.fraction(given, f"the reliability in {checks.written(frame, mask)}")
            focal = product(focal, either(0, kept, mask), len(frame), budget, union=True)
        return unchecked(frame, focal)

    def refine(self, finer: Frame, parts: Mapping[Hashable, Subset]) -> "Mass":
        """On a finer frame, where `parts` says what each of this frame's hypotheses splits into."""
        masks = checks.partition(self._frame, checks.checked_frame(finer), parts)
        return unchecked(finer, moved(self._focal, lambda s: sum(masks[i] for i in members(s))))

    def coarsen(self, coarser: Frame, parts: Mapping[Hashable, Subset]) -> "Mass":
        """On a coarser frame, whose hypotheses are `parts`. Their unions keep their Bel and Pl."""
        masks = checks.partition(checks.checked_frame(coarser), self._frame, parts)

        def met(mask: int) -> int:
            return sum(1 << place for place, part in enumerate(masks) if part & mask)

        return unchecked(coarser, moved(self._focal, met))

    # Deciding and measuring. These normalise first.

    def pignistic(self) -> dict[Hashable, float]:
        """Smets's betting probabilities: each mass shared evenly among its hypotheses."""
        shares = totals(normalised(self._focal), len(self._frame), shared=True)
        return dict(zip(self._frame, shares, strict=True))

    def plausibility_transform(self) -> dict[Hashable, float]:
        """Cobb and Shenoy's probabilities, in proportion to each hypothesis's Pl."""
        contour = totals(normalised(self._focal), len(self._frame))
        total = sum(contour)
        return {name: pl / total for name, pl in zip(self._frame, contour, strict=True)}

    def expected_utility(self, utilities: Mapping[Hashable, float]) -> tuple[float, float]:
        """The lower and upper expectation of a utility for each hypothesis."""
        return self._expectations(utilities)[:2]

    def _expectations(self, utilities: Mapping[Hashable, float]) -> tuple[float, float, float]:
        given = checks.by_hypothesis(self._frame, utilities, "utility")
        numbers = [checks.number(utility, "a utility") for utility in given]
        return decisions.expectations(normalised(self._focal), numbers)

    def decide(
        self, by: str = "pignistic", acts: Mapping[Hashable, Mapping[Hashable, float]] | None = None
    ) -> tuple[Hashable, ...]:
        """The best hypotheses by `bel`, `pl` or `pignistic`, or all that `dominance` leaves.

        With `acts`, each a utility for every hypothesis, the best of those: lower and upper
        expected utility then stand for Bel and Pl.
        """
        if acts is not None:
            given = checks.mapping(acts, "{act: {hypothesis: utility}}")
            return decisions.chosen({act: self._expectations(u) for act, u in given.items()}, by)
        bounds, bets = self.normalised().intervals(), self.pignistic()
        return decisions.chosen({name: (*bounds[name], bets[name]) for name in bets}, by)

    def nonspecificity(self) -> float:
        """How wide the focal sets are, in bits."""
        from evshell.belief import measures

        return measures.nonspecificity(normalised(self._focal))

    def discord(self) -> float:
        """How much the focal sets disagree, in bits (Klir and Ramer)."""
        from evshell.belief import measures

        return measures.discord(normalised(self._focal), len(self._frame))

    def deng_entropy(self) -> float:
        from evshell.belief import measures

        return measures.deng_entropy(normalised(self._focal))

    def distance(self, other: "Mass") -> float:
        """Jousselme's distance, from 0 to 1. The empty set counts as a set like any other."""
        from evshell.belief import measures

        size = len(same_frame(self, other))
        return float(measures.jousselme(self._focal, other._focal, size))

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
        shown = (f"{checks.written(self._frame, s)}: {mass:.6g}" for s, mass in self._heaviest(12))
        return f"Mass({abridged(shown, len(self))})"

    def _repr_html_(self) -> str:
        """The heaviest focal sets, for a notebook. The calculus knows nothing of the renderers."""
        from html import escape

        rows = [(checks.written(self._frame, s), f"{mass:.4g}") for s, mass in self._heaviest(20)]
        if more := len(self) - len(rows):
            rows.append((f"{more:,} more", ""))
        cells = "".join(f"<tr><td>{escape(name)}</td><td>{mass}</td></tr>" for name, mass in rows)
        return f"<table><tr><th>set</th><th>mass</th></tr>{cells}</table>"


def unchecked(frame: Frame, focal: Focal) -> Mass:
    mass = object.__new__(Mass)
    mass._frame, mass._focal = frame, focal
    return mass


def same_frame(first: Mass, *others: Mass) -> Frame:
    for other in others:
        if not isinstance(other, Mass):
            raise Error(f"expected a Mass, not {type(other).__name__}")
        if other.frame is not first.frame and other.frame != first.frame:
            raise Error(f"cannot combine masses on {first.frame!r} and on {other.frame!r}")
    return first.frame
