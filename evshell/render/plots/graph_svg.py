"""The rule graph as SVG inside a page, whose style sheet gives the colours."""

from collections.abc import Iterable

from evshell.consult.explanations.graph import RuleGraph
from evshell.render.html import Html, tag
from evshell.render.plots.graph_shapes import TEXT_LINE, Arrow, Placed, Point, graph_shapes

_PIXELS = 104  # to an inch, which suits text of 12 pixels
_SMALL = 900  # pixels; a graph no wider can shrink to fit a page, and stay legible
_MARGIN = 0.05  # inches


def graph_svg(graph: RuleGraph) -> Html:
    """A box has its look as a class: `fired`, `answered`, `concluded` or `idle`."""
    boxes, arrows, width, top, bottom = graph_shapes(graph)
    left, top, wide, high = map(_pixels, (-_MARGIN, top, width + 2 * _MARGIN, bottom - top))
    arrows.sort(key=lambda arrow: arrow.fired)
    shapes = [*map(_arrow, arrows), *map(_box, boxes)]
    size = {"viewBox": f"{left} {top} {wide} {high}", "width": wide, "height": high}
    style = "graph small" if wide <= _SMALL else "graph"
    return tag("svg", *shapes, **size, class_=style, role="group", aria_label="Rule graph")


def _pixels(inches: float) -> float:
    return round(inches * _PIXELS, 1)


def _points(points: Iterable[Point]) -> str:
    return " ".join(f"{_pixels(x)},{_pixels(y)}" for x, y in points)


def _arrow(arrow: Arrow) -> Html:
    path = f"M{_points(arrow.curve[:1])}C{_points(arrow.curve[1:])}M{_points(arrow.head)}"
    return tag("path", d=path, class_="fired" if arrow.fired else "idle")


def _box(placed: Placed) -> Html:
    box, left, right, y = placed
    outline = tag(
        "rect",
        x=_pixels(left),
        y=_pixels(y - box.height / 2),
        width=_pixels(right - left),
        height=_pixels(box.height),
        rx=9 if box.rounded else 2,
    )
    lines = box.text.split("\n")
    first = y - TEXT_LINE * (len(lines) - 1) / 2
    texts = (
        tag("text", line, x=_pixels((left + right) / 2), y=_pixels(first + TEXT_LINE * place))
        for place, line in enumerate(lines)
    )
    return tag("g", outline, *texts, class_=f"{box.look} asked" if box.asked else box.look)
