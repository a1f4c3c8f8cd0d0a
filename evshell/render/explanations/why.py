"""`why` in words."""

from collections.abc import Iterator, Sequence

from evshell.consult.explanations.contributors import Observation
from evshell.consult.explanations.why import ChainLink, Effect, Makeup, Why
from evshell.language.propositions import mentioned
from evshell.render.document import Block, Heading, Intervals, Item, Items, Paragraph, Table
from evshell.render.explanations.english import (
    Figures,
    answer_words,
    capital,
    label,
    named_sentence,
    proposition_words,
    quoted,
    set_words,
    source_parts,
)
from evshell.render.wording import counted, listed

MOST_EFFECTS = 8


def blocks(why: Why) -> Iterator[Block]:
    figure = Figures(why.error)
    yield Heading(f"Why {quoted(why.query)}?")
    yield Paragraph(standing(why.bel, why.pl, figure))
    effects = [effect for effect in why.sources if effect.fired or effect.change]
    if not effects and not why.chain:
        yield Paragraph("No rule or answer bears on it yet. `whynot` lists the rules that could.")
    elif why.makeup:
        if (why.bel, why.pl) == (0, 1) and why.makeup.open.count > 1:
            yield Paragraph("So far the evidence only narrows the field, and leaves it in.")
        yield from _makeup(why, why.makeup, figure)
    elif len(mentioned(why.query.proposition)) == 1 and why.pl - why.bel < 1:
        yield Paragraph("This case is too large to break those figures down further.", "aside")
    if why.chain:
        yield from _chain(why, figure)
    if why.chain and (why.bel, why.pl) == (0, 1) and not any(e.change for e in effects):
        yield Paragraph("No single rule or answer moves these figures.", "aside")
    elif effects:
        yield Heading("What each rule and answer contributes")
        yield from without(effects, why.bel, why.pl, figure)
    yield from figure.closing(why.conflict)


def standing(bel: float, pl: float, figure: Figures) -> str:
    """An interval as its three parts."""
    if bel == 0 and pl == 1 and not figure.error:
        return (
            "Nothing supports it or rules it out: its belief (Bel) is 0, its plausibility (Pl) 1."
        )
    support = f"{figure(bel)} supports it" if bel or figure.error else "nothing supports it"
    against = (
        f"{figure(1 - pl)} speaks against it"
        if pl < 1 or figure.error
        else "nothing speaks against it"
    )
    open_ = (
        f"{figure(pl - bel)} leaves it open"
        if pl - bel > 1e-12 or figure.error
        else "nothing is left open"
    )
    return (
        f"Of the whole weight of the evidence, {support}, {against} and {open_}. So its belief "
        f"(Bel) is {figure(bel)}, and the most that it could be, its plausibility (Pl), is "
        f"{figure(pl)}."
    )


def _makeup(why: Why, makeup: Makeup, figure: Figures) -> Iterator[Block]:
    rows = []
    for side, portion, total in (
        ("for", makeup.support, why.bel),
        ("against", makeup.against, 1 - why.pl),
        ("open", makeup.open, why.pl - why.bel),
    ):
        parts = [(set_words(makeup.frame, share.values), share.mass) for share in portion.shares]
        if more := portion.count - len(parts):
            rest = max(total - sum(mass for _, mass in parts), 0.0)
            parts.append((f"... and {counted(more, 'smaller share')}", rest))
        for place, (words, mass) in enumerate(parts):
            words = "anything (plain ignorance)" if words == "anything" else words
            rows.append(("" if place else side, figure(mass), words))
    yield Table(("", "weight", f"says that {makeup.frame.name} is"), tuple(rows), "lrl")


def _chain(why: Why, figure: Figures) -> Iterator[Block]:
    yield Heading("How the evidence gets there")
    yield Items(tuple(map(_link, why.chain)), numbered=True)
    if why.links_left_out:
        more = counted(why.links_left_out, "more link")
        yield Paragraph(f"... and {more}, left out for brevity.", "aside")
    if not all(link.fired for link in why.chain):
        yield Paragraph(
            "A rule can count though no other has shown its premise: when the rules cover every "
            "case between them, or when doubt about its conclusion flows back.",
            "aside",
        )
    if why.findings:
        bars = (figure.bar(proposition_words(f.proposition), *f.interval) for f in why.findings)
        yield Intervals("concluded on the way", tuple(bars))
    if why.findings_left_out:
        more = counted(why.findings_left_out, "more conclusion" if why.findings else "conclusion")
        yield Paragraph(f"Not shown: {more} on the way. `query` gives any interval.", "aside")


def _link(link: ChainLink) -> Item:
    contributor = link.contributor
    if isinstance(contributor, Observation):
        return Item(f"You answered {answer_words(contributor)}.")
    details = []
    if link.answers:
        details.append(f"You answered {listed([answer_words(a) for a in link.answers], 8)}.")
    if contributor.because:
        details.append(f'"{contributor.because}"')
    opening, claims = source_parts(contributor, link.masses)
    if claims:
        return Item(f"{capital(label(contributor))}: {opening}", (*claims, *details))
    return Item(named_sentence(contributor, link.masses), tuple(details))


def without(effects: Sequence[Effect], bel: float, pl: float, figure: Figures) -> Iterator[Block]:
    """The interval as it stands, and without each source in turn."""
    bars = [figure.bar("with everything", bel, pl)]
    for effect in effects[:MOST_EFFECTS]:
        name = f"without {label(effect.contributor)}"
        bars.append(figure.bar(name, effect.bel_without, effect.pl_without))
    yield Intervals("", tuple(bars))
    if more := len(effects[MOST_EFFECTS:]):
        yield Paragraph(f"... and {more:,} more, which matter no more than these.", "aside")
    if any(not effect.change for effect in effects[:MOST_EFFECTS]):
        yield Paragraph(
            "One that changes nothing has no bearing here, or others make up for it.", "aside"
        )
