"""CSV and its kin.

Polars parses the cells. It wants standard quoting and numbers no lines, so the text is first cut
into records, and quotes as people type them (`5" nail`, or a space before one) are made standard.
"""

import re
from collections.abc import Collection, Iterator
from functools import partial

import numpy as np
import polars as pl

from evshell.errors import Error
from evshell.io.layout import SAMPLE_ROWS, Layout, find_layout
from evshell.io.table import DataTable, Lines, filled
from evshell.io.text import MOST_LINE, TextFile
from evshell.words import listed

_SEPARATORS = ",;\t|"
_HINT = re.compile(r'(?i)"?sep=([^\w\n"])"?[,;\t]*\n')  # a first line that Excel obeys
_FENCE = re.compile(r"\n```\s*\Z")  # ends a table copied from Markdown
_HEAD, _MOST_STRETCH = 1 << 18, 1 << 22  # characters
_UNCLOSED = 'a cell opens with a quote (") that is not closed'


class _Dialect:
    def __init__(self, separator: str) -> None:
        self.separator = separator
        mark = rf"\x{ord(separator):02x}"
        inside, bare = r'[^"]*(?:""[^"]*)*', rf"[^{mark}\n]*"
        typed = rf'(?: *"{inside}(?:"{bare}|\z)|{bare})'
        standard = rf'(?:"(?:[^"\n]|"")*"|[^{mark}"\n]*)'
        self._record = rf"{typed}(?:{mark}{typed})*\n?"
        self._standard = rf"\A{standard}(?:[{mark}\n]{standard})*\z"  # and no cell spans lines
        self._cell = re.compile(rf'(?: *"({inside})")?({bare}){mark}')

    def is_standard(self, text: str) -> bool:
        return '"' not in text or bool(pl.Series([text]).str.contains(self._standard)[0])

    def records(self, text: str) -> list[str]:
        """The last is empty, or else is a record whose quote is still open."""
        if '"' not in text:
            return text.split("\n")
        # The closing NUL stands alone unless an open quote takes it in.
        found = pl.Series([text + "\0"]).str.extract_all(self._record)[0]
        return [record[:-1] for record in found.to_list() if record]

    def cells(self, record: str) -> list[str]:
        if '"' not in record:
            return record.split(self.separator)
        pairs = self._cell.findall(record + self.separator)
        return [quoted.replace('""', '"') + bare for quoted, bare in pairs]

    def standardized(self, records: list[str], lines: Lines, name: str) -> str:
        for row in (~pl.Series(records, dtype=pl.String).str.contains(self._standard)).arg_true():
            pairs = self._cell.findall(records[row] + self.separator)
            # Two stray quotes would swallow the rows between them.
            if any("\n" in quoted and bare.strip() for quoted, bare in pairs):
                raise Error(f"{name}, line {lines[row]}: {_UNCLOSED}")
            cells = (cell.replace('"', '""') for cell in self.cells(records[row]))
            records[row] = self.separator.join(f'"{cell}"' for cell in cells)
        return "\n".join([*records, ""])


def read_delimited(file: TextFile, expected: Collection[str], rows: int) -> Iterator[DataTable]:
    head, _ = next(file.stretches(_HEAD), ("", 0))
    dialect, layout = _find_dialect(head, file.name, expected)
    line_length = len(head) // head.count("\n")
    read, line, rest = 0, 1, ""  # records so far; the next one's line; an unfinished one
    for text, done in file.stretches(min(rows * line_length, _MOST_STRETCH)):
        text, rest = rest + (_FENCE.sub("\n", text) if done == 1 else text), ""
        first = max(layout.row + 1 - read, 0)
        if dialect.is_standard(text):  # a record is a line
            spans = np.ones(text.count("\n"), np.int64)
            body = text.split("\n", first)[-1]
        else:
            *records, rest = dialect.records(text)
            spans = np.array([record.count("\n") + 1 for record in records], np.int64)
            places = (line + np.cumsum(spans) - spans)[first:]
            body = dialect.standardized(records[first:], places, file.name)
        lines = line + np.cumsum(spans) - spans
        read, line = read + len(spans), line + int(spans.sum())
        if len(rest) > MOST_LINE:
            break
        if read > layout.row:
            yield _block(file.name, dialect, layout, body, lines[first:], done)
    if rest:
        raise Error(f"{file.name}, line {line}: {_UNCLOSED}")


def _find_dialect(head: str, name: str, expected: Collection[str]) -> tuple[_Dialect, Layout]:
    """The separator under which the first rows look most like a table."""
    hint = _HINT.match(head)
    head = head[hint.end() - 1 :] if hint else head
    found = []
    for dialect in map(_Dialect, hint[1] if hint else _SEPARATORS):
        sample = [dialect.cells(record) for record in dialect.records(head)[:SAMPLE_ROWS]]
        if layout := find_layout(sample, expected, dialect.separator):
            found.append((dialect, layout))
    if not found:
        raise Error(f"{name} is empty")
    return max(found, key=lambda each: each[1].fit)


def _block(
    name: str,
    dialect: _Dialect,
    layout: Layout,
    body: str,
    lines: Lines,
    done: float,
) -> DataTable:
    heading = dialect.separator.join(map(str, range(layout.width)))
    data = f"{heading}\n{body}".encode()
    parse = partial(
        pl.read_csv, data, separator=dialect.separator, infer_schema=False, null_values=""
    )
    kept = [str(column) for column in layout.kept]
    try:
        frame = parse()
        suspects = np.flatnonzero(filled(frame.drop(kept))).tolist()
    except pl.exceptions.ComputeError:  # some row is longer than the header
        frame, suspects = parse(truncate_ragged_lines=True), list(range(len(lines)))
    is_row = filled(frame)
    records = dialect.records(body) if suspects or not is_row.all() else []
    # An empty line is no row. In a table of one column it is, unless it ends the file.
    for row in np.flatnonzero(~is_row).tolist():
        is_row[row] = bool(records[row].strip(" "))
    if layout.width == 1:
        is_row = np.logical_or.accumulate(is_row[::-1])[::-1] | (done < 1)
    headless = sorted(set(range(layout.width)) - set(layout.kept))
    faults = {}
    for row in suspects:
        cells = dialect.cells(records[row])
        beyond = [cells[j] for j in headless if j < len(cells)] + cells[layout.width :]
        if stray := list(filter(str.strip, beyond)):
            faults[row] = (
                f"the row has more cells than the header has names ({listed(stray)} left "
                f"over); a cell that holds {dialect.separator!r} needs quotes"
            )
    frame = frame[kept]
    frame.columns = layout.names
    table = DataTable(
        frame,
        lines,
        name,
        layout.header,
        layout.mark,
        separator=dialect.separator,
        notes=layout.notes("line"),
        blank_rows=int((~is_row).sum()),
        padded=True,
        faults=faults,
        done=done,
    )
    return table.only(is_row)
