"""Tokens to syntax trees. After an error, parsing resumes at the next statement."""

from functools import cache
from itertools import islice
from typing import Any, NoReturn

from evshell.language import limits
from evshell.language.grammar import Reduce, tables
from evshell.language.model import MODES
from evshell.language.reporter import Abandoned, Reporter
from evshell.language.syntax import File, Node, Syntax, Token, parts
from evshell.language.syntax_errors import describe_error, opens_statement
from evshell.language.tokens import RESERVED, STATEMENTS, tokenize

_END = "$END"
_BOUNDS = frozenset({"at", "least", "most", "exactly"})


def parse_statements(file: File, report: Reporter, start: int = 0) -> list[Syntax]:
    """A statement with a syntax error becomes a `broken` node that holds its tokens."""
    parser, statements = _Parser(file, report, start), []
    while parser.tokens[parser.place].type != "END":
        first = parser.place
        try:
            statements.append(parser.parse("statement"))
        except Abandoned:
            parser.skip_statement(first)
            statements.append(Node("broken", [*parser.tokens[first : parser.place]]))
    return statements


def parse_terms(file: File, report: Reporter) -> Syntax:
    """Propositions between commas."""
    return _Parser(file, report, 0).parse("terms")


class _Parser:
    def __init__(self, file: File, report: Reporter, start: int) -> None:
        self.grammar = tables()
        self.terminals = self.grammar.terminals
        self.report = report
        self.tokens = list(islice(tokenize(file, start), limits.WORDS + 2 - report.words))
        report.words += len(self.tokens) - 1  # the end is not one
        if report.words > limits.WORDS:
            message = f"more than the limit of {limits.WORDS:,} words and symbols"
            report.refuse(self.tokens[-1], message)
        self.place = 0

    def parse(self, goal: str) -> Syntax:
        actions, end = self.grammar.actions, self.grammar.ends[goal]
        first, states = self.place, [self.grammar.starts[goal]]
        values: list[Syntax] = []
        while True:
            token = self.tokens[self.place]
            terminal = self._terminal(token, actions[states[-1]], goal)
            if terminal != _END and len(token.text) > limits.CHARACTERS:
                message = f"longer than the limit of {limits.CHARACTERS:,} characters"
                self.report.refuse(token, message)
            while type(action := actions[states[-1]].get(terminal)) is Reduce:
                size, into, kind, inlined, optional = action
                if optional and size == 1 and not inlined:
                    states[-1] = _passed_up(states[-2], states[-1], terminal)
                else:
                    kept = len(values) - size
                    children = _spliced(values[kept:], inlined) if inlined else values[kept:]
                    alone = optional and len(children) == 1
                    values[kept:] = children if alone else [Node(kind, children)]
                    states[kept + 1 :] = [actions[states[kept]][into]]
                if terminal == _END and states[-1] == end:
                    return values[-1]
            if action is None:
                self._complain(first, states, end)
            if terminal == "MODE":  # the checker cannot tell one from a name by its place
                token = Token(terminal, token.text, token.file, token.start, token.end)
            states.append(action)
            values.append(token)
            self.place += 1
            if len(states) > limits.OPEN_SYMBOLS:
                self.report.refuse(token, f"nested deeper than the limit of {limits.DEPTH}")

    def _complain(self, first: int, states: list[int], end: int) -> NoReturn:
        names = {name: text for text, name in self.terminals.items()}
        fitting = (t for t in self.grammar.actions[states[-1]] if _fits(t, list(states), end))
        expected = {names.get(terminal, terminal) for terminal in fitting}
        at, message, hint = describe_error(self.tokens, first, self.place, expected)
        self.report.fail(at, "syntax", message, hint)

    def _terminal(self, token: Token, accepted: dict[str, Any], goal: str) -> str:
        if token.type == "SYMBOL":
            return self.terminals.get(token.text, "SYMBOL")
        if token.type != "NAME":
            return _END if token.type == "END" else token.type
        word = token.text.lower()
        if word in _BOUNDS and "BOUND" in accepted and self._bounds_a_count(word):
            return "BOUND"
        keyword = self.terminals.get(word)
        if keyword is None:
            special = "MODE" if word in MODES else "VERDICT" if word == "verdict" else None
            return special if special and special in accepted and self._leads(special) else "NAME"
        if keyword in accepted:
            return keyword
        if "NAME" in accepted:
            return "NAME" if word not in RESERVED or self._is_listed() else keyword
        return _END if word in STATEMENTS and goal == "statement" else keyword

    def _leads(self, special: str) -> bool:
        """Whether a proposition follows, which tells `expect cf x` from `expect cf is high`."""
        ahead = self.tokens[self.place + 1 : self.place + 3]
        words = [token.written.lower() for token in ahead]
        if ahead[0].type == "SYMBOL":
            # A frame called `verdict` may be the start of a subtraction.
            return words[0] == "(" or (words[0] == "-" and special == "MODE")
        return words[0] not in RESERVED or (words[0] == "not" and words[1] != "in")

    def _bounds_a_count(self, word: str) -> bool:
        """Whether this word belongs to `at least N of`, `at most N of` or `exactly N of`."""
        first = self.place - (word in ("least", "most"))
        tokens = self.tokens[max(first, 0) : first + 4]
        words = [token.written.lower() for token in tokens]
        if words[:1] == ["exactly"]:  # which is a name in `exactly is of`
            return words[2:3] == ["of"] and (tokens[1].type == "NUMBER" or words[3:] == ["("])
        return words[:2] in (["at", "least"], ["at", "most"]) and words[3:] == ["of"]

    def _is_listed(self) -> bool:
        """Whether this word is a whole item of a set, as in `{in, out}`."""
        before, after = self.tokens[self.place - 1], self.tokens[self.place + 1]
        return before.written in ("{", ",") and after.written in (",", "}", ":")

    def skip_statement(self, first: int) -> None:
        # The word before the error may have begun a statement, and been taken for a name.
        self.place = max(first + 1, self.place - 1)
        while self.tokens[self.place].type != "END" and not opens_statement(
            self.tokens, self.place
        ):
            self.place += 1


@cache
def _passed_up(below: int, state: int, terminal: str) -> int:
    """The state after a run of rules that only rename a part: a name is a factor, a product..."""
    actions = tables().actions
    while type(rule := actions[state].get(terminal)) is Reduce:
        if not rule.optional or rule.size != 1 or rule.inlined:
            break
        state = actions[below][rule.into]
    return state


def _spliced(values: list[Syntax], inlined: list[int]) -> list[Syntax]:
    """A repetition grows on its left. Its list is extended, since copying it would be quadratic."""
    for place in reversed(inlined):
        inner = parts(values[place])
        inner += values[place + 1 :]
        values = values[:place] + inner if place else inner
    return values


def _fits(terminal: str, states: list[int], end: int) -> bool:
    """Whether a terminal can really come next: an LALR state alone lists too many."""
    if not terminal.isupper():
        return False
    actions = tables().actions
    while isinstance(action := actions[states[-1]].get(terminal), Reduce):
        del states[len(states) - action.size :]
        states.append(actions[states[-1]][action.into])
        if states[-1] == end:
            return True
    return action is not None
