"""`why` in words."""

from collections.abc import Iterator, Sequence

from evshell.consult.explanations.contributors import ROUNDING, Observation
from evshell.consult.explanations.why import ChainLink, Effect, Makeup, Why
from evshell.language.phrasing import (
    proposition_words,
    set_words,
    subject_of,
)
from evshell.language.propositions import Is, tidy
from evshell.render.document import Block, Heading, Item, Items, Paragraph, Table, bar_table
from evshell.render.explanations.english import (
    FigureWriter,
    answer_words,
    capital,
    label,
    left_out,
    named_sentence,
    quoted,
    source_parts,
)
from evshell.render.wording import MOST_DIGITS, counted, listed

MOST_EFFECTS = 8


def blocks(why: Why) -> Iterator[Block]:
    figure = FigureWriter(why.error)
    yield Heading(f"Why {quoted(why.query)}?")
    yield Paragraph(standing(why.bel, why.pl, figure, why.makeup))
    effects = [effect for effect in why.sources if effect.fired or effect.change]
    if not effects and not why.chain:
        moves = "visibly moves" if why.error else "moves"
        yield Paragraph(
            f"No rule or answer {moves} these figures. `whynot` lists rules that could."
        )
    elif why.makeup:
        if (why.bel, why.pl) == (0, 1) and why.makeup.open.count > 1:
            yield Paragraph("So far the evidence only narrows the field, and leaves it in.")
        yield _makeup(why.makeup, figure)
    elif isinstance(tidy(why.query.proposition), Is) and why.pl - why.bel < 1:
        yield Paragraph("This case is too large to break those figures down further.", "aside")
    if why.chain:
        yield from _chain(why, figure)
    if why.chain and (why.bel, why.pl) == (0, 1) and not any(e.change for e in effects):
        unmoved = f"No single rule or answer {'visibly ' * bool(why.error)}moves these figures."
        yield Paragraph(unmoved, "aside")
    elif effects:
        yield Heading("What each rule and answer contributes")
        yield from without(effects, why.bel, why.pl, figure)
    yield from figure.closing(why.conflict)


def standing(bel: float, pl: float, figure: FigureWriter, makeup: Makeup | None = None) -> str:
    """An interval as its three parts."""
    if bel == 0 and pl == 1 and not figure.error:
        return (
            "Nothing supports it or rules it out: its belief (Bel) is 0, its plausibility (Pl) 1."
        )

    def amount(weight: float) -> str:
        return figure(weight) if weight or figure.error else "nothing"

    # The masses keep the digits that a subtraction loses.
    against = makeup.against.mass if makeup else round(1 - pl, MOST_DIGITS)
    open_ = makeup.open.mass if makeup else pl - bel if pl - bel > ROUNDING * pl else 0.0
    left = f"{amount(open_)} leaves it open".replace("nothing leaves it", "nothing is left")
    return (
        f"Of the whole weight of the evidence, {amount(bel)} supports it, {amount(against)} speaks "
        f"against it and {left}. So its belief (Bel) is {figure(bel)}, and the most that it could "
        f"be, its plausibility (Pl), is {figure(pl)}."
    )


def _makeup(makeup: Makeup, figure: FigureWriter) -> Table:
    rows = []
    sides = {"for": makeup.support, "against": makeup.against, "open": makeup.open}
    for side, portion in sides.items():
        parts = [(set_words(makeup.frame, share.values), share.mass) for share in portion.shares]
        if more := portion.count - len(parts):
            rest = portion.mass - sum(mass for _, mass in parts)
            parts.append((f"... and {counted(more, 'smaller share')}", rest))
        for place, (words, mass) in enumerate(parts):
            words = "anything (plain ignorance)" if words == "anything" else words
            rows.append(("" if place else side, figure(mass), words))
    return Table(("", "weight", f"says that {subject_of(makeup.frame)} is"), rows, "lrl")


def _chain(why: Why, figure: FigureWriter) -> Iterator[Block]:
    yield Heading("How the evidence gets there")
    yield Items(tuple(map(_link, why.chain)), numbered=True)
    yield from left_out(why.links_left_out, "more link", ", left out for brevity")
    if not all(link.fired for link in why.chain):
        yield Paragraph(
            "A rule can count though its premise is not established: when the rules cover every "
            "case between them, or when doubt about its conclusion flows back.",
            "aside",
        )
    if why.findings:
        bars = (figure.bar(proposition_words(f.proposition), *f.interval) for f in why.findings)
        yield bar_table("concluded on the way", list(bars))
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
    return Item(named_sentence(contributor, link.masses), details)


def without(
    effects: Sequence[Effect], bel: float, pl: float, figure: FigureWriter
) -> Iterator[Block]:
    """The interval as it stands, and without each source in turn."""
    bars = [figure.bar("with everything", bel, pl)]
    for effect in effects[:MOST_EFFECTS]:
        name = f"without {label(effect.contributor)}"
        bars.append(figure.bar(name, effect.bel_without, effect.pl_without))
    yield bar_table("", bars)
    yield from left_out(len(effects) - MOST_EFFECTS, "other", ", of no more weight than these")
    if any(not effect.change for effect in effects[:MOST_EFFECTS]):
        remark = "One that changes nothing has no bearing here, or others make up for it."
        small = " Or its effect is within the error of the estimate." if figure.error else ""
        yield Paragraph(remark + small, "aside")
