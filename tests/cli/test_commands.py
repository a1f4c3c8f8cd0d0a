import io
import os
import subprocess
import sys
from pathlib import Path

import pytest

import evshell
from evshell.render import progress


def process(*args, **options):
    command = [sys.executable, "-m", "evshell", *args]
    return subprocess.run(command, stderr=subprocess.PIPE, **options)


def test_help_and_version(cli):
    assert "captain" in cli("--help").stdout
    assert cli("--version").stdout == f"evshell {evshell.__version__}\n"


@pytest.mark.parametrize(
    ("args", "said"),
    [
        (["qeury", "flu"], "Did you mean 'query'"),
        (["query", "zadhe"], "did you mean `zadeh`"),
        (["query", "flu", "fevr=yes"], "fever"),
        (["query", "flu", "--threshold", "nan"], "threshold"),
        (["query", "flu", "--for", "nonsense"], "nonsense"),
    ],
)
def test_bad_usage(cli, args, said):
    done = cli(*args)
    assert (done.exit_code, done.stdout) == (2, "")
    assert said in done.stderr


def test_check_goes_on_after_a_bad_file(cli):
    Path("bad.ev").write_text("frame x\ninput fever\nif fevr then x\n")
    Path("idle.ev").write_text("frame x\ninput idle\nevidence x @ 0.5\n")
    done = cli("check", "bad.ev", "idle.ev")
    assert done.exit_code == 2
    assert "bad.ev:3:4" in done.stderr
    assert "idle.ev:2:" in done.stdout
    assert cli("check", "idle.ev").exit_code == 0


def test_test_counts_expect_lines(cli):
    Path("kb.ev").write_text(
        "frame x  input a  input b  if a then x  if b then not x\n"
        "case fine: given a = yes expect x: [1, 1] expect bayes x: 0.4 expect cf x: 1\n"
        "case clash: given a = yes, b = yes expect conflict: 1 expect x: [0, 1]\n"
    )
    done = cli("test", "kb.ev")
    assert (done.exit_code, done.stdout.splitlines()[-1]) == (1, "3 passed, 2 failed")
    assert "case fine: bayes x" in done.stdout
    assert "expected 0.4 within 0.0005\n  found    1\n" in done.stdout
    assert cli("test", "zadeh").exit_code == 0
    assert cli("test", "zadeh", "absent.ev").exit_code == 2


@pytest.mark.parametrize(("failure", "status"), [(KeyboardInterrupt, 130), (MemoryError, 4)])
def test_interruptions(cli, monkeypatch, failure, status):
    def fail(*_):
        raise failure

    monkeypatch.setattr("evshell.api.result.make_report", fail)
    done = cli("query", "zadeh")
    assert (done.exit_code, len(done.stderr.splitlines())) == (status, 1)


def test_closed_pipe_is_quiet():
    reader, writer = os.pipe()
    os.close(reader)
    done = process("query", "zadeh", stdout=writer)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
@pytest.mark.parametrize("args", [["query", "zadeh"], ["--help"]])
def test_full_disk(args):
    with open("/dev/full", "w") as full:
        done = process(*args, stdout=full)
    assert (done.returncode, done.stderr) == (2, b"error: No space left on device\n")


def test_messages_stay_out_of_the_results_when_standard_error_is_closed():
    done = process("query", "nowhere", stdout=subprocess.PIPE, preexec_fn=lambda: os.close(2))
    assert (done.returncode, done.stdout) == (2, b"")


def test_ascii_terminal(tmp_path):
    (tmp_path / "kb.ev").write_text("frame fièvre evidence fièvre @ 0.6", encoding="utf-8")
    env = os.environ | {"PYTHONIOENCODING": "ascii"}
    text = process("query", tmp_path / "kb.ev", stdout=subprocess.PIPE, env=env).stdout.decode(
        "ascii"
    )
    assert "fi\\xe8vre" in text and "###---" in text


@pytest.mark.parametrize("terminal", [True, False])
def test_progress_shows_only_on_a_terminal(monkeypatch, terminal):
    stream = io.StringIO()
    stream.isatty = lambda: terminal
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(sys, "stderr", stream)
    monkeypatch.setattr(progress, "_PATIENCE", 0)
    with progress.ProgressBar() as bar:
        bar("[red]sampling", 0.5)
    assert ("[red]sampling" in stream.getvalue()) == terminal
