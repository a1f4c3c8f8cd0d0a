"""The statements that give names a meaning: `frame`, `input`, `number` and `let`."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from graphlib import CycleError, TopologicalSorter

from evshell.language import limits
from evshell.language.answers import match_value
from evshell.language.arithmetic import ARITHMETIC, check_depth, expression
from evshell.language.expressions import Call, Constant, Read
from evshell.language.logic import bounds, proposition, whole_bounds
from evshell.language.reporter import Reporter, attempt
from evshell.language.scope import Scope, Term, measure
from evshell.language.syntax import (
    Syntax,
    Token,
    captioned,
    clauses,
    literal,
    parts,
    qualified,
    ungrouped,
)
from evshell.language.tokens import as_number
from evshell.language.variables import YES_NO, Kind, Variable
from evshell.words import fold, listed, shown


def declare(
    statements: Sequence[Syntax], report: Reporter, language: str
) -> tuple[Scope, dict[str, Syntax]]:
    """The scope, and the statement that declares each name."""
    declared = _declared(statements, report)
    variables: dict[str, Variable] = {}
    lets: dict[str, Term] = {}
    scope = Scope(report, variables, lets, declared)
    scope.excused = {fold(t.text) for s in statements if s.type == "broken" for t in s.tokens()}
    values = 0
    for name, statement in declared.items():
        if statement.type in ("variable", "number"):
            if variable := attempt(_variable, scope, statement, language):
                variables[name] = variable
                values += len(variable.values)
            if values > limits.ALL_VALUES:
                report.refuse(
                    statement, f"more than the limit of {limits.ALL_VALUES:,} values in all"
                )
    for statement in statements:
        if statement.type == "source" and parts(claims := parts(statement)[1])[0].type == "columns":
            variables |= _column_numbers(scope, parts(claims)[0], declared)
    bodies = {name: parts(s)[3] for name, s in declared.items() if s.type == "let"}
    for name in _in_order_of_need(scope, bodies):
        if (term := attempt(_let, scope, bodies[name])) is not None:
            lets[name] = term
        for clause in parts(declared[name])[4:]:
            scope.labels[name] = captioned(parts(clause)[1])
        if isinstance(term, Call):
            lets[name] = replace(term, title=scope.labels.get(name, name))
    return scope, declared


def _declared(statements: Sequence[Syntax], report: Reporter) -> dict[str, Syntax]:
    declared: dict[str, Syntax] = {}
    for statement in statements:
        if statement.type in ("variable", "number", "let"):
            name = parts(statement)[1]
            if not name.text.strip():
                report.add(name, "empty-name", "a name cannot be blank")
            elif qualified(name) in declared:
                first = parts(declared[qualified(name)])[1].span
                report.add(
                    name, "duplicate-name", f"{shown(name.text)} is declared twice", see=first
                )
            else:
                declared[qualified(name)] = statement
    return declared


def _variable(scope: Scope, statement: Syntax, language: str) -> Variable:
    keyword, name, *domain, question = parts(statement)
    scope.report.repeated_clauses(question)
    found = clauses(question)
    label, ask = (captioned(found[key]) if key in found else None for key in ("label", "ask"))
    declared = partial(
        Variable,
        qualified(name),
        span=name.span,
        label=label,
        ask=ask,
        language=language,
        open="open" in found,
        calibrated="calibrated" in found,
        shortlist=_shortlist(scope, found),
    )
    is_frame = keyword.text.lower() == "frame"
    misplaced, owner = ("open", "an input or number") if is_frame else ("calibrated", "a frame")
    if misplaced in found:
        scope.report.add(found[misplaced], "wrong-kind", f"only {owner} can be `{misplaced}`")
    if statement.type == "number":
        low, high = bounds(scope, domain[1]) if domain else (-math.inf, math.inf)
        if "open" in found:
            return declared("number", known=(low, high))
        return declared("number", low=low, high=high)
    kind: Kind = "frame" if is_frame else "input"
    if not domain:
        return declared(kind, YES_NO)
    labelled = _values(scope, domain[1])
    values, labels = tuple(labelled), tuple(labelled.values())
    numbers = tuple(number for value in values if (number := as_number(value)) is not None)
    return declared(
        kind,
        values,
        labels if labels != values else None,
        numbers if len(numbers) == len(values) else None,
    )


def _shortlist(scope: Scope, found: Mapping[str, Syntax]) -> float | None:
    if "shortlist" not in found:
        return None
    line = as_number(found["shortlist"].text)
    if line is None or line > 1 or "calibrated" not in found:
        message = "`shortlist` takes a probability from 0 to 1, on a `calibrated` frame"
        scope.report.add(found["shortlist"], "bad-shortlist", message)
    return line


def _column_numbers(
    scope: Scope, columns: Syntax, declared: Mapping[str, Syntax]
) -> dict[str, Variable]:
    """The numbers that `class from "cnn_*"` reads, where no statement declares them."""
    subject, _, pattern = parts(columns)
    frame = scope.variable(subject)
    if len(pattern.text) > limits.PREFIX:
        scope.report.refuse(pattern, f"longer than the limit of {limits.PREFIX} characters")
    names = [qualified(pattern).replace("*", value, 1) for value in (frame.values if frame else ())]
    scope.report.words += len(names)
    if scope.report.words > limits.WORDS:
        scope.report.refuse(columns, f"more than the limit of {limits.WORDS:,} words and symbols")
    return {
        name: Variable(name, "number", low=0.0, high=1.0, span=pattern.span)
        for name in names
        if name not in declared and name not in scope.variables
    }


def _values(scope: Scope, collection: Syntax) -> dict[str, str]:
    """Each value with its label, which is the value itself if none is given."""
    values: dict[str, str] = {}
    for item in parts(collection)[1:-1:2]:
        for value, label in _item(scope, item):
            if value in values:
                scope.report.fail(item, "duplicate-value", f"{shown(value)} is listed twice")
            values[value] = label
            if len(values) > limits.VALUES:
                message = f"more than the limit of {limits.VALUES:,} values"
                scope.report.refuse(item, message, "a measurement is a `number`")
    return values


def _item(scope: Scope, item: Syntax) -> Iterator[tuple[str, str]]:
    if item.type == "range":
        low, high = whole_bounds(scope, item)
        if max(-low, high) > 2**53:
            scope.report.refuse(item, "this range passes the limit of 2^53 for whole numbers")
        yield from ((text, text) for text in map(str, range(low, high + 1)))
        return
    value, label = parts(item)[::2] if item.type == "pair" else (item, item)
    if label is not value and label.type not in ("STRING", "NAME"):
        hint = "probabilities go in a `prior` statement"
        scope.report.fail(label, "label", "a value's label is text in double quotes", hint)
    text = literal(value) or ""
    if not text.strip():
        scope.report.fail(value, "empty-name", "a value cannot be blank")
    yield text, text if label is value else label.text


def _in_order_of_need(scope: Scope, bodies: dict[str, Syntax]) -> list[str]:
    needs = {
        name: [used for used in _names_used(scope, body) if used in bodies]
        for name, body in bodies.items()
    }
    while True:
        try:
            return [name for name in TopologicalSorter(needs).static_order() if name in needs]
        except CycleError as error:
            cycle = error.args[1][::-1]
            message = f"{shown(cycle[0])} is defined in terms of itself"
            hint = f"each of these needs the next: {listed(cycle)}" if len(cycle) > 2 else None
            scope.report.add(bodies[cycle[0]], "let-cycle", message, hint)
            for name in cycle[1:]:
                del needs[name]


def _names_used(scope: Scope, body: Syntax) -> Iterator[str | None]:
    """Values are left out: `let flu = disease is flu` is no cycle."""
    waiting = [body]
    while waiting:
        item = waiting.pop()
        children = parts(item)
        if isinstance(item, Token):
            if item.type in ("NAME", "STRING") and item.written.lower() not in ("and", "or", "not"):
                yield scope.find(item)
        elif item.type == "count":
            waiting += children[-5], children[-2]
        elif item.type == "call":
            waiting.append(children[2])
        elif not _names_values(scope, item):
            waiting += children


def _names_values(scope: Scope, syntax: Syntax) -> bool:
    if syntax.type not in ("comparison", "membership"):
        return False
    first, last = (scope.variable(ungrouped(parts(syntax)[end])) for end in (0, -1))
    if first is None:
        return last is not None and match_value(last, parts(syntax)[0].text) is not None
    return bool(first.values) and (syntax.type == "membership" or first.numbers is None)


def _let(scope: Scope, body: Syntax) -> Term:
    term = expression(scope, body) if _is_numeric(scope, body) else proposition(scope, body)
    size, depth = measure(term)
    check_depth(scope, body, depth)
    if size > limits.LET_SIZE:
        message = f"written out, this `let` passes the limit of {limits.LET_SIZE:,} terms"
        scope.report.refuse(body, message)
    return term


def _is_numeric(scope: Scope, body: Syntax) -> bool:
    body = ungrouped(body)
    if variable := scope.variable(body):
        return variable.kind == "number" or variable.numbers is not None
    if body.type in ("NAME", "STRING"):
        return isinstance(scope.lets.get(scope.find(body) or ""), Constant | Read | Call)
    return body.type in ARITHMETIC
