import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pytest

import evshell
from evshell.run.labels import joined_labels

KB = evshell.loads("""
frame d = {a, b}
input x
number n in 0..10
if x then d is a @ 0.6
if not x then d is b @ 0.2
if n > 0.3 then d is b @ 0.5
""")
# x alone; not x and n (1 - 0.8 * 0.5); nothing.
BELIEFS = {"d_a_bel": [0.6, 0, 0], "d_b_bel": [0, 0.6, 0]}
N = [0.3, 1, None]


@pytest.mark.parametrize(
    "x",
    [
        [True, False, None],
        ["yes", "N", ""],
        [{"yes"}, ["no"], None],
        np.array([1, 0, np.nan]),
        np.array(["y", "n", "?"]),
        np.array([b"y", b"n", b"?"]),
        np.ma.array([1, 0, 1], mask=[0, 0, 1]),
        pd.Series([True, False, None], dtype="boolean"),
        pd.Series(["yes", "no", None], dtype="category"),
        pd.Series(["yes", "no", None]),
        pl.Series([True, False, None]),
        pl.Series([1, 0, None]),
        pl.Series(["yes", "no", None], dtype=pl.Categorical),
    ],
)
def test_any_kind_of_column_holds_answers(x):
    found = KB.batch({"x": x, "n": np.array(N, np.float32)})
    for name, figures in BELIEFS.items():
        assert found[name] == pytest.approx(figures)
    assert found["x"] is x
    assert (list(found["d_best"]), list(found["status"])) == (["a", "b", ""], ["ok"] * 3)


def test_pandas_keeps_its_index_and_types():
    table = pd.DataFrame({"X": [True, False, None], "n": N, 7: [1, 2, 3]}, index=["p", "p", "q"])
    found = KB.batch(table)
    pd.testing.assert_frame_equal(found.iloc[:, :3], table)
    assert found["d_b_bel"].tolist() == pytest.approx(BELIEFS["d_b_bel"])
    assert found["d_best"].tolist() == ["a", "b", ""]


def test_polars_has_nulls_for_a_bad_row():
    with pytest.warns(UserWarning, match="kept as `input_status`"):
        found = KB.batch(pl.DataFrame({"x": [True, True], "n": [0, 11], "status": [1, 2]}))
    assert found["d_a_bel"].to_list() == [pytest.approx(0.6), None]
    assert found["input_status"].to_list() == [1, 2]
    assert "outside the range" in found["status"][1]


def test_a_file_gives_a_frame_or_a_summary(tmp_path):
    (tmp_path / "in.csv").write_text("x,n\nyes,\nperhaps,\n")
    assert KB.batch(tmp_path / "in.csv")["d_best"].to_list() == ["a", ""]
    summary = KB.batch(tmp_path / "in.csv", output=tmp_path / "out.csv")
    assert (summary.counts.rows, summary.counts.bad) == (2, 1)


def test_rows_stay_in_order_across_blocks(monkeypatch):
    monkeypatch.setattr("evshell.engine.BlockSolver.best_size", 7)
    x = np.random.default_rng(0).random(300) < 0.5
    with pytest.warns(UserWarning, match="No column for `n`"):
        found = KB.batch({"x": x})
    assert found["d_a_bel"] == pytest.approx(0.6 * x)
    assert list(found["d_best"]) == ["a" if yes else "b" for yes in x]


def test_estimates_are_marked():
    found = KB.batch({"x": [True], "n": [1]}, route="sampling")
    assert found["status"][0].startswith("approximate")
    assert found["d_a_bel"][0] == pytest.approx(3 / 7, abs=0.02)


@pytest.mark.parametrize("kind", [dict, pd.DataFrame, pl.DataFrame])
def test_no_rows_give_no_rows(kind):
    assert len(KB.batch(kind({"x": [], "n": []}), "all")["status"]) == 0


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ({"x": "yes"}, "must be a list"),
        ({"x": np.zeros((2, 2))}, "flat array"),
        ({"x": [1], "n": [1, 2]}, "differ in length"),
        ({}, "no column"),
        ([{"x": 1}], "a table is a dict of columns"),
    ],
)
def test_what_is_not_a_table_is_refused(table, message):
    with pytest.raises(evshell.Error, match=message):
        KB.batch(table)


@pytest.mark.parametrize("size", [3, 60, 300])
def test_ties_are_named_in_a_frame_of_any_size(size):
    chosen = np.random.default_rng(size).random((size, 50)) < 1.5 / size
    values = [f"v{i}" for i in range(size)]
    expected = ["|".join(v for v, on in zip(values, case, strict=True) if on) for case in chosen.T]
    assert list(joined_labels(values, chosen).array()) == expected


def test_a_dict_needs_no_frame_library():
    code = (
        "import sys, evshell; evshell.load('flu').batch({'fever': [True]});"
        "assert not {'polars', 'pandas'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-W", "ignore", "-c", code], check=True)


@pytest.mark.parametrize("path", ["a\0.csv", "\ud800.csv"])
def test_a_path_that_no_file_can_have(path):
    for call in (KB.batch, evshell.import_file, lambda p: KB.infer().write_report(p + ".html")):
        with pytest.raises(evshell.Error, match="cannot be the name of a file"):
            call(path)


def test_truth_is_a_name():
    with pytest.raises(evshell.Error, match="name of a column, not int"):
        KB.batch({"x": [True]}, truth=3)
