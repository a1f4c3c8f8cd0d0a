"""What may stand where: premises, conclusions, masses and constants."""

from collections.abc import Iterable

from evshell.language.arithmetic import check_depth, expression
from evshell.language.expressions import Constant, Expression, variables_read
from evshell.language.logic import proposition
from evshell.language.propositions import Is, Proposition, join_input_conditions, mentioned
from evshell.language.scope import Scope, measure
from evshell.language.syntax import Syntax
from evshell.language.variables import Variable
from evshell.words import shown


def _shallow(scope: Scope, syntax: Syntax) -> Proposition:
    p = proposition(scope, syntax)
    if not isinstance(p, Is):
        check_depth(scope, syntax, measure(p)[1])
    return p


def premise(scope: Scope, syntax: Syntax) -> Proposition:
    return join_input_conditions(_shallow(scope, syntax))


def over_frames(scope: Scope, syntax: Syntax, role: str) -> Proposition:
    p = _shallow(scope, syntax)
    strangers = (v for v in mentioned(p) if v.kind != "frame")
    hint = "inputs and numbers belong in premises: reason from sign to cause, or use a `frame`"
    _forbid(scope, syntax, strangers, f"{role} is about frames", hint)
    return p


def over_answers(scope: Scope, syntax: Syntax) -> Proposition:
    p = premise(scope, syntax)
    strangers = (v for v in mentioned(p) if v.kind == "frame")
    _forbid(scope, syntax, strangers, "`when` is about inputs and numbers")
    return p


def over_numbers(scope: Scope, syntax: Syntax, role: str) -> Expression:
    e = expression(scope, syntax)
    if not isinstance(e, Constant):
        check_depth(scope, syntax, measure(e)[1])
        strangers = (v for v in variables_read(e) if v.kind != "number")
        hint = "declare it as a `number`, or write one rule for each of its values"
        _forbid(scope, syntax, strangers, f"{role} is computed from numbers", hint)
    return e


def constant(scope: Scope, syntax: Syntax, role: str) -> float:
    e = expression(scope, syntax)
    if not isinstance(e, Constant):
        scope.report.fail(syntax, "not-constant", f"{role} must be a constant")
    return e.value


def _forbid(
    scope: Scope, syntax: Syntax, strangers: Iterable[Variable], rule: str, hint: str | None = None
) -> None:
    for variable in strangers:
        at = next((token for token in syntax.tokens() if scope.variable(token) is variable), syntax)
        kind = "an input" if variable.kind == "input" else f"a {variable.kind}"
        scope.report.fail(at, "wrong-kind", f"{rule}, but {shown(variable.name)} is {kind}", hint)
