"""Explanations of small cases, against figures worked by hand."""

import json

import pytest
from pytest import approx

import evshell
from evshell.consult.explanations.leader import subject
from evshell.consult.explanations.why import why
from evshell.consult.inference import Inference
from evshell.engine import Options
from evshell.render.explanations import explanation_document
from evshell.render.explanations.phrases import source_sentence
from evshell.render.terminal import Screen
from evshell.render.text import document_text

WINTER = {"fever": "yes @ 0.8", "cough": "wet", "temperature": 37.5}
TWO = "frame x = {a, b, c}\nevidence p: x is a @ 0.6\nevidence q: x is b @ 0.5\n"
SHARED = """frame link  frame x = {a, b}
evidence e: link @ 0.5
rule one: if link then x is a @ 0.8
rule two: if link then x is a @ 0.5
"""


@pytest.fixture
def winter():
    return evshell.load("flu").infer(WINTER)


def explanation_text(found):
    return document_text(explanation_document(found), Screen())


def words(explanation):
    return " ".join(str(explanation).split())


def test_why_takes_out_each_rule_and_answer(winter):
    found = winter.why("disease is pneumonia")
    without = {e.name: (e.bel_without, e.pl_without) for e in found.sources}
    assert without["swab"] == approx((0.36, 1))  # 0.8 * 0.9 * 0.5
    for name in ("hot", "chest", "answer:fever", "answer:cough"):
        assert without[name] == approx((0, 0.37))
    assert "answer:temperature" not in without
    order = [link.contributor.name for link in found.chain]
    assert order.index("hot") < order.index("chest")
    assert [share.values for share in found.makeup.support.shares] == [("pneumonia",)]
    assert "points to the lower airways" in words(found)


def test_two_certain_rules_are_listed_though_each_looks_needless():
    kb = evshell.loads("frame x input i\nrule a: if i then x\nrule b: if i then x")
    found = kb.infer({"i": "yes"}).why("x")
    assert [(e.name, e.bel_without) for e in found.sources] == [("answer:i", 0), ("a", 1), ("b", 1)]


def test_whynot_follows_the_chain_to_the_open_question():
    found = (
        evshell.load("flu").infer({"cough": "wet", "fever": "no"}).whynot("disease is pneumonia")
    )
    (lack,) = found.blocked[0].lacks
    assert (found.blocked[0].source.name, lack.gap) == ("chest", "unsupported")
    assert [(rule.source.name, rule.lacks[0].gap) for rule in lack.rules] == [("hot", "unanswered")]
    assert [effect.name for effect in found.against] == ["swab"]
    assert "temperature is unanswered" in words(found)


def test_whynot_names_the_answer_that_bars_a_rule():
    found = evshell.load("flu").infer({"cough": "dry"}).whynot("disease is pneumonia")
    assert "only if cough is wet, but you answered cough = dry" in words(found)


def test_steps_give_the_textbook_table():
    (stage,) = evshell.loads(TWO).infer().steps().stages
    table = stage.operands[1].table
    assert [[cell.values for cell in row] for row in table.cells] == [
        [(), ("a",)],
        [("b",), ("a", "b", "c")],
    ]
    assert [cell.mass for row in table.cells for cell in row] == approx([0.3, 0.3, 0.2, 0.2])
    assert (table.conflict, *table.sums) == approx((0.3, 0.3, 0.2, 0.2))
    assert [share.mass for share in table.result.shares] == approx([3 / 7, 2 / 7, 2 / 7])


def test_steps_go_frame_by_frame(winter):
    infection, disease = winter.steps().stages
    assert infection.result.shares[0].mass == approx(0.72)
    assert disease.operands[0].premise == approx(0.72)
    assert disease.operands[1].table.conflict == approx(0.36 * 0.63)


def test_steps_count_a_shared_premise_once():
    (operand,) = evshell.loads(SHARED).infer().steps("x").stages[-1].operands
    assert operand.premise is None
    assert operand.masses.shares[0].mass == approx(0.5 * 0.9)  # not 1 - 0.6 * 0.75


def test_conflict_through_a_chain(winter):
    (clash,) = winter.conflicts().clashes
    assert {clash.first.name, clash.second.name} == {"chest", "swab"}
    assert clash.conflict == approx(0.36 * 0.63)


def test_high_conflict_is_pointed_out_unasked():
    result = evshell.load("zadeh").infer()
    for explain in (result.why, result.whynot, result.steps, result.compare, result.sensitivity):
        assert "0.9999, which is high" in words(explain())


def test_sensitivity_finds_the_smallest_flip():
    found = evshell.loads(TWO).infer().sensitivity()
    assert {flip.parameter.contributor.name: flip.to for flip in found.flips} == approx(
        {"p": 0.5, "q": 0.6}
    )


def test_a_yes_no_verdict_flips_at_a_half():
    kb = evshell.loads("frame x\nevidence p: x @ 0.9\nevidence q: not x @ 0.5")
    flips = {flip.parameter.contributor.name: flip.to for flip in kb.infer().sensitivity().flips}
    assert flips == approx({"p": 2 / 3, "q": 8 / 9})  # p(1 - q) / (1 - pq) = 1/2


def causes(result):
    return {difference.cause: difference for difference in result.compare().differences}


def test_compare_names_the_causes_of_this_case(winter):
    assert set(causes(winter)) == {"ignorance", "prior", "sets", "rivals"}
    twice = causes(evshell.loads(SHARED).infer())["counted twice"]
    assert (twice.variable.name, [s.name for s in twice.sources]) == ("link", ["one", "two"])
    weak = causes(evshell.loads(SHARED.replace("link @ 0.5", "link @ 0.1")).infer())
    assert weak["threshold"].figures == approx((0.1,))
    assert "counted twice" not in weak
    asia = causes(evshell.load("asia").infer({"dyspnoea": "yes"}))
    assert {"backwards", "odds"} <= set(asia)


def test_the_certainty_factor_arithmetic():
    found = evshell.loads(SHARED).infer().compare(arithmetic=True)
    assert "0.4 + 0.25 - 0.4 x 0.25 = 0.550" in words(found)


def test_estimates_are_marked_and_within_their_bound():
    kb = evshell.loads(TWO + "frame y\nevidence idle: y @ 0.5")
    inference = Inference(kb, {}, Options(route="sampling"))
    found = why(inference, subject(inference, "x is a"))
    without = {e.name: e.pl_without for e in found.sources}
    assert 0 < found.error < 0.02
    assert without == approx({"p": 0.5, "q": 1}, abs=found.error)
    assert "~0.4" in explanation_text(found) and "sampling" in explanation_text(found)


def test_large_cases_are_shortened_and_say_so():
    values = [f"h{i}" for i in range(40)]
    lines = [f"evidence x is {no}{value} @ 0.3" for value in values for no in ("", "not ")]
    result = evshell.loads(f"frame x = {{{', '.join(values)}}}\n" + "\n".join(lines)).infer()
    assert len(result.why().sources) == 80
    assert len(str(result.why()).splitlines()) < 50
    assert "72 more" in words(result.why())
    assert "Shortened" in words(result.steps())


def test_a_rule_in_plain_english():
    hot, _, _, swab = evshell.load("flu").sources
    assert source_sentence(hot) == (
        "If fever is yes or temperature is at least 38, then infection is yes (strength 0.9)."
    )
    assert source_sentence(swab).endswith("flu or cold (strength 0.7). Its reliability is 0.9.")


def test_names_cannot_steer_the_terminal():
    text = 'frame "x\\u{1b}[2J" = {a, "b\\u{7}"}\nevidence "e\\u{1b}": "x\\u{1b}[2J" is a @ 0.6\n'
    result = evshell.loads(text + 'evidence "x\\u{1b}[2J" is "b\\u{7}" @ 0.5').infer()
    for explain in ("why", "whynot", "steps", "conflicts", "compare", "sensitivity"):
        shown = str(getattr(result, explain)())
        assert "\x1b" not in shown and "\x07" not in shown


def test_json_holds_the_query_and_the_sources(cli):
    case = ("flu", "fever=yes@0.8", "cough=wet", "--for", "disease is pneumonia", "--json")
    explained, queried = (json.loads(cli(name, *case).stdout) for name in ("explain", "query"))
    assert {key: explained[key] for key in queried} == queried
    swab = next(source for source in explained["sources"] if source["name"] == "swab")
    assert (swab["bel_without"], swab["pl_without"]) == approx((0.36, 1))


@pytest.mark.parametrize("kind", ["why", "whynot", "steps", "conflict", "compare", "sensitivity"])
@pytest.mark.parametrize("kb", ["car", "captain", "asia", "emycin", "habitat"])
def test_the_command_explains_the_leader(cli, kb, kind):
    shown = cli("explain", kb, f"--{kind}")
    assert shown.exit_code == 0
    assert 0 < max(map(len, shown.stdout.splitlines())) < 80
    assert json.loads(cli("explain", kb, f"--{kind}", "--json").stdout)["exact"]


def test_total_conflict(cli):
    case = ("explain", "habitat", "aspect=200", "food=1", "trail_distance=0")
    assert cli(*case).exit_code == 3
    shown = cli(*case, "--conflict", "--json")
    without = {s["name"]: s["conflict_without"] for s in json.loads(shown.stdout)["sources"]}
    assert shown.exit_code == 3
    assert without == approx(
        {"food": 0.75, "answer:food": 0.75, "trails": 0, "answer:trail_distance": 0}
    )


@pytest.mark.parametrize(
    ("extra", "message"),
    [
        (("--steps", "--whynot"), "choose one"),
        (("--for", "viral, infection"), "one proposition"),
        (("--for", "viral and infection", "--steps"), "one frame"),
        (("--for", "fever"), "is an input"),
    ],
)
def test_bad_usage(cli, extra, message):
    shown = cli("explain", "flu", *extra)
    assert shown.exit_code == 2
    assert message in shown.stderr
