from dataclasses import replace

import pytest

import evshell
from evshell.language.phrasing import proposition_words
from evshell.render.wording import caveats, conflict_sentence, decimal
from evshell.translation import language

SIGNS = 'input a label "A"\ninput b label "B"\ninput c label "C"\ninput d label "D"\nframe x\n'


@pytest.mark.parametrize(
    ("premise", "words"),
    [
        ("at least 2 of (a, b, c)", 'at least 2 of "A", "B" and "C" apply'),
        ("at most 1 of (a, b, c)", 'at most 1 of "A", "B" and "C" applies'),
        ("exactly 1 of (a, b, c)", 'exactly 1 of "A", "B" and "C" applies'),
        ("d and exactly 2 of (a, b, c)", '"D" applies and exactly 2 of "A", "B" and "C" apply'),
    ],
)
def test_a_count_reads_as_it_was_written(premise, words):
    (rule,) = evshell.loads(f"{SIGNS}if {premise} then x @ 0.5").sources
    assert proposition_words(rule.premise) == words


@pytest.mark.parametrize(
    ("conflict", "words"),
    [(0.0, "<0.003"), (1e-5, "<0.004"), (0.25, "0.250")],
)
def test_an_estimated_conflict_near_zero_is_a_bound(conflict, words):
    exact = evshell.loads("frame x\nevidence x @ 0.5\nquery x").consult().report()
    report = replace(exact, conflict=conflict, errors={"ds": 0.003})
    assert conflict_sentence(report) == f"{words} (approximate)"
    assert "marked ~, < or >" in caveats(report)[0]


def test_figures_take_the_decimal_mark_of_the_language():
    with language("id"):
        assert [decimal(x) for x in (0.4286, 1.4e-8, 1 - 1e-9)] == ["0,429", "1,4e-8", ">0,999999"]
