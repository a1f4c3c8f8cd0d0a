"""The textbook's tables: Bayes's rule, MB and MD, and every subset of a frame."""

from collections.abc import Iterator, Sequence
from math import inf

from evshell.consult.explanations.bayes import BayesSteps, Factor
from evshell.consult.explanations.compare import CertaintySteps
from evshell.consult.explanations.subsets import Subsets
from evshell.language.model import Source
from evshell.language.phrasing import brief, name_of, proposition_words, values_named
from evshell.language.propositions import Is
from evshell.render.document import Block, Heading, Paragraph, Table
from evshell.render.explanations.compare import arithmetic_blocks
from evshell.render.explanations.phrases import FigureWriter, label, left_out, ratio_name
from evshell.render.wording import counted
from evshell.words import in_words

MOST_VALUES, MOST_MEASURES = 8, 20
_PRIORS = {
    "prior": "The prior is the file's own.",
    "even": "The file gives this frame no prior, so its values start even.",
    "network": "This is a Bayesian network: the prior is what it gives before any answer.",
}


def bayes_blocks(steps: BayesSteps) -> Iterator[Block]:
    figure = FigureWriter(steps.error, 4)
    yield Heading(f"Bayes's rule for {name_of(steps.frame)}")
    yield Paragraph(
        "Multiply each value's prior, P(H), by its likelihood, P(E|H), and divide by the total, "
        f"P(E). That gives its posterior, P(H|E). {_PRIORS[steps.start]}"
    )
    by_chance = sorted(range(len(steps.values)), key=lambda place: -steps.posterior[place])
    shown, others = sorted(by_chance[:MOST_VALUES]), by_chance[MOST_VALUES:]
    names = values_named(steps.frame, [steps.values[place] for place in shown])
    if steps.factors:
        yield Paragraph(_about_likelihoods(steps))
        rows = [
            (_named(factor), *(_short(factor.likelihoods[place], steps.error) for place in shown))
            for factor in steps.factors
        ]
        yield Table(("likelihood from", *names), rows, "l" + "r" * len(names), split=True)
    else:
        yield Paragraph("No evidence tells the values apart, so the prior stands.")
    yield _posteriors(steps, dict(zip(shown, names, strict=True)), others, figure)
    if len(steps.values) == 2 and steps.factors and _has_ratios(steps):
        yield from _odds(steps, figure)
    yield from figure.closing()


def _short(number: float | None, error: float = 0.0) -> str:
    """To four significant figures, since likelihoods and odds may be of any size."""
    if number is None:
        return "-"
    return "infinite" if number == inf else "~" * bool(error) + brief(number)


def _about_likelihoods(steps: BayesSteps) -> str:
    if steps.start == "network":
        text = "Each row is the chance of an answer, given the value and the answers above it."
    else:
        text = (
            "Each row says how far some evidence allows each value: its plausibility, which "
            "serves here as P(E|H)."
        )
    if any(factor.relative for factor in steps.factors):
        text += " In a row marked *, only the ratios between the figures count."
    return text + " The rows multiply." * (len(steps.factors) > 1)


def _named(factor: Factor) -> str:
    labels = [label(each) for each in factor.contributors]
    name = in_words(labels, 3) if labels else "the rest, taken together"
    match factor.contributors:
        case [Source(ratio=float(ratio)) as rule]:
            whole = any(abs((each or 0) - ratio) <= 1e-6 * ratio for each in factor.likelihoods)
            name += f" ({ratio_name(rule)} {brief(ratio)}{'' if whole else ', discounted'})"
    return name + " *" * factor.relative


def _posteriors(
    steps: BayesSteps, names: dict[int, str], others: Sequence[int], figure: FigureWriter
) -> Table:
    def row(name: str, places: Sequence[int], likelihood: float | None = None) -> tuple[str, ...]:
        prior, product, posterior = (
            sum(column[place] for place in places)
            for column in (steps.prior, steps.products, steps.posterior)
        )
        middle = "" if likelihood is None else _short(likelihood, steps.error)
        before = _short(prior, steps.error * (steps.start == "network"))
        return name, before, middle, _short(product, steps.error), figure(posterior)

    rows = [row(name, [place], steps.likelihood[place]) for place, name in names.items()]
    if others:
        rows.append(row(counted(len(others), "other"), others))
    rows.append(("total", "", "", _short(steps.total, steps.error), ""))
    headings = (name_of(steps.frame), "prior", "likelihood", "product", "posterior")
    return Table(headings, rows, "lrrrr")


def _has_ratios(steps: BayesSteps) -> bool:
    if steps.start == "network":  # whose rows are answers, and whose rules may be very many
        return any(factor.relative for factor in steps.factors)
    contributors = (each for factor in steps.factors for each in factor.contributors)
    return any(isinstance(each, Source) and each.ratio is not None for each in contributors)


def _odds(steps: BayesSteps, figure: FigureWriter) -> Iterator[Block]:
    first = steps.values.index("yes") if "yes" in steps.values else 0
    yield Paragraph(
        f'The same in odds, on "{proposition_words(Is(steps.frame, 1 << first))}". Each ratio '
        "multiplies the odds O, and the probability is O / (1 + O)."
    )
    good, bad = steps.prior[first], steps.prior[1 - first]
    rows = [("prior", "", _short(_ratio(good, bad)), figure(good))]
    for factor in steps.factors:
        above, below = factor.likelihoods[first] or 0, factor.likelihoods[1 - first] or 0
        total = good * above + bad * below
        good, bad = good * above / total, bad * below / total
        ratio = None if None in factor.likelihoods else _ratio(above, below)
        odds = _short(_ratio(good, bad), steps.error)
        rows.append((_named(factor).rstrip(" *"), _short(ratio, steps.error), odds, figure(good)))
    yield Table(("after", "ratio", "odds", "probability"), rows, "lrrr")


def _ratio(above: float, below: float) -> float:
    return above / below if below else inf


def certainty_blocks(steps: CertaintySteps) -> Iterator[Block]:
    yield from arithmetic_blocks(steps.arithmetic)
    if not steps.measures:
        return
    yield Paragraph(
        "The measure of belief, MB, pools what speaks for a value by a + b - ab. The measure of "
        "disbelief, MD, pools what speaks against it. CF = (MB - MD) / (1 - min(MB, MD))."
    )
    figure, rows = FigureWriter(), []
    for each in steps.measures[-MOST_MEASURES:]:
        claim = proposition_words(Is(each.frame, 1 << each.frame.values.index(each.value)))
        factor = "none" if each.cf is None else figure(each.cf)
        rows.append((claim, figure(each.mb), figure(each.md), factor))
    yield Table(("", "MB", "MD", "CF"), rows, "lrrr")
    yield from left_out(len(steps.measures) - MOST_MEASURES, "earlier value")


def subset_blocks(found: Subsets) -> Iterator[Block]:
    frame, figure = found.frame, FigureWriter(places=4)
    yield Heading(f"Every subset of {name_of(frame)}")
    yield Paragraph(
        f"The frame of discernment Θ has {counted(len(frame.values), 'value')}, so its power set "
        f"has {len(found.subsets)} members. Those with a mass m above 0 are the focal elements. "
        "Bel(A) adds the masses of the sets inside A, and Pl(A) those of the sets that meet A."
    )
    rows = []
    for each in found.subsets:
        name = "Θ = " * (each.values == frame.values)
        name += f"{{{', '.join(values_named(frame, each.values))}}}"
        rows.append((name, figure(each.mass), figure(each.bel), figure(each.pl)))
    yield Table(("A", "m(A)", "Bel(A)", "Pl(A)"), rows, "lrrr")
    yield from FigureWriter(found.error).closing(found.conflict, found.ordinary_conflict)
