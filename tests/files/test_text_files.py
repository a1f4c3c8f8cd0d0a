import pytest

from evshell.errors import Error, LimitError
from evshell.io.files import atomic_output, read_text, write_text

TEXTS = [
    "",
    "°",
    "# coding: cp1252 é",
    'ask "°C?"',
    ";½",
    "0.5 €frame x = {a, b}\nfièvrefièvreframe x = {a, b}\n",
]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("text", TEXTS)
def test_text_as_people_save_it(tmp_path, encoding, text):
    (tmp_path / "a").write_bytes(text.encode(encoding))
    assert read_text(tmp_path / "a") == text


def test_unreadable_files(tmp_path):
    path = tmp_path / "a"
    path.write_bytes(b"\x89PNG\r\n\x1a\n\0\0\0")
    for arguments, words in [
        ((tmp_path / "gone",), "no such file"),
        ((tmp_path,), "cannot read"),
        ((path,), "not text"),
        ((path, "utf-8"), "not text in utf-8"),
        ((path, "klingon"), "no text encoding"),
        ((path, 8), "no text encoding"),
    ]:
        with pytest.raises(Error, match=words):
            read_text(*arguments)
    with pytest.raises(LimitError):
        read_text(path, limit=4)


def test_an_interrupted_write_leaves_the_old_file(tmp_path):
    path = tmp_path / "out.csv"
    write_text(path, "old")
    with pytest.raises(KeyboardInterrupt), atomic_output(path) as temporary:
        temporary.write_text("half")
        raise KeyboardInterrupt
    assert [(p.name, p.read_text()) for p in tmp_path.iterdir()] == [("out.csv", "old")]


def test_inputs_are_never_overwritten(tmp_path):
    source, link = tmp_path / "in.csv", tmp_path / "link.csv"
    source.write_text("data")
    link.symlink_to(source)
    with pytest.raises(Error, match="is an input"):
        write_text(link, "result", inputs=[tmp_path / "gone", source])
    with pytest.raises(Error, match="cannot write"):
        write_text(tmp_path / "no" / "folder", "result")
    assert source.read_text() == "data"


def test_permissions_are_normal_or_kept(tmp_path):
    plain, written = tmp_path / "plain", tmp_path / "written"
    plain.write_text("")
    write_text(written, "a")
    assert written.stat().st_mode == plain.stat().st_mode
    written.chmod(0o600)
    write_text(written, "b")
    assert written.stat().st_mode & 0o777 == 0o600
