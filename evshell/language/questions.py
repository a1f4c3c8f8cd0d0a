"""How variables are asked for: `ask`, `when`, `cost` and `group`."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from evshell.language.model import Question
from evshell.language.propositions import TRUE
from evshell.language.reporter import attempt
from evshell.language.roles import constant, over_answers
from evshell.language.scope import Scope
from evshell.language.syntax import Syntax, captioned, clauses, parts
from evshell.language.variables import Variable
from evshell.words import shown


def questions(
    scope: Scope, declared: Mapping[str, Syntax], groups: Sequence[Syntax]
) -> dict[str, Question]:
    """Every input and number, and each frame with `ask`."""
    found = {}
    for name, variable in scope.variables.items():
        asking = clauses(parts(declared[name])[-1]) if name in declared else {}
        if question := _question(scope, variable, asking):
            found[name] = question
    for statement in groups:
        heading = captioned(parts(statement)[1])
        for member in parts(statement)[3::2]:
            attempt(_join_group, scope, found, heading, member)
    return found


def _question(scope: Scope, variable: Variable, found: Mapping[str, Syntax]) -> Question | None:
    if variable.kind == "frame" and "ask" not in found:
        if stray := found.get("when") or found.get("cost"):
            message = "`when` and `cost` belong to a question, and this frame has no `ask`"
            scope.report.add(stray, "no-question", message)
        return None
    when = attempt(over_answers, scope, found["when"]) if "when" in found else None
    cost = attempt(constant, scope, found["cost"], "a cost") if "cost" in found else None
    if cost is not None and cost < 0:
        scope.report.add(found["cost"], "bad-cost", "a cost cannot be negative")
    return Question(variable.ask, when or TRUE, 1.0 if cost is None else cost)


def _join_group(scope: Scope, found: dict[str, Question], heading: str, member: Syntax) -> None:
    variable = scope.resolve(member)
    if not isinstance(variable, Variable) or variable.yes is None or variable.name not in found:
        message = f"a group holds yes/no questions, and {shown(member.text)} is not one"
        scope.report.fail(member, "bad-group", message)
    question = found[variable.name]
    if question.group not in (None, heading):
        message = f"{shown(variable.name)} is already in the group {shown(question.group or '')}"
        scope.report.fail(member, "bad-group", message)
    found[variable.name] = replace(question, group=heading)
