"""One frame with many focal sets: each method against brute force, and its bounds."""

import random
from fractions import Fraction

import numpy as np
import pytest
from pytest import approx
from twin import generate

import evshell
from benchmarks.field_workloads import diagnosis, patient, random_signs
from evshell.engine import (
    Cases,
    Options,
    OutOfReach,
    WithMasses,
    Without,
    ground,
    limits,
    solve,
    vary,
)
from evshell.language.propositions import Is
from evshell.language.reading import read_proposition

UNPLANNED = {"PLANNED_INTERSECTIONS": 0, "FEW_INTERSECTIONS": 0}
SERIES = UNPLANNED | {"MOST_LISTED_RULES": -1}
ESTIMATING = SERIES | {"MOST_DOUBLINGS": -1, "FAST_FALL": 1e30}
FOCAL = Options(route="focal")


def force(patch, settings):
    for name, value in settings.items():
        patch.setattr(limits, name, value)


def clinic(seed, size, present=3, illnesses=1, cases=1):
    """A knowledge base, and some cases with every sign answered."""
    rng = random.Random(seed)
    signs = random_signs(size, rng)
    kb = evshell.loads(diagnosis(signs, 0.8))
    answers = [patient(signs, rng, present, len(signs), illnesses) for _ in range(cases)]
    return kb, [{sign: "yes" if seen else "no" for sign, seen in own.items()} for own in answers]


def questions(inference):
    """Every value, and some other sets."""
    frame = inference.kb.variables["disease"]
    masks = [1 << i for i in range(len(frame.values))]
    return [Is(frame, mask) for mask in [*masks, 0b111, 0b1010101, frame.everything - 1]]


def flat(found):
    return np.vstack([found.belief, found.plausibility, found.conflict])


def brute_force(inference, asked, without=None):
    """Dempster's rule on an array with a mass for every set of values."""
    size = len(asked[0].variable.values)
    sets, masses = np.arange(1 << size), np.zeros(1 << size)
    masses[-1] = 1
    for rule in inference.evidence.rules:
        if rule.name != without:
            claims = [p.holds if isinstance(p, Is) else sets[-1] for p in rule.outcomes]
            shares = zip(claims, rule.weights, strict=True)
            masses = sum(np.bincount(sets & claim, masses * w, len(sets)) for claim, w in shares)
    masses[0] = 0
    beliefs = [masses[sets & ~p.holds == 0].sum() for p in asked]
    plausibilities = [masses[sets & p.holds != 0].sum() for p in asked]
    return np.append(np.array(beliefs + plausibilities) / masses.sum(), 1 - masses.sum())[:, None]


@pytest.mark.parametrize("settings", [UNPLANNED, SERIES], ids=["listing", "series"])
@pytest.mark.parametrize("shape", ["one_frame", "hierarchy"])
def test_the_exact_methods_agree_with_the_twin(shape, settings, monkeypatch):
    force(monkeypatch, settings)
    compared = 0
    for model in (generate(seed, shape) for seed in range(400, 425)):
        kb = evshell.loads(model.text)
        asked = [read_proposition(kb, query).proposition for query in model.queries]
        for case in model.cases[:4]:
            twin = model.solve(case)
            evidence = kb.consult(case).inference.evidence
            try:
                found = solve(evidence, asked, options=FOCAL)
            except OutOfReach:
                continue
            assert found.total_conflict[0] == twin.total_conflict
            if not twin.total_conflict:
                expected = np.array([twin.interval(query) for query in model.queries], float)
                assert flat(found)[:, 0] == approx([*expected.T.flat, twin.conflict], abs=1e-9)
                assert not found.errors
                compared += 1
    assert compared > 40


@pytest.mark.parametrize(
    "settings",
    [
        {"SERIES_WORK": 1e5, "CLOSE_ENOUGH": 0.02},
        {"SERIES_WORK": 0, "LEADERS": (4,), "DRAWING_WORK": 0, "WANTED_BOUND": 0.01},
        {"MOST_LONE_STATES": 0, "DRAWING_WORK": 0, "WANTED_BOUND": 0.02},
    ],
    ids=["series", "series and draws", "draws"],
)
def test_the_bounds_cover_the_truth(settings, monkeypatch):
    force(monkeypatch, ESTIMATING | settings)
    worst = []
    for seed in range(40):
        kb, (case,) = clinic(seed, 12, present=1 + seed % 3, illnesses=1 + seed % 2)
        inference = kb.infer(case).inference
        asked = questions(inference)
        found = solve(inference.evidence, asked, options=Options(route="focal", seed=seed))
        errors = np.abs(flat(found) - brute_force(inference, asked))
        worst.append(errors.max() / max(found.bound, 1e-9))
    # The bound is for each figure, and yet it covers even the worst of a case nearly as often.
    assert np.mean(np.array(worst) <= 1) >= 0.85
    assert 0.05 < max(worst) < 2


@pytest.mark.parametrize(
    "settings",
    [UNPLANNED, SERIES, ESTIMATING | {"SERIES_WORK": 0, "LEADERS": (6,), "DRAWING_WORK": 1e6}],
    ids=["listing", "series", "draws"],
)
def test_variants_agree_with_brute_force(settings, monkeypatch):
    force(monkeypatch, settings)
    for seed in range(3):
        kb, (case,) = clinic(seed, 10)
        inference = kb.infer(case).inference
        asked, rules = questions(inference), inference.evidence.rules
        variants = [*(Without(r.name) for r in rules), WithMasses(rules[0].name, (0.0,))]
        found = vary(inference.evidence, asked, variants, FOCAL)
        expected = np.hstack([brute_force(inference, asked, each.name) for each in variants])
        assert flat(found) == approx(expected, abs=1e-9 + 1.5 * found.bound)
        assert found.bound < 0.02


def test_a_table_with_doubtful_answers_has_one_plan():
    kb, cases = clinic(1, 14, cases=20)
    rng = random.Random(1)
    doubtful = [
        {sign: f"{case[sign]} @ {rng.choice([0.6, 0.9, 1])}" for sign in rng.sample([*case], 15)}
        for case in cases
    ]
    inferences = [kb.infer(case).inference for case in doubtful]
    asked = questions(inferences[0])
    found = solve(ground(kb, Cases.of([each.answers for each in inferences])), asked)
    assert len(found.choices) == 1
    assert flat(found) == approx(np.hstack([brute_force(i, asked) for i in inferences]), abs=1e-9)


@pytest.mark.parametrize("size", [40, 100, 300])
def test_two_illnesses_with_every_sign_answered(size):
    kb, (case,) = clinic(size, size, present=size, illnesses=2)
    result = kb.infer(case)
    assert len(result.intervals("disease")) > 0.9 * size
    assert result.error <= 1e-4


def test_conflict_too_high_for_a_float():
    size, copies = 70, 30
    text = "frame f = {" + ", ".join(f"h{i}" for i in range(size)) + "}\n"
    pairs = [f"evidence f not in {{h{i}, h{(i + 1) % size}}} @ 0.999999\n" for i in range(size)]
    result = evshell.loads(text + "".join(pairs) * copies).infer(exact=True)
    # Two survivors are far rarer than one, and no value differs from another.
    assert result.interval("f is h3") == approx((1 / size, 1 / size), rel=1e-9)
    assert result.conflict == 1


def test_small_figures_keep_their_digits(monkeypatch):
    force(monkeypatch, UNPLANNED)
    text = """frame f = {a, b, c, d, e}
        evidence f in {a, b, c} @ 1e-9  evidence f is not b @ 1e-8  evidence f is not c @ 1e-7"""
    belief, _ = evshell.loads(text).infer(route="focal").interval("f is a")
    assert belief == approx(float(Fraction(1, 10**24)), rel=1e-12, abs=0)


def test_doubts_that_rules_share_are_pooled(monkeypatch):
    monkeypatch.setattr(limits, "MOST_SWITCHES", 0)
    text = """frame f = {a, b, c, d}  input s  input t  evidence f is not a @ 0.5
        if s then f in {a, b} @ 0.6  if s then f in {b, c} @ 0.5
        if t then f is d  if t then f is a @ 0.5"""
    result = evshell.loads(text).infer({"s": "yes @ 0.8", "t": "yes @ 0.4"}, route="conditioning")
    # By hand: s gives b 0.24, ab 0.24, bc 0.16 and ignorance 0.36; t gives d 0.2 and a clash 0.2.
    surviving = 0.6 + 0.2 * 0.36
    assert result.conflict == approx(1 - surviving)
    assert result.interval("f is b") == approx((0.6 * 0.36 / surviving, 0.6 / surviving))
    evidence, asked = result.inference.evidence, [Is(result.inference.kb.variables["f"], 0b10)]
    found = vary(evidence, asked, [Without("answer:t")], Options(route="conditioning"))
    assert flat(found)[:, 0] == approx([0.36, 1, 0])


def test_a_rule_for_each_disease_with_every_answer_in_doubt():
    rng = random.Random(5)
    signs = random_signs(40, rng)
    lines = ["frame disease = {" + ", ".join(f"d{i}" for i in range(40)) + "}"]
    for sign, weights in signs.items():
        lines += [f"input {sign}", f"if {sign} then disease in {{{', '.join(weights)}}} @ 0.8"]
        lines += [f"if not {sign} then disease is not {d} @ 0.6" for d in weights]
    case = patient(signs, rng, 80, 80, illnesses=2)
    answers = {sign: f"{'yes' if seen else 'no'} @ 0.95" for sign, seen in case.items()}
    result = evshell.loads("\n".join(lines)).infer(answers)
    assert max(bel for bel, _ in result.intervals("disease").values()) > 0.3
    assert result.error < 1e-3
