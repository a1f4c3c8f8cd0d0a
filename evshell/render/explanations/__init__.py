"""Explanations in words. Each becomes one neutral document, which a renderer then lays out."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

from evshell.consult.explanations.base import Explanation
from evshell.consult.explanations.bayes import BayesSteps
from evshell.consult.explanations.combinations import Combinations
from evshell.consult.explanations.compare import CertaintySteps, Comparison
from evshell.consult.explanations.conflict import Conflict
from evshell.consult.explanations.influence import Influence
from evshell.consult.explanations.sensitivity import Sensitivity
from evshell.consult.explanations.steps import Steps
from evshell.consult.explanations.subsets import Subsets
from evshell.consult.explanations.why import Why
from evshell.consult.explanations.whynot import WhyNot
from evshell.consult.report import Report
from evshell.render.document import Block, Document, Paragraph
from evshell.render.explanations import (
    combinations,
    compare,
    conflict,
    influence,
    networks,
    sensitivity,
    steps,
    textbook,
    why,
    whynot,
)
from evshell.render.explanations.phrases import FigureWriter, quoted
from evshell.render.wording import amount_sentence, caveats, verdict_sentence
from evshell.translation import _

_WRITERS: dict[type, Callable[[Any], Iterable[Block]]] = {
    Why: why.blocks,
    Influence: influence.blocks,
    WhyNot: whynot.blocks,
    Steps: steps.blocks,
    CertaintySteps: textbook.certainty_blocks,
    BayesSteps: textbook.bayes_blocks,
    Subsets: textbook.subset_blocks,
    Conflict: conflict.blocks,
    Comparison: compare.blocks,
    Sensitivity: sensitivity.blocks,
    Combinations: combinations.blocks,
}


def explanation_document(explanation: Explanation) -> Document:
    write = networks.blocks if explanation.network else _WRITERS[type(explanation)]
    blocks = list(write(explanation))
    known = (each for each in explanation.amounts if each.value is not None)
    blocks += (
        Paragraph(_("{amount}, from the answers.", amount=amount_sentence(each))) for each in known
    )
    blocks += (Paragraph(text, "warning") for text in explanation.unfamiliar)
    if (report := explanation.beside) is None:
        return blocks
    if report.modes[1:] and explanation.mode == "ds":
        blocks.append(_other_mode(report, _("These figures leave out the file's prior.")))
    elif report.modes[1:]:
        opening = f"This is about the figures of mode ds, not of mode {explanation.mode}."
        blocks.insert(0, _other_mode(report, opening))
    # An explanation states its own error, and shows no notes.
    errors = {explanation.mode: 0.0} if explanation.error else report.errors
    return blocks + [
        Paragraph(text) for text in caveats(replace(report, errors=errors, withheld=()))
    ]


def _other_mode(report: Report, opening: str) -> Paragraph:
    """The figure of the second mode, and its verdict if that is not the first's."""
    mode, row = report.modes[1], report.rows[0]
    if (figure := row.figures[mode]) is None:
        return Paragraph(opening)
    claim, written = quoted(row.query), FigureWriter(report.errors[mode])(figure[0])
    if mode == "bayes":
        text = _(
            "In mode bayes, the probability of {claim} is {figure}", claim=claim, figure=written
        )
    else:
        text = f"In mode cf, the certainty factor of {claim} is {written}"
    for own, other in (by_mode.values() for by_mode in report.verdicts.values()):
        if own and other and own.best and other.best and own.best != other.best:
            text = _(
                "{clause}, and the verdict differs: {verdict}",
                clause=text,
                verdict=verdict_sentence(other),
            )
            return Paragraph(f"{opening} {text}", "warning")
    return Paragraph(f"{opening} {text}.")
