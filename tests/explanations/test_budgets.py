"""The short cuts that keep large explanations quick change no figure, and say what they skip."""

import random
from dataclasses import replace

import pytest
from pytest import approx

import evshell
from evshell.consult.explanations import sensitivity
from evshell.consult.inference import Inference
from evshell.consult.questions import stopping
from evshell.engine import Budget, OutOfReach
from evshell.engine.operations import variants


def many_rivals(seed):
    rng, values = random.Random(seed), [f"h{i}" for i in range(14)]
    lines = [f"frame d = {{{', '.join(values)}}}"]
    for _ in range(rng.randint(4, 20)):
        named = ", ".join(rng.sample(values, rng.choice([1, 1, 2, 5, 12])))
        lines.append(f"evidence d in {{{named}}} @ {rng.uniform(0.05, 0.95):.3f}")
    return evshell.loads("\n".join(lines))


@pytest.mark.parametrize("seed", range(25))
def test_passing_over_rivals_keeps_the_smallest_flips(seed, monkeypatch):
    def flips(nearest):
        monkeypatch.setattr(sensitivity, "NEAREST", nearest)
        return [abs(f.to - f.parameter.mass) for f in many_rivals(seed).infer().sensitivity().flips]

    few, every = flips(1), flips(100)
    assert few == approx(every[: max(len(few), 3)], abs=1e-8)


def test_a_distant_rival_can_be_the_first_to_draw_level():
    # `z` is ranked last, and is level with `h0` once their masses are equal.
    values = ", ".join(f"h{i}" for i in range(30))
    kb = evshell.loads(f"frame d = {{{values}, z}} evidence d is h0 @ 0.5 evidence d is z @ 0")
    flips = {f.parameter.mass: f for f in kb.infer().sensitivity().flips}
    assert flips[0].to == approx(0.5) and flips[0].proposition.holds == 1 << 30


def test_tables_loosened_one_at_a_time_equal_fresh_inferences(monkeypatch):
    whole, calls = variants.changed, []

    def refusing_at_first(*args, **keywords):
        calls.append(args)
        if len(calls) == 1:
            raise OutOfReach("too entangled")
        return whole(*args, **keywords)

    monkeypatch.setattr(variants, "changed", refusing_at_first)
    kb = evshell.load("asia")
    result = kb.infer({"dyspnoea": "yes", "asia": "yes"})
    why = result.why()
    rules = [e for e in why.sources if not e.name.startswith("answer:")]
    assert len(calls) > 1 and rules
    for each in rules:
        fewer = replace(kb, sources=tuple(s for s in kb.sources if s.name != each.name))
        (fresh,) = Inference(fewer, result.inference.answers).bounds([why.query.proposition])
        assert (each.bel_without, each.pl_without) == approx(fresh)


def chain(length):
    links = (f"frame f{i + 1} if f{i} then f{i + 1} @ 0.999" for i in range(length))
    return evshell.loads(f"frame f0 evidence f0 @ 0.5 {' '.join(links)}")


def test_a_long_chain_shows_some_conclusions_and_counts_the_rest():
    why = chain(310).infer().why()
    assert (len(why.findings), why.findings_left_out) == (6, 2)
    for finding in why.findings:
        depth = int(finding.proposition.variable.name[1:])
        assert finding.interval == approx((0.5 * 0.999**depth, 1))
    assert "Not shown: 2 more conclusions" in str(why)


def test_a_proof_past_its_ration_is_no_proof(monkeypatch):
    text = """frame d = {a, b} evidence d is a @ 0.7 input x = {p, q}
        if x is p then d is b @ 0.5 if x is q then d is b @ 0.5"""
    kb = evshell.loads(text)
    assert stopping.standing(Inference(kb, {})).settled
    monkeypatch.setattr(stopping, "MOST_PROVING", 0)
    monkeypatch.setattr(Budget, "QUICK", 0)
    assert not stopping.standing(Inference(kb, {})).settled
