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
from evshell.render.explanations.phrases import (
    FigureWriter,
    and_more,
    answer_words,
    capital,
    label,
    named_sentence,
    quoted,
    source_parts,
)
from evshell.render.wording import MOST_DIGITS
from evshell.translation import _, plural
from evshell.words import in_words

MOST_EFFECTS = 8


def blocks(why: Why) -> Iterator[Block]:
    figure = FigureWriter(why.error)
    yield Heading(_("Why {claim}?", claim=quoted(why.query)))
    yield Paragraph(standing(why.bel, why.pl, figure, why.makeup))
    effects = [effect for effect in why.sources if effect.fired or effect.change]
    if not effects and not why.chain:
        yield Paragraph(
            _("No rule or answer visibly moves these figures. `whynot` lists rules that could.")
            if why.error
            else _("No rule or answer moves these figures. `whynot` lists rules that could.")
        )
    elif why.makeup:
        if (why.bel, why.pl) == (0, 1) and why.makeup.open.count > 1:
            yield Paragraph(_("So far the evidence only narrows the field, and leaves it in."))
        yield _makeup(why.makeup, figure)
    elif isinstance(tidy(why.query.proposition), Is) and why.pl - why.bel < 1:
        yield Paragraph(_("This case is too large to break those figures down further."), "aside")
    if why.chain:
        yield from _chain(why, figure)
    if why.chain and (why.bel, why.pl) == (0, 1) and not any(e.change for e in effects):
        unmoved = (
            _("No single rule or answer visibly moves these figures.")
            if why.error
            else _("No single rule or answer moves these figures.")
        )
        yield Paragraph(unmoved, "aside")
    elif effects:
        yield Heading(_("What each rule and answer contributes"))
        yield from without(effects, why.bel, why.pl, figure)
    yield from figure.closing(why.conflict, why.ordinary_conflict)


def standing(bel: float, pl: float, figure: FigureWriter, makeup: Makeup | None = None) -> str:
    """An interval as its three parts."""
    if bel == 0 and pl == 1 and not figure.error:
        return _(
            "Nothing supports it or rules it out: its belief (Bel) is 0, its plausibility (Pl) 1."
        )
    # The masses keep the digits that a subtraction loses.
    against = makeup.against.mass if makeup else round(1 - pl, MOST_DIGITS)
    open_ = makeup.open.mass if makeup else pl - bel if pl - bel > ROUNDING * pl else 0.0
    has_for, has_against, has_open = (weight or figure.error for weight in (bel, against, open_))
    return _(
        "Of the whole weight of the evidence, {support}, {against} and {open}. So its belief (Bel) "
        "is {bel}, and the most that it could be, its plausibility (Pl), is {pl}.",
        support=_("{weight} supports it", weight=figure(bel))
        if has_for
        else _("nothing supports it"),
        against=_("{weight} speaks against it", weight=figure(against))
        if has_against
        else _("nothing speaks against it"),
        open=_("{weight} leaves it open", weight=figure(open_))
        if has_open
        else _("nothing is left open"),
        bel=figure(bel),
        pl=figure(pl),
    )


def _makeup(makeup: Makeup, figure: FigureWriter) -> Table:
    def words(values: Sequence[str]) -> str:
        is_whole = len(values) == len(makeup.frame.values)
        return _("anything (plain ignorance)") if is_whole else set_words(makeup.frame, values)

    rows = []
    sides = {_("for"): makeup.support, _("against"): makeup.against, _("open"): makeup.open}
    for side, portion in sides.items():
        parts = [(words(share.values), share.mass) for share in portion.shares]
        if more := portion.count - len(parts):
            rest = plural("... and {count} smaller share", "... and {count} smaller shares", more)
            parts.append((rest, portion.mass - sum(share.mass for share in portion.shares)))
        for place, (values, mass) in enumerate(parts):
            rows.append(("" if place else side, figure(mass), values))
    says = _("says that {name} is", name=subject_of(makeup.frame))
    return Table(("", _("weight"), says), rows, "lrl")


def _chain(why: Why, figure: FigureWriter) -> Iterator[Block]:
    yield Heading(_("How the evidence gets there"))
    yield Items(tuple(map(_link, why.chain)), numbered=True)
    yield from and_more(
        "... and {count} more link, left out for brevity.",
        "... and {count} more links, left out for brevity.",
        why.links_left_out,
    )
    if not all(link.fired for link in why.chain):
        yield Paragraph(
            _(
                "A rule can count though its premise is not established: when the rules cover "
                "every case between them, or when doubt about its conclusion flows back."
            ),
            "aside",
        )
    if why.findings:
        bars = (figure.bar(proposition_words(f.proposition), *f.interval) for f in why.findings)
        yield bar_table(_("concluded on the way"), list(bars))
        yield from and_more(
            "Not shown: {count} more conclusion on the way. `query` gives any interval.",
            "Not shown: {count} more conclusions on the way. `query` gives any interval.",
            why.findings_left_out,
        )
    else:
        yield from and_more(
            "Not shown: {count} conclusion on the way. `query` gives any interval.",
            "Not shown: {count} conclusions on the way. `query` gives any interval.",
            why.findings_left_out,
        )


def _link(link: ChainLink) -> Item:
    contributor = link.contributor
    if isinstance(contributor, Observation):
        return Item(_("You answered {answers}.", answers=answer_words(contributor)))
    details = []
    if link.answers:
        answers = in_words([answer_words(given) for given in link.answers], 8)
        details.append(_("You answered {answers}.", answers=answers))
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
    bars = [figure.bar(_("with everything"), bel, pl)]
    for effect in effects[:MOST_EFFECTS]:
        name = _("without {source}", source=label(effect.contributor))
        bars.append(figure.bar(name, effect.bel_without, effect.pl_without))
    yield bar_table("", bars)
    yield from and_more(
        "... and {count} other, of no more weight than these.",
        "... and {count} others, of no more weight than these.",
        len(effects) - MOST_EFFECTS,
    )
    if any(not effect.change for effect in effects[:MOST_EFFECTS]):
        remark = _("One that changes nothing has no bearing here, or others make up for it.")
        if figure.error:
            remark += " " + _("Or its effect is within the error of the estimate.")
        yield Paragraph(remark, "aside")
