"""Groups, long lists of findings, labels, and changing rules at the prompt."""

import re

import pytest

import evshell
from evshell.shell.completion import complete

RICE = """
language "id"
frame disease = {P1: "Blast", P2: "Tungro"} label "Disease"
frame K1 label "Fungal attack"
input G01 label "Yellow leaves"
input G02 label "Spots, brown or grey"
input G03 ask "Is it stunted?"
input end
group "Leaves": G01, G02, G03
rule G01: if G01 then disease is P2 @ 0.6
rule G02_P1: if G02 then disease is P1 @ 0.5
rule many: if at least 2 of (G01, G02, G03) then K1 @ 0.8
rule P1: if K1 then disease is P1 @ 0.5
note end: "Call the extension officer."
query disease
"""


@pytest.fixture
def rice(tmp_path):
    (tmp_path / "rice.ev").write_text(RICE)
    return "rice.ev"


@pytest.fixture
def flat():
    rules = (
        f'input S{i} label "Sign {i}" if S{i} then d is {"abc"[i % 3]} @ 0.3' for i in range(61)
    )
    return evshell.loads("frame d = {a, b, c}\n" + "\n".join(rules)).consult()


@pytest.mark.parametrize("reply", ["1 2", "yellow leaves, spots, brown or grey", "G02; 1"])
def test_a_group_is_one_checklist(shell, rice, reply):
    output = shell(rice, "consult", reply, "ya", "answers").output
    assert "Done after 2 questions" in output
    assert "Yellow leaves = yes" in output and "Is it stunted? = no" in output
    assert output.count("Call the extension officer.") == 2  # at once, and in the report


def test_back_reopens_the_whole_checklist(shell, rice):
    assert "No answers yet." in shell(rice, "consult", "1", "back", "stop", "answers").output


def test_a_case_with_no_finding_takes_one_question(flat):
    opening = flat.checklist
    assert (opening.heading, len(opening.names), opening.shown) == (None, 61, ())
    done = flat.tick(opening, [])
    assert done.settled and set(done.answers.values()) == {"no"}


def test_what_was_never_shown_is_not_taken_as_no(flat):
    later = flat.tick(flat.checklist, ["sign 7"])
    assert later.answers == {"S7": "yes"}
    replies = list(later.tick(later.checklist, []).answers.values())
    assert [replies.count(each) for each in ("yes", "no", "unknown")] == [1, 8, 52]


def test_a_finding_is_completed_from_any_word(flat):
    found = complete("Sign 1, 60", flat, {}, flat.checklist.names)
    assert [(each.text, each.replaces) for each in found] == [("Sign 60", 2)]


@pytest.mark.parametrize("mode", ["ds", "bayes", "cf"])
def test_no_explanation_shows_a_code(shell, rice, mode):
    commands = "why", "whynot Blast", "steps", "conflict", "compare", "sensitivity", "combine"
    answers = "Yellow leaves=ya, G02=ya@0.9"
    output = shell(rice, f"mode {mode}", answers, *commands, "masses", "next", "query").output
    assert "Yellow leaves" in output and not re.findall(r"\b[GPK]\d+", output)


def test_a_clash_shows_no_code(shell, rice):
    certain = "if G01 then disease is P1", "if G03 then disease is P2"
    output = shell(rice, *certain, "G01=ya G03=ya").output
    assert 'if "Yellow leaves" applies, then Disease is Blast' in output
    assert 'the answer yes to "Is it stunted?"' in output


def test_steps_follow_the_answers():
    result = evshell.loads(RICE).infer("end=ya G02=ya G01=ya")
    for by_answers, first in (False, "G01"), (True, "G02_P1"):
        steps = result.steps(by_answers=by_answers)
        assert steps.stages[-1].operands[0].contributors[0].name == first
        assert steps.to_dict()["unused"] == {"end": "yes"}


def test_rules_are_changed_and_deleted(shell, rice):
    change = "change G01: if G01 then disease is P2 @ 0.9"
    lines = "G01=ya", change, "delete G01", "undo", "save kept.ev", "undo"
    found = re.findall(r"Disease: (.*);", shell(rice, *lines).output)
    weak, strong = "Tungro [0.600, 1.000]", "Tungro [0.900, 1.000]"
    assert found == [weak, strong, "nothing known", strong, weak]
    assert evshell.load("kept.ev").resume().result.interval("disease is P2")[0] == 0.9


def test_a_block_can_be_typed(shell):
    lines = "begin a", "frame f", "input end", "if end then f @ 0.5", "end a", "a.end=yes", "query"
    result = shell(None, *lines)
    assert result.exit_code == 0 and re.search(r"yes +0.500", result.output)
