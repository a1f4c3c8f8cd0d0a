"""Statements to a rule base, or to every independent error in them."""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeVar

from evshell.belief.tolerance import SLACK, TOLERANCE
from evshell.language.cases import case
from evshell.language.declarations import declare
from evshell.language.logic import value_index
from evshell.language.model import ProbabilityTable, Quantity, Query, RuleBase, Source, WithTables
from evshell.language.notes import note
from evshell.language.propositions import mentioned
from evshell.language.queries import distinct, quantity, queries, value_queries
from evshell.language.questions import questions
from evshell.language.reporter import Reporter, attempt, each
from evshell.language.roles import constant
from evshell.language.scope import Scope
from evshell.language.sources import sources, unique_labels
from evshell.language.syntax import Program, Syntax, copies_of, parts, qualified
from evshell.language.tables import row_rule, tables
from evshell.language.variables import Span, Variable
from evshell.words import fold, listed, percent_hint, shown

T = TypeVar("T")


def check(program: Program, report: Reporter) -> RuleBase:
    of_type: dict[str, list[Syntax]] = defaultdict(list)
    for statement in program.statements:
        # A file's title, language and cases are about that file as a whole, not about a copy.
        if statement.type not in ("title", "language", "case") or not copies_of(statement):
            of_type[statement.type].append(statement)
    title = _setting(report, of_type["title"])
    language = _language(report, _setting(report, of_type["language"]))
    scope, declared = declare(program.statements, report, language)
    asking = questions(scope, declared, of_type["checklist"])
    rules = sources(scope, of_type["source"])
    stated_tables = tables(scope, of_type["table"])
    wanted, quantities = _reported(scope, of_type["query"])
    unique_labels(scope, [parts(statement)[1] for statement in of_type["case"]], "case")
    kb = RuleBase(
        title=title.text if title else None,
        variables=scope.variables,
        questions=asking,
        lets={name: scope.lets[name] for name in declared if name in scope.lets},
        sources=WithTables(rules, stated_tables, row_rule) if stated_tables else rules,
        priors=_priors(scope, of_type["prior"]),
        notes=_passing(partial(note, scope), of_type["note"]),
        queries=wanted or _default_queries(scope, rules, stated_tables),
        cases=_passing(partial(case, scope, asking), of_type["case"]),
        texts=program.texts,
        program=program,
        language=language,
        quantities=quantities,
        let_labels=scope.labels,
        ignored=_ignored(scope, of_type["ignore"]),
    )
    report.finish()
    return kb


def _setting(report: Reporter, statements: Sequence[Syntax]) -> Syntax | None:
    """The text of a `title` or `language`: the main file's, or else the first."""
    by_file: dict[str, Syntax] = {}
    for statement in statements:
        first = by_file.setdefault(statement.span.file, statement)
        if first is not statement:
            kind = statement.type
            report.add(statement, f"duplicate-{kind}", f"a file has one {kind}", see=first.span)
    return next((parts(by_file[file])[1] for file in report.texts if file in by_file), None)


def _language(report: Reporter, tag: Syntax | None) -> str:
    if tag and not re.fullmatch("[A-Za-z]{2,3}(-[A-Za-z0-9]{2,8})*", tag.text):
        message = f"{shown(tag.text)} is not the code of a language"
        report.add(tag, "bad-language", message, 'write one such as "en", "id" or "es"')
    return tag.text if tag else "en"


def _ignored(scope: Scope, statements: Sequence[Syntax]) -> frozenset[str]:
    names = [name for statement in statements for name in parts(statement)[1::2]]
    for name in names:
        if qualified(name) in scope.variables:
            message = f"{shown(name.text)} is declared, so it cannot be ignored"
            scope.report.add(name, "duplicate-name", message)
    return frozenset(fold(qualified(name)) for name in names)


def _reported(
    scope: Scope, statements: Sequence[Syntax]
) -> tuple[tuple[Query, ...], tuple[Quantity, ...]]:
    terms = [term for statement in statements for term in parts(parts(statement)[1])[::2]]
    found: list[Query] = []
    quantities: dict[str, Quantity] = {}

    def add(term: Syntax) -> None:
        if number := quantity(scope, term):
            quantities[number.name] = number
        else:
            found.extend(queries(scope, term))

    _passing(add, list({(copies_of(term), term.written): term for term in terms}.values()))
    return distinct(found), tuple(quantities.values())


def _passing(check: Callable[[Syntax], T], items: Sequence[Syntax]) -> tuple[T, ...]:
    return tuple(result for item in items if (result := attempt(check, item)) is not None)


def _default_queries(
    scope: Scope, rules: Sequence[Source], stated: Sequence[ProbabilityTable]
) -> tuple[Query, ...]:
    frames = [variable for variable in scope.variables.values() if variable.kind == "frame"]
    in_premises = {variable for rule in rules for variable in mentioned(rule.premise)}
    in_premises.update(parent for table in stated for parent in table.parents)
    ends = [frame for frame in frames if frame not in in_premises]
    return tuple(query for frame in ends or frames for query in value_queries(frame))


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
