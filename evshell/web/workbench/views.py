"""The figures of a case, in each of the ways that the workbench shows them."""

import json
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import Any, cast

import click

from evshell.api import editing
from evshell.api.consultation import Consultation
from evshell.api.options import ExplanationKind, Mode
from evshell.errors import Error, TotalConflict
from evshell.render.document import Block, Listing, Paragraph
from evshell.render.html import Html, document_html, joined, tag
from evshell.render.outcomes import failure_text, tally_text
from evshell.render.report.document import report_blocks
from evshell.render.wording import MODE_NAMES
from evshell.web.visit import encoded
from evshell.web.workbench.case import Chosen, case_of, reading

VIEWS = {
    "intervals": "Intervals",
    "steps": "Worked steps",
    "why": "Why?",
    "whynot": "Why not?",
    "graph": "Graph",
    "cases": "Cases",
}
_MOST_SUBJECTS = 200


def show(
    text: str, includes: Mapping[str, str], answers: Chosen, view: str, mode: Mode, subject: str
) -> dict[str, str | None]:
    """A text with errors has nothing to show."""
    kb = reading(text, includes).kb
    if kb is None:
        return {"html": None}
    consultation, misfits = case_of(kb, answers)
    parts = [_warning(f"The answer to {name} is left out: {why}") for name, why in misfits.items()]
    if view in ("steps", "why", "whynot"):
        subjects = list(kb.frames) if view == "steps" else [query.text for query in kb.queries]
        subject = subject if subject in subjects else ""
        mode = mode if mode in MODE_NAMES else "ds"
        parts.append(_settings(mode, subjects, subject))
        consultation = replace(consultation, mode=mode)
    try:
        if view in _OTHERS:
            parts += _OTHERS[view](consultation)
        elif view in VIEWS:
            explained = consultation.explain(cast(ExplanationKind, view), subject or None)
            parts.append(_html(*explained.document()))
    except TotalConflict:
        parts.append(_html(*consultation.explain("conflict").document()))
    except Error as error:
        parts.append(_warning(str(error)))
    return {"html": joined(parts)}


def _html(*blocks: Block) -> Html:
    return document_html(blocks, top=2)


def _warning(sentence: str) -> Html:
    return _html(Paragraph(sentence[:1].upper() + sentence[1:], "warning"))


def _settings(mode: str, subjects: list[str], subject: str) -> Html:
    def menu(label: str, name: str, options: Mapping[Any, str], chosen: str) -> Html:
        items = (
            tag("option", text, value=encoded(value), selected="" if value == chosen else None)
            for value, text in options.items()
        )
        return tag("label", label, " ", tag("select", *items, data_setting=name))

    about = {"": "what leads"} | {each: each for each in subjects[:_MOST_SUBJECTS]}
    menus = menu("Method", "mode", MODE_NAMES, mode), menu("About", "subject", about, subject)
    return tag("div", *menus, class_="settings")


def _intervals(consultation: Consultation) -> Iterator[Html]:
    yield _html(*report_blocks(consultation.report()))


def _graph(consultation: Consultation) -> Iterator[Html]:
    from evshell.render.plots.graph_shapes import graph_notes  # networkx is slow to import
    from evshell.render.plots.graph_svg import graph_svg

    if not consultation.kb.sources:
        yield _html(Paragraph("There are no rules to draw yet."))
        return
    graph = editing.graph_of(consultation)
    yield graph_svg(graph)
    yield _html(*(Paragraph(note, "faint") for note in graph_notes(graph)))


def _cases(consultation: Consultation) -> Iterator[Html]:
    kb = consultation.kb
    if not kb.cases:
        example = "case feverish:\n  given fever = yes\n  expect disease is flu: [0.6, 1]"
        how = "This file has no cases. One gives some answers, and says what should follow:"
        yield _html(Paragraph(how), Listing(example, rules=True))
        return
    outcomes = kb.test()
    yield tag("h2", f"Expectations: {tally_text(outcomes)}")
    for case in kb.cases:
        own = [outcome for outcome in outcomes if outcome.case is case]
        failures = [click.unstyle(failure_text(each)) for each in own if not each.passed]
        answers = json.dumps(editing.choices(kb, case.answers))
        use = tag("button", "Use its answers", class_="link", data_answers=answers)
        details = (tag("pre", text.replace(f"{editing.MAIN}:", "line ", 1)) for text in failures)
        name = tag("p", tag("strong", case.name), " ", tag("small", tally_text(own)))
        yield tag("div", name, use, *details, class_="case failed" if failures else "case")


_OTHERS: dict[str, Callable[[Consultation], Iterator[Html]]] = {
    "intervals": _intervals,
    "graph": _graph,
    "cases": _cases,
}
