import pickle
import random
import re

import pytest

from evshell.errors import Error
from evshell.language.answer_lines import parse_line, parse_words
from evshell.language.diagnostics import InvalidKnowledgeBase, render
from evshell.language.lint import lint
from evshell.language.reading import read_queries, read_text

HEAD = "frame d = {flu, cold} input fever number t frame g = {0..3} input n = {1, 2}\n"


def errors(text):
    with pytest.raises(InvalidKnowledgeBase) as caught:
        read_text(text, "kb.ev")
    return caught.value


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("input sore-throat\nif sore-throat then d is flu", 'needs quotes: "sore-throat"'),
        ("if sore-throat then d is flu", 'needs quotes: "sore-throat"'),
        ("input sore throat", 'needs quotes: "sore throat"'),
        ("evidence d is flu @ 80%", "write 0.8 for 80%"),
        ("evidence d is flu @ 80", "write 0.8 for 80%"),
        ("evidence d is flu @ 0,8", "decimals take a point"),
        ("evidence d is flu 0.8", "`@ 0.8`"),
        ("if t == 3 then d is flu", "write `=` or `is`"),
        ("title \u201cFlu\u201d", "straight double quotes"),
        ('title "Flu\ninput b ask "B?"', "no closing quote"),
        ("input in", "is a keyword"),
        ("if fever d is flu", "expected `then`"),
        ("if fever then\nrule b: if fever then d is flu", "unfinished"),
        ("frme x\nevidence x", "did you mean `frame`?"),
        ("frame x = {a, b\nevidence x is a", "expected `,` or `}` after `b`"),
        ("frame x = {1st}", '"1st"'),
        ("number x in 0..", "expected a number"),
        ("evidence d is number", "not a value"),
        ("if fevr then d is flu", "did you mean `fever`?"),
        ("evidence flu", "did you mean `d is flu`?"),
        ("evidence d", "not a yes/no frame"),
        ("frame x = {Ab, aB} evidence x is ab", "could be any of `Ab`, `aB`"),
        ("if d is flu then fever", "from sign to cause"),
        ("evidence g is 7", "not a value of `g`"),
        ("evidence fever", "`fever` is an input"),
        ("if g > t then d is flu", "mixes"),
        ("if g > n then d is flu", "mixes"),
        ("if d > 1 then d is flu", "not numbers"),
        ("evidence d is flu @ n / 2", "computed from numbers"),
        ("evidence e: d is flu @ 0.5, d is cold @ 0.6, d is flu @ t", "of `e` sum to 1.1"),
        ("evidence d is flu reliability 1.5", "from 0 to 1"),
        ("evidence d is flu @ sqrt(-1)", "not a finite number"),
        ("evidence d is flu @ 1e999", "not a finite number"),
        ("evidence d is flu @ t / 0", "divides by zero"),
        ("evidence d is flu @ ramp(t, 1, 1)", "ends of this `ramp` are equal"),
        ("evidence d is flu @ ramp(t, 1)", "takes 3 arguments"),
        ("evidence d is flu @ rmp(t, 1, 2)", "did you mean `ramp`?"),
        ('evidence "answer:d": d is flu', "kept for answers"),
        ("evidence e: d is flu evidence e: d is cold", "already"),
        ("let a = b let b = a evidence a", "in terms of itself"),
        ("input d", "declared twice"),
        ("frame x = {1, 0..2}", "listed twice"),
        ("frame x = {3..1} evidence x is 2", "backwards"),
        ("frame x cost 2", "has no `ask`"),
        ("input x when d is flu", "`d` is a frame"),
        ("prior d = {flu: 1}", "lacks `cold`"),
        ("prior d = {flu: 0.5, cold: 0.4}", "sums to 0.9"),
        ("prior fever = {yes: 1, no: 0}", "not a frame"),
        ("case c: given d = flu", "without `ask`"),
        ("case c: given fever = 0.8", "`yes @ 0.8`"),
        ("case c: expect d is flu: 0.5", "expected an interval"),
        ("case c: expect cf d is flu: [0, 1]", "expected one figure"),
        ("number age in 0...120", "two dots"),  # not 0 to .120
        ("number age in 0-120", "`in 0..120`"),
        ("number age in [0, 120]", "`in 0..120`"),
        ("% a remark", "starts with `#`"),
        ("/* a remark */", "starts with `#`"),
        ("r1: if fever then d is flu", "follows the word `rule`"),
        ("evidence d is {flu, cold}", "`x in {a, b}`"),
        ("evidence d in (flu, cold)", "goes in braces"),
        ("if fever then {flu, cold}", "name the frame"),
        ("if t > 37 and < 39 then d is flu", "name the number again"),
        ("if t between 37 and 39 then d is flu", "`x in 36..38`"),
        ("if no fever then d is cold", "write `not`"),
        ("evidence d isn't flu", "write `is not`"),
        ("if fever @ 0.8 then d is flu", "follows the conclusion"),
        ("if fever is unknown then d is flu", "no rule can test for it"),
        ("evidence d is flu 80%", "`@ 0.8`"),
        ("evidence d is flu (0.8)", "`@ 0.8`"),
        ("evidence d is flu @ 0.5 and d is cold @ 0.1", "a comma separates"),
        ('evidence d is flu @ 0.5 "It is winter"', "`because`"),
        ('input rash "Any rash?"', "`ask`"),
        ("input a, b", "a statement of its own"),
        ("prior d = {flu: 100, cold: 0}", "write 1 for 100%"),
        ("case c: given fever = yes @ 80", "write 0.8 for 80%"),
        ("case c: given t = 37,5", "37.5"),
        ("case c: given fever = yes and t = 3", "commas separate answers"),
        ("case c: given fever expect conflict: 0", "`fever = yes`"),
        ("case c: expect d is flu: (0, 1)", "`[0.2, 0.9]`"),
        ("case c: expect d is flu = [0, 1]", "a `:` comes before"),
    ],
)
def test_one_slip_gives_one_helpful_error(text, words):
    error = errors(HEAD + text)
    assert words in str(error)
    assert [d.span.line for d in error.diagnostics] == [2]


def test_the_closest_of_many_like_names_is_suggested():
    inputs = " ".join(f"input symptom_number_{i}" for i in range(2000))
    assert "`symptom_number_1234`?" in str(errors(f"{inputs} frame x if symptom_nmber_1234 then x"))


def test_independent_errors_come_at_once():
    error = errors(HEAD + "if a and b then d is c @ 2\nframe = \nquery d,,\nevidence e")
    assert [d.span.line for d in error.diagnostics] == [2, 2, 2, 2, 3, 4, 5]
    assert str(pickle.loads(pickle.dumps(error))) == str(error)
    assert len(errors("query x\n" + "evidence y\n" * 500).diagnostics) == 51


def test_the_caret_lines_up_under_tabs_and_wide_characters():
    assert str(errors("frame 发烧 input fever\n\tif 发烧 and fevr then 发烧")).split("\n") == [
        "kb.ev:2:12: error: `fevr` is not declared",
        "   2 |     if 发烧 and fevr then 发烧",
        "     |                 ^^^^",
        "  hint: did you mean `fever`?",
    ]


def test_long_lines_are_clipped_and_controls_spelled_out():
    _, line, caret, _ = str(errors(" " * 900 + 'query "\x1b[2J\u202e"' + " " * 900)).split("\n")
    assert line.isprintable() and len(line) < 140
    assert line[caret.index("^") : len(caret)] == '"\\x1b[2J\\u202e"'


SAMPLE = """title "T" frame d = { flu , cold : "Cold" } ask "?" frame g = { -1 .. 2 } frame s
input f when t > 1 cost 2 input n = { 1 , 2 } number t in 0 .. 9 let k = 0.5 let v = d in { flu }
rule r : if f and not ( 1 < t <= 3 or n >= 2 ) then v @ k * ramp ( t , 0 , 9 ) , s @ 0.1
reliability 0.9 because "b" evidence e : g + 1 != 2 or d is not cold
if s then d = flu prior s = { yes : 0.5 , no : 1 / 2 } note v : "n" query d , v and s
case c : given f = yes | no @ k , t = 3 expect v : [ 0 , 1 ] within 0.1 expect cf s : 0
expect conflict : 0"""
WORDS = re.findall(r"\S+|\n", SAMPLE)
NOISE = [*WORDS, *'"\\#?%\x00\u201c\ud800\u0301', '""', "1e999", "include", "\u00b2", "-"]


def mutated(rng):
    words = list(WORDS)
    for _ in range(rng.choice([1, 1, 2, 5])):
        at = rng.randrange(len(words))
        words[at : at + rng.choice([0, 1, 1, 3])] = rng.choices(NOISE, k=rng.choice([0, 1, 1]))
    return " ".join(words[: rng.choice([None, None, None, rng.randrange(len(words))])])


def test_any_text_loads_or_gives_an_error(rounds=1200):
    rng, loaded = random.Random(1), 0
    for _ in range(rounds):
        try:
            kb = read_text(mutated(rng))
        except Error as error:
            assert re.match(r"<text>:\d+:\d+: error: ", str(error))
        else:
            loaded += 1
            assert all(": warning: " in render(d, kb.texts) for d in lint(kb))
    assert loaded > rounds // 20


def test_any_query_or_answer_reads_or_gives_an_error(rounds=3000):
    rng, kb, read = random.Random(2), read_text(SAMPLE), 0
    for _ in range(rounds):
        words = rng.choices(NOISE, k=rng.randrange(5))
        start, text = (
            rng.choice(["", "d=", "t =", "f=yes", "g "]),
            rng.choice(["", " "]).join(words),
        )
        for parse, given in [
            (read_queries, start + text),
            (parse_line, start + text),
            (parse_words, [start, *words]),
        ]:
            try:
                read += bool(parse(kb, given))
            except Error as error:
                assert str(error).replace("\n", "").isprintable()
    assert read > rounds // 10
