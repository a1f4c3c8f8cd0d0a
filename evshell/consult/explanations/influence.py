"""`why` in the Bayesian and certainty-factor modes: the figure without each answer."""

from dataclasses import dataclass

import numpy as np

from evshell.consult.explanations.base import Explanation
from evshell.consult.explanations.compare import certainty_steps, without_priors
from evshell.consult.explanations.contributors import Observation, descending, noise
from evshell.consult.inference import Inference
from evshell.consult.report import figures_of
from evshell.engine import Cases, Trace, ground, solve
from evshell.errors import Error
from evshell.language.model import Mode, Query


@dataclass(frozen=True, slots=True)
class AnswerEffect:
    contributor: Observation
    without: float


@dataclass(frozen=True, slots=True)
class Influence(Explanation):
    query: Query
    figure: float
    at_first: float | None  # with no answers; None if there are none, or if it has no figure
    without_priors: float | None  # in mode bayes, if the file has any
    arithmetic: Trace | None  # in mode cf
    answers: tuple[AnswerEffect, ...]  # those that move the figure, the most first


def influence(inference: Inference, query: Query, mode: Mode) -> Influence:
    kb, answers, asked = inference.kb, inference.answers, [query.proposition]
    (now,) = figures_of(inference, mode, asked)
    if now is None:
        raise Error(f"there is no certainty factor: {'; '.join(inference.without_certainty)}")
    fewer = [{name: a for name, a in answers.items() if name != left_out} for left_out in answers]
    found = solve(ground(kb, Cases.of([{}, *fewer])), asked, [mode], inference.options)
    at_first, *without = np.broadcast_to(found.of(mode)[0][0], len(fewer) + 1).tolist()
    error = found.bound + inference.errors[mode]
    effects = [
        AnswerEffect(Observation(kb.variables[name], answer), figure)
        for (name, answer), figure in zip(answers.items(), without, strict=True)
        if abs(figure - now[0]) > noise(abs(figure), abs(now[0])) + error
    ]
    effects.sort(key=lambda effect: descending(abs(effect.without - now[0])))
    even = arithmetic = None
    if mode == "cf":
        arithmetic = certainty_steps(inference, [query]).arithmetic
    elif kb.priors:
        plain = without_priors(inference)
        (even,) = plain.probabilities(asked)
        error = max(error, plain.error)
    start = at_first if answers and not np.isnan(at_first) else None
    return Influence(query, now[0], start, even, arithmetic, tuple(effects), error=error)
