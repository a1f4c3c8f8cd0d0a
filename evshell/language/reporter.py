"""Collects the errors of one reading, so that all are shown at once."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, NoReturn, TypeVar

from evshell.errors import LimitError
from evshell.language import limits
from evshell.language.diagnostics import Diagnostic, InvalidKnowledgeBase, render
from evshell.language.syntax import Syntax, parts
from evshell.language.variables import Span

T = TypeVar("T")


class Abandoned(Exception):
    """This piece cannot be checked further; the reason has been reported."""


class Reporter:
    def __init__(self, texts: Mapping[str, str]) -> None:
        self.texts = dict(texts)
        self.errors: list[Diagnostic] = []
        self.words = 0  # read so far

    def add(
        self, at: Syntax, code: str, message: str, hint: str | None = None, see: Span | None = None
    ) -> None:
        found = Diagnostic("error", code, at.span, message, hint, see)
        if found in self.errors:  # in a file that is included more than once
            return
        if len(self.errors) == limits.ERRORS:
            message = f"stopped after {limits.ERRORS} errors; there are more"
            last = Diagnostic("error", "too-many-errors", at.span, message)
            raise InvalidKnowledgeBase([*self._in_order(), last], self.texts)
        self.errors.append(found)

    def fail(
        self, at: Syntax, code: str, message: str, hint: str | None = None, see: Span | None = None
    ) -> NoReturn:
        self.add(at, code, message, hint, see)
        raise Abandoned

    def refuse(self, at: Syntax, message: str, hint: str | None = None) -> NoReturn:
        raise LimitError(render(Diagnostic("error", "limit", at.span, message, hint), self.texts))

    def repeated_clauses(self, syntax: Syntax) -> None:
        kinds = [clause.type for clause in parts(syntax)]
        for place, clause in enumerate(parts(syntax)):
            if kinds.index(clause.type) < place:
                self.add(clause, "repeated-clause", f"`{clause.type}` is given twice")

    def finish(self) -> None:
        if self.errors:
            raise InvalidKnowledgeBase(self._in_order(), self.texts) from None

    def _in_order(self) -> list[Diagnostic]:
        files = {name: place for place, name in enumerate(self.texts)}
        return sorted(self.errors, key=lambda d: (files[d.span.file], d.span.line, d.span.column))


def attempt(check: Callable[..., T], *arguments: Any) -> T | None:
    try:
        return check(*arguments)
    except Abandoned:
        return None


def each(check: Callable[[Syntax], T], items: Iterable[Syntax]) -> list[T]:
    """Check every item, so that one's error does not hide the next one's."""
    results, abandoned = [], False
    for item in items:
        try:
            results.append(check(item))
        except Abandoned:
            abandoned = True
    if abandoned:
        raise Abandoned
    return results
