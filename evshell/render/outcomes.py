"""The outcomes of `case` blocks as terminal text."""

import math
from collections.abc import Sequence

import click

from evshell.consult.expectations import Outcome
from evshell.render.terminal import printable_lines
from evshell.render.wording import decimal, verdict_sentence
from evshell.words import printable


def failure_text(outcome: Outcome) -> str:
    line = outcome.expectation
    subject = line.query.text if line.query else "conflict"
    if not line.figures:
        subject = f"verdict {subject}"
    if line.query and line.mode != "ds":
        subject = f"{line.mode} {subject}"
    heading = printable(f"{line.span}: case {outcome.case.name}: {subject}")
    found = _found(outcome)
    if line.figures:
        figures = _bracketed([f"{figure:z.15g}" for figure in line.figures])
        expected = f"{figures} within {line.within:g}"
    else:
        expected = "that value alone as the verdict"
        if outcome.verdict:
            found = (
                f"{verdict_sentence(outcome.verdict)}\n           The expected value has {found}."
            )
    return f"{click.style('FAILED', fg='red', bold=True)} {heading}\n" + printable_lines(
        f"  expected {expected}\n  found    {found}"
    )


def tally_text(outcomes: Sequence[Outcome]) -> str:
    passed = sum(outcome.passed for outcome in outcomes)
    return f"{passed} passed, {len(outcomes) - passed} failed"


def _found(outcome: Outcome) -> str:
    if outcome.found is None:
        reason = str(outcome.problem or "the certainty-factor mode gives none here")
        return "no figure: " + reason.replace("\n", "\n  ")
    within = outcome.expectation.within if outcome.expectation.figures else 1e-3
    # Enough places to show a miss of the tolerance.
    places = 1 - math.floor(math.log10(min(max(within, 1e-14), 1e-3)))
    estimate = f" (approximate, to within {outcome.error:.2g})" if outcome.error else ""
    written = [decimal(figure, places) for figure in outcome.found]
    trimmed = [text if "e" in text else text.rstrip("0").rstrip(".") for text in written]
    return _bracketed(trimmed) + estimate


def _bracketed(figures: Sequence[str]) -> str:
    return f"[{', '.join(figures)}]" if len(figures) > 1 else figures[0]
