"""The extreme ways in which a consultation could go on, as a block of cases.

Before normalising, every figure is linear in the doubt of an answer and in a source's masses. A
verdict is a set of linear inequalities, so one that holds at all the extremes holds between them.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import exp, inf, nan, nextafter, prod

import numpy as np
from numpy.typing import NDArray

from evshell.consult.questions.open_questions import OpenQuestions, hypotheses_of
from evshell.engine import Cases, Choices, answer_name, ground, number, without_prior
from evshell.language.expressions import Call, Constant, Expression, Read, variables_read
from evshell.language.model import Claim, Source
from evshell.language.propositions import (
    COMPARISONS,
    FALSE,
    TRUE,
    Compare,
    Is,
    Join,
    Proposition,
    mentioned,
    with_parts,
)
from evshell.language.variables import Variable

MOST_OPTIONS = 256  # for one question; past it, the completions are not listed


def ceiling(expression: Expression, case: Cases) -> float:
    """The most that an expression can be; infinite unless plainly bounded and not negative."""
    if isinstance(expression, Constant) or all(
        v.name in case.numbers for v in variables_read(expression)
    ):
        value = float(number(expression, case))
        return value if value >= 0 else inf
    if isinstance(expression, Call) and expression.function in ("ramp", "scurve"):
        return 1.0
    if isinstance(expression, Call) and expression.function in ("*", "+"):
        left, right = (ceiling(argument, case) for argument in expression.arguments)
        if max(left, right) < inf:
            return left * right if expression.function == "*" else left + right
    match expression:
        case Call("-", (Constant(1), Call("exp", (exponent,)))):  # a weight of evidence
            if (weight := _depth(exponent, case)) < inf:
                return 1 - exp(-weight)
    return inf


def _depth(expression: Expression, case: Cases) -> float:
    """How far below 0 an expression can go; infinite unless plainly bounded and not positive."""
    match expression:
        case Call("-", (left, right)):
            return _depth(left, case) + ceiling(right, case)
        case Call("*", (Constant(factor), right)) if factor < 0:
            return -factor * ceiling(right, case)
    return inf


def most_mass(source: Source, case: Cases) -> float:
    """The most that a source's masses can add up to."""
    stated = sum(ceiling(claim.mass, case) for claim in source.claims)
    return min(stated, 1.0) * min(ceiling(source.reliability, case), 1.0)


@dataclass(frozen=True, slots=True)
class _Axis:
    """One free choice. Its first option is to give no answer."""

    questions: tuple[str, ...]
    options: dict[str, Sequence[float]]  # by column: sets of values, or numbers
    numeric: bool

    def __len__(self) -> int:
        return len(next(iter(self.options.values())))


class Completions:
    """Covers every way to answer the open questions that `sources` and `frames` stand for.

    A mass that awaits a number, and a comparison that is not with a constant, are set free of it.
    """

    def __init__(
        self, remaining: OpenQuestions, sources: Sequence[Source], frames: Sequence[Variable]
    ) -> None:
        self.remaining = remaining
        self.axes: list[_Axis] = []
        self.listed = True  # False if some question has too many kinds of answer
        self._sets: dict[Variable, set[int]] = {}
        self._tests: dict[Variable, set[tuple[str, float]]] = {}
        kept = (*map(self._loosened, sources), *_silenced(remaining, sources))
        self.kb = replace(remaining.kb, sources=kept)
        for variable, sets in self._sets.items():
            self._choice(variable, self._overlaps(sets))
        for variable, tests in self._tests.items():
            self.axes.append(
                _Axis((variable.name,), {variable.name: _probes(variable, tests)}, True)
            )
        for frame in frames:
            self.listed &= frame.everything < MOST_OPTIONS
            self._choice(frame, range(1, max(2, min(frame.everything, MOST_OPTIONS))))

    @property
    def count(self) -> int:
        return prod(map(len, self.axes))

    def block(self, picks: NDArray[np.intp]) -> Cases:
        """The cases in which each axis (a row of `picks`) takes the option picked."""
        choices, numbers = dict(self.remaining.case.choices), dict(self.remaining.case.numbers)
        for axis, picked in zip(self.axes, picks, strict=True):
            for name, options in axis.options.items():
                if axis.numeric:
                    numbers[name] = np.array(options)[picked]
                else:
                    choices[name] = Choices(tuple(map(int, options)), picked)
        return Cases(picks.shape[1], choices, numbers)

    def _choice(self, variable: Variable, sets: Sequence[int]) -> None:
        self.axes.append(_Axis((variable.name,), {variable.name: [0, *sets]}, False))

    def _overlaps(self, sets: set[int]) -> list[int]:
        """An answer meets the same conditions as the overlap of all those that it meets."""
        found = set(sets)
        for each in sets:
            if len(found) < MOST_OPTIONS:
                found |= {each & other for other in found}
        self.listed &= len(found) < MOST_OPTIONS
        return sorted(found - {0})

    def _loosened(self, source: Source) -> Source:
        if not self.remaining.awaited(source):
            return source
        premise = self._premise(source.premise)
        if not (missing := self.remaining.missing_numbers(source)):
            return replace(source, premise=premise)
        most, count = most_mass(source, self.remaining.case), len(source.claims)
        free = [Variable(f"\0{len(self.axes)} {i}", "number") for i in range(count)]
        extremes: dict[str, Sequence[float]] = {
            v.name: [0.0, *(most * (i == j) for j in range(count))] for i, v in enumerate(free)
        }
        self.axes.append(_Axis(tuple(v.name for v in missing), extremes, True))
        claims = (Claim(c.conclusion, Read(v)) for c, v in zip(source.claims, free, strict=True))
        return replace(source, premise=premise, claims=tuple(claims), reliability=Constant(1.0))

    def _premise(self, p: Proposition) -> Proposition:
        left = self.remaining.remainder(p)
        if left is TRUE or left is FALSE:
            return left
        if isinstance(p, Join):
            return with_parts(p, map(self._premise, p.parts))
        if (
            isinstance(p, Is)
            and p.variable.kind == "input"
            and p.variable.name in self.remaining.open
        ):
            self._sets.setdefault(p.variable, set()).add(p.holds)
        elif isinstance(p, Compare):
            return self._comparison(p)
        return p

    def _comparison(self, p: Compare) -> Compare:
        for read, other, side in ((p.left, p.right, ""), (p.right, p.left, "mirrored")):
            if isinstance(read, Read) and isinstance(other, Constant):
                operator = p.operator.translate(str.maketrans("<>", "><")) if side else p.operator
                self._tests.setdefault(read.variable, set()).add((operator, other.value))
                return p
        free = Variable(f"\0{len(self.axes)}", "number")
        self.axes.append(_Axis(tuple(v.name for v in mentioned(p)), {free.name: [0.0, 1.0]}, True))
        return Compare(">", Read(free), Constant(0.0))


def _silenced(remaining: OpenQuestions, sources: Sequence[Source]) -> list[Source]:
    """Silent stand-ins for the sources left out, whose frames Bayes would else give even odds."""
    if remaining.mode != "bayes":
        return []
    kb, one = remaining.kb, Constant(1.0)
    bereft = set(without_prior(replace(kb, sources=tuple(sources)))) - set(without_prior(kb))
    read = dict.fromkeys(v for source in sources for v in mentioned(source.premise))
    return [Source(f"\0{v.name}", FALSE, (Claim(Is(v, 1), one),), one) for v in read if v in bereft]


def _probes(variable: Variable, tests: set[tuple[str, float]]) -> list[float]:
    """One number for each way in which the tests can come out."""
    near = (x for _, at in tests for x in (nextafter(at, -inf), at, nextafter(at, inf)))
    inside = sorted({min(max(x, variable.low), variable.high) for x in near})
    outcomes: dict[tuple[bool, ...], float] = {}
    for x in (nan, *inside):
        outcomes.setdefault(tuple(COMPARISONS[operator](x, at) for operator, at in tests), x)
    return list(outcomes.values())


def bearing(remaining: OpenQuestions) -> tuple[list[Source], list[Variable]]:
    """The live sources, and the open frames, that can reach a goal's figures at all."""
    kb = remaining.kb
    frames = [v for v in kb.variables.values() if v.kind == "frame" and v.name in remaining.open]
    if remaining.mode == "cf":
        concluding = {
            s for frame in remaining.upstream for s in remaining.concluding.get(frame, ())
        }
        upstream = set(remaining.upstream)
        return [s for s in remaining.live if s in concluding], [v for v in frames if v in upstream]
    goals = {goal.frame for goal in remaining.goals}
    if all(v in goals for v in kb.variables.values() if v.kind == "frame") and len(goals) == 1:
        return [source for source in remaining.live if most_mass(source, remaining.case)], frames
    # A block's rules have room for every option of every axis, whichever ones it picks.
    everything = Completions(remaining, list(remaining.live), frames)
    block = everything.block(np.zeros((len(everything.axes), 2), int))
    names = ground(everything.kb, block).bearing_on(hypotheses_of(remaining.goals), remaining.mode)
    sources = [source for source in remaining.live if source.name in names]
    return sources, [frame for frame in frames if answer_name(frame.name) in names]


def questions_bearing(
    remaining: OpenQuestions, sources: list[Source], frames: list[Variable]
) -> set[str]:
    awaited = {name for source in sources for name in remaining.awaited(source)}
    return remaining.with_prerequisites(awaited | {frame.name for frame in frames})
