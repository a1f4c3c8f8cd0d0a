"""`whynot` in words."""

from collections.abc import Iterator

from evshell.consult.explanations.whynot import Candidate, Lack, WhyNot
from evshell.language.phrasing import (
    name_of,
    proposition_words,
)
from evshell.render.document import Block, Heading, Item, Items, Paragraph
from evshell.render.explanations.english import (
    FigureWriter,
    answer_words,
    left_out,
    named_sentence,
    quoted,
)
from evshell.render.explanations.why import standing, without
from evshell.render.wording import counted, listed

MOST_APPLIED = 4


def blocks(whynot: WhyNot) -> Iterator[Block]:
    figure = FigureWriter(whynot.error)
    yield Heading(f"Why not {quoted(whynot.query)}?")
    yield Paragraph(standing(whynot.bel, whynot.pl, figure))
    if whynot.blocked:
        yield Heading("Rules that could have supported it")
        yield Items(tuple(_blocked(each, whynot, figure) for each in whynot.blocked))
        remark = ", less direct or no nearer to applying"
        yield from left_out(whynot.blocked_left_out, "more rule", remark)
    elif whynot.applied:
        yield Paragraph("All the rules that conclude something in its favour already apply.")
    else:
        indirect = " Its support is indirect, and `why` traces it." if whynot.bel else ""
        yield Paragraph(f"No rule concludes anything in its favour.{indirect}")
    if whynot.applied:
        yield Heading("What already applies")
        yield Items(tuple(map(_applied, whynot.applied[:MOST_APPLIED])))
        yield from left_out(len(whynot.applied) - MOST_APPLIED, "more rule")
    if whynot.against:
        yield Heading("What counts against it")
        yield from without(whynot.against, whynot.bel, whynot.pl, figure)
    yield from figure.closing(whynot.conflict)


def _applied(candidate: Candidate) -> Item:
    stated = named_sentence(candidate.source, candidate.masses)
    if not any(candidate.masses):
        return Item(stated, ("With these answers it has no strength.",))
    narrows = ("That narrows the field, but is no support by itself.",)
    return Item(stated, () if candidate.bearing == "direct" else narrows)


def _blocked(candidate: Candidate, whynot: WhyNot, figure: FigureWriter) -> Item:
    """A rule that an answer bars needs no other reason. Rules behind it follow the last line."""
    barring = [lack for lack in candidate.lacks if lack.gap == "unmet"]
    lacks = barring or sorted(candidate.lacks, key=lambda lack: bool(lack.rules))
    details = tuple(dict.fromkeys(_lack(lack, whynot, figure) for lack in lacks))
    behind = (_blocked(each, whynot, figure) for lack in lacks for each in lack.rules)
    return Item(named_sentence(candidate.source), details, tuple(behind))


def _lack(lack: Lack, whynot: WhyNot, figure: FigureWriter) -> str:
    open_ = [name_of(given.variable) for given in lack.answers if given.answer is None]
    given = [answer_words(given) for given in lack.answers if given.answer is not None]
    unanswered = f"{listed(open_)} {'are' if open_[1:] else 'is'} unanswered" if open_ else ""
    if lack.condition is None:
        return f"Waiting: {unanswered}, and its strength depends on that."
    if lack.gap == "unanswered":
        return f"Waiting: {unanswered}."
    needed = proposition_words(lack.condition)
    if lack.gap == "unmet":
        reason = f"you answered {listed(given)}" if given else "that is ruled out"
        verb = "counts" if "appl" in needed else "applies"
        return f"Not met: it {verb} only if {needed}, but {reason}."
    bel, pl = whynot.beliefs.get(lack.condition, (0.0, 1.0))
    if not pl:
        text = f"Not met: the evidence rules out that {needed}"
    elif bel:
        text = f"Partly met: the belief that {needed} is {figure(bel)}, and only indirect"
    else:  # with no figure, there may be indirect belief
        who = "nothing" if lack.condition in whynot.beliefs else "no rule"
        text = f"Missing: {who} has shown that {needed}"
    return f"{text}{f'; {unanswered}' if open_ else ''}.{_rules_behind(lack)}"


def _rules_behind(lack: Lack) -> str:
    if lack.told:
        return " The rules for that are above."
    count = len(lack.rules) + lack.rules_left_out
    if not count:
        return ""
    ending = ", such as:" if lack.rules and lack.rules_left_out else ":" if lack.rules else "."
    return f" {counted(count, 'rule')} could show it{ending}"
