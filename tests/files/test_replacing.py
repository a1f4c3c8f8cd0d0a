import os

import pytest

from evshell.errors import Error
from evshell.io import fingerprints
from evshell.io.files import WouldReplace, atomic_output, check_writable, write_text


@pytest.fixture
def path(tmp_path, monkeypatch):
    monkeypatch.setenv("EVSHELL_STATE", str(tmp_path / "state"))
    return tmp_path / "out.ev"


def test_own_output_gives_way_until_it_is_edited(path):
    write_text(path, "first")
    write_text(path, "second")
    path.write_text("Second")
    for attempt in (lambda: check_writable(path), lambda: write_text(path, "third")):
        with pytest.raises(WouldReplace, match="replace=True"):
            attempt()
    assert path.read_text() == "Second"
    write_text(path, "third", replace=True)
    assert path.read_text() == "third"


@pytest.mark.parametrize("held", ["", "same"])
def test_where_nothing_is_lost_no_leave_is_needed(path, held):
    path.write_text(held)
    write_text(path, "same")
    assert path.read_text() == "same"


def test_an_input_never_gives_way(path):
    write_text(path, "rules")
    with pytest.raises(Error, match="is an input"):
        write_text(path, "other", [path], replace=True)


def test_a_precious_output_is_someones_work(path):
    write_text(path, "answers", precious=True)
    with pytest.raises(WouldReplace):
        write_text(path, "other answers")


def test_an_edit_made_during_the_work_is_kept(path):
    with pytest.raises(WouldReplace), atomic_output(path) as temporary:
        temporary.write_text("results")
        path.write_text("by hand")
    assert [(p.name, p.read_text()) for p in path.parent.iterdir()] == [("out.ev", "by hand")]


def test_an_edit_far_down_a_large_file_is_seen(path, monkeypatch):
    monkeypatch.setattr(fingerprints, "_HASHED_BYTES", 4)
    write_text(path, "head, tail")
    check_writable(path)
    path.write_text("head, TAIL")
    os.utime(path, (1, 1))
    with pytest.raises(WouldReplace):
        check_writable(path)


def test_the_store_is_bounded(path, monkeypatch):
    monkeypatch.setattr(fingerprints, "MOST_KEPT", 8)
    for number in range(30):
        write_text(path, str(number), replace=True)
    assert 0 < len(os.listdir(path.parent / "state" / "written-v1")) <= 8


def test_a_broken_store_stops_no_write(path):
    (path.parent / "state").write_text("not a folder")
    write_text(path, "first")
    assert path.read_text() == "first"
