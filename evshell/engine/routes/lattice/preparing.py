"""A component as the lattice route needs it: no cycle, and a representative for every state.

A hard spot is a cycle, or a frame that needs reasoning by cases. It is rewritten by copying the
rules around it (`unrolling.py`, `branching.py`), so it costs only its own neighbourhood.
"""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from evshell.engine import limits
from evshell.engine.arithmetic.arrays import Array, Index
from evshell.engine.routes.lattice.branching import branch, meeting_place
from evshell.engine.routes.lattice.rewriting import Rewriting, reached
from evshell.engine.routes.lattice.states import NeedsCases, States, claims_of, closure, triggers_of
from evshell.engine.routes.lattice.unrolling import loop_through, on_cycles, unroll
from evshell.engine.routes.route import Job, Unsuited
from evshell.engine.rules import Component, GroundRule
from evshell.engine.truth_tables import can_list, grid, truth
from evshell.language.propositions import TRUE, And, Is, conjuncts, mentioned
from evshell.language.variables import Variable


class Prepared:
    """The component, rewritten if it had to be, with the states of its frames."""

    def __init__(self, component: Component, job: Job) -> None:
        self.component, self._job = component, job
        self._rows: tuple[Index, Index] | None = None
        self._branched = self._unrolled = 0
        survey = _Survey(component, job)
        if survey.hard or survey.cyclic:
            self._rewrite(survey)
            survey = _Survey(self.component, job)
            if survey.hard or survey.cyclic:
                raise Unsuited(survey.obstacle())
        self.states = {frame: survey.states(frame) for frame in self.component.frames}

    def weights(self, weights: Array) -> Array:
        return weights[self._rows[0]] if self._rows else weights

    def wanted(self, rows: Array) -> Array:
        return rows[self._rows[1]] if self._rows else rows

    def reason(self) -> str:
        if not self._rows:
            return "chains that need no reasoning by cases"
        return (
            f"chains (cycles unrolled: {self._unrolled}; frames taken by cases: {self._branched})"
        )

    def _rewrite(self, survey: "_Survey") -> None:
        # Where hard spots are most of a component, the diagram is the better route.
        rare = len(survey.hard) * limits.RULES_A_HARD_SPOT <= len(self.component.rules)
        if not rare and self._job.options.route != "lattice":
            raise Unsuited(survey.obstacle())
        rewriting = Rewriting(self.component)
        for frame in survey.hard:
            self._branch(rewriting, frame, ())
        frames = [*rewriting.concluders] if survey.cyclic else []
        while frames := on_cycles({frame: rewriting.parents(frame) for frame in frames}):
            frames = self._unroll(rewriting, frames)
        component, weights, wanted = rewriting.finished()
        if self._job.listing and component.queried != self.component.queried:
            raise Unsuited(survey.obstacle())
        self.component, self._rows = component, (weights, wanted)

    def _branch(self, rewriting: Rewriting, frame: Variable, above: tuple[Variable, ...]) -> None:
        """Take a frame by cases, after any that follow from it and need cases too."""
        while rewriting.readers[frame]:
            if frame in above or len(above) > limits.DEEPEST_CASES:
                raise Unsuited(f"{frame.name} needs reasoning by cases, within other cases")
            following = [v for v in reached([frame], rewriting.children) if v is not frame]
            end = meeting_place(rewriting, following)
            rewriting.ask_from_outside([frame, *(v for v in following if v is not end)])
            if hard := next(filter(rewriting.needs_cases, following), None):
                self._branch(rewriting, hard, (*above, frame))
            else:
                branch(rewriting, frame, following, end)
                self._branched += 1

    def _unroll(self, rewriting: Rewriting, frames: list[Variable]) -> list[Variable]:
        """Cut each loop among these frames once. Gives those that may still be on a cycle."""
        left, done = list[Variable](), set[Variable]()
        for frame in frames:
            if frame in done or not (loop := loop_through(rewriting, frame)):
                continue
            rewriting.ask_from_outside(loop)
            if hard := next(filter(rewriting.needs_cases, loop), None):
                raise Unsuited(f"{hard.name} is on a cycle, and needs reasoning by cases")
            done.update(loop)
            left += unroll(rewriting, loop)
            self._unrolled += 1
        return left


class _Survey:
    """What is claimed of each frame and what is read of it; and from those, the hard spots."""

    def __init__(self, component: Component, job: Job) -> None:
        self._queried, self._most = component.queried, limits.MOST_STATES
        if len(component.frames) <= 1 and job.cases < limits.MANY_CASES:
            # Reading figures off n states takes n² steps to plan. A lone frame has other routes.
            self._most = limits.MOST_LONE_STATES + job.cases // 2
            if len({p for rule in component.rules for p in rule.outcomes}) > self._most:
                raise Unsuited(f"the claims intersect in more than {self._most:,} ways")
        self._claimed: dict[Variable, set[int]] = defaultdict(set)
        self._triggers: dict[Variable, set[int]] = defaultdict(set)
        self._deciders: dict[Variable, list[GroundRule]] = defaultdict(list)
        self._shared: dict[object, States] = {}  # frames that are alike share their states
        self._states: dict[Variable, States] = {}
        parents: dict[Variable, list[Variable]] = defaultdict(list)
        for rule in component.rules:
            read = []
            for frame, mask in triggers_of(rule):
                self._triggers[frame].add(mask)
                read.append(frame)
            for claim in claims_of(rule):
                self._claimed[claim.variable].add(claim.holds)
                if read:
                    parents[claim.variable] += read
            for frame in _decided_by(rule) if rule.certain else ():
                self._deciders[frame].append(rule)
        self.cyclic = on_cycles(parents) if parents else []
        self.hard = []
        for frame in [frame for frame, own in self._triggers.items() if len(own) > 1]:
            try:
                self.states(frame)
            except NeedsCases:
                self.hard.append(frame)
                if len(self.hard) > limits.MOST_HARD_SPOTS:
                    raise Unsuited(self.obstacle()) from None

    def obstacle(self) -> str:
        if self.hard:
            return f"{self.hard[0].name} needs reasoning by cases"
        return f"the rules on {self.cyclic[0].name} form a cycle"

    def states(self, frame: Variable) -> States:
        if frame in self._states:
            return self._states[frame]
        size, queried = len(frame.values), self._queried.get(frame, ())
        claimed, triggers = frozenset(self._claimed[frame]), frozenset(self._triggers[frame])
        decided = size == 1 or _always_decided(self._deciders.get(frame, ()))
        if decided and size > self._most:
            raise Unsuited(f"{frame.name} has more than {self._most:,} states")
        key = size, decided or claimed, triggers, queried
        if key not in self._shared:
            if decided:
                sets = [1 << i for i in range(size)]
            else:
                sets = closure(claimed, frame.everything, self._most)
            self._shared[key] = States(frame, sets, triggers, queried)
        self._states[frame] = self._shared[key]
        return self._shared[key]


def _decided_by(rule: GroundRule) -> set[Variable]:
    """The frames for which each of its outcomes names a single value."""
    named = (
        {p.variable for p in conjuncts(outcome) if isinstance(p, Is) and p.holds.bit_count() == 1}
        for outcome in rule.outcomes
    )
    return set.intersection(*named)


def _always_decided(deciders: Sequence[GroundRule]) -> bool:
    """Whether some rule that names a single value fires, whatever the other frames are."""
    premises = [rule.premise for rule in deciders]
    if TRUE in premises or len(premises) < 2:
        return TRUE in premises
    frames = mentioned(And(tuple(premises)))
    if not can_list(frames):
        return False
    axes = grid(frames)
    covered = np.False_
    for premise in premises:
        covered = covered | truth(premise, axes)
    return bool(covered.all())
