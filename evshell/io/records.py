"""Parquet and JSON Lines, whose columns have types."""

import io
import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace

import numpy as np
import polars as pl

from evshell.errors import Error
from evshell.io.table import Table
from evshell.io.text import TextFile

_STRETCH = 1 << 22
_NAN = re.compile(r'("(?:[^"\\\n]|\\.)*+")|\bNaN\b')  # as Python writes a missing number
_FAILURES = (pl.exceptions.PolarsError, pl.exceptions.PanicException)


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
    schema: dict[str, pl.DataType] = {}
    for lines in _stretches(file):
        for key, dtype in _types(file.name, lines):
            schema[key] = _holding_both(schema.get(key, dtype), dtype)
    if not schema:
        raise Error(f"{file.name} is empty")
    file.rewind()
    for lines in _stretches(file):
        frame = _parsed(lines.values(), schema)
        table = Table(frame, np.array(list(lines)), file.name, tuple(schema), done=file.done)
        yield from table.blocks(rows)


def _stretches(file: TextFile) -> Iterator[dict[int, str]]:
    """The lines that are not blank, by number."""
    count = 0
    while text := file.stretch(_STRETCH):
        if "NaN" in text:
            text = _NAN.sub(lambda match: match[1] or "null", text)
        split = text.removesuffix("\n").split("\n")
        if lines := {count + i: line for i, line in enumerate(split, 1) if line.strip()}:
            yield lines
        count += len(split)


def _parsed(lines: Iterable[str], schema: dict[str, pl.DataType] | None = None) -> pl.DataFrame:
    data = io.BytesIO("\n".join(lines).encode())
    return pl.read_ndjson(data, schema=schema, infer_schema_length=None)


def _types(name: str, lines: dict[int, str]) -> list[tuple[str, pl.DataType]]:
    """Each key with each type that it has. Where polars fails, one line of each kind is read."""
    with suppress(*_FAILURES):
        if (frame := _parsed(lines.values())).height == len(lines):
            return list(frame.schema.items())
    records = {number: _record(name, number, line) for number, line in lines.items()}
    kinds = {tuple((k, type(v)) for k, v in r.items()): n for n, r in records.items()}
    return [pair for number in kinds.values() for pair in _parsed([lines[number]]).schema.items()]


def _holding_both(one: pl.DataType, other: pl.DataType) -> pl.DataType:
    """A key that holds things of different kinds, such as `true` and `1`, is read as text."""
    if one == other or pl.Null in (one, other):
        return other if one == pl.Null else one
    if (one.is_numeric() and other.is_numeric()) or one.base_type() == other.base_type():
        with suppress(*_FAILURES):
            empty = (pl.DataFrame(schema={"_": dtype}) for dtype in (one, other))
            return pl.concat(empty, how="vertical_relaxed").dtypes[0]
    return pl.String()


def _record(name: str, number: int, line: str) -> dict[str, object]:
    def refuse(word: str) -> None:
        raise ValueError(f"{word} is not JSON")

    try:
        if isinstance(record := json.loads(line, parse_constant=refuse), dict):
            return record
        cause: object = "it is not in braces"
    except (ValueError, RecursionError) as error:
        cause = getattr(error, "msg", error)
    raise Error(f"{name}, line {number}: each line must be a JSON object ({cause})")
