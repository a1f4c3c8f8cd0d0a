"""Syntax to propositions."""

from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np

from evshell.language.answers import match_value, no_such_value
from evshell.language.arithmetic import ARITHMETIC, check_depth, expression
from evshell.language.expressions import Call, Constant, Expression, Read, variables_read
from evshell.language.propositions import (
    COMPARISONS,
    FALSE,
    TRUE,
    AtLeast,
    Compare,
    Is,
    Proposition,
    Relation,
    all_of,
    any_of,
    at_least,
    negate,
    relates,
)
from evshell.language.reporter import each
from evshell.language.scope import Scope, measure
from evshell.language.syntax import Syntax, literal, parts, ungrouped
from evshell.language.variables import Variable
from evshell.language.writing import quote, quote_value
from evshell.words import listed, shown

Link = tuple[str, Expression, Expression]  # one comparison of a chain


def proposition(scope: Scope, syntax: Syntax, depth: int = 0) -> Proposition:
    check_depth(scope, syntax, depth)
    syntax = ungrouped(syntax)
    kind, children = syntax.type, parts(syntax)
    if kind in ("NAME", "STRING"):
        return _named(scope, syntax)
    if kind == "comparison":
        return _comparison(scope, syntax, depth + 1)
    if kind == "membership":
        inside = _membership(scope, syntax, depth + 1)
        return negate(inside) if len(children) == 4 else inside
    if kind == "count":
        return _count(scope, syntax, depth + 1)
    if kind == "negation":
        return negate(proposition(scope, children[1], depth + 1))
    if kind in ARITHMETIC:
        expression(scope, syntax, depth)
        before = syntax.whole().file.text[: syntax.whole().start]
        hint = "decimals take a point, as in 0.8" if before.endswith(",") else None
        scope.report.fail(syntax, "not-a-proposition", "expected a proposition, not a number", hint)
    join = any_of if kind == "term" else all_of
    return join(each(partial(proposition, scope, depth=depth + 1), children[::2]))


def _count(scope: Scope, syntax: Syntax, depth: int) -> Proposition:
    """`at most N` needs the others to be false, so an unanswered question does not count as no."""
    *words, figure, _, _, terms, _ = parts(syntax)
    bound = words[-1].text.lower()
    listed_parts = each(partial(proposition, scope, depth=depth), parts(terms)[::2])
    count, total = expression(scope, figure), len(listed_parts)
    if not (isinstance(count, Constant) and count.value.is_integer() and 0 <= count.value <= total):
        message = f"expected a whole number from 0 to {total}, the number of conditions listed"
        scope.report.fail(figure, "bad-count", message)
    enough = at_least(int(count.value), listed_parts)
    few_enough = at_least(total - int(count.value), map(negate, listed_parts))
    if isinstance(few_enough, AtLeast):
        few_enough = replace(few_enough, at_most=True)
    if bound == "exactly":
        scope.count_copies(syntax, measure(enough)[0])
        return all_of([enough, few_enough])
    return enough if bound == "least" else few_enough


def _named(scope: Scope, syntax: Syntax) -> Proposition:
    meaning = scope.resolve(syntax)
    if not isinstance(meaning, Variable | Constant | Read | Call):
        return meaning
    if isinstance(meaning, Variable) and meaning.values:
        yes = match_value(meaning, "yes") if meaning.yes is None else meaning.yes
        if yes is not None:
            return Is(meaning, 1 << yes)
        name = quote(syntax.text)
        message = f"{shown(meaning.name)} is not a yes/no {meaning.kind}"
        hint = f"name a value, as in {shown(f'{name} is {quote_value(meaning.values[0])}')}"
    else:
        message = f"expected a proposition, but {shown(syntax.text)} is a number"
        hint = f"compare it, as in {shown(f'{quote(syntax.text)} > 0')}"
    scope.report.fail(syntax, "not-a-proposition", message, hint)


def value_index(scope: Scope, variable: Variable, syntax: Syntax) -> int:
    text = literal(syntax)
    index = None if text is None else match_value(variable, text)
    if index is None:
        message, hint = no_such_value(variable, syntax.text)
        if text is None and match_value(variable, syntax.text) is not None:
            message, hint = f"{shown(syntax.text)} needs quotes", f'write "{syntax.text}"'
        elif scope.variable(syntax) and not variable.numbers:
            hint = "two variables can be compared only if their values are numbers"
        elif syntax.type == "call":
            hint = "a mass is written `@ 0.8`, and a value with brackets in it needs quotes"
        elif syntax.text.lower() == "unknown":
            hint = "an unanswered question is no evidence, so no rule can test for it"
        scope.report.fail(syntax, "unknown-value", message, hint)
    return index


def _operator(comparator: Syntax) -> str:
    words = parts(comparator)
    if len(words) == 2:
        return "!="
    return words[0].text if words[0].text in COMPARISONS else "="


def _comparison(scope: Scope, syntax: Syntax, depth: int) -> Proposition:
    sides = [ungrouped(side) for side in parts(syntax)[::2]]
    operators = [_operator(comparator) for comparator in parts(syntax)[1::2]]
    if operators in (["="], ["!="]) and (equal := _naming(scope, sides[0], sides[1])):
        return equal if operators == ["="] else negate(equal)
    terms = each(partial(expression, scope, depth=depth), sides)
    links = [(op, *pair) for op, pair in zip(operators, pairwise(terms), strict=True)]
    return _chain(scope, syntax, links)


def _naming(scope: Scope, left: Syntax, right: Syntax) -> Proposition | None:
    """`left = right` where one side names a value; None where it is an equation."""
    variable = scope.variable(left)
    if variable is None and left.type in ("NAME", "STRING"):
        name, other = scope.find(left), scope.variable(right)
        if name is None and other and match_value(other, left.text) is not None:
            return _naming(scope, right, left)
        is_number = isinstance(scope.resolve(left), Constant | Read | Call)
        if not is_number and right.text.lower() in ("yes", "no"):
            named = _named(scope, left)
            return named if right.text.lower() == "yes" else negate(named)
    if variable is None or not variable.values:
        return None
    text = literal(right)
    is_value = text is not None and (
        right.type == "NUMBER" or match_value(variable, text) is not None
    )
    if variable.numbers and not is_value and (text is None or scope.find(right)):
        return None
    return Is(variable, 1 << value_index(scope, variable, right))


def _chain(scope: Scope, at: Syntax, links: list[Link]) -> Proposition:
    variables = _read_by(links)
    kinds = {variable.kind for variable in variables}
    if len(variables) > 1 and kinds not in ({"number"}, {"frame"}):
        message = "this comparison mixes " + listed(f"{v.kind} {v.name}" for v in variables)
        hint = "compare numbers with numbers, frames with frames, or one input with constants"
        scope.report.fail(at, "mixed-comparison", message, hint)
    if len(variables) == 1 and kinds != {"number"}:
        return _select(variables[0], links)
    if len(links) > 1:
        return all_of(_chain(scope, at, [link]) for link in links)
    if not variables:
        return TRUE if relates(Relation(*links[0]), lambda _: None) else FALSE
    return Compare(*links[0]) if kinds == {"number"} else Relation(*links[0])


def _read_by(links: list[Link]) -> list[Variable]:
    return list({v: None for _, *sides in links for side in sides for v in variables_read(side)})


def _select(variable: Variable, links: list[Link]) -> Is:
    """The values of one variable that pass every comparison."""
    if len(links) == 1 and links[0][0] == "!=":
        return Is(variable, _select(variable, [("=", *links[0][1:])]).mask, negated=True)
    numbers = np.array(variable.numbers)
    passes = np.ones(len(numbers), bool)
    for link in links:
        passes &= relates(Relation(*link), lambda _: numbers)
    return Is(variable, _as_mask(passes))


def _as_mask(flags: Any) -> int:
    return int.from_bytes(np.packbits(flags, bitorder="little").tobytes(), "little")


def _membership(scope: Scope, syntax: Syntax, depth: int) -> Proposition:
    subject, collection = ungrouped(parts(syntax)[0]), parts(syntax)[-1]
    variable, items = scope.variable(subject), parts(collection)[1:-1:2]
    if collection.type == "set" and variable and variable.values:
        mask = 0
        for bits in each(partial(_item_mask, scope, variable), items):
            mask |= bits
        return Is(variable, mask)
    term = expression(scope, subject, depth)
    scope.count_copies(syntax, measure(term)[0] * len(items))

    def matches(item: Syntax) -> Proposition:
        if item is collection:
            low, high = bounds(scope, item)
            return _chain(
                scope, syntax, [("<=", Constant(low), term), ("<=", term, Constant(high))]
            )
        if item.type in ("range", "pair"):
            hint = "for a range, leave out the braces: `x in 1..5`"
            scope.report.fail(item, "not-a-number", "expected one number", hint)
        return _chain(scope, syntax, [("=", term, expression(scope, item, depth))])

    return any_of(each(matches, items if collection.type == "set" else [collection]))


def _item_mask(scope: Scope, variable: Variable, item: Syntax) -> int:
    if item.type != "range":
        return 1 << value_index(scope, variable, item)
    low, high = whole_bounds(scope, item)
    mask = 0
    for number in range(low, high + 1):
        index = match_value(variable, str(number))
        if index is None:
            scope.report.fail(item, "unknown-value", *no_such_value(variable, str(number)))
        mask |= 1 << index
    return mask


def bounds(scope: Scope, syntax: Syntax) -> tuple[float, float]:
    ends = [expression(scope, end) for end in parts(syntax)[::2]]
    low, high = (end.value for end in ends if isinstance(end, Constant))
    if low > high:
        scope.report.fail(syntax, "range", "this range runs backwards", "write the low end first")
    return low, high


def whole_bounds(scope: Scope, syntax: Syntax) -> tuple[int, int]:
    low, high = bounds(scope, syntax)
    if not (low.is_integer() and high.is_integer()):
        hint = "list other values one by one; a measurement is a `number`"
        scope.report.fail(syntax, "range", "a range in braces lists whole numbers", hint)
    return int(low), int(high)
