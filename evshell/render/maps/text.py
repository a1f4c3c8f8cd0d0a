"""What a run of `evshell map` made and found, as blocks of a document and as a table."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from evshell.language.model import Answers, RuleBase
from evshell.language.writing import quote, write_answer
from evshell.maps.appraisal import Appraisal
from evshell.maps.outputs import MapFiles
from evshell.maps.products import Product
from evshell.maps.sites import Sites, SuccessCurve
from evshell.maps.stack import CellCounts
from evshell.render.document import Block, Group, Paragraph, Table
from evshell.render.wording import counted, decimal
from evshell.words import in_words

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
    "zones": "Zones",
    "for": "All support for",
    "against": "All support against",
    "rule": "One rule's support",
    "layer": "Layer",
    "error": "95% bound on the error",
}
_SHARES = (0.1, 0.2, 0.5)  # of the map's area, at which the success rate is quoted
_MOST_FILES = 24


def caption(product: Product) -> str:
    return KINDS[product.kind] + (f": {product.subject}" if product.subject else "")


def short_names(files: Sequence[Sites]) -> dict[str, str]:
    """By their whole names: as little of each as tells them apart."""
    names = [sites.name for sites in files]
    filters = [sites.name.partition("#")[2] or Path(sites.file).name for sites in files]
    for short in [Path(sites.file).name for sites in files], filters:
        if len(set(short)) == len(names):
            return dict(zip(names, short, strict=True))
    return dict(zip(names, names, strict=True))


def summary_block(written: MapFiles, extras: Sequence[Path], remarks: Sequence[str]) -> Block:
    grid = written.grid
    size = f"{grid.width:,} columns by {grid.height:,} rows"
    opening = Paragraph(f"Mapped {size}, on the grid of {grid.file}, in {written.folder.path}:")
    rows = [(product.file, _described(product)) for product in written.products]
    if len(rows) > _MOST_FILES:
        rows[_MOST_FILES - 4 : -3] = [("...", f"{len(rows) - _MOST_FILES + 1} more")]
    rows += [(path.name, "") for path in extras]
    notes = [*remarks, *_counts(written.counts)]
    if earlier := [path.name for path in written.earlier]:
        notes.append(f"From an earlier run, and left as it was: {in_words(earlier, 6)}.")
    files = Table(("File", "Holds"), rows, "ll")
    return Group([opening, files, *(Paragraph(note, hang=2) for note in notes)])


def _described(product: Product) -> str:
    codes = [f"{code} = {name}" for code, name in product.legend.items()]
    return caption(product) + (f" ({in_words(codes, 8)})" if codes else "")


def _counts(counts: CellCounts) -> Iterator[str]:
    def cells(count: int, whole: int = 0) -> str:
        share = count / (whole or counts.cells - counts.masked)
        return f"{counted(count, 'cell')} ({'under 0.1%' if share < 0.001 else f'{share:.1%}'})"

    if counts.masked:
        yield f"Outside the study area: {cells(counts.masked, counts.cells)}."
    if counts.nodata:
        yield f"Nodata, where no raster has a value: {cells(counts.nodata)}."
    for name, count in counts.unanswered.items():
        yield f"Unanswered {name}, where other layers have values: {cells(count)}."
    for name, count in counts.unfamiliar.items():
        yield f"No support from {name}, which is outside what the rules know: {cells(count)}."
    if counts.total_conflict:
        yield f"Total conflict, 1 in conflict.tif and else nodata: {cells(counts.total_conflict)}."
    for name, count in counts.no_figure.items():
        why = "the priors leave no possibility" if name.endswith("_p") else "MYCIN gives no factor"
        yield f"Nodata in {name}.tif, where {why}: {cells(count)}."
    if counts.disagreeing:
        yield (
            "With the priors, Bayes names another best value than Dempster-Shafer does: "
            f"{cells(counts.disagreeing)}."
        )
    if counts.approximate:
        yield (
            f"Approximate, within {counts.error:.2g} at 95% confidence and marked in error.tif: "
            f"{cells(counts.approximate)}."
        )
    if counts.bad:
        yield f"Bad values, left as nodata: {cells(counts.bad)}."


def fault_sentences(written: MapFiles) -> list[str]:
    sentences = []
    for subject, fault in written.counts.faults.items():
        x, y = written.grid.centres(*fault.first)
        sentences.append(
            f"{subject}: bad values in {counted(fault.cells, 'cell')}. "
            f"At {x:.10g},{y:.10g}: {fault.cause}"
        )
    return sentences


def appraisal_blocks(found: Appraisal) -> Iterator[Block]:
    for sites in found.sites:
        yield _scores_block(sites, found.curves(sites))
    if found.zones:
        yield _zones_block(found)


def _scores_block(sites: Sites, scores: Sequence[SuccessCurve]) -> Block:
    if not scores:
        return Paragraph(f"No site in {sites.name} is on a cell that has a figure.")
    on_map, scored = sites.cells.shape[1], scores[0].sites
    reasons = {
        "with no place": sites.unplaced,
        "off the map": sites.off_map,
        "on nodata": on_map - scored,
    }
    left_out = [f"{count:,} {reason}" for reason, count in reasons.items() if count]
    aside = f" (leaving out {in_words(left_out)})" if left_out else ""
    opening = f"{scores[0].query}, against {counted(scored, 'site')} in {sites.name}{aside}:"
    shares = [f"{share:.0%}" for share in _SHARES]
    headings = "Cells ranked by", "AUC", f"Sites in the top {shares[0]}", *shares[1:]
    rows = [
        (KINDS[score.kind], decimal(score.auc), *(f"{score.found_in(s):.0%}" for s in _SHARES))
        for score in scores
    ]
    return Group([Paragraph(opening), Table(headings, rows, "lrrrr")])


def _zones_block(found: Appraisal) -> Block:
    ranking = KINDS[found.zoned_by or ""].lower()
    ending = ", and the sites in each:" if found.sites else ":"
    opening = Paragraph(f"Zones of {found.query.text}, by the {ranking}{ending}")
    totals = [sum(counts) for counts in zip(*(zone.sites for zone in found.zones), strict=True)]
    rows = []
    for zone in found.zones:
        ends = ["" if end is None else decimal(end) for end in (zone.low, zone.high)]
        size = f"{zone.cells:,}" if zone.km2 is None else decimal(zone.km2)
        pairs = zip(zone.sites, totals, strict=True)
        held = [f"{count:,} ({count / (total or 1):.0%})" for count, total in pairs]
        name = zone.name if zone.name.startswith("zone") else f"{zone.number} {zone.name}"
        rows.append((name, *ends, size, f"{zone.share:.1%}", *held))
    files = list(short_names(found.sites).values())
    unit = "Cells" if found.zones[0].km2 is None else "km²"
    table = Table(("Zone", "From", "To", unit, "Share", *files), rows, "lrrrr" + "r" * len(files))
    if isinstance(found.wanted, int) and len(rows) < found.wanted:
        return Group([opening, table, Paragraph(f"Too many cells tie for {found.wanted} zones.")])
    return Group([opening, table])


def curve_csv(found: Appraisal) -> str:
    """With several files of sites, a last column names each curve's."""
    width = 4 if len(found.sites) > 1 else 3
    rows: list[Sequence[object]] = [("ranked_by", "share_of_area", "share_of_sites", "sites")]
    for score in found.scores:
        corners = dict.fromkeys(zip(score.area.tolist(), score.found.tolist(), strict=True))
        rows += [(score.kind, *corner, score.source) for corner in corners]
    return csv_text(row[:width] for row in rows)


def zones_csv(found: Appraisal) -> str:
    headings = ["zone", "name", "from", "to", "cells", "km2", "share_of_area"]
    headings += [f"sites in {sites.name}" for sites in found.sites]
    rows = [
        (z.number, z.name, z.low, z.high, z.cells, z.km2, z.share, *z.sites) for z in found.zones
    ]
    return csv_text([headings, *rows])


def csv_text(rows: Iterable[Sequence[object]]) -> str:
    """Text that a spreadsheet would run gets a leading apostrophe."""

    def inert(cell: object) -> object:
        is_risky = isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@"))
        return f"'{cell}" if is_risky else cell

    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(inert, row) for row in rows)
    return text.getvalue()


def place_block(kb: RuleBase, point: Sequence[float], answers: Answers) -> Block:
    said = [
        f"{quote(name)}={write_answer(kb.variables[name], answers.get(name))}"
        for name in kb.questions
    ]
    return Paragraph("At {:.10g},{:.10g}: ".format(*point) + ", ".join(said), hang=2)
