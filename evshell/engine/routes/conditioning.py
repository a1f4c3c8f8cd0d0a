"""The conditioning route: try a few doubtful answers both ways, and average the results.

Rules that share a doubtful answer are tied together by it. Once it is taken as right or as
unanswered they are independent again, and another route can take each way as one case of a block.
"""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from evshell.engine.arithmetic.arrays import Array, concatenate
from evshell.engine.arithmetic.products import Products
from evshell.engine.pieces import Part, conjuncts, piece
from evshell.engine.routes.route import Job, Plan, Unsuited
from evshell.engine.tables import truth
from evshell.language.propositions import TRUE, Is, all_of, conditions, mentioned
from evshell.language.variables import Variable

MOST_SWITCHES = 14
MOST_NUMBERS = 1 << 25


def _switches(part: Part) -> dict[Variable, int]:
    """Frames that one piece alone may switch on, and that premises only need on; by that piece."""
    concluded = Counter(v for each in part.pieces for p in each.outcomes for v in mentioned(p))
    found = {
        frame: i
        for i, each in enumerate(part.pieces)
        for frame in each.frames[:1]
        if each.premise is TRUE and each.outcomes == (Is(frame, 1), TRUE)
        if len(frame.values) == 2 and concluded[frame] == 1 and frame not in part.asks
    }
    needs = [p for each in part.pieces for p in conjuncts(each.premise)]
    while mixed := {
        frame
        for p in needs
        if not all(
            isinstance(c, Is) and c.variable in found and c.holds == 1 for c in conditions(p)
        )
        for frame in mentioned(p)
        if frame in found
    }:
        found = {frame: i for frame, i in found.items() if frame not in mixed}
    return found


class Conditioning:
    subtracts = True

    def __init__(self, plan: Callable[[Part, Job], Plan], part: Part, job: Job) -> None:
        switches = _switches(part)
        if not 0 < len(switches) <= MOST_SWITCHES:
            raise Unsuited(f"it takes from 1 to {MOST_SWITCHES} shared doubts")
        ways = np.arange(1 << len(switches))
        if len(ways) * part.starts[-1] > MOST_NUMBERS:
            raise Unsuited("there are too many ways for so many sources")
        off = {frame: ways >> bit & 1 for bit, frame in enumerate(switches)}
        chances = [part.starts[i] + off[frame] for frame, i in switches.items()]
        self._chances = Products(np.array(chances), share=False)
        pieces, rows, zero = [], [0 * ways], part.starts[-1]
        for each, start in zip(part.pieces, part.starts, strict=False):
            if each.premise is TRUE and each.frames and each.frames[0] in switches:
                continue
            gates = [p for p in conjuncts(each.premise) if mentioned(p)[0] in switches]
            others = all_of(p for p in conjuncts(each.premise) if p not in gates)
            on = np.broadcast_to(truth(all_of(gates), off), ways.shape)
            rows += [np.where(on, start + i, zero) for i in range(len(each.outcomes))]
            outcomes = each.outcomes
            if not each.certain:
                rows[-1] = np.where(on, rows[-1], 0)
            elif gates:
                outcomes = (*outcomes, TRUE)
                rows.append(np.where(on, zero, 0))
            pieces.append(piece(each.name, others, outcomes, [0.0] * len(outcomes)))
        self._rows = np.array(rows)
        each_way = replace(
            job, cases=job.cases * len(ways), most_work=job.most_work / len(ways) / 4
        )
        self._plan = plan(Part(tuple(pieces), part.asks), each_way)
        self.work, self.width = self._plan.work * len(ways), self._plan.width * len(ways)
        if self.width > MOST_NUMBERS / (8 if job.differentiate else 1):
            raise Unsuited(f"it would hold {self.width:,} numbers at once")

    def reason(self) -> str:
        return f"{self._rows.shape[1]:,} ways to take its doubts; in each, {self._plan.reason()}"

    def evaluate(self, weights: Array) -> Array:
        count, ways = self._rows.shape
        padded = concatenate([weights, weights[:1] * np.zeros(1)])
        found = self._plan.evaluate(padded[self._rows].reshape((count, -1)))
        return (found.reshape((found.shape[0], ways, -1)) * self._chances(weights)).sum(1)
