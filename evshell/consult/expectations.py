"""Runs a knowledge base's `case` blocks."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from evshell.consult.inference import Inference
from evshell.consult.report import Figure, figures_of
from evshell.engine import Options
from evshell.errors import Error, TotalConflict
from evshell.language.model import Case, Expectation, RuleBase

_ROUNDING = 1e-14  # a figure that is off by just the tolerance passes


@dataclass(frozen=True, slots=True)
class Outcome:
    """What became of one `expect` line."""

    case: Case
    expectation: Expectation
    found: Figure
    error: float = 0.0  # a 95% bound, if `found` is an estimate
    problem: Error | None = None  # what stopped the inference

    @property
    def passed(self) -> bool:
        return self.found is not None and all(
            abs(found - expected) <= self.expectation.within + _ROUNDING
            for found, expected in zip(self.found, self.expectation.figures, strict=True)
        )


def run_cases(kb: RuleBase, options: Options | None = None) -> Iterator[Outcome]:
    """An outcome for every `expect` line, in the order written."""
    for case in kb.cases:
        yield from run_case(kb, case, options)


def run_case(kb: RuleBase, case: Case, options: Options | None = None) -> list[Outcome]:
    groups: dict[str, list[Expectation]] = {}  # the engine does best when asked all at once
    for line in case.expectations:
        groups.setdefault(line.mode if line.query else "conflict", []).append(line)
    inference = Inference(kb, case.answers, options or Options())
    outcomes: dict[int, Outcome] = {}
    for lines in groups.values():
        try:
            for line, found in zip(lines, _figures(inference, lines), strict=True):
                outcomes[id(line)] = Outcome(case, line, found, inference.error)
        except Error as problem:
            outcomes |= {id(line): Outcome(case, line, None, problem=problem) for line in lines}
    return [outcomes[id(line)] for line in case.expectations]


def _figures(inference: Inference, lines: Sequence[Expectation]) -> list[Figure]:
    if asked := [line.query.proposition for line in lines if line.query]:
        return figures_of(inference, lines[0].mode, asked)
    try:
        return [(inference.conflict,)] * len(lines)
    except TotalConflict:
        return [(1.0,)] * len(lines)
