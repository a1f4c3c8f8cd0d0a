"""The tables of a SQLite database."""

import sqlite3
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import polars as pl

from evshell.errors import Error
from evshell.io.layout import unique_names
from evshell.io.table import DataTable
from evshell.words import printable

MOST_ROWS = 1_000_000
_SAMPLE = 100  # rows, by which to tell what a longer table is for
_COMPUTED = 2  # how SQLite marks a column that it works out on each reading


def read_sqlite(path: str, name: str) -> dict[str, DataTable]:
    """Views, virtual tables and computed columns are passed over: they would run the file's SQL."""
    listing = "SELECT name FROM sqlite_master WHERE type = 'table' AND rootpage > 0"
    file = Path(path).resolve()
    # With no log beside it, the file is whole. SQLite would otherwise start one, even to read.
    has_log = any(Path(f"{file}-{ending}").exists() for ending in ("wal", "journal"))
    address = f"{file.as_uri()}?{'mode=ro' if has_log else 'immutable=1'}"
    try:
        with closing(sqlite3.connect(address, uri=True)) as base:
            base.execute("PRAGMA trusted_schema = OFF")
            titles = [title for (title,) in base.execute(listing)]
            return {title: _stored(base, title) for title in titles}
    except (sqlite3.Error, UnicodeError) as error:
        raise Error(f"cannot read {name} as a SQLite database: {printable(str(error))}") from None


def _stored(base: sqlite3.Connection, title: str) -> DataTable:
    """A fault stays on the table, since it matters only if that one is used."""
    listing = "SELECT name FROM pragma_table_xinfo(?) WHERE hidden != ?"
    header = [column for (column,) in base.execute(listing, (title, _COMPUTED))]
    query = f"SELECT {', '.join(map(_quoted, header))} FROM {_quoted(title)}"
    faults = {}
    try:
        rows = base.execute(query).fetchmany(MOST_ROWS + 1)
    except sqlite3.OperationalError:
        base.text_factory = lambda text: text.decode(errors="replace")
        rows = base.execute(query).fetchmany(MOST_ROWS + 1)
        base.text_factory, faults = str, {0: "some of its text is not UTF-8"}
    if len(rows) > MOST_ROWS:
        rows, faults = rows[:_SAMPLE], {0: f"it passes the limit of {MOST_ROWS:,} rows"}
    return replace(table_of(header, rows), faults=faults)


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def table_of(header: Sequence[str], rows: Sequence[Sequence[object]]) -> DataTable:
    texts = [[None if c is None or isinstance(c, bytes) else str(c) for c in row] for row in rows]
    schema = dict.fromkeys(unique_names(header), pl.String)
    return DataTable.of(pl.DataFrame(texts, schema, orient="row"))
