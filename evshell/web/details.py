"""The explanations, for those who want them. Each is the document that the command line shows."""

from typing import cast

from evshell.api.options import ExplanationKind
from evshell.errors import LimitError
from evshell.render.document import Document, Heading, Paragraph
from evshell.render.html import Html, document_html, tag
from evshell.render.report import plain_words
from evshell.translation import _, marked
from evshell.web.layout import View, go, heading
from evshell.web.visit import Visit

KINDS = {
    "why": marked("Why?"),
    "whynot": marked("Why not?"),
    "steps": marked("Worked steps"),
    "compare": marked("Three methods"),
    "figures": marked("All the figures"),
}


def menu(current: str | None = None, subject: str = "") -> Html:
    buttons = (
        go(
            f"{kind}:{subject}",
            _(name),
            style="chip",
            aria_current="page" if kind == current else None,
        )
        for kind, name in KINDS.items()
    )
    return tag("div", *buttons, class_="chips")


def explanation(visit: Visit, kind: str, subject: str) -> View:
    """`subject` is one of the knowledge base's own queries; by default, the leader."""
    if subject not in (query.text for query in visit.consultation.kb.queries):
        subject = ""
    try:
        document = _document(visit, kind, subject)
    except LimitError:
        document = [Paragraph(_("This explanation would take too long to work out."))]
    name = _(KINDS[kind])
    back = go("result", "← ", _("Back to the result"), style="link")
    title = name
    if document and isinstance(document[0], Heading):
        title, document = document[0].text, document[1:]
    card = tag("section", heading(title), document_html(document, top=2), class_="card document")
    content = [tag("div", back, class_="step"), menu(kind, subject), card]
    return View(f"{kind}:{subject}", "result", name, content)


def _document(visit: Visit, kind: str, subject: str) -> Document:
    consultation = visit.consultation
    if kind == "figures":
        from evshell.render.report.document import report_blocks

        return list(report_blocks(consultation.report(), top=0))
    if kind == "whynot" and not subject:  # of the leader, it is the runner-up that people wonder at
        first = plain_words.findings(consultation.report())[:1]
        subject = "".join(each.query for finding in first for each in finding.possibilities[1:2])
    about = subject if kind in ("why", "whynot") else None
    return consultation.explain(cast(ExplanationKind, kind), about or None).document()
