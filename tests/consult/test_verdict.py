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
