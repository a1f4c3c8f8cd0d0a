"""The stopping bound for certainty factors, which are monotonic but not linear.

Each weight (see `factors`) is carried as the range that further answers could give it.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from evshell.consult.questions.completions import most_mass
from evshell.consult.questions.open_questions import OpenQuestions
from evshell.consult.verdict import Verdict
from evshell.engine import factors, masses
from evshell.language.model import TOLERANCE, Source
from evshell.language.propositions import TRUE, Is, Join, Proposition, Relation, mentioned
from evshell.language.variables import Variable

Range = NDArray[np.float64]  # the least and the most, along the last axis
_ANYTHING = np.array([-np.inf, np.inf])


def factors_hold(remaining: OpenQuestions, verdicts: Sequence[Verdict]) -> bool:
    """Whether each goal's sole leader stays ahead, whatever is answered."""
    with np.errstate(all="ignore"):
        ranges = _Ranges(remaining)
        for goal, verdict in zip(remaining.goals, verdicts, strict=True):
            if len(verdict.best) != 1:
                return False
            found = factors.factor(np.array([ranges.score(p) for p in goal.hypotheses]))
            leader = goal.frame.values.index(verdict.best[0])
            rival = np.delete(found[:, 1], leader).max(initial=-1.0)
            if not found[leader, 0] > rival + 4 * TOLERANCE:
                return False
    return True


class _Ranges:
    def __init__(self, remaining: OpenQuestions) -> None:
        self.remaining = remaining
        self.bar = factors.weight(min(remaining.inference.options.threshold + TOLERANCE, 1.0))
        self.weights: dict[Variable, Range] = {}
        for frame in remaining.upstream:
            total = np.zeros((factors.height(frame), 2))
            for mask, contribution in self._contributions(frame):
                total[factors.rows(mask)] += contribution
            self.weights[frame] = np.where(np.isnan(total), _ANYTHING, total)

    def score(self, p: Proposition) -> Range:
        if isinstance(p, Join) and p.parts:
            parts = np.array([self.score(part) for part in p.parts])
            joined: Range = np.sort(parts, axis=0)[-p.needed]
            return joined
        if isinstance(p, Is) and p.variable in self.weights:
            if p.variable.yes is not None and p.mask == p.variable.everything:
                return _ANYTHING
            return np.sort(factors.score(p, self.remaining.case, self.weights))
        if isinstance(p, Relation) or any(
            v.kind == "frame" or v.name in self.remaining.open for v in mentioned(p)
        ):
            return _ANYTHING
        return np.full(2, factors.score(p, self.remaining.case, {}))

    def _contributions(self, frame: Variable) -> Iterator[tuple[int, Range]]:
        every_row = (1 << factors.height(frame)) - 1
        if frame.name in self.remaining.open:
            yield every_row, _ANYTHING
        elif answer := self.remaining.case.choices.get(frame.name):
            for mask, share in factors.answer_shares(frame, answer):
                yield mask, np.full(2, factors.weight(np.float64(share)))
        for source in self.remaining.concluding.get(frame, ()):
            premise = self.score(self.remaining.live[source])
            if source.premise != TRUE:
                premise = np.where(premise > self.bar, premise, 0.0)
            yield from self._shares(source, frame, premise, every_row)

    def _shares(
        self, source: Source, frame: Variable, premise: Range, every_row: int
    ) -> Iterator[tuple[int, Range]]:
        if self.remaining.missing_numbers(source):
            most = factors.contribution(most_mass(source, self.remaining.case), premise[1])
            yield every_row, np.array([-most, most])
            return
        for mask, share in factors.shares(source, masses(source, self.remaining.case), frame):
            yield mask, np.sort(factors.contribution(share, premise))
