"""Rule text as an editor holds it: its problems, its masses, and the one file that it came from."""

import math
import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from threading import Lock
from typing import NamedTuple, TypedDict

from evshell.api.bundled import bundled, locate
from evshell.api.consultation import Consultation
from evshell.api.knowledge_base import KnowledgeBase, loads
from evshell.api.publishing import pack
from evshell.api.rule_file import RuleFile
from evshell.consult.explanations.contributors import Contributors
from evshell.consult.explanations.graph import RuleGraph, rule_graph
from evshell.errors import Error, LimitError
from evshell.io import files
from evshell.language.diagnostics import Diagnostic as Diagnostic
from evshell.language.diagnostics import InvalidKnowledgeBase
from evshell.language.lint import lint
from evshell.language.model import Answer, Answers
from evshell.language.reading import read_file
from evshell.language.source_names import source_name
from evshell.language.syntax import Syntax, parts
from evshell.language.variables import Span
from evshell.language.writing import write_answer, write_number

MOST_BYTES = 1 << 20  # of a text with its includes; a browser keeps about five times as much
MAIN = "<text>"  # the file that a span names, if it is in the text itself


class RuleText(TypedDict):
    name: str
    text: str
    includes: dict[str, str]  # all that the text may include, by file name


class Reading(NamedTuple):
    kb: KnowledgeBase | None  # None if there are errors
    errors: tuple[Diagnostic, ...] = ()

    def problems(self) -> list[Diagnostic]:
        """The errors, or else what `evshell check` warns of."""
        return list(lint(self.kb) if self.kb else self.errors)


class WrittenMass(NamedTuple):
    """A mass or a reliability that the text gives as a plain number."""

    rule: str
    about: str  # the conclusion as written, or `reliability`
    start: int
    written: str
    most: float  # what the rule's other masses leave for it
    fired: bool


class ChangedElsewhere(Error):
    """The file is no longer as it was read."""


def read(text: str, includes: Mapping[str, str]) -> Reading:
    """It reads no file, and a mistake is returned, not raised."""
    try:
        return Reading(loads(text, include=includes))
    except InvalidKnowledgeBase as invalid:
        return Reading(None, invalid.diagnostics)
    except Error as error:
        return Reading(None, (Diagnostic("error", "limit", Span(MAIN, 1, 1, 1, 1), str(error)),))


def written_masses(consultation: Consultation) -> Iterator[WrittenMass]:
    kb = consultation.kb
    fired = set()
    with suppress(Error):  # an answer can give a rule a mass that is not valid
        fired = set(Contributors(consultation.inference).fired)
    sources = {source.span: source for source in kb.stated if source.span}
    for statement in kb.program.statements if kb.program else ():
        source = sources.get(statement.span) if statement.type == "source" else None
        if source and statement.span.file == MAIN:
            for about, number, most in _numbers(statement):
                start, name = number.whole().start, source_name(source)
                yield WrittenMass(name, about, start, number.written, most, source in fired)


def _numbers(statement: Syntax) -> Iterator[tuple[str, Syntax, float]]:
    *_, claims, remarks = parts(statement)
    written = [parts(claim) for claim in parts(claims) if claim.type == "claim"]
    plain = [(claim[0], claim[2]) for claim in written if claim[1:] and claim[2].type == "NUMBER"]
    total = math.fsum(float(number.text) for _, number in plain)
    for conclusion, number in plain:
        yield conclusion.text, number, round(1 - total + float(number.text), 9)
    for remark in parts(remarks):
        if remark.type == "reliability" and parts(remark)[1].type == "NUMBER":
            yield "reliability", parts(remark)[1], 1.0


def choices(kb: RuleFile, answers: Answers) -> dict[str, tuple[str, str]]:
    """Each answer as a form holds it: what was chosen, and how surely, if that is below 1."""
    chosen = {}
    for name, answer in answers.items():
        sure = ""
        if isinstance(answer, Answer):
            sure = "" if answer.confidence == 1 else write_number(answer.confidence)
            answer = Answer(answer.mask)
        chosen[name] = write_answer(kb.variables[name], answer), sure
    return chosen


def graph_of(consultation: Consultation) -> RuleGraph:
    return rule_graph(consultation.inference, (), only_fired=False)


def rule_text(kb: RuleFile) -> RuleText:
    """Of a knowledge base that is already loaded, with its includes written in place."""
    name = kb.path.name if kb.path else "rules.ev"
    return _checked_size(RuleText(name=name, text=pack(kb), includes={}))


class OpenFile:
    """One rule file, which need not be valid or exist yet, and the files that it includes.

    Which those are is settled on opening. So no later text, saved or not, can reach another file.
    """

    def __init__(self, name: files.AnyPath, encoding: str | None = None) -> None:
        path = Path(files.checked_name(name)).expanduser()
        is_new = path.suffix.lower() == ".ev" and not path.exists()
        self.path = (path if is_new else locate(name)).absolute()
        self.is_bundled = self.path in bundled().values()
        self._encoding, self._lock = encoding, Lock()
        if is_new:
            files.check_writable(self.path)
        self._included: list[str] = []
        self.read()  # refuses a file that is too large, before any time is spent on it
        self._included = [] if is_new else _included_by(self.path, encoding)

    def read(self) -> tuple[RuleText, str]:
        """With the version that `save` must be shown."""
        version = _version(self._bytes())
        text = self._text(self.path) if self.path.exists() else ""
        found = {}
        for name in self._included:
            with suppress(Error):  # the text's `include` line then says that it is missing
                found[name] = self._text(name)
        folder = os.path.join(self.path.parent, "")
        includes = {name.removeprefix(folder): each for name, each in found.items()}
        # An `include` may give a whole path.
        written = "".join([text, *found.values()])
        includes |= {name: each for name, each in found.items() if name in written}
        return _checked_size(RuleText(name=self.path.name, text=text, includes=includes)), version

    def save(self, text: str, version: str) -> str:
        """In the file's own encoding and line ends. Returns the new version."""
        with self._lock, files.atomic_output(self.path, replace=True, precious=True) as temporary:
            old = self._bytes()
            if _version(old) != version:
                raise ChangedElsewhere(f"{self.path.name} has been changed elsewhere")
            encoding = self._encoding or files.encoding_of(old)
            if "\r\n" in old.decode(encoding):
                text = text.replace("\n", "\r\n")
            try:
                data = text.encode(encoding)
            except UnicodeEncodeError as error:
                letter = error.object[error.start]
                raise Error(f"{self.path.name} is in {encoding}, which has no {letter!a}") from None
            temporary.write_bytes(data)
        return _version(data)

    def _text(self, path: files.AnyPath) -> str:
        text = files.read_text(path, self._encoding, MOST_BYTES)
        return text.replace("\r\n", "\n").replace("\r", "\n")

    def _bytes(self) -> bytes:
        try:
            with self.path.open("rb") as file:
                return file.read(MOST_BYTES + 1)
        except FileNotFoundError:
            return b""
        except OSError as error:
            raise Error(f"cannot read {self.path}: {files.cause_of(error)}") from None


def _included_by(path: Path, encoding: str | None) -> list[str]:
    try:
        texts = read_file(path, encoding).texts
    except InvalidKnowledgeBase as invalid:
        texts = invalid.texts
    return list(texts)[1:]


def _version(data: bytes) -> str:
    return sha256(data).hexdigest()


def decoded(data: bytes, name: str) -> str:
    """The text of a file that a page was given, read as any other file is."""
    with files.decoding(name, None):
        text = data.decode(files.encoding_of(data))
        if "\0" in text:
            raise UnicodeError
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def _checked_size(rules: RuleText) -> RuleText:
    if len(rules["text"]) + sum(map(len, rules["includes"].values())) > MOST_BYTES:
        raise LimitError(f"{rules['name']} is past the workbench's limit of 1 MB")
    return rules
