"""The rules that weigh their sources, and every rule on many cases at once."""

import random

import numpy as np
import pytest

from evshell import Error, Frame, Mass, TotalConflict, combine
from evshell.belief.array_pool import ArrayPool
from evshell.belief.combination import RULES
from evshell.belief.focal import WorkLimit

ABC = Frame(["a", "b", "c"])


def over_singletons(frame, *rows):
    return [Mass(frame, dict(zip(frame, row, strict=True))) for row in rows]


@pytest.mark.parametrize(
    ("count", "published"),
    [
        (2, [0.1543, 0.7469, 0.0988]),
        (5, [0.8909, 0.0086, 0.1005]),
    ],
)
def test_dengs_five_sensors(count, published):
    """Deng, Shi, Zhu and Liu (2004), as far as the first `count` sensors."""
    sensors = over_singletons(ABC, (0.5, 0.2, 0.3), (0, 0.9, 0.1), *[(0.55, 0.1, 0.35)] * 3)
    pooled = combine(sensors[:count], "deng")
    assert [pooled[name] for name in ABC] == pytest.approx(published, abs=1e-4)


def test_sources_that_share_nothing_count_alike():
    assert combine(over_singletons(ABC, (1, 0, 0), (0, 1, 0)), "deng")["a"] == pytest.approx(0.5)


def test_evidential_reasoning_by_hand():
    """Weighted: a 0.4, frame 0.1, undecided 0.5; and b 0.5, undecided 0.5.

    The products are a 0.2, b 0.05 + 0.25 and frame 0.05, which sum to 0.55.
    """
    sources = [Mass(ABC, {"a": 0.8}), Mass(ABC, {"b": 1})]
    for weights in (None, [0.5, 0.5], [3, 3]):
        pooled = combine(sources, "er", weights=weights)
        found = [pooled["a"], pooled["b"], pooled[ABC]]
        assert found == pytest.approx([4 / 11, 6 / 11, 1 / 11])
    assert combine(sources, "er", weights=[1, 0])["a"] == pytest.approx(0.8)


def test_evidential_reasoning_agrees_with_ertool():
    """The figures are those of ERTool 0.3.3's `er_algorithm`."""
    sources = over_singletons(ABC, (0.6, 0.3, 0), (0.1, 0.2, 0.7), (0, 0.5, 0.2))
    pooled = combine(sources, "er", weights=[0.5, 0.3, 0.2])
    expected = [0.3665038002, 0.3250452407, 0.2159790083, 0.0924719508]
    assert [pooled[subset] for subset in (*ABC, ABC)] == pytest.approx(expected, abs=1e-9)


def test_a_weighted_average_by_hand():
    sources = over_singletons(ABC, (1, 0, 0), (0, 1, 0))
    assert combine(sources, "murphy", weights=[3, 1])["a"] == pytest.approx(9 / 10)


@pytest.mark.parametrize(
    ("rule", "weights", "words"),
    [
        ("yager", [1, 1], "takes no weights"),
        ("er", [1], "each of the 2 sources"),
        ("er", [0, 0], "above 0"),
        ("er", [2, -1], "negative"),
        ("er", ["heavy", 1], "not a finite number"),
    ],
)
def test_bad_weights_are_named(rule, weights, words):
    with pytest.raises(Error, match=words):
        combine([Mass(ABC), Mass(ABC)], rule, weights=weights)


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("rule", RULES)
def test_many_cases_get_what_each_gets_alone(rule, seed):
    rng, draws, cases = random.Random(seed), np.random.default_rng(seed), 30
    sources = []
    for _ in range(rng.randint(1, 4)):
        sets = [*rng.sample(range(1, 7), 3), 7]
        masses = draws.random((4, cases)) * (draws.random((4, cases)) > 0.25)
        masses[0] += 0.01
        sources.append(dict(zip(sets, masses / masses.sum(axis=0), strict=True)))
    with np.errstate(all="ignore"):
        pooled = RULES[rule](ArrayPool(sources, 3, WorkLimit()))
    for case in range(cases):
        alone = [Mass.from_masks(ABC, {s: m[case] for s, m in each.items()}) for each in sources]
        found = {mask: masses[case] for mask, masses in pooled.items()}
        try:
            expected = combine(alone, rule).masks
        except (Error, TotalConflict):
            assert np.isnan(sum(found.values()))
        else:
            assert found == pytest.approx(dict.fromkeys(found, 0) | dict(expected), abs=1e-12)
