"""The newer keywords stay free as names, and messages give labels in place of codes."""

import itertools

import pytest

import evshell

WORDS = ["at", "least", "most", "exactly", "of", "verdict", "above", "table", "from", "ls", "end"]


@pytest.mark.parametrize("frame", WORDS)
def test_a_keyword_may_name_a_frame_a_value_or_an_input(frame):
    for value, sign in itertools.product(["of", "least"], ["exactly", "at", "label"]):
        if sign != frame:
            kb = evshell.loads(
                f"frame {frame} = {{{value}, other}} input {sign} "
                f"if {sign} then {frame} is {value} @ 0.25 query {frame} = {value}"
            )
            assert kb.infer({sign: "yes"}).intervals(frame)[value] == (0.25, 1)


CODED = """
    frame D1 = {P1: "Blast", P2: "Tungro"} label "Disease" ask "Which?"
    input G1 label "Holes"
    number N1 label "Age"
"""


def test_an_invalid_mass_is_told_with_labels():
    kb = evshell.loads(CODED + "rule G1: if G1 then D1 is P1 @ N1 / 10")
    with pytest.raises(evshell.Error, match=r'in the rule on "Holes", a mass is 3, .* Age = 30'):
        kb.infer({"G1": "yes", "N1": 30}).interval("D1 is P1")


def test_a_missing_certainty_factor_is_told_with_labels():
    kb = evshell.loads(CODED + "rule G1: if G1 then D1 is P1")
    gaps = kb.consult({"G1": "yes", "D1": "P2"}, "cf").report().gaps
    assert 'the answer and the rule on "Holes" give Disease is Blast both +1 and -1' in gaps[0]


@pytest.mark.parametrize(
    "text",
    [
        "".join(f'include "long.ev" as copy{n} ' for n in range(70)),
        f"begin {'p' * 300} begin {'q' * 300} frame x end {'q' * 300} end {'p' * 300}",
        f'frame x evidence x from "{"*" * 600}"',
    ],
    ids=["copies", "prefix", "from"],
)
def test_short_text_cannot_stand_for_endless_text(text):
    with pytest.raises(evshell.LimitError, match=r"limit of (64 MB|500 characters)"):
        evshell.loads(text, include={"long.ev": "#" * (1 << 20)})


def test_half_of_a_rule_with_ratios_is_not_deleted_with_the_other_half():
    start = evshell.loads("frame ore input rock rule r: if rock then ore ls 4 ln 0.5").consult()
    with pytest.raises(evshell.Error, match="the `ln` of `r`"):
        start.delete_rule("r, absent")
    assert not start.delete_rule("r").kb.sources
