"""Pictures of one consultation."""

from collections.abc import Iterable, Sequence
from heapq import nlargest
from pathlib import Path
from typing import TYPE_CHECKING

from evshell.consult.explanations.leader import says_yes
from evshell.consult.inference import Inference
from evshell.consult.report import make_report
from evshell.errors import Error
from evshell.extras import needs_extra
from evshell.io.files import AnyPath, atomic_output
from evshell.language.model import MODES, Query
from evshell.render.wording import counted

with needs_extra("plots", "Drawing a picture"):
    from evshell.render.plots.canvas import picture_bytes

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FORMATS = ("png", "svg", "pdf")
MOST_PANELS, PANELS_UNASKED = 6, 4


def intervals(inference: Inference, queries: Sequence[Query], top: int) -> "Figure":
    from evshell.render.plots.intervals import intervals_picture

    if not isinstance(top, int) or top < 0:
        raise Error(f"top is a whole number, 0 or more, not {top!r}")
    return intervals_picture(make_report(inference, _asked(inference, queries), MODES), top)


def arrival(inference: Inference, queries: Sequence[Query]) -> "Figure":
    from evshell.consult.explanations import courses
    from evshell.render.plots.courses import arrival_picture

    shown, notes = _leading(inference, queries)
    return arrival_picture(courses.arrival(inference, shown), notes)


def sweep(
    inference: Inference, queries: Sequence[Query], name: str, between: Sequence[float] | None
) -> "Figure":
    from evshell.consult.explanations import courses
    from evshell.render.plots.courses import sweep_picture

    shown, notes = _leading(inference, queries)
    return sweep_picture(courses.sweep(inference, shown, name, between), notes)


def graph(inference: Inference, queries: Sequence[Query], only_fired: bool) -> "Figure":
    from evshell.consult.explanations.graph import rule_graph
    from evshell.render.plots.graph import graph_picture

    _asked(inference, queries)
    return graph_picture(rule_graph(inference, queries, only_fired))


def format_of(path: AnyPath) -> str:
    form = Path(path).suffix.lower().removeprefix(".")
    if form not in FORMATS:
        raise Error(f"cannot write {path}: a picture's name ends in .png, .svg or .pdf")
    return form


def save(figure: "Figure", path: AnyPath, inputs: Iterable[AnyPath]) -> None:
    with atomic_output(path, inputs) as temporary:
        temporary.write_bytes(picture_bytes(figure, format_of(path)))


def _asked(inference: Inference, queries: Sequence[Query]) -> Sequence[Query]:
    if not (asked := queries or inference.kb.queries):
        raise Error("there is nothing to draw: no frame is declared")
    return asked


def _leading(inference: Inference, queries: Sequence[Query]) -> tuple[Sequence[Query], list[str]]:
    """As many queries as there is room for, and a note of the rest."""
    asked, most = _asked(inference, queries), MOST_PANELS if queries else PANELS_UNASKED
    if len(asked) <= most:
        return asked, []
    # Among many yes/no frames, the findings are the yeses.
    asked = [q for q in asked if not q.whole or q.whole.yes is None or says_yes(q)]
    scores = dict(zip(asked, inference.bounds([q.proposition for q in asked]), strict=True))
    shown = nlargest(most, asked, lambda query: round(sum(scores[query]), 9))
    more = len(asked) - len(shown)
    return shown, [f"Left out: {counted(more, 'other')}, ranked no higher in this case."] * bool(
        more
    )
