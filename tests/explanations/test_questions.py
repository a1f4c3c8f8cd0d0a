"""The ranking of questions, and the soundness of the rule that stops a consultation."""

import random
from dataclasses import replace

import pytest
from twin import generate

import evshell
from evshell.consult.inference import Inference
from evshell.consult.questions.open_questions import OpenQuestions, goals_of, verdicts_of
from evshell.consult.questions.progress import next_step
from evshell.consult.questions.stopping import standing
from evshell.language.answer_lines import parse_line
from evshell.language.model import MODES, Answer
from evshell.language.reading import read_queries

FRAME = "frame d = {a, b, c}\n"


def ranked(text, mode="ds", **answers):
    return [q.name for q in evshell.loads(FRAME + text).infer(answers).next_questions(mode)]


def settled(text, line="", mode="ds"):
    kb = evshell.loads(FRAME + text)
    return standing(Inference(kb, parse_line(kb, line)), mode).settled


@pytest.mark.parametrize("mode", MODES)
def test_stronger_and_cheaper_questions_come_first(mode):
    rules = "if weak then d is a @ 0.3 if strong then d is b @ 0.9"
    assert ranked(f"input weak input idle input strong {rules}", mode) == ["strong", "weak"]
    assert ranked(f"input weak input strong cost 10 {rules}", mode) == ["weak", "strong"]


def test_credit_passes_along_chains_and_to_numbers():
    text = """frame f frame g input x number n input y input z
        if x then f @ 0.9 if f then g @ 0.9 if g then d is a @ 0.9
        evidence d is b @ 0.2 * ramp(n, 0, 1) if y and z then d is c @ 0.9"""
    assert ranked(text, z="no") == ["x", "n"]
    first = evshell.loads(FRAME + text).infer().next_questions()[0]
    assert [str(rule.text) for rule in first.chain][1:] == [
        "if f then g @ 0.9",
        "if g then d is a @ 0.9",
    ]


def test_doubt_that_flows_back_earns_credit():
    assert ranked("frame f input x if d is a then f @ 0.9 if x then not f @ 0.9 query d") == ["x"]


def test_a_key_is_asked_before_what_it_unlocks():
    text = "input key input locked when key if locked then d is a @ 0.9"
    assert ranked(text) == ["key"]
    assert ranked(text, key="yes") == ["locked"]
    assert ranked(text, key="no") == []
    assert settled(text, "key=no") and not settled(text)


def test_emycin_starts_with_what_every_rule_needs():
    kb = evshell.load("emycin")
    assert {q.name for q in kb.infer().next_questions()[:2]} == {"gram", "shape"}
    assert [q.name for q in kb.infer({"gram": "pos", "shape": "coccus"}).next_questions()] == [
        "growth"
    ]


def test_a_symptom_informs_its_causes():
    names = [q.name for q in evshell.load("asia").infer().next_questions("bayes")]
    assert names[0] == "dyspnoea" and names[-1] == "asia" and len(names) == 4


@pytest.mark.parametrize("mode", MODES)
def test_answers_count_together(mode):
    # One rule at 0.5 stays behind 0.7, and two make 0.75.
    text = "evidence d is a @ 0.7 input x input y if x then d is b @ 0.5 if y then d is b @ 0.5"
    assert not settled(text, "", mode)
    assert settled(text, "x=no", mode)


@pytest.mark.parametrize("mode", MODES)
def test_a_doubted_answer_leaves_room_for_another_way_in(mode):
    text = "evidence d is a @ 0.6 input x input y if x or y then d is b @ 0.9"
    assert not settled(text, "x=yes@0.3", mode)
    assert settled(text, "x=yes", mode)


def test_a_narrow_range_of_a_number_is_found():
    text = "evidence d is a @ 0.5 number n if 3 < n < 3.000001 then d is b @ 0.9"
    assert not settled(text)
    assert settled(text.replace("number n", "number n in 4..9"))


def test_many_weak_questions_need_not_be_asked():
    many = "".join(f"input x{i} if x{i} then d is b @ MASS\n" for i in range(60))
    assert settled("evidence d is a @ 0.9\n" + many.replace("MASS", "0.001"))
    assert not settled("evidence d is a @ 0.9\n" + many.replace("MASS", "0.05"))


def test_the_prior_keeps_a_consultation_open():
    # The intervals favour `a` whatever is answered, but `x` takes its odds from 1:0.9 to 0.5:0.9.
    kb = evshell.loads("""frame d = {a, b} prior d = {a: 0.1, b: 0.9} input x
        evidence d is a @ 0.9 if x then d is b @ 0.5""")
    assert next_step(Inference(kb, {}), ["ds"]).settled
    assert next_step(Inference(kb, {})).question.name == "x"


def any_answer(variable, rng):
    if variable.kind == "number":
        low, high = max(variable.low, -20), min(variable.high, 20)
        return rng.choice([low, high, rng.uniform(low, high), float(round(rng.uniform(low, high)))])
    one = 1 << rng.randrange(len(variable.values))
    mask = rng.choice([one, one, one, rng.randint(1, variable.everything)])
    return Answer(mask, rng.choice([1.0, 1.0, rng.random()]))


def leaders(kb, answers, mode):
    """None where there is no verdict: total conflict, or a mass that is not valid."""
    try:
        verdicts = verdicts_of(Inference(kb, answers), mode, goals_of(kb.queries))
    except evshell.Error:
        return None
    return [set(verdict.best) for verdict in verdicts] if all(verdicts) else None


def check_stop(kb, answers, mode, rng, tries):
    """Whether it stops with questions left. If so, no way of going on may change the verdict."""
    now = leaders(kb, answers, mode)
    left = sorted(OpenQuestions(Inference(kb, answers), mode).open)
    if now is None or not left or not standing(Inference(kb, answers), mode).settled:
        return False
    for _ in range(tries):
        more = {name: any_answer(kb.variables[name], rng) for name in left if rng.random() < 0.85}
        assert leaders(kb, answers | more, mode) in (None, now), (answers, more)
    return True


@pytest.mark.parametrize("mode", MODES)
def test_no_completion_changes_a_settled_verdict(mode):
    stops = 0
    for shape in ("any", "one_frame", "chain", "network", "hierarchy"):
        for seed in range(5):
            rng, model = random.Random(seed), generate(seed, shape)
            whole = evshell.loads(model.text)
            for _ in range(2):
                asked = read_queries(whole, rng.choice([*model.frames, rng.choice(model.queries)]))
                kb = replace(whole, queries=asked)
                names = [name for name in kb.questions if rng.random() < 0.5]
                answers = {name: any_answer(kb.variables[name], rng) for name in names}
                stops += check_stop(kb, answers, mode, rng, 12)
    assert stops >= 8


@pytest.mark.parametrize("mode", MODES)
def test_car_consultations_stop_soundly_and_respect_when(mode):
    kb, stops = evshell.load("car"), 0
    for seed in range(2):
        rng, answers = random.Random(seed), {}
        while question := next_step(inference := Inference(kb, answers), [mode]).question:
            assert question.name in OpenQuestions(inference, mode).ready
            answers = answers | {question.name: any_answer(kb.variables[question.name], rng)}
        stops += check_stop(kb, answers, mode, rng, 15)
    assert stops
