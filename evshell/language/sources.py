"""Rules and evidence."""

import math
from collections.abc import Sequence
from functools import partial

from evshell.belief.tolerance import TOLERANCE, is_excessive
from evshell.language.expressions import Constant, Expression
from evshell.language.model import Claim, Source
from evshell.language.propositions import TRUE
from evshell.language.reporter import Abandoned, attempt, each
from evshell.language.roles import over_frames, over_numbers, premise
from evshell.language.scope import Scope
from evshell.language.syntax import Syntax, parts
from evshell.language.variables import Span
from evshell.words import percent_hint, shown

_ONE = Constant(1.0)


def sources(scope: Scope, statements: Sequence[Syntax]) -> tuple[Source, ...]:
    labels = [_label(statement) for statement in statements]
    taken = unique_labels(scope, [label for label in labels if label], "rule or evidence")
    for written in filter(None, labels):
        if written.text.lower().startswith(("answer:", "prior:")):
            message = "names that start with `answer:` or `prior:` are kept for answers and priors"
            scope.report.add(written, "reserved-name", message)
    found, main, counts = [], next(iter(scope.report.texts)), dict[str, int]()
    for statement, label in zip(statements, labels, strict=True):
        whole = statement.whole()
        span = whole.span
        name = label.text if label else _name_by_place(span, main, taken, counts)
        if source := attempt(_source, scope, statement, name, whole.text, span):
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
        elif label.text in places:
            message = f"there is already a {what} called {shown(label.text)}"
            scope.report.add(label, "duplicate-name", message, see=places[label.text])
        else:
            places[label.text] = label.span
    return places


def _name_by_place(span: Span, main: str, taken: dict[str, Span], counts: dict[str, int]) -> str:
    place = f"line {span.line}"
    if span.file != main:
        place += " of " + span.file.replace("\\", "/").rpartition("/")[2]
    name = place
    while name in taken:
        counts[place] = counts.get(place, 1) + 1
        name = f"{place} ({counts[place]})"
    taken[name] = span
    return name


def clauses(scope: Scope, syntax: Syntax) -> dict[str, Syntax]:
    """What follows each optional keyword, such as `because` or `cost`."""
    found: dict[str, Syntax] = {}
    for clause in parts(syntax):
        if clause.type in found:
            scope.report.add(clause, "repeated-clause", f"`{clause.type}` is given twice")
        found[str(clause.type)] = parts(clause)[1]
    return found


def _source(scope: Scope, statement: Syntax, name: str, text: str, span: Span) -> Source:
    head, written, remarks = parts(statement)
    is_rule = next(head.tokens()).text.lower() != "evidence"
    condition = attempt(premise, scope, parts(head)[-2]) if is_rule else TRUE
    extra = clauses(scope, remarks)
    reliability: Expression | None = _ONE
    if "reliability" in extra:
        reliability = attempt(_share, scope, extra["reliability"], "reliability", name)
    claims = each(partial(_claim, scope, name), parts(written)[::2])
    total = math.fsum(claim.mass.value for claim in claims if isinstance(claim.mass, Constant))
    if is_excessive(total):
        message = f"the masses of {shown(name)} sum to {total:.12g}, which is more than 1"
        hint = "commas separate alternatives; join with `and` what holds together, or use two rules"
        scope.report.fail(written, "mass-sum", message, hint)
    if condition is None or reliability is None:
        raise Abandoned
    because = extra["because"].text if "because" in extra else None
    return Source(name, condition, tuple(claims), reliability, because, text, span)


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
