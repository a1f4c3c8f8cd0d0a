"""`whynot` in words."""

from collections.abc import Iterator

from evshell.consult.explanations.whynot import Candidate, Lack, WhyNot
from evshell.language.phrasing import (
    proposition_words,
    unanswered_words,
)
from evshell.render.document import Block, Heading, Item, Items, Paragraph
from evshell.render.explanations.phrases import (
    FigureWriter,
    and_more,
    answer_words,
    named_sentence,
    quoted,
)
from evshell.render.explanations.why import standing, without
from evshell.translation import _, plural
from evshell.words import in_words

MOST_APPLIED = 4


def blocks(whynot: WhyNot) -> Iterator[Block]:
    figure = FigureWriter(whynot.error)
    yield Heading(_("Why not {claim}?", claim=quoted(whynot.query)))
    yield Paragraph(standing(whynot.bel, whynot.pl, figure))
    if whynot.blocked:
        yield Heading(_("Rules that could have supported it"))
        yield Items(tuple(_blocked(each, whynot, figure) for each in whynot.blocked))
        yield from and_more(
            "... and {count} more rule, less direct or no nearer to applying.",
            "... and {count} more rules, less direct or no nearer to applying.",
            whynot.blocked_left_out,
        )
    elif whynot.applied:
        yield Paragraph(_("All the rules that conclude something in its favour already apply."))
    else:
        text = _("No rule concludes anything in its favour.")
        if whynot.bel:
            text += " " + _("Its support is indirect, and `why` traces it.")
        yield Paragraph(text)
    if whynot.applied:
        yield Heading(_("What already applies"))
        yield Items(tuple(map(_applied, whynot.applied[:MOST_APPLIED])))
        yield from and_more(
            "... and {count} more rule.",
            "... and {count} more rules.",
            len(whynot.applied) - MOST_APPLIED,
        )
    if whynot.against:
        yield Heading(_("What counts against it"))
        yield from without(whynot.against, whynot.bel, whynot.pl, figure)
    yield from figure.closing(whynot.conflict, whynot.ordinary_conflict)


def _applied(candidate: Candidate) -> Item:
    stated = named_sentence(candidate.source, candidate.masses)
    if not any(candidate.masses):
        return Item(stated, (_("With these answers it has no strength."),))
    narrows = (_("That narrows the field, but is no support by itself."),)
    return Item(stated, () if candidate.bearing == "direct" else narrows)


def _blocked(candidate: Candidate, whynot: WhyNot, figure: FigureWriter) -> Item:
    """A rule that an answer bars needs no other reason. Rules behind it follow the last line."""
    barring = [lack for lack in candidate.lacks if lack.gap == "unmet"]
    lacks = barring or sorted(candidate.lacks, key=lambda lack: bool(lack.rules))
    details = tuple(dict.fromkeys(_lack(lack, whynot, figure) for lack in lacks))
    behind = (_blocked(each, whynot, figure) for lack in lacks for each in lack.rules)
    return Item(named_sentence(candidate.source), details, tuple(behind))


def _lack(lack: Lack, whynot: WhyNot, figure: FigureWriter) -> str:
    open_ = [given.variable for given in lack.answers if given.answer is None]
    unanswered = unanswered_words(open_) if open_ else ""
    if lack.condition is None:
        return _("Waiting: {unanswered}, and its strength depends on that.", unanswered=unanswered)
    if lack.gap == "unanswered":
        return _("Waiting: {unanswered}.", unanswered=unanswered)
    needed = proposition_words(lack.condition)
    if lack.gap == "unmet":
        return _unmet(lack, needed)
    bel, pl = whynot.beliefs.get(lack.condition, (0.0, 1.0))
    if not pl:
        text = _("Not met: the evidence rules out that {needed}", needed=needed)
    elif bel:
        text = _(
            "Partly met: the belief that {needed} is {bel}, and only indirect",
            needed=needed,
            bel=figure(bel),
        )
    elif lack.condition in whynot.beliefs:
        text = _("Missing: nothing has shown that {needed}", needed=needed)
    else:  # with no figure, there may be indirect belief
        text = _("Missing: no rule has shown that {needed}", needed=needed)
    text = f"{text}; {unanswered}." if open_ else f"{text}."
    return f"{text} {_rules_behind(lack)}".rstrip()


def _unmet(lack: Lack, needed: str) -> str:
    given = [answer_words(given) for given in lack.answers if given.answer is not None]
    reason = (
        _("you answered {answers}", answers=in_words(given)) if given else _("that is ruled out")
    )
    if "appl" in needed:  # "it applies only if it applies" reads badly
        return _("Not met: it counts only if {needed}, but {reason}.", needed=needed, reason=reason)
    return _("Not met: it applies only if {needed}, but {reason}.", needed=needed, reason=reason)


def _rules_behind(lack: Lack) -> str:
    if lack.told:
        return _("The rules for that are above.")
    count = len(lack.rules) + lack.rules_left_out
    if not count:
        return ""
    if lack.rules and lack.rules_left_out:
        return plural(
            "{count} rule could show it, such as:", "{count} rules could show it, such as:", count
        )
    text = plural("{count} rule could show it", "{count} rules could show it", count)
    return text + (":" if lack.rules else ".")
