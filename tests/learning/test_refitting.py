import random
import re

import numpy as np
import pytest

import evshell
from evshell.learning import refitting

EXPERT = """# Written by a vet.
frame d = {a, b}
frame middle
input s  input t  input unused
number n
rule first: if s then middle   # no mass yet
rule second: if middle then d is a @ 0.1 because "It says 0.1."
rule third: if t then d is b @ 0.5, d is a @ 0
rule idle: if unused then d is a @ 0.25
rule ramped: if n > 0 then d is b @ ramp(n, 0, 9)
"""


def test_an_experts_text_stays_and_only_masses_move(tmp_path):
    # With mass m on one of two values, its share of the plausibility is 1 / (2 - m).
    table = {
        "s": ["yes"] * 1000 + ["no"] * 1000,
        "t": ["no"] * 1000 + ["yes"] * 1000,
        "d": ["a"] * 800 + ["b"] * 200 + ["a"] * 100 + ["b"] * 900,
    }
    table = {
        "s": table["s"] + ["no"] * 1000,
        "t": table["t"] + ["no"] * 1000,
        "d": table["d"] + ["a", "b"] * 500,
    }
    draft = evshell.learn(table, "d", start=evshell.loads(EXPERT))
    assert draft.kb.infer({"s": "yes"}).probability("d is a") == pytest.approx(0.8, abs=0.01)
    assert draft.kb.infer({"t": "yes"}).probability("d is b") == pytest.approx(0.9, abs=0.01)
    assert re.sub(r" @ [\d.]+| calibrated", "", draft.text) == re.sub(r" @ [\d.]+", "", EXPERT)
    assert "d is a @ 0\n" in draft.text and "@ 0.25" in draft.text
    assert "Kept as they were: `idle` and `ramped`" in " ".join(draft.remarks)


NETWORK = """frame d = {a, b}  frame sign ask "?"  prior d = {a: 0.5, b: 0.5}
if d is a then sign @ 0.6, not sign @ 0.4
if d is b then sign @ 0.5, not sign @ 0.5"""


def test_full_tables_stay_full():
    table = {"sign": [1] * 500 + [0] * 500, "d": ["a"] * 450 + ["b"] * 500 + ["a"] * 50}
    kb = evshell.learn(table, "d", start=evshell.loads(NETWORK), mode="bayes").kb
    masses = [claim.mass.value for source in kb.sources for claim in source.claims]
    assert masses == pytest.approx([0.9, 0.1, 0.1, 0.9], abs=0.011)
    assert sum(masses) == pytest.approx(2, abs=1e-12)


def test_the_fits_slopes_match_differences(monkeypatch):
    checked = []

    def check(loss, start, *_):
        steps = np.eye(len(start)) * 1e-5
        differences = [(loss(start + h)[0] - loss(start - h)[0]) / 2e-5 for h in steps]
        checked.append(loss(start)[1] == pytest.approx(differences, abs=1e-5))
        return start

    monkeypatch.setattr(refitting, "minimise", check)
    rng, answers = random.Random(0), ["yes", "no", "?", "yes @ 0.6"]
    table = {name: rng.choices(answers, k=40) for name in ("s", "t", "unused", "sign")}
    table |= {"d": rng.choices("ab", k=40), "n": rng.choices([0, 3, 9, None], k=40)}
    shared = "if s and t then d is b @ 0.3, middle and d is a @ 0.2 reliability 0.8"
    for text in (EXPERT + shared, NETWORK):
        evshell.learn(table, "d", start=evshell.loads(text))
    assert checked == [True, True]


def test_the_factors_of_ramps_are_fitted():
    # At the top of a ramp, the odds are 4 to 1 and 9 to 1: masses of 3/4 and 8/9.
    rules = """frame d = {a, b} number x
        evidence d is a @ 0.2 * ramp(x, 5, 9), d is b @ ramp(x, 5, 1) * 0.9"""
    table = {
        "x": [9] * 1000 + [1] * 1000 + [5] * 1000,
        "d": list("a" * 800 + "b" * 200 + "a" * 100 + "b" * 900 + "ab" * 500),
    }
    text = evshell.learn(table, "d", start=evshell.loads(rules)).text
    factors = re.search(r"a @ ([\d.]+) \* ramp\(x, 5, 9\), d is b @ ramp.* \* ([\d.]+)$", text)
    assert list(map(float, factors.groups())) == pytest.approx([3 / 4, 8 / 9], abs=0.011)


def test_the_reliabilities_of_classifiers_are_fitted():
    # A sure source with reliability r gives odds of 1 / (1 - r). Here they are 9 and 3 to 1.
    rng = np.random.default_rng(0)
    truth = np.arange(6000) % 2
    table = {"d": np.array(["a", "b"])[truth]}
    for name, right in (("cnn", 0.9), ("tree", 0.75)):
        says_b = truth ^ (rng.random(6000) > right)
        table |= {f"{name}_a": 1.0 - says_b, f"{name}_b": 1.0 * says_b}
    rules = 'frame d = {a, b} evidence d from "cnn_*" reliability 0.5 evidence d from "tree_*"'
    kb = evshell.learn(table, "d", start=evshell.loads(rules)).kb
    assert [s.reliability.value for s in kb.sources] == pytest.approx([8 / 9, 2 / 3], abs=0.03)


def test_likelihood_ratios_are_kept_and_a_second_fit_adds_no_base_rates():
    table = {"s": ["y", "n", "n", "n"] * 30, "d": ["a", "b", "b", "b"] * 30}
    rules = evshell.loads("frame d = {a, b} input s if s then d is a ls 2 ln 0.5")
    twice = evshell.learn(table, "d", start=evshell.learn(table, "d", start=rules).kb).text
    assert "ls 2 ln 0.5" in twice and twice.count("base_rates") == twice.count("calibrated") == 1


def test_included_rules_are_fitted_in_place(tmp_path):
    (tmp_path / "base.ev").write_text("frame d = {a, b} input s rule old: if s then d is a @ 0.1")
    (tmp_path / "test.ev").write_text("input t rule seen: if t then d is b @ 0.1")
    (tmp_path / "top.ev").write_text(
        'include "base.ev" include "test.ev" as x include "test.ev" as y'
    )
    table = {"s": [1, 0, 0, 0] * 50, "x.t": [0, 1, 0, 0] * 50, "y.t": [0, 0, 1, 1] * 50}
    draft = evshell.learn(table | {"d": list("abab") * 50}, "d", start=tmp_path / "top.ev", folds=2)
    masses = {source.name: source.claims[0].mass.value for source in draft.kb.sources}
    assert masses["old"] > 0.8 and masses["x.seen"] > 0.8 > masses["y.seen"]
    assert "include" not in draft.text and "written in place" in draft.remarks[0]
    with pytest.raises(evshell.Error, match=r"base\.ev"):
        draft.save(tmp_path / "base.ev", replace=True)
