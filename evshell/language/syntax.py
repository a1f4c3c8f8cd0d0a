"""Text as parsed, before its names mean anything. Node types are the grammar's rule names."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from evshell.language.variables import Span


@dataclass(eq=False, repr=False)
class File:
    name: str
    text: str
    copies: tuple[str, ...] = ()  # the names after `as` that it is read under, outermost first

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(match.end() for match in re.finditer("\n", self.text))]

    def span(self, start: int, end: int) -> Span:
        starts = self._line_starts
        first, last = bisect_right(starts, start), bisect_right(starts, end)
        return Span(
            self.name, first, start - starts[first - 1] + 1, last, end - starts[last - 1] + 1
        )


@dataclass(eq=False, slots=True)
class Token:
    type: str
    text: str  # a string's content, without its quotes and escapes
    file: File
    start: int
    end: int

    @property
    def span(self) -> Span:
        return self.file.span(self.start, self.end)

    @property
    def written(self) -> str:
        return self.file.text[self.start : self.end]

    def tokens(self) -> Iterator["Token"]:
        yield self

    def whole(self) -> "Token":
        return self


@dataclass(eq=False, slots=True)
class Node:
    type: str
    children: list["Syntax"]

    def tokens(self) -> Iterator[Token]:
        waiting: list[Syntax] = [self]
        while waiting:
            item = waiting.pop()
            if isinstance(item, Token):
                yield item
            else:
                waiting += item.children[::-1]

    def whole(self) -> Token:
        """One token that covers it all."""
        first, last = _edge(self, 1), _edge(self, -1)
        text = first.file.text[first.start : last.end]
        return Token(self.type, text, first.file, first.start, last.end)

    @property
    def span(self) -> Span:
        return self.whole().span

    @property
    def written(self) -> str:
        return self.whole().text

    @property
    def text(self) -> str:
        """As written, on one line and without comments."""
        words: list[str] = []
        end = None
        for token in self.tokens():
            words.append(token.written if end in (None, token.start) else " " + token.written)
            end = token.end
        return "".join(words)


Syntax = Token | Node


def _edge(syntax: Syntax, direction: int) -> Token:
    """The first or the last token. A clause that was left out is a node with no children."""
    while isinstance(syntax, Node):
        for child in syntax.children[::direction]:
            if isinstance(child, Token) or child.children:
                break
        syntax = child
    return syntax


def parts(syntax: Syntax) -> list[Syntax]:
    return syntax.children if isinstance(syntax, Node) else []


def clauses(syntax: Syntax) -> dict[str, Syntax]:
    """What follows each optional keyword, such as `because`; or else the keyword itself."""
    return {str(clause.type): parts(clause)[-1] for clause in parts(syntax)}


def copies_of(syntax: Syntax) -> tuple[str, ...]:
    return (syntax if isinstance(syntax, Token) else _edge(syntax, 1)).file.copies


def qualified(name: Syntax) -> str:
    """A name that is being declared, as the whole knowledge base knows it: `first.gram`."""
    return ".".join((*copies_of(name), name.text))


def captioned(text: Syntax) -> str:
    """A label, question or note, led by the name of the copy that it belongs to."""
    return ": ".join((*copies_of(text), text.text))


def ungrouped(syntax: Syntax) -> Syntax:
    while syntax.type == "group":
        syntax = parts(syntax)[1]
    return syntax


def literal(syntax: Syntax) -> str | None:
    """The text of a name, string or signed number; None for anything larger."""
    if isinstance(syntax, Token):
        return syntax.text
    if syntax.type == "signed" and syntax.children[1].type == "NUMBER":
        return syntax.children[0].text + syntax.children[1].text
    return None


@dataclass(frozen=True)
class Program:
    """The statements of a main file and all that it includes."""

    folder: Path  # where the main file's includes are found
    encoding: str | None = None
    statements: tuple[Syntax, ...] = ()
    texts: Mapping[str, str] = field(default_factory=dict)
    # The real path of each file that was read, with the names of the copy that it was read as.
    read: frozenset[tuple[str, tuple[str, ...]]] = frozenset()
    allowed: Path | Mapping[str, str] | None = None  # all that may be included; None is any file
    remarks: tuple[str, ...] = ()  # what was assumed in reading, such as an encoding

    @property
    def paths(self) -> frozenset[str]:
        return frozenset(path for path, _ in self.read)
