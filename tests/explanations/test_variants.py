"""Every variant that comes from the gradient equals brute force, or a fresh inference."""

import random
from dataclasses import replace

import numpy as np
import pytest
from pytest import approx
from twin import SHAPES, generate

import evshell
from evshell.consult.explanations.contributors import Contributors
from evshell.consult.explanations.contributors import varied as vary
from evshell.consult.inference import Inference
from evshell.engine import WithAnswers, WithMasses, Without
from evshell.language.answers import parse_answers
from evshell.language.expressions import Constant
from evshell.language.model import Claim
from evshell.language.reading import read_proposition

SEEDS = [(shape, seed) for shape in SHAPES for seed in range(10 if shape == "any" else 3)]


def cases(shape, seed):
    model = generate(seed, shape)
    kb = evshell.loads(model.text)
    asked = [read_proposition(kb, query).proposition for query in model.queries]
    for case in model.cases:
        print(model.text, case, sep="\n")  # shown on failure
        yield model, case, Inference(kb, parse_answers(kb, case)), asked


def check(varied, row, conflict, intervals):
    assert varied.conflict[row] == approx(conflict, abs=1e-9)
    if intervals is None:
        assert np.isnan(varied.belief[:, row]).all()
    else:
        found = np.stack([varied.belief[:, row], varied.plausibility[:, row]], 1)
        assert found == approx(np.array(intervals), abs=1e-9)


@pytest.mark.parametrize(("shape", "seed"), SEEDS)
def test_without_a_source_or_answer_equals_the_twin(shape, seed):
    for model, case, inference, asked in cases(shape, seed):
        names = [source.name for source in model.sources] + [f"answer:{name}" for name in case]
        varied = vary(inference, asked, [Without(name) for name in names])
        for row, name in enumerate(names):
            twin = model.solve(case, without=name)
            intervals = None if twin.total_conflict else list(map(twin.interval, model.queries))
            check(varied, row, twin.conflict, intervals)


def afresh(kb, answers, asked):
    inference = Inference(kb, answers)
    try:
        return inference.conflict, inference.bounds(asked)
    except evshell.TotalConflict:
        return 1.0, None


@pytest.mark.parametrize(("shape", "seed"), SEEDS)
def test_other_masses_and_answers_equal_a_fresh_inference(shape, seed):
    rng = random.Random(seed)
    for _, _, inference, asked in cases(shape, seed):
        kb, answers = inference.kb, inference.answers
        variants, expected = [], []
        for source in Contributors(inference).sources[:5]:
            cuts = sorted(rng.choice([0, 1, rng.random()]) for _ in source.claims)
            masses = tuple(np.diff([0.0, *cuts]).tolist())
            pairs = zip(source.claims, masses, strict=True)
            claims = tuple(Claim(claim.conclusion, Constant(mass)) for claim, mass in pairs)
            other = replace(source, claims=claims, reliability=Constant(1.0))
            sources = tuple(other if each is source else each for each in kb.sources)
            variants.append(WithMasses(source.name, masses))
            expected.append(afresh(replace(kb, sources=sources), answers, asked))
        for name in list(answers)[:2]:
            variants.append(WithAnswers({name: None}))
            expected.append(afresh(kb, {n: a for n, a in answers.items() if n != name}, asked))
        varied = vary(inference, asked, variants)
        for row, (conflict, intervals) in enumerate(expected):
            check(varied, row, conflict, intervals)


def test_a_surviving_mass_below_the_smallest_float():
    lines = [f"evidence {side}{i}: x is {side} @ 0.9" for side in "ab" for i in range(400)]
    kb = evshell.loads("frame x = {a, b}\n" + "\n".join(lines))
    asked = [read_proposition(kb, "x is a").proposition]
    varied = vary(Inference(kb, {}), asked, [Without("a0"), Without("b7")])
    assert varied.belief[0] == approx([1 / 11, 10 / 11])  # odds of 0.1 to 1


def test_answers_that_tie_many_faults_together():
    """Loosened all at once, they would be out of exact reach."""
    rng, signs = random.Random(1), [f"s{i}" for i in range(120)]
    rules = [(f, s) for f in range(60) for s in rng.sample(signs, 8)]
    lines = [*(f"frame f{f}" for f in range(60)), *(f"input {s}" for s in signs)]
    lines += [
        f"rule f{f}_{s}: if {s} then f{f} is {'no' if i % 8 == 0 else 'yes'} @ 0.5"
        for i, (f, s) in enumerate(rules)
    ]
    kb = evshell.loads("\n".join(lines))
    inference = Inference(kb, parse_answers(kb, dict.fromkeys(signs, "yes")))
    against, supporting = rules[0][1], rules[1][1]
    names = [f"answer:{against}", f"answer:{supporting}", f"f0_{supporting}"]
    others = [f"answer:{sign}" for sign in signs]
    asked = [read_proposition(kb, "f0 is yes").proposition]
    varied = vary(inference, asked, [Without(name) for name in names + others])
    # Seven halves for leave 1/128. Six for and one against give 63/128 over 65/128.
    assert varied.belief[0, :3] == approx([127 / 128, 63 / 65, 63 / 65])
    assert varied.error == 0
