"""Each route, forced in turn, against brute force."""

from contextlib import suppress

import pytest
from pytest import approx
from twin import SHAPES, generate

import evshell
from evshell.engine import OutOfReach, evaluation, limits
from evshell.engine.arithmetic.wide import Wide
from evshell.engine.simplifying import coarsening, narrowing
from evshell.language.reading import read_proposition

SUITED = {
    "lattice": ("one_frame", "hierarchy", "chain", "network", "any"),
    "hierarchy": ("one_frame", "hierarchy", "chain"),
    "focal": ("one_frame", "hierarchy"),
    "diagram": SHAPES,
}


def agreements(shape, seeds, **options):
    """How many intervals were compared; a route may decline a knowledge base."""
    compared = 0
    for seed in seeds:
        model = generate(seed, shape)
        kb = evshell.loads(model.text)
        for case in model.cases[1:4]:
            twin = model.solve(case)
            if twin.total_conflict:
                continue
            result = kb.infer(case, **options)
            try:
                result.report(*model.frames, mode="ds")  # all at once takes other paths than one
            except OutOfReach:
                assert options
            for query in model.queries:
                try:
                    found = result.interval(query)
                except OutOfReach:
                    assert options
                    continue
                assert found == approx(twin.interval(query), rel=0, abs=1e-9), (seed, case, query)
                assert result.conflict == approx(twin.conflict, rel=0, abs=1e-9), (seed, case)
                compared += 1
    return compared


@pytest.mark.parametrize(("route", "shape"), [(r, s) for r in SUITED for s in SUITED[r]])
def test_a_forced_route_agrees_with_the_twin(route, shape):
    assert agreements(shape, range(100, 110), route=route) > 30


@pytest.mark.parametrize("route", SUITED)
def test_wide_numbers_agree_with_the_twin(route, monkeypatch):
    monkeypatch.setattr(evaluation, "without_underflow", lambda compute, w: compute(Wide.of(w)))
    assert sum(agreements(shape, range(200, 203), route=route) for shape in SUITED[route]) > 30


@pytest.mark.parametrize("shape", SHAPES)
def test_narrowing_and_coarsening_change_no_figure(shape, monkeypatch):
    monkeypatch.setattr(narrowing, "_wide", lambda frames, most: len(frames) > 1)
    monkeypatch.setattr(limits, "SMALL_FRAME", 1)
    monkeypatch.setattr(coarsening, "_most_classes", lambda size: size)
    assert agreements(shape, range(300, 306)) > 30


def test_the_conditioning_route_agrees_with_the_twin():
    shapes = ("one_frame", "hierarchy", "chain", "any")
    assert sum(agreements(shape, range(100, 125), route="conditioning") for shape in shapes) > 100


def test_a_frame_with_a_prior_agrees_with_the_twin():
    compared = 0
    for model in (generate(seed, "one_frame") for seed in range(20)):
        twin = model.solve(model.cases[0])
        if twin.total_conflict or twin.probability(model.queries[0]) is None:
            continue
        result = evshell.loads(model.text).infer(route="network")
        found = [result.probability(query) for query in model.queries]
        assert found == approx([twin.probability(q) for q in model.queries], rel=0, abs=1e-9)
        compared += 1
    assert compared > 10


@pytest.mark.parametrize("shape", SHAPES)
def test_chaining_finds_the_worlds_that_elimination_does_or_gives_up(shape, monkeypatch):
    monkeypatch.setattr("evshell.engine.limits.WANTED_DRAWS", 1000)
    compared = 0
    for model in (generate(seed, shape) for seed in range(12)):
        kb, case = evshell.loads(model.text), model.cases[1]
        with suppress(OutOfReach, evshell.TotalConflict), monkeypatch.context() as patch:
            asked = [read_proposition(kb, query).proposition for query in model.queries]
            expected = kb.infer(case, route="sampling").inference.bounds(asked)
            chained = kb.infer(case, route="sampling")
            patch.setattr("evshell.engine.limits.LARGEST_DRAW_TABLE", 0)
            assert chained.inference.bounds(asked) == expected
            compared += 1
    assert compared or shape == "relations"


def test_the_sampler_s_bounds_cover_the_exact_answer(monkeypatch):
    monkeypatch.setattr("evshell.engine.limits.WANTED_DRAWS", 5000)
    covered = []
    for seed in range(30):
        model = generate(seed, "any")
        kb, case = evshell.loads(model.text), model.cases[1]
        twin = model.solve(case)
        if twin.total_conflict or twin.conflict > 0.9:
            continue
        for query in model.queries[::3]:
            result = kb.infer(case, route="sampling", seed=seed)
            found = [*result.interval(query), result.conflict]
            exact = [*twin.interval(query), twin.conflict]
            if twin.probability(query) is not None:
                found.append(result.probability(query))
                exact.append(twin.probability(query))
            assert result.error < 0.1
            assert found == approx(exact, abs=3 * result.error + 1e-9), (seed, query)
            pairs = zip(found, exact, strict=True)
            covered += [abs(a - b) <= result.error for a, b in pairs if 0.05 < b < 0.95]
    assert len(covered) > 100
    assert sum(covered) >= 0.95 * len(covered)
