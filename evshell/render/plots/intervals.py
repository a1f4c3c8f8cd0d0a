"""Intervals as bars, with Bayes marked on them and certainty factors beside them."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from evshell.consult.report import Report, Row
from evshell.language.model import Mode
from evshell.render.explanations.phrases import FigureWriter
from evshell.render.html import BELIEVED, POSSIBLE
from evshell.render.plots import canvas
from evshell.render.report.document import ranked_tables
from evshell.render.wording import caveats, conflict_sentence, counted, decimal

_MOST_ROWS = 40
_FORMS: dict[Mode, str] = {"ds": "[{}]", "bayes": "◆ {}"}
_SHARES = {"ticks": [0, 0.25, 0.5, 0.75, 1], "labels": ["0", "0.25", "0.5", "0.75", "1"]}


def draw_bars(axes: Any, bel: Sequence[float], pl: Sequence[float]) -> None:
    """One bar in each row, from the top down."""
    rows = range(len(bel))
    axes.barh(rows, 1, 0.6, color="#eef0f4", label="ruled out")
    axes.barh(rows, pl, 0.6, color=POSSIBLE, label="possible (up to Pl)")
    axes.barh(rows, bel, 0.6, color=BELIEVED, label="supported (Bel)")
    axes.set(xlim=(0, 1), ylim=(len(rows) - 0.5, -0.5))
    canvas.keep_spines(axes, "bottom")


@canvas.drawing()
def intervals_picture(report: Report, top: int) -> canvas.Canvas:
    named = _rows(report, top)
    rows = [row for _, row in named]
    # `titled` has its own words for estimates.
    notes = [f"Conflict: {conflict_sentence(report)}", *caveats(replace(report, errors={"ds": 0}))]
    if more := len(report.rows) - len(rows):
        notes.append(f"Left out: {counted(more, 'more row')}.")
    labels = [canvas.folded(name, 34) for name, _ in named]
    title = report.title or "Belief intervals"
    picture = canvas.titled(9, 0.36 * len(rows) + 1.1, title, notes, report.error)
    bars, factors = picture.subplots(1, 2, width_ratios=(3.4, 1))
    bounds = [row.figures["ds"] or (0, 1) for row in rows]  # with no figure, nothing is ruled out
    draw_bars(bars, [each[0] for each in bounds], [each[1] for each in bounds])
    bars.set_yticks(range(len(rows)), labels)
    bars.set_xticks(**_SHARES)
    bars.set_xlabel("belief, and probability")
    beside = bars.secondary_yaxis("right")
    beside.set_yticks(range(len(rows)), [_written(report, row) for row in rows], size=8)
    beside.tick_params(length=0, pad=8)
    beside.spines["right"].set_visible(False)
    _mark(bars, rows, "bayes", marker="D", color=canvas.BAYES, label="Bayes")
    _draw_factors(factors, rows)
    handles, words = bars.get_legend_handles_labels()
    place = {"loc": "lower right", "bbox_to_anchor": (1.25, 1), "borderaxespad": 0.1}
    bars.legend(handles[::-1], words[::-1], ncols=4, frameon=False, fontsize=8, **place)
    return picture


def _rows(report: Report, top: int) -> list[tuple[str, Row]]:
    return [
        (f"{table.heading} is {name}" if table.frame else name, row)
        for table in ranked_tables(report, top)
        for name, row in table.rows
    ][: max(_MOST_ROWS, top) if top else 10 * _MOST_ROWS]


def _written(report: Report, row: Row) -> str:
    """The interval, and the probability after the diamond that marks it."""
    texts = []
    for mode, form in _FORMS.items():
        writer = FigureWriter(report.errors[mode])
        figure = row.figures[mode]
        texts.append(form.format(", ".join(map(writer, figure))) if figure else "none")
    return "  ".join(texts)


def _mark(axes: Any, rows: list[Row], mode: Any, **style: Any) -> None:
    known = {place: found[0] for place, row in enumerate(rows) if (found := row.figures[mode])}
    if known:  # an empty line that is not clipped would wreck the layout
        style |= {"ls": "", "mec": "white", "ms": 7, "clip_on": False}
        axes.plot(list(known.values()), list(known), **style)


def _draw_factors(axes: Any, rows: list[Row]) -> None:
    """On a scale of their own: a factor is a change in belief, not a degree of it."""
    factors = [row.figures["cf"] for row in rows]
    axes.axvline(0, color=canvas.LINE)
    axes.hlines(range(len(rows)), 0, [f[0] if f else 0 for f in factors], color=canvas.CERTAINTY)
    _mark(axes, rows, "cf", marker="o", color=canvas.CERTAINTY)
    axes.set(xlim=(-1, 1), ylim=(len(rows) - 0.5, -0.5), xlabel="certainty factor")
    axes.set_xticks([-1, 0, 1])
    axes.set_yticks(range(len(rows)), [decimal(f[0]) if f else "none" for f in factors], size=8)
    canvas.keep_spines(axes, "bottom")
    axes.tick_params("y", labelleft=False, labelright=True, pad=6)
