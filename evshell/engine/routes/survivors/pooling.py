"""Rules that share one doubtful answer, as a single rule on their frame.

    m = c (m₁ ∩ m₂ ∩ …) + (1 - c) ignorance

Here c is the answer's confidence, and ∩ is Dempster's rule before normalising.
"""

from collections import defaultdict
from collections.abc import Mapping

import numpy as np

from evshell.engine import limits
from evshell.engine.arithmetic.arrays import Floats, Index, scatter
from evshell.engine.routes.route import Unsuited
from evshell.engine.rules import Component, GroundRule, ground_rule, values_of
from evshell.language.propositions import TRUE, Is, Proposition
from evshell.language.variables import Variable


class Pooling:
    """Takes a component's weights to those of `pooled`, which has one frame and no switches."""

    def __init__(self, component: Component, switches: Mapping[Variable, int]) -> None:
        frames = [frame for frame in component.frames if frame not in switches]
        if len(frames) != 1:
            raise Unsuited("its doubts bear on several frames")
        (frame,) = frames
        self._rows = [0]
        rules: list[GroundRule] = []
        sharing = defaultdict(list)
        for rule, start in component.placed():
            if rule.frames == (frame,):
                rules.append(rule)
                self._rows += range(start, start + len(rule.outcomes))
            elif isinstance(rule.premise, Is) and rule.premise.variable in switches:
                sharing[rule.premise.variable].append((rule, start))
            elif start not in switches.values():
                raise Unsuited("a rule needs several doubtful answers that others share")
        # For each switch: its row, and where each rule's outcomes send each set so far.
        self._groups: list[tuple[int, list[tuple[slice, Index, int]]]] = []
        for switch, own in sharing.items():
            sets, steps = {frame.everything: 0}, []
            for rule, start in own:
                met = [values_of(p, frame) & mask for p in rule.outcomes for mask in sets]
                places = np.array([sets.setdefault(mask, len(sets)) for mask in met])
                if len(sets) > limits.MOST_LONE_STATES:
                    raise Unsuited("the rules that share a doubt intersect in too many ways")
                steps.append((slice(start, start + len(rule.outcomes)), places, len(sets)))
            self._groups.append((switches[switch], steps))
            outcomes: list[Proposition] = [Is(frame, mask) for mask in reversed(sets)]
            rules.append(ground_rule(switch.name, TRUE, outcomes, [0.0] * len(outcomes)))
        self.pooled = Component(tuple(rules), {frame: (), **component.queried})

    def __call__(self, weights: Floats) -> Floats:
        found = [weights[self._rows]]
        for row, steps in self._groups:
            masses = weights[row : row + 1]
            for rows, places, size in steps:
                shares = weights[rows, None] * masses
                masses = scatter(shares.reshape(len(places), -1), places, size)
            masses[0] += weights[row + 1]
            found.append(masses[::-1])  # ignorance comes last
        return np.concatenate(found)
