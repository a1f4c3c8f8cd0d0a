"""The ways to give one answer, and to show one that has been given."""

from functools import lru_cache
from math import isfinite

from evshell.render.html import Html, joined, tag
from evshell.render.report import plain_words
from evshell.render.report.plain_words import Variable
from evshell.translation import _, current_language, marked
from evshell.web.visit import PASSED, Visit, encoded

DEGREES = {
    1.0: marked("Certain"),
    0.8: marked("Fairly sure"),
    0.6: marked("Somewhat sure"),
    0.4: marked("Only a little sure"),
}
_MOST_SIDE_BY_SIDE = 4  # values; more go into a menu


def answer_in_words(visit: Visit, name: str) -> str:
    variable = visit.consultation.kb.variables[name]
    value, degree = visit.chosen(name)
    if value is None:
        return _("Don't know")
    if variable.kind == "number":
        return value
    words = plain_words.value_names(variable)[value]
    return words if degree == 1 else f"{words} ({_degrees(degree)[degree].lower()})"


def answer_buttons(visit: Visit, variable: Variable) -> Html:
    """One tap answers the question."""
    chosen, _degree = visit.chosen(variable.name)
    buttons = (
        tag(
            "button",
            text,
            name=_field(variable),
            value=encoded(value),
            class_="choice",
            aria_current="true" if value == chosen else None,
            dir="auto",
        )
        for value, text in _in_order(variable).items()
    )
    style = "choices pair" if variable.yes is not None else "choices"
    return tag("div", *buttons, class_=style, role="group", aria_labelledby="heading")


def dont_know(variable: Variable) -> Html:
    return tag(
        "button", _("Don't know"), name=_field(variable), value=PASSED, class_="choice quiet"
    )


def degree_chooser(visit: Visit, variable: Variable) -> Html:
    _value, chosen = visit.chosen(variable.name)
    name = _field(variable, "sure")
    radios = (_radio(name, f"{d:g}", text, d == chosen) for d, text in _degrees(chosen).items())
    legend = tag("legend", _("Choose how sure you are, then give your answer."))
    return tag(
        "details",
        tag("summary", _("Not completely sure?")),
        tag("fieldset", legend, tag("div", *radios, class_="segments")),
        class_="degree",
        open="" if chosen != 1 else None,
    )


def number_field(visit: Visit, variable: Variable, labelled_by: str) -> Html:
    value, _degree = visit.chosen(variable.name)
    typed = visit.mistakes.get(variable.name)
    hint = _range_in_words(variable)
    if typed is not None and not (hint and typed.strip().isdecimal()):
        hint = f"{_('Type a plain number, with no thousands mark.')} {hint}"
    field = tag(
        "input",
        type="text",  # a number field would silently drop a decimal comma
        inputmode="decimal" if variable.low >= 0 else None,  # some such keypads have no minus
        name=_field(variable),
        id=_field(variable),
        value=value if typed is None else typed,
        aria_labelledby=labelled_by,
        aria_describedby=_field(variable, "hint"),
        aria_invalid=None if typed is None else "true",
    )
    return tag("div", field, tag("p", hint, id=_field(variable, "hint")), class_="number")


def row(visit: Visit, name: str) -> Html:
    """A line of a checklist."""
    variable = visit.consultation.kb.variables[name]
    if variable.kind == "number":
        return _row(variable, number_field(visit, variable, _field(variable, "label")))
    value, degree = visit.chosen(name)
    unanswered = PASSED if name in visit.consultation.given and value is None else ""
    return _choice_row(variable, value, degree, unanswered, current_language())


@lru_cache(maxsize=8192)  # a checklist has hundreds, and few change from one page to the next
def _choice_row(
    variable: Variable, chosen: str | None, degree: float, unanswered: str, _language: str
) -> Html:
    name, label = _field(variable), _field(variable, "label")
    options = {encoded(value): text for value, text in _in_order(variable).items()}
    current = unanswered if chosen is None else encoded(chosen)
    degrees = {f"{each:g}": text for each, text in _degrees(degree).items()}
    sure = _menu(_field(variable, "sure"), degrees, f"{degree:g}")
    sure = tag("label", tag("span", _("How sure?")), sure, class_="sure")
    if len(options) > _MOST_SIDE_BY_SIDE:
        menu = _menu(name, {unanswered: _("Don't know"), **options}, current, label)
        return _row(variable, joined([menu, sure]))
    radios = [_radio(name, value, text, value == current) for value, text in options.items()]
    mark = joined([tag("span", "?", aria_hidden="true"), _unseen(_("Don't know"))])
    radios.append(_radio(name, unanswered, mark, chosen is None, "unknown"))
    segments = tag("div", *radios, class_="segments", role="radiogroup", aria_labelledby=label)
    return _row(variable, joined([segments, sure]))


def _row(variable: Variable, control: Html) -> Html:
    words = [plain_words.title(variable)]
    # A label is short, and the question may say just what is meant.
    if variable.label and variable.ask and variable.ask.rstrip("?") not in (*words, variable.name):
        words += [" ", tag("small", variable.ask)]
    text = tag("p", *words, id=_field(variable, "label"), dir="auto")
    return tag("div", text, control, class_="row" if variable.yes is None else "row short")


def _radio(name: str, value: str, text: str, checked: bool, style: str | None = None) -> Html:
    radio = tag("input", type="radio", name=name, value=value, checked="" if checked else None)
    return tag("label", radio, tag("span", text), class_=style)


def _menu(name: str, options: dict[str, str], chosen: str, labelled_by: str | None = None) -> Html:
    items = (
        tag("option", text, value=value, selected="" if value == chosen else None)
        for value, text in options.items()
    )
    return tag("select", *items, name=name, aria_labelledby=labelled_by)


def _unseen(text: str) -> Html:
    return tag("span", text, class_="unseen")


def _field(variable: Variable, role: str = "is") -> str:
    return f"{role}:{encoded(variable.name)}"


def _in_order(variable: Variable) -> dict[str, str]:
    """Yes comes before no, however they were declared."""
    names = plain_words.value_names(variable)
    return dict(reversed(names.items())) if variable.yes == 1 else names


def _degrees(chosen: float) -> dict[float, str]:
    words = {degree: _(text) for degree, text in DEGREES.items()}
    return words if chosen in words else {**words, chosen: plain_words.percent(chosen)}


def _range_in_words(variable: Variable) -> str:
    low, high = variable.low, variable.high
    if isfinite(low) and isfinite(high):
        return _(
            "From {low} to {high}.", low=plain_words.number(low), high=plain_words.number(high)
        )
    if isfinite(low):
        return _("At least {low}.", low=plain_words.number(low))
    return _("At most {high}.", high=plain_words.number(high)) if isfinite(high) else ""
