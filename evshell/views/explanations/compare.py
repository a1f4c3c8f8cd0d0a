"""`compare` in words."""

from collections import defaultdict
from collections.abc import Iterator

from evshell.engine.certainty_trace import Step, Trace
from evshell.engine.report import Report, Row
from evshell.explain.compare import Comparison, Difference
from evshell.views.explanations.document import Block, Heading, Item, Items, Paragraph, Table
from evshell.views.explanations.english import Figures, label
from evshell.views.wording import MODE_NAMES, counted, decimal, listed, verdict_sentence

MOST_ROWS, MOST_STEPS, MOST_FRAMES = 12, 30, 4
MOST_OF_A_KIND = 2


def blocks(comparison: Comparison) -> Iterator[Block]:
    report = comparison.report
    figure = Figures(report.error)
    yield Heading("Three ways to weigh the same evidence")
    yield from _figures(report, figure)
    for frame, verdicts in list(report.verdicts.items())[:MOST_FRAMES]:
        on = f" on {frame}" if len(report.verdicts) > 1 else ""
        lines = (f"{MODE_NAMES[mode]}{on}: {verdict_sentence(v)}" for mode, v in verdicts.items())
        yield Items(tuple(map(Item, lines)))
    if len(report.verdicts) > MOST_FRAMES:
        yield Paragraph("The verdicts on the other frames are left out.", "aside")
    yield from map(Paragraph, report.gaps)
    yield Heading("What each assumed")
    yield Items(tuple(map(Item, _assumptions(comparison))))
    if comparison.differences:
        yield Heading("Why they differ here")
        yield Items(tuple(_differences(comparison, figure)))
    if comparison.arithmetic:
        yield from _arithmetic(comparison.arithmetic)
    yield from figure.closing(report.conflict or 0.0)


def _figures(report: Report, figure: Figures) -> Iterator[Block]:
    def cells(row: Row) -> tuple[str, ...]:
        ds, bayes, cf = (row.figures[mode] for mode in report.modes)
        chance, factor = figure(bayes[0]) if bayes else "none", decimal(cf[0]) if cf else "none"
        return row.query.text, *map(figure, ds or ()), chance, factor

    rows = report.rows
    if len(rows) > MOST_ROWS or len(report.verdicts) == 1:
        rows = tuple(
            sorted(rows, key=lambda r: (not r.query.whole, -round(sum(r.figures["ds"] or ()), 9)))
        )
    yield Table(("", "Bel", "Pl", "Bayes", "CF"), tuple(map(cells, rows[:MOST_ROWS])), "lrrrr")
    if more := len(rows[MOST_ROWS:]):
        yield Paragraph(f"... and {counted(more, 'more row')}.", "aside")


def _assumptions(comparison: Comparison) -> Iterator[str]:
    yield (
        "Dempster-Shafer takes the sources to be independent, and uses no prior. What they do "
        "not settle stays open, between belief (Bel) and plausibility (Pl)."
    )
    starts = []
    if comparison.priors:
        starts.append(f"the prior on {listed(comparison.priors)}")
    if comparison.report.even_odds:
        starts.append(f"even odds for {listed(comparison.report.even_odds)}")
    start = f"starts from {', and '.join(starts)}" if starts else "has no prior here"
    yield f"Bayes must give one figure. It {start}, and weighs each value by its plausibility."
    yield (
        "Certainty factors (CF) score each value apart, from -1 to 1. A rule fires once its "
        f"premise is above {comparison.threshold:g}, and counts as fresh evidence."
    )


def _differences(comparison: Comparison, figure: Figures) -> Iterator[Item]:
    kinds: dict[str, list[Difference]] = defaultdict(list)
    for difference in comparison.differences:
        kinds[difference.cause].append(difference)
    for cause, found in kinds.items():
        shown = found[: 1 if cause in ("sets", "weakest link") else MOST_OF_A_KIND]
        for difference in shown:
            more = len(found) - len(shown) if difference is shown[-1] else 0
            like = f" The same happens in {counted(more, 'more place')}." if more else ""
            yield Item(_difference(difference, figure) + like)


def _difference(found: Difference, figure: Figures) -> str:
    query = found.query.text if found.query else ""
    name = found.variable.name if found.variable else ""
    rules = listed([label(source) for source in found.sources], 4) if found.sources else ""
    match found.cause:
        case "ignorance":
            bel, pl, chance = found.figures
            return (
                f'Ignorance is shared out. The evidence leaves {figure(pl - bel)} open on "{query}". '
                f"Dempster-Shafer keeps that as the gap in {figure.interval((bel, pl))}; Bayes "
                f"shares it among the values, and ends at {figure(chance)}."
            )
        case "prior":
            chance, even = map(figure, found.figures)
            return (
                f'Only Bayes uses a prior. It gives "{query}" {chance}; with no priors it would '
                f"give {even}."
            )
        case "counted twice":
            return (
                f"Evidence is counted twice. The doubt about {name} is shared by {rules}. "
                "Certainty factors add them up as if they were independent; the other two count "
                "it once."
            )
        case "threshold":
            return (
                f"A rule is under the threshold. The premise of {rules} scores only "
                f"{decimal(found.figures[0])}, so certainty factors ignore it; the other two "
                "have no threshold."
            )
        case "weakest link":
            return (
                f"Only the weakest condition counts. Several conditions of {rules} are in doubt. "
                f"Certainty factors take the least, {decimal(found.figures[0])}; the other two "
                "allow for every doubt."
            )
        case "sets":
            return (
                f"A set is not its members. When {rules} names several values, certainty factors "
                "credit each in full; Dempster-Shafer believes only that it is one of them."
            )
        case "rivals":
            return (
                f"Rivals do not compete. Only one value of {name} is true, so in the other two "
                "modes support for one counts against the rest. Certainty factors favour several "
                f"at once, by {decimal(found.figures[0])} in all."
            )
        case "backwards":
            return (
                f"Certainty factors only reason forwards. In the other two modes the answer to "
                f"{name} can flow back through {rules} to what would explain it."
            )


def _arithmetic(trace: Trace) -> Iterator[Block]:
    yield Heading("The certainty-factor arithmetic")
    if not trace.steps:
        yield Paragraph("No rule adds anything to a factor.")
        return
    yield Paragraph(
        "A rule adds its strength times its premise's factor, the least over `and` and the "
        "greatest over `or`. Each addition is then combined with the factor so far."
    )
    firings = {firing.source.name: firing for firing in trace.firings}
    steps = [step for step in trace.steps if step.contribution]
    rows = []
    for step in steps[:MOST_STEPS]:
        firing, adds = firings.get(step.source), decimal(step.contribution)
        if firing and firing.premise and firing.premise < 1:
            adds = f"{step.contribution / firing.premise:.3g} x {firing.premise:.3g} = {adds}"
        who = label(firing.source) if firing else "the answer"
        value = step.frame.name if step.frame.yes is not None else step.value
        rows.append((value, who, adds, _combined(step)))
    yield Table(("to", "from", "adds", "factor so far"), tuple(rows), "llrr")
    if more := len(steps[MOST_STEPS:]):
        yield Paragraph(f"... and {counted(more, 'more step')}.", "aside")


def _combined(step: Step) -> str:
    if step.before is None or step.after is None:
        return "none: +1 meets -1"
    a, b, after = step.before, step.contribution, decimal(step.after)
    x, y = f"{abs(a):.3g}", f"{abs(b):.3g}"
    if not a:
        return after
    if a * b > 0:
        both = f"{x} + {y} - {x} x {y}"
        return f"{both} = {after}" if a > 0 else f"-({both}) = {after}"
    gain, loss = (x, y) if a > 0 else (y, x)
    return f"({gain} - {loss}) / (1 - {min(abs(a), abs(b)):.3g}) = {after}"
