"""Explanations in words. Each becomes one neutral document, which a renderer then lays out."""

from evshell.consult.explanations.compare import Comparison
from evshell.consult.explanations.conflict import Conflict
from evshell.consult.explanations.influence import Influence
from evshell.consult.explanations.sensitivity import Sensitivity
from evshell.consult.explanations.steps import Steps
from evshell.consult.explanations.why import Why
from evshell.consult.explanations.whynot import WhyNot
from evshell.render.document import Document
from evshell.render.explanations import (
    compare,
    conflict,
    influence,
    sensitivity,
    steps,
    why,
    whynot,
)
from evshell.render.explanations.english import source_sentence
from evshell.render.terminal import Screen
from evshell.render.text import document_text

__all__ = ["Explanation", "explanation_document", "explanation_text", "source_sentence"]

Explanation = Why | WhyNot | Steps | Conflict | Comparison | Sensitivity | Influence


def explanation_document(explanation: Explanation) -> Document:
    match explanation:
        case Why():
            return tuple(why.blocks(explanation))
        case Influence():
            return tuple(influence.blocks(explanation))
        case WhyNot():
            return tuple(whynot.blocks(explanation))
        case Steps():
            return tuple(steps.blocks(explanation))
        case Conflict():
            return tuple(conflict.blocks(explanation))
        case Comparison():
            return tuple(compare.blocks(explanation))
        case Sensitivity():
            return tuple(sensitivity.blocks(explanation))


def explanation_text(explanation: Explanation, screen: Screen | None = None) -> str:
    """Styled text for `terminal.show`."""
    return document_text(explanation_document(explanation), screen or Screen())
