"""Files and texts to rule bases and queries."""

import os
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TypeVar

from evshell.errors import Error, LimitError
from evshell.io import files
from evshell.language import limits
from evshell.language.checking import check
from evshell.language.frozen import FrozenDict
from evshell.language.model import Quantity, Query, RuleBase
from evshell.language.parsing import parse_statements, parse_terms
from evshell.language.queries import distinct, quantity, queries, single_query
from evshell.language.reporter import Abandoned, Reporter, each
from evshell.language.scope import Scope
from evshell.language.syntax import File, Program, Syntax, Token, copies_of, parts, qualified
from evshell.words import shown

T = TypeVar("T")
Includes = bool | str | os.PathLike[str] | Mapping[str, str]
_QUERY = "<query>"


def read_file(path: files.AnyPath, encoding: str | None = None) -> RuleBase:
    remarks: list[str] = []
    text = files.read_text(path, encoding, limits.FILE_BYTES, remarks)
    real = os.path.realpath(path)
    start = Program(
        Path(path).parent, encoding, read=frozenset({(real, ())}), remarks=tuple(remarks)
    )
    return _Reader(start).read(text, os.fspath(path), (real,))


def read_text(
    text: str, file: str = "<text>", folder: files.AnyPath | None = None, include: Includes = True
) -> RuleBase:
    """`include` says what the text may include.

    True is any file, found from `folder` or the working folder, and False is none. A folder allows
    the files under it. A mapping holds the only files that there are, as texts by name.
    """
    if isinstance(include, bool):
        start = Program(Path(folder or ""), allowed=None if include else FrozenDict())
    elif isinstance(include, Mapping):
        texts = {os.path.normpath(name): text for name, text in include.items()}
        start = Program(Path(), allowed=FrozenDict(texts))
    elif isinstance(include, str | os.PathLike):
        start = Program(Path(include), allowed=Path(os.path.realpath(include)))
    else:
        raise Error("`include` is True, False, a folder, or a mapping from file names to texts")
    return _Reader(start).read(text, file)


def extend(kb: RuleBase, text: str, file: str = "<typed>") -> RuleBase:
    """A new rule base with more statements. Texts given under one `file` follow one another."""
    if kb.program is None:
        raise Error("only a knowledge base that was read from text can be extended")
    return _Reader(kb.program).read(text, file)


def rewrite(kb: RuleBase, old: Syntax, text: str, file: str = "<typed>") -> RuleBase:
    """A new rule base in which `text`, which may be empty, stands in place of a statement."""
    assert kb.program is not None
    statements = kb.program.statements
    place = statements.index(old)
    reader = _Reader(replace(kb.program, statements=statements[:place]))
    return reader.read(text, file, copies=copies_of(old), rest=statements[place + 1 :])


def read_queries(kb: RuleBase, text: str) -> tuple[Query, ...]:
    """As after `query`: a frame's name stands for each of its values."""
    groups = _read_terms(kb, text, queries, several=True)
    return distinct(query for group in groups for query in group)


def read_reported(kb: RuleBase, text: str) -> tuple[tuple[Query, ...], tuple[Quantity, ...]]:
    """As `read_queries`, but numbers may be named too."""

    def read(scope: Scope, syntax: Syntax) -> Quantity | list[Query]:
        return quantity(scope, syntax) or queries(scope, syntax)

    found = _read_terms(kb, text, read, several=True)
    asked = distinct(query for group in found if isinstance(group, list) for query in group)
    return asked, tuple(number for number in found if isinstance(number, Quantity))


def read_proposition(kb: RuleBase, text: str) -> Query:
    return _read_terms(kb, text, single_query, several=False)[0]


def _read_terms(
    kb: RuleBase, text: str, read: Callable[[Scope, Syntax], T], several: bool
) -> list[T]:
    text = _tidy(text, _QUERY)
    report = Reporter({_QUERY: text})
    scope = Scope(report, kb.variables, kb.lets)
    scope.other_names, scope.labels = kb.names_for, dict(kb.let_labels)
    try:
        if text in kb.lets or kb.names_for(text):  # a name by itself needs no quotes
            return [read(scope, Token("STRING", text, File(_QUERY, text), 0, len(text)))]
        terms = parts(parse_terms(File(_QUERY, text), report))
        if len(terms) > 1 and not several:
            report.fail(terms[1], "syntax", "expected one proposition", "join with `and` or `or`")
        return each(partial(read, scope), terms[::2])
    except Abandoned:
        report.finish()
        raise


def _tidy(text: str, file: str) -> str:
    if not isinstance(text, str):
        raise Error(f"expected text in the rule language, not {type(text).__name__}")
    if len(text) > limits.FILE_BYTES:
        raise LimitError(f"{file} is larger than the limit of {limits.FILE_BYTES >> 20} MB")
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


class _Reader:
    def __init__(self, program: Program) -> None:
        self.program = program
        self.paths = set(program.read)
        self.report = Reporter(program.texts)
        self.remarks = list(program.remarks)
        self.complete = True
        self.included = 0  # characters

    def read(
        self,
        text: str,
        file: str,
        open_paths: tuple[str, ...] = (),
        copies: tuple[str, ...] = (),
        rest: tuple[Syntax, ...] = (),
    ) -> RuleBase:
        earlier = self.report.texts.get(file, "")
        earlier += "\n" if earlier and not earlier.endswith("\n") else ""
        whole = File(file, earlier + _tidy(text, file), copies)
        new = tuple(self._statements(whole, len(earlier), self.program.folder, open_paths))
        if not self.complete:  # every name from a missing file would be blamed
            self.report.finish()
        program = replace(
            self.program,
            statements=self.program.statements + new + rest,
            texts=FrozenDict(self.report.texts),
            read=frozenset(self.paths),
            remarks=tuple(self.remarks),
        )
        return check(program, self.report)

    def _statements(
        self, file: File, start: int, folder: Path, open_paths: tuple[str, ...]
    ) -> Iterator[Syntax]:
        self.report.texts[file.name] = file.text
        blocks: list[tuple[Syntax, File]] = []  # each open `begin`, and the file as read in it
        for statement in parse_statements(file, self.report, start):
            current = blocks[-1][1] if blocks else file
            if blocks:
                for token in statement.tokens():
                    token.file = current
            if statement.type == "include":
                yield from self._include(statement, folder, open_paths)
            elif statement.type == "begin":
                name = parts(statement)[1]
                blocks.append((name, replace(current, copies=self._copies(name))))
            elif statement.type != "end":
                yield statement
            elif not blocks or blocks.pop()[0].text != parts(statement)[1].text:
                self.report.add(statement, "syntax", "this `end` does not match the last `begin`")
        for name, _ in blocks:
            self.report.add(name, "syntax", f"this has no {shown(f'end {name.written}')}")

    def _copies(self, name: Syntax) -> tuple[str, ...]:
        if not name.text.strip():
            self.report.add(name, "empty-name", "a name cannot be blank")
        if len(copies_of(name)) >= limits.INCLUDE_DEPTH:
            self.report.refuse(name, f"copies nest past the limit of {limits.INCLUDE_DEPTH}")
        if len(qualified(name)) > limits.PREFIX:
            self.report.refuse(name, f"longer than the limit of {limits.PREFIX} characters")
        return (*copies_of(name), name.text)

    def _include(
        self, statement: Syntax, folder: Path, open_paths: tuple[str, ...]
    ) -> Iterator[Syntax]:
        _, at, *alias = parts(statement)
        copies = self._copies(alias[1]) if alias else copies_of(at)
        path = folder / at.text
        if path.suffix.lower() != ".ev" or not at.text.isprintable():
            self.report.add(at, "include", f"{shown(at.text)} is not the name of an .ev file")
            self.complete = False
            return
        in_memory = isinstance(self.program.allowed, Mapping)
        real = os.path.normpath(path) if in_memory else os.path.realpath(path)
        if real in open_paths:
            message = f"{shown(at.text)} includes itself, directly or through other files"
            self.report.add(at, "include-cycle", message, "move what both need to a third file")
        elif (real, copies) not in self.paths:
            if len(open_paths) > limits.INCLUDE_DEPTH:
                self.report.refuse(at, f"includes nest past the limit of {limits.INCLUDE_DEPTH}")
            if len(self.paths) > limits.INCLUDES:
                self.report.refuse(at, f"more than the limit of {limits.INCLUDES:,} includes")
            self.paths.add((real, copies))
            file = File(str(path), _tidy(self._load(at, path, real), str(path)), copies)
            self.included += len(file.text)
            if self.included > limits.ALL_BYTES:
                message = f"the includes pass the limit of {limits.ALL_BYTES >> 20} MB in all"
                self.report.refuse(at, message)
            yield from self._statements(file, 0, path.parent, (*open_paths, real))

    def _load(self, at: Syntax, path: Path, real: str) -> str:
        allowed = self.program.allowed
        try:
            if isinstance(allowed, Mapping) and real in allowed:
                return allowed[real]
            if isinstance(allowed, Mapping) or (allowed and not Path(real).is_relative_to(allowed)):
                raise Error(f"{shown(at.text)} is not among the files that may be included here")
            if os.path.exists(path) and not os.path.isfile(path):
                raise Error(f"cannot read {path}: it is not a file")
            return files.read_text(path, self.program.encoding, limits.FILE_BYTES, self.remarks)
        except LimitError as error:
            self.report.refuse(at, str(error))
        except Error as error:
            self.report.add(at, "include", str(error))
            self.complete = False
            return ""
