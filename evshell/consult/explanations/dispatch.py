"""The one way to ask for an explanation: any kind, of any subject, in any mode."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Literal, get_args

from evshell.consult.caveats import unfamiliar_notes
from evshell.consult.explanations import networks
from evshell.consult.explanations.base import Explanation
from evshell.consult.explanations.bayes import BayesSteps, bayes_steps
from evshell.consult.explanations.combinations import combinations
from evshell.consult.explanations.compare import (
    CertaintySteps,
    certainty_steps,
    compare,
)
from evshell.consult.explanations.conflict import conflict
from evshell.consult.explanations.influence import Influence, influence
from evshell.consult.explanations.leader import leader, subject
from evshell.consult.explanations.sensitivity import sensitivity
from evshell.consult.explanations.steps import arrival, steps
from evshell.consult.explanations.subsets import subsets
from evshell.consult.explanations.why import why
from evshell.consult.explanations.whynot import whynot
from evshell.consult.inference import Inference
from evshell.consult.notes import amounts
from evshell.consult.report import make_report
from evshell.errors import Error
from evshell.language.model import Mode, Query
from evshell.language.propositions import mentioned
from evshell.language.queries import value_queries
from evshell.language.reading import read_reported
from evshell.language.variables import Variable
from evshell.words import shown

Kind = Literal["why", "whynot", "steps", "subsets", "conflict", "compare", "sensitivity", "combine"]
KINDS: tuple[Kind, ...] = get_args(Kind)
_OF_A_PROPOSITION: dict[Kind, Callable[[Inference, Query], Explanation]] = {
    "why": why,
    "whynot": whynot,
    "sensitivity": sensitivity,
}


def explain(
    inference: Inference,
    kind: Kind = "why",
    about: str | None = None,
    mode: Mode = "ds",
    more: bool = False,
    by_answers: bool = False,
) -> Explanation:
    """`about` is a proposition or a frame; by default, the leader of the file's first query.

    `more` shortens the steps far less, and adds the certainty-factor arithmetic to a comparison.
    `by_answers` takes the steps in the order of the answers, not of the file.
    Total conflict is raised, except by the kinds `conflict` and `combine` and in mode `cf`.
    """
    queries, quantities = read_reported(inference.kb, about) if about else ((), ())
    if quantities and not queries:
        raise Error(f"{shown(quantities[0].name)} is a number, not a belief; `query` reports it")
    query = None
    found: Explanation
    match kind:
        case "compare":
            found = compare(inference, queries, more)
        case "conflict" if network := inference.network:
            found = networks.conflict(inference, network)
        case "conflict":
            found = conflict(inference)
        case "combine":
            found = combinations(inference, _one_frame(kind, queries))
            queries = queries or tuple(value_queries(found.frame))
        case "steps" if mode == "cf":
            found = certainty_steps(_by_answers(inference) if by_answers else inference, queries)
        case "steps" if mode == "bayes" or (inference.kb.tables and inference.network):
            found = bayes_steps(inference, _one_frame(kind, queries), more, by_answers)
        case "subsets":
            found = subsets(inference, _one_frame(kind, queries))
        case "steps":
            found = steps(inference, _one_frame(kind, queries), more, by_answers)
        case "why" | "whynot" | "sensitivity":
            query = subject(inference, about or None, mode)
            if kind == "why" and mode != "ds":
                found = influence(inference, query, mode)
            else:
                on_network = networks.explain(inference, kind, query)
                found = on_network or _OF_A_PROPOSITION[kind](inference, query)
        case _:
            raise Error(f"no explanation is called {kind!r}; choose from {', '.join(KINDS)}")
    kb = inference.kb
    numbers = amounts(inference, kb.quantities)
    found = replace(found, mode=mode, priors=tuple(kb.priors), amounts=numbers)
    ordinary = inference.fitted or bool(inference.network)
    found = replace(found, unfamiliar=unfamiliar_notes(inference), ordinary_conflict=ordinary)
    found = replace(found, variables=kb.variables, all_sources=kb.sources)
    if kind == "compare" or (mode == "ds" and not found.priors):
        return found
    modes: list[Mode] = ["ds", "bayes" if mode == "ds" else mode]
    if isinstance(found, BayesSteps | CertaintySteps | Influence):
        modes = [mode]
    with suppress(Error):  # total conflict, or no frame: there are no figures to stand beside
        query = query or leader(inference, queries, modes[0])
        frame, *others = mentioned(query.proposition)
        asked = [query] if others else [query, *value_queries(frame)]
        found = replace(found, beside=make_report(inference, asked, modes))
    return found


def _by_answers(inference: Inference) -> Inference:
    """The same case, with the sources in the order in which the answers complete them."""
    sources = sorted(inference.kb.sources, key=arrival(inference))
    return Inference(
        replace(inference.kb, sources=tuple(sources)), inference.answers, inference.options
    )


def _one_frame(kind: Kind, queries: Sequence[Query]) -> Variable | None:
    frames = list({frame: None for query in queries for frame in mentioned(query.proposition)})
    if len(frames) > 1:
        raise Error(f"`{kind}` works through one frame at a time; try `{frames[0].name}`")
    return frames[0] if frames else None
