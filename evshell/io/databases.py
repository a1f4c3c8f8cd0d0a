"""The tables of a SQLite database, or of a dump in SQL. A dump is parsed, and never run."""

import re
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

import polars as pl

from evshell.errors import Error, LimitError
from evshell.extras import needs_extra
from evshell.io.layout import unique_names
from evshell.io.table import Table
from evshell.words import printable, shown

if TYPE_CHECKING:
    from sqlglot import exp
    from sqlglot.tokenizer_core import Token

MOST_ROWS = 1_000_000
MOST_DUMP_BYTES = 16 << 20
_ROUTINES = re.compile(r"^DELIMITER +(?!;\s)\S.*?(?:^DELIMITER +;\s|\Z)", re.M | re.S | re.I)
_CONSTRAINTS = {"PRIMARY", "FOREIGN", "UNIQUE", "KEY", "INDEX", "CONSTRAINT", "CHECK", "FULLTEXT"}


def read_sqlite(path: str, name: str) -> dict[str, Table]:
    """Views and virtual tables are passed over, since reading them would run the file's SQL."""
    tables = {}
    listing = "SELECT name FROM sqlite_master WHERE type = 'table' AND rootpage > 0"
    try:
        with closing(sqlite3.connect(f"{Path(path).resolve().as_uri()}?mode=ro", uri=True)) as base:
            base.execute("PRAGMA trusted_schema = OFF")
            for (title,) in base.execute(listing).fetchall():
                quoted = title.replace('"', '""')
                found = base.execute(f'SELECT * FROM "{quoted}"')
                rows = found.fetchmany(MOST_ROWS + 1)
                if len(rows) > MOST_ROWS:
                    raise LimitError(f"{shown(title)} in {name} passes {MOST_ROWS:,} rows")
                tables[title] = _table([each[0] for each in found.description], rows)
    except sqlite3.Error as error:
        raise Error(f"cannot read {name} as a SQLite database: {printable(str(error))}") from None
    return tables


def _table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> Table:
    texts = [[None if c is None or isinstance(c, bytes) else str(c) for c in row] for row in rows]
    schema = dict.fromkeys(unique_names(header), pl.String)
    return Table.of(pl.DataFrame(texts, schema, orient="row"))


@dataclass(slots=True)
class _Dumped:
    columns: list[str] = field(default_factory=list)
    counter: str | None = None  # the column that numbers the rows by itself
    highest: int = 0
    rows: list[dict[str, str | None]] = field(default_factory=list)
    fault: str = ""

    def add(self, columns: list[str], cells: list[str | None]) -> None:
        if len(cells) != len(columns):
            self.fault = f"an INSERT has {len(cells)} values for {len(columns)} columns"
        row = dict(zip(map(str.lower, columns), cells, strict=False))
        if self.counter:
            number = row[self.counter] = row.get(self.counter) or str(self.highest + 1)
            self.highest = max(self.highest, int(number) if number.isdecimal() else 0)
        self.rows.append(row)

    def table(self) -> Table:
        rows = [[row.get(column.lower()) for column in self.columns] for row in self.rows]
        table = _table(self.columns, rows if self.columns else [])
        return replace(table, faults={0: self.fault} if self.fault else {})


def read_dump(text: str, name: str) -> dict[str, Table]:
    """From CREATE TABLE and INSERT, as MySQL and SQLite write them."""
    with needs_extra("sql", "Reading a .sql file"):
        import sqlglot
    if re.search(r"^COPY .* FROM stdin;", text, re.M):
        raise Error(f"{name} holds its rows in COPY blocks; dump it again with --inserts")
    dialect = sqlglot.Dialect.get_or_raise("mysql" if re.search("`|ENGINE", text) else "sqlite")
    text = _ROUTINES.sub(lambda routine: "\n" * routine[0].count("\n"), text)
    tables: dict[str, _Dumped] = {}
    place = name
    try:
        for is_end, run in groupby(
            dialect.tokenize(text), lambda t: t.token_type.name == "SEMICOLON"
        ):
            tokens = list(run)
            place = f"{name}, line {tokens[0].line}"
            words = [token.text.upper() for token in tokens[:4]]
            if words[:2] == ["CREATE", "TABLE"]:
                _create(tokens, tables)
            elif words[0] in ("INSERT", "UPDATE", "DELETE") and not is_end:
                for statement in filter(None, dialect.parser().parse(tokens, text)):
                    _change(statement, tables, tokens[0].line)
            elif words[0] == "REPLACE":
                raise Error(f"{place}: REPLACE is not read; dump the rows as INSERT statements")
    except (sqlglot.errors.SqlglotError, RecursionError):
        raise Error(f"{place}: this is not SQL as MySQL or SQLite dump it, or is cut off") from None
    return {title: dumped.table() for title, dumped in tables.items()}


def _create(tokens: "list[Token]", tables: dict[str, _Dumped]) -> None:
    """Only the names matter, so types and options that the parser does not know do no harm."""
    start = next((i for i, token in enumerate(tokens) if token.token_type.name == "L_PAREN"), 0)
    dumped = tables[tokens[start - 1].text] = _Dumped()
    for first, *rest in _definitions(tokens[start + 1 :]):
        is_quoted = first.token_type.name == "IDENTIFIER"
        if is_quoted or first.text.upper().partition(" ")[0] not in _CONSTRAINTS:
            dumped.columns.append(first.text)
            if any(token.token_type.name == "AUTO_INCREMENT" for token in rest):
                dumped.counter = first.text.lower()


def _definitions(tokens: "Iterable[Token]") -> "Iterator[list[Token]]":
    """What stands between the commas, up to the closing bracket."""
    depth, definition = 0, []
    for token in tokens:
        depth += {"L_PAREN": 1, "R_PAREN": -1}.get(token.token_type.name, 0)
        if depth > 0 or (depth == 0 and token.token_type.name != "COMMA"):
            definition.append(token)
        elif definition:
            yield definition
            definition = []
        if depth < 0:
            return


def _change(statement: "exp.Expr", tables: dict[str, _Dumped], line: int) -> None:
    from sqlglot import exp

    if (target := statement.find(exp.Table)) is None:
        return
    dumped = tables.setdefault(target.name, _Dumped())
    if isinstance(statement, exp.Insert) and isinstance(statement.expression, exp.Values):
        columns = [column.name for column in statement.this.expressions] or dumped.columns
        dumped.columns = dumped.columns or columns
        for row in statement.expression.expressions:
            dumped.add(columns, list(map(_cell, row.expressions)))
    elif dumped.rows or isinstance(statement, exp.Insert):
        dumped.fault = f"line {line} changes its rows, and SQL is never run; dump it afresh"


def _cell(value: "exp.Expr") -> str | None:
    if value.key in ("null", "hexstring"):
        return None
    return value.name if value.key in ("literal", "national") else value.sql()
