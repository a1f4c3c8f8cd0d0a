"""Explanations on a Bayesian network, in words."""

from collections.abc import Iterator, Sequence

from evshell.consult.explanations.base import Explanation, NetworkFacts, Situation
from evshell.consult.explanations.conflict import Conflict
from evshell.consult.explanations.sensitivity import Parameter, Sensitivity
from evshell.consult.explanations.why import Effect, Why
from evshell.consult.explanations.whynot import WhyNot
from evshell.language.model import Source
from evshell.language.phrasing import brief, proposition_words
from evshell.language.propositions import TRUE
from evshell.render.document import Block, Heading, Item, Items, Paragraph, Table
from evshell.render.explanations.phrases import (
    and_more,
    capital,
    label,
    left_out,
    quoted,
)
from evshell.render.wording import counted, decimal, verdict_sentence
from evshell.translation import _

MOST_ROWS, MOST_FLIPS = 8, 3
_ODD = 0.5  # an answer fits badly if the others leave it less than this share of its chance


def blocks(found: Explanation) -> Iterator[Block]:
    facts = found.network or NetworkFacts()
    match found:
        case Why():
            yield Heading(_("Why {claim}?", claim=quoted(found.query)))
            none = _("Taking back any one answer would not visibly move it.")
            yield from _effects(found.bel, facts, found.sources, none)
            yield from _situations(_("The rows of its table that weigh most"), facts.situations)
        case WhyNot():
            yield Heading(_("Why not {claim}?", claim=quoted(found.query)))
            none = _("Taking back any one answer would not raise it.")
            yield from _effects(found.bel, facts, found.against, none)
            yield from _situations(_("The rows of its table that favour it most"), facts.situations)
        case Conflict():
            yield Heading("How well the answers fit the network")
            yield from _impossible(found) if found.total else _surprises(facts)
        case Sensitivity():
            yield Heading(f"How firm is {quoted(found.query)}?")
            yield from _swings(found)
            yield Heading("What would change the verdict")
            yield from _flips(found)


def _effects(
    chance: float, facts: NetworkFacts, effects: Sequence[Effect], none: str
) -> Iterator[Block]:
    sentences = [_("Its probability is {chance}.", chance=decimal(chance))]
    if facts.at_first is None:
        sentences.append(_("That comes from the network's tables alone."))
    else:
        at_first = decimal(facts.at_first)
        sentences.append(_("From the tables alone it would be {chance}.", chance=at_first))
        sentences += [] if effects else [none]
    yield Paragraph(" ".join(sentences))
    rows = [
        (
            label(e.contributor),
            _("for") if e.pl_without < chance else _("against"),
            decimal(e.pl_without),
        )
        for e in effects[:MOST_ROWS]
    ]
    if rows:
        headings = _("what is known"), _("speaks"), _("probability without it")
        yield Table(headings, rows, "llr")
    yield from and_more(
        "... and {count} other, of no more weight.",
        "... and {count} others, of no more weight.",
        len(effects) - MOST_ROWS,
    )


def _situations(heading: str, situations: Sequence[Situation]) -> Iterator[Block]:
    if situations:
        yield Heading(heading)
        rows = [
            (proposition_words(s.rule.premise), decimal(s.chance), decimal(s.premise))
            for s in situations
        ]
        yield Table((_("if"), _("the table gives it"), _("chance of this row now")), rows, "lrr")


def _impossible(found: Conflict) -> Iterator[Block]:
    yield Paragraph("The conflict is total: the tables give no chance to all of this together.")
    yield Items(tuple(Item(capital(label(each.contributor))) for each in found.sources))


def _surprises(facts: NetworkFacts) -> Iterator[Block]:
    if not facts.surprises:
        yield Paragraph("There is no conflict: nothing is known beside the tables.")
        return
    yield Paragraph(
        f"The tables give all that is known a chance of {decimal(facts.chance)}, and the "
        "conflict is the rest. It grows with every answer, and is no sign that sources disagree."
    )
    rows = [
        (label(each.contributor), decimal(each.alone), decimal(each.given_others))
        for each in facts.surprises[:MOST_ROWS]
    ]
    yield Table(("what is known", "its chance alone", "given the rest"), rows, "lrr")
    yield from left_out(len(facts.surprises) - MOST_ROWS, "other", ", fitting no worse")
    worst = facts.surprises[0]
    if worst.given_others < _ODD * worst.alone:
        times = brief(worst.alone / worst.given_others, 2)
        name = label(worst.contributor)
        yield Paragraph(f"The {name} fits worst: the rest make it {times} times less likely.")
    elif len(facts.surprises) > 1:
        yield Paragraph("None of these is made much less likely by the rest.")


def _entry(parameter: Parameter) -> str:
    rule = parameter.contributor
    assert isinstance(rule, Source)
    claim = proposition_words(rule.claims[parameter.claim].conclusion)
    return claim if rule.premise is TRUE else f"{claim}, if {proposition_words(rule.premise)}"


def _swings(found: Sensitivity) -> Iterator[Block]:
    now = f"Its probability is {decimal(found.bel)}."
    if not found.swings:
        yield Paragraph(f"{now} No change to one uncertain entry of the tables would move it.")
        return
    yield Paragraph(
        f"{now} This is what it would be if one uncertain entry of the tables went to 0 or to 1, "
        "and the rest of its row made up the difference. Those that matter most come first."
    )
    rows = [
        (
            _entry(swing.parameter),
            decimal(swing.parameter.mass),
            decimal(swing.at_zero[0]),
            decimal(swing.at_most[0]) if swing.at_most else "total conflict",
        )
        for swing in found.swings[:MOST_ROWS]
    ]
    yield Table(("the chance that", "now", "at 0", "at 1"), rows, "lrrr")


def _flips(found: Sensitivity) -> Iterator[Block]:
    now = f"As it stands, {verdict_sentence(found.verdict)}"
    if found.verdict and len(found.verdict.best) != 1:
        yield Paragraph(f"{now} With no sole leader, there is no lead to overturn.")
        return
    if found.flips:
        yield Paragraph(f"{now} The smallest changes found to one entry that alter that:")
    else:
        yield Paragraph(f"{now} No change to one uncertain entry was found to alter that.")
    items = []
    for flip in found.flips[:MOST_FLIPS]:
        mass = flip.parameter.mass
        digits = 3 if abs(flip.to - mass) > mass / 100 else 9
        items.append(
            f"{'Raise' if flip.to > mass else 'Lower'} the chance that {_entry(flip.parameter)} "
            f"from {brief(mass, digits)} to {brief(flip.to, digits)}, and "
            f'"{proposition_words(flip.proposition)}" draws level with the leader.'
        )
    if items:
        yield Items(tuple(map(Item, items)))
    if found.rivals_left_out:
        untried = counted(found.rivals_left_out, "more distant rival")
        yield Paragraph(f"That leaves out {untried}.", "aside")
