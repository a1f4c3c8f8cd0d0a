"""Naming a proposition loosely, focusing on one frame, and `why` outside the ds mode."""

import re

import pytest

import evshell
from evshell.shell.console import Console
from evshell.shell.start import new_shell

SPACED = (
    'frame "the cause" = {"Heart attack", "brown-spot", other} frame size = {big, other}',
    'evidence "the cause" is "Heart attack" @ 0.6',
)
# By Bayes's rule: 0.2 * 0.9 / (0.2 * 0.9 + 0.8 * 0.1) = 0.692.
TEST = (
    'frame ill ask "Ill?" frame positive ask "Positive?" prior ill = {yes: 0.2, no: 0.8}',
    "if ill then positive @ 0.9, not positive @ 0.1",
    "if not ill then positive @ 0.1, not positive @ 0.9",
    "mode bayes",
)


@pytest.mark.parametrize(
    ("typed", "figures"),
    [
        ("heart attack", "0.600 1.000"),
        ("the cause is Heart attack", "0.600 1.000"),
        ("the cause=brown-spot", "0.000 0.400"),
        ("the cause is not Heart attack", "0.000 0.400"),
    ],
)
def test_a_value_needs_no_quotation_marks(shell, typed, figures):
    run = shell("", *SPACED, f"query {typed}", f"why {typed}")
    assert not run.stderr and figures in " ".join(run.stdout.split())


def test_a_value_of_two_frames_is_not_guessed(shell):
    assert "several frames have that value" in shell("", *SPACED, "why other").stderr


def test_why_in_bayes_takes_out_each_answer(shell):
    run = shell("", *TEST, "positive=yes", "why ill")
    assert "Its probability is 0.692. With no answers it would be 0.200." in run.stdout
    assert re.search(r"positive = yes +for +0\.200", run.stdout)


def test_why_in_cf_takes_out_each_answer(shell):
    rules = "frame f input a input b if a then f @ 0.5 if b then f @ 0.4"
    run = shell("", rules, "mode cf", "a=yes b=yes", "why f")
    assert "Its certainty factor is 0.700" in run.stdout
    assert re.search(r"a = yes +for +0\.400\n +b = yes +for +0\.500", run.stdout)


def test_the_focus_is_diagnosed_and_never_asked(shell):
    run = shell("", *TEST, "focus ill", "consult", "yes")
    assert "Ill?" not in run.stdout and "ill: yes 0.692" in run.stdout
    assert "Done after 1 question" in run.stdout and not run.stderr


def test_reload_drops_a_focus_that_is_gone(tmp_path):
    path = tmp_path / "kb.ev"
    path.write_text("frame f frame g")
    focused = evshell.load(path).consult().with_focus("g")
    path.write_text("frame f")
    assert focused.reload()[1] == ["Dropped the focus on g, which no longer fits."]


def test_the_status_line_computes_nothing_and_is_never_stale():
    shell = new_shell(Console())
    shell.execute("load emycin")
    assert shell.status_line() == " ds | 0 answers" and "inference" not in vars(shell.consultation)
    shell.execute("gram=pos shape=coccus growth=clumps")
    assert "3 answers | organism: staphylococcus [0.700, 1.000]" in shell.status_line()
    shell.execute("reset")
    assert shell.status_line() == " ds | 0 answers"
