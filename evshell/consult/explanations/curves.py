"""How some intervals change: as the evidence arrives, or as one mass or number is swept."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from evshell.consult.explanations.contributors import Contributor, Contributors, Observation, varied
from evshell.consult.explanations.sensitivity import Parameter, parameters_of, with_mass
from evshell.consult.inference import Inference
from evshell.engine import Figures, Floats, WithAnswers, ground, solve
from evshell.errors import Error, option
from evshell.language.answers import match_names
from evshell.language.model import Answer, Query, Source
from evshell.language.propositions import TRUE, Proposition
from evshell.language.variables import Variable
from evshell.words import did_you_mean, listed, shown

MOST_STEPS = 30
POINTS = 201


@dataclass(frozen=True, slots=True)
class Arrival:
    queries: tuple[Query, ...]
    steps: tuple[tuple[Contributor, ...], ...]  # what each adds; the first adds nothing
    figures: Figures  # a column for each step


@dataclass(frozen=True, slots=True)
class Sweep:
    queries: tuple[Query, ...]
    swept: Parameter | Variable
    points: Floats
    now: float | None  # where the case itself stands
    figures: Figures  # a column for each point; NaN in total conflict, or with an invalid mass


def arrival(inference: Inference, queries: Sequence[Query]) -> Arrival:
    """The answers in the order given or, if there are none, the `evidence` in the order written."""
    inference.check()
    contributors, asked = Contributors(inference), [query.proposition for query in queries]
    evidence = [source for source in contributors.sources if source.premise == TRUE]
    arriving: Sequence[Contributor] = contributors.given or evidence
    if not arriving:
        raise Error("nothing arrives in this case: give some answers, such as fever=yes")
    count = min(len(arriving), MOST_STEPS)
    ends = [step * len(arriving) // count for step in range(count + 1)]
    if contributors.given:
        names = list(inference.answers)
        figures = varied(inference, asked, [WithAnswers(dict.fromkeys(names[e:])) for e in ends])
    else:
        figures = _before(inference, asked, [set(evidence[end:]) for end in ends])
    steps = (tuple(arriving[start:end]) for start, end in zip([0, *ends], ends, strict=False))
    return Arrival(tuple(queries), tuple(steps), figures)


def _before(inference: Inference, asked: list[Proposition], later: list[set[Source]]) -> Figures:
    kb, figures = inference.kb, Figures.blank(len(later), len(asked))
    for column, left_out in enumerate(later):
        fewer = replace(kb, sources=tuple(s for s in kb.sources if s not in left_out))
        evidence = ground(fewer, inference.evidence.cases)
        figures.fill([column], solve(evidence, asked, options=inference.options))
    return figures


def sweep(
    inference: Inference,
    queries: Sequence[Query],
    name: str,
    between: Sequence[float] | None = None,
) -> Sweep:
    """`name` is a number, a rule or evidence (`chest:2` is its second mass), or an answer."""
    contributors = Contributors(inference)
    swept, asked = _swept(inference, contributors, name), [query.proposition for query in queries]
    if isinstance(swept, Parameter):
        points = _points(name, 0.0, swept.most, between)
        figures = varied(
            inference, asked, [with_mass(contributors, swept, x) for x in points.tolist()]
        )
        return Sweep(tuple(queries), swept, points, swept.mass, figures)
    if between is None and swept.open:
        between = swept.known
    points, now = _points(name, swept.low, swept.high, between), inference.answers.get(swept.name)
    assert not isinstance(now, Answer)
    figures = varied(inference, asked, [WithAnswers({swept.name: x}) for x in points.tolist()])
    return Sweep(tuple(queries), swept, points, now, figures)


def _points(name: str, low: float, high: float, between: Sequence[float] | None) -> Floats:
    try:
        start, end = map(float, (low, high) if between is None else between)
    except (TypeError, ValueError):
        raise Error(f"the ends of a sweep are two numbers, not {shown(repr(between))}") from None
    if not math.isfinite(end - start):
        example = option("`--between 0 100`", "`between=(0, 100)`")
        raise Error(f"a sweep of {shown(name)} needs two finite ends, such as {example}")
    if not low <= start < end <= high + 1e-9:
        raise Error(
            f"cannot sweep {shown(name)} from {start:g} to {end:g}: the ends must rise, "
            f"and lie within {low:g} and {high:g}"
        )
    return np.linspace(start, min(end, high), POINTS)


def _swept(inference: Inference, contributors: Contributors, name: str) -> Parameter | Variable:
    kb = inference.kb
    variables = {v: kb.variables[v] for v in kb.questions}
    sources = {source.name: source for source in kb.sources}
    known: dict[str, Variable | tuple[Source, int]] = {
        **{f"answer:{key}": variable for key, variable in variables.items()},
        **{f"{n}:{i + 1}": (s, i) for n, s in sources.items() for i in range(len(s.claims))},
        **variables,
        **{key: (source, 0) for key, source in sources.items()},
    }
    matches = match_names(name, known) or [n for n in kb.variables_named(name) if n in known]
    if len(matches) != 1:
        choices = [
            *(key for key, v in variables.items() if v.kind == "number"),
            *contributors.by_name,
        ]
        hint = did_you_mean(name, known) or (choices and f"try {listed(dict.fromkeys(choices))}")
        raise Error(f"there is no number, mass or answer {shown(name)}" + f"; {hint}" * bool(hint))
    found = known[matches[0]]
    if isinstance(found, Variable):
        answer = inference.answers.get(found.name)
        if isinstance(answer, Answer):
            return Parameter(Observation(found, answer), 0, answer.confidence, 1.0)
        if found.kind != "number":
            raise Error(f"{shown(found.name)} has no answer, so there is no confidence to sweep")
        return found
    for parameter in parameters_of(contributors):
        if (parameter.contributor, parameter.claim) == found:
            return parameter
    raise Error(
        f"{shown(found[0].name)} is silent on these answers, so its mass changes nothing; "
        "give the answers that it needs"
    )
