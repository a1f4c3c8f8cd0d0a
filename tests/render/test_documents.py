"""Handouts, the report and notebook display."""

import re
import shutil
import subprocess
import sys
from html import escape
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

import evshell
from evshell.render.document import Heading, Item, Items, Paragraph, Table
from evshell.render.markdown import document_markdown

COMMANDS = [
    *(("explain", f"--{kind}") for kind in ("why", "steps", "conflict", "arithmetic")),
    ("combine",),
]
MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])


@pytest.mark.parametrize(
    "text",
    [
        "<b>x</b>",
        "a_b & 5%",
        "$x$",
        "_a_ *b*",
        "a|b\\",
        "1. x",
        "- x",
        "# x",
        "[a](b)",
        "~~x~~ &lt;",
    ],
)
def test_markdown_keeps_text_as_text(text):
    document = (
        Heading(text),
        Paragraph(text),
        Paragraph(text, "warning"),
        Items((Item(text),)),
        Table((text,), ((text,),), "l"),
    )
    assert MARKDOWN.render(document_markdown(document)).count(f">{escape(text)}<") == 6


def test_markdown_steps_hold_the_hand_calculation(cli, odd):
    # 0.6 against 0.5: the conflict is 0.3, and 0.3 of the remaining 0.7 is on the first value.
    page = MARKDOWN.render(cli("explain", *odd, "--steps", "--format", "markdown").stdout)
    assert "conflict 0.3000" in page
    assert re.search(r"\{&lt;b&gt;x&lt;/b&gt;\}</td>\s*<td.*>0.3000</td>\s*<td.*>0.4286<", page)


def test_combine_as_markdown(cli, odd):
    # Yager's rule leaves the 0.3 unscaled, and moves the conflict to the whole frame.
    assert re.search(
        r"\| yager +\| 0.3000 0.8000", cli("combine", *odd, "--format=markdown").stdout
    )


@pytest.mark.skipif(not all(map(shutil.which, ("pdflatex", "pdftotext"))), reason="needs LaTeX")
@pytest.mark.parametrize("command", COMMANDS, ids=" ".join)
def test_latex_compiles_and_keeps_names(cli, odd, names, command):
    Path("a.tex").write_text(cli(*command, *odd, "--format", "latex").stdout, encoding="utf-8")
    run = subprocess.run(["pdflatex", "-halt-on-error", "a"], capture_output=True, input=b"")
    assert run.returncode == 0, run.stdout[-800:]
    assert b"Overfull \\hbox" not in run.stdout
    printed = subprocess.check_output(["pdftotext", "a.pdf", "-"], encoding="utf-8")
    assert [name for name in names if name not in printed] == []


def test_the_report_is_whole_and_keeps_names(cli, odd, names):
    assert cli("explain", *odd, "--report", "r.html").exit_code == 0
    page = Path("r.html").read_text(encoding="utf-8")
    assert all(escape(name) in page for name in names)
    assert not re.search(r'<(b|i|script)>|(src|href)="(?!#|data:)', page)
    assert page.count("<img") == 3
    assert "0.429" in page and "Approximate" not in page


def test_a_report_without_matplotlib(cli, odd):
    code = "import sys; sys.modules['matplotlib'] = None; from evshell.cli.main import main; main()"
    subprocess.run([sys.executable, "-c", code, "explain", *odd, "--report", "r.html"], check=True)
    assert "No pictures" in Path("r.html").read_text(encoding="utf-8")


def test_a_report_never_replaces_its_input(cli, odd):
    Path("rules.html").write_bytes(before := Path("odd.ev").read_bytes())
    assert "is an input" in cli("explain", "rules.html", "--report", "rules.html").stderr
    assert Path("rules.html").read_bytes() == before


def test_results_display_names_as_text(odd, names):
    result = evshell.load("odd.ev").infer({"i<b>": "yes", "t": 8})
    for shown in (result._repr_html_(), result.steps()._repr_html_()):
        assert all(escape(name) in shown for name in names)
        assert "<b>" not in shown and "mathjax_ignore" in shown


def test_the_notebook_runs_and_displays(tmp_path):
    nbclient, nbformat = pytest.importorskip("nbclient"), pytest.importorskip("nbformat")
    notebook = nbformat.read(Path(__file__).parents[2] / "docs/tour.ipynb", 4)
    nbclient.execute(notebook, cwd=tmp_path)
    shown = [cell.outputs[-1].data for cell in notebook.cells if cell.cell_type == "code"]
    assert all("text/html" in data or "image/png" in data for data in shown)
    assert "0.4286" in shown[1]["text/html"]  # 0.6 * 0.5 / (1 - 0.6 * 0.5)


def test_handouts_are_utf8_on_any_terminal(odd, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    command = [sys.executable, "-m", "evshell", "explain", *odd, "--steps", "--format=latex"]
    assert "中" in subprocess.check_output(command).decode("utf-8")
