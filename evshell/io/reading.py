"""Reading a table of any format, as people save it: in blocks, or whole."""

import os
import shutil
import tempfile
from collections.abc import Callable, Collection, Generator, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

from evshell.errors import Error, option
from evshell.io.delimited import read_delimited
from evshell.io.files import AnyPath, cause_of, checked_name, encoding_notes, read_text
from evshell.io.layout import loose_name
from evshell.io.numbers import Clues, Mark
from evshell.io.records import read_json_lines, read_parquet
from evshell.io.table import DataTable, as_text
from evshell.io.text import TextFile, encoding_of_file
from evshell.words import shown

BLOCK_ROWS = 1 << 14
WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
DATABASES = (".sql", ".sqlite", ".sqlite3", ".db", ".db3")


def read_table(
    path: AnyPath,
    encoding: str | None = None,
    sheet: str | None = None,
    expected: Collection[str] = (),
    *,
    decimal: Mark | None = None,
) -> DataTable:
    """A whole table as text, without the spaces round a cell; a blank cell is null.

    `expected` column names help to find the header. `numbers.plain_number` reads the figures.
    """
    return _whole(list(read_blocks(path, encoding, sheet, expected, decimal=decimal)))


def read_tables(
    path: AnyPath,
    encoding: str | None = None,
    sheets: Collection[str] = (),
    expected: Collection[str] = (),
    *,
    decimal: Mark | None = None,
) -> dict[str, DataTable]:
    """Every table of a workbook, database or dump by its title; any other file's under "".

    Hidden sheets are read only if they are among `sheets`. A dump's faults stay on their tables,
    since most of those are never used.
    """
    from evshell.io import databases, dumps

    name = checked_name(path)
    suffix = Path(name).suffix.lower()
    notes: list[str] = []
    if suffix not in (*WORKBOOKS, *DATABASES):
        return {"": read_table(path, encoding, None, expected, decimal=decimal)}
    with _readable(name) as source:
        if suffix in WORKBOOKS:
            from evshell.io.workbooks import read_sheets

            found = read_sheets(source, name, sheets, expected, decimal)
            found = {
                title: table.with_decimal(decimal).unpadded() for title, table in found.items()
            }
        elif suffix == ".sql":
            text = read_text(path, encoding, dumps.MOST_BYTES, notes)
            found = dumps.read_dump(text, name)
        else:
            found = databases.read_sqlite(source, name)
    return {
        title: replace(
            _whole([replace(table, faults={})]) if table.frame.width else table,
            name=f"{shown(title)} in {name}" if len(found) > 1 else name,
            notes=(*notes, *table.notes),
            faults=table.faults,
        )
        for title, table in found.items()
    }


def _whole(blocks: list[DataTable]) -> DataTable:
    for block in blocks:
        for row, fault in block.faults.items():
            raise Error(f"{block.place(row)}: {fault}")
    frame = pl.concat(block.frame for block in blocks)
    texts = {c.name: as_text(c).str.strip_chars().replace("", None) for c in frame.iter_columns()}
    typed: dict[int, Mark] = {j: "point" for j, t in enumerate(frame.dtypes) if t.is_numeric()}
    return replace(
        blocks[-1],
        frame=pl.DataFrame(texts),
        lines=np.concatenate([block.lines for block in blocks]),
        marks={**blocks[-1].marks, **typed},
        blank_rows=sum(block.blank_rows for block in blocks),
    )


def read_blocks(
    path: AnyPath,
    encoding: str | None = None,
    sheet: str | None = None,
    expected: Collection[str] = (),
    rows: int = BLOCK_ROWS,
    padded: bool = False,
    *,
    decimal: Mark | None = None,
    numbers: Collection[str] = (),
) -> Generator[DataTable, None, None]:
    """At least one block, of about `rows` rows each. Cells are as typed, and keep their types.

    The name's ending gives the format, and `-` is delimited text on standard input. The columns
    named in `numbers` get their decimal mark from the whole file. In a sheet or delimited text,
    rows of blank cells are skipped unless `padded`.
    """
    name = checked_name(path)
    with _readable(name) as source:
        read = partial(_by_format, source, name, encoding, sheet, expected, rows, decimal)
        for block in _with_marks(read, numbers):
            yield block if padded else block.unpadded()


@contextmanager
def _readable(name: str) -> Iterator[str]:
    """A path to read, with the readers' failures put into words."""
    try:
        with _on_disk(name) as source:
            yield source
    except OSError as error:
        raise Error(f"cannot read {name}: {cause_of(error)}") from None
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        raise Error(f"cannot read {name}: {str(error).splitlines()[0]}") from None


@contextmanager
def _on_disk(name: str) -> Iterator[str]:
    """A pipe can be read only once, so it is copied."""
    if name != "-" and os.path.isfile(name):
        yield name
        return
    with tempfile.TemporaryDirectory() as folder:
        path = os.path.join(folder, f"piped{Path(name).suffix}")
        source = 0 if name == "-" else name
        with open(source, "rb", closefd=name != "-") as pipe, open(path, "wb") as copy:
            shutil.copyfileobj(pipe, copy)
        yield path


def _by_format(
    path: str,
    name: str,
    encoding: str | None,
    sheet: str | None,
    expected: Collection[str],
    rows: int,
    decimal: Mark | None,
) -> Iterator[DataTable]:
    suffix = Path(name).suffix.lower()
    if suffix in WORKBOOKS:
        from evshell.io.workbooks import read_workbook

        blocks = read_workbook(path, name, sheet, expected, decimal).blocks(rows)
    elif sheet is not None:
        raise Error(f"{name} is not a workbook, so it has no sheets")
    elif suffix in (".gz", ".zip", ".bz2", ".xz", ".zst"):
        raise Error(f"{name} is compressed; unpack it first")
    elif suffix in (".parquet", ".pq"):
        blocks = read_parquet(path, name, rows)
    else:
        file = TextFile(path, name, encoding or encoding_of_file(path))
        notes = [] if encoding else encoding_notes(name, file.encoding)
        is_json = suffix in (".jsonl", ".ndjson", ".json")
        found = read_json_lines(file, rows) if is_json else read_delimited(file, expected, rows)
        blocks = (replace(b, encoding=file.encoding, notes=(*notes, *b.notes)) for b in found)
    return (block.with_decimal(decimal) for block in blocks)


def _with_marks(
    read: Callable[[], Iterator[DataTable]], numbers: Collection[str]
) -> Iterator[DataTable]:
    """Gathers clues as the blocks go by, and reads ahead only for a cell that they leave open."""
    wanted = set(map(loose_name, numbers))
    clues: dict[int, Clues] = {}
    relied_on: dict[int, Mark | None] = {}
    has_read_ahead = False

    def gather(block: DataTable) -> None:
        for column, heading in enumerate(block.header):
            if column not in block.marks and loose_name(heading) in wanted:
                clues[column] = clues.get(column, Clues()) | block.clues(column)

    for block in read():
        if not has_read_ahead:
            gather(block)
            if any(each.doubtful and not each.proven for each in clues.values()):
                for later in read():
                    gather(later)
                has_read_ahead = True
        marks = {column: each.mark(block.usual_mark) for column, each in clues.items()}
        for column, mark in marks.items():
            if clues[column].doubtful and relied_on.setdefault(column, mark) != mark:
                raise Error(
                    f"{block.name}: the column {shown(block.header[column])} has both decimal "
                    f"points and decimal commas; say which with {option('--decimal', 'decimal=')}"
                )
        yield replace(block, marks={**block.marks, **marks})
