import json
import random
import re
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest

import evshell
from evshell.learning import refitting
from evshell.learning.weights import supports

TABLES = Path(__file__).parents[3] / "shared/data/tables"


def patients(count=240):
    """Flu runs a temperature, measles has a rash, and a cold has neither. Sorted by disease."""
    rng, rows = random.Random(0), []
    for i in range(count):
        disease = ["cold", "flu", "measles"][3 * i // count]
        low, high = (38.6, 41) if disease == "flu" else (36, 38.3)
        rows.append({
            "visit": str(i + 1),
            "name": f"patient {rng.random()}",
            "temperature": f"{rng.uniform(low, high):.1f}",
            "skin": "red spots" if disease == "measles" else rng.choice(["clear", "pale"]),
            "cough": rng.choice(["yes", "no", "?"]),
            "disease": disease,
        })  # fmt: skip
    return pl.DataFrame(rows)


@pytest.fixture(scope="module")
def draft():
    return evshell.learn(patients(), "disease")


def test_the_planted_pattern_is_found(draft):
    assert list(draft.kb.variables) == ["disease", "temperature", "skin"]
    assert "Left out as an identifier: `visit`, `name`." in draft.remarks
    assert len(draft.kb.sources) <= 8
    for temperature, skin, disease in [
        (40, "pale", "flu"),
        (37, "red spots", "measles"),
        (37, "clear", "cold"),
    ]:
        result = draft.kb.infer({"temperature": temperature, "skin": skin})
        assert result.interval(f"disease is {disease}")[0] > 0.8


def test_no_rule_is_certain(draft):
    assert max(sum(c.mass.value for c in s.claims) for s in draft.kb.sources) < 0.991


def test_intervals_widen_as_answers_go_missing(draft):
    answers = [{"temperature": 37, "skin": "clear"}, {"skin": "clear"}, {}]
    widths = [np.ptp(draft.kb.infer(given).interval("disease is cold")) for given in answers]
    assert widths[0] < widths[1] < widths[2] == 1
    assert widths[1] > 0.3  # clear skin does not tell a cold from flu


def test_plausibility_goes_with_the_odds():
    assert supports(np.log([10, 5, 1])) == pytest.approx([0.9, 0.4, 0])


def test_untidy_files_and_frames_give_the_same_rules(draft, tmp_path):
    text = patients().write_csv(separator=";").replace(".", ",").replace(";pale", "; PALE ", 5)
    (tmp_path / "t.csv").write_text("Visits\n\n" + text.replace("\n", "\n\n", 9), "utf-16")
    typed = pd.DataFrame(patients().to_dict(as_series=False)).astype({"temperature": float})
    for table in (tmp_path / "t.csv", typed, typed.to_dict("list")):
        assert (
            evshell.learn(table, "Disease").text.split("\n\n")[1:] == draft.text.split("\n\n")[1:]
        )


def test_bad_cells_and_blank_labels_are_reported():
    table = patients()
    table[0, "temperature"], table[1, "disease"], table[2, "skin"] = "hot", None, "pale @ 0.5"
    draft = evshell.learn(table, "disease")
    assert "for want of a label: 1" in draft.remarks[0]
    assert "row 1: `temperature` takes a number, not `hot`" in " ".join(draft.remarks)
    assert draft.kb.variables["skin"].values == ("clear", "pale", "red spots")


def test_a_value_never_seen_in_training_is_only_unanswered():
    table = patients()
    table[100, "skin"] = "blue"  # flu, which the temperature still shows
    assert evshell.learn(table, "disease", folds=3).validation.modes["ds"].accuracy == 1


def test_folds_are_rows_modulo_their_number():
    """Even and odd rows contradict each other, so each fold learns the other's opposite."""
    table = {"sign": ["a", "a", "b", "b"] * 10, "kind": ["p", "q", "q", "p"] * 10}
    found = evshell.learn(table, "kind", folds=2).validation
    assert (found.cases, found.modes["ds"].accuracy, found.baseline.accuracy) == (40, 0, 0.5)


def test_a_column_that_repeats_the_label_is_pointed_out():
    table = patients().with_columns(code=pl.col("disease").str.head(1))
    assert "`code` gives the label away" in evshell.learn(table, "disease").remarks[-1]
    assert "code" not in evshell.learn(table, "disease", ignore=["CODE"]).kb.variables


def test_odd_tables_give_a_result_or_an_error():
    rng = random.Random(0)
    names = ["a", "A", "if", "x y", "", "id", 'q"', "answer:", "truth "]
    cells = [None, "?", "x", "y", "0", "1", "1.0", "-2", "1e30", "a|b", "a @ 0.5", '"', "if", "é"]
    learned = 0
    for _ in range(60):
        count = rng.choice([1, 3, 30])
        columns = ["truth", *rng.sample(names, rng.randint(0, 3))]
        table = {name: rng.choices(rng.sample(cells, 3), k=count) for name in columns}
        try:
            learned += bool(evshell.learn(table, "truth", folds=rng.choice([None, 2])).text)
        except evshell.Error as error:
            assert not re.search("<new file>|<text>", str(error))
    assert learned > 10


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
    draft = evshell.learn(table, "d", start=evshell.loads(EXPERT))
    assert draft.kb.infer({"s": "yes"}).probability("d is a") == pytest.approx(0.8, abs=0.01)
    assert draft.kb.infer({"t": "yes"}).probability("d is b") == pytest.approx(0.9, abs=0.01)
    assert re.sub(r" @ [\d.]+", "", draft.text) == re.sub(r" @ [\d.]+", "", EXPERT)
    assert "d is a @ 0\n" in draft.text and "@ 0.25" in draft.text
    assert "Kept as they were: `idle`, `ramped`" in " ".join(draft.remarks)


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

    def check(loss, start, **_):
        steps = np.eye(len(start)) * 1e-5
        differences = [(loss(start + h)[0] - loss(start - h)[0]) / 2e-5 for h in steps]
        checked.append(loss(start)[1] == pytest.approx(differences, abs=1e-5))
        return type("Found", (), {"x": start})

    monkeypatch.setattr(refitting, "minimize", check)
    rng, answers = random.Random(0), ["yes", "no", "?", "yes @ 0.6"]
    table = {name: rng.choices(answers, k=40) for name in ("s", "t", "unused", "sign")}
    table |= {"d": rng.choices("ab", k=40), "n": rng.choices([0, 3, 9, None], k=40)}
    shared = "if s and t then d is b @ 0.3, middle and d is a @ 0.2 reliability 0.8"
    for text in (EXPERT + shared, NETWORK):
        evshell.learn(table, "d", start=evshell.loads(text))
    assert checked == [True, True]


def test_the_command(cli):
    patients().write_csv("t.csv")
    run = cli("learn", "t.csv", "--truth", "disease", "-o", "t.ev", "--folds", 3, "--json")
    assert json.loads(run.stdout)["modes"]["ds"]["accuracy"] == 1
    before = Path("t.ev").read_text()
    for output in ("t.ev", "t.csv"):
        again = cli("learn", "t.csv", "--truth", "disease", "--from", "t.ev", "-o", output)
        assert again.exit_code == 2 and "will not overwrite" in again.stderr
    assert Path("t.ev").read_text() == before
    assert "did you mean `disease`" in cli("learn", "t.csv", "--truth", "desease").stderr


@pytest.mark.skipif(not TABLES.is_dir(), reason="the tables are not here")
@pytest.mark.parametrize(
    ("name", "truth", "logistic"),  # scikit-learn's accuracy on the same folds
    [
        ("soybean", "class", 0.936),
        ("mushroom", "class", 1.0),
        ("dermatology", "class", 0.978),
        ("zoo", "type", 0.960),
    ],
)
def test_within_a_point_of_logistic_regression(name, truth, logistic):
    found = evshell.learn(TABLES / f"{name}.csv", truth, folds=10).validation
    assert found.modes["ds"].accuracy >= logistic - 0.01


def test_included_rules_are_kept_and_must_still_be_found(tmp_path):
    (tmp_path / "base.ev").write_text("frame d = {a, b} input s rule old: if s then d is b @ 0.1")
    (tmp_path / "top.ev").write_text('include "base.ev" rule new: if s then d is a @ 0.1')
    (tmp_path / "away").mkdir()
    draft = evshell.learn({"s": ["y"] * 20, "d": ["a"] * 20}, "d", start=tmp_path / "top.ev")
    old, new = (source.claims[0].mass.value for source in draft.kb.sources)
    assert old == 0.1 and new > 0.8
    for path, message in [("away/new.ev", "base.ev"), ("base.ev", "base.ev")]:
        with pytest.raises(evshell.Error, match=message):
            draft.save(tmp_path / path)
    draft.save(tmp_path / "new.ev")
    assert len(evshell.load(tmp_path / "new.ev").sources) == 2


def test_one_answer_alone_claims_little_more_than_its_cases_show():
    """Among many hypotheses, a sign can multiply the odds of one and still seldom mean it."""
    rng = np.random.default_rng(1)
    truth = rng.integers(12, size=600)
    signs = {f"s{i}": rng.random(600) < np.where(truth == i, 0.9, 0.15) for i in range(12)}
    kb = evshell.learn({**signs, "d": [f"d{i}" for i in truth]}, "d").kb
    for i, (name, present) in enumerate(signs.items()):
        belief, _ = kb.infer({name: "yes"}).interval(f"d is d{i}")
        assert 0.15 < belief <= (truth[present] == i).mean() + 0.11


def test_a_bad_output_is_found_before_the_table_is_read(cli):
    run = cli("learn", "absent.csv", "--truth", "disease", "-o", "no/such.ev")
    assert run.exit_code == 2 and "cannot write no/such.ev" in run.stderr
    cli("learn", "absent.csv", "--truth", "disease", "-o", "fine.ev")
    assert not list(Path().iterdir())
