"""The two panels that change a case: its answers, and the rules' masses."""

from collections.abc import Sequence

from evshell.api.completion import values_of
from evshell.api.editing import MAIN, WrittenMass, written_masses
from evshell.render.html import Html, joined, tag
from evshell.render.report.plain_words import Variable
from evshell.render.wording import counted
from evshell.web.visit import encoded
from evshell.web.workbench.case import Answered, Chosen

_MOST_SLIDERS = 100


def answers(case: Answered, chosen: Chosen) -> Html:
    kb = case.consultation.kb
    rows = [
        _question(kb.variables[name], chosen.get(name, ("", "")), name in case.misfits)
        for name in kb.questions
    ]
    return joined(rows or [_aside("There are no questions. `input fever` would add one.")])


def _question(variable: Variable, answer: Sequence[str], is_wrong: bool) -> Html:
    value, sure = answer
    key = f"answer-{encoded(variable.name)}"
    label = tag("label", variable.label or variable.name, for_=key, title=variable.ask, dir="auto")
    invalid = "true" if is_wrong else None
    if variable.kind == "number":
        field = _text_field(value, id=key, placeholder="not known", aria_invalid=invalid)
        return tag("div", label, field, class_="answer", data_question=encoded(variable.name))
    names = {word: about or word for word, about in values_of(variable, labels=False).items()}
    options = {"": "not known", **names}
    options.setdefault(value, value)  # a case may answer with several values
    items = (
        tag("option", text, value=encoded(word), selected="" if word == value else None)
        for word, text in options.items()
    )
    menu = tag("select", *items, id=key, aria_invalid=invalid, class_=None if value else "unknown")
    how_sure = _text_field(
        sure,
        placeholder="@ 1",
        aria_label=f"How sure, from 0 to 1: {variable.label or variable.name}",
        aria_invalid=invalid,
        disabled=None if value else "",
        class_="how-sure",
    )
    return tag("div", label, menu, how_sure, class_="answer", data_question=encoded(variable.name))


def _text_field(value: str, **attributes: object) -> Html:
    return tag("input", type="text", value=value, autocomplete="off", **attributes)


def masses(case: Answered) -> Html:
    """Those of the rules that have fired come first."""
    texts = case.consultation.kb.texts
    found = sorted(written_masses(case.consultation), key=lambda mass: not mass.fired)
    rows = [_slider(texts[MAIN], mass) for mass in found[:_MOST_SLIDERS]]
    if left_out := len(found) - len(rows):
        rows.append(_aside(f"... and {counted(left_out, 'more number')}, to change in the text."))
    if len(texts) > 1:
        rows.append(_aside("The masses of included files are not here."))
    return joined(rows or [_aside("A mass that is written as a number, like @ 0.8, shows here.")])


def _slider(text: str, mass: WrittenMass) -> Html:
    start = len(text[: mass.start].encode("utf-16-le", "surrogatepass")) // 2  # as script counts
    slider = tag(
        "input",
        type="range",
        min=0,
        max=1,
        step=0.01,
        value=float(mass.written),
        data_start=start,
        data_length=len(mass.written),
        data_most=mass.most,
    )
    words = [tag("strong", mass.rule), " ", mass.about]
    if not mass.fired:
        words.append(tag("small", " (not fired)"))
    figure = tag("span", mass.written, class_="figure", aria_hidden="true")
    style = "mass" if mass.fired else "mass idle"
    return tag("label", tag("span", *words, dir="auto"), slider, figure, class_=style)


def _aside(sentence: str) -> Html:
    return tag("p", sentence, class_="aside")
