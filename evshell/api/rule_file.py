"""A knowledge base as its author sees it: reading, adding to, checking and testing its text."""

import re
from dataclasses import dataclass, fields
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Self, Unpack

from evshell.api.options import InferenceOptions, checked_options
from evshell.errors import Error
from evshell.language.answers import match_names
from evshell.language.diagnostics import render
from evshell.language.expressions import variables_read
from evshell.language.model import RuleBase, Source
from evshell.language.propositions import mentioned
from evshell.language.reading import extend, read_file, rewrite
from evshell.language.syntax import Syntax, copies_of, parts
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


class Change(NamedTuple):
    """Statements that were added after loading, or that took the place of a rule."""

    statements: str
    rule: Source | None = None


@dataclass(frozen=True, eq=False, repr=False)
class RuleFile(RuleBase):
    path: Path | None = None  # the file that was loaded
    added: tuple[Change, ...] = ()  # what was added, changed or deleted since

    @classmethod
    def of(cls, rules: RuleBase, path: Path | None = None, added: tuple[Change, ...] = ()) -> Self:
        shared = {field.name: getattr(rules, field.name) for field in fields(RuleBase)}
        return cls(**shared, path=path, added=added)

    @property
    def frames(self) -> tuple[str, ...]:
        return tuple(name for name, each in self.variables.items() if each.kind == "frame")

    def extended(self, statements: str) -> Self:
        """A knowledge base with more statements."""
        return self.of(
            extend(self, statements, ADDED), self.path, (*self.added, Change(statements))
        )

    def with_rule(self, name: str, statement: str) -> Self:
        """With a statement in place of a rule. One that starts with `if` keeps the rule's name."""
        return self._rewritten(self.rule(name), statement)

    def without_rule(self, name: str) -> Self:
        return self._rewritten(self.rule(name), "")

    def rule(self, name: str) -> Source:
        """The rule or evidence of this name. One with no name goes by its place: `line 12`."""
        sources = {source.name: source for source in self.sources}
        found = match_names(name, sources)
        if not found and len(variables := self.variables_named(name)) == 1:
            found = match_names(variables[0], sources)
        if len(found) != 1:
            hint = did_you_mean(name, sources) or "one with no name goes by its place: `line 12`"
            raise Error(f"no rule is called {shown(name)}; {hint}")
        return sources[found[0]]

    def _rewritten(self, rule: Source, statement: str) -> Self:
        whole = rule.name.removesuffix(", absent")
        if whole != rule.name and any(s.name == whole and s.span == rule.span for s in self.stated):
            raise Error(f"this is the `ln` of {shown(whole)}; change that rule instead")
        old, text = self._statement_of(rule), statement
        head = parts(parts(old)[0])
        if re.match(r"\s*if\b", text, re.IGNORECASE) and head and head[0].text.lower() != "if":
            text = f"rule {head[1].written}: {text.lstrip()}"
        changes = (*self.added, Change(statement, rule))
        return self.of(rewrite(self, old, text, ADDED), self.path, changes)

    def _statement_of(self, rule: Source) -> Syntax:
        """The copies of a file share their places, so the rule's name tells which is meant."""
        statements = self.program.statements if self.program else ()
        placed = [s for s in statements if s.type == "source" and s.span == rule.span]
        for statement in sorted(placed, key=lambda s: -len(copies_of(s))):
            copy = re.escape(".".join(copies_of(statement)))
            if not copy or re.match(rf"{copy}\.|line \d+ of {copy}($|,| \()", rule.name):
                return statement
        if rule not in self.stated:
            raise Error(f"this is a row of a `table`; edit it at {rule.span}, and reload")
        raise Error("only a knowledge base that was read from text can be changed")

    def _successor(self, rule: Source) -> Source | None:
        """The same rule in a file that was read again, where its line may have moved."""
        if not re.match(r"line \d", rule.name):
            return next((source for source in self.sources if source.name == rule.name), None)
        rest = rule.name.split()[2:]
        alike = (s for s in self.sources if s.text == rule.text and s.name.split()[2:] == rest)
        return next(alike, None)

    def reloaded(self, *, keep_added: bool = True) -> Self:
        """A knowledge base from the file as it is now."""
        if self.path is None or self.program is None:
            raise Error("no file has been loaded")
        kb = self.of(read_file(self.path, self.program.encoding), self.path)
        for statements, rule in self.added if keep_added else ():
            if rule is None:
                kb = kb.extended(statements)
            elif successor := kb._successor(rule):
                kb = kb._rewritten(successor, statements)
            elif statements:
                raise Error(f"the rule {shown(rule.name)} was changed both here and in the file")
        return kb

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
        wanted = {each.lower() for each in (name, *self.variables_named(name))}
        found = [source for source in self.sources if wanted & _names(source)]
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
