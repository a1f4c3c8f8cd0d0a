"""Every explanation, on generated knowledge bases, against brute force."""

import json
from dataclasses import replace
from fractions import Fraction

import pytest
from click import unstyle
from pytest import approx
from twin import SHAPES, generate
from twin.syntax import In

import evshell
from evshell.consult.explanations.dispatch import KINDS, explain
from evshell.consult.inference import Inference
from evshell.language.answers import parse_answers
from evshell.language.model import MODES
from evshell.render.explanations import explanation_document
from evshell.render.explanations.data import explanation_json
from evshell.render.terminal import Screen
from evshell.render.text import document_text

pytestmark = pytest.mark.parametrize(
    ("shape", "seed"), [(s, n) for s in SHAPES for n in range(100, 106 if s == "any" else 102)]
)


def explanation_text(found):
    return document_text(explanation_document(found), Screen())


def close(expected):
    return approx(expected, rel=0, abs=1e-9)


def results(shape, seed, by_rule=False):
    """With `by_rule`, a spare frame keeps a network's rows from being explained as tables."""
    model = generate(seed, shape)
    kb = evshell.loads(model.text + "\nframe spare" * (by_rule and shape == "network"))
    for case in model.cases:
        print(model.text, case, sep="\n")  # shown on failure
        if not (twin := model.solve(case)).total_conflict:
            yield model, case, twin, Inference(kb, parse_answers(kb, case))


def test_every_kind_is_written_in_every_mode(shape, seed):
    for _, _, _, inference in list(results(shape, seed))[-1:]:
        for kind, mode in ((kind, mode) for kind in KINDS for mode in MODES):
            try:
                found = explain(inference, kind, mode=mode)
            except evshell.Error:
                # Not on one frame, no certainty factor, or a prior that the evidence rules out.
                assert kind == "combine" or (
                    kind in ("why", "whynot", "sensitivity") and mode != "ds"
                )
                continue
            json.dumps(explanation_json(found, inference), allow_nan=False)
            assert max(map(len, unstyle(explanation_text(found)).splitlines())) < 80


def value_query(model, frame, *values):
    return model.query(In(frame, values))


def names_in(model, case):
    return [source.name for source in model.sources] + [f"answer:{name}" for name in case]


def test_why_lists_all_that_change_the_interval(shape, seed):
    for model, case, twin, inference in results(shape, seed, by_rule=True):
        others = {name: model.solve(case, without=name) for name in names_in(model, case)}
        for query in (model.queries[0], model.queries[-1]):
            found, whole = explain(inference, "why", f"not not ({query})"), twin.interval(query)
            listed = {e.name: (e.bel_without, e.pl_without) for e in found.sources}
            assert (found.bel, found.pl) == close(whole)
            for name, other in others.items():
                assert listed.get(name, whole) == close(other.interval(query)), name


def test_steps_end_in_the_marginal(shape, seed):
    for model, _, twin, inference in results(shape, seed):
        for frame in list(model.frames)[-2:]:
            stage = explain(inference, "steps", frame, more=True).stages[-1]
            found = {frozenset(share.values): share.mass for share in stage.result.shares}
            assert found == close({k: twin.masses(frame)[k] for k in found})
            assert stage.result.left_out or sum(found.values()) == close(1)


def test_conflict_without_each_source(shape, seed):
    model = generate(seed, shape)
    kb = evshell.loads(model.text)
    for case in model.cases:
        found, twin = explain(Inference(kb, parse_answers(kb, case)), "conflict"), model.solve(case)
        assert (found.total, found.conflict) == (twin.total_conflict, close(twin.conflict))
        for each in found.sources:
            expected = model.solve(case, without=each.contributor.name).conflict
            assert each.conflict_without == close(expected)
        assert all(0 < clash.conflict <= found.conflict + 1e-9 for clash in found.clashes)


def test_whynot_accounts_for_every_rule(shape, seed):
    for model, case, twin, inference in results(shape, seed, by_rule=True):
        frame, values = list(model.frames.items())[-1]
        query = value_query(model, frame, values[0])
        found, (bel, pl) = explain(inference, "whynot", query), twin.interval(query)
        assert (found.bel, found.pl) == close((bel, pl))

        without = {
            name: model.solve(case, name).interval(query)[1] for name in names_in(model, case)
        }
        raising = {name: other for name, other in without.items() if other > pl + 1e-12}
        assert {each.name: each.pl_without for each in found.against} == close(raising)

        answers = {name: named for name, (named, _) in twin.choices.items()}
        stated = {source.name: twin.stated(source, answers) for source in model.sources}
        for each in found.applied:
            assert each.masses == close(stated[each.source.name])
        for each in found.blocked:
            # Unless all that it lacks are conclusions, the answers leave it silent.
            if any(lack.gap == "unanswered" for lack in each.lacks):
                assert stated[each.source.name] is None
        for p, interval in found.beliefs.items():
            needed = value_query(model, p.variable.name, *p.variable.named(p.holds))
            assert interval == close(twin.interval(needed))

        wanted = model.where(In(frame, values[:1]))
        concluding = {
            source.name
            for source in model.sources
            for claim, _ in source.claims
            if isinstance(claim, In) and model.where(claim) == wanted
        }
        listed = {each.source.name for each in (*found.applied, *found.blocked)}
        assert len(concluding - listed) <= found.blocked_left_out


def test_compare_gives_each_mode_and_each_step_between_them(shape, seed):
    for model, case, twin, inference in results(shape, seed):
        frame, values = list(model.frames.items())[-1]
        queries = [value_query(model, frame, value) for value in values]
        found = explain(inference, "compare", frame)
        for row, query in zip(found.report.rows, queries, strict=True):
            assert row.figures["ds"] == close(twin.interval(query))
            for mode, figure in ("bayes", twin.probability(query)), ("cf", twin.certainty(query)):
                assert row.figures.get(mode) == (None if figure is None else close((figure,)))
        if twin.probability(queries[0]) is None:
            continue

        even = replace(model, priors={}).solve(case)
        total = sum(twin.interval(query)[1] for query in queries)
        shared = {query: twin.interval(query)[1] / total for query in queries}
        expected = {
            "ignorance": {q: (*twin.interval(q), shared[q]) for q in queries},
            "odds": {q: (even.probability(q), shared[q]) for q in queries},
            "prior": {q: (twin.probability(q), even.probability(q)) for q in queries},
        }
        told = {each.cause: each for each in found.differences}
        for cause, figures in expected.items():
            assert (cause in told) == any(abs(f[0] - f[1]) > 5e-4 for f in figures.values())
            if cause in told:
                query = queries[told[cause].query.proposition.holds.bit_length() - 1]
                assert told[cause].figures == close(figures[query])

        premises = {source.name: model.plain(source.premise) for source in model.sources}
        for each in found.differences:
            if each.cause in ("threshold", "weakest link"):
                factor = twin._mycin.query(premises[each.sources[0].name])
                assert each.figures == close((factor,))
                assert (factor <= 0.2 + 1e-9) == (each.cause == "threshold")


def with_mass(model, case, parameter, mass):
    """The twin's solution with one mass, or one answer's confidence, set anew."""
    name, mass = parameter.contributor.name, Fraction(mass).limit_denominator(10**12)
    if name.startswith("answer:"):
        question = name.removeprefix("answer:")
        return model.solve(case | {question: f"{case[question].partition('@')[0]}@{mass}"})
    twin = model.solve(case)
    answers = {question: named for question, (named, _) in twin.choices.items()}
    source = next(source for source in model.sources if source.name == name)
    masses = twin.stated(source, answers)
    masses[parameter.claim] = min(mass, 1 - sum(masses) + masses[parameter.claim])
    claims = tuple((claim, str(m)) for (claim, _), m in zip(source.claims, masses, strict=True))
    other = replace(source, claims=claims, reliability="1")
    twin.sources = [other if each is source else each for each in twin.sources]
    return twin


def best_of(model, twin, frame):
    values = model.frames[frame]
    bounds = {value: twin.interval(value_query(model, frame, value)) for value in values}
    if set(values) == {"yes", "no"}:
        return {value for value in values if bounds[value][0] > 0.5 + 1e-9}
    top = max(map(sum, bounds.values()))
    return {value for value in values if sum(bounds[value]) > top - 1e-9}


def test_sensitivity_finds_each_swing_and_where_the_verdict_turns(shape, seed):
    for model, case, twin, inference in results(shape, seed, by_rule=True):
        frame, values = list(model.frames.items())[-1]
        query = value_query(model, frame, values[0])
        found, best = explain(inference, "sensitivity", query), best_of(model, twin, frame)
        flipping = {flip.parameter for flip in found.flips}
        for swing in found.swings[:4]:
            for mass, interval in (0, swing.at_zero), (swing.parameter.most, swing.at_most):
                end = with_mass(model, case, swing.parameter, mass)
                assert interval == (None if end.total_conflict else close(end.interval(query)))
                if interval and len(best) == 1 and len(flipping) < 3:
                    assert swing.parameter in flipping or best_of(model, end, frame) == best
        for flip in found.flips[:3]:
            step = flip.to - flip.parameter.mass
            if abs(step) > 1e-4:
                nudge = 1e-5 if step > 0 else -1e-5
                before = with_mass(model, case, flip.parameter, flip.to - nudge)
                after = with_mass(model, case, flip.parameter, max(flip.to + nudge, 0))
                assert best_of(model, before, frame) == best != best_of(model, after, frame)


def test_the_rows_of_bayes_steps_multiply_to_the_posterior(shape, seed):
    for _, _, _, inference in results(shape, seed):
        for frame in (v for v in inference.kb.variables.values() if v.kind == "frame"):
            try:
                found = explain(inference, "steps", frame.name, "bayes", more=True)
            except evshell.TotalConflict:  # with a prior
                continue
            assert all(factor.contributors for factor in found.factors)  # nothing is left over
            assert [x / found.total for x in found.products] == close(found.posterior)
