"""Reading a table of any format, as people save it: in blocks, or whole."""

import os
import shutil
import tempfile
from collections.abc import Collection, Generator, Iterator
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl

from evshell.errors import Error
from evshell.io.delimited import read_delimited
from evshell.io.files import AnyPath, cause_of, checked_name
from evshell.io.numbers import Mark
from evshell.io.records import read_json_lines, read_parquet
from evshell.io.table import Table as Table
from evshell.io.table import nameless
from evshell.io.text import open_text
from evshell.run.blocks import BLOCK_ROWS, let_ctrl_c_end_waits

_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def read_table(
    path: AnyPath,
    encoding: str | None = None,
    sheet: str | None = None,
    expected: Collection[str] = (),
    *,
    decimal: Mark | None = None,
) -> Table:
    """A whole table as text, without the spaces round a cell; a blank cell is null.

    `expected` column names help to find the header. `numbers.plain_number` reads the figures.
    """
    blocks = list(read_blocks(path, encoding, sheet, expected))
    for block in blocks:
        for row, fault in block.faults.items():
            raise Error(f"{block.place(row)}: {fault}")
    frame = pl.concat(block.frame for block in blocks)
    texts = {c.name: as_text(c).str.strip_chars().replace("", None) for c in frame.iter_columns()}
    return replace(
        blocks[-1],
        frame=pl.DataFrame(texts),
        lines=np.concatenate([block.lines for block in blocks]),
        blank_rows=sum(block.blank_rows for block in blocks),
    )


def as_text(column: pl.Series) -> pl.Series:
    """The cells as text, under no name of their own."""
    column = nameless(column)
    if column.dtype.is_nested():
        wrapped = column.to_frame("_").select(pl.struct("_").struct.json_encode()).to_series()
        return wrapped.str.strip_prefix('{"_":').str.strip_suffix("}").replace("null", None)
    if column.dtype == pl.Binary:
        return column.bin.encode("hex")
    if column.dtype == pl.Duration:
        return column.dt.to_string("iso")
    return column.cast(pl.String)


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
) -> Generator[Table, None, None]:
    """At least one block, of about `rows` rows each. Cells are as typed, and keep their types.

    In a sheet or delimited text, rows of blank cells are skipped unless `padded`.
    """
    name = checked_name(path)
    let_ctrl_c_end_waits()
    try:
        with ExitStack() as stack:
            source = name
            if not os.path.isfile(name):  # a pipe can be read only once
                copy = stack.enter_context(tempfile.NamedTemporaryFile())
                with open(0 if name == "-" else name, "rb", closefd=name != "-") as pipe:
                    shutil.copyfileobj(pipe, copy)
                copy.flush()
                source = copy.name
            blocks = _by_format(source, name, encoding, sheet, expected, rows)
            yield from blocks if padded else (block.unpadded() for block in blocks)
    except OSError as error:
        raise Error(f"cannot read {name}: {cause_of(error)}") from None
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        raise Error(f"cannot read {name}: {str(error).splitlines()[0]}") from None


def _by_format(
    path: str,
    name: str,
    encoding: str | None,
    sheet: str | None,
    expected: Collection[str],
    rows: int,
) -> Iterator[Table]:
    with open(path, "rb") as raw:
        start = raw.read(4)
    suffix = Path(name).suffix.lower()
    if start in _WORKBOOKS:
        from evshell.io.workbooks import read_workbook

        yield from read_workbook(path, name, sheet, expected, rows)
    elif sheet is not None:
        raise Error(f"{name} is not a workbook, so it has no sheets")
    elif start.startswith(b"\x1f\x8b"):
        raise Error(f"{name} is compressed; unpack it first")
    elif suffix == ".parquet" or (start == b"PAR1" and suffix not in (".csv", ".tsv", ".txt")):
        yield from read_parquet(path, name, rows)
    else:
        with open_text(path, name, encoding) as file:
            if suffix in (".jsonl", ".ndjson", ".json") or start.startswith(b'{"'):
                yield from read_json_lines(file, rows)
            else:
                yield from read_delimited(file, expected, rows)
