"""Figures, lists and verdicts in words. The text is plain, for any view to escape its own way."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from decimal import ROUND_HALF_UP, Context, Decimal

from evshell.consult.report import HIGH_CONFLICT, Report
from evshell.consult.verdict import Verdict
from evshell.language.model import Mode
from evshell.language.variables import Variable
from evshell.words import in_words

listed = in_words
MODE_NAMES: dict[Mode, str] = {
    "ds": "Dempster-Shafer",
    "bayes": "Bayes",
    "cf": "Certainty factors",
}
_SOLE_BEST: dict[Mode, str] = {
    "ds": "the evidence points to {}; nothing else is in the running",
    "bayes": "the most probable value is {}",
    "cf": "the value with the highest factor is {}",
}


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
    places = _digits.get() or places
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
            return f"{rounded:zf}"
    return (">0." if number > 0 else "<-0.") + "9" * most


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def value_names(frame: Variable) -> dict[str, str]:
    """Each value as people read it: a code is followed by its label."""
    pairs = zip(frame.values, frame.labels or frame.values, strict=True)
    return {
        value: value if label in (value, "") else f"{value} ({label})" for value, label in pairs
    }


def verdict_sentence(verdict: Verdict | None) -> str:
    if verdict is None:
        return "none, for want of figures."
    frame, names = verdict.frame.name, value_names(verdict.frame)
    if verdict.nothing_known and verdict.mode == "bayes":
        return f"all values of {frame} are equally probable."
    if verdict.nothing_known:
        return f"nothing is known about {frame}{', so it is undecided' * verdict.undecided}."
    if verdict.undecided:
        return f"{frame} is undecided: neither yes nor no has belief above 0.5."
    best = [names[value] for value in verdict.best]
    rivals = [names[value] for value in verdict.running]
    if len(best) > 1:
        lead = f"{listed(best)} are tied"
    elif rivals:
        lead = f"{best[0]} leads"
    else:
        lead = _SOLE_BEST[verdict.mode].format(best[0])
    if rivals:
        return f"{lead}; {listed(rivals)} {'are' if rivals[1:] else 'is'} still in the running."
    return f"{lead}."


def conflict_sentence(report: Report) -> str:
    conflict = report.conflict
    if conflict is None:
        return "not computed in this mode."
    if report.total_conflict:
        return "total. These rules and answers cannot all be right; `--mode ds` names the clash."
    figure = decimal(conflict)
    if conflict > 0.999:  # never shown as 1, which would be total
        figure = "almost 1" if conflict > 0.999999 else f"{conflict:.6g}"
    if not report.exact:
        figure += " (approximate)"
    if conflict < HIGH_CONFLICT:
        return figure
    return (
        f"{figure}, which is high. The sources largely contradict each other, "
        "and the figures rest on the part where they agree."
    )


def caveats(report: Report) -> list[str]:
    """What a reader must know to trust the figures: estimates, assumptions and gaps."""
    sentences = []
    if not report.exact:
        sentences.append(
            "Approximate: exact inference is out of reach here, so figures marked ~ are "
            f"estimated by sampling, to within {report.error:.2g} (95% bound)."
        )
    if report.even_odds:
        sentences.append(f"Bayes assumed even odds for {listed(report.even_odds, 8)} (no prior).")
    return [*sentences, *report.gaps]
