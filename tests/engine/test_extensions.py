"""Networks that further rules extend, against enumeration in exact fractions."""

from fractions import Fraction

import pytest

import evshell
from evshell.engine import limits
from tests.engine.test_networks import Net, written

RULES = """
frame act
if x1 is v0 and x4 is not v0 then act @ 0.8
if x5 is v1 then not act @ 0.5
"""


def silent_for(world):
    return Fraction(1, 5) if world[1] == 0 and world[4] != 0 else 1


def silent_against(world):
    return Fraction(1, 2) if world[5] == 1 else 1


def surviving(world):
    return 1 - (1 - silent_for(world)) * (1 - silent_against(world))


def believed(world):
    return (1 - silent_for(world)) * silent_against(world)


@pytest.fixture(params=[64, 0], ids=["by the border", "by the rows"])
def by_border(request, monkeypatch):
    monkeypatch.setattr(limits, "SMALL_BORDER", request.param)
    monkeypatch.setattr(limits, "MOST_BORDER", request.param)
    return bool(request.param)


@pytest.mark.parametrize("seed", range(6))
def test_rules_that_conclude_a_further_frame(seed, by_border):
    net = Net(seed)
    case = net.possible_case()
    result = evshell.loads(net.text("table") + RULES).infer(written(case))
    total = net.mass(case, more=surviving)
    bel = net.mass(case, more=believed) / total
    pl_yes, pl_no = (net.mass(case, more=more) / total for more in (silent_against, silent_for))
    assert result.interval("act") == pytest.approx((bel, pl_yes), abs=1e-12)
    assert result.probability("act") == pytest.approx(pl_yes / (pl_yes + pl_no))
    assert result.conflict == pytest.approx(1 - total)
    assert result.masses("act").bel("yes") == pytest.approx(bel, abs=1e-12)
    for i in range(6):
        expected = net.chance(case, i, 0, more=surviving)
        assert result.interval(f"x{i} is v0") == pytest.approx((expected,) * 2, abs=1e-12)
        assert result.masses(f"x{i}").bel("v0") == pytest.approx(expected, abs=1e-12)
    both = net.mass(case, lambda world: world[1] == 1, more=believed) / total
    assert result.interval("act and x1 is v1")[0] == pytest.approx(both, abs=1e-12)
    assert any("and their tables" in line for line in result.report().plans) == by_border


@pytest.mark.parametrize("seed", range(4))
def test_a_table_of_cases(seed):
    net = Net(seed)
    cases = [net.case() for _ in range(70)]
    kb = evshell.loads(net.text("table") + RULES + "query act, x2")
    found = kb.batch({f"x{i}": [written(c).get(f"x{i}") for c in cases] for i in range(6)})
    for row, case in enumerate(cases[:20]):
        if total := net.mass(case, more=surviving):
            bel = net.mass(case, more=believed) / total
            assert found["act_yes_bel"][row] == pytest.approx(bel, abs=1e-12)
            expected = net.chance(case, 2, 0, more=surviving)
            assert found["x2_v0_pl"][row] == pytest.approx(expected, abs=1e-12)
        else:
            assert found["status"][row] != "ok"


def test_a_frame_that_stands_apart():
    net = Net(1)
    case = net.possible_case()
    result = evshell.loads(net.text("table") + "\nframe act\nevidence act @ 0.3").infer(
        written(case)
    )
    assert result.interval("act") == pytest.approx((0.3, 1))
    assert result.interval("x3 is v0") == pytest.approx((net.chance(case, 3, 0),) * 2)
    assert "and their tables" in result.report().plans[0]


def test_total_conflict_between_a_further_rule_and_the_answers():
    kb = evshell.loads(Net(1).text("table") + '\nframe act ask "Act?"\nif x0 is v0 then act')
    with pytest.raises(evshell.TotalConflict, match="then act"):
        kb.infer({"x0": "v0", "act": "no"})
