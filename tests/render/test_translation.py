import ast
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from string import Formatter

import polib
import pytest

import evshell
from evshell.translation import LOCALES, _, current_language, language, languages, plural

MARKERS = {"_", "marked", "plural", "and_more"}
PLURAL = {"plural", "and_more"}


def marked_messages():
    """Each as (singular, plural or "")."""
    found = {("1,234.5", "")}  # which translation.py marks for itself
    for path in Path(evshell.__file__).parent.rglob("*.py"):
        tree = ast.parse(path.read_text(encoding="utf-8"))
        imported = {
            alias.asname or alias.name: alias.name
            for node in ast.walk(tree)
            if isinstance(node, ast.ImportFrom)
            and node.module.endswith(("translation", "explanations.phrases"))
            for alias in node.names
            if alias.name in MARKERS
        }
        for call in (node for node in ast.walk(tree) if isinstance(node, ast.Call)):
            marker = imported.get(getattr(call.func, "id", None))
            if marker:
                assert not isinstance(call.args[0], ast.JoinedStr), f"an f-string in {path}"
            if marker and isinstance(call.args[0], ast.Constant):
                found.add((call.args[0].value, call.args[1].value if marker in PLURAL else ""))
    return found


def parts(message):
    return {name for _text, name, _format, _conversion in Formatter().parse(message) if name}


@pytest.mark.parametrize("name", languages()[1:])
def test_each_marked_message_is_translated_and_none_is_left_over(name):
    catalogue = polib.pofile(f"{LOCALES}/{name}.po")
    translated = {(each.msgid, each.msgid_plural) for each in catalogue.translated_entries()}
    wanted = marked_messages()
    assert len(wanted) > 50
    assert sorted(wanted - translated) == []
    assert sorted(translated - wanted) == []
    assert "model" in catalogue.metadata["Last-Translator"]
    for entry in catalogue:
        for text in entry.msgstr_plural.values() or [entry.msgstr]:
            assert parts(text) == parts(entry.msgid), text


def test_the_language_holds_for_one_block_and_one_thread():
    with language("es-MX"), ThreadPoolExecutor(1) as elsewhere:
        assert _("Question {number}", number=2) == "Pregunta 2"
        assert elsewhere.submit(_, "Result").result() == "Result"
        forms = "{count} other", "one of {count} others"
        assert [plural(*forms, n) for n in (1, 3)] == ["1 más", "una de otras 3 opciones"]
    assert _("Result") == "Result"


def test_english_stands_in_for_a_language_with_no_file():
    with language("../id"):
        assert (current_language(), _("Result")) == ("en", "Result")


def test_braces_in_a_part_stay_text():
    assert _("Question {number}", number="{0.__class__}") == "Question {0.__class__}"
