"""What a run of `evshell map` made and found, as text, JSON data and a table."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from evshell.language.model import Answers, RuleBase
from evshell.language.writing import quote, write_answer
from evshell.maps.feeds import Fault
from evshell.maps.grid import Grid
from evshell.maps.mapper import Product, Tally
from evshell.maps.outputs import Written, legend
from evshell.render.terminal import Screen, columns_of, padded, printable
from evshell.render.wording import counted, decimal, listed

if TYPE_CHECKING:
    from evshell.maps.sites import Score, Sites

KINDS = {
    "bel": "Belief",
    "pl": "Plausibility",
    "middle": "Middle of the interval",
    "width": "Width of the interval",
    "betp": "Pignistic probability",
    "p": "Probability",
    "cf": "Certainty factor",
    "conflict": "Conflict",
    "best": "Best value",
    "layer": "Layer",
    "error": "95% bound on the error",
}
_SHARES = (0.1, 0.2, 0.5)  # of the map's area, at which the success rate is quoted
_MOST_FILES = 24
CURVE_HEADER = "ranked_by,share_of_area,share_of_sites\n"
PREVIEW_MARK = "evshell overview"  # in the picture's metadata


def caption(product: Product) -> str:
    return KINDS[product.kind] + (f": {product.subject}" if product.subject else "")


def maps_text(
    written: Written, extras: Sequence[Path], earlier: Sequence[Path], screen: Screen
) -> str:
    grid = written.grid
    size = f"{grid.width:,} columns by {grid.height:,} rows"
    lines = [screen.wrap(f"Mapped {size}, on the grid of {grid.file}, in {written.folder.path}:")]
    rows = [(printable(p.file), _described(p)) for p in written.products]
    if len(rows) > _MOST_FILES:
        rows[_MOST_FILES - 4 : -3] = [("...", f"{len(rows) - _MOST_FILES + 1} more")]
    rows += [(path.name, "") for path in extras]
    width = max(columns_of(name) for name, _ in rows)
    lines += [f"  {padded(name, width)}  {printable(text)}".rstrip() for name, text in rows]
    notes = list(_counts(written.tally))
    if earlier:
        notes.append(
            f"From an earlier run, and left as it was: {listed([p.name for p in earlier], 6)}."
        )
    return "\n".join([*lines, *(screen.wrap(note, "", "  ") for note in notes)])


def _described(product: Product) -> str:
    codes = [f"{code} = {name}" for code, name in legend(product).items()]
    return caption(product) + (f" ({listed(codes, 8)})" if codes else "")


def _counts(tally: Tally) -> Iterator[str]:
    def cells(count: int) -> str:
        share = count / tally.cells
        return f"{counted(count, 'cell')} ({'under 0.1%' if share < 0.001 else f'{share:.1%}'})"

    if tally.nodata:
        yield f"Nodata, where no raster has a value: {cells(tally.nodata)}."
    for name, count in tally.unanswered.items():
        yield f"Unanswered {name}, where the other layers still speak: {cells(count)}."
    if tally.total_conflict:
        yield f"Total conflict, 1 in conflict.tif and else nodata: {cells(tally.total_conflict)}."
    for name, count in tally.no_figure.items():
        why = "the priors leave no possibility" if name.endswith("_p") else "MYCIN gives no factor"
        yield f"Nodata in {name}.tif, where {why}: {cells(count)}."
    if tally.approximate:
        yield (
            f"Approximate, within {tally.error:.2g} at 95% confidence and marked in error.tif: "
            f"{cells(tally.approximate)}."
        )
    if tally.bad:
        yield f"Bad values, left as nodata: {cells(tally.bad)}."


def _place(grid: Grid, fault: Fault) -> str:
    return "{:.10g},{:.10g}".format(*grid.centres(*fault.first))


def faults_text(written: Written) -> str:
    return "\n".join(
        f"error: {fault.subject}: bad values in {counted(fault.cells, 'cell')}. "
        f"At {_place(written.grid, fault)}: {fault.cause}"
        for fault in written.tally.faults.values()
    )


def scores_text(sites: "Sites", scores: "Sequence[Score]", screen: Screen) -> str:
    if not scores:
        return screen.wrap(f"No site in {sites.file} is on a cell that has a figure.")
    off, blank = sites.total - sites.cells.shape[1], sites.cells.shape[1] - scores[0].sites
    left_out = [f"{n:,} {where}" for n, where in ((off, "off the map"), (blank, "on nodata")) if n]
    aside = f" (leaving out {listed(left_out)})" if left_out else ""
    heading = f"{scores[0].query}, against {counted(scores[0].sites, 'site')} in {sites.file}"
    top = f"  {'Cells ranked by':24}{'AUC':>6}   Sites in the top" + "".join(
        f"{share:6.0%}" for share in _SHARES
    )
    rows = [
        f"  {KINDS[score.kind]:24}{decimal(score.auc):>6}{'':19}"
        + "".join(f"{score.found_in(share):6.0%}" for share in _SHARES)
        for score in scores
    ]
    return "\n".join([screen.wrap(f"{heading}{aside}:"), click.style(top, bold=True), *rows])


def curve_csv(scores: "Sequence[Score]") -> str:
    rows = (
        f"{score.kind},{area!r},{found!r}\n"
        for score in scores
        for area, found in dict.fromkeys(
            zip(score.area.tolist(), score.found.tolist(), strict=True)
        )
    )
    return CURVE_HEADER + "".join(rows)


def maps_data(written: Written, sites: "Sites | None", scores: "Sequence[Score]") -> dict[str, Any]:
    tally = written.tally
    data: dict[str, Any] = {
        "files": {product.name: str(written.path(product)) for product in written.products},
        "cells": tally.cells,
        "nodata": tally.nodata,
        "unanswered": dict(tally.unanswered),
        "total_conflict": tally.total_conflict,
        "approximate": tally.approximate,
        "bad": tally.bad,
    }
    if sites:
        data["sites"] = {
            "given": sites.total,
            "scored": scores[0].sites if scores else 0,
            "auc": {score.kind: score.auc for score in scores},
        }
    return data


def place_text(kb: RuleBase, point: Sequence[float], answers: Answers, screen: Screen) -> str:
    said = [
        f"{quote(name)}={write_answer(kb.variables[name], answers.get(name))}"
        for name in kb.questions
    ]
    return screen.wrap("At {:.10g},{:.10g}: ".format(*point) + ", ".join(said), "", "  ")
