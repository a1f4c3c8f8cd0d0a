"""The benchmark's generators and its judging. Nothing here is timed."""

import sys
from pathlib import Path

import pytest

import evshell

sys.path.insert(0, str(Path(__file__).parent.parent))

from benchmarks.measuring import Measurement
from benchmarks.relatives import RELATIVES, make
from benchmarks.report import Outcome
from benchmarks.rows import SEED, Row


@pytest.mark.parametrize("shape", RELATIVES)
def test_relatives_are_seeded_cases_with_exact_answers(shape):
    problem = make(shape, 10, seed=3)
    assert problem == make(shape, 10, seed=3) != make(shape, 10, seed=4)
    report = evshell.loads(problem.text).infer(problem.answers).report()
    assert report.exact
    assert report.rows


@pytest.mark.parametrize(
    ("second_seed", "result"),
    [
        (Measurement(1, [0.5]), "met"),
        (Measurement(4, [0.5]), "MISSED"),
        (Measurement(1, [0.6]), "ANSWERS DIFFER"),
        (Measurement(1, [float("nan")]), "ANSWERS DIFFER"),
        (Measurement(1, [0.5], exact=False), "MISSED: approximate"),
        (Measurement(1, timed_out=True), "FAILED: out of time"),
    ],
)
def test_a_target_must_hold_on_every_seed(second_seed, result):
    row = Row("work", ("ours.job", SEED), "peer", ("peers.job", SEED), target=3)
    outcome = Outcome(row, [Measurement(1, [0.5]), second_seed], [Measurement(10, [0.5])] * 2)
    assert f"| {result} |" in outcome.line()
