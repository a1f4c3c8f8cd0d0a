"""The rule graph: answers on the left, conclusions on the right, and what fired in colour."""

from collections.abc import Sequence
from typing import Any

from matplotlib.patches import FancyBboxPatch, PathPatch
from matplotlib.path import Path

from evshell.consult.explanations.graph import RuleGraph
from evshell.render.html import BELIEVED
from evshell.render.plots import canvas
from evshell.render.plots.graph_shapes import Arrow, Box, Point, graph_notes, graph_shapes

_GREY = "#b9c0cc"
# The fill, the outline and the text.
_LOOKS = {
    "fired": (BELIEVED, BELIEVED, "white"),
    "answered": ("#fdf0d5", canvas.BAYES, canvas.INK),
    "concluded": ("#dff3ea", canvas.CERTAINTY, canvas.INK),
    "idle": ("white", _GREY, canvas.FAINT),
}


@canvas.drawing()
def graph_picture(graph: RuleGraph, notes: Sequence[str] = ()) -> canvas.Canvas:
    boxes, arrows, width, top, bottom = graph_shapes(graph)
    width = max(width + 0.3, 6.5)
    notes = [*graph_notes(graph), *notes]
    picture = canvas.titled(width, bottom - top, "Rule graph", notes, graph.error)
    engine: Any = picture.get_layout_engine()
    axes = picture.add_axes(engine.get()["rect"], xlim=(-0.15, width - 0.15), ylim=(bottom, top))
    picture.set_layout_engine("none")  # the axes are in inches, which the boxes depend on
    axes.set_axis_off()
    for lit in (False, True):
        _draw_arrows(axes, [arrow for arrow in arrows if arrow.fired == lit], lit)
    for placed in boxes:
        _draw_box(axes, *placed)
    return picture


def _draw_box(axes: Any, box: Box, left: float, right: float, y: float) -> None:
    fill, outline, ink = _LOOKS[box.look]
    shape = f"round,pad=0,rounding_size={0.09 if box.rounded else 0.01}"
    size = right - left, box.height
    style: Any = {"fc": fill, "ec": outline, "lw": 2 if box.asked else 0.8, "zorder": 2}
    axes.add_artist(FancyBboxPatch((left, y - box.height / 2), *size, shape, **style))
    axes.text(
        (left + right) / 2,
        y,
        box.text,
        size=8,
        c=ink,
        ha="center",
        va="center_baseline" if "\n" not in box.text else "center",
    )


def _draw_arrows(axes: Any, arrows: list[Arrow], lit: bool) -> None:
    """All as one path, since an artist for each would take most of the time."""
    points: list[Point] = []
    codes = []
    for curve, head, _ in arrows:
        points += curve + head
        codes += [Path.MOVETO, *[Path.CURVE4] * (len(curve) - 1)]
        codes += [Path.MOVETO, Path.LINETO, Path.LINETO]
    if points:
        style: Any = {"ec": BELIEVED, "lw": 1.2} if lit else {"ec": _GREY, "lw": 0.6}
        axes.add_artist(PathPatch(Path(points, codes), fill=False, **style))
