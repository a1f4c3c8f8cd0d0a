"""Rules, answers, sets and figures in plain English."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from evshell.consult.explanations.contributors import Contributor, Interval, Observation
from evshell.consult.report import HIGH_CONFLICT
from evshell.language import phrasing
from evshell.language.expressions import Constant
from evshell.language.model import Query, Source
from evshell.language.phrasing import (
    brief,
    expression_words,
    proposition_words,
    query_words,
    source_name,
    source_words,
)
from evshell.language.propositions import (
    TRUE,
    negate,
)
from evshell.render.document import Bar, Paragraph
from evshell.render.wording import counted, estimate

MOST_IN_A_SENTENCE = 3  # claims


@dataclass(frozen=True, slots=True)
class FigureWriter:
    """Writes figures, and marks them if they are estimates."""

    error: float = 0.0
    places: int = 3

    def __call__(self, figure: float) -> str:
        return estimate(figure, self.error, self.places)

    def interval(self, interval: Interval) -> str:
        return f"[{self(interval[0])}, {self(interval[1])}]"

    def bar(self, label: str, bel: float, pl: float) -> Bar:
        return Bar(label, bel, pl, (self(bel), self(pl)))

    def conflict(self, conflict: float) -> str:
        """Of a conflict that is not total."""
        return "almost 1" if conflict > 0.999999 else self(conflict)

    def closing(self, conflict: float = 0.0) -> Iterator[Paragraph]:
        """What the reader is told unasked."""
        if conflict >= HIGH_CONFLICT:
            yield Paragraph(
                f"Take care: the conflict is {self.conflict(conflict)}, which is high. That share "
                "of the evidence is set aside, and the figures rest on the remainder. The "
                "`conflict` explanation says where it comes from.",
                "warning",
            )
        if self.error:
            yield Paragraph(
                f"Figures marked ~ are estimated by sampling, to within {self.error:.2g} "
                "(95% bound). Differences smaller than that may be chance.",
                "warning",
            )


def left_out(count: int, noun: str, remark: str = "") -> Iterator[Paragraph]:
    """Says that a list was shortened, if `count` is above 0."""
    if count > 0:
        yield Paragraph(f"... and {counted(count, noun)}{remark}.", "aside")


def quoted(query: Query) -> str:
    words = query_words(query)
    if words.count('"') == 2 and words.startswith('"'):  # a finding's label says it all
        return words.removesuffix(" applies")
    return words if '"' in words else f'"{words}"'


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def answer_words(given: Observation) -> str:
    return phrasing.answer_words(given.variable, given.answer)


def label(contributor: Contributor) -> str:
    """`rule chest`, `evidence at line 7` or `answer fever = yes`."""
    if isinstance(contributor, Observation):
        return f"answer {answer_words(contributor)}"
    return source_words(contributor)


def named_sentence(source: Source, masses: Sequence[float] = ()) -> str:
    """`Rule chest: If ...`, or `Evidence swab says that ...`."""
    if source.premise == TRUE:
        return _sentence(source, masses, f"{capital(label(source))} says that")
    if source_name(source) != source.name:  # a name made of codes only repeats the rule
        return source_sentence(source, masses)
    return f"{capital(label(source))}: {source_sentence(source, masses)}"


def source_sentence(source: Source, masses: Sequence[float] = ()) -> str:
    """A rule in plain English, without its name or its `because`.

    With `masses`, those of one case after reliability stand in place of the written ones.
    """
    if source.premise == TRUE:
        return _sentence(source, masses, "There is evidence that")
    return _sentence(source, masses, f"If {proposition_words(source.premise)}, then")


def source_parts(source: Source, masses: Sequence[float] = ()) -> tuple[str, tuple[str, ...]]:
    """A rule of many claims as an opening and a line for each; any other as its sentence."""
    if len(source.claims) <= MOST_IN_A_SENTENCE:
        return source_sentence(source, masses), ()
    opening = "It" if source.premise == TRUE else f"If {proposition_words(source.premise)}, it"
    pairs = zip(_strengths(source, masses), source.claims, strict=True)
    lines = (f"{s} that {proposition_words(claim.conclusion)}" for s, claim in pairs)
    return f"{opening} shares out its strength:", (*lines, *_reliability(source, masses))


def _strengths(source: Source, masses: Sequence[float]) -> list[str]:
    if masses:
        return [brief(mass) for mass in masses]
    return [expression_words(claim.mass) for claim in source.claims]


def _reliability(source: Source, masses: Sequence[float]) -> list[str]:
    if source.reliability == Constant(1):
        return []
    written = expression_words(source.reliability)
    return [
        f"That allows for its reliability of {written}."
        if masses
        else f"Its reliability is {written}."
    ]


def ratio_name(source: Source) -> str:
    return "LN" if source.name.endswith(", absent") else "LS"


def _ratio_sentence(source: Source, ratio: float, masses: Sequence[float], opening: str) -> str:
    """As it was written and, where masses are being told, as the mass that it stands for."""
    conclusion = source.claims[0].conclusion
    hypothesis = proposition_words(conclusion if ratio > 1 else negate(conclusion))
    sentences = [
        f"{opening} the odds that {hypothesis} are multiplied by {brief(ratio)} "
        f"({ratio_name(source)})."
    ]
    if masses:
        side = "for" if ratio > 1 else "against"
        sentences.append(f"That is a strength of {brief(masses[0])} {side} it.")
    return " ".join([*sentences, *_reliability(source, masses)])


def _sentence(source: Source, masses: Sequence[float], opening: str) -> str:
    if source.ratio is not None:
        return _ratio_sentence(source, source.ratio, masses, opening)
    claims = []
    for claim, strength in zip(source.claims, _strengths(source, masses), strict=True):
        weight = "certain" if strength == "1" else f"strength {strength}"
        claims.append(f"{proposition_words(claim.conclusion)} ({weight})")
    return " ".join([f"{opening} {', or else '.join(claims)}.", *_reliability(source, masses)])
