"""CSV and its kin. Regular stretches go through polars, and the others through `csv`."""

import csv
import io
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice

import numpy as np
import polars as pl
from numpy.typing import NDArray

from evshell.errors import Error
from evshell.io.layout import SAMPLE_ROWS, Layout, find_layout
from evshell.io.numbers import uses_decimal_comma
from evshell.io.table import Table, filled
from evshell.io.text import MOST_LINE, TextFile
from evshell.words import listed

SEPARATORS = ",;\t|"
_HINT = re.compile(
    r'"?sep=([^\w\r\n"])"?[,;\t]*\s*', re.IGNORECASE
)  # a first line that Excel obeys
_FENCE = re.compile(r"^```(?=\s*\Z)", re.MULTILINE)  # ends a table copied from Markdown
_HEAD = 1 << 18
_MOST_STRETCH = 1 << 22


def read_delimited(file: TextFile, expected: Collection[str], rows: int) -> Iterator[Table]:
    csv.field_size_limit(max(csv.field_size_limit(), MOST_LINE + _HEAD))
    head = file.stretch(_HEAD)
    separator, layout, sample, ends = _dialect(head, file.name, expected)
    start = ends[layout.row]
    above = any(cell.strip() for row in sample[: layout.row] for cell in row)
    # Between commas, a `1,2` in some other column is as likely a list as a decimal.
    telling = layout.matched if layout.matched and separator == "," else layout.kept
    body = sample[layout.row + 1 :]
    empty = Table(
        pl.DataFrame(schema=dict.fromkeys(layout.names, pl.String)),
        np.zeros(0, np.int64),
        file.name,
        layout.header,
        uses_decimal_comma((r[j] for r in body for j in telling if j < len(r)), separator),
        separator,
        file.encoding,
        padded=True,
        notes=(f"Took line {start} as the header, and skipped what is above it.",) * above,
    )
    file.rewind()
    for _ in range(start):
        file.line()
    reader = _Reader(file, empty, layout.kept, len(sample[layout.row]), start)
    per_line = len(head) // (head.count("\n") or head.count("\r") or 1)
    size = min(rows * max(per_line, 1), _MOST_STRETCH)
    yield reader.block(text) if (text := file.stretch(size)) else empty
    while text := file.stretch(size):
        yield reader.block(text)


def _dialect(
    head: str, name: str, expected: Collection[str]
) -> tuple[str, Layout, list[list[str]], list[int]]:
    """The separator that fits best, and with it the layout, the first rows and their last lines."""
    lines = list(islice(io.StringIO(head, newline=""), 5 * SAMPLE_ROWS))
    hint = _HINT.fullmatch(lines[0]) if lines else None
    if hint:
        lines[0] = "\n"
    found = []
    for separator in hint[1] if hint else SEPARATORS:
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
        read = [(row, reader.line_num) for row in islice(reader, SAMPLE_ROWS)]
        sample = [row for row, _ in read]
        if layout := find_layout(sample, expected):
            found.append((separator, layout, sample, [end for _, end in read]))
    if not found:
        raise Error(f"{name} is empty")
    return max(found, key=lambda each: each[1].fit)


class _Reader:
    def __init__(
        self, file: TextFile, empty: Table, kept: tuple[int, ...], width: int, line: int
    ) -> None:
        self.file, self.empty, self.kept, self.width, self.line = file, empty, kept, width, line
        self.separator = empty.separator or ","
        mark = rf"\x{ord(self.separator):02x}"
        cell = rf'(?:"(?:[^"\n]|"")*"|[^"\n{mark}]*)'
        self.regular = rf"\A(?:{cell}(?:{mark}|\r?\n))*{cell}\z"  # no cell spans lines

    def block(self, text: str) -> Table:
        if "```" in text:
            text = _FENCE.sub(" ", text)
        first = self.line + 1
        table = self._quickly(text) or self._carefully(text)
        return replace(table.skipping(self._no_rows(table, text, first)), done=self.file.done)

    def _no_rows(self, table: Table, text: str, first: int) -> NDArray[np.bool_]:
        """An empty line is no row. In a table of one column it is, unless it ends the file."""
        blank = table.blank()
        if blank.any():
            lines = io.StringIO(text, newline="").readlines()
            for row in np.flatnonzero(blank):
                blank[row] = not lines[table.lines[row] - first].strip(" \r\n")
            if self.width == 1:
                blank = np.logical_and.accumulate(blank[::-1])[::-1] & self.file.ended()
        return blank

    def _quickly(self, text: str) -> Table | None:
        if "\r" in text and text.count("\r") != text.count("\r\n"):
            return None
        if '"' in text and not pl.Series([text]).str.contains(self.regular)[0]:
            return None
        count = text.count("\n") + (not text.endswith("\n"))
        heading = self.separator.join(map(str, range(self.width)))
        with suppress(pl.exceptions.PolarsError):  # a row is longer than the header
            data = f"{heading}\n{text}".encode()
            frame = pl.read_csv(data, separator=self.separator, infer_schema=False)
            kept = [str(column) for column in self.kept]
            if frame.height == count and not filled(frame.drop(kept)).any():
                frame = frame[kept]
                if '""' in text:
                    frame = frame.select(pl.all().replace("", None))
                frame.columns = self.empty.frame.columns
                self.line += count
                return replace(self.empty, frame=frame, lines=np.arange(-count, 0) + self.line + 1)
        return None

    def _carefully(self, text: str) -> Table:
        rows: list[list[str | None]] = []
        lines, faults, kept = [], {}, set(self.kept)
        for line, cells in self._records(text):
            if len(cells) > len(kept) or len(kept) < self.width:
                stray = [cell for j, cell in enumerate(cells) if j not in kept and cell.strip()]
                if stray:
                    faults[len(rows)] = (
                        f"the row has more cells than the header has names ({listed(stray)} left "
                        f"over); a cell that holds {self.separator!r} needs quotes"
                    )
            cells += [""] * (self.width - len(cells))
            rows.append([cells[j] or None for j in self.kept])
            lines.append(line)
        frame = pl.DataFrame(rows, self.empty.frame.schema, orient="row")
        return replace(self.empty, frame=frame, lines=np.array(lines), faults=faults)

    def _records(self, text: str) -> Iterator[tuple[int, list[str]]]:
        """Each record with its first line. The last may run on into the rest of the file."""
        source, record = io.StringIO(text, newline=""), list[str]()

        def lines() -> Iterator[str]:
            while line := source.readline() or (self.file.line() if record else ""):
                record.append(line)
                yield line
            if record:
                raise csv.Error

        spaced = f'{self.separator} "' in text
        try:
            for cells in csv.reader(lines(), delimiter=self.separator, skipinitialspace=spaced):
                if len(record) > 1:  # or two stray quotes would swallow the rows between them
                    options = {"delimiter": self.separator, "skipinitialspace": spaced}
                    list(csv.reader(record, strict=True, **options))  # type: ignore[arg-type]
                yield self.line + 1, cells
                self.line += len(record)
                record.clear()
        except csv.Error:
            place = f"{self.file.name}, line {self.line + 1}"
            raise Error(f'{place}: a cell opens with a quote (") that is not closed') from None
