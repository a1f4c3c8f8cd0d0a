"""Runs the examples of the README and docs/, page by page, in a temporary folder.

An `ev` block loads and its cases pass; a first line `# name.ev` also saves it under that name.
A `python` block runs, as a doctest if it holds `>>>`. A `console` block's `$ ` commands run, and
print what follows them, where `...` stands for anything. Blocks of other kinds are not run.
"""

import doctest
import os
import re
import shlex
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

import evshell
from evshell.consult.expectations import run_cases
from evshell.render.outcomes import failure_text

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"^( *)```(\w*)\n(.*?)^\1```$", re.MULTILINE | re.DOTALL)
COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)\n", re.MULTILINE)


def run_ev(code, place, _):
    named = re.match(r"# ([\w-]+\.ev)\n", code)
    if named:
        Path(named[1]).write_text(code, encoding="utf-8")
    kb = evshell.load(named[1]) if named else evshell.loads(code)
    failures = [failure_text(outcome) for outcome in run_cases(kb) if not outcome.passed]
    assert not failures, "\n".join([place, *failures])


def run_python(code, place, names):
    if ">>>" not in code:
        exec(compile(code, place, "exec"), names)
        return
    test = doctest.DocTestParser().get_doctest(code, names, place, place, 0)
    outcome = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(test, clear_globs=False)
    names.update(test.globs)
    assert not outcome.failed, place


def run_console(code, place, _):
    preamble = f'evshell() {{ {shlex.quote(sys.executable)} -m evshell "$@"; }}\nexec 2>&1\n'
    before, *parts = COMMAND.split(code)
    assert not before.strip(), f"{place}: a console block starts with `$ `"
    for command, expected in zip(parts[::2], parts[1::2], strict=True):
        printed = subprocess.run(
            ["sh", "-c", preamble + command],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            env=os.environ | {"COLUMNS": "80", "PYTHONIOENCODING": "utf-8"},
        ).stdout
        pattern = ".*".join(map(re.escape, re.split(r"\s*\.\.\.\s*", tidy(expected))))
        matches = re.fullmatch(pattern, tidy(printed), re.DOTALL)
        assert matches and "Traceback" not in printed, f"{place}\n$ {command}\n{printed}"


def tidy(text):
    return "\n".join(line.rstrip() for line in text.splitlines()).strip("\n")


RUNNERS = {"ev": run_ev, "python": run_python, "console": run_console}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text, names = page.read_text(encoding="utf-8"), {}
    for block in BLOCK.finditer(text):
        if run := RUNNERS.get(block[2]):
            line = text.count("\n", 0, block.start()) + 1
            run(textwrap.dedent(block[3]), f"{page.name}:{line}", names)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = BLOCK.sub("", page.read_text(encoding="utf-8"))
    targets = re.findall(r"\]\((?!https?:)([^)#\s]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []
