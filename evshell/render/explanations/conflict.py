"""`conflict` in words."""

from collections.abc import Iterator

from evshell.consult.explanations.conflict import Clash, Conflict
from evshell.consult.explanations.contributors import Contributor, Observation
from evshell.consult.report import HIGH_CONFLICT
from evshell.language.phrasing import (
    proposition_words,
)
from evshell.language.propositions import Proposition
from evshell.render.document import Block, Heading, Item, Items, Paragraph, Table
from evshell.render.explanations.phrases import (
    FigureWriter,
    answer_words,
    capital,
    label,
    left_out,
    named_sentence,
)

MOST_SOURCES = 8
_REMARKS = {
    "disagreement": "",
    "spread": "That is only spread: their main claims fit together. ",
    "surprise": "That is only surprise: the other source allows for that answer. ",
}


def blocks(conflict: Conflict) -> Iterator[Block]:
    figure = FigureWriter(conflict.error)
    if conflict.total:
        yield from _total(conflict, figure)
    elif not conflict.conflict:
        none = "The sample shows no conflict" if conflict.error else "There is no conflict"
        yield Paragraph(f"{none}: the rules and answers can all be right together.")
    else:
        yield from _partial(conflict, figure)
    yield from figure.closing()


def _total(conflict: Conflict, figure: FigureWriter) -> Iterator[Block]:
    yield Heading("Total conflict")
    yield Paragraph(
        "These cannot all be right, and none leaves room for doubt, so no belief can be given:",
        "warning",
    )
    yield Items(tuple(_stated(each.contributor) for each in conflict.sources))
    yield Paragraph("Take one of them back, or give it a strength below 1.")
    yield from _without(conflict, figure)
    if any(each.conflict_without == 1 for each in conflict.sources):
        yield Paragraph("Where the conflict stays at 1, there is another clash besides.", "aside")


def _stated(contributor: Contributor) -> Item:
    if isinstance(contributor, Observation):
        return Item(f"You answered {answer_words(contributor)}.")
    return Item(named_sentence(contributor))


def _partial(conflict: Conflict, figure: FigureWriter) -> Iterator[Block]:
    yield Heading(f"The conflict is {figure.conflict(conflict.conflict)}")
    yield Paragraph(
        "That share of the combined evidence fits no value. It is set aside, and the rest is "
        "scaled up to take its place."
    )
    kinds = {clash.kind for clash in conflict.clashes}
    mild = bool(kinds) and "disagreement" not in kinds
    if mild:
        yield Paragraph(
            "The pairs below do not disagree. Conflict also arises when sources spread their "
            "weight over several values, or when something unlikely has been seen."
        )
    elif conflict.conflict - conflict.error >= HIGH_CONFLICT and not conflict.ordinary_conflict:
        yield Paragraph(
            "This is high. An answer or a rule may be wrong, the case may be a rare one, two "
            "things may be true at once, or the truth may be none of the listed values.",
            "warning",
        )
    if conflict.clashes:
        yield Heading("Where it comes from" if mild else "Who clashes with whom")
        yield Items(tuple(_clash(clash, figure) for clash in conflict.clashes))
        more = "There may be other pairs. " if conflict.more_clashes else ""
        if len(conflict.clashes) > 1 or more:
            yield Paragraph(f"{more}Clashes overlap, so their figures do not add up.", "aside")
    else:
        found = "were found to" if conflict.more_clashes else "flatly"
        yield Paragraph(
            f"No two sources {found} contradict each other: it comes of how they combine."
        )
    if conflict.sources:
        yield Heading("What would lower it")
        yield from _without(conflict, figure)
    else:
        yield Paragraph("Taking out any one rule or answer would not visibly lower it.")


def _clash(clash: Clash, figure: FigureWriter) -> Item:
    first, second = _says(clash.first, clash.first_claim), _says(clash.second, clash.second_claim)
    alone = f"Between these two alone, the conflict is {figure.conflict(clash.conflict)}."
    return Item(f"{capital(first)}, but {second}.", (_REMARKS[clash.kind] + alone,))


def _says(contributor: Contributor, claim: Proposition) -> str:
    if isinstance(contributor, Observation):
        return f"you answered {answer_words(contributor)}"
    in_part = ", in part," if len(contributor.claims) > 1 else ""
    return f"{label(contributor)} says{in_part} that {proposition_words(claim)}"


def _without(conflict: Conflict, figure: FigureWriter) -> Iterator[Block]:
    shown = conflict.sources[:MOST_SOURCES]
    write = figure if conflict.total else figure.conflict
    rows = [(label(each.contributor), write(each.conflict_without)) for each in shown]
    yield Table(("without", "conflict"), rows, "lr")
    yield from left_out(len(conflict.sources) - MOST_SOURCES, "other")
