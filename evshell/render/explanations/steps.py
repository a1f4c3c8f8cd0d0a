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
from evshell.render.explanations.english import (
    FigureWriter,
    answer_words,
    capital,
    label,
    left_out,
)
from evshell.render.wording import counted, listed

MOST_VALUES, MOST_NAMED = 8, 12
COLUMNS = 3  # of one intersection table; a wider one is cut into several
_exact = FigureWriter(places=4)


def blocks(steps: Steps) -> Iterator[Block]:
    yield Paragraph(
        "Each source spreads a weight of 1, its masses, over sets of values. To combine two, "
        "multiply each pair of masses and give the product to the values that both sets hold. "
        "Products with no value in common are conflict: drop them, and scale the rest up to 1. "
        'The set of all values, "anything", holds what a source leaves open.'
    )
    if steps.frames_left_out:
        shortened = "Shortened: some earlier frames are not shown, but the figures allow for them."
        yield Paragraph(shortened, "aside")
    figure = FigureWriter(steps.error, 4)
    for stage in steps.stages:
        yield from _stage(stage, figure)
    if steps.unused:
        answers = listed([answer_words(given) for given in steps.unused], MOST_NAMED)
        reason = f"no rule that leads to {name_of(steps.stages[-1].frame)} fires on them"
        yield Paragraph(f"Answers left out, since {reason}: {answers}.", "aside")
    if steps.conflict:
        yield Paragraph(f"The conflict of the whole case is {figure.conflict(steps.conflict)}.")
    yield from figure.closing(steps.conflict)


def _stage(stage: Stage, figure: FigureWriter) -> Iterator[Block]:
    frame = stage.frame
    early = ", before the rules that build on it" if stage.partial else ""
    yield Heading(f"Frame {name_of(frame)}{early}")
    if not stage.operands and not stage.sources_left_out:
        yield Paragraph("Nothing is known about it: all the mass is on the whole frame.")
    so_far = None
    for number, operand in enumerate(stage.operands, 1):
        yield Paragraph(f"{number}. {_introduction(operand)}")
        yield from _masses(frame, operand.masses)
        if operand.table and so_far:
            yield from _combination(frame, so_far, operand.masses, operand.table)
        so_far = operand.table.result if operand.table else operand.masses
    if stage.sources_left_out:
        more = counted(stage.sources_left_out, "further source" if so_far else "source")
        end = (
            "With them, the masses are:"
            if stage.result
            else "The masses cannot be listed in reasonable time."
        )
        who = listed([label(each) for each in stage.unworked], MOST_NAMED)
        yield Paragraph(f"Shortened: the working for {more} is left out ({who}). {end}")
        yield from _masses(frame, stage.result) if stage.result else ()
    if not stage.partial:
        yield Paragraph(
            "A value's belief (Bel) is the mass on that value alone. Its plausibility (Pl) is "
            "the sum over all the sets that hold it."
        )
        order = sorted(stage.intervals.items(), key=lambda item: -round(sum(item[1]), 9))
        bars = (
            figure.bar(value_names(frame)[value], *interval)
            for value, interval in order[:MOST_VALUES]
        )
        yield bar_table(frame.title, list(bars))
        yield from left_out(len(order) - MOST_VALUES, "more value", ", ranked no higher")


def _introduction(operand: Operand) -> str:
    who = capital(listed([label(contributor) for contributor in operand.contributors], 4))
    names = [
        name_of(v) if v.kind == "frame" else f"the answer to {name_of(v)}" for v in operand.through
    ]
    if len(operand.contributors) > 1:
        reading = f" They read {listed(names)}." if names else ""
        text = (
            f"{who} rest on shared evidence.{reading} Worked out together, so that nothing "
            "counts twice, they give"
        )
    elif operand.premise is not None:
        text = (
            f"{who} has a premise that is believed to {_exact(operand.premise)}. "
            "Multiplied by that, its masses give"
        )
    elif names and not isinstance(operand.contributors[0], Observation):
        text = f"{who}, allowing for how sure we are of {listed(names)}, gives"
    else:
        text = f"{who} gives"
    if operand.conflict:
        text += f", after dropping a conflict of {_exact.conflict(operand.conflict)} on the way"
    return f"{text}:"


def _set(frame: Variable, values: Sequence[str]) -> str:
    if len(values) in (0, len(frame.values)):
        return "anything" if values else "conflict"
    outside = fewer_outside(frame, values)
    return "all but " * bool(outside) + _braced(values_named(frame, outside or values))


def _braced(values: Sequence[str]) -> str:
    shown = values if len(values) <= 6 else [*values[:4], f"{len(values) - 4:,} more"]
    return f"{{{', '.join(shown)}}}"


def _masses(frame: Variable, masses: ListedMasses) -> Iterator[Block]:
    rows = tuple((_set(frame, share.values), _exact(share.mass)) for share in masses.shares)
    yield Table(("set", "mass"), rows, "lr")
    yield from left_out(masses.left_out, "smaller set")


def _combination(
    frame: Variable, rows: ListedMasses, columns: ListedMasses, table: IntersectionTable
) -> Iterator[Block]:
    def cell(share: Share) -> str:
        return f"{_set(frame, share.values)}\n{_exact(share.mass)}"

    yield Paragraph("Combine what we had (rows) with that (columns):")
    tops = columns.shares[: len(table.cells[0])]
    for start in range(0, len(tops), COLUMNS):
        span = slice(start, start + COLUMNS)
        headings = ("", *map(cell, tops[span]))
        pairs = zip(rows.shares, table.cells, strict=False)
        lines = tuple((cell(row), *map(cell, cells[span])) for row, cells in pairs)
        yield Table(headings, lines, "l" * len(headings), grid=True)
    if rows.left_out or columns.left_out:
        yield Paragraph("Shortened to the largest sets; the sums below count them all.", "aside")
    if not table.conflict:
        yield Paragraph("There is no conflict, so just add up the products for each set:")
        yield from _masses(frame, table.result)
        return
    surviving = _exact(table.surviving)
    yield Paragraph(
        f"The conflict is {_exact.conflict(table.conflict)}, which leaves {surviving}. "
        f"Add up the products for each set, and divide by {surviving}:"
    )
    sums = zip(table.result.shares, table.sums, strict=True)
    lines = tuple((_set(frame, s.values), _exact(total), _exact(s.mass)) for s, total in sums)
    yield Table(("set", "sum", "mass"), lines, "lrr")
    yield from left_out(table.result.left_out, "smaller set")
