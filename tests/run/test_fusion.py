"""Tables under the other rules of combination."""

import json
import math
import random
from pathlib import Path

import numpy as np
import pytest

import evshell
from evshell.belief.rules import RULES

CLASSIFIERS = """frame animal = {cat, dog, fox}
evidence camera: animal from "camera_*" reliability 0.9 weight 2
evidence sound: animal from "sound_*" reliability 0.8
input tracks input den
rule tracks: if tracks then animal in {dog, fox} @ 0.6
rule no_tracks: if not tracks then animal is cat @ 0.3
rule den: if den then animal is fox @ 0.5, animal is not cat @ 0.2
"""
VALUES = ("cat", "dog", "fox")
ZADEH = """frame d = {a, b, c}
evidence d from "first_*" evidence d from "second_*"
"""
ZADEH_TABLE = "first_a,first_b,first_c,second_a,second_b,second_c,truth\n"
ZADEH_TABLE += "0.99,0,0.01,0,0.99,0.01,a\n1,0,0,0,1,0,b\n0.8,0.2,0,0.5,0.5,0,a\n"


def drawn_cases(count):
    rng, draws = random.Random(1), np.random.default_rng(1)
    table = {}
    for name in ("camera", "sound"):
        chances = draws.dirichlet([1, 1, 1], count)
        chances[draws.random(count) < 0.3] = np.nan
        table |= {f"{name}_{value}": chances[:, i] for i, value in enumerate(VALUES)}
    for name in ("tracks", "den"):
        table[name] = [rng.choice(["yes", "no", "", "yes @ 0.5"]) for _ in range(count)]
    return table


@pytest.mark.parametrize("rule", RULES)
def test_each_row_gets_what_combine_gives_its_case(rule):
    kb, table = evshell.loads(CLASSIFIERS), drawn_cases(40)
    found = kb.batch(table, rule=rule, pignistic=True)
    for row in range(40):
        case = kb.infer({name: column[row] for name, column in table.items()}).combine()
        mass = next(each.mass for each in case.data.rules if each.rule == rule)
        for value in VALUES:
            figures = [found[f"animal_{value}_{kind}"][row] for kind in ("bel", "pl", "betp")]
            assert figures == pytest.approx([*mass.interval(value), mass.pignistic()[value]])
        assert found["conflict"][row] == pytest.approx(case.data.conflict)


def test_zadehs_doctors_by_hand(cli):
    Path("kb.ev").write_text(ZADEH)
    Path("cases.csv").write_text(ZADEH_TABLE)
    yager = evshell.load("kb.ev").batch("cases.csv", rule="yager", truth="truth")
    assert yager["d_c_bel"].to_list() == pytest.approx([0.0001, 0, 0])
    assert yager["d_a_pl"].to_list() == pytest.approx([0.9999, 1, 0.9])
    assert yager["status"].to_list() == ["ok"] * 3
    done = cli("batch", "kb.ev", "cases.csv", "--rule", "cautious")
    assert done.exit_code == 1
    assert done.stdout.count("leave some mass on the whole frame") == 3


def test_rules_side_by_side(cli):
    Path("kb.ev").write_text(ZADEH)
    Path("cases.csv").write_text(ZADEH_TABLE)
    command = "evaluate", "kb.ev", "cases.csv", "--truth", "truth"
    rules = json.loads(cli(*command, "--rule", "dempster,murphy", "--json").stdout)["rules"]
    # Dempster says c, has no result, and says a. Murphy ties a and b twice, and says a.
    assert rules["dempster"]["accuracy"] == pytest.approx(1 / 3)
    assert (rules["dempster"]["no_figures"], rules["murphy"]["no_figures"]) == (1, 0)
    assert rules["murphy"]["accuracy"] == pytest.approx(2 / 3)
    shown = cli(*command, "--rule", "all").stdout
    assert all(f"\n  {rule} " in shown for rule in RULES)


def test_log_loss_and_auc_by_hand():
    kb = evshell.loads('frame d = {a, b} evidence d from "p_*"')
    chances = np.array([0.9, 0.6, 0.6, 0.2])
    table = {"p_a": chances, "p_b": 1 - chances, "truth": ["a", "a", "b", "b"]}
    found = kb.evaluate(table, "truth")
    assert found.modes["ds"].log_loss == pytest.approx(-math.log(0.9 * 0.6 * 0.4 * 0.8) / 4)
    assert found.modes["ds"].auc == pytest.approx(3.5 / 4)
    assert (found.baseline.log_loss, found.baseline.auc) == pytest.approx((math.log(2), 0.5))
    assert "log loss" in found._repr_html_()


def test_a_doubt_that_two_sources_share_marks_its_row():
    kb = evshell.loads("frame x input a if a then x @ 0.5 if a then x @ 0.2")
    found = kb.batch({"a": ["yes", "yes @ 0.5"]}, rule="yager")
    assert found["x_yes_bel"][0] == pytest.approx(0.6)
    assert "rests on doubt about `a`" in found["status"][1]


@pytest.mark.parametrize(
    ("text", "options", "words"),
    [
        ("frame x frame y input a", {"rule": "yager"}, "one frame"),
        ("frame x input a", {"rule": "jager"}, "no rule of combination"),
        ("frame x input a", {"rule": "yager", "mode": "bayes"}, "goes with the mode ds"),
    ],
)
def test_what_a_rule_cannot_do_is_refused(text, options, words):
    with pytest.raises(evshell.Error, match=words):
        evshell.loads(text).batch({"a": ["yes"]}, **options)


def test_a_prior_that_is_left_out_is_named():
    kb = evshell.loads("frame x input a if a then x @ 0.5 prior x = {yes: 0.1, no: 0.9}")
    with pytest.warns(UserWarning, match="leaves out the file's priors"):
        kb.batch({"a": ["yes"]}, rule="murphy")
