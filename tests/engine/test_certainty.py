import math
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from pytest import approx
from twin import SHAPES, generate

from evshell import engine
from evshell.engine import Cases, Options, ground, trace
from evshell.errors import Error
from evshell.language.answers import parse_answers
from evshell.language.reading import read_proposition, read_text

CONFORMANCE = Path(__file__).parents[1] / "conformance"


def certainties(kb, cases, asked, threshold=0.2):
    return engine.solve(ground(kb, cases), asked, ("cf",), Options(threshold=threshold))


def solve(text, queries, *cases, **options):
    kb = read_text(text)
    rows = [parse_answers(kb, case) for case in cases or [{}]]
    block = Cases.of(rows) if rows[1:] else Cases.one(rows[0])
    return certainties(kb, block, [read_proposition(kb, q).proposition for q in queries], **options)


def factor(text, query, case=None, **options):
    return solve(text, [query], case or {}, **options).certainty.item()


def same(found, expected):
    np.testing.assert_allclose(found, np.array(expected, float), rtol=0, atol=1e-9)


@pytest.mark.parametrize("seed", range(25))
@pytest.mark.parametrize("shape", SHAPES)
def test_single_cases_blocks_and_traces_agree_with_the_twin(shape, seed):
    g = generate(seed, shape)
    threshold = ("0.2", "0", "0.5")[seed % 3]
    kb = read_text(g.shuffled(seed))
    asked = [read_proposition(kb, q).proposition for q in g.queries]
    rows = [parse_answers(kb, case) for case in g.cases]
    block = certainties(kb, Cases.of(rows), asked, float(threshold))
    assert not block.invalid.any()
    for case, answers, column in zip(g.cases, rows, block.certainty.T, strict=True):
        twin = g.solve(case, threshold=threshold)
        expected = [twin.certainty(q) for q in g.queries]
        alone = certainties(kb, Cases.one(answers), asked, float(threshold))
        same(column, expected)
        same(alone.certainty[:, 0], expected)
        assert bool(alone.reasons) == (None in expected)
        working = trace(kb, answers, float(threshold))
        for (frame, value), after in {(s.frame, s.value): s.after for s in working.steps}.items():
            if final := working.factors[frame.name]:
                query = frame.name if value == "yes" else f"{frame.name} is {value}"
                same([after, final[frame.values.index(value)]], [twin.certainty(query)] * 2)


@pytest.mark.parametrize("name", ["emycin", "ignorance", "meaning"])
def test_conformance_figures(name):
    kb = read_text((CONFORMANCE / f"{name}.ev").read_text(encoding="utf-8"))
    expected = [(case, e) for case in kb.cases for e in case.expectations if e.mode == "cf"]
    assert expected
    for case, e in expected:
        found = certainties(kb, Cases.one(case.answers), [e.query.proposition])
        assert found.certainty.item() == approx(e.figures[0], abs=e.within)


def test_factors_that_round_to_one_are_not_certain():
    text = "frame a frame b frame c if a then c if b then not c\n"
    text += "evidence a @ 0.9\n" * 1001 + "evidence b @ 0.9\n" * 1000
    assert factor(text, "c") == approx(0.9)


def test_shares_that_sum_to_one_are_certain():
    claims = "x is a @ 0.7, x in {a, b} @ 0.2, x in {a, c} @ 0.1"
    text = f"frame x = {{a, b, c}} evidence pro: {claims} evidence con: x is not a"
    found = solve(text, ["x is b"])
    assert math.isnan(found.certainty.item())
    assert found.reasons == ("con and pro give x is a both +1 and -1, which cannot be combined.",)


def test_a_premise_must_exceed_the_threshold():
    text = "input i frame a if i then a @ 0.5"
    assert factor(text, "a", {"i": "yes @ 0.2"}) == 0
    assert factor(text, "a", {"i": "yes @ 0.21"}) == approx(0.105)
    assert factor(text, "a", {"i": "yes @ 0.2"}, threshold=0.1) == approx(0.1)
    with pytest.raises(Error, match="threshold"):
        factor(text, "a", threshold=math.nan)


LOOP = """input i input j frame a frame b frame c frame apart
evidence a @ 0.5 evidence b @ 0.4 evidence apart @ 0.3
rule there: if i and a then b rule back: if j and b then a rule on: if b then c @ 0.5"""


def test_a_silent_rule_makes_no_cycle():
    found = solve(LOOP, ["a", "c"], {"i": "yes"}, {"j": "yes"}, {"i": "yes", "j": "yes"})
    same(found.certainty, [[0.5, 0.7, None], [0.35, 0.2, None]])
    found = solve(LOOP, ["a", "c"], {"i": "yes", "j": "yes"})
    assert found.reasons == ("back and there make a cycle, which has no certainty factor.",)


def test_factors_that_cancel_leave_nothing():
    text = "frame a evidence a @ 0.3 evidence a @ 0.5 evidence not a @ 0.65"
    assert factor(text, "a") == 0
    assert trace(read_text(text), {}).steps[-1].after == 0
    assert factor("frame a evidence a @ 1e-20", "a") == approx(1e-20, abs=0)


def test_a_silent_rule_is_not_reported_in_a_cycle():
    text = LOOP + " evidence tie: a or b"
    found = solve(text, ["a", "b"], {"i": "yes"})
    assert found.reasons == ("tie relates several frames, which certainty factors cannot express.",)


def test_trouble_elsewhere_is_not_reported():
    found = solve(LOOP, ["apart"], {"i": "yes", "j": "yes"})
    same(found.certainty, [[0.3]])
    assert found.reasons == ()


def test_invalid_masses_mark_their_case_alone():
    text = "number d frame a if d < 300 then a @ (300 - d) / 300"
    found = solve(text, ["a"], {"d": "150"}, {"d": "400"}, {"d": "-30"}, {})
    assert found.invalid.tolist() == [False, False, True, False]
    same(found.certainty[0, [0, 1, 3]], [0.5, 0, 0])
    with pytest.raises(Error, match=r"1\.1"):
        trace(read_text(text), {"d": -30.0})


def test_a_long_chain():
    text = "".join(f"frame s{i + 1} if s{i} then s{i + 1} @ 0.9999\n" for i in range(2000))
    assert factor(text + "frame s0 evidence s0", "s2000") == approx(0.9999**2000)


def test_a_block_of_no_cases():
    kb = read_text(LOOP)
    empty = replace(Cases.one({}), count=0)
    assert certainties(kb, empty, [kb.queries[0].proposition]).certainty.shape == (1, 0)


def test_the_trace_shows_each_rule_and_step():
    kb = read_text(
        """input i input j input k frame a
        rule pro: if i then a @ 0.5  rule weak: if j then a  rule mute: if k then a
        evidence con: not a @ 0.2"""
    )
    working = trace(kb, parse_answers(kb, {"i": "yes @ 0.8", "j": "yes @ 0.1"}))
    assert [f.outcome for f in working.firings] == ["fired", "under threshold", "silent", "fired"]
    same([f.premise for f in working.firings], [0.8, 0.1, 0, 1])
    figures = [(s.before, s.contribution, s.after) for s in working.steps]
    same(figures, [(0, 0.4, 0.4), (0.4, -0.2, 0.25)])
    same(working.factors["a"], [0.25, -0.25])
