import json
from pathlib import Path

import pytest


@pytest.fixture
def combine(cli):
    def run(text, *words):
        Path("kb.ev").write_text(text, encoding="utf-8")
        return cli("combine", "kb.ev", *words)

    return run


def test_zadehs_doctors_by_hand(cli):
    data = json.loads(cli("combine", "zadeh", "--json").stdout)
    tumour = {rule: r["intervals"]["tumour"] for rule, r in data["rules"].items() if r["masses"]}
    assert data["conflict"] == pytest.approx(0.9999)
    assert tumour["dempster"] == {"bel": 1, "pl": 1}
    assert tumour["yager"] == pytest.approx({"bel": 0.0001, "pl": 1})
    assert tumour["pcr5"]["bel"] == pytest.approx(0.0001 + 2 * 0.0099 * 0.01)
    assert data["rules"]["murphy"]["best"] == ["meningitis", "concussion"]
    assert "first_doctor" in data["rules"]["cautious"]["reason"]


def test_total_conflict_is_what_the_other_rules_are_for(combine):
    text = "frame x = {a, b, c} evidence x is a evidence x is b"
    data = json.loads(combine(text, "--json").stdout)
    assert data["total_conflict"]
    assert data["rules"]["dempster"]["masses"] is None
    assert data["rules"]["dubois_prade"]["masses"] == [{"set": ["a", "b"], "mass": 1}]
    shown = combine(text)
    assert shown.exit_code == 0
    assert "Conflict: total" in shown.stdout


def test_answers_and_their_doubt_count(combine):
    text = 'frame x = {a, b} ask "?" input s if s then x is a @ 0.5'
    data = json.loads(combine(text, "s=yes@0.8", "x=b@0.5", "--json").stdout)
    assert data["conflict"] == pytest.approx(0.8 * 0.5 * 0.5)
    assert "nothing to combine" in combine(text).stdout


@pytest.mark.parametrize(
    ("text", "words", "message"),
    [
        ("frame x frame y rule r: if y then x @ 0.5", [], "`r` ties `x` to the frame `y`"),
        ("frame x input s if s then x @ 0.5 if s then not x @ 0.2", ["s=yes@0.8"], "about `s`"),
        ("frame x frame y evidence x evidence y", [], "name one of `x`, `y`"),
        ("frame x input s", ["--for", "s"], "not a frame"),
    ],
)
def test_a_case_that_is_not_on_one_frame(combine, text, words, message):
    result = combine(text, *words)
    assert result.exit_code == 2
    assert message in " ".join(result.stderr.split())


def test_a_rule_past_its_limit_leaves_the_others(combine):
    text = "frame x = {0..29} " + " ".join(f"evidence x is {i} @ 0.5" for i in range(30))
    rules = json.loads(combine(text, "--json").stdout)["rules"]
    assert "too many" in rules["pcr6"]["reason"]
    assert rules["dempster"]["intervals"]["0"] == pytest.approx({"bel": 1 / 31, "pl": 2 / 31})


def test_names_stay_text(combine):
    shown = combine('frame x = {"<b>x</b>", "a_b & 5%", "$x$"} evidence x is "$x$" @ 0.5').stdout
    assert all(name in shown for name in ("<b>x</b>", "a_b & 5%", "$x$"))
