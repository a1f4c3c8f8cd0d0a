"""The rules on one frame as arrays, which every method reads."""

from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from evshell.engine.arithmetic.arrays import Flags, Floats, Index
from evshell.engine.rules import Component, values_of
from evshell.engine.truth_tables import membership

Words = NDArray[np.uint64]


def packed(flags: Flags) -> Words:
    """The last axis as bits, 64 to a word."""
    octets = np.packbits(flags, axis=-1, bitorder="little")
    words = np.zeros((*flags.shape[:-1], -(-flags.shape[-1] // 64) * 8), np.uint8)
    words[..., : octets.shape[-1]] = octets
    return words.view(np.uint64)


def unpacked(words: Words, size: int) -> Flags:
    octets = np.ascontiguousarray(words).view(np.uint8)
    return np.unpackbits(octets, axis=-1, count=size, bitorder="little").view(bool)


def runs(starts: Index, lengths: Index) -> Index:
    """The ranges with these starts and lengths, one after another."""
    ends = np.cumsum(lengths)
    places: Index = np.repeat(starts - ends + lengths, lengths) + np.arange(lengths.sum())
    return places


class Claims:
    """A row for each row of the weights. Row 0, which is all ones, counts as rule 0."""

    def __init__(self, component: Component) -> None:
        (frame,) = component.frames
        self.size = len(frame.values)
        stated = (values_of(p, frame) for rule in component.rules for p in rule.outcomes)
        self.masks = [frame.everything, *stated]
        self.holds = membership(self.masks, self.size)  # rows by values
        self.starts = np.array([0, *component.starts[:-1]])
        self.lengths = np.diff(self.starts, append=len(self.masks))
        self.owners = np.repeat(np.arange(len(self.starts)), self.lengths)
        sizes = np.array([mask.bit_count() for mask in self.masks])
        self.speaks = sizes < self.size
        self.widest = np.maximum.reduceat(sizes * self.speaks, self.starts)  # of each rule's claims
        self.denies = 2 * self.widest > self.size
        queried = component.queried.get(frame, ())
        others = [mask for mask in queried if mask.bit_count() != 1]
        self.asked = membership(others, self.size)  # the queried sets that are not single values
        place = {mask: self.size + i for i, mask in enumerate(others)}
        own = np.array([place.get(mask, mask.bit_length() - 1) for mask in queried], np.intp)
        self.figures = self.size + len(others)
        # A method gives the surviving mass; Bel of each value and of each other set; and their Pl.
        self.wanted = np.concatenate([[0], 1 + own, 1 + self.figures + own])

    @cached_property
    def words(self) -> Words:
        """Words by rows."""
        return np.ascontiguousarray(packed(self.holds).T)

    @cached_property
    def spared(self) -> Words:
        """Words by rules: the values that no outcome of a rule excludes."""
        return np.bitwise_and.reduceat(self.words, self.starts, axis=1)

    def figure(self, row: int) -> tuple[bool, Flags]:
        """Whether a method's row is a Pl, and of which set. Surviving is Pl of the whole frame."""
        if not row:
            return True, self.holds[0]
        is_pl, place = divmod(row - 1, self.figures)
        if place < self.size:
            return bool(is_pl), np.arange(self.size) == place
        return bool(is_pl), self.asked[place - self.size]

    def firing(self, weights: Floats) -> Flags:
        """Rules by cases: whether the rule can say anything."""
        rows, cases = np.nonzero((weights > 0) & self.speaks[:, None])
        fires = np.zeros((len(self.starts), weights.shape[1]), bool)
        fires[self.owners[rows], cases] = True
        return fires


@dataclass(frozen=True, slots=True)
class CaseRules:
    """The rules that fire in one case, as rows of `Claims`."""

    claims: Claims
    weights: Floats  # of all the rows
    rules: Index

    @property
    def rows(self) -> Index:
        return runs(self.claims.starts[self.rules], self.claims.lengths[self.rules])

    @property
    def lengths(self) -> Index:
        return self.claims.lengths[self.rules]

    def running_sums(self) -> Floats:
        """Rows by values: the weight of a rule's outcomes up to this one that spare the value."""
        rows, lengths = self.rows, self.lengths
        sums = self.claims.holds[rows] * self.weights[rows, None]
        starts = np.cumsum(lengths) - lengths
        for place in range(1, lengths.max(initial=0)):
            later = starts[lengths > place] + place
            sums[later] += sums[later - 1]
        return sums

    def log_plausibilities(self) -> Floats:
        """Of each single value, before normalising."""
        with np.errstate(divide="ignore"):
            logs: Floats = np.log(self.running_sums()[np.cumsum(self.lengths) - 1]).sum(0)
        return logs


class Solution(Protocol):
    """A method's figures for one case."""

    scale: float

    @property
    def rows(self) -> Floats:
        """In units of exp(scale)."""

    @property
    def bound(self) -> float:
        """Of each normalised figure."""

    def derivatives(self, wanted: Index) -> Floats:
        """The derivatives of some of its rows in each of the case's weights."""

    def widened(self, ratios: Floats) -> Floats:
        """The bounds when no choice of outcomes gains more than these ratios of its mass."""
