"""Statements as an author writes them; `str` gives their text.

A numeric expression is a decimal in a string, a variable's name, a Call or a Let.
"""

import itertools
import math
import operator
from dataclasses import dataclass
from fractions import Fraction

YES_NO = ("yes", "no")
COMPARE = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "=": operator.eq,
    "!=": operator.ne,
}


@dataclass(frozen=True)
class In:
    name: str
    values: tuple = ("yes",)
    negative: bool = False
    spelling: str = "words"  # or "signs" (= and !=), or "braces"

    def __str__(self):
        if len(self.values) != 1 or self.spelling == "braces":
            return f"{self.name} {'not in' if self.negative else 'in'} {{{', '.join(self.values)}}}"
        if self.spelling == "signs":
            return f"{self.name} {'!=' if self.negative else '='} {self.values[0]}"
        if self.values == ("yes",) and not self.negative:
            return self.name
        return f"{self.name} {'is not' if self.negative else 'is'} {self.values[0]}"


@dataclass(frozen=True)
class Comparison:
    terms: tuple
    operators: tuple

    def __str__(self):
        links = (f" {sign} {t}" for sign, t in zip(self.operators, self.terms[1:], strict=True))
        return str(self.terms[0]) + "".join(links)


@dataclass(frozen=True)
class Not:
    part: object

    def __str__(self):
        return f"not ({self.part})" if isinstance(self.part, Join) else f"not {self.part}"


@dataclass(frozen=True)
class Join:
    word: str  # "and" or "or"
    parts: tuple

    def __str__(self):
        def written(part):
            binds_tighter = not isinstance(part, Join) or (part.word, self.word) == ("and", "or")
            return str(part) if binds_tighter else f"({part})"

        return f" {self.word} ".join(map(written, self.parts))


@dataclass(frozen=True)
class Count:
    bound: str  # "at least", "at most" or "exactly"
    number: int
    parts: tuple

    def __str__(self):
        return f"{self.bound} {self.number} of ({', '.join(map(str, self.parts))})"

    def written_out(self):
        ways = []
        size = len(self.parts) - self.number if self.bound == "at most" else self.number
        for chosen in itertools.combinations(self.parts, size):
            way = tuple(map(Not, chosen)) if self.bound == "at most" else chosen
            if self.bound == "exactly":
                way += tuple(Not(part) for part in self.parts if part not in chosen)
            ways.append(Join("and", way) if way[1:] else way[0])
        return Join("or", tuple(ways))


@dataclass(frozen=True)
class Let:
    name: str
    body: object

    def __str__(self):
        return self.name


@dataclass(frozen=True)
class Call:
    function: str
    arguments: tuple

    def __str__(self):
        if self.function.isalpha():
            return f"{self.function}({', '.join(map(str, self.arguments))})"
        terms = (
            f"({a})" if isinstance(a, Call) and not a.function.isalpha() else str(a)
            for a in self.arguments
        )
        return f" {self.function} ".join(terms)


@dataclass(frozen=True)
class Source:
    name: str
    premise: object  # None for evidence
    claims: tuple  # of (conclusion, mass)
    reliability: object = "1"

    def __str__(self):
        claims = ", ".join(str(c) if m == "1" else f"{c} @ {m}" for c, m in self.claims)
        tail = "" if self.reliability == "1" else f" reliability {self.reliability}"
        if self.premise is None:
            return f"evidence {self.name}: {claims}{tail}"
        return f"rule {self.name}: if {self.premise} then {claims}{tail}"


def ramp(x, zero, one):
    return min(1, max(0, (x - zero) / (one - zero)))


FUNCTIONS = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "min": min,
    "max": max,
    "abs": abs,
    "sqrt": math.sqrt,
    "exp": math.exp,
    "log": math.log,
    "ramp": ramp,
    "scurve": lambda *arguments: math.sin(ramp(*arguments) * math.pi / 2) ** 2,
}


def value(expression, known):
    """An expression's value, given those of the names in it."""
    if isinstance(expression, Let):
        return value(expression.body, known)
    if isinstance(expression, Call):
        arguments = (value(a, known) for a in expression.arguments)
        return Fraction(FUNCTIONS[expression.function](*arguments))
    return Fraction(known[expression] if expression.isidentifier() else expression)


def names(node):
    """The variables that a proposition or expression mentions."""
    match node:
        case In(name):
            return {name}
        case Not(inner) | Let(_, inner):
            return names(inner)
        case Join(_, parts) | Count(_, _, parts) | Call(_, parts) | Comparison(parts):
            return set().union(*map(names, parts))
    return {node} if node and node.isidentifier() else set()
