"""Cases in which right figures could still mislead. The expected figures are worked by hand."""

import json
from pathlib import Path

import pytest

import evshell
from evshell.consult.inference import Inference

FOLDER = Path(__file__).parents[1] / "faults" / "meaning"


@pytest.fixture
def query(cli):
    """What `evshell query` says, on one line, and its JSON. `more` is added to the file."""

    def run(name, *args, more=""):
        Path("kb.ev").write_text((FOLDER / f"{name}.ev").read_text() + more)
        text, data = cli("query", "kb.ev", *args), cli("query", "kb.ev", *args, "--json")
        assert text.exit_code == data.exit_code == 0, text.output
        return " ".join(text.stdout.split()), json.loads(data.stdout)

    return run


def test_the_prior_stands_beside_the_interval(query):
    text, data = query("rare_disease", "positive=yes")
    assert "yes 0.945 0.994 0.154" in text and "the prior reverses" in text
    assert data["results"][0]["p"] == pytest.approx(0.009 / (0.009 + 0.0495))
    assert data["verdict_details"]["ill"]["ds"]["reversed_to"] == ["no"]
    assert "reverses" not in query("rare_disease", "positive=no")[0]


def test_a_mode_that_leaves_the_prior_out_says_so(query):
    text, data = query("rare_disease", "positive=yes", "--mode", "ds")
    assert "leave out the prior on ill" in text and "p" not in data["results"][0]


def test_advice_that_the_prior_undoes_is_withheld(query):
    notes = 'note ill: "Treat."  note ill above 0.1: "Test again."  note positive: "Record it."'
    text, data = query("rare_disease", "positive=yes", more=notes)
    assert (data["notes"], data["withheld_notes"]) == (["Test again.", "Record it."], ["Treat."])
    assert "Treat." not in text and "its probability is only 0.154" in text
    assert "Treat." in query("rare_disease", "positive=yes", "--mode", "ds", more=notes)[0]


@pytest.mark.parametrize(
    ("method", "missing", "shown"), [("bounds", "bel", "p"), ("probabilities", "p", "bel")]
)
def test_a_mode_out_of_reach_leaves_the_other(query, monkeypatch, method, missing, shown):
    def refuse(*_):
        raise evshell.LimitError("Too much work.")

    monkeypatch.setattr(Inference, method, refuse)
    text, data = query("rare_disease", "positive=yes")
    assert data["results"][0][missing] is None and data["results"][0][shown] > 0.15
    assert "has no figure here. Too much work." in text


def test_a_narrow_lead(query):
    text, _ = query("coin")
    assert "heads leads narrowly." in text and "running" not in text


def test_the_best_supported_set_comes_first(query):
    text, data = query("crop", "S1=yes")
    assert "1 Leaf rust or Leaf blight 0.850 1.000" in text
    assert "Verdict: the best-supported finding is Leaf rust or Leaf blight" in text
    assert data["masses"]["disease"][0] == {"values": ["D1", "D2"], "mass": pytest.approx(0.85)}
    text, _ = query("crop", "S1=yes", "S2=yes")
    assert "Leaf rust 0.638" in text and "finding" not in text
    assert "Leaf rust 0.6375" in query("crop", "S1=yes", "S2=yes", "--digits", 4)[0]


@pytest.mark.parametrize("mode", ["ds", "cf"])
def test_advice_needs_support(query, mode):
    assert query("weak_note", "child=yes", "--mode", mode)[1]["notes"] == []


@pytest.mark.parametrize(("line", "notes"), [(0.05, ["Watch."]), (0.1, []), (0, ["Watch."])])
def test_a_note_with_its_own_line(query, line, notes):
    more = f'note illness is kidney_failure above {line}: "Watch."'
    assert query("weak_note", "child=yes", more=more)[1]["notes"] == notes
    assert query("weak_note", more=more)[1]["notes"] == []


def test_a_value_alone_in_the_running_earns_its_note_only_in_ds():
    result = evshell.loads(
        "frame x = {a, b, c}  evidence x is a @ 0.4, x is b @ 0.3, x is c @ 0.3"
        '  note x is a: "Go."  note x is a above 0.9: "Hurry."'
    ).infer({})
    assert (result.report().notes, result.report(mode="bayes").notes) == (("Go.",), ())


@pytest.mark.parametrize("seed", [0, 2])
def test_an_estimate_of_a_tie_is_too_close_to_call(query, seed):
    text, data = query("tie_estimate", "--seed", seed)
    assert "too close to call" in text
    assert (data["exact"], data["verdicts"], data["notes"]) == (False, {"winner": []}, [])


def test_a_mass_just_under_one_is_not_certain(query):
    text, data = query("nearly_certain")
    assert "b 0.999998 0.999998" in text and "a 2e-6 2e-6" in text  # 1e-15 against 5e-10
    assert data["verdicts"] == {"x": ["b"]}


def test_tiny_figures_are_not_snapped_to_zero():
    result = evshell.loads("frame x = {a, b}" + "  evidence x is a @ 0.99999" * 4).infer({})
    assert result.interval("x is b") == (0, pytest.approx(1e-20, rel=1e-6, abs=0))


def test_only_sources_that_back_different_values_are_said_to_disagree(query):
    text, _ = query("agree")
    assert "Conflict: 0.589" in text  # 1 - 0.8 ** 4 - 0.2 ** 4
    assert "contradict" not in text and "disagree" not in text
    assert "contradict" in query("cf_cancel")[0]
    surprise, _ = query("rare_disease", "positive=yes", more="evidence not ill @ 0.99")
    assert "which is high" in surprise and "contradict" not in surprise


def test_certainty_factors_that_cancel(query):
    text, data = query("cf_cancel", "--mode", "all")
    assert "Certainty factors: the evidence for and against cancels" in text
    assert not data["verdict_details"]["guilty"]["cf"]["nothing_known"]


def test_bayes_says_what_it_assumed_where_no_rule_applies(query):
    text, data = query("prisoners", "guard_names=b", "--mode", "bayes")
    assert 'what the answer to "Whom does the guard name?" is when pardoned is a' in text
    assert data["results"][0]["p"] == pytest.approx(0.5)
    coin = "if pardoned is a then guard_names is b @ 0.5, guard_names is c @ 0.5"
    text, data = query("prisoners", "guard_names=b", "--mode", "bayes", more=coin)
    assert "No rule" not in text and data["results"][0]["p"] == pytest.approx(1 / 3)
