"""Rules, answers, sets and figures in plain English."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from evshell.consult.explanations.contributors import Contributor, Interval, Observation
from evshell.consult.report import HIGH_CONFLICT
from evshell.language.expressions import Constant
from evshell.language.model import Answer, Query, Source
from evshell.language.propositions import (
    TRUE,
    And,
    AtLeast,
    Compare,
    Is,
    Or,
    Proposition,
    Relation,
    mentioned,
    tidy,
)
from evshell.language.variables import Variable
from evshell.language.writing import write_expression, write_number, write_proposition
from evshell.render.document import Bar, Paragraph
from evshell.render.wording import counted, decimal, listed

_COMPARISONS = {
    "<": "is below",
    "<=": "is at most",
    ">": "is above",
    ">=": "is at least",
    "=": "equals",
    "!=": "differs from",
}

MOST_IN_A_SENTENCE = 3  # claims


@dataclass(frozen=True, slots=True)
class FigureWriter:
    """Writes figures, and marks them if they are estimates."""

    error: float = 0.0
    places: int = 3

    def __call__(self, figure: float) -> str:
        return "~" * bool(self.error) + decimal(figure, self.places)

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


def brief(figure: float, digits: int = 4) -> str:
    """A strength as one would type it: with no trailing zeros, and never rounded to 1."""
    text = f"{figure:.{digits}g}"
    return f"{figure:.14g}" if text.lstrip("-") == "1" else text


def quoted(query: Query) -> str:
    return query.text if '"' in query.text else f'"{query.text}"'


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def either(names: Sequence[str], most: int = 6) -> str:
    """`a, b or c`, or the first few and a count of the others."""
    if len(names) > most:
        names = [*names[: most - 2], f"one of {len(names) - most + 2:,} others"]
    *others, last = names
    return f"{', '.join(others)} or {last}" if others else last


def set_words(frame: Variable, values: Sequence[str]) -> str:
    """`flu or cold`, `anything but flu`, or `anything`."""
    if len(values) == len(frame.values):
        return "anything"
    outside = fewer_outside(frame, values)
    return f"anything but {either(outside)}" if outside else either(values)


def fewer_outside(frame: Variable, values: Sequence[str]) -> list[str]:
    """The values that a large set leaves out, if those are the shorter way to name it."""
    inside = set(values)
    outside = [value for value in frame.values if value not in inside]
    return outside if len(values) > max(4, len(outside)) else []


def proposition_words(p: Proposition) -> str:
    if isinstance(p, Is):
        name, named = p.variable.name, p.variable.named(p.holds)
        if len(named) in (0, len(p.variable.values)):
            return write_proposition(p)
        if p.negated and p.variable.yes is None:
            first, *others = denied = p.variable.named(p.mask)
            if len(others) > 1:
                return f"{name} is none of {listed(denied, 6)}"
            return (
                f"{name} is neither {first} nor {others[0]}" if others else f"{name} is not {first}"
            )
        return f"{name} is {set_words(p.variable, named)}"
    if isinstance(p, Compare | Relation):
        text = " ".join(_comparison(p))
        return f"it is false that {text}" if isinstance(p, Relation) and p.negated else text
    if isinstance(p, AtLeast):
        return f"at least {p.needed} of these hold ({'; '.join(map(proposition_words, p.parts))})"
    if len(mentioned(p)) == 1:
        if isinstance(joined := tidy(p), Is) and isinstance(p, Or):
            return proposition_words(joined)
        if span := _range(p):
            return span
    parts = (
        f"({proposition_words(part)})" if isinstance(part, And | Or) else proposition_words(part)
        for part in p.parts
    )
    return (" and " if isinstance(p, And) else " or ").join(parts) or write_proposition(p)


def _comparison(p: Compare | Relation) -> tuple[str, str]:
    """Its subject, and what it says of it."""
    left, right, operator = p.left, p.right, p.operator
    if isinstance(left, Constant):
        left, right, operator = right, left, operator.translate(str.maketrans("<>", "><"))
    return write_expression(left), f"{_COMPARISONS[operator]} {write_expression(right)}"


def _range(p: And | Or) -> str | None:
    """`aspect is above 112 and below 248`."""
    said = [_comparison(part) for part in p.parts if isinstance(part, Compare)]
    if not isinstance(p, And) or len(said) != 2 or len(p.parts) != 2:
        return None
    (subject, first), (other, second) = said
    alike = subject == other and first.startswith("is ")
    return f"{subject} {first} and {second.removeprefix('is ')}" if alike else None


def answer_words(given: Observation) -> str:
    name, answer = given.variable.name, given.answer
    if answer is None:
        return f"{name} is unanswered"
    if not isinstance(answer, Answer):
        return f"{name} = {write_number(answer)}"
    doubt = f" ({brief(answer.confidence)} sure)" if answer.confidence < 1 else ""
    return f"{name} = {either(given.variable.named(answer.mask))}{doubt}"


def label(contributor: Contributor) -> str:
    """`rule chest`, `evidence at line 7` or `answer fever = yes`."""
    if isinstance(contributor, Observation):
        return f"answer {answer_words(contributor)}"
    placed = contributor.span and contributor.name.startswith(f"line {contributor.span.line}")
    kind = "evidence" if contributor.premise == TRUE else "rule"
    return f"{kind} {'at ' if placed else ''}{contributor.name}"


def named_sentence(source: Source, masses: Sequence[float] = ()) -> str:
    """`Rule chest: If ...`, or `Evidence swab says that ...`."""
    if source.premise == TRUE:
        return _sentence(source, masses, f"{capital(label(source))} says that")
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
    return [write_expression(claim.mass) for claim in source.claims]


def _reliability(source: Source, masses: Sequence[float]) -> list[str]:
    if source.reliability == Constant(1):
        return []
    written = write_expression(source.reliability)
    return [
        f"That allows for its reliability of {written}."
        if masses
        else f"Its reliability is {written}."
    ]


def _sentence(source: Source, masses: Sequence[float], opening: str) -> str:
    claims = []
    for claim, strength in zip(source.claims, _strengths(source, masses), strict=True):
        weight = "certain" if strength == "1" else f"strength {strength}"
        claims.append(f"{proposition_words(claim.conclusion)} ({weight})")
    return " ".join([f"{opening} {', or else '.join(claims)}.", *_reliability(source, masses)])
