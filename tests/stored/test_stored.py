"""Files that a release stored open whole, with the figures that the release gave for them.

Never edit or rewrite what stands in a release's folder. `figures.json` is its `query --json`.
"""

import json
from pathlib import Path

import pytest

FOLDER = Path(__file__).parent / "0.1.0"
FIGURES = json.loads((FOLDER / "figures.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("name", FIGURES)
def test_rule_files_give_the_same_figures(cli, name):
    then = FIGURES[name]
    now = json.loads(
        cli("query", FOLDER / name, *then["answers"], "--mode", "all", "--json").stdout
    )
    assert now["conflict"] == pytest.approx(then["conflict"], abs=1e-9)
    for old, new in zip(then["results"], now["results"], strict=True):
        assert {key: new[key] for key in old} == pytest.approx(old, abs=1e-9)


def test_a_saved_consultation_keeps_its_figures(cli):
    assert "25 passed, 0 failed" in cli("test", FOLDER / "saved.ev").stdout


def test_a_saved_consultation_resumes_with_its_answers_and_mode(cli):
    shown = cli(FOLDER / "saved.ev", input="query\n").stdout
    for figure in ("0.302", "0.860", "0.324", "0.351"):  # `most`: Bel, Pl, Bayes and the factor
        assert figure in shown


def test_a_lesson_still_runs(cli):
    assert "no problems" in cli("tutorial", FOLDER / "dempster.lesson", "--check").stdout
