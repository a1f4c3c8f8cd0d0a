"""Sampling under high conflict, the variants of an estimate, and what a refusal offers."""

import random
from math import prod

import pytest
from pytest import approx

import evshell
from evshell.engine import Budget, limits


def clashes(seed, count):
    """Frames with evidence both ways, which all lead to one goal; and figures worked by hand."""
    rng = random.Random(seed)
    lines, beliefs, surviving = ["frame goal"], {}, 1.0
    for i in range(count):
        yes, no = round(rng.uniform(0.3, 0.9), 2), round(rng.uniform(0.3, 0.9), 2)
        lines.append(f"frame c{i} evidence c{i} @ {yes} evidence not c{i} @ {no}")
        lines.append(f"if c{i} then goal @ 0.1")
        beliefs[f"c{i}"] = yes * (1 - no) / (1 - yes * no)
        surviving *= 1 - yes * no
    beliefs["goal"] = 1 - prod(1 - 0.1 * belief for belief in beliefs.values())
    return evshell.loads("\n".join(lines)), beliefs, surviving


@pytest.mark.parametrize("count", [1, 8, 25], ids=["plain draws", "from a world", "in stages"])
def test_the_bound_covers_the_truth_as_often_as_it_claims(count, monkeypatch):
    monkeypatch.setattr(limits, "WANTED_DRAWS", 5000)
    monkeypatch.setattr(limits, "STAGED_WORDS", 4)
    covered = []
    for seed in range(12):
        kb, beliefs, surviving = clashes(seed, count)
        result = kb.infer(route="sampling", seed=seed)
        result.report(*beliefs, mode="ds")
        assert 0 < result.error < 0.03
        misses = [abs(result.interval(name)[0] - belief) for name, belief in beliefs.items()]
        misses.append(abs(result.conflict - (1 - surviving)))
        assert max(misses) < 2 * result.error
        covered += [miss <= result.error for miss in misses]
    assert sum(covered) >= 0.95 * len(covered)


def test_an_estimate_in_stages_depends_on_its_seed_alone():
    kb, _, surviving = clashes(0, 25)
    first, again, other = (kb.infer(route="sampling", seed=s).interval("goal") for s in (1, 1, 2))
    assert surviving < 1e-4
    assert first == again != other


OPPOSED = "frame f = {a, b}\n" + "evidence f is a @ 0.9\n" * 20 + "evidence f is b @ 0.9\n" * 21


def test_two_camps_are_weighed_from_their_worlds():
    result = evshell.loads(OPPOSED).infer(route="sampling")
    assert result.interval("f is a") == approx((1 / 11, 1 / 11), abs=result.error)


def test_islands_that_never_agree_give_no_figure(monkeypatch):
    monkeypatch.setattr(limits, "LISTED", 0)
    monkeypatch.setattr("evshell.engine.operations.solving.Budget", lambda: Budget(1e8))
    with pytest.raises(evshell.LimitError, match="conflict is too high"):
        evshell.loads(OPPOSED).infer(route="sampling").interval("f is a")


def test_an_event_that_no_draw_shows_keeps_its_bound():
    result = evshell.loads("frame f evidence f @ 0.0000001").infer(route="sampling")
    assert result.interval("f") == approx((0, 1), abs=1e-4)
    assert result.error > 1e-3


def test_an_estimated_why_names_only_real_moves():
    text = "frame goal frame other input s input t\n"
    text += "if s then goal @ 0.5 if s then goal @ 0.2 if t then goal evidence not goal @ 0.5\n"
    text += "if goal then other @ 0.5\n" * 30
    kb = evshell.loads(
        text.replace("if t then goal", "frame sure if t then sure if sure then goal @ 0.3")
    )
    why = kb.infer({"s": "yes", "t": "yes"}, route="sampling").why("goal")
    moved = {effect.name: effect.bel_without for effect in why.sources if effect.change}

    def belief(*masses):
        support = 1 - prod(1 - mass for mass in masses)
        return support * 0.5 / (1 - support * 0.5)

    assert moved["answer:s"] == approx(belief(0.3), abs=why.error)
    assert moved["answer:t"] == approx(belief(0.5, 0.2), abs=why.error)
    expected = [belief(0.3), belief(0.2, 0.3), *[belief(0.5, 0.2)] * 3, belief(0.5, 0.3), 0.72]
    assert sorted(moved.values()) == approx(expected, abs=why.error)


def test_a_refusal_names_only_what_works():
    kb = evshell.loads("frame a frame b evidence a @ 0.5 if a then b @ 0.5")
    with pytest.raises(evshell.LimitError) as refusal:
        kb.infer(route="sampling", exact=True).interval("b")
    assert "Without exact=True, the figures are estimated." in str(refusal.value)
    assert "mode='cf' gives figures." in str(refusal.value)
    assert "bayes" not in str(refusal.value)
    with pytest.raises(evshell.LimitError) as refusal:
        kb.infer(route="hierarchy", exact=True).report("a", "b", mode="ds")
    assert "Without exact" not in str(refusal.value)
