"""Gathering everything that the page of one consultation shows."""

from collections.abc import Callable, Sequence

from evshell.engine.inference import Inference
from evshell.engine.report import make_report
from evshell.errors import Error, LimitError
from evshell.explain.compare import Comparison, compare
from evshell.explain.conflict import conflict
from evshell.explain.leader import subject
from evshell.explain.sensitivity import sensitivity
from evshell.explain.steps import steps
from evshell.explain.why import why
from evshell.explain.whynot import whynot
from evshell.explain.witnesses import Witnesses
from evshell.files import AnyPath, write_text
from evshell.language.model import Query
from evshell.language.propositions import TRUE, mentioned
from evshell.language.reading import read_queries
from evshell.views.consultation_page import Consultation, consultation_page
from evshell.views.explanations import Explanation, explanation_document
from evshell.views.explanations.document import Document, Paragraph

_MOST_IDLE = 25  # with more rules than this, the graph keeps to those that fired


def write_report(inference: Inference, path: AnyPath, wanted: str | None) -> None:
    """`wanted` is the proposition or frame to explain; by default, the leader."""
    if not str(path).lower().endswith((".html", ".htm")):
        raise Error(f"cannot write {path}: a report's name ends in .html")
    kb, query = inference.kb, subject(inference, wanted)
    own = {each.proposition for each in kb.queries}
    extra = read_queries(kb, wanted) if wanted else ()
    queries = [*kb.queries, *(() if own >= {each.proposition for each in extra} else extra)]
    report, witnesses = make_report(inference, queries), Witnesses(inference)
    sections, error = _sections(inference, query, queries)
    try:
        pictures, remarks = _pictures(inference, queries, witnesses), []
    except Error as reason:
        pictures, remarks = {}, [f"No pictures: {str(reason).splitlines()[0]}"]
    fired = [source for source in kb.sources if source in witnesses.fired]
    error = max(error, inference.error)
    found = Consultation(kb, witnesses.given, fired, report, pictures, sections, error, remarks)
    write_text(path, consultation_page(found), kb.texts)


def _sections(
    inference: Inference, query: Query, queries: Sequence[Query]
) -> tuple[dict[str, Document], float]:
    makers: dict[str, Callable[[], Explanation]] = {
        "Why": lambda: why(inference, query),
        "What is missing": lambda: whynot(inference, query),
        "Worked steps": lambda: steps(inference, next(iter(mentioned(query.proposition))), False),
        "Conflict": lambda: conflict(inference),
        "Sensitivity": lambda: sensitivity(inference, query),
        "Three modes": lambda: compare(inference, queries),
    }
    sections: dict[str, Document] = {}
    error = 0.0
    for title, make in makers.items():
        try:
            found = make()
        except LimitError as reason:  # one part out of reach need not cost the whole page
            sections[title] = (Paragraph(f"Left out: {reason}", "aside"),)
            continue
        sections[title] = explanation_document(found)
        error = max(error, found.report.error if isinstance(found, Comparison) else found.error)
    return sections, error


def _pictures(
    inference: Inference, queries: Sequence[Query], witnesses: Witnesses
) -> dict[str, bytes]:
    from evshell.api import pictures
    from evshell.views.plots.canvas import picture_bytes

    figures = {"Intervals in three modes": pictures.intervals(inference, queries, 12)}
    if witnesses.given or any(source.premise == TRUE for source in witnesses.sources):
        figures["As the evidence arrives"] = pictures.arrival(inference, ())
    figures["Rule graph"] = pictures.graph(inference, (), len(inference.kb.sources) > _MOST_IDLE)
    return {words: picture_bytes(figure, "svg") for words, figure in figures.items()}
