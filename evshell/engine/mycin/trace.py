"""How one case's certainty factors came about, step by step."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np

from evshell.engine.cases import Cases, PerCase
from evshell.engine.evidence import ground
from evshell.engine.mycin import factors
from evshell.engine.mycin.certainty import BackwardChaining, Contribution
from evshell.engine.options import THRESHOLD
from evshell.errors import Error
from evshell.language.model import Answers, RuleBase, Source
from evshell.language.variables import Variable, members

Outcome = Literal["fired", "under threshold", "silent", "no factor"]


@dataclass(frozen=True, slots=True)
class Step:
    """One contribution to a value, and its factor so far. A yes/no frame has steps for `yes`."""

    source: str  # a source's name, or `answer:NAME`
    frame: Variable
    value: str
    contribution: float
    before: float | None
    after: float | None  # None from where +1 meets -1


@dataclass(frozen=True, slots=True)
class Firing:
    source: Source
    premise: float | None  # 1 for evidence; None if it has no factor
    outcome: Outcome
    steps: tuple[Step, ...]


@dataclass(frozen=True, slots=True)
class Trace:
    threshold: float
    firings: tuple[Firing, ...]  # every source, in the order of the file
    steps: tuple[Step, ...]  # premises before conclusions; none from a source with no factor
    factors: Mapping[str, tuple[float, ...] | None]  # by frame, in the order of its values
    reasons: tuple[str, ...]  # why some frames have none


def trace(kb: RuleBase, answers: Answers, threshold: float = THRESHOLD) -> Trace:
    """The working for every frame of one case."""
    case = Cases.one(answers)
    if fault := ground(kb, case).fault():
        raise Error(fault)
    frames = [variable for variable in kb.variables.values() if variable.kind == "frame"]
    with np.errstate(all="ignore"):
        chaining = BackwardChaining(kb, case, threshold)
        chaining.work_out(frames)
        steps = [
            step for f in chaining.weights for step in _steps(f, list(chaining.contributions(f)))
        ]
        taken: dict[str, list[Step]] = {}
        for step in steps:
            taken.setdefault(step.source, []).append(step)
        live = {giver.source for each in chaining.concluding.values() for giver in each}
        firings = [_firing(chaining, s, s in live, taken.get(s.name, [])) for s in kb.sources]
        found = {frame.name: _final(frame, chaining.weights[frame]) for frame in frames}
        reasons = tuple(chaining.reasons(frames))
    return Trace(threshold, tuple(firings), tuple(steps), found, reasons)


def _figure(weight: PerCase) -> float | None:
    found = float(factors.factor(weight).item())
    return None if np.isnan(found) else found


def _steps(frame: Variable, contributions: list[Contribution]) -> list[Step]:
    values = frame.values if frame.yes is None else (frame.values[frame.yes],)
    totals: list[PerCase] = [0.0] * len(values)
    steps = []
    for given in contributions:
        if (contribution := _figure(given.weight)) is None:
            continue
        for row in members(given.mask):
            before, totals[row] = _figure(totals[row]), totals[row] + given.weight
            if factors.cancels(totals[row], 2 * abs(given.weight)):
                totals[row] = 0.0
            after = _figure(totals[row])
            steps.append(Step(given.name, frame, values[row], contribution, before, after))
    return steps


def _firing(chaining: BackwardChaining, source: Source, live: bool, steps: list[Step]) -> Firing:
    weight = chaining.premise(source)
    premise = _figure(weight)
    outcome: Outcome
    if not live:
        outcome = "silent"
    elif premise is None:
        outcome = "no factor"
    else:
        outcome = "fired" if chaining.fires(source, weight) else "under threshold"
    return Firing(source, premise, outcome, tuple(steps))


def _final(frame: Variable, weights: factors.Weights) -> tuple[float, ...] | None:
    found = factors.factor(weights[:, 0]).tolist()
    if np.isnan(found[0]):
        return None
    if frame.yes is None:
        return tuple(found)
    return tuple(found[0] if i == frame.yes else 0.0 - found[0] for i in range(2))
