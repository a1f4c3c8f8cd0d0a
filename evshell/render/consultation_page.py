"""One consultation as a self-contained page: answers, figures, pictures, reasons and rules."""

from base64 import b64encode
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from evshell.consult.explanations.witnesses import Given
from evshell.consult.report import Report
from evshell.language.model import RuleBase, Source
from evshell.language.writing import write_answer
from evshell.render import html
from evshell.render.document import Document, Paragraph
from evshell.render.lexer import coloured
from evshell.render.page import Html, page, table, tag
from evshell.render.report_document import report_blocks
from evshell.render.wording import counted

_MOST_RULES = 200
_STYLE = """
nav { display: flex; flex-wrap: wrap; gap: .2rem 1.2rem; margin: .8rem 0; }
a { color: var(--accent); }
img { background: #fff; border: 1px solid var(--line); border-radius: 6px; }
.blue { color: var(--accent); } .green { color: var(--good); } .magenta { color: var(--bad); }
.cyan { color: var(--faint); }
summary { cursor: pointer; }
@media print { nav { display: none; } }
"""


@dataclass(frozen=True, slots=True)
class Consultation:
    kb: RuleBase
    given: Sequence[Given]
    fired: Sequence[Source]
    report: Report
    pictures: Mapping[str, bytes]  # SVG, by what it shows
    sections: Mapping[str, Document]  # by heading
    error: float  # the widest bound of any figure on the page
    remarks: Sequence[str] = ()


def consultation_page(found: Consultation) -> str:
    sections = {
        "Findings": [html.document_html(tuple(report_blocks(found.report)))],
        "Answers": [_answers(found)],
        "Pictures": [_picture(words, svg) for words, svg in found.pictures.items()],
        **{title: [html.document_html(blocks)] for title, blocks in found.sections.items()},
        "Rules": list(_rules(found)),
    }
    shown = {title.lower().replace(" ", "-"): title for title, parts in sections.items() if parts}
    notices = [Paragraph(remark, "aside") for remark in found.remarks]
    if found.error:
        words = (
            f"Approximate: figures marked ~ are estimates, within {found.error:.2g} (95% bound)."
        )
        notices.insert(0, Paragraph(words, "warning"))
    return page(
        found.kb.title or "Consultation",
        tag("nav", *(tag("a", title, href=f"#{key}") for key, title in shown.items())),
        html.document_html(tuple(notices)),
        *(tag("section", tag("h2", t), *sections[t], id=key) for key, t in shown.items()),
        style=html.stylesheet() + _STYLE,
    )


def _answers(found: Consultation) -> Html:
    if not found.given:
        return tag("p", "No answers were given.")
    questions = found.kb.questions
    rows = (
        (g.variable.name, write_answer(g.variable, g.answer), questions[g.variable.name].text or "")
        for g in found.given
    )
    return table(("name", "answer", "question"), rows)


def _picture(words: str, svg: bytes) -> Html:
    """As an image, so that the page's style and the picture's cannot reach each other."""
    image = tag("img", src=f"data:image/svg+xml;base64,{b64encode(svg).decode()}", alt=words)
    return tag("figure", Html(image.removesuffix("</img>")))


def _rules(found: Consultation) -> Iterator[Html]:
    fired = set(found.fired)
    idle = [source for source in found.kb.sources if source not in fired]
    yield tag("p", f"{len(fired):,} of {counted(len(found.kb.sources), 'rule')} fired.")
    yield from _listing(found.fired)
    if idle:
        yield tag("details", tag("summary", "The rules that did not fire"), *_listing(idle))


def _listing(sources: Sequence[Source]) -> Iterator[Html]:
    if text := "\n".join(source.text for source in sources[:_MOST_RULES]):
        pieces = (tag("span", piece, class_=c) if c else piece for piece, c in coloured(text))
        yield tag("pre", *pieces)
    if more := len(sources[_MOST_RULES:]):
        yield tag("p", f"... and {counted(more, 'more rule')}.", class_="faint")
