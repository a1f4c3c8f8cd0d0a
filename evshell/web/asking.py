"""The screens that take answers: one question, a group of them, and the whole checklist."""

from collections.abc import Sequence

from evshell.errors import Error
from evshell.render.html import Html, tag
from evshell.render.report import plain_words
from evshell.translation import _, plural
from evshell.web import controls, results
from evshell.web.layout import View, go, heading, notice
from evshell.web.visit import PASSED, Visit

_MOST_TOGETHER = 30  # with a larger group, the best of its questions are asked
_FEWEST_TO_SEARCH = 9


def question(visit: Visit, name: str, *, alone: bool = False) -> View:
    """`alone` is for changing one answer: it leaves the group out, and leads back to the result."""
    together = [name] if alone else _asked_with(visit, name)
    card = _group(visit, together) if together[1:] else _single(visit, name)
    answered = list(visit.consultation.given)
    place = min((answered.index(n) for n in together if n in answered), default=len(answered))

    if alone:
        step, back = _("Change your answer"), go("result", "← ", _("Back"), style="link")
    else:
        step = _("Question {number}", number=place + 1)
        back = go(f"ask:{answered[place - 1]}", "← ", _("Back"), style="link") if place else Html()
    content = [
        tag("section", tag("div", tag("p", step), back, class_="step"), *card, class_="card")
    ]
    if not answered:
        opening = _("Answer what you can. You can change any answer, and stop at any time.")
        content.append(tag("p", opening, class_="aside"))
        if len(visit.consultation.kb.questions) > _MOST_TOGETHER:
            content.append(go("checklist", _("Or search the checklist"), style="button wide"))
    elif not alone:
        content += _so_far(visit)
    view = f"{'change' if alone else 'ask'}:{name}"
    return View(view, "questions", step, content, then="result" if alone else "guide")


def _asked_with(visit: Visit, name: str) -> list[str]:
    """The open questions of its group or, on going back, those that have been answered."""
    consultation = visit.consultation
    kb, given = consultation.kb, consultation.given
    group = kb.questions[name].group
    if group is None:
        return [name]
    if name in given:
        return [other for other in kb.groups[group] if other in given]
    states = consultation.questions
    members = [other for other in kb.groups[group] if states[other].ready or other == name]
    if len(members) > _MOST_TOGETHER:
        ranked = [each.name for each in consultation.next_questions() if each.name in members]
        best = {name, *ranked[: _MOST_TOGETHER - 1]}
        members = [other for other in members if other in best]
    return members


def _single(visit: Visit, name: str) -> list[Html]:
    variable = visit.consultation.kb.variables[name]
    asked = heading(plain_words.question(variable))
    if variable.kind == "number":
        field = controls.number_field(visit, variable, "heading")
        proceed = tag(
            "button", _("Continue"), name="rest", value=PASSED, class_="button primary wide"
        )
        return [asked, field, proceed, controls.dont_know(variable)]
    buttons = controls.answer_buttons(visit, variable)
    return [asked, buttons, controls.dont_know(variable), controls.degree_chooser(visit, variable)]


def _group(visit: Visit, names: Sequence[str]) -> list[Html]:
    title = visit.consultation.kb.questions[names[0]].group or ""
    rows = tag("div", *(controls.row(visit, name) for name in names), class_="rows")
    proceed = tag("button", _("Continue"), name="rest", value=PASSED, class_="button primary")
    rest = tag("button", _("No to all the rest"), name="rest", value="no", class_="button")
    hint = tag("p", _("Mark what you know, and leave the rest."), class_="aside")
    return [heading(title), hint, rows, tag("div", proceed, rest, class_="actions")]


def _so_far(visit: Visit) -> list[Html]:
    """What leads, and any advice, which may be too urgent to wait for the last question."""
    try:
        report = visit.consultation.report()
    except Error:  # an answer that is to be changed may be the very cause
        return []
    lines = [tag("h2", _("So far"))]
    if leader := plain_words.leader(report):
        headline, standing = leader
        lines.append(tag("p", tag("strong", headline), tag("span", standing), dir="auto"))
    summary = tag("div", *lines)
    see = go("result", _("See the result"))
    return [tag("section", summary, see, class_="card so-far"), results.advice(report.advice)]


def checklist(visit: Visit) -> View:
    consultation = visit.consultation
    states = consultation.questions
    groups: dict[str | None, list[Html]] = {}
    for name, state in states.items():
        if state.ready or state.answer is not None:
            groups.setdefault(state.group, []).append(controls.row(visit, name))
    count = sum(map(len, groups.values()))

    content = [heading(_("Checklist"))]
    content.append(tag("p", _("Mark what you know, and leave the rest."), class_="aside"))
    if visit.mistakes:
        content.append(notice(_("One of the numbers needs correcting.")))
    if len(states) >= _FEWEST_TO_SEARCH:
        content.append(_search())
    for group in sorted(groups, key=lambda group: group is None):
        title = group or (_("Other questions") if len(groups) > 1 else None)
        rows = tag("div", *groups[group], class_="rows")
        named = tag("h2", title, dir="auto") if title else Html()
        content.append(tag("section", named, rows, class_="card group"))
    content.append(tag("p", _("Nothing matches."), id="no-match", class_="aside", hidden=""))
    if waiting := len(states) - count:
        more = plural(
            "{count} more question may appear as you answer.",
            "{count} more questions may appear as you answer.",
            waiting,
        )
        update = go("checklist", _("Update the list"), style="link without-script")
        content.append(tag("p", more, " ", update, id="growing", class_="aside"))
    see = go("result", _("See the result"), style="button primary wide")
    content.append(tag("div", see, class_="pinned"))
    return View("checklist", "checklist", _("Checklist"), content, then="result")


def _search() -> Html:
    words = _("Search the questions")
    field = tag("input", type="search", id="search", placeholder=words, aria_label=words)
    return tag("div", field, class_="search with-script")
