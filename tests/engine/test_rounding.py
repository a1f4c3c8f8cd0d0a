"""Rounding neither makes a mass certain, nor changes what a number means."""

import numpy as np
import pytest
from pytest import approx

import evshell
from evshell.engine import Cases, ground, solve
from evshell.language.reading import read_proposition


def solved(text, query, **numbers):
    kb = evshell.loads(text)
    count = max(map(len, numbers.values()), default=1)
    evidence = ground(kb, Cases(count, {}, numbers))
    return solve(evidence, [read_proposition(kb, query).proposition])


def test_a_mass_just_under_one_is_not_certain():
    text = "frame x = {a, b} evidence x is a @ 0.9999999995" + " evidence x is b @ 0.99999" * 3
    assert solved(text, "x is b").belief[0, 0] == approx(5e-10 / (5e-10 + 1e-15), abs=1e-9)


def test_arithmetic_that_comes_to_one_is_certain():
    text = "frame f number x evidence f @ x + 0.2 + 0.1 evidence not f"
    assert solved(text, "f", x=np.array([0.7, 0.6])).total_conflict.tolist() == [True, False]


def test_masses_that_pass_one_by_a_hundredth_are_rescaled():
    text = "frame c = {a, b} number p number q evidence c is a @ p, c is b @ q reliability 0.9"
    found = solved(text, "c is a", p=np.array([0.667, 0.667, 0.6]), q=np.array([0.334, 0.35, 0.3]))
    assert found.invalid.tolist() == [False, True, False]
    assert found.belief[0] == approx([0.9 * 0.667 / 1.001, np.nan, 0.54], nan_ok=True)


def test_a_small_figure_keeps_its_digits():
    text = "frame f = {a, b, c}" + " evidence f is not a @ 0.999" * 10
    assert solved(text, "f is a").plausibility[0, 0] == approx(1e-30, rel=1e-9, abs=0)


@pytest.mark.parametrize(
    ("premise", "fires"),
    [("x > 38.2", 0), ("38.2 < x", 0), ("x * 10 > 382", 0), ("x < 38.20000001", 1)],
)
def test_a_float32_is_compared_as_it_prints(premise, fires):
    found = solved(f"frame f number x if {premise} then f", "f", x=np.float32([38.2, 38.2]))
    assert found.belief[0].tolist() == [fires, fires]


def test_a_float32_is_read_as_it_prints():
    random = np.random.default_rng(1)
    column = np.float32(random.normal(size=5000) * 10.0 ** random.integers(-9, 7, 5000))
    column[:1000] = column[:1000].round(2)
    column[:4] = 0, np.nan, np.inf, 1
    printed = [float(str(x)) for x in column]
    assert np.array_equal(Cases(5000, {}, {"x": column}).number("x"), printed, equal_nan=True)
