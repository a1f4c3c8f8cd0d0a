import json
import random
import re
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest

import evshell
from evshell.language.lint import lint
from evshell.learning.descent import minimise
from evshell.learning.intervals import masses_for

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
    assert list(draft.kb.variables) == ["disease", "temperature", "skin", "cough"]
    assert "Left out as an identifier: `visit`, `name`." in draft.remarks
    assert len(draft.kb.sources) <= 12
    for temperature, skin, disease in [
        (40, "pale", "flu"),
        (37, "red spots", "measles"),
        (37, "clear", "cold"),
    ]:
        result = draft.kb.infer({"temperature": temperature, "skin": skin})
        assert result.interval(f"disease is {disease}")[0] > 0.8


def test_a_weak_ramp_is_asked_about_after_a_strong_sign():
    kb = evshell.loads("""frame d = {a, b} number x input s
        if x > 0 then d is a @ 1 - exp(-0.1 * ramp(x, 0, 9) - 0.1 * ramp(x, 5, 9))
        if s then d is b @ 0.7""")
    assert [question.name for question in kb.consult().next_questions()] == ["s", "x"]


def test_a_finding_never_seen_gives_no_support_and_is_reported():
    kb = evshell.learn({"symptoms": ["fever, cough", "rash"] * 20, "d": ["a", "b"] * 20}, "d").kb
    with pytest.warns(UserWarning, match="findings listed"):
        found = kb.batch({"symptoms": ["rash", "rash, itch, hiccups"]})
    assert list(found["unfamiliar"]) == ["", "other_findings"] and set(found["status"]) == {"ok"}
    assert found["d_b_bel"][0] == found["d_b_bel"][1] > 0.9


def test_no_answers_make_a_certainty(draft):
    for temperature in (36, 38.4, 41):
        result = draft.kb.infer({"temperature": temperature, "skin": "red spots"})
        assert all(result.interval(f"disease is {d}")[1] > 0 for d in ("flu", "cold", "measles"))


def test_whatever_was_in_the_table_can_be_answered(draft):
    row = patients().drop("disease").row(0, named=True)
    assert draft.kb.infer(row).interval("disease is cold")[0] > 0.8
    assert not lint(draft.kb)


def test_values_far_outside_the_table_give_no_support(draft):
    result = draft.kb.infer({"temperature": 4000, "skin": "blue"})
    assert result.interval("disease is flu") == draft.kb.infer({}).interval("disease is flu")
    assert len(result.notes) == 2


def test_each_reason_counts_the_cases_of_its_own_claims(draft):
    table, checked = patients().cast({"temperature": float}), 0
    for rule in draft.kb.sources[1:]:
        if edge := re.search(r"at ([\d.]+) or (more|less)", rule.because):
            sign = 1 if edge[2] == "more" else -1
            rows = table.filter(sign * pl.col("temperature") >= sign * float(edge[1]))
        else:
            question = rule.premise.variable
            rows = table.filter(pl.col(question.name).is_in(question.named(rule.premise.holds)))
        assert rule.because.startswith(f"Of {len(rows)} ")
        for claim in rule.claims:
            (value,) = claim.conclusion.variable.named(claim.conclusion.mask)
            assert f" {(rows['disease'] == value).sum()} were {value} " in rule.because
            checked += 1
    assert checked > 4


def test_intervals_widen_as_answers_go_missing(draft):
    answers = [{"temperature": 37, "skin": "clear"}, {"skin": "clear"}, {}]
    widths = [np.ptp(draft.kb.infer(given).interval("disease is cold")) for given in answers]
    assert widths[0] < widths[1] < widths[2]


def test_plausibility_goes_with_the_odds():
    # With 1/14 left open, the plausibilities are 10/14, 5/14 and 1/14.
    assert masses_for(np.array([10.0, 5, 1])) == pytest.approx([9 / 14, 4 / 14, 0], abs=5e-4)


def test_the_descent_stops_at_the_bounds():
    # Free, the least is at (-1, 3). With x held at 0, it is at y = 5 / 2.
    matrix, target = np.array([[2.0, 1], [1, 2]]), np.array([1.0, 5])

    def loss(point):
        return point @ matrix @ point / 2 - target @ point, matrix @ point - target

    assert minimise(loss, np.ones(2), 0.0, 9.0, 50, 1e-12) == pytest.approx([0, 2.5])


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


def test_labels_that_cycle_do_not_fool_the_folds():
    table = {"sign": ["a", "b", "c"] * 20, "kind": ["p", "q", "r"] * 20}
    assert evshell.learn(table, "kind", folds=3).validation.modes["ds"].accuracy == 1


def overlapping(count, seed):
    rng = np.random.default_rng(seed)
    truth = rng.choice(4, count, p=[0.55, 0.3, 0.1, 0.05])
    table = {f"x{i}": rng.normal(2.0 * (truth == i)).round(2) for i in range(4)}
    return table | {"d": [f"d{i}" for i in truth]}


@pytest.mark.parametrize("hidden", [(), ("x0", "x2")])
def test_bel_is_a_lower_bound_on_unseen_cases(hidden):
    unseen = overlapping(5000, 1) | dict.fromkeys(hidden, np.full(5000, np.nan))
    found = evshell.learn(overlapping(500, 0), "d").kb.batch(unseen, truth="d")
    belief = np.array([found[f"d_d{i}_bel"] for i in range(4)])
    right = np.array([[d == f"d{i}" for d in unseen["d"]] for i in range(4)])
    for line in (0.3, 0.5, 0.7, 0.9):
        assert right[belief >= line].mean() >= line


def test_the_shortlist_holds_the_truth_as_often_as_asked():
    kb = evshell.learn(overlapping(1000, 0), "d", coverage=0.95).kb
    scores = kb.evaluate(overlapping(5000, 1), "d").modes["ds"]
    assert scores.accuracy < 0.92 and 0.95 <= scores.coverage < 0.99 and scores.set_size < 2


def test_users_may_say_which_numbers_are_codes():
    table = {"code": list(range(20)) * 20, "dose": [1, 14, 90, 300] * 100, "d": ["a", "b"] * 200}
    kinds = {name: v.kind for name, v in evshell.learn(table, "d").kb.variables.items()}
    assert kinds == {"d": "frame", "code": "number", "dose": "input"}
    draft = evshell.learn(table, "d", categorical=["code"], numeric=["dose"])
    assert [v.kind for v in draft.kb.variables.values()] == ["frame", "input", "number"]
    assert "code >" not in draft.text and "code <" not in draft.text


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
    ("name", "truth", "logistic"),  # scikit-learn's accuracy in ten folds
    [
        ("dermatology", "class", 0.978),
        ("zoo", "type", 0.960),
    ],
)
def test_within_two_points_of_logistic_regression(name, truth, logistic):
    found = evshell.learn(TABLES / f"{name}.csv", truth, folds=10).validation
    assert found.modes["ds"].accuracy >= logistic - 0.02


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
