import numpy as np
import pytest

import evshell
from evshell.errors import Error
from evshell.language.answer_lines import parse_line, parse_words
from evshell.language.answers import parse_answer, parse_answers
from evshell.language.model import Answer
from evshell.language.reading import read_text

KB = read_text(
    """input fever input cough = {none, dry, wet} input "sore throat" number t in 30..45
    input odd = {">=7.5", "a|b", "a@b", "a=b", NA, "1,5"} input xy = {x, y} input bit = {0, 1}
    input code = {P1: "Leaf blast", P2: "Tungro"} input mixed = {a, A} input "ph=7"
    frame hidden let probably = 0.8"""
)
YES, NO = Answer(1), Answer(2)


@pytest.mark.parametrize(
    ("name", "values", "expected"),
    [
        ("fever", ["yes", " Y ", "TRUE", "1", "1.0", "x", True, np.True_, 1, np.float32(1)], YES),
        ("fever", ["no", "n", "false", "0", False, 0, 0.0, NO, {"no"}], NO),
        ("fever", ["", " ", "?", "NA", "nan", "Unknown", None, np.nan, "unknown @ 0.5"], None),
        ("fever", ["yes@0.8", "y @ probably", '"yes" @ .8', Answer(1, 0.8)], Answer(1, 0.8)),
        ("cough", ["dry | wet", "WET|dry", ["dry", "wet"]], Answer(6)),
        ("cough", ["none"], Answer(1)),
        ("odd", [">=7.5"], Answer(1)),
        ("odd", ["a|b"], Answer(2)),
        ("odd", ["a@b @ 0.5"], Answer(4, 0.5)),
        ("odd", ['"a|b" | "a@b"'], Answer(6)),
        ("odd", ["NA", "na"], Answer(16)),
        ("xy", ["y"], Answer(2)),
        ("bit", [True, 1, 1.0, "1.00"], Answer(2)),
        ("code", ["p1", "leaf BLAST"], Answer(1)),
        ("mixed", ["A"], Answer(2)),
        ("t", ["38.5", " 3.85e1 ", 38.5, np.float32(38.5)], 38.5),
        ("t", ["", "unknown", None, np.nan], None),
    ],
)
def test_spellings(name, values, expected):
    assert [parse_answer(KB, KB.variables[name], v) for v in values] == [expected] * len(values)


@pytest.mark.parametrize(
    ("name", "value", "words"),
    [
        ("fever", "0.8", "`yes @ 0.8`"),
        ("fever", 0.8, "`yes @ 0.8`"),
        ("fever", "yes @ 80%", "write 0.8"),
        ("fever", "yes @ 1.5", "from 0 to 1"),
        ("fever", "yes @ nan", "not a degree"),
        ("fever", "@ 0.5", "needs a value"),
        ("fever", Answer(4), "names no values"),
        ("fever", [], "names no value"),
        ("fever", object(), "cannot be answered with"),
        ("cough", "wett", "did you mean `wet`"),
        ("cough", "dry |", "not a value"),
        ("t", 50, "outside the range 30..45"),
        ("t", "38 @ 0.5", "without `@`"),
        ("t", "38,5", "decimals take a point"),
        ("t", "3_8", "takes a number"),
        ("t", float("inf"), "takes a number"),
        ("t", True, "takes a number"),
        ("fevr", "yes", "did you mean `fever`"),
        ("hidden", "yes", "without `ask`"),
        (3, "yes", "named by text"),
    ],
)
def test_bad_answers(name, value, words):
    with pytest.raises(Error, match=words):
        parse_answers(KB, {name: value})


def test_unknown_answers_have_no_entry():
    assert parse_answers(KB, {"FEVER": "no", "t": None}) == {"fever": NO}


def test_words_and_lines():
    expected = {"fever": Answer(1, 0.8), "cough": Answer(6), "sore throat": YES, "odd": Answer(1)}
    for line in [
        'fever = yes @ 0.8, cough = dry | wet, "sore throat" = yes, odd = >=7.5',
        'fever=yes@0.8 cough=dry|wet "sore throat"=y odd=>=7.5',
        "fever = yes @ 0.8,cough = dry | wet, sore throat = yes, odd = >=7.5",
    ]:
        assert parse_line(KB, line) == expected
    words = ["fever", "=", "yes", "@", "0.8", "cough=dry|wet", "sore throat=yes", "odd=>=7.5"]
    assert parse_words(KB, words) == expected
    assert parse_words(KB, ["fever=", "ph=7=no"]) == {"fever": None, "ph=7": NO}
    assert parse_words(KB, ["fever=yes,", "t=38"]) == {"fever": YES, "t": 38}
    for word in ["fever=yes,t=38", "fever=yes t=38"]:
        assert parse_words(KB, [word]) == {"fever": YES, "t": 38}
    with pytest.raises(Error, match="needs quotes"):
        parse_words(KB, ["is", "flu"])
    assert parse_line(KB, "odd = a=b code = Leaf blast t=?") == {
        "odd": Answer(8),
        "code": Answer(1),
        "t": None,
    }
    with pytest.raises(Error, match="fever=yes"):
        parse_words(KB, ["fever"])


def test_an_unknown_code_is_not_taken_for_a_slip():
    kb = evshell.loads('frame f\ninput cover = {11: "water", 42: "forest"}')
    with pytest.raises(evshell.Error, match=r"`43` is not a value of `cover`; its values are"):
        kb.infer({"cover": 43})


def test_one_question_answered_twice_is_an_error():
    with pytest.raises(Error, match="`fever` is answered twice"):
        parse_words(KB, ["fever=yes@0.8", "t=38", "fever=no@0.2"])
    with pytest.raises(Error, match="`fever` is answered twice"):
        parse_line(KB, "fever=yes, FEVER=unknown")
    with pytest.raises(Error, match="`fever` is answered twice"):
        parse_answers(KB, {"fever": True, "Fever": False})
    assert parse_words(KB, ["fever=yes", "fever=y"]) == {"fever": YES}


def test_a_float32_means_the_decimal_that_it_prints_as():
    assert parse_answers(KB, {"t": np.float32(38.2)}) == {"t": 38.2}
