"""`whynot` in words."""

from collections.abc import Iterator

from evshell.explain.whynot import Candidate, Lack, WhyNot
from evshell.views.explanations.document import Block, Heading, Item, Items, Paragraph
from evshell.views.explanations.english import (
    Figures,
    answer_words,
    capital,
    label,
    proposition_words,
    source_sentence,
)
from evshell.views.explanations.why import standing, without
from evshell.views.wording import counted, listed

MOST_APPLIED = 4


def blocks(whynot: WhyNot) -> Iterator[Block]:
    figure = Figures(whynot.error)
    yield Heading(f"Why not {whynot.query.text}?")
    yield Paragraph(standing(whynot.bel, whynot.pl, figure))
    if whynot.blocked:
        yield Heading("Rules that could have supported it")
        yield Items(tuple(_blocked(each, whynot, figure) for each in whynot.blocked))
        if whynot.blocked_left_out:
            more = counted(whynot.blocked_left_out, "more rule")
            yield Paragraph(f"... and {more}, less direct or no nearer to applying.", "aside")
    elif whynot.applied:
        yield Paragraph("No further rule could support it: all that favour it already apply.")
    else:
        yield Paragraph("No rule concludes anything in its favour, whatever the answers.")
    if whynot.applied:
        yield Heading("What already applies")
        yield Items(tuple(map(_applied, whynot.applied[:MOST_APPLIED])))
        if more_applied := len(whynot.applied[MOST_APPLIED:]):
            yield Paragraph(f"... and {more_applied:,} more.", "aside")
    if whynot.against:
        yield Heading("What counts against it")
        yield from without(whynot.against, whynot.bel, whynot.pl, figure)
    yield from figure.closing(whynot.conflict)


def _stated(candidate: Candidate) -> str:
    source = candidate.source
    return f"{capital(label(source))}: {source_sentence(source, candidate.masses)}"


def _applied(candidate: Candidate) -> Item:
    if not any(candidate.masses):
        return Item(_stated(candidate), ("With these answers it has no strength.",))
    return Item(_stated(candidate), () if candidate.direct else ("Alone, that is not enough.",))


def _blocked(candidate: Candidate, whynot: WhyNot, figure: Figures) -> Item:
    details = tuple(_lack(lack, whynot, figure) for lack in candidate.lacks)
    behind = (_blocked(each, whynot, figure) for lack in candidate.lacks for each in lack.rules)
    return Item(_stated(candidate), details, tuple(behind))


def _lack(lack: Lack, whynot: WhyNot, figure: Figures) -> str:
    open_ = [given.variable.name for given in lack.answers if given.answer is None]
    given = [answer_words(given) for given in lack.answers if given.answer is not None]
    unanswered = f"{listed(open_)} {'are' if open_[1:] else 'is'} unanswered" if open_ else ""
    if lack.condition is None:
        return f"Waiting: {unanswered}, and its strength depends on that."
    facts = "; ".join(filter(None, [f"you answered {listed(given)}" if given else "", unanswered]))
    if lack.gap == "unanswered":
        return f"Waiting: {facts}."
    needed = proposition_words(lack.condition)
    if lack.gap == "unmet":
        return f"Not met: it needs that {needed}, but {facts}."
    bel, pl = whynot.beliefs.get(lack.condition, (0.0, 1.0))
    text = f"Missing: no rule has shown that {needed}"
    if bel or pl < 1:
        text += f" (other evidence puts it at {figure.interval((bel, pl))})"
    text += f"; {facts}." if facts else "."
    count = len(lack.rules) + lack.rules_left_out
    if lack.rules and lack.rules_left_out:
        return f"{text} Of {count:,} that could, the nearest:"
    if lack.rules:
        return f"{text} {'These' if count > 1 else 'This one'} could:"
    return f"{text} {counted(count, 'rule')} could." if count else text
