"""MYCIN's measures of belief and disbelief (Shortliffe and Buchanan 1975).

MB pools the factors for a value by a + b - ab, and MD those against it. Whatever the order of the
rules, the certainty factor is then (MB - MD) / (1 - min(MB, MD)).
"""

from collections import defaultdict
from dataclasses import dataclass
from math import prod

from evshell.engine import Step, Trace
from evshell.language.variables import Variable


@dataclass(frozen=True, slots=True)
class Measures:
    frame: Variable
    value: str
    mb: float
    md: float
    cf: float | None  # None where +1 meets -1


def measures(working: Trace) -> tuple[Measures, ...]:
    """Of each value that something speaks for or against, premises before conclusions."""
    by_value: dict[tuple[Variable, str], list[Step]] = defaultdict(list)
    for step in working.steps:
        if step.contribution:
            by_value[step.frame, step.value].append(step)
    return tuple(
        Measures(frame, value, _pooled(steps, 1), _pooled(steps, -1), steps[-1].after)
        for (frame, value), steps in by_value.items()
    )


def _pooled(steps: list[Step], sign: int) -> float:
    return 1.0 - prod(1 - max(sign * step.contribution, 0) for step in steps)
