"""-o and --format mean the same to every command that makes a handout."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

COMMANDS = ["combine zadeh", "explain zadeh --steps", "exercise --seed 3", "tutorial conflict"]
FORMS = {"a.txt": "text", "a.md": "markdown", "a.tex": "latex", "a.html": "html"}


@pytest.mark.parametrize("command", COMMANDS)
def test_a_file_holds_what_its_format_prints(cli, command):
    for name, form in FORMS.items():
        done = cli(*command.split(), "-o", name)
        assert done.exit_code == 0 and done.stdout == "" and name in done.stderr
        printed = cli(*command.split(), "--format", form).stdout
        assert Path(name).read_text(encoding="utf-8") == printed


def test_a_piped_handout_is_utf8_in_any_terminal():
    command = [sys.executable, "-m", "evshell", "exercise", "--seed", "3", "--format", "markdown"]
    done = subprocess.run(command, env=os.environ | {"PYTHONIOENCODING": "cp1252"}, stdout=-1)
    assert "█" in done.stdout.decode()


@pytest.mark.parametrize("command", COMMANDS[2:])
def test_solutions_start_a_page(cli, command):
    sheet, solutions = cli(*command.split(), "--format", "latex").stdout.split(r"\newpage")
    assert "Solution" not in sheet and solutions.strip().startswith(r"\subsection*{Solution")
    assert "Solution" not in cli(*command.split(), "--format", "latex", "--no-solution").stdout


def test_a_worksheet_has_the_answers(cli):
    sheet, answers = cli("tutorial", "conflict", "--format", "markdown").stdout.split("\n---\n")
    assert "    > frame illness = {meningitis, concussion, tumour}\n" in sheet
    # 0.891 x 0.1 / 0.19
    assert "Question 5. It is 0.469." in answers and "0.469" not in sheet


@pytest.mark.parametrize("number", range(1, 10))
def test_every_lesson_makes_a_worksheet(cli, number):
    sheet, answers = cli("tutorial", number, "--format", "text").stdout.split("Solutions: ")
    assert re.findall(r"Question \d", sheet) == re.findall(r"Question \d", answers) != []


def test_a_listing_stays_text(cli):
    Path("a.lesson").write_text("title: T\n\n    <b>  \\end{verbatim} 5%\n")
    assert "<pre>&lt;b&gt;  " in cli("tutorial", "a.lesson", "--format", "html").stdout
    latex = cli("tutorial", "a.lesson", "--format", "latex").stdout
    assert r"\textless{}b\textgreater{}~~\textbackslash{}end\{verbatim\}~5\%" in latex


@pytest.mark.parametrize("command", ["combine", "explain", "tutorial"])
def test_an_input_is_never_overwritten(cli, command):
    text = "title: T\n\nWords.\n" if command == "tutorial" else "frame f evidence f @ 0.5"
    Path("mine.txt").write_text(text)
    done = cli(command, "mine.txt", "-o", "mine.txt")
    assert "will not overwrite" in done.stderr and Path("mine.txt").read_text() == text


def test_json_goes_to_a_file_too(cli):
    cli("combine", "zadeh", "--json", "-o", "z.json")
    assert json.loads(Path("z.json").read_text())["conflict"] == pytest.approx(0.9999)


def test_total_conflict_has_a_handout_but_no_report(cli):
    Path("clash.ev").write_text("frame f evidence ann: f @ 1 evidence bob: not f @ 1")
    done = cli("explain", "clash.ev", "--report", "r.html")
    assert done.exit_code == 3 and "evidence bob" in done.stderr and not Path("r.html").exists()
    assert cli("explain", "clash.ev", "--conflict", "-o", "r.html").exit_code == 3
    assert "Total conflict" in Path("r.html").read_text(encoding="utf-8")
