"""Reading a page's form: the answers so far, the new ones, and where the visitor wants to go.

The fields, of which the last with a name counts:

    answers     those so far, in order, themselves encoded as a form
    is:NAME     a new answer; `?` for "don't know", and nothing to take an answer back
    sure:NAME   its degree
    here        the `go` that shows this screen again
    go          `guide`, `checklist`, `result`, `ask:NAME`, `change:NAME`, `restart`, `why:QUERY`...
    rest        for the page's questions that were left alone: `?` passes them, and `no` denies them
    visit       a secret, by which the history knows one visitor's attempts

Names and values are percent-encoded once more, since a form does not carry all text unchanged.
"""

import re
import secrets
from contextlib import suppress
from dataclasses import dataclass, field
from urllib.parse import parse_qsl, quote, unquote, urlencode

from evshell.api.consultation import Consultation
from evshell.api.knowledge_base import KnowledgeBase
from evshell.errors import Error
from evshell.render.report import plain_words
from evshell.translation import _

PASSED = "?"
_SECRET = re.compile(r"[\w-]{22}", re.ASCII)
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")


@dataclass(frozen=True)
class Visit:
    consultation: Consultation
    view: str
    secret: str
    notices: list[str] = field(default_factory=list)
    mistakes: dict[str, str] = field(default_factory=dict)  # what was typed, by question

    def fields(self) -> dict[str, str]:
        """What the next request must bring back."""
        return {"answers": urlencode(self.consultation.answers), "visit": self.secret}

    def chosen(self, name: str) -> tuple[str | None, float]:
        """A question's value or number, and its degree; None if it is open or was passed."""
        given = self.consultation.given.get(name)
        if given is None:
            return None, 1.0
        if isinstance(given, float | int):
            return plain_words.number(given), 1.0
        return self.consultation.kb.variables[name].named(given.mask)[0], given.confidence


def encoded(text: str) -> str:
    return quote(text, safe=":")


def read_form(kb: KnowledgeBase, body: str, *, settle: bool = True) -> Visit:
    """With `settle`, answers to questions that a changed answer has closed are taken back."""
    form = dict(parse_qsl(body, keep_blank_values=True))
    view = unquote(form.get("go", "guide"))
    if view == "restart":
        form, view = {}, "guide"
    notices = []

    earlier, misfits = _fitting(kb, dict(parse_qsl(form.get("answers", ""))))
    if misfits:
        notices.append(_("The questions have changed, so some of your answers were left out."))
    answers, mistakes = _with_new_answers(kb, earlier, form)
    if mistakes:
        view = unquote(form.get("here", "checklist"))

    consultation = kb.consult(answers)
    before = kb.consult(earlier).given if settle and answers != earlier else {}
    if any(consultation.given.get(name) != given for name, given in before.items()):
        with suppress(Error):  # the screen will meet it again, and say what it is
            consultation = _without_closed(kb, consultation)
        if len(consultation.given) < len(answers):
            notices.append(_("Some later answers no longer apply, so they were removed."))

    # A visit begins with its first answer, so going back to the start begins another.
    secret = form.get("visit", "")
    if not earlier or not _SECRET.fullmatch(secret):
        secret = secrets.token_urlsafe(16) if answers else ""
    return Visit(consultation, view, secret, notices, mistakes)


def _fitting(kb: KnowledgeBase, answers: dict[str, str]) -> tuple[dict[str, str], list[str]]:
    """The rules may have been changed since a page was sent."""
    misfits = [name for name, answer in answers.items() if not _fits(kb, name, answer)]
    return {name: answers[name] for name in answers if name not in misfits}, misfits


def _fits(kb: KnowledgeBase, name: str, answer: str) -> bool:
    try:
        return name in kb.questions and bool(kb.consult({name: answer}).given)
    except Error:
        return False


def _with_new_answers(
    kb: KnowledgeBase, earlier: dict[str, str], form: dict[str, str]
) -> tuple[dict[str, str], dict[str, str]]:
    answers, mistakes = dict(earlier), {}
    for key, typed in form.items():
        name = unquote(key.removeprefix("is:"))
        if not key.startswith("is:") or name not in kb.questions:
            continue
        variable = kb.variables[name]
        if typed in ("", PASSED) and form.get("rest") == "no" and variable.yes is not None:
            typed = encoded(variable.values[1 - variable.yes])
        if not typed.strip() and "rest" in form:
            typed = PASSED
        if not typed.strip():
            answers.pop(name, None)
            continue
        answer = _written(variable, typed, form.get(f"sure:{key.removeprefix('is:')}", "1"))
        if _fits(kb, name, answer):
            answers[name] = answer
        else:
            mistakes[name] = typed
    return answers, mistakes


def _written(variable: plain_words.Variable, typed: str, degree: str) -> str:
    """An answer as the rule language writes it."""
    if typed == PASSED:
        return "n/a" if PASSED in variable.values else PASSED
    if variable.kind != "number":
        return unquote(typed) if degree == "1" else f"{unquote(typed)} @ {degree}"
    typed = typed.strip()
    # Either mark may be typed for decimals, but the other language's could be marking thousands.
    if _THOUSANDS.fullmatch(typed) and plain_words.decimal_mark() not in typed:
        return typed.replace(".", ",")  # which is refused
    return typed.replace(",", ".")


def _without_closed(kb: KnowledgeBase, consultation: Consultation) -> Consultation:
    """Puts the answers again, each only once its question is ready to be asked."""
    answers = consultation.answers
    kept: dict[str, str] = {}
    while ready := [n for n, q in kb.consult(kept).questions.items() if q.ready and n in answers]:
        kept |= {name: answers[name] for name in ready}
    return kb.consult({name: answers[name] for name in answers if name in kept})
