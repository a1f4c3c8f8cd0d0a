from concurrent.futures import ThreadPoolExecutor

import pytest

import evshell
from evshell.render.wording import decimal, digits, verdict_sentence


@pytest.mark.parametrize(
    ("figure", "written"),
    [
        (0.85 * 0.75, "0.638"),
        (0.0625, "0.063"),
        (-0.0625, "-0.063"),
        (-0.0, "0.000"),
        (1.4e-8, "1.4e-8"),
        (0.00042, "0.00042"),
        (0.9996, "0.9996"),
        (0.999998, "0.999998"),
        (1 - 1e-10, ">0.999999"),
        (sum([0.1] * 10), "1.000"),
    ],
)
def test_figures(figure, written):
    assert decimal(figure) == written


def test_digits_hold_in_one_thread_and_one_block():
    with digits(6), ThreadPoolExecutor(1) as other:
        assert (decimal(1 / 3), decimal(1.23456e-9)) == ("0.333333", "1.2346e-9")
        assert other.submit(decimal, 1 / 3).result() == "0.333"
    assert decimal(1 / 3) == "0.333"


@pytest.mark.parametrize(
    ("evidence", "mode", "said"),
    [
        ("x is a", "ds", "the evidence leaves only a."),
        ("x is a @ 0.9", "ds", "the evidence points to a; nothing else is in the running."),
        ("x is a @ 0.6", "ds", "the evidence favours a, but leaves room for doubt."),
        ("x is a @ 0.3", "ds", "a leads; b, c, d and e are still in the running."),
        ("x is a @ 0.1", "ds", "a leads, but with little support; b, c, d and e are still in"),
        ("x is a @ 0.4, x is b @ 0.3, x is c @ 0.3", "ds", "a leads, though its belief is not"),
        (
            "x is a @ 0.4, x is b @ 0.3, x is c @ 0.3",
            "bayes",
            "the most probable value is a, though",
        ),
        (
            "x is a @ 0.51, x is b @ 0.49",
            "bayes",
            "the most probable value is a, but it leads narr",
        ),
        (
            "x in {a, b} @ 0.4, x in {a, c} @ 0.4",
            "ds",
            "a is the least doubted, but has no support",
        ),
        (
            "x is not e @ 0.9",
            "ds",
            "the best-supported finding is anything but e, with belief 0.900",
        ),
        (
            "x in {a, b} @ 0.5, x is a @ 0.3",
            "ds",
            "the best-supported finding is a or b, with belief 0.8",
        ),
        ("x in {a, b} @ 0.4, x in {c, d} @ 0.4", "ds", "a, b, c and d are tied"),
        # {b, c} is the heaviest set, but {a, d} has more belief.
        ("x in {b, c} @ 0.4, x is a @ 0.35, x in {a, d} @ 0.25", "ds", "a leads; b and c are"),
        ("x is not a @ 0.5", "cf", "no value has a positive factor."),
        ("x is a @ 0.1", "cf", "the value with the highest factor is a, but that factor is small."),
        (
            "x is a @ 0.5  evidence x is not a @ 0.5",
            "cf",
            "the evidence for and against cancels out.",
        ),
    ],
)
def test_words_match_the_evidence(evidence, mode, said):
    result = evshell.loads(f"frame x = {{a, b, c, d, e}}  evidence {evidence}").infer({})
    assert verdict_sentence(result.report(mode=mode).verdicts["x"][mode]).startswith(said)
