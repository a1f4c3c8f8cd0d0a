"""`why`, in the modes that give one figure, in words."""

from collections.abc import Iterator

from evshell.consult.explanations.influence import Influence
from evshell.language.phrasing import (
    name_of,
)
from evshell.render.document import Block, Heading, Paragraph, Table
from evshell.render.explanations.compare import arithmetic_blocks
from evshell.render.explanations.phrases import FigureWriter, answer_words, left_out, quoted
from evshell.render.explanations.why import MOST_EFFECTS
from evshell.words import in_words

FIGURE_NAMES = {"bayes": "probability", "cf": "certainty factor"}


def blocks(found: Influence) -> Iterator[Block]:
    figure, noun = FigureWriter(found.error), FIGURE_NAMES[found.mode]
    yield Heading(f"Why {quoted(found.query)}?")
    sentences = [f"Its {noun} is {figure(found.figure)}."]
    if found.at_first is not None:
        sentences.append(f"With no answers it would be {figure(found.at_first)}.")
        if not found.answers:
            sentences.append("Taking back any one answer would not visibly move it.")
    if found.without_priors is not None:
        prior = (
            f"the prior on {in_words([name_of(found.variables[name]) for name in found.priors])}"
        )
        sentences.append(f"Without {prior} it would be {figure(found.without_priors)}.")
    yield Paragraph(" ".join(sentences))
    rows = []
    for each in found.answers[:MOST_EFFECTS]:
        side = "for" if each.without < found.figure else "against"
        rows.append((answer_words(each.contributor), side, figure(each.without)))
    if rows:
        yield Table(("answer", "speaks", f"{noun} without it"), rows, "llr")
    yield from left_out(len(found.answers) - MOST_EFFECTS, "other", ", of no more weight")
    if found.arithmetic:
        yield from arithmetic_blocks(found.arithmetic)
    else:
        yield Paragraph("In `mode ds`, `why` also follows the rules.", "aside")
    yield from figure.closing()
