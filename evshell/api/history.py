"""Finished consultations, kept in one SQLite file with the rules that they were put to.

A consultation is only ever added. Its answers never change, so nothing acknowledged can be lost.
"""

import json
import os
import secrets
import sqlite3
from base64 import b32encode
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from hashlib import sha256
from pathlib import Path
from typing import TYPE_CHECKING

from evshell.api.consultation import Consultation
from evshell.api.knowledge_base import KnowledgeBase
from evshell.api.publishing import pack, unpack, version_of
from evshell.api.rule_file import RuleFile
from evshell.consult.verdict import Verdict
from evshell.errors import Error
from evshell.io.files import AnyPath, cause_of, checked_name
from evshell.language.answers import find_variable, match_value, no_such_value
from evshell.words import listed, shown

if TYPE_CHECKING:
    import polars as pl

FORMAT = 1
_APPLICATION = 0x45565348  # "EVSH"
_WAIT = 30  # seconds, for another process to finish writing
_TABLES = (
    "CREATE TABLE rules (version TEXT PRIMARY KEY, source TEXT NOT NULL)",
    """CREATE TABLE consultations (
        number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, visit TEXT NOT NULL,
        time TEXT NOT NULL, rules TEXT NOT NULL REFERENCES rules, mode TEXT,
        answers TEXT NOT NULL, verdicts TEXT NOT NULL)""",
    """CREATE TABLE diagnoses (
        consultation TEXT NOT NULL REFERENCES consultations (id), frame TEXT NOT NULL,
        value TEXT NOT NULL, time TEXT NOT NULL)""",
)


class NoSuchConsultation(Error):
    """The history holds none with that id."""


@dataclass(frozen=True, slots=True)
class Record:
    id: str
    time: str  # ISO 8601, in UTC
    rules: str  # their version
    mode: str | None
    answers: Mapping[str, str]
    verdicts: Mapping[str, list[str] | None]  # the best values of each queried frame
    confirmed: Mapping[str, str]  # by frame


class History:
    """Any number of threads and processes may share the file. `create` makes it if need be."""

    def __init__(self, path: AnyPath, *, create: bool = False) -> None:
        self.path = Path(checked_name(path)).absolute()
        self._versions: dict[RuleFile, tuple[str, str]] = {}
        try:
            # Only the owner may read what visitors have answered.
            os.close(os.open(self.path, os.O_RDWR | os.O_CREAT if create else os.O_RDONLY, 0o600))
        except OSError as error:
            raise Error(f"cannot open {path}: {cause_of(error)}") from None
        with self._transaction(writing=create) as database:
            (application,) = database.execute("PRAGMA application_id").fetchone()
            (version,) = database.execute("PRAGMA user_version").fetchone()
            is_empty = not database.execute("SELECT 1 FROM sqlite_master").fetchone()
            if create and is_empty and not application:
                for statement in _TABLES:
                    database.execute(statement)
                database.execute(f"PRAGMA application_id = {_APPLICATION}")
                database.execute(f"PRAGMA user_version = {FORMAT}")
            elif application != _APPLICATION:
                raise Error(f"{path} is not a history of consultations")
            elif version > FORMAT:
                raise Error(f"{path} is in format {version}, which needs a later evshell")

    def add(self, consultation: Consultation, visit: str | None = None) -> str:
        """Store a consultation, and return its id once it is on the disk.

        `visit` is a secret that one visitor's attempts share. Repeating an attempt adds nothing,
        and a later one takes the place of an earlier in `records`.
        """
        report = consultation.report()
        first = {frame: by_mode[report.modes[0]] for frame, by_mode in report.verdicts.items()}
        verdicts = {frame: verdict and _as_shown(verdict) for frame, verdict in first.items()}
        version, source = self._version(consultation.kb)
        answers, mode = consultation.answers, consultation.mode
        secret = visit or secrets.token_hex()
        attempt = json.dumps([secret, version, mode, answers], sort_keys=True)
        id_ = _grouped(b32encode(sha256(attempt.encode()).digest()[:10]).decode())
        visit = sha256(secret.encode()).hexdigest()[:32]
        row = id_, visit, _now(), version, mode, json.dumps(answers), json.dumps(verdicts)
        with self._transaction(writing=True) as database:
            database.execute("INSERT OR IGNORE INTO rules VALUES (?, ?)", (version, source))
            # A return to earlier answers makes that attempt the visit's last again.
            database.execute(
                "INSERT INTO consultations VALUES (NULL, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (id) "
                "DO UPDATE SET number = (SELECT max(number) + 1 FROM consultations)",
                row,
            )
        return id_

    def confirm(self, id: str, diagnosis: str | Mapping[str, str]) -> dict[str, str]:
        """Record what a case turned out to be: a value of the queried frame, or {frame: value}."""
        id = _grouped("".join(filter(str.isalnum, id)).upper())
        with self._transaction() as database:
            found = database.execute(
                "SELECT source FROM consultations JOIN rules ON rules = version WHERE id = ?", (id,)
            ).fetchone()
        if not found:
            raise NoSuchConsultation(f"there is no consultation {shown(id)}")
        confirmed = _checked_diagnosis(unpack(found[0]), diagnosis)
        with self._transaction(writing=True) as database:
            rows = [(id, frame, value, _now()) for frame, value in confirmed.items()]
            database.executemany("INSERT INTO diagnoses VALUES (?, ?, ?, ?)", rows)
        return confirmed

    def records(self, *, superseded: bool = False) -> list[Record]:
        """Each visit's last consultation and any that is confirmed, or else all. Oldest first."""
        confirmed: dict[str, dict[str, str]] = defaultdict(dict)
        with self._transaction() as database:
            diagnoses = "SELECT consultation, frame, value FROM diagnoses ORDER BY rowid"
            for id_, frame, value in database.execute(diagnoses):
                confirmed[id_][frame] = value
            rows = database.execute(
                "SELECT id, time, rules, mode, answers, verdicts FROM consultations WHERE ? "
                "OR number IN (SELECT max(number) FROM consultations GROUP BY visit) "
                "OR id IN (SELECT consultation FROM diagnoses) ORDER BY number",
                (superseded,),
            ).fetchall()
            return [
                Record(id_, time, rules, mode, json.loads(given), json.loads(best), confirmed[id_])
                for id_, time, rules, mode, given, best in rows
            ]

    def rules(self, version: str) -> KnowledgeBase:
        """The knowledge base as it was for the records of that version."""
        with self._transaction() as database:
            found = database.execute("SELECT source FROM rules WHERE version = ?", (version,))
            for (source,) in found:
                return unpack(source)
        raise Error(f"there are no rules of version {shown(version)}")

    def table(self, *, superseded: bool = False) -> "pl.DataFrame":
        """A row for each record. A frame's own column holds its confirmed value."""
        import polars as pl

        records = self.records(superseded=superseded)
        asked = dict.fromkeys(name for record in records for name in record.answers)
        frames = dict.fromkeys(f for each in records for f in (*each.verdicts, *each.confirmed))
        columns: dict[str, list[str | None]] = {
            "consultation_id": [record.id for record in records],
            "consultation_time": [record.time for record in records],
            "consultation_rules": [record.rules for record in records],
        }
        for frame in frames:
            given = [" | ".join(record.verdicts.get(frame) or ()) or None for record in records]
            columns[f"consultation_verdict_{frame}"] = given
            truth = f"confirmed_{frame}" if frame in asked else frame
            columns[truth] = [record.confirmed.get(frame) for record in records]
        for name in asked:
            columns[name] = [record.answers.get(name) for record in records]
        return pl.DataFrame(columns, dict.fromkeys(columns, pl.String))

    def write(self, path: AnyPath, *, superseded: bool = False, replace: bool = False) -> int:
        """Write `table` as .csv, .tsv, .xlsx, .parquet or .jsonl, and return its length."""
        from evshell.io.writing import Format, open_output

        form = Format.of(path)
        table = self.table(superseded=superseded)
        with open_output(path, form, table.columns, [self.path], replace=replace) as write:
            write(form.packed(table))
        return table.height

    def _version(self, kb: RuleFile) -> tuple[str, str]:
        if kb not in self._versions:
            rules = pack(kb)
            self._versions[kb] = version_of(rules), rules
        return self._versions[kb]

    @contextmanager
    def _transaction(self, *, writing: bool = False) -> Iterator[sqlite3.Connection]:
        address = f"{self.path.as_uri()}?mode=rw"
        try:
            connection = sqlite3.connect(address, _WAIT, isolation_level=None, uri=True)
            with closing(connection) as database:
                # With no write-ahead log, all that is committed is in the one file.
                database.execute("PRAGMA synchronous = EXTRA")
                database.execute("BEGIN IMMEDIATE" if writing else "BEGIN")
                yield database
                database.execute("COMMIT")
        except (sqlite3.Error, UnicodeError, json.JSONDecodeError) as error:
            raise StorageError(f"cannot use {self.path} as a history: {error}") from None


class StorageError(Error):
    """The history's file cannot be read or written."""


def _as_shown(verdict: Verdict) -> tuple[str, ...]:
    """Where the priors reverse a verdict, the visitor is shown both leaders."""
    return verdict.best + (verdict.reversal.best if verdict.reversal else ())


def _checked_diagnosis(kb: KnowledgeBase, diagnosis: str | Mapping[str, str]) -> dict[str, str]:
    if isinstance(diagnosis, str):
        queried = list(dict.fromkeys(query.whole.name for query in kb.queries if query.whole))
        name, _, value = diagnosis.partition("=")
        if value and kb.variables_named(name.strip()):
            diagnosis = {name.strip(): value.strip()}
        elif len(queried) == 1:
            diagnosis = {queried[0]: diagnosis}
        else:
            raise Error(f"write FRAME=VALUE; the frames are {listed(queried or kb.frames)}")
    if not isinstance(diagnosis, Mapping) or not diagnosis:
        raise Error("a diagnosis is a value, or a mapping from frames to values")
    confirmed = {}
    for name, value in diagnosis.items():
        frame = find_variable(kb, name)
        if frame.kind != "frame":
            raise Error(f"{shown(frame.name)} is not a frame")
        place = match_value(frame, str(value))
        if place is None:
            raise Error("; ".join(no_such_value(frame, str(value))))
        confirmed[frame.name] = frame.values[place]
    return confirmed


def _grouped(letters: str) -> str:
    return "-".join(letters[start : start + 4] for start in range(0, len(letters), 4))


def _now() -> str:
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
