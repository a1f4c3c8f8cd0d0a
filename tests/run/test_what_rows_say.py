"""Results claim no more and no less than is known, from the command line and from Python."""

import csv
import io
import json
import logging
import signal
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest

import evshell
from evshell.engine import BlockSolver, OutOfReach
from evshell.io.reading import read_table
from evshell.run.outcomes import rounded

MEANING = Path(__file__).parents[1] / "faults/meaning"
RARE = MEANING / "rare_disease.ev"
POSTERIOR = 0.01 * 0.9 / (0.01 * 0.9 + 0.99 * 0.05)
FEVER = "frame ill\nnumber temp\nif temp > 38.2 then ill @ 0.9\nif temp * 10 > 382 then ill @ 0.5"


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text)))


def written(name, text):
    Path(name).write_text(text, encoding="utf-8")
    return name


def test_priors_bring_bayes_into_batch(cli):
    cases = written("in.csv", "positive\nyes\nno\n")
    done = cli("batch", RARE, cases)
    from_python = evshell.load(RARE).batch(pd.DataFrame({"positive": [True, False]}))
    for rows in (rows_of(done.stdout), from_python.to_dict("records")):
        assert float(rows[0]["ill_yes_p"]) == pytest.approx(POSTERIOR)
        assert [(r["ill_best"], r["ill_best_bayes"], r["ill_agreement"]) for r in rows] == [
            ("yes", "no", "disagree"),
            ("no", "no", "agree"),
        ]
    assert "different verdicts in 1 row" in done.stderr
    assert "ill_yes_p," not in cli("batch", RARE, cases, "--mode", "ds").stdout


def test_priors_bring_bayes_into_evaluate(cli):
    cases = written("in.csv", "positive,ill\nyes,no\nno,no\n")
    found = json.loads(cli("evaluate", RARE, cases, "--truth", "ill", "--json").stdout)
    assert {mode: s["accuracy"] for mode, s in found["modes"].items()} == {"ds": 0.5, "bayes": 1}
    assert found["disagreements"] == 1
    evaluation = evshell.load(RARE).evaluate(cases, "ill")
    assert evaluation.to_dict() == found
    assert "different verdicts in 1 case" in str(evaluation)


@pytest.mark.parametrize(("lost", "kept"), [("ds", "bayes"), ("bayes", "ds")])
def test_a_mode_out_of_reach_leaves_the_other(monkeypatch, lost, kept):
    solve = BlockSolver.__call__

    def refuse_one(solver, cases):
        if lost in solver.modes:
            refusal = OutOfReach("too hard")
            refusal.mode = lost
            raise refusal
        return solve(solver, cases)

    monkeypatch.setattr(BlockSolver, "__call__", refuse_one)
    kb = evshell.load(RARE)
    found = kb.batch({"positive": [True]})
    figures = {"ds": found["ill_yes_bel"][0], "bayes": found["ill_yes_p"][0]}
    assert figures[kept] == pytest.approx({"ds": 0.855 / 0.905, "bayes": POSTERIOR}[kept])
    assert np.isnan(figures[lost])
    assert found["status"][0] == f"mode {lost} is out of reach"
    evaluation = kb.evaluate({"positive": [True], "ill": ["no"]}, "ill")
    assert (list(evaluation.modes), evaluation.out_of_reach) == ([kept], (lost,))
    with pytest.raises(evshell.LimitError, match="too hard"):
        kb.evaluate({"positive": [True], "ill": ["no"]}, "ill", lost)


@pytest.mark.parametrize("seed", range(4))
def test_an_estimate_breaks_no_tie(seed):
    kb = evshell.loads("""frame side = {left, right}\ninput x\ninput y
    if x then side is left @ 0.6\nif y then side is right @ 0.6""")
    cases = {"x": [True, True], "y": [True, False]}
    found = kb.batch(cases, route="sampling", seed=seed)
    assert list(found["side_best"]) == ["", "left"]
    assert found["status"][0].startswith("approximate")
    scores = kb.evaluate(cases | {"side": ["left"] * 2}, "side", route="sampling", seed=seed)
    assert (scores.modes["ds"].accuracy, scores.modes["ds"].abstained) == (0.75, 0.5)
    assert "~0.750" in str(scores)


@pytest.mark.parametrize("more", [[], ["--digits", 3]])
@pytest.mark.parametrize("kind", ["csv", "tsv", "xlsx", "parquet", "jsonl"])
def test_small_figures_keep_their_digits(cli, kind, more):
    kb = """frame d = {a, b}\ninput x\nif x then d is a @ 0.000000014
    if x then d is b @ 0.0000000001\nif x then d is a @ 0.0000000001"""
    cli("batch", written("kb.ev", kb), written("in.csv", "x\nyes\n"), "-o", f"out.{kind}", *more)
    row = read_table(f"out.{kind}").frame.row(0, named=True)
    assert float(row["d_a_bel"]) == pytest.approx(1.41e-8, rel=0.01, abs=0)
    assert float(row["d_b_bel"]) == pytest.approx(1e-10, rel=0.01, abs=0)
    assert 1 - float(row["d_b_pl"]) == pytest.approx(1.41e-8, rel=0.5, abs=0)


def test_figures_round_as_by_hand():
    figures = [0.85 * 0.75, -0.6375, 0.1234, 0, 1, 1.44e-8, 0.00042, 0.999981, 0.9994, 0.9995]
    expected = [0.638, -0.638, 0.123, 0, 1, 1.4e-8, 0.00042, 0.99998, 0.999, 0.9995]
    assert rounded(np.array(figures), 3).tolist() == expected
    assert np.isnan(rounded(np.array([np.nan]), 3)).all()


def test_evaluate_takes_digits(cli):
    cases = written("in.csv", "positive,ill\nyes,no\nno,no\nno,no\n")
    assert "0.66667" in cli("evaluate", RARE, cases, "--truth", "ill", "--digits", 5).stdout


def test_masses_that_were_rounded_are_rescaled(cli):
    done = cli("batch", MEANING / "rounded.ev", MEANING / "rounded.csv")
    assert float(rows_of(done.stdout)[0]["c_a_bel"]) == pytest.approx(0.9 * 0.667 / 1.001)
    assert done.exit_code == 0


@pytest.mark.parametrize(
    ("command", "keyword"),
    [(["batch", "-o", "out.csv"], "output"), (["evaluate", "--report", "out.html"], "report")],
)
def test_someones_own_work_is_replaced_only_on_request(cli, command, keyword):
    cases, out = written("in.csv", "positive,ill\nyes,no\n"), Path(command[2])
    words = [command[0], RARE, cases, "--truth", "ill", *command[1:]]
    assert [cli(*words).exit_code for _ in range(2)] == [0, 0]
    out.write_text("my notes")
    refused = cli(*words)
    assert (refused.exit_code, "--replace" in refused.stderr) == (2, True)
    method = getattr(evshell.load(RARE), command[0])
    with pytest.raises(evshell.Error, match="replace=True"):
        method(cases, truth="ill", **{keyword: out})
    assert out.read_text() == "my notes"
    assert cli(*words, "--replace").exit_code == 0
    out.write_text("my notes")
    method(cases, truth="ill", replace=True, **{keyword: out})
    assert "my notes" not in out.read_text(encoding="utf-8")


INCOME = "frame poor\nnumber income\nif income < 1000 then poor @ 0.9"


@pytest.mark.parametrize(("mark", "belief"), [("point", 0), ("comma", 0.9)])
def test_the_decimal_mark_can_be_named(cli, mark, belief):
    files = written("kb.ev", INCOME), written("in.csv", 'income,poor\n"1,500",yes\n')
    assert "--decimal" in rows_of(cli("batch", *files).stdout)[0]["status"]
    (row,) = rows_of(cli("batch", *files, "--decimal", mark).stdout)
    assert float(row["poor_yes_bel"]) == belief
    assert cli("evaluate", *files, "--truth", "poor", "--decimal", mark).exit_code == 0
    kb = evshell.loads(INCOME)
    assert "decimal=" in kb.batch({"income": ["1,500"]})["status"][0]
    assert kb.batch({"income": ["1,500"]}, decimal=mark)["poor_yes_bel"][0] == belief


@pytest.mark.parametrize("kind", [dict, pd.DataFrame, pl.DataFrame])
def test_the_whole_column_settles_its_mark_in_memory(kind):
    incomes = ["1.500"] * 20_000 + ["1.200.000"]
    kb = evshell.loads(INCOME)
    assert kb.batch(kind({"income": incomes}))["poor_yes_bel"][0] == 0
    labelled = kind({"income": incomes, "poor": ["no"] * len(incomes)})
    assert len(kb.evaluate(labelled, "poor").never_fired) == 1


def test_a_degree_of_belief_is_never_in_the_thousands():
    kb = evshell.loads("frame d\ninput x\nif x then d @ 0.5")
    found = kb.batch({"x": ["yes @ 1.000", "yes @ 1,000", "yes @ 0,5"]})
    assert found["d_yes_bel"].tolist() == [0.5, 0.5, 0.25]


STORED = np.array([38.2, np.nan, 38.3], np.float32)


@pytest.mark.parametrize(
    "temp",
    [
        STORED,
        STORED.astype(np.float16),
        list(STORED),
        np.ma.masked_invalid(STORED),
        pd.Series(STORED),
        pd.Series([38.2, None, 38.3], dtype="Float32"),
        pd.Series(STORED).astype("category"),
        pl.Series([38.2, None, 38.3], dtype=pl.Float32),
    ],
)
def test_a_float32_means_the_decimal_that_it_prints_as(temp):
    kb = evshell.loads(FEVER)
    assert kb.batch({"temp": temp})["ill_yes_bel"] == pytest.approx([0, 0, 0.95])
    scores = kb.evaluate({"temp": temp, "ill": ["yes"] * 3}, "ill").modes["ds"]
    assert scores.abstained == 2 / 3


def test_a_float32_in_parquet(cli):
    pl.DataFrame({"temp": pl.Series([38.2, None], dtype=pl.Float32)}).write_parquet("in.parquet")
    rows = rows_of(cli("batch", written("kb.ev", FEVER), "in.parquet").stdout)
    assert [(row["temp"], row["ill_yes_bel"]) for row in rows] == [("38.2", "0.0"), ("", "0.0")]


@pytest.mark.parametrize("heading", ["Dim Lights", "dim-lights", " DIM  lights"])
def test_a_heading_may_part_its_words_in_any_way(cli, heading):
    kb = written("kb.ev", "frame d\ninput dim_lights\nif dim_lights then d @ 0.5")
    done = cli("batch", kb, written("in.csv", f"Cars seen today\n{heading},id\nyes,1\n"))
    assert rows_of(done.stdout)[0]["d_yes_bel"] == "0.5"
    assert evshell.load(kb).batch({heading: [True]})["d_yes_bel"][0] == 0.5


@pytest.mark.parametrize("more", [[], ["--same-dialect"], ["-o", "/dev/stdout"]])
def test_terminal_escapes_never_reach_the_screen(cli, more):
    escape = "\x1b]0;title\x07\x9b2J"
    kb = written("kb.ev", "frame d\ninput x\nif x then d @ 0.5")
    cases = written("in.csv", f"x,note{escape},d\nyes,é{escape},no\n{escape},a,{escape}\n")
    done = cli("batch", kb, cases, *more)
    scored = cli("evaluate", kb, cases, "--truth", "d")
    assert not set("\x1b\x07\x9b") & set(done.output + scored.output)
    assert "yes,é\\x1b]0;title\\x07\\x9b2J," in done.stdout
    cli("batch", kb, cases, "-o", "out.csv")
    assert f"é{escape}" in Path("out.csv").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    "column",
    [
        pl.Series([[b"\xff"], [b"a"]]),
        pl.Series([2**31 - 1, 0], dtype=pl.Int32).cast(pl.Date),
    ],
)
def test_a_column_that_is_only_passed_through_causes_no_panic(cli, column):
    table = pl.DataFrame({"odd": column, "positive": [True, False], "ill": ["yes", "no"]})
    table.write_parquet("in.parquet")
    assert cli("evaluate", RARE, "in.parquet", "--truth", "ill").exit_code == 0
    assert cli("batch", RARE, "in.parquet", "-o", "out.parquet").exit_code == 0
    for kind in ("csv", "xlsx", "jsonl"):
        done = cli("batch", RARE, "in.parquet", "-o", f"out.{kind}")
        assert done.exit_code == 0 or "the column `odd`" in done.stderr


def test_python_has_the_commands_options(tmp_path):
    kb = evshell.loads("frame d = {a, b, c}\nnumber n\nif n > 1 then d is a @ 0.5")
    (tmp_path / "in.csv").write_text("id;n\np;1,5\n")
    chunks = []
    kb.batch(tmp_path / "in.csv", output=chunks.append, same_dialect=True, queries="d in {a, b}")
    assert b"".join(chunks).splitlines()[1] == b"p;1,5;0,5;1,0;0,0;ok"


def test_a_call_leaves_the_process_as_it_was(tmp_path, monkeypatch):
    for module, name in ((signal, "signal"), (signal, "siginterrupt"), (logging, "disable")):
        monkeypatch.setattr(module, name, lambda *_, name=name: pytest.fail(name), raising=False)
    (tmp_path / "in.csv").write_text("positive\nyes\n")
    assert evshell.load(RARE).batch(tmp_path / "in.csv")["status"].to_list() == ["ok"]
