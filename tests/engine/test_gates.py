"""Fault trees and other gates: against brute force, closed forms and published figures."""

import csv
import random
import sys
from fractions import Fraction
from math import comb
from pathlib import Path

import pytest
from pytest import approx
from twin import Model
from twin.syntax import YES_NO, Count, In, Join, Not, Source

import evshell
from evshell.engine import limits
from evshell.engine.arithmetic.wide import Wide
from evshell.engine.routes.gates import building, plan

ROOT = Path(__file__).parent.parent.parent
TREES = ROOT.parent / "shared" / "data" / "fault_trees"
sys.path.insert(0, str(ROOT))

from benchmarks.field_workloads import fault_tree  # noqa: E402


def close(expected, digits=9):
    return approx(expected, rel=10.0**-digits, abs=0)


def random_tree(seed):
    """Events of every kind under gates of every kind, with a few other rules and some answers."""
    rng, model = random.Random(seed), Model()
    conditions = []
    for name in "e0", "e1", "e2", "e3":
        values = model.frames[name] = ("a", "b", "c") if rng.random() < 0.15 else YES_NO
        first, second = In(name, values[:1]), In(name, values[1:])
        conditions.append(first)
        for i in range(rng.choice([0, 1, 1, 1, 1, 2])):
            rest = rng.choice(["0.9999997", "0.9999997", "0.6", None])
            claims = ((first, "0.0000003"), (second, rest)) if rest else ((second, "0.3"),)
            model.sources.append(Source(f"{name}_{i}", None, claims))
    for name in "g0", "g1", "g2", "g3":
        parts = rng.sample(conditions, rng.choice([2, 3, 3, 4]))
        parts = tuple(Not(part) if rng.random() < 0.1 * (seed % 3) else part for part in parts)
        count = Count(
            rng.choice(["at least", "at least", "exactly"]), len(parts) // 2 + seed % 2, parts
        )
        body = rng.choice([Join("and", parts), Join("or", parts), count, count.written_out()])
        model.frames[name] = YES_NO
        model.sources.append(Source(f"{name}_on", body, ((In(name), "1"),)))
        model.sources.append(Source(f"{name}_off", Not(body), ((Not(In(name)), "1"),)))
        conditions.append(In(name))
    if rng.random() < 0.3:
        cause, effect = rng.sample(conditions, 2)
        model.sources.append(Source("common", cause, ((effect, "0.2"), (Not(effect), "0.1"))))
    model.asked = list(model.frames)
    for p in In("g3"), Not(In("g3")), In("g1"), conditions[0], Join("and", (In("g2"), In("g3"))):
        model.query(p)
    model.query(Not(conditions[1]))
    for answered in [], ["g3"], rng.sample(model.asked, 2):
        model.cases.append(
            {name: rng.choice(model.frames[name]) + rng.choice(["", "@0.8"]) for name in answered}
        )
    return model


@pytest.fixture(params=["plain", "native", "wide"])
def built(request, monkeypatch):
    """The diagrams that a test has run, by each maker and in each arithmetic."""
    if request.param == "native":
        pytest.importorskip("oxidd")
        monkeypatch.setattr(limits, "TINY_DIAGRAM", -1)
    else:
        monkeypatch.setattr(building, "find_spec", lambda name: None)
    if request.param == "wide":
        for module in "evaluation", "operations.gradients":
            patched = f"evshell.engine.{module}.without_underflow"
            monkeypatch.setattr(patched, lambda compute, weights: compute(Wide.of(weights)))
    monkeypatch.setattr(limits, "FEW_EVENTS", 1)
    found, evaluate = [], plan.Gates.evaluate
    monkeypatch.setattr(plan.Gates, "evaluate", lambda *a: found.append(a[0]) or evaluate(*a))
    return found


def test_gates_agree_with_the_twin_to_nine_digits(built):
    for model in map(random_tree, range(12)):
        kb = evshell.loads(model.text)
        for case in model.cases:
            twin = model.solve(case)
            if twin.total_conflict:
                with pytest.raises(evshell.TotalConflict):
                    kb.infer(case)
                continue
            together = kb.infer(case)
            together.report(*model.frames, mode="ds")
            events = kb.infer(case)
            events.report("e0", "e1", "e2", "e3", mode="ds")
            assert together.conflict == approx(twin.conflict, abs=1e-12)
            for query in model.queries:
                for result in together, events, kb.infer(case):
                    before = len(built)
                    found = result.interval(query)
                    exact = close(twin.interval(query))
                    # A gate that comes to a constant, or that is pruned, leaves no tree.
                    rough = approx(twin.interval(query), abs=1e-9)
                    assert found == (exact if len(built) > before else rough), (model.text, case)
                if (probability := twin.probability(query)) is not None:
                    assert together.probability(query) == approx(probability, abs=1e-9)
    assert len(built) > 200


def test_the_sources_of_a_tree_are_taken_out_as_the_twin_takes_them(built, monkeypatch):
    monkeypatch.setattr(limits, "FEW_GATES", 0)
    monkeypatch.setattr(limits, "DOUBTED_AT_ONCE", 2)
    compared = 0
    for model in map(random_tree, range(30, 40)):
        for case in model.cases:
            if not model.solve(case).total_conflict:
                for effect in evshell.loads(model.text).infer(case).why("g3").sources:
                    expected = model.solve(case, without=effect.name).interval("g3")
                    found = effect.bel_without, effect.pl_without
                    assert found == approx(expected, abs=1e-9), (model.text, case, effect.name)
                    compared += 1
    assert compared > 50


def test_a_table_of_cases_and_the_masses_of_a_gate_agree_with_the_twin(built):
    for model in map(random_tree, range(50, 65)):
        kb = evshell.loads(model.text + "query g3 is yes")
        names = model.asked
        table = kb.batch({name: [case.get(name) for case in model.cases] for name in names})
        for row, case in enumerate(model.cases):
            if not (twin := model.solve(case)).total_conflict:
                found = table["g3_yes_bel"][row], table["g3_yes_pl"][row]
                assert found == approx(twin.interval("g3"), abs=1e-9)
                masses = kb.infer(case).masses("g3")
                for values, mass in twin.masses("g3").items():
                    assert masses[values] == approx(mass, abs=1e-9)
    assert built


def tree(gates, low, high):
    events = [f"frame {e}\nevidence {e} @ {low[e]!r}, not {e} @ {1 - high[e]!r}" for e in low]
    rules = [f"frame {g}\nif {p} then {g}\nif not ({p}) then not {g}" for g, p in gates.items()]
    return evshell.loads("\n".join(events + rules))


def test_a_rare_bel_keeps_its_digits_beside_a_large_pl():
    names = [f"e{i}" for i in range(40)]
    vote = {"top": f"at least 6 of ({', '.join(names)})"}
    result = tree(vote, dict.fromkeys(names, 1e-9), dict.fromkeys(names, 0.25)).infer()

    def six_or_more(p):
        return sum(comb(40, k) * p**k * (1 - p) ** (40 - k) for k in range(6, 41))

    expected = six_or_more(Fraction(1, 10**9)), six_or_more(Fraction(1, 4))
    assert result.interval("top") == close(expected)


def test_what_is_left_without_the_main_cause_keeps_its_digits():
    chances = {"main": 0.5} | {f"e{i}": 1e-3 for i in range(10)}
    gates = {f"g{i}": f"e{i} and {f'g{i + 1}' if i < 8 else 'e9'}" for i in range(9)}
    why = tree(gates | {"top": "main or g0"}, chances, chances).infer().why("top")
    assert (why.sources[0].bel_without, why.sources[0].pl_without) == close((1e-30, 1))


def test_a_long_chain_of_gates_is_exact(built):
    chances = {f"e{i}": 1e-6 for i in range(1500)}
    gates = {f"g{i}": f"e{i} or {f'g{i - 1}' if i > 1 else 'e0'}" for i in range(1, 1500)}
    expected = 1 - (1 - Fraction(1, 10**6)) ** 1500
    assert tree(gates, chances, chances).infer().interval("g1499") == close((expected,) * 2)


def test_a_diagram_that_outgrows_its_cap_on_another_thread_is_tried_again(monkeypatch):
    pytest.importorskip("oxidd")
    monkeypatch.setattr(limits, "TINY_DIAGRAM", -1)
    monkeypatch.setattr(limits, "REPORTED_WORK", 0)
    monkeypatch.setattr(limits, "DIAGRAM_ROUNDS", ((16, 7), (4096, 1)))
    chances = {f"e{i}": 0.5 for i in range(21)}
    result = tree({"top": f"at least 11 of ({', '.join(chances)})"}, chances, chances).infer()
    assert result.interval("top") == approx((0.5, 0.5))
    assert "1 gate that" in str(result.report("top").plans)


def test_gates_in_a_circle_are_not_taken_to_be_determined():
    kb = tree({"a": "e or b", "b": "a and f"}, {"e": 0.2, "f": 0.5}, {"e": 0.2, "f": 0.5})
    # With f and without e, a and b may be both true or both false.
    assert kb.infer().interval("a") == approx((0.2, 0.6))


@pytest.mark.skipif(not TREES.exists(), reason="the Aralia fault trees are not at hand")
@pytest.mark.parametrize("name", ["baobab1", "das9209", "edf9206", "isp9601", "isp9607"])
@pytest.mark.parametrize("native", [False, True])
def test_the_aralia_trees_to_nine_digits(name, native, monkeypatch):
    if not native:
        monkeypatch.setattr(building, "find_spec", lambda name: None)
    answers = csv.DictReader((TREES / "answers.csv").read_text().splitlines())
    known = next(row for row in answers if row["tree"] == name)
    for imprecise, columns in (False, ["probability"] * 2), (True, ["bel", "pl"]):
        kb = evshell.loads(fault_tree(TREES / f"{name}.xml.gz", imprecise))
        (row,) = kb.infer(exact=True).report().rows
        assert row.figures["ds"] == close(tuple(float(known[column]) for column in columns))
