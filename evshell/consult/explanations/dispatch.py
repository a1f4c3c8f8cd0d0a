"""The one way to ask for an explanation: any kind, of any subject, in any mode."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Literal, get_args

from evshell.consult.explanations.base import Explanation, OtherFigure
from evshell.consult.explanations.combinations import combinations
from evshell.consult.explanations.compare import (
    CertaintySteps,
    Comparison,
    certainty_steps,
    compare,
)
from evshell.consult.explanations.conflict import conflict
from evshell.consult.explanations.influence import Influence, influence
from evshell.consult.explanations.leader import leader, subject
from evshell.consult.explanations.sensitivity import sensitivity
from evshell.consult.explanations.steps import steps
from evshell.consult.explanations.why import why
from evshell.consult.explanations.whynot import whynot
from evshell.consult.inference import Inference
from evshell.consult.report import each_value, figures_of, verdict_of
from evshell.errors import Error, LimitError, TotalConflict
from evshell.language.model import Mode, Query
from evshell.language.propositions import mentioned
from evshell.language.queries import each_value as values_of_frame
from evshell.language.reading import read_queries
from evshell.language.variables import Variable

Kind = Literal["why", "whynot", "steps", "conflict", "compare", "sensitivity", "combine"]
KINDS: tuple[Kind, ...] = get_args(Kind)


def explain(
    inference: Inference,
    kind: Kind = "why",
    about: str | None = None,
    mode: Mode = "ds",
    more: bool = False,
) -> Explanation:
    """`about` is a proposition or a frame; by default, the leader of the file's first query.

    `more` shortens the steps far less, and adds the certainty-factor arithmetic to a comparison.
    Total conflict is raised, except by the kinds `conflict` and `combine` and in mode `cf`.
    """
    queries = read_queries(inference.kb, about) if about else ()
    query = None
    found: Explanation
    match kind:
        case "compare":
            found = compare(inference, queries, more)
        case "conflict":
            found = conflict(inference)
        case "combine":
            found = combinations(inference, _one_frame(kind, queries))
            queries = queries or values_of_frame(found.frame)
        case "steps" if mode == "cf":
            found = certainty_steps(inference, queries)
        case "steps":
            found = steps(inference, _one_frame(kind, queries), more)
        case "why" if mode != "ds":
            found = influence(inference, subject(inference, about or None, mode), mode)
        case "why" | "whynot" | "sensitivity":
            query = subject(inference, about or None, mode)
            found = {"why": why, "whynot": whynot, "sensitivity": sensitivity}[kind](
                inference, query
            )
        case _:
            raise Error(f"no explanation is called {kind!r}; choose from {', '.join(KINDS)}")
    priors, beside = tuple(inference.kb.priors), None
    of_intervals = not isinstance(found, Comparison | CertaintySteps | Influence)
    if of_intervals and (priors or mode != "ds") and inference.kb.queries:
        with suppress(TotalConflict):  # then there are no figures to stand beside
            query = query or leader(inference, queries)
            beside = _other_figure(inference, query, "bayes" if mode == "ds" else mode)
    return replace(found, mode=mode, priors=priors, beside=beside)


def _one_frame(kind: Kind, queries: Sequence[Query]) -> Variable | None:
    frames = list({frame: None for query in queries for frame in mentioned(query.proposition)})
    if len(frames) > 1:
        raise Error(f"`{kind}` works through one frame at a time; try `{frames[0].name}`")
    return frames[0] if frames else None


def _other_figure(inference: Inference, query: Query, mode: Mode) -> OtherFigure:
    frame, *others = mentioned(query.proposition)
    values = [] if others else each_value(frame)
    try:
        figure, *of_values = figures_of(inference, mode, [query.proposition, *values])
    except (TotalConflict, LimitError) as reason:
        return OtherFigure(query, mode, None, str(reason), None, 0.0)
    if figure is None:
        return OtherFigure(query, mode, None, "; ".join(inference.without_certainty), None, 0.0)
    differing = None
    error = 0.0 if mode == "cf" else inference.error
    if values:
        own = verdict_of(frame, "ds", figures_of(inference, "ds", values), inference.error)
        other = verdict_of(frame, mode, of_values, error)
        if own and other and own.best and other.best and own.best != other.best:
            differing = other
    return OtherFigure(query, mode, figure[0], None, differing, error)
