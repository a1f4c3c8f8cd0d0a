"""A block of cases gives what the brute-force twin gives for each."""

import numpy as np
import pytest
from pytest import approx
from twin import SHAPES, generate

import evshell
from evshell.engine import BlockSolver
from evshell.engine.cases import Cases
from evshell.language.answers import parse_answers
from evshell.language.reading import read_proposition


@pytest.mark.parametrize("way", ["arrays", "unrolled", "one by one"])
@pytest.mark.parametrize("shape", SHAPES)
def test_a_block_agrees_with_the_twin(shape, way, monkeypatch):
    if way == "unrolled":
        monkeypatch.setattr("evshell.engine.limits.MANY_CASES", 2)
    if way == "one by one":
        monkeypatch.setattr("evshell.engine.limits.BLOCK_WORK", 0)
        monkeypatch.setattr("evshell.engine.limits.BLOCK_RULE_WORK", 0)
    for seed in range(400, 410 if way == "arrays" else 405):
        model = generate(seed, shape)
        kb = evshell.loads(model.text)
        solve = BlockSolver(
            kb, [read_proposition(kb, q).proposition for q in model.queries], ("ds", "bayes")
        )
        figures = solve(Cases.of([parse_answers(kb, case) for case in model.cases] * 2))
        for i, case in enumerate(model.cases):
            twin = model.solve(case)
            assert figures.total_conflict[i] == twin.total_conflict, (seed, case)
            assert figures.conflict[i] == approx(twin.conflict, abs=1e-9), (seed, case)
            found = np.stack([figures.belief, figures.plausibility, figures.probability])[:, :, i].T
            if twin.total_conflict:
                assert np.isnan(found).all()
                continue
            expected = np.array(
                [(*twin.interval(q), twin.probability(q)) for q in model.queries], float
            )
            assert found == approx(expected, rel=0, abs=1e-9, nan_ok=True), (seed, case)


def test_a_bad_mass_marks_its_own_case_alone():
    kb = evshell.loads("frame f number x rule r: if x < 5 then f @ x")
    solve = BlockSolver(kb, [read_proposition(kb, "f").proposition])
    cases = Cases(4, {}, {"x": np.array([0.25, 2, 7, np.nan])})
    figures = solve(cases)
    assert figures.invalid.tolist() == [False, True, False, False]
    assert figures.belief[0] == approx([0.25, np.nan, 0, 0], nan_ok=True)
    assert "in r, a mass is 2" in solve.fault(cases, 1)


def test_a_block_of_one_row_is_planned_from_what_fires_in_it():
    """With all its rules firing this has 2 ** 40 focal sets; with one, two."""
    values = ", ".join(f"h{i}" for i in range(41))
    text = f"frame f = {{{values}}}\n" + "".join(
        f"input s{i} if s{i} then f not in {{h{i}, h{i + 1}}} @ 0.3, f is not h{i // 2} @ 0.2\n"
        for i in range(40)
    )
    columns = {f"s{i}": np.array([i == 10]) for i in range(40)}
    found = evshell.loads(text).batch(columns, exact=True)
    assert (found["f_h11_pl"][0], found["f_h5_pl"][0]) == approx((0.7, 0.8))
