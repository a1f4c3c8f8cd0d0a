"""A consultation as terminal text: its questions, its answers and where it stands."""

from collections.abc import Iterator, Mapping, Sequence
from math import isfinite
from typing import TYPE_CHECKING

import click

from evshell.consult.report import Figure, Report, Row
from evshell.consult.verdict import Verdict
from evshell.errors import TotalConflict
from evshell.language.answers import Given
from evshell.language.model import Mode, RuleBase
from evshell.language.variables import Variable
from evshell.language.writing import quote, write_answer, write_number
from evshell.render.report_text import TOP
from evshell.render.terminal import Screen, columns_of, padded, printable
from evshell.render.wording import (
    MODE_NAMES,
    caveats,
    conflict_sentence,
    counted,
    decimal,
    listed,
    value_names,
    verdict_sentence,
)

if TYPE_CHECKING:
    from evshell.consult.questions.ranking import NextQuestion

MOST_CHOICES = 12
MOST_GOALS = 3  # in the status line


def question_text(number: int, question: "NextQuestion", variable: Variable, screen: Screen) -> str:
    label = f"{number}. "
    indent = " " * len(label)
    asked = screen.wrap(question.text or _plain_question(variable), label, indent)
    return f"{click.style(asked, bold=True)}\n{screen.wrap(_choices(variable), indent)}"


def _plain_question(variable: Variable) -> str:
    return f"{variable.name}?" if variable.yes is not None else f"What is {variable.name}?"


def _choices(variable: Variable) -> str:
    if variable.kind == "number":
        bounds = {"from": variable.low, "up to" if variable.low < -1e308 else "to": variable.high}
        ends = (f"{word} {write_number(x)}" for word, x in bounds.items() if isfinite(x))
        return " ".join(["a number", *ends])
    names = list(value_names(variable).values())
    more = f" / ... ({len(names):,} in all; Tab lists them)" * (len(names) > MOST_CHOICES)
    return " / ".join(names[:MOST_CHOICES]) + more


def purpose_text(question: "NextQuestion", kb: RuleBase, screen: Screen) -> str:
    """Why a question is asked: the rules that wait for it, and what it opens."""
    from evshell.render.explanations.english import source_parts

    lines = []
    for place, source in enumerate(question.chain):
        lines.append("   It matters to this rule:" if place == 0 else "   which leads on to:")
        opening, claims = source_parts(source)
        lines.append(screen.wrap(opening, "     "))
        lines += (screen.wrap(claim, "       ", "         ") for claim in claims)
        if source.because:
            lines.append(click.style(screen.wrap(f'"{source.because}"', "     "), dim=True))
    if others := [source.name for source in question.rules[1:]]:
        noun = "rules" if others[1:] else "rule"
        lines.append(screen.wrap(f"It also matters to the {noun} {listed(others)}.", "   "))
    if question.unlocks:
        lines.append(screen.wrap(f"It decides whether to ask {listed(question.unlocks)}.", "   "))
    queried = listed(list(dict.fromkeys(q.whole.name if q.whole else q.text for q in kb.queries)))
    return "\n".join(lines) or screen.wrap(f"Its answer is evidence about {queried}.", "   ")


def next_text(ranked: Sequence["NextQuestion"], most: int, screen: Screen) -> str:
    if not ranked:
        return "No question is left that bears on the queries."
    shown = ranked[:most]
    width = min(max(8, *(columns_of(printable(q.name)) for q in shown)), 24)
    lines = [click.style(f"{'question':<{width}}  score  cost", bold=True)]
    for question in shown:
        score = f"{question.score / ranked[0].score:.2f}" if ranked[0].score else ""
        head = f"{padded(printable(question.name), width)}  {score:>5}  {question.cost:4g}  "
        lines.append(screen.wrap(question.text or "", head, " " * (width + 15)) or head.rstrip())
    if len(ranked) > most:
        lines.append(f"... and {len(ranked) - most:,} more; `next all` lists them.")
    return "\n".join(lines)


def answers_text(kb: RuleBase, given: Mapping[str, Given], screen: Screen) -> str:
    lines = (f"{quote(name)} = {write_answer(kb.variables[name], a)}" for name, a in given.items())
    return "\n".join(screen.wrap(line, "", "    ") for line in lines) or "No answers yet."


def clash_text(clash: TotalConflict, screen: Screen) -> str:
    first, *rest = str(clash).split("\n")
    lines = (screen.wrap(line, "  " * line.startswith(" "), "    ") for line in rest)
    return "\n".join([click.style(screen.wrap(first), fg="yellow"), *lines])


def _figure(figure: Figure, report: Report, mode: Mode) -> str:
    if figure is None:
        return "none"
    text = ", ".join("~" * (not report.exact and mode != "cf") + decimal(x) for x in figure)
    return f"[{text}]" if mode == "ds" else text


def status_text(report: Report) -> str:
    """The leaders and the conflict, as one plain line."""
    mode = report.modes[0]
    standings = [_standing(name, v[mode], report) for name, v in report.verdicts.items()] or [
        f"{row.query.text} {_figure(row.figures[mode], report, mode)}" for row in report.rows
    ]
    if len(standings) > MOST_GOALS:
        standings[MOST_GOALS:] = [f"{len(standings) - MOST_GOALS:,} more"]
    if report.conflict is not None:
        figure = conflict_sentence(report).split(",")[0].split(". ")[0]
        standings.append(f"conflict {figure}")
    return "; ".join(standings)


def _standing(name: str, verdict: Verdict | None, report: Report) -> str:
    if verdict is None:
        return f"{name}: no figures"
    if not verdict.best:
        return f"{name}: {'nothing known' if verdict.nothing_known else 'undecided'}"
    if len(verdict.best) > 3:
        return f"{name}: {len(verdict.best):,} values tied"
    if verdict.best[1:]:
        return f"{name}: {listed(verdict.best)} tied"
    rows = [row for row in report.rows if row.query.whole is verdict.frame]
    figure = rows[verdict.frame.values.index(verdict.best[0])].figures[verdict.mode]
    return f"{name}: {value_names(verdict.frame)[verdict.best[0]]} " + _figure(
        figure, report, verdict.mode
    )


def masses_text(frame: Variable, masses: Mapping[int, float], screen: Screen) -> str:
    ranked = sorted(masses.items(), key=lambda item: (-item[1], item[0]))
    lines = [click.style(f"   mass  set of {printable(frame.name)}", bold=True)]
    for mask, mass in ranked[:TOP]:
        names = f"{{{', '.join(frame.named(mask))}}}"
        if mask == frame.everything and len(frame.values) > 1:
            names = f"{names if len(frame.values) < 7 else 'any value'} (ignorance)"
        lines.append(screen.wrap(names, f"  {decimal(mass)}  ", " " * 10))
    if rest := [mass for _, mass in ranked[TOP:]]:
        lines.append(f"  {decimal(sum(rest))}  in {counted(len(rest), 'more set')}")
    return "\n".join(lines)


def whatif_text(before: Report, after: Report, screen: Screen) -> str:
    """The figures that would move, beside what they are now."""
    lines = [line for mode in after.modes for line in _moves(before, after, mode, screen)]
    lines.append(screen.wrap(conflict_sentence(after), "Conflict would be: ", "  "))
    lines += (screen.wrap(sentence, "", "  ") for sentence in caveats(after))
    return "\n".join([*lines, "Your answers are unchanged."])


def _moves(before: Report, after: Report, mode: Mode, screen: Screen) -> Iterator[str]:
    def cells(pair: tuple[Row, Row]) -> tuple[str, str, str]:
        now, then = (
            _figure(r.figures[mode], x, mode) for r, x in zip(pair, (before, after), strict=True)
        )
        return printable(pair[0].query.text), now, then

    pairs = sorted(
        zip(before.rows, after.rows, strict=True),
        key=lambda pair: -max(sum(row.figures[mode] or ()) for row in pair),
    )
    moved = [row for row in map(cells, pairs) if row[1] != row[2]]
    shown = moved[: TOP // 2]
    width = min(max([17, *(columns_of(row[0]) for row in shown)]) + 2, screen.width - 39)
    if moved:
        yield click.style(f"{MODE_NAMES[mode]:<{width}} {'now':<18} would be", bold=True)
    else:
        yield f"{MODE_NAMES[mode]}: no figure would move."
    for name, now, then in shown:
        if columns_of(name) + 2 > width:
            yield screen.wrap(name, "  ", "    ")
            name = ""
        yield f"{padded('  ' + name, width)} {now:<18} {then}"
    if len(moved) > len(shown):
        yield f"  ... and {len(moved) - len(shown):,} more would move"
    for verdicts in after.verdicts.values():
        yield screen.wrap(verdict_sentence(verdicts[mode]), "Verdict would be: ", "  ")
