"""The result, and the screens that stand in for it when there is none."""

from collections.abc import Collection, Mapping, Sequence

from evshell.errors import LimitError, TotalConflict
from evshell.render.html import Html, joined, tag
from evshell.render.report import plain_words
from evshell.render.report.plain_words import Finding, Possibility
from evshell.translation import _, plural
from evshell.web import controls, details
from evshell.web.layout import View, go, heading, notice
from evshell.web.visit import Visit

_MOST_SHOWN = 5  # possibilities, before the rest are folded away
_FEWEST_SHOWN = 3
_MOST_FOLDED = 45
_MOST_SUGGESTED = 3  # questions


def result(visit: Visit, saved: str | None) -> View:
    report = visit.consultation.report()
    findings, statements = plain_words.findings(report), plain_words.statements(report)
    content = [_verdict(finding, first=not place) for place, finding in enumerate(findings)]
    if not findings:
        content.append(heading(_("Result")))
    if statements and not findings:
        content.append(_card(_("Findings"), _key(statements), _bars(statements)))
    content += map(notice, plain_words.cautions(report))
    content += [advice(report.advice), _amounts(plain_words.amounts(report)), _next(visit)]
    several = [finding for finding in findings if finding.possibilities[1:]]
    content += [_possibilities(finding, named=len(findings) > 1) for finding in several]
    singles = [f.possibilities[0] for f in findings if not f.possibilities[1:]] + statements
    if several and singles:
        content.append(_card(_("Other findings"), _bars(singles)))
    elif findings and singles:
        content.append(_card(_("Findings"), _key(singles), _bars(singles)))
    content.append(answers(visit))
    content.append(_card(_("Look closer"), details.menu(), style="screen-only"))
    if saved:
        content.append(tag("p", saved, id="saved", class_="aside"))
    printing = tag("button", _("Print"), type="button", id="print", class_="button with-script")
    content.append(tag("div", printing, go("restart", _("Start again")), class_="actions"))
    return View("result", "result", _("Result"), content)


def _card(title: str, *content: str, style: str = "") -> Html:
    return tag("section", tag("h2", title), *content, class_=f"card {style}".strip())


def _verdict(finding: Finding, first: bool) -> Html:
    headline = finding.headline
    return tag(
        "section",
        tag("p", finding.subject, class_="subject", dir="auto"),
        heading(headline) if first else tag("h2", headline, dir="auto"),
        tag("p", finding.standing, class_="standing"),
        *(tag("p", sentence) for sentence in finding.sentences),
        class_=f"card verdict {finding.tone}",
    )


def advice(notes: Sequence[str]) -> Html:
    paragraphs = [tag("p", note, dir="auto") for note in notes]
    return _card(_("What to do"), *paragraphs, style="advice") if notes else Html()


def _amounts(amounts: Mapping[str, str]) -> Html:
    items = [tag("li", tag("span", name), " ", tag("strong", amounts[name])) for name in amounts]
    return _card(_("Figures"), tag("ul", *items, class_="amounts")) if items else Html()


def _next(visit: Visit) -> Html:
    consultation = visit.consultation
    try:
        step = consultation.next_step
    except LimitError:
        return Html()
    if step.settled:
        done = _("The remaining questions would not change what leads.")
        return tag("p", done, class_="aside") if step.left else Html()
    items = []
    for each in step.questions[:_MOST_SUGGESTED]:
        text = plain_words.question(consultation.kb.variables[each.name])
        items.append(tag("li", go(f"ask:{each.name}", text, style="entry", dir="auto")))
    return _card(_("Most useful to check next"), tag("ul", *items, class_="entries"))


def _possibilities(finding: Finding, named: bool) -> Html:
    every = finding.possibilities
    in_play = sum(each.in_play for each in every)
    count = min(max(in_play, _FEWEST_SHOWN), _MOST_SHOWN)
    count += len(every) == count + 1  # to fold one away saves nothing
    shown, folded = every[:count], every[count : count + _MOST_FOLDED]
    content = [_bars(shown)]
    if folded:
        summary = tag("summary", plural("{count} more", "{count} more", len(every) - count))
        more = Html()
        if len(every) > count + len(folded):
            more = go("figures", _("All the figures"), style="link")
        content.append(tag("details", summary, _bars(folded), more, class_="screen-only"))
    title = _("What is possible") + (f": {finding.subject}" if named else "")
    return _card(title, _key(every), *content)


def _key(possibilities: Sequence[Possibility]) -> Html:
    parts = {}
    if possibilities[0].interval:
        parts = {"for": _("Evidence for"), "open": _("Open"), "against": _("Evidence against")}
    if possibilities[0].chance is not None:
        parts["chance"] = _("Chance, with the usual rates")
    items = (tag("li", text, class_=f"key-{kind}") for kind, text in parts.items())
    return tag("ul", *items, class_="key", aria_hidden="true")


def _bars(possibilities: Sequence[Possibility]) -> Html:
    items = []
    for each in possibilities:
        is_backed = each.in_play and bool(each.interval and each.interval[0])
        kind, words = ("why", _("Why?")) if is_backed else ("whynot", _("Why not?"))
        why = go(f"{kind}:{each.query}", words, style="link", aria_label=f"{words} {each.name}")
        name = tag("strong", each.name, dir="auto")
        items.append(tag("li", name, why, _bar(each), tag("span", each.summary, class_="summary")))
    return tag("ul", *items, class_="possibilities")


def _bar(possibility: Possibility) -> Html:
    """It repeats the figures beside it, so a screen reader skips it."""
    shapes = []
    if possibility.interval:
        bel, pl = possibility.interval
        for kind, end in (("against", 1), ("open", pl), ("for", bel)):
            shapes.append(f'<rect class="{kind}" y="3" height="10" rx="3" width="{end:z.1%}"/>')
    if possibility.chance is not None:
        shapes.append(f'<circle class="chance" cy="8" r="5.5" cx="{possibility.chance:z.1%}"/>')
    return tag("svg", Html("".join(shapes)), class_="interval", aria_hidden="true")


def answers(visit: Visit, suspects: Collection[str] = ()) -> Html:
    """Each leads to its question, to be changed. `suspects` come first, and stand out."""
    given, variables = visit.consultation.given, visit.consultation.kb.variables

    def entries(names: Sequence[str]) -> Html:
        items = []
        for name in sorted(names, key=lambda name: name not in suspects):
            asked = tag("span", plain_words.title(variables[name]), dir="auto")
            answer = tag("strong", controls.answer_in_words(visit, name), dir="auto")
            style = "entry suspect" if name in suspects else "entry"
            items.append(tag("li", go(f"change:{name}", asked, " ", answer, style=style)))
        return tag("ul", *items, class_="entries")

    content = [tag("p", _("Choose one to change it."), class_="aside screen-only")]
    content.append(entries([name for name in given if given[name] is not None]))
    if passed := [name for name in given if given[name] is None]:
        summary = tag("summary", plural("{count} not known", "{count} not known", len(passed)))
        content.append(tag("details", summary, entries(passed)))
    return _card(_("Your answers"), *content) if given else Html()


def contradiction(visit: Visit, clash: TotalConflict) -> View:
    names = [name.removeprefix("answer:") for name in clash.clash if name.startswith("answer:")]
    if not names:
        return failure(visit, _("The rules contradict each other, whatever the answers."))
    variables = visit.consultation.kb.variables
    suspects = (
        tag("li", f"{plain_words.title(variables[n])} — {controls.answer_in_words(visit, n)}")
        for n in names
    )
    what = _("By the rules, these cannot all be right. Change one, or say that you are less sure.")
    content = [tag("p", what), tag("ul", *suspects)]
    return _no_result(visit, _("These answers do not fit together"), content, names)


def out_of_reach(visit: Visit) -> View:
    what = _("This could not be worked out in time. Try again, or take back some answers.")
    content = [tag("p", what), go(visit.view, _("Try again"))]
    return _no_result(visit, _("No result for now"), content)._replace(status=422)


def failure(visit: Visit, reason: str) -> View:
    what = _("The rules cannot handle these answers. Please tell the owner of this site.")
    content = [tag("p", what), tag("pre", reason)]
    return _no_result(visit, _("No result for now"), content)._replace(status=422)


def _no_result(
    visit: Visit, title: str, content: Sequence[Html], suspects: Collection[str] = ()
) -> View:
    card = tag("section", heading(title), joined(content), class_="card verdict trouble")
    again = tag("div", go("restart", _("Start again")), class_="actions")
    return View("result", "result", _("Result"), [card, answers(visit, suspects), again])
