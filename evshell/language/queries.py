"""What to report, and what to call it on screen and in a result column."""

import re
import zlib
from collections.abc import Iterable

from evshell.language.expressions import Call, Constant, Read
from evshell.language.model import Quantity, Query
from evshell.language.propositions import Is
from evshell.language.roles import over_frames, over_numbers
from evshell.language.scope import Scope
from evshell.language.syntax import Syntax, ungrouped
from evshell.language.tokens import RESERVED, is_name
from evshell.language.variables import Variable
from evshell.language.writing import quote, quote_value, write_proposition

_ORDERINGS = ("<", "<=", ">", ">=")
_SPELLED = {"<=": "le", ">=": "ge", "!=": "ne", "<": "lt", ">": "gt", "=": "eq", "*": "times"}
_COLUMN_BYTES = 160  # file names stop at 255


def queries(scope: Scope, syntax: Syntax) -> list[Query]:
    """A frame's name stands for each of its values."""
    variable = scope.variable(ungrouped(syntax))
    if variable and variable.kind == "frame":
        return value_queries(variable)
    return [single_query(scope, syntax)]


def quantity(scope: Scope, syntax: Syntax) -> Quantity | None:
    """If this is the name of a number, or of a `let` that computes one from numbers."""
    name = scope.find(syntax) if syntax.type in ("NAME", "STRING") else None
    if name is None:
        return None
    variable = scope.variables.get(name)
    if variable and variable.kind == "number":
        return Quantity(name, column_name(name), Read(variable), variable.label)
    if isinstance(scope.lets.get(name), Constant | Read | Call):
        expression = over_numbers(scope, syntax, "a number to report")
        return Quantity(name, column_name(name), expression, scope.labels.get(name))
    return None


def _plain(name: str) -> str:
    return quote(name, RESERVED)


def value_queries(frame: Variable) -> list[Query]:
    return [_of_value(frame, index, whole=True) for index in range(len(frame.values))]


def _of_value(frame: Variable, index: int, whole: bool = False) -> Query:
    value = frame.values[index]
    text, column = (
        f"{_plain(frame.name)} is {quote_value(value, RESERVED)}",
        f"{frame.name} {value}",
    )
    return Query(text, column_name(column), Is(frame, 1 << index), frame if whole else None)


def single_query(scope: Scope, syntax: Syntax) -> Query:
    syntax = ungrouped(syntax)
    p = over_frames(scope, syntax, "a query")
    name = scope.find(syntax) if syntax.type in ("NAME", "STRING") else None
    if name and name in scope.lets:
        return Query(_plain(name), column_name(name), p, label=scope.labels.get(name))
    words = [token.text for token in syntax.tokens()]
    # `arrival <= 2` and `not viral` say more than the lists of values that they stand for.
    one_value = isinstance(p, Is) and p.mask.bit_count() == 1 and not p.negated
    if any(w in _ORDERINGS or (not one_value and w in scope.lets) for w in words):
        text = syntax.text
    elif isinstance(p, Is) and one_value:
        return _of_value(p.variable, p.mask.bit_length() - 1)
    else:
        text = write_proposition(p)
    return Query(text, column_name(re.sub(" (is|in) ", " ", text)), p)


def distinct(found: Iterable[Query]) -> tuple[Query, ...]:
    """Each query once. A value named alone gives way to its whole frame, which keeps its order."""
    found = list(found)
    in_whole = {query.text for query in found if query.whole}
    return tuple({q.text: q for q in found if q.whole or q.text not in in_whole}.values())


def column_name(text: str) -> str:
    """A name that is safe as a column and as a file's."""
    if not text.replace(" ", "_").isidentifier():
        text = re.sub(r"[<>!]=|[<>=*]", lambda match: f" {_SPELLED[match[0]]} ", text)
        text = "".join(c if c in "-+." or is_name("a" + c) else " " for c in text)
    name = "_".join(text.lstrip("-+. ").split()) or "query"
    data = name.encode()
    if len(data) > _COLUMN_BYTES:
        return f"{data[:_COLUMN_BYTES].decode(errors='ignore')}_{zlib.crc32(data):08x}"
    return name
