"""A report for a reader who has never heard of Bel and Pl, in the current language."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from evshell.consult.report import Report, Row
from evshell.consult.verdict import Strength, Verdict
from evshell.language.model import Mode, Query
from evshell.language.phrasing import query_words
from evshell.language.variables import Variable as Variable
from evshell.language.writing import write_number
from evshell.render.wording import decimal, digits, trimmed, value_labels
from evshell.translation import _, in_english, marked, plural, with_local_marks

Tone = Literal["firm", "leaning", "open"]

_STRENGTHS: dict[Strength, str] = {
    "certain": marked("The only possibility left"),
    "strong": marked("Strongly supported"),
    "moderate": marked("Supported, with room for doubt"),
    "weak": marked("In the lead, but far from certain"),
    "faint": marked("In the lead, with little support"),
}
_MOST_NAMED = 4
_LEAST_FOR_HEADLINE = 0.05  # of belief; a name in large type is read as a diagnosis


@dataclass(frozen=True, slots=True)
class Possibility:
    name: str
    query: str  # as the rule language writes it
    interval: tuple[float, ...] | None  # Bel and Pl
    chance: float | None  # the Bayesian figure
    summary: str  # the figures in words
    in_play: bool  # the verdict names it


@dataclass(frozen=True, slots=True)
class Finding:
    """The verdict on one frame."""

    subject: str
    headline: str
    standing: str  # how firmly the headline stands
    tone: Tone
    sentences: Sequence[str]
    possibilities: Sequence[Possibility]  # by rank; for a yes/no frame, yes alone


def findings(report: Report) -> list[Finding]:
    """One for each frame that is queried whole and has a verdict."""
    verdicts = (by_mode[report.modes[0]] for by_mode in report.verdicts.values())
    return [_Wording(report, verdict).finding() for verdict in verdicts if verdict]


def leader(report: Report) -> tuple[str, str] | None:
    """The first finding's headline and standing, without the work of wording all the rest."""
    for by_mode in report.verdicts.values():
        if verdict := by_mode[report.modes[0]]:
            headline, standing, _tone = _Wording(report, verdict).lead()
            is_yes_no = verdict.frame.yes is not None
            return f"{title(verdict.frame)}: {headline}" if is_yes_no else headline, standing
    return None


def statements(report: Report) -> list[Possibility]:
    """The queries that are no frame's value."""
    rows = (row for row in report.rows if not row.query.whole)
    return [_possibility(report, row, _statement(row.query)) for row in rows]


def _statement(query: Query) -> str:
    return readable(query.label or query.text if in_english() else query_words(query))


def amounts(report: Report) -> dict[str, str]:
    """Each number that the rules report, by its name."""
    written = {}
    for amount in report.amounts:
        name = readable(amount.quantity.label or amount.quantity.name)
        written[name] = _("Not known yet") if amount.value is None else trimmed(amount.value)
    return written


def cautions(report: Report) -> list[str]:
    sentences = [sentence.replace("`", "") for sentence in report.unfamiliar]
    if not report.exact:
        error = percent(max(report.error, 0.01))
        sentences.append(
            _("Figures marked ~ are estimates, and may be out by about {error}.", error=error)
        )
    if report.opposed:
        sentences.append(
            _("The evidence points in different directions. The result rests on where it agrees.")
        )
    elif report.high_conflict:
        sentences.append(_("Much of the evidence did not fit together, and was set aside."))
    if report.withheld:
        sentences.append(_("Some advice is held back, since the usual rates make it unlikely."))
    return sentences


class _Wording:
    def __init__(self, report: Report, verdict: Verdict) -> None:
        self.report, self.verdict = report, verdict
        frame = verdict.frame
        self.bayes = report.verdicts[frame.name].get("bayes")
        self.names = value_names(frame)
        rows = [row for row in report.rows if row.query.whole is frame]
        self.rows = dict(zip(frame.values, rows, strict=True))

    def finding(self) -> Finding:
        verdict = self.verdict
        headline, standing, tone = self.lead()
        subject = title(verdict.frame)
        if verdict.frame.yes is not None:
            row = self.rows[verdict.frame.values[verdict.frame.yes]]
            only = _possibility(self.report, row, subject)
            return Finding(subject, headline, standing, tone, self._yes_or_no(only), [only])
        leading = verdict.leading_set
        rivals = leading.values if leading and leading.bel > 0.5 else verdict.running
        named = {*verdict.best, *rivals, *(self.bayes.best if self.bayes else ())}
        order = sorted(verdict.ranking, key=lambda value: value not in named)
        possibilities = [
            _possibility(self.report, self.rows[value], self.names[value], value in named)
            for value in order
        ]
        sentences = [*self._evidence(), *self._chances()]
        return Finding(subject, headline, standing, tone, sentences, possibilities)

    def lead(self) -> tuple[str, str, Tone]:
        verdict, leading = self.verdict, self.verdict.leading_set
        if verdict.reversal:
            both = self._either([*verdict.best, *verdict.reversal.best])
            return both, _("The evidence and the usual rates disagree"), "open"
        if verdict.kind == "nothing_known":
            return _("Not known yet"), _("Nothing points either way"), "open"
        if verdict.kind == "too_close":
            return self._either(verdict.running), _("Too close to call"), "open"
        if leading and self._set_leads():
            if leading.bel > 0.5:
                return self._either(leading.values), _("Probably one of these"), "leaning"
            return self._either(leading.values), _("Possibly one of these"), "open"
        if not verdict.best or self._is_unsupported() or len(verdict.best) > _MOST_NAMED:
            return _("No clear answer yet"), _("The evidence does not settle it"), "open"
        name = self._either(verdict.best)
        if verdict.kind == "tied":
            return name, _("The evidence does not choose between them"), "open"
        if verdict.strength == "faint":
            return name, _(_STRENGTHS["faint"]), "open"
        if verdict.kind == "narrow":
            return name, _("Only just in the lead"), "open"
        # Belief that the priors cut down is not to be called firm.
        chance = self.rows[verdict.best[0]].figures.get("bayes")
        strength = verdict.strength
        if chance and chance[0] <= 0.75 and strength != "weak":
            strength = "moderate" if chance[0] > 0.5 else "weak"
        tone: Tone = "firm" if strength in ("certain", "strong") else "leaning"
        return name, _(_STRENGTHS[strength]), tone

    def _set_leads(self) -> bool:
        """Whether a few values, taken together, make a better headline than any one."""
        verdict, leading = self.verdict, self.verdict.leading_set
        stands_alone = len(verdict.best) == 1 and verdict.strength not in ("none", "faint")
        return bool(leading and not stands_alone and len(leading.values) <= _MOST_NAMED)

    def _is_unsupported(self) -> bool:
        """Whether the best values lead mostly because less speaks against them."""
        verdict = self.verdict
        figure = self.rows[verdict.ranking[0]].figures[verdict.mode]
        is_slight = figure is None or figure[0] < _LEAST_FOR_HEADLINE
        return is_slight or (verdict.strength == "faint" and verdict.kind == "tied")

    def _yes_or_no(self, yes: Possibility) -> list[str]:
        """The figures are always those of yes, whichever side leads."""
        sentences = []
        if yes.interval and not self.verdict.nothing_known:
            sentences.append(self._for_and_against(yes.name, yes.interval))
        if yes.chance is None:
            return sentences + self._chances()
        return [*sentences, _chance_sentence(yes.name, self._percent(yes.chance, "bayes"))]

    def _for_and_against(self, name: str, interval: tuple[float, ...]) -> str:
        if self.report.network:  # where the interval is one probability
            chance = self._percent(interval[0], "ds")
            return _("The chance of {name} is {chance}.", name=name, chance=chance)
        return _(
            "{support} of the evidence is for {name}, and {against} is against it.",
            name=name,
            support=self._percent(interval[0], "ds"),
            against=self._percent(1 - interval[1], "ds"),
        )

    def _evidence(self) -> list[str]:
        verdict, sentences = self.verdict, []
        if verdict.mode != "ds":
            return []
        best, leading = verdict.best, verdict.leading_set
        if best and (self._is_unsupported() or len(best) > _MOST_NAMED):
            if not (leading and leading.values == best):
                sentences.append(_("Ahead so far: {names}.", names=self._either(best)))
        elif len(best) == 1 and (interval := self.rows[best[0]].figures["ds"]):
            sentences.append(self._for_and_against(self.names[best[0]], interval))
        if leading:
            sentence = _(
                "{support} of the evidence says that it is {names}.",
                names=self._either(leading.values),
                support=self._percent(leading.bel, "ds"),
            )
            sentences.insert(0 if self._set_leads() else len(sentences), sentence)
        elif best and verdict.running and not verdict.reversal:
            sentences.append(_("It could still be {names}.", names=self._either(verdict.running)))
        return sentences

    def _chances(self) -> list[str]:
        """The Bayesian figure, which a report has whenever the rules have priors."""
        if "bayes" not in self.report.modes:
            return []
        if self.bayes is None:
            return [_("The usual rates could not be counted here, so this result leaves them out.")]
        likeliest = self.bayes.ranking[0]
        chances = []
        for value in dict.fromkeys([likeliest, *self.verdict.best[:1]]):
            figure = self.rows[value].figures["bayes"]
            assert figure
            chances.append((self.names[value], self._percent(figure[0], "bayes")))
        rest = [_("That of {name} is {chance}.", name=n, chance=c) for n, c in chances[1:]]
        return [" ".join([_chance_sentence(*chances[0]), *rest])]

    def _percent(self, figure: float, mode: Mode) -> str:
        return percent(figure, estimated=bool(self.report.errors[mode]))

    def _either(self, values: Sequence[str]) -> str:
        chosen = set(values)
        names = [self.names[value] for value in self.verdict.ranking if value in chosen]
        if len(names) > _MOST_NAMED:
            more = len(names) - _MOST_NAMED + 1
            names[_MOST_NAMED - 1 :] = [plural("{count} other", "one of {count} others", more)]
        if len(names) == 1:
            return names[0]
        return _("{several} or {last}", several=", ".join(names[:-1]), last=names[-1])


def _chance_sentence(name: str, chance: str) -> str:
    return _(
        "Counting the usual rates too, the chance of {name} is {chance}.", name=name, chance=chance
    )


def _possibility(report: Report, row: Row, name: str, in_play: bool = True) -> Possibility:
    interval, bayes = row.figures.get("ds"), row.figures.get("bayes")
    parts = []
    if interval and report.network:
        parts.append(_("chance {chance}", chance=percent(interval[0])))
    elif interval:
        rough = bool(report.errors["ds"])
        support, against = percent(interval[0], rough), percent(1 - interval[1], rough)
        parts.append(_("{support} for, {against} against", support=support, against=against))
    if bayes:
        parts.append(_("chance {chance}", chance=percent(bayes[0], bool(report.errors["bayes"]))))
    chance = bayes[0] if bayes else None
    return Possibility(name, row.query.text, interval, chance, " · ".join(parts), in_play)


def percent(figure: float, estimated: bool = False) -> str:
    """To the nearest whole. Only nothing is 0%, and only everything is 100%."""
    figure = round(figure, 12)  # 1 - Pl may be rounding noise
    with digits(2):
        text = decimal(figure) if 0.01 <= figure <= 0.99 or figure in (0, 1) else None
    whole = str(int(re.sub(r"\D", "", text))) if text else "<1" if figure < 0.5 else ">99"
    return f"{'~' * estimated}{whole}%"


def decimal_mark() -> str:
    return with_local_marks(".")


def number(figure: float) -> str:
    return with_local_marks(write_number(figure))


def readable(name: str) -> str:
    """A name that has no label: `flat_battery` is shown as `Flat battery`, and `pH` as it is."""
    return _capitalised(re.sub(r"(?<=\w)_(?=\w)", " ", name))


def _capitalised(words: str) -> str:
    return words[:1].upper() + words[1:] if words.partition(" ")[0].islower() else words


def title(variable: Variable) -> str:
    return (
        readable(variable.name) if variable.title == variable.name else _capitalised(variable.title)
    )


def question(variable: Variable) -> str:
    """Its `ask`, unless that only echoes its name."""
    if variable.ask is None or variable.ask.rstrip("?") == variable.name:
        is_yes_no = variable.yes is not None and not title(variable).endswith("?")
        return _("{sign}?", sign=title(variable)) if is_yes_no else title(variable)
    return variable.ask


def value_names(variable: Variable) -> dict[str, str]:
    """Each value's label or, failing that, its name. Two that look alike keep their codes."""
    names = {value: readable(value) for value in variable.values}
    if variable.yes is not None:
        names[variable.values[variable.yes]] = _("Yes")
        names[variable.values[1 - variable.yes]] = _("No")
    names |= {value: _capitalised(label) for value, label in value_labels(variable).items()}
    if len(set(names.values())) == len(names):
        return names
    shown = list(names.values())
    return {v: f"{name} ({v})" if shown.count(name) > 1 else name for v, name in names.items()}
