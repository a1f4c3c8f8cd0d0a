"""Figures as bars of text."""

import click

from evshell.consult.report import Figure
from evshell.language.model import Mode
from evshell.render.terminal import Screen


def glyphs(screen: Screen) -> tuple[str, str, str]:
    """The characters for what is believed, what is possible, and what is ruled out."""
    return ("█", "░", "·") if screen.unicode else ("#", "-", ".")


def bar(mode: Mode, figure: Figure, width: int, screen: Screen) -> str:
    """An interval or probability on a scale of 0 to 1, or a certainty factor on -1 to 1."""
    if figure is None:
        return ""
    solid, open_, empty = glyphs(screen)
    if mode == "cf":
        half = (width - 1) // 2
        filled = round(abs(figure[0]) * half)
        against, towards = (filled, 0) if figure[0] < 0 else (0, filled)
        left = _run(empty, half - against) + _run(solid, against, "red")
        return f"{left}|{_run(solid, towards, 'green')}{_run(empty, half - towards)}"
    low, high = round(figure[0] * width), round(figure[-1] * width)
    return _run(solid, low, "green") + _run(open_, high - low, "cyan") + _run(empty, width - high)


def scale(mode: Mode, width: int) -> str:
    """The heading of a column of bars."""
    if mode == "cf":
        half = (width - 1) // 2
        return f"{'-1':<{half}}0{'+1':>{half}}"
    return f"0{'1':>{width - 1}}"


def _run(glyph: str, length: int, colour: str | None = None) -> str:
    return click.style(glyph * length, fg=colour, dim=colour is None) if length > 0 else ""
