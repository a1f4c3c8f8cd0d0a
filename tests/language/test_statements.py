"""Labels, groups, languages, copies, counts and the other ways to say more in a file."""

import pytest

from evshell.errors import Error, LimitError
from evshell.language.answer_lines import parse_line, parse_words
from evshell.language.diagnostics import InvalidKnowledgeBase
from evshell.language.expressions import Constant, evaluate
from evshell.language.lint import lint
from evshell.language.model import Answer
from evshell.language.propositions import TRUE, And, AtLeast, Is, Or, mentioned
from evshell.language.reading import read_proposition, read_queries, read_text
from evshell.language.writing import write_proposition

YES, NO = Answer(1), Answer(2)
ABC = "frame a frame b frame c frame d "
PUMP = {
    "pump.ev": """title "A pump"
    frame worn label "Worn" input noise ask "Is it noisy?"
    rule loud: if noise and running then worn @ 0.7
    if not noise then not worn @ 0.2
    group "Sounds": noise
    note worn: "Replace it."
    case quiet: expect worn: [0, 1]"""
}


def test_a_label_or_a_question_may_be_typed_for_a_name():
    kb = read_text(
        'frame P = {P1: "Blast", P2} label "Disease" '
        'input G01 label "Yellow leaves" input G02 ask "Is it wilting?" input G03 ask "G03?"'
    )
    titles = [variable.title for variable in kb.variables.values()]
    assert titles == ["Disease", "Yellow leaves", "Is it wilting?", "G03"]
    assert parse_words(kb, ["yellow leaves=yes", "Is it wilting=no"]) == {"G01": YES, "G02": NO}
    assert read_proposition(kb, "Disease is Blast").text == "P is P1"
    assert len(read_queries(kb, "disease")) == 2


def test_a_name_comes_before_a_label_and_a_shared_label_is_ambiguous():
    kb = read_text('input a label "b" input b input c label "same" input d label "Same"')
    assert parse_line(kb, "b=yes") == {"b": YES}
    with pytest.raises(Error, match="could be any of `c`, `d`"):
        parse_line(kb, "same=yes")


def test_groups_of_one_heading_are_one_group():
    kb = read_text('input a input b input c group "Leaves": c, a group "Leaves": b')
    assert kb.groups == {"Leaves": ("a", "b", "c")}


def test_answers_in_the_files_language():
    kb = read_text('language "id" input a input b = {Tidak, Ya} input c frame x if b then x')
    assert parse_line(kb, "a=Ya b=yes c=tidak tahu") == {"a": YES, "b": Answer(2), "c": None}
    assert parse_line(kb, "a=tidak b=✗ c=✓") == {"a": NO, "b": Answer(1), "c": YES}
    assert kb.sources[0].premise == Is(kb.variables["b"], 2)
    with pytest.raises(Error, match="not a value"):
        parse_line(read_text("input a"), "a=ya")


def test_each_copy_of_a_file_has_names_of_its_own():
    text = 'input running include "pump.ev" as left include "pump.ev" as right'
    kb = read_text(text, include=PUMP)
    assert list(kb.variables) == ["running", "left.worn", "left.noise", "right.worn", "right.noise"]
    assert [s.name for s in kb.sources[2:]] == ["right.loud", "line 4 of right"]
    assert [v.name for v in mentioned(kb.sources[2].premise)] == ["right.noise", "running"]
    assert kb.variables["right.worn"].title == "right: Worn"
    assert [note.text for note in kb.notes] == ["left: Replace it.", "right: Replace it."]
    assert list(kb.groups) == ["left: Sounds", "right: Sounds"]
    assert (kb.title, kb.cases) == (None, ())
    assert read_proposition(kb, "left.worn or right.worn").text == "left.worn or right.worn"
    assert parse_line(kb, "left.noise=yes, right.noise=no") == {
        "left.noise": YES,
        "right.noise": NO,
    }


def test_copies_nest_and_may_be_written_in_place():
    kb = read_text('begin north input running include "pump.ev" as p end north', include=PUMP)
    premise = mentioned(kb.sources[0].premise)
    assert [variable.name for variable in premise] == ["north.p.noise", "north.running"]


def test_copies_that_double_at_each_level_are_refused():
    texts = {f"{n}.ev": f'include "{n + 1}.ev" as a include "{n + 1}.ev" as b' for n in range(40)}
    with pytest.raises(LimitError):
        read_text('include "0.ev"', include=texts | {"40.ev": ""})


@pytest.mark.parametrize(
    ("text", "kind", "written"),
    [
        ("at least 2 of (a, b, c)", AtLeast, "at least 2 of (a, b, c)"),
        ("AT LEAST 1 OF (a, b)", Or, "a or b"),
        ("at least 2 of (a, b)", And, "a and b"),
        ("at most 1 of (a, b, c, d)", AtLeast, "at least 3 of (not a, not b, not c, not d)"),
        ("not at least 2 of (a, b, c, d)", AtLeast, "at least 3 of (not a, not b, not c, not d)"),
        ("exactly 1 of (a, b)", And, "(a or b) and (not a or not b)"),
    ],
)
def test_counts(text, kind, written):
    found = read_proposition(read_text(ABC), text).proposition
    assert (type(found), write_proposition(found)) == (kind, written)


def test_a_note_on_answers():
    kb = read_text('frame x input a number t note a: "1" note x and t > 38 and a: "2"')
    assert kb.notes[0].proposition == TRUE
    assert [v.name for v in mentioned(kb.notes[1].when)] == ["t", "a"]
    assert kb.notes[1].proposition == Is(kb.variables["x"], 1)
    assert "unused-input" not in [warning.code for warning in lint(kb)]


def test_a_computed_number_may_be_queried():
    kb = read_text('frame x number kg number m let bmi = kg / (m * m) label "BMI" query bmi')
    (bmi,) = kb.quantities
    assert (bmi.label, evaluate(bmi.expression, lambda v: {"kg": 80, "m": 2}[v.name])) == (
        "BMI",
        20,
    )
    assert [query.text for query in kb.queries] == ["x is yes", "x is no"]


def test_expected_verdicts():
    lines = "expect verdict verdict expect cf verdict not verdict expect verdict bayes verdict"
    (case,) = read_text(f"frame verdict case c: {lines} expect verdict: [0, 1]").cases
    found = [(line.mode, line.figures) for line in case.expectations]
    assert found == [("ds", ()), ("cf", ()), ("bayes", ()), ("ds", (0, 1))]


def test_likelihood_ratios_become_masses():
    present, absent = read_text("frame h input e rule r: if e then h ls 4 ln 0.25").sources
    assert (present.claims[0].mass, present.claims[0].conclusion.holds) == (Constant(0.75), 1)
    assert (absent.claims[0].mass, absent.claims[0].conclusion.holds) == (Constant(0.75), 2)
    assert (absent.name, absent.premise.holds) == ("r, absent", 2)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('input c = {x, y} group "G": c', "yes/no questions"),
        ('frame c group "G": c', "yes/no questions"),
        ('input c group "G": c group "H": c', "already in the group `G`"),
        ('language "Indonesian"', "not the code of a language"),
        ('input c label "x" label "y"', "given twice"),
        ("begin one frame x", "no `end one`"),
        ("begin one end two", "does not match"),
        (ABC + "query at least 3 of (a, b)", "from 0 to 2"),
        (ABC + "query exactly 1.5 of (a, b)", "whole number"),
        ('frame x input a note x or a: "n"', "only `and`"),
        ("frame x = {a, b, c} case k: expect verdict x in {a, b}", "one value of a frame"),
        ("frame h input e if e then h @ 0.5 ls 2", "with no `@`"),
        ("frame h frame e if e then h ls 2", "inputs and numbers"),
        ("frame h input e if e then h ln -1", "negative"),
        ("frame h evidence h ln 0.5", "here is none"),
        ('frame c = {a, b} evidence c from "p"', "one `\\*`"),
        ('frame c = {a, b} input p_a evidence c from "p_*"', "`p_a` is not a number"),
        ('input c frame x evidence c from "p_*"', "name of a frame"),
        ("frame x evidence x @ 0.5 weight -1", "negative"),
    ],
)
def test_mistakes_are_named(text, words):
    with pytest.raises(InvalidKnowledgeBase, match=words):
        read_text(text)


def test_a_code_that_is_both_a_value_and_a_name_is_the_value():
    kb = read_text('frame disease = {1, 2} input "2"')
    assert read_proposition(kb, 'disease is "2"').proposition == Is(kb.variables["disease"], 2)
