"""Gathering everything that the page of one consultation shows."""

from collections.abc import Callable, Sequence
from typing import Any

from evshell.consult.explanations.compare import Comparison, compare
from evshell.consult.explanations.conflict import conflict
from evshell.consult.explanations.leader import subject
from evshell.consult.explanations.sensitivity import sensitivity
from evshell.consult.explanations.steps import steps
from evshell.consult.explanations.why import why
from evshell.consult.explanations.whynot import whynot
from evshell.consult.explanations.witnesses import Witnesses
from evshell.consult.inference import Inference
from evshell.consult.report import make_report
from evshell.errors import Error, LimitError
from evshell.io.files import AnyPath, write_text
from evshell.language.model import Query
from evshell.language.propositions import TRUE, mentioned
from evshell.language.reading import read_queries
from evshell.render.consultation_page import Consultation, consultation_page
from evshell.render.document import Document, Paragraph
from evshell.render.explanations import Explanation, explanation_document

_MOST_IDLE = 25  # with more rules than this, the graph keeps to those that fired


def write_report(
    inference: Inference, path: AnyPath, wanted: str | None, more: bool = False
) -> None:
    """`wanted` is the proposition or frame to explain; by default, the leader.

    `more` shortens the steps far less, and adds the certainty-factor arithmetic.
    """
    if not str(path).lower().endswith((".html", ".htm")):
        raise Error(f"cannot write {path}: a report's name ends in .html")
    kb, query = inference.kb, subject(inference, wanted)
    own = {each.proposition for each in kb.queries}
    extra = read_queries(kb, wanted) if wanted else ()
    queries = [*kb.queries, *(() if own >= {each.proposition for each in extra} else extra)]
    report, witnesses = make_report(inference, queries), Witnesses(inference)
    sections, error = _sections(inference, query, queries, more)
    pictures, remarks = _pictures(inference, queries, witnesses)
    fired = [source for source in kb.sources if source in witnesses.fired]
    error = max(error, inference.error)
    found = Consultation(kb, witnesses.given, fired, report, pictures, sections, error, remarks)
    write_text(path, consultation_page(found), kb.texts)


def _sections(
    inference: Inference, query: Query, queries: Sequence[Query], more: bool
) -> tuple[dict[str, Document], float]:
    makers: dict[str, Callable[[], Explanation]] = {
        "Why": lambda: why(inference, query),
        "What is missing": lambda: whynot(inference, query),
        "Worked steps": lambda: steps(inference, next(iter(mentioned(query.proposition))), more),
        "Conflict": lambda: conflict(inference),
        "Sensitivity": lambda: sensitivity(inference, query),
        "Three modes": lambda: compare(inference, queries, more),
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
) -> tuple[dict[str, bytes], list[str]]:
    """Each as SVG, and remarks on those that are missing."""
    try:
        from evshell.api import pictures
    except Error as missing:
        return {}, [f"No pictures: {str(missing).splitlines()[0]}"]
    from evshell.render.plots.canvas import picture_bytes

    makers: dict[str, Callable[[], Any]] = {
        "Intervals in three modes": lambda: pictures.intervals(inference, queries, 12)
    }
    if witnesses.given or any(source.premise == TRUE for source in witnesses.sources):
        makers["As the evidence arrives"] = lambda: pictures.arrival(inference, ())
    only_fired = len(inference.kb.sources) > _MOST_IDLE
    makers["Rule graph"] = lambda: pictures.graph(inference, (), only_fired)
    drawn, remarks = {}, []
    for title, make in makers.items():
        try:
            drawn[title] = picture_bytes(make(), "svg")
        except LimitError as reason:
            remarks.append(f'The picture "{title}" is left out: {reason}')
    return drawn, remarks
