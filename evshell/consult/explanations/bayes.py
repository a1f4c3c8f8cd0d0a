"""Bayes's rule as a textbook lays it out: prior times likelihood, over the total.

    P(h | e) = P(h) L(h) / sum of P(v) L(v) over the frame's values v

Groups of sources that share only this frame each give a factor of L: their plausibility of the
value, before any conflict is dropped. On a Bayesian network the factors are those of the chain
rule instead, P(answer | value, earlier answers).
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from math import prod
from typing import Literal

from evshell.consult.explanations.base import Explanation
from evshell.consult.explanations.contributors import (
    Contributor,
    Contributors,
    Observation,
    concluded,
    frames_in,
    mass_function,
    restricted,
)
from evshell.consult.explanations.steps import arrival, first_frame
from evshell.consult.inference import Inference
from evshell.consult.report import each_value
from evshell.engine import GroundRule, independent_groups
from evshell.errors import LimitError
from evshell.language.model import Answer, Source
from evshell.language.propositions import Is
from evshell.language.variables import Variable

MOST_FACTORS, MOST_IN_FULL = 8, 40
Figures = tuple[float, ...]  # one for each value of the frame


@dataclass(frozen=True, slots=True)
class Factor:
    """One factor of the likelihood. With no contributors, it is all that has no row of its own."""

    contributors: tuple[Contributor, ...]
    likelihoods: tuple[float | None, ...]  # None for a value that was already ruled out
    relative: bool  # True if only their ratios mean anything


@dataclass(frozen=True, slots=True)
class BayesSteps(Explanation):
    frame: Variable
    values: tuple[str, ...]
    start: Literal["prior", "even", "network"]  # where the prior comes from
    prior: Figures
    factors: tuple[Factor, ...]
    likelihood: Figures
    products: Figures
    total: float
    posterior: Figures


def bayes_steps(
    inference: Inference,
    frame: Variable | None = None,
    full: bool = False,
    by_answers: bool = False,
) -> BayesSteps:
    frame = frame or first_frame(inference)
    posterior = tuple(inference.probabilities(each_value(frame)))
    most = MOST_IN_FULL if full else MOST_FACTORS
    start: Literal["prior", "even", "network"]
    if _is_network(inference):
        start, prior = "network", _chances(_with_answers(inference, 0), frame)
        factors = list(islice(_by_chain_rule(inference, frame, prior), most))
    else:
        stated = inference.kb.priors.get(frame.name)
        start = "prior" if stated else "even"
        prior = stated or (1 / len(frame.values),) * len(frame.values)
        # The factors of an estimate would each have an error of their own.
        factors = (
            [] if inference.errors["bayes"] else _by_groups(inference, frame, most, by_answers)
        )
    so_far = [p * each for p, each in zip(prior, _product(factors, frame), strict=True)]
    rest = _relative(posterior, so_far)
    if not _is_flat(rest):
        factors.append(Factor((), rest, relative=True))
    likelihood = _product(factors, frame)
    products = tuple(p * each for p, each in zip(prior, likelihood, strict=True))
    return BayesSteps(
        frame,
        frame.values,
        start,
        prior,
        tuple(factors),
        likelihood,
        products,
        sum(products),
        posterior,
        error=inference.errors["bayes"],
    )


def _product(factors: Sequence[Factor], frame: Variable) -> Figures:
    places = range(len(frame.values))
    return tuple(prod((f.likelihoods[i] or 0.0 for f in factors), start=1.0) for i in places)


def _relative(after: Sequence[float], before: Sequence[float]) -> tuple[float | None, ...]:
    """What turns one set of weights into the other, scaled so that the greatest is 1."""
    ratios = [a / b if b else None for a, b in zip(after, before, strict=True)]
    greatest = max((each for each in ratios if each), default=1.0)
    return tuple(each and each / greatest for each in ratios)


def _is_flat(likelihoods: Sequence[float | None]) -> bool:
    known = [each for each in likelihoods if each is not None]
    return not known or min(known) >= max(known) * (1 - 1e-9)


def _is_network(inference: Inference) -> bool:
    """Frames that no rule ties together are a network too, but have a plainer working."""
    kb = inference.kb
    tied = kb.tables or any(len({*frames_in([s.premise]), *concluded(s)}) > 1 for s in kb.stated)
    return bool(tied) and inference.evidence.findings("bayes", inference.options) is not None


def _with_answers(inference: Inference, count: int) -> Inference:
    answers = dict(islice(inference.answers.items(), count))
    return Inference(inference.kb, answers, inference.options)


def _chances(case: Inference, frame: Variable) -> Figures:
    return tuple(case.probabilities(each_value(frame)))


def _by_chain_rule(inference: Inference, frame: Variable, before: Figures) -> Iterator[Factor]:
    """P(e | v) = P(v | e) P(e) / P(v), each given the answers before e."""
    earlier = _with_answers(inference, 0)
    for count, (name, answer) in enumerate(inference.answers.items(), 1):
        variable, case = inference.kb.variables[name], _with_answers(inference, count)
        after, given = _chances(case, frame), (Observation(variable, answer),)
        if variable.kind == "frame" and isinstance(answer, Answer) and answer.confidence == 1:
            (chance,) = earlier.probabilities([Is(variable, answer.mask)])
            pairs = zip(after, before, strict=True)
            yield Factor(given, tuple(a * chance / b if b else None for a, b in pairs), False)
        else:
            yield Factor(given, _relative(after, before), relative=True)
        earlier, before = case, after


def _by_groups(inference: Inference, frame: Variable, most: int, by_answers: bool) -> list[Factor]:
    known, place = Contributors(inference).by_name, arrival(inference)
    # The priors on other frames belong to the groups that read those frames.
    rules = inference.evidence.rules_in("bayes")
    own = len(inference.evidence.rules)
    rules = [*rules[:own], *(rule for rule in rules[own:] if frame not in rule.frames)]
    groups = [
        (group, tuple(known[rule.name] for rule in group if rule.name in known))
        for group in independent_groups(rules, frame)
    ]
    if by_answers:
        groups.sort(key=lambda each: max(map(place, each[1]), default=-1))
    factors: list[Factor] = []
    with suppress(LimitError):
        for group, contributors in groups[: 4 * most]:
            likelihoods = _plausibilities(inference, group, frame)
            if len(factors) == most or likelihoods is None:
                break
            if not _is_flat(likelihoods):
                factors.append(_factor(contributors, likelihoods))
    return factors


def _plausibilities(
    inference: Inference, group: list[GroundRule], frame: Variable
) -> Figures | None:
    """Before any conflict is dropped, so that rows of a table give P(answer | value)."""
    if group[0].frames == (frame,):
        masses, places = mass_function(group[0], frame), range(len(frame.values))
        return tuple(sum(m for mask, m in masses.items() if mask >> i & 1) for i in places)
    alone = restricted(inference, group)
    found = tuple(pl * (1 - alone.conflict) for _, pl in alone.bounds(each_value(frame)))
    return found if alone.exact else None


def _factor(contributors: tuple[Contributor, ...], likelihoods: Figures) -> Factor:
    """A rule with `ls` or `ln` is scaled as it was written: its ratio against 1."""
    match contributors:
        case [Source(ratio=float(ratio))]:
            scale = min(likelihoods) if ratio > 1 else 1.0
            return Factor(contributors, tuple(each / (scale or 1) for each in likelihoods), True)
    return Factor(contributors, likelihoods, relative=False)
