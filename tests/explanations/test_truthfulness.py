"""Explanations say only what is true of priors, conflict, small figures and estimates."""

from pathlib import Path

import pytest
from click import unstyle
from pytest import approx

import evshell
from evshell.consult.explanations.dispatch import explain
from evshell.consult.inference import Inference
from evshell.engine import Options
from evshell.language.answers import parse_answers
from evshell.render.explanations import explanation_document
from evshell.render.explanations.data import explanation_json
from evshell.render.terminal import Screen
from evshell.render.text import document_text

FAULTS = Path(__file__).parents[1] / "faults" / "meaning"


def explanation_text(found):
    return document_text(explanation_document(found), Screen())


def case(source, options=Options(), **answers):  # noqa: B008
    kb = evshell.load(FAULTS / source) if source.endswith(".ev") else evshell.loads(source)
    return Inference(kb, parse_answers(kb, answers), options)


def said(inference, *arguments, **keywords):
    return " ".join(unstyle(explanation_text(explain(inference, *arguments, **keywords))).split())


def test_sharing_and_the_prior_are_told_apart():
    rare = case("rare_disease.ev", positive="yes")
    figures = {each.cause: each.figures for each in explain(rare, "compare").differences}
    assert figures["ignorance"][2] == approx(0.9 / 0.95)
    assert figures["prior"] == approx((0.009 / 0.0585, 0.9 / 0.95))
    assert "which gives 0.947" in said(rare, "compare")
    assert "from 0.947 to 0.154" in said(rare, "compare")


@pytest.mark.parametrize("kind", ["why", "whynot", "steps", "conflict", "sensitivity"])
def test_the_prior_is_never_silently_left_out(kind):
    rare = case("rare_disease.ev", positive="yes")
    assert "leave out the file's prior" in said(rare, kind)
    assert "is 0.154, and the verdict differs" in said(rare, kind)
    assert "leave out the prior on ill" in said(rare, kind, mode="cf")
    assert explanation_json(explain(rare, kind), rare)["beside"]["results"][0]["p"] == approx(
        2 / 13
    )


def test_a_prior_that_the_evidence_rules_out_is_named():
    clash = case("frame x = {a, b} prior x = {a: 1, b: 0} evidence x is b")
    for kind in ("why", "conflict", "combine"):
        assert "Bayes has no figure here" in said(clash, kind)


def test_bayesian_why():
    assert 'No rule says what the answer to "Whom does the guard name?" is' in said(
        case("prisoners.ev", guard_names="b"), mode="bayes"
    )
    found = explain(case("rare_disease.ev", positive="yes"), "why", "ill", "bayes")
    assert (found.figure, found.at_first, found.without_priors) == approx((2 / 13, 0.01, 18 / 19))


@pytest.mark.parametrize("kind", ["why", "whynot", "steps", "conflict", "compare", "sensitivity"])
def test_identical_readings_do_not_disagree(kind):
    assert "contradict" not in said(case("agree.ev"), kind)


@pytest.mark.parametrize(
    ("second", "answers", "kind"),
    [
        ("evidence s is a @ 0.8, s is b @ 0.2", {}, "spread"),
        ("evidence s is a @ 0.2, s is b @ 0.8", {}, "disagreement"),
        ("", {"s": "a"}, "spread"),
        ("", {"s": "b"}, "surprise"),
        ("", {"s": "c"}, "disagreement"),
    ],
)
def test_kinds_of_clash(second, answers, kind):
    first = 'frame s = {a, b, c} ask "?" evidence s is a @ 0.7, s is b @ 0.2\n'
    assert [each.kind for each in explain(case(first + second, **answers), "conflict").clashes] == [
        kind
    ]


@pytest.mark.parametrize("kind", ["why", "steps"])
def test_certainty_factors_cancel(kind):
    assert "against it cancel" in said(case("cf_cancel.ev"), kind, mode="cf")


def test_small_figures_keep_their_digits():
    tiny = case("frame x = {a, b} evidence p: x is a @ 0.000000014 evidence q: x is b @ 0.0000001")
    assert "1.4e-8 supports it" in said(tiny, "why", "x is a")
    assert "{a} 1.4e-8" in said(tiny, "combine")
    assert "Between these two alone, the conflict is 1.4e-15" in said(tiny, "conflict")
    assert "(certain)" not in said(case("nearly_certain.ev"), "why")


def test_a_source_that_moves_a_tiny_figure_is_listed():
    lines = "".join(f"evidence e{i}: x is b @ 0.99999\n" for i in range(4))
    found = explain(case("frame x = {a, b}\n" + lines), "why", "x is a")
    assert [each.pl_without for each in found.sources] == approx([1e-15] * 4, rel=1e-6, abs=0)


def test_an_estimate_claims_no_leader_in_a_symmetric_case():
    text = """frame w = {left, right} frame p frame q evidence p @ 0.5 evidence q @ 0.5
        if p then w is left @ 0.8 if q then w is right @ 0.8 query w"""
    for seed in range(3):
        found = explain(case(text, Options(route="sampling", seed=seed)), "sensitivity")
        assert found.error and not found.verdict.best and not found.flips


def test_the_manual_of_the_first_release_names_the_document():
    from evshell.views.explanations import explanation_document

    assert explanation_document(evshell.load("zadeh").infer().why().data)[0].text.startswith("Why")
