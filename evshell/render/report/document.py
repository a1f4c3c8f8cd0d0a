"""A consultation's report as a document."""

from collections.abc import Iterator
from dataclasses import dataclass

from evshell.consult.report import Figure, Report, Row
from evshell.language.model import Mode
from evshell.language.phrasing import (
    query_words,
    value_names,
)
from evshell.render.document import BAR_KEY, Bar, Block, Group, Heading, Paragraph, bar_table
from evshell.render.wording import (
    MODE_NAMES,
    amount_sentence,
    caveats,
    conflict_sentence,
    decimal,
    estimate,
    set_name,
    verdict_sentence,
)
from evshell.translation import _, plural

TOP = 20  # values of a frame
_HEADINGS: dict[Mode, tuple[str, ...]] = {"ds": ("Bel", "Pl"), "bayes": ("Bayes",), "cf": ("CF",)}


@dataclass(frozen=True, slots=True)
class RankedTable:
    """A frame's best values by rank or, with no `frame`, the other queries."""

    heading: str
    rows: list[tuple[str, Row]]
    left_out: int = 0
    frame: str | None = None


def titled_blocks(report: Report, top: int = TOP, most_tables: int | None = 40) -> Iterator[Block]:
    if report.title:
        yield Heading(report.title, level=0)
    yield from report_blocks(report, top, most_tables)


def report_blocks(report: Report, top: int = TOP, most_tables: int | None = 40) -> Iterator[Block]:
    """Ranked tables with verdicts, then the conflict, caveats and notes. `top` 0 shows all rows."""
    tables = list(ranked_tables(report, top))
    shown = tables[:most_tables]
    for table in shown:
        yield Group(list(_table_blocks(report, table)))
    if left_out := len(tables) - len(shown):
        more = plural("... and {count} more table.", "... and {count} more tables.", left_out)
        yield Paragraph(more, "aside")
    if report.amounts:
        yield Group([Paragraph(amount_sentence(each), hang=2) for each in report.amounts])
    elif not tables:
        yield Paragraph(_("There is nothing to report: no frame is declared."))

    closing = [BAR_KEY] if report.modes[0] == "ds" and tables else []
    high = report.high_conflict
    conflict = conflict_sentence(report)
    closing.append(
        Paragraph(conflict, "warning" if high else "plain", _("Conflict") + ": ", hang=2)
    )
    closing += (Paragraph(sentence, hang=2) for sentence in caveats(report))
    yield Group(closing)
    if report.notes:
        yield Group([Paragraph(note, "strong", _("Note") + ": ", hang=6) for note in report.notes])


def plan_blocks(report: Report) -> Iterator[Block]:
    """The routes that the engine chose, and why."""
    steps = [
        Paragraph(step, lead="    " if step.startswith(" ") else "  ", hang=6)
        for step in report.plans or ["Nothing needed planning."]
    ]
    yield Group([Paragraph("Plan:"), *steps])


def ranked_tables(report: Report, top: int) -> Iterator[RankedTable]:
    by_frame: dict[str, list[Row]] = {name: [] for name in report.verdicts}
    for row in report.rows:
        if row.query.whole:
            by_frame[row.query.whole.name].append(row)
    for name, rows in by_frame.items():
        frame = rows[0].query.whole
        assert frame is not None
        by_value, names = dict(zip(frame.values, rows, strict=True)), value_names(frame)
        verdict = report.verdicts[name][report.modes[0]]
        ranking = verdict.ranking if verdict else frame.values
        shown = [(names[value], by_value[value]) for value in ranking[: top or None]]
        yield RankedTable(frame.title, shown, len(ranking) - len(shown), name)
    if others := [(query_words(row.query), row) for row in report.rows if not row.query.whole]:
        yield RankedTable(_("proposition"), others)


def _table_blocks(report: Report, table: RankedTable) -> Iterator[Block]:
    first = report.modes[0]
    verdicts = report.verdicts[table.frame] if table.frame is not None else {}
    columns = [heading for mode in report.modes for heading in _HEADINGS[mode]]
    bars = [_bar(report, name, row) for name, row in table.rows]
    verdict = verdicts.get(first)
    if verdict and (leading := verdict.leading_set):
        cells = [decimal(leading.bel), decimal(leading.pl), *[""] * (len(columns) - 2)]
        label = set_name(verdict.frame, leading.values)
        bars.insert(0, Bar(label, leading.bel, leading.pl, cells))
    yield bar_table(table.heading, bars, columns, signed=first == "cf", ranked=True)
    if table.left_out:
        more = f"{table.left_out:,} more value{'s' * (table.left_out > 1)}"
        yield Paragraph(f"... and {more}, ranked no higher", lead="  ")
    for mode, verdict in verdicts.items():
        # The first mode gives the verdict. With all three side by side, none is above the rest.
        is_main = mode == first and len(verdicts) < len(MODE_NAMES)
        label = _("Verdict") if is_main else _(MODE_NAMES[mode])
        yield Paragraph(verdict_sentence(verdict), lead=f"{label}: ", hang=2)
    verdict = verdicts.get(first)
    if verdict and verdict.frame.shortlist is not None and first != "cf":
        names = value_names(verdict.frame)
        kept = ", ".join(names[value] for value in (*verdict.best, *verdict.running))
        yield Paragraph(f"{kept}.", lead=_("Shortlist") + ": ", hang=2)


def _bar(report: Report, label: str, row: Row) -> Bar:
    cells = [cell for mode in report.modes for cell in _cells(report, mode, row.figures[mode])]
    drawn = row.figures[report.modes[0]] or (None,)
    return Bar(label, drawn[0], drawn[-1], cells)


def _cells(report: Report, mode: Mode, figure: Figure) -> list[str]:
    if figure is None:
        return [_("none")] * len(_HEADINGS[mode])
    return [estimate(part, report.errors[mode]) for part in figure]
