import json
from pathlib import Path

import pandas as pd
import pytest

import evshell
from evshell.io.reading import read_table

MUSHROOMS = Path(__file__).parents[3] / "shared/data/tables/mushroom.csv"
KB = """
frame d = {a, b, c, e} ask "Which?"
frame hidden
input x
input y
input z
rule one: if x then d is a @ 0.8
rule two: if y then d in {b, c} @ 0.6
rule idle: if z then hidden @ 0.5
rule chained: if hidden then d is e @ 0.5
"""
CASES = "id,x,y,z,D\np,yes,no,no,a\nq,yes,no,no,B\nr,no,yes,no,c\ns,no,no,no,e\nt,yes,no,no,\n"


@pytest.fixture
def evaluate(cli):
    def run(*more, kb=KB, cases=CASES, truth="d"):
        Path("kb.ev").write_text(kb)
        Path("in.csv").write_text(cases, encoding="utf-8")
        return cli("evaluate", "kb.ev", "in.csv", "--truth", truth, *more)

    return run


@pytest.mark.parametrize("rows", [1, 100])
def test_scores_worked_by_hand(evaluate, rows, monkeypatch):
    monkeypatch.setattr(
        "evshell.io.reading.read_blocks.__defaults__", (None, None, (), rows, False)
    )
    found = json.loads(evaluate("--json", "--mode", "all").stdout)
    scores = found["modes"]["ds"]
    # Probabilities: x gives (0.85, 0.05, 0.05, 0.05), and y gives (1/7, 5/14, 5/14, 1/7).
    brier = [0.15**2 + 3 * 0.05**2, 0.85**2 + 0.95**2 + 2 * 0.05**2, (8 + 25 + 81) / 196, 0.75]
    expected = {
        "accuracy": (1 + 0 + 1 / 2 + 1 / 4) / 4,
        "top_three": (1 + 2 / 3 + 1 + 3 / 4) / 4,
        "brier": sum(brier) / 4,
        "abstained": 2 / 4,
        "coverage": 3 / 4,
        "set_size": (1 + 1 + 4 + 4) / 4,
    }
    assert {name: scores[name] for name in expected} == pytest.approx(expected)
    assert scores["confusion"] == {"a": {"a": 1}, "b": {"a": 1}, "c": {"": 1}, "e": {"": 1}}
    assert [(m["line"], m["truth"], m["verdict"]) for m in scores["worst"]] == [(3, "b", ["a"])]
    assert sum(each["count"] for each in scores["calibration"]) == 16
    assert (found["cases"], found["unlabelled"], found["baseline"]["accuracy"]) == (4, 1, 0.25)
    assert found["never_fired"] == ["idle", "chained"]
    assert [mode["accuracy"] for mode in found["modes"].values()] == [0.4375] * 3


def test_a_rule_fires_through_a_frame(evaluate):
    found = json.loads(evaluate("--json", cases="z,d\nyes,e\n").stdout)
    assert found["never_fired"] == ["one", "two"]


def test_unseen_values_and_labels_do_not_stop_it(evaluate):
    done = evaluate("--json", cases="x,y,d\nyes,odd,a\nyes,no,new\n")
    found = json.loads(done.stdout)
    assert (found["modes"]["ds"]["accuracy"], found["foreign_labels"]) == (0.5, {"new": 1})
    assert (done.exit_code, "line 2: `odd`" in done.stderr) == (1, True)


def test_a_full_stop_or_another_form_of_an_accent_makes_no_new_label(evaluate):
    done = evaluate("--json", cases="x,d\nyes,a.\nyes,a\nno,\u00e9\nno,e\u0301\n")
    assert json.loads(done.stdout)["labels"] == {"a": 2, "\u00e9": 2}


def test_the_frame_is_found_from_the_labels_and_never_answered(evaluate):
    found = json.loads(evaluate("--json", cases="x,d,final\nyes,b,b\n", truth="final").stdout)
    assert (found["frame"], found["modes"]["ds"]["accuracy"]) == ("d", 0)


@pytest.mark.parametrize(
    ("cases", "message"),
    [("x,k\nyes,\n", "no row with a label"), ("x,k\nyes,7\n", "is a value of `d`")],
)
def test_useless_labels_are_refused(evaluate, cases, message):
    done = evaluate("--report", "r.html", cases=cases, truth="k")
    assert (done.exit_code, message in done.stderr, Path("r.html").exists()) == (2, True, False)


def test_an_edit_is_set_against_the_old_version(evaluate):
    Path("old.ev").write_text(KB.replace("d is a", "d is b"))
    changes = json.loads(evaluate("--json", "--against", "old.ev").stdout)["changes"]
    assert [(c["case"], c["before"], c["after"], c["effect"]) for c in changes] == [
        ("p", "b", "a", "fixed"),
        ("q", "b", "a", "broken"),
    ]
    assert "changed 2 verdicts: 1 fixed, 1 broken" in evaluate("--against", "old.ev").stdout


def test_the_report_keeps_names_as_text(evaluate):
    kb = 'title "</title><b>"\nframe d = {"<b>x</b>", y}\ninput s\nif s then d is y @ 0.5'
    evaluate("--report", "r.html", "--mode", "all", kb=kb, cases='id,s,d\n<b>",yes,<b>x</b>\n')
    page = Path("r.html").read_text(encoding="utf-8")
    assert "&lt;b&gt;x&lt;/b&gt;" in page
    assert (page.count("Stated by"), page.count("<b>"), page.count("http:")) == (3, 0, 0)


def test_python_scores_a_frame():
    table = pd.DataFrame({"x": [True, None], "d": ["a", "b"]})
    assert evshell.loads(KB).evaluate(table, "d").modes["ds"].accuracy == (1 + 1 / 4) / 2


@pytest.mark.skipif(not MUSHROOMS.exists(), reason="the mushroom table is not here")
@pytest.mark.parametrize(("count", "errors"), [(1, 120), (2, 48), (3, 8), (4, 0)])
def test_the_published_mushroom_rules(count, errors):
    """Duch and others."""
    premises = [
        "odor not in {almond, anise, none}",
        '"spore-print-color" is green',
        'odor is none and "stalk-surface-below-ring" is scaly'
        ' and "stalk-color-above-ring" is not brown',
        'habitat is leaves and "cap-color" is white',
    ]
    lines = ["frame class = {edible, poisonous}", "evidence class is edible @ 0.5"]
    for column in read_table(MUSHROOMS).frame.drop("class"):
        values = ", ".join(f'"{value}"' for value in {*column, "other"})
        lines.append(f'input "{column.name}" = {{{values}}}')
    lines += [f"if {premise} then class is poisonous" for premise in premises[:count]]
    found = evshell.loads("\n".join(lines)).evaluate(MUSHROOMS, "class", "all")
    assert [scores.errors for scores in found.modes.values()] == [errors] * 3
