"""The blocks of a document, in each format."""

import re
import subprocess
import sys

import pytest
from click import unstyle

from evshell.render.document import (
    Bar,
    Group,
    Heading,
    Item,
    Items,
    Listing,
    PageBreak,
    Paragraph,
    Picture,
    Table,
    bar_table,
)
from evshell.render.formats import Renderable, rendered
from evshell.render.html import document_html
from evshell.render.terminal import Screen
from evshell.render.text import document_text
from evshell.render.wording import decimal
from evshell.words import columns_of


def lines(*blocks, width=80):
    return unstyle(document_text(blocks, Screen(width, unicode=False))).split("\n")


def every_block(text):
    return [
        Heading(text, 0),
        Group([Paragraph(text, lead=text), Listing(text), Listing(text, rules=True)]),
        PageBreak(),
        Items([Item(text, [text], [Item(text)])]),
        Table([text], [[text]], "l", shades={(0, 0): -1}),
        bar_table(text, [Bar(text, 0.2, 0.5, [text])], [text], ranked=True),
        Picture(text, b"<svg/>"),
    ]


def test_ranked_tables_share_their_columns():
    first = bar_table("a", [Bar("x", 0.2, 0.5, ["0.200", "0.500"])], ranked=True)
    second = bar_table("b", [Bar("longer", None, None, ["none", "none"])], ranked=True)
    assert lines(Group([first, Paragraph("x leads.", lead="Verdict: ")]), second) == [
        "a            Bel      Pl  0                            1",
        "  x        0.200   0.500  ######---------...............",
        "Verdict: x leads.",
        "",
        "b            Bel      Pl  0                            1",
        "  longer    none    none",
    ]


def test_a_certainty_factor_grows_from_the_middle():
    bars = [Bar("x", factor, factor, [""]) for factor in (-1, 0, 1 / 3)]
    drawn = [line.split()[-1] for line in lines(bar_table("", bars, ["CF"], signed=True))[1:]]
    assert drawn == ["#########|.........", ".........|.........", ".........|###......"]


@pytest.mark.parametrize("ranked", [False, True])
@pytest.mark.parametrize("width", [40, 80])
@pytest.mark.parametrize("name", ["q" * 150 + "z", "語" * 90 + "z", "q " * 70 + "z"])
def test_a_long_name_is_folded_and_never_cut(name, width, ranked):
    table = bar_table("", [Bar(name, 0, 1, ["0.000", "1.4e-108"])], ranked=ranked)
    shown = lines(table, Paragraph(name), width=width)
    assert max(map(columns_of, shown)) < width
    assert "".join(re.findall("[q語z]", "".join(shown))) == name.replace(" ", "") * 2
    assert "1.4e-108" in shown[1]


def test_a_wide_table_goes_on_below():
    table = Table(["rule", *"abc"], [["r", *[x * 12 for x in "123"]]], "llll", split=True)
    assert [line.split() for line in lines(table, width=40)] == [
        ["rule", "a", "b"],
        ["r", "1" * 12, "2" * 12],
        [],
        ["rule", "c"],
        ["r", "3" * 12],
    ]


@pytest.mark.parametrize("form", ["text", "markdown", "latex", "html"])
def test_control_characters_are_spelled_out(form):
    written = rendered(form, "\x1b[2J", every_block("a\x1b[2J\x07\u202e"))
    assert "x1b" in written and not set(written) & set("\x1b\x07\u202e")


def test_html_suits_a_strict_policy():
    markup = document_html(every_block('<b a="1">'))
    assert not re.search("<b |<style|<script| style=", markup)


def test_html_skips_no_heading_level():
    headings = [Heading("", level) for level in (2, 0, 2, 1, 2)]
    assert re.findall(r"<h(\d)", document_html(headings, 2)) == list("22334")


def test_a_result_takes_digits():
    class Third(Renderable):
        def document(self):
            return [Paragraph(decimal(1 / 3))]

    assert (Third().markdown(digits=5), str(Third())) == ("0.33333", "0.333")


def test_text_and_html_need_no_heavy_library():
    code = "import sys, evshell.render.html, evshell.render.text; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numpy", "matplotlib", "pygments", "polars"} & set(loaded)
