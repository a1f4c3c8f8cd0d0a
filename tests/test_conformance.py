"""Every `expect` line of the conformance files and the bundled knowledge bases."""

from pathlib import Path

import pytest

import evshell
from evshell.consult.expectations import run_cases
from evshell.render.outcomes import failure_text

ROOT = Path(__file__).parent.parent
FILES = sorted([*ROOT.glob("tests/conformance/*.ev"), *ROOT.glob("evshell/knowledge_bases/*.ev")])


@pytest.mark.parametrize("path", FILES, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_cases_pass(path):
    outcomes = list(run_cases(evshell.load(path)))
    assert outcomes
    failures = [failure_text(outcome) for outcome in outcomes if not outcome.passed]
    assert not failures, "\n".join(failures)
