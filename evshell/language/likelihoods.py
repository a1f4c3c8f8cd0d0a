"""PROSPECTOR's likelihood ratios (Duda, Hart and Nilsson, 1976), as ordinary rules.

LS multiplies the odds of H when the premise is true, and LN when it is false. A mass m on H makes
Pl(H) / Pl(not H) equal 1 / (1 - m), and the Bayesian mode multiplies the odds by just that. So a
ratio r is the mass 1 - 1/r on H if r > 1, and else the mass 1 - r on `not H`.
"""

from dataclasses import replace

from evshell.language.expressions import Constant
from evshell.language.model import Claim, Source
from evshell.language.propositions import TRUE, Is, join_input_conditions, mentioned, negate
from evshell.language.roles import constant
from evshell.language.scope import Scope
from evshell.language.syntax import Syntax, clauses, parts
from evshell.language.variables import Span
from evshell.words import shown


def from_likelihood_ratios(
    scope: Scope, statement: Syntax, source: Source, taken: dict[str, Span]
) -> list[Source]:
    """A rule for `ls`, and one for `ln`, which is called `NAME, absent`."""
    head, written, remarks = parts(statement)
    hypothesis = source.claims[0].conclusion
    has_mass = any(token.written == "@" for token in written.tokens())
    if has_mass or len(source.claims) > 1 or not isinstance(hypothesis, Is):
        message = "`ls` and `ln` follow one conclusion on one frame, with no `@`"
        scope.report.fail(written, "bad-ratio", message)
    if any(variable.kind == "frame" for variable in mentioned(source.premise)):
        message = "`ls` and `ln` need a premise over inputs and numbers"
        hint = "between frames, write the table: `if h then e @ 0.9, not e @ 0.1`, and so on"
        scope.report.fail(head, "bad-ratio", message, hint)
    found = []
    for key, syntax in clauses(remarks).items():
        if key not in ("ls", "ln"):
            continue
        ratio = constant(scope, syntax, "a likelihood ratio")
        if ratio < 0:
            scope.report.fail(syntax, "bad-ratio", "a likelihood ratio cannot be negative")
        if ratio > 1:
            claim = Claim(hypothesis, Constant(1 - 1 / ratio))
        else:
            claim = Claim(negate(hypothesis), Constant(1 - ratio))
        rule = replace(source, claims=(claim,), ratio=ratio)
        found.append(rule if key == "ls" else _when_absent(scope, syntax, rule, taken))
    return found


def _when_absent(scope: Scope, at: Syntax, rule: Source, taken: dict[str, Span]) -> Source:
    name = f"{rule.name}, absent"
    if rule.premise == TRUE:
        scope.report.fail(at, "bad-ratio", "`ln` is for a premise that is false, and here is none")
    if name in taken:
        message = f"there is already a rule or evidence called {shown(name)}"
        scope.report.fail(at, "duplicate-name", message, see=taken[name])
    return replace(rule, name=name, premise=join_input_conditions(negate(rule.premise)))
