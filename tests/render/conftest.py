from pathlib import Path

import pytest

ODD = r"""
title "<b>x</b> a_b & 5% $x$"
frame d = {"<b>x</b>", "a_b & 5%", "$x$", "[é\\θ 中|--*y*]"}
input "i<b>" ask "<i>well?</i>"
number t in 0..10
rule "r_$x$": if "i<b>" then d is "<b>x</b>" @ 0.6 because "# <script>x</script> $\\frac$"
evidence "_e&": d in {"a_b & 5%", "$x$"} @ 0.5 * ramp(t, 2, 8)
"""


@pytest.fixture
def odd(cli):
    """The arguments of a case whose names are markup in HTML, Markdown, LaTeX or matplotlib."""
    Path("odd.ev").write_text(ODD, encoding="utf-8")
    return "odd.ev", "i<b>=yes", "t=8"


@pytest.fixture
def names():
    return "<b>x</b>", "a_b & 5%", "$x$"
