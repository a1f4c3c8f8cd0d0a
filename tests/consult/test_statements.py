"""Notes on answers, expected verdicts, reported numbers, copies and changed rules."""

import json

import pytest

import evshell
from evshell.api.publishing import pack, unpack

CLINIC = """
frame disease = {flu, cold}
frame urgent
input fever  input bleeding  input pale  input faint  input old
number weight  number height
let bmi = weight / (height * height) label "Body mass index"
rule hot: if fever then disease is flu @ 0.9
if faint then urgent @ 0.8
note bleeding and pale: "Go to hospital."
note bleeding above 0.2: "Watch the bleeding."
note disease is flu and old: "Give antivirals."
note urgent: "Lie down."
query disease, bmi
"""
MODES = ["ds", "bayes", "cf"]


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize(
    ("answers", "notes"),
    [
        ("", []),
        ("bleeding=no old=yes", []),
        ("bleeding=yes@0.2", []),
        ("bleeding=yes@0.7 pale=yes@0.7", ["Watch the bleeding."]),  # 0.49
        ("bleeding=yes@0.8 pale=yes@0.7", ["Go to hospital.", "Watch the bleeding."]),
        ("fever=yes old=yes", ["Give antivirals."]),
        ("fever=yes old=no", []),
    ],
)
def test_a_note_needs_its_answers(answers, notes, mode):
    assert list(evshell.loads(CLINIC).consult(answers, mode).report().notes) == notes


@pytest.mark.parametrize("mode", MODES)
def test_questions_that_only_notes_need_are_asked(mode):
    now = evshell.loads(CLINIC).consult("fever=yes weight=80 height=2", mode)
    assert [q.name for q in now.next_step.questions] == ["bleeding", "pale", "faint", "old"]
    assert [q.name for q in now.answer("bleeding=no").next_questions()] == ["faint", "old"]
    assert now.answer("bleeding=no faint=no old=no").settled


def test_numbers_are_reported(cli, tmp_path):
    (tmp_path / "kb.ev").write_text(CLINIC)
    case = "kb.ev", "weight=80", "height=2", "fever=yes"
    assert "Body mass index: 20\n" in cli("query", *case).output
    assert "Body mass index: 20," in cli("explain", *case).output
    assert "not known without height" in cli("query", "kb.ev", "weight=80").output
    data = json.loads(cli("query", *case, "--for", "body mass index", "--json").output)
    assert (data["numbers"], data["results"]) == ({"bmi": 20}, [])
    assert evshell.loads(CLINIC).infer("weight=80 height=0").number("bmi") is None


@pytest.mark.parametrize("mode", MODES)
def test_expected_verdicts(mode, cli, tmp_path):
    cases = [("yes", "flu"), ("yes", "cold"), ("no", "flu")]
    text = CLINIC + "".join(
        f"case c{i}: given fever = {fever} expect {mode} verdict disease is {value}\n"
        for i, (fever, value) in enumerate(cases)
    )
    assert [each.passed for each in evshell.loads(text).test()] == [True, False, False]
    (tmp_path / "kb.ev").write_text(text)
    assert "The expected value has" in cli("test", "kb.ev").output


@pytest.fixture
def cultures(tmp_path):
    (tmp_path / "organism.ev").write_text(
        'title "One" language "es"\nframe identity = {e_coli, other}  # two\n'
        "input gram = {pos, neg}\nrule stain: if gram is neg then identity is e_coli @ 0.6"
    )
    (tmp_path / "words.ev").write_text('language "fr"')
    (tmp_path / "main.ev").write_text(
        'include "words.ev" language "id"\ninclude "organism.ev" as first\n'
        'include "organism.ev" as second\n'
    )
    return evshell.load(tmp_path / "main.ev").consult("first.gram=neg second.gram=neg")


EITHER = "first.identity is e_coli or second.identity is e_coli"


def test_copies_are_saved_and_saved_again(cultures, tmp_path):
    for name in "a.ev", "b.ev":
        cultures.save(tmp_path / name)
        cultures = evshell.load(tmp_path / name).resume()
        assert cultures.kb.language == "id"
        assert cultures.result.interval(EITHER) == pytest.approx((1 - 0.4 * 0.4, 1))


def test_changed_rules_are_undone_reloaded_and_saved(cultures, tmp_path):
    changed = cultures.change_rule("second.stain", "if gram is neg then identity is e_coli @ 0.5")
    deleted = changed.delete_rule("first.stain")
    for now, belief in (changed, 0.8), (deleted, 0.5), (deleted.undo().undo(), 0.84):
        now.save(tmp_path / "saved.ev", replace=True)
        for each in now, now.reload()[0], evshell.load(tmp_path / "saved.ev").resume():
            assert each.result.interval(EITHER)[0] == pytest.approx(belief)


@pytest.mark.parametrize("mode", MODES)
def test_copies_give_the_figures_of_a_file_written_out(cultures, mode):
    written = "".join(
        f"frame i{n} = {{e_coli, other}} input g{n} = {{pos, neg}}\n"
        f"if g{n} is neg then i{n} is e_coli @ 0.6\n"
        for n in (1, 2)
    )
    by_hand = evshell.loads(written).consult("g1=neg g2=neg", mode).report()
    copied = cultures.with_mode(mode).report()
    assert [row.figures for row in copied.rows] == [row.figures for row in by_hand.rows]


def test_a_file_with_no_frame_is_consulted_for_its_numbers_and_notes(cli, tmp_path):
    (tmp_path / "kb.ev").write_text('number w let x = 2 * w query x input b note b: "Go."')
    output = cli("kb.ev", input="consult\nwhy\nyes\nwhy\n5\nsave kept.ev\n").output
    for said in 'advise: "Go."', "needed for x.", "x: 10\n", "Saved 2 answers":
        assert said in output


def test_a_focus_asks_nothing_for_notes_on_other_frames():
    now = evshell.loads(CLINIC).consult("fever=yes bleeding=no weight=?").with_focus("urgent")
    assert [question.name for question in now.next_step.questions] == ["faint"]


def test_a_changed_rule_is_published(cultures):
    kb = cultures.delete_rule("first.stain").add("input extra").kb
    taken_elsewhere = unpack(json.loads(json.dumps(pack(kb))))
    assert [source.name for source in taken_elsewhere.sources] == ["second.stain"]
    assert "extra" in taken_elsewhere.questions
