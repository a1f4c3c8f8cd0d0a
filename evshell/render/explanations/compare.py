"""`compare` in words."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from evshell.consult.explanations.compare import Comparison, Difference
from evshell.consult.report import Report, Row
from evshell.consult.verdict import Verdict
from evshell.engine import Firing, Step, Trace
from evshell.language.model import TOLERANCE
from evshell.language.phrasing import (
    brief,
    name_of,
    proposition_words,
    query_words,
    value_names,
    values_named,
)
from evshell.language.propositions import Is, has_count
from evshell.render.document import Block, Heading, Item, Items, Paragraph, Table
from evshell.render.explanations.phrases import (
    FigureWriter,
    and_more,
    capital,
    label,
    left_out,
    quoted,
)
from evshell.render.wording import MODE_NAMES, caveats, decimal, frames_named, verdict_sentence
from evshell.translation import _, plural
from evshell.words import in_words

MOST_ROWS, MOST_STEPS = 12, 30
MOST_OF_A_KIND = 2


def blocks(comparison: Comparison) -> Iterator[Block]:
    report = comparison.report
    figure = FigureWriter(report.error)
    yield Heading(_("Three ways to weigh the same evidence"))
    yield from _figures(report)
    yield from _verdicts(report)
    # The assumptions and the error have their own places below.
    yield from map(Paragraph, caveats(replace(report, errors={"ds": 0}, even_odds=(), withheld=())))
    yield Heading(_("What each assumed"))
    yield Items(tuple(map(Item, _assumptions(comparison))))
    if comparison.differences:
        yield Heading(_("Why they differ here"))
        yield Items(tuple(_differences(comparison, figure)))
    if comparison.arithmetic:
        yield from arithmetic_blocks(comparison.arithmetic)
    yield from figure.closing(report.conflict or 0.0, comparison.ordinary_conflict)


def _figures(report: Report) -> Iterator[Block]:
    def cells(row: Row) -> tuple[str, ...]:
        ds, bayes, cf = map(row.figures.get, MODE_NAMES)
        bounds = map(FigureWriter(report.errors["ds"]), ds) if ds else (_("none"), _("none"))
        chance = FigureWriter(report.errors["bayes"])(bayes[0]) if bayes else _("none")
        return query_words(row.query), *bounds, chance, decimal(cf[0]) if cf else _("none")

    def rank(row: Row) -> tuple[bool, float]:
        return not row.query.whole, -round(sum(row.figures.get("ds") or ()), 9)

    rows = report.rows
    if len(rows) > MOST_ROWS or len(report.verdicts) == 1:
        rows = tuple(sorted(rows, key=rank))
    yield Table(("", "Bel", "Pl", "Bayes", "CF"), tuple(map(cells, rows[:MOST_ROWS])), "lrrrr")
    yield from and_more(
        "... and {count} more row.", "... and {count} more rows.", len(rows) - MOST_ROWS
    )


def _verdicts(report: Report) -> Iterator[Block]:
    if len(report.verdicts) == 1:
        (verdicts,) = report.verdicts.values()
        lines = (f"{_(MODE_NAMES[mode])}: {verdict_sentence(v)}" for mode, v in verdicts.items())
        yield Items(tuple(map(Item, lines)))
    elif report.verdicts:
        rows = [
            (report.variables[frame].title, *map(_best, each.values()))
            for frame, each in report.verdicts.items()
        ]
        headings = (_("verdict on"), *(_(MODE_NAMES[mode]) for mode in report.modes))
        yield Table(headings, rows[:MOST_ROWS], "l" * len(headings))
        yield from and_more(
            "... and {count} more frame.", "... and {count} more frames.", len(rows) - MOST_ROWS
        )


def _best(verdict: Verdict | None) -> str:
    if verdict is None:
        return _("no figures")
    if len(verdict.best) > 1:
        return _("a tie of {values}", values=in_words(values_named(verdict.frame, verdict.best), 3))
    if verdict.too_close:
        return _("too close to call")
    return value_names(verdict.frame)[verdict.best[0]] if verdict.best else _("undecided")


def _assumptions(comparison: Comparison) -> Iterator[str]:
    yield _(
        "Dempster-Shafer takes the sources to be independent, and uses no prior. What they do "
        "not settle stays open, between belief (Bel) and plausibility (Pl)."
    )
    yield _(
        "Bayes must give one figure. It {start}, and weighs each value by its plausibility.",
        start=_start(comparison),
    )
    yield _(
        "Certainty factors (CF) score each value apart, from -1 to 1. A rule fires once its "
        "premise is above {threshold}, and counts as fresh evidence.",
        threshold=brief(comparison.threshold, 6),
    )


def _start(comparison: Comparison) -> str:
    priors, even = (
        frames_named(comparison.report, names) if names else ""
        for names in (comparison.priors, comparison.report.even_odds)
    )
    if priors and even:
        return _(
            "starts from the prior on {priors}, and even odds for {even}", priors=priors, even=even
        )
    if priors:
        return _("starts from the prior on {priors}", priors=priors)
    return _("starts from even odds for {even}", even=even) if even else _("has no prior here")


def _differences(comparison: Comparison, figure: FigureWriter) -> Iterator[Item]:
    kinds: dict[str, list[Difference]] = defaultdict(list)
    for difference in comparison.differences:
        kinds[difference.cause].append(difference)
    for cause, found in kinds.items():
        shown = found[: 1 if cause in ("sets", "weakest link") else MOST_OF_A_KIND]
        for difference in shown:
            text = _difference(difference, figure)
            if difference is shown[-1] and (more := len(found) - len(shown)):
                text += " " + plural(
                    "The same happens in {count} more place.",
                    "The same happens in {count} more places.",
                    more,
                )
            yield Item(text)


def _difference(found: Difference, figure: FigureWriter) -> str:
    query = quoted(found.query) if found.query else ""
    name = name_of(found.variable) if found.variable else ""
    rules = in_words([label(source) for source in found.sources], 3) if found.sources else ""
    match found.cause:
        case "ignorance":
            bel, pl, chance = found.figures
            text = _(
                "Ignorance is shared out. The evidence leaves {open} open on {claim}. "
                "Dempster-Shafer keeps that as the gap in {interval}; Bayes shares it among the "
                "values, which gives {chance}.",
                open=figure(pl - bel),
                claim=query,
                interval=figure.interval((bel, pl)),
                chance=figure(chance),
            )
            diluted = _("Open weight counts in full for each rival, so that can be below Bel.")
            return f"{text} {diluted}" if chance < bel - 5e-4 else text
        case "prior":
            return _(
                "Only Bayes uses a prior. With all else allowed for, the prior takes {claim} "
                "from {before} to {after}.",
                claim=query,
                before=figure(found.figures[1]),
                after=figure(found.figures[0]),
            )
        case "odds":
            return _(
                "Bayes needs odds for what nobody has stated, where Dempster-Shafer leaves it "
                "open. Even odds on the frames that no rule concludes would take {claim} from "
                "{before} to {after}.",
                claim=query,
                before=figure(found.figures[1]),
                after=figure(found.figures[0]),
            )
        case "counted twice":
            return _(
                "Evidence is counted twice. The doubt about {name} is shared by {rules}. "
                "Certainty factors add them up as if they were independent; the other two count "
                "it once.",
                name=name,
                rules=rules,
            )
        case "threshold":
            return _(
                "A rule is under the threshold. The premise of {rules} scores only {factor}, so "
                "certainty factors ignore it; the other two have no threshold.",
                rules=rules,
                factor=decimal(found.figures[0]),
            )
        case "weakest link":
            return _(
                "Only the weakest condition counts. Several conditions of {rules} are in doubt. "
                "Certainty factors take the least, {factor}; the other two allow for every doubt.",
                rules=rules,
                factor=decimal(found.figures[0]),
            )
        case "sets":
            return _(
                "A set is not its members. When {rules} names several values, certainty factors "
                "credit each in full; Dempster-Shafer believes only that it is one of them.",
                rules=rules,
            )
        case "rivals":
            return _(
                "Rivals do not compete. Only one value of {name} is true, so in the other two "
                "modes support for one counts against the rest. Certainty factors favour several "
                "at once, by {total} in all.",
                name=name,
                total=decimal(found.figures[0]),
            )
        case "backwards":
            return _(
                "Certainty factors only reason forwards. In the other two modes the answer to "
                "{name} can flow back through {rules} to what would explain it.",
                name=name,
                rules=rules,
            )


def arithmetic_blocks(trace: Trace) -> Iterator[Block]:
    yield Heading("The certainty-factor arithmetic")
    if not trace.steps:
        yield Paragraph("No rule adds anything to a factor.")
        return
    counts = any(has_count(firing.source.premise) for firing in trace.firings)
    yield Paragraph(
        "A rule adds its strength times its premise's factor, the least over `and` and the "
        "greatest over `or`. Each addition is then combined with the factor so far."
        + " Over `at least N of`, the factor is the Nth greatest."
        * counts
    )
    firings = {firing.source.name: firing for firing in trace.firings}
    steps = [step for step in trace.steps if step.contribution]
    yield Items(tuple(_step(step, firings.get(step.source)) for step in steps[:MOST_STEPS]), True)
    yield from left_out(len(steps) - MOST_STEPS, "more step")


def _step(step: Step, firing: Firing | None) -> Item:
    adds = decimal(step.contribution)
    if firing and firing.premise and firing.premise < 1:
        adds = (
            f"{brief(step.contribution / firing.premise, 3)} x {brief(firing.premise, 3)} = {adds}"
        )
    who = capital(label(firing.source)) if firing else "Your answer"
    details = [] if step.before == 0 else [f"Its factor is now {_combined(step)}."]
    if step.before and step.after is not None and abs(step.after) <= TOLERANCE:
        details.append("The evidence for it and the evidence against it cancel.")
    words = proposition_words(Is(step.frame, 1 << step.frame.values.index(step.value)))
    subject = f"the finding that {words}" if '"' in words else f'"{words}"'
    return Item(f"{who} adds {adds} to {subject}.", details)


def _combined(step: Step) -> str:
    if step.before is None or step.after is None:
        return "undefined: +1 meets -1"
    a, b, after = step.before, step.contribution, decimal(step.after)
    x, y = brief(abs(a), 3), brief(abs(b), 3)
    if a * b > 0:
        both = f"{x} + {y} - {x} x {y}"
        return f"{both} = {after}" if a > 0 else f"-({both}) = {after}"
    gain, loss = (x, y) if a > 0 else (y, x)
    return f"({gain} - {loss}) / (1 - {x if abs(a) < abs(b) else y}) = {after}"
