"""Sizes that brute force cannot reach, against figures worked out by hand."""

from fractions import Fraction
from itertools import combinations
from math import comb, prod

import pytest
from pytest import approx

import evshell
from evshell.engine import Budget


def frame(size):
    return f"frame f = {{{', '.join(f'h{i}' for i in range(size))}}}\n"


@pytest.mark.parametrize("route", [None, "lattice", "hierarchy", "focal", "diagram"])
def test_a_thousand_sources_each_way_give_a_half(route):
    count = 1000
    text = (
        "frame f = {a, b}\n" + "evidence f is a @ 0.9\n" * count + "evidence f is b @ 0.9\n" * count
    )
    result = evshell.loads(text).infer(route=route)
    assert result.interval("f is a") == approx((0.5, 0.5), abs=1e-9)
    assert result.probability("f is b") == approx(0.5, abs=1e-9)
    assert result.masses("f")["a"] == approx(0.5, abs=1e-9)


def test_a_hidden_frame_does_not_underflow():
    signs = [(f"s{i}", 0.9 if i < 500 else 0.1) for i in range(1000)]
    text = "frame cause prior cause = {yes: 0.25, no: 0.75}\n" + "".join(
        f'frame {s} ask "?" if cause then {s} @ {p}, not {s} @ {1 - p:.1f}\n'
        f"if not cause then {s} @ {1 - p:.1f}, not {s} @ {p}\n"
        for s, p in signs
    )
    result = evshell.loads(text).infer({s: "yes" for s, _ in signs})
    assert result.probability("cause") == approx(0.25, abs=1e-9)


def test_evidence_for_and_against_two_thousand_values():
    size, support, denial = 2000, Fraction(1, 2), Fraction(3, 4)
    rules = (f"evidence f is h{i} @ 0.5 evidence f is not h{i} @ 0.75\n" for i in range(size))
    result = evshell.loads(frame(size) + "".join(rules)).infer()
    claimed, unclaimed, denied = support * (1 - denial), 1 - support, (1 - support) * denial
    surviving = size * claimed * unclaimed ** (size - 1) + unclaimed**size - denied**size
    alone = claimed * unclaimed ** (size - 1) + (unclaimed - denied) * denied ** (size - 1)
    possible = (1 - denial) * unclaimed ** (size - 1)
    expected = float(alone / surviving), float(possible / surviving)
    assert result.intervals("f")["h1234"] == approx(expected, rel=1e-9)


def test_one_doubt_shared_by_evidence_against_a_hundred_values():
    rules = "".join(f"if test then f is not h{i} @ 0.99\n" for i in range(100))
    result = evshell.loads(frame(100) + "input test\n" + rules).infer({"test": "yes @ 0.8"})
    surviving = 1 - 0.8 * 0.99**100
    expected = 0.8 * 0.01 * 0.99**99 / surviving, (0.8 * 0.01 + 0.2) / surviving
    assert result.interval("f is h7") == approx(expected)
    assert result.exact


def test_a_few_doubts_shared_by_evidence_for_and_against_many_values():
    rules = "".join(
        f"if t{i % 4} then f is not h{i} @ 0.7  if t{i // 25} then f is h{i} @ 0.1\n"
        for i in range(100)
    )
    kb = evshell.loads(frame(100) + "input t0 input t1 input t2 input t3\n" + rules)
    result = kb.infer({f"t{i}": "yes @ 0.8" for i in range(4)}, exact=True)
    # The two values have the same tests for and against them.
    assert result.interval("f is h1") == approx(result.interval("f is h5"))


def test_a_few_rules_on_ten_thousand_values():
    text = "frame f = {1..10000} evidence f <= 5000 @ 0.5 evidence f >= 5000 @ 0.4"
    result = evshell.loads(text).infer()
    intervals = result.intervals("f")
    assert intervals["5000"] == approx((0.2, 1))
    assert intervals["17"] == approx((0, 0.6))
    assert result.interval("f > 10") == approx((0.4, 1))
    assert result.probability("f is 5000") == approx(1 / (1 + 4999 * 0.6 + 5000 * 0.5))


def test_a_long_chain_and_a_long_ring():
    size = 300
    text = "".join(f"frame n{i} " for i in range(size)) + "evidence n0 @ 0.5\n"
    text += "".join(f"if n{i} then n{i + 1} @ 0.99\n" for i in range(size - 1))
    for closing in ("", f"if n{size - 1} then n0 @ 0.9"):
        result = evshell.loads(text + closing).infer()
        assert result.interval(f"n{size - 1}") == approx((0.5 * 0.99 ** (size - 1), 1))


def test_a_ladder_of_uncertain_equalities():
    """Twenty-five bridges in series, each of two parallel paths."""
    text = "frame a0 evidence a0\n" + "".join(
        f"frame a{i + 1} frame b{i}\n"
        + "".join(
            f"evidence {x} and {y} or not {x} and not {y} @ 0.9\n"
            for x, y in [(f"a{i}", f"a{i + 1}"), (f"a{i}", f"b{i}"), (f"b{i}", f"a{i + 1}")]
        )
        for i in range(25)
    )
    result = evshell.loads(text).infer()
    assert result.interval("a25") == approx(((1 - 0.1 * (1 - 0.81)) ** 25, 1))
    assert result.exact


def test_a_question_about_a_hundred_independent_faults():
    chances = [0.001 * (i + 1) for i in range(100)]
    text = "".join(
        f"frame f{i} evidence f{i} @ {p}, not f{i} @ 0.8\n" for i, p in enumerate(chances)
    )
    result = evshell.loads(text).infer()
    query = " or ".join(f"f{i}" for i in range(100))
    assert result.interval(query) == approx((1 - prod(1 - p for p in chances), 1 - 0.8**100))
    assert result.probability(query) == approx(1 - prod((1 - p) / (1.2 - p) for p in chances))
    assert result.exact


def test_at_least_twelve_of_forty():
    text = "".join(f"frame a{i} = {{0, 1}} evidence a{i} is 1 @ 0.3\n" for i in range(40))
    query = " + ".join(f"a{i}" for i in range(40)) + " >= 12"
    result = evshell.loads(text).infer(exact=True)
    tail = sum(comb(40, k) * 0.3**k * 0.7 ** (40 - k) for k in range(12, 41))
    assert result.interval(query) == approx((tail, 1))


def test_frames_too_entangled_together_are_exact_one_at_a_time():
    """A frame for each pair of thirty causes, which it needs both of."""
    pairs = list(combinations(range(30), 2))
    text = "".join(f"frame c{i} evidence c{i} @ 0.5\n" for i in range(30))
    text += "".join(f"frame e{i}_{j} if c{i} and c{j} then e{i}_{j} @ 0.8\n" for i, j in pairs)
    result = evshell.loads(text).infer()
    result.report()
    assert result.exact
    assert result.interval("e3_17") == approx((0.2, 1))


def test_a_tangle_of_confirming_rules_is_estimated(monkeypatch):
    """Any two of thirty causes will do."""
    monkeypatch.setattr("evshell.engine.limits.SEARCH_WORK", 5e6)
    text = "frame e " + "".join(f"frame c{i} evidence c{i} @ 0.05\n" for i in range(30))
    text += "".join(f"if c{i} and c{j} then e\n" for i, j in combinations(range(30), 2))
    result = evshell.loads(text).infer()
    belief, _ = result.interval("e")
    assert belief == approx(1 - 0.95**30 - 30 * 0.05 * 0.95**29, abs=2 * result.error + 1e-9)


def entangled(mass):
    """Every pair of sixteen frames tied together, and two of them pulled apart."""
    text = "".join(f"frame n{i} = {{0, 1}}\n" for i in range(16))
    text += "".join(f"evidence n{i} = n{j} @ {mass}\n" for i in range(16) for j in range(i))
    return evshell.loads(text + "evidence n0 is 0 evidence n1 is 1 query n2")


def test_an_estimate_is_marked_and_seeded_and_can_be_refused(monkeypatch):
    monkeypatch.setattr("evshell.engine.limits.WANTED_DRAWS", 2000)
    monkeypatch.setattr("evshell.engine.limits.SEARCH_WORK", 5e6)
    kb = entangled(0.02)
    first, again = kb.infer(), kb.infer()
    assert first.intervals("n2") == again.intervals("n2")
    assert not first.exact
    assert first.interval("n2 is 0")[0] == approx(first.interval("n2 is 1")[0], abs=2 * first.error)
    with pytest.raises(evshell.Error, match="too entangled") as refusal:
        kb.infer(exact=True).intervals("n2")
    assert refusal.value.exit_status == 4


def test_too_much_conflict_to_sample_is_refused(monkeypatch):
    monkeypatch.setattr("evshell.engine.limits.SEARCH_WORK", 5e6)
    monkeypatch.setattr("evshell.engine.operations.solving.Budget", lambda: Budget(1e8))
    with pytest.raises(evshell.Error, match=r"(?s)too entangled.*n2.*conflict is too high"):
        entangled(0.9).infer().intervals("n2")
