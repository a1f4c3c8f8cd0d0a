"""Tokens to syntax trees, with lark. After an error, parsing resumes at the next statement."""

from functools import cache
from importlib.resources import files
from itertools import islice
from typing import Any

from lark import Lark, UnexpectedToken
from lark.lexer import Lexer
from lark.parsers.lalr_analysis import Shift

from evshell.language import limits
from evshell.language.model import MODES
from evshell.language.reporter import Abandoned, Reporter
from evshell.language.syntax import File, Node, Syntax, Token
from evshell.language.syntax_errors import describe_error, opens_statement
from evshell.language.tokens import RESERVED, STATEMENTS, tokenize

_END = "$END"
_BOUNDS = frozenset({"at", "least", "most", "exactly"})


class _NoLexer(Lexer):
    """Tokens are fed by hand, so lark need not build a lexer."""

    def __init__(self, configuration: Any) -> None:
        pass

    def lex(self, *arguments: Any) -> Any:
        return iter(())


@cache
def _grammar() -> tuple[Any, dict[str, str]]:
    """The parser, and the terminal of each keyword and symbol."""
    text = (files("evshell") / "grammars" / "evshell.lark").read_text(encoding="utf-8")
    lark = Lark(
        text,
        parser="lalr",
        lexer=_NoLexer,
        start=["statement", "terms"],
        tree_class=Node,
        keep_all_tokens=True,
        maybe_placeholders=False,
    )
    return lark, {terminal.pattern.value: terminal.name for terminal in lark.terminals}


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
        self.lark, self.terminals = _grammar()
        self.report = report
        self.tokens = list(islice(tokenize(file, start), limits.WORDS + 2 - report.words))
        report.words += len(self.tokens) - 1  # the end is not one
        if report.words > limits.WORDS:
            message = f"more than the limit of {limits.WORDS:,} words and symbols"
            report.refuse(self.tokens[-1], message)
        self.place = 0

    def parse(self, goal: str) -> Syntax:
        state = self.lark.parse_interactive(start=goal).parser_state
        table, stack, first = state.parse_conf.states, state.state_stack, self.place
        try:
            while True:
                token = self.tokens[self.place]
                terminal = self._terminal(token, table[stack[-1]], goal)
                if terminal == _END:
                    end = Token(_END, "", token.file, token.start, token.start)
                    tree: Syntax = state.feed_token(end, True)
                    return tree
                if len(token.text) > limits.CHARACTERS:
                    message = f"longer than the limit of {limits.CHARACTERS:,} characters"
                    self.report.refuse(token, message)
                if terminal != token.type:
                    token = Token(terminal, token.text, token.file, token.start, token.end)
                state.feed_token(token)
                self.place += 1
                if len(stack) > limits.OPEN_SYMBOLS:
                    self.report.refuse(token, f"nested deeper than the limit of {limits.DEPTH}")
        except UnexpectedToken:
            names = {name: text for text, name in self.terminals.items()}
            expected = {names.get(t, t) for t in table[stack[-1]] if _fits(t, state)}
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
        words = [token.written.lower() for token in self.tokens[max(first, 0) : first + 4]]
        if words[:1] == ["exactly"]:
            return words[2:3] == ["of"]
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


def _fits(terminal: str, state: Any) -> bool:
    """Whether a terminal can really come next: an LALR state alone lists too many."""
    if not terminal.isupper():
        return False
    table, stack = state.parse_conf.states, list(state.state_stack)
    while terminal in table[stack[-1]]:
        action, rule = table[stack[-1]][terminal]
        if action is Shift:
            return True
        del stack[len(stack) - len(rule.expansion) :]
        stack.append(table[stack[-1]][rule.origin.name][1])
        if stack[-1] == state.parse_conf.end_state:
            return True
    return False
