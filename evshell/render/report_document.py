"""A consultation's figures, or a mass function, as a neutral document."""

from collections.abc import Iterator
from heapq import nlargest

from evshell.belief.frame import abridged
from evshell.belief.mass import Mass
from evshell.consult.report import HIGH_CONFLICT, Report
from evshell.render.document import Bar, Block, Heading, Intervals, Paragraph
from evshell.render.explanations.english import Figures
from evshell.render.report_text import TOP, ranked_tables
from evshell.render.wording import caveats, conflict_sentence, counted, verdict_sentence

_MOST_FRAMES = 40


def report_blocks(report: Report) -> Iterator[Block]:
    """Of a report in the Dempster-Shafer mode."""
    figure, tables = Figures(report.error), list(ranked_tables(report, TOP))
    for table in tables[:_MOST_FRAMES]:
        bars = (figure.bar(name, *row.figures["ds"] or ()) for name, row in table.rows)
        yield Intervals(table.heading, tuple(bars))
        if table.left_out:
            more = counted(table.left_out, "more value")
            yield Paragraph(f"... and {more}, ranked no higher.", "aside")
        if table.frame is not None:
            yield Paragraph(f"Verdict: {verdict_sentence(report.verdicts[table.frame]['ds'])}")
    if left_out := len(tables[_MOST_FRAMES:]):
        yield Paragraph(f"... and {counted(left_out, 'more table')}.", "aside")
    yield Paragraph(
        "Dark is supported (Bel), light is possible (up to Pl), grey is ruled out.", "aside"
    )
    high = (report.conflict or 0) >= HIGH_CONFLICT
    yield Paragraph(f"Conflict: {conflict_sentence(report)}", "warning" if high else "plain")
    yield from (Paragraph(sentence, "warning") for sentence in caveats(report))
    yield from (Paragraph(f"Note: {note}") for note in report.notes)


def titled_blocks(report: Report) -> Iterator[Block]:
    if report.title:
        yield Heading(report.title)
    yield from report_blocks(report)


def mass_blocks(mass: Mass) -> Iterator[Block]:
    """The heaviest focal sets, and the leading hypotheses' intervals."""
    figure, frame = Figures(places=4), mass.frame

    def written(mask: int) -> str:
        if mask in (0, frame.everything):
            return "anything" if mask else "the empty set"
        return f"{{{abridged(map(str, frame.named(mask)), mask.bit_count())}}}"

    heaviest = nlargest(TOP, mass.masks.items(), lambda item: item[1])
    sets = tuple(Bar(written(mask), share, share, (figure(share),)) for mask, share in heaviest)
    yield Intervals("set", sets, ("mass",))
    if more := len(mass) - len(sets):
        yield Paragraph(f"... and {counted(more, 'lighter set')}.", "aside")
    leading = nlargest(TOP, mass.intervals().items(), lambda item: sum(item[1]))
    yield Intervals("hypothesis", tuple(figure.bar(str(name), *pair) for name, pair in leading))
    if more := len(frame) - len(leading):
        yield Paragraph(f"... and {more:,} more, ranked no higher.", "aside")
