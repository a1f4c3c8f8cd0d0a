"""Statements to a rule base, or to every independent error in them."""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeVar

from evshell.belief.tolerance import SLACK, TOLERANCE
from evshell.language.cases import case
from evshell.language.declarations import declare
from evshell.language.logic import value_index
from evshell.language.model import Note, Query, Question, RuleBase, Source
from evshell.language.propositions import TRUE, mentioned
from evshell.language.queries import distinct, each_value, queries
from evshell.language.reporter import Reporter, attempt, each
from evshell.language.roles import constant, over_answers, over_frames
from evshell.language.scope import Scope
from evshell.language.sources import clauses, sources, unique_labels
from evshell.language.syntax import Program, Syntax, parts
from evshell.language.variables import Span, Variable
from evshell.words import listed, percent_hint, shown

T = TypeVar("T")


def check(program: Program, report: Reporter) -> RuleBase:
    scope, declared = declare(program.statements, report)
    of_type: dict[str, list[Syntax]] = defaultdict(list)
    for statement in program.statements:
        of_type[statement.type].append(statement)
    questions = {
        name: question
        for name, variable in scope.variables.items()
        if (question := _question(scope, variable, parts(declared[name])[-1]))
    }
    rules = sources(scope, of_type["source"])
    asked = [term for statement in of_type["query"] for term in parts(parts(statement)[1])[::2]]
    asked = list({term.written: term for term in asked}.values())
    wanted = distinct(q for group in _passing(partial(queries, scope), asked) for q in group)
    unique_labels(scope, [parts(statement)[1] for statement in of_type["case"]], "case")
    kb = RuleBase(
        title=_title(scope, of_type["title"]),
        variables=scope.variables,
        questions=questions,
        lets={name: scope.lets[name] for name in declared if name in scope.lets},
        sources=rules,
        priors=_priors(scope, of_type["prior"]),
        notes=_passing(partial(_note, scope), of_type["note"]),
        queries=wanted or _default_queries(scope, rules),
        cases=_passing(partial(case, scope, questions), of_type["case"]),
        texts=program.texts,
        program=program,
    )
    report.finish()
    return kb


def _passing(check: Callable[[Syntax], T], items: Sequence[Syntax]) -> tuple[T, ...]:
    return tuple(result for item in items if (result := attempt(check, item)) is not None)


def _title(scope: Scope, statements: Sequence[Syntax]) -> str | None:
    """The main file's, or else the first."""
    titles: dict[str, Syntax] = {}
    for statement in statements:
        first = titles.setdefault(statement.span.file, statement)
        if first is not statement:
            scope.report.add(statement, "duplicate-title", "a file has one title", see=first.span)
    return next(
        (parts(titles[file])[1].text for file in scope.report.texts if file in titles), None
    )


def _question(scope: Scope, variable: Variable, syntax: Syntax) -> Question | None:
    found = clauses(scope, syntax)
    if variable.kind == "frame" and "ask" not in found:
        if found:
            message = "`when` and `cost` belong to a question, and this frame has no `ask`"
            scope.report.add(syntax, "no-question", message)
        return None
    when = attempt(over_answers, scope, found["when"]) if "when" in found else None
    cost = attempt(constant, scope, found["cost"], "a cost") if "cost" in found else None
    if cost is not None and cost < 0:
        scope.report.add(found["cost"], "bad-cost", "a cost cannot be negative")
    text = found["ask"].text if "ask" in found else None
    return Question(text, when or TRUE, 1.0 if cost is None else cost)


def _note(scope: Scope, statement: Syntax) -> Note:
    _, subject, *clause, _, text = parts(statement)
    above = constant(scope, parts(clause[0])[1], "the line for a note") if clause else None
    if above is not None and not 0 <= above < 1:
        message = "the line for a note is at least 0, and below 1"
        scope.report.fail(clause[0], "bad-note", message, percent_hint(above))
    return Note(over_frames(scope, subject, "a note"), text.text, subject.span, above)


def _default_queries(scope: Scope, rules: Sequence[Source]) -> tuple[Query, ...]:
    frames = [variable for variable in scope.variables.values() if variable.kind == "frame"]
    in_premises = {variable for rule in rules for variable in mentioned(rule.premise)}
    ends = [frame for frame in frames if frame not in in_premises]
    return tuple(query for frame in ends or frames for query in each_value(frame))


def _priors(scope: Scope, statements: Sequence[Syntax]) -> dict[str, tuple[float, ...]]:
    priors: dict[str, tuple[float, ...]] = {}
    places: dict[str, Span] = {}

    def add(statement: Syntax) -> None:
        _, name, _, table = parts(statement)
        frame = scope.resolve(name)
        if not isinstance(frame, Variable) or frame.kind != "frame":
            scope.report.fail(name, "wrong-kind", f"{shown(name.text)} is not a frame")
        if frame.name in places:
            message = f"{shown(frame.name)} already has a prior"
            scope.report.fail(name, "duplicate-prior", message, see=places[frame.name])
        places[frame.name] = name.span
        priors[frame.name] = _prior(scope, frame, table)

    _passing(add, statements)
    return priors


def _prior(scope: Scope, frame: Variable, table: Syntax) -> tuple[float, ...]:
    shares: dict[int, float] = {}

    def add(item: Syntax) -> None:
        if item.type != "pair":
            scope.report.fail(item, "bad-prior", "expected a value and its probability: `a: 0.2`")
        value, _, figure = parts(item)
        index = value_index(scope, frame, value)
        if index in shares:
            scope.report.fail(value, "duplicate-value", f"{shown(value.text)} is listed twice")
        shares[index] = constant(scope, figure, "a probability")
        if not 0 <= shares[index] <= 1 + SLACK:
            hint = percent_hint(shares[index])
            scope.report.fail(figure, "bad-prior", "a probability lies from 0 to 1", hint)

    each(add, parts(table)[1:-1:2])
    if missing := [value for index, value in enumerate(frame.values) if index not in shares]:
        message = f"a prior lists every value, and this one lacks {listed(missing)}"
        scope.report.fail(table, "bad-prior", message)
    total = math.fsum(shares.values())
    if abs(total - 1) > SLACK + TOLERANCE:
        scope.report.fail(table, "bad-prior", f"this prior sums to {total:.6g}, not 1")
    return tuple(shares[index] / total for index in range(len(shares)))
