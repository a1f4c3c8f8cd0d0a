"""One consultation as a self-contained page: figures, answers, pictures, reasons and rules."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from evshell.consult.explanations.compare import Comparison
from evshell.consult.explanations.contributors import Contributors
from evshell.consult.explanations.dispatch import Kind, explain
from evshell.consult.explanations.leader import subject
from evshell.consult.inference import Inference
from evshell.consult.report import make_report
from evshell.errors import Error, LimitError
from evshell.io.files import AnyPath, check_writable, write_text
from evshell.language.model import Query, RuleBase, Source
from evshell.language.phrasing import (
    reply_words,
)
from evshell.language.propositions import TRUE, mentioned
from evshell.language.reading import read_queries
from evshell.language.writing import quote
from evshell.render.document import Block, Document, Heading, Listing, Paragraph, Picture, Table
from evshell.render.explanations import explanation_document
from evshell.render.html import sectioned_page
from evshell.render.report.document import report_blocks
from evshell.render.wording import counted

_EXPLANATIONS: dict[Kind, str] = {
    "why": "Why",
    "whynot": "What is missing",
    "steps": "Worked steps",
    "conflict": "Conflict",
    "sensitivity": "Sensitivity",
    "compare": "Three modes",
}
_MOST_IDLE = 25  # with more rules than this, the graph keeps to those that fired
_MOST_RULES, _MOST_VALUES = 200, 12


def write_report(
    inference: Inference,
    path: AnyPath,
    wanted: str | None,
    more: bool = False,
    *,
    replace: bool = False,
) -> None:
    if not str(path).lower().endswith((".html", ".htm")):
        raise Error(f"cannot write {path}: a report's name ends in .html")
    inputs = inference.kb.texts
    check_writable(path, inputs, replace=replace)
    write_text(path, report_page(inference, wanted, more), inputs, replace=replace)


def report_page(inference: Inference, wanted: str | None, more: bool = False) -> str:
    """`wanted` is the proposition or frame to explain; by default, the leader.

    `more` shortens the steps far less, and adds the certainty-factor arithmetic.
    """
    kb, query = inference.kb, subject(inference, wanted)
    own = {each.proposition for each in kb.queries}
    extra = read_queries(kb, wanted) if wanted else ()
    queries = [*kb.queries, *(() if own >= {each.proposition for each in extra} else extra)]
    contributors = Contributors(inference)
    sections: dict[str, Document] = {
        "Findings": list(report_blocks(make_report(inference, queries, None, kb.quantities))),
        "Answers": [_answers(contributors)],
        "Pictures": list(_pictures(inference, queries, contributors)),
    }
    frame = next(iter(mentioned(query.proposition)))
    subjects = {"steps": quote(frame.name)}
    error = 0.0
    for kind, title in _EXPLANATIONS.items():
        try:
            found = explain(inference, kind, subjects.get(kind, wanted), more=more)
        except LimitError as reason:  # one part out of reach need not cost the whole page
            sections[title] = [Paragraph(f"Left out: {reason}", "aside")]
            continue
        sections[title] = explanation_document(found)
        error = max(error, found.report.error if isinstance(found, Comparison) else found.error)
    sections["Rules"] = list(_rules(kb, contributors))
    notices = []
    if error := max(error, inference.error):
        words = (
            f"Approximate: figures marked ~, < or > are estimates, within {error:.2g} (95% bound)."
        )
        notices.append(Paragraph(words, "warning"))
    return sectioned_page(kb.title or "Consultation", notices, sections)


def _answers(contributors: Contributors) -> Block:
    rows = []
    for given in contributors.given:
        variable = given.variable
        question = variable.ask if variable.ask != variable.title else None
        rows.append((variable.title, reply_words(variable, given.answer), question or ""))
    if not rows:
        return Paragraph("No answers were given.")
    return Table(("name", "answer", "question"), rows, "lll")


def _pictures(
    inference: Inference, queries: Sequence[Query], contributors: Contributors
) -> Iterator[Block]:
    try:
        from evshell.api import pictures
    except Error as missing:
        yield Paragraph(f"No pictures: {str(missing).splitlines()[0]}", "aside")
        return
    from evshell.render.plots.canvas import picture_bytes

    only_fired = len(inference.kb.sources) > _MOST_IDLE
    makers: dict[str, Callable[[], Any]] = {
        "Intervals in three modes": lambda: pictures.intervals(inference, queries, _MOST_VALUES),
        "As the evidence arrives": lambda: pictures.arrival(inference, ()),
        "Rule graph": lambda: pictures.graph(inference, (), only_fired),
    }
    if not contributors.given and all(each.premise != TRUE for each in contributors.sources):
        del makers["As the evidence arrives"]
    for title, make in makers.items():
        try:
            yield Picture(title, picture_bytes(make(), "svg"))
        except LimitError as reason:
            yield Paragraph(f'The picture "{title}" is left out: {reason}', "aside")


def _rules(kb: RuleBase, contributors: Contributors) -> Iterator[Block]:
    fired = [source for source in kb.sources if source in contributors.fired]
    yield Paragraph(f"{len(fired):,} of {counted(len(kb.sources), 'rule')} fired.")
    yield from _listing(fired)
    if idle := [source for source in kb.sources if source not in contributors.fired]:
        yield Heading("The rules that did not fire")
        yield from _listing(idle)


def _listing(sources: Sequence[Source]) -> Iterator[Block]:
    if sources:
        yield Listing("\n".join(source.text for source in sources[:_MOST_RULES]), rules=True)
    if more := len(sources[_MOST_RULES:]):
        yield Paragraph(f"... and {counted(more, 'more rule')}.", "aside")
