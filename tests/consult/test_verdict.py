import numpy as np
import pytest

from evshell.consult.verdict import judge, judge_one
from evshell.language.variables import YES_NO, Variable

X = Variable("x", "frame", ("a", "b", "c"))
FAULT = Variable("fault", "frame", YES_NO)


@pytest.mark.parametrize(
    ("mode", "figures", "best", "running"),
    [
        ("ds", [(0, 0.1), (0.6, 1), (0, 0.4)], "b", ""),
        ("ds", [(0, 0.3), (0.3, 0.9), (0.1, 0.7)], "b", "ca"),
        ("ds", [(0.2, 0.6), (0.1, 0.7 + 1e-10), (0, 0.1)], "ab", ""),
        ("ds", [(0, 1), (0, 1), (0, 0)], "ab", ""),
        ("ds", [(0, 1)] * 3, "", "abc"),
        ("bayes", [0.2, 0.4, 0.4], "bc", ""),
        ("cf", [-0.5, 0, -0.1], "b", ""),
    ],
)
def test_best_and_running(mode, figures, best, running):
    verdict = judge_one(X, mode, figures)
    assert (verdict.best, verdict.running) == (tuple(best), tuple(running))
    assert verdict.nothing_known == (not best)


def test_yes_no_is_undecided_until_belief_passes_a_half():
    assert judge_one(FAULT, "ds", [(0.5, 1), (0, 0.5)]).undecided
    assert judge_one(FAULT, "ds", [(0.5, 1), (0, 0.5)]).best == ()
    assert judge_one(FAULT, "ds", [(0, 0.49), (0.51, 1)]).best == ("no",)


def test_a_block_with_a_case_that_has_no_figures():
    bel = np.array([[0.6, 0, np.nan], [0, 0, np.nan], [0, 0, np.nan]])
    pl = np.array([[1, 1, np.nan], [0.4, 1, np.nan], [0.4, 1, np.nan]])
    verdicts = judge(X, "ds", bel, pl)
    assert verdicts.best.sum(axis=0).tolist() == [1, 0, 0]
    assert verdicts.nothing_known.tolist() == [False, True, True]
    assert verdicts.case(0).best == ("a",)


def test_an_estimate_names_a_best_value_only_if_its_error_cannot_change_it():
    # Each case has a lead of 0.1, which two probabilities can close only if each is off by 0.05.
    chances = np.array([[0.5] * 3, [0.4] * 3, [0.1] * 3])
    verdicts = judge(X, "bayes", chances, error=np.array([0, 0.04, 0.06]))
    assert verdicts.best[0].tolist() == [True, True, False]
    assert (verdicts.case(2).kind, verdicts.case(2).running) == ("too_close", ("a", "b"))


@pytest.mark.parametrize(
    ("bel", "kind"),
    [(0.52, "narrow"), (0.505, "too_close"), (0.495, "too_close"), (0.48, "undecided")],
)
def test_an_estimate_of_a_yes_no_frame(bel, kind):
    assert judge_one(FAULT, "ds", [(bel, 0.53), (0.47, 1 - bel)], error=0.01).kind == kind


def test_tiny_figures_are_ranked():
    assert judge_one(X, "bayes", [1e-20, 1e-12, 1 - 1e-12]).ranking == ("c", "b", "a")


def test_two_modes_differ_only_if_both_have_a_best_value():
    first = judge(FAULT, "bayes", np.array([[0.9, 0.9, 0.5], [0.1, 0.1, 0.5]]))
    second = judge(FAULT, "bayes", np.array([[0.8, 0.2, 0.2], [0.2, 0.8, 0.8]]))
    assert first.differs_from(second).tolist() == [False, True, False]
