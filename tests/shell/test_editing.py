"""Completion and highlighting."""

from pathlib import Path

import pytest
from pygments.token import Comment, Error, Keyword, Name, Number, String

import evshell
from evshell.api.bundled import bundled
from evshell.render.lexer import EvLexer
from evshell.shell.completion import complete
from evshell.shell.console import Console
from evshell.shell.start import new_shell


def completed(text, asking=None):
    consultation = evshell.load("flu").consult().add('input "sore throat" = {"very bad", mild}')
    found = complete(text, consultation, new_shell(Console()).commands, asking)
    return [text[: len(text) - each.replaces] + each.text for each in found]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("wh", ["whatif", "why", "whynot"]),
        ("fev", ["fever="]),
        ("observe fever=yes co", ["observe fever=yes cough="]),
        ("cough=dry|w", ["cough=dry|wet"]),
        ("whatif COUGH = d", ["whatif COUGH = dry"]),
        ('observe "sore', ['observe "sore throat"=']),
        ('observe "sore throat"=v', ['observe "sore throat"="very bad"']),
        ("why disease is p", ["why disease is pneumonia"]),
        ("query disease in {flu, c", ["query disease in {flu, cold"]),
        ("if fever then inf", ["if fever then infection"]),
        ("mode b", ["mode bayes"]),
        ("rules sw", ["rules swab"]),
        ("retract ", []),
        ("help sa", ["help save"]),
    ],
)
def test_completion_follows_the_context(text, expected):
    assert completed(text) == expected


def test_completion_at_a_question():
    assert completed("w", "cough") == ["wet", "why"]


def test_completion_of_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("car park.ev", "cart.txt"):
        Path(name).touch()
    assert completed("load car") == ["load car park.ev", "load car"]
    assert completed("save car p") == ["save car park.ev"]


def test_the_lexer_tells_the_kinds_apart():
    tokens = EvLexer().get_tokens('IF iffy then "a # b" @ 0.5 # so')
    kinds = {text: kind for kind, text in tokens}
    assert [kinds[text] for text in ("IF", "iffy", '"a # b"', "0.5", "# so")] == [
        Keyword, Name, String, Number, Comment.Single
    ]  # fmt: skip


@pytest.mark.parametrize("path", bundled().values(), ids=bundled())
def test_the_lexer_loses_nothing(path):
    text = path.read_text(encoding="utf-8")
    tokens = list(EvLexer().get_tokens(text))
    assert "".join(piece for _, piece in tokens) == text
    assert all(kind is not Error for kind, _ in tokens)
