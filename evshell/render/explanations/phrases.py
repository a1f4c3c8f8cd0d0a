"""Rules, answers, sets and figures in plain words."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import reduce

from evshell.consult.explanations.contributors import Contributor, Interval, Observation
from evshell.consult.report import HIGH_CONFLICT
from evshell.language import phrasing
from evshell.language.expressions import Constant
from evshell.language.model import Query, Source
from evshell.language.phrasing import (
    brief,
    expression_words,
    finding_side,
    name_of,
    proposition_words,
    query_words,
)
from evshell.language.propositions import (
    TRUE,
    Is,
    mentioned,
    negate,
)
from evshell.language.source_names import source_name, source_words
from evshell.render.document import Bar, Paragraph
from evshell.render.wording import counted, estimate
from evshell.translation import _, marked, plural

MOST_IN_A_SENTENCE = 3  # claims


@dataclass(frozen=True, slots=True)
class FigureWriter:
    """Writes figures, and marks them if they are estimates."""

    error: float = 0.0
    places: int = 3

    def __call__(self, figure: float) -> str:
        return estimate(figure, self.error, self.places)

    def interval(self, interval: Interval) -> str:
        return _("[{bel}, {pl}]", bel=self(interval[0]), pl=self(interval[1]))

    def bar(self, label: str, bel: float, pl: float) -> Bar:
        return Bar(label, bel, pl, (self(bel), self(pl)))

    def conflict(self, conflict: float) -> str:
        """Of a conflict that is not total."""
        return _("almost 1") if conflict > 0.999999 else self(conflict)

    def closing(self, conflict: float = 0.0, is_ordinary: bool = False) -> Iterator[Paragraph]:
        """What the reader is told unasked."""
        if conflict >= HIGH_CONFLICT and not is_ordinary:
            text = _(
                "Take care: the conflict is {conflict}, which is high. That share of the evidence "
                "is set aside, and the figures rest on the remainder. The `conflict` explanation "
                "says where it comes from.",
                conflict=self.conflict(conflict),
            )
            yield Paragraph(text, "warning")
        if self.error:
            text = _(
                "Figures marked ~, < or > are estimated by sampling, to within {error} "
                "(95% bound). Differences smaller than that may be chance.",
                error=brief(self.error, 2),
            )
            yield Paragraph(text, "warning")


def and_more(one: str, several: str, count: int) -> Iterator[Paragraph]:
    """Says that a list was shortened, if it was. Like `counted`, it marks a message."""
    if count > 0:
        yield Paragraph(plural(one, several, count), "aside")


def left_out(count: int, noun: str, remark: str = "") -> Iterator[Paragraph]:
    """As `and_more`, for the explanations that no page shows, which are always in English."""
    if count > 0:
        yield Paragraph(f"... and {counted(count, noun)}{remark}.", "aside")


def quoted(query: Query) -> str:
    words, p = query_words(query), query.proposition
    if finding_side(p) and words == proposition_words(p):  # a finding's label says it all
        return name_of(mentioned(p)[0])
    if '"' in words and not query.label and isinstance(p, Is):
        words = proposition_words(p)  # without the marks that the language needs around a name
    return words if '"' in words else f'"{words}"'


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def answer_words(given: Observation) -> str:
    return phrasing.answer_words(given.variable, given.answer)


def label(contributor: Contributor) -> str:
    """`rule chest`, `evidence at line 7` or `answer fever = yes`."""
    if isinstance(contributor, Observation):
        return _("answer {answer}", answer=answer_words(contributor))
    return source_words(contributor)


def named_sentence(source: Source, masses: Sequence[float] = ()) -> str:
    """`Rule chest: If ...`, or `Evidence swab says that ...`."""
    if source.premise == TRUE:
        who, claims = capital(label(source)), _claims(source, masses)
        said = _("{source} says that {claims}.", source=who, claims=claims)
        return " ".join([said, *_remarks(source, masses)])
    if source_name(source) != source.name:  # a name made of codes only repeats the rule
        return source_sentence(source, masses)
    return f"{capital(label(source))}: {source_sentence(source, masses)}"


def source_sentence(source: Source, masses: Sequence[float] = ()) -> str:
    """A rule in plain words, without its name or its `because`.

    With `masses`, those of one case after reliability stand in place of the written ones.
    """
    claims = _claims(source, masses)
    if source.premise == TRUE:
        said = _("There is evidence that {claims}.", claims=claims)
    else:
        premise = proposition_words(source.premise)
        said = _("If {premise}, then {claims}.", premise=premise, claims=claims)
    return " ".join([said, *_remarks(source, masses)])


def source_parts(source: Source, masses: Sequence[float] = ()) -> tuple[str, tuple[str, ...]]:
    """A rule of many claims as an opening and a line for each; any other as its sentence."""
    if len(source.claims) <= MOST_IN_A_SENTENCE:
        return source_sentence(source, masses), ()
    if source.premise == TRUE:
        opening = _("It shares out its strength:")
    else:
        premise = proposition_words(source.premise)
        opening = _("If {premise}, it shares out its strength:", premise=premise)
    lines = (
        _("{strength} that {claim}", strength=strength, claim=proposition_words(claim.conclusion))
        for strength, claim in zip(_strengths(source, masses), source.claims, strict=True)
    )
    return opening, (*lines, *_remarks(source, masses))


def _strengths(source: Source, masses: Sequence[float]) -> list[str]:
    if masses:
        return [brief(mass) for mass in masses]
    return [expression_words(claim.mass) for claim in source.claims]


def ratio_name(source: Source) -> str:
    return "LN" if source.name.endswith(", absent") else "LS"


def _claims(source: Source, masses: Sequence[float]) -> str:
    """What a source concludes, as a clause. A ratio is told as it was written."""
    if source.ratio is not None:
        conclusion = source.claims[0].conclusion
        return _(
            "the odds that {claim} are multiplied by {ratio} ({kind})",
            claim=proposition_words(conclusion if source.ratio > 1 else negate(conclusion)),
            ratio=brief(source.ratio),
            kind=ratio_name(source),
        )
    claims = []
    for claim, strength in zip(source.claims, _strengths(source, masses), strict=True):
        is_certain = strength == "1"
        form = (
            marked("{claim} (certain)") if is_certain else marked("{claim} (strength {strength})")
        )
        claims.append(_(form, claim=proposition_words(claim.conclusion), strength=strength))
    return reduce(lambda a, b: _("{first}, or else {second}", first=a, second=b), claims)


def _remarks(source: Source, masses: Sequence[float]) -> Iterator[str]:
    """The mass that a ratio stands for, where masses are being told; and the reliability."""
    if source.ratio is not None and masses:
        if source.ratio > 1:
            yield _("That is a strength of {strength} for it.", strength=brief(masses[0]))
        else:
            yield _("That is a strength of {strength} against it.", strength=brief(masses[0]))
    if source.reliability != Constant(1):
        written = expression_words(source.reliability)
        if masses:
            yield _("That allows for its reliability of {reliability}.", reliability=written)
        else:
            yield _("Its reliability is {reliability}.", reliability=written)
