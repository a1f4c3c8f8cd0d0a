"""Errors and warnings as data, and as a compiler would print them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Literal

from evshell.errors import Error
from evshell.language.variables import Span
from evshell.words import columns_of, printable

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
