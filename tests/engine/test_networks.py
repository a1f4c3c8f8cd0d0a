"""Bayesian networks, against enumeration in exact fractions."""

import pickle
import random
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction
from itertools import product
from math import log2, prod

import pytest

import evshell
from evshell.engine import limits


class Net:
    """A random network that can be written in three ways, and summed by brute force."""

    def __init__(self, seed, size=6):
        self.rng = rng = random.Random(seed)
        self.sizes = [rng.choice([2, 2, 3]) for _ in range(size)]
        self.parents = [rng.sample(range(i), min(i, rng.choice([0, 1, 2, 3]))) for i in range(size)]
        self.parents[1] = [0]
        self.tables = [
            {key: self.row(n, i == 1) for key in product(*(range(self.sizes[p]) for p in own))}
            for i, (n, own) in enumerate(zip(self.sizes, self.parents, strict=True))
        ]

    def row(self, size, positive):
        draw = self.rng.sample(range(1, 20), size - 1)
        if not positive and self.rng.random() < 0.2:
            draw[0] = 0
        cuts = [0, *sorted(draw), 20]
        return [Fraction(cuts[i + 1] - cuts[i], 20) for i in range(size)]

    def text(self, form):
        lines = []
        for i, (own, table) in enumerate(zip(self.parents, self.tables, strict=True)):
            values = ", ".join(f"v{k}" for k in range(self.sizes[i]))
            lines.append(f'frame x{i} = {{{values}}} ask "x{i}?"')
            if own and form == "table":
                lines.append(f"table x{i} given {', '.join(f'x{p}' for p in own)} [")
                for key, row in reversed(table.items()):
                    figures = " ".join(str(float(p)) for p in row)
                    lines.append(f"{', '.join(f'v{k}' for k in key)}: {figures}")
                lines.append("]")
                continue
            for key, row in table.items():
                claims = ", ".join(f"x{i} is v{k} @ {float(p)}" for k, p in enumerate(row))
                premise = " and ".join(f"x{p} is v{k}" for p, k in zip(own, key, strict=True))
                if own:
                    lines.append(f"if {premise} then {claims}")
                elif form == "priors":
                    shares = ", ".join(f"v{k}: {float(p)}" for k, p in enumerate(row))
                    lines.append(f"prior x{i} = {{{shares}}}")
                else:
                    lines.append(f"evidence {claims}")
        return "\n".join(lines)

    def case(self):
        """Plain, vague and doubtful answers, as sets of values and degrees."""
        rng = self.rng
        return {
            i: (rng.sample(range(self.sizes[i]), rng.randint(1, self.sizes[i] - 1)), degree)
            for i in rng.sample(range(len(self.sizes)), 3)
            for degree in [rng.choice([1, 1, Fraction(3, 4)])]
        }

    def mass(self, case, holds=lambda world: True, more=lambda world: 1):
        total = 0
        for world in filter(holds, product(*map(range, self.sizes))):
            rows = zip(self.tables, self.parents, world, strict=True)
            chance = prod(table[tuple(world[p] for p in own)][v] for table, own, v in rows)
            fit = prod(1 if world[i] in values else 1 - c for i, (values, c) in case.items())
            total += chance * fit * more(world)
        return total

    def chance(self, case, i, value, **more):
        part = self.mass(case, lambda world: world[i] == value, **more)
        return float(part / self.mass(case, **more))

    def possible_case(self):
        return next(case for case in iter(self.case, None) if self.mass(case))


def written(case):
    return {
        f"x{i}": "|".join(f"v{k}" for k in values) + f"@{float(degree)}"
        for i, (values, degree) in case.items()
    }


@pytest.fixture(params=[1, 512], ids=["a clique for each table", "shared cliques"])
def cliques(request, monkeypatch):
    monkeypatch.setattr(limits, "SMALL_CLIQUE", request.param)
    monkeypatch.setattr(limits, "LARGEST_READER", 64 * request.param)


@pytest.mark.parametrize("form", ["table", "rules", "priors"])
@pytest.mark.parametrize("seed", range(8))
def test_posteriors(seed, form, cliques):
    net = Net(seed)
    case = net.possible_case()
    result = evshell.loads(net.text(form)).infer(written(case))
    for i, size in enumerate(net.sizes):
        expected = net.chance(case, i, size - 1)
        assert result.probability(f"x{i} is v{size - 1}") == pytest.approx(expected, abs=1e-12)
        if form != "priors":
            assert result.intervals(f"x{i}")[f"v{size - 1}"] == pytest.approx((expected,) * 2)
    joint = net.mass(case, lambda w: w[0] == 0 or (w[3] != 1 and w[5] == 1)) / net.mass(case)
    text = "x0 is v0 or (x3 is not v1 and x5 is v1)"
    assert result.probability(text) == pytest.approx(float(joint))
    assert "network route" in result.inference.plans[0]
    if form != "priors":
        assert result.conflict == pytest.approx(float(1 - net.mass(case)))


@pytest.mark.parametrize("seed", range(8))
def test_a_rule_across_frames_weighs_the_worlds(seed, cliques):
    net = Net(seed)
    case = net.possible_case()
    kb = evshell.loads(net.text("table") + "\nif x5 is v0 then x2 is v1 or x0 is v1 @ 0.5")
    result = kb.infer(written(case), route="network")

    def more(world):
        return 1 if world[5] != 0 or 1 in (world[2], world[0]) else Fraction(1, 2)

    for i in range(6):
        expected = net.chance(case, i, 0, more=more)
        assert result.interval(f"x{i} is v0") == pytest.approx((expected,) * 2)


@pytest.mark.parametrize("seed", range(4))
def test_a_table_of_cases(seed, cliques):
    net = Net(seed)
    cases = [net.case() for _ in range(6)] * 2 + [{}]
    columns = {f"x{i}": [written(case).get(f"x{i}") for case in cases] for i in range(6)}
    found = evshell.loads(net.text("table") + "\nquery x2, x4").batch(columns)
    for row, case in enumerate(cases):
        assert (found["status"][row] == "total conflict") == (not net.mass(case))
        if net.mass(case):
            assert found["x4_v1_bel"][row] == pytest.approx(net.chance(case, 4, 1))


def test_threads_and_copies_share_a_knowledge_base():
    net = Net(1)
    kb, cases = evshell.loads(net.text("table")), [net.possible_case() for _ in range(8)]
    with ThreadPoolExecutor(4) as pool:
        found = pool.map(lambda case: kb.infer(written(case)).interval("x3 is v0")[0], cases)
        assert list(found) == pytest.approx([net.chance(case, 3, 0) for case in cases])
    copy = pickle.loads(pickle.dumps(kb))
    assert copy.infer().interval("x3 is v0")[0] == pytest.approx(net.chance({}, 3, 0))


def test_findings_far_below_the_smallest_float():
    """401 signs for and 400 against leave the odds of one: 1e-3 to 1e-6."""
    signs = [
        f'frame s{i} ask "?" table s{i} given ill [\n{a}: .001 .999\n{b}: .000001 .999999\n]'
        for i, (a, b) in enumerate([("yes", "no")] * 401 + [("no", "yes")] * 400)
    ]
    kb = evshell.loads("\n".join(["frame ill evidence ill @ 0.5, not ill @ 0.5", *signs]))
    result = kb.infer({f"s{i}": "yes" for i in range(801)})
    assert result.interval("ill") == pytest.approx((1000 / 1001,) * 2, rel=1e-9)


RAIN = """frame rain ask "Rain?"
frame wet ask "Wet?"
frame cold ask "Cold?"
evidence rain @ 0.2, not rain @ 0.8
evidence cold @ 0.5, not cold @ 0.5
table wet given rain [
  yes: 1 0   # always ]
  no: 0.25, 0.75
]
"""


def test_impossible_answers_are_named():
    kb = evshell.loads(RAIN)
    answers = {"cold": "yes", "rain": "yes", "wet": "no"}
    with pytest.raises(evshell.TotalConflict) as caught:
        kb.infer(answers)
    assert set(caught.value.clash) == {"answer:rain", "answer:wet"}
    assert kb.conflicts(answers).total


def test_a_table_is_its_rules_in_copies_saved_files_and_certainty_factors(tmp_path):
    (tmp_path / "rain.ev").write_text(RAIN)
    kb = evshell.loads('include "rain.ev" as a\ninclude "rain.ev" as b', include=tmp_path)
    kb.consult({"a.wet": "yes"}).save(tmp_path / "saved.ev")
    result = evshell.load(tmp_path / "saved.ev").resume().result
    assert result.interval("a.rain") == pytest.approx((0.5, 0.5))  # 0.2 / (0.2 + 0.8 * 0.25)
    assert result.interval("b.rain") == pytest.approx((0.2, 0.2))
    assert result.certainty("b.wet") == pytest.approx(-0.3)  # (0.25 - 0.75) * (0.8 - 0.2)
    assert not kb.lint()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("0.25, 0.75", "0.25 0.65", ":8:3: error: this row sums to 0.9"),
        ("0.25, 0.75", "25 75", "lies from 0 to 1"),
        ("0.25, 0.75", "0,25 0,75", "decimals take a point"),
        ("0.25, 0.75", "nan 1", "`nan` is not a number"),
        ("  no:", "  nope:", "`nope`"),
        ("  no:", "  YES:", "given twice"),
        ("  no:", "  no, no:", "one value for each"),
        ("  no:", "  no", "then `:`"),
        ("  no: 0.25, 0.75\n", "", "no row for `no`"),
        ("given rain", "given wet", "listed twice"),
        ("frame rain", "input rain", "`rain` is not a frame"),
        ("\n]", "\n", "no closing `]`"),
        ("\n]", "\n] table wet given cold [yes: 1 0\nno: 1 0]", "already has a table"),
    ],
)
def test_a_bad_table_is_an_error(old, new, message):
    with pytest.raises(evshell.Error) as caught:
        evshell.loads(RAIN.replace(old, new))
    assert message in str(caught.value)


@pytest.mark.parametrize("form", ["table", "rules"])
@pytest.mark.parametrize("seed", range(5))
def test_explanations(seed, form, cliques):
    net = Net(seed, 5)
    case = net.possible_case()
    asked = max(set(range(5)) - set(case))
    result = evshell.loads(net.text(form) + f"\nquery x{asked}").infer(written(case))
    now, text = net.chance(case, asked, 0), f"x{asked} is v0"

    def fewer(name):
        return {i: answer for i, answer in case.items() if f"answer:x{i}" != name}

    why = result.why(text)
    moving = {f"answer:x{i}": net.chance(fewer(f"answer:x{i}"), asked, 0) for i in case}
    moving = {name: chance for name, chance in moving.items() if chance != now}
    assert {each.name: each.bel_without for each in why.sources} == pytest.approx(moving)
    assert why.network.at_first == pytest.approx(net.chance({}, asked, 0))
    for each in result.conflicts().network.surprises:
        expected = net.mass(case) / net.mass(fewer(each.contributor.name))
        assert each.given_others == pytest.approx(float(expected))

    def with_entry(parameter, mass):
        rule, changed = parameter.contributor, Net(seed, 5)
        claim = rule.claims[parameter.claim].conclusion
        i, value = int(claim.variable.name[1]), claim.mask.bit_length() - 1
        parts = getattr(rule.premise, "parts", [rule.premise])
        row = changed.tables[i][tuple(p.mask.bit_length() - 1 for p in parts)]
        row[:] = [
            mass if k == value else p * (1 - mass) / (1 - row[value]) for k, p in enumerate(row)
        ]
        return changed

    found = result.sensitivity(text)
    for swing in found.swings[:3]:
        expected = with_entry(swing.parameter, Fraction(1, 10**14)).chance(case, asked, 0)
        assert swing.at_zero[0] == pytest.approx(expected, abs=1e-9)
    for flip in found.flips[:3]:
        changed = with_entry(flip.parameter, Fraction(flip.to))
        leader, rival = int(found.verdict.best[0][1]), flip.proposition.mask.bit_length() - 1
        assert changed.chance(case, asked, leader) == pytest.approx(
            changed.chance(case, asked, rival)
        )


def test_the_next_question_is_worth_its_information():
    """Wet has chance 0.4 and then leaves even odds on rain; dry rules rain out."""
    (question,) = evshell.loads(RAIN).consult().with_focus("rain").next_questions()
    entropy = -0.2 * log2(0.2) - 0.8 * log2(0.8)
    assert (question.name, question.worth) == ("wet", pytest.approx(entropy - 0.4))
