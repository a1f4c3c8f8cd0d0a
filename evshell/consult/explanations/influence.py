"""`why` in the Bayesian and certainty-factor modes: the figure without each answer."""

from dataclasses import dataclass

import numpy as np

from evshell.consult.explanations.base import Explanation
from evshell.consult.explanations.budgets import block_figures
from evshell.consult.explanations.contributors import NOTICEABLE, Observation
from evshell.consult.inference import Inference
from evshell.consult.report import figures_of
from evshell.engine.cases import Cases
from evshell.engine.solver import Solver
from evshell.errors import Error
from evshell.language.model import Mode, Query


@dataclass(frozen=True, slots=True)
class Pull:
    contributor: Observation
    without: float


@dataclass(frozen=True, slots=True)
class Influence(Explanation):
    query: Query
    figure: float
    at_first: float  # with no answers
    answers: tuple[Pull, ...]  # those that move the figure, the most first


def influence(inference: Inference, query: Query, mode: Mode) -> Influence:
    kb, answers, asked = inference.kb, inference.answers, [query.proposition]
    (now,) = figures_of(inference, mode, asked)
    if now is None:
        raise Error(f"there is no certainty factor: {'; '.join(inference.without_certainty)}")
    fewer = [{name: a for name, a in answers.items() if name != left_out} for left_out in answers]
    found, _, error = block_figures(
        Solver(inference.options), kb, Cases.of([{}, *fewer]), mode, asked
    )
    at_first, *without = np.broadcast_to(found[0], len(fewer) + 1).tolist()
    pulls = [
        Pull(Observation(kb.variables[name], answer), figure)
        for (name, answer), figure in zip(answers.items(), without, strict=True)
        if abs(figure - now[0]) > NOTICEABLE
    ]
    pulls.sort(key=lambda pull: -round(abs(pull.without - now[0]), 11))
    return Influence(
        query, now[0], at_first, tuple(pulls), mode=mode, error=max(error, inference.error)
    )
