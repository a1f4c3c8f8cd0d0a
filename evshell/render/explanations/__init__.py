"""Explanations in words. Each becomes one neutral document, which a renderer then lays out."""

from collections.abc import Iterator

from evshell.consult.explanations.base import Explanation, OtherFigure
from evshell.consult.explanations.combinations import Combinations
from evshell.consult.explanations.compare import CertaintySteps, Comparison
from evshell.consult.explanations.conflict import Conflict
from evshell.consult.explanations.influence import Influence
from evshell.consult.explanations.sensitivity import Sensitivity
from evshell.consult.explanations.steps import Steps
from evshell.consult.explanations.why import Why
from evshell.consult.explanations.whynot import WhyNot
from evshell.render.document import Block, Document, Paragraph
from evshell.render.explanations import (
    compare,
    conflict,
    influence,
    sensitivity,
    steps,
    why,
    whynot,
)
from evshell.render.explanations.english import FigureWriter, quoted, source_sentence
from evshell.render.terminal import Screen
from evshell.render.text import document_text
from evshell.render.wording import verdict_sentence

__all__ = ["Explanation", "explanation_document", "explanation_text", "source_sentence"]


def explanation_document(explanation: Explanation) -> Document:
    return (*_other_mode(explanation), *_blocks(explanation), *_prior(explanation))


def _blocks(explanation: Explanation) -> Iterator[Block]:
    match explanation:
        case Why():
            return why.blocks(explanation)
        case Influence():
            return influence.blocks(explanation)
        case WhyNot():
            return whynot.blocks(explanation)
        case Steps():
            return steps.blocks(explanation)
        case CertaintySteps():
            return compare.arithmetic_blocks(explanation.arithmetic)
        case Conflict():
            return conflict.blocks(explanation)
        case Comparison():
            return compare.blocks(explanation)
        case Sensitivity():
            return sensitivity.blocks(explanation)
        case Combinations():
            from evshell.render.combinations import combinations_blocks

            return combinations_blocks(explanation)
    raise TypeError(f"{explanation!r} is not an explanation")


def _other_mode(explanation: Explanation) -> Iterator[Block]:
    if explanation.beside and explanation.mode != "ds":
        yield Paragraph(
            f"This explanation is about the figures of mode ds, not of mode {explanation.mode}. "
            + _other_figure(explanation.beside),
            "aside",
        )


def _prior(explanation: Explanation) -> Iterator[Block]:
    if explanation.priors and explanation.mode == "cf":
        yield Paragraph("Certainty factors make no use of the file's prior; mode bayes does.")
    elif explanation.beside and explanation.mode == "ds":
        text = f"These figures leave out the file's prior. {_other_figure(explanation.beside)}"
        yield Paragraph(text, "warning" if explanation.beside.verdict else "plain")


def _other_figure(other: OtherFigure) -> str:
    if other.figure is None:
        return f"Mode {other.mode} has no figure here: {other.reason}"
    noun = influence.FIGURE_NAMES[other.mode]
    figure = FigureWriter(other.error)(other.figure)
    text = f"In mode {other.mode}, the {noun} of {quoted(other.query)} is {figure}"
    if other.verdict:
        return f"{text}, and the verdict differs: {verdict_sentence(other.verdict)}"
    return f"{text}."


def explanation_text(explanation: Explanation, screen: Screen | None = None) -> str:
    """Styled text for `terminal.show`."""
    return document_text(explanation_document(explanation), screen or Screen())
