import pytest

from evshell.language.lint import lint
from evshell.language.reading import read_text

HEAD = """frame x frame y input a input b number t in 0..10
if a and b and t > 1 then x and y @ 0.3
"""
SIGN = 'frame sign ask "?" '


@pytest.mark.parametrize(
    ("text", "codes"),
    [
        ("", ""),
        ("if a and not a then x", "never-fires"),
        ("if t > 10 then x", "never-fires"),
        ("if t >= 10 then x", ""),
        ("if (t < 2 or t > 8) and 3 < t < 7 then x", "never-fires"),
        ("frame z if z then x", "never-fires"),
        ("frame z if z then x @ 0.5 if not z then x @ 0.4", ""),
        ("if a then x @ 0", "says-nothing"),
        ("if a and x then not x", "denies-premise"),
        ("if x then y @ 0.5, not x @ 0.2", "comma-is-not-and denies-premise"),
        ("if a then x or not x", "says-nothing"),
        ("if x and y then x", "says-nothing"),
        ("if a then x and not x @ 0.5", "impossible-conclusion"),
        ("input c number u frame z", "unused-input unused-input unused-frame"),
        ("number u evidence x @ u", ""),
        ("frame d = {p, q, r, other} evidence d in {p, q}", "unspoken-value"),
        ("frame d = {p, q, other} evidence d in {p, q}", ""),
        ("if 1 < 2 and b and a and t > 1 then y and x @ 0.3", "duplicate-rule"),
        ("if a and b and t > 1 then x and y @ 0.4", "duplicate-rule"),
        ('note x and not x: "Never."', "never-shown"),
        ("evidence x @ 0.5 evidence x @ 0.5", ""),
        ("input c when c if c then x", "never-asked"),
        ("case c: given a = yes", "empty-case"),
        ("if a then x @ 0.5, y @ 0.4", "comma-is-not-and"),
        ("if a then x @ 0.5, not x @ 0.5", ""),
        (SIGN + "if x then sign @ 0.9", "cause-to-sign"),
        ("frame z if x then z @ 0.9 evidence z @ 0.8 query x", "cause-to-sign"),
        ("frame z if x then z @ 0.9 evidence z @ 0.8 query z", ""),
        (SIGN + "if x then sign @ 0.9 if not x then not sign @ 0.8", ""),
        (SIGN + "case c: given sign = yes @ 0.8 expect bayes sign: 0.8", "answer-is-evidence"),
        ("frame d = {p} evidence d is p and x @ 0.5", "complete-frame"),
        ("if a then x if b then not x", "certain-clash"),
        ("evidence x if t > 5 then not x and y", "certain-clash"),
        ("if t <= 5 then x if t >= 5 then not x", "certain-clash"),
        ("if t < 5 then x if t >= 5 then not x", ""),
        ("if a then x if b and not a then not x", ""),
        ("if a then x if b then not x @ 0.99", ""),
    ],
)
def test_warnings(text, codes):
    assert [d.code for d in lint(read_text(HEAD + text))] == codes.split()


def test_a_clash_is_found_in_a_large_decision_table():
    signs = [["not " * (row >> i & 1) + f"s{i}" for i in range(9)] for row in range(512)]
    rows = [f"if {' and '.join(row)} then d is {i % 7}" for i, row in enumerate(signs)]
    table = "frame d = {0..6}" + "".join(f" input s{i}" for i in range(9)) + "\n" + "\n".join(rows)
    assert lint(read_text(table)) == []
    (found,) = lint(read_text(f"{table}\n{rows[-1].replace('d is 0', 'd is 1')}"))
    assert (found.code, found.related.line, found.span.line) == ("certain-clash", 513, 514)
