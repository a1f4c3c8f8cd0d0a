"""Every explanation, on generated knowledge bases, against brute force."""

import json
from dataclasses import replace

import pytest
from click import unstyle
from pytest import approx
from twin import SHAPES, generate

import evshell
from evshell.consult.explanations.conflict import conflict
from evshell.consult.explanations.contributors import Contributors
from evshell.consult.inference import Inference
from evshell.consult.report import each_value
from evshell.consult.verdict import judge_one
from evshell.language.answers import parse_answers
from evshell.language.expressions import Constant
from evshell.language.model import Claim, Source
from evshell.render.explanations import explanation_text
from evshell.render.explanations.data import explanation_data

pytestmark = pytest.mark.parametrize(
    ("shape", "seed"), [(s, n) for s in SHAPES for n in range(100, 106 if s == "any" else 102)]
)


def close(expected):
    return approx(expected, rel=0, abs=1e-9)


def results(shape, seed):
    model = generate(seed, shape)
    kb = evshell.loads(model.text)
    for case in model.cases:
        print(model.text, case, sep="\n")  # shown on failure
        if not (twin := model.solve(case)).total_conflict:
            yield model, case, twin, kb.infer(case)


def check_views(explanation):
    json.dumps(explanation_data(explanation), allow_nan=False)
    assert max(map(len, unstyle(explanation_text(explanation)).splitlines())) < 80


def names_in(model, case):
    return [source.name for source in model.sources] + [f"answer:{name}" for name in case]


def test_why_lists_all_that_change_the_interval(shape, seed):
    for model, case, twin, result in results(shape, seed):
        others = {name: model.solve(case, without=name) for name in names_in(model, case)}
        for query in (model.queries[0], model.queries[-1]):
            found, whole = result.why(f"not not ({query})"), twin.interval(query)
            listed = {e.name: (e.bel_without, e.pl_without) for e in found.sources}
            assert (found.bel, found.pl) == close(whole)
            for name, other in others.items():
                assert listed.get(name, whole) == close(other.interval(query)), name
            check_views(found.data)
            check_views(result.whynot(f"not not ({query})").data)
        check_views(result.compare(arithmetic=True).data)


def test_steps_end_in_the_marginal(shape, seed):
    for model, _, twin, result in results(shape, seed):
        for frame in list(model.frames)[-2:]:
            stage = result.steps(frame, full=True).stages[-1]
            found = {frozenset(share.values): share.mass for share in stage.result.shares}
            assert found == close({k: twin.masses(frame)[k] for k in found})
            assert stage.result.left_out or sum(found.values()) == close(1)
            check_views(result.steps(frame).data)


def test_conflict_without_each_source(shape, seed):
    model = generate(seed, shape)
    kb = evshell.loads(model.text)
    for case in model.cases:
        found, twin = conflict(Inference(kb, parse_answers(kb, case))), model.solve(case)
        assert (found.total, found.conflict) == (twin.total_conflict, close(twin.conflict))
        for each in found.sources:
            expected = model.solve(case, without=each.contributor.name).conflict
            assert each.conflict_without == close(expected)
        assert all(0 < clash.conflict <= found.conflict + 1e-9 for clash in found.clashes)
        check_views(found)


def best_with(inference, parameter, mass, frame):
    kb, answers, contributor = inference.kb, dict(inference.answers), parameter.contributor
    if isinstance(contributor, Source):
        masses = list(Contributors(inference).masses(contributor))
        masses[parameter.claim] = mass
        pairs = zip(contributor.claims, masses, strict=True)
        claims = tuple(Claim(claim.conclusion, Constant(m)) for claim, m in pairs)
        other = replace(contributor, claims=claims, reliability=Constant(1.0))
        kb = replace(kb, sources=tuple(other if s is contributor else s for s in kb.sources))
    else:
        answers[contributor.variable.name] = replace(contributor.answer, confidence=mass)
    return judge_one(frame, "ds", Inference(kb, answers).bounds(each_value(frame))).best


def test_the_verdict_turns_at_each_flip_and_no_sooner(shape, seed):
    for model, _, _, result in results(shape, seed):
        found = result.sensitivity(list(model.frames)[-1])
        check_views(found.data)
        frame, best = found.verdict.frame, found.verdict.best
        for flip in found.flips[:3]:
            parameter, step = flip.parameter, flip.to - flip.parameter.mass
            nudge = 1e-5 if step > 0 else -1e-5
            if abs(step) > 1e-4:
                assert best_with(result.inference, parameter, flip.to - nudge, frame) == best
                past = min(max(flip.to + nudge, 0), parameter.most)
                assert best_with(result.inference, parameter, past, frame) != best
