"""The planner's choice, its budget, and plans that are kept."""

import pickle
from concurrent.futures import ThreadPoolExecutor

import pytest
from pytest import approx

import evshell
from evshell.engine import Budget, Cases, OutOfReach, Plans, ground, limits, planner, solve
from evshell.language.reading import read_proposition

KB = evshell.loads(
    "frame illness = {cold, flu} number x evidence illness is cold @ 0.5"
    " evidence illness is flu @ x"
)
FLU = [read_proposition(KB, "illness is flu").proposition]


def solved(x, **keywords):
    return solve(ground(KB, Cases.one({"x": x})), FLU, **keywords)


def test_threads_share_one_plan_between_cases():
    plans = Plans()
    first = solved(0.6, plans=plans)
    masses = [i / 100 for i in range(1, 100)]
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(lambda x: solved(x, plans=plans), masses))
    assert [each.belief.item() for each in found] == approx([x / (2 - x) for x in masses])
    assert all(each.choices[0] is first.choices[0] for each in found)
    assert solved(0.6, plans=pickle.loads(pickle.dumps(plans))).choices[0] is not first.choices[0]


def test_a_much_cheaper_route_wins_over_an_earlier_one(monkeypatch):
    class Slow(planner.Lattice):
        def __init__(self, component, job):
            super().__init__(component, job)
            self.work = 10 * limits.QUICK_WORK

    monkeypatch.setitem(planner.EXACT, "lattice", Slow)
    found = solved(0.6)
    assert found.choices[0].route == "focal"
    assert found.belief.item() == approx(3 / 7)


def test_a_budget_holds_for_each_plan_and_for_all_calls():
    with pytest.raises(OutOfReach):
        solved(0.6, budget=Budget(each=1))
    budget = Budget(total=3 * Budget.PLANNING)  # two rules are planned in a call
    solved(0.6, budget=budget)
    with pytest.raises(evshell.LimitError):
        solved(0.6, budget=budget)
