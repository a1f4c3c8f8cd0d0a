"""Cycles and reasoning by cases in the lattice route."""

import random
from itertools import product
from math import prod

import pytest
from pytest import approx

import evshell
from evshell.engine import OutOfReach

FRAMES = {"a": "yn", "b": "yn", "c": "yn", "d": "pqr", "goal": "wxyz"}


def knot(seed):
    """Rules wired at random, as (conditions, frame, values, mass), and their text."""
    rng = random.Random(seed)
    rules = []
    for _ in range(8):
        frame = rng.choice([*FRAMES, "goal"])
        read = rng.sample(sorted(set(FRAMES) - {"goal", frame}), rng.choice([0, 1, 1, 1, 2]))
        conditions = {v: FRAMES[v][rng.random() < 0.2] for v in read}
        values = FRAMES[frame][0] if rng.random() < 0.5 else rng.choice(FRAMES[frame])
        values += rng.choice(FRAMES[frame]) * (len(FRAMES[frame]) > 2)
        rules.append((conditions, frame, set(values), rng.choice([0.3, 0.6, 0.8, 1])))
    lines = [f"frame {name} = {{{', '.join(values)}}}" for name, values in FRAMES.items()]
    for conditions, frame, values, mass in rules:
        premise = " and ".join(f"{v} is {value}" for v, value in conditions.items())
        start = f"if {premise} then" if premise else "evidence"
        lines.append(f"{start} {frame} in {{{', '.join(sorted(values))}}} @ {mass}")
    return rules, "\n".join(lines)


def outcomes(rules):
    """The chance of each set of rules, with the worlds that it leaves, if there are any."""
    worlds = [dict(zip(FRAMES, values, strict=True)) for values in product(*FRAMES.values())]
    found = [(1.0, worlds)]
    for conditions, frame, values, mass in rules:

        def obeys(world):
            return world[frame] in values or not conditions.items() <= world.items()  # noqa: B023

        held = [(chance * mass, list(filter(obeys, left))) for chance, left in found]
        found = held + [(chance * (1 - mass), left) for chance, left in found]
    return [(chance, left) for chance, left in found if chance and left]


def test_knots_agree_with_brute_force():
    rewritten = {"cycles unrolled: 0": 0, "by cases: 0": 0}
    for seed in range(60):
        rules, text = knot(seed)
        found, kb = outcomes(rules), evshell.loads(text)
        surviving = sum(chance for chance, _ in found)
        for frame in ("goal", "a", "d") if found else ():
            result = kb.infer(route="lattice")
            try:
                intervals = result.intervals(frame)
            except OutOfReach:
                continue
            for value in FRAMES[frame]:
                tests = [(p, [world[frame] == value for world in left]) for p, left in found]
                expected = [sum(p for p, met in tests if f(met)) / surviving for f in (all, any)]
                assert intervals[value] == approx(expected, abs=1e-9), (seed, frame)
            assert result.conflict == approx(1 - surviving, abs=1e-9)
            plans = "".join(result.inference.plans)
            for none in rewritten:
                rewritten[none] += "unrolled" in plans and none not in plans
    assert min(rewritten.values()) > 20


@pytest.mark.parametrize("asked", [0, 150, 299])
def test_a_ring_with_evidence_at_two_places(asked):
    size, link = 300, 0.99
    text = "".join(f"frame n{i} if n{i} then n{(i + 1) % size} @ {link}\n" for i in range(size))
    result = evshell.loads(text + "evidence n100 @ 0.5 evidence n200 @ 0.4").infer(route="lattice")
    (near, first), (far, second) = sorted(
        [((asked - 100) % size, 0.5), ((asked - 200) % size, 0.4)]
    )
    belief = link**near * (first + (1 - first) * second * link ** (far - near))
    assert result.interval(f"n{asked}") == approx((belief, 1))


def test_cases_beside_a_long_chain():
    size = 200
    text = "frame goal = {x, y, z} frame coin evidence n0 @ 0.5\n"
    text += "".join(f"frame n{i} if n{i} then n{i + 1} @ 0.99\n" for i in range(size))
    text += (
        f"frame n{size} if coin and n{size} then goal is x @ 0.8 if not coin then goal is y @ 0.7"
    )
    result = evshell.loads(text).infer()
    assert result.interval("goal in {x, y}") == approx((prod([0.5, 0.99**size, 0.8, 0.7]), 1))
    assert "by the lattice route" in result.inference.plans[0]
