import json

from evshell.language import grammar


def test_the_stored_tables_are_those_of_the_grammar():
    stored = json.loads(grammar.STORED.read_bytes())
    assert stored["checksum"] == grammar.checksum(), "run `python -m evshell.language.grammar`"


def test_a_changed_grammar_does_not_use_the_stored_tables(tmp_path, monkeypatch):
    changed = tmp_path / "evshell.lark"
    changed.write_text(
        grammar.GRAMMAR.read_text("utf-8").replace('"title"i', '"heading"i'), "utf-8"
    )
    monkeypatch.setattr(grammar, "GRAMMAR", changed)
    terminals = grammar.tables.__wrapped__().terminals
    assert "heading" in terminals and "title" not in terminals
