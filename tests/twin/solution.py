"""Dempster's rule on the joint frame, by listing every focal set.

A mass function is a Counter from sets of worlds to whole numbers, which stand for their shares of
its total. The empty set, 0, keeps the conflict. So all arithmetic is exact.
"""

import itertools
import math
from collections import Counter
from fractions import Fraction
from functools import cached_property, reduce
from operator import and_, or_

from twin.mycin import Mycin
from twin.syntax import In, Join, names, value


def mass_function(pairs):
    scale = math.lcm(*(mass.denominator for _, mass in pairs))
    whole = Counter()
    for worlds, mass in pairs:
        if mass:
            whole[worlds] += int(mass * scale)
    return whole


def combine(first, second):
    both = Counter()
    for a, x in first.items():
        for b, y in second.items():
            both[a & b] += x * y
    return both


def plausible(function, worlds):
    return sum(mass for focal, mass in function.items() if focal & worlds)


class Solution:
    """One case's figures, as floats. Queries are named by their text."""

    def __init__(self, model, sources, choices, numbers, threshold):
        self.model, self.sources, self.threshold = model, sources, threshold
        self.choices = choices  # name: (values, degree of belief)
        self.numbers = numbers

    def truth(self, p, answers, hopeful=False):
        """The worlds where a plain proposition is true; `hopeful` grants all it asks of frames."""
        model = self.model
        if isinstance(p, Join):
            parts = [self.truth(part, answers, hopeful) for part in p.parts]
            return reduce(and_, parts, model.everywhere) if p.word == "and" else reduce(or_, parts)
        if isinstance(p, In) and p.name in model.inputs:
            certain = p.name in answers and answers[p.name] <= model.allowed(p)
        elif not isinstance(p, In) and p.names <= model.numbers.keys():
            certain = p.names <= self.numbers.keys() and p.holds(self.numbers)
        else:
            return model.everywhere if hopeful else model.where(p)
        return model.everywhere if certain else 0

    def stated(self, source, answers):
        """A source's discounted masses, or None if it is silent."""
        expressions = [source.reliability, *(mass for _, mass in source.claims)]
        if not set().union(*map(names, expressions)) <= self.numbers.keys():
            return None
        if not self.truth(self.model.plain(source.premise), answers, hopeful=True):
            return None
        reliability, *masses = (value(e, self.numbers) for e in expressions)
        if len(masses) > 1 and 1 - 1e-11 <= sum(masses) <= 1.01 + 1e-9:
            masses = [mass / sum(masses) for mass in masses]
        assert all(0 <= figure <= 1 for figure in (reliability, sum(masses), *masses)), source
        return [reliability * mass for mass in masses]

    def _combined(self, answers):
        """Every source combined, with these certain answers to the inputs."""
        model, everywhere = self.model, self.model.everywhere
        joint = Counter({everywhere: 1})
        for source in self.sources:
            if (masses := self.stated(source, answers)) is not None:
                false = everywhere ^ self.truth(model.plain(source.premise), answers)
                sets = [false | self.truth(model.plain(c), {}) for c, _ in source.claims]
                pairs = [*zip(sets, masses, strict=True), (everywhere, 1 - sum(masses))]
                joint = combine(joint, mass_function(pairs))
        for name, (values, degree) in self.choices.items():
            if name in model.frames:
                named = model.where(In(name, tuple(sorted(values))))
                joint = combine(joint, mass_function([(named, degree), (everywhere, 1 - degree)]))
        return joint

    @cached_property
    def joint(self):
        """The average over each answer to an input either holding or being unanswered."""
        options = [
            [({name: values}, degree), ({}, 1 - degree)]
            for name, (values, degree) in self.choices.items()
            if name in self.model.inputs
        ]
        outcomes = []
        for picks in itertools.product(*options):
            if chance := math.prod(chance for _, chance in picks):
                function = self._combined(reduce(or_, (answer for answer, _ in picks), {}))
                outcomes.append((function, Fraction(chance, function.total())))
        scale = math.lcm(*(unit.denominator for _, unit in outcomes))
        joint = Counter()
        for function, unit in outcomes:
            times = int(unit * scale)
            joint.update({focal: mass * times for focal, mass in function.items()})
        return joint

    @cached_property
    def surviving(self):
        return self.joint.total() - self.joint[0]

    @property
    def total_conflict(self):
        return self.surviving == 0

    @property
    def conflict(self):
        return self.joint[0] / self.joint.total()

    def _worlds(self, text):
        return self.truth(self.model.plain(self.model.propositions[text]), {})

    def interval(self, text):
        worlds = self._worlds(text)
        inside = sum(mass for focal, mass in self.joint.items() if focal and not focal & ~worlds)
        return inside / self.surviving, plausible(self.joint, worlds) / self.surviving

    def masses(self, frame):
        worlds = {v: self.model.where(In(frame, (v,))) for v in self.model.frames[frame]}
        marginal = Counter()
        for focal, mass in self.joint.items():
            marginal[frozenset(v for v in worlds if worlds[v] & focal)] += mass
        return {values: mass / self.surviving for values, mass in marginal.items() if values}

    @cached_property
    def with_priors(self):
        model, joint = self.model, self.joint
        concluded = {name for s in model.sources for c, _ in s.claims for name in names(c)}
        for frame, values in model.frames.items():
            if frame in model.priors or frame not in concluded:
                prior = map(Fraction, model.priors.get(frame, [1] * len(values)))
                sets = (model.where(In(frame, (v,))) for v in values)
                joint = combine(joint, mass_function(list(zip(sets, prior, strict=True))))
        return joint

    def probability(self, text):
        model, worlds = self.model, self._worlds(text)
        frames = names(model.propositions[text])
        each = ([model.where(In(f, (v,))) for v in model.frames[f]] for f in frames)
        cells = [reduce(and_, values) for values in itertools.product(*each)]
        weights = {cell: plausible(self.with_priors, cell) for cell in cells}
        total = sum(weights.values())
        return sum(w for cell, w in weights.items() if cell & worlds) / total if total else None

    @cached_property
    def _mycin(self):
        return Mycin(self)

    def certainty(self, text):
        return self._mycin.query(self.model.plain(self.model.propositions[text]))
