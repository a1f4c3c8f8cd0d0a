"""Runs a knowledge base's `case` blocks."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from evshell.consult.inference import Inference
from evshell.consult.report import Figure, figures_of, verdict_on
from evshell.consult.verdict import Verdict
from evshell.engine import Options
from evshell.errors import Error, TotalConflict
from evshell.language.model import Case, Expectation, RuleBase
from evshell.language.propositions import Is

_ROUNDING = 1e-14  # a figure that is off by just the tolerance passes


@dataclass(frozen=True, slots=True)
class Outcome:
    """What became of one `expect` line."""

    case: Case
    expectation: Expectation
    found: Figure
    error: float = 0.0  # a 95% bound, if `found` is an estimate
    problem: Error | None = None  # what stopped the inference
    verdict: Verdict | None = None  # for `expect verdict`

    @property
    def passed(self) -> bool:
        if not self.expectation.figures:
            expected = _expected_value(self.expectation)
            best = self.verdict.best if self.verdict else ()
            return best == expected.variable.named(expected.holds)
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
                verdict = None
                if not line.figures:
                    verdict = verdict_on(inference, _expected_value(line).variable, line.mode)
                outcomes[id(line)] = Outcome(case, line, found, inference.error, verdict=verdict)
        except Error as problem:
            outcomes |= {id(line): Outcome(case, line, None, problem=problem) for line in lines}
    return [outcomes[id(line)] for line in case.expectations]


def _expected_value(line: Expectation) -> Is:
    assert line.query and isinstance(line.query.proposition, Is)
    return line.query.proposition


def _figures(inference: Inference, lines: Sequence[Expectation]) -> list[Figure]:
    if asked := [line.query.proposition for line in lines if line.query]:
        return figures_of(inference, lines[0].mode, asked)
    try:
        return [(inference.conflict,)] * len(lines)
    except TotalConflict:
        return [(1.0,)] * len(lines)
