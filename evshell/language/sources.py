"""Rules and evidence."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from evshell.belief.tolerance import TOLERANCE, is_excessive
from evshell.language.expressions import Constant, Expression, Read
from evshell.language.likelihoods import from_likelihood_ratios
from evshell.language.model import Claim, Source, numbers_needed
from evshell.language.propositions import (
    TRUE,
    Compare,
    Is,
    Proposition,
    all_of,
    conjuncts,
    mentioned,
)
from evshell.language.reporter import Abandoned, attempt, each
from evshell.language.roles import constant, over_frames, over_numbers, premise
from evshell.language.scope import Scope
from evshell.language.syntax import Syntax, clauses, copies_of, parts, qualified
from evshell.language.variables import Span, Variable
from evshell.words import percent_hint, shown

_ONE = Constant(1.0)


def sources(scope: Scope, statements: Sequence[Syntax]) -> tuple[Source, ...]:
    labels = [_label(statement) for statement in statements]
    taken = unique_labels(scope, [label for label in labels if label], "rule or evidence")
    for written in filter(None, labels):
        if written.text.lower().startswith(("answer:", "prior:")):
            message = "names that start with `answer:` or `prior:` are kept for answers and priors"
            scope.report.add(written, "reserved-name", message)
    found: list[Source] = []
    main, counts = next(iter(scope.report.texts)), dict[str, int]()
    for statement, label in zip(statements, labels, strict=True):
        whole = statement.whole()
        name = qualified(label) if label else _name_by_place(whole, main, taken, counts)
        source = attempt(_source, scope, statement, name, whole.text, whole.span)
        remarks = clauses(parts(statement)[2])
        if source and ("ls" in remarks or "ln" in remarks):
            found += attempt(from_likelihood_ratios, scope, statement, source, taken) or ()
        elif source:
            found.append(source)
    return tuple(found)


def _label(statement: Syntax) -> Syntax | None:
    head = parts(parts(statement)[0])
    return head[1] if head and head[0].text.lower() != "if" else None


def unique_labels(scope: Scope, labels: Sequence[Syntax], what: str) -> dict[str, Span]:
    places: dict[str, Span] = {}
    for label in labels:
        if not label.text.strip():
            scope.report.add(label, "empty-name", "a name cannot be blank")
        elif qualified(label) in places:
            message = f"there is already a {what} called {shown(label.text)}"
            scope.report.add(label, "duplicate-name", message, see=places[qualified(label)])
        else:
            places[qualified(label)] = label.span
    return places


def _name_by_place(
    statement: Syntax, main: str, taken: dict[str, Span], counts: dict[str, int]
) -> str:
    span, copies = statement.span, copies_of(statement)
    place = f"line {span.line}"
    if copies:
        place += " of " + ".".join(copies)
    elif span.file != main:
        place += " of " + span.file.replace("\\", "/").rpartition("/")[2]
    name = place
    while name in taken:
        counts[place] = counts.get(place, 1) + 1
        name = f"{place} ({counts[place]})"
    taken[name] = span
    return name


def _source(scope: Scope, statement: Syntax, name: str, text: str, span: Span) -> Source:
    head, written, remarks = parts(statement)
    is_rule = next(head.tokens()).text.lower() != "evidence"
    condition = attempt(premise, scope, parts(head)[-2]) if is_rule else TRUE
    scope.report.repeated_clauses(remarks)
    extra = clauses(remarks)
    reliability: Expression | None = _ONE
    if "reliability" in extra:
        reliability = attempt(_share, scope, extra["reliability"], "reliability", name)
    weight = constant(scope, extra["weight"], "a weight") if "weight" in extra else None
    if weight is not None and weight < 0:
        scope.report.fail(extra["weight"], "bad-weight", "a weight cannot be negative")
    if parts(written)[0].type == "columns":
        claims = _column_claims(scope, parts(written)[0])
    else:
        claims = each(partial(_claim, scope, name), parts(written)[::2])
    total = math.fsum(claim.mass.value for claim in claims if isinstance(claim.mass, Constant))
    if is_excessive(total):
        message = f"the masses of {shown(name)} sum to {total:.12g}, which is more than 1"
        hint = "commas separate alternatives; join with `and` what holds together, or use two rules"
        scope.report.fail(written, "mass-sum", message, hint)
    if condition is None or reliability is None:
        raise Abandoned
    because = extra["because"].text if "because" in extra else None
    source = Source(name, condition, tuple(claims), reliability, because, text, span, weight)
    limits = _within_known_ranges(source)
    return replace(source, premise=all_of([condition, *limits])) if limits else source


def _within_known_ranges(source: Source) -> list[Proposition]:
    """A source that reads an `open` number is silent outside that number's range."""
    read = dict.fromkeys((*mentioned(source.premise), *numbers_needed(source)))
    return [
        Compare(operator, Read(number), Constant(end))
        for number in read
        for operator, end in zip((">=", "<="), number.known, strict=True)
        if math.isfinite(end)
        and not any(_stays_inside(p, number, operator[0], end) for p in conjuncts(source.premise))
    ]


def _stays_inside(premise: Proposition, number: Variable, side: str, end: float) -> bool:
    """Whether a premise such as `x > 5` leaves no need to say that x is at least 0."""
    if not isinstance(premise, Compare) or premise.left != Read(number):
        return False
    bound = premise.right.value if isinstance(premise.right, Constant) else math.nan
    return premise.operator[0] == side and (bound >= end if side == ">" else bound <= end)


def _column_claims(scope: Scope, columns: Syntax) -> list[Claim]:
    """`class from "cnn_*"` gives each value the mass in the number that is named after it."""
    subject, _, pattern = parts(columns)
    frame = scope.resolve(subject)
    if not isinstance(frame, Variable) or frame.kind != "frame":
        scope.report.fail(subject, "wrong-kind", "`from` follows the name of a frame")
    if pattern.text.count("*") != 1:
        hint = 'as in `from "cnn_*"`, for the columns cnn_cat and cnn_dog'
        scope.report.fail(pattern, "bad-columns", "one `*` stands for each value in turn", hint)
    claims = []
    for index, value in enumerate(frame.values):
        name = qualified(pattern).replace("*", value)
        number = scope.variables.get(name)
        if number is None or number.kind != "number":
            scope.report.fail(pattern, "wrong-kind", f"{shown(name)} is not a number")
        claims.append(Claim(Is(frame, 1 << index), Read(number)))
    return claims


def _claim(scope: Scope, name: str, syntax: Syntax) -> Claim:
    written, *rest = parts(syntax)
    mass = attempt(_share, scope, rest[1], "mass", name) if rest else _ONE
    conclusion = over_frames(scope, written, "a conclusion")
    if mass is None:
        raise Abandoned
    return Claim(conclusion, mass)


def _share(scope: Scope, syntax: Syntax, what: str, name: str) -> Expression:
    share = over_numbers(scope, syntax, f"a {what}")
    if not isinstance(share, Constant) or 0 <= share.value <= 1:
        return share
    if -TOLERANCE <= share.value <= 1 + TOLERANCE:
        return Constant(float(round(share.value)))
    hint = percent_hint(share.value)
    if share.value < 0 and what == "mass":
        hint = "evidence against is a mass on the opposite: `x is not a @ 0.4`"
    message = f"a {what} lies from 0 to 1, but {shown(name)} has {share.value:.12g}"
    scope.report.fail(syntax, "mass-range", message, hint)
