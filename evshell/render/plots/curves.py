"""Intervals as the evidence arrives, and as one mass or number is swept."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from evshell.consult.explanations.contributors import Contributor, Observation
from evshell.consult.explanations.curves import Arrival, Sweep
from evshell.language.phrasing import (
    name_of,
    query_words,
)
from evshell.language.variables import Variable
from evshell.render.explanations.phrases import FigureWriter, answer_words, label
from evshell.render.explanations.sensitivity import parameter_words
from evshell.render.html import BELIEVED, POSSIBLE
from evshell.render.plots import canvas
from evshell.render.plots.intervals import draw_bars


@canvas.drawing()
def arrival_picture(found: Arrival, notes: Sequence[str] = ()) -> canvas.Canvas:
    figures, count, rows = found.figures, len(found.queries), range(len(found.steps))
    notes = [
        "Each row adds to those above. Dark is supported (Bel); light is possible (up to Pl).",
        *notes,
    ]
    size = 3.8 + 1.7 * max(count, 2), 0.36 * len(rows) + 0.8
    picture = canvas.titled(*size, "As the evidence arrives", notes, figures.bound)
    *panels, clash = picture.subplots(1, count + 1, width_ratios=[*[1] * count, 0.15 * (count + 1)])
    for place, (axes, query) in enumerate(zip(panels, found.queries, strict=True)):
        draw_bars(axes, figures.belief[place].tolist(), figures.plausibility[place].tolist())
        axes.set_title(canvas.folded(query_words(query), 22 if count > 1 else 44, 3), size=9)
        axes.set_xticks([0, 0.5, 1], ["0", "0.5", "1"])
        axes.set_yticks([])
    first = (
        "before any answer" if isinstance(found.steps[1][0], Observation) else "before any evidence"
    )
    panels[0].set_yticks(rows, [first, *(canvas.folded(_added(s), 34) for s in found.steps[1:])])
    clash.barh(rows, figures.conflict, 0.6, color=canvas.CLASH)
    clash.set(xlim=(0, 1), ylim=panels[0].get_ylim())
    clash.set_title("conflict", size=9)
    clash.set_xticks([0, 1])
    figure = FigureWriter(figures.bound)
    written = [
        "no figure" if math.isnan(k) else figure.conflict(k) for k in figures.conflict.tolist()
    ]
    clash.set_yticks(rows, written, size=8)
    canvas.keep_spines(clash, "bottom")
    clash.tick_params("y", labelleft=False, labelright=True)
    return picture


def _added(step: Sequence[Contributor]) -> str:
    last = step[-1]
    words = answer_words(last) if isinstance(last, Observation) else label(last)
    return f"+ {len(step) - 1:,} more, and {words}" if step[1:] else f"+ {words}"


@canvas.drawing()
def sweep_picture(found: Sweep, notes: Sequence[str] = ()) -> canvas.Canvas:
    count, name = len(found.queries), _swept(found)
    columns = 2 if count == 4 else min(count, 3)
    rows = math.ceil(count / columns)
    if np.isnan(found.figures.belief).any():
        notes = [*notes, "Red crosses have no figure: total conflict, or a mass outside 0 to 1."]
    size = max(3 * columns, 6.5), (2.6 if count > 1 else 3.2) * rows + 0.5
    picture = canvas.titled(*size, f"Sweeping {name}", notes, found.figures.bound)
    for place, query in enumerate(found.queries):
        axes = picture.add_subplot(rows, columns, place + 1)
        _draw_band(axes, found, place)
        axes.set_title(canvas.folded(query_words(query), 34), size=9)
        axes.set_xlabel(canvas.folded(name, 36 if count > 1 else 70))
    handles, words = picture.axes[0].get_legend_handles_labels()
    corner: Any = {
        "loc": "lower right",
        "bbox_to_anchor": (1, _floor(picture)),
        "borderaxespad": 0.2,
    }
    picture.legend(handles, words, ncols=5, frameon=False, fontsize=8, **corner)
    return picture


def _floor(picture: Any) -> float:
    """Frees a strip for the legend above the notes, and says where it starts."""
    engine, strip = picture.get_layout_engine(), 0.3 / picture.get_figheight()
    left, bottom, width, height = engine.get()["rect"]
    engine.set(rect=(left, bottom + strip, width, height - strip))
    return float(bottom)


def _swept(found: Sweep) -> str:
    if isinstance(found.swept, Variable):
        return name_of(found.swept)
    if isinstance(given := found.swept.contributor, Observation):
        return f"the confidence in the answer to {name_of(given.variable)}"
    return f"the mass of {parameter_words(found.swept)}"


def _draw_band(axes: Any, found: Sweep, place: int) -> None:
    x, figures = found.points, found.figures
    bel, pl = figures.belief[place], figures.plausibility[place]
    axes.fill_between(x, bel, pl, color=POSSIBLE, alpha=0.7, lw=0)
    axes.plot(x, pl, color="#5b93dc", lw=1.2, label="Pl")
    axes.plot(x, bel, color=BELIEVED, lw=2.2, label="Bel")
    axes.plot(x, figures.conflict, "--", color=canvas.CLASH, lw=1, label="conflict")
    if (gaps := x[np.isnan(bel)]).size:
        axes.plot(gaps, np.zeros_like(gaps), "x", color=canvas.CLASH, clip_on=False)
    if found.now is not None and x[0] <= found.now <= x[-1]:
        words = f"this case ({found.now:.12g})"
        axes.axvline(found.now, color=canvas.INK, lw=1.2, ls=":", label=words, clip_on=False)
    axes.set(xlim=(x[0], x[-1]), ylim=(-0.02, 1.02))
    axes.grid(axis="y", color=canvas.LINE, lw=0.5)
    canvas.keep_spines(axes, "bottom", "left")
