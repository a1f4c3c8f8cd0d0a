"""What the language has for learned files: `open`, `calibrated`, `shortlist` and `ignore`."""

import math

import pytest

import evshell

RULES = """
frame d = {a, b, c} calibrated shortlist 0.8
input skin = {red, pale} open
input cough open
number t in 30..45 open
ignore visit
if skin is red then d is a @ 0.5, d is b @ 0.25
if not cough then d is b @ 0.5
evidence d is c @ 0.8 * ramp(t, 37, 40)
"""


@pytest.mark.parametrize("answers", [{"skin": "blue"}, {"t": 4000}, {"t": -3}, {"cough": 7}])
def test_an_unfamiliar_answer_gives_no_support_and_is_noted(answers):
    result = evshell.loads(RULES).infer(answers)
    assert [result.interval(f"d is {value}") for value in "abc"] == [(0, 1)] * 3
    assert f"`{next(iter(answers))}` is outside what the rules know" in result.notes[0]


def test_familiar_and_ignored_answers_are_not_noted():
    result = evshell.loads(RULES).infer({"t": 45, "Visit": "x17", "skin": "?"})
    assert result.interval("d is c") == pytest.approx((0.8, 1)) and not result.notes


def test_tables_report_unfamiliar_answers_and_the_shortlist(cli):
    with open("k.ev", "w") as rules, open("t.csv", "w") as table:
        rules.write(RULES)
        table.write("skin,t,d\nred,31,a\nblue,4000,a\n")
    # Red skin gives plausibilities of 3/4, 2/4 and 1/4, so shares of 1/2, 1/3 and 1/6.
    assert "Shortlist: a, b." in cli("query", "k.ev", "skin=red").stdout
    run = cli("batch", "k.ev", "t.csv")
    assert run.exit_code == 0 and "no support in 1 row" in run.stderr
    heading, first, second = run.stdout.splitlines()
    assert heading.endswith("d_shortlist,unfamiliar,status")
    assert first.endswith("a|b,,ok") and second.endswith("a|b|c,skin|t,ok")
    run = cli("evaluate", "k.ev", "t.csv", "--truth", "d")
    assert run.exit_code == 0 and "gave no support: 2" in run.stderr
    scores = evshell.load("k.ev").evaluate("t.csv", "d").modes["ds"]
    assert scores.log_loss == pytest.approx(math.log(2 * 3) / 2) and scores.set_size == 2.5


@pytest.mark.parametrize(
    "text",
    ["frame d open", "input s calibrated", "frame d shortlist 0.1", "input s ignore s",
     "frame d calibrated shortlist 2"],
)  # fmt: skip
def test_misplaced_clauses_are_errors(text):
    with pytest.raises(evshell.Error):
        evshell.loads(text)


def test_the_words_are_still_names():
    kb = evshell.loads(
        "frame open = {calibrated, shortlist} input ignore frame door = {open, shut} "
        "if ignore then open is shortlist and door is open query open, door"
    )
    assert kb.infer({"ignore": "yes"}).interval("door is open") == (1, 1)
