"""The `case` statement: answers, and the figures that they should give."""

from collections.abc import Mapping
from functools import partial

from evshell.errors import Error
from evshell.language.answers import Given, check_answerable, choose
from evshell.language.model import MODES, Case, Expectation, Mode, Question
from evshell.language.propositions import Is
from evshell.language.queries import single_query
from evshell.language.reporter import attempt, each
from evshell.language.roles import constant
from evshell.language.scope import Scope
from evshell.language.syntax import Syntax, literal, parts
from evshell.language.variables import Variable
from evshell.words import shown

WITHIN = 0.0005


def case(scope: Scope, questions: Mapping[str, Question], statement: Syntax) -> Case:
    _, name, _, *lines = parts(statement)
    written = [answer for line in lines if line.type == "given" for answer in parts(line)[1::2]]
    answers = dict(attempt(each, partial(_answer, scope, questions), written) or ())
    expectations = each(partial(_expectation, scope), (x for x in lines if x.type != "given"))
    known = {name: answer for name, answer in answers.items() if answer is not None}
    return Case(name.text, known, tuple(expectations), name.span)


def _answer(scope: Scope, questions: Mapping[str, Question], syntax: Syntax) -> tuple[str, Given]:
    name, _, choice, *degree = parts(syntax)
    variable = scope.resolve(name)
    if not isinstance(variable, Variable):
        message = f"{shown(name.text)} is defined by `let`, so it cannot be answered"
        scope.report.fail(name, "bad-answer", message)
    confidence = constant(scope, degree[1], "a degree of belief") if degree else None
    texts = [literal(value) or "" for value in parts(choice)[::2]]
    try:
        check_answerable(questions, variable)
        return variable.name, choose(variable, texts, confidence)
    except Error as error:
        problem = str(error)
    scope.report.fail(syntax, "bad-answer", problem)


def _verdict(scope: Scope, syntax: Syntax, mode: Mode) -> Expectation:
    subject = parts(syntax)[-1]
    query = single_query(scope, subject)
    if not isinstance(query.proposition, Is) or query.proposition.holds.bit_count() != 1:
        message = "a verdict is one value of a frame, as in `disease is flu`"
        scope.report.fail(subject, "bad-expectation", message)
    return Expectation(mode, query, (), 0.0, syntax.span)


def _expectation(scope: Scope, syntax: Syntax) -> Expectation:
    items = [item for item in parts(syntax)[1:] if item.type != "MODE"]
    named = next((item.text.lower() for item in parts(syntax) if item.type == "MODE"), "ds")
    mode = next(mode for mode in MODES if mode == named)
    if syntax.type == "verdict":
        return _verdict(scope, syntax, mode)
    subject, _, written, *tolerance = items
    sides = parts(written)[1::2] if written.type == "interval" else [written]
    figures = tuple(constant(scope, side, "an expected figure") for side in sides)
    within = constant(scope, parts(tolerance[0])[1], "a tolerance") if tolerance else WITHIN
    if within < 0:
        scope.report.fail(tolerance[0], "bad-expectation", "a tolerance cannot be negative")
    query = None if _is_conflict(scope, subject, mode, figures) else single_query(scope, subject)
    if query and mode == "ds" and len(figures) == 1:
        hint = "write `[Bel, Pl]`, or name the mode: `expect bayes ...`, `expect cf ...`"
        scope.report.fail(written, "bad-expectation", "expected an interval", hint)
    if len(figures) == 2 and not (query and mode == "ds"):
        scope.report.fail(written, "bad-expectation", "expected one figure, not an interval")
    return Expectation(mode, query, figures, within, syntax.span)


def _is_conflict(scope: Scope, subject: Syntax, mode: Mode, figures: tuple[float, ...]) -> bool:
    """A frame may be called `conflict`; the form of the line then tells which is meant."""
    if subject.type != "NAME" or subject.text.lower() != "conflict":
        return False
    return scope.find(subject) is None or (mode == "ds" and len(figures) == 1)
