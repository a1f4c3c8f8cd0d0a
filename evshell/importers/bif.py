"""A BIF file as a checked Bayesian network."""

from dataclasses import dataclass
from functools import cache
from graphlib import CycleError, TopologicalSorter
from importlib.resources import files
from itertools import groupby, product
from math import fsum, prod
from typing import Any, NoReturn

from lark import Lark, Token, UnexpectedInput, UnexpectedToken

from evshell.errors import LimitError
from evshell.language.diagnostics import Diagnostic, InvalidKnowledgeBase, render
from evshell.language.tokens import as_number
from evshell.language.variables import Span
from evshell.words import did_you_mean, listed, shown

MOST_ENTRIES = 1_000_000  # probabilities in all tables; written out, they fit a rule file
ROUNDING = 0.0101  # how far from 1 a row may sum, as for a `prior`
_WANTED = dict.fromkeys(("WORD", "STRING", "INTERVAL"), "a name or number")
_WANTED["_PROPERTY"] = "`property`"

Row = tuple[float, ...]


@dataclass(frozen=True, slots=True)
class BifNetwork:
    title: str
    states: dict[str, tuple[str, ...]]
    parents: dict[str, tuple[str, ...]]
    tables: dict[str, dict[tuple[str, ...], Row]]  # a row for each combination of parents' states


@cache
def _parser() -> Lark:
    return Lark((files("evshell") / "grammars" / "bif.lark").read_text("utf-8"), parser="lalr")


def read_network(text: str, file: str) -> BifNetwork:
    return _BifReader(text.replace("\r\n", "\n").replace("\r", "\n"), file).read()


def _name(token: Token) -> str:
    return str(token[1:-1] if token.type == "STRING" else token)


def _words(words: Any) -> list[Token]:
    return [token for token in words.children if token.type != "COMMA"]


def _states(words: Any, count: float | None) -> list[Token]:
    """Commas or spaces part states. If spaces would give too many, they are inside the names."""
    if len(_words(words)) == count:
        return _words(words)
    runs = groupby(words.children, lambda token: token.type == "COMMA")
    names = [list(run) for is_comma, run in runs if not is_comma]
    if len(names) != count:
        return _words(words)
    return [name[0].update("WORD", " ".join(map(_name, name))) for name in names]


class _BifReader:
    def __init__(self, text: str, file: str) -> None:
        self.text, self.file = text, file
        self.states: dict[str, tuple[str, ...]] = {}
        self.parents: dict[str, tuple[str, ...]] = {}
        self.tables: dict[str, dict[tuple[str, ...], Row]] = {}
        self.places: dict[str, Token] = {}
        self.entries = 0

    def diagnostic(self, at: Any, message: str, hint: str | None = None) -> Diagnostic:
        line, column = max(getattr(at, "line", 1) or 1, 1), max(getattr(at, "column", 1) or 1, 1)
        end = column + (len(at) if isinstance(at, str) else 1)
        return Diagnostic("error", "bif", Span(self.file, line, column, line, end), message, hint)

    def fail(self, at: Any, message: str, hint: str | None = None) -> NoReturn:
        diagnostic = self.diagnostic(at, message, hint)
        raise InvalidKnowledgeBase([diagnostic], {self.file: self.text}) from None

    def read(self) -> BifNetwork:
        blocks = self.parse()
        for block in (b for b in blocks if b.data == "variable"):
            self.add_variable(block.children[0], *block.children[1].children)
        for block in (b for b in blocks if b.data == "probability"):
            self.add_table(*block.children)
        if not self.states:
            self.fail(None, "there is no `variable` in this network")
        for name in self.states:
            if name not in self.tables:
                self.fail(self.places[name], f"{shown(name)} has no `probability` block")
        try:
            TopologicalSorter(self.parents).prepare()
        except CycleError as error:
            cycle = error.args[1]
            self.fail(self.places[cycle[0]], f"the arrows form a cycle: {listed(cycle)}")
        words = [_name(word) for b in blocks if b.data == "title" for word in b.children]
        return BifNetwork(" ".join(words), self.states, self.parents, self.tables)

    def parse(self) -> list[Any]:
        try:
            return list(_parser().parse(self.text).children)
        except UnexpectedToken as error:
            wanted = {
                _WANTED.get(name) or shown(_parser().get_terminal(name).pattern.value)
                for name in error.accepts or error.expected
                if name != "$END"
            }
            found = "the end of the file" if error.token.type == "$END" else shown(error.token)
            self.fail(error.token, f"expected {' or '.join(sorted(wanted))}, not {found}")
        except UnexpectedInput as error:
            self.fail(error, "this quotation or comment is never closed")

    def distinct(self, tokens: list[Token]) -> tuple[str, ...]:
        names: dict[str, None] = {}
        for token in tokens:
            if not _name(token).strip():
                self.fail(token, "a name cannot be blank")
            if _name(token) in names:
                self.fail(token, f"{shown(_name(token))} is listed twice")
            names[_name(token)] = None
        return tuple(names)

    def add_variable(self, at: Token, count: Token, words: Any) -> None:
        (name,), states = self.distinct([at]), self.distinct(_states(words, as_number(count)))
        if name in self.states:
            self.fail(at, f"{shown(name)} is declared twice")
        if not states or as_number(count) != len(states):
            self.fail(
                count, f"{shown(name)} declares {shown(count)} states, and lists {len(states)}"
            )
        self.states[name], self.places[name] = states, at

    def add_table(self, at: Token, given: Any, *entries: Any) -> None:
        for token in (at, *_words(given)):
            if _name(token) not in self.states:
                hint = did_you_mean(_name(token), self.states)
                self.fail(token, f"there is no variable {shown(_name(token))}", hint)
        name, *parents = self.distinct([at, *_words(given)])
        if name in self.tables:
            self.fail(at, f"{shown(name)} has two `probability` blocks")
        self.entries += prod(len(self.states[each]) for each in (name, *parents))
        if self.entries > MOST_ENTRIES:
            message = f"the tables pass the limit of {MOST_ENTRIES:,} probabilities"
            raise LimitError(render(self.diagnostic(at, message), {self.file: self.text}))
        self.parents[name] = tuple(parents)
        self.tables[name] = self.table(at, entries)

    def table(self, at: Token, entries: tuple[Any, ...]) -> dict[tuple[str, ...], Row]:
        name = _name(at)
        keys = list(product(*(self.states[parent] for parent in self.parents[name])))
        rows: dict[tuple[str, ...] | None, Row] = {}  # None holds the default
        for entry in entries:
            for key, tokens in self.rows(at, entry, keys):
                if key in rows:
                    self.fail([*tokens, at][0], f"this row of {shown(name)} is given twice")
                rows[key] = self.probabilities(at, tokens)
        for key in keys:
            if key not in rows and None not in rows:
                which = f"row for {listed(key)}" if key else "`table`"
                self.fail(at, f"{shown(name)} has no {which}")
        return {key: rows.get(key) or rows[None] for key in keys}

    def rows(
        self, at: Token, entry: Any, keys: list[tuple[str, ...]]
    ) -> list[tuple[tuple[str, ...] | None, list[Token]]]:
        name, numbers = _name(at), _words(entry.children[-1])
        wanted = len(self.states[name]) * (len(keys) if entry.data == "table" else 1)
        if len(numbers) != wanted:
            message = f"{shown(name)} needs {wanted:,} probabilities here, not {len(numbers):,}"
            self.fail([*numbers, at][0], message)
        if entry.data == "table":  # the variable's own state changes slowest
            return [(key, numbers[i :: len(keys)]) for i, key in enumerate(keys)]
        if entry.data == "default":
            return [(None, numbers)]
        parents = self.parents[name]
        tokens = _states(entry.children[0], len(parents))
        if len(tokens) != len(parents):
            message = f"a row names one state for each parent of {shown(name)}"
            self.fail(
                [*tokens, *numbers][0], message, f"its parents are: {listed(parents) or 'none'}"
            )
        for token, parent in zip(tokens, parents, strict=True):
            if _name(token) not in self.states[parent]:
                hint = f"its states are {listed(self.states[parent])}"
                self.fail(token, f"{shown(_name(token))} is not a state of {shown(parent)}", hint)
        return [(tuple(map(_name, tokens)), numbers)]

    def probabilities(self, at: Token, tokens: list[Token]) -> Row:
        row = []
        for token in tokens:
            number = as_number(token)
            if number is None or not 0 <= number <= 1:
                self.fail(token, f"{shown(token)} is not a probability from 0 to 1")
            row.append(number)
        total = fsum(row)
        if abs(total - 1) > ROUNDING:
            self.fail(tokens[0], f"this row of {shown(_name(at))} sums to {total:.6g}, not to 1")
        # What rounding left over would be ignorance, and the table would no longer be full.
        return tuple(number / total for number in row)
