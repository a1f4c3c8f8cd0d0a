"""The conditioning route: try a few doubtful answers both ways, and average the results.

    f(w) = Σ P(s) f(w | s), over the ways s to set the switches

Rules that share a doubtful answer are tied together by it. Once it is taken as right or as
unanswered they are independent again, and another route takes each way as one case of a block.
This is the cutset conditioning of Pearl (1986).
"""

from collections import Counter
from contextlib import suppress
from dataclasses import replace

import numpy as np

from evshell.engine import limits
from evshell.engine.arithmetic.arrays import Array, concatenate
from evshell.engine.arithmetic.products import Products
from evshell.engine.routes.focal import Focal
from evshell.engine.routes.hierarchy import Hierarchy
from evshell.engine.routes.lattice.plan import Lattice
from evshell.engine.routes.route import Job, Plan, Unsuited
from evshell.engine.rules import Component, ground_rule
from evshell.engine.truth_tables import truth
from evshell.language.propositions import TRUE, Is, all_of, conditions, conjuncts, mentioned
from evshell.language.variables import Variable


def switches_of(component: Component) -> dict[Variable, int]:
    """Frames that one rule alone may switch on, and that premises only need on; with its row."""
    outcomes = (outcome for rule in component.rules for outcome in rule.outcomes)
    concluded = Counter(frame for outcome in outcomes for frame in mentioned(outcome))
    found = {
        frame: start
        for rule, start in component.placed()
        for frame in rule.frames[:1]
        if rule.premise is TRUE and rule.outcomes == (Is(frame, 1), TRUE)
        if len(frame.values) == 2 and concluded[frame] == 1 and frame not in component.queried
    }
    needs = [p for rule in component.rules for p in conjuncts(rule.premise)]
    while True:
        on = {Is(frame, 1) for frame in found}
        others = (p for p in needs if not on.issuperset(conditions(p)))
        mixed = {frame for p in others for frame in mentioned(p) if frame in found}
        if not mixed:
            return found
        found = {frame: row for frame, row in found.items() if frame not in mixed}


def _inner_plan(component: Component, job: Job) -> Plan:
    for route in (Hierarchy, Lattice, Focal):
        with suppress(Unsuited):
            plan = route(component, job)
            job.afford(plan.work)
            return plan
    raise Unsuited("even without its doubts, no simple route suits it")


class Conditioning:
    def __init__(self, component: Component, job: Job) -> None:
        switches = switches_of(component)
        if not 0 < len(switches) <= limits.MOST_SWITCHES:
            raise Unsuited(f"it takes from 1 to {limits.MOST_SWITCHES} shared doubts")
        ways = np.arange(1 << len(switches))
        zero = component.starts[-1]  # the row that `evaluate` adds
        if len(ways) * zero > limits.LARGEST_PLAN:
            raise Unsuited("there are too many ways for so many sources")
        off = {frame: ways >> bit & 1 for bit, frame in enumerate(switches)}
        chances = [row + off[frame] for frame, row in switches.items()]
        self._chances = Products(np.array(chances), share=False)
        rules, rows = [], [0 * ways]
        for rule, start in component.placed():
            if start in switches.values():
                continue
            doubts = [p for p in conjuncts(rule.premise) if mentioned(p)[0] in switches]
            others = all_of(p for p in conjuncts(rule.premise) if p not in doubts)
            on = np.broadcast_to(truth(all_of(doubts), off), ways.shape)
            outcomes = rule.outcomes
            rows += [np.where(on, start + i, zero) for i in range(len(outcomes))]
            if not rule.certain:
                rows[-1] = np.where(on, rows[-1], 0)
            elif doubts:
                outcomes = (*outcomes, TRUE)
                rows.append(np.where(on, zero, 0))
            rules.append(ground_rule(rule.name, others, outcomes, [0.0] * len(outcomes)))
        self._rows = np.array(rows)  # inner weights by ways
        share = job.most_work / len(ways) / 4
        unforced = replace(job.options, route=None)
        each_way = replace(job, cases=job.cases * len(ways), options=unforced, most_work=share)
        self._plan = _inner_plan(Component(tuple(rules), component.queried), each_way)
        self.work, self.width = self._plan.work * len(ways), self._plan.width * len(ways)
        self.subtracts = self._plan.subtracts
        if self.width > job.room(limits.LARGEST_PLAN):
            raise Unsuited(f"it would hold {self.width:,} numbers at once")

    def reason(self) -> str:
        return f"{self._rows.shape[1]:,} ways to take its doubts; in each, {self._plan.reason()}"

    def evaluate(self, weights: Array) -> Array:
        count, ways = self._rows.shape
        padded = concatenate([weights, weights[:1] * np.zeros(1)])
        found = self._plan.evaluate(padded[self._rows].reshape((count, -1)))
        by_way = found.reshape((found.shape[0], ways, -1))
        return (by_way * self._chances(weights)).sum(1)
