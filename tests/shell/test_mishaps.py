"""Nonsense at the prompt, and trouble while saving."""

import errno
import os
import random
from pathlib import Path

import pytest

import evshell
from evshell.shell.completion import complete
from evshell.shell.console import Console
from evshell.shell.start import new_shell

JUNK = [*'"\\@=|,{}()#:<', "--full", "nan", "1e999", "-1", "all", "é", "\0", "\x1b[1m", "\udc80"]
JUNK += ["not", "is", "and", "unknown", "yes", "cf", "bayes", "x" * 300]
STATEMENTS = ["frame f", "input i", "if i then f", "if i then not f", "evidence f @ 0", "mode all"]


def any_line(shell, rng):
    variable = rng.choice(list(shell.consultation.kb.variables.values()))
    name, value = variable.name, rng.choice(variable.values or ["40"])
    words = [name, value, f"{name}={value}", f"{name}={value}@0.5", f"{name} is {value}"]
    if rng.random() < 0.3:
        return rng.choice([*STATEMENTS, *words])
    command = rng.choice([name for name in shell.commands if name != "quit"])
    return " ".join([command, *rng.choices(words * 6 + JUNK, k=rng.choice([0, 1, 1, 2]))])


@pytest.mark.parametrize("kb", ["flu", "asia", "zadeh", "emycin"])
def test_any_line_gives_a_result_or_an_error_that_changes_nothing(kb, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rng, shell = random.Random(kb), new_shell(Console())
    shell.consultation = evshell.load(kb).consult()
    for _ in range(100):
        line, before = any_line(shell, rng), shell.consultation
        complete(line[: rng.randint(0, len(line))], before, shell.commands)
        try:
            shell.execute(line)
        except evshell.Error:
            assert shell.consultation is before, line


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs a named pipe")
def test_save_does_not_write_beside_a_device(shell, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    assert "device" in shell("flu", f"save {tmp_path / 'pipe'}").stderr
    assert not (tmp_path / "pipe.ev").exists()


@pytest.mark.parametrize("mishap", [OSError(errno.ENOSPC, "No space left"), KeyboardInterrupt()])
def test_a_save_cut_short_loses_nothing(mishap, tmp_path, monkeypatch):
    def half_written(path, data):
        path.write_text(data[:10].decode())
        raise mishap

    monkeypatch.chdir(tmp_path)
    shell = new_shell(Console())
    for line in ("frame f", "save work.ev", "input later"):
        shell.execute(line)
    saved = Path("work.ev").read_text()
    with monkeypatch.context() as patch, pytest.raises((evshell.Error, KeyboardInterrupt)):
        patch.setattr(Path, "write_bytes", half_written)
        shell.execute("save work.ev")
    assert [p.name for p in tmp_path.iterdir()] == ["work.ev"]
    assert Path("work.ev").read_text() == saved and shell.consultation.kb.added not in shell.safe
    shell.execute("save work.ev")
    assert "input later" in Path("work.ev").read_text()


def test_a_name_that_holds_the_flag_is_not_the_flag(shell, tmp_path):
    mine = tmp_path / "do--replace.ev"
    mine.write_text("# my own")
    assert "--replace" in shell("flu", f"save {mine}").stderr
    assert mine.read_text() == "# my own"
    assert "Saved" in shell("flu", f"save {mine} --replace").stdout
