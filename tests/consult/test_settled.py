"""A consultation does not stop while an answer could change a verdict or bring up a note."""

from pytest import approx

import evshell


def test_a_frame_whose_rules_are_all_silent_gets_no_even_odds_in_the_proof():
    kb = evshell.loads("""
        frame worn  frame fault = {a, b}  input old  input noise
        if old then worn @ 0.5
        if worn then fault is a @ 0.9
        evidence fault is a @ 0.2
        if noise then fault is b @ 0.4
        query fault
    """)
    now = kb.consult({"old": "no"}, "bayes")
    # Nothing speaks of `worn`, so the plausibilities are 1 and 0.8, and then 0.6 and 0.8.
    assert now.result.probability("fault is a") == approx(1 / 1.8)
    assert now.answer({"noise": "yes"}).result.probability("fault is a") == approx(0.6 / 1.4)
    assert now.next_question.name == "noise"


def test_a_sign_is_asked_for_a_note_on_its_cause():
    kb = evshell.loads("""
        frame flat  frame leak  frame puddle ask "Is there a puddle?"
        evidence flat @ 0.9
        evidence leak @ 0.1, not leak @ 0.9
        table puddle given leak [
          yes: 0.9 0.1
          no: 0.1 0.9
        ]
        note leak above 0.3: "Check the hose."
        query flat
    """)
    assert kb.consult().next_question.name == "puddle"
    assert kb.infer({"puddle": "yes"}).notes == ("Check the hose.",)  # 0.09 / 0.18


def test_what_would_weaken_a_rule_against_a_note_is_asked():
    kb = evshell.loads("""
        frame flat  frame leak  frame new ask "Is the hose new?"
        evidence flat @ 0.9
        if new then not leak @ 0.9
        note leak above 0.4: "Check the hose."
        query flat
    """)
    now = kb.consult(mode="bayes")  # with even odds on `new`, a leak has 0.55 / 1.55
    assert now.next_question.name == "new"
    assert now.answer({"new": "no"}).report().notes == ("Check the hose.",)
