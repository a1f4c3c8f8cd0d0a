"""A consultation as terminal text: its questions, its answers and where it stands."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from math import isfinite
from typing import TYPE_CHECKING

from evshell.consult.report import Figure, Report
from evshell.consult.verdict import Verdict
from evshell.errors import TotalConflict
from evshell.language.answers import Given
from evshell.language.expressions import variables_read
from evshell.language.locales import locale_of
from evshell.language.model import Mode, RuleBase
from evshell.language.phrasing import (
    name_of,
    query_words,
    reply_words,
    short_name,
    value_names,
    values_named,
)
from evshell.language.source_names import source_name
from evshell.language.variables import YES_NO, Variable
from evshell.language.writing import quote, write_answer, write_number
from evshell.render.document import Block, Group, Paragraph, Table, Tone
from evshell.render.terminal import Screen
from evshell.render.text import document_text
from evshell.render.wording import (
    MODE_NAMES,
    amount_sentence,
    caveats,
    conflict_sentence,
    counted,
    decimal,
    estimate,
    set_name,
    verdict_sentence,
)
from evshell.words import in_words

if TYPE_CHECKING:
    from evshell.consult.questions.checklists import Checklist
    from evshell.consult.questions.credit import NextQuestion

MOST_CHOICES = 12
MOST_SETS, MOST_MOVES = 20, 10
MOST_GOALS = 3  # in the status line


def question_text(number: int, question: "NextQuestion", variable: Variable, screen: Screen) -> str:
    label = f"{number}. "
    asked = Paragraph(question.text or _plain_question(variable), "strong", label, len(label))
    return _text([asked, Paragraph(_choices(variable), lead=" " * len(label))], screen)


def prompt_text(variable: Variable) -> str:
    name = short_name(variable)
    return name if len(name) <= 30 and not name.endswith("?") else "answer"


def _text(blocks: Sequence[Block], screen: Screen) -> str:
    return document_text([Group(blocks)], screen)


def _plain_question(variable: Variable) -> str:
    return (
        f"{variable.title.rstrip('?')}?"
        if variable.yes is not None or variable.title.endswith("?")
        else f"What is {variable.title}?"
    )


def _choices(variable: Variable) -> str:
    if variable.kind == "number":
        bounds = {"from": variable.low, "up to" if variable.low < -1e308 else "to": variable.high}
        ends = (f"{word} {write_number(x)}" for word, x in bounds.items() if isfinite(x))
        return " ".join(["a number", *ends])
    names = list(value_names(variable).values())
    if variable.values == YES_NO and not variable.labels:
        locale = locale_of(variable.language)
        names = [locale.yes[0], locale.no[0]]
    more = f" / ... ({len(names):,} in all; Tab lists them)" * (len(names) > MOST_CHOICES)
    return " / ".join(names[:MOST_CHOICES]) + more


def purpose_text(question: "NextQuestion", kb: RuleBase, screen: Screen) -> str:
    """Why a question is asked: the rules that wait for it, and what it opens."""
    from evshell.render.explanations.phrases import source_parts

    def line(text: str, indent: int = 3, tone: Tone = "plain") -> Paragraph:
        return Paragraph(text, tone, " " * indent)

    lines: list[Block] = []
    for place, source in enumerate(question.chain):
        opening, claims = source_parts(source)
        lines += (
            line("which leads on to:" if place else "It matters to this rule:"),
            line(opening, 5),
        )
        lines += (line(claim, 7) for claim in claims)
        if source.because:
            lines.append(line(f'"{source.because}"', 5, "faint"))
    if others := [source_name(source) for source in question.rules[1:]]:
        noun = "rules" if others[1:] else "rule"
        lines.append(line(f"It also matters to the {noun} {in_words(others)}."))
    if question.unlocks:
        unlocked = in_words([name_of(kb.variables[name]) for name in question.unlocks])
        lines.append(line(f"It decides whether to ask {unlocked}."))
    lines += (line(f'It decides whether to advise: "{note.text}"') for note in question.notes[:3])
    for quantity in kb.quantities:
        if any(number.name == question.name for number in variables_read(quantity.expression)):
            lines.append(line(f"It is needed for {quantity.label or quantity.name}."))
    if not lines and kb.queries:
        goals = (
            name_of(query.whole) if query.whole else query_words(query) for query in kb.queries
        )
        lines.append(line(f"Its answer is evidence about {in_words(list(dict.fromkeys(goals)))}."))
    return _text(lines or [line("It decides whether to ask another question.")], screen)


def next_block(ranked: Sequence["NextQuestion"], kb: RuleBase, most: int) -> Block:
    if not ranked:
        return Paragraph("No question is left that bears on the queries.")
    rows, best = [], ranked[0].score
    for question in ranked[:most]:
        score = decimal(question.score / best, 2) if best and question.worth else ""
        title = kb.variables[question.name].title
        text = question.text or ""
        remark = "" if text.rstrip("?") == title.rstrip("?") else text
        rows.append(
            (title, score or "for a note" * bool(question.notes), f"{question.cost:g}", remark)
        )
    blocks: list[Block] = [Table(("question", "score", "cost", ""), rows, "lrrl", indent=0)]
    if len(ranked) > most:
        blocks.append(Paragraph(f"... and {len(ranked) - most:,} more; `next all` lists them."))
    return Group(blocks)


def answers_block(kb: RuleBase, given: Mapping[str, Given]) -> Block:
    """Of a long list that was asked at once, the noes and the passes are only counted."""
    replies = {name: _reply(kb.variables[name], answer) for name, answer in given.items()}
    counts = Counter(replies.values())
    many = [reply for reply in ("no", "unknown") if counts[reply] > MOST_SETS]
    lines = [
        f"{_typed(kb.variables[name])} = {reply}"
        for name, reply in replies.items()
        if reply not in many
    ]
    lines += (f"{counted(counts[reply], 'question')} = {reply}" for reply in many)
    return Group([Paragraph(line, hang=4) for line in lines or ["No answers yet."]])


def _typed(variable: Variable) -> str:
    return quote(variable.name) if variable.title == variable.name else variable.title


def _reply(variable: Variable, answer: Given) -> str:
    return reply_words(variable, answer) if variable.labels else write_answer(variable, answer)


def checklist_text(number: int, checklist: "Checklist", kb: RuleBase, screen: Screen) -> str:
    label = f"{number}. "
    indent = " " * len(label)
    asked = "Do you see anything else?" if checklist.shown else "What do you see?"
    how = "Type those that you see, between commas, or `none`. Tab completes."
    if checklist.heading:
        asked = f"{checklist.heading.rstrip(':')}: which of these apply?"
        how = "Type their numbers or names, between commas, or `none`."
    elif checklist.shown:
        asked += " These would tell most:"
        how = "Type numbers, or any other names, between commas; or `none`."
    else:
        how += f" `list` shows all {len(checklist.names):,}, and `ask` takes one at a time."
    items = (
        Paragraph(kb.variables[name].title, lead=f"{indent}{place:>2}) ", hang=len(indent) + 4)
        for place, name in enumerate(checklist.shown, 1)
    )
    opening = Paragraph(asked, "strong", label, len(label))
    return _text([opening, *items, Paragraph(how, lead=indent)], screen)


def clash_block(clash: TotalConflict) -> Block:
    first, *rest = str(clash).split("\n")
    lines = (Paragraph(line, lead="  " * line.startswith(" "), hang=4) for line in rest)
    return Group([Paragraph(first, "warning"), *lines])


def _figure(figure: Figure, report: Report, mode: Mode) -> str:
    if figure is None:
        return "none"
    text = ", ".join(estimate(x, report.errors.get(mode, 0)) for x in figure)
    return f"[{text}]" if mode == "ds" else text


def status_text(report: Report) -> str:
    """The leaders and the conflict, as one plain line."""
    mode, *others = report.modes
    standings = []
    for name, by_mode in report.verdicts.items():
        standing = f"{report.variables[name].title}: {_standing(by_mode[mode], report)}"
        if "bayes" in others:
            standing += f", Bayes: {_standing(by_mode['bayes'], report)}"
        standings.append(standing)
    for row in () if report.verdicts else report.rows:
        standing = f"{query_words(row.query)} {_figure(row.figures[mode], report, mode)}"
        if "bayes" in others:
            standing += f", Bayes: {_figure(row.figures['bayes'], report, 'bayes')}"
        standings.append(standing)
    if len(standings) > MOST_GOALS:
        standings[MOST_GOALS:] = [f"{len(standings) - MOST_GOALS:,} more"]
    known = [each for each in report.amounts if each.value is not None]
    standings += map(amount_sentence, known[:MOST_GOALS])
    if report.conflict is not None:
        figure = conflict_sentence(report).split(",")[0].split(". ")[0]
        standings.append(f"conflict {figure}")
    return "; ".join(standings)


def _standing(verdict: Verdict | None, report: Report) -> str:
    if verdict is None:
        return "no figures"
    if verdict.too_close:
        return "too close to call"
    if verdict.kind == "cancelled":
        return "the evidence cancels"
    if verdict.nothing_known:
        return "even odds" if verdict.mode == "bayes" else "nothing known"
    if leading := verdict.leading_set:
        interval = _figure((leading.bel, leading.pl), report, verdict.mode)
        return f"{set_name(verdict.frame, leading.values)} {interval}"
    if not verdict.best:
        return "undecided"
    best, *tied = verdict.best
    if tied:
        return (
            f"{len(verdict.best):,} values tied"
            if tied[2:]
            else f"{in_words(values_named(verdict.frame, verdict.best))} tied"
        )
    rows = [row for row in report.rows if row.query.whole is verdict.frame]
    figure = rows[verdict.frame.values.index(best)].figures[verdict.mode]
    return f"{value_names(verdict.frame)[best]} {_figure(figure, report, verdict.mode)}"


def masses_table(frame: Variable, masses: Mapping[int, float]) -> Block:
    ranked = sorted(masses.items(), key=lambda item: (-item[1], item[0]))
    rows = []
    for mask, mass in ranked[:MOST_SETS]:
        names = f"{{{', '.join(values_named(frame, frame.named(mask)))}}}"
        if mask == frame.everything and len(frame.values) > 1:
            names = f"{names if len(frame.values) < 7 else 'any value'} (ignorance)"
        rows.append((decimal(mass), names))
    if rest := [mass for _, mass in ranked[MOST_SETS:]]:
        rows.append((decimal(sum(rest)), f"in {counted(len(rest), 'more set')}"))
    return Table(("mass", f"set of {name_of(frame)}"), rows, "rl")


def whatif_block(before: Report, after: Report) -> Block:
    """The figures that would move, beside what they are now."""
    blocks = [block for mode in after.modes for block in _moves(before, after, mode)]
    changed = (each for each in after.amounts if each not in before.amounts)
    blocks += (Paragraph(amount_sentence(each), lead="Would be: ") for each in changed)
    advice = (note for note in after.notes if note not in before.notes)
    blocks += (Paragraph(note, lead="Note would be: ", hang=2) for note in advice)
    blocks.append(Paragraph(conflict_sentence(after), lead="Conflict would be: ", hang=2))
    blocks += (Paragraph(sentence, hang=2) for sentence in caveats(after))
    return Group([*blocks, Paragraph("Your answers are unchanged.")])


def _moves(before: Report, after: Report, mode: Mode) -> Iterator[Block]:
    pairs = sorted(
        zip(before.rows, after.rows, strict=True),
        key=lambda pair: -max(sum(row.figures.get(mode) or ()) for row in pair),
    )
    moved = []
    for old, new in pairs:
        now = _figure(old.figures.get(mode), before, mode)
        then = _figure(new.figures[mode], after, mode)
        if now != then:
            moved.append((f"  {query_words(old.query)}", now, then))
    if moved:
        yield Table((MODE_NAMES[mode], "now", "would be"), moved[:MOST_MOVES], "lll", indent=0)
    else:
        yield Paragraph(f"{MODE_NAMES[mode]}: no figure would visibly move.")
    if len(moved) > MOST_MOVES:
        yield Paragraph(f"... and {len(moved) - MOST_MOVES:,} more would move", lead="  ")
    for verdicts in after.verdicts.values():
        yield Paragraph(verdict_sentence(verdicts[mode]), lead="Verdict would be: ", hang=2)
