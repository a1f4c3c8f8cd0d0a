"""The whole way from text to figures, against brute force on generated knowledge bases."""

import pytest
from pytest import approx
from twin import SHAPES, generate

import evshell

SEEDS = {shape: 40 if shape == "any" else 12 for shape in SHAPES}


def close(expected):
    return approx(expected, rel=0, abs=1e-9)


def check_beliefs(model, result, twin):
    assert result.conflict == close(twin.conflict)
    for query in model.queries:
        bel, pl = result.interval(query)
        assert (bel, pl) == close(twin.interval(query)), query
        assert 0 <= bel <= pl <= 1, query
    for frame in model.frames:
        # The twin's masses sum to 1, which leaves none for a set that it does not list.
        found, expected = result.masses(frame), twin.masses(frame)
        assert {values: found[values] for values in expected} == close(expected), frame


def check_figures(model, found, expected):
    for query in model.queries:
        figure = expected(query)
        assert found(query) == (None if figure is None else close(figure)), query


def check(model, text):
    kb = evshell.loads(text)
    for case in model.cases:
        print(text, case, sep="\n")  # shown on failure
        twin = model.solve(case)
        if twin.total_conflict:
            with pytest.raises(evshell.TotalConflict):
                kb.infer(case).interval(model.queries[0])
            continue
        result = kb.infer(case)
        check_beliefs(model, result, twin)
        if twin.probability(model.queries[0]) is None:
            with pytest.raises(evshell.TotalConflict, match="prior"):
                result.probability(model.queries[0])
        else:
            check_figures(model, result.probability, twin.probability)
        check_figures(model, result.certainty, twin.certainty)


@pytest.mark.parametrize(("shape", "seed"), [(s, n) for s in SHAPES for n in range(SEEDS[s])])
def test_every_mode_agrees_with_the_twin(shape, seed):
    model = generate(seed, shape)
    check(model, model.text)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("shape", SHAPES)
def test_the_order_of_statements_changes_nothing(shape, seed):
    model = generate(seed, shape)
    check(model, model.shuffled(seed))
