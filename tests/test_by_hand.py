"""The corners of docs/meaning.md and docs/commands.md, each worked by hand."""

import json
from pathlib import Path

import pytest

import evshell

HEAD = """frame d = {a, b, c} ask "?"  frame f ask "?"  frame g  frame k = {0..2}
input i  input j  input s = {p, q, r}  number n
"""


@pytest.mark.parametrize(
    ("rules", "answers", "query", "expected"),
    [
        ("if i and j then g @ 0.5", "i=y@0.8 j=y@0.6", "g", 0.3),
        ("if i or j then g @ 0.5", "i=y@0.8 j=n", "g", 0.4),
        ("if not i then g", "i=n@0.7", "g is no", -0.7),
        ("if not (i and j) then g", "i=n@0.7", "g", 0.7),
        ("if i then g", "i=y@0.2000000005", "g", 0),
        ("if i then g", "i=y@0.200000002", "g", 0.200000002),
        ("if s is p or s is q then g", "s=p|q@0.9", "g", 0.9),
        ("if s is p then g", "s=p|q", "g", 0),
        ("if i or not i then g", "", "g", 0),
        ("if i then g @ n", "i=y", "g", 0),
        ("evidence d in {a, b} @ 0.3, d is a @ 0.4", "", "d is a", 0.7),
        ("evidence d is not a @ 0.3, d is a @ 0.4", "", "d is a", 0.1),
        ("evidence d is not a @ 0.3", "", "d is b", 0),
        ("evidence d is not a @ 0.3", "", "d is not a", 0.3),
        ("evidence d is not a @ 0.3", "", "d in {b, c}", 0),
        ("evidence d in {a, b} and d is a and g @ 0.5", "", "d is a", 0.5),
        ("evidence not (f or g) @ 0.5", "", "g", -0.5),
        ("evidence d is a or d is b @ 0.5", "", "d is b", 0.5),
        ("evidence g is no @ 0.5  evidence not g @ 0.4", "", "g", -0.7),
        ("evidence g @ 0.8 reliability 0.5  evidence not g @ 0.2", "", "g", 0.25),
        ("evidence k >= 1 @ 0.5", "", "k is 2", 0.5),
        ("evidence k != 1 @ 0.5", "", "k is 1", -0.5),
        ("", "d=a|b@0.6", "d is c", -0.6),
        ("if d is not c then g @ 0.5", "d=a@0.6", "g", 0.3),
        ("evidence g @ 0.5", "f=no@0.4", "f or g", 0.5),
        ("if f then g @ 0.5  if g then f @ 0.5", "", "g", None),
        ("if f then g @ 0.5  if g and i then f @ 0.5", "f=y", "g", 0.5),
        ("evidence f or g @ 0.5  if g then d is a", "", "d is a", None),
        ("evidence f or g @ 0.5  evidence d is a @ 0.1", "", "d is a", 0.1),
        ("evidence not g  evidence g", "", "g", None),
    ],
)
def test_certainty_factors(query_json, rules, answers, query, expected):
    found = query_json(rules, *answers.split(), "--for", f"({query}) and 1 < 2", "--mode", "cf")
    assert found["results"][0]["cf"] == pytest.approx(expected, abs=1e-12)


@pytest.fixture
def query_json(cli):
    def run(rules, *words):
        Path("kb.ev").write_text(HEAD + rules)
        return json.loads(cli("query", "kb.ev", *words, "--json").stdout)

    return run


@pytest.mark.parametrize(
    ("rules", "frame", "best", "running"),
    [
        ("", "d", "", "a b c"),
        ("evidence d in {c, b} @ 0.5", "d", "b c", "a"),
        ("evidence d is a @ 0.5", "d", "a", "b c"),  # a Pl of 0.5 reaches a Bel of 0.5
        ("evidence d is a @ 0.51", "d", "a", ""),
        ("evidence d is b @ 0.3, d is a @ 0.3 - 1e-10", "d", "a b", "c"),
        ("evidence d is b @ 0.3, d is a @ 0.3 - 1e-8", "d", "b", "a c"),
        ("evidence d is a @ 0.2, d in {b, c} @ 0.7", "d", "b c", "a"),  # 0.8 against 0.5
        ("evidence g @ 0.5", "g", "", "yes no"),
        ("evidence not g @ 0.51", "g", "no", ""),
    ],
)
def test_verdicts(query_json, rules, frame, best, running):
    found = query_json(rules, "--for", frame)
    assert found["verdicts"] == {frame: best.split()}
    assert found["verdict_details"][frame]["ds"]["running"] == running.split()


@pytest.mark.parametrize(
    ("rules", "shown"),
    [
        ('evidence d is a @ 0.1  note d is a: "!"', False),
        ('evidence d is a @ 0.6  note d is a: "!"  query g', True),
        ('evidence d is a @ 0.6  let x = d is a  note x: "!"', True),
        ('evidence d is a @ 0.6  note d is not b and d is not c: "!"', True),
        ('evidence d in {a, b} @ 0.9  note d is a: "!"', False),
        ('evidence d in {a, b} @ 0.5  note d is not c: "!"', False),
        ('evidence d in {a, b} @ 0.6  note d is not c: "!"', True),
        ('evidence g @ 0.5  note g: "!"', False),
        ('evidence not g @ 0.6  note not g: "!"', True),
        ('evidence f @ 0.7  evidence g @ 0.7  note f and g: "!"', False),
        ('evidence f @ 0.3  evidence g @ 0.3  note f or g: "!"', True),
    ],
)
def test_notes(query_json, rules, shown):
    assert query_json(rules)["notes"] == ["!"] * shown
    assert evshell.loads(HEAD + rules).infer().notes == ("!",) * shown


def test_bayes_over_several_frames_and_conflict_without_priors(query_json):
    rules = "prior f = {yes: 0.2, no: 0.795}  evidence not f @ 0.5  if f then g @ 0.5"
    found = query_json(rules, "--for", "f and g", "--mode", "all")
    # Plausibilities in proportion: f g 0.1, f not g 0.05, and 0.795 twice without f.
    assert found["results"][0]["p"] == pytest.approx(0.1 / 1.74)
    assert found["conflict"] == 0


def test_masses_that_sum_to_one_but_for_rounding_are_certain():
    text = "frame d = {a, b, c, e}  evidence d is a @ 0.7, d is b @ 0.2, d is c @ 0.1"
    with pytest.raises(evshell.TotalConflict):
        evshell.loads(text + "  evidence d is e").infer()
    result = evshell.loads("frame x  evidence x @ 1 - 1e-10  evidence not x").infer()
    assert result.interval("x") == (0, 0)


@pytest.mark.parametrize(
    ("method", "first", "others"),
    [("interval", (0.5, 1), (0, 0.5)), ("probability", 1 / 25.5, 0.5 / 25.5)],
)
def test_a_loop_over_values_is_planned_twice(monkeypatch, method, first, others):
    from evshell.engine.operations import solving

    calls, combine = [], solving.combine
    monkeypatch.setattr(solving, "combine", lambda *given: calls.append(1) or combine(*given))
    result = evshell.loads("frame x = {1..50}  evidence x is 1 @ 0.5").infer()
    found = [getattr(result, method)(f"x is {value}") for value in range(1, 51)]
    assert found == [pytest.approx(first), *[pytest.approx(others)] * 49]
    assert len(calls) == 2
