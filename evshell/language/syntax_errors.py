"""Syntax errors in the author's words, with hints for the common mistakes."""

import re

from evshell.language.syntax import Token
from evshell.language.tokens import KEYWORDS, RESERVED, STATEMENTS, is_name
from evshell.words import did_you_mean, shown

_STRAIGHT_QUOTES = 'text goes in straight double quotes: "..."'
_COMMENT = "a comment starts with `#`"
_INSTEAD = {
    **dict.fromkeys("'`\u2018\u2019\u201c\u201d\u201e\u00ab\u00bb", _STRAIGHT_QUOTES),
    **dict.fromkeys(("&", "&&"), "write `and`"),
    **dict.fromkeys(("|", "||"), "write `or`, or `x in {a, b}`; `|` is for answers"),
    **dict.fromkeys(("!", "~", "\u00ac"), "write `not`"),
    **dict.fromkeys(("<>", "\u2260"), "write `!=` or `is not`"),
    **dict.fromkeys(("=<", "\u2264"), "write `<=`"),
    **dict.fromkeys(("->", "\u2192"), "a rule reads `if ... then ...`"),
    **dict.fromkeys(("\u2212", "\u2013", "\u2014"), "write a plain `-`"),
    **dict.fromkeys(("^", "**"), "there are no powers: write `x * x`, or `exp(y * log(x))`"),
    **dict.fromkeys((";", "."), "a statement needs no mark at its end"),
    "\u2265": "write `>=`",
    "=>": "write `>=` to compare, or `then` in a rule",
    "==": "write `=` or `is`",
    "//": _COMMENT,
    **dict.fromkeys(("...", "\u2026"), "a range takes two dots: `0..120`"),
    "between": "write `x in 36..38`, or `36 < x < 38`",
    "else": "there is no `else`: write a second rule, `if not ... then ...`",
    "cf": "a mass is written `@ 0.8`",
    "with": "a mass is written `@ 0.8`",
}
# Habits from English and from other languages: the line up to the error, the rest of it, a hint.
_HABITS = (
    (r"^\s*", r"%|/\*|--|;", _COMMENT),
    (r"^\s*", r"\w+\s*:\s*if\b", "a rule's name follows the word `rule`: `rule hot: if ...`"),
    (r"\bexpect\b.*:\s*(\(.*|[\d.]+\s*)", r",.*\d", "an interval is written `[0.2, 0.9]`"),
    (r"\bexpect\b.*=\s*", r"\[", "a `:` comes before the expected figures"),
    (r"\bnumber\b.*\bin\b[^.]*", r"[-\[(]|to\b", "a range is written `in 0..120`"),
    (r'\b(label|ask)\s*".*"\s*', r"=\s*\{", 'the values come first: `x = {a, b} label "..."`'),
    (r"\bin\s*", r"[\[(]", "a set goes in braces, `x in {a, b}`; a range is `x in 1..5`"),
    (r"(\bis|\bis not|=)\s*", r"\{", "for one of several values, write `x in {a, b}`"),
    (r"\bthen\s*", r"\{", "name the frame, as in `disease in {flu, cold}`"),
    (r"\b(and|or)\s*", r"[<>]", "name the number again, as in `t > 37 and t < 39`"),
    (r"\b(if|and|or)\s+no\s+", r"\w", "write `not` for `no`"),
    (r"", r"isn['\u2019]t\b", "write `is not`"),
    (r"\bif\b(?!.*\bthen\b).*", r"@", "a mass follows the conclusion: `if a then b @ 0.8`"),
    (r"@[^,]*", r"(and|or)\b", "a comma separates alternatives; `and` goes before the `@`"),
    (r"\bgiven\b.*", r"and\b", "commas separate answers"),
    (r"\bgiven\b(.*,)?\s*\w+\s*", r",|expect\b", "an answer has a value, as in `fever = yes`"),
    (r"^\s*(frame|input|number)\s+\w+\s*", r",", "each name takes a statement of its own"),
    (r"^\s*(frame|input|number)\s+\w.*(?<!ask)\s", r'"', "a question follows the word `ask`"),
    (r"@.*\d\s+", r'"', "a reason follows the word `because`"),
)
_FORMS = {
    "frame": "frame disease = {flu, cold}",
    "input": 'input cough = {dry, wet} ask "What kind of cough?"',
    "number": 'number temperature in 30..45 ask "How hot?"',
    "let": "let viral = disease in {flu, cold}",
    "rule": "rule hot: if fever then disease is flu @ 0.8",
    "if": "if fever then disease is flu @ 0.8",
    "evidence": "evidence swab: disease is flu @ 0.7",
    "prior": "prior disease = {flu: 0.2, cold: 0.8}",
    "table": "table wet given rain [, then a line such as `yes: 0.9 0.1` for each value, then ]",
    "note": 'note disease is flu: "Rest."',
    "query": "query disease, viral",
    "case": "case winter: given fever = yes expect disease is flu: [0.8, 1]",
    "group": 'group "Leaves": spots, wilting',
    "language": 'language "id"',
    "title": 'title "Flu or cold"',
    "include": 'include "other.ev"',
}
_CONTEXT = 200  # characters on either side of an error
_CLOSERS = ("then", ")", "]", "}", ":", "..")
_KINDS = {"NAME": "a name", "NUMBER": "a number", "STRING": "text in double quotes"}

_Complaint = tuple[Token, str, str | None]  # where, the message, a hint


def opens_statement(tokens: list[Token], place: int) -> bool:
    """Whether a token is a statement's keyword at the start of a line."""
    token = tokens[place]
    return (
        token.type == "NAME"
        and token.text.lower() in STATEMENTS
        and (place == 0 or "\n" in token.file.text[tokens[place - 1].end : token.start])
        and tokens[place + 1].written not in (",", "}", "=")
    )


def describe_error(tokens: list[Token], first: int, place: int, expected: set[str]) -> _Complaint:
    """Why `tokens[place]` cannot continue the statement that began at `first`."""
    token = tokens[place]
    if token.type == "UNCLOSED":
        return token, "this text has no closing quote", 'end it with "'
    if token.written == "[" and "ROWS" in expected:
        return token, "these rows have no closing `]`", "a value with a bracket in it needs quotes"
    if token.type == "MALFORMED":
        return _malformed(token)
    form = _FORMS.get(tokens[first].text.lower()) if place > first else None
    example = form and f"for example: {form}"
    if (
        place > first + 1
        and opens_statement(tokens, place - 1)
        and _is_taken_as_name(tokens, place)
    ):
        return _after(tokens[place - 2]), "this statement is unfinished", example
    if place > first and (token.type == "END" or opens_statement(tokens, place)):
        last = tokens[place - 1]
        return _after(last), f"expected {_wanted(expected)} after {shown(last.written)}", example
    if token.type == "END":
        return token, "expected a proposition, such as `disease is flu`", None
    message = f"expected {_wanted(expected)}, but found {shown(token.written)}"
    if "$END" in expected:
        message = f"did not expect {shown(token.written)} here"
    return token, message, _habit(token) or _hint(tokens, place, expected) or example


def _habit(token: Token) -> str | None:
    text = token.file.text
    before = text[max(0, token.start - _CONTEXT) : token.start].rpartition("\n")[2].lower()
    after = text[token.start : token.start + _CONTEXT].partition("\n")[0].lower()
    for lead, rest, hint in _HABITS:
        if re.match(rest, after) and re.search(f"(?:{lead})$", before):
            return hint
    return None


def _is_taken_as_name(tokens: list[Token], place: int) -> bool:
    return tokens[place - 1].text.lower() != "if" and tokens[place].type != "SYMBOL"


def _after(token: Token) -> Token:
    return Token("END", "", token.file, token.end, token.end)


def _malformed(token: Token) -> _Complaint:
    for offset, character in enumerate(token.text):
        if character != "." and not is_name("a" + character):
            start = token.start + offset
            at = Token("SYMBOL", character, token.file, start, start + 1)
            hint = _INSTEAD.get(character, "remove it, or put the whole name in double quotes")
            return at, f"did not expect the character {shown(character)}", hint
    hint = f"write {shown(f'{chr(34)}{token.text}{chr(34)}')} for a name; a number takes no unit"
    return token, f"{shown(token.text)} is neither a number nor a name", hint


def _wanted(expected: set[str]) -> str:
    if "ROWS" in expected:
        return "the table's rows, between `[` and `]`"
    if "frame" in expected:
        return "a statement, such as `frame`, `input` or `if`"
    if "(" in expected and "NAME" in expected:
        return "a name, a value or a number"
    if kinds := [words for kind, words in _KINDS.items() if kind in expected]:
        return "a value" if "-" in expected and len(kinds) > 1 else kinds[0]
    closers = [word for word in _CLOSERS if word in expected]
    if "}" in closers:
        closers = [",", "}"]
    return " or ".join(map(shown, closers or sorted(expected - {"$END"})[:4]))


def _hint(tokens: list[Token], place: int, expected: set[str]) -> str | None:
    token, last = tokens[place], tokens[place - 1]
    word, text = token.written.lower(), token.file.text
    if word == "%" and last.type == "NUMBER":
        return f"write {float(last.text) / 100:g} for {last.text}%"
    if word == "," and last.type == tokens[place + 1].type == "NUMBER":
        return f"decimals take a point: {last.text}.{tokens[place + 1].text}"
    if token.type == "SYMBOL" and place and last.end == token.start and word in "-/.'+":
        joined = re.compile(r"[-/.'+\w]*\w\+*|\++").match(text, last.start)
        if joined and joined.end() >= token.end:
            return f'a name with {shown(word)} in it needs quotes: "{joined[0]}"'
    if word in RESERVED and "NAME" in expected:
        return f'{shown(token.text)} is a keyword; if you mean a name, quote it: "{token.text}"'
    if word == "," and "then" in expected:
        return "join conditions with `and` or `or`"
    if word in _INSTEAD:
        return _INSTEAD[word]
    if token.type == "NUMBER" and "@" in expected:
        percent = tokens[place + 1].written == "%"
        return f"a mass is written `@ {f'{float(token.text) / 100:g}' if percent else token.text}`"
    if token.type == "NUMBER" and last.written == "," and tokens[place - 2].type == "NUMBER":
        return f"decimals take a point: {tokens[place - 2].text}.{token.text}"
    return _word_hint(token, last, expected) if token.type == "NAME" else None


def _word_hint(token: Token, last: Token, expected: set[str]) -> str | None:
    keywords = (expected & KEYWORDS) | (set(STATEMENTS) if "$END" in expected else set())
    if token.text.lower() in ("given", "expect"):
        return "a case reads `case name:`, then each `given`, then each `expect`"
    if token.text.lower() in KEYWORDS:
        return None
    if guess := did_you_mean(token.text, sorted(keywords)):
        return guess
    if "then" in expected:
        return "put `then` between the premise and the conclusion"
    after_name = last.type == "NAME" and last.text.lower() not in KEYWORDS
    if after_name and token.file.text[last.end : token.start] == " ":
        return f'a name with a space in it needs quotes: "{last.text} {token.text}"'
    return None
