"""What to explain when the user names a whole frame, or nothing."""

from collections.abc import Sequence

from evshell.engine.inference import Inference
from evshell.engine.verdict import judge_one
from evshell.errors import Error
from evshell.language.model import Query
from evshell.language.queries import each_value
from evshell.language.reading import read_queries


def leader(inference: Inference, queries: Sequence[Query] = ()) -> Query:
    """The first of the queries, or of the file's. For a whole frame, its leading value."""
    first = next(iter(queries or inference.kb.queries), None)
    if first is None:
        raise Error("there is nothing to explain: no frame is declared")
    if (frame := first.whole) is None:
        return first
    values = each_value(frame)
    verdict = judge_one(frame, "ds", inference.bounds([query.proposition for query in values]))
    unsettled = frame.yes if verdict.nothing_known else None
    chosen = values[frame.values.index(verdict.ranking[0]) if unsettled is None else unsettled]
    return Query(chosen.text, chosen.column, chosen.proposition)


def subject(inference: Inference, text: str | None) -> Query:
    """The one proposition that a text names. A yes/no frame's name means that it is yes."""
    queries = () if text is None else read_queries(inference.kb, text)
    if len({query.whole or query for query in queries}) > 1:
        raise Error("one proposition is explained at a time; join several with `and` or `or`")
    if queries and (frame := queries[0].whole) and frame.yes is not None:
        yes = queries[frame.yes]
        return Query(yes.text, yes.column, yes.proposition)
    return leader(inference, queries)
