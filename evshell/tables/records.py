"""Parquet and JSON Lines, whose columns have types."""

import io
import json
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import polars as pl

from evshell.errors import Error
from evshell.tables.table import Table
from evshell.tables.text import TextFile

_STRETCH = 1 << 22


def read_parquet(path: str, name: str, rows: int) -> Iterator[Table]:
    with open(path, "rb") as file:  # polars would take some names for patterns or addresses
        scan = pl.scan_parquet(file)
        height = scan.select(pl.len()).collect().item()
        for start in range(0, max(height, 1), 4 * rows):
            table = Table.of(scan.slice(start, 4 * rows).collect())
            lines, done = table.lines + start, start / max(height, 1)
            yield from replace(table, name=name, lines=lines, done=done, whole=False).blocks(rows)


def read_json_lines(file: TextFile, rows: int) -> Iterator[Table]:
    """Two passes, since a key or a wider type may first turn up on the last line."""
    shape = pl.DataFrame()
    for frame, _ in _frames(file, None):
        shape = pl.concat([shape, frame.clear()], how="diagonal_relaxed")
    if not shape.width:
        raise Error(f"{file.name} is empty")
    file.rewind()
    for frame, lines in _frames(file, shape.schema):
        table = Table(frame, np.array(lines), file.name, tuple(frame.columns), done=file.done)
        yield from table.blocks(rows)


def _frames(file: TextFile, schema: pl.Schema | None) -> Iterator[tuple[pl.DataFrame, list[int]]]:
    count = 0
    while text := file.stretch(_STRETCH):
        split = text.removesuffix("\n").split("\n")
        lines = {count + i: line for i, line in enumerate(split, 1) if line.strip()}
        count += len(split)
        if not lines:
            continue
        try:
            data = io.BytesIO("\n".join(lines.values()).encode())
            frame = pl.read_ndjson(data, schema=schema, infer_schema_length=None)
        except (pl.exceptions.PolarsError, pl.exceptions.PanicException):
            _refuse_bad_line(file.name, lines)
            raise
        if frame.height != len(lines):
            _refuse_bad_line(file.name, lines)
        yield frame, list(lines)


def _refuse_bad_line(name: str, lines: dict[int, str]) -> None:
    def refuse(word: str) -> None:
        raise ValueError(f"{word} is not JSON; write null")

    for number, line in lines.items():
        try:
            if not isinstance(json.loads(line, parse_constant=refuse), dict):
                raise ValueError("it is not in braces")
        except (ValueError, RecursionError) as error:
            cause = getattr(error, "msg", error)
            raise Error(
                f"{name}, line {number}: each line must be a JSON object ({cause})"
            ) from None
