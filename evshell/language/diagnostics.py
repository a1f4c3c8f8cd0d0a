"""Errors and warnings as data, and as a compiler would print them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from heapq import nsmallest
from itertools import islice, pairwise
from typing import Any, Literal

from evshell.errors import Error
from evshell.language.variables import Span, fold

_BEFORE, _WIDTH = 60, 110  # characters shown of a long line: before the caret, and in all


@dataclass(frozen=True, slots=True)
class Diagnostic:
    severity: Literal["error", "warning"]
    code: str
    span: Span
    message: str
    hint: str | None = None
    related: Span | None = None  # the other place, for a duplicate or a clash


def warning(
    code: str, span: Span | None, message: str, hint: str | None = None, see: Span | None = None
) -> Diagnostic:
    """A part of a model that was built by hand has no span."""
    return Diagnostic("warning", code, span or Span("<model>", 1, 1, 1, 1), message, hint, see)


class InvalidKnowledgeBase(Error):
    """Every independent error in a text. `texts` holds the files that they point into."""

    def __init__(self, diagnostics: Iterable[Diagnostic], texts: Mapping[str, str]) -> None:
        self.diagnostics = tuple(diagnostics)
        self.texts = dict(texts)
        super().__init__("\n\n".join(render(d, texts) for d in self.diagnostics))

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.diagnostics, self.texts)


def render(diagnostic: Diagnostic, texts: Mapping[str, str]) -> str:
    code = f" [{diagnostic.code}]" if diagnostic.severity == "warning" else ""
    lines = [f"{diagnostic.span}: {diagnostic.severity}: {diagnostic.message}{code}"]
    lines += _excerpt(diagnostic.span, texts)
    if diagnostic.related:
        lines += [f"{diagnostic.related}: note: see also", *_excerpt(diagnostic.related, texts)]
    if diagnostic.hint:
        lines.append(f"  hint: {diagnostic.hint}")
    return "\n".join(map(printable, lines))


def printable(text: str) -> str:
    """Text that cannot steer a terminal: control and direction characters are spelled out."""
    if text.isprintable():
        return text
    return "".join(c if is_harmless(c) else ascii(c)[1:-1] for c in text)


def is_harmless(character: str) -> bool:
    # The joiners are part of Persian and Indic spelling.
    return character.isprintable() or character in "\u200c\u200d\u00a0\u3000"


def columns_of(text: str) -> int:
    """The width of printable text on a terminal."""
    if text.isascii():
        return len(text)
    from wcwidth import wcswidth

    return int(wcswidth(text))


def shown(text: str) -> str:
    """A user's text as it stands in a message."""
    return f"`{printable(text if len(text) <= 60 else text[:57] + '...')}`"


def listed(names: Iterable[str], most: int = 8) -> str:
    first = [shown(name) for name in islice(names, most + 1)]
    return ", ".join(first[:most]) + (", ..." if len(first) > most else "")


def in_words(names: Sequence[str], most: int = 5) -> str:
    """`a, b and c`, or the first few and a count of the others."""
    if len(names) > most:
        names = [*names[: most - 1], f"{len(names) - most + 1:,} others"]
    return names[0] if len(names) == 1 else f"{', '.join(names[:-1])} and {names[-1]}"


def suggest(name: str, candidates: Iterable[str]) -> str | None:
    """The candidate that `name` is most likely a slip for, if any is close."""
    from difflib import get_close_matches

    folded = {fold(candidate)[:80]: candidate for candidate in islice(candidates, 10_000)}
    wanted = fold(name)[:80]
    pairs = set(pairwise(f" {wanted} "))
    # difflib is slow on thousands of like names, so it gets those that share most letter pairs.
    near = nsmallest(50, folded, key=lambda other: len(pairs ^ set(pairwise(f" {other} "))))
    close = get_close_matches(wanted, near, n=1, cutoff=0.65)
    return folded[close[0]] if close else None


def did_you_mean(name: str, candidates: Iterable[str]) -> str | None:
    closest = suggest(name, candidates)
    return None if closest is None else f"did you mean {shown(closest)}?"


def percent_hint(figure: float) -> str | None:
    """For a figure that should lie from 0 to 1."""
    return f"write {figure / 100:g} for {figure:g}%" if 2 <= figure <= 100 else None


@lru_cache(maxsize=4)
def _lines(text: str) -> list[str]:
    return text.split("\n")


def _excerpt(span: Span, texts: Mapping[str, str]) -> list[str]:
    if span.file not in texts or span.line > len(lines := _lines(texts[span.file])):
        return []
    line, start = lines[span.line - 1], span.column - 1
    end = span.end_column - 1 if span.end_line == span.line else len(line)
    first = max(0, start - _BEFORE) if len(line) > _WIDTH else 0
    last = first + _WIDTH
    before, marked, after = (
        printable(part.replace("\t", "    "))
        for part in (line[first:start], line[start : min(end, last)], line[end:last])
    )
    before = "..." + before if first else before
    after = after + "..." if last < len(line) else after
    number = f"{span.line:>4}"
    return [
        f"{number} | {before}{marked}{after}",
        f"{' ' * len(number)} | {' ' * columns_of(before)}{'^' * max(1, columns_of(marked))}",
    ]
