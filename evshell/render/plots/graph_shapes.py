"""The rule graph as boxes and arrows, in inches, for whatever draws it."""

from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import NamedTuple

from evshell.consult.explanations.graph import MOST_ARROWS, RuleGraph, RuleNode
from evshell.language.phrasing import reply_words
from evshell.language.source_names import source_name
from evshell.language.variables import Variable
from evshell.render.explanations.phrases import FigureWriter
from evshell.render.plots.labels import folded
from evshell.render.plots.layout import Edge, GraphLayout, layered
from evshell.render.wording import counted, decimal
from evshell.words import columns_of

_LETTER, TEXT_LINE, _GAP = 0.068, 0.135, 0.5  # inches
Point = tuple[float, float]


@dataclass(frozen=True, slots=True)
class Box:
    text: str
    look: str
    rounded: bool
    asked: bool = False

    @property
    def width(self) -> float:
        return _LETTER * max(map(columns_of, self.text.split("\n"))) + 0.2

    @property
    def height(self) -> float:
        return TEXT_LINE * (self.text.count("\n") + 1) + 0.06


class Placed(NamedTuple):
    box: Box
    left: float
    right: float
    y: float  # of the middle


class Arrow(NamedTuple):
    curve: list[Point]  # the start, and then three points for each cubic Bezier curve
    head: list[Point]
    fired: bool


class GraphShapes(NamedTuple):
    boxes: list[Placed]
    arrows: list[Arrow]
    width: float
    top: float
    bottom: float


def graph_shapes(graph: RuleGraph) -> GraphShapes:
    variables = [*graph.asked, *(v for r in graph.rules for v in (*r.concludes, *r.reads))]
    boxes: dict[Hashable, Box] = {v: _variable_box(graph, v) for v in dict.fromkeys(variables)}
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
    placed = [Placed(box, *spans[node], layout.y[node]) for node, box in boxes.items()]
    arrows = [_arrow(layout, spans, edge, lit) for edge, lit in fired.items()]
    return GraphShapes(placed, arrows, lefts[-1] - _GAP, top, bottom)


def _arrow(layout: GraphLayout, spans: Mapping[Hashable, Point], edge: Edge, fired: bool) -> Arrow:
    path = layout.paths[edge]
    way = 1 if layout.column[path[-1]] > layout.column[path[0]] else -1
    drop = 0.06 * (way < 0)  # so that a line back does not hide under the line out
    ends = [(x, layout.y[node] + drop) for node in path for x in spans[node][::way]][1:-1]
    curve = [ends[0]]
    for (x0, y0), (x1, y1) in pairwise(ends):
        curve += [((x0 + x1) / 2, y0), ((x0 + x1) / 2, y1), (x1, y1)]
    x, y = ends[-1]
    return Arrow(curve, [(x - 0.05 * way, y - 0.03), (x, y), (x - 0.05 * way, y + 0.03)], fired)


def graph_notes(graph: RuleGraph) -> Iterator[str]:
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


def _rule_box(rule: RuleNode) -> Box:
    name = folded(source_name(rule.source), 28, 1)
    if rule.masses is None:
        return Box(name, "idle", rounded=False)
    written = [_without_zeros(decimal(mass)) for mass in rule.masses[:3]]
    masses = ", ".join(written) + (", …" if rule.masses[3:] else "")
    return Box(name + ("\n@ " if rule.masses[1:] else " @ ") + masses, "fired", rounded=False)


def _without_zeros(figure: str) -> str:
    """So that a mass reads as it does in the file."""
    return figure if "e" in figure else figure.rstrip("0").rstrip(".")


def _variable_box(graph: RuleGraph, variable: Variable) -> Box:
    asked, name = variable in graph.asked, folded(variable.title, 28)
    if (answer := graph.answers.get(variable.name)) is not None:
        return Box(
            folded(f"{variable.title} = {reply_words(variable, answer)}", 28),
            "answered",
            True,
            asked,
        )
    if variable in graph.leaders:
        value, interval = graph.leaders[variable]
        written = FigureWriter(graph.error, 2).interval(interval)
        name += "\n" + folded(value, 28, 1) + ("\n" if len(value) > 6 else " ") + written
    return Box(name, "concluded" if variable in graph.reached else "idle", True, asked)
