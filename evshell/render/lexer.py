"""A Pygments lexer for the rule language."""

import re
from collections.abc import Iterator
from typing import Any, ClassVar

import click
from pygments.lexer import RegexLexer, words
from pygments.token import Comment, Keyword, Name, Number, Operator, Punctuation, String, Text

from evshell.language.expressions import FUNCTIONS
from evshell.language.tokens import KEYWORDS, RESERVED, STRING
from evshell.render.terminal import Screen, folded
from evshell.words import printable

# From the terminal's own palette, so that they suit a light or a dark one.
COLOURS = {
    Keyword: "blue",
    Operator.Word: "blue",
    String: "green",
    Number: "magenta",
    Comment: "cyan",
}
_CONNECTIVES = RESERVED - {"if", "then"}
_FUNCTIONS = [name for name in FUNCTIONS if name.isalpha()]


class EvLexer(RegexLexer):
    name = "evshell"
    aliases: ClassVar[list[str]] = ["ev", "evshell"]
    filenames: ClassVar[list[str]] = ["*.ev"]
    flags = re.IGNORECASE | re.MULTILINE
    tokens: ClassVar[dict[str, list[Any]]] = {
        "root": [
            (r"\s+", Text.Whitespace),
            (r"#.*", Comment.Single),
            (rf'{STRING}|"(?:[^"\\]|\\.)*"?', String),
            (words(sorted(_CONNECTIVES), suffix=r"\b"), Operator.Word),
            (words(sorted(KEYWORDS - _CONNECTIVES), suffix=r"\b"), Keyword),
            (words(_FUNCTIONS, suffix=r"(?=\s*\()"), Name.Builtin),
            (r"(?:\d+(?:\.(?!\.)\d*)?|\.\d+)(?:e[-+]?\d+)?(?!\w)", Number),
            (r"(?:\w|[^\s\x00-\x7f])+", Name),
            (r"\.\.|[-+*/=<>!@|]", Operator),
            (r".", Punctuation),
        ]
    }


def highlighted(text: str, screen: Screen) -> str:
    """Statements as terminal text: printable, folded to the width, and in colour."""
    lines = (printable(line.expandtabs(2)) for line in text.split("\n"))
    whole = "\n".join(part for line in lines for part in folded(line, screen.width - 1, "", "    "))
    return "".join(click.style(x, fg=colour) if colour else x for x, colour in coloured(whole))


def coloured(text: str) -> Iterator[tuple[str, str | None]]:
    """Each piece of the text, with the name of its colour if it has one."""
    return ((piece, _colour(kind)) for _, kind, piece in EvLexer().get_tokens_unprocessed(text))


def _colour(kind: Any) -> str | None:
    return next((colour for family, colour in COLOURS.items() if kind in family), None)
