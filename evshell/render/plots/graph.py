"""The rule graph: answers on the left, conclusions on the right, and what fired in colour."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import Any

from matplotlib.patches import FancyBboxPatch, PathPatch
from matplotlib.path import Path

from evshell.consult.explanations.graph import MOST_ARROWS, RuleGraph, RuleNode
from evshell.language.phrasing import (
    reply_words,
    source_name,
)
from evshell.language.variables import Variable
from evshell.render.explanations.english import FigureWriter
from evshell.render.html import BELIEVED
from evshell.render.plots import canvas
from evshell.render.plots.layout import GraphLayout, layered
from evshell.render.wording import counted, decimal
from evshell.words import columns_of

_LETTER, _TEXT_LINE, _GAP = 0.068, 0.135, 0.5  # inches
_GREY = "#b9c0cc"
# The fill, the outline and the text.
_LOOKS = {
    "fired": (BELIEVED, BELIEVED, "white"),
    "answered": ("#fdf0d5", canvas.BAYES, canvas.INK),
    "concluded": ("#dff3ea", canvas.CERTAINTY, canvas.INK),
    "idle": ("white", _GREY, canvas.FAINT),
}


@dataclass(frozen=True, slots=True)
class _Box:
    text: str
    look: str
    rounded: bool
    asked: bool = False

    @property
    def width(self) -> float:
        return _LETTER * max(map(columns_of, self.text.split("\n"))) + 0.2

    @property
    def height(self) -> float:
        return _TEXT_LINE * (self.text.count("\n") + 1) + 0.06


@canvas.drawing()
def graph_picture(graph: RuleGraph, notes: Sequence[str] = ()) -> canvas.Canvas:
    variables = [*graph.asked, *(v for r in graph.rules for v in (*r.concludes, *r.reads))]
    boxes: dict[Hashable, _Box] = {v: _variable_box(graph, v) for v in dict.fromkeys(variables)}
    boxes |= {rule.source: _rule_box(rule) for rule in graph.rules}
    fired = {
        edge: rule.masses is not None
        for rule in graph.rules
        for edge in (
            *((v, rule.source) for v in rule.reads),
            *((rule.source, v) for v in rule.concludes),
        )
    }
    layout = layered({node: box.height + 0.05 for node, box in boxes.items()}, list(fired))
    widths = [0.0] * (max(layout.column.values()) + 1)
    for node, box in boxes.items():
        widths[layout.column[node]] = max(widths[layout.column[node]], box.width)
    lefts = list(accumulate((width + _GAP for width in widths), initial=0.0))
    spans = {node: (lefts[c], lefts[c] + widths[c]) for node, c in layout.column.items()}
    top, bottom = min(layout.y.values()) - 0.3, max(layout.y.values()) + 0.3
    width = max(lefts[-1] - _GAP + 0.3, 6.5)
    notes = [*_notes(graph), *notes]
    picture = canvas.titled(width, bottom - top, "Rule graph", notes, graph.error)
    engine: Any = picture.get_layout_engine()
    axes = picture.add_axes(engine.get()["rect"], xlim=(-0.15, width - 0.15), ylim=(bottom, top))
    picture.set_layout_engine("none")  # the axes are in inches, which the boxes depend on
    axes.set_axis_off()
    for lit in (False, True):
        _draw_edges(axes, layout, spans, [edge for edge in fired if fired[edge] == lit], lit)
    for node, box in boxes.items():
        _draw_box(axes, box, *spans[node], layout.y[node])
    return picture


def _notes(graph: RuleGraph) -> Iterator[str]:
    yield "Amber: answers. Blue: rules that fired, with their masses. Green: what they conclude."
    if graph.leaders:
        yield "A frame shows its leading value and [Bel, Pl], on all the evidence."
    lit = sum(rule.masses is not None for rule in graph.rules)
    counts = f"{graph.fired_in_all:,} of {counted(graph.rules_in_all, 'rule')} fired."
    if len(graph.rules) < graph.rules_in_all:
        counts += (
            f" Shown: {lit:,} that fired and {len(graph.rules) - lit:,} that did not, "
            "from the queries outwards, the strongest first."
        )
    yield counts
    if graph.arrows_left_out:
        yield f"At most {MOST_ARROWS} arrows are drawn into or out of a rule."
    if graph.total_conflict:
        yield "These rules and answers are in total conflict, so there are no intervals."


def _rule_box(rule: RuleNode) -> _Box:
    name = canvas.folded(source_name(rule.source), 28, 1)
    if rule.masses is None:
        return _Box(name, "idle", rounded=False)
    written = [_without_zeros(decimal(mass)) for mass in rule.masses[:3]]
    masses = ", ".join(written) + (", …" if rule.masses[3:] else "")
    return _Box(name + ("\n@ " if rule.masses[1:] else " @ ") + masses, "fired", rounded=False)


def _without_zeros(figure: str) -> str:
    """So that a mass reads as it does in the file."""
    return figure if "e" in figure else figure.rstrip("0").rstrip(".")


def _variable_box(graph: RuleGraph, variable: Variable) -> _Box:
    asked, name = variable in graph.asked, canvas.folded(variable.title, 28)
    if (answer := graph.answers.get(variable.name)) is not None:
        return _Box(
            canvas.folded(f"{variable.title} = {reply_words(variable, answer)}", 28),
            "answered",
            True,
            asked,
        )
    if variable in graph.leaders:
        value, interval = graph.leaders[variable]
        written = FigureWriter(graph.error, 2).interval(interval)
        name += "\n" + canvas.folded(value, 28, 1) + ("\n" if len(value) > 6 else " ") + written
    return _Box(name, "concluded" if variable in graph.reached else "idle", True, asked)


def _draw_box(axes: Any, box: _Box, left: float, right: float, y: float) -> None:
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


def _draw_edges(
    axes: Any,
    layout: GraphLayout,
    spans: Mapping[Hashable, tuple[float, float]],
    edges: list[Any],
    lit: bool,
) -> None:
    """All as one path, since an artist for each would take most of the time."""
    points: list[tuple[float, float]] = []
    codes = []
    for edge in edges:
        path = layout.paths[edge]
        way = 1 if layout.column[path[-1]] > layout.column[path[0]] else -1
        drop = 0.06 * (way < 0)  # so that a line back does not hide under the line out
        ends = [(x, layout.y[node] + drop) for node in path for x in spans[node][::way]][1:-1]
        points.append(ends[0])
        for (x0, y0), (x1, y1) in pairwise(ends):
            points += [((x0 + x1) / 2, y0), ((x0 + x1) / 2, y1), (x1, y1)]
        x, y = ends[-1]
        points += [(x - 0.05 * way, y - 0.03), (x, y), (x - 0.05 * way, y + 0.03)]
        codes += [Path.MOVETO, *[Path.CURVE4] * (3 * len(ends) - 3)]
        codes += [Path.MOVETO, Path.LINETO, Path.LINETO]
    if points:
        style: Any = {"ec": BELIEVED, "lw": 1.2} if lit else {"ec": _GREY, "lw": 0.6}
        axes.add_artist(PathPatch(Path(points, codes), fill=False, **style))
