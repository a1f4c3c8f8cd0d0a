"""A block of cases on one frame, under a rule of combination other than Dempster's.

Under most of these rules even a source that says nothing changes the result. So the cases are
grouped by the sources that speak in them, and each group is combined at once.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import compress
from math import prod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evshell.belief.array_pool import ArrayPool
from evshell.belief.focal import Focal, WorkLimit
from evshell.belief.pool import DOGMATIC
from evshell.belief.rules import RULES, WEIGHING, Rule, conjunctive
from evshell.consult.explanations.combinations import LIMIT, require_one_frame, source_weights
from evshell.engine import (
    BlockSolver,
    Cases,
    Figures,
    Floats,
    GroundRule,
    as_set,
    ground,
    values_of,
)
from evshell.errors import Error, LimitError, option
from evshell.language.model import RuleBase
from evshell.language.propositions import TRUE, Proposition
from evshell.language.variables import Variable
from evshell.words import listed

Rows = NDArray[np.intp]
_MOST_MASSES = 1 << 20  # held at once, if every choice of sets made a new one; they fit a cache


@dataclass(slots=True)
class Fused:
    figures: Figures
    pignistic: Floats  # propositions by cases
    faults: dict[int, str]  # why the rule has no result, by case


class Fusion:
    """What a `BlockSolver` is for Dempster's rule."""

    def __init__(
        self, kb: RuleBase, propositions: Sequence[Proposition], rule: Rule, pignistic: bool = False
    ) -> None:
        frames = [variable for variable in kb.variables.values() if variable.kind == "frame"]
        if len(frames) != 1:
            raise Error(
                f"{option('--rule', 'rule=')} is for a knowledge base with one frame, and this has "
                f"{listed(frame.name for frame in frames) or 'none'}; only Dempster's rule chains"
            )
        self.kb, self.rule, self.frame = kb, rule, frames[0]
        self.pignistic = pignistic
        self.best_size = BlockSolver(kb, propositions).best_size
        self.sets = [_values(p, self.frame) for p in propositions]

    def __call__(self, cases: Cases) -> Fused:
        figures = Figures.blank(cases.count, len(self.sets))
        fused = Fused(figures, figures.belief.copy(), {})
        with np.errstate(all="ignore"):
            self._fill(fused, cases, np.arange(cases.count))
        figures.withhold(list(fused.faults))
        return fused

    def _fill(self, fused: Fused, cases: Cases, rows: Rows) -> None:
        evidence = ground(self.kb, cases)
        try:
            for source in evidence.rules:
                require_one_frame(source, self.frame)
        except Error as error:
            if cases.count == 1:
                fused.faults[int(rows[0])] = str(error)
                return
            # A doubtful answer that two rules read ties them together only if both fire.
            for part in _by_doubt(cases):
                self._fill(fused, cases.select(part), rows[part])
            return
        for group, speaking in _by_sources(evidence.rules, cases.count):
            size = max(1, _MOST_MASSES // self._most_sets(speaking))
            for start in range(0, len(group), size):
                part = group[start : start + size]
                self._combine(fused, speaking, _index(part), rows[part])
        for row in np.flatnonzero(evidence.invalid).tolist():
            fused.faults[int(rows[row])] = evidence.fault(row).replace("\n", "; ")

    def _most_sets(self, sources: Sequence[GroundRule]) -> int:
        return min(LIMIT, 4 ** len(self.frame.values), prod(len(each.outcomes) for each in sources))

    def _combine(self, fused: Fused, sources: Sequence[GroundRule], part: Any, rows: Rows) -> None:
        masses = [self._masses(source, part, len(rows)) for source in sources]
        masses = masses or [{self.frame.everything: np.ones(len(rows))}]
        names = [source.name for source in sources]
        weights = source_weights(self.kb, names) if self.rule in WEIGHING else None
        pool = ArrayPool(masses, len(self.frame.values), WorkLimit(LIMIT), weights=weights)
        try:
            if weights and not any(weights):
                raise Error("every source that speaks has the weight 0")
            pooled = RULES[self.rule](pool)
            conflict = (pooled if self.rule == "conjunctive" else conjunctive(pool)).get(0, 0.0)
        except Error as error:
            too_many = "these sources make too many combinations of sets to list"
            reason = too_many if isinstance(error, LimitError) else str(error)
            fused.faults |= dict.fromkeys(rows.tolist(), reason)
            return
        figures, where = fused.figures, _index(rows)
        figures.conflict[where] = conflict
        focal = {mask: mass for mask, mass in pooled.items() if mask}
        kept = sum(focal.values(), np.zeros(len(rows)))
        lost = 0 * kept  # NaN in the cases that have no result
        for row, values in enumerate(self.sets):
            meeting = [(mask, mass) for mask, mass in focal.items() if mask & values]
            inside = (mass for mask, mass in meeting if not mask & ~values)
            figures.belief[row, where] = np.minimum(sum(inside, lost), 1.0)
            figures.plausibility[row, where] = np.minimum(sum((m for _, m in meeting), lost), 1.0)
            if self.pignistic:
                shares = (m * ((s & values).bit_count() / s.bit_count()) for s, m in meeting)
                fused.pignistic[row, where] = sum(shares, lost) / kept
        if self.rule == "cautious":
            fused.faults |= dict.fromkeys(rows[np.isnan(kept)].tolist(), DOGMATIC)

    def _masses(self, source: GroundRule, part: Any, count: int) -> Focal:
        masses: dict[int, Any] = defaultdict(int)
        for outcome, weight in zip(source.outcomes, source.weights, strict=True):
            own = weight[part] if isinstance(weight, np.ndarray) else np.full(count, weight)
            if own.any():
                mask = values_of(outcome, self.frame)
                masses[mask] = masses[mask] + own if mask in masses else own
        return dict(masses)


def _values(p: Proposition, frame: Variable) -> int:
    values = as_set(p)
    return values.holds if values else values_of(p, frame)


def _index(rows: Rows) -> Rows | slice:
    """A run of rows as a slice, which needs no copying."""
    return slice(rows[0], rows[-1] + 1) if rows[-1] - rows[0] + 1 == len(rows) else rows


def _by_doubt(cases: Cases) -> Iterator[Rows]:
    """Each case that has a doubtful answer alone, and the others together."""
    doubtful = np.zeros(cases.count, bool)
    for column in cases.choices.values():
        doubtful |= column.confidence < 1
    if not doubtful.any():
        doubtful[:] = True
    yield from np.flatnonzero(doubtful)[:, np.newaxis]
    if not doubtful.all():
        yield np.flatnonzero(~doubtful)


def _by_sources(
    sources: Sequence[GroundRule], count: int
) -> Iterator[tuple[Rows, list[GroundRule]]]:
    """Groups of cases, each with the sources that speak in it."""
    speaks = np.zeros((len(sources), count), bool)
    for flags, source in zip(speaks, sources, strict=True):
        for outcome, weight in zip(source.outcomes, source.weights, strict=True):
            if outcome is not TRUE:
                flags |= weight > 0
    order = np.arange(count) if speaks.all() else np.lexsort(speaks)
    changes = np.flatnonzero(np.diff(speaks[:, order]).any(axis=0)) + 1
    for group in np.split(order, changes):
        yield group, list(compress(sources, speaks[:, group[0]]))
