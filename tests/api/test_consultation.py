"""A consultation from Python, and the other things that the command line can do."""

import json
import math

import pytest

import evshell

RULES = """
frame x = {a, b, c}
input sign ask "Any sign?"
input colour = {red, blue} ask "Which colour?" when sign cost 2
number heat in 30..45
rule first: if sign then x is a @ 0.8
rule second: if colour is red then x is b
"""
# By Bayes's rule: 0.01 * 0.9 / (0.01 * 0.9 + 0.99 * 0.1) = 1 / 12.
RARE = """
frame ill
prior ill = {yes: 0.01, no: 0.99}
input positive
if positive then ill @ 0.8888888888888888
"""


def test_each_step_is_a_new_consultation():
    start = evshell.loads(RULES).consult()
    later = start.answer({"SIGN": True}).answer("heat=38.5").answer({"colour": None})
    assert start.answers == {}
    assert later.answers == {"sign": "yes", "heat": "38.5", "colour": "unknown"}
    assert list(later.undo().answers) == ["sign", "heat"]
    assert later.undo().undo().undo() is start
    assert later.result.interval("x is a") == pytest.approx((0.8, 1))
    assert later.retract("sign").result.interval("x is a") == (0, 1)
    with pytest.raises(evshell.Error, match="nothing to undo"):
        start.undo()


def test_its_answers_build_it_again():
    kb = evshell.loads(RULES)
    first = kb.consult("sign=yes@0.5 colour=unknown heat=31")
    assert kb.consult(json.loads(json.dumps(first.answers))).given == first.given


def test_the_questions_are_described():
    start = evshell.loads(RULES + "number age").consult()
    colour = start.questions["colour"]
    assert (colour.text, colour.values, colour.cost) == ("Which colour?", ("red", "blue"), 2)
    assert (start.questions["heat"].range, colour.range) == ((30, 45), None)
    assert start.questions["age"].range == (-math.inf, math.inf)
    later = start.answer("sign=yes").questions
    assert not colour.ready and later["colour"].ready
    assert (later["sign"].ready, later["sign"].answer) == (False, "yes")


def test_it_is_settled_when_no_answer_could_change_the_verdict():
    now = evshell.loads(RULES).consult()
    assert now.next_question.name == "sign"
    now = now.answer("sign=yes")
    assert not now.settled and now.next_question.name == "colour"
    now = now.answer("colour=red")
    assert now.settled and now.next_question is None and now.next_step.left == 1


def test_a_prior_is_shown_unless_a_mode_is_named(cli, tmp_path):
    path = tmp_path / "rare.ev"
    path.write_text(RARE)
    result = evshell.load(path).infer({"positive": "yes"})
    assert result.report().modes == ("ds", "bayes") and result.report(mode="ds").modes == ("ds",)
    assert "0.083" in str(result) and "0.083" in str(result.why("ill"))
    assert "0.08333" in result.plain_text(digits=5)
    assert "Its probability is 0.083" in str(result.why("ill", mode="bayes"))
    assert result.verdict("ill").reversal is not None
    assert "0.083" in cli(path, input="positive=yes\nquery\n").stdout
    assert "Bayes: no 0.917" in cli(path, input="positive=yes\n").stdout
    assert "0.08333" in cli("explain", path, "positive=yes", "--mode", "bayes", "--for", "ill",
                            "--digits", 5).stdout  # fmt: skip


@pytest.mark.parametrize(
    ("command", "call"),
    [
        (["query"], lambda result: result),
        (["explain"], lambda result: result.why()),
        (["explain", "--mode", "bayes"], lambda result: result.why(mode="bayes")),
        (["explain", "--steps", "--mode", "cf"], lambda result: result.explain("steps", mode="cf")),
        (["combine"], lambda result: result.combine()),
    ],
)
def test_python_gives_what_the_command_line_gives(cli, command, call):
    found = call(evshell.load("zadeh").infer())
    assert json.loads(cli(*command, "zadeh", "--json").stdout) == json.loads(found.to_json())
    assert cli(*command, "zadeh").stdout.split() == str(found).split()


def test_lint_and_test():
    kb = evshell.loads(RULES + "case one: given sign = yes expect x is a: [0.7, 1]")
    assert any("heat" in warning.message for warning in kb.lint())
    (outcome,) = kb.test()
    assert not outcome.passed and outcome.found == pytest.approx((0.8, 1))


@pytest.mark.parametrize("mode", [None, "ds", "bayes", "cf", "all"])
def test_a_saved_consultation_resumes_with_its_mode(tmp_path, mode):
    path = tmp_path / "saved.ev"
    evshell.loads(RARE).consult("positive=yes", mode).save(path)
    resumed = evshell.load(path).resume()
    assert (resumed.answers, resumed.mode) == ({"positive": "yes"}, mode)
    assert all(outcome.passed for outcome in resumed.kb.test())


def test_a_small_figure_is_saved_with_its_digits(tmp_path):
    path = tmp_path / "saved.ev"
    evshell.loads("frame x evidence x @ 1.4e-8").consult().save(path)
    assert "[1.4e-08, 1]" in path.read_text()
    assert all(outcome.passed for outcome in evshell.load(path).test())


def test_save_replaces_no_work_unasked(tmp_path):
    path, rules = tmp_path / "saved.ev", tmp_path / "rules.ev"
    rules.write_text(RULES)
    first = evshell.load(rules).consult("sign=yes")
    first.save(path)
    first.save(path)
    with pytest.raises(evshell.Error, match="replace=True"):
        first.reset().save(path)
    assert evshell.load(path).resume().answers == {"sign": "yes"}
    first.reset().save(path, replace=True)
    assert evshell.load(path).resume().answers == {}
    with pytest.raises(evshell.Error, match="is an input"):
        first.save(rules, replace=True)


def test_loads_includes_only_what_it_may(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "part.ev").write_text("frame on_disk")
    text = 'include "part.ev"'
    assert evshell.loads(text).frames == ("on_disk",)
    assert evshell.loads(text, include={"part.ev": "frame given"}).frames == ("given",)
    with pytest.raises(evshell.Error):
        evshell.loads(text, include=False)
    with pytest.raises(evshell.Error):
        evshell.loads("frame x", include=False).consult().add(text)
