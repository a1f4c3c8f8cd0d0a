"""A knowledge base as its author sees it: reading, adding to, checking and testing its text."""

import re
from dataclasses import dataclass, fields
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Self, Unpack

from evshell.api.options import InferenceOptions, checked_options
from evshell.errors import Error
from evshell.language.diagnostics import render
from evshell.language.expressions import variables_read
from evshell.language.model import RuleBase, Source
from evshell.language.propositions import mentioned
from evshell.language.reading import extend, read_file
from evshell.language.variables import Span
from evshell.words import did_you_mean, shown

if TYPE_CHECKING:
    from evshell.consult.expectations import Outcome as Outcome

ADDED = "<typed>"  # the file name of statements that were added after loading


class LintWarning(NamedTuple):
    code: str
    span: Span
    message: str
    hint: str | None
    text: str  # all of it, with the line that it points at

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True, eq=False, repr=False)
class RuleFile(RuleBase):
    path: Path | None = None  # the file that was loaded
    added: tuple[str, ...] = ()  # the statements added since

    @classmethod
    def of(cls, rules: RuleBase, path: Path | None = None, added: tuple[str, ...] = ()) -> Self:
        shared = {field.name: getattr(rules, field.name) for field in fields(RuleBase)}
        return cls(**shared, path=path, added=added)

    @property
    def frames(self) -> tuple[str, ...]:
        return tuple(name for name, each in self.variables.items() if each.kind == "frame")

    def extended(self, statements: str) -> Self:
        """A knowledge base with more statements."""
        return self.of(extend(self, statements, ADDED), self.path, (*self.added, statements))

    def reloaded(self, *, keep_added: bool = True) -> Self:
        """A knowledge base from the file as it is now."""
        if self.path is None or self.program is None:
            raise Error("no file has been loaded")
        rules = read_file(self.path, self.program.encoding)
        if self.added and keep_added:
            return self.of(extend(rules, "\n".join(self.added), ADDED), self.path, self.added)
        return self.of(rules, self.path)

    def lint(self) -> list[LintWarning]:
        """The likely mistakes that `evshell check` reports."""
        from evshell.language.lint import lint

        return [
            LintWarning(each.code, each.span, each.message, each.hint, render(each, self.texts))
            for each in lint(self)
        ]

    def test(self, **options: Unpack[InferenceOptions]) -> "list[Outcome]":
        """Run the `case` blocks. Each `expect` line has an outcome, which `passed` or did not."""
        from evshell.consult.expectations import run_cases

        return list(run_cases(self, checked_options(**options)))

    def rules_about(self, name: str) -> list[Source]:
        """The rule of that name, and the rules that mention it."""
        found = [source for source in self.sources if name.lower() in _names(source)]
        if found or self.variables_named(name):
            return found
        message = f"no rule is called {shown(name)}, or mentions it"
        hint = did_you_mean(name, [*(source.name for source in self.sources), *self.variables])
        raise Error(f"{message}; {hint}" if hint else message)


def _names(source: Source) -> set[str]:
    variables = [*mentioned(source.premise), *variables_read(source.reliability)]
    for claim in source.claims:
        variables += [*mentioned(claim.conclusion), *variables_read(claim.mass)]
    words = re.findall(r"\w+", source.text.partition("because")[0])
    return {name.lower() for name in (source.name, *words, *(each.name for each in variables))}
