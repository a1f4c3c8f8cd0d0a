"""Pictures of one consultation."""

from collections.abc import Iterable, Sequence
from heapq import nlargest
from pathlib import Path

from evshell.consult.explanations import curves
from evshell.consult.explanations.graph import rule_graph
from evshell.consult.explanations.leader import says_yes
from evshell.consult.inference import Inference
from evshell.consult.report import figures_of, make_report
from evshell.errors import Error, LimitError, TotalConflict
from evshell.extras import needs_extra
from evshell.io.files import AnyPath, atomic_output, check_writable
from evshell.language.model import MODES, Query
from evshell.language.phrasing import (
    query_words,
)
from evshell.render.wording import counted, decimal
from evshell.words import in_words

with needs_extra("plots", "Drawing a picture"):
    from matplotlib.figure import Figure

    from evshell.render.plots.canvas import picture_bytes
    from evshell.render.plots.curves import arrival_picture, sweep_picture
    from evshell.render.plots.intervals import intervals_picture

FORMATS = ("png", "svg", "pdf")
MOST_PANELS, PANELS_UNASKED = 6, 4


def intervals(inference: Inference, queries: Sequence[Query], top: int) -> Figure:
    if not isinstance(top, int) or top < 0:
        raise Error(f"top is a whole number, 0 or more, not {top!r}")
    return intervals_picture(make_report(inference, _asked(inference, queries), MODES), top)


def arrival(inference: Inference, queries: Sequence[Query]) -> Figure:
    shown, notes = _leading(inference, queries)
    return arrival_picture(curves.arrival(inference, shown), notes + _prior_note(inference, shown))


def sweep(
    inference: Inference, queries: Sequence[Query], name: str, between: Sequence[float] | None
) -> Figure:
    shown, notes = _leading(inference, queries)
    found = curves.sweep(inference, shown, name, between)
    return sweep_picture(found, notes + _prior_note(inference, shown))


def graph(inference: Inference, queries: Sequence[Query], only_fired: bool) -> Figure:
    from evshell.render.plots.graph import graph_picture  # networkx is slow to import

    notes = _prior_note(inference, _asked(inference, queries))
    return graph_picture(rule_graph(inference, queries, only_fired), notes)


def check_picture_path(path: AnyPath, *, replace: bool = False) -> None:
    """Raises what `save_picture` would, before any time is spent on drawing."""
    if Path(path).suffix.lower()[1:] not in FORMATS:
        raise Error(f"cannot write {path}: a picture's name ends in .png, .svg or .pdf")
    check_writable(path, replace=replace)


def save_picture(
    figure: Figure, path: AnyPath, *, replace: bool = False, inputs: Iterable[AnyPath] = ()
) -> None:
    """As PNG, SVG or PDF. Unlike `savefig`, it spares a file that holds someone's own work."""
    check_picture_path(path, replace=replace)
    with atomic_output(path, inputs, replace=replace) as temporary:
        temporary.write_bytes(picture_bytes(figure, Path(path).suffix.lower()[1:]))


def _prior_note(inference: Inference, queries: Sequence[Query]) -> list[str]:
    """For a picture of intervals alone: the most probable queries, once the priors count."""
    if not inference.kb.priors:
        return []
    opening = "Bel and Pl leave out the file's prior. With it, Bayes gives"
    try:
        figures = figures_of(inference, "bayes", [query.proposition for query in queries])
    except (LimitError, TotalConflict):
        return [f"{opening} no figures."]
    found = [(x[0], query_words(query)) for x, query in zip(figures, queries, strict=True) if x]
    mark = "~" if inference.errors["bayes"] else ""
    likeliest = [f"P({text}) = {mark}{decimal(p)}" for p, text in nlargest(3, found)]
    return [f"{opening} {in_words(likeliest)}."]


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
    note = f"Left out: {counted(more, 'other')}, ranked no higher in this case."
    return shown, [note] if more else []
