import json
from dataclasses import replace
from pathlib import Path

import click
import pytest

import evshell
from evshell.render.report import schema
from evshell.render.report.json import report_data
from evshell.render.report.text import report_text
from evshell.render.terminal import Screen

RULES = """
frame x = {a: "Alpha", b, c}
input sign
input other
rule first: if sign then x is a @ 0.8
rule second: if other then x in {b, c} @ 0.5
note x is a: "Treat a."
note x is b: "Treat b."
"""


@pytest.fixture
def query(cli):
    def run(rules, *args, **options):
        Path("kb.ev").write_text(rules, encoding="utf-8")
        return cli("query", "kb.ev", *args, **options)

    return run


def test_json_in_all_modes(query):
    data = json.loads(query(RULES, "sign=yes", "other=y", "--mode", "all", "--json").stdout)
    assert data["conflict"] == pytest.approx(0.4)
    assert (data["exact"], data["verdicts"], data["notes"]) == (True, {"x": ["a"]}, ["Treat a."])
    assert [row["query"] for row in data["results"]] == ["x is a", "x is b", "x is c"]
    assert data["results"][0] == pytest.approx(
        {"query": "x is a", "label": "Alpha", "bel": 4 / 6, "pl": 5 / 6, "p": 5 / 9, "cf": 0.8}
    )


def test_json_has_labels_and_the_masses_on_sets(query):
    data = json.loads(query(RULES, "sign=yes", "other=y", "--json").stdout)
    assert data["labels"] == {"x": {"a": "Alpha"}}
    masses = {"".join(each["values"]): each["mass"] for each in data["masses"]["x"]}
    assert masses == pytest.approx({"a": 4 / 6, "bc": 1 / 6, "abc": 1 / 6})


def test_json_has_the_declared_keys(query):
    data = json.loads(query(RULES, "other=y", "--mode", "all", "--json", "--plan").stdout)
    verdict = data["verdict_details"]["x"]["ds"]
    assert set(data) == set(schema.ReportData.__annotations__)
    assert set(data["results"][0]) == set(schema.ResultData.__annotations__)
    assert set(verdict) == set(schema.VerdictData.__annotations__)
    assert set(verdict["leading_set"]) == set(schema.LeadingSetData.__annotations__)


def test_for_replaces_the_queries_and_a_mode_brings_only_its_keys(query):
    done = query(RULES, "sign=yes", "--for", "x is not a", "--mode", "cf", "--json")
    data = json.loads(done.stdout)
    assert data["results"] == [{"query": "x is not a", "cf": -0.8}]
    assert data["verdicts"] == {}


def test_table_is_ranked_and_labelled(query):
    lines = query(RULES, "other=yes", "sign=unknown").stdout.splitlines()
    assert [line[:11].strip() for line in lines[:5]] == ["x", "b or c", "b", "c", "Alpha"]
    assert "Alpha    0.000   0.500" in lines[4]
    assert lines[5].startswith("Verdict: the best-supported finding is b or c, with belief 0.500;")


@pytest.mark.parametrize(
    ("rules", "mode", "said"),
    [
        ("frame x = {a, b}", "ds", "nothing is known about x"),
        ("frame x  evidence x @ 0.5", "ds", "x is undecided"),
        ("frame x", "bayes", "Bayes assumed even odds for x"),
        ("frame x  evidence x @ 0.9  evidence not x @ 0.9", "ds", "0.810, which is high"),
        ('frame x = {a, b}  evidence x is a @ 0.6  note x is a: "Go."', "ds", "Note: Go."),
        ('frame x = {a, b, c}  evidence x is not c @ 0.6  note x != c: "Go."', "ds", "Note: Go."),
        ("frame x frame y  rule loop: if x then y @ 0.5  if y then x @ 0.5", "cf", "none"),
        ("frame x  evidence x  evidence not x", "cf", "Conflict: total"),
        ("frame x  evidence x @ 0.9999999  evidence not x", "ds", "Conflict: almost 1"),
        ("input x", "all", "nothing to report"),
    ],
)
def test_sentences(query, rules, mode, said):
    assert said in query(rules, "--mode", mode).stdout


def test_total_conflict(query):
    done = query("frame x  evidence pro: x  evidence con: not x", "--json")
    data = json.loads(done.stdout)
    assert (done.exit_code, data["conflict"], sorted(data["clash"])) == (3, 1, ["con", "pro"])
    assert "pro" in done.stderr


def test_a_prior_that_leaves_no_world_spoils_only_bayes(query):
    rules = "frame x = {a, b}  prior x = {a: 0, b: 1}  evidence x is a"
    data = json.loads(query(rules, "--mode", "all", "--json").stdout)
    assert data["results"][0] == {"query": "x is a", "bel": 1, "pl": 1, "p": None, "cf": 1}
    assert "Bayes has no figure" in query(rules, "--mode", "all").stdout
    assert query(rules, "--mode", "bayes").exit_code == 3


def test_thousands_of_values(query):
    rules = "frame x = {1..3000}  evidence x is 2500 @ 0.7"
    lines = query(rules).stdout.splitlines()
    assert lines[1].split()[:3] == ["2500", "0.700", "1.000"]
    assert "2,980 more values" in lines[21]
    assert len(query(rules, "--top", 0).stdout.splitlines()) > 3000


def test_long_names_fit_and_are_not_cut(query):
    name = "a very long name " * 6
    text = query(f'frame x = {{"{name}one", "{name}two"}}', "--mode", "all").stdout
    assert max(map(len, text.splitlines())) < 80
    assert "one" in text and "two" in text


@pytest.mark.parametrize("args", [[], ["--json"], ["x\x1b[2J=1"]])
def test_control_characters_never_reach_the_terminal(query, args):
    wipe = "\x1b[2J\x9b\x07"
    rules = (
        f'title "{wipe}" frame x = {{"a{wipe}", b: "{wipe}"}} evidence x != b note x != b: "{wipe}"'
    )
    output = query(rules, *args, color=True).output
    assert output
    assert not any(part in output for part in ("\x1b[2J", "\x9b", "\x07"))


def test_colour_only_where_it_is_wanted(query):
    assert "\x1b[" in query(RULES, color=True, env={"NO_COLOR": None, "TERM": "xterm"}).stdout
    assert "\x1b[" not in query(RULES, color=True, env={"NO_COLOR": "1"}).stdout
    assert "\x1b[" not in query(RULES).stdout


def test_estimates_are_marked():
    report = replace(evshell.loads(RULES).infer({"sign": "yes"}).report(), errors={"ds": 0.004})
    text = click.unstyle(report_text(report, Screen(200)))
    assert "~0.800" in text and "within 0.004" in text
    assert (report_data(report)["exact"], report_data(report)["error"]) == (False, 0.004)
