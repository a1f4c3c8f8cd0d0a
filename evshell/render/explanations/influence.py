"""`why`, in the modes that give one figure, in words."""

from collections.abc import Iterator

from evshell.consult.explanations.influence import Influence
from evshell.render.document import Block, Heading, Paragraph, Table
from evshell.render.explanations.english import Figures, answer_words, quoted
from evshell.render.explanations.why import MOST_EFFECTS

FIGURE_NAMES = {"bayes": "probability", "cf": "certainty factor"}


def blocks(found: Influence) -> Iterator[Block]:
    figure = Figures(found.error)
    noun = FIGURE_NAMES[found.mode]
    yield Heading(f"Why {quoted(found.query)}?")
    start = f"With no answers it would be {figure(found.at_first)}."
    if figure(found.at_first) == figure(found.figure):
        start = "That is what the rules give before any answer."
    yield Paragraph(f"Its {noun} is {figure(found.figure)}. {start}")
    rows = tuple(
        (
            answer_words(pull.contributor),
            "for" if pull.without < found.figure else "against",
            figure(pull.without),
        )
        for pull in found.answers[:MOST_EFFECTS]
    )
    if rows:
        yield Table(("answer", "speaks", f"{noun} without it"), rows, "llr")
    elif figure(found.at_first) != figure(found.figure):
        yield Paragraph("Taking back any one answer would not move it.")
    if more := len(found.answers[MOST_EFFECTS:]):
        yield Paragraph(f"... and {more:,} more, which matter no more than these.", "aside")
    yield from figure.closing()
    yield Paragraph("In `mode ds`, `why` also follows the rules.", "aside")
