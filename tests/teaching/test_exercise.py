"""Exercises, against Dempster's rule in exact fractions."""

import re
from collections import Counter
from fractions import Fraction
from itertools import product
from math import prod
from pathlib import Path

import pytest

import evshell
from evshell.api.teaching.exercises import exercise
from evshell.api.teaching.problems import ProblemSize, draw_problem

RANGES = {"none": (0, 0), "low": (5, 45), "high": (50, 90)}


def products(problem):
    sources = [
        [*claims, (problem.values, 10 - sum(n for _, n in claims))]
        for claims in problem.sources.values()
    ]
    found = Counter()
    for choice in product(*sources):
        assert all(1 <= tenths <= 9 for _, tenths in choice)
        common = frozenset.intersection(*(frozenset(values) for values, _ in choice))
        found[common] += prod(Fraction(tenths, 10) for _, tenths in choice)
    return found


@pytest.mark.parametrize("conflict", RANGES)
@pytest.mark.parametrize("size", [(3, 2, 2), (2, 2, 1), (4, 3, 1), (6, 4, 3)])
def test_the_solution_is_right(cli, size, conflict):
    for seed in range(3):
        problem = draw_problem(seed, ProblemSize(*size, conflict))
        masses = products(problem)
        clash = masses.pop(frozenset(), 0)
        assert RANGES[conflict][0] <= 100 * clash <= RANGES[conflict][1]
        options = [f"--{k}={n}" for k, n in zip(("values", "sources", "sets"), size, strict=True)]
        out = cli("exercise", "--seed", seed, "--conflict", conflict, *options).stdout
        assert "Shortened" not in out and max(map(len, out.splitlines())) <= 80
        shown = {(v,): re.search(rf"^  {v} +(\d\S+) +(\d\S+)", out, re.M) for v in problem.values}
        if problem.pair:
            shown[problem.pair] = re.search(r"Bel = (\S+), .* Pl = (\S+)\.", " ".join(out.split()))
        for values, found in shown.items():
            bel = sum(m for s, m in masses.items() if s <= set(values)) / (1 - clash)
            pl = sum(m for s, m in masses.items() if s & set(values)) / (1 - clash)
            assert list(map(float, found.groups())) == pytest.approx([bel, pl], abs=6e-5)


def test_usual_problems_differ_and_have_a_round_conflict():
    problems = [draw_problem(seed, ProblemSize()) for seed in range(60)]
    assert len({str(problem.sources) for problem in problems}) == 60
    assert all((products(problem)[frozenset()] * 20).denominator == 1 for problem in problems)


def test_a_sheet_holds_the_problems_of_its_seeds_and_no_solution(cli):
    sheet = cli("exercise", "--seed", 7, "--count", 3, "--no-solution").stdout
    alone = cli("exercise", "--seed", 8, "--no-solution").stdout
    assert alone.split(":", 1)[1] in sheet and "Solution" not in sheet
    assert "Name ___" in sheet and "Verdict" not in sheet


def test_a_fresh_problem_names_its_seed(cli):
    out = cli("exercise").stdout
    assert cli("exercise", "--seed", re.search(r"seed (\d+)", out)[1]).stdout == out


@pytest.mark.parametrize(
    ("name", "mark"),
    [("a.md", "| source"), ("a.tex", r"\end{document}"), ("a.HTML", "<h2"), ("a.txt", "Verdict")],
)
def test_handouts_follow_the_suffix(cli, name, mark):
    assert cli("exercise", "--seed", 1, "--count", 2, "-o", name).stdout == ""
    text = Path(name).read_text(encoding="utf-8")
    assert mark in text and "Solution 2" in text and "\x1b" not in text


def test_a_problem_as_a_knowledge_base(cli):
    cli("exercise", "--seed", 4, "-o", "p.ev")
    clash = products(draw_problem(4, ProblemSize()))[frozenset()]
    assert evshell.load("p.ev").infer().conflict == pytest.approx(clash)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--values 2 --sets 3", "too few sets"),
        ("-o sheet.pdf", "--format"),
        ("--format ev --count 2", "one problem"),
        ("-o absent/a.md", "cannot write"),
    ],
)
def test_refusals(cli, options, message):
    run = cli("exercise", *options.split())
    assert run.exit_code == 2 and message in run.stderr and not list(Path().iterdir())


@pytest.mark.parametrize("suffix", ["txt", "md", "tex", "html", "ev"])
def test_python_writes_what_the_command_writes(cli, suffix):
    cli("exercise", "--seed=7", "--values=4", "--conflict=high", "-o", f"a.{suffix}")
    exercise(7, values=4, conflict="high").write(f"b.{suffix}")
    assert Path(f"a.{suffix}").read_bytes() == Path(f"b.{suffix}").read_bytes()


@pytest.mark.parametrize(
    "options",
    [{"values": 7}, {"count": 0}, {"conflict": "some"}, {"seed": "7"}, {"values": 2, "sets": 3}],
)
def test_python_errors_are_in_its_own_words(options):
    with pytest.raises(evshell.Error, match=next(iter(options))) as raised:
        exercise(**options)
    assert "--" not in str(raised.value)


def test_an_edited_sheet_is_kept(cli):
    for seed in "12":
        assert cli("exercise", "--seed", seed, "-o", "sheet.md").exit_code == 0
    Path("sheet.md").write_text("my edits")
    assert "--replace" in cli("exercise", "-o", "sheet.md").stderr
    with pytest.raises(evshell.Error, match="replace=True"):
        exercise().write("sheet.md")
    assert Path("sheet.md").read_text() == "my edits"
    assert cli("exercise", "-o", "sheet.md", "--replace").exit_code == 0


def test_the_solution_names_the_leader_and_its_rivals():
    # The products are drone 0.3, helicopter 0.4, {drone, helicopter} 0.1, the rest 0.1, and the
    # conflict 0.1. So Bel(helicopter) is 0.4 / 0.9, and only drone's Pl, 0.5 / 0.9, reaches it.
    words = " ".join(str(exercise(7)).split())
    assert "Highest Bel + Pl: {helicopter}. Others whose Pl reaches 0.4444: {drone}." in words
