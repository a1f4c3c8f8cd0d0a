"""Explanations in words. Each becomes one neutral document, which a renderer then lays out."""

from evshell.explain.compare import Comparison
from evshell.explain.conflict import Conflict
from evshell.explain.influence import Influence
from evshell.explain.sensitivity import Sensitivity
from evshell.explain.steps import Steps
from evshell.explain.why import Why
from evshell.explain.whynot import WhyNot
from evshell.views.explanations import compare, conflict, influence, sensitivity, steps, why, whynot
from evshell.views.explanations.document import Document
from evshell.views.explanations.english import source_sentence
from evshell.views.explanations.text import document_text
from evshell.views.terminal import Screen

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
