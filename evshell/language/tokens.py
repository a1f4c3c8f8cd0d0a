"""Text to words, numbers, strings and symbols."""

import math
import re
from collections.abc import Iterator

from evshell.language.syntax import File, Token

STATEMENTS = (
    *("frame", "input", "number", "let", "rule", "if", "evidence"),
    *("prior", "note", "query", "case", "title", "include"),
    *("language", "group", "begin", "end", "table", "ignore"),
)
RESERVED = frozenset({"if", "then", "and", "or", "not", "is", "in"})
# Where evshell writes these as names, it puts them in quotes to spare the reader.
QUOTED = RESERVED | {
    *STATEMENTS[:-6],
    *("ask", "when", "cost", "reliability", "because", "given", "expect", "within"),
}
KEYWORDS = QUOTED | {
    *STATEMENTS,
    *("label", "above", "as", "from", "weight", "ls", "ln", "verdict"),
    *("at", "least", "most", "exactly", "of", "open", "calibrated", "shortlist"),
}

STRING = r'"(?:[^"\\\n]|\\.)*+"'
_NUMBER = r"(?:[0-9]++(?:\.(?!\.)[0-9]*+)?+|\.[0-9]++)(?:[eE][-+]?[0-9]++)?+"
_LETTER = r"(?:\w|[^\s\x00-\x7f])"  # generous, since `\w` lacks combining marks; see `is_name`
# A string may run over lines, but only to a quote that looks like a closing one. Otherwise one
# missing quote would turn the rest of the file inside out.
_LONG_STRING = r'"(?:(?:[^"\\\n]|\\.)*+\n){1,40}+(?:[^"\\\n]|\\.)*+(?<!\s)"(?!\S)'
_TOKEN = re.compile(
    rf"""(?:\s++|\#.*+)*+(?:
      (?P<NUMBER>{_NUMBER})(?!\w)
    | (?P<NAME>{_LETTER}++(?:\.(?![0-9]){_LETTER}++)*+)
    | (?P<SYMBOL>\.\.\.?|[<>!]=|==|=>|=<|<>|->|&&|\|\||//|\*\*|[^"])
    | (?P<STRING>{STRING}|{_LONG_STRING})
    | (?P<UNCLOSED>".*+)
    | (?P<END>\Z))""",
    re.VERBOSE,
)
_ROWS = re.compile(rf'\[(?:[^\[\]"#]++|{STRING}|\#.*+)*+\]')
_SIGNED_NUMBER = re.compile(rf"[-+]?{_NUMBER}")
_ESCAPE = re.compile(r'\\(["\\nt]|u\{[0-9a-fA-F]{1,5}\}|u\{10[0-9a-fA-F]{4}\})|\n\s*')
_ESCAPED = {'"': '"', "\\": "\\", "n": "\n", "t": "\t", None: " "}


def tokenize(file: File, start: int = 0) -> Iterator[Token]:
    """Never fails: what belongs to no token has a type that the grammar does not know."""
    in_heading = False  # of a table: after that word, with only names and commas since
    while True:
        for match in _TOKEN.finditer(file.text, start):
            kind = match.lastgroup or "END"
            text, first = match[kind], match.start(kind)
            if kind == "NAME":
                if not text.isidentifier() and not is_path(text):
                    kind = "MALFORMED"
                word = text.lower()
                in_heading = word == "table" or (in_heading and word not in RESERVED)
            elif kind == "STRING":
                text = unquote(text)
            elif in_heading and text != ",":
                in_heading = False
                if rows := _ROWS.match(file.text, first):
                    start = rows.end()
                    yield Token("ROWS", "[...]", file, first, start)
                    break
            yield Token(kind, text, file, first, match.end())
            if kind == "END":
                return


def is_name(text: str) -> bool:
    return text.isidentifier() or (text[:1] + re.sub("[\u200c\u200d]", "", text[1:])).isidentifier()


def is_path(text: str) -> bool:
    """A name, or names joined by dots, as in `first.gram`."""
    return all(map(is_name, text.split(".")))


def unquote(string: str) -> str:
    return _ESCAPE.sub(lambda m: _ESCAPED.get(m[1]) or chr(int(m[1][2:-1], 16)), string[1:-1])


def as_number(text: str) -> float | None:
    """The value of a finite decimal number; stricter than `float`, which takes `inf` and `1_0`."""
    if _SIGNED_NUMBER.fullmatch(text) and math.isfinite(value := float(text)):
        return value
    return None
