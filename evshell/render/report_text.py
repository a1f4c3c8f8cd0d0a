"""A consultation's report as terminal text."""

import textwrap
from collections.abc import Iterator
from dataclasses import dataclass

import click

from evshell.consult.report import HIGH_CONFLICT, Report, Row
from evshell.language.model import Mode
from evshell.render import bars
from evshell.render.terminal import Screen, columns_of, padded, printable
from evshell.render.wording import (
    MODE_NAMES,
    caveats,
    conflict_sentence,
    counted,
    decimal,
    value_names,
    verdict_sentence,
)

TOP = 20
_HEADINGS: dict[Mode, tuple[str, ...]] = {"ds": ("Bel", "Pl"), "bayes": ("Bayes",), "cf": ("CF",)}
_CELL = 8


@dataclass(frozen=True, slots=True)
class RankedTable:
    heading: str
    rows: list[tuple[str, Row]]
    left_out: int = 0
    frame: str | None = None


def report_text(report: Report, screen: Screen | None = None, top: int = TOP) -> str:
    """Ranked tables with verdicts, then the conflict, caveats and notes. `top` 0 shows all rows."""
    screen = screen or Screen()
    tables = list(ranked_tables(report, top))
    layout = _Layout(report, screen, tables)
    blocks = [click.style(screen.wrap(report.title), bold=True)] if report.title else []
    for table in tables:
        blocks.append("\n".join([*layout.lines(table), *_verdict_lines(report, table, screen)]))
    if not tables:
        blocks.append("There is nothing to report: no frame is declared.")
    blocks.append("\n".join(_closing_lines(report, screen)))
    if report.notes:
        notes = (screen.wrap(note, "Note: ", " " * 6) for note in report.notes)
        blocks.append(click.style("\n".join(notes), bold=True))
    return "\n\n".join(blocks)


def plan_text(report: Report, screen: Screen) -> str:
    """The routes that the engine chose, and why."""
    steps = report.plans or ("Nothing needed planning.",)
    lines = (screen.wrap(step, "    " if step[:1] == " " else "  ", "      ") for step in steps)
    return "\n".join(["Plan:", *lines])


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
        shown = ranking[: top or None]
        named = [(printable(names[value]), by_value[value]) for value in shown]
        yield RankedTable(printable(name), named, len(ranking) - len(shown), name)
    if others := [(printable(row.query.text), row) for row in report.rows if not row.query.whole]:
        yield RankedTable("proposition", others)


class _Layout:
    """Column widths that all of a report's tables share."""

    def __init__(self, report: Report, screen: Screen, tables: list[RankedTable]) -> None:
        self.report, self.screen = report, screen
        self.headings = [heading for mode in report.modes for heading in _HEADINGS[mode]]
        room = screen.width - 1 - _CELL * len(self.headings) - 2
        names = [columns_of(name) + 2 for table in tables for name, _ in table.rows]
        widest = max([*names, *(columns_of(table.heading) for table in tables)], default=0)
        self.names = min(widest, max(room - 15, 12))
        self.bar = min(room - self.names, 30)

    def lines(self, table: RankedTable) -> Iterator[str]:
        mode = self.report.modes[0]
        scale = bars.scale(mode, self.bar) if self.bar >= 10 else ""
        yield click.style(self._line(table.heading, "", self.headings, scale), bold=True)
        for name, row in table.rows:
            bar = bars.bar(mode, row.figures[mode], self.bar, self.screen) if scale else ""
            yield self._line(name, "  ", list(self._cells(row)), bar)
        if table.left_out:
            yield f"  ... and {counted(table.left_out, 'more value')}, ranked no higher"

    def _cells(self, row: Row) -> Iterator[str]:
        for mode, figure in row.figures.items():
            mark = "" if self.report.exact or mode == "cf" else "~"
            if figure is None:
                yield from ["none"] * len(_HEADINGS[mode])
            else:
                yield from (mark + decimal(part) for part in figure)

    def _line(self, name: str, indent: str, cells: list[str], bar: str) -> str:
        """A long name is folded, never cut: its end may be all that tells it from the next."""
        lines = [indent + name]
        if columns_of(lines[0]) > self.names:
            characters = max(self.names * len(name) // columns_of(name), 6)
            lines = textwrap.wrap(name, characters, initial_indent=indent, subsequent_indent="    ")
        first, *rest = lines or [""]
        figures = "".join(f"{cell:>{_CELL}}" for cell in cells)
        return "\n".join([f"{padded(first, self.names)}{figures}  {bar}".rstrip(), *rest])


def _verdict_lines(report: Report, table: RankedTable, screen: Screen) -> Iterator[str]:
    if table.frame is None:
        return
    for mode, verdict in report.verdicts[table.frame].items():
        label = "Verdict" if len(report.modes) == 1 else MODE_NAMES[mode]
        yield screen.wrap(verdict_sentence(verdict), f"{label}: ", "  ")


def _closing_lines(report: Report, screen: Screen) -> Iterator[str]:
    if report.modes[0] == "ds" and report.rows:
        solid, open_, empty = bars.glyphs(screen)
        key = f"{solid} supported (Bel), {open_} possible (up to Pl), {empty} ruled out"
        yield click.style(screen.wrap(key), dim=True)
    conflict = screen.wrap(conflict_sentence(report), "Conflict: ", "  ")
    high = (report.conflict or 0) >= HIGH_CONFLICT
    yield click.style(conflict, fg="yellow") if high else conflict
    for sentence in caveats(report):
        yield screen.wrap(sentence, "", "  ")
