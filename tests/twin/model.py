"""A knowledge base, and what its conditions mean."""

import itertools
import random
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property

from twin.solution import Solution
from twin.syntax import COMPARE, YES_NO, Comparison, Count, In, Join, Let, Not, names, value


@dataclass(frozen=True)
class Test:
    """One comparison over numbers, or over several frames."""

    left: object
    operator: str
    right: object
    negative: bool

    @property
    def names(self):
        return names(self.left) | names(self.right)

    def holds(self, known):
        sides = value(self.left, known), value(self.right, known)
        return COMPARE[self.operator](*sides) != self.negative


@dataclass
class Model:
    frames: dict = field(default_factory=dict)  # name: values
    inputs: dict = field(default_factory=dict)
    numbers: dict = field(default_factory=dict)  # name: (low, high)
    asked: list = field(default_factory=list)  # the frames that can be answered
    lets: list = field(default_factory=list)
    sources: list = field(default_factory=list)
    priors: dict = field(default_factory=dict)  # frame: a decimal for each value
    propositions: dict = field(default_factory=dict)  # the queries, by their text
    cases: list = field(default_factory=list)

    @property
    def queries(self):
        return list(self.propositions)

    @property
    def source_names(self):
        return [source.name for source in self.sources]

    @property
    def text(self):
        return "\n".join(self.statements()) + "\n"

    def shuffled(self, seed):
        statements = list(self.statements())
        random.Random(seed).shuffle(statements)
        return "\n".join(statements) + "\n"

    def statements(self):
        for kind, declared in ("frame", self.frames), ("input", self.inputs):
            for name, values in declared.items():
                listed = "" if values == YES_NO else f" = {{{', '.join(values)}}}"
                yield f"{kind} {name}{listed}" + (f' ask "{name}?"' if name in self.asked else "")
        yield from (f"number {name} in {a}..{b}" for name, (a, b) in self.numbers.items())
        yield from (f"let {let.name} = {let.body}" for let in self.lets)
        yield from map(str, self.sources)
        for name, prior in self.priors.items():
            pairs = (f"{v}: {p}" for v, p in zip(self.frames[name], prior, strict=True))
            yield f"prior {name} = {{{', '.join(pairs)}}}"

    def query(self, proposition):
        self.propositions[str(proposition)] = proposition
        return str(proposition)

    def solve(self, case, without=None, threshold="0.2"):
        """The meaning of one case, less the source or `answer:NAME` named by `without`."""
        choices, numbers = {}, {}
        for name, text in case.items():
            if text == "unknown" or without == f"answer:{name}":
                continue
            if name in self.numbers:
                numbers[name] = Fraction(text)
            else:
                named, _, degree = text.partition("@")
                choices[name] = {v.strip() for v in named.split("|")}, Fraction(degree or 1)
        sources = [source for source in self.sources if source.name != without]
        return Solution(self, sources, choices, numbers, Fraction(threshold))

    @cached_property
    def worlds(self):
        combinations = itertools.product(*self.frames.values())
        return [dict(zip(self.frames, values, strict=True)) for values in combinations]

    @cached_property
    def everywhere(self):
        """All worlds. In a set of worlds, bit i stands for `worlds[i]`."""
        return (1 << len(self.worlds)) - 1

    @cached_property
    def _found(self):
        return {}

    def where(self, condition):
        """The worlds in which a single condition over frames is true."""
        if condition not in self._found:
            if isinstance(condition, In):
                truths = (w[condition.name] in self.allowed(condition) for w in self.worlds)
            else:
                truths = map(condition.holds, self.worlds)
            self._found[condition] = sum(truth << i for i, truth in enumerate(truths))
        return self._found[condition]

    def allowed(self, condition):
        values = self.frames.get(condition.name) or self.inputs[condition.name]
        return {v for v in values if (v in condition.values) != condition.negative}

    def plain(self, p):
        """A proposition with `not` pushed down, and the or-ed conditions on an input as one."""
        if p is None:
            return Join("and", ())
        if ("plain", p) not in self._found:
            self._found["plain", p] = self._join_inputs(self._push_not(p, False))
        return self._found["plain", p]

    def _push_not(self, p, negative):
        match p:
            case Let(_, body):
                return self._push_not(body, negative)
            case Count():
                return self._push_not(p.written_out(), negative)
            case Not(part):
                return self._push_not(part, not negative)
            case In():
                return replace(p, negative=p.negative != negative)
            case Comparison() if len(names(p)) == 1 and not names(p) <= self.numbers.keys():
                return self._push_not(self._short_for_in(p), negative)
            case Comparison((left, right), (sign,)):
                return Test(left, sign, right, negative)
            case Comparison(terms, signs):
                links = (Comparison(terms[i : i + 2], (sign,)) for i, sign in enumerate(signs))
                return self._push_not(Join("and", tuple(links)), negative)
        word = {"and": "or", "or": "and"}[p.word] if negative else p.word
        parts = []
        for part in (self._push_not(part, negative) for part in p.parts):
            parts += part.parts if isinstance(part, Join) and part.word == word else [part]
        return Join(word, tuple(parts))

    def _short_for_in(self, p):
        """A comparison of one frame or input with constants, as the values that pass it."""
        (name,) = names(p)
        links = zip(p.terms, p.operators, p.terms[1:], strict=False)
        tests = [Test(*link, False) for link in links]
        values = self.frames.get(name) or self.inputs[name]
        return In(name, tuple(v for v in values if all(t.holds({name: v}) for t in tests)))

    def _join_inputs(self, p):
        if not isinstance(p, Join):
            return p
        parts, allowed = [], {}
        for part in p.parts:
            if p.word == "or" and isinstance(part, In) and part.name in self.inputs:
                allowed.setdefault(part.name, set()).update(self.allowed(part))
            else:
                parts.append(self._join_inputs(part))
        parts += [In(name, tuple(sorted(values))) for name, values in allowed.items()]
        return Join(p.word, tuple(parts))
