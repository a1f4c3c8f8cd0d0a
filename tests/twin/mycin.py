"""MYCIN's certainty factors, by backward chaining in exact fractions."""

from collections import Counter
from fractions import Fraction
from functools import reduce

from twin.syntax import In, Join, names


class NoFactor(Exception):
    pass


def combine(a, b):
    if a >= 0 and b >= 0:
        return a + b - a * b
    if a <= 0 and b <= 0:
        return a + b + a * b
    return (a + b) / (1 - min(abs(a), abs(b)))


def frames_of(p):
    if isinstance(p, Join):
        return set().union(*map(frames_of, p.parts))
    return {p.name} if isinstance(p, In) else p.names


class Mycin:
    def __init__(self, solution):
        self.solution, self.model = solution, solution.model
        self.found = {}

    def query(self, p):
        try:
            return float(self.score(p))
        except NoFactor:
            return None

    def score(self, p):
        model, choices, numbers = self.model, self.solution.choices, self.solution.numbers
        if isinstance(p, Join):
            scores = [self.score(part) for part in p.parts]
            return min(scores, default=1) if p.word == "and" else max(scores)
        if not isinstance(p, In):
            if p.names <= model.frames.keys():
                raise NoFactor
            return (1 if p.holds(numbers) else -1) if p.names <= numbers.keys() else 0
        if p.name in model.inputs:
            values, degree = choices.get(p.name, (set(), 0))
            allowed = model.allowed(p)
            return degree if values <= allowed else 0 if values & allowed else -degree
        factors = self.factors(p.name)
        best = max((factors[v] for v in p.values), default=-1)
        return -best if p.negative else best

    def factors(self, frame):
        if frame not in self.found:
            self.found[frame] = None  # stays so if the frame has none; meeting it again is a cycle
            self.found[frame] = self._work_out(frame)
        if self.found[frame] is None:
            raise NoFactor
        return self.found[frame]

    def _work_out(self, frame):
        solution, values = self.solution, self.model.frames[frame]
        given = {v: [] for v in values}
        if frame in solution.choices:
            named, degree = solution.choices[frame]
            signs = {(v, 1 if v in named else -1) for v in values}
            for v, sign in self._both_sides(frame, signs):
                given[v].append(sign * degree)
            if self._yes_no(frame) and len(named) == 2:
                given = {v: [] for v in values}
        answers = {name: named for name, (named, _) in solution.choices.items()}
        for source in solution.sources:
            concludes = any(frame in names(c) for c, _ in source.claims)
            if concludes and (masses := solution.stated(source, answers)) is not None:
                for v, share in self._shares(source, masses, frame).items():
                    given[v].append(share)
        if any(1 in factors and -1 in factors for factors in given.values()):
            raise NoFactor
        return {v: reduce(combine, factors, Fraction(0)) for v, factors in given.items()}

    def _shares(self, source, masses, frame):
        premise = self.score(self.model.plain(source.premise))
        shares = Counter()
        for (conclusion, _), mass in zip(source.claims, masses, strict=True):
            signs = self._signs(self.model.plain(conclusion), frame)
            for v, sign in self._both_sides(frame, signs):
                shares[v] += sign * mass * premise
        fires = source.premise is None or premise > self.solution.threshold + Fraction("1e-9")
        return shares if fires else {}

    def _signs(self, p, frame):
        """The values of a frame that a conclusion names, each with its sign."""
        if frame not in frames_of(p):
            return set()
        if isinstance(p, In):
            return {(v, -1 if p.negative else 1) for v in p.values}
        if not isinstance(p, Join) or (p.word == "or" and len(frames_of(p)) > 1):
            raise NoFactor
        return set().union(*(self._signs(part, frame) for part in p.parts))

    def _yes_no(self, frame):
        return set(self.model.frames[frame]) == {"yes", "no"}

    def _both_sides(self, frame, signs):
        """What counts for one side of a yes/no frame counts against the other."""
        if not self._yes_no(frame):
            return signs
        return signs | {("no" if v == "yes" else "yes", -sign) for v, sign in signs}
