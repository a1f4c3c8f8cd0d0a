"""The tables of a dump in SQL. It is parsed, and never run."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import TYPE_CHECKING

from evshell.errors import Error
from evshell.extras import needs_extra
from evshell.io.databases import table_of
from evshell.io.table import DataTable

if TYPE_CHECKING:
    from sqlglot import exp
    from sqlglot.tokenizer_core import Token

MOST_BYTES = 16 << 20
_ROUTINES = re.compile(r"^DELIMITER +(?!;\s)\S.*?(?:^DELIMITER +;\s|\Z)", re.M | re.S | re.I)
_MYSQL = re.compile(r"`|\) *ENGINE *=")
_SQLITE = re.compile(r"^(PRAGMA|BEGIN TRANSACTION)", re.M)  # which may have backticks too
_QUOTED = "'[^']*+'|\"[^\"]*+\""
_TRIGGER = re.compile(r"CREATE\s+(\w+\s+)?TRIGGER\b.*?\bBEGIN\b", re.S | re.I)
_INSERT = re.compile(r"INSERT\s[^']*?\bVALUES\s*+(?=\()", re.I)
_PLAIN_CELL = re.compile(r"'((?:[^'\\]++|'')*+)'|(-?\d++(?:\.\d++)?+)|(NULL)")
_CELL = r"\s*+(?:'(?:[^'\\]++|'')*+'|-?\d++(?:\.\d++)?+|NULL)\s*+"  # the same, with no groups
_PLAIN_ROW = re.compile(rf"\({_CELL}(?:,{_CELL})*+\)")
_PLAIN_ROWS = re.compile(rf"{_PLAIN_ROW.pattern}\s*+(?:,\s*+{_PLAIN_ROW.pattern}\s*+)*+")
_CONSTRAINTS = {"PRIMARY", "FOREIGN", "UNIQUE", "KEY", "INDEX", "CONSTRAINT", "CHECK", "FULLTEXT"}
_CLOCK = re.compile(r"CURRENT_\w+|(NOW|DATE|DATETIME|SYSDATE|UNIX_TIMESTAMP|UUID)\(", re.I)
_ESCAPE = re.compile(r"\\\\|\\u(00[01][0-9a-fA-F])")  # as SQLite writes control characters


@dataclass(slots=True)
class _Dumped:
    title: str
    columns: list[str] = field(default_factory=list)
    defaults: dict[str, str | None] = field(default_factory=dict)
    counter: str | None = None  # the column that numbers the rows by itself
    highest: int = 0
    rows: list[dict[str, str | None]] = field(default_factory=list)
    fault: str = ""

    def add(self, columns: list[str], cells: list[str | None]) -> None:
        if len(cells) != len(columns):
            self.fault = f"an INSERT has {len(cells)} values for {len(columns)} columns"
        row = self.defaults | dict(zip(map(str.lower, columns), cells, strict=False))
        if self.counter:
            number = row[self.counter] = row.get(self.counter) or str(self.highest + 1)
            self.highest = max(self.highest, int(number) if number.isdecimal() else 0)
        self.rows.append(row)

    def refuse(self, line: int, deed: str) -> None:
        self.fault = f"line {line} {deed}, and SQL is never run; dump it afresh"

    def table(self) -> DataTable:
        rows = [[row.get(column.lower()) for column in self.columns] for row in self.rows]
        table = table_of(self.columns, rows if self.columns else [])
        return replace(table, faults={0: self.fault} if self.fault else {})


class _Computed(Exception):
    """A cell that only running the SQL would give."""


def read_dump(text: str, name: str) -> dict[str, DataTable]:
    """From CREATE TABLE and INSERT, as MySQL and SQLite write them."""
    with needs_extra("sql", "Reading a .sql file"):
        import sqlglot
    if re.search(r"^COPY .* FROM stdin;", text, re.M):
        raise Error(f"{name} holds its rows in COPY blocks; dump it again with --inserts")
    is_mysql = bool(_MYSQL.search(text)) and not _SQLITE.search(text)
    dialect = sqlglot.Dialect.get_or_raise("mysql" if is_mysql else "sqlite")
    text = _ROUTINES.sub(lambda routine: "\n" * routine[0].count("\n"), text)
    tables: dict[str, _Dumped] = {}  # by title, in lower case
    place = name
    try:
        for line, sql in _statements(text, is_mysql):
            place = f"{name}, line {line}"
            sql, plain_rows = _without_plain_rows(sql)
            tokens = dialect.tokenize(sql)
            words = _words(tokens[:2]) or [""]
            if words == ["CREATE", "TABLE"]:
                _create(tokens, tables)
            elif words == ["DROP", "TABLE"]:
                for token in tokens[2:]:
                    tables.pop(token.text.lower(), None)
            elif words == ["ALTER", "TABLE"] and {"RENAME", "CHANGE"} & set(_words(tokens[3:4])):
                if altered := tables.get(tokens[2].text.lower()):
                    altered.refuse(line, "renames it or a column")
            elif words[0] in ("INSERT", "UPDATE", "DELETE", "TRUNCATE"):
                for statement in filter(None, dialect.parser().parse(tokens, sql)):
                    _change(statement, tables, line, plain_rows)
            elif words[0] == "REPLACE":
                raise Error(f"{place}: REPLACE is not read; dump the rows as INSERT statements")
    except (sqlglot.errors.SqlglotError, RecursionError):
        raise Error(f"{place}: this is not SQL as MySQL or SQLite dump it, or is cut off") from None
    return {dumped.title: dumped.table() for dumped in tables.values()}


def _words(tokens: "Iterable[Token]") -> list[str]:
    return [token.text.upper() for token in tokens]


def _statements(text: str, is_mysql: bool) -> Iterator[tuple[int, str]]:
    """Each with its line. Those in a trigger's body are left out, since they have not happened."""
    comment = r"--[^\n]*+|/\*.*?(?:\*/|\Z)" + r"|\#[^\n]*+" * is_mysql
    quoted = r"""'(?:[^'\\]++|\\.)*+'|"(?:[^"\\]++|\\.)*+["]""" if is_mysql else _QUOTED
    piece = rf"""[^;'"`/#-]++|{comment}|{quoted}|`[^`]*+`|['"`].*|[^;]"""
    line, counted, in_trigger = 1, 0, False
    for found in re.finditer(rf"(?:\s++|{comment})*+((?:{piece})*+);?", text, re.S):
        line, counted = line + text.count("\n", counted, found.start(1)), found.start(1)
        if _TRIGGER.match(found[1]):
            in_trigger = True
        elif not in_trigger:
            yield line, found[1]
        elif found[1][:3].upper() == "END":
            in_trigger = False


def _without_plain_rows(sql: str) -> tuple[str, list[list[str | None]]]:
    """Rows of plain cells are the bulk of a dump, and sqlglot is many times slower on them."""
    head = _INSERT.match(sql)
    if not head or not _PLAIN_ROWS.fullmatch(sql, head.end()):
        return sql, []
    rows = [
        [
            None if null else number or text.replace("''", "'")
            for text, number, null in _PLAIN_CELL.findall(row[0])
        ]
        for row in _PLAIN_ROW.finditer(sql, head.end())
    ]
    return head[0] + "(NULL)", rows


def _create(tokens: "list[Token]", tables: dict[str, _Dumped]) -> None:
    """Types and options are not parsed, so those that the parser does not know do no harm."""
    start = next((i for i, token in enumerate(tokens) if token.token_type.name == "L_PAREN"), 0)
    if not start:  # a copy of another table
        return
    title = tokens[start - 1].text
    dumped = tables[title.lower()] = _Dumped(title)
    for first, *rest in _definitions(tokens[start + 1 :]):
        is_quoted = first.token_type.name == "IDENTIFIER"
        if not is_quoted and first.text.upper().partition(" ")[0] in _CONSTRAINTS:
            continue
        dumped.columns.append(first.text)
        kinds = [token.token_type.name for token in rest]
        if "AUTO_INCREMENT" in kinds or (
            _words(rest[:1]) == ["INTEGER"] and "PRIMARY_KEY" in kinds
        ):
            dumped.counter = first.text.lower()
        for word, value in pairwise(rest):
            if word.token_type.name == "DEFAULT" and value.token_type.name in ("STRING", "NUMBER"):
                dumped.defaults[first.text.lower()] = value.text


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


def _change(
    statement: "exp.Expr", tables: dict[str, _Dumped], line: int, plain_rows: list[list[str | None]]
) -> None:
    from sqlglot import exp

    if (target := statement.find(exp.Table)) is None:
        return
    dumped = tables.setdefault(target.name.lower(), _Dumped(target.name))
    if isinstance(statement, exp.Insert) and isinstance(statement.expression, exp.Values):
        columns = [column.name for column in statement.this.expressions] or dumped.columns
        known = set(map(str.lower, dumped.columns))
        dumped.columns += [column for column in columns if column.lower() not in known]
        for cells in plain_rows:
            dumped.add(columns, cells)
        for row in () if plain_rows else statement.expression.expressions:
            try:
                dumped.add(columns, list(map(_cell, row.expressions)))
            except _Computed:
                dumped.add(columns, [cell.sql() for cell in row.expressions])
                dumped.refuse(line, "computes a value")
    elif dumped.rows or isinstance(statement, exp.Insert):
        dumped.refuse(line, "changes its rows")


def _cell(value: "exp.Expr") -> str | None:
    """SQLite dumps a line break through `replace` and `char`, or since 3.50 through `unistr`."""
    kind, parts = value.key, list(value.iter_expressions())
    if kind in ("null", "hexstring"):
        return None
    if kind in ("literal", "national") or (kind == "column" and value.this.args.get("quoted")):
        return value.name
    if kind in ("introducer", "cast", "paren"):
        return _cell(parts[0])
    if kind in ("neg", "boolean", "bitstring") or _CLOCK.match(value.sql()):
        return value.sql()
    match kind, value.name.lower(), list(map(_cell, parts)):
        case "chr", _, ["10" | "13" as code]:
            return chr(int(code))
        case "replace", _, [str(text), str(old), "\n" | "\r" as new] if old:
            return text.replace(old, new)
        case "anonymous", "unistr", [str(text)]:
            return _ESCAPE.sub(lambda found: chr(int(found[1], 16)) if found[1] else "\\", text)
    raise _Computed
