"""A frame of discernment. A set of hypotheses is an int whose bit i stands for hypothesis i."""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator
from typing import Any

from evshell.errors import Error

# One hypothesis, or any collection of them. A string is one hypothesis, never its letters.
Subset = Any


class Frame:
    """Hypotheses of which exactly one is true. They may be any hashable values."""

    __slots__ = ("_everything", "_hypotheses", "_places")

    def __init__(self, hypotheses: Iterable[Hashable]) -> None:
        if isinstance(hypotheses, str | bytes) or not isinstance(hypotheses, Iterable):
            raise Error(f"a frame takes a list of hypotheses, not {hypotheses!r}")
        self._hypotheses = names = tuple(hypotheses)
        try:
            self._places = {name: place for place, name in enumerate(names)}
        except TypeError as error:
            raise Error(f"a frame's hypotheses must be hashable ({error})") from None
        if not names:
            raise Error("a frame needs at least one hypothesis")
        if len(self._places) < len(names):
            raise Error(f"the frame lists {Counter(names).most_common(1)[0][0]!r} more than once")
        self._everything = (1 << len(names)) - 1

    @property
    def hypotheses(self) -> tuple[Hashable, ...]:
        return self._hypotheses

    @property
    def everything(self) -> int:
        """The mask of the whole frame."""
        return self._everything

    def mask(self, subset: Subset) -> int:
        """The mask of a subset. A tuple that is itself a hypothesis stands for that hypothesis."""
        places = self._places
        if type(subset) is not set:  # the common unhashable kind, spared a slow exception
            try:
                if subset in places:
                    return 1 << places[subset]
            except TypeError:
                pass
            if isinstance(subset, (str, bytes)):
                raise self._unknown(subset)
        mask, name = 0, subset
        try:
            for name in subset:
                mask |= 1 << places[name]
        except (KeyError, TypeError):
            raise self._unknown(name) from None
        return mask

    def named(self, mask: int) -> tuple[Hashable, ...]:
        """The hypotheses of a mask, in the frame's order."""
        return tuple(self._hypotheses[place] for place in members(mask))

    def _unknown(self, name: object) -> Error:
        return Error(f"{name!r} is not a hypothesis of {self!r}")

    def __len__(self) -> int:
        return len(self._hypotheses)

    def __iter__(self) -> Iterator[Hashable]:
        return iter(self._hypotheses)

    def __contains__(self, name: object) -> bool:
        try:
            return name in self._places
        except TypeError:  # unhashable
            return False

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Frame) and self._hypotheses == other._hypotheses

    def __hash__(self) -> int:
        return hash(self._hypotheses)

    def __repr__(self) -> str:
        return f"Frame([{abridged(map(repr, self._hypotheses), len(self))}])"


def members(mask: int) -> Iterator[int]:
    """The indices of a set's members, in rising order."""
    while mask:
        lowest = mask & -mask
        yield lowest.bit_length() - 1
        mask ^= lowest


def abridged(items: Iterable[str], count: int, most: int = 12) -> str:
    """The first of `count` items, joined by commas, and how many are left out."""
    shown = ", ".join(item for _, item in zip(range(most), items, strict=False))
    return shown if count <= most else f"{shown}, ... {count - most:,} more"
