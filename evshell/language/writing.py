"""The model back to text that reads as the same thing."""

from collections.abc import Callable

from evshell.language.expressions import Call, Constant, Expression, Read
from evshell.language.model import MODES, Answer
from evshell.language.propositions import And, AtLeast, Compare, Is, Or, Proposition, Relation
from evshell.language.tokens import QUOTED, as_number, is_name, is_path
from evshell.language.variables import Variable
from evshell.words import is_harmless

_SPECIAL = QUOTED | {*MODES, "conflict"}
_ESCAPES = {'"': '\\"', "\\": "\\\\", "\n": "\\n", "\t": "\\t"}
_BINDING = {"+": 1, "-": 1, "*": 2, "/": 2}


def quote(name: str, keywords: frozenset[str] = _SPECIAL) -> str:
    """A name or value, in quotes unless it is an identifier and none of the `keywords`."""
    return name if is_path(name) and name.lower() not in keywords else quote_text(name)


def quote_value(value: str, keywords: frozenset[str] = _SPECIAL) -> str:
    """As `quote`, but a number stays bare. For values only."""
    if as_number(value) is not None:
        return value
    return quote(value, keywords) if is_name(value) else quote_text(value)


def quote_text(text: str) -> str:
    escaped = (_ESCAPES.get(c) or (c if is_harmless(c) else f"\\u{{{ord(c):x}}}") for c in text)
    return f'"{"".join(escaped)}"'


def write_number(number: float) -> str:
    return repr(float(number)).removesuffix(".0")


def write_expression(
    e: Expression, binding: int = 0, name: Callable[[Read | Call], str | None] | None = None
) -> str:
    """In brackets if it binds less tightly than `binding`. `name` may give words for any part."""
    if isinstance(e, Constant):
        return write_number(e.value)
    if name and (words := name(e)):
        return words
    if isinstance(e, Read):
        return quote(e.variable.name)
    if e.function == "negative":
        return "-" + write_expression(e.arguments[0], 3, name)
    if e.function not in _BINDING:
        return f"{e.function}({', '.join(write_expression(x, 0, name) for x in e.arguments)})"
    (left, right), own = e.arguments, _BINDING[e.function]
    text = f" {e.function} ".join(
        (write_expression(left, own, name), write_expression(right, own + 1, name))
    )
    return f"({text})" if own < binding else text


def write_proposition(p: Proposition) -> str:
    if isinstance(p, Is):
        if p.variable.yes is not None and p.mask == 1 << p.variable.yes:
            return ("not " if p.negated else "") + quote(p.variable.name)
        return write_condition(p)
    if isinstance(p, Compare | Relation):
        text = f"{write_expression(p.left)} {p.operator} {write_expression(p.right)}"
        return f"not ({text})" if isinstance(p, Relation) and p.negated else text
    if isinstance(p, AtLeast):
        return f"at least {p.needed} of ({', '.join(map(write_proposition, p.parts))})"
    if not p.parts:
        return "0 = 0" if isinstance(p, And) else "0 = 1"
    if isinstance(p, Or):
        return " or ".join(map(write_proposition, p.parts))
    return " and ".join(
        f"({write_proposition(part)})" if isinstance(part, Or) else write_proposition(part)
        for part in p.parts
    )


def write_condition(p: Is) -> str:
    """With its values spelled out, even for a yes/no variable."""
    name, values = quote(p.variable.name), [quote_value(v) for v in p.variable.named(p.mask)]
    if not values:  # there is no empty set to write
        return write_condition(Is(p.variable, p.variable.everything, not p.negated))
    if len(values) == 1:
        return f"{name} is {'not ' if p.negated else ''}{values[0]}"
    return f"{name} {'not ' if p.negated else ''}in {{{', '.join(values)}}}"


def write_answer(variable: Variable, answer: Answer | float | None) -> str:
    """What follows the `=`."""
    if answer is None:
        return "?" if any(value.lower() == "unknown" for value in variable.values) else "unknown"
    if not isinstance(answer, Answer):
        return write_number(answer)
    text = " | ".join(map(quote_value, variable.named(answer.mask)))
    return text if answer.confidence == 1 else f"{text} @ {write_number(answer.confidence)}"
