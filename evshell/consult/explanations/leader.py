"""What to explain when the user names a whole frame, or nothing."""

from collections.abc import Sequence
from dataclasses import replace

from evshell.consult.inference import Inference
from evshell.consult.report import figures_of
from evshell.errors import Error
from evshell.language.model import Mode, Query
from evshell.language.propositions import Is
from evshell.language.queries import value_queries
from evshell.language.reading import read_queries


def leader(inference: Inference, queries: Sequence[Query] = (), mode: Mode = "ds") -> Query:
    """The first of the queries, or of the file's. For a whole frame, its leading value.

    Among several yes/no frames, the leader is the one with most to say for yes.
    """
    queries = queries or inference.kb.queries
    if not queries:
        raise Error("there is nothing to explain: no frame is declared")
    if (frame := queries[0].whole) is None:
        return queries[0]
    rivals = list(filter(says_yes, queries))
    if frame.yes is None or len(rivals) < 2:
        # Where yes and no are level, yes is the one to explain.
        rivals = sorted(value_queries(frame), key=says_yes, reverse=True)
    figures = figures_of(inference, mode, [query.proposition for query in rivals])
    scores = [round(sum(figure or ()), 9) for figure in figures]
    return replace(rivals[scores.index(max(scores))], whole=None)


def says_yes(query: Query) -> bool:
    frame = query.whole
    if frame is None or frame.yes is None:
        return False
    return query.proposition == Is(frame, 1 << frame.yes)


def subject(inference: Inference, text: str | None, mode: Mode = "ds") -> Query:
    """The one proposition that a text names. A yes/no frame's name means that it is yes."""
    queries = () if text is None else read_queries(inference.kb, text)
    if len({query.whole or query for query in queries}) > 1:
        raise Error("one proposition is explained at a time; join several with `and` or `or`")
    if yes := next(filter(says_yes, queries), None):
        return replace(yes, whole=None)
    return leader(inference, queries, mode)
