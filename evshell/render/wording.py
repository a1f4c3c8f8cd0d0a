"""Figures, lists and verdicts in words. The text is plain, for any view to escape its own way."""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import replace
from decimal import ROUND_HALF_UP, Context, Decimal
from math import ceil, floor

from evshell.consult.notes import Amount
from evshell.consult.report import HIGH_CONFLICT, Report
from evshell.consult.verdict import Verdict
from evshell.errors import option
from evshell.language.model import Mode
from evshell.language.phrasing import (
    brief,
    either,
    is_labelled,
    name_of,
    proposition_words,
    subject_of,
    value_names,
)
from evshell.language.variables import Variable
from evshell.language.writing import write_proposition
from evshell.translation import _, in_english, marked, with_local_marks
from evshell.words import in_words

MODE_NAMES: dict[Mode, str] = {
    "ds": "Dempster-Shafer",
    "bayes": "Bayes",
    "cf": marked("Certainty factors"),
}

# Each is a whole clause, so that it can be translated. A verdict is one or more, joined by `;`.
VERDICTS = {
    "no figures": marked("none, for want of figures"),
    "nothing_known": marked("nothing is known about {frame}"),
    "nothing_known yes/no": marked("nothing is known about {frame}, so it is undecided"),
    "nothing_known bayes": marked("all values of {frame} are equally probable"),
    "cancelled": marked("the evidence for and against cancels out"),
    "undecided": marked("{frame} is undecided: neither yes nor no has belief above 0.5"),
    "too_close": marked("too close to call: within the estimate's error, {contenders} could lead"),
    "too_close yes/no": marked(
        "too close to call: within the estimate's error, {frame} may be undecided"
    ),
    "tied": marked("{best} are tied"),
    "narrow": marked("{best} leads narrowly"),
    "ds certain": marked("the evidence leaves only {best}"),
    "ds strong": marked("the evidence points to {best}; nothing else is in the running"),
    "ds moderate": marked("the evidence favours {best}, but leaves room for doubt"),
    "ds weak": marked("{best} leads"),
    "ds weak alone": marked("{best} leads, though its belief is not above 0.5"),
    "ds faint": marked("{best} leads, but with little support"),
    "ds none": marked("{best} is the least doubted, but has no support of its own"),
    "bayes": marked("the most probable value is {best}"),
    "bayes narrow": marked("the most probable value is {best}, but it leads narrowly"),
    "bayes weak": marked(
        "the most probable value is {best}, though its probability is not above 0.5"
    ),
    "cf": marked("the value with the highest factor is {best}"),
    "cf faint": marked("the value with the highest factor is {best}, but that factor is small"),
    "cf none": marked("no value has a positive factor"),
    "rival": marked("{rivals} is still in the running"),
    "rivals": marked("{rivals} are still in the running"),
    "set": marked("the best-supported finding is {set}, with belief {bel}"),
    "set tied": marked("the evidence does not choose between them"),
    "reversed": marked(
        "the evidence alone puts {best} first, but the prior reverses that and favours {new}"
    ),
    "reversed elsewhere": marked(
        "the evidence alone puts {best} first, but Bayes, which counts the priors, favours {new}"
    ),
}
_MOST_NAMED = 5  # values in a list
_MOST_CAVEATS = 3  # of one kind

MOST_DIGITS = 14  # a float's last two digits are rounding noise
_PLACES_NEAR_ONE = 6
_digits: ContextVar[int | None] = ContextVar("digits", default=None)


@contextmanager
def digits(places: int | None) -> Iterator[None]:
    """Write figures to this many decimal places, in this thread and until the block ends."""
    token = _digits.set(places)
    try:
        yield
    finally:
        _digits.reset(token)


def decimal(figure: float, places: int = 3) -> str:
    """A figure to `places` decimals, or to those set by `digits`. Halves round away from 0.

    Only 0 looks like 0, and only 1 like 1: 1.4e-8 and 0.99998 get the digits that they need.
    """
    return with_local_marks(_rounded(figure, _digits.get() or places))


def _rounded(figure: float, places: int) -> str:
    # 0.85 * 0.75 falls a hair short of 0.6375 in binary. Dropping the noise restores the half.
    number = Decimal(f"{figure:.{MOST_DIGITS}g}")
    if not number.is_finite():
        return str(figure)
    if 0 < abs(number) < Decimal(f"1e-{places}"):
        small = Context(max(2, places - 1), ROUND_HALF_UP).normalize(number)
        return f"{small:f}" if small.adjusted() >= -4 else f"{small:e}"
    most = max(places, _PLACES_NEAR_ONE)
    for shown in range(places, most + 1):
        rounded = number.quantize(Decimal(f"1e-{shown}"), context=Context(400, ROUND_HALF_UP))
        if abs(rounded) != 1 or abs(number) >= 1:
            return f"{rounded or abs(rounded):f}"  # Pyodide lacks the `z` option for a Decimal
    return (">0." if number > 0 else "<-0.") + "9" * most


def trimmed(figure: float) -> str:
    """As `decimal` writes it, with no trailing zeros."""
    text = _rounded(figure, _digits.get() or 3)
    return with_local_marks(text if "e" in text else text.rstrip("0").rstrip("."))


def estimate(figure: float, error: float, places: int = 3) -> str:
    """A share that is marked if it has an error. Near 0 or 1, only a bound is known of it."""
    if not error:
        return decimal(figure, places)
    scale = 10 ** (_digits.get() or places)
    if 0 <= figure < error and figure + error < 0.5:
        return "<" + decimal(ceil((figure + error) * scale) / scale, places)
    if figure > 1 - error and figure - error > 0.5:
        return ">" + decimal(floor((figure - error) * scale) / scale, places)
    return "~" + decimal(figure, places)


def frames_named(report: Report, names: Sequence[str], most: int = _MOST_NAMED) -> str:
    return in_words([name_of(report.variables[name]) for name in names], most)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def value_labels(frame: Variable) -> dict[str, str]:
    """The label of each value that has one."""
    pairs = zip(frame.values, frame.labels or (), strict=False)
    return {value: label for value, label in pairs if label not in (value, "")}


def set_name(frame: Variable, values: Collection[str]) -> str:
    """A set of values or, if it is long and they are few, the values outside it."""
    names, inside = value_names(frame), set(values)
    outside = [name for value, name in names.items() if value not in inside]
    if len(outside) <= _MOST_NAMED - 2 < len(inside):
        return _("anything but {values}", values=either(outside, _MOST_NAMED))
    return either([names[value] for value in values], _MOST_NAMED)


def verdict_sentence(verdict: Verdict | None) -> str:
    if verdict is None:
        return _(VERDICTS["no figures"]) + "."
    frame, names = verdict.frame, value_names(verdict.frame)

    def named(values: Sequence[str], join: Callable[[list[str]], str] = in_words) -> str:
        return join([names[value] for value in values]) if values else ""

    words = {
        "frame": name_of(frame),
        "best": named(verdict.best),
        "rivals": named(_rivals(verdict)),
        "contenders": named(verdict.running, either),
    }
    if verdict.reversal:
        words["new"] = named(verdict.reversal.best)
    if leading := verdict.leading_set:
        words |= {"set": set_name(frame, leading.values), "bel": decimal(leading.bel)}
    clauses = (_(VERDICTS[key], **words) for key in _clauses(verdict))
    return f"{'; '.join(clauses)}."


def _clauses(verdict: Verdict) -> list[str]:
    """The keys in VERDICTS of what there is to say."""
    if verdict.precise:  # it reads as a probability does
        kind = "nothing_known" if verdict.undecided else verdict.kind
        verdict = replace(verdict, mode="bayes", kind=kind, undecided=False)
    leading = verdict.leading_set
    opening = ["set"] if leading else []
    if verdict.reversal:
        return [*opening, "reversed" if verdict.reversal.by_own_prior else "reversed elsewhere"]
    if not verdict.best:
        special = f"{verdict.kind} {'yes/no' if verdict.undecided else verdict.mode}"
        return [special if special in VERDICTS else verdict.kind]
    main = "set tied" if leading and leading.values == verdict.best else _main_clause(verdict)
    if rivals := _rivals(verdict):
        return [*opening, main, "rivals" if rivals[1:] else "rival"]
    return [*opening, main]


def _rivals(verdict: Verdict) -> Sequence[str]:
    """The values in the running, but for those that a set with most of the belief leaves out."""
    leading = verdict.leading_set
    if leading and leading.bel > 0.5:
        inside = set(leading.values)
        return [value for value in verdict.running if value in inside]
    return verdict.running


def _main_clause(verdict: Verdict) -> str:
    match verdict.mode, verdict.kind, verdict.strength:
        case "cf", _, "none":
            return "cf none"
        case _, "tied", _:
            return "tied"
        case "ds" | "cf", _, "none" | "faint":
            return f"{verdict.mode} {verdict.strength}"
        case "bayes", "narrow", _:
            return "bayes narrow"
        case _, "narrow", _:
            return "narrow"
        case "ds", _, "weak" if not verdict.running:
            return "ds weak alone"
        case "ds", _, strength:
            return f"ds {strength}"
        case "bayes", _, "faint" | "weak":
            return "bayes weak"
    return verdict.mode


def amount_sentence(amount: Amount) -> str:
    """`Body mass index: 24.221`, or why there is no figure."""
    name = amount.quantity.label or amount.quantity.name
    if amount.value is not None:
        return f"{name}: {trimmed(amount.value)}"
    if amount.missing:
        missing = in_words([name_of(variable) for variable in amount.missing])
        return _("{name}: not known without {missing}", name=name, missing=missing)
    return _("{name}: undefined for these answers", name=name)


def conflict_sentence(report: Report) -> str:
    conflict = report.conflict
    if conflict is None:
        return "not computed in this mode."
    if report.total_conflict:
        ds = option("`--mode ds`", '`mode="ds"`')
        return f"total. These rules and answers cannot all be right; {ds} names the clash."
    figure = _conflict_figure(conflict, report.errors.get("ds", 0.0))
    if report.network and conflict:
        return _("{figure}. In a network, this only says how rare such a case is.", figure=figure)
    if report.fitted and conflict >= HIGH_CONFLICT:
        return _(
            "{figure}. In fitted rules that is ordinary, and the figures allow for it.",
            figure=figure,
        )
    if not report.high_conflict:
        return figure
    if report.opposed:
        return _(
            "{figure}, which is high. Some sources contradict each other, "
            "and the figures rest on the part where they agree.",
            figure=figure,
        )
    return _(
        "{figure}, which is high. That share of the mass was set aside, and the figures rest on "
        "what is left. Spread masses or a surprising answer can be enough to cause this.",
        figure=figure,
    )


def _conflict_figure(conflict: float, error: float) -> str:
    figure = estimate(conflict, error).removeprefix("~")
    if _rounded(conflict, _digits.get() or 3).startswith(("1.0", ">")):  # only total conflict is 1
        figure = _("almost 1")
    return _("{figure} (approximate)", figure=figure) if error else figure


def caveats(report: Report) -> list[str]:
    """What a reader must know to trust the figures: estimates, assumptions and gaps."""
    return [*_assumptions(report), *_filled_gaps(report), *_withheld(report), *report.gaps]


def _assumptions(report: Report) -> Iterator[str]:
    if not report.exact:
        yield _(
            "Approximate: exact inference is out of reach here, so figures marked ~, < or > are "
            "estimated by sampling, to within {error} (95% bound).",
            error=brief(report.error, 2),
        )
    if report.unused_priors:
        frames = frames_named(report, report.unused_priors)
        yield _(
            "These figures leave out the prior on {frames}; only Bayes counts it.", frames=frames
        )
    if report.even_odds:
        frames = frames_named(report, report.even_odds, 8)
        yield _("Bayes assumed even odds for {frames} (no prior).", frames=frames)


def _filled_gaps(report: Report) -> Iterator[str]:
    for gap in report.uncovered[:_MOST_CAVEATS]:
        conditions = [
            _("{cause} is {values}", cause=subject_of(cause), values=set_name(cause, values))
            for cause, values in gap.causes.items()
        ]
        yield _(
            "No rule says what {effect} is when {conditions}, so there Bayes "
            "took each of its values to be fully possible (a likelihood of 1).",
            effect=subject_of(gap.effect),
            conditions=in_words(conditions),
        )
    if more := report.uncovered[_MOST_CAVEATS:]:
        effects = in_words(list(dict.fromkeys(name_of(gap.effect) for gap in more)))
        yield _("Bayes filled other gaps in the rules for {effects} likewise.", effects=effects)


def _withheld(report: Report) -> Iterator[str]:
    for each in report.withheld:
        p = each.note.proposition
        subject = f"`{write_proposition(p)}`"
        if is_labelled(p) or not in_english():
            subject = _("the finding that {claim}", claim=proposition_words(p))
        yield _(
            "The note on {subject} is withheld: with the priors, its probability is only {chance}.",
            subject=subject,
            chance=decimal(each.probability),
        )
