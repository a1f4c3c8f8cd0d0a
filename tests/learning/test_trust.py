"""Tables on which learned rules could mislead. The expected figures are the tables' own."""

from pathlib import Path

import pytest

import evshell

FAULTS = Path(__file__).parents[1] / "faults/learning"


def test_a_rare_disease_stays_rare_in_every_mode():
    kb = evshell.learn(FAULTS / "rare.csv", "state").kb
    for tests, share, within in [("", 0.017, 0.002), ("1", 0.12, 0.02), ("123", 0.93, 0.05)]:
        result = kb.infer({f"t{i}": "yes" for i in tests})
        assert result.probability("state is ill") == pytest.approx(share, abs=within)
        assert result.interval("state is ill")[1] == pytest.approx(share, abs=within)


def test_an_experts_good_tests_stay_strong_beside_a_base_rate():
    kb = evshell.learn(FAULTS / "rare.csv", "state", start=FAULTS / "rare_expert.ev").kb
    *tests, base = kb.sources
    assert base.name == "base_rates" and all(test.claims[0].mass.value > 0.8 for test in tests)
    positive = kb.infer(dict.fromkeys(["t1", "t2", "t3"], "yes"))
    assert positive.probability("state is ill") == pytest.approx(0.93, abs=0.1)
    assert kb.infer({}).interval("state is ill")[1] < 0.02


def test_noise_earns_no_rules():
    draft = evshell.learn(FAULTS / "noise.csv", "coin", folds=10)
    assert [source.name for source in draft.kb.sources] == ["base_rates"]
    assert "No rules beat the baseline" in draft.remarks[0]
    found = draft.validation
    assert found.modes["ds"].brier == pytest.approx(found.baseline.brier, abs=0.01)


def test_a_shared_sign_points_to_the_commoner_disease():
    result = evshell.learn(FAULTS / "shared_sign.csv", "disease").kb.infer({"ache": "yes"})
    assert result.probability("disease is common") == pytest.approx(60 / 110, abs=0.03)


def test_class_codes_are_not_amounts():
    draft = evshell.learn(FAULTS / "cover_codes.csv", "site", folds=10)
    assert "vegetation is 42" in draft.text and not set("<>") & set(draft.text)
    found = draft.validation
    assert found.modes["ds"].accuracy >= found.baseline.accuracy - 1e-9
    assert found.modes["ds"].log_loss < found.baseline.log_loss
