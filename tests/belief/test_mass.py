import math
import operator
import pickle
import random
from fractions import Fraction
from functools import reduce
from itertools import product

import numpy as np
import pytest

from evshell import Error, Frame, Mass, TotalConflict, combine

DISEASES = Frame(["flu", "cold", "pneumonia"])


def test_dempsters_rule_by_hand():
    both = Mass(DISEASES, {("flu", "cold"): 0.6}) & Mass(DISEASES, {"cold": 0.3})
    assert both["cold"] == pytest.approx(0.3)
    assert both[{"flu", "cold"}] == pytest.approx(0.42)
    assert both["flu"] == 0
    assert both.bel(["flu", "cold"]) == pytest.approx(0.72)
    assert both.interval("flu") == pytest.approx((0, 0.7))
    third = 0.28 / 3
    assert both.pignistic() == pytest.approx(
        {"flu": 0.21 + third, "cold": 0.51 + third, "pneumonia": third}
    )
    assert list(both) == [{"flu", "cold"}, {"cold"}, set(DISEASES)]


def test_zadehs_doctors():
    frame = Frame(["meningitis", "concussion", "tumour"])
    doctors = [Mass(frame, {name: 0.99, "tumour": 0.01}) for name in ("meningitis", "concussion")]
    assert combine(doctors).items() == [({"tumour"}, 1.0)]


@pytest.mark.parametrize("pool", [combine, lambda masses: reduce(operator.and_, masses)])
def test_a_thousand_sources_each_way_balance(pool):
    frame = Frame(["a", "b"])
    pooled = pool([Mass(frame, {"a": 0.9})] * 1000 + [Mass(frame, {"b": 0.9})] * 1000)
    assert pooled.interval("a") == pytest.approx((0.5, 0.5), abs=1e-9)
    assert pooled.interval("b") == pytest.approx((0.5, 0.5), abs=1e-9)


def test_only_exact_conflict_is_total():
    nearly_flu = combine([Mass(DISEASES, {"flu": 0.9})] * 1000)
    assert (nearly_flu & Mass(DISEASES, {"cold": 1})).bel("cold") == 1
    with pytest.raises(TotalConflict):
        Mass(DISEASES, {"flu": 1}) & Mass(DISEASES, {"cold": 1})


@pytest.mark.parametrize("seed", range(20))
def test_agrees_with_fractions_over_sets(seed):
    rng, frame = random.Random(seed), Frame(range(70))
    sources = [
        {frozenset(rng.sample(range(70), 20)): Fraction(1, 8), frozenset(frame): Fraction(1, 2)}
        | {frozenset([rng.randrange(70)]): Fraction(3, 8)}
        for _ in range(4)
    ]
    expected = {}
    for picks in product(*(source.items() for source in sources)):
        if common := frozenset.intersection(*(subset for subset, _ in picks)):
            expected[common] = expected.get(common, 0) + math.prod(mass for _, mass in picks)
    total = sum(expected.values())
    found = combine(Mass(frame, source) for source in sources)
    assert dict(found.items()) == pytest.approx({s: float(m / total) for s, m in expected.items()})


def test_names_of_any_kind():
    frame = Frame([(0, 1), 0, 1, None, "ab"])
    mass = Mass(frame, {(0, 1): 0.5, frozenset({0, 1}): np.float32(0.25), None: 0.25})
    assert (mass[(0, 1)], mass[[0, 1]], mass.pl("ab"), mass.bel([])) == (0.5, 0.25, 0, 0)
    assert mass == Mass.from_masks(frame, {1: 0.5, 6: 0.25, 8: 0.25})
    assert hash(pickle.loads(pickle.dumps(mass))) == hash(mass)


def test_a_sum_within_rounding_of_one_leaves_nothing_over():
    assert len(Mass(DISEASES, {"flu": 0.7, "cold": 0.2, "pneumonia": 0.1})) == 3


def test_immutable():
    mass = Mass(DISEASES)
    with pytest.raises(AttributeError):
        mass.frame = Frame(["x"])
    with pytest.raises(TypeError):
        mass.masks[1] = 0.5


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: Frame("abc"), "list of hypotheses"),
        (lambda: Frame([]), "at least one"),
        (lambda: Frame(["a", "b", "a"]), "'a' more than once"),
        (lambda: Frame([[1]]), "hashable"),
        (lambda: Mass(["a"], {}), "needs a Frame"),
        (lambda: Mass(Frame(["a", "b"]), {"ab": 0.5}), "'ab' is not a hypothesis"),
        (lambda: Mass(DISEASES, {("flu", "cld"): 0.5}), "'cld' is not a hypothesis"),
        (lambda: Mass(DISEASES, {3: 0.5}), "3 is not a hypothesis"),
        (lambda: Mass(DISEASES, {"flu": math.nan}), "nan"),
        (lambda: Mass(DISEASES, {"flu": -0.1}), "not from 0 to 1"),
        (lambda: Mass(DISEASES, {"flu": "0.5"}), "not from 0 to 1"),
        (lambda: Mass(DISEASES, {"flu": 0.6, "cold": 0.6}), "sum to 1.2"),
        (lambda: Mass(DISEASES, {(): 0.5}), "empty set"),
        (lambda: Mass(DISEASES, [0.5]), "subset: mass"),
        (lambda: Mass.from_masks(DISEASES, {8: 0.5}), "not the mask"),
        (lambda: Mass(DISEASES) & Mass(Frame(["x"])), "cannot combine"),
        (lambda: combine([]), "one or more"),
        (lambda: combine([Mass(DISEASES)], rule="demster"), "dempster"),
    ],
)
def test_mistakes_are_named(mistake, message):
    with pytest.raises(Error, match=message):
        mistake()


def test_masses_that_pass_one_by_rounding_are_rescaled():
    assert Mass(DISEASES, {"flu": 0.667, "cold": 0.334})["flu"] == pytest.approx(667 / 1001)
    assert Mass.from_array(DISEASES, [0, 0.5, 0.51, 0, 0, 0, 0, 0])["flu"] == pytest.approx(
        50 / 101
    )
    thirds = Mass(DISEASES, dict(zip(DISEASES, np.full(3, 1 / 3, np.float32), strict=True)))
    assert thirds["flu"] == pytest.approx(1 / 3, abs=1e-15)
    for too_much in ({"flu": 0.5, "cold": 0.511}, {"flu": 1.005}):
        with pytest.raises(Error):
            Mass(DISEASES, too_much)


def test_a_mass_just_under_one_is_not_made_certain():
    against = Mass(DISEASES, {"cold": 0.99999})
    pooled = combine([Mass(DISEASES, {"flu": 0.9999999995}), against, against, against])
    assert pooled.bel("cold") == pytest.approx(5e-10 / (5e-10 + 1e-15), abs=1e-9)
