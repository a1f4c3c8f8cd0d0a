"""What to explain when the user names a whole frame, or nothing."""

from collections.abc import Sequence
from dataclasses import replace

from evshell.consult.inference import Inference
from evshell.consult.report import figures_of, verdict_of
from evshell.errors import Error
from evshell.language.model import Mode, Query
from evshell.language.propositions import Is
from evshell.language.queries import each_value
from evshell.language.reading import read_queries


def leader(inference: Inference, queries: Sequence[Query] = (), mode: Mode = "ds") -> Query:
    """The first of the queries, or of the file's. For a whole frame, its leading value.

    Among several yes/no frames, the leader is the one with most to say for yes.
    """
    first = next(iter(queries or inference.kb.queries), None)
    if first is None:
        raise Error("there is nothing to explain: no frame is declared")
    if (frame := first.whole) is None:
        return first
    findings = [q for q in queries or inference.kb.queries if says_yes(q)]
    if frame.yes is not None and len(findings) > 1:
        figures = figures_of(inference, mode, [q.proposition for q in findings])
        scores = [round(sum(figure or ()), 9) for figure in figures]
        return _alone(findings[scores.index(max(scores))])
    values = each_value(frame)
    verdict = verdict_of(frame, mode, figures_of(inference, mode, [q.proposition for q in values]))
    if verdict is None:
        return _alone(values[0])
    unsettled = frame.yes if verdict.nothing_known else None
    return _alone(
        values[frame.values.index(verdict.ranking[0]) if unsettled is None else unsettled]
    )


def says_yes(query: Query) -> bool:
    frame = query.whole
    return (
        frame is not None
        and frame.yes is not None
        and query.proposition == Is(frame, 1 << frame.yes)
    )


def _alone(query: Query) -> Query:
    return replace(query, whole=None)


def subject(inference: Inference, text: str | None, mode: Mode = "ds") -> Query:
    """The one proposition that a text names. A yes/no frame's name means that it is yes."""
    queries = () if text is None else read_queries(inference.kb, text)
    if len({query.whole or query for query in queries}) > 1:
        raise Error("one proposition is explained at a time; join several with `and` or `or`")
    if yes := next(filter(says_yes, queries), None):
        return _alone(yes)
    return leader(inference, queries, mode)
