"""What every picture shares: its style, text that stays text, and saving."""

import io
import threading
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any

import matplotlib
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager

from evshell.render.html import BELIEVED as BELIEVED
from evshell.render.html import POSSIBLE as POSSIBLE
from evshell.render.plots.labels import folded as folded

INK, FAINT, LINE = "#1c2330", "#5d6779", "#d9dee8"
BAYES, CERTAINTY, CLASH = "#e08a00", "#1a7f5a", "#c2412d"
_STYLE: Any = {
    "text.parse_math": False,
    "text.usetex": False,
    "font.size": 9,
    "svg.fonttype": "none",  # words stay words, to search and to edit
    "svg.hashsalt": "evshell",  # with no dates either, one case always gives the same file
    "pdf.fonttype": 42,
}
_UNDATED: Any = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}
_WIDE_FONTS = (
    "Noto Sans CJK JP",
    "Droid Sans Fallback",
    "Microsoft YaHei",
    "PingFang SC",
    "Arial Unicode MS",
)
# matplotlib's settings belong to the process. Two threads that each changed and restored them
# could leave the other's behind, so one draws at a time.
_DRAWING = threading.RLock()


class Canvas(Figure):
    """A matplotlib figure that a notebook shows without pyplot."""

    def _repr_png_(self) -> bytes:
        return picture_bytes(self, "png", 100)


@cache
def _fonts() -> list[str]:
    installed = {font.name for font in fontManager.ttflist}
    return ["DejaVu Sans", *(name for name in _WIDE_FONTS if name in installed), "sans-serif"]


@contextmanager
def drawing() -> Iterator[None]:
    """Put around all drawing, so that `$x$` is never read as a formula."""
    style = _STYLE | {"font.family": _fonts()}
    with _DRAWING, matplotlib.rc_context(style), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield


def picture_bytes(figure: Figure, form: str, dpi: int = 150, **tags: str) -> bytes:
    written = io.BytesIO()
    with drawing():
        figure.savefig(written, format=form, dpi=dpi, metadata=_UNDATED.get(form, {}) | tags)
    return written.getvalue()


def titled(width: float, height: float, title: str, notes: Sequence[str], error: float) -> Canvas:
    """A picture with `height` inches free between its title and its notes."""
    if error:
        title = f"Approximate: {title}"
        notes = [*notes, f"Figures are estimated by sampling, to within {error:.2g} (95% bound)."]
    heading = folded(title, int(width * 9.5))
    footing = "\n".join(folded(note, int(width * 15), 8) for note in notes)
    above, below = 0.22 * heading.count("\n") + 0.45, 0.15 * len(footing.splitlines()) + 0.1
    whole = height + above + below
    figure = Canvas((width, whole), facecolor="white")
    free = 0, below / whole, 1, height / whole
    figure.set_layout_engine("constrained", rect=free, w_pad=0.1, h_pad=0.07)
    figure.text(0.15 / width, 1 - 0.12 / whole, heading, size=12, weight="bold", va="top", c=INK)
    figure.text(0.15 / width, 0.08 / whole, footing, size=8, va="bottom", c=FAINT)
    return figure


def keep_spines(axes: Any, *spines: str) -> None:
    """Keep only these sides of the box, and quieten them."""
    for side, spine in axes.spines.items():
        spine.set(visible=side in spines, color=FAINT)
    axes.tick_params(colors=FAINT, labelcolor=INK, left="left" in spines)
    axes.set_axisbelow(True)
