"""`steps` in words and intersection tables."""

from collections.abc import Iterator, Sequence

from evshell.consult.explanations.contributors import Observation
from evshell.consult.explanations.marginals import Share
from evshell.consult.explanations.steps import (
    IntersectionTable,
    ListedMasses,
    Operand,
    Stage,
    Steps,
)
from evshell.language.phrasing import (
    fewer_outside,
    name_of,
    value_names,
    values_named,
)
from evshell.language.variables import Variable
from evshell.render.document import Block, Heading, Paragraph, Table, bar_table
from evshell.render.explanations.phrases import (
    FigureWriter,
    and_more,
    answer_words,
    capital,
    label,
)
from evshell.translation import _, plural
from evshell.words import in_words

MOST_VALUES, MOST_NAMED = 8, 12
COLUMNS = 3  # of one intersection table; a wider one is cut into several
_exact = FigureWriter(places=4)


def blocks(steps: Steps) -> Iterator[Block]:
    yield Paragraph(
        _(
            "Each source spreads a weight of 1, its masses, over sets of values. To combine two, "
            "multiply each pair of masses and give the product to the values that both sets hold. "
            "Products with no value in common are conflict: drop them, and scale the rest up to 1. "
            'The set of all values, "anything", holds what a source leaves open.'
        )
    )
    if steps.frames_left_out:
        shortened = _(
            "Shortened: some earlier frames are not shown, but the figures allow for them."
        )
        yield Paragraph(shortened, "aside")
    figure = FigureWriter(steps.error, 4)
    for stage in steps.stages:
        yield from _stage(stage, figure)
    if steps.unused:
        answers = in_words([answer_words(given) for given in steps.unused], MOST_NAMED)
        text = _(
            "Answers left out, since no rule that leads to {frame} fires on them: {answers}.",
            frame=name_of(steps.stages[-1].frame),
            answers=answers,
        )
        yield Paragraph(text, "aside")
    if steps.conflict:
        conflict = figure.conflict(steps.conflict)
        yield Paragraph(_("The conflict of the whole case is {conflict}.", conflict=conflict))
    yield from figure.closing(steps.conflict, steps.ordinary_conflict)


def _stage(stage: Stage, figure: FigureWriter) -> Iterator[Block]:
    frame = stage.frame
    if stage.partial:
        yield Heading(_("Frame {frame}, before the rules that build on it", frame=name_of(frame)))
    else:
        yield Heading(_("Frame {frame}", frame=name_of(frame)))
    if not stage.operands and not stage.sources_left_out:
        yield Paragraph(_("Nothing is known about it: all the mass is on the whole frame."))
    so_far = None
    for number, operand in enumerate(stage.operands, 1):
        yield Paragraph(f"{number}. {_introduction(operand)}")
        yield from _masses(frame, operand.masses)
        if operand.table and so_far:
            yield from _combination(frame, so_far, operand.masses, operand.table)
        so_far = operand.table.result if operand.table else operand.masses
    if stage.sources_left_out:
        yield Paragraph(_shortened(stage, some_shown=bool(so_far)))
        yield from _masses(frame, stage.result) if stage.result else ()
    if not stage.partial:
        yield Paragraph(
            _(
                "A value's belief (Bel) is the mass on that value alone. Its plausibility (Pl) is "
                "the sum over all the sets that hold it."
            )
        )
        order = sorted(stage.intervals.items(), key=lambda item: -round(sum(item[1]), 9))
        bars = (
            figure.bar(value_names(frame)[value], *interval)
            for value, interval in order[:MOST_VALUES]
        )
        yield bar_table(frame.title, list(bars))
        yield from and_more(
            "... and {count} more value, ranked no higher.",
            "... and {count} more values, ranked no higher.",
            len(order) - MOST_VALUES,
        )


def _shortened(stage: Stage, some_shown: bool) -> str:
    who = in_words([label(each) for each in stage.unworked], MOST_NAMED)
    if some_shown:
        text = plural(
            "Shortened: the working for {count} further source is left out ({sources}).",
            "Shortened: the working for {count} further sources is left out ({sources}).",
            stage.sources_left_out,
            sources=who,
        )
    else:
        text = plural(
            "Shortened: the working for {count} source is left out ({sources}).",
            "Shortened: the working for {count} sources is left out ({sources}).",
            stage.sources_left_out,
            sources=who,
        )
    if stage.result:
        return f"{text} " + _("With them, the masses are:")
    return f"{text} " + _("The masses cannot be listed in reasonable time.")


def _introduction(operand: Operand) -> str:
    """What stands before an operand's masses."""
    who = capital(in_words([label(contributor) for contributor in operand.contributors], 4))
    names = [
        name_of(v) if v.kind == "frame" else _("the answer to {name}", name=name_of(v))
        for v in operand.through
    ]
    if len(operand.contributors) > 1:
        sentences = [_("{sources} rest on shared evidence.", sources=who)]
        if names:
            sentences.append(_("They read {names}.", names=in_words(names)))
        sentences.append(_("Worked out together, so that nothing counts twice, they give"))
        text = " ".join(sentences)
    elif operand.premise is not None:
        text = _(
            "{source} has a premise that is believed to {bel}. Multiplied by that, its masses give",
            source=who,
            bel=_exact(operand.premise),
        )
    elif names and not isinstance(operand.contributors[0], Observation):
        text = _(
            "{source}, allowing for how sure we are of {names}, gives",
            source=who,
            names=in_words(names),
        )
    else:
        text = _("{source} gives", source=who)
    if not operand.conflict:
        return f"{text}:"
    conflict = _exact.conflict(operand.conflict)
    return _(
        "{gives}, after dropping a conflict of {conflict} on the way:",
        gives=text,
        conflict=conflict,
    )


def _set(frame: Variable, values: Sequence[str]) -> str:
    if len(values) in (0, len(frame.values)):
        return _("anything") if values else _("conflict")
    if outside := fewer_outside(frame, values):
        return _("all but {set}", set=_braced(values_named(frame, outside)))
    return _braced(values_named(frame, values))


def _braced(values: Sequence[str]) -> str:
    if len(values) > 6:
        values = [*values[:4], plural("{count} more", "{count} more", len(values) - 4)]
    return f"{{{', '.join(values)}}}"


def _smaller_sets(count: int) -> Iterator[Block]:
    return and_more("... and {count} smaller set.", "... and {count} smaller sets.", count)


def _masses(frame: Variable, masses: ListedMasses) -> Iterator[Block]:
    rows = tuple((_set(frame, share.values), _exact(share.mass)) for share in masses.shares)
    yield Table((_("set"), _("mass")), rows, "lr")
    yield from _smaller_sets(masses.left_out)


def _combination(
    frame: Variable, rows: ListedMasses, columns: ListedMasses, table: IntersectionTable
) -> Iterator[Block]:
    def cell(share: Share) -> str:
        return f"{_set(frame, share.values)}\n{_exact(share.mass)}"

    yield Paragraph(_("Combine what we had (rows) with that (columns):"))
    tops = columns.shares[: len(table.cells[0])]
    for start in range(0, len(tops), COLUMNS):
        span = slice(start, start + COLUMNS)
        headings = ("", *map(cell, tops[span]))
        pairs = zip(rows.shares, table.cells, strict=False)
        lines = tuple((cell(row), *map(cell, cells[span])) for row, cells in pairs)
        yield Table(headings, lines, "l" * len(headings), grid=True)
    if rows.left_out or columns.left_out:
        yield Paragraph(_("Shortened to the largest sets; the sums below count them all."), "aside")
    if not table.conflict:
        yield Paragraph(_("There is no conflict, so just add up the products for each set:"))
        yield from _masses(frame, table.result)
        return
    yield Paragraph(
        _(
            "The conflict is {conflict}, which leaves {rest}. "
            "Add up the products for each set, and divide by {rest}:",
            conflict=_exact.conflict(table.conflict),
            rest=_exact(table.surviving),
        )
    )
    sums = zip(table.result.shares, table.sums, strict=True)
    lines = tuple((_set(frame, s.values), _exact(total), _exact(s.mass)) for s, total in sums)
    yield Table((_("set"), _("sum"), _("mass")), lines, "lrr")
    yield from _smaller_sets(table.result.left_out)
