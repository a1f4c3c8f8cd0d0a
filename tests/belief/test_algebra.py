"""The laws of the calculus, and its definitions by brute force, on seeded mass functions."""

import math
import pickle
import random
from collections import Counter
from itertools import product

import numpy as np
import pytest

from evshell import Error, Frame, LimitError, Mass, TotalConflict, combine, generalised_bayes
from evshell.belief.combination import RULES
from evshell.belief.transforms import KINDS

seeded = pytest.mark.parametrize("seed", range(12))


def drawn(rng, frame, count=3, empty=False):
    masks = [rng.randint(1, frame.everything) for _ in range(count)]
    weights = {mask: rng.uniform(0.1, 1) for mask in [*masks, frame.everything, *[0] * empty]}
    total = sum(weights.values())
    return Mass.from_masks(frame, {m: w / total for m, w in weights.items()}, open_world=empty)


def case(seed, sources=3):
    rng = random.Random(seed)
    frame = Frame(range([2, 3, 4, 6, 9, 70][seed % 6]))
    return rng, frame, [drawn(rng, frame) for _ in range(sources)]


def assert_same(found, expected, within=1e-10):
    found, expected = (dict(getattr(each, "masks", each)) for each in (found, expected))
    assert max(abs(found.get(m, 0) - expected.get(m, 0)) for m in found | expected) < within


def by_definition(sources, rule):
    pooled = Counter()
    for choice in product(*(source.masks.items() for source in sources)):
        common, union, weight = -1, 0, math.prod(mass for _, mass in choice)
        for mask, _ in choice:
            common, union = common & mask, union | mask
        if rule == "disjunctive" or (rule == "dubois_prade" and not common):
            pooled[union] += weight
        elif common or rule == "conjunctive":
            pooled[common] += weight
        elif rule == "yager":
            pooled[sources[0].frame.everything] += weight
        elif rule in ("pcr5", "pcr6"):
            join = math.prod if rule == "pcr5" else sum
            claims = {a: join(x for b, x in choice if b == a) for a, _ in choice}
            pooled.update({a: weight * x / sum(claims.values()) for a, x in claims.items()})
    return {mask: mass / sum(pooled.values()) for mask, mass in pooled.items()}


@seeded
@pytest.mark.parametrize("rule", RULES)
def test_rules_follow_their_definitions_in_any_order(seed, rule):
    rng, _, sources = case(seed, 4)
    pooled = combine(sources, rule)
    assert sum(pooled.masks.values()) == pytest.approx(1)
    assert_same(combine(rng.sample(sources, 4), rule), pooled)
    assert_same(combine(sources[:1], rule), sources[0])
    if rule in ("murphy", "deng"):
        support = [sum(1 - a.distance(b) for b in sources if b is not a) for a in sources]
        shares = [x / sum(support) for x in support] if rule == "deng" else [1 / 4] * 4
        total = Counter()
        for share, source in zip(shares, sources, strict=True):
            total.update({mask: share * x for mask, x in source.masks.items()})
        mean = Mass.from_masks(pooled.frame, total)
        assert_same(pooled, by_definition([mean] * 4, "dempster"))
    elif rule not in ("cautious", "er"):
        assert_same(pooled, by_definition(sources, rule))


@seeded
@pytest.mark.parametrize("rule", ["dempster", "conjunctive", "disjunctive", "cautious"])
def test_associative_rules(seed, rule):
    _, _, (a, b, c) = case(seed)
    assert_same(combine([a, combine([b, c], rule)], rule), combine([a, b, c], rule))


@pytest.mark.parametrize(("size", "count"), [(3, 4), (6, 5), (10, 5), (10, 900)])
def test_cautious_takes_least_weights_and_is_idempotent(size, count):
    rng, frame = random.Random(size), Frame(range(size))
    a, b = drawn(rng, frame, count), drawn(rng, frame, count)
    least = np.minimum(a.to_array("weights"), b.to_array("weights"))
    assert combine([a, b], "cautious", open_world=True).to_array("weights") == pytest.approx(least)
    assert_same(combine([a, a, a], "cautious"), a)


@seeded
@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("empty", [False, True])
def test_functions_give_the_masses_back(seed, kind, empty):
    rng, frame, _ = case(seed)
    mass = drawn(rng, frame, 5, empty)
    listed = mass.to_dict(kind)
    back = [Mass.from_dict(frame, listed, kind, open_world=empty)]
    if len(frame) < 10:
        back.append(Mass.from_array(frame, mass.to_array(kind), kind, open_world=empty))
    for each in back:
        assert_same(each, mass)
        assert set(each.masks) == set(mass.masks)
    if kind not in ("mass", "weights"):
        assert listed == pytest.approx({subset: getattr(mass, kind)(subset) for subset in listed})


@pytest.mark.parametrize("count", [4, 900])
@pytest.mark.parametrize("kind", ["bel", "pl", "commonality", "implicability"])
def test_arrays_and_single_values_agree(kind, count):
    rng, frame = random.Random(count), Frame(range(9))
    listed = drawn(rng, frame, count, empty=True)
    array = listed.to_array(kind)
    for mass in (listed, Mass.from_array(frame, listed.to_array(), open_world=True)):
        for mask in [0, frame.everything, *rng.sample(range(512), 20)]:
            assert getattr(mass, kind)(frame.named(mask)) == pytest.approx(array[mask])


@seeded
def test_revising(seed):
    rng, frame, (a, b, _) = case(seed)
    subset = frame.named(rng.randint(1, frame.everything))
    assert_same(a.condition(subset), a & Mass(frame, {subset: 1}))
    assert_same(a & Mass(frame), a)
    assert_same(a.discount(0.5).discount(0.4), a.discount(0.2))
    assert_same(a.discount_by_context({frame.hypotheses: 0.3}), a.discount(0.3))
    assert (a.discount(0), a.discount(1)) == (Mass(frame), a)
    assert (a | b).bel(subset) == pytest.approx(a.bel(subset) * b.bel(subset))
    finer, parts = Frame(product(frame, "xy")), {h: [(h, "x"), (h, "y")] for h in frame}
    assert_same((a.refine(finer, parts) & b.refine(finer, parts)).coarsen(frame, parts), a & b)
    assert a.refine(finer, parts).nonspecificity() == pytest.approx(a.nonspecificity() + 1)


@seeded
def test_measures_and_expectations(seed):
    rng, frame, (a, b, c) = case(seed)
    assert a.distance(a) == 0
    assert a.distance(b) == pytest.approx(b.distance(a))
    assert a.distance(c) <= a.distance(b) + b.distance(c) <= 2
    subset = frame.named(rng.randint(1, frame.everything))
    assert a.expected_utility({h: h in subset for h in frame}) == pytest.approx(a.interval(subset))
    assert all(a.bel(h) - 1e-12 <= p <= a.pl(h) + 1e-12 for h, p in a.pignistic().items())
    assert {*a.decide("bel"), *a.decide("pl"), *a.decide()} <= {*a.decide("dominance")}
    discord = -sum(
        x * math.log2(sum(y * len(s & t) / len(t) for t, y in a.items())) for s, x in a.items()
    )
    assert a.discord() == pytest.approx(discord)
    bayesian = Mass(frame, a.pignistic())
    shannon = -sum(p * math.log2(p) for p in a.pignistic().values())
    assert (bayesian.discord(), bayesian.deng_entropy()) == pytest.approx((shannon, shannon))


@seeded
def test_generalised_bayes_with_a_prior_is_bayes(seed):
    rng, frame, (a, *_) = case(seed % 5)
    prior, likelihood = a.pignistic(), {h: rng.random() for h in frame}
    total = sum(prior[h] * likelihood[h] for h in frame)
    posterior = Mass(frame, prior) & generalised_bayes(frame, likelihood)
    assert posterior.pignistic() == pytest.approx(
        {h: prior[h] * likelihood[h] / total for h in frame}
    )


@pytest.mark.parametrize("rule", ["dempster", "conjunctive", "disjunctive", "yager"])
@pytest.mark.parametrize(("size", "count"), [(7, 2000), (9, 400), (13, 80)])
def test_transforms_agree_with_pairs_and_invent_no_focal_set(rule, size, count):
    rng, frame = random.Random(size), Frame(range(size))
    sources = [Mass.from_array(frame, drawn(rng, frame, count).to_array()) for _ in range(2)]
    pooled, expected = combine(sources, rule), by_definition(sources, rule)
    assert_same(pooled, expected, 1e-13)
    assert set(pooled.masks) == set(expected)
    assert pickle.loads(pickle.dumps(pooled)) == pooled
    listed = Mass.from_masks(frame, pooled.masks, open_world=True)
    assert pooled.pignistic() == pytest.approx(listed.pignistic())
    assert pooled.plausibility_transform() == pytest.approx(listed.plausibility_transform())


@pytest.mark.parametrize("doubt", [1e-12, 1e-100, 1e-250])
def test_dense_sources_in_all_but_total_conflict(doubt):
    rng, frame, sources = np.random.default_rng(0), Frame(range(8)), []
    for side in (0x0F, 0xF0):
        array = rng.random(256) * np.where(np.arange(256) & side, doubt, 1)
        array[0] = 0
        sources.append(Mass.from_array(frame, array / array.sum()))
    assert_same(combine(sources), by_definition(sources, "dempster"), 1e-13)


def test_dense_sources_in_total_conflict():
    frame = Frame(range(18))
    low, high = ({mask << by: 1 / 511 for mask in range(1, 512)} for by in (0, 9))
    with pytest.raises(TotalConflict):
        Mass.from_masks(frame, low) & Mass.from_masks(frame, high)


def test_masses_below_the_smallest_float_survive_every_operation():
    frame = Frame(["a", "b"])
    for_a, for_b = (combine([Mass(frame, {name: 0.9})] * 1000) for name in "ab")
    for rule in ("dempster", "cautious", "pcr5", "pcr6", "murphy"):
        assert combine([for_a, for_b], rule).interval("a") == pytest.approx((0.5, 0.5))
    assert combine([for_a, for_b], "conjunctive").normalised()["b"] == pytest.approx(0.5)
    same = {"a": "a", "b": "b"}
    for kept in (for_a.discount(1), for_a.refine(frame, same), for_a | for_a):
        assert kept.condition("b")["b"] == 1
    measured = for_a.deng_entropy(), for_a.discord(), for_a.distance(for_b)
    assert measured == pytest.approx((0, 0, 1))
    assert generalised_bayes(frame, {"a": 1e-200, "b": 3e-200})["b"] == pytest.approx(0.75)


@pytest.mark.parametrize("size", [3, 30])
def test_weights_whose_product_underflows(size):
    frame = Frame(range(size))
    weights = {(0,): 1e-200, (0, 1): 1e-200, (0, 2): 0.5}
    expected = combine(Mass(frame, {subset: 1 - w}) for subset, w in weights.items())
    mass = Mass.from_dict(frame, weights, "weights")
    assert_same(mass, expected)
    assert mass.condition(2)[2] == 1


@pytest.mark.parametrize("kind", KINDS)
def test_a_dense_round_trip_leaves_the_empty_set_empty(kind):
    array = np.append(0, np.random.default_rng(1).dirichlet(np.ones((1 << 16) - 1)))
    mass = Mass.from_array(Frame(range(16)), array)
    back = Mass.from_array(mass.frame, mass.to_array(kind), kind)
    assert np.abs(back.to_array() - array).max() < 1e-10


def test_an_open_world():
    frame = Frame(["a", "b"])
    mass = Mass(frame, {(): 0.5, "a": 0.3}, open_world=True)
    assert (mass.conflict, *mass.interval("a")) == pytest.approx((0.5, 0.3, 0.5))
    assert mass.pignistic() == pytest.approx({"a": 0.8, "b": 0.2})
    assert_same(combine([mass]), {1: 0.6, 3: 0.4})
    with pytest.raises(TotalConflict):
        Mass(frame, {(): 1}, open_world=True).pignistic()


WIDE = Frame(range(40))
AB = Frame(["a", "b"])


@pytest.mark.parametrize(
    "work",
    [
        lambda: combine([Mass(WIDE, {h: 0.5}) for h in WIDE], "pcr6"),
        lambda: combine([Mass(WIDE, {frozenset(WIDE) - {h}: 0.5}) for h in WIDE], limit=10_000),
        lambda: drawn(random.Random(1), WIDE, 6000) & drawn(random.Random(2), WIDE, 6000),
        lambda: drawn(random.Random(1), WIDE, 200).to_dict("weights"),
        lambda: Mass(WIDE).to_array("bel"),
        lambda: generalised_bayes(WIDE, dict.fromkeys(WIDE, 0.5)),
    ],
)
def test_too_much_work_is_refused(work):
    with pytest.raises(LimitError):
        work()


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: Mass.from_array(AB, [0, 1]), "4 values"),
        (lambda: Mass.from_array(AB, ["0"] * 4), "array of numbers"),
        (lambda: Mass.from_array(AB, [0, math.nan, 0, 0]), "finite"),
        (lambda: Mass.from_array(AB, [0, -0.1, 0, 0]), "not from 0 to 1"),
        (lambda: Mass.from_array(AB, [0.1, 0, 0, 0]), "open_world"),
        (lambda: Mass.from_array(AB, [0, 0.7, 0.7, 1], "bel"), "negative mass"),
        (lambda: Mass.from_array(AB, [0.5, 0.5, 0.5, 0.5], "commonality"), "sum to 0.5"),
        (lambda: Mass.from_dict(AB, {"a": 2}, "weights"), "negative mass"),
        (lambda: Mass.from_dict(AB, {"a": 0}, "weights"), "above 0"),
        (lambda: Mass(AB).to_array("belief"), "choose from"),
        (lambda: Mass(AB, {"a": 1}).to_dict("weights"), "whole frame"),
        (lambda: combine([Mass(AB, {"a": 1})] * 2, "cautious"), "whole frame"),
        (lambda: combine([Mass(AB, {(): 0.5}, open_world=True)], "pcr5"), "empty set"),
        (lambda: Mass(AB).discount(1.5), "reliability"),
        (lambda: Mass(AB).discount_by_context(0.5), "subset: reliability"),
        (lambda: Mass(AB).refine(WIDE, {"a": 0, "b": 1}), "in no part"),
        (lambda: Mass(AB).refine(AB, {"a": "a", "b": ["a", "b"]}), "more than one part"),
        (lambda: Mass(AB).expected_utility({"a": 1}), "no utility is given for 'b'"),
        (lambda: Mass(AB).decide("best"), "choose from"),
        (lambda: Mass(AB).distance(0.5), "expected a Mass"),
        (lambda: generalised_bayes(AB, {"a": 0.5, "b": 2}), "likelihood of 'b'"),
    ],
)
def test_mistakes_are_named(mistake, message):
    with pytest.raises(Error, match=message):
        mistake()
