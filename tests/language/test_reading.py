import pickle

import pytest

from evshell.errors import LimitError
from evshell.language.diagnostics import InvalidKnowledgeBase
from evshell.language.expressions import Call, Constant, Read, evaluate
from evshell.language.model import Answer
from evshell.language.propositions import TRUE, And, Compare, Is, Or, Relation
from evshell.language.reading import extend, read_file, read_proposition, read_queries, read_text
from evshell.language.scope import measure
from evshell.language.tokens import KEYWORDS, RESERVED

HEAD = """frame d = {flu, cold, other} frame sick frame g = {-2..2} frame h = {0, 0.5}
input fever input colour = {red, amber, green} input grade = {0..3} number t in 30..45 number u
let viral = d in {flu, cold} let two = 1 + 1
"""


def premise(text):
    kb = read_text(f"{HEAD} if {text} then sick")
    return kb.sources[0].premise, kb.variables


@pytest.mark.parametrize(
    ("text", "name", "mask", "negated"),
    [
        ("d is flu", "d", 0b001, False),
        ("D IS NOT Flu", "d", 0b001, True),
        ("flu = d", "d", 0b001, False),
        ("not d != cold", "d", 0b010, False),
        ("d not in {flu, other,}", "d", 0b101, True),
        ("viral is no", "d", 0b011, True),
        ("sick", "sick", 0b01, False),
        ("g is -1", "g", 0b00010, False),
        ("g = 1.0", "g", 0b01000, False),
        ("g != two", "g", 0b10000, True),
        ("-1 <= g < 2", "g", 0b01110, False),
        ("g * g = 4", "g", 0b10001, False),
        ("g in {-2, 0..1}", "g", 0b01101, False),
        ("g in -1..0.5", "g", 0b00110, False),
        ("h is .5", "h", 0b10, False),
        ("grade >= 2", "grade", 0b1100, False),
        ("colour is red or colour is amber", "colour", 0b011, False),
        ("not (colour is not red and colour is not green)", "colour", 0b101, False),
    ],
)
def test_conditions_on_one_variable(text, name, mask, negated):
    p, variables = premise(text)
    assert p == Is(variables[name], mask, negated)


def test_comparisons_and_binding():
    p, v = premise("36 < t <= 38 or not fever and u is 3")
    t, u = Read(v["t"]), Read(v["u"])
    assert p == Or(
        (
            And((Compare("<", Constant(36), t), Compare("<=", t, Constant(38)))),
            And((Is(v["fever"], 1, True), Compare("=", u, Constant(3)))),
        )
    )
    p, v = premise("g = h * (3 - 1)")
    assert p == Relation("=", Read(v["g"]), Call("*", (Read(v["h"]), Constant(2))))
    assert premise("1 < 2")[0] == TRUE


@pytest.mark.parametrize("word", sorted(KEYWORDS - RESERVED | {"min", "cf", "bayes", "conflict"}))
def test_most_keywords_are_names_too(word):
    kb = read_text(
        f"""frame {word} = {{{word}, b}} ask "?"
        rule {word}: if {word} is b then {word} is {word} @ 0.5
        query {word}
        case {word}: given {word} = {word} expect {word} is b: [0, 0] expect cf {word} is b: -1"""
    )
    assert kb.sources[0].name == word
    assert [e.mode for e in kb.cases[0].expectations] == ["ds", "cf"]
    assert kb.cases[0].answers == {word: Answer(1)}


def test_a_frame_called_conflict():
    kb = read_text("frame conflict case c: expect conflict: 0 expect conflict: [0, 1]")
    assert [e.query and e.query.text for e in kb.cases[0].expectations] == [None, "conflict is yes"]


def test_names_in_any_script_and_reserved_values():
    kb = read_text("frame बुखार = {ไข้, in, OR} frame fièvre evidence FIE\u0300VRE")
    assert kb.variables["बुखार"].values == ("ไข้", "in", "OR")
    assert kb.sources[0].claims[0].conclusion.variable.name == "fièvre"


def test_declarations():
    kb = read_text(
        """title "Two
             lines"
        frame p = {P1: "Blast", P2: "Tungro"} ask "Which?" cost 2 when t > 1
        number t in -1..1e3
        let Blast = p is Blast
        prior p = {P2: 0.66, P1: 0.33}"""
    )
    assert kb.title == "Two lines"
    assert kb.variables["p"].labels == ("Blast", "Tungro")
    assert (kb.variables["t"].low, kb.variables["t"].high) == (-1, 1000)
    assert (kb.questions["p"].cost, kb.questions["t"].text) == (2, None)
    assert kb.lets["Blast"] == Is(kb.variables["p"], 1)
    assert kb.priors["p"] == pytest.approx((1 / 3, 2 / 3))
    assert pickle.loads(pickle.dumps(kb)).title == kb.title


def test_an_empty_file_is_valid():
    assert read_text("# nothing").queries == ()


def test_unnamed_sources_are_named_by_place():
    kb = read_text('frame a\r\nevidence a @ 0.1 evidence a @ 0.2\revidence "line 2": a')
    assert [s.name for s in kb.sources] == ["line 2 (2)", "line 2 (3)", "line 2"]
    assert kb.sources[1].text == "evidence a @ 0.2"


def test_queries():
    kb = read_text(HEAD + "query d is cold, d, viral, d")
    assert [q.column for q in kb.queries] == ["d_flu", "d_cold", "d_other", "viral"]
    assert [q.text for q in read_queries(kb, "SICK")] == ["sick is yes", "sick is no"]
    for text, canonical, column in [
        ("sick", "sick is yes", "sick_yes"),
        ("(D = FLU)", "d is flu", "d_flu"),
        ("d != flu", "d is not flu", "d_not_flu"),
        ("d in {cold,flu}", "d in {flu, cold}", "d_flu_cold"),
        ("not  viral", "not viral", "not_viral"),
        ("g <= 1", "g <= 1", "g_le_1"),
        ("g is -1", "g is -1", "g_-1"),
    ]:
        query = read_proposition(kb, text)
        assert (query.text, query.column, query.whole) == (canonical, column, None)


def test_columns_are_safe_file_names():
    kb = read_text(f'frame "../a b" = {{"c/d:\\n", "{"é" * 300}"}}')
    assert kb.queries[0].column == "a_b_c_d"
    assert len(kb.queries[1].column.encode()) < 200
    assert read_queries(kb, "../a b") == kb.queries


def test_default_queries():
    assert {q.whole.name for q in read_text("frame a frame b if a then b").queries} == {"b"}
    assert len(read_text("frame a frame b if a then b if b then a").queries) == 4


def test_includes_are_read_once_and_extending_needs_no_disk(tmp_path):
    (tmp_path / "sub").mkdir()
    (tmp_path / "base.ev").write_text('title "Base" frame a\nevidence a @ 0.5')
    (tmp_path / "sub/left.ev").write_text('include "../base.ev"')
    (tmp_path / "main.ev").write_text('include "sub/left.ev" include "base.ev" title "Main"')
    kb = read_file(tmp_path / "main.ev")
    (tmp_path / "base.ev").unlink()
    more = extend(extend(kb, "evidence a @ 0.1", "typed"), 'include "base.ev" evidence a', "typed")
    assert [s.name for s in more.sources] == [
        *("line 2 of base.ev", "line 1 of typed", "line 2 of typed")
    ]
    assert (more.title, len(kb.sources)) == ("Main", 1)


@pytest.mark.parametrize(
    ("name", "words"),
    [("a.ev", "includes itself"), ("gone.ev", "cannot read"), ("notes.txt", "not the name of")],
)
def test_bad_includes(tmp_path, name, words):
    (tmp_path / "a.ev").write_text('include "b.ev"')
    (tmp_path / "b.ev").write_text(f'include "{name}"')
    with pytest.raises(InvalidKnowledgeBase, match=f"b.ev:1:9: error: .*{words}"):
        read_file(tmp_path / "a.ev")


def test_include_depth(tmp_path):
    for i in range(60):
        (tmp_path / f"{i}.ev").write_text(f'include "{i + 1}.ev"')
    with pytest.raises(LimitError, match="includes nest"):
        read_file(tmp_path / "0.ev")


def lets(first, step, count):
    return f"let a0 = {first} " + " ".join(
        f"let a{i + 1} = {step.replace('$', f'a{i}')}" for i in range(count)
    )


TOO_LARGE = {
    "values": "frame x = {1..1000000000}",
    "all values": " ".join(f"input x{i} = {{1..20000}}" for i in range(6)),
    "text": f'title "{"a" * 20_001}"',
    "brackets": "evidence " + "(" * 50_000 + "sick" + ")" * 50_000,
    "nots": "evidence " + "not " * 500 + "sick",
    "calls": "evidence sick @ " + "abs(" * 200 + "t" + ")" * 200,
    "doubling": lets("sick", "$ or $", 60),
    "doubling sums": lets("t", "$ + $", 60),
    "deep lets": lets("t", "abs($)", 500),
    "many uses": lets("sick", "$ or $", 15) + " let z = " + " or ".join(["a15"] * 40),
}


@pytest.mark.parametrize("name", TOO_LARGE)
def test_limits(name):
    with pytest.raises(LimitError, match=r"<text>:4:\d+: error: .*limit") as caught:
        read_text(HEAD + TOO_LARGE[name])
    assert len(str(caught.value)) < 500


def test_words_are_counted_over_all_files(tmp_path, monkeypatch):
    (tmp_path / "a.ev").write_text('include "b.ev" frame a')
    (tmp_path / "b.ev").write_text("frame b  # a comment has no words")
    monkeypatch.setattr("evshell.language.limits.WORDS", 6)
    assert list(read_file(tmp_path / "a.ev").variables) == ["b", "a"]
    monkeypatch.setattr("evshell.language.limits.WORDS", 5)
    with pytest.raises(LimitError, match=r"b\.ev:1:\d+: .* 5 words"):
        read_file(tmp_path / "a.ev")


def test_long_flat_chains():
    assert len(premise(" or ".join(["sick"] * 5000))[0].parts) == 5000
    assert len(read_text(HEAD + lets("sick", "$ or viral", 500)).lets["a500"].parts) == 501
    terms = "t" + "".join(f" {'+-'[i % 3 == 0]} {i} * t" for i in range(1000))
    total = read_text(f"{HEAD} let s = {terms}").lets["s"]
    assert evaluate(total, lambda _: 1.0) == 1 + sum(-i if i % 3 == 0 else i for i in range(1000))
    assert measure(total)[1] < 50


def test_a_note_may_set_its_own_line():
    kb = read_text('frame above let low = 0.2 note above above low: "a" note above: "b"')
    assert [note.above for note in kb.notes] == [0.2, None]
    with pytest.raises(InvalidKnowledgeBase, match=r"write 0\.2 for 20%"):
        read_text('frame x note x above 20: "a"')


def test_several_masses_may_pass_one_by_a_hundredth():
    assert read_text("frame x evidence x @ 0.5, not x @ 0.51").sources
    with pytest.raises(InvalidKnowledgeBase, match=r"sum to 1\.011"):
        read_text("frame x evidence x @ 0.5, not x @ 0.511")
