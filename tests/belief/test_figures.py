"""Figures from independent libraries, each named with its version, and from hand calculation."""

import math

import pytest

from evshell import Frame, Mass, combine, generalised_bayes

ABC = Frame(["a", "b", "c"])
SOURCES = [
    Mass(ABC, {tuple(letters): mass for letters, mass in source.items()})
    for source in (
        {"a": 0.5, "ab": 0.2, "bc": 0.1},
        {"b": 0.4, "a": 0.1, "ac": 0.3},
        {"c": 0.3, "a": 0.3, "ab": 0.25},
    )
]
FIRST = SOURCES[0]


def close(figures):
    """Figures for the empty set, a, b, ab, c, ac, bc and abc."""
    return pytest.approx([float(figure) for figure in figures.split()], abs=1e-8)


POOLED = {
    # evidencelib 1.3.0
    "dempster": "0 .65373424 .16488846 .05043647 .09602328 .01745878 .00581959 .01163919",
    "conjunctive": ".4845 .337 .085 .026 .0495 .009 .003 .006",
    "disjunctive": "0 .015 0 .1775 0 .105 .012 .6905",
    "yager": "0 .337 .085 .026 .0495 .009 .003 .4905",
    "dubois_prade": "0 .337 .085 .16 .0495 .069 .015 .2845",
    "pcr5": "0 .48361946 .23212291 .06173831 .13882273 .03534141 .01333138 .03502381",
    "pcr6": "0 .51682066 .20848654 .06173831 .13096558 .03534141 .01162369 .03502381",
    # torchbelief 0.3.0
    "murphy": "0 .64546172 .15902833 .05848461 .08634570 .03141279 .00759449 .01167237",
}
FUNCTIONS = {  # evtools-dst 0.27.1
    "bel": "0 .5 0 .7 0 .5 .1 1",
    "pl": "0 .9 .5 1 .3 1 .5 1",
    "commonality": "1 .9 .5 .4 .3 .2 .3 .2",
    "implicability": "0 .5 0 .7 0 .5 .1 1",
    "weights": "1.125 .44444444 1.2 .5 1 1 .66666667 1",
}


@pytest.mark.parametrize("rule", POOLED)
def test_three_sources(rule):
    assert combine(SOURCES, rule).to_array() == close(POOLED[rule])


def test_cautious_as_in_evtools_0_27_1():
    pooled = combine(SOURCES, "cautious", open_world=True)
    assert pooled.to_array() == close(
        ".81898148 .06018519 .04907407 .00925926 .04583333 .00833333 .00277778 .00555556"
    )
    assert combine(SOURCES, "cautious")["a"] == pytest.approx(0.0601851852 / (1 - 0.8189814815))


@pytest.mark.parametrize("kind", FUNCTIONS)
def test_set_functions(kind):
    assert FIRST.to_array(kind) == close(FUNCTIONS[kind])


def test_discounting_as_in_evtools_0_27_1():
    assert FIRST.discount(0.7).to_array() == close("0 .35 0 .14 0 0 .07 .44")
    by_context = FIRST.discount_by_context({"a": 0.6, ("b", "c"): 0.9})
    assert by_context.to_array() == close("0 .45 0 .18 0 0 .06 .31")


def test_conditioning_and_bayes_as_in_pyds_0_7():
    assert FIRST.condition(["b", "c"]).to_array() == close("0 0 .4 0 0 0 .6 0")
    assert generalised_bayes(ABC, {"a": 0.7, "b": 0.2, "c": 0.5}).to_array() == close(
        "0 .31818182 .03409091 .07954545 .13636364 .31818182 .03409091 .07954545"
    )


def test_measures_as_in_evidencelib_1_3_0():
    assert FIRST.nonspecificity() == pytest.approx(0.6169925001442313)
    assert FIRST.deng_entropy() == pytest.approx(2.797923782071549)
    assert FIRST.distance(SOURCES[1]) == pytest.approx(0.35590260840104376)
    assert list(FIRST.pignistic().values()) == close(".66666667 .21666667 .11666667")


def test_plausibility_transform_as_in_evtools_0_27_1():
    assert list(FIRST.plausibility_transform().values()) == close(".52941176 .29411765 .17647059")


def test_expected_utility_as_in_torchbelief_0_3_0():
    assert FIRST.expected_utility({"a": 10, "b": -5, "c": 2}) == pytest.approx((2.5, 9.2))


def test_discord_by_hand():
    # BetP is 2/3 for a, 53/60 for {a, b} and 1/3 for {b, c}.
    bits = 0.5 * math.log2(3 / 2) + 0.2 * math.log2(60 / 53) + 0.1 * math.log2(3)
    assert FIRST.discord() == pytest.approx(bits)


def test_each_criterion_by_hand():
    frame = Frame(["a", "b", "c", "d", "e"])
    # a is in [0.3, 0.3], b in [0.25, 0.43], c in [0, 0.45], d in [0, 0.27], e in [0, 0].
    mass = Mass(frame, {"a": 0.3, "b": 0.25, ("b", "c"): 0.18, ("c", "d"): 0.27})
    assert [mass.decide(by) for by in ("bel", "pignistic", "pl")] == [("a",), ("b",), ("c",)]
    assert mass.decide("dominance") == ("a", "b", "c")
    assert Mass(frame).decide() == frame.hypotheses


@pytest.mark.parametrize("unit", [1e-12, 1, 1e12])
def test_ellsbergs_urn(unit):
    urn = Mass(Frame(["red", "black", "yellow"]), {"red": 1 / 3, ("black", "yellow"): 2 / 3})
    bets = {on: {ball: unit * (ball == on) for ball in urn.frame} for on in ("red", "black")}
    assert (urn.decide("bel", bets), urn.decide("pl", bets)) == (("red",), ("black",))
    assert urn.decide("pignistic", bets) == urn.decide("dominance", bets) == ("red", "black")


def test_coarsening_and_refining_by_hand():
    coarse, parts = Frame(["x", "y"]), {"x": ["a", "b"], "y": "c"}
    coarsened = FIRST.coarsen(coarse, parts)
    assert coarsened.to_array() == close("0 .7 0 .3")
    assert coarsened.refine(ABC, parts).to_array() == close("0 0 0 .7 0 0 0 .3")


def test_bayes_from_a_doubtful_observation_by_hand():
    signs, causes = Frame(["wet", "dry"]), Frame(["rain", "sun"])
    models = {"rain": Mass(signs, {"wet": 1}), "sun": Mass(signs, {"dry": 0.8})}
    assert generalised_bayes(causes, models, "wet").to_array() == close("0 .8 0 .2")
    doubtful = generalised_bayes(causes, models, Mass(signs, {"wet": 0.5}))
    assert doubtful.to_array() == close("0 .4 0 .6")
