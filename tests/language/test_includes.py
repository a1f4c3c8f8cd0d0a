import pickle

import pytest

from evshell.errors import Error
from evshell.language.reading import extend, read_text


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "shared").mkdir()
    (tmp_path / "shared/inner.ev").write_text("frame inner")
    (tmp_path / "outer.ev").write_text("frame outer")
    return tmp_path / "shared"


def test_any_file_may_be_included_by_default(folder):
    assert list(read_text('include "outer.ev"').variables) == ["outer"]


@pytest.mark.parametrize("allowed", [False, {}, {"other.ev": ""}])
def test_no_file_is_read_unless_allowed(folder, allowed):
    with pytest.raises(Error, match="not among the files that may be included"):
        read_text('include "outer.ev"', include=allowed)
    with pytest.raises(Error, match="not among the files that may be included"):
        extend(read_text("", include=allowed), 'include "outer.ev"')


def test_a_folder_allows_only_what_is_under_it(folder):
    assert list(read_text('include "inner.ev"', include=folder).variables) == ["inner"]
    for name in ("../outer.ev", (folder.parent / "outer.ev").as_posix(), "../missing.ev"):
        with pytest.raises(Error, match="not among the files that may be included"):
            read_text(f'include "{name}"', include=folder)


def test_texts_by_name_include_each_other():
    texts = {"parts/a.ev": 'include "../b.ev" frame a', "b.ev": "frame b"}
    kb = read_text('include "parts/a.ev" include "b.ev"', include=texts)
    assert list(kb.variables) == ["b", "a"]


def test_a_knowledge_base_cannot_be_changed_even_after_pickling():
    kb = pickle.loads(pickle.dumps(read_text("frame x prior x = {yes: 0.5, no: 0.5}")))
    for mapping in (kb.variables, kb.questions, kb.lets, kb.priors, kb.texts):
        with pytest.raises(TypeError):
            mapping.pop("x")
        with pytest.raises(TypeError):
            mapping["x"] = None
    assert list(kb.variables) == ["x"]
