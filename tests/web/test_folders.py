"""What `publish` may write over, and the rules that it takes along."""

import pytest

import evshell
from evshell.api.publishing import pack, unpack, write_folder
from evshell.io.folders import CONTENTS

FIRST = {"app-1/a.js": b"1", "index.html": b"first"}
SECOND = {"app-2/a.js": b"2", "index.html": b"second"}


def held(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.name != CONTENTS)
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def test_its_own_files_give_way_and_others_stay(tmp_path):
    (tmp_path / "CNAME").write_bytes(b"mine")
    write_folder(tmp_path, FIRST)
    write_folder(tmp_path, SECOND)
    assert held(tmp_path) == SECOND | {"CNAME": b"mine"}
    assert not (tmp_path / "app-1").exists()


@pytest.mark.parametrize("published", [False, True])
def test_someones_page_stops_it_before_anything_is_written(tmp_path, published):
    if published:
        write_folder(tmp_path, FIRST)
    (tmp_path / "index.html").write_bytes(b"mine")
    before = held(tmp_path)
    with pytest.raises(evshell.Error, match="own work"):
        write_folder(tmp_path, SECOND)
    assert held(tmp_path) == before
    write_folder(tmp_path, SECOND, replace=True)
    assert held(tmp_path) == SECOND


def test_an_edited_file_is_never_cleared_away(tmp_path):
    write_folder(tmp_path, FIRST)
    (tmp_path / "app-1/a.js").write_bytes(b"mine")
    write_folder(tmp_path, SECOND, replace=True)
    assert held(tmp_path) == SECOND | {"app-1/a.js": b"mine"}


def test_its_record_cannot_point_outside_the_folder(tmp_path):
    write_folder(tmp_path / "site", FIRST)
    record = tmp_path / "site" / CONTENTS
    record.write_text(record.read_text().replace("app-1/a.js", "../a.js"))
    (tmp_path / "a.js").write_bytes(b"1")
    write_folder(tmp_path / "site", SECOND)
    assert (tmp_path / "a.js").exists()


def test_included_files_go_along_without_their_paths(tmp_path):
    (tmp_path / "main").mkdir()
    (tmp_path / "common.ev").write_text("frame f evidence e: f @ 0.5")
    (tmp_path / "main/part.ev").write_text(f'include "{tmp_path}/common.ev"')
    (tmp_path / "main/kb.ev").write_text('include "part.ev"')
    rules = pack(evshell.load(tmp_path / "main/kb.ev").extended("evidence more: f @ 0.5"))
    assert tmp_path.name not in rules
    (tmp_path / "common.ev").unlink()
    assert unpack(rules).infer().interval("f") == (0.75, 1)


def test_a_missing_npm_is_named_with_a_way_round(cli, tmp_path):
    result = cli("publish", "flu", "-o", "site", env={"PATH": "", "EVSHELL_CACHE": str(tmp_path)})
    assert result.exit_code == 2
    assert "npm is not installed" in result.stderr
    assert "npm pack" in result.stderr
    assert not (tmp_path / "site").exists()
